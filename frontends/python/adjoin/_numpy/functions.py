"""The functions of NumPy's dispatch table that record, by their names under `numpy`."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _primitives as aj
from .. import standard as op
from .._arrays import as_array, for_numpy, from_numpy, is_recorded
from .._library import lib, warn
from .._values import Condition, to_c
from ..errors import AdjoinWarning, OnePathWarning
from . import linalg, masks, statistics
from .refusals import NAN_ADVICE, refusal

# NumPy's own code for these only moves elements, or adds and multiplies them.
AS_THEY_ARE = frozenset(
    """
    append apply_along_axis apply_over_axes array_split atleast_1d atleast_2d atleast_3d block
    broadcast_arrays broadcast_to column_stack concatenate convolve copy correlate cross
    cumulative_prod cumulative_sum delete diag diagflat diagonal dsplit dstack ediff1d einsum
    expand_dims fft.fftshift fft.ifftshift fill_diagonal flip fliplr flipud full_like hsplit hstack
    imag inner insert kron lib.stride_tricks.sliding_window_view linalg.cross linalg.diagonal
    linalg.matmul linalg.matrix_transpose linalg.multi_dot linalg.outer linalg.tensordot
    linalg.trace linalg.vecdot matrix_transpose meshgrid moveaxis ones_like outer pad polyadd
    polyder polyint polynomial.polynomial.polygrid2d polynomial.polynomial.polyval2d polysub polyval
    put put_along_axis ravel real repeat reshape resize roll rollaxis rot90 split squeeze stack
    swapaxes take take_along_axis tensordot tile trace transpose trapezoid tril triu unstack vander
    vdot vsplit vstack zeros_like
    """.split()  # noqa: SIM905
)
# These tell of an array, and compute nothing from its elements.
_ABOUT_ARRAYS = frozenset({"ndim", "shape", "size"})
_STATISTICS = {"amax", "amin", "average", "max", "mean", "median", "min", "percentile", "ptp"}
_STATISTICS |= {"quantile", "std", "var"}


def _dot(a: Any, b: Any, out: Any = None) -> Any:
    """A product of vectors and matrices matches their labels, as `@` does."""
    if np.ndim(a) in (1, 2) and np.ndim(b) in (1, 2):
        return np.matmul(a, b, out=out)
    return _as_it_is(np.dot, (a, b, out), {})


def _diff(a: Any, n: int = 1, axis: int = -1, *ends: Any, **named: Any) -> Any:
    """Of comparisons, it says where they change."""
    elements = (it for array in (a, *ends, *named.values()) for it in as_array(array).flat)
    if n < 1 or not all(isinstance(it, Condition | bool) for it in elements):
        return _as_it_is(np.diff, (a, n, axis, *ends), named)
    return np.diff(_as_it_is(np.diff, (a, 1, axis, *ends), named) != 0, n - 1, axis)


def _interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    y, knots = op.interp(x, xp, fp), as_array(xp)
    y = y if left is None else aj.where(np.less(x, knots[0]), left, y)
    return y if right is None else aj.where(np.greater(x, knots[-1]), right, y)


def _linspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True) -> Any:
    shares = np.linspace(0, 1, num, endpoint)
    return np.multiply.outer(shares, as_array(np.subtract(stop, start))) + as_array(start)


def _logspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True, base: float = 10) -> Any:
    return float(base) ** _linspace(start, stop, num, endpoint)


def _geomspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True) -> Any:
    return np.exp(_linspace(0, np.log(np.divide(stop, start)), num, endpoint)) * as_array(start)


OUR_OWN: dict[str, Callable[..., Any]] = {
    "all": statistics.by_method("all"),
    "amax": statistics.extreme("max", "maximum"),
    "amin": statistics.extreme("min", "minimum"),
    "any": statistics.by_method("any"),
    "argmax": statistics.argmax,
    "argmin": statistics.argmin,
    "astype": lambda x, dtype, copy=True: x.astype(dtype),
    "average": statistics.average,
    "choose": masks.choose,
    "clip": masks.clip,
    "copyto": masks.copyto,
    "corrcoef": statistics.corrcoef,
    "count_nonzero": statistics.count_nonzero,
    "cov": statistics.cov,
    "cumprod": statistics.by_method("cumprod"),
    "cumsum": statistics.by_method("cumsum"),
    "diff": _diff,
    "dot": _dot,
    "geomspace": _geomspace,
    "interp": _interp,
    "linalg.cholesky": linalg.cholesky,
    "linalg.det": linalg.det,
    "linalg.inv": linalg.inv,
    "linalg.matrix_norm": linalg.matrix_norm,
    "linalg.matrix_power": linalg.matrix_power,
    "linalg.norm": linalg.norm,
    "linalg.slogdet": linalg.slogdet,
    "linalg.solve": linalg.solve,
    "linalg.vector_norm": linalg.vector_norm,
    "linspace": _linspace,
    "logspace": _logspace,
    "max": statistics.extreme("max", "maximum"),
    "mean": statistics.mean,
    "median": statistics.median,
    "min": statistics.extreme("min", "minimum"),
    "partition": statistics.partition,
    "percentile": statistics.percentile,
    "piecewise": masks.piecewise,
    "prod": statistics.by_method("prod"),
    "ptp": statistics.ptp,
    "putmask": masks.putmask,
    "quantile": statistics.quantile,
    "searchsorted": statistics.searchsorted,
    "select": masks.select,
    "sort": statistics.sort,
    "std": statistics.std,
    "sum": statistics.by_method("sum"),
    "var": statistics.var,
    "where": masks.where,
}


def name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}".removeprefix("numpy.")


def _as_it_is(function: Callable[..., Any], arguments: Any, options: dict[str, Any]) -> Any:
    options = {name: for_numpy(option) for name, option in options.items()}
    return from_numpy(function(*for_numpy(arguments), **options))


def _warn_of_one_path(name: str, x: object) -> None:
    if is_recorded(x) and lib.aj_is_random(to_c(x)):
        message = (
            f"np.{name} got one path's value, and sees no other path; across paths, use "
            "adjoin.expected(x) or adjoin.quantile(x, p)"
        )
        warn(OnePathWarning(message))


def record_function(function: Callable[..., Any], arguments: Any, options: dict[str, Any]) -> Any:
    name = name_of(function)
    if any(isinstance(x, masks.Selection) for x in arguments):
        return NotImplemented
    if name in AS_THEY_ARE or name in _ABOUT_ARRAYS:
        return _as_it_is(function, arguments, options)
    if name in OUR_OWN:
        return _record_own(name, arguments, dict(options))
    if name == "nan_to_num":
        warn(AdjoinWarning(f"np.nan_to_num changes nothing in recorded values; {NAN_ADVICE}"))
    try:
        return _as_it_is(function, arguments, options)  # it may need no element, or know them all
    except Exception as error:
        raise refusal(name) from error


def _check_arguments(name: str, arguments: Any, options: dict[str, Any]) -> None:
    """Ours take fewer options than NumPy's."""
    signature = inspect.signature(OUR_OWN[name])
    try:
        signature.bind(*arguments, **options)
    except TypeError as error:
        taken = ", ".join(signature.parameters)
        raise TypeError(f"np.{name} records only as {name}({taken}): {error}") from None


def _record_own(name: str, arguments: Any, options: dict[str, Any]) -> Any:
    out = options.pop("out", None)
    try:
        found = OUR_OWN[name](*arguments, **options)
    except TypeError:
        _check_arguments(name, arguments, options)
        raise
    if name in _STATISTICS:
        _warn_of_one_path(name, arguments[0] if arguments else options["a"])
    if out is None:
        return found
    out[...] = found
    return out
