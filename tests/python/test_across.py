"""The ops across paths, against closed forms for normal variables."""

import pickle
from statistics import NormalDist

import numpy as np
import pytest

import adjoin as aj

N = NormalDist()


def run(function, paths=40_000, **inputs):
    return aj.record(function, inputs).compile(backend="bytecode").run(paths)


def assert_estimates(estimate, want, most_error):
    assert estimate.value == pytest.approx(want, abs=4 * estimate.error + 1e-9)
    assert estimate.error <= most_error


def test_means_and_tails_have_greeks():
    def model(sd):
        x = sd * aj.normal()
        return {
            "variance": aj.expected(x**2) - aj.expected(x) ** 2,
            "var": aj.quantile(x, 0.95),
            "es": aj.shortfall(x, 0.95),
        }

    result, z = run(model, sd=2), N.inv_cdf(0.95)
    assert_estimates(result["variance"].greeks["sd"], 4, 0.05)
    assert_estimates(result["var"], 2 * z, 0.04)
    assert_estimates(result["var"].greeks["sd"], z, 0.02)
    assert_estimates(result["es"], 2 * N.pdf(z) / 0.05, 0.04)


def test_quantiles_go_element_by_element_and_keep_labels():
    result = run(lambda sd: aj.quantile(sd * aj.normal(), 0.9), sd={"a": 1, "b": 3})
    assert result.value["b"] == pytest.approx(3 * result.value["a"], rel=1e-12)
    assert result.value["a"] == pytest.approx(N.inv_cdf(0.9), abs=0.04)
    levels = run(lambda: aj.quantile(aj.normal(), np.array([0.1, 0.5]))).value
    np.testing.assert_allclose(levels, [N.inv_cdf(0.1), 0], atol=0.04)


def test_fits_take_one_state_or_several():
    def model(strike):
        now, noise = aj.normal(), aj.normal()
        later = now + noise - strike
        return {
            "one": aj.max(aj.regress(later, now), 0),
            "list": aj.max(aj.regress(later, [now, 2 * now]), 0),
            "own": aj.max(aj.regress_on(later, [1, now]), 0),
            "choice": aj.exercise(0, later, [now]),
        }

    result = run(model, strike=0)
    for name in "one", "list", "own", "choice":
        assert_estimates(result[name], N.pdf(0), 0.01)
        assert_estimates(result[name].greeks["strike"], -0.5, 0.03)


def test_a_control_takes_out_the_noise_that_it_shares():
    def model():
        z = aj.normal()
        return aj.control(1 + 5 * z + aj.normal() / 10, z, 0)

    assert_estimates(run(model), 1, 0.0006)


def test_a_pickled_tape_keeps_its_stages():
    tape = aj.record(lambda: aj.shortfall(aj.normal(), 0.9), {})
    again = pickle.loads(pickle.dumps(tape))
    assert again.compile().run(2000).value == tape.compile().run(2000).value


def test_what_has_no_meaning_is_refused():
    with pytest.raises(aj.InvalidError, match="between 0 and 1"):
        aj.record(lambda: aj.quantile(aj.normal(), 95), {})
    kernel = aj.record(lambda: aj.expected(aj.normal()) ** 2, {}).compile()
    with pytest.raises(aj.InvalidError, match="cannot be split into parts"):
        kernel.job(paths=10_000).split(2)
