"""A run for each row of a matrix of inputs, with arrays in and arrays out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._figures import Estimate, Figures, Numbers, SparseArray, estimate
from ._labels import Labels, labels_of, split
from ._layout import Layout, numbers
from ._library import Pointer, each, ffi, lib
from ._result import BASE, Greeks, run_record
from ._warnings import read_warnings
from .errors import InvalidError

_Matrix = tuple[NDArray[np.float64], Labels | None]  # with the labels of its rows


def _from_array(rows: Any, inputs: Layout) -> _Matrix:
    array, axes = split("inputs", rows)
    count = len(inputs.names)
    if array.ndim == 1 and count == 1:
        array = array[:, None]
    if array.ndim != 2 or array.shape[1] != count:
        raise InvalidError(
            f"the matrix has the shape {array.shape}, and needs a column for each of the {count} "
            "inputs; to give only some, use a dict or a DataFrame"
        )
    return np.ascontiguousarray(numbers("inputs", array)), axes[0] if axes else None


def _common_labels(columns: list[Any]) -> Labels | None:
    found = [axes[0] for axes in map(labels_of, columns) if axes and axes[0]]
    if any(labels != found[0] for labels in found[1:]):
        raise InvalidError("the inputs' rows have different labels; join them in a DataFrame first")
    return found[0] if found else None


def _from_columns(given: Any, inputs: Layout, base: Sequence[float]) -> _Matrix:
    columns = [(column, *inputs.column(name, column)) for name, column in given.items()]
    with_rows = [column for column, elements, values in columns if values.ndim > elements.ndim]
    if len(lengths := {len(column) for column in with_rows}) > 1:
        raise InvalidError(f"the inputs have different numbers of rows: {sorted(lengths)}")
    matrix = np.tile(np.array(base, float), (max(lengths, default=0), 1))
    for _, elements, values in columns:
        matrix[:, elements] = values
    return matrix, _common_labels(with_rows)


def matrix_of(given: Any, inputs: Layout, base: Sequence[float]) -> _Matrix:
    """With every input in each row. Those that are not given are as in `base`."""
    has_names = hasattr(given, "columns") or isinstance(given, Mapping)
    matrix, labels = _from_columns(given, inputs, base) if has_names else _from_array(given, inputs)
    if not matrix.size:
        raise InvalidError("there are no rows of inputs")
    return matrix, labels


@dataclass(frozen=True)
class MappedOutput(Estimate):
    """An output's values and errors by row, and likewise its `greeks[input]`."""

    greeks: Figures


class Mapped(Mapping[str, MappedOutput]):
    """The outputs by name. With just one, this has that one's `value`, `error` and `greeks`."""

    def __init__(self, risk: Pointer, rows: Labels | None, outputs: Layout, greeks: Greeks) -> None:
        self.run = run_record(lib.aj_result_about(lib.aj_risk_result(risk, BASE)))
        found = each(lib.aj_risk_warning, risk)
        self.warnings = read_warnings(found, greeks.by.inputs.names, outputs.names)
        """Their messages call each row a scenario."""
        self._rows, self._outputs, self._by = rows, outputs, greeks.by
        count = lib.aj_risk_about(risk).scenario_count
        self._values = np.empty((count, len(outputs.names), 2))
        slopes = np.empty((count, len(greeks.sparse), 2))
        lib.aj_risk_estimates(risk, *(_as_estimates(it) for it in (self._values, slopes)))
        self._greeks = _stacked(self._values, slopes, greeks)

    def __getitem__(self, name: str) -> MappedOutput:
        elements, labels = self._outputs.find(name), (self._rows, *self._outputs.labels(name))
        own = estimate(self._values[:, elements], labels)
        count, outputs, _ = self._values.shape
        stacked = np.add.outer(np.arange(count) * outputs, elements)
        return MappedOutput(
            own.value, own.error, Figures(self._greeks, (stacked,), labels, self._by)
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self._outputs.groups)

    def __len__(self) -> int:
        return len(self._outputs.groups)

    def __repr__(self) -> str:
        return f"<adjoin.Mapped {', '.join(self)}, for {len(self._values)} rows>"

    @property
    def value(self) -> Any:
        return self[self._outputs.only_name()].value

    @property
    def error(self) -> Any:
        return self[self._outputs.only_name()].error

    @property
    def greeks(self) -> Figures:
        return self[self._outputs.only_name()].greeks

    def _is_finite(self) -> bool:
        return bool(np.isfinite(self._greeks.numbers[:, 0]).all())


def _as_estimates(array: Numbers) -> Pointer:
    return ffi.from_buffer("aj_estimate[]", array)


def _stacked(values: Numbers, slopes: Numbers, greeks: Greeks) -> SparseArray:
    """The Greeks as those of one run, whose outputs are each row's in turn."""
    count, outputs, _ = values.shape
    inputs = len(greeks.by.chosen)
    places = np.add.outer(np.arange(count) * outputs * inputs, greeks.places).ravel()
    absent = greeks.absent(values).reshape(-1, 2)
    return SparseArray((count * outputs, inputs), places, slopes.reshape(-1, 2), absent)
