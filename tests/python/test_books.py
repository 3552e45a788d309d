"""Books: chosen outputs, sparse results, and what tables and checks show of them."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import adjoin as aj


def cubes(a: aj.Array, b: aj.Value) -> dict[str, object]:
    trades = [b * x * x * x for x in a]
    return {"trade": trades, "total": sum(trades)}


@pytest.fixture(scope="module")
def tape() -> aj.Tape:
    return aj.record(cubes, {"a": [1, 2, 3], "b": 2})


def test_sparse_figures_read_as_whole_arrays(tape: aj.Tape) -> None:
    result = tape.compile(backend="bytecode").run(1, gammas=["a"])
    np.testing.assert_array_equal(result["trade"].greeks["a"].value, np.diag([6, 24, 54]))
    np.testing.assert_array_equal(result["total"].gammas["a"]["a"].value, np.diag([12, 24, 36]))
    np.testing.assert_array_equal(result["trade"].gammas["a"]["b"].value, np.diag([3, 12, 27]))
    assert result.gamma_methods["trade[0]", "a[2]"] == "nested"
    dense, sparse = result.to_frame(), result.to_frame(sparse=True)
    assert len(dense) == 4 * (1 + 4 + 3 * 4)
    assert sparse.equals(dense[dense["value"] != 0].reset_index(drop=True))


def test_only_the_chosen_outputs_get_greeks(tape: aj.Tape) -> None:
    kernel = tape.compile(backend="bytecode", greeks_of=["trade[1]"])
    result = pickle.loads(pickle.dumps(kernel)).run(1)
    np.testing.assert_array_equal(result["trade"].greeks["b"].value, [np.nan, 8, np.nan])
    assert (result["total"].value, dict(result["total"].greeks)) == (72, {})
    with pytest.raises(aj.InvalidError, match="did you mean 'total'"):
        tape.compile(greeks_of="totl")


def test_a_large_book_takes_little_room() -> None:
    tape = aj.record(lambda a: {"y": [x * x for x in a]}, {"a": np.ones(2000)})
    result = tape.compile(backend="bytecode").run(1, gammas=["a"])
    assert result["y[1999]"].gammas["a[1999]"]["a[1999]"].value == 2
    assert len(pickle.dumps(result)) < 1000 * 2000


def test_a_table_shows_roundoff_as_zero() -> None:
    tape = aj.record(lambda x: 0.1 * x + 0.2 * x - 0.3 * x + 1, {"x": 1})
    result = tape.compile(backend="bytecode").run(1)
    assert 0 < result.greeks["x"].value == result.to_frame()["value"][1] < 1e-15
    assert str(result).splitlines()[2].split()[1:] == ["x", "0", "0"]


def test_a_check_covers_gammas(tape: aj.Tape) -> None:
    check = tape.check(1, gammas=["a[1]"], greeks_of="total", backend="bytecode")
    assert check.verdict == "passed"
    assert check.gamma_counts == {"passed": 2, "open": 0, "skipped": 0, "failed": 0}
    found = {it.input: it.second_difference.value for it in check.gammas}
    assert found == pytest.approx({"a[1]": 24, "b": 12}, rel=1e-4)


def test_a_result_that_the_first_release_pickled_opens() -> None:
    """Of y = [a * a * v[0], a * v[1] * v[1]] at a = 3 and v = [5, 7], with a ladder over a."""
    result, output = pickle.loads(Path(__file__).with_name("result_0.1.0.pickle").read_bytes())
    assert result["y[1]"].gammas["a"]["a"].method == "nested"
    for y in result["y"], output:
        np.testing.assert_array_equal(y.greeks["v"].value, np.diag([9, 42]))
        np.testing.assert_array_equal(y.gammas["a"]["v"].value, np.diag([6, 14]))
    assert result.scenarios[1]["y[0]"].greeks["a"].value == 20
    assert result.gamma_methods["y[0]", "a"] == "nested"
    assert len(result.to_frame()) == 3 * 2 * 7
