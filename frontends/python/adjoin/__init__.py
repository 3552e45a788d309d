"""Record a valuation once, then replay it for the price and every Greek."""

from . import standard
from ._arrays import Array
from ._check import BackendCheck, Check, GammaCheck, GreekCheck
from ._figures import Estimate, Figures
from ._kernel import Backend, Job, Kernel, backends
from ._library import lib as _lib
from ._library import text as _text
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
from ._result import Output, Result, RunRecord
from ._tape import Tape, load, load_ops, record, script
from ._values import Condition, Value
from .errors import (
    AdjoinError,
    AdjoinWarning,
    CancelledError,
    InvalidError,
    JumpWarning,
    NotFiniteError,
    NotFiniteWarning,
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
    "Estimate",
    "Figures",
    "GammaCheck",
    "GreekCheck",
    "InvalidError",
    "Job",
    "JumpWarning",
    "Kernel",
    "NotFiniteError",
    "NotFiniteWarning",
    "Op",
    "Output",
    "RequirementWarning",
    "Result",
    "RunRecord",
    "Tape",
    "UnavailableError",
    "UnreliableWarning",
    "Value",
    "abs",
    "backends",
    "exp",
    "load",
    "load_ops",
    "log",
    "max",
    "min",
    "normal",
    "normals",
    "op",
    "piecewise",
    "record",
    "require",
    "script",
    "sqrt",
    "stop",
    "uniform",
    "where",
]
__all__ += standard.__all__
