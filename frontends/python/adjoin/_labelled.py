"""NumPy arrays with labels. As in a script, a number is a position and anything else a label."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

import numpy as np

from ._data import as_date
from ._labels import Axes, Labels, is_pandas, labels_of, reorder
from ._library import warn
from .errors import AdjoinWarning

if TYPE_CHECKING:
    import pandas

_FROM_PANDAS = {"loc", "iloc", "index", "columns", "values", "to_numpy", "to_dict", "to_frame"}


def _is_label(key: object) -> bool:
    return isinstance(key, str) or as_date(key) is not None


class Labelled(np.ndarray[Any, np.dtype[Any]]):
    """An array whose axes may have labels: `x["SPX"]`, `x["1Y", "90"]`, `x.to_pandas()`.

    Arithmetic matches elements by label. What moves elements, such as a slice, drops the labels.
    """

    labels: Axes = ()
    __array_priority__ = 5000

    @property
    def __pandas_priority__(self) -> int:
        """pandas leaves `series + array` to us, but fails if told to leave `series += array`."""
        caller = sys._getframe(1).f_back
        return 0 if caller and caller.f_code.co_name == "_inplace_method" else 5000

    def _positions(self, key: Any) -> Any:
        keys = key if isinstance(key, tuple) else (key,)
        if not any(self.labels) or not any(map(_is_label, keys)):
            return key
        axes = zip(keys, self.labels, strict=False)
        return tuple(labels.position(k) if labels and _is_label(k) else k for k, labels in axes)

    def _labels_left(self, key: Any) -> Axes:
        if key is Ellipsis:
            return self.labels
        keys = key if isinstance(key, tuple) else (key,)
        if not all(isinstance(k, int | np.integer | slice) for k in keys):
            return ()
        axes = zip(keys, self.labels, strict=False)
        kept = [labels if k == slice(None) else None for k, labels in axes if isinstance(k, slice)]
        return (*kept, *self.labels[len(keys) :])

    def __getitem__(self, key: Any) -> Any:
        if not self.labels:
            return super().__getitem__(key)
        key = self._positions(key)
        return with_labels(super().__getitem__(key), self._labels_left(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        if self.labels:
            key = self._positions(key)
            (_, value), _ = match([self[key], value])
        super().__setitem__(key, value)

    def copy(self, order: Any = "C") -> Any:
        return with_labels(super().copy(order), self.labels)

    def round(self, decimals: Any = 0, out: Any = None) -> Any:
        return with_labels(np.asarray(self).round(decimals, out), self.labels)

    def sort(self, *arguments: Any, **options: Any) -> None:
        self.labels = ()
        super().sort(*arguments, **options)

    @property
    def T(self) -> Any:
        return with_labels(super().T, self.labels[::-1])

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return by_label(_apply_ufunc, ufunc, method, inputs, options)

    def __reduce__(self) -> tuple[Any, ...]:
        return with_labels, (np.asarray(self), self.labels)

    def __repr__(self) -> str:
        shown = [labels and np.array2string(np.array(labels, str)) for labels in self.labels]
        return super().__repr__() + "".join(f"\n  by {labels or 'position'}" for labels in shown)

    def to_pandas(self) -> pandas.Series[Any] | pandas.DataFrame:
        """A Series, or for two axes a DataFrame. More axes give a Series with a MultiIndex."""
        import pandas

        def index(labels: Labels | None, length: int) -> Any:
            items = list(labels or range(length))
            is_dates = items and all(isinstance(item, date) for item in items)
            return pandas.to_datetime(items) if is_dates else pandas.Index(items)

        axes = list(map(index, self.labels or (None,) * self.ndim, self.shape))
        if self.ndim == 2:
            return pandas.DataFrame(np.asarray(self), *axes)
        rows = axes[0] if self.ndim == 1 else pandas.MultiIndex.from_product(axes)
        return pandas.Series(np.asarray(self).ravel(), rows)

    def __getattr__(self, name: str) -> Any:
        if name not in _FROM_PANDAS or not self.labels:
            raise AttributeError(f"an array has no attribute {name!r}")
        return getattr(self.to_pandas(), name)


def with_labels(array: Any, labels: Axes) -> Any:
    """A view with these labels for its first axes. Without any, it is what it was."""
    if not any(labels) or not isinstance(array, np.ndarray) or array.ndim < len(labels):
        return array
    view = array.view() if isinstance(array, Labelled) else array.view(Labelled)
    view.labels = labels + (None,) * (array.ndim - len(labels))
    return view


# ---- Matching ----


def _in_order(array: Any, axis: int, labels: Labels, order: Labels) -> Any:
    """Arrays with other labels combine by position, as they did before labels were matched."""
    if (matched := reorder(array, axis, labels, order)) is not None:
        return matched
    if len(labels) == len(order) > 1 and not labels.are_positions and not order.are_positions:
        odd = next((a, b) for a, b in zip(order, labels, strict=True) if a != b)
        message = "arrays with different labels were combined by position, as {} with {}"
        warn(AdjoinWarning(message.format(*odd)))
    return array


def _bare(operand: Any) -> Any:
    return np.asarray(operand) if is_pandas(operand) else operand


def match(operands: Sequence[Any]) -> tuple[list[Any], Axes]:
    """The operands in one order, and the labels of what they broadcast to."""
    matched, orders = [], dict[int, Labels]()
    for operand in operands:
        axes, operand = labels_of(operand), _bare(operand)
        for axis, labels in enumerate(axes, -len(axes)):
            if labels and len(labels) > len(orders.get(axis, ())):
                orders[axis] = labels
            elif labels:
                operand = _in_order(operand, axis, labels, orders[axis])
        matched.append(operand)
    shape = np.broadcast_shapes(*map(np.shape, matched)) if orders else ()
    found = [(orders.get(axis), length) for axis, length in enumerate(shape, -len(shape))]
    return matched, tuple(labels if labels and len(labels) == n else None for labels, n in found)


def _match_product(left: Any, right: Any) -> tuple[list[Any], Axes]:
    a, b = (labels_of(x) or (None,) * np.ndim(x) for x in (left, right))
    left, right = _bare(left), _bare(right)
    if not a or not 1 <= len(b) <= 2:
        return [left, right], ()
    if a[-1] and b[0]:
        right = _in_order(right, 0, b[0], a[-1])
    return [left, right], a[:-1] + b[1:]


def _labels_after(method: str, labels: Axes, options: dict[str, Any]) -> Axes:
    axis = options.get("axis", 0)
    if method == "reduce" and isinstance(axis, int) and not options.get("keepdims"):
        return tuple(it for a, it in enumerate(labels) if a != axis % len(labels))
    return labels if method == "accumulate" else ()


def _unlabelled(x: Any) -> Any:
    if isinstance(x, tuple):
        return tuple(map(_unlabelled, x))
    return np.asarray(x) if type(x) is Labelled else x


def _apply_ufunc(ufunc: np.ufunc, method: str, inputs: Any, options: dict[str, Any]) -> Any:
    options = {name: _unlabelled(option) for name, option in options.items()}
    return getattr(ufunc, method)(*map(_unlabelled, inputs), **options)


def by_label(
    apply: Callable[..., Any], ufunc: np.ufunc, method: str, inputs: Any, options: dict[str, Any]
) -> Any:
    """A ufunc on operands that are matched by label."""
    if not any(labels_of(x) for x in inputs):
        return apply(ufunc, method, inputs, options)
    if ufunc is np.matmul:
        matched, labels = _match_product(*inputs)
    elif method == "__call__" and not ufunc.signature:
        matched, labels = match(inputs)
    else:
        matched = list(map(_bare, inputs))
        labels = _labels_after(method, labels_of(inputs[0]), options)
    result = with_labels(apply(ufunc, method, matched, options), labels)
    # pandas gets its own kind back, but a Series could not record `min` or `exp`.
    is_ours = not isinstance(result, Labelled) or (result.dtype == object and result.ndim == 1)
    return result if is_ours or not any(map(is_pandas, inputs)) else result.to_pandas()
