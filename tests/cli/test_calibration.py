"""The calibration samples and the rates library, against QuantLib and against solving again."""

import json
import re
import shutil
import unittest

from harness import ROOT, ProgramTest

EXPECTED = json.loads((ROOT / "tests/solve/expected.json").read_text(encoding="utf-8"))
RATES = 'use "adjoin/rates.adj"\ninput today = 2026-12-28\ninput q = {1Y: 0.02, 5Y: 0.03}\n'
VANILLAS = """use "adjoin/paths.adj"
input today
input spot
input rate
input yield
input vol
dates = [today + 1, today + 100, today + 365, today + 400, today + 730]
s = dupire_paths({today: today, spot: spot, vol: vol, rate: rate, yield: yield}, dates, 30)
miss = {}
for time in [1, 2] {
    forward = spot * exp((rate - yield) * time)
    for strike in labels(vol[1Y])[1..5] {
        call = expected(max(s[today + 365 * time] - strike, 0))
        miss[time * 1Y][strike] = implied_vol(call, forward, strike, time) - vol[time * 1Y][strike]
    }
}
output misses = miss
"""


class Samples(ProgramTest):
    def price(self, name, flags=""):
        """By the command at the top of the sample."""
        shutil.copytree(ROOT / "samples/calibration", self.folder, dirs_exist_ok=True)
        source = (self.folder / f"{name}.adj").read_text(encoding="utf-8")
        command = re.search(r"^# +adjoin (.*)", source, re.MULTILINE)[1]
        report = self.report(f"{command} --backend bytecode {flags}")
        self.assertEqual(report["warnings"], [])
        return report

    def assert_bumps_agree(self, name, output, quotes, bump, flags, relative):
        """Each scenario solves again. A Greek may miss by 4 errors, and the share `relative`."""
        lines = [",".join(f"{quote}+" for quote in quotes)]
        for bumped in quotes:
            for move in (bump, -bump):
                lines.append(",".join(str(move * (quote == bumped)) for quote in quotes))
        self.write("bumps.csv", "\n".join(lines))
        greeks = self.price(name, flags)["outputs"][output]["greeks"]
        bumps = self.price(name, f"{flags} --greeks none --scenarios bumps.csv")["scenarios"]
        changes = [scenario["outputs"][output]["change"] for scenario in bumps]
        for quote, up, down in zip(quotes, changes[::2], changes[1::2], strict=True):
            slope, greek = (up["value"] - down["value"]) / (2 * bump), greeks[quote]
            error = (up["error"] + down["error"]) / (2 * bump) + greek["error"]
            self.assertLess(4 * error, abs(slope) / 2, quote)
            self.assertAlmostEqual(
                greek["value"], slope, delta=4 * error + relative * abs(slope), msg=quote
            )

    def test_the_book_is_quantlibs(self):
        report = self.price("swap_book")
        for name, want in EXPECTED["swap_book"].items():
            got = report["outputs"][name]
            self.assertAlmostEqual(got["value"] / want["value"], 1, delta=1e-10)
            for quote, risk in want.get("greeks", {}).items():
                self.assertAlmostEqual(got["greeks"][quote]["value"] / risk, 1, delta=1e-6)
        self.assertEqual([len(it["residuals"]) for it in report["solves"]], [15, 12])
        self.assertEqual([it["file"] for it in report["solves"]], ["swap_book.adj"] * 2)

    def test_the_books_risk_is_that_of_solving_again(self):
        quotes = list(EXPECTED["swap_book"]["total"]["greeks"])
        self.assert_bumps_agree("swap_book", "total", quotes, 1e-6, "", 1e-6)

    def test_the_bermudan_is_quantlibs(self):
        got = self.price("bermudan_swaption", "--paths 50000")["outputs"]["price"]
        want = EXPECTED["bermudan_swaption"]["price"]
        self.assertAlmostEqual(got["value"], want["value"], delta=4 * got["error"])
        for quote, risk in want["greeks"].items():
            greek = got["greeks"][quote]
            self.assertAlmostEqual(greek["value"], risk, delta=4 * greek["error"] + 1e-4, msg=quote)
            self.assertLess(greek["error"], 15)

    def test_the_bermudans_risk_is_that_of_solving_again(self):
        quotes = ["irs[7Y]", "vols[2Y][5Y]"]
        self.assert_bumps_agree("bermudan_swaption", "price", quotes, 5e-4, "--paths 100000", 0.01)

    def test_the_phoenixs_vegas_are_those_of_bumping_the_smile(self):
        quotes = ["vol[2Y][3500]", "vol[2Y][3900]"]
        self.assert_bumps_agree("phoenix", "price", quotes, 2e-3, "--paths 400000", 0.02)

    def test_hestons_vegas_are_those_of_fitting_again(self):
        quotes = ["vol[6M][4300]", "vol[1Y][4700]"]
        self.assert_bumps_agree("heston", "price", quotes, 1e-3, "--paths 50000", 0.01)

    def test_dupire_paths_give_back_the_smile_whatever_the_other_dates(self):
        """Years of 365 days put the last dates on the expiries of 1Y and 2Y."""
        shutil.copytree(ROOT / "samples/calibration", self.folder, dirs_exist_ok=True)
        self.write("t.adj", VANILLAS)
        flags = "--market equity.csv --table vol=smile.csv --greeks none --sampler sobol"
        outputs = self.report(f"price t.adj {flags} --paths 65536 --backend bytecode")["outputs"]
        self.assertEqual(len(outputs), 8)
        for name, miss in outputs.items():
            self.assertLess(abs(miss["value"]), 1.5e-3, name)


class Ties(ProgramTest):
    def warnings(self, side):
        self.write("t.adj", f"input q = 4\nsolve x = 1 {{ match x * {side} == q }}\noutput y = x")
        return [warning["kind"] for warning in self.report("price t.adj")["warnings"]]

    def test_a_condition_on_its_boundary_in_a_solve_warns_if_its_branches_differ(self):
        self.assertEqual(self.warnings("where(q > 4, 1, x)"), ["jump"])
        self.assertEqual(self.warnings("where(q > 5, 1, x)"), [])
        self.assertEqual(self.warnings("where(q > 4, x + (q - 4)^3, x)"), [])


class Rates(ProgramTest):
    def outputs(self, script, flags=""):
        self.write("t.adj", RATES + script)
        return self.report(f"price t.adj {flags}")["outputs"]

    def test_each_index_gives_back_its_quotes(self):
        for index in ("ESTR", "SOFR", "SONIA", "EURIBOR 3M", "EURIBOR 6M"):
            for today in ("2026-12-28", "2027-01-30"):  # the second is a Saturday
                script = f'output y = par_rate(swap(discount_curve(today, "{index}", q), 0D, 5Y))'
                y = self.outputs(script, f"--set today={today}")["y"]
                self.assertAlmostEqual(y["value"], 0.03, delta=1e-15)
                self.assertAlmostEqual(y["greeks"]["q[5Y]"]["value"], 1, delta=1e-13)
                self.assertAlmostEqual(y["greeks"]["q[1Y]"]["value"], 0, delta=1e-13)

    def test_thursdays_sofr_accrues_over_good_friday(self):
        script = """fixings = {2026-04-01: 0.04, 2026-04-02: 0.05}
            curve = with_fixings(discount_curve(today, "SOFR", q), fixings)
            output y = par_rate(swap(curve, 2026-04-01, 2026-04-06))"""
        y = self.outputs(script, "--set today=2026-04-07")["y"]
        growth = (1 + 0.04 / 360) * (1 + 0.05 * 4 / 360)
        self.assertAlmostEqual(y["value"], (growth - 1) * 360 / 5, delta=1e-13)

    def test_sofr_is_fixed_on_the_friday_before_a_saturday_new_year(self):
        script = 'output y = spot_date(discount_curve(today, "SOFR", q)) - today'
        self.assertEqual(self.outputs(script, "--set today=2027-12-29")["y"]["value"], 2)

    def test_theta_is_the_change_to_the_next_day(self):
        script = (
            'output y = swap_value(swap(discount_curve(today, "SONIA", q), 2028-03-15, 2Y), 0.01)'
        )
        days = [self.outputs(script, f"--set today=2027-02-0{d}")["y"] for d in (2, 3)]
        change = days[1]["value"] - days[0]["value"]
        self.assertAlmostEqual(days[0]["greeks"]["today"]["value"] / change, 1, delta=0.02)

    def test_a_swaption_expires_before_its_adjusted_start(self):
        """Saturday 31 July 2027 goes back to the Friday, which is 214 days from today."""
        for index, days in (("SONIA", 214), ("EURIBOR 6M", 212)):
            got = self.outputs(f"""curve = discount_curve(today, "{index}", q)
                model = hull_white(curve, 0.03, [1], [0.01])
                option = swap(curve, 2027-07-31, 2030-07-31)
                output days = exercise_date(option) - today
                output given = model_swaption(model, option, 0.03)
                output adjusted = model_swaption(model, swap(curve, 2027-07-30, 2030-07-31), 0.03)
                """)
            self.assertEqual(got["days"]["value"], days)
            self.assertEqual(got["given"]["value"], got["adjusted"]["value"])

    def test_a_day_from_the_last_friday_of_a_month_runs_to_monday(self):
        script = """curve = discount_curve(today, "SONIA", {1D: 0.04, 1Y: 0.02})
            output y = discount_factor(curve, 2027-08-02)"""
        y = self.outputs(script, "--set today=2027-07-30")["y"]
        self.assertAlmostEqual(y["value"], 1 / (1 + 0.04 * 3 / 365), delta=1e-15)

    def test_a_repeated_date_of_a_path_counts_once(self):
        script = """model = hull_white(discount_curve(today, "SONIA", q), 0.03, [1], [0.01])
            output y = hull_white_paths(model, [{}, 2029-01-04])[2029-01-04]["discount"]"""
        once, twice = (
            self.outputs(script.format(dates), "--paths 256")
            for dates in ("2028-01-04", "2028-01-04, 2028-01-04")
        )
        self.assertEqual(twice, once)

    def test_mistakes_are_named(self):
        estr = 'discount_curve(today, "ESTR", q)'
        mistakes = {
            'discount_curve(today, "EONIA", q)': "no index named EONIA",
            "discount_curve(today, {lag: 2}, q)": "need a field named",
            'discount_curve(today, "ESTR", 100 * q)': "a quote is a fraction",
            'discount_curve(today, "ESTR", {2028-01-01: 0.02})': "labelled by tenors",
            f"par_rate(swap({estr}, 2026-12-16, 1Y))": "no fixing on 2026-12-16",
            f"swap({estr}, 2030-01-01, 2029-01-01)": "must end after it starts",
            f"normal_swaption(swap({estr}, 0D, 1Y), 0.02, 0.01)": "must expire after today",
            f"swaption_vol(swap({estr}, 1Y, 1Y), {{1Y: {{1Y: 70}}}})": "a normal vol is a fraction",
        }
        for expression, cause in mistakes.items():
            self.write("t.adj", f"{RATES}_ = {expression}\noutput y = 1")
            self.assert_refused("price t.adj", "t.adj:4", cause)


class Manual(ProgramTest):
    def test_the_curves_of_the_manual_are_solved_to_rounding(self):
        for page in ("guides/calibrate", "rates"):
            text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
            self.write("t.adj", re.search(r"```adj\n(.*?)```", text, re.DOTALL)[1])
            self.assertLess(abs(self.report("price t.adj")["solves"][0]["worst_residual"]), 1e-14)


if __name__ == "__main__":
    unittest.main()
