"""Sums, moments and order statistics over an array's elements, as they are on each path."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _primitives as aj
from .. import _whole_arrays
from .._arrays import Array, as_array, elementwise, for_numpy, from_numpy, holds_recorded
from .._labelled import with_labels
from .._labels import labels_of
from .elementary import truth


def _array(a: Any) -> Array:
    """With its labels."""
    array: Array = with_labels(as_array(a), labels_of(a))
    return array


def by_method(name: str) -> Callable[..., Any]:
    """The array's method, which goes through a ufunc and so keeps labels and takes masks."""
    return lambda a, *arguments, **options: getattr(_array(a), name)(*arguments, **options)


def extreme(name: str, of_two: str) -> Callable[..., Any]:
    def reduce(a: Any, axis: Any = None, *arguments: Any, **options: Any) -> Any:
        if holds_recorded(axis) or (axis is not None and not np.ndim(a)):
            raise TypeError(f"that second argument is an axis; use np.{of_two}(a, b)")
        return by_method(name)(a, axis, *arguments, **options)

    return reduce


def ptp(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return _array(a).max(axis, keepdims=keepdims) - _array(a).min(axis, keepdims=keepdims)


def count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return np.sum(_array(elementwise(truth, a)), axis, keepdims=keepdims, initial=0)


# ---- Moments ----


def _ones_like(a: Array) -> Any:
    return with_labels(np.ones(a.shape, object).view(Array), a.labels)


def _count(a: Array, axis: Any, keepdims: bool, where: Any) -> Any:
    return _ones_like(a).sum(axis, keepdims=keepdims, where=where)


def mean(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Any:
    a = _array(a)
    total = a.sum(axis, dtype, keepdims=keepdims, where=where)
    return np.divide(total, _count(a, axis, keepdims, where), out=out)


def var(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    *,
    ddof: float = 0,
    keepdims: bool = False,
    where: Any = True,
) -> Any:
    a = _array(a)
    squares = _array((a - mean(a, axis, dtype, keepdims=True, where=where)) ** 2)
    freedom = aj.max(_count(a, axis, keepdims, where) - ddof, 0)
    return squares.sum(axis, keepdims=keepdims, where=where) / freedom


def std(*arguments: Any, **options: Any) -> Any:
    return aj.sqrt(var(*arguments, **options))


def average(
    a: Any, axis: Any = None, weights: Any = None, returned: bool = False, *, keepdims: bool = False
) -> Any:
    a = _array(a)
    weights = np.ones(a.shape) if weights is None else _array(weights)
    if weights.shape != a.shape:
        if not isinstance(axis, int) or weights.shape != (a.shape[axis],):
            raise ValueError("the weights must have the array's shape, or lie along `axis`")
        spread = np.reshape(weights, (-1,) + (1,) * (a.ndim - 1 - axis % a.ndim))
        weights = with_labels(spread, weights.labels)
    total = _array(_ones_like(a) * weights).sum(axis, keepdims=keepdims)
    found = _array(a * weights).sum(axis, keepdims=keepdims) / total
    return (found, total) if returned else found


def cov(
    m: Any, y: Any = None, rowvar: bool = True, bias: bool = False, ddof: int | None = None
) -> Any:
    given = [as_array(it) for it in ([m] if y is None else [m, y])]
    rows = np.vstack([it if rowvar else it.T for it in given])
    deviations = rows - mean(rows, 1, keepdims=True)
    freedom = max(rows.shape[1] - (int(not bias) if ddof is None else ddof), 0)
    return np.squeeze(deviations @ deviations.T / freedom)


def corrcoef(x: Any, y: Any = None, rowvar: bool = True) -> Any:
    covariance = cov(x, y, rowvar)
    if not np.ndim(covariance):
        return covariance / covariance
    deviations = np.sqrt(np.diag(covariance))
    return covariance / np.outer(deviations, deviations)


def logsumexp(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    """`log(sum(exp(a)))` with no overflow. SciPy's own cannot be recorded."""
    logaddexp: Any = np.logaddexp
    return logaddexp.reduce(_array(a), axis, keepdims=keepdims)


# ---- Order ----


def _rows(a: Any, axis: Any) -> Array:
    """With the axes to reduce as one, which comes last."""
    array = np.asarray(as_array(a))
    axes = range(array.ndim) if axis is None else np.atleast_1d(axis).tolist()
    moved = np.moveaxis(array, axes, range(-len(axes), 0))
    kept = array.ndim - len(axes)
    return as_array(moved.reshape(*moved.shape[:kept], math.prod(moved.shape[kept:])))


def _with_kept_axes(found: Any, a: Any, axis: Any, keepdims: bool, first: tuple[int, ...]) -> Any:
    if not keepdims:
        return found
    shape = np.empty(np.shape(a), bool).any(axis, keepdims=True).shape
    return np.reshape(as_array(found), first + shape)


def sort(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Any:
    rows = np.asarray(_rows(a, axis)).copy()
    for index in np.ndindex(rows.shape[:-1]):
        rows[index] = _whole_arrays.sort(rows[index])
    return from_numpy(rows if axis is None else np.moveaxis(rows, -1, axis))


def partition(a: Any, kth: Any, axis: Any = -1, kind: Any = None) -> Any:
    return sort(a, axis)


def quantile(
    a: Any, q: Any, axis: Any = None, *, method: Any = "linear", keepdims: bool = False
) -> Any:
    """Every method is linear in the sorted values, so that of their ranks says where to look."""
    if holds_recorded(q):
        raise TypeError("the level of a quantile of elements must be known while recording")
    ordered = np.moveaxis(for_numpy(sort(_rows(a, axis))), -1, 0)
    ranks = np.quantile(np.arange(float(len(ordered))), np.asarray(q, float), method=method)
    found = np.empty(np.shape(ranks) + ordered.shape[1:], object)
    for index, rank in np.ndenumerate(ranks):
        below, share = ordered[int(rank)], float(rank % 1)
        found[index] = below + share * (ordered[int(rank) + 1] - below) if share else below
    return _with_kept_axes(from_numpy(found), a, axis, keepdims, np.shape(ranks))


def percentile(a: Any, q: Any, *arguments: Any, **options: Any) -> Any:
    return quantile(a, np.divide(q, 100), *arguments, **options)


def median(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return quantile(a, 0.5, axis, keepdims=keepdims)


def argmax(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    """A count. At a tie it is the first, as in NumPy."""
    best, *others = np.moveaxis(_rows(a, axis), -1, 0)
    found = np.zeros(np.shape(best), int)
    for position, other in enumerate(others, 1):
        found, best = aj.where(other > best, position, found), aj.max(best, other)
    return _with_kept_axes(found, a, axis, keepdims, ())


def argmin(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return argmax(0 - as_array(a), axis, keepdims=keepdims)


def searchsorted(a: Any, v: Any, side: str = "left") -> Any:
    """A count of the elements that come before."""
    if side not in ("left", "right") or np.ndim(a) != 1:
        raise ValueError(
            "searchsorted takes a sorted array of one axis, and side 'left' or 'right'"
        )
    is_before = np.greater if side == "left" else np.greater_equal
    return count_nonzero(is_before.outer(as_array(v), as_array(a)), -1)
