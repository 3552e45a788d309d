import pickle

import numpy as np
import pytest

import adjoin as aj


def test_a_root_keeps_the_labels_of_its_guess():
    def roots(squares):
        return aj.solve(lambda x: x**2 - squares, {"b": 1, "a": 1}, name="root")

    tape = pickle.loads(pickle.dumps(aj.record(roots, {"squares": {"a": 4, "b": 9}})))
    result = tape.compile().run(gammas="squares")
    assert result.value["a"] == pytest.approx(2, rel=1e-14)
    assert result.greeks["squares[b]"].value["b"] == pytest.approx(1 / 6, rel=1e-14)
    assert result.gammas["squares[a]"]["squares[a]"].value["a"] == pytest.approx(-1 / 32, rel=1e-12)
    (solve,) = pickle.loads(pickle.dumps(result)).solves
    assert (solve.name, solve.file) == ("root", __file__)
    assert solve.solution == pytest.approx([3, 2], rel=1e-14)


def test_a_linear_fit_is_numpys():
    basis = np.vander(np.linspace(0, 1, 7), 3)
    quotes = np.cos(np.arange(7.0))
    tape = aj.record(lambda q: aj.solve(lambda x: basis @ x - q, np.zeros(3)), {"q": quotes})
    result = tape.compile().run()
    assert result.greeks["q"].value == pytest.approx(np.linalg.pinv(basis), rel=1e-10, abs=1e-12)
    assert result.solves[0].residuals == pytest.approx(basis @ result.value - quotes, abs=1e-13)


def test_a_solve_in_an_op_and_in_a_solve():
    @aj.op
    def root(c):
        return aj.solve(lambda x: x * x - c, 1.0)

    tape = aj.record(lambda a: aj.solve(lambda x: root(x) - a, 1.0), {"a": 3})
    assert tape.compile().run().greeks["a"].value == pytest.approx(6, rel=1e-13)


def test_failures_name_their_cause():
    kernel = aj.record(lambda a: aj.solve(lambda x: x * x - a, 1.0), {"a": -1}).compile()
    with pytest.raises(aj.InvalidError, match=r"test_solve.py:\d+: no solution .* residual is 1"):
        kernel.run()
    with pytest.raises(aj.InvalidError, match="1 match for 2 unknowns"):
        aj.record(lambda a: aj.solve(lambda x: x.sum() - a, [1, 1]), {"a": 1})
    with pytest.raises(ZeroDivisionError):
        aj.record(lambda a: aj.solve(lambda x: 1 / 0, a), {"a": 1})
    with pytest.raises(aj.InvalidError, match="recording"):
        aj.solve(lambda x: x, 1)
