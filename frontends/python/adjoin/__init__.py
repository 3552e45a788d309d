"""Record a valuation once, then replay it for the price and every Greek."""

from . import standard
from ._across import control, exercise, expected, quantile, regress, regress_on, shortfall
from ._arrays import Array
from ._check import BackendCheck, Check, GammaCheck, GreekCheck
from ._dates import (
    Date,
    add_business_days,
    add_tenor,
    adjust,
    business_days,
    days,
    is_business_day,
    schedule,
    years,
)
from ._explain import ExplainedOutput, Explanation, explain
from ._figures import Estimate, Figures, Gamma
from ._frameworks import to_jax, to_torch
from ._kernel import Backend, Job, Kernel, backends, release_devices
from ._labelled import Labelled
from ._library import lib as _lib
from ._library import text as _text
from ._mapped import Mapped, MappedOutput
from ._native import native_op
from ._numpy import ufuncs as _ufuncs  # noqa: F401 (it gives values their methods)
from ._numpy.statistics import logsumexp
from ._ops import Op, op
from ._primitives import (
    abs,
    exp,
    log,
    max,
    min,
    normal,
    normals,
    piecewise,
    require,
    sqrt,
    stop,
    uniform,
    where,
)
from ._print import print as print  # not in __all__, where it would hide the built-in one
from ._result import Grid, Output, Result, RunRecord
from ._samples import Samples
from ._solve import Solve, solve
from ._tape import Tape, load, load_ops, record, script
from ._values import Condition, Value
from ._whole_arrays import correlation_matrix, sort
from .errors import (
    AdjoinError,
    AdjoinWarning,
    CancelledError,
    InvalidError,
    JumpWarning,
    NotFiniteError,
    NotFiniteWarning,
    OnePathWarning,
    RequirementWarning,
    UnavailableError,
    UnreliableWarning,
)
from .standard import *  # noqa: F403

__version__ = _text(_lib.aj_version())

__all__ = [
    "AdjoinError",
    "AdjoinWarning",
    "Array",
    "Backend",
    "BackendCheck",
    "CancelledError",
    "Check",
    "Condition",
    "Date",
    "Estimate",
    "ExplainedOutput",
    "Explanation",
    "Figures",
    "Gamma",
    "GammaCheck",
    "GreekCheck",
    "Grid",
    "InvalidError",
    "Job",
    "JumpWarning",
    "Kernel",
    "Labelled",
    "Mapped",
    "MappedOutput",
    "NotFiniteError",
    "NotFiniteWarning",
    "OnePathWarning",
    "Op",
    "Output",
    "RequirementWarning",
    "Result",
    "RunRecord",
    "Samples",
    "Solve",
    "Tape",
    "UnavailableError",
    "UnreliableWarning",
    "Value",
    "abs",
    "add_business_days",
    "add_tenor",
    "adjust",
    "backends",
    "business_days",
    "control",
    "correlation_matrix",
    "days",
    "exercise",
    "exp",
    "expected",
    "explain",
    "is_business_day",
    "load",
    "load_ops",
    "log",
    "logsumexp",
    "max",
    "min",
    "native_op",
    "normal",
    "normals",
    "op",
    "piecewise",
    "quantile",
    "record",
    "regress",
    "regress_on",
    "release_devices",
    "require",
    "schedule",
    "script",
    "shortfall",
    "solve",
    "sort",
    "sqrt",
    "stop",
    "to_jax",
    "to_torch",
    "uniform",
    "where",
    "years",
]
__all__ += standard.__all__
