"""The GPU backends through the command: on lavapipe, the mock driver and the vendors' compilers.

ADJOIN names the program, and MOCKS the folder of the mock libraries.
"""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).parents[1] / "cli"))
from harness import ROOT, ProgramTest

MOCKS = Path(os.environ["MOCKS"])
LONG_WALK = """x = 0
for i in 0..17000 { x += normal() * (1 + i / 17000) }
output y = x * uniform()
"""


class Driver(ProgramTest):
    def environment(self, **variables):
        patch = mock.patch.dict(os.environ, {name: str(it) for name, it in variables.items()})
        patch.start()
        self.addCleanup(patch.stop)

    def probe(self, backend):
        return next(it for it in self.report("backends")["backends"] if it["name"] == backend)

    def need(self, backend):
        if not (probe := self.probe(backend))["available"]:
            self.skipTest(probe["detail"])


class OnEachBackend(Driver):
    def each_backend(self):
        self.environment(LD_LIBRARY_PATH=MOCKS, CUDA_HOME="", VIRTUAL_ENV="")
        for backend in ("cuda", "vulkan"):
            self.need(backend)
            yield backend

    def test_a_bridge_longer_than_sobols_dimensions_and_than_one_launch(self):
        self.write("walk.adj", LONG_WALK)
        words = "price walk.adj --sampler sobol --factors 2 --paths 64 --backend"
        wanted = self.report(f"{words} scalar")["outputs"]["y"]["value"]
        for backend in self.each_backend():
            got = self.report(f"{words} {backend}")["outputs"]["y"]["value"]
            self.assertAlmostEqual(got, wanted, delta=1e-10)

    def samples(self, backend):
        self.report(f"price call.adj --paths 5000 --samples s.csv --backend {backend}")
        return [float(line) for line in (self.folder / "s.csv").read_text().split()[1:]]

    def test_samples_are_the_oracles(self):
        wanted = self.samples("scalar")
        for backend in self.each_backend():
            for got, want in zip(self.samples(backend), wanted, strict=True):
                self.assertAlmostEqual(got, want, delta=1e-11)


class FindingNvrtc(Driver):
    def assert_found_in(self, variable, below):
        """The mock's version is 13.99, so no other NVRTC passes for it."""
        for library, folder in [("libcuda.so.1", "driver"), ("libnvrtc.so.13", f"root/{below}")]:
            (self.folder / folder).mkdir(parents=True)
            shutil.copy(MOCKS / library, self.folder / folder)
        self.environment(LD_LIBRARY_PATH=self.folder / "driver", CUDA_HOME="", VIRTUAL_ENV="")
        self.assertNotIn("13.99", self.probe("cuda")["detail"])
        self.environment(**{variable: self.folder / "root"})
        self.assertIn("NVRTC 13.99", self.probe("cuda")["detail"])

    def test_in_cuda_home(self):
        self.assert_found_in("CUDA_HOME", "lib64")

    def test_in_pips_package(self):
        self.assert_found_in("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/lib")


class VendorsCompilers(Driver):
    def test_amds_code_divides_and_takes_roots_in_our_way(self):
        """RADV compiles without a GPU, and then cannot run."""
        drivers = list(Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json"))
        if not drivers:
            self.skipTest("Mesa's RADV is not installed")
        self.environment(
            VK_ICD_FILENAMES=drivers[0], RADV_FORCE_FAMILY="navi21", RADV_DEBUG="shaders,nocache"
        )
        self.need("vulkan")
        self.write("t.adj", "output y = atan(sqrt(normal())) / log(uniform())")
        _, listing = self.start("price t.adj --backend vulkan --paths 1").communicate(timeout=100)
        found = set(re.findall(r"\bv_(?:rcp|rsq|sqrt)_f\d\d", listing))
        self.assertEqual(found, {"v_rcp_f32", "v_rsq_f32"})

    @unittest.skipUnless(shutil.which("nvcc"), "there is no nvcc")
    def test_plain_nvcc_compiles_the_source(self):
        source, _ = self.run_program(f"emit {ROOT}/samples/local_vol.adj --backend cuda")
        self.write("kernel.cu", source)
        subprocess.run(["nvcc", "-c", "kernel.cu"], cwd=self.folder, check=True)


if __name__ == "__main__":
    unittest.main()
