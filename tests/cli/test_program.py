"""Usage, formats, statuses and signals, as a user meets them."""

import csv
import errno
import json
import os
import pty
import select
import signal
import unittest

from harness import DIGITAL, ProgramTest

PRICE = "price call.adj --backend scalar --paths 2000"
ENDLESS = "price digital.adj --backend scalar --paths 1e15 --threads 1"


class Usage(ProgramTest):
    def test_help_lists_the_flags_of_one_command(self):
        self.assertIn("price FILE", self.run_program("--help")[0])
        self.assertIn("usage", self.run_program("", status=2)[1])
        for words in ["emit --help", "help emit", "emit call.adj --bad -h"]:
            out, _ = self.run_program(words)
            self.assertIn("--stage", out)
            self.assertNotIn("--seed", out)
        self.assertRegex(self.run_program("--version")[0], r"^adjoin \d+\.\d+\.\d+\n$")

    def test_mistakes_are_named(self):
        for words, *parts in [
            ("prise call.adj", "'price'"),
            ("call.adj", "command comes first"),
            ("price", "FILE"),
            ("price absent.adj", "absent.adj"),
            ("price call.adj --set vol=1 spot=2", "one file", "--set"),
            ("price call.adj --pahts 5", "did you mean --paths"),
            ("price call.adj --path 5", "did you mean --paths"),
            ("price call.adj --paths", "needs a value"),
            ("price call.adj --paths --seed 1", "--paths needs a value"),
            ("price call.adj --no-hoist=yes", "takes no value"),
            ("price call.adj --stage roll", "does not apply"),
            ("price call.adj --format jsno", "did you mean 'json'"),
            ("price call.adj --backend scaler", "did you mean 'scalar'"),
            ("price call.adj --greeks spot,,vol", "empty name"),
            ("price call.adj --greeks sopt", "sopt", "spot"),
            ("price call.adj --seed 18446744073709551616", "--seed"),
            ("price call.adj --threads 1025", "1024"),
            ("backends call.adj", "no file"),
        ]:
            self.assert_refused(words, *parts)
        for count in ["0", "-5", "1.5", "1.000", "1,000", "1e-3", "0x10", "nan", "1e16", "5k"]:
            self.assert_refused(f"price call.adj --paths {count}", "--paths", count)

    def test_refusals_recommend_flags(self):
        self.write("bare.adj", "input x\noutput y = x\n")
        self.assert_refused("price bare.adj", "; supply it with --set or --market\n")
        self.write("m.csv", "spot,1\n")
        self.assert_refused("price call.adj --market m.csv", "; --allow-defaults keeps")
        self.write("m.csv", "spot,1\nvol,1\neurusd,1\n")
        self.assert_refused("price call.adj --market m.csv", "; --ignore-unknown skips")
        self.write("s.csv", "spot,eurusd\n1,1\n")
        self.assert_refused("price call.adj --scenarios s.csv", "; --ignore-unknown skips")
        self.run_program(f"{PRICE} --scenarios s.csv --ignore-unknown")

    def test_doubts_about_files_reach_the_report(self):
        self.write("m.csv", "eurusd,1.1\n")
        self.write("s.csv", "spot;vol\n101.125;0,2\n")
        self.run_program("record call.adj -o call.tape")
        files = "--market m.csv --ignore-unknown --allow-defaults --scenarios s.csv"
        for payoff in ["call.adj", "call.tape"]:
            out, err = self.run_program(f"price {payoff} --paths 2000 --format json {files}")
            kinds = [warning["kind"] for warning in json.loads(out)["warnings"]]
            self.assertEqual(kinds, ["unused", "ambiguous"])
            self.assertIn("warning: s.csv:2: 'spot' has the value '101.125', read as 101125", err)

    def test_flags_reach_the_run(self):
        self.write("-odd.adj", "const n = [1, 2]\ninput x = 1\noutput y = x * n[1] * uniform()\n")
        out, _ = self.run_program(
            "price --format=json --backend=scalar --paths=2.5e1 --seed 18446744073709551615"
            " --set=x=3 --set n=[4,5,6] --greeks none -- -odd.adj"
        )
        for part in [
            '"paths": 25',
            '"18446744073709551615"',
            '"x": 3',
            "[4, 5, 6]",
            '"greeks": {}',
        ]:
            self.assertIn(part, out)

    def test_backends_and_emit(self):
        oracle = self.report("backends")["backends"][0]
        self.assertEqual((oracle["name"], oracle["available"]), ("scalar", True))
        self.assertIn("normal", self.run_program("emit call.adj --stage tape")[0])
        self.assert_refused("emit call.adj --stage nothing", "nothing")


class Formats(ProgramTest):
    def test_the_three_formats_agree(self):
        price = self.report(PRICE)["outputs"]["price"]
        rows = list(csv.DictReader(self.run_program(f"{PRICE} --format csv")[0].splitlines()))
        self.assertEqual([row["greek"] for row in rows], ["", "spot", "vol"])
        for row, figure in zip(rows, [price, *price["greeks"].values()]):
            self.assertEqual(float(row["value"]), figure["value"])
            self.assertEqual(float(row["error"]), figure["error"])
        shown = f"price {price['value']:.2f} {price['error']:.2f}"  # the error is about 0.3
        self.assertEqual(self.run_program(PRICE)[0].splitlines()[1].split(), shown.split())

    def test_one_path_has_no_error(self):
        self.assertIsNone(self.report(f"{PRICE} --paths 1")["outputs"]["price"]["error"])

    def test_a_warning_goes_to_both_streams(self):
        self.write("digital.adj", DIGITAL)
        words = "price digital.adj --backend scalar --paths 10 --jumps off"
        out, err = self.run_program(words)
        self.assertEqual(err.count("digital.adj:4"), 1, err)
        self.assertNotIn("warning", out)
        (warning,) = self.report(words)["warnings"]
        self.assertEqual(
            [warning[key] for key in ["kind", "inputs", "outputs", "line"]],
            ["jump", ["spot", "vol"], ["price"], 4],
        )

    def test_the_record_of_a_run_says_what_was_done_about_jumps(self):
        self.write("digital.adj", DIGITAL)
        words = "price digital.adj --backend bytecode --paths 20000"
        run = self.report(words)["run"]
        self.assertEqual(run["jumps"], "auto")
        self.assertIn(f"20000 paths, {run['arcs']} arcs", self.run_program(words)[0])
        off = self.report(f"{words} --jumps off")["run"]
        self.assertEqual((off["jumps"], "arcs" in off), ("off", False))
        self.assertIn("20000 paths, jumps off", self.run_program(f"{words} --jumps off")[0])
        self.assertNotIn("arcs", self.report(PRICE)["run"])
        self.assertNotIn("jumps", self.run_program(PRICE)[0])

    def test_a_table_leaves_out_a_books_zeros(self):
        self.write("book.adj", "input x = [2, 3]\noutput y = [x[0]^2, x[1]^2]\n")
        out, _ = self.run_program("price book.adj")
        self.assertEqual(out.count("d/d"), 2)
        self.assertIn("left out (2)", out)
        self.assertEqual(len(self.report("price book.adj")["outputs"]["y[0]"]["greeks"]), 2)


class Endings(ProgramTest):
    def test_a_full_disk_is_an_error(self):
        self.write("long.adj", "input x = fill(2000, 1)\noutput y = sum(x)\n")
        for words in [PRICE, "price long.adj --backend scalar --format json"]:
            with open("/dev/full", "w") as full:
                _, err = self.run_program(words, status=2, stdout=full)
            self.assertIn(os.strerror(errno.ENOSPC), err)

    def test_a_closed_pipe_is_silent(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(self.run_program(PRICE, status=-signal.SIGPIPE, stdout=writer)[1], "")

    def start_in_foreground(self, words, **streams):
        def hear_interrupts():
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        return self.start(words, preexec_fn=hear_interrupts, **streams)

    def assert_interrupts(self, process):
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate(timeout=60)
        self.assertEqual((process.returncode, out), (-signal.SIGINT, ""))

    def test_a_terminal_gets_a_bar_and_ctrl_c_stops_the_run(self):
        self.write("digital.adj", DIGITAL)
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        process = self.start_in_foreground(ENDLESS, stderr=terminal)
        seen = b""
        while b"0%" not in seen:
            self.assertTrue(select.select([screen], [], [], 60)[0], seen)
            seen += os.read(screen, 4096)
        self.assert_interrupts(process)

    def test_ctrl_c_stops_a_stage_that_reports_no_progress(self):
        os.mkfifo(self.folder / "stalled.adj")
        process = self.start_in_foreground("price stalled.adj")
        with open(self.folder / "stalled.adj", "w"):  # returns once the program is reading
            self.assert_interrupts(process)


if __name__ == "__main__":
    unittest.main()
