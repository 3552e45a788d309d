"""What the manual refers to exists, and its tests can fail. ADJOIN_BUILD names the build folder."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from follow import Mismatch, Reader, follow
from pages import ROOT, all_pages, anchors, links, prose
from printed import has_shape, same_text

BUILD = Path(os.environ.get("ADJOIN_BUILD", ROOT / "build"))
INDEX = ROOT / "docs/README.md"
# The only indented commands: the benchmarks, which measure time, and what python.pytest installs.
MAY_BE_INDENTED = re.compile(r"scripts/bench |pip install ")


def printed_by(*words):
    return subprocess.check_output([BUILD / "adjoin", *words], text=True)


def code_spans():
    for page in all_pages():
        for span in re.findall(r"`([^`]+)`", prose(page)):
            yield page.name, span


class References(unittest.TestCase):
    def test_every_link_and_anchor_resolves(self):
        broken = [
            f"{page.name}: {target.name}#{anchor}"
            for page in all_pages()
            for target, anchor in links(page)
            if not target.exists() or (anchor and anchor not in anchors(target))
        ]
        self.assertEqual(broken, [])

    def test_the_index_lists_every_page(self):
        listed = {target for target, _ in links(INDEX)}
        self.assertEqual(set(all_pages()) - listed, {INDEX})

    def test_no_example_escapes_the_tests(self):
        escaped = [
            f"{page.name}: {line}"
            for page in all_pages()
            for line in re.findall(r"\n\n {4,}(.*)", prose(page)) + re.findall("```.*", prose(page))
            if not MAY_BE_INDENTED.match(line)
        ]
        self.assertEqual(escaped, [])

    def test_a_command_is_left_only_to_a_test_that_exists(self):
        registered = (BUILD / "tests/CTestTestfile.cmake").read_text(encoding="utf-8")
        for page in all_pages():
            for name in re.findall(r"# tested by (\w+\.\w+)", page.read_text(encoding="utf-8")):
                self.assertRegex(registered, rf"add_test\(\W*{name}\b", page.name)

    def test_every_path_in_the_prose_exists(self):
        folders = "|".join(it.name for it in ROOT.iterdir() if not it.name.startswith("build"))
        missing = [
            f"{page}: {span}"
            for page, span in code_spans()
            if re.fullmatch(rf"({folders})/[a-z0-9_./*-]*", span)
            and not any(any(base.glob(span)) for base in (ROOT, ROOT / "samples"))
        ]
        self.assertEqual(missing, [])

    def test_the_flags_are_those_of_the_command(self):
        commands = re.findall(r"^  ([a-z]+) ", printed_by("--help"), re.MULTILINE)
        self.assertIn("price", commands)
        reference = (ROOT / "docs/command-line.md").read_text(encoding="utf-8")
        flags = {}
        for command in commands:
            self.assertIn(f"`adjoin {command}", reference)
            flags[command] = re.findall(r"^  (-[-a-z]+)", printed_by(command, "--help"), re.M)
            for flag in flags[command]:
                self.assertIn(f"`{flag}", reference)
        for page, span in code_spans():
            if used := re.match(r"adjoin ([a-z]+)(.*)", span):
                self.assertIn(used[1], commands, page)
                for flag in re.findall(r" (-[-a-z]+)", used[2]):
                    self.assertIn(flag, flags[used[1]], page)

    def test_the_code_names_only_pages_that_exist(self):
        folders = [it for it in ROOT.iterdir() if not it.name.startswith(("build", "."))]
        named = {
            name
            for folder in folders
            for file in folder.rglob("*")
            if file.suffix in (".c", ".h", ".hpp", ".py", ".adj")
            for name in re.findall(rb"docs/[a-z/-]+\.md", file.read_bytes())
        }
        self.assertIn(b"docs/draws.md", named)
        self.assertEqual([name for name in named if not (ROOT / name.decode()).exists()], [])


class Failing(unittest.TestCase):
    def test_output_must_match_in_full(self):
        self.assertTrue(same_text("a   1.0000000000001 ... z\n...\nend", "a 1 b c z\n\nx\ny\nend"))
        for shown in "a 1.001\nb", "a 1", "b", "a 1\n...\nc", "a\nb", "a 1 ... b":
            self.assertFalse(same_text(shown, "a 1\nb"), shown)

    def test_json_must_have_what_is_shown(self):
        printed = {"a": [{"b": 1.5, "c": "text"}]}
        self.assertTrue(has_shape({"a": [{"b": 2}]}, printed))
        for shown in {"z": 1}, {"a": {}}, {"a": [{"c": 1}]}, {"a": [{"b": True}]}:
            self.assertFalse(has_shape(shown, printed), shown)

    def test_a_wrong_page_fails(self):
        for text, cause in [
            ("```console\n$ echo 1\n2\n```", "is shown to print"),
            ("```sh\necho 1\n```\n```text\n2\n```", "is shown to print"),
            ("```sh\ntrue\nfalse | cat\n```", "exited with 1"),
            ("```sh\ntrue # exits with 2\n```", "exited with 0"),
            ("```adj\noutput y = nothing\n```", "exited with 2"),
            ("```adj\nunread = 1\noutput y = 1\n```", "warned"),
            ("`a.csv`:\n\n```csv\n1\n```", "nothing uses"),
            (
                "`samples/digital.adj`:\n\n```adj\n```\n```sh\nls samples/digital.adj\n```",
                "text of",
            ),
            ("```\nadjoin\n```", "nothing runs"),
        ]:
            with self.subTest(text), tempfile.TemporaryDirectory() as folder:
                page = Path(folder, "page.md")
                page.write_text(text, encoding="utf-8")
                with self.assertRaisesRegex(Mismatch, cause):
                    follow(Reader(BUILD, Path(folder)), page)


if __name__ == "__main__":
    unittest.main()
