"""Follows docs/term-sheet.md: saves each file that it shows, and runs each of its commands."""

import re
import shlex
import unittest

from harness import ROOT, ProgramTest

PAGE = (ROOT / "docs/term-sheet.md").read_text(encoding="utf-8")


def as_pattern(shown):
    """Columns may have any width, and "..." stands for anything within a line."""
    words = [".*" if word == "..." else re.escape(word) for word in shown.split()]
    return r"\s+".join(words) + r"\s"


class Manual(ProgramTest):
    def test_every_command_prints_what_the_page_shows(self):
        files = re.findall(r"^`(\S+)`:\n\n```\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE)
        for name, text in files:
            self.write(name, text)
        sessions = re.findall(r"```console\n\$ adjoin (.*?[^\\])\n(.*?)```", PAGE, re.DOTALL)
        self.assertEqual(len(sessions), PAGE.count("$ "))
        self.assertEqual(2 * (len(files) + len(sessions)), PAGE.count("```"))
        for command, shown in sessions:
            words = " ".join(shlex.split(command.replace("\\\n", " ")))
            out, err = self.run_program(words, status=2 if shown.startswith("adjoin: ") else 0)
            self.assertRegex(err + out, as_pattern(shown))
            self.assertNotIn("warning", err)
        self.assertIn("heat", (self.folder / "stress.html").read_text(encoding="utf-8"))
        self.assertIn(
            "waterfall", (self.folder / "explain.html").read_text(encoding="utf-8").lower()
        )


if __name__ == "__main__":
    unittest.main()
