"""Functions of a whole array, as scripts have them."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

import numpy as np

from . import _primitives
from ._arrays import as_array, from_objects
from ._labelled import with_labels
from ._labels import Labels, split
from .errors import InvalidError

_SEPARATORS = ("_", "/", "-", " ", ":", "")  # between the two names in the label of a pair


def _merge_exchange(count: int) -> Iterator[tuple[int, int]]:
    """The pairs that Batcher's sort compares (Knuth, The Art of Computer Programming, 5.2.2)."""
    half = 1 << max(count - 1, 1).bit_length() - 1
    for p in (half >> n for n in range(half.bit_length())):
        q, r, gap = half, 0, p
        while gap > 0:
            yield from ((i, i + gap) for i in range(count - gap) if i & p == r)
            gap, q, r = q - p, q // 2, p


def sort(a: Any) -> Any:
    """Every element, from the least up. Each keeps its Greeks."""
    items = list(split("the array", a)[0].flat)
    for i, j in _merge_exchange(len(items)):
        items[i], items[j] = (
            _primitives.min(items[i], items[j]),
            _primitives.max(items[i], items[j]),
        )
    return from_objects(as_array(items))


def _pair_named(labels: Labels, a: object, b: object) -> int:
    spellings = {f"{x}{between}{y}" for x, y in ((a, b), (b, a)) for between in _SEPARATORS}
    found = [position for position, label in enumerate(labels) if label in spellings]
    if len(found) != 1:
        raise InvalidError(f"the correlations need one element labelled {a}_{b} or {b}_{a}")
    return found[0]


def correlation_matrix(pairs: Any, names: Iterable[Any] | None = None) -> Any:
    """The matrix from its upper triangle, row by row, so each pair is one input with a whole Greek.

    `names` labels its rows and columns. Labelled pairs are then found by name, as "SPX_SX5E".
    """
    given, axes = split("the correlations", pairs)
    assets = None if names is None else Labels(names)
    count = len(assets) if assets else (1 + math.isqrt(1 + 8 * given.size)) // 2
    by_name = assets and axes and axes[0]
    if given.ndim != 1 or (not by_name and given.size != math.comb(count, 2)):
        raise InvalidError(f"{count} assets need a list of {math.comb(count, 2)} correlations")
    matrix = np.full((count, count), 1.0, object)
    for n, (i, j) in enumerate(combinations(range(count), 2)):
        position = _pair_named(by_name, assets[i], assets[j]) if assets and by_name else n
        matrix[i, j] = matrix[j, i] = given[position]
    return with_labels(from_objects(matrix), (assets, assets))
