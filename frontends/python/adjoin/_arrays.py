"""NumPy arrays of recorded values, and NumPy's functions on them."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ._labelled import Labelled, by_label, match, with_labels
from ._values import Condition, Value, power


def _truth(x: Any) -> Any:
    """What NumPy's logical functions make of an operand: a number is true unless it is 0."""
    return x if isinstance(x, Condition) else x != 0


def _invert(x: Any) -> Any:
    """An array of objects holds Python's own bools, which `~` would make -1 and -2."""
    return not x if isinstance(x, bool) else ~x


# NumPy's and SciPy's ufuncs that we know by another name. The rest go by their own.
_OUR_NAMES = {
    "absolute": "abs",
    "fabs": "abs",
    "maximum": "max",
    "minimum": "min",
    "clip": "clamp",
    "arctan": "atan",
    "arctan2": "atan2",
    "expit": "sigmoid",
    "ndtr": "norm_cdf",
    "log_ndtr": "log_norm_cdf",
    "ndtri": "norm_quantile",
}
_OPERATORS: dict[str, Callable[..., Any]] = {
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "less": operator.lt,
    "less_equal": operator.le,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "invert": _invert,
    "logical_and": lambda a, b: _truth(a) & _truth(b),
    "logical_or": lambda a, b: _truth(a) | _truth(b),
    "logical_not": lambda x: _invert(_truth(x)),
    "power": power,
    "reciprocal": lambda x: 1 / x,
}
# NumPy runs these on objects by Python's own operators, which record.
_ARITHMETIC = {"add", "subtract", "multiply", "divide", "negative", "positive", "square"}
_ARITHMETIC |= {"matmul", "vecdot", "matvec", "vecmat", "conjugate"}


class Array(Labelled):
    """An array of recorded values, on which `np.exp`, `np.maximum` and the like record."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return record_ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, _types: Any, arguments: Any, options: Any) -> Any:
        return record_function(function, arguments, options)


def as_array(items: Any) -> Array:
    return np.asarray(items, dtype=object).view(Array)


def _plain(x: Any) -> Any:
    """What NumPy will work on without calling us back."""
    if isinstance(x, list | tuple):
        return type(x)(map(_plain, x))
    if isinstance(x, Array | Value | Condition):
        return np.asarray(x, dtype=object)
    return np.asarray(x) if isinstance(x, Labelled) else x


def _ours(x: Any) -> Any:
    if isinstance(x, list) or type(x) is tuple:
        return type(x)(map(_ours, x))
    if not isinstance(x, np.ndarray) or x.dtype != object:
        return x
    return x.view(Array) if x.ndim else x.item()


def from_objects(array: Any) -> Any:
    """Of plain numbers if none is recorded. Elements that are arrays become the last axis."""
    return _ours(np.array(array.tolist()))


def elementwise(function: Callable[..., Any], *operands: Any) -> Any:
    """A function of numbers, broadcast over any operands that are arrays."""
    if all(isinstance(x, Value | Condition | float | int) for x in operands):
        return function(*operands)
    matched, labels = match(operands)
    arrays = [np.asarray(x, dtype=object) for x in matched]
    result = np.frompyfunc(function, len(operands), 1)(*arrays)
    if not isinstance(result, np.ndarray) or not result.size:
        return result
    return with_labels(from_objects(result), labels)


def _recorder_for(name: str) -> Callable[..., Any]:
    from . import _primitives, standard

    name = _OUR_NAMES.get(name, name)
    found = _OPERATORS.get(name) or vars(_primitives).get(name) or vars(standard).get(name)
    if not found:
        raise TypeError(f"NumPy's {name} cannot be recorded; write it with the ops of adjoin")
    return found


def record_ufunc(ufunc: np.ufunc, method: str, inputs: Any, options: dict[str, Any]) -> Any:
    return by_label(_record_matched, ufunc, method, inputs, options)


def _record_matched(ufunc: np.ufunc, method: str, inputs: Any, options: dict[str, Any]) -> Any:
    if ufunc in (np.logical_and, np.logical_or) and method == "reduce":
        # `any` and `all` ask for bools, which a recorded condition cannot become.
        options = {"initial": ufunc.identity, **options, "dtype": object}
    if ufunc.__name__ not in _ARITHMETIC:
        ufunc = np.frompyfunc(_recorder_for(ufunc.__name__), ufunc.nin, 1, identity=None)
    options = {name: _plain(option) for name, option in options.items()}
    return _ours(getattr(ufunc, method)(*_plain(inputs), **options))


def _clip(a: Any, a_min: Any = None, a_max: Any = None) -> Any:
    a = a if a_min is None else np.maximum(a, a_min)
    return a if a_max is None else np.minimum(a, a_max)


def record_function(function: Any, arguments: Any, options: dict[str, Any]) -> Any:
    if function in (np.where, np.interp):
        return _recorder_for(function.__name__)(*arguments, **options)
    if function in (np.max, np.amax, np.min, np.amin):
        ufunc: np.ufunc = np.maximum if function in (np.max, np.amax) else np.minimum
        options = {"axis": arguments[1] if arguments[1:] else None, **options}
        if options["axis"] is not None and isinstance(arguments[0], Value):
            raise TypeError(f"that second argument is an axis; use np.{ufunc.__name__}(a, b)")
        return record_ufunc(ufunc, "reduce", arguments[:1], options)
    if function in (np.any, np.all):
        ufunc = np.logical_or if function is np.any else np.logical_and
        options = {"axis": arguments[1] if arguments[1:] else None, **options}
        return record_ufunc(ufunc, "reduce", arguments[:1], options)
    if function is np.dot and all(np.ndim(x) in (1, 2) for x in arguments):
        return np.matmul(*arguments, **options)
    if function in (np.sum, np.cumsum) and isinstance(arguments[0], Array):
        return getattr(arguments[0], function.__name__)(*arguments[1:], **options)
    if function is np.clip:
        return _clip(*arguments, **options)
    options = {name: _plain(option) for name, option in options.items()}
    return _ours(function(*_plain(arguments), **options))
