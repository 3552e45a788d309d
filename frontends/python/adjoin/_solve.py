"""Roots and least-squares fits, found before each run. docs/calibration.md has the method."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import from_objects
from ._figures import Numbers
from ._labelled import with_labels
from ._labels import Axes, split
from ._library import Pointer, encode, ffi, lib, text
from ._values import from_c, located, recording_for, to_c


def _shaped(values: Pointer, shape: tuple[int, ...], labels: Axes) -> Any:
    items = np.array([from_c(value) for value in values], object)
    return with_labels(from_objects(items.reshape(shape)), labels) if shape else items[0]


def solve(residuals: Callable[[Any], Any], guess: Any, name: str = "x") -> Any:
    """The `x`, shaped and labelled like `guess`, at which `residuals(x)` is 0 or least in squares.

    It has exact derivatives by whatever the function reads, which must not depend on a draw. The
    function is called once, and what it computes from `x` is of no use outside it.
    """
    tape = recording_for("solve").tape
    given, labels = split("the guess", guess)
    x = ffi.new("aj_value[]", [to_c(element) for element in given.flat])
    located(lib.aj_solve_begin, tape, encode(name), x, given.size)
    try:
        for residual in split("the residuals", residuals(_shaped(x, given.shape, labels)))[0].flat:
            located(lib.aj_solve_match, tape, to_c(residual), to_c(0))
    except BaseException:
        lib.aj_tape_fail(tape, b"the residuals of a solve raised an exception")
        raise
    located(lib.aj_solve_end, tape, x, given.size)
    return _shaped(x, given.shape, labels)


@dataclass(frozen=True)
class Solve:
    """How one solve came out in one run."""

    name: str
    file: str
    line: int
    solution: Numbers
    residuals: Numbers
    worst_residual: float
    """The largest in size, with its sign."""
    condition: float
    """Of the Jacobian, or of a fit's Hessian, once scaled. It is infinite if that is singular."""


def read_solve(report: Pointer) -> Solve:
    return Solve(
        name=text(report.name),
        file=text(report.file),
        line=report.line,
        solution=np.array(ffi.unpack(report.solution, report.unknown_count)),
        residuals=np.array(ffi.unpack(report.residuals, report.residual_count)),
        worst_residual=report.worst_residual,
        condition=report.condition,
    )
