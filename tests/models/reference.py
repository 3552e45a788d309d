"""Writes expected.json: each sample's and model's price and Greeks, found without Adjoin.

Run it by hand after changing a sample; it needs NumPy and SciPy. Nothing here is simulated. Prices
come from closed forms or quadrature, with barriers and triggers left hard, and Greeks are central
differences. Each function's defaults are the inputs of its script.

Heston and SABR have no exact scheme. Their prices here are what schemes.py measures a bias from.
"""

from __future__ import annotations

import inspect
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Callable

import numpy as np
from numpy import exp, log, sqrt
from scipy import integrate, interpolate, optimize, special, stats

Numbers = Sequence[float]
Array = Any  # a float, or a NumPy array of them
cdf = special.ndtr


def black(forward: Array, strike: Array, deviation: Array) -> Array:
    d = log(forward / np.maximum(strike, 1e-200)) / deviation
    return forward * cdf(d + deviation / 2) - strike * cdf(d - deviation / 2)


def density(x: Array, mean: Array, deviation: Array) -> Array:
    return exp(-(((x - mean) / deviation) ** 2) / 2) / (deviation * sqrt(2 * np.pi))


def hermite(count: int) -> tuple[Array, Array]:
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    return nodes, weights / weights.sum()


def legendre(edges: Numbers, count: int) -> tuple[Array, Array]:
    """Gauss-Legendre on each interval, so that an integrand may jump at the edges."""
    nodes, weights = special.roots_legendre(count)
    half = np.diff(edges)[:, None] / 2
    return (np.array(edges[:-1])[:, None] + half * (nodes + 1)).ravel(), (half * weights).ravel()


def accrued(time: Array, pillars: Numbers, averages: Array) -> Array:
    """Rate or variance times time, linear between pillars; only for times up to the last."""
    return np.interp(time, [0, *pillars], [0, *np.multiply(pillars, averages)])


def european(
    spot: float = 100,
    strike: float = 100,
    rates: Numbers = (0.030, 0.034, 0.037),
    vols: Numbers = (0.24, 0.22, 0.21),
    dividends: Numbers = (1.5, 2),
) -> float:
    """Gauss-Hermite to each ex-date, and Black's formula after the last."""
    dates, pillars = [0, 0.4, 1.1, 1.5], [0.5, 1, 2]
    growth = exp(np.diff(accrued(dates, pillars, rates)))
    deviation = sqrt(np.diff(accrued(dates, pillars, np.square(vols))))
    z, w = hermite(60)
    s = spot * growth[0] * exp(deviation[0] * (z - deviation[0] / 2)) - dividends[0]
    s = np.outer(s, growth[1] * exp(deviation[1] * (z - deviation[1] / 2))) - dividends[1]
    return w @ black(np.maximum(s, 1e-9) * growth[2], strike, deviation[2]) @ w / growth.prod()


def digital(
    spot: float = 100,
    strike: float = 105,
    vol: float = 0.2,
    rate: float = 0.03,
    maturity: float = 1,
) -> float:
    d = (log(spot / strike) + (rate - vol**2 / 2) * maturity) / (vol * sqrt(maturity))
    return 100 * exp(-rate * maturity) * cdf(d)


def barrier_continuous(
    spot: float = 100,
    strike: float = 100,
    barrier: float = 85,
    vol: float = 0.25,
    rate: float = 0.03,
    maturity: float = 1,
) -> float:
    """The method of images, for a barrier below the strike."""
    growth, deviation = exp(rate * maturity), vol * sqrt(maturity)
    image = black(barrier**2 / spot * growth, strike, deviation)
    image *= (barrier / spot) ** (2 * rate / vol**2 - 1)
    return (black(spot * growth, strike, deviation) - image) / growth


def barrier_discrete(
    spot: float = 100,
    strike: float = 100,
    barrier: float = 85,
    vol: float = 0.25,
    rate: float = 0.03,
    maturity: float = 1,
) -> float:
    """Backward induction over the log spots above the barrier."""
    dt = maturity / 12
    drift, deviation = (rate - vol**2 / 2) * dt, vol * sqrt(dt)
    x, w = legendre([log(barrier), log(strike), log(strike) + 2.5], 200)
    value = np.maximum(exp(x) - strike, 0)
    for _ in range(11):
        value = density(x, x[:, None] + drift, deviation) @ (w * value)
    return exp(-rate * maturity) * density(x, log(spot) + drift, deviation) @ (w * value)


def lookback(
    spot: float = 100,
    low_so_far: float = 95,
    vol: float = 0.25,
    rate: float = 0.03,
    maturity: float = 1,
) -> float:
    """The mean low is the integral of its survival function, which reflection gives."""
    drift, deviation = (rate - vol**2 / 2) * maturity, vol * sqrt(maturity)
    level, w = legendre([0, low_so_far], 200)
    x = log(level / spot)
    above = cdf((drift - x) / deviation)
    above -= exp(2 * drift * x / deviation**2) * cdf((drift + x) / deviation)
    return spot - exp(-rate * maturity) * w @ above


def asian_seasoned(
    spot: float = 103,
    strike: float = 100,
    vol: float = 0.25,
    rate: float = 0.03,
    wait: float = 0.05,
) -> float:
    """The fixings to come add to s1 (1 + r2 (1 + r3 (...))), whose law is built from within."""
    past = [98.2, 101.5, 99.7, 104.1, 102.6]
    later = 11 - len(past)
    x, w = legendre([-1, 3], 600)
    multiple, mass = np.ones(1), np.ones(1)
    for _ in range(later):
        means = log(multiple) + (rate - vol**2 / 2) / 12
        multiple, mass = 1 + exp(x), w * (density(x[:, None], means, vol / sqrt(12)) @ mass)
    calls = black(spot * exp(rate * wait) * multiple, 12 * strike - sum(past), vol * sqrt(wait))
    return exp(-rate * (wait + later / 12)) * mass @ calls / 12


def phoenix(
    spot: float = 92, vol: float = 0.25, rate: float = 0.03, coupon: float = 2, wait: float = 0.2
) -> float:
    """Carries forward the mass of live notes, by coupons owed and by whether they knocked in."""
    x, w = legendre(log([8, 65, 80, 100, 500]), 120)
    s = exp(x)
    origin, live = log([spot]), {(1, False): np.ones(1)}
    value = 0.0
    for dt in [wait, 0.25, 0.25, 0.25, 0.25]:
        means = origin + (rate - vol**2 / 2) * dt
        move = exp(-rate * dt) * w[:, None] * density(x[:, None], means, vol * sqrt(dt))
        after: dict[tuple[int, bool], Array] = {}
        for (owed, knocked), before in live.items():
            mass = move @ before
            value += mass @ ((s > 80) * coupon * (owed + 1) + (s > 100) * 100)
            for state, region in [
                ((0, knocked), (s > 80) & (s < 100)),
                ((owed + 1, knocked), (s > 65) & (s < 80)),
                ((owed + 1, True), s < 65),
            ]:
                after[state] = after.get(state, 0) + mass * region
        origin, live = x, after
    return value + sum(mass @ np.where(knocked, s, 100) for (_, knocked), mass in live.items())


def tarf(
    spot: float = 1.10,
    strike: float = 1.08,
    target: float = 0.15,
    vol: float = 0.08,
    rate: float = 0.04,
    foreign_rate: float = 0.02,
    *,
    count: int = 24,
) -> float:
    """Backward induction over the log spot and the room left under the target. The value is smooth
    in the room, so it is kept at Chebyshev points, each with the spots that do not use it up."""
    drift, deviation = (rate - foreign_rate - vol**2 / 2) / 12, vol / sqrt(12)
    rooms = target * (1 - np.cos(np.linspace(0, np.pi, count))) / 2
    below = log(strike) - np.array([0.6, 0.4, 0.2, 0.1, 0])
    x, w = np.stack([legendre([*below, log(strike + room)], count) for room in rooms], axis=1)
    gain = np.maximum(exp(x) - strike, 0)
    paid = gain - 2 * np.maximum(strike - exp(x), 0)
    shares = interpolate.BarycentricInterpolator(rooms, np.eye(count))(rooms[:, None] - gain)
    move = exp(-rate / 12) * w * density(x, x[..., None, None] + drift, deviation)
    value = paid
    for _ in range(11):
        value = paid + np.einsum("ijk,ijkl,kl->ij", shares, move, value)
    first = w[-1] * density(x[-1], log(spot) + drift, deviation)
    return 1000 * exp(-rate / 12) * first @ value[-1]


def range_accrual(
    spot: float = 100,
    low: float = 95,
    high: float = 120,
    coupon: float = 8,
    vol: float = 0.2,
    rate: float = 0.03,
    maturity: float = 0.5,
) -> float:
    """Each fixing is the difference of two digitals."""
    times = maturity * np.arange(1, 27) / 26
    above = cdf(
        (log(spot / np.c_[[low, high]]) + (rate - vol**2 / 2) * times) / (vol * sqrt(times))
    )
    return exp(-rate * maturity) * coupon * np.mean(above[0] - above[1])


def cliquet(
    vols: Numbers = (0.24, 0.22, 0.21),
    rate: float = 0.03,
    local_floor: float = -0.03,
    local_cap: float = 0.05,
    global_floor: float = 0.025,
) -> float:
    """max(y, 0) = (y + |y|) / 2, and the cosine series of |y| needs only the characteristic
    function of the total. A Gaussian filter makes the series converge despite the atoms."""
    deviations = sqrt(np.diff(accrued(np.arange(9) / 4, [0.5, 1, 2], np.square(vols))))
    reach, blur = 0.5, 1e-4
    t = np.arange(1, 10000, 2) * np.pi / reach
    r, w = legendre(np.linspace(local_floor, local_cap, 51), 40)
    returns = np.array([local_floor, local_cap, *r])
    waves = exp(1j * np.outer(t, returns))
    mean, characteristic = -global_floor, exp(-1j * t * global_floor - (t * blur) ** 2 / 2)
    for deviation in deviations:
        drift = rate / 4 - deviation**2 / 2
        atoms = cdf(
            np.array([log(1 + local_floor) - drift, drift - log(1 + local_cap)]) / deviation
        )
        mass = np.array([*atoms, *(w * density(log(1 + r), drift, deviation) / (1 + r))])
        mean += mass @ returns
        characteristic *= waves @ mass
    size = reach / 2 - 4 / reach * np.sum(characteristic.real / t**2)
    return 100 * exp(-2 * rate) * (global_floor + (mean + size) / 2)


def basket(
    spot: Numbers = (100, 95, 110),
    vol: Numbers = (0.20, 0.25, 0.30),
    corr12: float = 0.6,
    corr13: float = 0.5,
    corr23: float = 0.4,
    strike: float = 100,
    rate: float = 0.03,
    maturity: float = 1,
) -> float:
    """Gauss-Hermite over two assets, and Black's formula for the third given those."""
    factor = np.linalg.cholesky([[1, corr12, corr13], [corr12, 1, corr23], [corr13, corr23, 1]])
    factor *= np.array(vol)[:, None] * sqrt(maturity)
    z, w = hermite(120)
    held = [
        weight * s * exp(rate * maturity + a * (z[:, None] - a / 2) + b * (z - b / 2))
        for weight, s, (a, b, _) in zip([0.4, 0.35, 0.25], spot, factor)
    ]
    return exp(-rate * maturity) * w @ black(held[2], strike - held[0] - held[1], factor[2, 2]) @ w


ZERO_RATES = (0.030, 0.032, 0.034, 0.037, 0.039)


def bonds(time: float, payments: Array, rates: Numbers, a: float, vol: float) -> tuple[Array, ...]:
    """Under Hull-White and the forward measure of `time`, bonds are lognormal martingales driven
    by one normal. Gives the discount factor to that time, and their forwards and deviations."""
    discounts = exp(-accrued([time, *payments], [1, 2, 3, 5, 10], rates))
    spans = (payments - time) * special.exprel(-a * (payments - time))
    deviations = vol * spans * sqrt(time * special.exprel(-2 * a * time))
    return discounts[0], discounts[1:] / discounts[0], deviations


def swaption(
    rates: Numbers = ZERO_RATES, reversion: float = 0.05, vol: float = 0.01, strike: float = 0.04
) -> float:
    """Jamshidian's decomposition into puts on each bond."""
    discount, forwards, deviations = bonds(2, np.arange(3, 8), rates, reversion, vol)
    flows = strike + np.array([0, 0, 0, 0, 1])

    def at(z: float) -> Array:
        return forwards * exp(-deviations * (z + deviations / 2))

    strikes = at(optimize.brentq(lambda z: flows @ at(z) - 1, -9, 9, xtol=1e-14))
    return 100 * discount * flows @ black(strikes, forwards, deviations)


def exposure(time: int, rates: Numbers, reversion: float, vol: float) -> float:
    payments = np.arange(time + 1, 9)
    discount, forwards, deviations = bonds(time, payments, rates, reversion, vol)
    swaps = [swap for swap in [(100, 0.036, 8), (-60, 0.035, 5), (40, 0.033, 3)] if swap[2] > time]
    flows = sum(n * (fixed * (payments <= end) + (payments == end)) for n, fixed, end in swaps)

    def net(z: Array) -> Array:
        prices = forwards * exp(-deviations * (np.expand_dims(z, -1) + deviations / 2))
        return sum(swap[0] for swap in swaps) - prices @ flows

    if time == 0:
        return max(net(0), 0)
    z, w = legendre([optimize.brentq(net, -9, 9, xtol=1e-14), 10], 100)
    return discount * (w * density(z, 0, 1)) @ net(z)


def cva(
    rates: Numbers = ZERO_RATES,
    reversion: float = 0.05,
    vol: float = 0.01,
    hazard: float = 0.02,
    recovery: float = 0.4,
) -> dict[str, float]:
    """Each exposure is one integral, under the forward measure of its date."""
    profile = [exposure(time, rates, reversion, vol) for time in range(8)]
    loss = (1 - recovery) * -np.diff(exp(-hazard * np.arange(9))) @ profile
    return {"cva": loss, **{f"exposure[{time}]": value for time, value in enumerate(profile)}}


GRID = (0.32, 0.26, 0.21, 0.18, 0.19, 0.30, 0.25, 0.21, 0.19, 0.19, 0.28, 0.24, 0.22, 0.20, 0.20)


def local_vol(
    spot: float = 102,
    strike: float = 100,
    rate: float = 0.03,
    vols: Numbers = GRID,
    *,
    steps: int = 24,
) -> float:
    """Backward induction on the same time steps, so this is the price of the scheme."""
    spots, dt = [70, 85, 100, 115, 130], 1 / steps
    x, w = legendre(log([15, 30, 50, *spots, 200, 300, 500]), 10 * int(sqrt(steps)))

    def deviation(s: Array, step: int) -> Array:
        columns = np.reshape(vols, (3, 5)).T
        row = [np.interp((step + 0.5) * dt, [0, 0.5, 1], column) for column in columns]
        return np.interp(s, spots, row) * sqrt(dt)

    value = black(exp(x + rate * dt), strike, deviation(exp(x), steps - 1))
    for step in reversed(range(steps - 1)):
        origin = x[:, None] if step else log(spot)
        spread = deviation(exp(origin), step)
        value = density(x, origin + rate * dt - spread**2 / 2, spread) @ (w * value)
    return exp(-rate) * value


def heston(
    spot: float = 100,
    rate: float = 0.03,
    v0: float = 0.05,
    kappa: float = 2,
    theta: float = 0.04,
    xi: float = 0.3,
    rho: float = -0.7,
) -> float:
    """Lewis's Fourier integral. The Riccati equations of the characteristic function are solved
    numerically, which avoids both its branch cut and its cancellation at small xi."""
    u, w = legendre([0, 2, 10, 50, 200, 600], 60)
    p = 0.5 + 1j * u

    def slope(_: float, y: Array) -> Array:
        b = y[: len(p)]
        rise = p * (p - 1) / 2 + (rho * xi * p - kappa) * b + xi**2 * b**2 / 2
        return np.concatenate([rise, kappa * theta * b])

    start = np.zeros(2 * len(p), complex)
    solved = integrate.solve_ivp(slope, (0, 1), start, "DOP853", rtol=1e-12, atol=1e-13)
    b, a = np.split(solved.y[:, -1], 2)
    moment = exp(p * (log(spot / 100) + rate) + a + b * v0)
    return spot - 100 * exp(-rate) / np.pi * w @ (moment.real / (u**2 + 0.25))


def sabr(
    forward: float = 1, alpha: float = 0.2, beta: float = 0.6, nu: float = 0.4, rho: float = -0.3
) -> float:
    """Hagan's expansion of the Black vol, which is close for one year at these vols."""
    strike, c = 1.1, 1 - beta
    m, level = log(forward / strike), (forward * strike) ** (c / 2)
    z = nu / alpha * level * m
    smile = z / log((sqrt(1 - 2 * rho * z + z**2) + z - rho) / (1 - rho))
    term = (c * alpha / level) ** 2 / 24 + rho * beta * nu * alpha / (4 * level)
    term += (2 - 3 * rho**2) * nu**2 / 24
    vol = alpha / (level * (1 + (c * m) ** 2 / 24 + (c * m) ** 4 / 1920)) * smile * (1 + term)
    return black(forward, strike, vol)


def cev(forward: float = 1, alpha: float = 0.9, beta: float = 0.6) -> float:
    """SABR at nu = 0, where a power of the forward is a squared Bessel process, absorbed at 0."""
    strike, c = 1.1, 1 - beta
    x, y = (forward**c / (c * alpha)) ** 2, (strike**c / (c * alpha)) ** 2
    return forward * stats.ncx2.sf(y, 2 + 1 / c, x) - strike * stats.ncx2.cdf(x, 1 / c, y)


def merton(
    spot: float = 100,
    rate: float = 0.03,
    vol: float = 0.15,
    intensity: float = 0.8,
    jump_mean: float = -0.1,
    jump_vol: float = 0.2,
    maturity: float = 1,
) -> float:
    """Black's formula for each number of jumps."""
    n, gain = np.arange(40), exp(jump_mean + jump_vol**2 / 2)
    forwards = spot * exp((rate - intensity * (gain - 1)) * maturity) * gain**n
    calls = black(forwards, 100, sqrt(vol**2 * maturity + n * jump_vol**2))
    return exp(-rate * maturity) * stats.poisson.pmf(n, intensity * maturity) @ calls


def tabulate(price: Callable[..., Any], **changed: float) -> dict[str, Any]:
    parameters = inspect.signature(price).parameters.values()
    shapes = {p.name: p.default for p in parameters if p.kind != p.KEYWORD_ONLY} | changed
    inputs: dict[str, float] = {}
    for name, given in shapes.items():
        is_array = isinstance(given, tuple)
        inputs |= {f"{name}[{i}]": x for i, x in enumerate(given)} if is_array else {name: given}

    def at(point: dict[str, float]) -> dict[str, float]:
        arguments = {
            name: point[name]
            if name in point
            else [point[f"{name}[{i}]"] for i in range(len(given))]
            for name, given in shapes.items()
        }
        found = price(**arguments)
        return found if isinstance(found, dict) else {"price": found}

    figures = at(inputs)
    for name, x in inputs.items():
        bump = 1e-4 * max(abs(x), 0.1)
        up, down = at(inputs | {name: x + bump}), at(inputs | {name: x - bump})
        figures |= {f"{out}/{name}": (up[out] - down[out]) / (2 * bump) for out in up}
    return {
        "inputs": inputs,
        "figures": {k: float(f"{round(v, 8):.8g}") + 0 for k, v in figures.items()},
    }


def main() -> None:
    prices: list[Callable[..., Any]] = [
        european,
        digital,
        barrier_continuous,
        barrier_discrete,
        lookback,
        asian_seasoned,
        phoenix,
        tarf,
        range_accrual,
        cliquet,
        basket,
        swaption,
        local_vol,
        cva,
        merton,
    ]
    cases = {price.__name__: tabulate(price) for price in prices}
    cases["swaption_without_reversion"] = tabulate(swaption, reversion=0)
    text = ",\n".join(f' "{name}": {json.dumps(case)}' for name, case in cases.items())
    Path(__file__).with_name("expected.json").write_text(f"{{\n{text}\n}}\n")


if __name__ == "__main__":
    main()
