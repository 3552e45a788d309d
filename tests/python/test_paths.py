"""Paths out, draws in, rows of inputs, and runs to a target."""

import pickle
from datetime import date

import numpy as np
import pandas as pd
import pytest

import adjoin

LINE = "input a = 2\ninput b = [1, 3]\noutput y = a * normal() + b[0] * uniform() + b[1]^2"


def kernel_of(script, **options):
    return adjoin.script(script).compile(**options)


def line_draws(rows):
    generator = np.random.default_rng(1)
    return np.column_stack([generator.standard_normal(rows), generator.random(rows)])


def test_own_draws_give_their_own_mean_and_error():
    z = line_draws(1001)
    y = 2 * z[:, 0] + z[:, 1] + 9
    kernel = kernel_of(LINE)
    for given in (z, np.asfortranarray(z), z.tolist(), pd.DataFrame(z)):
        result = kernel.run(draws=given)
        assert result.value == pytest.approx(y.mean(), rel=1e-13)
        assert result.error == pytest.approx(y.std(ddof=1) / len(y) ** 0.5, rel=1e-12)
        assert result.greeks["a"].value == pytest.approx(z[:, 0].mean(), rel=1e-11)
    assert (result.run.paths, result.run.sampler) == (1001, "draws")
    assert kernel.run(10, draws=z).value == pytest.approx(y[:10].mean(), rel=1e-13)
    np.testing.assert_allclose(kernel.samples(draws=z)["y"], y, rtol=1e-14)


def test_draws_from_files(tmp_path):
    z, kernel = line_draws(100).astype(np.float32), kernel_of(LINE)
    want = kernel.run(draws=z).value
    for n, array in enumerate([z, z.astype(float), np.asfortranarray(z, float)]):
        np.save(tmp_path / f"{n}.npy", array)
    np.savetxt(tmp_path / "3.csv", z, delimiter=",")
    pd.DataFrame(z.astype(float)).to_csv(tmp_path / "4.csv")
    pd.DataFrame(z.astype(float)).to_csv(tmp_path / "5.csv", index=False)
    pd.DataFrame(z.astype(float), columns=["z", "u"]).to_csv(
        tmp_path / "6.csv", sep=";", decimal=","
    )
    assert [kernel.run(draws=path).value for path in tmp_path.iterdir()] == [want] * 7


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros((4, 2), int), "float64"),
        (np.zeros((4, 2, 1)), "3 axes"),
        (np.zeros((0, 2)), "empty"),
    ],
)
def test_a_file_of_the_wrong_kind_is_refused(tmp_path, array, cause):
    np.save(tmp_path / "z.npy", array)
    with pytest.raises(adjoin.InvalidError, match=cause):
        kernel_of(LINE).run(draws=tmp_path / "z.npy")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"draws": np.zeros((2, 5))}, "transposing"),
        ({"draws": np.zeros(5)}, "a row of 2 draws"),
        ({"draws": np.zeros((5, 2, 1))}, "two axes"),
        ({"draws": []}, "empty"),
        ({"draws": [[0, 0.5], [np.nan, 0.5]]}, "row 1 and column 0 .* not finite"),
        ({"draws": [[0, 1.5]]}, "uniform"),
        ({"draws": [["0", "1"]]}, "number"),
        ({"draws": [[0, 0.5]], "paths": 2}, "2 paths"),
        ({"draws": [[0, 0.5]], "sampler": "sobol"}, "not both"),
        ({"target_error": 0}, "positive"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(adjoin.InvalidError, match=cause):
        kernel_of(LINE).run(**options)


def test_own_draws_warn_of_a_jump():
    kernel = kernel_of("input k = 0.3\noutput y = where(normal() > k, 1, 0)")
    with pytest.warns(adjoin.JumpWarning, match="<script>:2.*your own draws") as caught:
        result = kernel.run(draws=[0.0, 1, 2, -1])
    assert (len(caught), result.value, result.run.arcs) == (1, 0.5, 0)


def test_parts_know_their_draws():
    kernel, z = kernel_of(LINE), line_draws(500)
    job = kernel.job(draws=z)
    parts = [job.run_part(chunks) for chunks in job.split(2)]
    assert job.merge(parts).value == kernel.run(draws=z).value
    with pytest.raises(adjoin.InvalidError, match="other draws"):
        kernel.job(draws=z[::-1]).merge(parts)


@pytest.mark.parametrize("sampler", ["philox", "antithetic", "sobol"])
def test_samples_are_the_paths_of_the_run(sampler, capsys):
    kernel = kernel_of("y = exp(normal() + normal())\nprint(y)\noutput y = y")
    samples = kernel.samples(3001, sampler=sampler, threads=3)["y"]
    result = kernel.run(3001, sampler=sampler, print_path=2999)
    assert samples.shape == (result.run.paths,)
    assert samples.mean() == pytest.approx(result.value, rel=1e-12)
    assert samples[2999] == pytest.approx(float(capsys.readouterr().err), rel=1e-10)


def test_samples_have_the_shapes_and_labels_of_the_outputs():
    def payoff(spot):
        return {
            "each": spot * adjoin.normal(),
            "fixed": spot["B"],
            "grid": np.outer([1, 2, 3], spot),
        }

    samples = adjoin.record(payoff, {"spot": {"A": 1.0, "B": 2.0}}).compile().samples(draws=[1, -3])
    assert list(samples) == ["each", "fixed", "grid"]
    assert samples["each"][:, "B"].tolist() == samples["each[B]"].tolist() == [2, -6]
    assert samples["fixed"].tolist() == [2, 2]
    assert samples["grid"].tolist() == [[[1, 2], [2, 4], [3, 6]]] * 2
    assert np.asarray(samples).shape == (2, 9)
    assert samples.to_frame()["each[A]"].tolist() == [1, -3]
    assert pickle.loads(pickle.dumps(samples))["fixed"].tolist() == [2, 2]
    assert kernel_of("output y = 7").samples(3)["y"].tolist() == [7, 7, 7]


def test_map_equals_a_run_for_each_row():
    kernel = kernel_of(LINE)
    matrix = np.random.default_rng(2).random((300, 3))
    mapped = kernel.map(matrix, 500)
    assert mapped.value.shape == mapped.error.shape == (300,)
    np.testing.assert_allclose(mapped.greeks["b"].value[:, 1], 2 * matrix[:, 2], rtol=1e-14)
    for row in (0, 128, 299):
        alone = kernel.run(500, inputs={"a": matrix[row, 0], "b": matrix[row, 1:]})
        assert (mapped.value[row], mapped.error[row]) == (alone.value, alone.error)
        assert mapped["y"].greeks["a"].error[row] == alone.greeks["a"].error


def test_map_takes_names_labels_and_dates():
    def formula(k, spot, day):
        return {"each": k * spot, "days": adjoin.days(date(2027, 1, 1), day)}

    inputs = {"k": 1.0, "spot": {"A": 1.0, "B": 2.0}, "day": date(2027, 1, 2)}
    kernel = adjoin.record(formula, inputs).compile()
    frame = pd.DataFrame(
        {"spot[B]": [5, 7], "day": pd.to_datetime(["2027-01-11", "2027-02-01"])}, ["up", "down"]
    )
    mapped = kernel.map(frame)
    assert mapped["each"].value["down", "B"] == 7
    assert mapped["days"].value.tolist() == [10, 31]
    assert mapped["each"].greeks["k"].value.tolist() == [[1, 5], [1, 7]]
    assert mapped["days"].greeks["k"].value.tolist() == [0, 0]
    by_label = kernel.map({"k": 10, "spot": pd.DataFrame({"B": [1, 2, 3], "A": [4, 5, 6]})})
    assert by_label["each"].value.tolist() == [[40, 10], [50, 20], [60, 30]]


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        (np.ones((4, 2)), "each of the 3 inputs"),
        (np.ones((0, 3)), "no rows"),
        ({"a": [1, 2], "b[0]": [1]}, "different numbers of rows"),
        ({"a": pd.Series([1, 2]), "b[0]": pd.Series([1, 2], [1, 0])}, "different labels"),
        ({"b": np.ones((4, 3))}, "does not fit"),
        ({"aa": [1]}, "did you mean 'a'"),
        ({"a": [1, np.inf]}, "scenario 1"),
    ],
)
def test_bad_rows_are_refused(inputs, cause):
    with pytest.raises(adjoin.InvalidError, match=cause):
        kernel_of(LINE).map(inputs, 100)


def test_a_target_has_a_cap_and_shows_steady_progress():
    kernel, shown = kernel_of(LINE), []
    result = kernel.run(target_error=0.004, progress=shown.append)
    assert 0.003 < result.error <= 0.004
    assert result.value == kernel.run(result.run.paths).value
    assert shown == sorted(shown)
    with pytest.warns(adjoin.UnreliableWarning, match="cap of 20000"):
        kernel.run(20_000, target_error=0.004)
    with pytest.raises(adjoin.InvalidError, match="no target"):
        kernel.samples(10, target_error=1)


def test_own_draws_give_errors_across_paths():
    z = np.random.default_rng(3).standard_normal((4000, 2))
    script = """
        a = normal()
        b = normal()
        output square = expected(3 + 2 * a)^2
        output fitted = regress(a + b, [a])
    """
    kernel = kernel_of(script)
    with pytest.warns(match="not on yours"):
        result = kernel.run(draws=z, training_paths=50_000)
    assert result["square"].value == pytest.approx((3 + 2 * z[:, 0].mean()) ** 2, rel=1e-12)
    assert result["square"].error == pytest.approx(12 / 4000**0.5, rel=0.3)
    median = kernel_of("output y = quantile(normal(), 0.5)")
    errors = [median.run(draws=z[:, 1], seed=seed).error for seed in range(16)]
    assert np.mean(errors) == pytest.approx((np.pi / 2 / 4000) ** 0.5, rel=0.15)
    assert result.run.training_paths == 50_000
    assert [w.outputs for w in result.warnings if "not on yours" in str(w)] == [["fitted"]]
    fitted = kernel.samples(draws=z[:9], training_paths=50_000)["fitted"]
    np.testing.assert_allclose(fitted, z[:9, 0], atol=0.1)


def test_map_settles_each_row_afresh():
    mapped = kernel_of("input m = 1\noutput y = quantile(m * normal(), 0.9)").map([1, 3], 2000)
    assert mapped.value[1] == pytest.approx(3 * mapped.value[0], rel=1e-12)
