"""Linear algebra. The numbers are not known while recording, so the pivoting is recorded too."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .. import _primitives as aj
from .. import standard as op
from .._arrays import as_array, for_numpy, from_numpy
from .._labelled import match, with_labels
from .._labels import labels_of
from .elementary import divide
from .refusals import refusal


def _over_stack(function: Callable[..., Any], signature: str, a: Any, *others: Any) -> Any:
    if np.ndim(a) < 2 or np.shape(a)[-1] != np.shape(a)[-2]:
        raise np.linalg.LinAlgError(f"the matrix must be square, not of shape {np.shape(a)}")
    arrays = (np.asarray(as_array(x)) for x in (a, *others))
    return from_numpy(np.vectorize(function, [object], signature=signature)(*arrays))


def _eliminate(matrix: Any) -> Any:
    """Gaussian elimination with partial pivoting. Only the upper triangle is of use after it.

    An exchange of rows negates one, which keeps the determinant. Whatever is computed from the
    result is the same for every choice of pivots, so nothing jumps and `piecewise` serves.
    """
    rows = as_array(np.array(matrix))
    for k in range(len(rows)):
        for i in range(k + 1, len(rows)):
            pivot, other = rows[k, k:], rows[i, k:]
            is_larger = abs(other[0]) > abs(pivot[0])
            rows[k, k:], rows[i, k:] = (
                aj.piecewise(is_larger, other, pivot),
                aj.piecewise(is_larger, -pivot, other),
            )
        for i in range(k + 1, len(rows)):
            rows[i, k + 1 :] -= divide(rows[i, k], rows[k, k]) * rows[k, k + 1 :]
    return np.asarray(rows)


def _solve_one(a: Any, b: Any) -> Any:
    count = len(a)
    rows = _eliminate(np.column_stack([a, b]))
    aj.require(abs(as_array(rows.diagonal())) > 0, "the matrix is singular")
    x = rows[:, count:]
    for k in reversed(range(count)):
        x[k] = (x[k] - rows[k, k + 1 : count] @ x[k + 1 :]) / rows[k, k]
    return x.reshape(b.shape)


def solve(a: Any, b: Any) -> Any:
    """Labels on `b` are matched to those of the matrix's rows."""
    axes, is_vector = labels_of(a), np.ndim(b) == 1
    if np.ndim(a) == 2 and axes and np.ndim(b) <= 2:
        (_, b), _ = match([with_labels(np.zeros((len(a), 1)[: np.ndim(b)]), axes[:1]), b])
    x = _over_stack(_solve_one, "(n,n),(n)->(n)" if is_vector else "(n,n),(n,k)->(n,k)", a, b)
    return with_labels(x, axes[1:]) if np.ndim(a) == 2 and np.ndim(b) <= 2 else x


def inv(a: Any) -> Any:
    inverse = _over_stack(lambda one: _solve_one(one, np.eye(len(one))), "(n,n)->(n,n)", a)
    axes = labels_of(a)
    return with_labels(inverse, axes[:-2] + axes[-2:][::-1])


def _pivots(a: Any) -> Any:
    return _over_stack(lambda one: _eliminate(one).diagonal(), "(n,n)->(n)", a)


def det(a: Any) -> Any:
    return _pivots(a).prod(-1)


class SlogdetResult(NamedTuple):
    sign: Any
    logabsdet: Any


def slogdet(a: Any) -> SlogdetResult:
    pivots = _pivots(a)
    logs = aj.log(abs(pivots))
    # The pivots' own signs jump as rows are exchanged, and their bare product may underflow.
    scaled = pivots * aj.exp(-aj.stop(logs.mean(-1, keepdims=True)))
    return SlogdetResult(op.sign(scaled.prod(-1)), logs.sum(-1))


def _cholesky_one(a: Any) -> Any:
    """As NumPy does, it reads only the lower triangle."""
    lower = np.zeros(a.shape, object)
    for k in range(len(a)):
        column = a[k:, k] - lower[k:, :k] @ lower[k, :k]
        aj.require(column[0] > 0, "the matrix is not positive definite")
        lower[k, k] = aj.sqrt(column[0])
        lower[k + 1 :, k] = for_numpy(column[1:] / lower[k, k])
    return lower


def cholesky(a: Any, *, upper: bool = False) -> Any:
    if upper:
        return np.swapaxes(cholesky(np.swapaxes(a, -1, -2)), -1, -2)
    return with_labels(_over_stack(_cholesky_one, "(n,n)->(n,n)", a), labels_of(a)[:-1])


def matrix_power(a: Any, n: int) -> Any:
    return from_numpy(np.linalg.matrix_power(for_numpy(inv(a) if n < 0 else a), abs(n)))


def vector_norm(x: Any, *, axis: Any = None, keepdims: bool = False, ord: Any = 2) -> Any:
    x = as_array(x)
    if ord == 0:
        raise refusal("linalg.norm with ord=0")
    if ord == 2:
        return aj.sqrt(np.sum(x * x, axis, keepdims=keepdims))
    if math.isinf(ord):
        return (np.max if ord > 0 else np.min)(abs(x), axis, keepdims=keepdims)
    return np.sum(abs(x) ** ord, axis, keepdims=keepdims) ** (1 / ord)


def _matrix_norm(x: Any, ord: Any, axes: tuple[int, int], keepdims: bool) -> Any:
    if ord in (None, "fro"):
        return vector_norm(x, axis=axes, keepdims=keepdims)
    if ord not in (1, -1, math.inf, -math.inf):
        raise refusal(f"linalg.norm of a matrix with ord={ord!r}")
    sums = np.sum(abs(as_array(x)), axes[math.isinf(ord)], keepdims=True)
    return (np.max if ord > 0 else np.min)(sums, axes, keepdims=keepdims)


def matrix_norm(x: Any, *, keepdims: bool = False, ord: Any = "fro") -> Any:
    return _matrix_norm(x, ord, (-2, -1), keepdims)


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    if ord is None:
        return vector_norm(x, axis=axis, keepdims=keepdims)
    axes = tuple(range(np.ndim(x)) if axis is None else np.atleast_1d(axis).tolist())
    if len(axes) == 1:
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)
    if len(axes) == 2:
        return _matrix_norm(x, ord, axes, keepdims)
    raise ValueError("a norm with `ord` is over one axis or two")
