"""P&L explain: the change between two markets, split among the inputs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ._figures import Estimate
from ._layout import Inputs
from ._library import Arena, Pointer, call, each, encode, lib, text, warn
from ._options import (
    CompileAndRunOptions,
    Progress,
    bindings,
    check_keywords,
    compile_and_run_options,
    watched,
)
from ._table import Table
from ._tape import Tape
from ._warnings import read_warnings

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class ExplainedOutput:
    """`parts` and `unexplained` add up to `change`."""

    start: Estimate
    end: Estimate
    change: Estimate
    parts: dict[str, Estimate]
    """For "today", and for each input or array of them that the output depends on."""
    elements: dict[str, dict[str, Estimate]]
    """The parts that are arrays, split by the names of their elements."""
    unexplained: Estimate


def _read_output(explanation: Pointer, output: int, about: Pointer) -> ExplainedOutput:
    parts, elements = {}, {}
    for number, part in enumerate(each(lib.aj_explain_part, explanation, output)):
        parts[text(part.name)] = Estimate._from_c(part.estimate)
        if part.element_count:
            listed = each(lib.aj_explain_element, explanation, output, number)
            elements[text(part.name)] = {text(e.name): Estimate._from_c(e.estimate) for e in listed}
    start, end, change = map(Estimate._from_c, (getattr(about, "from"), about.to, about.change))
    return ExplainedOutput(start, end, change, parts, elements, Estimate._from_c(about.unexplained))


class Explanation(Table):
    """An `ExplainedOutput` for each output, by name."""

    def __init__(self, explanation: Pointer) -> None:
        self._c = explanation
        self._outputs = {
            text(about.name): _read_output(explanation, output, about)
            for output, about in enumerate(each(lib.aj_explain_output, explanation))
        }
        inputs = [text(it.name) for it in each(lib.aj_explain_input, explanation)]
        found = each(lib.aj_explain_warning, explanation)
        self.warnings = read_warnings(found, inputs, list(self._outputs))

    def __getitem__(self, output: str) -> ExplainedOutput:
        return self._outputs[output]

    def __iter__(self) -> Iterator[str]:
        return iter(self._outputs)

    def html(self, title: str = "P&L explain") -> str:
        """One self-contained page, with a waterfall for each output."""
        return text(call(lib.aj_explain_html, self._c, encode(title), free=lib.aj_string_free))

    def _rows(self) -> Iterator[tuple[object, ...]]:
        yield "output", "part", "value", "error"
        for name, it in self._outputs.items():
            whole = [("unexplained", it.unexplained), ("change", it.change)]
            for part, estimate in [*it.parts.items(), *whole]:
                yield name, part, estimate.value, estimate.error

    def _caption(self) -> str:
        about = lib.aj_explain_about(self._c)
        return f"{about.runs} runs of {lib.aj_result_about(about.to).paths} paths"


def explain(
    start: Tape,
    end: Tape | Inputs,
    paths: float = 100_000,
    *,
    progress: Progress = False,
    **options: Unpack[CompileAndRunOptions],
) -> Explanation:
    """Split the change in each output by integrating the Greeks from one market to another.

    `start` is the valuation under the first market. `end` is the same under the second, or else the
    inputs that differ there. What differs in dates or consts comes first, as the part "today".
    """
    check_keywords("explain", options, CompileAndRunOptions)
    arena, (last, moved) = Arena(), (end, {}) if isinstance(end, Tape) else (start, end)
    compiling, running = compile_and_run_options(arena, last, paths, options)
    request = arena.options("aj_explain_options", compile=compiling, run=running)
    base = last._values_with(options.get("inputs"))
    request.to_inputs, request.to_input_count = bindings(arena, last._inputs.flatten(moved, base))
    with watched(running, progress):
        made = call(lib.aj_explain, start._c, last._c, request, free=lib.aj_explanation_free)
    explanation = Explanation(made)
    warn(*explanation.warnings)
    return explanation
