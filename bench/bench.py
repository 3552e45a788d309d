"""Adjoin's benchmarks. docs/performance.md has their current figures.

A machine's speed drifts, so contenders take turns, and a ratio is the median of its rounds'.
"""

from __future__ import annotations

import argparse
import functools
import itertools
import os
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import contenders as run
import cubins
import noise
import targets
from contenders import Contender

WORKLOADS = ["asian", "heston", "autocall", "libor"]
THIN = ["asian", "heston"]  # which Dr.Jit and the hand-written CUDA have
DRAWS_A_STEP = {"asian": 1, "heston": 2}
LOCAL_VOL_GRIDS = [(100, 20), (10, 10)]  # strikes by expiries
JUMPING = ["hard_autocall", "daily_barrier"]
ALARM_FLAGS = ["--paths 1e5", "--paths 32768 --sampler sobol", "--paths 1e5 --precision fp32"]
EXERCISE_PATHS = 1_000_000
GPUS = ["cuda", "vulkan"]


def row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(title: str, columns: list[str]) -> None:
    print(f"\n{title}\n")
    row(columns)
    row(["---"] + ["--:"] * (len(columns) - 1))


def race(field: dict[str, Contender], rounds: int) -> dict[str, list[float]]:
    laps = [{name: contender() for name, contender in field.items()} for _ in range(rounds)]
    return {name: [lap[name] for lap in laps] for name in field}


def ratio(rates: dict[str, list[float]], top: str, bottom: str) -> str:
    if top not in rates or bottom not in rates:
        return ""
    return f"{statistics.median(a / b for a, b in zip(rates[top], rates[bottom])):.2f}x"


def table_of_race(
    title: str,
    fields: dict[str, dict[str, Contender]],
    ratios: list[tuple[str, str]],
    rounds: int,
) -> None:
    rates = {name: race(field, rounds) for name, field in fields.items()}
    heading(title, ["", *rates])
    for who in dict.fromkeys(who for field in fields.values() for who in field):
        row(
            [who]
            + [
                f"{statistics.median(r[who]) / 1e3:,.1f}" if who in r else ""
                for r in rates.values()
            ]
        )
    for top, bottom in ratios:
        if any(cells := [ratio(r, top, bottom) for r in rates.values()]):
            row([f"{top} / {bottom}", *cells])


@contextmanager
def one_core() -> Iterator[None]:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    yield
    os.sched_setaffinity(0, allowed)


def against_targets(options: argparse.Namespace) -> None:
    heading("Against the targets, on one core", ["measure", "now", "target"])
    with one_core():
        for measure in targets.measure_all(options.rounds):
            row(measure)


def cpu_field(name: str, options: argparse.Namespace) -> dict[str, Contender]:
    field = {b: run.adjoin(name, f"--backend {b}") for b in run.backends() if b not in GPUS}
    field["price alone"] = run.adjoin(name, "--backend simd --greeks none")
    field["simd fp32"] = run.adjoin(name, "--backend simd --precision fp32")
    if name in [*THIN, "libor"]:
        field["by hand"] = run.handwritten(name)
    if name in THIN:
        field["Dr.Jit"] = run.drjit(name)
    if options.jax and name in WORKLOADS:
        field["JAX"] = run.jax(name, "cpu")
    return field


def cpu(options: argparse.Namespace) -> None:
    ratios = [("simd", "Dr.Jit"), ("simd", "by hand"), ("simd", "JAX"), ("price alone", "simd")]
    ratios += [("bytecode", "simd"), ("batched", "simd")]
    with one_core():
        fields = {name: cpu_field(name, options) for name in options.payoffs}
        table_of_race("Thousand paths per second, one core", fields, ratios, options.rounds)


def local_vol_field(strikes: int, expiries: int) -> dict[str, Contender]:
    backends = [b for b in run.backends() if b in ("bytecode", "simd")]
    field = {b: run.local_vol(strikes, expiries, b) for b in backends}
    return field | {"by hand": run.handwritten_local_vol(strikes, expiries)}


def local_vol(options: argparse.Namespace) -> None:
    ratios = [("simd", "by hand"), ("bytecode", "by hand")]
    with one_core():
        fields = {f"{k} by {t}": local_vol_field(k, t) for k, t in LOCAL_VOL_GRIDS}
        title = "Thousand paths per second of local vol with every vega, one core"
        table_of_race(title, fields, ratios, options.rounds)


def jumps(options: argparse.Namespace) -> None:
    columns = ["", "time over --jumps off", "tuned bump", "variance x time over the bump's"]
    heading("Greeks across jumps, on one core of simd", columns)
    with one_core():
        for name, input_name in itertools.product(JUMPING, ["spot", "vol"]):
            share = noise.tuned_share(name, input_name)
            laps = [noise.race(name, input_name, share) for _ in range(options.rounds)]
            cost, variance = map(statistics.median, zip(*laps))
            row([f"{name} by {input_name}", f"{cost:.2f}", f"{share:.2%}", f"{variance:.1f}"])


def alarms(options: argparse.Namespace) -> None:
    heading(f"Runs that warn, of {options.seeds} seeds", ["", *ALARM_FLAGS])
    for sample in sorted((run.ROOT / "samples").glob("*.adj")):
        counts = [
            sum(
                bool(run.price(sample.stem, f"{flags} --backend simd --seed {seed}")["warnings"])
                for seed in range(options.seeds)
            )
            for flags in ALARM_FLAGS
        ]
        row([sample.stem, *map(str, counts)])


def gpu_field(name: str, options: argparse.Namespace) -> dict[str, Contender]:
    field = {b: run.adjoin(name, f"--backend {b}") for b in run.backends() if b in GPUS}
    if "cuda" in field:
        field["cuda fp32"] = run.adjoin(name, "--backend cuda --precision fp32")
        if name in THIN and (by_hand := run.handwritten_cuda(name)):
            field["by hand"] = by_hand
        if options.jax and name in WORKLOADS:
            field["JAX"] = run.jax(name, "cuda")
    return field


def gpu(options: argparse.Namespace) -> None:
    fields = {name: gpu_field(name, options) for name in options.payoffs if name in WORKLOADS}
    if not any(fields.values()):
        print("\nGPU backends: skipped, since none is available")
        return
    ratios = [("cuda", "by hand"), ("cuda", "JAX"), ("vulkan", "cuda"), ("cuda fp32", "cuda")]
    table_of_race("Thousand paths per second, GPU backends", fields, ratios, options.rounds)


def machine_code(_: argparse.Namespace) -> None:
    if not shutil.which("nvcc"):
        print("\nMachine code for sm_90: skipped, since there is no nvcc")
        return
    columns = ["", "registers", "spills in loops", "instructions a step"]
    heading("Machine code for sm_90", [*columns, "by hand: registers", "instructions"])
    for name in WORKLOADS:
        draws = DRAWS_A_STEP.get(name, 0)
        ours = cubins.of_adjoin(name, draws)
        cells = [name, ours.registers, ours.spills_in_loops, "", "", ""]
        if draws:
            theirs = cubins.by_hand(name, draws)
            cells[3:] = [f"{ours.instructions:.0f}", theirs.registers, f"{theirs.instructions:.0f}"]
        row(cells)


def threads(options: argparse.Namespace) -> None:
    cores = len(os.sched_getaffinity(0))
    flags = {f"{n} threads": f"--backend simd --threads {n}" for n in (1, cores)}
    fields = {w: {who: run.adjoin(w, f) for who, f in flags.items()} for w in options.payoffs}
    ratios = [(f"{cores} threads", "1 threads")]
    table_of_race("Thousand paths per second, simd", fields, ratios, options.rounds)


def compile_milliseconds(name: str, flags: str, rounds: int) -> str:
    cold: list[float] = []
    cached: list[float] = []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as cache:
            for times in cold, cached:
                report = run.price(
                    name, f"{flags} --paths 1", ADJOIN_CACHE=cache, MESA_SHADER_CACHE_DIR=cache
                )
                times.append(1e3 * report["run"]["compile_seconds"])
    return f"{statistics.median(cold):.0f} / {statistics.median(cached):.0f}"


def compile_times(options: argparse.Namespace) -> None:
    longer = [("asian", "--set steps=2520"), ("heston", "--set steps=1000")]
    backends = [b for b in run.backends() if b != "scalar"]
    heading("Milliseconds from tape to kernel, cold / cached", ["", *backends])
    for name, flags in [(name, "") for name in options.payoffs] + longer:
        times = [
            compile_milliseconds(name, f"--backend {b} {flags}", min(options.rounds, 3))
            if b not in GPUS or name in WORKLOADS
            else ""
            for b in backends
        ]
        row([f"{name} {flags}".strip(), *times])


def ladder(options: argparse.Namespace) -> None:
    field = {
        "one run": run.adjoin("asian", "--backend simd --threads 1"),
        "ladder": run.adjoin(
            "asian", "--backend simd --threads 1 --ladder spot=80:120:21", check=False
        ),
    }
    cost = ratio(race(field, options.rounds), "one run", "ladder")
    print(f"\nA 21-point ladder on asian costs {cost} one run")


def rerun(_: argparse.Namespace) -> None:
    print("\n" + run.output_of([run.BUILD / "bench_rerun"]), end="")


def python_overhead(_: argparse.Namespace) -> None:
    command = [run.ROOT / ".venv/bin/python", run.ROOT / "bench/python_overhead.py"]
    print("\n" + run.output_of(command, PYTHONPATH=str(run.BUILD / "python")), end="")


def scale(_: argparse.Namespace) -> None:
    jobs = [("book", f"--set trades={n}", 100000) for n in (100, 1000)]
    jobs += [("curve", f"--set steps={n}", 2048) for n in (10000, 100000)]
    jobs += [("asian", f"--set steps={n}", 2048) for n in (25200, 252000)]
    jobs += [("tangle", f"--set statements={n}", 2048) for n in (57000, 570000)]
    heading("Growth, on simd", ["", "nodes", "paths", "cold compile, s", "run, s", "peak MB"])
    for name, setting, paths in jobs:
        flags = f"--backend simd --threads 1 --paths {paths} {setting}"
        with tempfile.TemporaryDirectory() as cache:
            about = run.price(name, flags, ADJOIN_CACHE=cache)["run"]
        run.price(name, f"{flags} --paths 1")  # so that the compiler's own peak is not counted
        times = [f"{about[key]:.2f}" for key in ("compile_seconds", "run_seconds")]
        row(
            [
                f"{name} {setting}",
                f"{about['nodes']:,}",
                f"{paths:,}",
                *times,
                f"{run.cost_of(name, flags).peak_megabytes:.0f}",
            ]
        )


def recording(options: argparse.Namespace) -> None:
    heading("Growth of an array that an op updates", ["", "whole command, CPU s", "peak MB"])
    for dates in (10000, 100000):
        flags = f"--backend bytecode --threads 1 --paths 1 --set dates={dates}"
        costs = [run.cost_of("ledger", flags) for _ in range(options.rounds)]
        seconds, _, peak = map(statistics.median, zip(*costs))
        row([f"ledger, {dates:,} dates", f"{seconds:.2f}", f"{peak:.0f}"])


def books(_: argparse.Namespace) -> None:
    """Times the whole command, since reading the file and printing may be what grows."""
    heading("Growth of books, on bytecode", ["", "trades", "seconds", "MB printed", "peak MB"])
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as scenario:
        shapes = {
            "JSON": "--sparse",
            "JSON, every gamma": "--sparse --gamma all",
            "table, one scenario of every strike": f"--scenarios {scenario.name} --format table",
            "CSV, the same": f"--scenarios {scenario.name} --sparse --format csv",
        }
        for (shape, flags), trades in itertools.product(shapes.items(), (1000, 10000)):
            names = ",".join(f"strike[{t}]" for t in range(trades))
            Path(scenario.name).write_text(f"{names}\n{','.join(['105'] * trades)}\n")
            flags += f" --backend bytecode --threads 1 --paths 1024 --set trades={trades}"
            cost = run.cost_of("book", flags)
            sizes = [f"{it:.1f}" for it in (cost.printed_megabytes, cost.peak_megabytes)]
            row([shape, f"{trades:,}", f"{cost.seconds:.2f}", *sizes])


def sample_book(options: argparse.Namespace) -> None:
    """The trades of samples/book, repeated with other strikes."""
    folder = run.ROOT / "samples" / "book"
    header, *trades = (folder / "trades.csv").read_text().splitlines()
    flags = f"--market {folder}/monday.csv --backend bytecode --threads 1 --sparse"
    heading("The sample book, CPU s", ["Greeks of", "50 trades", "5,000 trades", "ratio"])
    with tempfile.TemporaryDirectory() as scratch:
        large = Path(scratch, "trades.csv")
        rows = [
            f"{name}-{copy},{index},{kind},{float(strike) + copy},{rest}"
            for copy in range(100)
            for name, index, kind, strike, rest in (trade.split(",", 4) for trade in trades)
        ]
        large.write_text("\n".join([header, *rows]))
        for outputs in ("total", "total,value"):
            command = f"{flags} --greeks-of {outputs} --table trades="
            field: dict[str, Contender] = {
                size: functools.partial(run.seconds_of, "book/book", f"{command}{file}")
                for size, file in [("small", folder / "trades.csv"), ("large", large)]
            }
            times = race(field, options.rounds)
            medians = [f"{statistics.median(laps):.2f}" for laps in times.values()]
            row([outputs, *medians, ratio(times, "large", "small")])


def exercise(options: argparse.Namespace) -> None:
    """Whole runs on equal paths, training and errors included."""
    flags = "--threads 1 --backend"
    field = {
        "simd": run.on_paths("across/bermudan_put", f"{flags} simd", EXERCISE_PATHS),
        "bytecode": run.on_paths("across/bermudan_put", f"{flags} bytecode", EXERCISE_PATHS),
        "price alone": run.on_paths(
            "across/bermudan_put", f"{flags} simd --greeks none", EXERCISE_PATHS
        ),
    }
    if options.quantlib:
        field["QuantLib"] = run.quantlib_put(EXERCISE_PATHS)
    ratios = [("simd", "QuantLib"), ("price alone", "QuantLib")]
    with one_core():
        title = "Thousand paths per second of the Bermudan put, one core"
        table_of_race(title, {"put": field}, ratios, options.rounds)


def across(options: argparse.Namespace) -> None:
    heading("Across paths, CPU s on one thread of simd", ["", "first", "second", "ratio"])
    flags = "--backend simd --threads 1"
    profile = f"{flags} --paths 1e6 --set quantiles="
    pairs = {
        "120 means, then 120 quantiles": ("profile", f"{profile}0", f"{profile}1"),
        "the same without Greeks": ("profile", *(f"--greeks none {profile}{q}" for q in "01")),
        "a put with 50 dates, then 500": (
            "across/bermudan_put",
            *(f"{flags} --set dates={dates}" for dates in (50, 500)),
        ),
    }
    for title, (name, first, second) in pairs.items():
        field: dict[str, Contender] = {
            "first": functools.partial(run.seconds_of, name, first),
            "second": functools.partial(run.seconds_of, name, second),
        }
        race(field, 1)  # compiles
        times = race(field, options.rounds)
        medians = [f"{statistics.median(laps):.2f}" for laps in times.values()]
        row([title, *medians, ratio(times, "second", "first")])


def calibration(options: argparse.Namespace) -> None:
    """Each run is a new process, so it solves from the guess."""

    def timed(name: str, key: str) -> Contender:
        return lambda: float(run.price(name, "--threads 1")["run"][key])

    field: dict[str, Contender] = {}
    for name in ("bootstrap", "many_unknowns"):
        field[f"{name}, run"] = timed(name, "run_seconds")
        field[f"{name}, compile"] = timed(name, "compile_seconds")
        field[f"{name}, whole command"] = functools.partial(run.seconds_of, name, "--threads 1")
    if options.quantlib:
        field["bootstrap, QuantLib"] = run.quantlib_bootstrap
    with one_core():
        times = race(field, options.rounds)
    heading("Calibration with risk to every quote, one core", ["", "ms"])
    for name, laps in times.items():
        row([name, f"{1e3 * statistics.median(laps):.3g}"])
    if options.quantlib:
        row(["QuantLib / run", ratio(times, "bootstrap, QuantLib", "bootstrap, run")])


def memory(_: argparse.Namespace) -> None:
    heading("Peak memory, on simd", ["", "paths", "MB"])
    for name, paths in [(name, "1e5") for name in WORKLOADS] + [("heston", "1e8")]:
        run.price(name, "--backend simd --paths 1")
        cost = run.cost_of(name, f"--backend simd --paths {paths}")
        row([name, paths, f"{cost.peak_megabytes:.1f}"])


def main() -> None:
    sections: dict[str, Callable[[argparse.Namespace], None]] = {
        "targets": against_targets,
        "cpu": cpu,
        "local_vol": local_vol,
        "jumps": jumps,
        "alarms": alarms,
        "gpu": gpu,
        "cubins": machine_code,
        "threads": threads,
        "compile": compile_times,
        "recording": recording,
        "exercise": exercise,
        "across": across,
        "calibration": calibration,
        "sample_book": sample_book,
        "python": python_overhead,
    }
    sections |= {"ladder": ladder, "rerun": rerun, "scale": scale, "books": books, "memory": memory}
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}")
    parser.add_argument("--payoffs", nargs="+", default=[*WORKLOADS, "best_of", "tangle"])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seeds", type=int, default=100, help="for the section alarms")
    parser.add_argument("--jax", action="store_true", help="also time the JAX peer")
    parser.add_argument("--quantlib", action="store_true", help="also time QuantLib")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(sections):
        parser.error(f"there is no section named {', '.join(sorted(unknown))}")
    for name in options.sections or ["targets", "cpu", "local_vol", "gpu", "compile"]:
        sections[name](options)


if __name__ == "__main__":
    main()
