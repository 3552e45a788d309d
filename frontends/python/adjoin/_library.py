"""Loading the C library, and calling it. cffi releases the GIL around every call."""

import os
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from itertools import count
from pathlib import Path
from types import FrameType
from typing import Any

import cffi

from .errors import CancelledError, InvalidError, NotFiniteError, UnavailableError

Pointer = Any  # cffi's objects have no static types
FilePath = str | os.PathLike[str]

_FOLDER = Path(__file__).parent
_INLINE_FUNCTION = re.compile(r"static inline[^{]*\{(?:[^{}]|\{[^{}]*\})*\}")

ffi: Any = cffi.FFI()
ffi.cdef(_INLINE_FUNCTION.sub("", (_FOLDER / "api.h").read_text(encoding="utf-8")))
lib: Any = ffi.dlopen(str(_FOLDER / "libadjoin.so"))

_ERROR = ffi.typeof("aj_error *")
_EXCEPTIONS: dict[int, type[Exception]] = {
    lib.AJ_NOT_FINITE: NotFiniteError,
    lib.AJ_INVALID: InvalidError,
    lib.AJ_UNAVAILABLE: UnavailableError,
    lib.AJ_NO_MEMORY: MemoryError,
    lib.AJ_CANCELLED: CancelledError,
}


class _Thread(threading.local):
    raised: BaseException | None = None  # in a callback, and waiting for C to return


_thread = _Thread()


def callback(c_type: str) -> Callable[[Callable[..., Any]], Pointer]:
    """Make a function callable from C. What it raises comes out of the `call` in progress."""

    def keep(_kind: object, exception: BaseException, traceback: Any) -> None:
        _thread.raised = _thread.raised or exception.with_traceback(traceback)

    return lambda function: ffi.callback(c_type, function, onerror=keep)


def call(function: Pointer, *arguments: object, free: Pointer = None) -> Any:
    """Call a function that takes an error last. `free` releases the result when it is dropped."""
    error = ffi.new(_ERROR)
    result = function(*arguments, error)
    if result and free:
        result = ffi.gc(result, free)
    if raised := _thread.raised:
        _thread.raised = None
        raise raised
    if not result:
        raise _EXCEPTIONS[error.status](text(error.message))
    return result


def call_for_bytes(function: Pointer, *arguments: object) -> bytes:
    length = ffi.new("size_t *")
    start = call(function, *arguments, length, free=lib.aj_string_free)
    return bytes(ffi.buffer(start, length[0]))


def own(handle: Pointer, free: Pointer) -> Pointer:
    """Take over the result of a constructor that fails only without memory."""
    if not handle:
        raise MemoryError
    return ffi.gc(handle, free)


def each(function: Pointer, *arguments: object) -> Iterator[Pointer]:
    """The items that a function gives for 0, 1, ... until NULL."""
    for index in count():
        if not (item := function(*arguments, index)):
            return
        yield item


def text(string: Pointer) -> str:
    return str(ffi.string(string), "utf-8", "replace") if string else ""


def encode(string: FilePath) -> bytes:
    encoded = os.fspath(string).encode("utf-8", "surrogateescape")
    if b"\0" in encoded:
        raise InvalidError(f"{string!r} holds a NUL")
    return encoded


def choice(what: str, given: str, choices: tuple[str, ...]) -> int:
    """The value of a C enum whose members are `choices` in order."""
    if given not in choices:
        raise InvalidError(f"{what} must be one of {', '.join(choices)}, not {given!r}")
    return choices.index(given)


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    nearest = get_close_matches(name, known, 1)
    return f"; did you mean '{nearest[0]}'?" if nearest else ""


def whole(what: str, number: float, bits: int = 64) -> int:
    """`1e6` is a whole number too."""
    if isinstance(number, str) or not 0 <= number < 1 << bits or number != int(number):
        raise InvalidError(f"{what} must be a whole number from 0 to 2^{bits} - 1, not {number!r}")
    return int(number)


def is_library(frame: FrameType) -> bool:
    name: str = frame.f_globals.get("__name__", "")
    return name.startswith(("adjoin.", "numpy.", "scipy."))


def user_frame() -> tuple[FrameType, int]:
    """The innermost frame outside the libraries, and its `stacklevel` for the caller."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and is_library(frame):
        frame, level = frame.f_back, level + 1
    return frame, level


def warn(*found: Warning) -> None:
    for warning in found:
        warnings.warn(warning, stacklevel=user_frame()[1])


@lru_cache(maxsize=4096)
def c_string(string: str) -> Pointer:
    return ffi.new("char[]", encode(string))


class Arena:
    """Owns the memory that C structs point to, for as long as it lives."""

    def __init__(self) -> None:
        self._kept: list[Pointer] = []

    def keep(self, pointer: Pointer) -> Pointer:
        self._kept.append(pointer)
        return pointer

    def array(self, c_type: str, items: list[Any]) -> Pointer:
        return self.keep(ffi.new(f"{c_type}[]", items))

    def string(self, string: str) -> Pointer:
        return self.keep(c_string(string))

    def strings(self, strings: list[str]) -> Pointer:
        return self.array("const char *", [self.string(string) for string in strings])

    def options(self, c_type: str, **fields: object) -> Pointer:
        return self.keep(ffi.new(f"{c_type} *", {"size": ffi.sizeof(c_type), **fields}))
