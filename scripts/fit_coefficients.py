#!/usr/bin/env python3
"""Fit the approximations behind the standard ops and GLSL's trigonometry. Needs mpmath.

    scripts/fit_coefficients.py > ops/coefficients.h
    scripts/fit_coefficients.py --glsl    # the tables of codegen/emit/glsl_functions.prelude

Each fit is nearly minimax in relative error: least squares on Chebyshev nodes, linearised by the
last denominator (Sanathanan and Koerner) and reweighted by the last error (Lawson).
"""

from __future__ import annotations

import sys
import textwrap
from dataclasses import dataclass
from typing import Callable

import mpmath as mp

mp.mp.dps = 80
ROUNDS = 24


@dataclass
class Fit:
    name: str
    meaning: str
    function: Callable[[mp.mpf], mp.mpf]
    low: float
    high: float
    degrees: tuple[int, int]  # of the numerator and the denominator
    at_zero: mp.mpf | None = None  # a value to meet exactly
    crowding: float = 0  # draws the nodes towards `low`, where a long range bends most

    def nodes(self, count: int) -> list[mp.mpf]:
        shares = [(1 - mp.cospi((k + mp.mpf(0.5)) / count)) / 2 for k in range(count)]
        width = self.high - self.low
        return [self.low + width * s / (1 + self.crowding * (1 - s)) for s in shares]


def horner(coefficients: list[mp.mpf], x: mp.mpf) -> mp.mpf:
    return mp.polyval(coefficients[::-1], x)


def least_squares(rows: list[list[mp.mpf]], targets: list[mp.mpf]) -> list[mp.mpf]:
    columns = list(zip(*rows))
    gram = mp.matrix([[mp.fdot(a, b) for b in columns] for a in columns])
    return list(mp.lu_solve(gram, [mp.fdot(a, targets) for a in columns]))


def solve(fit: Fit) -> tuple[list[mp.mpf], list[mp.mpf]]:
    """The numerator and denominator, lowest power first, rounded to doubles."""
    m, n = fit.degrees
    pinned = [] if fit.at_zero is None else [fit.at_zero]
    xs = fit.nodes(5 * (m + n + 1))
    ys = [fit.function(x) for x in xs]
    weights, top, bottom = [mp.mpf(1)] * len(xs), [], [mp.mpf(1)]
    for turn in range(ROUNDS):
        rows, targets = [], []
        for x, y, weight in zip(xs, ys, weights):
            scale = mp.sqrt(weight) / (y * horner(bottom, x))
            row = [x**k for k in range(len(pinned), m + 1)] + [-y * x**k for k in range(1, n + 1)]
            rows.append([scale * entry for entry in row])
            targets.append(scale * (y - sum(pinned)))
        found = pinned + least_squares(rows, targets)
        top, bottom = found[: m + 1], [mp.mpf(1), *found[m + 1 :]]
        if turn >= 4:  # once the denominator has settled
            errors = [abs(horner(top, x) / horner(bottom, x) / y - 1) for x, y in zip(xs, ys)]
            weights = [w * e / max(errors) for w, e in zip(weights, errors)]
    return [mp.mpf(float(c)) for c in top], [mp.mpf(float(c)) for c in bottom]


def scaled_tail(t: mp.mpf) -> mp.mpf:
    return mp.exp(t * t / 2) * mp.ncdf(-t)


def mapped_tail(v: mp.mpf) -> mp.mpf:
    u = v + 0.5
    return scaled_tail(5 / u - 5) / u


def quantile_ratio(y: mp.mpf) -> mp.mpf:
    log_p = -((y + mp.sqrt(mp.log(2))) ** 2)
    return mp.findroot(lambda t: mp.log(mp.ncdf(-t)) - log_p, 1.5 * y) / y


FITS = [
    Fit(
        "x_coth",
        "x coth(x), in x^2, for |x| <= 1/4",
        lambda z: mp.sqrt(z) * mp.coth(mp.sqrt(z)),
        *(0, 1 / 16, (6, 0)),
        at_zero=mp.mpf(1),
    ),
    Fit(
        "sinh_ratio",
        "sinh(x) / x, in x^2, for |x| <= 1",
        lambda z: mp.sinh(mp.sqrt(z)) / mp.sqrt(z),
        *(0, 1, (7, 0)),
        at_zero=mp.mpf(1),
    ),
    Fit(
        "erf_ratio",
        "erf(x) / x, in x^2, for |x| <= 1/8",
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z),
        *(0, 1 / 64, (5, 0)),
        at_zero=2 / mp.sqrt(mp.pi),
    ),
    Fit(
        "near_tail",
        "exp(t^2 / 2) norm_cdf(-t), for 0 <= t <= 39",
        scaled_tail,
        *(0, 39, (8, 9)),
        at_zero=mp.mpf(0.5),
        crowding=8,
    ),
    Fit(
        "whole_tail",
        "exp(t^2 / 2) norm_cdf(-t) / u, in u - 1/2, where u = 5 / (5 + t), for t >= -1/4",
        mapped_tail,
        *(-0.5, 5 / 4.75 - 0.5, (24, 0)),
    ),
    Fit(
        "quantile",
        "-norm_quantile(p) / y, in y = sqrt(-log(p)) - sqrt(log(2)), for p <= 1/2",
        quantile_ratio,
        *(0, 26.5, (11, 11)),
        crowding=8,
    ),
]


def table(name: str, coefficients: list[mp.mpf]) -> str:
    rows = "".join(f"    {float(c)!r},\n" for c in coefficients)
    return f"static const double {name}[] = {{\n{rows}}};"


def describe(fit: Fit) -> str:
    top, bottom = solve(fit)
    error = max(
        abs(horner(top, x) / horner(bottom, x) / fit.function(x) - 1) for x in fit.nodes(401)
    )
    lines = [f"/* {fit.meaning}.", f" * Relative error {float(error):.1e}. */"]
    if len(bottom) == 1:
        return "\n".join([*lines, table(fit.name, top)])
    return "\n".join([*lines, table(f"{fit.name}_top", top), table(f"{fit.name}_bottom", bottom)])


def sine_tail(z: mp.mpf) -> mp.mpf:
    return (mp.sinc(mp.sqrt(z)) - 1) / z


def cosine_tail(z: mp.mpf) -> mp.mpf:
    return (mp.cos(mp.sqrt(z)) - 1) / z


def arctangent_tail(z: mp.mpf) -> mp.mpf:
    return (mp.atan(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def pieces(x: mp.mpf, widths: list[int]) -> list[mp.mpf]:
    """Numbers of so many bits each, whose sum is nearly x."""
    found: list[mp.mpf] = []
    for width in widths:
        found.append(mp.fsub(x, sum(found), prec=width))
    return found


def glsl_table(name: str, numbers: list[mp.mpf], bits: int) -> str:
    rounded = [float(mp.fadd(x, 0, prec=bits)) for x in numbers]
    literals = [f"{x:.9g}R" if bits == 24 else f"{x!r}R" for x in rounded]
    line = f"COEFFICIENTS {name}[] = {{{', '.join(literals)}}};"
    return textwrap.fill(line, 100, subsequent_indent="    ", break_on_hyphens=False)


def print_glsl(bits: int, quarter_turn_bits: int, degrees: tuple[int, int, int]) -> None:
    """Highest powers come first. A rounded count of quarter turns can leave over pi / 4."""
    widths = [bits - quarter_turn_bits] * 3 + [bits]
    print(glsl_table("AJ_HALF_PI_PIECES", pieces(mp.pi / 2, widths), bits))
    print(glsl_table("AJ_QUARTER_PI", pieces(mp.pi / 4, [bits, bits]), bits))
    tails = [("AJ_SIN", sine_tail, 0.8), ("AJ_COS", cosine_tail, 0.8)]
    tails += [("AJ_ATAN", arctangent_tail, 0.6)]
    for (name, tail, reach), degree in zip(tails, degrees):
        top, _ = solve(Fit(name, "", tail, 0, reach**2, (degree, 0)))
        print(glsl_table(name, top[::-1], bits))


def main() -> None:
    if sys.argv[1:] == ["--glsl"]:
        print_glsl(bits=24, quarter_turn_bits=16, degrees=(2, 3, 5))
        print_glsl(bits=53, quarter_turn_bits=26, degrees=(5, 6, 13))
        return
    print("/* Written by scripts/fit_coefficients.py. Lowest powers come first. */")
    print("#ifndef AJ_OPS_COEFFICIENTS_H\n#define AJ_OPS_COEFFICIENTS_H\n\n/* clang-format off */")
    print("\n\n".join(describe(fit) for fit in FITS))
    print("/* clang-format on */\n\n#endif")


if __name__ == "__main__":
    main()
