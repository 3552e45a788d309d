"""The standard ops and model steps, as the library's registry lists them."""

from ._library import each, ffi, lib
from ._ops import Correlate, Op

_OPS = {op.__name__: op for op in map(Op, each(lib.aj_ops_at, ffi.NULL))}
_OPS["correlate"] = Correlate(_OPS["correlate"]._c)
globals().update(_OPS)
__all__ = sorted(_OPS)
