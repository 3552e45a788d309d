"""Declaring a Python function's inputs, consts and outputs on its tape."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import as_array
from ._data import as_date, data_to_c, day_of, parse
from ._dates import Date
from ._labelled import with_labels
from ._labels import Axes, axes_to_c, split
from ._layout import numbers
from ._library import Arena, Pointer, encode, ffi, lib
from ._values import Recording, Value, to_c


def _naming(value: Any, array: NDArray[Any], axes: Axes, arena: Arena) -> tuple[Pointer, int]:
    """The axes that name the elements. "x[1]" has always been the second element of a Series, so an
    index such as 1, 2, 5 cannot name them."""
    is_unclear = len(axes) == 1 and axes[0] and axes[0].pass_for_positions
    shown = () if is_unclear and not isinstance(value, Mapping) else axes
    return axes_to_c(array.shape, shown, arena), array.ndim


def note_const(recording: Recording, name: str, value: Any) -> None:
    arena, (array, axes) = Arena(), split(name, value)
    shape, data = axes_to_c(array.shape, axes, arena), data_to_c(name, array, arena)
    lib.aj_tape_note_const_data(recording.tape, encode(name), shape, len(shape), data)


def _record_input(tape: Pointer, name: str, value: Any) -> Any:
    if as_date(value) or (isinstance(value, str) and parse("aj_date", value) is not None):
        return Date(lib.aj_date_input(tape, encode(name), (ffi.NULL, day_of(value), 0)))
    arena, (array, axes) = Arena(), split(name, value)
    values = numbers(name, array).ravel().tolist()
    if not array.ndim:
        return Value(lib.aj_input(tape, encode(name), values[0]))
    made = ffi.new("aj_value[]", array.size)
    lib.aj_input_array(tape, encode(name), *_naming(value, array, axes, arena), values, made)
    return with_labels(as_array([Value(item) for item in made]).reshape(array.shape), axes)


def declare_input(recording: Recording, name: str, value: Any) -> Any:
    made = _record_input(recording.tape, name, value)
    recording.check()
    return made


def _record_output(tape: Pointer, name: str, value: Any) -> Any:
    arena, (array, axes) = Arena(), split(name, value)
    values = [to_c(item) for item in np.asarray(array, object).flat]
    if array.ndim:
        lib.aj_output_array(tape, encode(f"{name}"), *_naming(value, array, axes, arena), values)
    else:
        lib.aj_output(tape, encode(name), values[0])
    return with_labels(array, axes)


def declare_outputs(recording: Recording, returned: Any) -> dict[str, Any]:
    """Gives each as an array, with any labels."""
    named = returned if isinstance(returned, Mapping) else {"price": returned}
    arrays = {name: _record_output(recording.tape, name, value) for name, value in named.items()}
    recording.check()
    return arrays
