"""--table, --dates and shifts, from the command line."""

import unittest

from harness import ProgramTest

HISTORY = "Date,Open,Close: last\n03/04/2027,1,101\n02/04/2027,2,\n01/04/2027,3,103\n"
WORST = """\
input today
input spot
const initial
const kind = "call"
ratio = min(spot / initial)
output y = (2027-01-01 - today) * where(kind == "call", ratio, -ratio)
"""


class Tables(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("first.adj", "const close\noutput y = close[0]\n")
        self.write("worst.adj", WORST)
        self.write("h.csv", HISTORY)
        self.write("initial.csv", "ticker;level\nSPX;5000\nSX5E;5000,0\n")
        self.write("m.csv", "today,28-Dec-2026\nspot[SX5E],4000\nspot[SPX],6000\n")
        self.market = "--market m.csv --table initial=initial.csv"

    def value(self, words):
        return self.report(f"price {words} --paths 1")["outputs"]["y"]["value"]

    def test_the_order_of_dates_is_asked_for_and_used(self):
        self.assert_refused("price first.adj --table close=h.csv:Open", "h.csv:2:", "--dates dmy")
        self.write("second.adj", "const close\noutput y = close[2027-04-02]\n")
        self.assertEqual(self.value("second.adj --table close=h.csv:Open --dates dmy"), 2)
        self.assert_refused("price second.adj --table close=h.csv:Open --dates mdy", "2027-04-02")

    def test_a_path_and_a_heading_may_hold_colons(self):
        self.write("at:16:30.csv", "Date,a:b,c\n2027-04-01,5,6\n")
        self.write("at:17.csv", "Date,a\n2027-04-01,7\n")
        self.assertEqual(self.value("first.adj --table close=at:16:30.csv:a:b"), 5)
        self.assertEqual(self.value("first.adj --table close=at:17.csv"), 7)

    def test_an_empty_cell_is_an_error_only_if_it_is_read(self):
        flags = "--table close=h.csv --dates dmy"
        self.write("some.adj", "const close\noutput y = close[0][1] + close[1][0]\n")
        self.assertEqual(self.value(f"some.adj {flags}"), 105)
        self.write("gap.adj", "const close\noutput y = close[1][1]\n")
        self.assert_refused(f"price gap.adj {flags}", "h.csv:3:", "close[2027-04-02][Close: last]")

    def test_a_bad_flag_says_why(self):
        self.assert_refused("price first.adj --table h.csv", "NAME=FILE")
        self.assert_refused("price first.adj --table close=none.csv:Open", "none.csv")
        self.assert_refused("price first.adj --table close=h.csv:Last", "'Last'", "'Open'")
        self.assert_refused("price first.adj --table clos=initial.csv", "did you mean 'close'")

    def test_an_empty_default_takes_any_labels(self):
        self.write("sum.adj", "const fixings = {}\noutput y = sum(fixings) + fixings[0]\n")
        self.write("f.csv", "fixings[2026-09-15],2\nfixings[2026-06-15],1\n")
        self.assertEqual(self.value("sum.adj --market f.csv --ignore-unknown"), 4)

    def test_a_saved_tape_takes_the_same_files_and_shifts(self):
        self.run_program(f"record worst.adj {self.market} -o worst.tape")
        for payoff in "worst.adj", "worst.tape":
            self.assertEqual(self.value(f"{payoff} {self.market}"), 4 * 0.8)
            shifted = f"{payoff} {self.market} --set spot*=0.5 --set today+=2"
            self.assertEqual(self.value(shifted), 2 * 0.4)
        self.assertEqual(self.value(f"worst.adj {self.market} --set kind=put"), -4 * 0.8)
        self.assert_refused("price worst.tape --set kind=put", "cannot change on a saved tape")

    def test_text_that_is_nearly_the_scripts_is_told(self):
        for kind, cause in ("Call", "case"), ("call.", "a full stop"):
            report = self.report(f"price worst.adj {self.market} --set kind={kind} --paths 1")
            self.assertIn(f"differ only in {cause},", report["warnings"][0]["message"])

    def test_scenarios_shift_the_market_that_was_given(self):
        self.write("s.csv", "name,spot*,today\ncrash,25%,30/12/2026\n")
        words = f"price worst.adj {self.market} --set spot*=2 --scenarios s.csv --paths 1"
        self.assertEqual(self.report(words)["scenarios"][0]["outputs"]["y"]["value"], 2 * 0.4)

    def test_a_level_that_looks_like_a_shift_is_told(self):
        self.run_program("record call.adj -o call.tape")
        for payoff in "call.adj", "call.tape":
            (warning,) = self.report(f"price {payoff} --set vol=+1% --paths 1000")["warnings"]
            self.assertEqual(warning["kind"], "level")
            self.assertIn("vol+=1%", warning["message"])


class Curves(ProgramTest):
    """A payoff that adds up the cells that a curve has."""

    def setUp(self):
        super().setUp()
        self.write(
            "sum.adj",
            "input today = 2026-12-28\ninput z\nconst k = 1\ntotal = 0\n"
            "for p in labels(z) { if has(z, p) { total += z[p] } }\n"
            "output y = k * total + (today - 2026-12-28)\n",
        )
        self.write("gap.csv", "tenor,rate\n1Y,10\n2Y,N/A\n")
        self.write("full.csv", "tenor,rate\n12M,11\n2Y,20\n")
        self.price = "price sum.adj --paths 1 --table z=gap.csv"

    def test_a_bad_cell_does_not_pass_for_an_empty_one(self):
        self.assertEqual(self.report(self.price)["outputs"]["y"]["value"], 10)
        for cell in ("#REF!", "#DIV/0!", "TBC"):
            self.write("gap.csv", f"tenor,rate\n1Y,10\n2Y,{cell}\n")
            self.assert_refused(self.price, "gap.csv:3:", cell)

    def test_an_explain_pairs_labels_and_has_no_number_for_an_empty_cell(self):
        for first, second, sign in (("gap", "full", 1), ("full", "gap", -1)):
            tables = f"--from-table z={first}.csv --to-table z={second}.csv"
            report = self.report(f"explain sum.adj {tables}")
            parts = report["outputs"]["y"]["parts"]
            self.assertAlmostEqual(parts["today"]["value"], sign * 20)
            self.assertAlmostEqual(parts["z"]["value"], sign * 1)
            (warning,) = report["warnings"]
            self.assertIn("only one market has the input z[2Y];", warning["message"])
        same = self.report("explain sum.adj --table z=gap.csv --to-set z*=2")
        self.assertEqual(same["warnings"], [])

    def test_a_saved_tape_keeps_its_empty_cells(self):
        self.run_program("record sum.adj --table z=gap.csv -o sum.tape")
        price = "price sum.tape --paths 1"
        report = self.report(f"{price} --table z=gap.csv --set z+=1")
        self.assertEqual(report["outputs"]["y"]["value"], 11)
        self.write("s.csv", "z[2Y]\n5\n")
        for flags in ("--table z=full.csv", "--scenarios s.csv", "--ladder z[2Y]=1:2:2"):
            self.assert_refused(f"{price} {flags}", "'z[2Y]'", "empty cell")

    def rungs(self, ladder):
        report = self.report(f"{self.price} --ladder {ladder}")
        return [scenario["outputs"]["y"]["value"] for scenario in report["scenarios"]]

    def test_a_label_may_be_spelt_in_any_way(self):
        report = self.report(f"{self.price} --greeks z[12m]")
        self.assertEqual(list(report["outputs"]["y"]["greeks"]), ["z[1Y]"])
        self.assertEqual(self.rungs("z[12M]=9:11:2"), [9, 11])

    def test_a_ladder_has_the_guards_of_a_shift(self):
        self.assertEqual(self.rungs("today+=-1W:1W:3"), [3, 10, 17])
        self.assertEqual(self.rungs("z*=90%:110%:2"), [9, 11])
        (warning,) = self.report(f"{self.price} --ladder z+=-10%:10%:3")["warnings"]
        self.assertEqual(warning["kind"], "level")
        self.assertIn("z*=0.9:1.1:3", warning["message"])
        for ladder, cause in (
            ("z*=-10%:10%:3", "not a factor"),
            ("z*=5%:+10%:2", "not a factor"),
            ("z+=0W:2W:3", "tenors"),
            ("today+=0M:2M:3", "months differ"),
            ("k=1:2:2", "'k' is a const"),
        ):
            self.assert_refused(f"{self.price} --ladder {ladder}", cause)

    def test_a_plain_empty_list_ignores_labels(self):
        self.write("w.adj", "const w = []\noutput y = 1 + len(w)\n")
        self.write("m.csv", "w[SPX],2\n")
        report = self.report("price w.adj --market m.csv --ignore-unknown")
        self.assertEqual(report["outputs"]["y"]["value"], 1)

    def test_holidays_in_one_column_and_no_fixings_yet(self):
        self.write(
            "new.adj",
            "const closed\nconst fixings\n"
            "output y = adjust(2027-03-15, closed) - 2027-03-15 + len(fixings)\n",
        )
        self.write("closed.csv", "Holiday\n2027-03-16\n2027-03-15\n")
        self.write("fixings.csv", "Date,Close\n")
        report = self.report("price new.adj --table closed=closed.csv --table fixings=fixings.csv")
        self.assertEqual(report["outputs"]["y"]["value"], 2)


if __name__ == "__main__":
    unittest.main()
