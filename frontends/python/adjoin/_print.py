"""Following one path."""

import sys
from collections.abc import Iterator
from typing import Any

from ._labels import Axes, split
from ._library import Pointer, call, encode, lib, text, whole
from ._values import Condition, Value, recording_for, to_c


def _array_pieces(array: Any, axes: Axes) -> Iterator[object]:
    labels = axes[0] if axes else None
    yield "{" if labels else "["
    for n, item in enumerate(array):
        yield (", " if n else "") + (f"{labels[n]}: " if labels else "")
        yield from _array_pieces(item, axes[1:]) if array.ndim > 1 else [item]
    yield "}" if labels else "]"


def _pieces(shown: object) -> Iterator[object]:
    array, axes = split("what is printed", shown)
    return _array_pieces(array, axes) if array.ndim else iter([shown])


def print(*values: object) -> None:
    """Have each run show these on standard error, as they are on its path `print_path`."""
    tape = recording_for("print").tape
    for n, shown in enumerate(values):
        for piece in (" " if n else "", *_pieces(shown)):
            if isinstance(piece, Value | Condition | float):
                lib.aj_print_value(tape, to_c(piece))
            else:
                lib.aj_print_text(tape, encode(str(piece)))
    lib.aj_print_text(tape, b"\n")


def show_path(tape: Pointer, run: Pointer, path: int) -> None:
    if not path and not lib.aj_tape_prints(tape):
        return
    printed = call(lib.aj_print_path, tape, run, whole("print_path", path), free=lib.aj_string_free)
    if shown := text(printed):
        sys.stderr.write(shown)
