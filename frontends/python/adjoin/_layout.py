"""Between the library's flat names, such as "vol[2]", and NumPy's arrays."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import Pointer, call, each, ffi, lib, text
from .errors import InvalidError

Shapes = Mapping[str, tuple[int, ...]]
Labels = Mapping[str, list[list[Any]]]
Inputs = Mapping[str, ArrayLike]


def elements(name: str, array: NDArray[Any]) -> Iterator[tuple[str, Any]]:
    """A number under its name, or an array's elements row by row."""
    for index, item in enumerate(array.flat):
        yield f"{name}[{index}]" if array.ndim else name, item


def numbers(name: str, value: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(value)
    if array.dtype.kind not in "biuf" and not all(
        hasattr(x, "as_integer_ratio") for x in array.flat
    ):
        raise InvalidError(f"'{name}' must be a number or an array of numbers, not {value!r}")
    if np.ma.is_masked(value):  # type: ignore[no-untyped-call, unused-ignore]
        raise InvalidError(f"'{name}' has a masked element")
    return array.astype(np.float64)


def labels_of(value: object) -> list[list[Any]]:
    """The index and any columns of a pandas object; nothing for a plain array."""
    return [list(axis) for axis in getattr(value, "axes", ())]


def arrays_of(tape: Pointer, role: int) -> dict[str, NDArray[Any]]:
    """The element numbers of a tape's arrays. One without labels is flat, as its names are."""
    listed = call(lib.aj_tape_arrays, tape, role, free=lib.aj_arrays_free)
    arrays = {}
    for array in each(lib.aj_arrays_at, listed):
        group = np.array(ffi.unpack(array.elements, array.count), dtype=int)
        if array.has_labels:
            group = group.reshape([array.axes[a].length for a in range(array.axis_count)])
        elif (backward := np.flatnonzero(np.diff(group) < 0)).size:
            group = group[: backward[0] + 1]  # elements recorded out of order keep their own keys
        if group.size:
            arrays[text(array.name)] = group
    return arrays


class Layout:
    """A tape's inputs or outputs. `groups` gives each one's element numbers, in its shape."""

    def __init__(
        self, names: list[str], arrays: Mapping[str, NDArray[Any]], shapes: Shapes, labels: Labels
    ) -> None:
        self.names = names
        self._labels = labels
        self._numbers = {name: number for number, name in enumerate(names)}
        owners = {
            number: name for name, group in arrays.items() for number in group.ravel().tolist()
        }
        self.groups: dict[str, NDArray[Any]] = {}
        for number, name in enumerate(names):
            if (owner := owners.get(number)) is None:
                self.groups[name] = np.array(number)
            elif owner not in self.groups:
                self.groups[owner] = arrays[owner].reshape(shapes.get(owner, arrays[owner].shape))
        self.groups |= {name: np.empty(shape, int) for name, shape in shapes.items() if 0 in shape}

    def find(self, name: str) -> NDArray[Any]:
        """The numbers of an array's elements, or the number of one element."""
        return self.groups[name] if name in self.groups else np.array(self._numbers[name])

    def gather(self, flat: NDArray[np.float64]) -> dict[str, Any]:
        return {name: plain(flat[group]) for name, group in self.groups.items()}

    def flatten(self, values: Inputs) -> Iterator[tuple[str, float]]:
        """Unknown names pass, for the library to refuse with a suggestion."""
        for name, value in values.items():
            array = numbers(name, value)
            known = name in self.groups or name in self._numbers
            if known and array.shape != (shape := self.find(name).shape):
                raise InvalidError(f"'{name}' has the shape {shape}, not {array.shape}")
            if self._labels.get(name) and labels_of(value) not in ([], self._labels[name]):
                raise InvalidError(f"'{name}' has other labels than recorded, or another order")
            if known:
                yield from zip(
                    [self.names[n] for n in self.find(name).flat], array.flat, strict=True
                )
            else:
                yield from elements(name, array)


def plain(array: Any) -> Any:
    return array if np.ndim(array) else float(array)
