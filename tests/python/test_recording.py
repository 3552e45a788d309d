"""Recording: operators, NumPy, ops and their errors."""

import math

import numpy as np
import pytest
from scipy import special

import adjoin as aj


def run(function, **inputs):
    return aj.record(function, inputs).compile(backend="scalar").run(paths=1)


@pytest.mark.parametrize(
    "f",
    [
        lambda x: (1 - x) * (x + 2) / (3 * x) - 1 / x + (-x) - (+x),
        lambda x: (-x) ** 5 + x**-2 + x**0 + x**0.3 + 2**x + x**x + abs(-x),
        lambda x: np.exp(x) + np.log(x) + np.sqrt(x) + np.tanh(x) + np.log1p(x) + np.square(x),
        lambda x: np.sin(x) + 2 * np.cos(x) + 3 * np.arctan(x) + np.arctan2(x, 1 - 3 * x),
        lambda x: np.sinh(x) + 2 * np.cosh(x) + np.log10(x) + x * np.sign(-x),
        lambda x: np.arctan2(np.sin(np.arange(1, 6) * x), [1, -1, 0, -2, 3]).sum(),
        lambda x: np.maximum(x, 0.5) + np.minimum(np.float64(2) * x, 1) + np.clip(x, 0, 3),
        lambda x: special.ndtr(x) + special.erf(x) + special.expit(x) + special.ndtri(x),
        lambda x: np.where(x > 0.5, x * x, x) + np.where(np.float64(1) <= x, 5, x),
        lambda x: np.interp(x, [0, 1, 2], [1, 3, 2]) + np.exp(np.stack([x, 1])).sum(),
        lambda x: np.exp(np.arange(3) * x).mean() + np.max(x ** np.arange(3) * [1, 4, 2]),
        lambda x: (np.ones((2, 3)) @ np.cumsum(x + np.arange(3.0))).sum(),
        lambda x: np.where(np.arange(3) * x > 1, x, 0).sum() + (np.arange(3) * x).min(),
        lambda x: (x > 0.5) * x**2 + x * (x < 0.5) + (2 - (x > 0)) / (1 + (x >= 0.6)) * x,
        lambda x: np.where((x > 0) & ~(x > 1), x, 5) + np.where((x > 1) | (x < 0), 7, x * x),
        lambda x: np.where(np.True_ & (x > 0) & True, x, 5) + np.where(False | (x > 1), 7, x),
        lambda x: np.where((np.arange(4) * x > 0.5) & ~(np.arange(4) * x > 2), x, 3).sum(),
        lambda x: (((np.arange(4) * x > 2) | (x < np.arange(4) - 1)) * np.arange(4) * x).sum(),
        lambda x: np.where(np.logical_and(x > 0, np.logical_not(np.arange(3) * x > 1)), x, 2).sum(),
        lambda x: np.where(np.logical_or(np.arange(3) * x > 1, [True, False, False]), x, 2).sum(),
        lambda x: np.where(~(np.stack([x, 1, -1]) > 0), 3, x).sum(),
        lambda x: x * np.any(np.arange(3) * x > 1) + 2 * x * (np.arange(3) * x > 1).all(),
        lambda x: (x * np.all(np.arange(4).reshape(2, 2) * x > 1, axis=1)).sum(),
        lambda x: x * ((np.arange(4) * x > 1).sum() == 2) + 2 * x * ((x > 0) != (x > 1)),
        lambda x: (x * (np.cumsum(np.arange(4) * x > 1) == 1)).sum(),
    ],
)
def test_a_recording_matches_numpy_and_its_slope(f):
    result = run(f, x=0.7)
    assert result.value == pytest.approx(f(0.7), rel=1e-13)
    assert result.greeks["x"].value == pytest.approx((f(0.7 + 1e-6) - f(0.7 - 1e-6)) / 2e-6, 1e-7)


def test_comparisons_at_a_tie():
    with pytest.warns(aj.JumpWarning, match="exactly on its boundary"):
        result = run(
            lambda x: [aj.where(c, 1, 0) for c in (x > 1, x >= 1, x < 1, x <= 1, ~(x > 1))], x=1
        )
    assert result.value.tolist() == [0, 1, 0, 1, 1]


def test_a_join_keeps_its_untaken_side_harmless():
    assert run(lambda x: aj.where((x > 0) & (aj.log(x) > 1), 1, 2), x=-1).value == 2
    with pytest.raises(aj.NotFiniteError, match="log"):
        run(lambda x: aj.where((aj.log(x) > 1) & (x > 0), 1, 2), x=-1)


@pytest.mark.filterwarnings("error")
def test_piecewise_keeps_its_promise_through_a_long_join():
    def tent(x):
        z = x * aj.normal()
        inside = z > -1
        for k in range(1, 2000):
            inside &= ~(z > k)
        return aj.piecewise(inside, 1 - z * z, 0)

    run(tent, x=1)


def test_a_joined_requirement():
    def bounded(x):
        aj.require((x > 0) & (x <= 1), "x is no fraction")
        return x

    assert run(bounded, x=1).value == 1
    for x in (0, 1.5):
        with pytest.raises(aj.InvalidError, match="no fraction"):
            run(bounded, x=x)


def test_a_requirement_on_a_draw_warns():
    def capped(x):
        z = aj.normal()
        aj.require(z < x, "z is past x")
        return z

    with pytest.warns(aj.RequirementWarning, match='"z is past x" is broken on 100%'):
        assert [warning.inputs for warning in run(capped, x=-99).warnings] == [["x"]]
    assert not run(capped, x=99).warnings


def test_arrays_keep_their_shapes():
    matrix, vector = np.arange(6.0).reshape(2, 3), np.array([1.0, 2, 4])
    result = run(lambda m, v: {"mv": m @ v, "total": v.sum()}, m=matrix, v=vector)
    assert result["mv"].value.tolist() == (matrix @ vector).tolist()
    assert result["mv"].greeks["v"].value.tolist() == matrix.tolist()
    assert result["mv"].greeks["m"].value.tolist() == np.multiply.outer(np.eye(2), vector).tolist()
    assert result["mv[1]"].greeks["v[2]"] == aj.Estimate(5, 0)
    with pytest.raises(AttributeError, match="several outputs"):
        _ = result.value


@pytest.mark.parametrize("f", [lambda x: 1 if x > 0 else 0, lambda x: max(x, 0), lambda x: x == 1])
def test_branching_points_to_where(f):
    with pytest.raises(TypeError, match=r"adjoin\.where\(a > b, x, y\)"):
        run(f, x=1)


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (lambda x: math.exp(x), "lose its Greeks"),
        (lambda x: (x > 0) & x, "each in brackets"),
        (lambda x: (x > 0) and (x < 2), r"join comparisons with &"),
        (lambda x: aj.where(x != 1, 1, 0), "counts and flags"),
        (lambda x: np.spacing(x), "spacing cannot be recorded"),
        (lambda x: aj.where(x, 1, 0), "must be a comparison"),
        (lambda x: None, "not NoneType"),
    ],
)
def test_what_cannot_be_recorded_is_refused(f, message):
    with pytest.raises(TypeError, match=message):
        run(f, x=1)


def test_values_stay_in_their_recording():
    kept = []
    run(lambda x: kept.append(x) or x, x=1)
    with pytest.raises(aj.InvalidError, match="another recording"):
        run(lambda x: x + kept[0], x=1)
    with pytest.raises(aj.InvalidError, match="as an argument"):
        run(lambda x: aj.op(lambda y: x * y)(x), x=1)
    with pytest.raises(aj.InvalidError, match="only in a function"):
        aj.normal()


def test_an_own_op_may_have_a_standard_name():
    @aj.op
    def sin(x):
        return 2 * x

    assert run(lambda x: sin(x) + aj.sin(x), x=1).value == pytest.approx(2 + math.sin(1), 1e-15)


def test_a_rule_replaces_the_derivative_and_serves_second_order():
    @aj.op
    def grow(x, rate=2):
        return aj.stop(aj.exp(rate * x))

    @grow.derivative
    def _(x, rate, result):
        return rate * result, x * result

    result = aj.record(grow, {"x": 0.5}).compile().run(gammas="x")
    assert result.greeks["x"].value == pytest.approx(2 * math.e, 1e-14)
    assert result.gammas["x"]["x"].value == pytest.approx(4 * math.e, 1e-6)
    assert grow(1, rate=1) == math.e
    with pytest.raises(aj.InvalidError, match="defined twice"):
        grow.derivative(lambda x, rate: (0, 0))


def test_a_wrong_rule_is_caught():
    right, wrong = aj.op(lambda x: x**3), aj.op(lambda x: x**3)
    right.derivative(lambda x: 3 * x**2)
    wrong.derivative(lambda x: 3.1 * x**2)
    right.check(backend="bytecode")
    aj.sigmoid.check(at=1, backend="bytecode")
    with pytest.raises(aj.InvalidError, match="fails"):
        wrong.check(backend="bytecode")


def test_ops_cross_between_python_and_scripts(tmp_path):
    @aj.op
    def total(xs):
        return xs.sum()

    tape = aj.script("input a = [1, 2]\noutput y = total(a)", {"a": [3, 4]}, ops=[total])
    assert tape.compile().run().value == 7
    (tmp_path / "lib.adj").write_text("op cube(x) = x^3\n")
    assert run(aj.load_ops(tmp_path / "lib.adj").cube, x=2).greeks["x"].value == 12


def test_an_op_sees_an_array_that_changed_between_calls():
    def levels(x):
        listed, plain, recorded, found = [1.0, 2.0], np.array([1.0, 2.0]), np.stack([x, x]), []
        for k in range(3):
            found += [aj.interp(1, [0, 1], ys) for ys in (listed, plain, recorded, x * plain)]
            listed[1], plain[1], recorded[1] = k, k, x + k
        return found

    assert run(levels, x=10).value.tolist() == [2, 2, 10, 20, 0, 0, 10, 0, 1, 1, 11, 10]


def test_a_failed_tape_raises_where_it_failed():
    def sloppy(x):
        for attempt in (lambda: aj.step(x, -1), lambda: x + 1, lambda: aj.exp(x)):
            with pytest.raises(aj.InvalidError, match="width"):
                attempt()
        return 0

    with pytest.raises(aj.InvalidError, match="width"):
        run(sloppy, x=1)


def test_an_exception_in_an_op_comes_out_as_itself():
    @aj.op
    def broken(x):
        raise KeyError("inside")

    with pytest.raises(KeyError, match="inside"):
        run(broken, x=1)
    with pytest.raises(KeyError, match="inside"):
        aj.script("output y = broken(normal())", ops=[broken])


def test_standard_ops_take_plain_numbers_and_broadcast():
    assert aj.norm_cdf(np.array([-1, 2])) == pytest.approx(special.ndtr([-1, 2]), 1e-14)
    with pytest.raises(aj.InvalidError, match="width"):
        aj.step(0, -1)


def test_errors_name_the_python_line():
    def guarded(x):
        aj.require(x >= 0, "x is negative")
        return aj.log(x)

    kernel, line = aj.record(guarded, {"x": 1}).compile(), guarded.__code__.co_firstlineno
    with pytest.raises(aj.InvalidError, match=f"test_recording.py:{line + 1}: x is negative"):
        kernel.run(inputs={"x": -1})
    with pytest.raises(aj.NotFiniteError, match=f"test_recording.py:{line + 2}: log"):
        kernel.run(inputs={"x": 0})
