"""The command among hostile surroundings: bad compilers, bad caches, odd paths and signals."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

ADJOIN = sys.argv.pop(1)
CC = shutil.which("cc") or shutil.which("gcc") or shutil.which("clang")
SCRIPT = "input vol = 0.2\noutput y = exp(vol * normal())\n"
NOBODY = 65534


class Surroundings(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name, 'it\'s a "folder" $(true)')
        self.cache, self.temporary = self.folder / "the cache", self.folder / "tmp"
        self.temporary.mkdir(parents=True)
        self.script = self.folder / "a 'trade'.adj"
        self.script.write_text(SCRIPT)
        self.compiler = self.folder / "my cc"
        self.log = Path(scratch.name, "compiles")
        self.use_compiler(f'[ "$1" != -c ] || echo >>"{self.log}"; exec {CC} "$@"')

    def use_compiler(self, commands):
        self.compiler.write_text(f"#!/bin/sh\n{commands}\n")
        self.compiler.chmod(0o755)

    def start(self, flags="--backend simd", before=None, within=(), **settings):
        paths = {"ADJOIN_CACHE": self.cache, "ADJOIN_CC": self.compiler, "TMPDIR": self.temporary}
        return subprocess.Popen(
            [*within, ADJOIN, "price", self.script, "--format", "json", *flags.split()],
            env={**os.environ, **paths, **settings},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=before,
        )

    def priced(self, process):
        """Checks the lognormal mean, and returns the backend."""
        output, errors = process.communicate()
        self.assertEqual(process.returncode, 0, errors)
        report = json.loads(output)
        self.assertAlmostEqual(report["outputs"]["y"]["value"], 1.020201, delta=0.003)
        return report["run"]["backend"]

    def assert_compiler_fault(self, cause, **settings):
        process = self.start(**settings)
        self.assertIn(cause, process.communicate()[1])
        self.assertEqual(process.returncode, 3)
        self.assertEqual(self.priced(self.start("--precision fp32", **settings)), "bytecode")

    def compiles(self):
        return len(self.log.read_text())

    def entries(self):
        return sorted(self.cache.iterdir())

    def test_missing_compiler(self):
        self.assert_compiler_fault("ADJOIN_CC names", ADJOIN_CC="/no/such/cc")
        self.assert_compiler_fault("needs a C compiler", ADJOIN_CC="", PATH="/no/such")

    def test_failing_compiler(self):
        self.use_compiler("echo out of order; exit 7")
        self.assert_compiler_fault("out of order")
        self.use_compiler("kill -SEGV $$")
        self.assert_compiler_fault("signal 11")
        self.use_compiler("exit 0")
        self.assert_compiler_fault("cannot load")

    def test_hanging_compiler(self):
        self.use_compiler("sleep 600")
        self.assert_compiler_fault("did not finish", ADJOIN_CC_SECONDS="0.2")

    def test_failing_linker_leaves_nothing(self):
        self.use_compiler(f'[ "$1" = -c ] && exec {CC} "$@"; echo half >"$2"; echo no link; exit 1')
        self.assert_compiler_fault("no link")
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_missing_temporary_folder(self):
        self.assertEqual(self.priced(self.start(TMPDIR=self.folder / "absent")), "simd")

    def test_ignored_sigchld(self):
        self.priced(self.start(before=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)))

    def test_cache_is_used_and_private(self):
        self.priced(self.start())
        self.priced(self.start("--backend simd --set vol=-0.2"))
        self.assertEqual(self.compiles(), 1)
        for path in self.cache, *self.entries():
            self.assertEqual(path.stat().st_mode & 0o077, 0)

    def test_damaged_entries_are_rebuilt(self):
        self.priced(self.start())
        (entry,) = self.entries()
        whole = entry.read_bytes()
        for count, damaged in enumerate([b"", whole[:999], whole[:-99] + b"x" + whole[-98:]], 2):
            entry.write_bytes(damaged)
            self.priced(self.start())
            self.assertEqual(self.compiles(), count)
            self.assertEqual(entry.read_bytes(), whole)

    def test_cache_that_others_can_write_is_ignored(self):
        self.priced(self.start())
        for count, path in enumerate([*self.entries(), self.cache], 2):
            path.chmod(0o777)
            self.priced(self.start())
            self.assertEqual(self.compiles(), count)

    @unittest.skipIf(os.geteuid() != 0, "only root can give a file away")
    def test_foreign_cache_is_ignored(self):
        self.priced(self.start())
        for count, path in enumerate([*self.entries(), self.cache], 2):
            os.chown(path, NOBODY, NOBODY)
            self.priced(self.start())
            self.assertEqual(self.compiles(), count)

    def test_unwritable_cache(self):
        self.priced(self.start(ADJOIN_CACHE=self.script / "under a file"))
        self.cache.mkdir(0o500)
        self.priced(self.start())

    def test_no_room_for_files(self):
        def no_room():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.assertEqual(self.priced(self.start("--precision fp32", no_room)), "bytecode")

    def test_full_cache_and_noexec_folders(self):
        mounts = 'mount -t tmpfs -o noexec,size=4k,mode=700 none "$ADJOIN_CACHE" &&'
        mounts += ' mount -t tmpfs -o noexec none "$TMPDIR" && exec "$@"'
        self.cache.mkdir(0o700)
        within = ["unshare", "--mount", "sh", "-c", mounts, "sh"]
        probe = self.start("--help", within=within)
        if (why := probe.communicate()[1]) or probe.returncode:
            self.skipTest(f"cannot mount a private folder: {why}")
        self.assertEqual(self.priced(self.start(within=within)), "simd")

    def test_many_processes_fill_the_cache(self):
        for process in [self.start() for _ in range(5)]:
            self.priced(process)
        self.assertEqual(len(self.entries()), 1)

    def test_cache_is_bounded(self):
        self.priced(self.start())
        (first,) = self.entries()
        (self.cache / "notes.txt").write_text("mine")
        room = str(1.5e-6 * first.stat().st_size)
        self.priced(self.start("--backend simd --greeks none", ADJOIN_CACHE_MB=room))
        self.assertEqual(len(self.entries()), 2)
        self.assertFalse(first.exists())
        self.assertTrue((self.cache / "notes.txt").exists())

    def test_interrupt_leaves_nothing(self):
        for delay in 0.02, 0.5:
            self.log.unlink(missing_ok=True)
            shutil.rmtree(self.cache, ignore_errors=True)
            process = self.start("--backend simd --paths 1e13")
            while not self.log.exists():
                time.sleep(0.002)
            time.sleep(delay)
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.communicate(timeout=60)[0], "")
            self.assertIn(process.returncode, (-signal.SIGINT, 128 + signal.SIGINT))
            deadline = time.monotonic() + 30
            while any(self.temporary.iterdir()) and time.monotonic() < deadline:
                time.sleep(0.02)
            self.assertEqual(list(self.temporary.iterdir()), [])
            self.assertEqual(list(self.cache.glob("*.tmp")), [])


if __name__ == "__main__":
    unittest.main(verbosity=2) if CC else sys.exit(77)
