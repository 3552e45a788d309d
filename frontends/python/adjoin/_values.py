"""Recorded values, their operators, and the recording that they belong to."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Complex, Real
from types import CodeType
from typing import Any, NoReturn

import numpy as np

from ._library import Pointer, call, encode, ffi, is_library, lib
from .errors import InvalidError

_CANNOT_BRANCH = (
    "a recorded value is not known until the run, so Python cannot decide on it; use "
    "adjoin.where(a > b, x, y), and adjoin.max and adjoin.min in place of the built-in ones; "
    "join comparisons with &, | and ~, each in brackets, as in (a > b) & (b > c); "
    "gather a list with np.stack before NumPy gets it"
)
_CANNOT_EQUATE = (
    "== and != compare counts and flags, but this value has a slope in an input or a draw; use "
    "adjoin.where(a > b, x, y)"
)
_locate, _new = lib.aj_tape_locate, object.__new__
FAILED = 2**32 - 1  # the node of what a failed tape returns


class Recording:
    """A function or op being recorded. Its values are good only inside it, until it ends."""

    def __init__(self, tape: Pointer, op_call: Pointer = None) -> None:
        self.tape, self.op_call = tape, op_call
        self.number = ffi.new("aj_value *")[0]
        """Room to hand the library a plain number."""
        self.arrays: dict[Hashable, Any] = {}
        """Those that ops were given, by their contents, as the library takes them."""
        self.operands: dict[object, Any] = {}
        """By op, those of its last call."""
        self._code: CodeType | None = None
        self._file, self._line = b"", 0
        self._lines: dict[int, int] = {}  # by instruction, since Python searches for each

    def locate(self, ours: int) -> None:
        """Tell the tape the user's line, which lies beyond at least `ours` callers."""
        frame = sys._getframe(ours + 1)
        while frame.f_code is not self._code and is_library(frame) and frame.f_back:
            frame = frame.f_back
        if frame.f_code is not self._code:
            self._code, self._file = frame.f_code, encode(frame.f_code.co_filename)
            self._line, self._lines = 0, {}
        if (line := self._lines.get(frame.f_lasti)) is None:
            line = self._lines[frame.f_lasti] = frame.f_lineno
        if line != self._line:
            self._line = line
            _locate(self.tape, self._file, line)

    def check(self) -> None:
        call(lib.aj_tape_ok, self.tape)


current: ContextVar[Recording | None] = ContextVar("recording", default=None)


def recording_for(what: str) -> Recording:
    if not (recording := current.get()):
        raise InvalidError(f"{what} works only in a function that adjoin.record is recording")
    return recording


@contextmanager
def recording_on(tape: Pointer, op_call: Pointer = None) -> Iterator[Recording]:
    recording = Recording(tape, op_call)
    token = current.set(recording)
    try:
        yield recording
    finally:
        current.reset(token)
        recording.arrays, recording.operands = {}, {}


def to_c(x: object) -> Pointer:
    if isinstance(x, Value):
        return x._in_c()
    if isinstance(x, Condition):
        return x._indicator()
    if not isinstance(x, (float, int, Real)):
        hint = "; keep the real and imaginary parts apart" if isinstance(x, Complex) else ""
        raise TypeError(f"expected a number or a recorded value, not {type(x).__name__}{hint}")
    return (ffi.NULL, float(x))


def from_c(value: Pointer, owner: Pointer = None) -> Value | float:
    """The struct is copied, unless the cffi object that owns its memory is given."""
    if not value.tape:
        return float(value.number)
    if owner is None:
        return Value(value)
    made = _new(Value)
    made._c, made._owner, made._recording = value, owner, current.get()
    return made


def located(function: Pointer, *arguments: object) -> Pointer:
    """Call a recording function as from the user's line, and raise any error there."""
    if not (recording := current.get()):
        return function(*arguments)
    recording.locate(ours=2)
    result = function(*arguments)
    if not lib.aj_tape_ok(recording.tape, ffi.NULL):
        recording.check()
    return result


def primitive(function: Pointer, *operands: object) -> Any:
    made = located(function, *map(to_c, operands))
    return from_c(made, owner=made)


def _operator(name: str, reflected: bool = False) -> Any:
    """Between numbers, the primitive. Anything else is left to the other operand, such as NumPy."""
    function = getattr(lib, f"aj_{name}")

    def general(self: _Numeric, other: object) -> Any:
        if not isinstance(other, _Numeric | Complex):
            return NotImplemented
        return primitive(function, other, self) if reflected else primitive(function, self, other)

    def method(self: _Numeric, other: Any) -> Any:
        """Most of a tape is a value with a value or a float, which this records in fewer calls."""
        recording, kind = current.get(), type(other)
        if not recording or self._recording is not recording or type(self) is not Value:
            return general(self, other)
        if kind is Value and other._recording is recording:
            operand = other._c
        elif kind is float or kind is int:
            operand = recording.number
            operand.number = other
        else:
            return general(self, other)
        recording.locate(1)
        made = _new(Value)
        made._c = function(operand, self._c) if reflected else function(self._c, operand)
        made._recording = recording
        if made._c.node == FAILED:
            recording.check()
        return made

    return method


def _comparison(name: str) -> Any:
    function = getattr(lib, f"aj_{name}")

    def method(self: _Numeric, other: Any) -> Any:
        if np.ndim(other):
            return NotImplemented
        return Condition(located(function, to_c(self), to_c(other)))

    return method


class Recorded:
    """What belongs to one recording."""

    __slots__ = ("_c", "_recording")

    def __init__(self, c_type: str, c_struct: Pointer) -> None:
        self._c = ffi.new(f"{c_type} *", c_struct)[0]
        self._recording = current.get()

    def _in_c(self) -> Pointer:
        if self._recording is not current.get():
            raise InvalidError(
                "this value belongs to another recording; an op must get every recorded value that "
                "it uses as an argument, and no value outlives adjoin.record"
            )
        return self._c


class _Numeric(Recorded):
    """The operators of values and conditions, and what lets `np.exp(x)` and `np.where` record."""

    __slots__ = ()

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        from ._numpy.ufuncs import record_ufunc

        return record_ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, _types: Any, arguments: Any, options: Any) -> Any:
        from ._numpy.functions import record_function

        return record_function(function, arguments, options)

    def __bool__(self) -> NoReturn:
        raise TypeError(_CANNOT_BRANCH)

    __add__, __radd__ = _operator("add"), _operator("add", reflected=True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", reflected=True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", reflected=True)
    __truediv__, __rtruediv__ = _operator("div"), _operator("div", reflected=True)

    def __pos__(self) -> Any:
        return self

    def __neg__(self) -> Any:
        return primitive(lib.aj_neg, self)

    def __abs__(self) -> Any:
        return primitive(lib.aj_abs, self)

    def __pow__(self, exponent: Any) -> Any:
        return NotImplemented if np.ndim(exponent) else power(self, exponent)

    def __rpow__(self, base: Any) -> Any:
        return power(base, self)

    __gt__, __lt__ = _comparison("greater"), _comparison("less")
    __ge__, __le__ = _comparison("at_least"), _comparison("at_most")

    def __eq__(self, other: object) -> Any:
        if not isinstance(other, _Numeric | Real):
            return NotImplemented
        operands = to_c(self), to_c(other)
        if any(map(lib.aj_has_slope, operands)):
            raise TypeError(_CANNOT_EQUATE)
        return Condition(located(lib.aj_equal, *operands))

    def __ne__(self, other: object) -> Any:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else ~equal

    __hash__ = object.__hash__

    def astype(self, dtype: Any) -> Any:
        """As NumPy's numbers have it. Only a comparison may become anything but a double."""
        wanted, is_flag = np.dtype(dtype), isinstance(self, Condition)
        if is_flag and wanted.kind in "iuf":
            return from_c(to_c(self))
        if wanted in (np.bool_ if is_flag else np.float64, object):
            return self
        raise TypeError(
            f"a recorded value cannot become {wanted}; for single precision, compile with "
            'precision="fp32"'
        )

    def __float__(self) -> NoReturn:
        raise TypeError(
            "a recorded value cannot become a float, which would lose its Greeks; use adjoin or "
            "NumPy in place of math, and dtype=object for an array that holds one"
        )


class Value(_Numeric):
    """A number that depends on an input or a draw. Arithmetic on it goes on the tape."""

    __slots__ = ("_owner",)
    _owner: Pointer

    def __init__(self, c_value: Pointer) -> None:
        super().__init__("aj_value", c_value)

    def __repr__(self) -> str:
        return f"<adjoin.Value, node {self._c.node}>"


def _join(name: str, reflected: bool = False) -> Any:
    function = getattr(lib, f"aj_{name}")

    def method(self: Condition, other: object) -> Any:
        if isinstance(other, bool | np.bool_):
            other = Condition(lib.aj_truth(bool(other)))
        if isinstance(other, Condition):
            return _derive(function, other, self) if reflected else _derive(function, self, other)
        if isinstance(other, Value | Real):
            raise TypeError("& and | join comparisons, each in brackets, as in (a > b) & (b > c)")
        return NotImplemented

    return method


def _derive(function: Pointer, *parts: Condition) -> Condition:
    return Condition(located(function, *(part._in_c() for part in parts)), function, parts)


class Condition(_Numeric):
    """A comparison of recorded values, or a join of some by `&`, `|` and `~`.

    It is for `where`, `piecewise` and `require`. Anywhere else it is 1 where it holds, or else 0.
    """

    __slots__ = ("_as_continuous", "_as_number", "_function", "_parts")

    def __init__(
        self, predicate: Pointer, function: Pointer = None, parts: tuple[Condition, ...] = ()
    ) -> None:
        super().__init__("aj_predicate", predicate)
        self._function, self._parts = function, parts
        self._as_number: Pointer = None
        self._as_continuous: Pointer = None if parts else lib.aj_continuous(predicate)

    __and__, __rand__ = _join("and"), _join("and", reflected=True)
    __or__, __ror__ = _join("or"), _join("or", reflected=True)

    def __xor__(self, other: Any) -> Any:
        if np.ndim(other):
            return NotImplemented
        return (self | other) & ~(self & other)

    __rxor__ = __xor__

    def __invert__(self) -> Condition:
        return _derive(lib.aj_not, self)

    def _indicator(self) -> Pointer:
        predicate = self._in_c()
        if self._as_number is None:
            self._as_number = located(lib.aj_indicator, predicate)
        return self._as_number

    def _continuous(self) -> Pointer:
        """Joined again from comparisons that make no jump. A long chain must not recurse."""
        self._in_c()
        pending = [self]
        while pending:
            last = pending.pop()
            if waiting := [part for part in last._parts if part._as_continuous is None]:
                pending += [last, *waiting]
            elif last._as_continuous is None:
                parts = (part._as_continuous for part in last._parts)
                last._as_continuous = located(last._function, *parts)
        return self._as_continuous


def power(base: Any, exponent: Any) -> Any:
    """As in a script, a whole constant exponent multiplies, and so suits a base of any sign."""
    if isinstance(exponent, _Numeric) or not float(exponent).is_integer() or abs(exponent) > 2**53:
        return primitive(lib.aj_pow, base, exponent)
    if exponent < 0:
        return primitive(lib.aj_div, 1, power(base, -exponent))
    if exponent < 2:
        return base if exponent else 1.0
    root = power(base, exponent // 2)
    return root * root * base if exponent % 2 else root * root
