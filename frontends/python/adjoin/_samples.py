"""Each path's outputs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ._labelled import with_labels
from ._layout import Layout
from ._library import Pointer, call, ffi, lib

if TYPE_CHECKING:
    import pandas


class Samples(Mapping[str, Any]):
    """The outputs by name, each with a first axis of paths. An element, "pfe[3]", is a key too.

    As an array it has a row for each path and a column for each element, as `--samples` writes.
    """

    def __init__(self, kernel: Pointer, run: Pointer, outputs: Layout) -> None:
        self._outputs = outputs
        self._values = np.empty((len(outputs.names), call(lib.aj_count_paths, kernel, run)))
        call(lib.aj_run_samples, kernel, run, ffi.from_buffer("double[]", self._values))

    def __getitem__(self, name: str) -> Any:
        elements = self._outputs.find(name)
        flat = elements.ravel()
        is_range = flat.size > 0 and (np.diff(flat) == 1).all()  # which needs no copy
        values = self._values[flat[0] : flat[-1] + 1] if is_range else self._values[flat]
        by_path = np.moveaxis(values.reshape(*elements.shape, values.shape[1]), -1, 0)
        return with_labels(by_path, (None, *self._outputs.labels(name)))

    def __iter__(self) -> Iterator[str]:
        return iter(self._outputs.groups)

    def __len__(self) -> int:
        return len(self._outputs.groups)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self._values.T.astype(dtype or float, copy=bool(copy))

    def __repr__(self) -> str:
        return f"<adjoin.Samples of {', '.join(self)}, on {self._values.shape[1]} paths>"

    def to_frame(self) -> pandas.DataFrame:
        """A row for each path. It needs pandas."""
        import pandas

        return pandas.DataFrame(self._values.T, columns=self._outputs.names)
