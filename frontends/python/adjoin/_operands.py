"""An op's arguments and result, to and from the library."""

from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from typing import Any

import numpy as np

from ._arrays import as_array
from ._library import Pointer, ffi
from ._values import Recording, Value, from_c, to_c

Fields = tuple[Any, ...]  # of an aj_operand, which keep alive what it points to

PLAIN = frozenset({Value, float, int})


def _flatten(x: Any) -> Iterator[Any]:
    if isinstance(x, list | tuple) or np.ndim(x):
        for item in x if isinstance(x, list | tuple) else np.asarray(x, dtype=object).flat:
            yield from _flatten(item)
    else:
        yield x.item() if isinstance(x, np.ndarray) else x


def operand_to_c(x: Any) -> Fields:
    items = [to_c(item) for item in _flatten(x)]
    if not isinstance(x, list | tuple) and not np.ndim(x):
        return False, items[0], ffi.NULL, 1
    return True, (), ffi.new("aj_value[]", items), len(items)


def operand_from_c(operand: Pointer) -> Any:
    if not operand.is_array:
        return from_c(operand.value)
    return as_array([from_c(operand.items[i]) for i in range(operand.count)])


def _remembered(x: Any, recording: Recording) -> Fields:
    """A curve goes to an op again and again, so an array is converted once in a recording."""
    if isinstance(x, np.ndarray):
        contents: Hashable = (x.dtype, x.ndim, x.tobytes())
    elif isinstance(x, (list, tuple)):
        contents = tuple(x)
    else:
        return operand_to_c(x)
    try:
        found = recording.arrays.get(contents)
    except TypeError:  # a list of arrays has no hash
        return operand_to_c(x)
    if found is None:
        # The bytes of an array of objects are addresses, which the copy keeps from being reused.
        found = recording.arrays[contents] = operand_to_c(x), copy(x)
    fields: Fields = found[0]
    return fields


class Operands:
    """Those of one op in one recording. Most stay the same from call to call, and are left be."""

    def __init__(self, count: int) -> None:
        self._c = ffi.new("aj_operand[]", count)
        self._values = [operand.value for operand in self._c]
        self._held: list[object] = [object()] * count

    def of(self, arguments: Sequence[Any], recording: Recording) -> Pointer:
        held = self._held
        for p, x in enumerate(arguments):
            if x is held[p]:
                continue
            if type(x) is float and type(held[p]) is float:
                self._values[p].number = held[p] = x
            elif type(x) in PLAIN:
                self._c[p], held[p] = (False, to_c(x), ffi.NULL, 1), x
            elif (fields := _remembered(x, recording)) is not held[p]:
                self._c[p] = held[p] = fields
        return self._c
