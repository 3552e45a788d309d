"""Between the library's flat names, such as "vol[2]", and NumPy's arrays."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InvalidError

Shapes = Mapping[str, tuple[int, ...]]
Labels = Mapping[str, list[list[Any]]]
Inputs = Mapping[str, ArrayLike]

_ELEMENT = re.compile(r"(.+)\[(\d+)\]", re.DOTALL)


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


class Layout:
    """A tape's inputs or outputs. `groups` gives each one's element numbers, in its shape."""

    def __init__(self, names: list[str], shapes: Shapes, labels: Labels) -> None:
        self.names = names
        self._labels = labels
        self._numbers = {name: number for number, name in enumerate(names)}
        members: dict[str, list[int]] = {}
        for number, name in enumerate(names):
            element = _ELEMENT.fullmatch(name)
            array = element[1] if element and element[1] not in self._numbers else ""
            follows = element and array and element[2] == str(len(members.get(array, ())))
            members.setdefault(array if follows else name, []).append(number)
        self.groups = {
            name: np.reshape(group, () if name in self._numbers else shapes.get(name, -1))
            for name, group in members.items()
        }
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
            yield from elements(name, array)


def plain(array: Any) -> Any:
    return array if np.ndim(array) else float(array)
