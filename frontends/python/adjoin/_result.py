"""Results, copied out of the library so that they are plain data that pickles."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._layout import Layout, plain
from ._library import Pointer, each, ffi, lib, text
from ._table import Table
from ._warnings import read_warnings

PRECISIONS = ("fp64", "fp32")
SAMPLERS = ("philox", "antithetic", "sobol")
JUMP_MODES = ("auto", "off")
BASE = int(ffi.cast("size_t", -1))  # AJ_BASE

Numbers = NDArray[np.float64]  # whose last axis is a value and its error


@dataclass(frozen=True)
class Estimate:
    """A mean and its standard error: floats, or for an array input or output, arrays."""

    value: Any
    error: Any


def _estimate(numbers: Numbers) -> Estimate:
    return Estimate(plain(numbers[..., 0]), plain(numbers[..., 1]))


def _read(estimates: list[Pointer], *shape: int) -> Numbers:
    return np.array([(e.value, e.error) for e in estimates], float).reshape(*shape, 2)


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


class Axis:
    """The inputs that figures were differentiated by, which may be only some of them."""

    def __init__(self, inputs: Layout, chosen: list[int]) -> None:
        self.inputs = inputs
        self.chosen = chosen
        self.names = [inputs.names[number] for number in chosen]
        self.columns = np.full(len(inputs.names), -1)
        self.columns[chosen] = range(len(chosen))

    @cached_property
    def groups(self) -> list[str]:
        groups = self.inputs.groups.items()
        return [name for name, group in groups if (self.columns[group] >= 0).any()]


class Figures(Mapping[str, Any]):
    """Estimates by input, or for gammas, Figures by input. An element, "vol[1]", is a key too.

    An array's axes follow those of the output. Elements that were not asked for are NaN.
    """

    def __init__(self, numbers: Numbers, *axes: Axis) -> None:
        self._numbers = numbers
        self._axes = axes

    def __getitem__(self, name: str) -> Any:
        axis, *later = self._axes
        columns = axis.columns[axis.inputs.find(name)]
        if columns.size and not (columns >= 0).any():
            raise KeyError(f"no derivative by '{name}' was asked for")
        taken = np.take(self._numbers, columns, axis=-1 - len(self._axes))
        unasked = np.reshape(columns < 0, columns.shape + (1,) * len(self._axes))
        taken = np.where(unasked, np.nan, taken)
        return Figures(taken, *later) if later else _estimate(taken)

    def __iter__(self) -> Iterator[str]:
        return iter(self._axes[0].groups)

    def __len__(self) -> int:
        return len(self._axes[0].groups)

    def __repr__(self) -> str:
        return repr(dict(self))


@dataclass(frozen=True)
class Output(Estimate):
    """An output's value and error, and its derivatives: `greeks[input]`, `gammas[by][input]`."""

    greeks: Figures
    gammas: Figures = field(repr=False)
    change: Estimate = field(repr=False)
    """From the base run, with the error of that difference. It is 0 but in a scenario."""


class Result(Table):
    """The outputs by name. With just one, the result has that one's `value`, `greeks` and so on."""

    def __init__(self, result: Pointer, outputs: Layout, greeks: Axis) -> None:
        about = lib.aj_result_about(result)
        self.run = _run_record(about)
        values = ffi.unpack(about.inputs, len(greeks.inputs.names))
        self.inputs = greeks.inputs.gather(np.array(values, float))
        own = each(lib.aj_result_warning, result)
        self.warnings = read_warnings(own, greeks.inputs, outputs)
        """What the run found, beside the kernel's warnings. The base's cover the scenarios too."""
        self.label = ""
        self._input_values: list[float] = values
        self._moved: list[int] = []
        self.scenarios: list[Result] = []
        self.gamma_methods: dict[tuple[str, str], str] = {}
        """By output and input, "nested" or "bump"."""
        self._outputs, self._by, self._again = outputs, greeks, Axis(greeks.inputs, [])
        every = range(len(outputs.names))
        self._values = _read([lib.aj_result_value_at(result, o) for o in every], len(every))
        found = [lib.aj_result_greek_at(result, o, i) for o in every for i in greeks.chosen]
        self._greeks = _read(found, len(every), len(greeks.chosen))
        self._gammas = _read([], len(every), 0, len(greeks.chosen))
        self._changes = np.zeros_like(self._values)

    @classmethod
    def _from_risk(cls, risk: Pointer, outputs: Layout, greeks: Axis, at: int = BASE) -> Result:
        self = cls(lib.aj_risk_result(risk, at), outputs, greeks)
        about, every = lib.aj_risk_about(risk), range(len(outputs.names))
        again = [about.gammas[g] for g in range(about.gamma_count)]
        pairs = [(o, by) for o in every for by in again]
        found = [lib.aj_risk_gamma(risk, at, *pair, i) for pair in pairs for i in greeks.chosen]
        self._again = Axis(greeks.inputs, again)
        self._gammas = _read(found, len(every), len(again), len(greeks.chosen))
        for o, by in pairs:
            method = text(lib.aj_risk_gamma_method(risk, o, by))
            self.gamma_methods[outputs.names[o], greeks.inputs.names[by]] = method
        if at == BASE:
            self.warnings = read_warnings(each(lib.aj_risk_warning, risk), greeks.inputs, outputs)
            self._moved = [about.moved[m] for m in range(about.moved_count)]
            scenarios = range(about.scenario_count)
            self.scenarios = [cls._from_risk(risk, outputs, greeks, s) for s in scenarios]
        else:
            self.label = text(lib.aj_risk_label(risk, at)) or str(at)
            self._changes = _read([lib.aj_risk_change(risk, at, o) for o in every], len(every))
        return self

    def __getitem__(self, name: str) -> Output:
        rows = self._outputs.find(name)
        own = _estimate(self._values[rows])
        greeks = Figures(self._greeks[rows], self._by)
        gammas = Figures(self._gammas[rows], self._again, self._by)
        return Output(own.value, own.error, greeks, gammas, _estimate(self._changes[rows]))

    def __iter__(self) -> Iterator[str]:
        return iter(self._outputs.groups)

    @cached_property
    def _only(self) -> Output:
        if len(names := list(self)) != 1:
            raise AttributeError(
                f"there are several outputs; choose one, as in result[{names[0]!r}]"
            )
        return self[names[0]]

    @property
    def value(self) -> Any:
        return self._only.value

    @property
    def error(self) -> Any:
        return self._only.error

    @property
    def greeks(self) -> Figures:
        return self._only.greeks

    @property
    def gammas(self) -> Figures:
        return self._only.gammas

    @property
    def change(self) -> Estimate:
        return self._only.change

    def _is_finite(self) -> bool:
        own = np.isfinite(self._greeks[..., 0]).all() and np.isfinite(self._gammas[..., 0]).all()
        return bool(own) and all(scenario._is_finite() for scenario in self.scenarios)

    def _figures(self) -> Iterator[tuple[str, str, str, list[float], list[float]]]:
        """Output, Greek, gamma, the estimate, and its change, which only a value has."""
        for o, output in enumerate(self._outputs.names):
            yield output, "", "", self._values[o].tolist(), self._changes[o].tolist()
            for by, row in zip(
                ["", *self._again.names], [self._greeks[o], *self._gammas[o]], strict=True
            ):
                for greek, estimate in zip(self._by.names, row.tolist(), strict=True):
                    yield output, greek, by, estimate, [np.nan, np.nan]

    def _rows(self) -> Iterator[tuple[object, ...]]:
        def row(scenario: list[object], figure: tuple[Any, ...]) -> tuple[object, ...]:
            output, greek, by, estimate, change = figure
            own = (output, greek, *([by] if self._again.names else []), *estimate)
            return (*scenario, *own, *change) if self.scenarios else own

        titles = ("output", "greek", "gamma", ["value", "error"], ["change", "change_error"])
        yield row(["scenario", *(self._by.inputs.names[m] for m in self._moved)], titles)
        for result in [self, *self.scenarios]:
            scenario = [result.label, *(result._input_values[m] for m in self._moved)]
            for figure in result._figures():
                yield row(scenario, figure)

    def _caption(self) -> str:
        run = self.run
        arcs = f", {run.arcs} arcs for jumps" if run.arcs else ""
        jumps = ", jumps off" if run.jumps == "off" else arcs
        return (
            f"{run.paths} paths{jumps}, {run.sampler}, seed {run.seed}; "
            f"{run.backend} in {run.precision}"
        )


def tape_hash(tape: Pointer) -> str:
    digits = ffi.new("char[33]")  # AJ_HASH_SIZE
    lib.aj_tape_hash(tape, digits)
    return text(digits)


def _run_record(about: Pointer) -> RunRecord:
    kernel = lib.aj_kernel_about(about.kernel)
    return RunRecord(
        version=text(lib.aj_version()),
        tape=tape_hash(kernel.tape),
        backend=text(kernel.backend),
        device=text(kernel.device),
        compiler=text(kernel.compiler),
        precision=PRECISIONS[kernel.precision],
        sampler=SAMPLERS[about.sampler],
        factors=about.factors,
        paths=about.paths,
        seed=about.seed,
        threads=about.threads,
        compile_seconds=kernel.compile_seconds,
        run_seconds=about.run_seconds,
        jumps=JUMP_MODES[kernel.jumps],
        arcs=about.arcs,
    )
