"""Between the library's flat names, such as "vol[2]" or "spot[SPX]", and NumPy's arrays."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._data import date_of, day_of, is_number
from ._labelled import with_labels
from ._labels import Axes, Labels, axes_from_c, split
from ._library import Pointer, call, each, ffi, lib, suggestion, text
from .errors import InvalidError

Shapes = Mapping[str, tuple[int, ...]]
LabelsByName = Mapping[str, Sequence[Sequence[Any] | None]]
Inputs = Mapping[str, Any]

_BY_POSITION = re.compile(r"(.+)\[(\d+)\]", re.DOTALL)
_MOVES = {"*": lib.AJ_MOVE_TIMES, "+": lib.AJ_MOVE_PLUS}


def numbers(name: str, array: NDArray[Any]) -> NDArray[np.float64]:
    if array.dtype.kind not in "biuf":
        for x in array.flat:
            if not is_number(x):
                raise InvalidError(f"'{name}' must be a number or an array of numbers, not {x!r}")
    return array.astype(np.float64)


def number(name: str, value: object) -> float:
    array = numbers(name, split(name, value)[0])
    if array.ndim:
        raise InvalidError(f"'{name}' must be one number, not {value!r}")
    return float(array)


def move_of(name: str) -> tuple[str, int]:
    """What "spot*" or "vol+" shifts, and how."""
    return (name[:-1], _MOVES[name[-1]]) if name[-1:] in _MOVES else (name, lib.AJ_MOVE_TO)


def arrays_of(tape: Pointer, role: int) -> Iterator[tuple[Pointer, tuple[int, ...], Axes]]:
    """Each of a tape's arrays, with its shape and labels. One without labels is flat."""
    listed = call(lib.aj_tape_arrays, tape, role, free=lib.aj_arrays_free)
    for array in each(lib.aj_arrays_at, listed):
        if array.has_labels:
            shape = tuple(axis.length for axis in array.axes[0 : array.axis_count])
            yield array, shape, axes_from_c(array)
        else:
            yield array, (array.count,), ()


def _as_axes(labels: Sequence[Sequence[Any] | None]) -> Axes:
    return tuple(it if it is None or isinstance(it, Labels) else Labels(it) for it in labels)


class Layout:
    """A tape's inputs or outputs. `groups` gives each one's element numbers, in its shape."""

    dates: frozenset[int] = frozenset()  # pickles of version 0.1.0 have none

    def __init__(self, tape: Pointer, role: int, shapes: Shapes, labels: LabelsByName) -> None:
        """`shapes` and `labels` are as Python recorded them, which the tape may not show."""
        are_inputs = role == lib.AJ_INPUT_ARRAYS
        name_of = lib.aj_tape_input_name if are_inputs else lib.aj_tape_output_name
        self.names = [text(name) for name in each(name_of, tape)]
        self._numbers = {name: number for number, name in enumerate(self.names)}
        every = range(len(self.names) if are_inputs else 0)
        self.dates = frozenset(n for n in every if lib.aj_tape_input_is_date(tape, n))
        self._labels: dict[str, Any] = {}
        arrays = {}
        for array, shape, axes in arrays_of(tape, role):
            name, group = text(array.name), np.array(ffi.unpack(array.elements, array.count), int)
            if (backward := np.flatnonzero(np.diff(group) < 0)).size:
                group = group[: backward[0] + 1]  # those recorded out of order keep their own keys
                shape = group.shape
            arrays[name] = group.reshape(shapes.get(name, shape))
            self._labels[name] = _as_axes(labels.get(name) or axes)
        self.groups = self._group(arrays)
        self.groups |= {name: np.empty(shape, int) for name, shape in shapes.items() if 0 in shape}

    def _group(self, arrays: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        owners = {n: name for name, group in arrays.items() for n in group.ravel().tolist()}
        groups = {}
        for n, name in enumerate(self.names):
            groups[owners.get(n, name)] = arrays[owners[n]] if n in owners else np.array(n)
        return groups

    # ---- Names ----

    @cached_property
    def _plain(self) -> frozenset[str]:
        """The names that stand for one number."""
        return frozenset(name for n, name in enumerate(self.names) if n not in self.dates)

    @cached_property
    def is_one_number(self) -> bool:
        return [group.ndim for group in self.groups.values()] == [0]

    def labels(self, name: str) -> Axes:
        """One for each axis of what `find` gives."""
        own = self._labels.get(name)
        return _as_axes(own) if own else (None,) * self.find(name).ndim

    def spelt(self, name: str) -> str:
        """The tape's name for an element. One with a label answers to its position too."""
        found = None if name in self._numbers else _BY_POSITION.fullmatch(name)
        if not found or found[1] not in self.groups:
            return name
        group, axes = self.groups[found[1]], self.labels(found[1])
        is_unclear = len(axes) == 1 and axes[0] and axes[0].pass_for_positions
        position = int(found[2])
        return name if is_unclear or position >= group.size else self.names[group.flat[position]]

    def knows(self, name: str) -> bool:
        return name in self.groups or self.spelt(name) in self._numbers

    def need(self, name: object) -> None:
        if not isinstance(name, str) or not self.knows(name):
            hint = suggestion(str(name), [*self.groups, *self.names])
            raise InvalidError(f"there is no input {name!r}{hint}")

    def find(self, name: str) -> NDArray[Any]:
        """The numbers of an array's elements, or the number of one element."""
        return (
            self.groups[name] if name in self.groups else np.array(self._numbers[self.spelt(name)])
        )

    def only_name(self) -> str:
        """That of the one output, for a result to stand for it."""
        if len(names := list(self.groups)) != 1:
            raise AttributeError(
                f"there are several outputs; choose one, as in result[{names[0]!r}]"
            )
        return names[0]

    def move_of(self, name: str) -> tuple[str, int]:
        name, move = (name, lib.AJ_MOVE_TO) if self.knows(name) else move_of(name)
        return self.spelt(name), move

    # ---- Values ----

    def shown(self, element: int, value: float) -> Any:
        return date_of(value) if element in self.dates else float(value)

    def gather(self, flat: NDArray[np.float64]) -> dict[str, Any]:
        return {
            name: with_labels(flat[group], self.labels(name))
            if group.ndim
            else self.shown(int(group), flat[group])
            for name, group in self.groups.items()
        }

    def level(self, name: str, value: object) -> float:
        """What the library takes for a value of one input."""
        is_date = self._numbers.get(name) in self.dates
        return day_of(value, f"'{name}'") if is_date else number(name, value)

    def _chosen(self, name: str, axes: Axes) -> NDArray[Any]:
        """The elements that these labels stand for, which may be some, and in any order."""
        group = self.find(name)
        for axis, (given, own) in enumerate(zip(axes, self.labels(name), strict=False)):
            if not given or not own:
                continue
            if (positions := given.positions_in(own)) is None:
                odd = [
                    it
                    for it, key in zip(given, given.canonical, strict=True)
                    if key not in own.canonical
                ]
                which = f"such as {odd[0]}" if odd else "or one twice"
                raise InvalidError(f"'{name}' has other labels than recorded, {which}")
            group = group.take(positions, axis)
        return group

    def _levels(self, name: str, value: Any) -> Iterable[tuple[str, float]]:
        if not self.knows(name):
            return [(name, 0)]  # for the library to refuse, with a suggestion
        if self._numbers.get(name) in self.dates:
            return [(name, self.level(name, value))]
        array, axes = split(name, value)
        group = self._chosen(name, axes)
        if array.shape != group.shape:
            raise InvalidError(f"'{name}' has the shape {self.find(name).shape}, not {array.shape}")
        return zip([self.names[n] for n in group.flat], numbers(name, array).flat, strict=True)

    def column(self, name: str, values: Any) -> tuple[NDArray[Any], NDArray[np.float64]]:
        """The elements of an input, and their values, which may have a first axis of rows."""
        self.need(name)
        array, axes = split(name, values)
        own_axes = slice(1 if array.ndim > self.find(name).ndim else 0, None)
        group = self._chosen(name, axes[own_axes])
        if array.shape[own_axes] != group.shape:
            raise InvalidError(
                f"'{name}' has the shape {group.shape}, which may follow an axis of rows; "
                f"{array.shape} does not fit"
            )
        if self._numbers.get(name) in self.dates:
            return group, np.reshape([self.level(name, day) for day in array.flat], array.shape)
        return group, numbers(name, array)

    def _under(self, name: str) -> list[int]:
        """The elements of an array, of one of its rows, or the one of that name."""
        if self.knows(name):
            return list(self.find(name).flat)
        return [n for n, element in enumerate(self.names) if element.startswith(f"{name}[")]

    def _shifted(self, element: int, value: float, move: int, by: float) -> float:
        if element in self.dates and (move == lib.AJ_MOVE_TIMES or not by.is_integer()):
            raise InvalidError(f"'{self.names[element]}' is a date, and moves by whole days added")
        return value * by if move == lib.AJ_MOVE_TIMES else value + by

    def flatten(self, values: Inputs, base: Sequence[float]) -> dict[str, float]:
        """By element. Shifts come last, and move the level given here or else that in `base`."""
        flat: dict[str, float] = {}
        shifts = []
        for key, value in values.items():
            if isinstance(value, (float, int)) and key in self._plain:
                flat[key] = float(value)
                continue
            name, move = self.move_of(key)
            if move == lib.AJ_MOVE_TO or not (elements := self._under(name)):
                flat.update(self._levels(name, value))
            else:
                shifts.append((elements, move, number(key, value)))
        for elements, move, by in shifts:
            for n in elements:
                flat[self.names[n]] = self._shifted(n, flat.get(self.names[n], base[n]), move, by)
        return flat


def plain(array: Any) -> Any:
    return array if np.ndim(array) else float(array)
