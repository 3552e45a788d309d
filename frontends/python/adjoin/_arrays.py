"""NumPy arrays of recorded values. `_numpy` has what NumPy's functions do with them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ._labelled import Labelled, match, with_labels
from ._values import Condition, Value
from .errors import InvalidError


def as_method(function: Callable[..., Any]) -> Any:
    return lambda self, *arguments, **options: function(self, *arguments, **options)


class Array(Labelled):
    """An array of recorded values, on which `np.exp`, `np.maximum` and the like record."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        from ._numpy.ufuncs import record_ufunc

        return record_ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, _types: Any, arguments: Any, options: Any) -> Any:
        from ._numpy.functions import record_function

        return record_function(function, arguments, options)

    def __getitem__(self, key: Any) -> Any:
        if not is_recorded_key(key):
            return super().__getitem__(key)
        from ._numpy.masks import get_item

        return get_item(self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        if not is_recorded_key(key):
            return super().__setitem__(key, value)
        from ._numpy.masks import set_item

        return set_item(self, key, value)

    def astype(self, dtype: Any, *arguments: Any, **options: Any) -> Any:
        if not holds_recorded(self) or np.dtype(dtype) == object:
            return super().astype(dtype, *arguments, **options)
        return elementwise(lambda x: x.astype(dtype) if is_recorded(x) else _cast(x, dtype), self)

    def sort(self, axis: Any = -1, *arguments: Any, **options: Any) -> None:
        self.labels = ()
        self[...] = np.sort(self, axis, *arguments, **options)

    # NumPy's own methods would compare or convert the elements.
    mean, std, var = as_method(np.mean), as_method(np.std), as_method(np.var)
    argmax, argmin, argsort = as_method(np.argmax), as_method(np.argmin), as_method(np.argsort)
    round, nonzero = as_method(np.round), as_method(np.nonzero)


def _cast(number: Any, dtype: Any) -> Any:
    return np.array(number).astype(dtype).item()


def is_recorded(x: object) -> bool:
    return isinstance(x, Value | Condition)


def holds_recorded(x: Any) -> bool:
    if isinstance(x, list | tuple):
        return any(map(holds_recorded, x))
    if isinstance(x, np.ndarray):
        return x.dtype == object and any(map(is_recorded, x.flat))
    return is_recorded(x)


def is_recorded_key(key: Any) -> bool:
    if isinstance(key, tuple):
        return any(map(is_recorded_key, key))
    return key.dtype == object if isinstance(key, np.ndarray) else is_recorded(key)


def _unmasked(x: Any) -> Any:
    if np.ma.is_masked(x):  # type: ignore[no-untyped-call, unused-ignore]
        raise InvalidError("an array has masked elements; fill them, or choose with np.where")
    return x


def as_array(items: Any) -> Array:
    return np.asarray(_unmasked(items), dtype=object).view(Array)


def for_numpy(x: Any) -> Any:
    """What NumPy will work on without calling us back."""
    if isinstance(x, list | tuple):
        return (list if isinstance(x, list) else tuple)(map(for_numpy, x))
    if isinstance(x, Array | Value | Condition):
        return np.asarray(x, dtype=object)
    return np.asarray(x) if isinstance(x, Labelled) else _unmasked(x)


def from_numpy(x: Any) -> Any:
    if isinstance(x, list) or type(x) is tuple:
        return type(x)(map(from_numpy, x))
    if not isinstance(x, np.ndarray) or x.dtype != object:
        return x
    return x.view(Array) if x.ndim else x.item()


def from_objects(array: Any) -> Any:
    """Of plain numbers if none is recorded. Elements that are arrays become the last axis."""
    return from_numpy(np.array(array.tolist()))


def elementwise(function: Callable[..., Any], *operands: Any) -> Any:
    """A function of numbers, broadcast over any operands that are arrays."""
    if all(isinstance(x, Value | Condition | float | int) for x in operands):
        return function(*operands)
    matched, labels = match(operands)
    arrays = [np.asarray(_unmasked(x), dtype=object) for x in matched]
    result = np.frompyfunc(function, len(operands), 1)(*arrays)
    if not isinstance(result, np.ndarray) or not result.size:
        return result
    return with_labels(from_objects(result), labels)
