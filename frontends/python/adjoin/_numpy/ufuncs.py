"""The ufuncs that record, by name, and their methods such as `reduce`."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _primitives as aj
from .. import standard as op
from .._arrays import as_array, as_method, for_numpy, from_numpy, is_recorded_key
from .._labelled import by_label, match
from .._values import Condition, Value, power
from . import elementary as el
from .masks import Selection, where
from .refusals import refusal

Table = dict[str, Callable[..., Any]]

# NumPy runs these on objects by Python's own operators, which record.
ARITHMETIC = {"add", "subtract", "multiply", "divide", "negative", "positive", "square"}
ARITHMETIC |= {"matmul", "vecdot", "matvec", "vecmat"}

NUMPY: Table = {
    "absolute": aj.abs,
    "arccos": op.acos,
    "arccosh": op.acosh,
    "arcsin": op.asin,
    "arcsinh": op.asinh,
    "arctan": op.atan,
    "arctan2": op.atan2,
    "arctanh": op.atanh,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "cbrt": op.cbrt,
    "clip": lambda x, low, high: aj.min(aj.max(x, low), high),
    "conjugate": operator.pos,
    "copysign": el.copysign,
    "cos": op.cos,
    "cosh": op.cosh,
    "deg2rad": lambda x: x * (math.pi / 180),
    "degrees": lambda x: x * (180 / math.pi),
    "equal": operator.eq,
    "exp": aj.exp,
    "exp2": lambda x: aj.exp(x * el.LOG_2),
    "expm1": op.expm1,
    "fabs": aj.abs,
    "float_power": power,
    "fmax": el.skipping_nan(aj.max),
    "fmin": el.skipping_nan(aj.min),
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "heaviside": el.heaviside,
    "hypot": op.hypot,
    "invert": el.invert,
    "less": operator.lt,
    "less_equal": operator.le,
    "log": aj.log,
    "log10": op.log10,
    "log1p": op.log1p,
    "log2": lambda x: aj.log(x) / el.LOG_2,
    "logaddexp": op.logaddexp,
    "logaddexp2": lambda a, b: op.logaddexp(a * el.LOG_2, b * el.LOG_2) / el.LOG_2,
    "logical_and": el.logical(operator.and_),
    "logical_not": lambda x: el.invert(el.truth(x)),
    "logical_or": el.logical(operator.or_),
    "logical_xor": el.logical(operator.xor),
    "maximum": aj.max,
    "minimum": aj.min,
    "not_equal": operator.ne,
    "power": power,
    "rad2deg": lambda x: x * (180 / math.pi),
    "radians": lambda x: x * (math.pi / 180),
    "reciprocal": lambda x: el.divide(1, x),
    "sign": op.sign,
    "sin": op.sin,
    "sinh": op.sinh,
    "sqrt": aj.sqrt,
    "tan": op.tan,
    "tanh": op.tanh,
}
SCIPY: Table = {
    "boxcox": lambda x, exponent: el.boxcox(aj.log(x), exponent),
    "boxcox1p": lambda x, exponent: el.boxcox(op.log1p(x), exponent),
    "cosm1": lambda x: -2 * op.sin(x / 2) ** 2,
    "erf": op.erf,
    "erfc": op.erfc,
    "erfcinv": lambda y: -op.norm_quantile(y / 2) / math.sqrt(2),
    "exp10": lambda x: aj.exp(x * el.LOG_10),
    "expit": op.sigmoid,
    "exprel": op.exprel,
    "log_expit": lambda x: -op.softplus(-x),
    "log_ndtr": op.log_norm_cdf,
    "logit": el.logit,
    "ndtr": op.norm_cdf,
    "ndtri": op.norm_quantile,
    "xlog1py": el.times_unless_zero(op.log1p),
    "xlogy": el.times_unless_zero(aj.log),
}
_RECORDERS = NUMPY | SCIPY

# On a plain array of objects, such as np.array([a, b]), a ufunc calls each element's method.
for _name, _recorder in NUMPY.items():
    setattr(Value, _name, as_method(_recorder))
Condition.conjugate = Value.conjugate  # type: ignore[attr-defined]


def record_ufunc(ufunc: np.ufunc, method: str, inputs: Any, options: dict[str, Any]) -> Any:
    if any(isinstance(x, Selection) for x in inputs):
        return NotImplemented
    if options.get("dtype") is not None and np.dtype(options["dtype"]) == np.float64:
        options = {**options, "dtype": object}
    mask = options.get("where", True)
    if mask is not True and method == "reduce":
        return _reduce_where(ufunc, *inputs, **options)
    if is_recorded_key(mask):
        return _call_where(ufunc, inputs, **options)
    return by_label(_record_matched, ufunc, method, inputs, options)


def _on_objects(ufunc: np.ufunc) -> np.ufunc:
    if ufunc.__name__ in ARITHMETIC:
        return ufunc
    if not (recorder := _RECORDERS.get(ufunc.__name__)):
        raise refusal(ufunc.__name__)
    return np.frompyfunc(recorder, ufunc.nin, 1, identity=None)


def _record_matched(ufunc: np.ufunc, method: str, inputs: Any, options: dict[str, Any]) -> Any:
    if ufunc in (np.logical_and, np.logical_or, np.logical_xor) and method == "reduce":
        # `any` and `all` ask for bools, which a recorded condition cannot become.
        options = {"initial": bool(ufunc.identity), **options, "dtype": object}
    options = {name: for_numpy(option) for name, option in options.items()}
    return from_numpy(getattr(_on_objects(ufunc), method)(*for_numpy(inputs), **options))


def _reduce_where(ufunc: np.ufunc, array: Any, **options: Any) -> Any:
    """An element that is left out becomes one that changes nothing."""
    mask, neutral = options.pop("where"), ufunc.identity
    if ufunc in (np.maximum, np.minimum, np.fmax, np.fmin):
        neutral = options.get("initial")
    if neutral is None:
        raise ValueError(f"{ufunc.__name__}.reduce with `where` needs an identity or `initial`")
    np.broadcast_to(for_numpy(mask), np.shape(array))  # a larger mask is an error
    (array, mask), _ = match([array, mask])
    chosen = where(mask, array, neutral)
    return record_ufunc(
        ufunc, "reduce", (chosen if np.ndim(chosen) else as_array(chosen),), options
    )


def _call_where(ufunc: np.ufunc, inputs: Any, out: Any = None, **options: Any) -> Any:
    if out is None:
        raise TypeError(f"{ufunc.__name__} with `where` needs `out`, to fill in the rest")
    mask, (target,) = options.pop("where"), out
    target[...] = where(mask, record_ufunc(ufunc, "__call__", inputs, options), target)
    return target
