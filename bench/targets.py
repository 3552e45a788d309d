"""The measures that Adjoin's speed is judged by, each beside its target. All are on one core."""

from __future__ import annotations

import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import contenders as run
from contenders import Contender

NETTING = "--paths 8192 --threads 1"
AUTO_PATHS = [4096, 131072, 4194304]
LONGEST_SECONDS = 8  # `auto` is not tried on more paths than take about this long


class Measure(NamedTuple):
    name: str
    figure: str
    target: str


def median_ratio(top: Contender, bottom: Contender, rounds: int) -> float:
    return statistics.median(top() / bottom() for _ in range(rounds))


def cold_cost(name: str, flags: str, program: Path = run.PROGRAM) -> run.Cost:
    with tempfile.TemporaryDirectory() as cache:
        return run.cost_of(name, flags, program, ADJOIN_CACHE=cache)


def netting(rounds: int) -> Iterator[Measure]:
    def seconds(flags: str = "", program: Path = run.PROGRAM) -> Contender:
        return lambda: cold_cost("netting", f"{NETTING} {flags}", program).seconds

    run.check_netting(NETTING)
    speed = "skipped, with no git history"
    if run.RELEASE.exists():
        speed = f"{median_ratio(seconds(program=run.RELEASE), seconds(), rounds):.2f}"
    yield Measure("`netting`, cold, speed over commit be5be66", speed, "4")
    yield Measure(
        "its peak memory, MB", f"{cold_cost('netting', NETTING).peak_megabytes:.0f}", "300"
    )
    growth = median_ratio(seconds("--set swaps=2000"), seconds(), 1)
    yield Measure("time for 2,000 swaps over 200", f"{growth:.1f}", "about 10")


def cost_of_greeks(rounds: int) -> Iterator[Measure]:
    for name, flags, paths, target in [
        ("netting", "", 8192, "3.5"),
        ("libor", "--backend simd", 65536, "2.0"),
    ]:
        alone, whole = (run.on_paths(name, f"{flags} {it}", paths) for it in ("--greeks none", ""))
        cost = median_ratio(alone, whole, rounds)
        yield Measure(f"`{name}`, time for all Greeks over the price alone", f"{cost:.2f}", target)


def peers(rounds: int) -> Iterator[Measure]:
    rivals: list[tuple[str, str, Callable[[str], Contender], str]] = [
        ("asian", "hand-written", run.handwritten, "1.7"),
        ("heston", "hand-written", run.handwritten, "1.7"),
        ("asian", "Dr.Jit", run.drjit, "2.5"),
        ("heston", "Dr.Jit", run.drjit, "2.5"),
        ("libor", "hand-written", run.handwritten, "1.0"),
    ]
    for name, who, rival, target in rivals:
        speed = median_ratio(run.adjoin(name, "--backend simd"), rival(name), rounds)
        yield Measure(f"`{name}`, speed over {who}", f"{speed:.2f}", target)


def cold_seconds(name: str, backend: str, paths: int) -> float:
    with tempfile.TemporaryDirectory() as cache:
        about = run.price(name, f"--backend {backend} --paths {paths} --sparse", ADJOIN_CACHE=cache)
    return float(about["run"]["compile_seconds"] + about["run"]["run_seconds"])


def auto_over_best(name: str) -> Iterator[tuple[float, str]]:
    """A job of under 20 ms counts as that long, since its time is mostly noise."""
    for paths in AUTO_PATHS:
        auto, *named = (
            max(cold_seconds(name, it, paths), 0.02) for it in ("auto", "bytecode", "simd")
        )
        yield auto / min(named), f"`{name}` at {paths:,} paths"
        if 32 * named[0] > LONGEST_SECONDS:
            return


def auto(_: int) -> Iterator[Measure]:
    samples = run.ROOT / "samples"
    scripts = [*samples.glob("*.adj"), *samples.glob("across/*.adj")]
    names = [str(path.relative_to(samples).with_suffix("")) for path in scripts]
    names += [path.stem for path in (run.ROOT / "bench" / "payoffs").glob("*.adj")]
    worst, where = max(found for name in names for found in auto_over_best(name))
    yield Measure(
        "`auto`, cold, worst time over the better backend's", f"{worst:.2f}, on {where}", "1.5"
    )


def sobol(rounds: int) -> Iterator[Measure]:
    samplers = (
        run.on_paths("asian", f"--backend simd --sampler {it}", 1 << 19)
        for it in ("philox", "sobol")
    )
    cost = median_ratio(next(samplers), next(samplers), rounds)
    yield Measure("`asian`, time under Sobol over Philox", f"{cost:.2f}", "1.3")


def measure_all(rounds: int) -> Iterator[Measure]:
    for measures in (netting, cost_of_greeks, peers, auto, sobol):
        yield from measures(rounds)
