"""Choosing elements by conditions that are not known until the run."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from .. import _primitives as aj
from .._arrays import Array, as_array, as_method, elementwise, is_recorded
from .._labelled import match, with_labels
from .._labels import labels_of
from .._values import Condition, Value
from .elementary import truth
from .refusals import refusal

_UNKNOWN_LENGTH = (
    "the length of x[mask] is not known until the run, so it can only be summed up, assigned to, "
    "or combined with numbers and with others under the same mask object; use np.where(mask, x, y)"
)

# ---- NumPy's functions ----


def where(condition: Any, *choices: Any) -> Any:
    if not choices:
        raise refusal("nonzero")
    return aj.where(elementwise(truth, condition), *choices)


def select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = aj.where(condition, choice, default)
    return default


def piecewise(x: Any, condlist: Any, funclist: Sequence[Any], *arguments: Any, **named: Any) -> Any:
    """Unlike `adjoin.piecewise`, the pieces need not meet. The last condition that holds wins."""
    is_single = is_recorded(condlist) or (np.ndim(x) > 0 and np.ndim(condlist[0]) == 0)
    conditions = [condlist] if is_single else list(condlist)
    pieces = [it(x, *arguments, **named) if callable(it) else it for it in funclist]
    if len(pieces) - len(conditions) not in (0, 1):
        raise ValueError("piecewise needs a function for each condition, and at most one more")
    default = pieces.pop() if len(pieces) > len(conditions) else 0
    return select(conditions[::-1], pieces[::-1], default)


def choose(a: Any, choices: Sequence[Any]) -> Any:
    """An index that is out of range gives NaN, which fails the run."""
    return select([a == n for n in range(len(choices))], choices, math.nan)


def clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    if (a_min is not None or a_max is not None) and (min is not None or max is not None):
        raise ValueError("clip takes a_min and a_max, or else min and max")
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    a = a if low is None else np.maximum(a, low)
    return a if high is None else np.minimum(a, high)


def copyto(dst: Any, src: Any, casting: str = "same_kind", where: Any = True) -> None:
    dst[...] = aj.where(where, src, dst)


def putmask(a: Any, mask: Any, values: Any) -> None:
    repeated = values if np.shape(values) == a.shape else np.resize(as_array(values), a.shape)
    a[...] = aj.where(with_labels(_mask_for(a, mask), labels_of(a)), repeated, a)


# ---- Subscripts ----


def _mask_for(array: Any, key: Any) -> Array:
    """A copy of the mask, in the order of the array's labels."""
    fits = isinstance(key, np.ndarray) and key.shape == array.shape
    if not fits or not all(isinstance(it, Condition | bool | np.bool_) for it in key.flat):
        raise IndexError(
            "a recorded subscript must be a mask of the array's own shape or, to read, one count; "
            "use np.where or np.choose"
        )
    (_, mask), _ = match([array, key])
    return as_array(np.array(mask))


def get_item(array: Array, key: Any) -> Any:
    if isinstance(key, Value):
        return choose(key, list(array))
    return Selection(as_array(array).copy(), _mask_for(array, key))


def set_item(array: Array, key: Any, value: Any) -> None:
    mask = _mask_for(array, key)
    array[...] = aj.where(mask, _under(mask, value), as_array(array))


def _under(mask: Array, operand: Any) -> Any:
    """What an operand has for each element of the whole array."""
    if not isinstance(operand, Selection):
        if np.ndim(operand):
            raise TypeError(_UNKNOWN_LENGTH)
        return operand
    pairs = zip(operand._mask.flat, mask.flat, strict=False)
    if operand._mask.shape != mask.shape or any(a is not b for a, b in pairs):
        raise TypeError(_UNKNOWN_LENGTH)
    return operand._values


class Selection(NDArrayOperatorsMixin):
    """`x[mask]`. It holds every element, and the mask says which count."""

    def __init__(self, values: Array, mask: Array) -> None:
        self._values, self._mask = values, mask

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        (out,) = options.pop("out", (Selection(self._values, self._mask),))
        if method != "__call__" or ufunc.signature or options or not isinstance(out, Selection):
            raise TypeError(_UNKNOWN_LENGTH)
        out._values = ufunc(*(_under(self._mask, x) for x in inputs))
        return out

    def __array_function__(self, function: Any, _types: Any, arguments: Any, options: Any) -> Any:
        if function not in _SUMMARIES or len(arguments) > 1 or options.keys() - {"ddof"}:
            raise TypeError(_UNKNOWN_LENGTH)
        return function(self._values, where=self._mask, **_SUMMARIES[function], **options)

    @property
    def size(self) -> Any:
        return self._mask.sum()

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(_UNKNOWN_LENGTH)

    __array__ = __bool__ = __getitem__ = __iter__ = __len__ = _refuse
    sum, prod, mean = as_method(np.sum), as_method(np.prod), as_method(np.mean)
    std, var, max, min = as_method(np.std), as_method(np.var), as_method(np.max), as_method(np.min)
    any, all = as_method(np.any), as_method(np.all)


# The extreme of no elements is infinite, and fails the run as their mean does.
_SUMMARIES: dict[Any, dict[str, float]] = {
    **{function: {} for function in (np.sum, np.prod, np.mean, np.std, np.var, np.any, np.all)},
    **{function: {"initial": -math.inf} for function in (np.max, np.amax)},
    **{function: {"initial": math.inf} for function in (np.min, np.amin)},
}
