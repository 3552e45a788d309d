"""What `adjoin ops` says in sum."""

import unittest

from harness import ProgramTest


class Verdict(ProgramTest):
    def test_a_pass_counts_the_ops_that_it_could_not_test(self):
        self.write("t.adj", "op root(x) {\nrequire x < 10\nreturn sqrt(x)\n}")
        out, err = self.run_program("ops t.adj --at 20 --backend scalar")
        rows = [line for line in out.splitlines() if line.split()[-1:] == ["untested"]]
        self.assertIn("op root: untested", err)
        self.assertIn(f"That leaves out {len(rows)} untested op", out)


if __name__ == "__main__":
    unittest.main()
