"""A kernel as a function from one vector to another, which is all that a framework needs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .._figures import Numbers
from .._kernel import Kernel
from .._layout import Inputs
from .._options import RunAndPathOptions
from ..errors import InvalidError

MOST_ORDER = 2


class Runner:
    """A kernel, with the options of its runs."""

    def __init__(self, kernel: Kernel, paths: float | None, options: RunAndPathOptions) -> None:
        if not all(kernel._greeks.of):
            raise InvalidError("every output needs its Greeks; compile without `greeks_of`")
        self.kernel, self.paths, self.options = kernel, paths, options

    def shaped(self, values: Any) -> Any:
        """A framework's vector of outputs, in the form that the recorded function gave them."""
        tape = self.kernel.tape
        outputs = {name: values[group] for name, group in tape._outputs.groups.items()}
        return outputs if tape._gave_dict or len(outputs) > 1 else outputs.popitem()[1]


class Flat:
    """One call. The inputs that are the framework's own arrays are the variables, laid end to end.

    The others are as in `Kernel.run`, so they keep their precision, labels and dates.
    """

    def __init__(
        self, runner: Runner, inputs: Mapping[str, Any], is_variable: Callable[[Any], bool]
    ) -> None:
        self._runner, tape = runner, runner.kernel.tape
        self._layout, self._by = tape._inputs, runner.kernel._greeks.by
        self._output_count = len(tape._outputs.names)
        for name in inputs:
            self._layout.need(name)
        self.variables = {name: x for name, x in inputs.items() if is_variable(x)}
        for name, x in self.variables.items():
            self._check(name, tuple(x.shape))
        self._elements = [n for name in self.variables for n in self._layout.find(name).flat]
        self._names = [self._layout.names[n] for n in self._elements]
        self._fixed = self._levels({k: x for k, x in inputs.items() if k not in self.variables})
        if len({*self._names, *self._fixed}) < len(self._names) + len(self._fixed):
            raise InvalidError("an input is given twice, by its own name and by its array's")
        self._fixed = self._levels(runner.options.get("inputs")) | self._fixed

    def _levels(self, inputs: Inputs | None) -> dict[str, Any]:
        """Read now, since a compiled function runs later, when the arrays may have changed."""
        layout, levels = self._layout, self._runner.kernel.tape._bound(inputs)
        for name in levels:
            layout.need(name)
        return {name: layout.shown(int(layout.find(name)), x) for name, x in levels.items()}

    def _check(self, name: str, shape: tuple[int, ...]) -> None:
        elements = self._layout.find(name)
        if shape != elements.shape:
            raise InvalidError(f"'{name}' has the shape {elements.shape}, not {shape}")
        if self._layout.dates.intersection(elements.flat):
            raise InvalidError(f"'{name}' is a date, so give it as one")

    def why_no_greek(self, name: str) -> str | None:
        if (self._by.columns[self._layout.find(name)] >= 0).all():
            return None
        return f"there is no derivative by '{name}'; compile with it among `greeks`"

    def shapes(self, order: int) -> list[tuple[int, ...]]:
        """Those of `derivatives`."""
        if order > MOST_ORDER:
            raise InvalidError("a kernel has first and second derivatives, but no third")
        return [(self._output_count, *[len(self._elements)] * n) for n in range(order + 1)]

    def derivatives(self, x: Numbers, order: int) -> list[Numbers]:
        """The outputs, and then their derivatives of each order up to this, all from one run.

        Those by a variable that has no Greek are 0, so the caller must refuse to use them.
        """
        shapes, runner = self.shapes(order), self._runner
        columns = self._by.columns[self._elements]
        (known,) = np.nonzero(columns >= 0)
        options = runner.options.copy()
        options["inputs"] = self._fixed | dict(zip(self._names, x.tolist(), strict=True))
        by = [self._names[k] for k in known] if order == MOST_ORDER else ()
        result = runner.kernel.run(runner.paths, gammas=by, **options)
        outputs = np.arange(self._output_count)
        found = [result._values[:, 0], *(np.zeros(shape) for shape in shapes[1:])]
        if order > 0:
            found[1][:, known] = result._greeks.take(outputs, columns[known])[..., 0]
        if by:
            again = result._again.columns[self._elements][known]
            gammas = result._gammas.take(outputs, again, columns[known])[..., 0]
            found[2][np.ix_(outputs, known, known)] = gammas.swapaxes(1, 2)
        return found
