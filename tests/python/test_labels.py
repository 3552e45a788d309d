"""Labels, from dicts and pandas and back again."""

import pickle
import subprocess
import sys
from datetime import date
from itertools import product

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import adjoin as aj

SPOT = pd.Series({"SX5E": 4300.0, "SPX": 6000.0})
INITIAL = pd.Series({"SPX": 5000.0, "SX5E": 4000.0})
VOL = pd.DataFrame([[0.25, 0.22], [0.24, 0.21]], ["6M", "1Y"], [90, 100])


def run(function, recorded, **options):
    return aj.record(function, recorded).compile().run(1, **options)


@pytest.mark.parametrize(
    "ratio",
    [
        lambda spot: spot / INITIAL,
        lambda spot: 1 / (INITIAL / spot),
        lambda spot: np.exp(np.log(spot) - np.log(INITIAL)),
        lambda spot: aj.where(spot > INITIAL, spot / INITIAL, 0),
        lambda spot: aj.pow(INITIAL, -1) * spot,
        lambda spot: {name: spot[name] / INITIAL[name] for name in spot.labels[0]},
    ],
)
def test_arithmetic_matches_by_label(ratio):
    for spot in SPOT, SPOT.to_dict():
        result = run(lambda spot: {"y": ratio(spot)}, {"spot": spot})["y"]
        assert result.value.to_dict() == pytest.approx({"SX5E": 1.075, "SPX": 1.2})
        assert result.greeks["spot"].value["SPX", "SPX"] == pytest.approx(1 / 5000)


def test_products_and_assignments_match_by_label():
    def figures(spot):
        level = spot.copy()
        level["SPX"] = 1
        level *= INITIAL
        other = spot.copy()
        other[:] = INITIAL
        return {"dot": [spot @ INITIAL, np.dot(spot, INITIAL)], "level": level, "other": other}

    result = run(figures, {"spot": SPOT})
    assert result["dot"].value.tolist() == [4300 * 4000 + 6000 * 5000] * 2
    assert result["level"].value.to_dict() == {"SX5E": 4300 * 4000, "SPX": 5000}
    assert result["other"].value.to_dict() == INITIAL.to_dict()


def test_other_labels_combine_by_position_with_a_warning():
    with pytest.warns(aj.AdjoinWarning, match="by position, as SPX with NKY"):
        result = run(lambda a, b: a + b, {"a": SPOT, "b": {"SX5E": 1, "NKY": 2}})
    assert result.value.tolist() == [4301, 6002]


def test_slices_go_by_position():
    result = run(lambda spot: spot[::-1] - spot + (spot[1:] - spot[:-1]), {"spot": SPOT})
    assert result.value.tolist() == [3400, 0]


def test_a_table_has_its_greeks_as_a_table(tmp_path):
    tape = aj.record(lambda vol: (vol**2).sum() + vol["12M"]["90"], {"vol": VOL})
    tape.save(tmp_path / "t.tape")
    want = 2 * VOL
    want.loc["1Y", 90] += 1
    for same in tape, aj.load(tmp_path / "t.tape"), pickle.loads(pickle.dumps(tape)):
        result = pickle.loads(pickle.dumps(same.compile().run(gammas="vol[6M][90]")))
        greek = pickle.loads(pickle.dumps(result.greeks["vol"].value))
        assert_frame_equal(greek.to_pandas(), want)
        assert_frame_equal(same.inputs["vol"].to_pandas(), VOL)
        assert greek.loc["1Y", 90] == greek["1Y", 0] == result.greeks["vol[1Y][90]"].value
        assert result.gammas["vol[6M][90]"]["vol"].value["6M", "90"] == 2
        assert "vol[1Y][100]" in set(result.to_frame()["greek"])
    assert_series_equal(greek.sum(axis=0).to_pandas(), want.sum())
    assert_frame_equal(greek.T.to_pandas(), want.T)
    assert_frame_equal(greek * VOL.iloc[::-1, ::-1], want * VOL)


def test_figures_combine_with_pandas():
    deltas = run(lambda spot: spot @ spot, {"spot": SPOT}).greeks["spot"].value
    assert (INITIAL + deltas).to_dict() == (INITIAL + 2 * SPOT).to_dict()
    total = SPOT.copy()
    total += deltas
    assert_series_equal(total, 3 * SPOT)


def test_dates_as_labels():
    zero = pd.Series([0.03, 0.04], pd.to_datetime(["2027-03-15", "2028-03-15"]))
    result = run(lambda zero: {"flows": 100 * zero}, {"zero": zero})
    assert_series_equal(result["flows"].value.to_pandas(), 100 * zero, check_index_type=False)
    assert result["flows[2028-03-15]"].greeks["zero"].value[date(2028, 3, 15)] == 100
    with pytest.raises(KeyError, match="no label 2029-03-15"):
        result["flows"].value[pd.Timestamp("2029-03-15")]


def test_a_run_takes_some_labels_in_any_order():
    kernel = aj.record(lambda vol: vol, {"vol": VOL}).compile()
    want = VOL.copy()
    want.loc["1Y"] = [0.5, 0.6]
    for vol in {"12M": {100: 0.6, 90: 0.5}}, want.iloc[::-1, ::-1], want.to_numpy():
        assert_frame_equal(kernel.run(inputs={"vol": vol}).value.to_pandas(), want)
    with pytest.raises(aj.InvalidError, match="such as 90"):
        kernel.run(inputs={"vol": VOL.T})
    with pytest.raises(aj.InvalidError, match="same labels"):
        kernel.run(inputs={"vol": {"6M": {90: 1, 100: 1}, "1Y": {90: 1, 110: 1}}})


def test_elements_still_answer_to_their_positions():
    tape = aj.record(lambda spot: spot[0] * spot[1], {"spot": SPOT})
    kernel = tape.compile(greeks="spot[0]")
    result = kernel.run(inputs={"spot[1]": 7}, ladder=("spot[1]", 1, 2, 2), gammas="spot[0]")
    assert result.greeks["spot[0]"].value == result.greeks["spot"].value[0] == 7
    assert [s.value for s in result.scenarios] == [4300, 8600]


@pytest.mark.parametrize(
    "index",
    [
        [1, 2, 5],
        [0, 1, 2],
        ["a", "a", "b"],
        ["", "a", "b"],
        pd.MultiIndex.from_product([[1], ["a", "b", "c"]]),
    ],
)
def test_an_index_that_cannot_name_elements_leaves_them_their_positions(index):
    curve = pd.Series([1.0, 2.0, 3.0], index)
    result = run(lambda x: x @ x, {"x": curve}, inputs={"x": 2 * curve})
    assert list(result.to_frame()["greek"]) == ["", "x[0]", "x[1]", "x[2]"]
    assert result.greeks["x[1]"].value == 8
    assert_series_equal(result.greeks["x"].value.to_pandas(), 4 * curve)


def test_min_max_and_sort():
    result = run(lambda x: [aj.min(x), aj.max(x), *aj.sort(x)], {"x": {"a": 3, "b": 1, "c": 2}})
    assert result.value.tolist() == [1, 3, 1, 2, 3]
    assert result.greeks["x"].value[:, "b"].tolist() == [1, 0, 1, 0, 0]
    for count in range(8):  # a network that sorts every list of 0s and 1s sorts any list
        for bits in product((0, 1), repeat=count):
            assert aj.sort(bits).tolist() == sorted(bits)


def test_correlations_by_name():
    def covariance(rho):
        z = aj.correlate(aj.correlation_matrix(rho, "abc"), aj.normals(3))
        return z["a"] * z["c"]

    rho = {"b_c": -0.1, "c/a": 0.3, "ab": 0.5}
    result = aj.record(covariance, {"rho": rho}).compile().run(sampler="sobol")
    assert result.value == pytest.approx(0.3, abs=4 * result.error)
    assert result.greeks["rho"].value["c/a"] == pytest.approx(1, abs=0.01)
    assert aj.correlation_matrix([2, 3, 4]).tolist() == [[1, 2, 3], [2, 1, 4], [3, 4, 1]]
    with pytest.raises(aj.InvalidError, match="a_d or d_a"):
        aj.correlation_matrix(rho, "abd")
    with pytest.raises(aj.InvalidError, match="2 assets need a list of 1"):
        aj.correlation_matrix([0.1, 0.2])


def test_the_columns_of_a_correlation_table_are_matched_to_its_rows():
    table = pd.DataFrame([[0.6, 1], [1, 0.6]], ["a", "b"], ["b", "a"])
    z = aj.correlate(table, pd.Series({"b": 1.0, "a": 2.0}))
    assert z.to_dict() == pytest.approx({"a": 2, "b": 0.6 * 2 + 0.8})


def test_labels_need_no_pandas():
    code = """if True:
        import sys
        sys.modules["pandas"] = None
        import adjoin as aj
        result = aj.record(lambda x: x * x, {"x": {"a": 1, "b": 3}}).compile().run()
        assert result.greeks["x"].value["b", "b"] == 6 and "x[b]" in repr(result)"""
    subprocess.run([sys.executable, "-c", code], check=True)
