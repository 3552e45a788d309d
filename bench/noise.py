"""What Greeks across jumps cost, and how their noise compares with that of a tuned bump."""

from __future__ import annotations

from dataclasses import dataclass

import contenders as run

PATHS = 1_000_000
FLAGS = f"--backend simd --threads 1 --paths {PATHS}"
SHARES = [0.0025, 0.005, 0.01, 0.02, 0.04]  # of the input, each way
WIDE_SHARE = 0.04


@dataclass
class Greek:
    value: float
    error: float
    seconds: float

    @property
    def variance_times_cost(self) -> float:
        return self.error**2 * self.seconds


def adjoint(name: str, input_name: str, flags: str = "") -> Greek:
    """From a run that gives every Greek."""
    report = run.price(name, f"{FLAGS} {flags}")
    greek = report["outputs"]["price"]["greeks"][input_name]
    return Greek(greek["value"], greek["error"], report["run"]["run_seconds"])


def bumped(name: str, input_name: str, share: float) -> Greek:
    """A central difference of two prices, in one run that makes their draws once."""
    middle = run.price(name, "--greeks none --paths 1")["run"]["inputs"][input_name]
    low, high = middle * (1 - share), middle * (1 + share)
    both = f"--set {input_name}={low} --ladder {input_name}={high}:{high}:1"
    report = run.price(name, f"{FLAGS} --greeks none {both}")
    change = report["scenarios"][0]["outputs"]["price"]["change"]
    width = high - low
    return Greek(change["value"] / width, change["error"] / width, report["run"]["run_seconds"])


def tuned_share(name: str, input_name: str) -> float:
    """The bump with the least mean squared error. Its bias grows as its square."""
    wide, wider = (bumped(name, input_name, k * WIDE_SHARE).value for k in (1, 2))

    def squared_error(share: float) -> float:
        bias = (wider - wide) / 3 * (share / WIDE_SHARE) ** 2
        return bumped(name, input_name, share).error ** 2 + bias**2

    return min(SHARES, key=squared_error)


def race(name: str, input_name: str, share: float) -> tuple[float, float]:
    """Time against `--jumps off`, and variance times time against the bump."""
    whole = adjoint(name, input_name)
    pathwise = adjoint(name, input_name, "--jumps off")
    bump = bumped(name, input_name, share)
    run.require_close(
        f"{name} by {input_name}", whole.value, bump.value, 0, 5 * (whole.error + bump.error)
    )
    return whole.seconds / pathwise.seconds, whole.variance_times_cost / bump.variance_times_cost
