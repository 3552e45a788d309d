"""Paths out, draws in, runs to a target, Sobol's factors, and profiles on the page."""

import ast
import csv
import re
import struct
import unittest

from harness import CALL, DIGITAL, ProgramTest

LINE = "input a = 2\noutput y = a * normal() + uniform()\n"
ASSETS = """\
s = fill(4, 100)
for t in 0..8 { for i in 0..4 { s[i] = black_scholes_step(s[i], 0, 0.3, 0, 1 / 8, normal()) } }
output y = sum(max(s - 100, 0))
"""


class Draws(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("t.adj", LINE)

    def test_each_form_of_a_file_gives_the_same_figures(self):
        for text in [
            "1.0,0.5\n-2.0,0.25\n4.0,0.75\n",
            "1,.5\r\n-2,.25\r\n4,.75",
            "\ufeffDraws of 2026-12-30\n\nz,u\n1,0.5\n\n-2,0.25\n4E0,75%\n,\n",
            "# z u\n1;0,5\n-2;0,25\n4;0,75\n",
            "path\tz\tu\nA\t1\t0.5\nB\t-2\t0.25\nC\t4\t0.75\n",
            ",0,1\n0,1.0,0.5\n1,-2.0,0.25\n2,4.0,0.75\n",
            "z,u,notes\n1,0.5,checked\n-2,0.25\n4,0.75,\n",
            ",z,u\n,1,0.5\n,-2,0.25\n,4,0.75\n",
        ]:
            with self.subTest(text):
                self.write("z.csv", text)
                report = self.report("price t.adj --draws z.csv")
                y, run = report["outputs"]["y"], report["run"]
                self.assertEqual((run["paths"], run["sampler"]), (3, "draws"))
                self.assertAlmostEqual(y["value"], 2.5, 14)
                self.assertAlmostEqual(y["error"], 6.25 / 3**0.5, 14)
                self.assertAlmostEqual(y["greeks"]["a"]["value"], 1, 14)

    def test_bad_files_are_refused(self):
        for text, cause in [
            ("z,u\n", "no draws"),
            ("1,0.5,3\n", "a row of 2 draws"),
            ("1,0.5\n2\n", "z.csv:2: this row has 1 cell"),
            (",0.5\n1,0.5\n", "z.csv:1: column 1 is empty"),
            ("nan,nan\n1,0.5\n", "z.csv:1: column 1 has 'nan'"),
            ("1,0.5\n1e999,0.5\n", "too large"),
            ("1,0.5\n2,-0.5\n", "uniform"),
            ("1.0 0.5\n", "commas"),
            ("0,1\n0.5,0.5\n", "a header that numbers"),
            ("id,z,u\n1,1,0.5\nTotal,1,0.5\n", "sum of the rows"),
            ("\x93NUMPY", "no draws"),
        ]:
            with self.subTest(text):
                self.write("z.csv", text)
                self.assert_refused("price t.adj --draws z.csv", cause)

    def test_a_cut_npy_file_is_refused(self):
        self.run_program("price t.adj --paths 3 --samples z.npy")
        whole = (self.folder / "z.npy").read_bytes()
        for length, cause in [(3, "numpy.save"), (40, "damaged"), (len(whole) - 1, "damaged")]:
            (self.folder / "z.npy").write_bytes(whole[:length])
            self.assert_refused("price t.adj --draws z.npy", cause)

    def test_other_flags(self):
        self.write("z.csv", "1,0.5\n3,0.5\n9,0.5\n")
        words = "price t.adj --draws z.csv"
        report = self.report(f"{words} --paths 2 --ladder a=1:3:2 --gamma a")
        self.assertEqual(report["scenarios"][1]["outputs"]["y"]["value"], 6.5)
        self.assert_refused(f"{words} --paths 4", "3 rows")
        self.assert_refused(f"{words} --sampler sobol", "not both")
        self.assert_refused(f"{words} --samples z.csv", "being read")
        self.assert_refused("check t.adj --draws z.csv", "does not apply")

    def test_a_jump_warns(self):
        self.write("d.adj", DIGITAL)
        self.write("z.csv", "0\n1\n")
        (warning,) = self.report("price d.adj --draws z.csv")["warnings"]
        self.assertEqual((warning["kind"], warning["line"]), ("jump", 4))


class Samples(ProgramTest):
    def read_npy(self, name):
        data = (self.folder / name).read_bytes()
        end = 10 + int.from_bytes(data[8:10], "little")
        rows, columns = ast.literal_eval(data[10:end].decode())["shape"]
        return [list(row) for row in struct.iter_unpack(f"<{columns}d", data[end:])], rows

    def test_both_forms_hold_the_runs_paths(self):
        self.write("t.adj", CALL + 'output x = {"a, b": s, "c": -1}\n')
        report = self.report("price t.adj --paths 999 --sampler antithetic --samples s.csv")
        self.run_program("price t.adj --paths 999 --sampler antithetic --samples s.npy --threads 3")
        header, *rows = csv.reader((self.folder / "s.csv").read_text().splitlines())
        numbers = [[float(cell) for cell in row] for row in rows]
        self.assertEqual(header, ["price", "x[a, b]", "x[c]"])
        self.assertEqual(self.read_npy("s.npy"), (numbers, 1000))
        for name, column in zip(header, zip(*numbers, strict=True), strict=True):
            self.assertAlmostEqual(sum(column) / 1000, report["outputs"][name]["value"], 10)

    def test_draws_written_as_samples_repeat_the_run(self):
        self.write("z.adj", "output z = normal()\n")
        want = self.report("price call.adj --paths 5000")["outputs"]
        for name in ("z.csv", "z.npy"):
            self.run_program(f"price z.adj --paths 5000 --samples {name}")
            self.assertEqual(self.report(f"price call.adj --draws {name}")["outputs"], want)

    def test_values_across_paths_are_those_of_the_run(self):
        self.write(
            "t.adj", "x = normal()\noutput gap = x - expected(x)\noutput q = quantile(x, 0.9)"
        )
        report = self.report("price t.adj --paths 2000 --samples s.npy")
        rows, _ = self.read_npy("s.npy")
        self.assertAlmostEqual(sum(gap for gap, _ in rows), 0, 10)
        self.assertEqual({q for _, q in rows}, {report["outputs"]["q"]["value"]})

    def test_refusals_come_before_the_run(self):
        self.assert_refused("price call.adj --samples s.txt", ".csv or .npy")
        self.assert_refused("price call.adj --samples none/s.csv", "cannot write")
        self.assert_refused("price call.adj --samples s.npy --paths 1e12", "limit")


class Target(ProgramTest):
    def test_it_equals_a_plain_run_at_any_thread_count(self):
        self.write("q.adj", CALL + "output q = quantile(s, 0.9)\n")
        for words, target in [
            ("price call.adj", 0.05),
            ("price call.adj --sampler antithetic --ladder vol=0.1:0.3:2", 0.1),
            ("price call.adj --sampler sobol", 0.004),
            ("price q.adj --greeks none", 0.2),
        ]:
            with self.subTest(words):
                one, three = (
                    self.report(f"{words} --target-error {target} --threads {n}") for n in (1, 3)
                )
                plain = self.report(f"{words} --paths {one['run']['paths']}")
                runs = [plain, *plain.get("scenarios", [])]
                worst = max(it["error"] for run in runs for it in run["outputs"].values())
                self.assertTrue(target / 2.5 < worst <= target, worst)
                self.assertGreater(one["run"]["paths"], 10000)
                for key in ("outputs", "scenarios", "warnings"):
                    self.assertEqual(one.get(key), plain.get(key))
                    self.assertEqual(three.get(key), plain.get(key))

    def test_the_cap_warns(self):
        self.write("t.adj", CALL + "output small = s / 1e6\n")
        report = self.report("price t.adj --target-error 0.01 --paths 12345")
        (warning,) = report["warnings"]
        self.assertEqual(report["run"]["paths"], 12345)
        self.assertEqual((warning["kind"], warning["outputs"]), ("unreliable", ["price"]))

    def test_it_must_be_positive(self):
        for value in ("0", "-1", "nan", "1%"):
            self.assert_refused(f"price call.adj --target-error={value}", "positive")


class Factors(ProgramTest):
    def test_auto_and_the_hint(self):
        self.write("t.adj", ASSETS)
        words = "price t.adj --sampler sobol --paths 8192"
        auto, four = (self.report(f"{words} --factors {it}") for it in ("auto", 4))
        self.assertEqual((auto["run"]["factors"], auto["warnings"]), (4, []))
        self.assertEqual(auto["outputs"], four["outputs"])
        (hint,) = self.report(words)["warnings"]
        self.assertEqual(hint["kind"], "factors")
        self.assertIn("4 normals", hint["message"])
        self.assert_refused(f"{words} --factors many", "or auto")


class Profiles(ProgramTest):
    def plots(self, script):
        """By caption: the texts, and the points of the line and of the band."""

        def points(tag, svg):
            found = re.search(f'class="{tag}" points="([^"]*)"', svg)[1].split()
            return [tuple(map(float, point.split(","))) for point in found]

        self.write("t.adj", script)
        self.run_program("price t.adj --paths 100 --report t.html")
        page = (self.folder / "t.html").read_text(encoding="utf-8")
        return {
            caption: (re.findall(">([^<]+)</text>", svg), points("line", svg), points("band", svg))
            for caption, svg in re.findall("<figcaption>(.*?)</figcaption>(.*?)</svg>", page, re.S)
        }

    def test_dates_are_spaced_in_time_and_have_a_band(self):
        script = "output e = {2027-01-31: 2, 2027-01-01: 0, 2027-01-11: 1 + normal()}"
        texts, line, band = self.plots(script)["e"]
        (x0, y0), (x1, y1), (x2, y2) = line
        self.assertIn("date", texts)
        self.assertAlmostEqual((x1 - x0) / (x2 - x0), 1 / 3, 2)
        error = self.report("price t.adj --paths 100")["outputs"]["e[2027-01-11]"]["error"]
        self.assertAlmostEqual((y1 - band[1][1]) / (y0 - y2) * 2, 1.96 * error, 2)

    def test_labels_stay_text_and_a_table_has_a_plot_for_each_row(self):
        plots = self.plots(
            'output v = {"<b>": 1, "éééééééééé": 2}\noutput flat = [1, 2, 3]\noutput one = [1]\n'
            "output t = {1Y: {A: 1, B: 9, C: 0}, 2Y: {A: 2, B: 8, C: 0}}"
        )
        self.assertEqual(list(plots), ["v", "flat", "t at [A]", "t at [B]", "t at [C]"])
        self.assertEqual(plots["v"][0][:2], ["&#60;b&#62;", "ééééééééé…"])
        (_, first), (_, second) = plots["t at [B]"][1]
        self.assertLess(first, second)  # it falls, and y runs down the page


if __name__ == "__main__":
    unittest.main()
