"""Compiled tapes, and their runs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import TYPE_CHECKING, Any, TypeVar

from ._layout import Inputs, number
from ._library import (
    Arena,
    FilePath,
    Pointer,
    call,
    call_for_bytes,
    each,
    encode,
    ffi,
    lib,
    text,
    warn,
    whole,
)
from ._mapped import Mapped, matrix_of
from ._market import DATE_ORDER, DateOrder, new_market
from ._options import (
    CompileOptions,
    Names,
    PathOptions,
    Progress,
    RunAndPathOptions,
    bindings,
    check_keywords,
    compile_options,
    listed,
    run_options,
    watched,
)
from ._print import show_path
from ._result import Greeks, Result
from ._samples import Samples
from ._warnings import read_warnings
from .errors import NotFiniteWarning

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from pandas import DataFrame
    from typing_extensions import Unpack

    from ._tape import Tape

    Scenarios = Iterable[Inputs] | Mapping[str, Inputs] | DataFrame | FilePath
    Ladder = tuple[str, Any, Any, int]


@dataclass(frozen=True)
class Backend:
    name: str
    available: bool
    detail: str
    """What it would run on, or why it cannot run."""


def backends(device: int = 0) -> list[Backend]:
    """What runs here, and why not."""
    probes = {text(name): lib.aj_backend_probe(name, device) for name in each(lib.aj_backend_name)}
    return [Backend(name, bool(it.available), text(it.detail)) for name, it in probes.items()]


def release_devices() -> None:
    """Give back the GPU contexts and buffers that are kept between runs."""
    lib.aj_release_devices()


_NO_GAMMAS = ()
_Found = TypeVar("_Found", Result, Mapped)


def _vetted(result: _Found) -> _Found:
    warn(*result.warnings)
    if not result._is_finite():
        warn(NotFiniteWarning("a Greek or gamma is not finite, and is NaN in the result"))
    return result


def _ladders(given: Any) -> list[Ladder]:
    is_grid = isinstance(given, list | tuple) and not isinstance(given[0], str)
    ladders = list(given) if is_grid else [given]
    if not all(isinstance(it, list | tuple) and len(it) == 4 for it in ladders):
        raise TypeError("a ladder is (input, from, to, count), and a grid is a list of them")
    return ladders


class Kernel:
    """From `Tape.compile`. Threads may run one at once, and unpickling compiles it again."""

    def __init__(self, tape: Tape, paths: float, options: CompileOptions) -> None:
        arena = Arena()
        wanted = compile_options(arena, tape, paths, **options)
        self._c = call(lib.aj_compile, tape._c, wanted, free=lib.aj_kernel_free)
        self.tape = tape
        self.backend = text(lib.aj_kernel_about(self._c).backend)
        found = each(lib.aj_kernel_warning, self._c)
        self.warnings = read_warnings(found, tape._inputs.names, tape._outputs.names)
        self._greeks = Greeks.of_kernel(self._c, tape._inputs, tape._outputs)
        self._options = {**options, "backend": self.backend, "greeks": self._greeks.by.names}
        if options.get("greeks_of") is not None:
            self._options["greeks_of"] = list(compress(tape._outputs.names, self._greeks.of))

    def _announced(self) -> Kernel:
        warn(*self.warnings)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernel, (self.tape, 1, self._options)

    def __repr__(self) -> str:
        return f"<adjoin.Kernel on {self.backend}, of {self.tape!r}>"

    def run(
        self,
        paths: float | None = None,
        *,
        gammas: Names = _NO_GAMMAS,
        scenarios: Scenarios | None = None,
        ladder: Ladder | Sequence[Ladder] | None = None,
        dates: DateOrder | None = None,
        print_path: int = 0,
        progress: Progress = False,
        **options: Unpack[RunAndPathOptions],
    ) -> Result:
        """Price with every Greek. It releases the GIL, and stops at Ctrl-C.

        `paths` is 100,000 unless given. With `draws`, an array or a file that has a row for each
        path, it is all the rows. With `target_error` it is a cap, of 1e9 unless given.

        `gammas` names inputs by which to differentiate every Greek again. `scenarios` reruns on
        the same draws: a list of inputs, a dict of them by label, a DataFrame with a row for each,
        or a CSV file, whose dates are in the order `dates`. So does `ladder=(input, from, to,
        count)`, and a list of ladders makes a grid. In all of these, and in `inputs`, a name such
        as "spot*" or "vol+" is a shift. `progress` is True for a bar, or a function of the fraction
        done, which may return False to cancel. `print_path` is the path that a `print` shows.
        """
        check_keywords("Kernel.run", options, RunAndPathOptions)
        arena, outputs = Arena(), self.tape._outputs
        run = run_options(arena, self.tape, paths, **options)
        if gammas is _NO_GAMMAS and scenarios is None and ladder is None:
            show_path(self.tape._c, run, print_path)
            with watched(run, progress):
                result = call(lib.aj_run, self._c, run, free=lib.aj_result_free)
            return _vetted(Result(result, outputs, self._greeks))
        request = self._risk_options(arena, run, gammas, ladder)
        if isinstance(scenarios, str | os.PathLike):
            rows = self._read_scenarios(arena, scenarios, run, dates)
        else:
            rows = self._scenarios(arena, scenarios, options.get("inputs"))
        if rows:
            request.scenarios, request.scenario_count = arena.array("aj_scenario", rows), len(rows)
        show_path(self.tape._c, run, print_path)
        return _vetted(Result._from_risk(self._run_risk(request, progress), outputs, self._greeks))

    def _risk_options(self, arena: Arena, run: Pointer, gammas: Names, ladder: Any) -> Pointer:
        request, by = arena.options("aj_risk_options", run=run), listed(gammas, self.tape._inputs)
        request.gammas, request.gamma_count = arena.strings(by), len(by)
        if ladder:
            axes = [self._grid_axis(arena, it) for it in _ladders(ladder)]
            request.grid, request.grid_count = arena.array("aj_grid_axis", axes), len(axes)
        return request

    def _run_risk(self, request: Pointer, progress: Progress) -> Pointer:
        with watched(request.run, progress):
            return call(lib.aj_risk_run, self._c, request, free=lib.aj_risk_free)

    def samples(
        self,
        paths: float | None = None,
        *,
        progress: Progress = False,
        **options: Unpack[RunAndPathOptions],
    ) -> Samples:
        """Each output on each path of such a run: `samples["price"]` has a row for each path."""
        check_keywords("Kernel.samples", options, RunAndPathOptions)
        arena = Arena()
        run = run_options(arena, self.tape, paths, **options)
        with watched(run, progress):
            return Samples(self._c, run, self.tape._outputs)

    def map(
        self,
        inputs: ArrayLike | Mapping[str, Any] | DataFrame,
        paths: float | None = None,
        *,
        progress: Progress = False,
        **options: Unpack[PathOptions],
    ) -> Mapped:
        """Rerun for each row, on the same draws. Every figure gains a first axis, of the rows.

        `inputs` is a matrix with a column for each element of `tape.inputs`, in order. Or it is a
        DataFrame or a dict that names some inputs, each with rows or with one value for all rows.
        """
        check_keywords("Kernel.map", options, PathOptions)
        arena, tape = Arena(), self.tape
        matrix, labels = matrix_of(inputs, tape._inputs, tape._values)
        run = run_options(arena, tape, paths, **options)
        request = arena.options("aj_risk_options", run=run, matrix_rows=len(matrix))
        request.matrix = arena.keep(ffi.from_buffer("double[]", matrix))
        return _vetted(
            Mapped(self._run_risk(request, progress), labels, tape._outputs, self._greeks)
        )

    def _grid_axis(self, arena: Arena, ladder: Ladder) -> Pointer:
        key, *ends, count = ladder
        name, move = self.tape._inputs.move_of(key)
        read = self.tape._inputs.level if move == lib.AJ_MOVE_TO else number
        first, last = (read(name, end) for end in ends)
        return (arena.string(name), first, last, whole("a ladder's count", count)), move

    def _read_scenarios(
        self, arena: Arena, path: FilePath, run: Pointer, dates: DateOrder | None
    ) -> list[Pointer]:
        tape, market = self.tape, new_market({lib.AJ_MARKET_DATE_ORDER: DATE_ORDER}, dates)
        source = (market, encode(path), tape._c, run.inputs, run.input_count)
        file = call(lib.aj_market_read_scenarios_at, *source, free=lib.aj_bindings_free)
        columns = lib.aj_bindings_columns(arena.keep(file))
        doubts = each(lib.aj_bindings_warning, file)
        warn(*read_warnings(doubts, tape._inputs.names, tape._outputs.names))
        rows = enumerate(each(lib.aj_bindings_row, file))
        return [(lib.aj_bindings_label(file, r), row, columns) for r, row in rows]

    def _scenarios(self, arena: Arena, scenarios: Any, inputs: Inputs | None) -> list[Pointer]:
        if scenarios is None:
            return []
        layout, base = self.tape._inputs, self.tape._values_with(inputs)
        return [
            (arena.string(str(label)), *bindings(arena, layout.flatten(moved, base)))
            for label, moved in self._labelled(scenarios)
        ]

    def _labelled(self, scenarios: Any) -> list[tuple[object, Any]]:
        if hasattr(scenarios, "iterrows"):
            has_labels = "scenario" in scenarios and "scenario" not in self.tape._inputs.groups
            return list((scenarios.set_index("scenario") if has_labels else scenarios).iterrows())
        rows = list(scenarios.items() if isinstance(scenarios, Mapping) else enumerate(scenarios))
        if not all(hasattr(inputs, "items") for _, inputs in rows):
            raise TypeError("each scenario is a dict of inputs; for columns, use a DataFrame")
        return rows

    def job(self, paths: float | None = None, **options: Unpack[RunAndPathOptions]) -> Job:
        """The same run as `run`, to be done in parts."""
        check_keywords("Kernel.job", options, RunAndPathOptions)
        return Job(self, paths, options)


@dataclass(frozen=True)
class Job:
    """A run that processes or machines can share. It pickles, and its parts are bytes."""

    kernel: Kernel
    paths: float | None
    options: RunAndPathOptions

    def _to_c(self, arena: Arena) -> Pointer:
        return run_options(arena, self.kernel.tape, self.paths, **self.options)

    def split(self, count: int) -> list[range]:
        """The job's chunks, as `count` even ranges."""
        arena = Arena()
        chunks = call(lib.aj_count_chunks, self.kernel._c, self._to_c(arena))
        return [range(*ends) for ends in pairwise(chunks * k // count for k in range(count + 1))]

    def run_part(self, chunks: range, progress: Progress = False) -> bytes:
        if chunks.step != 1:
            raise ValueError("a part is a range of consecutive chunks")
        arena = Arena()
        run = self._to_c(arena)
        with watched(run, progress):
            return call_for_bytes(lib.aj_run_part, self.kernel._c, run, chunks.start, chunks.stop)

    def merge(self, parts: Iterable[bytes]) -> Result:
        """The bits of one whole run. Overlapping, missing or foreign parts are refused."""
        arena, kernel = Arena(), self.kernel
        views = [(arena.keep(ffi.from_buffer(part)), len(part)) for part in parts]
        given = (kernel._c, self._to_c(arena), arena.array("aj_part", views), len(views))
        result = call(lib.aj_merge_parts, *given, free=lib.aj_result_free)
        return _vetted(Result(result, kernel.tape._outputs, kernel._greeks))
