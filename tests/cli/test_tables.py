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


if __name__ == "__main__":
    unittest.main()
