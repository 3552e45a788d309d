"""Results, which pickle as plain data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, count, groupby, takewhile
from math import isfinite
from operator import itemgetter
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from ._figures import (
    Axis,
    Estimate,
    Figures,
    Methods,
    Numbers,
    Places,
    SparseArray,
    estimate,
    places_of,
)
from ._labels import Labels
from ._layout import Layout
from ._library import Pointer, call, each, ffi, lib, text
from ._solve import Solve, read_solve
from ._table import Table, frame_of
from ._warnings import read_warnings
from .errors import AdjoinWarning, InvalidError

if TYPE_CHECKING:
    import pandas

PRECISIONS = ("fp64", "fp32")
SAMPLERS = ("philox", "antithetic", "sobol")
JUMP_MODES = ("auto", "off")
BASE = int(ffi.cast("size_t", -1))  # AJ_BASE
NOT_FOUND = BASE  # AJ_NOT_FOUND
_MOST_INPUT_COLUMNS = 8
_ESTIMATES, _DOUBLES = ffi.typeof("aj_estimate[]"), ffi.typeof("double *")
_READ_WHEN_ASKED = ("run", "inputs", "solves", "_input_values", "_values", "_greeks", "_roundoff")
_NOT_PICKLED = ("_c", "_risk", "_kernels_greeks", "_estimates", "_is_number")


def _sparse_inputs(function: Pointer, handle: Pointer, output: int) -> Iterator[int]:
    """What aj_kernel_sparse_greek or aj_risk_sparse_gamma lists for an output."""
    return takewhile(NOT_FOUND.__ne__, (function(handle, output, index) for index in count()))


def _read(estimates: list[Pointer]) -> Numbers:
    return np.array([(e.value, e.error) for e in estimates], float).reshape(-1, 2)


@dataclass(frozen=True)
class RunRecord:
    """What it takes to repeat a run."""

    version: str
    tape: str
    backend: str
    device: str
    compiler: str
    precision: str
    sampler: str
    factors: int
    paths: int
    seed: int
    threads: int
    compile_seconds: float
    run_seconds: float
    jumps: str = "auto"
    arcs: int = 0
    """Behind the jump terms of the Greeks, or 0 if they have none."""
    training_paths: int = 0
    """Behind the fits, or 0 if there are none."""
    passed_over: str = ""
    """Why "auto" left out a GPU that the job was long enough for."""


@dataclass(frozen=True)
class Greeks:
    """Which Greeks a kernel has."""

    by: Axis
    of: list[bool]
    """For each output, whether it has any."""
    sparse: list[tuple[int, int]]
    """The output and input of each that is not always 0."""

    @cached_property
    def places(self) -> Places:
        return places_of(self.sparse, self.by)

    @cached_property
    def of_only_number(self) -> dict[str, int]:
        """Each input's place among a result's estimates, if there is one output."""
        names = self.by.inputs.names
        return {names[i]: n for n, (_, i) in enumerate(self.sparse, len(self.of))}

    def absent(self, values: Numbers) -> Numbers:
        """For each of these estimates of the outputs, that of every Greek which is not stored."""
        absent = np.zeros_like(values)
        absent[np.isnan(values[..., 1]), 1] = np.nan  # one path gives no error
        absent[..., np.logical_not(self.of), :] = np.nan
        return absent

    @classmethod
    def of_kernel(cls, kernel: Pointer, inputs: Layout, outputs: Layout) -> Greeks:
        about, every = lib.aj_kernel_about(kernel), range(len(outputs.names))
        sparse = [
            (o, i) for o in every for i in _sparse_inputs(lib.aj_kernel_sparse_greek, kernel, o)
        ]
        by = Axis(inputs, [about.greeks[g] for g in range(about.greek_count)])
        return cls(by, [bool(lib.aj_kernel_has_greeks(kernel, o)) for o in every], sparse)


@dataclass(frozen=True)
class Output(Estimate):
    """An output's value and error, and its derivatives: `greeks[input]`, `gammas[by][input]`."""

    greeks: Figures
    gammas: Figures = field(repr=False)
    change: Estimate = field(repr=False)
    """From the base run, with the error of that difference. It is 0 but in a scenario."""


@dataclass(frozen=True)
class Grid(Estimate):
    """An output over a run's ladders. Each is an axis, labelled by its rungs."""

    change: Estimate = field(repr=False)
    """From the base run."""


def _rungs_of(risk: Pointer, inputs: Layout) -> tuple[Labels, ...]:
    about, axes = lib.aj_risk_about(risk), []
    stride = about.scenario_count
    for a in range(about.grid_count):
        ladder, is_levels = about.grid[a].ladder, about.grid[a].move == lib.AJ_MOVE_TO
        stride //= ladder.count
        element = int(inputs.find(text(ladder.input))) if is_levels else NOT_FOUND
        rungs = (lib.aj_risk_rung(risk, r * stride, a) for r in range(ladder.count))
        axes.append(Labels(inputs.shown(element, rung) for rung in rungs))
    return tuple(axes)


def _methods_in(state: dict[str, Any]) -> dict[tuple[int, int], str]:
    outputs, inputs = state["_outputs"].names, state["_by"].inputs.names
    named = state["gamma_methods"].items()
    return {(outputs.index(output), inputs.index(name)): it for (output, name), it in named}


class Result(Table):
    """The outputs by name. With just one, the result has that one's `value`, `greeks` and so on."""

    label = ""
    _rungs: tuple[Labels, ...] = ()
    _moved: Sequence[int] = ()
    _is_number = False  # whether `_estimates` holds one number and its Greeks; a pickle has none
    _risk: tuple[Pointer, int] | None = None  # that owns the library's result, and its place there

    def __init__(self, result: Pointer, outputs: Layout, greeks: Greeks) -> None:
        """A loop of small reruns reads few figures, so all else is read when it is asked for."""
        self._c, self._outputs, self._kernels_greeks = result, outputs, greeks
        self._by, self._has_greeks = greeks.by, greeks.of
        count = len(greeks.of)
        self._estimates = start = ffi.new(_ESTIMATES, count + len(greeks.sparse))
        lib.aj_result_estimates(result, start, start + count)
        self._is_number = outputs.is_one_number and greeks.of[0]
        self.warnings = self._read_warnings(lib.aj_result_warning, result)
        """What the run found, beside the kernel's warnings. The base's cover the scenarios too."""
        self.scenarios: list[Result] = []
        self._methods: dict[tuple[int, int], str] = {}  # by output and input

    def _read_warnings(self, function: Pointer, handle: Pointer) -> list[AdjoinWarning]:
        if not function(handle, 0):
            return []
        return read_warnings(each(function, handle), self._by.inputs.names, self._outputs.names)

    @cached_property
    def run(self) -> RunRecord:
        return run_record(lib.aj_result_about(self._c))

    @cached_property
    def inputs(self) -> dict[str, Any]:
        return self._by.inputs.gather(np.array(self._input_values, float))

    @cached_property
    def solves(self) -> tuple[Solve, ...]:
        return tuple(map(read_solve, each(lib.aj_result_solve, self._c)))

    @cached_property
    def _input_values(self) -> list[float]:
        return list(ffi.unpack(lib.aj_result_about(self._c).inputs, len(self._by.inputs.names)))

    def _copied(self, part: slice) -> Numbers:
        return np.frombuffer(ffi.buffer(self._estimates)).reshape(-1, 2)[part].copy()

    @cached_property
    def _values(self) -> Numbers:
        return self._copied(slice(len(self._has_greeks)))

    @cached_property
    def _changes(self) -> Numbers:
        return np.zeros_like(self._values)

    @cached_property
    def _again(self) -> Axis:
        return Axis(self._by.inputs, [])

    @cached_property
    def _greeks(self) -> SparseArray:
        greeks, shape = self._kernels_greeks, (len(self._values), len(self._by.chosen))
        slopes = self._copied(slice(len(self._values), None))
        return SparseArray(shape, greeks.places, slopes, greeks.absent(self._values))

    @cached_property
    def _gammas(self) -> SparseArray:
        (rows, columns), greeks = self._greeks.shape, self._greeks
        return SparseArray((rows, 0, columns), greeks.places[:0], greeks.numbers[:0], greeks.absent)

    @cached_property
    def _roundoff(self) -> set[tuple[str, str, str]]:
        """Output, Greek and gamma of each figure that is only rounding."""
        if self._risk:
            found = call(lib.aj_risk_roundoff, *self._risk, free=lib.aj_roundoff_free)
        else:
            found = call(lib.aj_result_roundoff, self._c, free=lib.aj_roundoff_free)
        outputs, inputs = self._outputs.names, self._by.inputs.names
        return {
            (outputs[it.output], inputs[it.input], "" if it.by == NOT_FOUND else inputs[it.by])
            for it in each(lib.aj_roundoff_at, found)
        }

    def _read_gammas(self, risk: Pointer, at: int, greeks: Greeks) -> None:
        about = lib.aj_risk_about(risk)
        self._again = Axis(self._by.inputs, ffi.unpack(about.gammas, about.gamma_count))
        keys = []
        for o, own in groupby(greeks.sparse, itemgetter(0)):
            inputs = [i for _, i in own]
            for by in _sparse_inputs(lib.aj_risk_sparse_gamma, risk, o):
                self._methods[o, by] = text(lib.aj_risk_gamma_method(risk, o, by))
                keys += [
                    (o, by, i) for i in inputs if not lib.aj_risk_gamma_is_zero(risk, o, by, i)
                ]
        shape = (len(greeks.of), about.gamma_count, len(self._by.chosen))
        found = _read([lib.aj_risk_gamma(risk, at, *key) for key in keys])
        places = places_of(keys, self._again, self._by)
        self._gammas = SparseArray(shape, places, found, self._greeks.absent)

    @classmethod
    def _from_risk(cls, risk: Pointer, outputs: Layout, greeks: Greeks, at: int = BASE) -> Result:
        self = cls(lib.aj_risk_result(risk, at), outputs, greeks)
        self._risk, about = (risk, at), lib.aj_risk_about(risk)
        if about.gamma_count:
            self._read_gammas(risk, at, greeks)
        if at == BASE:
            self.warnings = self._read_warnings(lib.aj_risk_warning, risk)
            self._rungs = _rungs_of(risk, self._by.inputs)
            self._moved = [about.moved[m] for m in range(about.moved_count)]
            scenarios = range(about.scenario_count)
            self.scenarios = [cls._from_risk(risk, outputs, greeks, s) for s in scenarios]
        else:
            self.label = text(lib.aj_risk_label(risk, at)) or str(at)
            self._changes = _read([lib.aj_risk_change(risk, at, o) for o in range(len(greeks.of))])
        return self

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), **{name: getattr(self, name) for name in _READ_WHEN_ASKED}}
        return {name: it for name, it in state.items() if name not in _NOT_PICKLED}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if isinstance(state["_greeks"], np.ndarray):  # as version 0.1.0 pickled it
            state |= {name: SparseArray.from_dense(state[name]) for name in ("_greeks", "_gammas")}
            state |= {"_has_greeks": [True] * len(state["_values"]), "_roundoff": set()}
            state = {"warnings": [], "solves": (), "_methods": _methods_in(state), **state}
        self.__dict__.update(state)

    @cached_property
    def _methods_by_column(self) -> Methods:
        return {(o, int(self._again.columns[by])): it for (o, by), it in self._methods.items()}

    @cached_property
    def gamma_methods(self) -> dict[tuple[str, str], str]:
        """By output and input, "nested" or "bump"."""
        return {
            (output, name): self._methods.get((o, by), "nested")
            for o, output in compress(enumerate(self._outputs.names), self._has_greeks)
            for by, name in zip(self._again.chosen, self._again.names, strict=True)
        }

    def __getitem__(self, name: str) -> Output:
        rows, labels = self._outputs.find(name), self._outputs.labels(name)
        own, change = estimate(self._values[rows], labels), estimate(self._changes[rows], labels)
        by, again = self._by, self._again
        if rows.size and not any(self._has_greeks[row] for row in rows.flat):
            by = again = Axis(by.inputs, [])
        greeks = Figures(self._greeks, (rows,), labels, by)
        gammas = Figures(self._gammas, (rows,), labels, again, by, methods=self._methods_by_column)
        return Output(own.value, own.error, greeks, gammas, change)

    def __iter__(self) -> Iterator[str]:
        return iter(self._outputs.groups)

    @cached_property
    def _only(self) -> Output:
        return self[self._outputs.only_name()]

    def grid(self, output: str | None = None) -> Grid:
        """An output over the rungs of the run's ladders. Its own axes come last."""
        if not self._rungs:
            raise InvalidError("this is not the result of a run with a ladder")
        name = self._outputs.only_name() if output is None else output
        rows, labels = self._outputs.find(name), self._rungs + self._outputs.labels(name)
        shape = (*map(len, self._rungs), *rows.shape, 2)
        own = estimate(np.reshape([it._values[rows] for it in self.scenarios], shape), labels)
        change = estimate(np.reshape([it._changes[rows] for it in self.scenarios], shape), labels)
        return Grid(own.value, own.error, change)

    @property
    def value(self) -> Any:
        return self._estimates[0].value if self._is_number else self._only.value

    @property
    def error(self) -> Any:
        return self._estimates[0].error if self._is_number else self._only.error

    @property
    def greeks(self) -> Figures:
        return _GreeksOfNumber(self) if self._is_number else self._only.greeks

    @property
    def gammas(self) -> Figures:
        return self._only.gammas

    @property
    def change(self) -> Estimate:
        return self._only.change

    def _is_finite(self) -> bool:
        numbers = ffi.unpack(ffi.cast(_DOUBLES, self._estimates), 2 * len(self._estimates))
        if not all(map(isfinite, numbers[::2])):
            return False
        if not self._risk:
            return True
        own = bool(np.isfinite(self._gammas.numbers[:, 0]).all())
        return own and all(scenario._is_finite() for scenario in self.scenarios)

    def _figures(self, sparse: bool) -> Iterator[tuple[str, str, str, list[float], list[float]]]:
        """Output, Greek, gamma, the estimate, and its change, which only a value has."""
        names, no_change = self._by.names, [np.nan, np.nan]
        for o, output in enumerate(self._outputs.names):
            yield output, "", "", self._values[o].tolist(), self._changes[o].tolist()
            if not self._has_greeks[o]:
                continue
            for (greek,), numbers in self._greeks.of_output(o, sparse):
                yield output, names[greek], "", numbers, no_change
            for (by, greek), numbers in self._gammas.of_output(o, sparse):
                yield output, names[greek], self._again.names[by], numbers, no_change

    def _table(self, sparse: bool, is_exact: bool, methods: bool) -> Iterator[tuple[object, ...]]:
        def row(scenario: list[object], figure: tuple[Any, ...]) -> tuple[object, ...]:
            output, greek, by, numbers, change = figure
            own = (output, greek, *([by] if self._again.names else []), *numbers)
            cells = (*scenario, *own, *change) if self.scenarios else own
            if not methods or not self._again.names:
                return cells
            return (
                *cells,
                "method" if figure is titles else self.gamma_methods.get((output, by), ""),
            )

        moved = [] if sparse and len(self._moved) > _MOST_INPUT_COLUMNS else self._moved
        titles = ("output", "greek", "gamma", ["value", "error"], ["change", "change_error"])
        yield row(["scenario", *(self._by.inputs.names[m] for m in moved)], titles)
        for result in [self, *self.scenarios]:
            scenario = [
                result.label,
                *(self._by.inputs.shown(m, result._input_values[m]) for m in moved),
            ]
            for figure in result._figures(sparse):
                is_zero = not is_exact and figure[:3] in result._roundoff
                yield row(scenario, (*figure[:3], [0.0, 0.0], figure[4]) if is_zero else figure)

    def _rows(self) -> Iterator[tuple[object, ...]]:
        return self._table(sparse=True, is_exact=False, methods=True)

    def to_frame(self, sparse: bool = False, methods: bool = False) -> pandas.DataFrame:
        """Every row, at full precision. It needs pandas.

        `sparse` leaves out Greeks and gammas that are always 0, and the columns of the scenarios'
        inputs if there are more than eight. `methods` adds a column for that of each gamma.
        """
        return frame_of(self._table(sparse, is_exact=True, methods=methods))

    def _caption(self) -> str:
        run = self.run
        arcs = f", {run.arcs} arcs for jumps" if run.arcs else ""
        jumps = ", jumps off" if run.jumps == "off" else arcs
        draws = "your own draws" if run.sampler == "draws" else f"{run.sampler}, seed {run.seed}"
        return f"{run.paths} paths{jumps}, {draws}; {run.backend} in {run.precision}"


class _GreeksOfNumber(Figures):
    """`result.greeks` with no arrays, which take longer to make than a small rerun does."""

    def __init__(self, result: Result) -> None:
        self._result, self._axes = result, (result._by,)

    def __getitem__(self, name: str) -> Any:
        result = self._result
        if place := result._kernels_greeks.of_only_number.get(name):
            return Estimate._from_c(result._estimates[place])
        return result._only.greeks[name]

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return itemgetter(0), ((self._result._only.greeks,),)


def tape_hash(tape: Pointer) -> str:
    digits = ffi.new("char[33]")  # AJ_HASH_SIZE
    lib.aj_tape_hash(tape, digits)
    return text(digits)


def run_record(about: Pointer) -> RunRecord:
    kernel = lib.aj_kernel_about(about.kernel)
    return RunRecord(
        version=text(lib.aj_version()),
        tape=tape_hash(kernel.tape),
        backend=text(kernel.backend),
        device=text(kernel.device),
        compiler=text(kernel.compiler),
        passed_over=text(kernel.passed_over),
        precision=PRECISIONS[kernel.precision],
        sampler="draws" if about.has_own_draws else SAMPLERS[about.sampler],
        factors=about.factors,
        paths=about.paths,
        seed=about.seed,
        threads=about.threads,
        compile_seconds=kernel.compile_seconds,
        run_seconds=about.run_seconds,
        jumps=JUMP_MODES[kernel.jumps],
        arcs=about.arcs,
        training_paths=about.training_paths,
    )
