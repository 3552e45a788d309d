"""What cannot be recorded, and what to write in its place."""

from traceback import walk_tb
from types import FrameType

from .._arrays import holds_recorded
from .._library import is_library
from ..errors import AdjoinError

NAN_ADVICE = "a NaN in an output fails the run, so keep it out with np.where or adjoin.require"
ADVICE = {
    "count the steps with comparisons, as (x >= np.arange(1, 10)).sum() does": (
        "around ceil divmod fix floor floor_divide fmod modf remainder rint round trunc"
    ),
    NAN_ADVICE: "isfinite isinf isnan isneginf isposinf",
    "use the plain function, with `where` for the elements to leave out": (
        "nanargmax nanargmin nancumprod nancumsum nanmax nanmean nanmedian nanmin nanpercentile "
        "nanprod nanquantile nanstd nansum nanvar"
    ),
    "no shape may depend on a recorded value, so keep every element and use np.where(mask, a, b)": (
        "argwhere compress extract flatnonzero intersect1d nonzero place setdiff1d setxor1d "
        "trim_zeros union1d unique unique_all unique_counts unique_inverse unique_values"
    ),
    "use np.sort, np.argmax or np.searchsorted": (
        "argpartition argsort bincount digitize histogram histogram2d histogramdd lexsort"
    ),
    "compare with a tolerance, as abs(a - b) < 1e-9 does": (
        "allclose array_equal array_equiv isclose isin"
    ),
    "use x < 0": "signbit",
    "use np.diff": "gradient",
    "use np.linalg.cholesky, np.linalg.solve or adjoin.correlate": (
        "linalg.eig linalg.eigh linalg.eigvals linalg.eigvalsh linalg.qr linalg.svd linalg.svdvals "
        "linalg.tensorinv linalg.tensorsolve scipy.linalg.sqrtm"
    ),
    "use np.linalg.solve on the normal equations, or adjoin.regress across paths": (
        "linalg.lstsq linalg.pinv polyfit scipy.linalg.lstsq"
    ),
    "use the function of that name in np.linalg": (
        "scipy.linalg.cholesky scipy.linalg.det scipy.linalg.inv scipy.linalg.norm "
        "scipy.linalg.solve"
    ),
    "use adjoin.logsumexp": (
        "scipy.special.log_softmax scipy.special.logsumexp scipy.special.softmax"
    ),
    "for the normal law, use adjoin.norm_cdf, norm_pdf or norm_quantile": (
        "erfinv scipy.stats.cdf scipy.stats.pdf scipy.stats.ppf scipy.stats.sf"
    ),
    "use np.interp or adjoin.spline": "scipy.interpolate.CubicSpline scipy.interpolate.interp1d",
    "use adjoin.solve": (
        "roots scipy.optimize.brentq scipy.optimize.fsolve scipy.optimize.least_squares "
        "scipy.optimize.newton"
    ),
}
OTHERWISE = "write it with the functions that record, or make it an op with adjoin.native_op"
_ADVICE_BY_NAME = {name: advice for advice, names in ADVICE.items() for name in names.split()}


def refusal(name: str) -> TypeError:
    return TypeError(f"{name} cannot be recorded; {_ADVICE_BY_NAME.get(name, OTHERWISE)}")


def _public_name(frames: list[FrameType]) -> str:
    """That of the function or class that the user called, under any decorators."""
    frame = next((it for it in frames if "wrapper" not in it.f_code.co_name), frames[0])
    name, package = frame.f_code.co_name, frame.f_globals["__name__"].split(".")[1]
    is_special = name.startswith("__") and "self" in frame.f_locals
    return f"scipy.{package}.{type(frame.f_locals['self']).__name__ if is_special else name}"


def refusal_by_scipy(error: Exception) -> TypeError | None:
    """Beyond its ufuncs SciPy has no dispatch, and fails on a recorded value in many ways."""
    frames: list[FrameType] = []
    for frame, _ in walk_tb(error.__traceback__):
        if not is_library(frame):
            frames.clear()
        elif frame.f_globals["__name__"].startswith("scipy."):
            frames.append(frame)
    was_given_one = any(holds_recorded(list(frame.f_locals.values())) for frame in frames)
    if not was_given_one or isinstance(error, AdjoinError | Warning):
        return None
    return refusal(_public_name(frames))
