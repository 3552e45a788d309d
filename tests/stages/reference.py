"""Writes expected.json: figures of the samples in samples/across, found without Adjoin.

Run it by hand after changing one; it needs NumPy and SciPy. Exercise is by backward induction on a
grid, with no regression, and quantiles are of Sobol points. Greeks are central differences.
"""

import json
from pathlib import Path

import numpy as np
from numpy import exp, log, sqrt
from scipy import signal, special, stats

GRID = np.linspace(-4, 4, 16001)  # the log of the spot, or the state of the rates, about its start
MIDDLE = len(GRID) // 2


def step_back(values, mean, deviation):
    """The expected values after a normal step along the grid."""
    reach = int(9 * deviation / (GRID[1] - GRID[0]))
    weights = stats.norm.pdf(GRID[MIDDLE - reach : MIDDLE + reach + 1], -mean, deviation)
    return signal.fftconvolve(np.pad(values, reach, "edge"), weights / weights.sum(), "valid")


def holding_values(spot, vol, rate, dt, dates, last, choose, every=1):
    """What going on is worth at each date from 0, by the spot."""
    spots, held = spot * exp(GRID), []
    values = last(spots)
    for date in reversed(range(dates)):
        held.insert(
            0, exp(-rate * dt) * step_back(values, (rate - vol**2 / 2) * dt, vol * sqrt(dt))
        )
        values = held[0] if date % every else choose(spots, held[0])
    return held


def put_values(spot, vol, rate, strike, dates, every=1):
    def payoff(spots, held=0):
        return np.maximum(strike - spots, held)

    return holding_values(spot, vol, rate, 1 / dates, dates, payoff, payoff, every)


def bermudan_put(spot=36, vol=0.2, rate=0.06):
    return {"price": put_values(spot, vol, rate, 40, 50)[0][MIDDLE]}


def callable_note(spot=100, vol=0.25, rate=0.03, coupon=2.5):
    def last(spots):
        return coupon + 100 * np.minimum(spots / 80, 1)

    held = holding_values(spot, vol, rate, 0.25, 8, last, lambda _, h: coupon + np.minimum(h, 100))
    return {"price": held[0][MIDDLE]}


def bermudan_swaption(vol=0.01, strike=0.04):
    """In Hagan's LGM form, whose state is a martingale, over the numeraire."""
    a, scale, pillars = 0.05, 0.05, np.array([0, 1, 2, 3, 5, 10])
    accrued = pillars * [0, 0.030, 0.032, 0.034, 0.037, 0.039]

    def variance(t):
        return vol**2 * np.expm1(2 * a * t) / (2 * a)

    def bond(t, maturity):
        h = -np.expm1(-a * maturity) / a
        return exp(
            -np.interp(maturity, pillars, accrued) - h * scale * GRID - h**2 * variance(t) / 2
        )

    values = 0
    for t in range(5, 0, -1):
        swap = bond(t, t) - bond(t, 6) - strike * sum(bond(t, pay) for pay in range(t + 1, 7))
        deviation = sqrt(variance(t) - variance(t - 1)) / scale
        values = step_back(np.maximum(100 * swap, values), 0, deviation)
    return {"price": values[MIDDLE]}


def normals(dimensions, power):
    return special.ndtri(stats.qmc.Sobol(dimensions, seed=1).random_base2(power).clip(1e-12))


def put(level, vol, time):
    d = log(level) / (vol * sqrt(time)) + vol * sqrt(time) / 2
    return special.ndtr(vol * sqrt(time) - d) - level * special.ndtr(-d)


def value_at_risk(hedged=30):
    horizon, vols = 10 / 252, np.array([0.21, 0.19, 0.25])
    z = normals(3, 22) @ np.linalg.cholesky([[1, 0.7, 0.55], [0.7, 1, 0.5], [0.55, 0.5, 1]]).T
    growth = exp(vols * sqrt(horizon) * z - vols**2 * horizon / 2)
    hedge = hedged * (put(1, 0.19, 0.25) - put(growth[:, 1], 0.19, 0.25 - horizon))
    losses = np.column_stack([[40, 50, -20] * (1 - growth), hedge])
    var = np.quantile(losses.sum(axis=1), 0.975)
    shares = losses[losses.sum(axis=1) > var].mean(axis=0)
    named = {f"share[{name}]": x for name, x in zip(["SX5E", "SPX", "NKY", "put"], shares)}
    return {"var": var, "es": shares.sum(), **named}


def netting_set(spot=100, vol=0.25, threshold=10):
    rate, dt = 0.04, 1 / 12
    held = put_values(spot, vol, rate, 105, 12, every=3)
    steps = (rate - vol**2 / 2) * dt + vol * sqrt(dt) * normals(11, 20)
    alive, collateral, found = True, 0, {"cva": 0}
    for i, x in enumerate([0, *steps.cumsum(axis=1).T]):
        holding = np.interp(x, GRID, held[i])
        alive = alive & ((i not in (3, 6, 9)) | (105 - spot * exp(x) <= holding))
        worth = alive * holding + 0.3 * (spot * exp(x) - 100 * exp(-rate * (1 - i * dt)))
        exposure = np.maximum(worth - collateral, 0)
        defaulted = exp(-0.02 * (i - 1) * dt) - exp(-0.02 * i * dt)
        found["cva"] += 0.6 * exp(-rate * i * dt) * exposure.mean() * defaulted * (i > 0)
        if i in (1, 6, 11):
            found |= {f"ee[{i}M]": exposure.mean(), f"pfe[{i}M]": np.quantile(exposure, 0.975)}
        collateral = np.maximum(worth - threshold, 0)
    return found


def with_greeks(sample, outputs):
    found = sample()
    for name, value in zip(sample.__code__.co_varnames, sample.__defaults__):
        up, down = (sample(**{name: value * (1 + bump)}) for bump in (0.01, -0.01))
        found |= {f"{y}/{name}": (up[y] - down[y]) / (0.02 * value) for y in outputs}
    return {name: float(f"{figure:.6g}") for name, figure in found.items()}


if __name__ == "__main__":
    priced = {sample: ["price"] for sample in (bermudan_put, callable_note, bermudan_swaption)}
    samples = priced | {value_at_risk: ["var", "es"], netting_set: ["cva"]}
    results = {sample.__name__: with_greeks(sample, names) for sample, names in samples.items()}
    Path(__file__).with_name("expected.json").write_text(json.dumps(results, indent=1) + "\n")
