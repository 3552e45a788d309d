"""The user's own draws, as the library takes them."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from ._layout import numbers
from ._library import Arena, Pointer, call, encode, ffi, lib
from .errors import InvalidError


def own_draws(arena: Arena, draws: Any) -> tuple[Pointer, int, int]:
    """The values, and their rows and columns. An array of doubles in C's order is not copied."""
    if isinstance(draws, str | os.PathLike):
        file = arena.keep(call(lib.aj_draws_read, encode(draws), free=lib.aj_draws_free))
        return file.values, file.rows, file.columns
    if np.ma.is_masked(draws):
        raise InvalidError("some draws are masked, and each path needs all of its own")
    array = np.asarray(draws)
    if array.ndim not in (1, 2):
        raise InvalidError(
            f"the draws have the shape {array.shape}, and need two axes: a row for each path, and "
            "a column for each draw in the order recorded"
        )
    if not array.size:
        raise InvalidError("the draws are empty, and need a row for each path")
    array = array if array.dtype == float else numbers("draws", array)
    array = np.require(array, float, ["C", "A"])
    return arena.keep(ffi.from_buffer("double[]", array)), len(array), array.size // len(array)
