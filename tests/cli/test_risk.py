"""check, gammas, ladders and scenario files, as a user meets them."""

import csv
import html.parser
import json
import unittest

from harness import DIGITAL, ProgramTest

PRICE = "price call.adj --backend bytecode --paths 4000"
CHECK = "--backend bytecode --paths 2000"


class Tags(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.names, self.attributes = [], set()
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.names.append(tag)
        self.attributes.update(name for name, _ in attrs)


class Reports(ProgramTest):
    def rows(self, words, status=0):
        out, _ = self.run_program(f"{words} --format csv", status)
        rows = list(csv.DictReader(out.splitlines()))
        self.assertFalse([row for row in rows if None in row or None in row.values()])
        return rows

    def assert_page_has_plots(self, name, count):
        tags = Tags(self.folder / name)
        self.assertEqual(tags.names.count("svg"), count)
        self.assertFalse({"script", "link", "img"} & set(tags.names))
        self.assertFalse({"src", "href"} & tags.attributes)

    def text_of(self, page):
        return html.unescape((self.folder / page).read_text(encoding="utf-8"))

    def test_a_check_that_passes(self):
        report = self.report(f"check call.adj {CHECK} --report call.html")
        self.assertIs(report["passed"], True)
        self.assertEqual([row["name"] for row in report["backends"]], ["scalar", "bytecode"])
        self.assertEqual([row["input"] for row in report["greeks"]], ["spot", "vol"])
        self.assertEqual(report["run"]["paths"], 2000)
        self.assert_page_has_plots("call.html", 5)
        self.assertIn("PASSED", self.run_program(f"check call.adj {CHECK} --paths 1e5")[0])

    def test_a_check_that_settles_nothing_does_not_say_passed(self) -> None:
        words = f"check call.adj {CHECK} --paths 1"
        headline = self.run_program(f"{words} --report open.html")[0].splitlines()[-1]
        self.assertRegex(headline, "^OPEN.* Greeks: 0 passed, 2 open, 0 skipped, 0 failed")
        self.assertIn(headline, self.text_of("open.html"))
        report = self.report(words)
        self.assertEqual([report[key] for key in ["verdict", "open_greeks"]], ["open", 2])

    def test_a_check_of_gammas(self) -> None:
        wrong = "op square(x) = x^2\nderivative square(x) = 3 + x\n"
        self.write("square.adj", f"{wrong}input x = 3\noutput y = square(x)\n")
        self.run_program(f"check square.adj {CHECK}")
        words = f"check square.adj {CHECK} --gamma all"
        _, err = self.run_program(f"{words} --report square.html", status=1)
        self.assertIn("the gamma of 'y' by 'x' and 'x' is 1, but second differences give 2", err)
        self.assertIn("Gammas: 0 passed, 0 open, 0 skipped, 1 failed", self.text_of("square.html"))
        self.assertEqual(self.report(words, status=1)["gammas"][0]["verdict"], "failed")
        self.assertEqual(self.rows(words, status=1)[-1]["subject"], "d2 y / d x d x")

    def test_a_check_says_whether_jumps_were_on(self):
        self.write("digital.adj", DIGITAL)
        for mode, status in ("auto", 0), ("off", 1):
            words = f"check digital.adj {CHECK} --jumps {mode}"
            report = self.report(f"{words} --report {mode}.html", status=status)
            self.assertEqual((report["jumps"], report["cost"]["arcs"] > 0), (mode, mode == "auto"))
            page = (self.folder / f"{mode}.html").read_text(encoding="utf-8")
            self.assertIn(f"jumps {mode}", page)
            out, _ = self.run_program(words, status=status)
            self.assertIn("Jumps are off" if status else "arcs for jump terms", out)

    def test_a_check_that_fails_still_reports(self):
        self.write("digital.adj", DIGITAL)
        words = f"check digital.adj {CHECK} --greeks spot --jumps off"
        out, err = self.run_program(f"{words} --report digital.html", status=1)
        self.assertIn("FAILED", out)
        self.assertRegex(err, "failed: .*'spot'.*digital.adj:4")
        self.assert_page_has_plots("digital.html", 3)
        self.assertIs(self.report(words, status=1)["passed"], False)
        self.assertEqual(self.rows(words, status=1)[-1]["verdict"], "failed")

    def test_a_ladder_with_gammas(self):
        words = f"{PRICE} --ladder spot=90:110:3 --gamma spot --sampler antithetic"
        report = self.report(f"{words} --report ladder.html")
        self.assertEqual([s["inputs"]["spot"] for s in report["scenarios"]], [90, 100, 110])
        base, top = report["outputs"]["price"], report["scenarios"][2]["outputs"]["price"]
        self.assertAlmostEqual(top["change"]["value"], top["value"] - base["value"], places=11)
        self.assert_page_has_plots("ladder.html", 5)
        last = self.rows(words)[-1]
        self.assertEqual(
            [last[key] for key in ["scenario", "spot", "greek", "gamma", "method"]],
            ["2", "110", "vol", "spot", "bump"],
        )
        self.assertEqual(float(last["value"]), top["gammas"]["spot"]["vol"]["value"])

    def test_a_scenario_file(self):
        self.write("s.csv", "name,spot,vol\n=<script>,70,0.4\ncalm,101,0.1\n")
        words = f"{PRICE} --scenarios s.csv"
        calm = self.report(f"{words} --report s.html")["scenarios"][1]
        self.assertEqual((calm["label"], calm["inputs"]), ("calm", {"spot": 101, "vol": 0.1}))
        alone = self.report(f"{PRICE} --set spot=101 --set vol=0.1")["outputs"]["price"]
        self.assertEqual(calm["outputs"]["price"]["greeks"], alone["greeks"])
        self.assertEqual(self.rows(words)[3]["scenario"], "'=<script>")
        self.assert_page_has_plots("s.html", 4)

    def test_a_runs_warning_goes_to_both_streams_and_the_page(self):
        self.write("digital.adj", DIGITAL)
        for command in "price", "check":
            words = f"{command} digital.adj {CHECK} --set spot=20"
            out, err = self.run_program(f"{words} --format json --report far.html")
            (warning,) = json.loads(out)["warnings"]
            self.assertEqual(
                [warning[key] for key in ["kind", "inputs", "outputs"]],
                ["unreliable", ["spot", "vol"], ["price"]],
            )
            self.assertEqual(err, f"adjoin: warning: {warning['message']}\n")
            self.assertIn(warning["message"], self.text_of("far.html"))

    def test_a_long_ladder_warns_once_and_says_where(self):
        self.write("digital.adj", DIGITAL)
        words = "price digital.adj --backend bytecode --paths 20000 --ladder spot=5:500:100"
        out, err = self.run_program(f"{words} --format json --report ladder.html")
        report = json.loads(out)
        sound = [n for n, scenario in enumerate(report["scenarios"]) if not scenario["warnings"]]
        self.assertEqual(sound, list(range(sound[0], sound[-1] + 1)))
        (warning,) = report["warnings"]
        self.assertEqual(
            warning["message"],
            f"in scenario 0 (spot = 5): {report['scenarios'][0]['warnings'][0]['message']}. "
            f"Likewise in {99 - len(sound)} more scenarios: "
            f"1 to {sound[0] - 1}, {sound[-1] + 1} to 99",
        )
        self.assertEqual(err, f"adjoin: warning: {warning['message']}\n")
        self.assertIn(warning["message"], self.text_of("ladder.html"))

    def test_a_warning_covers_the_outputs_of_every_scenario(self):
        trades = "output y = [where(normal() > k[0], 1, 0), where(normal() > k[1], 1, 0)]\n"
        self.write("two.adj", f"input k = [0, 0]\n{trades}")
        self.write("s.csv", "name,k[0],k[1]\n" + "near,0,0\nfirst,9,0\nnear,0,0\nsecond,0,9\n" * 5)
        report = self.report("price two.adj --backend bytecode --paths 20000 --scenarios s.csv")
        (warning,) = report["warnings"]
        self.assertEqual(warning["outputs"], ["y[0]", "y[1]"])
        self.assertRegex(warning["message"], r"^in scenario 1 \(first\): ")
        self.assertRegex(warning["message"], "9 more scenarios: 3, 5, 7, 9, 11, 13 and others$")
        self.assertEqual(report["scenarios"][3]["warnings"][0]["outputs"], ["y[1]"])

    def test_mistakes_are_named(self):
        self.write("s.csv", "spot\n70\n")
        for flags, part in [
            ("--ladder spot=80:120", "FROM:TO:COUNT"),
            ("--ladder spot=nan:120:3", "FROM:TO:COUNT"),
            ("--ladder spot=80:120:1", "count"),
            ("--ladder spot=80:120:1e9", "limit"),
            ("--ladder spot=1:2:2 --ladder spot=1:2:2", "undo an earlier one"),
            ("--ladder spot=1:2:2 --scenarios s.csv", "not both"),
            ("--gamma sopt", "did you mean 'spot'"),
            ("--gamma spot --greeks none", "none"),
            ("--report call.adj", "being read"),
            ("--scenarios s.csv --report ./s.csv", "being read"),
            ("--report absent/r.html", "cannot write"),
        ]:
            self.assert_refused(f"{PRICE} {flags}", part)


if __name__ == "__main__":
    unittest.main()
