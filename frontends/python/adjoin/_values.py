"""Recorded values, their operators, and the recording that they belong to."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from ._library import Pointer, call, encode, ffi, lib, user_frame
from .errors import InvalidError

_CANNOT_BRANCH = (
    "a recorded value is not known until the run, so Python cannot decide on it; use "
    "adjoin.where(a > b, x, y), or adjoin.step(a - b, width) to smooth the jump, and adjoin.max "
    "and adjoin.min in place of the built-in ones"
)


@dataclass(eq=False)
class Recording:
    """A function or op being recorded. Its values are good only inside it, until it ends."""

    tape: Pointer
    op_call: Pointer = None

    def locate(self) -> None:
        frame, _ = user_frame()
        lib.aj_tape_locate(self.tape, encode(frame.f_code.co_filename), frame.f_lineno)

    def check(self) -> None:
        call(lib.aj_tape_ok, self.tape)


current: ContextVar[Recording | None] = ContextVar("recording", default=None)


@contextmanager
def recording_on(tape: Pointer, op_call: Pointer = None) -> Iterator[Recording]:
    recording = Recording(tape, op_call)
    token = current.set(recording)
    try:
        yield recording
    finally:
        current.reset(token)


def to_c(x: object) -> Pointer:
    if isinstance(x, Value):
        if x._recording is not current.get():
            raise InvalidError(
                "this value belongs to another recording; an op must get every recorded value that "
                "it uses as an argument, and no value outlives adjoin.record"
            )
        return x._c
    if isinstance(x, Condition):
        raise TypeError("a comparison is not a number; " + _CANNOT_BRANCH)
    if not isinstance(x, float | int | Real):
        raise TypeError(f"expected a number or a recorded value, not {type(x).__name__}")
    return (ffi.NULL, float(x), 0)


def from_c(value: Pointer) -> Value | float:
    return Value(value) if value.tape else float(value.number)


def located(function: Pointer, *arguments: object) -> Pointer:
    """Call a recording function as from the user's line, and raise any error there."""
    recording = current.get()
    if not recording:
        return function(*arguments)
    recording.locate()
    result = function(*arguments)
    recording.check()
    return result


def primitive(function: Pointer, *operands: object) -> Any:
    return from_c(located(function, *map(to_c, operands)))


def _operator(name: str, reflected: bool = False) -> Any:
    """Between numbers, the primitive. Anything else is left to the other operand, such as NumPy."""
    function = getattr(lib, f"aj_{name}")

    def method(self: Value, other: object) -> Any:
        if not isinstance(other, Value | float | int | Real | Condition):
            return NotImplemented
        return primitive(function, other, self) if reflected else primitive(function, self, other)

    return method


class _TakesNumPy:
    """Lets `np.exp(x)` and `np.where(x > 0, a, b)` record."""

    __slots__ = ()

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        from ._arrays import record_ufunc

        return record_ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, _types: Any, arguments: Any, options: Any) -> Any:
        from ._arrays import record_function

        return record_function(function, arguments, options)

    def __bool__(self) -> NoReturn:
        raise TypeError(_CANNOT_BRANCH)


class Value(_TakesNumPy):
    """A number that depends on an input or a draw. Arithmetic on it goes on the tape."""

    __slots__ = ("_c", "_recording")

    def __init__(self, c_value: Pointer) -> None:
        self._c = ffi.new("aj_value *", c_value)[0]
        self._recording = current.get()

    __add__, __radd__ = _operator("add"), _operator("add", reflected=True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", reflected=True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", reflected=True)
    __truediv__, __rtruediv__ = _operator("div"), _operator("div", reflected=True)

    def __pos__(self) -> Value:
        return self

    def __neg__(self) -> Any:
        return primitive(lib.aj_neg, self)

    def __abs__(self) -> Any:
        return primitive(lib.aj_abs, self)

    def __pow__(self, exponent: Any) -> Any:
        return NotImplemented if np.ndim(exponent) else power(self, exponent)

    def __rpow__(self, base: Any) -> Any:
        return power(base, self)

    # The tape can ask only whether a number is positive, so a >= b is "not b > a".
    def __gt__(self, other: Any) -> Any:
        return NotImplemented if np.ndim(other) else Condition(self, other, inverted=False)

    def __lt__(self, other: Any) -> Any:
        return NotImplemented if np.ndim(other) else Condition(other, self, inverted=False)

    def __ge__(self, other: Any) -> Any:
        return NotImplemented if np.ndim(other) else Condition(other, self, inverted=True)

    def __le__(self, other: Any) -> Any:
        return NotImplemented if np.ndim(other) else Condition(self, other, inverted=True)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Value | Real):
            raise TypeError(_CANNOT_BRANCH)
        return NotImplemented

    __hash__ = object.__hash__

    def __float__(self) -> NoReturn:
        raise TypeError(
            "a recorded value cannot become a float, which would lose its Greeks; use adjoin or "
            "NumPy in place of math, and dtype=object for an array that holds one"
        )

    def __repr__(self) -> str:
        return f"<adjoin.Value, node {self._c.node}>"


class Condition(_TakesNumPy):
    """A comparison of recorded values, for `where`, `piecewise` and `require`."""

    __slots__ = ("_inverted", "_margin")

    def __init__(self, larger: Any, smaller: Any, inverted: bool) -> None:
        against_zero = not isinstance(smaller, Value) and smaller == 0
        self._margin = larger if against_zero else primitive(lib.aj_sub, larger, smaller)
        self._inverted = inverted

    def __invert__(self) -> Condition:
        return Condition(self._margin, 0, not self._inverted)

    def __and__(self, other: object) -> NoReturn:
        raise TypeError("conditions do not combine; nest adjoin.where, or use adjoin.between")

    __or__ = __rand__ = __ror__ = __and__

    def _choose(self, select: Pointer, a: object, b: object) -> Any:
        return primitive(select, self._margin, *((b, a) if self._inverted else (a, b)))


def power(base: Any, exponent: Any) -> Any:
    """As in a script, a whole constant exponent multiplies, and so suits a base of any sign."""
    if isinstance(exponent, Value) or not float(exponent).is_integer() or abs(exponent) > 2**53:
        return primitive(lib.aj_pow, base, exponent)
    if exponent < 0:
        return primitive(lib.aj_div, 1, power(base, -exponent))
    if exponent < 2:
        return base if exponent else 1.0
    root = power(base, exponent // 2)
    return root * root * base if exponent % 2 else root * root
