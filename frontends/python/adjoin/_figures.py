"""Greeks and gammas. Only those that are not always 0 are stored, so a book takes little room."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._labelled import with_labels
from ._labels import Axes
from ._layout import Layout, plain
from ._library import Pointer

Numbers = NDArray[np.float64]  # whose last axis is a value and its error
Places = NDArray[np.int64]
Methods = dict[tuple[int, int], str]  # by output and column; the rest are "nested"


@dataclass(frozen=True)
class Estimate:
    """A mean and its standard error: floats, or for an array input or output, arrays."""

    value: Any
    error: Any

    @staticmethod
    def _from_c(estimate: Pointer) -> Estimate:
        return Estimate(estimate.value, estimate.error)


@dataclass(frozen=True, eq=False)
class Gamma(Estimate):
    """It equals an `Estimate` of the same figures."""

    method: Any
    """Either "nested" or "bump", or an array of those that is shaped like `value`."""

    def __eq__(self, other: object) -> bool:
        return Estimate(self.value, self.error) == (
            Estimate(other.value, other.error) if isinstance(other, Gamma) else other
        )

    __hash__ = Estimate.__hash__


def estimate(numbers: Numbers, labels: Axes) -> Estimate:
    return Estimate(*(with_labels(plain(numbers[..., k]), labels) for k in (0, 1)))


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


def places_of(keys: Sequence[tuple[int, ...]], *axes: Axis) -> Places:
    """In the flattened array. Each key is an output, and then an input for each axis."""
    places, *inputs = np.array(keys, np.int64).reshape(-1, 1 + len(axes)).T
    for axis, numbers in zip(axes, inputs, strict=True):
        places = places * len(axis.chosen) + axis.columns[numbers]
    return np.asarray(places)


@dataclass(frozen=True)
class SparseArray:
    """Estimates by output and then by one or two axes of inputs."""

    shape: tuple[int, ...]
    places: Places
    """Of the stored estimates in the flattened array, in order."""
    numbers: Numbers
    absent: Numbers
    """For each output, what every other estimate is."""

    @classmethod
    def from_dense(cls, dense: Numbers) -> SparseArray:
        numbers = dense.reshape(-1, 2)
        return cls(dense.shape[:-1], np.arange(len(numbers)), numbers, np.zeros((len(dense), 2)))

    def take(self, *indices: Places) -> Numbers:
        """Every combination of the indices. One of -1 gives NaN."""
        places, is_missing = np.zeros((), np.int64), np.zeros((), bool)
        for index, length in zip(indices, self.shape, strict=True):
            places = np.add.outer(places * length, index)
            is_missing = np.logical_or.outer(is_missing, index < 0)
        outputs = indices[0].reshape(indices[0].shape + (1,) * (places.ndim - indices[0].ndim))
        taken = np.broadcast_to(self.absent[outputs], (*places.shape, 2))
        if len(self.places):
            nearest = np.minimum(np.searchsorted(self.places, places), len(self.places) - 1)
            is_stored = self.places[nearest] == places
            taken = np.where(is_stored[..., None], self.numbers[nearest], taken)
        return np.where(is_missing[..., None], np.nan, taken)

    def of_output(self, output: int, sparse: bool) -> Iterator[tuple[list[int], list[float]]]:
        """Each estimate, with its place along the axes of inputs."""
        axes = self.shape[1:]
        size = int(np.prod(axes))
        if sparse:
            stored = slice(*np.searchsorted(self.places, [output * size, (output + 1) * size]))
            places, numbers = self.places[stored] - output * size, self.numbers[stored]
        else:
            places = np.arange(size)
            numbers = self.take(np.array(output), *map(np.arange, axes)).reshape(-1, 2)
        if size:
            indices = np.transpose(np.unravel_index(places, axes))
            yield from zip(indices.tolist(), numbers.tolist(), strict=True)


class Figures(Mapping[str, Any]):
    """Estimates by input, or for gammas, Figures by input. An element, "vol[1]", is a key too.

    An array's axes follow those of the output. Elements that were not asked for are NaN.
    """

    _labels: Axes | None = None  # as version 0.1.0 pickled it
    _methods: Methods | None = None

    def __init__(
        self,
        stored: SparseArray,
        indices: tuple[Places, ...],
        labels: Axes | None,
        *axes: Axis,
        methods: Methods | None = None,
    ) -> None:
        self._stored = stored
        self._indices = indices  # the outputs, and any inputs chosen so far
        self._labels = labels  # of those
        self._axes = axes
        self._methods = methods  # of gammas

    def __setstate__(self, state: dict[str, Any]) -> None:
        if (dense := state.pop("_numbers", None)) is not None:  # as version 0.1.0 pickled it
            split = dense.ndim - 1 - len(state["_axes"])
            rows = np.arange(np.prod(dense.shape[:split], dtype=int)).reshape(dense.shape[:split])
            stored = SparseArray.from_dense(dense.reshape(rows.size, *dense.shape[split:]))
            state |= {"_stored": stored, "_indices": (rows,)}
        self.__dict__.update(state)

    def __getitem__(self, name: str) -> Any:
        axis, *later = self._axes
        columns = np.asarray(axis.columns[axis.inputs.find(name)])
        if columns.size and not (columns >= 0).any():
            raise KeyError(f"no derivative by '{name}' was asked for")
        indices = (*self._indices, columns)
        labels = None if self._labels is None else self._labels + axis.inputs.labels(name)
        if later:
            return Figures(self._stored, indices, labels, *later, methods=self._methods)
        found = estimate(self._stored.take(*indices), labels or ())
        if self._methods is None:
            return found
        return Gamma(found.value, found.error, with_labels(self._method(*indices), labels or ()))

    def _method(self, outputs: Places, by: Places, inputs: Places) -> Any:
        """Shaped as `take` would be. An element that was not asked for has ""."""
        methods = self._methods or {}
        pairs = product(outputs.ravel().tolist(), by.ravel().tolist())
        found = [methods.get(pair, "nested") if pair[1] >= 0 else "" for pair in pairs]
        if not outputs.shape + by.shape + inputs.shape:
            return found[0]
        return np.repeat(found, inputs.size).reshape(outputs.shape + by.shape + inputs.shape)

    def __iter__(self) -> Iterator[str]:
        return iter(self._axes[0].groups)

    def __len__(self) -> int:
        return len(self._axes[0].groups)

    def __repr__(self) -> str:
        return repr(dict(self))
