"""Using Adjoin from outside the checkout. ADJOIN_BUILD names the build folder."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ADJOIN_BUILD", ROOT / "build"))
SQUARE = "18 12\n"


class Outside(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        shutil.copytree(ROOT / "tests" / "package" / "consumer", self.folder / "consumer")

    def call(self, *words, **variables):
        environment = {**os.environ, "ADJOIN_BUILD": BUILD, **variables}
        done = subprocess.run(
            words, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, f"{words}\n{done.stdout}{done.stderr}")
        return done.stdout

    def need(self, *programs):
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")

    def build_consumer(self, *options):
        programs = ["from_c", "from_c_static", "from_cpp"]
        generator = ["-G", "Ninja"] if shutil.which("ninja") else []
        self.call("cmake", "-S", "consumer", "-B", "built", *generator, *options)
        self.call("cmake", "--build", "built", "--parallel", "2", "--target", *programs)
        for program in programs:
            self.assertEqual(self.call(f"built/{program}"), SQUARE)
        self.assertIn("[libadjoin.so.0]", self.call("readelf", "-d", "built/from_cpp"))
        self.assertNotIn("libadjoin", self.call("readelf", "-d", "built/from_c_static"))


class Installed(Outside):
    def setUp(self):
        super().setUp()
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "staged")
        self.prefix = (self.folder / "staged").rename(self.folder / "moved")
        self.library = next(self.prefix.rglob("libadjoin.so"))

    def flags(self, *options):
        folder = self.library.parent / "pkgconfig"
        return shlex.split(
            self.call(
                "pkg-config", "--cflags", "--libs", *options, "adjoin", PKG_CONFIG_PATH=folder
            )
        )

    def compile_and_run(self, source, *flags):
        self.call("cc", "-std=c11", "-Wall", "-Wextra", "-Werror", source, "-o", "program", *flags)
        return self.call("./program", LD_LIBRARY_PATH=self.library.parent)

    def test_cmake_finds_it_for_c_and_cpp(self):
        sample = self.prefix / "share" / "doc" / "adjoin" / "samples" / "templated.cpp"
        self.build_consumer(f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DSAMPLE={sample}")
        self.call("cmake", "--build", "built", "--target", "sample")
        self.assertIn("d/d vol", self.call("built/sample"))
        for file in [*self.prefix.rglob("*.cmake"), *self.prefix.rglob("*.pc")]:
            self.assertNotIn(str(ROOT), file.read_text())

    def test_pkg_config_links_either_form(self):
        self.assertEqual(self.compile_and_run("consumer/square.c", *self.flags()), SQUARE)
        self.library.unlink()
        self.assertEqual(self.compile_and_run("consumer/square.c", *self.flags("--static")), SQUARE)

    def test_it_exports_the_public_api_and_no_more(self):
        headers = "".join(path.read_text() for path in self.prefix.glob("include/adjoin/*.h"))
        declared = set(re.findall(r"^AJ_API [^(;]*?(\w+)\(", headers, re.MULTILINE))
        exported = set(self.call("nm", "-D", "--defined-only", "-j", self.library).split())
        self.assertIn("aj_compile", declared)
        self.assertEqual(exported - {"ADJOIN_0"}, {f"{name}@@ADJOIN_0" for name in declared})

    def test_every_global_of_the_static_library_has_our_prefix(self):
        names = self.call("nm", "-g", "--defined-only", "-j", self.library.with_suffix(".a"))
        self.assertEqual([name for name in names.split() if not name.startswith("aj_")], [])

    def test_the_command_prices_a_sample_and_has_a_man_page(self):
        adjoin, shared = self.prefix / "bin" / "adjoin", self.prefix / "share"
        asian = shared / "doc" / "adjoin" / "samples" / "asian.adj"
        self.assertIn("d/d spot", self.call(adjoin, "price", asian, "--paths", "1000"))
        page = (shared / "man" / "man1" / "adjoin.1").read_text()
        self.assertIn(".SS adjoin record FILE", page)
        self.assertIn(".TP\n.B \\-\\-paths N\nhow many paths", page)


class Debian(Outside):
    def test_the_package_depends_on_what_it_links(self):
        self.need("dpkg-shlibdeps", "file")
        quick = "CPACK_DEBIAN_COMPRESSION_TYPE=zstd"
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder, "-D", quick)
        (package,) = self.folder.glob("adjoin_*.deb")
        depends = self.call("dpkg-deb", "--field", package, "Depends")
        for name in "libc6", "libsleef", "libjansson", "libcsv", "libxxhash", "libcminpack":
            self.assertIn(name, depends)
        self.assertNotRegex(depends, "cuda|vulkan")
        self.call("dpkg-deb", "--extract", package, "unpacked")
        has_mpi = (BUILD / "adjoin-mpi").exists()
        self.assertEqual((self.folder / "unpacked/usr/bin/adjoin-mpi").exists(), has_mpi)
        self.assertEqual("libopenmpi" in depends, has_mpi)
        self.assertIn("adjoin", self.call("unpacked/usr/bin/adjoin", "--version"))
        self.assertEqual(os.listdir(self.folder / "unpacked"), ["usr"])
        self.assertEqual(
            sorted(os.listdir(self.folder / "unpacked" / "usr")), ["bin", "include", "lib", "share"]
        )


class Lacking(Outside):
    def test_one_message_names_every_missing_package(self):
        hidden = {**os.environ, "PKG_CONFIG_LIBDIR": self.folder, "PKG_CONFIG_PATH": ""}
        configure = ["cmake", "-S", ROOT, "-B", self.folder / "built"]
        done = subprocess.run(configure, env=hidden, capture_output=True, text=True)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn(
            "apt install libsleef-dev libxxhash-dev libjansson-dev libcminpack-dev\n", done.stderr
        )


class Fetched(Outside):
    def test_fetch_content_builds_it_from_a_git_url(self):
        self.need("git")
        git = ["git", f"--git-dir={self.folder}/adjoin.git", "-c", "commit.gpgSign=false"]
        git += ["-c", "user.name=test", "-c", "user.email=test@localhost"]
        self.call(*git, "init", "--bare", "--initial-branch=main")
        self.call(*git, f"--work-tree={ROOT}", "add", "--all")
        self.call(*git, f"--work-tree={ROOT}", "commit", "--message=The working tree")
        launcher = f"-DCMAKE_C_COMPILER_LAUNCHER={ROOT}/tests/package/reuse-objects"
        self.build_consumer(f"-DADJOIN_URL=file://{self.folder}/adjoin.git", launcher)


if __name__ == "__main__":
    result = unittest.main(exit=False).result
    raise SystemExit(
        77 if result.skipped and result.wasSuccessful() else not result.wasSuccessful()
    )
