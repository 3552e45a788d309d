"""The shipped library of paths, and the book that is built on it, against closed forms."""

import csv
import datetime
import math
import shutil
import unittest

from harness import ROOT, ProgramTest

USE = 'use "adjoin/paths.adj"\ninput today = 2026-12-28\n'
TODAY = datetime.date(2026, 12, 28)
FLAGS = "--backend bytecode --sampler sobol --paths 65536"


def cdf(x):
    return math.erfc(-x / math.sqrt(2)) / 2


def call(forward, strike, variance):
    d = math.log(forward / strike) / math.sqrt(variance) + math.sqrt(variance) / 2
    return forward * cdf(d) - strike * cdf(d - math.sqrt(variance))


def years(date, today=TODAY):
    return (datetime.date.fromisoformat(date) - today).days / 365


def accrued(time, points):
    """Rate or variance times time, from (time, average) pairs."""
    points = [(0, points[0][1]), *points, (1e3, points[-1][1])]
    for (t0, a0), (t1, a1) in zip(points, points[1:]):
        if time <= t1:
            return t0 * a0 + (t1 * a1 - t0 * a0) * (time - t0) / (t1 - t0)


class LibraryTest(ProgramTest):
    def price(self, script, flags=""):
        self.write("trade.adj", USE + script)
        return self.report(f"price trade.adj {FLAGS} {flags}")["outputs"]

    def assert_near(self, figure, want, noise=0.003):
        self.assertLessEqual(figure["error"], noise * abs(want))
        self.assertAlmostEqual(figure["value"], want, delta=4 * figure["error"] + 1e-6 * abs(want))


class Paths(LibraryTest):
    def test_a_call_is_worth_black_on_the_forward_whatever_the_other_dates(self):
        def exact(spot=100, dividend=3, days=0.0):
            def time(date):
                return years(date) - days / 365

            def growth(t):
                return (
                    accrued(t, [(time("2027-06-28"), 0.03), (time("2028-12-28"), 0.04)]) - t / 100
                )

            t = time("2028-03-15")
            left = spot - dividend * math.exp(-growth(time("2027-05-10")))
            variance = accrued(t, [(1, 0.04), (2, 0.0625)])
            return math.exp(-growth(t) - t / 100) * call(left * math.exp(growth(t)), 100, variance)

        script = """\
input spot = 100
input cash = {2026-05-10: 9, 2027-05-10: 3, 2028-05-10: 9}
zero = {2027-06-28: 0.03, 2028-12-28: 0.04}
s = black_scholes_paths({today: today, spot: spot, vol: {1Y: 0.2, 2Y: 0.25}, rate: zero,
                         yield: 0.01, dividends: cash}, %s)
output y = present_value(today, {2026-12-28: 5, 2028-03-15: max(s[2028-03-15] - 100, 0)}, zero)
"""
        for dates in ["[2028-03-15]", "[2028-03-15, 2027-05-10, 2027-02-01, 2027-05-10]"]:
            y = self.price(script % dates)["y"]
            self.assert_near(y, exact())
            for name, bump in [("spot", "spot"), ("cash[2027-05-10]", "dividend")]:
                base = {"spot": 100, "dividend": 3}[bump]
                slope = (exact(**{bump: base + 1e-4}) - exact(**{bump: base - 1e-4})) / 2e-4
                self.assert_near(y["greeks"][name], slope)
            self.assert_near(y["greeks"]["today"], (exact(days=1e-3) - exact(days=-1e-3)) / 2e-3)

    def test_an_exchange_is_worth_margrabes_formula(self):
        y = self.price("""\
market = {today: today, spot: {A: 100, B: 1, C: 90}, vol: {C: 0.3, B: 0.1, A: {1Y: 0.2}},
          rate: 0.05, yield: {A: 0.02, B: 0, C: 0}, correlation: {A_B: 0, C_A: 0.6, B_C: 0.1},
          dividends: {2027-06-28: {C: 4}}}
s = black_scholes_paths(market, [today + 1Y])[0]
output y = exp(-0.05) * max(s["A"] - s["C"], 0)
""")["y"]
        left = 90 - 4 * math.exp(-0.05 * years("2027-06-28"))
        self.assert_near(y, call(100 * math.exp(-0.02), left, 0.04 + 0.09 - 2 * 0.6 * 0.06))

    def test_local_vol(self):
        outputs = self.price("""\
by_time = {1D: {50: 0.1, 200: 0.1}, 1Y: {50: 0.3, 200: 0.3}}
skew = {1Y: {50: 0.4, 200: 0.1}}
market = {today: today, spot: {A: 100, B: 100}, vol: {A: by_time, B: skew}, rate: 0.03,
          correlation: 0}
s = local_vol_paths(market, [today + 6M, today + 1Y], 4)[1]
output a = max(s["A"] - 100, 0)
output b = s["B"]
""")
        half = years("2027-06-28")
        steps = [(half * k / 4, half / 4) for k in range(4)]
        steps += [(half + (1 - half) * k / 4, (1 - half) / 4) for k in range(4)]
        variance = sum(dt * (0.1 + 0.2 * ((t + dt / 2) * 365 - 1) / 364) ** 2 for t, dt in steps)
        self.assert_near(outputs["a"], call(100 * math.exp(0.03), 100, variance))
        self.assert_near(outputs["b"], 100 * math.exp(0.03))

    def test_a_date_that_has_passed_keeps_its_draws(self):
        script = """\
s = %s({today: today, spot: 100, vol: %s, rate: 0, fixings: {2026-12-29: 1}},
       [2026-12-29, 2027-06-01, 2027-12-01]%s)
output y = s[2] / s[1]
"""
        for model in [
            ("black_scholes_paths", 0.2, ""),
            ("local_vol_paths", "{1Y: {1: 0.2}}", ", 3"),
        ]:
            before, after = (
                self.price(script % model, f"--paths 64 --set today={day}")["y"]["value"]
                for day in ("2026-12-28", "2026-12-29")
            )
            self.assertAlmostEqual(before, after, delta=1e-12)
            self.assertNotEqual(before, 1)

    def test_a_pillar_that_expires_today_is_left_out(self):
        y = self.price("""\
s = black_scholes_paths({today: today, spot: {A: 100}, rate: {ON: 0, 1Y: 0},
                         vol: {2026-12-28: 0.5, 2027-12-28: 0.2}}, 2027-12-28)
output y = max(s[0]["A"] - 100, 0)
""")["y"]
        later, sooner = (call(100, 100, 0.04 * (1 + days / 365)) for days in (1e-3, -1e-3))
        self.assert_near(y["greeks"]["today"], (sooner - later) / 2e-3)

    def test_a_surface_by_moneyness_is_refused(self):
        market = "{today: today, spot: 4300, vol: {1Y: {0.9: 0.2, 1.1: 0.1}}, rate: 0}"
        self.write("trade.adj", f"{USE}output y = local_vol_paths({market}, today + 1Y, 2)")
        self.assert_refused("price trade.adj", "far from the spot")

    def test_what_is_refused(self):
        two = "spot: {A: 1, B: 1}, correlation: 0"
        for fields, cause in [
            ("spot: 1, vol: 0.2", "the fixings have no row for 2026-12-28"),
            (f"{two}, vol: 0.2, fixings: {{2026-12-28: {{A: 1}}}}", "no fixing of B on 2026-12-28"),
            (f"{two}, vol: {{A: 0.2}}", "no label 'B'"),
            (f"{two}, vol: 0.2, dividends: {{2027-01-05: {{b: 1}}}}", "no spot for b"),
            ("spot: {A: 1, B: 1}, vol: 0.2", "needs a field named correlation"),
            ("spot: 1, vol: {0.5: 0.2}", "has a label that is no asset, tenor or date: 0.5"),
            ("spot: 1, vol: {2026-12-28: 0.2}", "the vol has no pillar after 2026-12-28"),
            (f"{two}, vol: 0.2, dividends: {{A: {{2027-01-05: 1}}}}", "by date and then by asset"),
            ("spot: 1, vol: 0.2, divs: 0", "no field named divs"),
            ("spot: 1, vol: {1Y: {1: 0.2}}, fixings: {2026-12-28: 1}", "curve by expiry"),
            ("spot: 1, vol: 0, fixings: {2026-12-28: 1}, dividends: {2027-01-05: 2}", "worth more"),
        ]:
            market = f"{{today: today, rate: 0, {fields}}}"
            script = f"output y = black_scholes_paths({market}, [2026-12-28, 2027-02-01])"
            self.write("trade.adj", USE + script)
            self.assert_refused("price trade.adj", "trade.adj:3", cause)

    def test_a_file_of_the_users_own_comes_first(self):
        self.write("trade.adj", 'use "adjoin/path.adj"')
        self.assert_refused("price trade.adj", "did you mean adjoin/paths.adj?")
        (self.folder / "adjoin").mkdir()
        self.write("adjoin/paths.adj", "op present_value() = 7")
        self.assertEqual(self.price("output y = present_value()")["y"]["value"], 7)


class Book(LibraryTest):
    def exact(self, market, trade):
        def curve(name, power):
            times = {"6M": 0.5, "1Y": 1, "2Y": 2}
            return [(time, market[f"{name}[{tenor}]"] ** power) for tenor, time in times.items()]

        index, strike, t = trade["index"], float(trade["strike"]), years(trade["expiry"])
        factor = math.exp(-accrued(t, curve("zero", 1)))
        forward = market[f"spot[{index}]"] * math.exp(-market[f"yield[{index}]"] * t) / factor
        variance = accrued(t, curve(f"vol[{index}]", 2))
        values = {
            "call": call(forward, strike, variance),
            "put": call(forward, strike, variance) - forward + strike,
            "forward": forward - strike,
            "digital": cdf((math.log(forward / strike) - variance / 2) / math.sqrt(variance)),
        }
        return float(trade["size"]) * factor * values[trade["type"]]

    def test_each_trade_and_each_greek_of_the_total(self):
        shutil.copytree(ROOT / "samples/book", self.folder, dirs_exist_ok=True)
        trades = list(csv.DictReader((self.folder / "trades.csv").read_text().splitlines()))
        quotes = (self.folder / "monday.csv").read_text().splitlines()[2:]
        market = {name: float(value) for name, value in csv.reader(quotes)}
        files = "--table trades=trades.csv --market monday.csv --greeks-of total --factors 3"
        outputs = self.report(f"price book.adj {files} {FLAGS}")["outputs"]
        self.assertEqual(len(trades), 50)
        for trade in trades:
            self.assert_near(outputs[f"value[{trade['id']}]"], self.exact(market, trade), 0.02)
        for name, value in market.items():
            up, down = (
                sum(self.exact(market | {name: value * scale}, trade) for trade in trades)
                for scale in (1 + 1e-5, 1 - 1e-5)
            )
            self.assert_near(outputs["total"]["greeks"][name], (up - down) / 2e-5 / value, 0.1)


class Printing(ProgramTest):
    def test_print_follows_one_path_of_the_run(self):
        script = 'z = normal()\nif z > 0 { print("up", z) } else { print("down", z) }\noutput y = z'
        self.write("trade.adj", script)
        for sampler in ["philox", "antithetic", "sobol"]:
            run = f"price trade.adj --backend scalar --sampler {sampler} --paths 4"
            lines = [self.run_program(f"{run} --print-path {n}")[1].split()[:2] for n in range(4)]
            for side, z in lines:
                self.assertEqual(side, "up" if float(z) > 0 else "down")
            mean = self.report(run)["outputs"]["y"]["value"]
            self.assertAlmostEqual(sum(float(z) for _, z in lines) / 4, mean, delta=1e-10)
        self.assert_refused("price trade.adj --paths 4 --print-path 4", "no path 4")

    def test_a_path_that_fails_the_run_is_still_shown(self):
        self.write("trade.adj", "x = log(normal() - 9)\nprint(x)\noutput y = x")
        self.assertRegex(self.run_program("price trade.adj", status=1)[1], "^-?nan\n")


if __name__ == "__main__":
    unittest.main()
