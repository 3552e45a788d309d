"""The programs that the benchmark times. Each is checked against known figures first."""

from __future__ import annotations

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("ADJOIN_BUILD", ROOT / "build"))
PROGRAM = BUILD / "adjoin"
RELEASE = BUILD / "release" / "build" / "adjoin"
BASELINES = ROOT / "bench" / "baselines"
EXPECTED = json.loads((ROOT / "tests" / "acceptance" / "expected.json").read_text())
SECONDS_PER_RUN = 0.3

Report = dict[str, Any]
Contender = Callable[[], float]
"""Runs once, and returns paths per second."""


def script(name: str) -> str:
    own = ROOT / "bench" / "payoffs" / f"{name}.adj"
    return str(own if own.exists() else ROOT / "samples" / f"{name}.adj")


def output_of(command: Sequence[str | Path], **environment: str) -> str:
    done = subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, **environment}
    )
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def price_command(name: str, flags: str, program: Path = PROGRAM) -> list[str | Path]:
    return [program, "price", script(name), "--format", "json", *flags.split()]


def price(name: str, flags: str, **environment: str) -> Report:
    report: Report = json.loads(output_of(price_command(name, flags), **environment))
    return report


class Cost(NamedTuple):
    seconds: float
    """Of the processor."""
    printed_megabytes: float
    peak_megabytes: float


def cost_of(name: str, flags: str, program: Path = PROGRAM, **environment: str) -> Cost:
    """Through time(1), since a child of this process would start with this process's peak."""
    with tempfile.NamedTemporaryFile("r") as usage:
        command = price_command(name, flags, program)
        out = output_of(["time", "-f", "%U %S %M", "-o", usage.name, *command], **environment)
        user, system, kilobytes = map(float, usage.read().split())
    return Cost(user + system, len(out) / 2**20, kilobytes / 1024)


def seconds_of(name: str, flags: str) -> float:
    return cost_of(name, flags).seconds


def backends() -> list[str]:
    listed = json.loads(output_of([PROGRAM, "backends", "--format", "json"]))
    return [backend["name"] for backend in listed["backends"] if backend["available"]]


def figures(output: Report) -> dict[str, float]:
    greeks = {name: greek["value"] for name, greek in output.get("greeks", {}).items()}
    return {"": output["value"], **greeks}


def require_close(who: str, got: float, want: float, relative: float, absolute: float) -> None:
    if not math.isclose(got, want, rel_tol=relative, abs_tol=absolute):
        sys.exit(f"{who} gives {got}, not {want}")


def check_adjoin(name: str, flags: str) -> None:
    """Against the independent reference where there is one, and otherwise the oracle."""
    paths = f"--paths {EXPECTED[name]['paths'] if name in EXPECTED else 64}"
    want = EXPECTED.get(name) or next(
        iter(price(name, f"--backend scalar {paths}")["outputs"].values())
    )
    got = next(iter(price(name, f"{flags} {paths}")["outputs"].values()))
    relative, absolute = (1e-2, 1e-2) if "fp32" in flags else (1e-8, 1e-9)
    for key, value in figures(got).items():
        require_close(f"{name} {flags} {key}", value, figures(want)[key], relative, absolute)


def check_netting(flags: str) -> None:
    """Against figures by quadrature."""
    got = price("netting", flags)["outputs"]["price"]
    wanted = [(got, 0.201407), (got["greeks"]["vol"], 30.350), (got["greeks"]["hazard"], 9.2115)]
    for figure, want in wanted:
        require_close("netting", figure["value"], want, 0, 4 * figure["error"])


def adjoin(name: str, flags: str, check: bool = True) -> Contender:
    def rate(paths: int) -> float:
        return float(paths / price(name, f"{flags} --paths {paths}")["run"]["run_seconds"])

    if check:
        check_adjoin(name, flags)
    paths = 1024
    while (speed := rate(paths)) * SECONDS_PER_RUN > 4 * paths:
        paths *= 8
    paths = max(int(speed * SECONDS_PER_RUN), 1024)
    if "--backend scalar" not in flags and "--backend vulkan" not in flags:
        paths = max(paths, 16384)  # below this, chunks are narrower than a block
    return lambda: rate(paths)


def on_paths(name: str, flags: str, paths: int) -> Contender:
    return lambda: float(paths / price(name, f"{flags} --paths {paths}")["run"]["run_seconds"])


def quantlib_put(paths: int) -> Contender:
    def rate() -> float:
        peer = BASELINES / "quantlib_put.py"
        value, seconds = map(float, output_of([sys.executable, peer, str(paths)]).split())
        require_close("QuantLib's put", value, 4.478, 0.01, 0)
        return paths / seconds

    return rate


def quantlib_bootstrap() -> float:
    """Its seconds, once its figures are seen to be Adjoin's."""
    peer = BASELINES / "quantlib_bootstrap.py"
    seconds, *got = map(float, output_of([sys.executable, peer]).split())
    want = figures(price("bootstrap", "")["outputs"]["price"])
    for value, (key, wanted) in zip(got, want.items(), strict=True):
        require_close(f"QuantLib's bootstrap {key}", value, wanted, 1e-4, 1e-3)
    return seconds


def built(compiler: str, source: str, flags: str) -> Path:
    program = BUILD / source.replace(".", "-")
    if not program.exists() or program.stat().st_mtime < (BASELINES / source).stat().st_mtime:
        output_of([compiler, BASELINES / source, "-o", program, *flags.split()])
    return program


def built_for_this_cpu(source: str, flags: str) -> Path:
    wide = " -mprefer-vector-width=512" if os.uname().machine == "x86_64" else ""
    return built("cc", source, f"-O3 -march=native{wide} {flags} -lm")


def handwritten(name: str) -> Contender:
    program = built_for_this_cpu("handwritten.c", "-fno-math-errno")
    want = figures(price(name, "--backend scalar --paths 4096")["outputs"]["price"])
    got = output_of([program, name, "4096"]).split()[3:]
    for value, (key, wanted) in zip(got, want.items()):
        require_close(f"handwritten {name} {key}", float(value), wanted, 1e-8, 1e-9)
    return lambda: float(output_of([program, name, "40000"]).split()[1])


def local_vol_by_hand(strikes: int, expiries: int, paths: int) -> Report:
    """-ffast-math is what lets the compiler call glibc's vector exp and log."""
    program = built_for_this_cpu("local_vol.c", "-ffast-math -fopenmp-simd")
    report: Report = json.loads(output_of([program, str(strikes), str(expiries), str(paths)]))
    return report


def local_vol_flags(strikes: int, expiries: int, backend: str) -> str:
    return f"--backend {backend} --set strikes={strikes} --set expiries={expiries}"


def check_local_vol(strikes: int, expiries: int, backend: str) -> None:
    """The price and every Greek, against the hand-written adjoint on the same draws."""
    paths = 1024
    flags = f"{local_vol_flags(strikes, expiries, backend)} --paths {paths}"
    got = figures(price("local_vol_grid", flags)["outputs"]["price"])
    want = local_vol_by_hand(strikes, expiries, paths)["values"]
    want[""] = want.pop("price")
    for key in got.keys() | want.keys():
        require_close(f"local_vol_grid {flags} {key}", got[key], want[key], 1e-8, 1e-9)


def local_vol(strikes: int, expiries: int, backend: str) -> Contender:
    check_local_vol(strikes, expiries, backend)
    return adjoin("local_vol_grid", local_vol_flags(strikes, expiries, backend), check=False)


def handwritten_local_vol(strikes: int, expiries: int) -> Contender:
    paths = 1 << 17
    return lambda: float(paths / local_vol_by_hand(strikes, expiries, paths)["cpu_seconds"])


def handwritten_cuda(name: str) -> Contender | None:
    """The faster of its tangent and adjoint forms. It prints the payoff undiscounted."""
    if not shutil.which("nvcc"):
        return None
    program = built("nvcc", "handwritten.cu", "-O3 -arch=native")

    def rows(paths: int) -> list[list[str]]:
        lines = output_of([program, str(paths)]).splitlines()
        return [line.split() for line in lines if line.startswith(name)]

    want = price(name, "--backend scalar --paths 4096")["outputs"]["price"]["value"]
    for row in rows(4096):
        require_close(f"handwritten.cu {name}", float(row[4]) * math.exp(-0.03), want, 1e-8, 0)
    return lambda: max(float(row[2]) for row in rows(1 << 25))


def require_price(who: str, name: str, value: float, paths: float) -> None:
    """A peer has draws of its own, so its price is checked to five standard errors."""
    known = EXPECTED[name]
    error = known["error"] * math.sqrt(1 + known["paths"] / paths)
    require_close(f"{who} {name}", value, known["value"], 0, 5 * error)


def drjit(name: str) -> Contender:
    """In the form, and with the draws, that it is fastest in."""
    mode, draws = {"asian": ("loop-tangent", "pcg"), "heston": ("loop-adjoint", "builtin")}[name]
    command = [sys.executable, str(BASELINES / "drjit_peer.py"), name, "262144"]

    def rate() -> float:
        report = json.loads(output_of([*command, "--mode", mode, "--draws", draws]))
        require_price("Dr.Jit", name, report["values"]["price"], report["paths"])
        return float(report["paths_per_cpu_second"])

    return rate


def jax(name: str, platform: str) -> Contender:
    """A process that keeps its fastest form compiled."""
    peer = subprocess.Popen(
        [sys.executable, BASELINES / "jax_peer.py", "--serve", name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, "JAX_PLATFORMS": platform},
    )

    def rate() -> float:
        assert peer.stdin and peer.stdout
        print(file=peer.stdin, flush=True)
        speed, value, paths = map(float, peer.stdout.readline().split())
        require_price("JAX", name, value, paths)
        return speed

    rate()
    return rate
