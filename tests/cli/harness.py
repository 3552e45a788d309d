"""Running the program in a scratch folder. ADJOIN names the program."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ADJOIN = os.environ.get("ADJOIN", str(ROOT / "build" / "adjoin"))

SPOT_AT_EXPIRY = """\
input spot = 100
input vol = 0.2
s = spot * exp(vol * normal() - vol^2 / 2)
"""
CALL = SPOT_AT_EXPIRY + "output price = max(s - 100, 0)\n"
DIGITAL = SPOT_AT_EXPIRY + "output price = where(s > 110, 1, 0)\n"


class ProgramTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.write("call.adj", CALL)

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    def start(self, words, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        process = subprocess.Popen(
            [ADJOIN, *words.split()], cwd=self.folder, text=True, errors="replace", **streams
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def run_program(self, words, status=0, **streams):
        process = self.start(words, **streams)
        out, err = process.communicate(timeout=200)
        self.assertEqual(process.returncode, status, f"{words}: {err}")
        self.assertNotRegex(err, "Sanitizer|runtime error")
        return out, err

    def report(self, words, status=0):
        def refuse(constant):
            self.fail(f"{constant} is not JSON")

        out, _ = self.run_program(f"{words} --format json", status)
        return json.loads(out, parse_constant=refuse)

    def assert_refused(self, words, *parts):
        out, err = self.run_program(words, status=2)
        self.assertEqual(out, "")
        self.assertEqual(err.count("adjoin: "), 1, err)
        for part in parts:
            self.assertIn(part, err)
