"""The conformance report."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan

from ._layout import Layout
from ._library import Pointer, call, each, encode, lib, text
from ._result import Estimate
from ._table import Table


@dataclass(frozen=True)
class BackendCheck:
    """One backend against the oracle, at the figure that used most of its tolerance."""

    name: str
    verdict: str
    reason: str
    worst: str
    difference: float
    tolerance: float


@dataclass(frozen=True)
class GreekCheck:
    """One Greek against bump-and-revalue on the same draws."""

    output: str
    input: str
    verdict: str
    reason: str
    greek: Estimate
    bumped: float


def _verdict(item: Pointer) -> tuple[str, str]:
    return text(lib.aj_check_verdict_name(item.verdict)), text(item.reason)


class Check(Table):
    """True if nothing failed. A verdict is "passed", "open", "skipped" or "failed"."""

    def __init__(self, check: Pointer, inputs: Layout, outputs: Layout) -> None:
        self._c = check
        self.passed = bool(lib.aj_check_about(check).passed)
        self.jumps = "off" if lib.aj_check_about(check).jumps == lib.AJ_JUMPS_OFF else "auto"
        self.backends = [
            BackendCheck(text(it.name), *_verdict(it), text(it.worst), it.difference, it.tolerance)
            for it in each(lib.aj_check_backend, check)
        ]
        self.greeks = []
        for number, it in enumerate(each(lib.aj_check_greek, check)):
            bump = lib.aj_check_bump(check, number, it.telling_bump)
            greek, slope = Estimate(it.greek.value, it.greek.error), bump.slope if bump else nan
            names = outputs.names[it.output], inputs.names[it.input]
            self.greeks.append(GreekCheck(*names, *_verdict(it), greek, slope))

    def __bool__(self) -> bool:
        return self.passed

    def html(self, title: str = "Conformance") -> str:
        """One self-contained page with the tables, the plots and the record of the run."""
        return text(call(lib.aj_check_html, self._c, encode(title), free=lib.aj_string_free))

    def _rows(self) -> Iterator[tuple[object, ...]]:
        yield "check", "verdict", "reason"
        for backend in self.backends:
            yield backend.name, backend.verdict, backend.reason
        for greek in self.greeks:
            yield f"d {greek.output} / d {greek.input}", greek.verdict, greek.reason

    def _caption(self) -> str:
        return "passed" if self.passed else "FAILED"
