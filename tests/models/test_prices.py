"""Every figure of each sample and model against a reference for the same scheme: expected.json,
which reference.py writes, or schemes.json, which schemes.py simulates.

A figure passes within SIGMAS standard errors, its own and a simulated reference's together. So
that noise cannot hide a fault, that error must itself be under the case's `noise`, which is a
fraction of the figure's scale.
"""

import json
import math
import os
import shutil
import unittest
from pathlib import Path

from harness import ROOT, ProgramTest

HERE = Path(__file__).parent
EXPECTED = {
    case: expected
    for name in ("expected.json", "schemes.json")
    for case, expected in json.loads((HERE / name).read_text()).items()
}
SIGMAS = 4
REFERENCE_ERROR = 1e-6


def figures(report):
    for output, found in report["outputs"].items():
        yield output, found
        for name, greek in found["greeks"].items():
            yield f"{output}/{name}", greek


def scale(name, expected):
    """The size of a figure. For a Greek it is at least that of an elasticity of 0.1, taking the
    input as at least 0.1, so that one near 0 is not held to nothing."""
    size = abs(expected["figures"][name])
    output, _, by = name.partition("/")
    if not by:
        return size
    return max(size, 0.1 * abs(expected["figures"][output]) / max(abs(expected["inputs"][by]), 0.1))


def sobol(power, factors=1):
    return f"--sampler sobol --paths {2**power} --factors {factors}"


class PriceTest(ProgramTest):
    def compare(self, script, case, flags, noise=0.005):
        shutil.copy(script, self.folder)
        report = self.report(f"price {script.name} --backend bytecode --seed 1 {flags}")
        expected = EXPECTED[case]
        self.assertEqual(report["warnings"], [])
        inputs = report["run"]["inputs"]
        self.assertEqual({name: inputs[name] for name in expected["inputs"]}, expected["inputs"])
        found = dict(figures(report))
        self.assertEqual(set(found), set(expected["figures"]))
        for name, want in expected["figures"].items():
            with self.subTest(name):
                got, size = found[name], scale(name, expected)
                error = math.hypot(got["error"], expected.get("errors", {}).get(name, 0))
                allowed = SIGMAS * error + REFERENCE_ERROR * size
                self.assertLessEqual(error, noise * size)
                self.assertAlmostEqual(got["value"], want, delta=allowed)


class Samples(PriceTest):
    def sample(self, name, flags, **limits):
        self.compare(ROOT / "samples" / f"{name}.adj", name, flags, **limits)
        self.assertTrue(self.report(f"check {name}.adj --backend bytecode --paths 2048")["passed"])

    def sample_that_jumps(self, name, power):
        """Its Greeks need millions of paths to be that precise: minutes, in a sanitized build."""
        if os.environ.get("ADJOIN_SANITIZE"):
            self.sample(name, sobol(18), noise=0.1)
        else:
            self.sample(name, sobol(power))

    def test_european(self):
        self.sample("european", sobol(19))

    def test_digital(self):
        self.sample_that_jumps("digital", 21)

    def test_barrier_continuous(self):
        self.sample("barrier_continuous", sobol(18))

    def test_barrier_discrete(self):
        self.sample_that_jumps("barrier_discrete", 24)

    def test_a_barrier_that_every_path_hits_gives_nothing(self):
        shutil.copy(ROOT / "samples/barrier_discrete.adj", self.folder)
        market = "--set spot=72 --set vol=0.06 --set fixings=252"
        report = self.report(f"price barrier_discrete.adj --backend bytecode --paths 1000 {market}")
        self.assertEqual({figure["value"] for _, figure in figures(report)}, {0})

    def test_lookback(self):
        self.sample("lookback", sobol(18))

    def test_asian_seasoned(self):
        self.sample("asian_seasoned", sobol(18))

    def test_phoenix(self):
        self.sample_that_jumps("phoenix", 23)

    def test_tarf(self):
        self.sample_that_jumps("tarf", 23)

    def test_range_accrual(self):
        self.sample_that_jumps("range_accrual", 22)

    def test_cliquet(self):
        self.sample("cliquet", sobol(21))

    def test_basket(self):
        self.sample("basket", sobol(18, 3))

    def test_swaption(self):
        self.sample("swaption", sobol(18, 2))

    def test_local_vol(self):
        self.sample("local_vol", sobol(18))

    def test_cva(self):
        self.sample("cva", sobol(18, 2))

    def test_worst_of_phoenix(self):
        """worst_of.py simulates the price, the expected cash flows and some of the Greeks."""
        shutil.copy(ROOT / "samples/worst_of_phoenix.adj", self.folder)
        expected = json.loads((HERE / "worst_of.json").read_text())
        power, noise = (16, 0.04) if os.environ.get("ADJOIN_SANITIZE") else (22, 0.004)
        flags = f"--backend bytecode --greeks-of price {sobol(power, 3)}"
        report = self.report(f"price worst_of_phoenix.adj {flags}")
        self.assertEqual(report["warnings"], [])
        found = dict(figures(report))
        for name, (want, its_error) in expected.items():
            with self.subTest(name):
                error = math.hypot(found[name]["error"], its_error)
                self.assertLessEqual(error, noise * (6 if "/" in name else 1) * abs(want))
                self.assertAlmostEqual(found[name]["value"], want, delta=SIGMAS * error)

    def test_a_past_fixing_is_judged_exactly(self):
        def price(last_fixing):
            shutil.copy(ROOT / "samples/phoenix.adj", self.folder)
            report = self.report(f"price phoenix.adj --paths 1000 --set past[2]={last_fixing}")
            return report["outputs"]["price"]["value"]

        self.assertEqual(price(79.999), price(70))
        self.assertEqual(price(80), price(90))
        self.assertGreater(price(79.999), price(80) + 1)
        self.assertEqual(price(100), 0)


class Models(PriceTest):
    def test_hull_white_without_reversion(self):
        flags = f"{sobol(18, 2)} --set reversion=0"
        self.compare(ROOT / "samples/swaption.adj", "swaption_without_reversion", flags)

    def test_heston_by_full_truncation(self):
        flags = f"{sobol(18, 2)} --set qe=0 --set steps=32"
        self.compare(HERE / "heston.adj", "heston_euler", flags, noise=0.015)

    def test_heston_by_qe(self):
        self.compare(HERE / "heston.adj", "heston_qe", sobol(18, 2), noise=0.01)

    def test_heston_by_qe_where_the_variance_reaches_zero(self):
        flags = f"{sobol(20, 2)} --set steps=8 --set kappa=0.5 --set xi=1 --set rho=-0.9"
        self.compare(HERE / "heston.adj", "heston_qe_near_zero", flags, noise=0.015)

    def test_heston_by_qe_on_long_steps_with_a_positive_rho(self):
        flags = f"{sobol(18, 2)} --set steps=2 --set kappa=0.5 --set xi=0.5 --set rho=0.5"
        self.compare(HERE / "heston.adj", "heston_qe_positive_rho", flags, noise=0.01)

    def test_heston_by_qe_without_vol_of_vol(self):
        flags = f"{sobol(18, 2)} --set xi=0"
        self.compare(HERE / "heston.adj", "heston_qe_without_xi", flags, noise=0.01)

    def test_sabr(self):
        self.compare(HERE / "sabr.adj", "sabr", sobol(17, 2), noise=0.01)

    def test_sabr_where_the_forward_is_absorbed(self):
        flags = f"{sobol(17, 2)} --set alpha=0.9 --set nu=0 --greeks forward,alpha,beta"
        self.compare(HERE / "sabr.adj", "cev", flags)

    def test_merton(self):
        self.compare(HERE / "merton.adj", "merton", sobol(18, 2))

    def test_curves_and_reversion_cost_a_path_nothing(self):
        """Each path needs one exponential per step, and one per bond."""
        for name, exponentials in [("european", 3), ("swaption", 6)]:
            shutil.copy(ROOT / "samples" / f"{name}.adj", self.folder)
            listing, _ = self.run_program(f"emit {name}.adj --stage hoist")
            kernel = listing.partition("# the kernel")[2]
            self.assertEqual(kernel.count("= exp "), exponentials)
            self.assertNotRegex(kernel, "= (div|sqrt|log) ")


if __name__ == "__main__":
    unittest.main()
