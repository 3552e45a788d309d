"""The keywords of compiling and running, and their C structs."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from ._draws import own_draws
from ._layout import Inputs, Layout, number
from ._library import Arena, FilePath, Pointer, callback, choice, ffi, lib, whole
from ._result import JUMP_MODES, PRECISIONS, SAMPLERS
from .errors import InvalidError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._tape import Tape

Names = str | Iterable[str]
Progress = bool | Callable[[float], object]


class CompileOptions(TypedDict, total=False):
    backend: str
    greeks: Names | None
    greeks_of: Names | None
    precision: Literal["fp64", "fp32"]
    mode: Literal["auto", "reverse", "tangent"]
    jumps: Literal["auto", "off"]
    device: int
    hoist: bool


class _Sampling(TypedDict, total=False):
    seed: int
    threads: int
    sampler: Literal["philox", "antithetic", "sobol"]
    factors: int | Literal["auto"]
    training_paths: float


class RunOptions(_Sampling, total=False):
    inputs: Inputs | None


class PathOptions(_Sampling, total=False):
    draws: ArrayLike | FilePath | None
    target_error: float | None


class RunAndPathOptions(RunOptions, PathOptions): ...


class CompileAndRunOptions(CompileOptions, RunOptions): ...


def listed(names: Names, layout: Layout) -> list[str]:
    return [layout.spelt(name) for name in ([names] if isinstance(names, str) else names)]


def compile_options(
    arena: Arena,
    tape: Tape,
    paths: float,
    backend: str = "auto",
    greeks: Names | None = None,
    greeks_of: Names | None = None,
    precision: str = "fp64",
    mode: str = "auto",
    jumps: str = "auto",
    device: int = 0,
    hoist: bool = True,
) -> Pointer:
    names = [] if greeks is None else listed(greeks, tape._inputs)
    outputs = [] if greeks_of is None else listed(greeks_of, tape._outputs)
    return arena.options(
        "aj_compile_options",
        backend=arena.string(backend),
        paths=whole("paths", paths),
        greeks=ffi.NULL if greeks is None else arena.strings(names),
        greek_count=len(names),
        greeks_of=ffi.NULL if greeks_of is None else arena.strings(outputs),
        greeks_of_count=len(outputs),
        precision=choice("precision", precision, PRECISIONS),
        mode=choice("mode", mode, ("auto", "reverse", "tangent")),
        jumps=choice("jumps", jumps, JUMP_MODES),
        device=whole("device", device, bits=31),
        no_hoist=not hoist,
    )


def bindings(arena: Arena, flat: Mapping[str, float]) -> tuple[Pointer, int]:
    rows = [(arena.string(name), value) for name, value in flat.items()]
    return arena.array("aj_binding", rows), len(rows)


def _target(error: float | None) -> float:
    if error is not None and not number("target_error", error) > 0:
        raise InvalidError(f"target_error must be a positive number, not {error!r}")
    return error or 0.0


def run_options(
    arena: Arena,
    tape: Tape,
    paths: float | None,
    seed: int = 42,
    inputs: Inputs | None = None,
    threads: int = 0,
    sampler: str = "philox",
    factors: int | Literal["auto"] = 1,
    training_paths: float = 0,
    draws: ArrayLike | FilePath | None = None,
    target_error: float | None = None,
) -> Pointer:
    bound, count = bindings(arena, tape._bound(inputs))
    usual_paths = lib.AJ_USUAL_CAP if target_error else 100_000
    run = arena.options(
        "aj_run_options",
        paths=usual_paths if paths is None else whole("paths", paths),
        seed=whole("seed", seed),
        threads=whole("threads", threads, bits=31),
        sampler=choice("sampler", sampler, SAMPLERS),
        factors=lib.AJ_AUTO_FACTORS if factors == "auto" else whole("factors", factors, bits=31),
        training_paths=whole("training_paths", training_paths),
        inputs=bound,
        input_count=count,
        target_error=_target(target_error),
    )
    if draws is not None:
        run.draws, rows, run.draw_columns = own_draws(arena, draws)
        if paths is not None and run.paths > rows and not target_error:
            raise InvalidError(f"{run.paths} paths need as many rows of draws, not {rows}")
        run.draw_rows = rows if paths is None else min(run.paths, rows)
    return run


def compile_and_run_options(
    arena: Arena, tape: Tape, paths: float, options: CompileAndRunOptions
) -> tuple[Pointer, Pointer]:
    running: Any = {k: v for k, v in options.items() if k in RunOptions.__annotations__}
    compiling: Any = {k: v for k, v in options.items() if k not in running}
    return compile_options(arena, tape, paths, **compiling), run_options(
        arena, tape, paths, **running
    )


class _Bar:
    def __init__(self) -> None:
        self._drawn = 0.0

    def __call__(self, fraction: float) -> None:
        if time.monotonic() - self._drawn > 0.1:
            self._drawn = time.monotonic()
            bar = "#" * int(30 * fraction)
            print(f"\r[{bar:30}] {fraction:4.0%}", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._drawn:
            print("\r" + " " * 37, end="\r", file=sys.stderr, flush=True)


@callback("aj_progress")
def _report(fraction: float, data: Pointer) -> bool:
    return not data or ffi.from_handle(data)(fraction) is not False


@contextmanager
def watched(options: Pointer, progress: Progress) -> Iterator[None]:
    """Python handles Ctrl-C only as its main thread runs, which a progress report lets it do."""
    bar = _Bar()
    handle = ffi.new_handle(bar if progress is True else progress) if progress else ffi.NULL
    if progress or threading.current_thread() is threading.main_thread():
        options.progress, options.progress_data = _report, handle
    try:
        yield
    finally:
        bar.erase()
