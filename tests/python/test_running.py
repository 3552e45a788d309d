"""Kernels, results, files and interruption."""

import copy
import gc
import json
import os
import pickle
import signal
import subprocess
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

import adjoin as aj

INPUTS = {"spot": 100, "strike": 100, "vol": 0.2}


def call(spot, strike, vol):
    return aj.max(spot * aj.exp(vol * aj.normal() - vol**2 / 2) - strike, 0)


@pytest.fixture(scope="module")
def kernel():
    return aj.record(call, INPUTS).compile(backend="bytecode")


def assert_near(estimate, exact):
    assert abs(estimate.value - exact) < 4 * estimate.error < 0.2 * abs(exact)


@pytest.mark.parametrize("sampler", ["philox", "antithetic", "sobol"])
def test_black_scholes(kernel, sampler):
    result = kernel.run(paths=1e5, sampler=sampler, gammas=["spot"])
    density = np.exp(-0.005) / np.sqrt(2 * np.pi)
    assert_near(result, 100 * (ndtr(0.1) - ndtr(-0.1)))
    assert_near(result.greeks["spot"], ndtr(0.1))
    assert_near(result.greeks["vol"], 100 * density)
    assert_near(result.gammas["spot"]["spot"], density / 20)
    assert (result.run.sampler, result.gamma_methods["price", "spot"]) == (sampler, "bump")


def test_every_form_of_scenarios_matches_plain_runs(kernel, tmp_path):
    rows = {"down": {"spot": 90}, "up": {"spot": 110}}
    (tmp_path / "s.csv").write_text("scenario,spot\ndown,90\nup,110\n")
    expected = [kernel.run(1000, inputs=row).value for row in rows.values()]
    for given in rows, pd.DataFrame(rows).T, tmp_path / "s.csv":
        scenarios = kernel.run(1000, scenarios=given).scenarios
        assert {s.label: s.value for s in scenarios} == dict(zip(rows, expected, strict=True))
    result = kernel.run(1000, ladder=("spot", 90, 110, 2))
    assert [s.value for s in result.scenarios] == expected
    assert result.scenarios[1].change.value == pytest.approx(expected[1] - result.value)


def test_refusals_recommend_only_the_keywords_of_their_call(kernel, tmp_path):
    source = "input x\ninput y = 1\noutput z = x + y"
    trade, file = tmp_path / "trade.adj", tmp_path / "m.csv"
    trade.write_text(source)
    with pytest.raises(aj.InvalidError, match="supply it with values= or market=\n"):
        aj.load(trade)
    with pytest.raises(aj.InvalidError, match="supply it with values=\n"):
        aj.script(source)
    file.write_text("x,1\n")
    with pytest.raises(aj.InvalidError, match="; allow_defaults=True keeps"):
        aj.load(trade, market=file)
    file.write_text("x,1\ny,1\neurusd,1\n")
    with pytest.raises(aj.InvalidError, match="; ignore_unknown=True skips"):
        aj.load(trade, market=file)
    file.write_text("spot,eurusd\n90,1\n")
    with pytest.raises(aj.InvalidError, match=r"no such input$"):
        kernel.run(10, scenarios=file)


def test_doubts_about_files_are_warnings(tmp_path):
    trade, file = tmp_path / "trade.adj", tmp_path / "m.csv"
    trade.write_text("input x = 1\ninput y = 1\noutput z = x + y")
    file.write_text("x;1.250\ny;0,5\n")
    with pytest.warns(aj.AdjoinWarning, match="'x' has the value '1.250', read as 1250"):
        assert aj.load(trade, market=file).compile().run(1).value == 1250.5
    file.write_text("x;y\n1.250;0,5\n")
    with pytest.warns(aj.AdjoinWarning, match="'x' has the value '1.250', read as 1250"):
        assert aj.load(trade).compile().run(1, scenarios=file).scenarios[0].value == 1250.5


def test_a_frame_of_scenarios_has_their_inputs_and_changes():
    square = aj.record(lambda x: x * x, {"x": 3}).compile()
    table = pd.DataFrame({"scenario": ["up", "down"], "x": [4, 1]})
    values = square.run(scenarios=table).to_frame().query("greek == ''")
    assert values[["scenario", "x", "value", "change"]].values.tolist() == [
        ["", 3, 9, 0],
        ["up", 4, 16, 7],
        ["down", 1, 1, -8],
    ]


def test_a_series_keeps_its_labels():
    curve = pd.Series([1.0, 2.0], index=["1y", "2y"])
    tape = pickle.loads(pickle.dumps(aj.record(lambda v: v[0] + 10 * v[1], {"v": curve})))
    assert tape.compile().run(inputs={"v": 2 * curve}).value == 42
    assert tape.compile().run(inputs={"v": [2, 1]}).value == 12
    assert tape.compile().run(inputs={"v": curve[::-1]}).value == 21
    with pytest.raises(aj.InvalidError, match="labels than recorded, such as 3y"):
        tape.compile().run(inputs={"v": curve.rename({"2y": "3y"})})


@pytest.mark.parametrize(
    ("guess", "message"),
    [
        (lambda k: k.run(ladder="spot=80:120:3"), "from, to, count"),
        (lambda k: k.run(scenarios={"spot": [80, 100]}), "DataFrame"),
        (lambda _: aj.load("trade.adj", market={"spot": 1}), "values"),
        (lambda _: aj.record(lambda x: np.max(x - 100, 0), {"x": 1}), "np.maximum"),
        (lambda _: aj.record(lambda x: 1 < x < 3, {"x": 1}), r"\(a > b\) & \(b > c\)"),
    ],
)
def test_a_wrong_guess_is_told_the_right_form(kernel, guess, message):
    with pytest.raises(TypeError, match=message):
        guess(kernel)


def test_tables():
    result = aj.record(lambda x: {"<y>": x * x}, {"x": 3}).compile().run(gammas="x")
    assert result.to_frame().to_dict("list") == {
        "output": ["<y>"] * 3,
        "greek": ["", "x", "x"],
        "gamma": ["", "", "x"],
        "value": [9, 6, 2],
        "error": [0, 0, 0],
    }
    assert "<td>&lt;y&gt;</td>" in result._repr_html_()
    assert "<y>     x      x      2" in repr(result)


def test_greeks_that_were_not_asked_for_are_not_zero():
    tape = aj.record(lambda a, b: a.prod() * b, {"a": [2, 3], "b": 1})
    greeks = tape.compile(greeks="a[1]").run().greeks
    np.testing.assert_equal(greeks["a"].value, [np.nan, 2])
    assert list(greeks) == ["a"] and "b" not in greeks
    assert not tape.compile(greeks=[]).run().greeks
    with pytest.raises(aj.InvalidError, match="shape"):
        tape.compile().run(inputs={"a": [1]})


@pytest.fixture(scope="module")
def digital():
    return aj.record(lambda k: aj.where(aj.normal() > k, 1, 0), {"k": 0.1})


def test_greeks_include_a_jump(digital):
    result = digital.compile(backend="bytecode").run()
    assert_near(result.greeks["k"], -np.exp(-0.005) / np.sqrt(2 * np.pi))
    assert (result.warnings, result.run.jumps) == ([], "auto")
    assert f"{result.run.arcs} arcs" in repr(result)
    assert digital.emit("jumps") != digital.emit("jumps", jumps="off")
    with pytest.raises(aj.InvalidError, match="one of auto, off"):
        digital.compile(jumps=False)


def test_a_runs_warnings_are_issued_and_kept(digital):
    kernel = digital.compile(backend="bytecode")
    with pytest.warns(aj.UnreliableWarning, match=r"^in scenario 1 \(far\)") as caught:
        result = kernel.run(scenarios={"near": {"k": 0}, "far": {"k": 7}, "further": {"k": 8}})
    assert [(it.filename, it.message.inputs) for it in caught] == [(__file__, ["k"])]
    assert [len(scenario.warnings) for scenario in result.scenarios] == [0, 1, 1]
    (kept,) = pickle.loads(pickle.dumps(result)).warnings
    assert (type(kept), kept.outputs) == (aj.UnreliableWarning, ["price"])
    job = kernel.job(inputs={"k": 7})
    with pytest.warns(aj.UnreliableWarning):
        job.merge(map(job.run_part, job.split(2)))


def test_a_pickled_job_keeps_jumps_off(digital):
    with pytest.warns(aj.JumpWarning):
        job = digital.compile(backend="bytecode", jumps="off").job(5000)
    sent = pickle.loads(pickle.dumps(job))
    result = job.merge(map(sent.run_part, job.split(2)))
    assert (result.run.jumps, result.run.arcs, result.greeks["k"].value) == ("off", 0, 0)


def test_jumps_and_broken_greeks_are_warnings(digital):
    with pytest.warns(aj.JumpWarning) as caught:
        digital.compile(jumps="off")
    assert (caught[0].filename, caught[0].message.inputs) == (__file__, ["k"])
    assert not digital.check(paths=20_000, backend="bytecode", jumps="off")
    with pytest.warns(aj.NotFiniteWarning):
        aj.record(aj.sqrt, {"x": 0}).compile().run()


def test_check(kernel):
    check = kernel.tape.check(paths=20_000, backend="bytecode", seed=1)
    assert check and [greek.input for greek in check.greeks] == list(INPUTS)
    assert check.greeks[0].bumped == pytest.approx(ndtr(0.1), abs=0.02)
    assert "bytecode" in check.html() and "bytecode" in set(check.to_frame()["check"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"inputs": {"sopt": 1}}, "did you mean 'spot'"),
        ({"inputs": {"spot": "101"}}, "must be a number"),
        ({"inputs": {"spot": np.nan}}, "finite"),
        ({"paths": 1.5}, "whole number"),
        ({"seed": -1}, "whole number"),
        ({"sampler": "halton"}, "one of"),
    ],
)
def test_bad_options(kernel, options, message):
    with pytest.raises(aj.InvalidError, match=message):
        kernel.run(**options)


def test_saved_and_pickled_tapes_give_the_same_bits(kernel, tmp_path):
    result = kernel.run(1000)
    kernel.tape.save(tmp_path / "call.tape")
    for tape in aj.load(tmp_path / "call.tape"), pickle.loads(pickle.dumps(kernel.tape)):
        again = tape.compile(backend="bytecode").run(1000)
        assert (tape.hash, again.greeks) == (kernel.tape.hash, result.greeks)
    assert pickle.loads(pickle.dumps(result)).greeks == result.greeks
    words = ["price", "call.tape", "--paths=1000", "--backend=bytecode", "--format=json"]
    program = os.environ["ADJOIN_BUILD"] + "/adjoin"
    report = json.loads(subprocess.check_output([program, *words], cwd=tmp_path))
    assert report["outputs"]["price"]["value"] == result.value


def test_a_labelled_array_loads_in_its_shape():
    tape = aj.load(Path(__file__).parents[1] / "engine" / "version2.tape")
    assert tape.outputs == ["flows"]
    assert tape.inputs["vol"].tolist() == [[0.25, 0.2, 0.15], [0.5, 0.4, 0.3]]
    assert tape.inputs["m"].tolist() == [1, 2, 3, 4]
    result = tape.compile().run(inputs={"vol": [[0, 0, 0], [2, 0, 0]]})
    assert result["flows"].value.tolist() == [2 * 6000, 2 + 3]


def test_parts(kernel):
    job = pickle.loads(pickle.dumps(kernel.job(5000, seed=3)))
    parts = [job.run_part(chunks) for chunks in job.split(3)]
    assert job.merge(parts[::-1]).greeks == kernel.run(5000, seed=3).greeks
    with pytest.raises(aj.InvalidError, match="missing"):
        job.merge(parts[1:])


def test_progress(kernel, capsys):
    fractions = []
    kernel.run(1000, progress=fractions.append, threads=1)
    assert fractions == sorted(fractions) and fractions[-1] == 1
    kernel.run(1000, progress=True)
    assert "%" in capsys.readouterr().err
    with pytest.raises(aj.CancelledError):
        kernel.run(1e15, progress=lambda fraction: False)


def test_another_thread_runs_during_a_run_and_can_interrupt_it(kernel):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        kernel.run(1e15, threads=1)
    signal.signal(signal.SIGINT, previous)
    assert kernel.run(10).run.paths == 10


def test_a_gamma_names_its_method():
    def book(spot, v):
        return {"y": [aj.max(spot * aj.normal(), 1) * v[0] ** 2, spot**2 * v[1]]}

    kernel = aj.record(book, {"spot": 1, "v": [2, 3]}).compile(backend="bytecode")
    result = kernel.run(20_000, gammas=["v[1]", "spot"])
    for it in result, pickle.loads(pickle.dumps(result)):
        assert it.gammas["spot"]["v"].method.tolist() == [["bump", "bump"], ["nested", "nested"]]
        assert it["y[0]"].gammas["v"]["spot"].method.tolist() == ["", "nested"]
        gamma = it["y[1]"].gammas["spot"]["spot"]
        assert (gamma.method, gamma) == ("nested", aj.Estimate(6, 0))
    rows = result.to_frame(methods=True).set_index(["output", "greek", "gamma"])["method"]
    assert (rows["y[0]", "spot", "spot"], rows["y[0]", "spot", ""]) == ("bump", "")
    assert "bump" in repr(result) and "method" not in result.to_frame()


def test_an_unknown_keyword_names_the_function_that_was_called():
    tape = aj.record(lambda x: x, {"x": 1})
    kernel = tape.compile()
    for function, *arguments in [
        (kernel.run,),
        (kernel.samples,),
        (kernel.job,),
        (kernel.map, [1, 2]),
        (tape.compile,),
        (tape.emit,),
        (tape.check,),
        (aj.explain, tape, {"x": 2}),
        (aj.black, 1, 1, 1, 1),
    ]:
        with pytest.raises(
            TypeError, match=rf"\b{function.__name__}\(.*unexpected keyword.*'sead'"
        ):
            function(*arguments, sead=1)
    with pytest.raises(TypeError, match="did you mean 'seed'"):
        kernel.run(sead=1)


def test_a_result_outlives_its_kernel_and_pickles_unread():
    def results():
        kernel = aj.record(lambda x: x * x * aj.normal(), {"x": 3}).compile(backend="bytecode")
        return kernel.run(draws=np.array([1.0, 3.0])), kernel.run(
            9, scenarios=[{"x": 4}]
        ).scenarios[0]

    plain, scenario = results()
    gc.collect()
    for it in plain, pickle.loads(pickle.dumps(plain)), copy.deepcopy(plain):
        assert (it.value, it.greeks["x"].value, it.inputs, it.run.paths) == (18, 12, {"x": 3}, 2)
        assert "price" in repr(it) and pickle.loads(pickle.dumps(it.greeks)) == it["price"].greeks
    assert (scenario.inputs, scenario.run.paths) == ({"x": 4}, 9) and "price" in repr(scenario)
