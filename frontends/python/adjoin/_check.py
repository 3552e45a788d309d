"""The conformance report."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan

from ._figures import Estimate
from ._layout import Layout
from ._library import Pointer, call, each, encode, lib, text
from ._result import NOT_FOUND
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
    mirror: str | None = None
    """The input that had to move with this one, as in a symmetric matrix."""


@dataclass(frozen=True)
class GammaCheck:
    """One gamma against second differences of the value on the same draws."""

    output: str
    by: str
    input: str
    verdict: str
    reason: str
    gamma: Estimate
    method: str
    second_difference: Estimate
    tolerance: float


def _verdict(item: Pointer) -> tuple[str, str]:
    return text(lib.aj_check_verdict_name(item.verdict)), text(item.reason)


def _counts(about: Pointer, what: str) -> dict[str, int]:
    verdicts = ("passed", "open", "skipped", "failed")
    return {verdict: getattr(about, f"{verdict}_{what}") for verdict in verdicts}


class Check(Table):
    """True if nothing failed. A verdict is "passed", "open", "skipped" or "failed"."""

    def __init__(self, check: Pointer, inputs: Layout, outputs: Layout) -> None:
        self._c = check
        about = lib.aj_check_about(check)
        self.passed = bool(about.passed)
        self.verdict = text(lib.aj_check_verdict_name(about.verdict))
        """Of the whole. It is "open" if nothing failed, but something is open."""
        self.headline = text(about.headline)
        self.greek_counts = _counts(about, "greeks")
        self.gamma_counts = _counts(about, "gammas")
        self.jumps = "off" if about.jumps == lib.AJ_JUMPS_OFF else "auto"
        self.backends = [
            BackendCheck(text(it.name), *_verdict(it), text(it.worst), it.difference, it.tolerance)
            for it in each(lib.aj_check_backend, check)
        ]
        self.greeks = []
        for number, it in enumerate(each(lib.aj_check_greek, check)):
            bump = lib.aj_check_bump(check, number, it.telling_bump)
            greek, slope = Estimate._from_c(it.greek), bump.slope if bump else nan
            names = outputs.names[it.output], inputs.names[it.input]
            mirror = None if it.mirror == NOT_FOUND else inputs.names[it.mirror]
            self.greeks.append(GreekCheck(*names, *_verdict(it), greek, slope, mirror))
        self.gammas = [
            GammaCheck(
                outputs.names[it.output],
                inputs.names[it.by],
                inputs.names[it.input],
                *_verdict(it),
                Estimate._from_c(it.gamma),
                text(it.method),
                Estimate._from_c(it.second_difference),
                it.tolerance,
            )
            for it in each(lib.aj_check_gamma, check)
        ]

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
        for gamma in self.gammas:
            yield f"d2 {gamma.output} / d {gamma.by} d {gamma.input}", gamma.verdict, gamma.reason

    def _caption(self) -> str:
        return self.headline
