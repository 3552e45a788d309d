"""The samples across paths, against tests/stages/expected.json and published tables."""

import json
import os
import shutil
import unittest

from harness import ROOT, ProgramTest

EXPECTED = json.loads((ROOT / "tests/stages/expected.json").read_text())
IS_SANITIZED = bool(os.environ.get("ADJOIN_SANITIZE"))
FLAGS = f"--backend bytecode --paths {20000 if IS_SANITIZED else 500000}"

BEST_OF = """\
const n
const sorted
s = fill(10, fill(n, 100))
for t in 1..10 { s[t] = black_scholes_step(s[t - 1], -0.05, 0.2, 0, 1 / 3, normals(n)) }
value = max(max(s[9]) - 100, 0)
for k in 1..9 {
    states = where(sorted == 1, sort(s[9 - k]), s[9 - k])
    value = exercise(max(max(states) - 100, 0), exp(-0.05 / 3) * value, states)
}
output price = exp(-0.05 / 3) * value
"""


class Across(ProgramTest):
    def sample(self, name, flags="", noise=0.05):
        shutil.copy(ROOT / "samples/across" / f"{name}.adj", self.folder)
        outputs = self.report(f"price {name}.adj {FLAGS} {flags}")["outputs"]
        for key, want in EXPECTED[name].items():
            output, _, by = key.partition("/")
            got = outputs[output]["greeks"][by] if by else outputs[output]
            with self.subTest(key):
                self.assertAlmostEqual(got["value"], want, delta=4 * got["error"])
                if not IS_SANITIZED:
                    self.assertLessEqual(got["error"], (noise if by else 0.02) * abs(want))

    def test_bermudan_put(self):
        self.sample("bermudan_put")

    def test_callable_note(self):
        self.sample("callable_note", noise=0.15)

    def test_bermudan_swaption(self):
        self.sample("bermudan_swaption")

    def test_value_at_risk(self):
        self.sample("value_at_risk", "--greeks-of var,es")

    def test_netting_set(self):
        self.sample("netting_set", "--greeks-of cva", noise=0.25)

    @unittest.skipIf(IS_SANITIZED, "large fits take a minute there")
    def test_a_call_on_the_best_of_several(self):
        """Andersen and Broadie (2004), table 2: lattice values, and for five their lower bound."""
        self.write("best.adj", BEST_OF)
        for n, is_sorted, want in [(2, 0, 13.902), (3, 1, 18.69), (5, 1, 26.115), (5, 0, 26.115)]:
            settings = f"--set n={n} --set sorted={is_sorted}"
            got = self.report(f"price best.adj {FLAGS} {settings}")["outputs"]["price"]
            self.assertAlmostEqual(got["value"], want, delta=4 * got["error"])


if __name__ == "__main__":
    unittest.main()
