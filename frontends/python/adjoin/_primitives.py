"""The primitives. Each takes plain numbers too, and works on arrays element by element."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from ._arrays import Array, as_array, elementwise
from ._labels import split
from ._library import Pointer, encode, lib
from ._values import Condition, Value, from_c, located, primitive, recording_for, to_c
from .errors import InvalidError


def normal() -> Value:
    """A standard normal draw. Draws are numbered in the order recorded."""
    return Value(located(lib.aj_normal, recording_for("normal").tape))


def uniform() -> Value:
    """A draw between 0 and 1."""
    return Value(located(lib.aj_uniform, recording_for("uniform").tape))


def normals(*shape: int) -> Array:
    """An array of standard normal draws, made row by row."""
    return as_array([normal() for _ in range(math.prod(shape))]).reshape(shape).view(Array)


def _each(function: Pointer, *operands: Any) -> Any:
    return elementwise(partial(primitive, function), *operands)


def exp(x: Any) -> Any:
    return _each(lib.aj_exp, x)


def log(x: Any) -> Any:
    return _each(lib.aj_log, x)


def sqrt(x: Any) -> Any:
    return _each(lib.aj_sqrt, x)


def abs(x: Any) -> Any:
    """The slope at 0 is 0."""
    return _each(lib.aj_abs, x)


def _extreme(function: Pointer, a: Any, b: Any) -> Any:
    if b is not None:
        return _each(function, a, b)
    elements = split("the array", a)[0]
    if not elements.ndim or not elements.size:
        raise InvalidError("max and min take two arguments, or one array that is not empty")
    return reduce(partial(primitive, function), elements.ravel().tolist())


def max(a: Any, b: Any = None) -> Any:
    """Of two, or over one array. At a tie, each gets half the slope."""
    return _extreme(lib.aj_max, a, b)


def min(a: Any, b: Any = None) -> Any:
    """Of two, or over one array. At a tie, each gets half the slope."""
    return _extreme(lib.aj_min, a, b)


def stop(x: Any) -> Any:
    """The same value, with no derivative."""
    return _each(lib.aj_stop, x)


def _choose(predicate_of: Callable[[Condition], Pointer], condition: Any, a: Any, b: Any) -> Any:
    if isinstance(condition, Condition):
        return from_c(located(lib.aj_where, predicate_of(condition), to_c(a), to_c(b)))
    if not isinstance(condition, bool | np.bool_):
        raise TypeError("the condition must be a comparison, such as a > b")
    return a if condition else b


def where(condition: Any, a: Any, b: Any) -> Any:
    """`a` where the comparison holds, else `b`. Greeks include the jump between them."""
    return elementwise(partial(_choose, Condition._in_c), condition, a, b)


def piecewise(condition: Any, a: Any, b: Any) -> Any:
    """`where`, with a promise that `a` and `b` meet at the boundary."""
    return elementwise(partial(_choose, Condition._continuous), condition, a, b)


def require(condition: Any, message: str) -> None:
    """Fail any run whose inputs do not meet the comparison, or all of an array of them.

    One that depends on a draw fails no run, and warns if any path breaks it.
    """
    recording = recording_for("require")
    for one in np.asarray(condition, dtype=object).flat:
        if isinstance(one, Condition):
            margin = located(lib.aj_margin, one._continuous())
        else:
            margin = to_c(piecewise(one, 1, 0))
        if recording.op_call:
            located(lib.aj_call_require, recording.op_call, margin, encode(message))
        else:
            located(lib.aj_require, recording.tape, margin, encode(message))
