"""The keywords of compiling and running, and their C structs."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from ._draws import own_draws
from ._layout import Inputs, Layout, number
from ._library import (
    Arena,
    FilePath,
    Pointer,
    c_string,
    callback,
    choice,
    ffi,
    lib,
    suggestion,
    whole,
)
from ._result import JUMP_MODES, PRECISIONS, SAMPLERS
from .errors import InvalidError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._tape import Tape

_BINDINGS = ffi.typeof("aj_binding[]")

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


def check_keywords(function: str, given: Mapping[str, object], known: Any) -> None:
    """Refuse, in the name of the function that the user called, what the TypedDict lacks."""
    for keyword in given:
        if keyword not in known.__optional_keys__:
            hint = suggestion(keyword, known.__optional_keys__)
            raise TypeError(f"{function}() got an unexpected keyword argument '{keyword}'{hint}")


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
    rows = arena.keep([*zip(map(c_string, flat), flat.values(), strict=True)])
    return arena.keep(ffi.new(_BINDINGS, rows)), len(rows)


def _target(error: float) -> float:
    if not number("target_error", error) > 0:
        raise InvalidError(f"target_error must be a positive number, not {error!r}")
    return error


_RUN_OPTIONS = ffi.typeof("aj_run_options *")
_USUAL_RUN = ffi.new(
    _RUN_OPTIONS, {"size": ffi.sizeof("aj_run_options"), "paths": 100_000, "seed": 42, "factors": 1}
)
_SAMPLING: dict[str, Callable[[Any], int]] = {
    "seed": lambda seed: whole("seed", seed),
    "threads": lambda count: whole("threads", count, bits=31),
    "sampler": lambda name: choice("sampler", name, SAMPLERS),
    "factors": lambda n: lib.AJ_AUTO_FACTORS if n == "auto" else whole("factors", n, bits=31),
    "training_paths": lambda count: whole("training_paths", count),
}


def run_options(
    arena: Arena,
    tape: Tape,
    paths: float | None,
    inputs: Inputs | None = None,
    draws: ArrayLike | FilePath | None = None,
    target_error: float | None = None,
    **sampling: Any,
) -> Pointer:
    run = arena.keep(ffi.new(_RUN_OPTIONS, _USUAL_RUN[0]))
    if inputs is not None:
        run.inputs, run.input_count = bindings(arena, tape._bound(inputs))
    if target_error is not None:
        run.target_error, run.paths = _target(target_error), lib.AJ_USUAL_CAP
    if paths is not None:
        run.paths = whole("paths", paths)
    for name, value in sampling.items():
        setattr(run, name, _SAMPLING[name](value))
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


class watched:
    """Python handles Ctrl-C only as its main thread runs, which a progress report lets it do."""

    def __init__(self, options: Pointer, progress: Progress) -> None:
        self._bar = _Bar() if progress is True else None
        if progress:
            options.progress_data = self._handle = ffi.new_handle(self._bar or progress)
        if progress or threading.get_ident() == threading.main_thread().ident:
            options.progress = _report

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.erase()
