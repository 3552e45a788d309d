"""adjoin-mpi on this machine alone: ranks talk over shared memory, and start over loopback."""

import json
import os
import re
import shutil
import subprocess
import unittest

from harness import ADJOIN, DIGITAL, SPOT_AT_EXPIRY, ProgramTest
from local_only import LOCAL_ONLY

PROGRAM = f"{ADJOIN}-mpi"
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
STAGED = f"""{SPOT_AT_EXPIRY}\
later = max(100 - s * exp(vol * normal()), 0)
print("the mean is", expected(s))
output tail = shortfall(s, 0.9) / expected(s)
output exposure = max(regress(later, [s]) - 9, 0)
output put = exercise(100 - s, later, [s])
"""


class Ranks(ProgramTest):
    def mpirun(self, *ranks):
        """Takes the words of each rank."""
        each = [word for words in ranks for word in [":", "-n", "1", PROGRAM, *words.split()]]
        return subprocess.run(
            [*MPIRUN, *each[1:]],
            cwd=self.folder,
            env={**os.environ, **LOCAL_ONLY},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def assert_same_bits(self, words, ranks):
        done = self.mpirun(*[f"{words} --format json"] * ranks)
        self.assertEqual(done.returncode, 0, done.stderr)
        shared, alone = json.loads(done.stdout), self.report(words)
        for report in shared, alone:
            for key in "threads", "compile_seconds", "run_seconds":
                del report["run"][key]
        self.assertEqual(shared, alone)
        return done

    def test_any_number_of_ranks_gives_the_same_bits(self):
        for ranks in 1, 2, 3:
            self.assert_same_bits("price call.adj --paths 100003", ranks)

    def test_a_warning_is_told_once_and_a_rank_may_have_no_work(self):
        self.write("digital.adj", DIGITAL)
        done = self.assert_same_bits("price digital.adj --paths 2 --jumps off", 3)
        self.assertEqual(done.stderr.count("jumps"), 1)

    def test_jump_terms_and_a_runs_warning_are_those_of_one_process(self):
        self.write("digital.adj", DIGITAL)
        words = "price digital.adj --backend bytecode --paths 20003 --ladder spot=20:100:2"
        for ranks in 1, 2, 3:
            done = self.assert_same_bits(words, ranks)
            self.assertGreater(json.loads(done.stdout)["run"]["arcs"], 0)
            self.assertEqual(done.stderr.count("warning: in scenario 0"), 1, done.stderr)

    def test_an_error_on_every_rank_is_told_once(self):
        done = self.mpirun(*["price call.adj --set sopt=1"] * 3)
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertEqual(done.stderr.count("sopt"), 1, done.stderr)

    def test_a_failure_on_one_rank_ends_the_job_with_its_message(self):
        done = self.mpirun("price call.adj", "price absent.adj")
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertRegex(done.stderr, r"rank 1 failed:\n.*cannot read absent.adj")

    def test_a_nan_on_a_later_rank_is_told_as_by_one_process(self):
        self.write("nan.adj", "input x = 3\noutput y = log(x + normal())\n")
        message = self.run_program("price nan.adj --paths 9999", status=1)[1].split(": ", 1)[1]
        first_bad_path = int(re.search(r"path (\d+)", message)[1])
        done = self.mpirun(*[f"price nan.adj --paths {first_bad_path + 1}"] * 2)
        self.assertEqual((done.returncode, done.stderr.count(message)), (1, 1), done.stderr)

    def test_gammas_and_ladders_are_shared_too(self):
        self.assert_same_bits("price call.adj --paths 9999 --gamma spot --ladder vol=0.1:0.3:3", 2)

    def test_a_target_samples_and_draws(self):
        self.assert_same_bits("price call.adj --target-error 0.08", 2)
        self.write("z.adj", "output z = normal()\n")
        self.assertEqual(
            self.mpirun(*["price z.adj --paths 999 --samples z.npy"] * 2).returncode, 0
        )
        self.assert_same_bits("price call.adj --draws z.npy", 2)

    def test_stages_give_the_same_bits(self):
        self.write("staged.adj", STAGED)
        words = "price staged.adj --backend bytecode --paths 9001 --training-paths 2001"
        for ranks, more in (2, "--sampler sobol"), (3, "--ladder spot=90:110:2"):
            done = self.assert_same_bits(f"{words} {more}", ranks)
            self.assertEqual(done.stderr.count("the mean is"), 1, done.stderr)

    def test_ranks_that_were_given_different_jobs_are_refused(self):
        done = self.mpirun("price call.adj", "price call.adj --set spot=101")
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertIn("different set of input values", done.stderr)


if __name__ == "__main__":
    if not (os.path.exists(PROGRAM) and shutil.which("mpirun")):
        print("skipped: Open MPI was not found")
        raise SystemExit(77)
    unittest.main()
