#!/usr/bin/env python3
"""Write reference values for each primitive and standard op, from its definition. Needs mpmath.

    scripts/reference_values.py > tests/ops/reference.inc

A row is the op, its tolerance, its arguments, and then its value, its second derivative by the
first argument, and its slope by each argument. An array result counts as r[0] + 2 r[1] + 3 r[2].
A central difference gives the mean of the two slopes at a kink, as Adjoin does.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from typing import Any, Callable

import mpmath as mp

mp.mp.dps = 420  # enough for differences of 1 - 1e-300
Real = Any
Point = tuple[float, ...]
FULL, TAIL, STEP, FOURIER = 1e-13, 1e-12, 1e-12, 1e-8


def step(x: Real, width: Real) -> Real:
    u = min(max(x / width + 0.5, 0), 1)
    return 10 * u**3 - 15 * u**4 + 6 * u**5


def ramp(x: Real, width: Real) -> Real:
    u = max(x / width + 0.5, 0)
    return x if u > 1 else width * (2.5 * u**4 - 3 * u**5 + u**6)


def quantile(p: Real) -> Real:
    if p > 0.5:
        return -quantile(1 - p)
    z = -mp.sqrt(-2 * mp.log(2 * p))
    for _ in range(16):
        z -= mp.log(mp.ncdf(z) / p) * mp.ncdf(z) / mp.npdf(z)
    return z if p < 0.5 else mp.mpf(0)


def black(forward: Real, strike: Real, vol: Real, time: Real) -> Real:
    s = vol * mp.sqrt(time)
    d1 = mp.log(forward / strike) / s + s / 2
    return forward * mp.ncdf(d1) - strike * mp.ncdf(d1 - s)


def implied_vol(price: Real, forward: Real, strike: Real, time: Real) -> Real:
    with mp.workdps(130):
        low, high = mp.mpf(-14), mp.mpf(4)
        for _ in range(24):
            middle = (low + high) / 2
            below = black(forward, strike, mp.exp(middle), time) < price
            low, high = (middle, high) if below else (low, middle)
        vol = mp.exp(low)
        for _ in range(7):
            s = vol * mp.sqrt(time)
            vega = forward * mp.npdf(mp.log(forward / strike) / s + s / 2) * mp.sqrt(time)
            vol -= (black(forward, strike, vol, time) - price) / vega
        return vol


def bachelier(forward: Real, strike: Real, vol: Real, time: Real) -> Real:
    s = vol * mp.sqrt(time)
    d = (forward - strike) / s
    return s * (d * mp.ncdf(d) + mp.npdf(d))


def linear(x: Real, xs: Point, ys: Point) -> Real:
    for i in range(len(xs) - 1):
        if xs[i] <= x <= xs[i + 1]:
            return ys[i] + (ys[i + 1] - ys[i]) * (x - xs[i]) / (xs[i + 1] - xs[i])
    return ys[0] if x < xs[0] else ys[-1]


def tangent_spline(x: Real, xs: Point, ys: Point) -> Real:
    """The natural spline, straight outside: a line plus cubes of the distances to its knots."""
    rows = [[*(abs(at - knot) ** 3 for knot in xs), 1, at] for at in (*xs, x)]
    moments = [[*(1 for _ in xs), 0, 0], [*xs, 0, 0]]
    return mp.fdot(rows[-1], mp.lu_solve(mp.matrix(rows[:-1] + moments), mp.matrix([*ys, 0, 0])))


def spline(x: Real, *points: Real) -> Real:
    return tangent_spline(min(max(x, points[0]), points[3]), points[:4], points[4:])


def correlate(*numbers: Real) -> Real:
    corr = mp.matrix([numbers[0:3], numbers[3:6], numbers[6:9]])
    corr = (corr + corr.T) / 2
    for i in range(3):
        corr[i, i] = 1
    return mp.fdot([1, 2, 3], mp.cholesky(corr) * mp.matrix(numbers[9:]))


def accrued(time: Real, curve: Point, power: int = 1) -> Real:
    """level^power * time, linear between three pillars, with flat levels outside them."""
    times, levels = curve[:3], [level**power for level in curve[3:]]
    if times[0] <= time <= times[2]:
        return linear(time, times, tuple(t * level for t, level in zip(times, levels)))
    return time * levels[0 if time < times[0] else 2]


def forward(start: Real, end: Real, curve: Point, power: int = 1) -> Real:
    return (accrued(end, curve, power) - accrued(start, curve, power)) / (end - start)


def cash_dividends(start: Real, end: Real, rate: Real, *paid: Real) -> Real:
    due = [(date, amount) for date, amount in zip(paid[:3], paid[3:]) if start < date <= end]
    return sum(amount * mp.exp(rate * (end - date)) for date, amount in due)


def lognormal(spot: Real, rate: Real, vol: Real, dividend: Real, dt: Real, z: Real) -> Real:
    return spot * mp.exp((rate - vol**2 / 2) * dt + vol * mp.sqrt(dt) * z) - dividend


def local_vol(spot: Real, time: Real, *grid: Real) -> Real:
    by_time = tuple(linear(spot, grid[:3], grid[first : first + 3]) for first in (6, 9, 12))
    return linear(time, grid[3:6], by_time)


def local_vol_step(spot: Real, rate: Real, start: Real, end: Real, *rest: Real) -> Real:
    vol = local_vol(spot, (start + end) / 2, *rest[:-1])
    return lognormal(spot, rate, vol, 0, end - start, rest[-1])


def dupire(spot: Real, *rest: Real) -> Real:
    """From the derivatives of call prices, where no wing levels off and no row spans an expiry."""
    forwards, strikes, expiries, vols = rest[:2], rest[2:5], rest[5:7], rest[7:13]
    knots, times = tuple(mp.log(strike) for strike in strikes), (0, *expiries)
    rows = [tuple(vol**2 * expiries[j] for vol in vols[3 * j : 3 * j + 3]) for j in range(2)]

    def forward_at(time: Real) -> Real:
        return mp.exp(linear(time, times, tuple(mp.log(f) for f in (spot, *forwards))))

    def call(strike: Real, time: Real) -> Real:
        smiles = (tangent_spline(mp.log(strike), knots, row) for row in rows)
        return black(forward_at(time), strike, mp.sqrt(linear(time, times, (0, *smiles))), 1)

    def local(strike: Real, time: Real) -> Real:
        h, moneyness = mp.mpf(2) ** -200, strike / forward_at(time)
        late, early = (
            call(moneyness * forward_at(t), t) / forward_at(t) for t in (time + h, time - h)
        )
        bend = call(strike + h, time) - 2 * call(strike, time) + call(strike - h, time)
        return mp.sqrt((late - early) * forward_at(time) * h / (strike**2 * bend))

    middles = ((rest[16] + rest[17]) / 4, rest[17])
    return mp.fdot(range(1, 7), [local(level, time) for time in middles for level in rest[13:16]])


def mixed(rho: Real, z1: Real, z2: Real) -> Real:
    return rho * z1 + mp.sqrt(1 - rho**2) * z2


def heston_step(*numbers: Real) -> Real:
    x, v, rate, kappa, theta, xi, rho, dt, z1, z2 = numbers
    after = v + kappa * (theta - v) * dt + xi * mp.sqrt(v * dt) * mixed(rho, z1, z2)
    return x + (rate - v / 2) * dt + mp.sqrt(v * dt) * z1 + 2 * after


def andersen(psi: Real, z: Real) -> Real:
    """His two samplers at a mean of 1, away from where Adjoin blends them."""
    if psi < 1.5:
        b2 = 2 / psi - 1 + mp.sqrt(2 / psi * (2 / psi - 1))
        return (mp.sqrt(b2) + z) ** 2 / (1 + b2)
    p = (psi - 1) / (psi + 1)
    return max(mp.log((1 - p) / mp.ncdf(-z)), 0) / (1 - p)


def andersen_moment(psi: Real, a: Real) -> Real:
    """The mean of exp(a andersen(psi, z)), as his martingale correction has it."""
    if psi < 1.5:
        b2 = 2 / psi - 1 + mp.sqrt(2 / psi * (2 / psi - 1))
        room = 1 - 2 * a / (1 + b2)
        return mp.exp(a * b2 / (1 + b2) / room) / mp.sqrt(room)
    p = (psi - 1) / (psi + 1)
    return p + (1 - p) ** 2 / (1 - p - a)


def heston_qe_step(*numbers: Real) -> Real:
    x, v, rate, kappa, theta, xi, rho, dt, z1, z2 = numbers
    e = mp.exp(-kappa * dt)
    mean = theta + (v - theta) * e
    variance = xi**2 * (1 - e) / kappa * (v * e + theta * (1 - e) / 2)
    after = mean * andersen(variance / mean**2, z1)
    weight = mp.tanh(kappa * dt / 2) / kappa
    k2, k4 = weight * (kappa * rho / xi - 0.5) + rho / xi, weight * (1 - rho**2)
    middle = theta * (dt - 2 * weight)
    moment = andersen_moment(variance / mean**2, (k2 + k4 / 2) * mean)
    correction = -mp.log(moment) - (k4 * v + middle) / 2
    own = mp.sqrt(k4 * (v + after) + middle) * z2
    return x + rate * dt + correction + k2 * after + own + 2 * after


def heston_call(forward: Real, strike: Real, time: Real, v: Real, *model: Real) -> Real:
    """Lewis's integral on the real axis. The midpoint rule is good to exp(-pi / step)."""
    kappa, theta, xi, rho = model
    with mp.workdps(110):
        total, step = mp.mpf(0), mp.mpf(1) / 12
        for node in range(2400):
            u = (node + 0.5) * step
            q, beta = u**2 + 0.25, kappa - rho * xi * mp.mpc(0.5, u)
            d = mp.sqrt(beta**2 + xi**2 * q)
            g, e = (beta - d) / (beta + d), mp.exp(-d * time)
            drift = kappa * theta * ((beta - d) * time - 2 * mp.log((1 - g * e) / (1 - g)))
            exponent = (drift + v * (beta - d) * (1 - e) / (1 - g * e)) / xi**2
            term = mp.exp(exponent + mp.mpc(0, u) * mp.log(forward / strike)) / q
            total += term.real
        assert abs(term) < 1e-16
        return forward - mp.sqrt(forward * strike) * total * step / mp.pi


def sabr_step(*numbers: Real) -> Real:
    """For beta > 1/2, where the step takes Euler's variance as it is."""
    level, alpha, beta, nu, rho, dt, z1, z2 = numbers
    after = level * andersen((alpha * level ** (beta - 1)) ** 2 * dt, z1)
    return after + 2 * lognormal(alpha, 0, nu, 0, dt, mixed(rho, z1, z2))


def poisson(mean: Real, u: Real) -> Real:
    return next(k for k in range(99) if mp.gammainc(k + 1, mean, regularized=True) >= u)


def merton_step(*numbers: Real) -> Real:
    spot, rate, vol, intensity, mean, spread, dt, count, z1, z2 = numbers
    drift = rate - intensity * mp.expm1(mean + spread**2 / 2)
    jumps = count * mean + spread * mp.sqrt(count) * z2
    return lognormal(spot, drift, vol, 0, dt, z1) * mp.exp(jumps)


def span(a: Real, time: Real) -> Real:
    return -mp.expm1(-a * time) / a


def hull_white_bond(x: Real, time: Real, maturity: Real, a: Real, vol: Real, *curve: Real) -> Real:
    b, variance = span(a, maturity - time), vol**2 * span(2 * a, time)
    return mp.exp(accrued(time, curve) - accrued(maturity, curve) - b * x - b**2 * variance / 2)


def hull_white_step(x: Real, discount: Real, start: Real, end: Real, *rest: Real) -> Real:
    """x and its integral, from their means and the Cholesky factor of their covariance."""
    a, vol, *_, z1, z2 = rest
    dt = end - start
    b, twice = span(a, dt), span(2 * a, dt)
    covariance = vol**2 * mp.matrix([[twice, b**2 / 2], [b**2 / 2, (dt - 2 * b + twice) / a**2]])
    shock = mp.cholesky(covariance) * mp.matrix([z1, z2])
    drift = vol**2 / (2 * a) * (b - mp.exp(-a * (start + end)) * b)
    bond = hull_white_bond(x, start, end, *rest[:-2])
    after = discount * bond * mp.exp(-shock[1] - covariance[1, 1] / 2)
    return x * mp.exp(-a * dt) + drift + shock[0] + 2 * after


def ito_integral(start: Real, end: Real, rate: Real, vols: Point) -> Real:
    """Of vol(u)^2 exp(-rate (end - u)), where three vols follow their three times."""
    edges = [start, *(min(max(time, start), end) for time in vols[:2]), end]
    fades = [mp.exp(-rate * (end - edge)) / rate if rate else edge for edge in edges]
    return sum(vol**2 * (fades[i + 1] - fades[i]) for i, vol in enumerate(vols[3:]))


def term_covariance(start: Real, end: Real, a: Real, vols: Point) -> Real:
    """Of the shocks to x and to its integral."""
    flat, once, twice = (ito_integral(start, end, k * a, vols) for k in range(3))
    between = (once - twice) / a
    return mp.matrix([[twice, between], [between, (flat - 2 * once + twice) / a**2]])


def term_bond(x: Real, time: Real, maturity: Real, a: Real, *curves: Real) -> Real:
    vol = mp.sqrt(ito_integral(0, time, 2 * a, curves[:6]) / span(2 * a, time))
    return hull_white_bond(x, time, maturity, a, vol, *curves[6:])


def term_step(x: Real, discount: Real, start: Real, end: Real, a: Real, *rest: Real) -> Real:
    """From time 0, the mean of x is its covariance with its integral."""
    vols, covariance = rest[:6], term_covariance(start, end, a, rest[:6])
    shock = mp.cholesky(covariance) * mp.matrix(rest[-2:])
    before, after = (term_covariance(0, time, a, vols)[0, 1] for time in (start, end))
    bond = term_bond(x, start, end, a, *rest[:-2])
    deflator = discount * bond * mp.exp(-shock[1] - covariance[1, 1] / 2)
    return (x - before) * mp.exp(-a * (end - start)) + after + shock[0] + 2 * deflator


def jamshidian(expiry: Real, dates: Point, amounts: Point, a: Real, *curves: Real) -> Real:
    """A put on each zero-coupon bond, struck at its price where the whole is worth 0."""

    def strikes(x: Real) -> list[Real]:
        return [term_bond(x, expiry, date, a, *curves) for date in dates]

    boundary = mp.findroot(lambda x: mp.fdot(amounts, strikes(x)), (0, 0.01))
    deviation = mp.sqrt(ito_integral(0, expiry, 2 * a, curves[:6]))
    price, discount = 0, mp.exp(-accrued(expiry, curves[6:]))
    for date, amount, strike in zip(dates, amounts, strikes(boundary)):
        if date != expiry:
            bond = mp.exp(-accrued(date, curves[6:])) / discount
            price += amount * black(strike, bond, span(a, date - expiry) * deviation, 1)
    return discount * price


def swaption(expiry: Real, *rest: Real) -> Real:
    dates = (expiry, *rest[:3])
    first, second, third = (rest[3] * (end - start) for start, end in zip(dates, dates[1:]))
    return jamshidian(expiry, dates, (-1, first, second, 1 + third), *rest[4:])


def bond_put(expiry: Real, *rest: Real) -> Real:
    return jamshidian(expiry, rest[:3], rest[3:6], *rest[6:])


def alone(*xs: float) -> list[Point]:
    return [(x,) for x in xs]


def line(seam: float, far: float, *more: float) -> list[Point]:
    """0, both sides of a seam, and several scales out to `far`, with both signs."""
    generator = random.Random(far)
    sizes = [1e-9, 0.3, seam * (1 - 2**-52), seam, far, *more]
    sizes += [float(f"{far * generator.random() ** 3:.4g}") for _ in range(5)]
    return alone(0.3, 0, *(sign * size for size in sizes for sign in (1, -1)))


PAIRS = [(0.3, 1.7), (-2.5, 0.125), (4, 4), (1e10, -3e-7)]
ANGLES = line(0.7853981633974483, 20, 1.5, 3.125, 4.75, 710, 99999.5)
SINES = line(0.5, 0.99, 1e-200, 1 - 2**-30, 1 - 2**-53)
# Each octant, diagonal and half-axis but the cut, then either side of the cut, and extreme sizes.
BEARINGS: list[Point] = [(y, x) for y in (1, 3, 0, -1, -3) for x in (2, 1, 0, -1, -2) if y or x > 0]
BEARINGS += [(1e-9, -1), (-1e-9, -1), (1e-9, 1), (1, 1e-9), (3e200, -4e200), (3e-100, 4e-100)]
BAND = [(x, 2) for x in (0.3, 0, -1, 1, -0.9375, 0.9375, -50, 1e30)] + [(1e-4, 1e-3)]
CURVE = (1, 2, 5, 10, 0.02, 0.03, 0.035, 0.01)
MARKETS = [
    (100, 110, 0.2, 1),
    (100, 100, 0.2, 1),
    (100, 100, 1e-4, 0.01),
    (100, 100.1, 0.01, 0.004),
    (100, 95, 0.3, 0.5),
    (100, 160, 0.2, 1),
    (100, 100, 0.5, 1),
    (100, 101, 0.54, 1),
    (1, 50, 1.5, 10),
    (0.02, 0.021, 2, 4),
    (1, 1000, 0.7, 1),
]
RATES, VOLS = (0.5, 1, 3, 0.02, 0.03, 0.035), (0.5, 1, 3, 0.3, 0.25, 0.22)
GRID = (80, 100, 130, 0.5, 1, 2, 0.3, 0.25, 0.22, 0.28, 0.24, 0.2, 0.27, 0.23, 0.21)
HESTON = [
    (0.1, v, 0.03, 1.5, 0.04, xi, -0.7, 0.25, 1.3, -0.4) for v, xi in [(0.05, 0.3), (0.01, 1)]
]
SMILE = [(100, strike, 2, 0.05, 1.5, 0.04, 0.4, -0.7) for strike in (80, 140)]
SKEW = (0.26, 0.21, 0.19, 0.25, 0.215, 0.2)
WINGS = [(100, 200, 0.05, 0.5), (100, 101, 0.001, 0.1)]
NORMAL_MARKETS = [
    (0.03, 0.035, 0.01, 2),
    (0.03, 0.03, 0.01, 2),
    (-0.001, -0.004, 0.008, 5),
    (100, 130, 5, 0.5),
    (0, 1e-7, 1e-6, 0.004),
]
TERM = (0.6, 1.5, 4, 0.012, 0.007, 0.01, *RATES)

CASES: list[tuple[str, Callable[..., Real], float, Sequence[Point]]] = [
    ("add", lambda a, b: a + b, FULL, PAIRS),
    ("sub", lambda a, b: a - b, FULL, PAIRS),
    ("mul", lambda a, b: a * b, FULL, PAIRS),
    ("div", lambda a, b: a / b, FULL, PAIRS),
    ("neg", lambda x: -x, FULL, alone(0.3, -7)),
    ("exp", mp.exp, FULL, alone(0.3, 0, -700, 700, 20)),
    ("log", mp.log, FULL, alone(0.3, 1, 1 + 2**-30, 1e-100, 1e100)),
    ("sqrt", mp.sqrt, FULL, alone(0.3, 1e-100, 1e100)),
    ("abs", abs, FULL, alone(0.3, 0, -2)),
    ("max", max, FULL, PAIRS),
    ("min", min, FULL, PAIRS),
    ("select", lambda c, a, b: a if c > 0 else b, FULL, [(0.3, 2, 5), (-0.3, 2, 5)]),
    ("relu", lambda x: max(x, 0), FULL, alone(0.3, 0, -2)),
    ("clamp", lambda x, lo, hi: min(max(x, lo), hi), FULL, [(x, 0, 1) for x in (0.3, 0, 1, -1, 2)]),
    ("sigmoid", lambda x: 1 / (1 + mp.exp(-x)), FULL, line(1, 700, 30)),
    ("softplus", lambda x: mp.log1p(mp.exp(x)), FULL, line(1, 700, 30)),
    ("logaddexp", lambda a, b: mp.log(mp.exp(a) + mp.exp(b)), FULL, [*PAIRS[:3], (-900, -950)]),
    ("tanh", mp.tanh, FULL, line(0.25, 300, 19)),
    ("expm1", mp.expm1, FULL, line(0.5, 700, 30)),
    ("exprel", lambda x: mp.expm1(x) / x if x else 1, FULL, [*line(0.5, 715, 3), (-1e100,)]),
    ("log1p", mp.log1p, FULL, [*line(0.5, 0.999999, 1e-17), (1e300,), (7,)]),
    ("pow", mp.power, FULL, [(0.3, 1.7), (2, 0), (1, -3.5), (1e-9, 2.25), (40, -7), (1.001, 900)]),
    ("pow", mp.power, TAIL, [(1e-100, 2.9), (7.3, 340)]),
    ("sin", mp.sin, FULL, ANGLES),
    ("cos", mp.cos, FULL, ANGLES),
    ("tan", mp.tan, FULL, ANGLES),
    ("atan", mp.atan, FULL, line(0.6, 1e9, 1, 2, 2.5, 1e100)),
    ("atan2", mp.atan2, FULL, BEARINGS),
    ("sinh", mp.sinh, FULL, line(1, 710.4, 1e-200, 30)),
    ("cosh", mp.cosh, FULL, line(1, 710.4, 30)),
    ("log10", mp.log10, FULL, alone(0.3, 1, 1 + 2**-30, 1000, 1e-100, 1e100)),
    ("sign", mp.sign, FULL, alone(0.3, 0, -2, 1e-300, -1e300)),
    ("asin", mp.asin, FULL, SINES),
    ("acos", mp.acos, FULL, SINES),
    ("asinh", mp.asinh, FULL, line(1e9, 30, 1e-200, 1e160, 1.7e308)),
    ("acosh", mp.acosh, FULL, alone(1.3, 1 + 2**-52, 1 + 2**-30, 7, 2e18, 3e18, 1e160, 1.7e308)),
    ("atanh", mp.atanh, FULL, SINES),
    ("cbrt", lambda x: mp.sign(x) * mp.cbrt(abs(x)), FULL, alone(0.3, -27, 1, 1e-100, -1e300)),
    ("hypot", mp.hypot, FULL, [*PAIRS, (0, -2), (3e200, -4e200), (-3e-200, 4e-200)]),
    ("norm_pdf", mp.npdf, FULL, line(1, 37.1)),
    ("norm_cdf", mp.ncdf, FULL, line(1, 37.1, 4, 9)),
    ("log_norm_cdf", lambda x: mp.log(mp.ncdf(x)), FULL, [*line(1, 37.1, 6), (-1e4,), (-1e18,)]),
    ("norm_quantile", quantile, FULL, alone(0.3, 0.5, 0.5 + 2**-53, 0.49999, 0.8, 1 - 2**-53)),
    ("norm_quantile", quantile, FULL, alone(0.02, 1e-3, 1e-6, 1e-12, 1e-20, 1e-29)),
    ("norm_quantile", quantile, TAIL, alone(1e-50, 1e-100, 1e-200, 1e-300)),
    ("erf", mp.erf, FULL, line(0.125, 26.1, 2)),
    ("erfc", mp.erfc, FULL, line(0.125, 26.1, 2)),
    ("step", step, FULL, BAND),
    ("ramp", ramp, FULL, BAND),
    (
        "between",
        lambda x, lo, hi, width: step(x - lo, width) - step(x - hi, width),
        FULL,
        [(x, 1, 3, 0.5) for x in (1.1, 0, 1, 2, 2.9, 4)] + [(1.1, 1, 1.5, 2)],
    ),
    (
        "survival",
        lambda a, b, variance: -mp.expm1(-2 * a * b / variance) if min(a, b) > 0 else 0,
        FULL,
        [(0.3, 0.1, 0.04), (1e-9, 1e-3, 1), (-1, 1, 1), (-1, -1, 1e-3), (2, 3, 0.1), (0.5, 0.5, 1)],
    ),
    ("black", black, FULL, MARKETS),
    ("black", black, TAIL, WINGS),
    ("implied_vol", implied_vol, FULL, [(float(black(*m)), *m[:2], m[3]) for m in MARKETS]),
    ("implied_vol", implied_vol, TAIL, [(float(black(*m)), *m[:2], m[3]) for m in WINGS[:1]]),
    ("bachelier", bachelier, FULL, NORMAL_MARKETS),
    ("bachelier", bachelier, TAIL, [(0, 0.125, 0.01, 0.25), (-1, 35, 1, 1)]),
    (
        "interp",
        lambda x, *c: linear(x, c[:4], c[4:]),
        FULL,
        [(x, *CURVE) for x in (3, 0, 1, 2, 1.5, 10, 11)],
    ),
    ("spline", spline, FULL, [(x, *CURVE) for x in (3, 0, 1, 2, 1.5, 10, 11)]),
    ("correlate", correlate, FULL, [(1, 0.6, -0.3, 0.6, 1, 0.2, -0.3, 0.2, 1, 0.3, -1.2, 0.7)]),
    ("discount", lambda t, *c: mp.exp(-accrued(t, c)), STEP, [(t, *RATES) for t in (2, 0.25, 5)]),
    ("forward_rate", lambda s, e, *c: forward(s, e, c), STEP, [(0.75, 2, *RATES)]),
    ("forward_vol", lambda s, e, *c: mp.sqrt(forward(s, e, c, 2)), STEP, [(0.75, 2, *VOLS)]),
    ("cash_dividends", cash_dividends, STEP, [(0.6, 2, 0.03, 0.5, 1.5, 0.8, 2, 3, 4)]),
    ("black_scholes_step", lognormal, STEP, [(100, 0.03, 0.2, 1.5, 0.25, 0.7)]),
    ("local_vol", local_vol, STEP, [(90, 1.25, *GRID), (150, 0.1, *GRID)]),
    ("local_vol_step", local_vol_step, STEP, [(90, 0.03, 1, 1.5, *GRID, 0.7)]),
    ("dupire", dupire, STEP, [(100, 103, 105, 80, 100, 115, 1, 2, *SKEW, 60, 90, 110, 0.2, 0.7)]),
    ("heston_step", heston_step, STEP, HESTON),
    ("heston_qe_step", heston_qe_step, STEP, HESTON),
    ("heston_call", heston_call, FOURIER, SMILE),
    ("sabr_step", sabr_step, STEP, [(0.04, 0.1, 0.7, 0.4, -0.3, 0.25, 1.3, -0.4)]),
    ("poisson", poisson, STEP, [(0.3, 0.5), (0.3, 0.9), (1.9, 0.999)]),
    ("poisson_weight", lambda n, m, s: (m / s) ** n * mp.exp(s - m), STEP, [(2, 0.3, 0.5)]),
    ("merton_step", merton_step, STEP, [(100, 0.03, 0.2, 0.5, -0.1, 0.15, 0.25, 2, 1.3, -0.4)]),
    ("hull_white_step", hull_white_step, STEP, [(0.01, 0.9, 0.75, 2, 0.1, 0.01, *RATES, 1, -2)]),
    ("hull_white_bond", hull_white_bond, STEP, [(0.01, 0.75, 2, 0.1, 0.01, *RATES)]),
    (
        "hull_white_term_step",
        term_step,
        STEP,
        [(0.01, 0.9, 0.25, 2, a, *TERM, 1, -2) for a in (0.1, -0.05)],
    ),
    ("hull_white_term_bond", term_bond, STEP, [(0.01, t, 6, 0.1, *TERM) for t in (0.75, 5)]),
    (
        "hull_white_swaption",
        swaption,
        STEP,
        [(2, 3.5, 5, 7, strike, 0.05, *TERM) for strike in (0.04, -0.005)],
    ),
    ("hull_white_bond_put", bond_put, STEP, [(2, 2.25, 5, 7, -1, -0.02, 1.2, -0.05, *TERM)]),
]


def figures(function: Callable[..., Real], point: Point) -> Iterator[Real]:
    x = [mp.mpf(number) for number in point]
    value = function(*x)

    def differences(i: int, bits: int) -> tuple[Real, Real]:
        h = (abs(x[i]) or 1) * mp.mpf(2) ** -bits
        up, down = (function(*x[:i], x[i] + move, *x[i + 1 :]) for move in (h, -h))
        return (up - down) / (2 * h), (up - 2 * value + down) / h**2

    def derivative(i: int, order: int) -> Real:
        """An extreme figure that moves with the step comes from a kink or a seam, and is 0."""
        found = differences(i, 130)[order - 1]
        if 1e-30 < abs(found) < 1e30:
            return found
        return found if abs(differences(i, 132)[order - 1] - found) < 1e-20 * abs(found) else 0

    yield value
    yield derivative(0, 2)
    yield from (derivative(i, 1) for i in range(len(x)))


def listed(numbers: Any) -> str:
    return "{" + ", ".join(repr(float(x)).replace("inf", "INFINITY") for x in numbers) + "}"


def main() -> None:
    print("/* Written by scripts/reference_values.py. */")
    for name, function, tolerance, points in CASES:
        for point in dict.fromkeys(points):
            value, second, *slopes = figures(function, point)
            ends = listed([value, second])[1:-1]
            print(f'{{"{name}", {tolerance}, {listed(point)}, {ends}, {listed(slopes)}}},')


if __name__ == "__main__":
    main()
