"""Builds the wheel and uses it with no compiler and none of our system libraries.

It downloads packages, so it is run by hand, after scripts/test:

    python3 tests/package/self_contained.py
"""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from outside import BUILD, ROOT

BUNDLED = ["cminpack", "csv", "jansson", "sleef", "xxhash"]
ASIAN = ROOT / "samples" / "asian.adj"
PRICE = """
import sys, adjoin
result = adjoin.load(sys.argv[1]).compile().run(100_000)
print(result.value)
print(open("/proc/self/maps").read())
"""


def output_of(*words, **options):
    return subprocess.check_output(words, text=True, **options)


def asian_price(*command, **options):
    report = output_of(*command, "price", ASIAN, "--format", "json", **options)
    return json.loads(report)["outputs"]["price"]["value"]


class SelfContained(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        cls.bin = cls.folder / "venv" / "bin"
        cls.wheel = Path(output_of(ROOT / "scripts" / "wheel", cls.folder).strip())
        output_of(sys.executable, "-m", "venv", cls.bin.parent)
        output_of(cls.bin / "pip", "install", cls.wheel)
        (cls.packages,) = cls.bin.parent.glob("lib/*/site-packages")
        cls.bare = {"PATH": str(cls.bin), "LD_LIBRARY_PATH": cls.decoys(), "HOME": cls.folder}

    @classmethod
    def decoys(cls):
        """A folder with an empty file for each system library, at which the loader stops."""
        folder = cls.folder / "decoys"
        folder.mkdir()
        needed = output_of("readelf", "-d", BUILD / "libadjoin.so")
        for name in BUNDLED:
            (folder / re.search(rf"\[(lib{name}\.so.*)\]", needed)[1]).touch()
        return folder

    def test_the_decoys_stop_a_program_that_needs_the_systems_libraries(self):
        done = subprocess.run([BUILD / "adjoin"], env=self.bare, capture_output=True, text=True)
        self.assertIn("error while loading shared libraries", done.stderr)

    def test_python_prices_the_asian_with_the_bundled_libraries(self):
        price, maps = output_of("python", "-c", PRICE, ASIAN, env=self.bare).split("\n", 1)
        self.assertAlmostEqual(float(price), asian_price(BUILD / "adjoin"), places=9)
        for name in BUNDLED:
            folders = {Path(path).parent for path in re.findall(rf"/\S*/lib{name}\S*", maps)}
            self.assertEqual(folders, {self.packages / "adjoin.libs"})

    def test_the_command_prices_the_asian(self):
        price = asian_price("adjoin", env=self.bare)
        self.assertAlmostEqual(price, asian_price(BUILD / "adjoin"), places=9)

    def test_the_command_works_outside_site_packages(self):
        target = self.folder / "target"
        output_of(sys.executable, "-m", "pip", "install", "--no-deps", "-t", target, self.wheel)
        environment = {**self.bare, "PYTHONPATH": target}
        self.assertIn("adjoin", output_of(target / "bin" / "adjoin", "--version", env=environment))

    def test_it_carries_the_script_libraries(self):
        for library in (ROOT / "library").glob("*.adj"):
            script = self.folder / "uses.adj"
            script.write_text(f'use "adjoin/{library.name}"\noutput answer = 6 * 7\n')
            self.assertIn("42", output_of("adjoin", "price", script, env=self.bare))

    def test_it_is_manylinux_and_has_a_licence_for_all_that_it_bundles(self):
        self.assertRegex(self.wheel.name, r"-py3-none-manylinux_\d+_\d+_\w+\.whl$")
        bundled = [path.name for path in self.packages.glob("adjoin.libs/*")]
        self.assertEqual(sorted(re.match("lib([a-z]+)", it)[1] for it in bundled), BUNDLED)
        for name in [*BUNDLED, "glslang", "spirv-tools", "sobol", "LGPL-2.1", "Apache-2"]:
            licence = next(self.packages.glob(f"adjoin-*.dist-info/licenses/*{name}*"))
            self.assertIn("copyright", licence.read_text().lower())

    def test_both_binaries_are_one_folder_below_nvidias_packages(self):
        """backends/cuda/nvrtc.c looks for NVRTC in ../nvidia."""
        self.assertTrue((self.packages / "adjoin" / "libadjoin.so").exists())
        self.assertTrue((self.packages / "adjoin.scripts" / "adjoin").exists())


if __name__ == "__main__":
    unittest.main()
