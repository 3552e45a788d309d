"""Markets: the values, files and tables that a script or a saved tape is opened with."""

import os
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from ._data import data_to_c
from ._labels import axes_to_c, split
from ._layout import Inputs, move_of, number
from ._library import Arena, FilePath, Pointer, call, choice, encode, ffi, lib, own

DateOrder = Literal["dmy", "mdy"]
DATE_ORDER = 'dates="dmy" or dates="mdy"'
Tables = Mapping[str, FilePath | tuple[FilePath, str]]


def new_market(keywords: Mapping[int, str], dates: DateOrder | None = None) -> Pointer:
    """A market whose refusals recommend only the options that have one of these `keywords`."""
    market = own(lib.aj_market_new(), lib.aj_market_free)
    for option in ffi.typeof("aj_market_option").elements:
        name = encode(keywords[option]) if option in keywords else ffi.NULL
        call(lib.aj_market_name_option, market, option, name)
    if dates is not None:
        lib.aj_market_date_order(market, lib.AJ_DAY_FIRST + choice("dates", dates, ("dmy", "mdy")))
    return market


def _set_value(market: Pointer, name: str, value: Any) -> None:
    arena, (array, axes) = Arena(), split(name, value)
    shape = axes_to_c(array.shape, axes, arena)
    if array.dtype.kind not in "biuf" or any(labels for _, labels in shape):
        data = data_to_c(name, array, arena)
        call(lib.aj_market_set_data, market, encode(name), shape, len(shape), data)
    elif array.ndim:
        flat = array.astype(np.float64).ravel().tolist()
        call(lib.aj_market_set_array, market, encode(name), flat, len(flat))
    else:
        call(lib.aj_market_set_number, market, encode(name), float(array))


def set_values(market: Pointer, values: Inputs | None) -> None:
    for key, value in () if values is None else values.items():
        name, move = move_of(key)
        if move == lib.AJ_MOVE_TO:
            _set_value(market, name, value)
        else:
            shift = lib.aj_market_scale if move == lib.AJ_MOVE_TIMES else lib.aj_market_shift
            call(shift, market, encode(name), number(key, value))


def read_tables(market: Pointer, tables: Tables | None) -> None:
    for name, table in () if tables is None else tables.items():
        path, column = table if isinstance(table, tuple) else (table, None)
        if not isinstance(path, str | os.PathLike):
            raise TypeError("`tables` takes files; give a Series or a DataFrame in `values`")
        chosen = ffi.NULL if column is None else encode(column)
        call(lib.aj_market_read_table, market, encode(name), encode(path), chosen)
