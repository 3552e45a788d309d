"""Functions of numbers that no standard op has, written with those that do.

Each keeps its relative accuracy near its zeros.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from .. import _primitives as aj
from .. import standard as op
from .._library import lib
from .._values import Condition, primitive

LOG_2, LOG_10 = math.log(2), math.log(10)

divide = partial(primitive, lib.aj_div)  # Python's own raises where both are plain numbers


def truth(x: Any) -> Any:
    """What NumPy's logical functions make of an operand: a number is true unless it is 0."""
    return x if isinstance(x, Condition) else x != 0


def invert(x: Any) -> Any:
    """An array of objects holds Python's own bools, which `~` would make -1 and -2."""
    return not x if isinstance(x, bool) else ~x


def logical(join: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda a, b: join(truth(a), truth(b))


def copysign(size: Any, sign: Any) -> Any:
    """A recorded sign of -0 counts as 0."""
    is_negative = math.copysign(1, sign) < 0 if isinstance(sign, float) else sign < 0
    return aj.abs(size) * aj.where(is_negative, -1, 1)


def heaviside(x: Any, at_zero: Any) -> Any:
    return aj.where(x > 0, 1, aj.where(x < 0, 0, at_zero))


def _is_known_nan(x: Any) -> bool:
    return isinstance(x, float) and math.isnan(x)


def skipping_nan(extreme: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Only a NaN that is known while recording. One on a path fails the run."""
    return lambda a, b: b if _is_known_nan(a) else a if _is_known_nan(b) else extreme(a, b)


def logit(p: Any) -> Any:
    """Near 1/2 the ratio would lose digits, and near 0 the ratio less 1 would."""
    is_central = p > 0.25
    excess = divide(2 * p - 1, 1 - p)
    central = op.log1p(aj.piecewise(is_central, excess, 0))
    return aj.piecewise(is_central, central, aj.log(divide(p, 1 - p)))


def times_unless_zero(function: Callable[[Any], Any]) -> Callable[[Any, Any], Any]:
    """`x * function(y)`, which is 0 wherever `x` is known to be."""
    return lambda x, y: 0.0 if isinstance(x, float | int) and x == 0 else x * function(y)


def boxcox(log_x: Any, exponent: Any) -> Any:
    return log_x * op.exprel(exponent * log_x)
