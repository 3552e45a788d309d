"""Numbers, dates, tenors and text, between Python and the library. A tenor is a string, as "3M"."""

import math
from datetime import date, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import Arena, Pointer, call, encode, ffi, lib, text
from .errors import InvalidError

_EPOCH = date(1970, 1, 1)
_NUMBER_DATUM = np.dtype([("kind", np.intc), ("number", np.float64)], align=True)


def is_number(x: object) -> bool:
    return hasattr(x, "as_integer_ratio") or isinstance(x, np.integer | np.bool_)


def is_missing(x: Any) -> bool:
    if isinstance(x, float | np.floating | np.datetime64):
        return bool(np.isnan(x))
    return x is None or type(x).__name__ in ("NAType", "NaTType")


def as_date(x: Any) -> date | None:
    """A timestamp is on the date that its own clock shows."""
    if is_missing(x):
        return None
    if isinstance(x, np.datetime64):
        x = x.astype("datetime64[D]").item()
    elif callable(getattr(x, "date", None)):
        x = x.date()
    return x if isinstance(x, date) else None


def day_of(x: object, what: str = "this") -> int:
    """The library's number for a date, a timestamp or text such as "2027-03-15"."""
    made = ffi.new("aj_date *")
    if isinstance(x, str):
        call(lib.aj_date_parse, encode(x), made)
    elif given := as_date(x):
        call(lib.aj_date_make, given.year, given.month, given.day, made)
    else:
        raise InvalidError(f"{what} must be a date, not {x!r}")
    return int(made.day)


def date_of(day: float) -> date:
    return _EPOCH + timedelta(math.floor(day))


def objects(value: object) -> NDArray[Any]:
    """NumPy would make whole numbers of its own timestamps."""
    if isinstance(value, np.ndarray | np.datetime64) and value.dtype.kind == "M":
        value = value.astype("datetime64[D]")
    return np.asarray(value, dtype=object)


def parse(c_type: str, string: str) -> Pointer:
    """The "aj_date" or "aj_tenor" that the text is exactly, or None."""
    if not string[:1].isdigit():
        return None
    made = ffi.new(f"{c_type} *")
    return made[0] if getattr(lib, f"{c_type}_parse")(encode(string), made, ffi.NULL) else None


def _datum_of_text(string: str, arena: Arena) -> dict[str, Any]:
    if (parsed := parse("aj_date", string)) is not None:
        return {"kind": lib.AJ_DATE_DATUM, "day": parsed.day}
    if (parsed := parse("aj_tenor", string)) is not None:
        return {"kind": lib.AJ_TENOR_DATUM, "tenor": parsed}
    return {"kind": lib.AJ_TEXT_DATUM, "text": arena.string(string)}


def _datum_of(name: str, x: Any, arena: Arena) -> dict[str, Any]:
    if is_missing(x):
        return {"kind": lib.AJ_MISSING_DATUM}
    if isinstance(x, str):
        return _datum_of_text(x, arena)
    if is_number(x):
        return {"kind": lib.AJ_NUMBER_DATUM, "number": float(x)}
    if as_date(x):
        return {"kind": lib.AJ_DATE_DATUM, "day": day_of(x)}
    raise InvalidError(f"'{name}' must hold numbers, dates, tenors or text, not {x!r}")


def _numbers_to_c(array: NDArray[Any], arena: Arena) -> Pointer:
    data = np.empty(array.size, _NUMBER_DATUM)
    data["number"] = array.ravel()
    data["kind"] = np.where(np.isnan(data["number"]), lib.AJ_MISSING_DATUM, lib.AJ_NUMBER_DATUM)
    return arena.keep(ffi.from_buffer("aj_datum[]", data))


def data_to_c(name: str, array: NDArray[Any], arena: Arena) -> Pointer:
    """The elements, row by row."""
    if array.dtype.kind in "biuf":
        return _numbers_to_c(array, arena)
    return arena.array("aj_datum", [_datum_of(name, x, arena) for x in objects(array).flat])


def format_number(number: float) -> str:
    formatted = lib.aj_input_format(ffi.NULL, 0, number + 0.0)
    return text(formatted.text)


def datum_from_c(datum: Pointer) -> Any:
    if datum.kind == lib.AJ_NUMBER_DATUM:
        return datum.number
    if datum.kind == lib.AJ_DATE_DATUM:
        return date_of(datum.day)
    if datum.kind == lib.AJ_TENOR_DATUM:
        formatted = lib.aj_tenor_format(datum.tenor)
        return text(formatted.text)
    return text(datum.text) if datum.kind == lib.AJ_TEXT_DATUM else math.nan
