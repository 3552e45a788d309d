"""check, gammas, ladders and scenario files, as a user meets them."""

import csv
import html.parser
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

    def test_a_check_that_passes(self):
        report = self.report(f"check call.adj {CHECK} --report call.html")
        self.assertIs(report["passed"], True)
        self.assertEqual([row["name"] for row in report["backends"]], ["scalar", "bytecode"])
        self.assertEqual([row["input"] for row in report["greeks"]], ["spot", "vol"])
        self.assertEqual(report["run"]["paths"], 2000)
        self.assert_page_has_plots("call.html", 5)
        self.assertIn("PASSED", self.run_program(f"check call.adj {CHECK}")[0])

    def test_a_check_that_fails_still_reports(self):
        self.write("digital.adj", DIGITAL)
        words = f"check digital.adj {CHECK} --greeks spot"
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

    def test_mistakes_are_named(self):
        self.write("s.csv", "spot\n70\n")
        for flags, part in [
            ("--ladder spot=80:120", "FROM:TO:COUNT"),
            ("--ladder spot=nan:120:3", "FROM:TO:COUNT"),
            ("--ladder spot=80:120:1", "count"),
            ("--ladder spot=80:120:1e9", "limit"),
            ("--ladder spot=1:2:2 --ladder vol=1:2:2", "twice"),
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
