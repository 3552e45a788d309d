"""Books, wide scenario files and the flags that keep their results short."""

import csv
import unittest
from typing import Any

from harness import ROOT, ProgramTest

BOOK = """\
const n = 3
input shift = 1
input a = fill(n, 0.5)
z = normal()
trade = fill(n, 0)
for i in 0..n { trade[i] = max(a[i] * z + shift - 1, 0) }
output y = trade
"""
PRICE = "price book.adj --backend bytecode --paths 256"


def figures(report: dict[str, Any]) -> dict[tuple[str, ...], float]:
    """By output, Greek and gamma, as CSV names them."""
    found: dict[tuple[str, ...], float] = {}
    for name, output in report["outputs"].items():
        found[name, "", ""] = output["value"]
        for by, row in {"": output["greeks"], **output.get("gammas", {})}.items():
            found |= {(name, greek, by): it["value"] for greek, it in row.items()}
    return found


class Books(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("book.adj", BOOK)

    def rows(self, words: str) -> list[dict[str, str]]:
        return list(csv.DictReader(self.run_program(f"{words} --format csv")[0].splitlines()))

    def test_sparse_leaves_out_just_the_other_trades_inputs(self) -> None:
        dense = figures(self.report(f"{PRICE} --gamma all"))
        own = {k: v for k, v in dense.items() if set(k[1:]) <= {"", "shift", "a" + k[0][1:]}}
        self.assertEqual({dense[key] for key in dense.keys() - own.keys()}, {0})
        self.assertEqual(figures(self.report(f"{PRICE} --gamma all --sparse")), own)
        rows = self.rows(f"{PRICE} --gamma all --sparse")
        self.assertEqual(
            {(r["output"], r["greek"], r["gamma"]): float(r["value"]) for r in rows}, own
        )

    def test_sparse_keeps_a_greek_that_is_zero_only_here(self) -> None:
        greeks = self.report(f"{PRICE} --sparse --set shift=-99")["outputs"]["y[0]"]["greeks"]
        self.assertEqual(
            {name: it["value"] for name, it in greeks.items()}, {"shift": 0, "a[0]": 0}
        )

    def test_a_total_has_no_gammas_between_trades(self) -> None:
        self.write("book.adj", BOOK + "output total = sum(trade)\n")
        outputs = self.report(f"{PRICE} --greeks-of total --gamma a --sparse")["outputs"]
        gammas = {by: list(row) for by, row in outputs["total"]["gammas"].items()}
        self.assertEqual(gammas, {f"a[{i}]": ["shift", f"a[{i}]"] for i in range(3)})

    def test_greeks_of_changes_no_figure_that_it_keeps(self) -> None:
        every = figures(self.report(PRICE))
        kept = figures(self.report(f"{PRICE} --greeks-of y[2],y[0]"))
        self.assertEqual(kept.keys(), {key for key in every if key[0] != "y[1]" or not key[1]})
        for key, value in kept.items():
            self.assertAlmostEqual(value, every[key], places=13)
        self.assert_refused(f"{PRICE} --greeks-of shift", "no output named 'shift'")

    def test_a_wide_scenario_file_gives_narrow_rows(self) -> None:
        self.write("s.csv", ",".join(f"a[{i}]" for i in range(200)) + "\n" + "2," * 199 + "0.5\n")
        words = f"{PRICE} --set n=200 --scenarios s.csv"
        table, _ = self.run_program(words)
        self.assertLess(max(map(len, table.splitlines())), 120)
        self.assertRegex(table, r"input a\[198\] +2\n")
        self.assertNotIn("input a[199]", table)
        rows = self.rows(f"{words} --sparse")
        self.assertEqual((len(rows), len(rows[0])), (2 * 3 * 200, 7))
        self.assertEqual(self.rows(f"{words} --greeks none")[-1]["a[198]"], "2")

    def test_tables_show_roundoff_as_zero_and_json_does_not(self) -> None:
        self.write(
            "x.adj", "input x = 1\ninput w = 1\noutput y = 0.1*x + 0.2*x - 0.3*x + 1e-20*w\n"
        )
        words = "x.adj --backend bytecode --paths 1"
        table, _ = self.run_program(f"price {words}")
        self.assertRegex(table, r"d/d x +0 +0\n +d/d w +1e-20 ")
        self.assertRegex(self.run_program(f"check {words}")[0], r"d y / d x +\w+ +0 +0 ")
        noise = self.report(f"price {words}")["outputs"]["y"]["greeks"]["x"]["value"]
        self.assertTrue(0 < abs(noise) < 1e-15)

    def test_the_cva_sample_shows_no_roundoff(self) -> None:
        self.write("cva.adj", (ROOT / "samples" / "cva.adj").read_text(encoding="utf-8"))
        table, _ = self.run_program("price cva.adj --backend bytecode --paths 1000")
        self.assertNotRegex(table, r"\de-1\d|0\.0{10}")


if __name__ == "__main__":
    unittest.main()
