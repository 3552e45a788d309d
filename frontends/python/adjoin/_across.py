"""Values that depend on all the paths of a run. docs/across.md has the methods."""

from functools import partial
from typing import Any

from ._arrays import elementwise
from ._labels import split
from ._library import Pointer, ffi, lib
from ._values import Value, from_c, located, primitive, to_c
from .errors import InvalidError


def expected(x: Any) -> Any:
    """The mean over the run's paths, of a value or of each element."""
    return elementwise(partial(primitive, lib.aj_expected), x)


def _tail_figure(function: Pointer, x: Any, p: Any) -> Any:
    if not isinstance(p, Value) and not 0 < p < 1:
        raise InvalidError(f"the probability must lie between 0 and 1, as 0.975 does, not {p!r}")
    return primitive(function, x, p)


def quantile(x: Any, p: Any) -> Any:
    """The level that `x` is at or below with probability `p`, element by element."""
    return elementwise(partial(_tail_figure, lib.aj_quantile), x, p)


def shortfall(x: Any, p: Any) -> Any:
    """The mean of the largest `1 - p` of `x`, element by element."""
    return elementwise(partial(_tail_figure, lib.aj_shortfall), x, p)


def control(y: Any, c: Any, mean: Any) -> Any:
    """`y`, less the multiple of `c - mean` that leaves it the least variance."""
    return elementwise(partial(primitive, lib.aj_control), y, c, mean)


def _fit(function: Pointer, what: str, states: Any, *numbers: Any) -> Any:
    items = [to_c(state) for state in split(what, states)[0].flat]
    array = ffi.new("aj_value[]", items)
    return from_c(located(function, *map(to_c, numbers), array, len(items)))


def regress(y: Any, states: Any) -> Any:
    """The expected `y` given one state or an array of them, fitted on training paths."""
    return _fit(lib.aj_regress, "the states", states, y)


def regress_on(y: Any, basis: Any) -> Any:
    """The least-squares fit of `y` on these functions of a path. It adds no constant."""
    return _fit(lib.aj_regress_on, "the basis", basis, y)


def exercise(now: Any, later: Any, states: Any) -> Any:
    """`now` on the paths where it beats the expected `later` given the states, else `later`.

    An issuer's call is `-exercise(-now, -later, states)`.
    """
    return _fit(lib.aj_exercise, "the states", states, now, later)
