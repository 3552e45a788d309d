"""The engine in WebAssembly, against the native build."""

import json

import pytest
from browser import ROOT, SITE, compressed_size, sample, site_files

SAMPLES = (SITE / "samples/index.txt").read_text().split()
# A Greek whose terms cancel, as some of cva's do, is their rounding alone: under a unit in the last
# place of the largest figure. Two native backends share no digit of it either.
CANCELLED = 2**-52
FUNCTIONS = """
input x = 0.3
z = x * normal()
output y = [sin(z), cos(z), atan(z), log(abs(z)), exp(9 * z), sqrt(max(z, 0)), min(z, x)]
"""


def figures(report):
    for name, output in report["outputs"].items():
        yield name, output
        for by, greek in output["greeks"].items():
            yield f"{name}/{by}", greek


def assert_agree(engine, native, script, *flags):
    """The contract of docs/numerics.md."""
    flags = ("--format=json", "--paths=4096", *flags)
    here, there = (json.loads(run("price", script, *flags)["out"]) for run in (engine, native))
    found, expected = dict(figures(here)), dict(figures(there))
    assert list(found) == list(expected)
    cancelled = CANCELLED * max(abs(figure["value"]) for figure in expected.values())
    for name, figure in expected.items():
        if 0 < abs(figure["value"]) < cancelled:
            assert abs(found[name]["value"]) < cancelled, name
            continue
        allowed = 1e-10 * (abs(figure["value"]) + figure["error"])
        assert abs(found[name]["value"] - figure["value"]) <= allowed, name
        assert abs(found[name]["error"] - figure["error"]) <= allowed, name
    assert here["warnings"] == there["warnings"]


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_agrees_with_a_native_run(engine, native, name):
    assert_agree(engine, native, sample(name), "--backend=bytecode")


@pytest.mark.parametrize("backend", ["scalar", "batched", "bytecode"])
@pytest.mark.parametrize("sampler", ["philox", "antithetic", "sobol"])
def test_each_backend_and_sampler_agrees(engine, native, backend, sampler):
    for script in FUNCTIONS, sample("phoenix"):
        assert_agree(engine, native, script, f"--backend={backend}", f"--sampler={sampler}")


def test_the_standard_ops_pass_over_their_domains(engine, native):
    here = json.loads(engine("ops", "", "--format=json")["out"])
    there = json.loads(native("ops", "", "--format=json", "--backend=bytecode")["out"])
    assert here["passed"] and here["backends"] == ["batched", "bytecode"]
    for key in "name", "nodes", "verdict":
        assert [op[key] for op in here["ops"]] == [op[key] for op in there["ops"]]


@pytest.mark.parametrize("backend", ["bytecode", "cuda", "vulkan"])
def test_generated_code_is_the_native_build_s(engine, native, backend):
    words = ("emit", sample("local_vol"), f"--backend={backend}")
    assert engine(*words)["out"] == native(*words)["out"]


@pytest.mark.parametrize(
    ("script", "flags", "cause"),
    [
        (FUNCTIONS, ["--backend=simd"], "cannot run a C compiler"),
        (FUNCTIONS, ["--backend=cuda"], "cannot reach a GPU"),
        (FUNCTIONS, ["--backend=vulkan"], "cannot reach a GPU"),
        (FUNCTIONS, ["--market=monday.csv"], "reads no CSV or JSON files"),
        ("solve x = 1 {\n match x * x == 2\n}\noutput y = x", [], "solve needs MINPACK"),
        ((ROOT / "samples/across/bermudan_put.adj").read_text(), [], "need MINPACK"),
    ],
    ids=["simd", "cuda", "vulkan", "market", "solve", "exercise"],
)
def test_what_is_left_out_says_so(engine, script, flags, cause):
    assert cause in engine("price", script, "--paths=1000", *flags)["failure"]


def test_a_limit_holds_where_32_bits_would_wrap(engine):
    script = "input x = fill(65536, 1)\noutput y = x * normal()"
    assert "has a limit" in engine("price", script, "--backend=scalar")["failure"]


def test_the_site_is_under_a_megabyte_compressed():
    assert SITE / "engine.wasm" in site_files()
    assert compressed_size() < 1e6
