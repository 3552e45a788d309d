"""The package as users meet it: its stubs and samples, and `pip install`."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import adjoin as aj

ROOT = Path(__file__).parents[2]


def load(path):
    return runpy.run_path(str(ROOT / path))


def test_the_stubs_match_the_registry():
    script = load("scripts/make_python_stubs.py")
    stubs = (ROOT / "frontends/python/adjoin/standard.pyi").read_text()
    assert stubs == script["stubs"](), script["__doc__"]


def test_the_manual_lists_what_numpy_records():
    script = load("scripts/make_numpy_page.py")
    assert script["PAGE"].read_text() == script["page"](), script["__doc__"]


def test_the_calibration_samples_risk_matches_a_refit():
    sample = load("samples/python/calibration.py")
    quotes = sample["QUOTES"]
    kernel = aj.record(sample["price"], {"vols": quotes}).compile(backend="bytecode")
    result = kernel.run(50_000)
    assert 1e-3 < abs(result.solves[0].worst_residual) < 5e-3
    for quote in [(0, 2), (1, 3)]:
        bump = np.zeros_like(quotes)
        bump[quote] = 1e-3
        up, down = (kernel.run(50_000, inputs={"vols": quotes + it}).value for it in (bump, -bump))
        assert (up - down) / 2e-3 == pytest.approx(result.greeks["vols"].value[quote], rel=0.02)


def test_a_dask_cluster_gives_the_same_bits():
    shared, alone = load("samples/python/dask_cluster.py")["main"](paths=2000)
    assert (shared.value, shared.error, shared.greeks) == (alone.value, alone.error, alone.greeks)


def test_pip_install_brings_the_package_and_the_command(tmp_path):
    launcher = f"cmake.define.CMAKE_C_COMPILER_LAUNCHER={ROOT}/tests/package/reuse-objects"
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-build-isolation",
        "--no-deps",
    ]
    subprocess.run([*pip, "--target", tmp_path, "--config-settings", launcher, ROOT], check=True)

    def call(*words):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
        return subprocess.check_output(words, cwd="/", env=environment, text=True)

    asian = str(ROOT / "samples/asian.adj")
    code = f"import adjoin as aj; print(aj.__file__, aj.load({asian!r}).compile().run(9999).value)"
    file, value = call(sys.executable, "-c", code).rsplit(maxsplit=1)
    report = call(tmp_path / "bin/adjoin", "price", asian, "--paths", "9999", "--format", "json")
    assert Path(file).parent == tmp_path / "adjoin" and Path(file).with_name("py.typed").exists()
    assert float(value) == pytest.approx(json.loads(report)["outputs"]["price"]["value"], 1e-10)
    assert float(value) == pytest.approx(5.3, abs=0.3)
