"""explain, grids of shifts, labels and dates, as a user meets them."""

import csv
import html.parser
import json
import shlex
import subprocess
import unittest
from pathlib import Path
from typing import Any

from harness import ADJOIN, ProgramTest

# The value is spot[A] * rate * days, with ten days to run, so every figure can be worked by hand.
TRADE = """\
input today = 2026-12-28
input spot = {A: 100, B: 50}
input rate = 0.2
const size = 1
output y = size * spot["A"] * rate * (2027-01-07 - today) + spot["B"]
"""
HOSTILE = ["<script>&amp;", "=1+1", 'a, "b"', "x=1:2:3", "*", "é\x1b[31m"]


class Page(html.parser.HTMLParser):
    """Its tags and text, and each heat map as rows of cells."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.texts: list[str] = []
        self.maps: dict[str, list[list[str]]] = {}
        self.rows: list[list[str]] = []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append(tag)
        if tag == "table":
            self.rows = []
            if "heat" in (dict(attrs).get("class") or ""):
                self.maps[self.texts[-1]] = self.rows
        elif tag == "tr":
            self.rows.append([])

    def handle_data(self, data: str) -> None:
        if data.strip():
            self.texts.append(data)
            if self.tags[-1] in ("td", "th"):
                self.rows[-1].append(data)


class Desk(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("t.adj", TRADE)

    def rows(self, words: str) -> list[dict[str, str]]:
        return list(csv.DictReader(self.run_program(f"{words} --format csv")[0].splitlines()))

    def run_quoted(self, words: str) -> subprocess.CompletedProcess[str]:
        command = [ADJOIN, *shlex.split(words)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=200)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def assert_figure(self, figure: dict[str, Any], value: float) -> None:
        self.assertAlmostEqual(figure["value"], value, places=9)
        self.assertLess(figure["error"], 1e-9)


class Explain(Desk):
    WORDS = "explain t.adj --from a.csv --to b.csv"

    def setUp(self) -> None:
        super().setUp()
        self.write("a.csv", "today,2026-12-28\nspot[A],100\nspot[B],50\nrate,0.2\n")
        self.write("b.csv", "today,2026-12-30\nspot[A],110\nspot[B],50\nrate,0.3\nsize,2\n")

    def test_json(self) -> None:
        report = self.report(self.WORDS)
        y = report["outputs"]["y"]
        self.assertEqual(list(y), ["from", "to", "change", "parts", "unexplained"])
        self.assertEqual(list(y["parts"]), ["today", "spot", "rate"])
        for key, value in ("from", 250), ("to", 578), ("change", 328), ("unexplained", 0):
            self.assert_figure(y[key], value)
        for key, value in ("today", 120), ("spot", 16 * 10 * 0.25), ("rate", 16 * 105 * 0.1):
            self.assert_figure(y["parts"][key], value)
        self.assert_figure(y["parts"]["spot"]["elements"]["spot[B]"], 0)
        self.assertEqual(report["warnings"], [])
        self.assertEqual(report["from_run"]["inputs"]["today"], "2026-12-28")
        self.assertEqual([report[key]["consts"]["size"] for key in ("from_run", "run")], [1, 2])

    def test_table_csv_and_page(self) -> None:
        out, _ = self.run_program(f"{self.WORDS} --report e.html")
        self.assertRegex(out, r"\n    spot\[A\] +100 +110 +40 ")
        self.assertNotIn("spot[B]", out)
        self.assertIn("'today' went from 2026-12-28 to 2026-12-30.", out)
        whole, *rest = self.rows(self.WORDS)
        parts = [float(row["change"]) for row in rest if not row["element"]]
        self.assertAlmostEqual(sum(parts), float(whole["change"]))
        page = Page(self.folder / "e.html")
        self.assertEqual(page.tags.count("rect"), 5)
        self.assertIn("From 250 to 578", page.texts)

    def test_each_market_may_have_its_own_tables_and_settings(self) -> None:
        self.write("s.csv", "name,level\nA,120\nB,60\n")
        words = "explain t.adj --set rate=0.1 --to-table spot=s.csv --to-set rate*=2"
        parts = self.report(f"{words} --from-set today+=5")["outputs"]["y"]["parts"]
        for key, value in ("today", 50), ("spot", 10 * 20 * 0.15 + 10), ("rate", 10 * 110 * 0.1):
            self.assert_figure(parts[key], value)

    def test_a_new_trade_is_in_today_and_warned_of(self) -> None:
        self.write("book.adj", "input x = 1\nconst size\noutput v = size * x\n")
        self.write("one.csv", "id,size\nT1,2\n")
        self.write("two.csv", "id,size\nT1,2\nT2,3\n")
        words = "explain book.adj --from-table size=one.csv --to-table size=two.csv --to-set x=2"
        report = self.report(words)
        self.assert_figure(report["outputs"]["v[T2]"]["parts"]["today"], 3)
        (warning,) = report["warnings"]
        self.assertEqual((warning["kind"], warning["outputs"]), ("unmatched", ["v[T2]"]))
        out, _ = self.run_program(f"{words} --greeks-of v[T1]")
        self.assertEqual(out.count("unexplained"), 1)

    def test_a_greek_that_is_not_finite(self) -> None:
        self.write("root.adj", "input a = 0\ninput b = 0\noutput y = sqrt(a - b)\n")
        words = "explain root.adj --to-set a=1 --to-set b=1"
        self.assertIsNone(self.report(words, status=1)["outputs"]["y"]["parts"]["a"]["value"])
        self.assertIn("'y' by 'a' is not finite", self.run_program(words, status=1)[1])

    def test_mistakes_are_named(self) -> None:
        self.write("short.csv", "rate,0.2\n")
        self.write("s.csv", "name,level\nA,120\nB,60\n")
        for flags, part in [
            ("", "--from FILE --to FILE"),
            ("--from a.csv", "needs --to"),
            ("--from a.csv --to absent.csv", "in the second market: cannot"),
            ("--from short.csv --to b.csv", "--allow-defaults"),
            ("--from a.csv --to b.csv --report b.csv", "being read"),
            ("--to-table spot=s.csv:level --report s.csv", "being read"),
            ("--from a.csv --to b.csv --gamma spot", "does not apply"),
        ]:
            self.assert_refused(f"explain t.adj {flags}", part)


class Grids(Desk):
    WORDS = "price t.adj --ladder spot*=50%:150%:3 --ladder rate+=-0.1:0.1:2"

    def test_json_and_csv_name_the_shifts(self) -> None:
        scenario = self.report(self.WORDS)["scenarios"][1]
        self.assertEqual(scenario["label"], "spot*=0.5 rate+=0.1")
        self.assertEqual(
            scenario["shifts"], [{"name": "spot", "times": 0.5}, {"name": "rate", "plus": 0.1}]
        )
        self.assert_figure(scenario["outputs"]["y"], 175)
        rows = [row for row in self.rows(self.WORDS) if not row["greek"]]
        self.assertEqual(
            [row["spot*"] for row in rows], ["1", "0.5", "0.5", "1", "1", "1.5", "1.5"]
        )
        self.assertEqual([row["rate+"] for row in rows[:3]], ["0", "-0.1", "0.1"])

    def test_a_grid_and_a_table_of_greeks_are_heat_maps(self) -> None:
        self.run_program(f"{self.WORDS} --report g.html")
        self.assertEqual(
            Page(self.folder / "g.html").maps["change"],
            [
                ["rate+="],
                ["spot*=", "-0.1", "0.1"],
                ["0.5", "-175.0", "-75.0"],
                ["1", "-100.0", "100.0"],
                ["1.5", "-25.0", "275.0"],
            ],
        )
        surface = "input vol = {6M: {90: 1, 100: 2}, 1Y: {90: 3, 100: 4}}\n"
        self.write("v.adj", f"{surface}output y = vol[6M][1] * vol[1Y][0]\n")
        self.run_program("price v.adj --report v.html")
        self.assertEqual(
            Page(self.folder / "v.html").maps["d/d vol"],
            [["90", "100"], ["6M", "0", "3.000"], ["1Y", "2.000", "0"]],
        )

    def test_levels_that_look_like_shifts(self) -> None:
        for ladder, shift in [
            ("spot[A]=80%:120%:5", "spot[A]*=80%:120%:5"),
            ("spot[A]=-10%:+10%:3", "spot[A]*=0.9:1.1:3"),
            ("spot[A]=-10:10:3", "spot[A]+=-10:10:3"),
            ("rate=-5%:5%:3", "rate+=-5%:5%:3"),
        ]:
            (warning,) = self.report(f"price t.adj --ladder {ladder}")["warnings"]
            self.assertEqual(warning["kind"], "level")
            self.assertTrue(warning["message"].endswith(f"write {shift}"), warning["message"])
        for ladder in "spot[A]=80:120:3", "rate=10%:30%:3", "rate+=-5%:5%:3":
            self.assertEqual(self.report(f"price t.adj --ladder {ladder}")["warnings"], [])

    def test_a_ladder_of_dates(self) -> None:
        for ladder in "today=2026-12-28:2027-01-01:3", "today+=0:4:3":
            words = f"price t.adj --ladder {ladder}"
            last = self.report(f"{words} --report d.html")["scenarios"][2]
            self.assertEqual(last["inputs"], {"today": "2027-01-01"})
            self.assert_figure(last["outputs"]["y"]["greeks"]["today"], -20)
            self.assertEqual(self.rows(words)[-1]["today"], "2027-01-01")
            self.assertIn("2027-01-01", Page(self.folder / "d.html").texts)
            self.assertRegex(self.run_program(words)[0], r"(?s) 2027-01-01 .*per day")

    def test_mistakes_are_named(self) -> None:
        for ladder, part in [
            ("spot=1:2:2", "spot*="),
            ("spot/=1:2:2", "no input named 'spot/'"),
            ("*=1:2:2", "no input"),
            ("today=1:2:2", "today+="),
            ("today+=0:1:3", "whole days"),
            ("today=2026-12-28:5:2", "FROM:TO:COUNT"),
            ("rate=2026-12-28:2026-12-29:2", "is a number"),
            ("rate+=0:1:1000 --ladder spot*=1:2:1000", "limit"),
        ]:
            self.assert_refused(f"price t.adj --ladder {ladder}", part)


class Labels(Desk):
    def setUp(self) -> None:
        super().setUp()
        self.write("l.adj", "input x\nconst k = {A: 1, B: 2}\noutput y = x * x * k[0]\n")
        self.write("x.json", json.dumps({"x": dict.fromkeys(HOSTILE, 3)}))

    def test_any_label_can_be_named_in_a_flag(self) -> None:
        for label in HOSTILE:
            x, y = f"x[{label}]", f"y[{label}]"
            flags = ["--greeks", f"{x}, x[*]", "--greeks-of", f"y[*],{y}", "--gamma", x]
            flags += ["--ladder", f"{x}*=1:2:2", "--format", "json"]
            out = self.run_quoted(f"price l.adj --market x.json {shlex.join(flags)}").stdout
            doubled = json.loads(out)["scenarios"][1]["outputs"][y]
            self.assertEqual(set(doubled["greeks"]), {x, "x[*]"})
            self.assert_figure(doubled["greeks"][x], 12)
            self.assert_figure(doubled["gammas"][x][x], 2)

    def test_labels_stay_text(self) -> None:
        for words in (
            "price l.adj --ladder x*=1:2:2 --ladder x+=0:1:2",
            "explain l.adj --to-set x*=2",
        ):
            words += " --market x.json"
            outputs = {row["output"] for row in self.rows(words)}
            self.assertEqual(outputs, {f"y[{label}]" for label in HOSTILE})
            self.assertNotIn("\x1b", self.run_program(f"{words} --report l.html")[0])
            page = Page(self.folder / "l.html")
            self.assertNotIn("script", page.tags)
            self.assertIn("y[<script>&amp;]", page.texts)
            self.assertIn("k[A]=1, k[B]=2", page.texts)
            self.assertEqual(self.report(words)["run"]["labels"], {"k": [["A", "B"]]})

    def test_a_message_cannot_control_the_terminal(self) -> None:
        self.assert_refused("price l.adj --market x.json --greeks x[\x1b[2J]", "x[?[2J]")


if __name__ == "__main__":
    unittest.main()
