"""The labels of an array's axes: from pandas and dicts, and to and from the library."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._data import as_date, format_number, is_number, objects, parse
from ._library import Arena, Pointer, ffi, lib, text
from .errors import InvalidError


def _spells_a_number(string: str) -> bool:
    """As the header "90" does. "007" may well be the name of a trade."""
    try:
        number = float(string)
    except ValueError:
        return False
    return math.isfinite(number) and format_number(number) == string


def _kind_of_text(label: str) -> int:
    if parse("aj_date", label) is not None:
        return int(lib.AJ_DATE_LABEL)
    if parse("aj_tenor", label) is not None:
        return int(lib.AJ_TENOR_LABEL)
    return int(lib.AJ_NUMBER_LABEL if _spells_a_number(label) else lib.AJ_TEXT_LABEL)


def _spelling(label: Any) -> str:
    """The label as it stands in a name. It is empty if the library cannot hold it."""
    if isinstance(label, str):
        return "" if "\0" in label else label
    if is_number(label):
        return format_number(float(label)) if math.isfinite(label) else ""
    return str(as_date(label) or "")


def _canonical(label: object) -> object:
    """Equal for a date and its timestamp, for 90 and "90", and for "12M" and "1Y"."""
    spelt = _spelling(label)
    if (tenor := parse("aj_tenor", spelt)) is not None:
        return 12 * tenor.years + tenor.months, 7 * tenor.weeks + tenor.days
    return spelt or label


class Labels(tuple[Any, ...]):
    """Those of one axis."""

    @cached_property
    def canonical(self) -> list[object]:
        return [_canonical(label) for label in self]

    @cached_property
    def _positions(self) -> dict[object, int]:
        return {key: position for position, key in enumerate(self.canonical)}

    @property
    def are_distinct(self) -> bool:
        return len(self._positions) == len(self)

    @cached_property
    def are_positions(self) -> bool:
        """As pandas numbers what has no labels."""
        return all(type(label) is int and label == n for n, label in enumerate(self))

    @cached_property
    def pass_for_positions(self) -> bool:
        """Whether "x[1]" would name one element by its label, and another by its position."""
        return any(self._positions.get(str(n), n) != n for n in range(len(self)))

    def position(self, label: object) -> int:
        if not self.are_distinct:
            raise KeyError(f"some label is there twice, so {label!r} cannot be looked up")
        if (position := self._positions.get(_canonical(label))) is None:
            raise KeyError(f"there is no label {as_date(label) or label}")
        return position

    def positions_in(self, other: Labels) -> list[int] | None:
        """Where each of these is among the other's, or None unless all are there."""
        if self is other or self.canonical == other.canonical:
            return list(range(len(self)))
        if (
            self.are_distinct
            and other.are_distinct
            and self._positions.keys() <= set(other.canonical)
        ):
            return [other._positions[key] for key in self.canonical]
        return None


Axes = tuple[Labels | None, ...]  # one for each axis of an array, or none at all


def is_pandas(value: object) -> bool:
    return isinstance(getattr(value, "axes", None), list)


def labels_of(value: Any) -> Axes:
    if is_pandas(value):
        return tuple(Labels(axis) for axis in value.axes)
    return getattr(value, "labels", ()) if isinstance(value, np.ndarray) else ()


def reorder(array: NDArray[Any], axis: int, labels: Labels, order: Labels) -> NDArray[Any] | None:
    """The array with that axis in the other order, or None unless both have the same labels."""
    positions = order.positions_in(labels) if len(order) == len(labels) else None
    if positions is None:
        return None
    return array if positions == sorted(positions) else array.take(positions, axis)


def _stack(name: str, rows: list[tuple[NDArray[Any], Axes]]) -> tuple[NDArray[Any], Axes]:
    first, axes = rows[0]
    stacked = np.empty((len(rows), *first.shape), object)
    for number, (row, own) in enumerate(rows):
        matched = row if row.shape == first.shape and len(own) == len(axes) else None
        for axis, (labels, order) in enumerate(zip(own, axes, strict=False)):
            if matched is not None and labels and order:
                matched = reorder(matched, axis, labels, order)
        if matched is None:
            raise InvalidError(f"the rows of '{name}' must have one shape and the same labels")
        stacked[number, ...] = objects(matched)
    return stacked, axes or (None,) * first.ndim


def split(name: str, value: Any) -> tuple[NDArray[Any], Axes]:
    """The elements and labels of a single value, an array, a pandas object or a dict of those."""
    if isinstance(value, Mapping):
        if not value:
            return np.empty(0), ()
        stacked, inner = _stack(name, [split(name, row) for row in value.values()])
        return stacked, (Labels(as_date(label) or label for label in value), *inner)
    if np.ma.is_masked(value):  # type: ignore[no-untyped-call, unused-ignore]
        raise InvalidError(f"'{name}' has a masked element")
    array = np.asarray(value)
    return array if array.dtype.kind in "biuf" else objects(value), labels_of(value)


def _labels_to_c(labels: Labels | None, arena: Arena) -> Pointer:
    if not labels or labels.are_positions or not labels.are_distinct:
        return ffi.NULL
    spellings = [_spelling(label) for label in labels]
    if not all(spellings):
        return ffi.NULL
    return arena.array("aj_axis_label", [(_kind_of_text(it), arena.string(it)) for it in spellings])


def axes_to_c(shape: Sequence[int], axes: Axes, arena: Arena) -> list[tuple[int, Pointer]]:
    """An axis goes without labels that the library cannot hold, such as tuples or repeats."""
    every = axes or (None,) * len(shape)
    return [(n, _labels_to_c(labels, arena)) for n, labels in zip(shape, every, strict=True)]


def _label_from_c(label: Pointer) -> object:
    spelt = text(label.text)
    if label.kind == lib.AJ_NUMBER_LABEL:
        return int(spelt) if spelt.lstrip("-").isdigit() else float(spelt)
    return date.fromisoformat(spelt) if label.kind == lib.AJ_DATE_LABEL else spelt


def axes_from_c(array: Pointer) -> Axes:
    """Those of an aj_array_info."""
    return tuple(
        Labels(map(_label_from_c, axis.labels[0 : axis.length])) if axis.labels else None
        for axis in array.axes[0 : array.axis_count]
    )
