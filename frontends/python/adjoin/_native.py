"""C functions as ops."""

import ctypes
import inspect
from collections.abc import Callable
from typing import Any

from ._library import Arena, Pointer, ffi, lib, whole
from ._ops import Op, define_op
from .errors import InvalidError

_GENERAL = ["double *", "size_t", "double *", "void *"]
_CTYPES: dict[Any, str] = {
    None: "void",
    ctypes.c_double: "double",
    ctypes.c_size_t: "size_t",
    ctypes.c_void_p: "void *",
    ctypes.POINTER(ctypes.c_double): "double *",
}
_FORMS = (
    f"double f(double, ...) with 1 to {lib.AJ_MOST_DOUBLES} arguments, or "
    "void f(const double *arguments, size_t count, double *results, void *data)"
)

_kept: list[object] = []  # kernels hold only addresses, and may outlive the op


def _describe(function: Any) -> tuple[Pointer, str, list[str]]:
    """The address of a C function, the type of its result, and those of its parameters."""
    if isinstance(function, ffi.CData) and (c_type := ffi.typeof(function)).kind == "function":
        parameters = [it.cname for it in c_type.args] + ["..."] * c_type.ellipsis
        return ffi.cast("void *", function), c_type.result.cname, parameters
    if not isinstance(function, ctypes._CFuncPtr):  # type: ignore[attr-defined, unused-ignore]
        raise TypeError(
            f"a native op needs a cffi or ctypes function, not {type(function).__name__}; for "
            "one in Python, use @adjoin.op"
        )
    if function.argtypes is None:
        raise TypeError("set the argtypes and restype of the ctypes function first")
    result, *parameters = (
        _CTYPES.get(it, str(it)) for it in (function.restype, *function.argtypes)
    )
    return ffi.cast("void *", ctypes.cast(function, ctypes.c_void_p).value or 0), result, parameters


def _calling(function: Any, count: int, results: int, arena: Arena) -> tuple[int, dict[str, Any]]:
    """The shape of the op's parameters, and the fields by which the library calls it."""
    address, result, parameters = _describe(function)
    if not address:
        raise InvalidError("the function of a native op is NULL")
    if result == "void" and parameters == _GENERAL:
        native = ffi.cast(ffi.typeof(lib.aj_native_of_doubles), address)
        return lib.AJ_NUMBER_OR_ARRAY, {
            "native": native,
            "result_length": whole("results", results),
        }
    if {result, *parameters} != {"double"} or not 0 < len(parameters) <= lib.AJ_MOST_DOUBLES:
        raise TypeError(f"a native op is {_FORMS}; this is {result} f({', '.join(parameters)})")
    if len(parameters) != count or results:
        raise TypeError(
            f"the function takes {len(parameters)} numbers and gives one, so its rule must take "
            "as many, and `results` must be left out"
        )
    held = arena.array("aj_any_function", [ffi.cast("aj_any_function", address)])
    return lib.AJ_NUMBER, {"native": lib.aj_native_of_doubles, "data": held}


def native_op(
    name: str,
    function: Any,
    rule: Callable[..., Any],
    *,
    results: int = 0,
    smooth: bool = False,
    version: int = 0,
    cuda: str | None = None,
    glsl: str | None = None,
) -> Op:
    """Make a C function an op. A run calls it once on each path, from any thread.

    `function` comes from cffi or ctypes. It takes 1 to 4 doubles and returns one. Or it is
    `void f(const double *arguments, size_t count, double *results, void *data)`, gets the elements
    of all arguments in a row, and gives an array if `results` is its length.

    `rule` is as for `Op.derivative`, and its parameters are the op's. `smooth` promises that the
    first derivative is continuous. A saved tape links to the op by `name` and `version`. `cuda` and
    `glsl` are its source for those backends.
    """
    arena, signature = Arena(), inspect.signature(rule)
    own = [it for it in signature.parameters.values() if it.name != "result"]
    shape, fields = _calling(function, len(own), results, arena)
    fields |= {"smooth": smooth, "version": whole("version", version, bits=32)}
    fields |= {key: arena.string(it) for key, it in (("cuda", cuda), ("glsl", glsl)) if it}
    _kept.append((function, arena))
    return define_op(name, signature.replace(parameters=own), shape, rule, fields)
