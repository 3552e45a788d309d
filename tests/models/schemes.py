"""Writes schemes.json: the price and Greeks that each inexact scheme has, found without Adjoin.

A scheme's price differs from its model's, so each is simulated here on the same time steps. QE is
written in the notation of Andersen, "Simple and efficient simulation of the Heston stochastic
volatility model" (2008), with the departures that docs/models.md lists. Greeks are central
differences on common draws, and errors come from independent scrambles of SciPy's Sobol points.

Run it by hand after changing a scheme; it takes a few minutes. It also prints each scheme's price
beside its model's, for docs/models.md.
"""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import reference
from numpy import exp, log, sqrt
from reference import Array
from scipy import special, stats

SCRAMBLES = 32


def quadratic_law(m: Array, psi: Array) -> tuple[Array, Array]:
    """a and b, for a (b + z)^2. It has no weight beyond a psi of 1.75."""
    ratio = 2 / np.minimum(psi, 1.75)
    b2 = ratio - 1 + sqrt(ratio * (ratio - 1))
    return m / (1 + b2), sqrt(b2)


def exponential_law(m: Array, psi: Array) -> tuple[Array, Array]:
    """The mass p at 0, and the rate beta of the rest. It has no weight below a psi of 1.25."""
    psi = np.maximum(psi, 1.25)
    p = (psi - 1) / (psi + 1)
    return p, (1 - p) / m


def exponential_draw(p: Array, beta: Array, z: Array) -> Array:
    return np.maximum(log((1 - p) / special.ndtr(-z)), 0) / beta


def exponential_share(psi: Array) -> Array:
    u = np.clip((psi - 1.25) / 0.5, 0, 1)
    return u * u * u * (10 + u * (6 * u - 15))


def discounted_call(forward: Array, variance: Array, rate: float) -> Array:
    """Given the variance's path the spot is lognormal, so it needs no draws of its own."""
    return exp(-rate) * reference.black(forward * exp(rate), 100, sqrt(variance))


def heston_euler(
    z: Array, spot: float, rate: float, v0: float, kappa: float, theta: float, xi: float, rho: float
) -> Array:
    """Full truncation, from Lord, Koekkoek and van Dijk (2010). `z` has a row for each step."""
    dt = 1 / len(z)
    v, integral, noise = v0, 0, 0
    for draw in z:
        level = np.maximum(v, 0)
        shock = sqrt(level * dt) * draw
        v = v + kappa * (theta - level) * dt + xi * shock
        integral, noise = integral + level * dt, noise + shock
    forward = spot * exp(rho * noise - rho**2 * integral / 2)
    return discounted_call(forward, (1 - rho**2) * integral, rate)


def heston_qe(
    z: Array, spot: float, rate: float, v0: float, kappa: float, theta: float, xi: float, rho: float
) -> Array:
    """With the martingale correction, a step multiplies the conditional forward by
    exp(A v') / E exp(A v'). The formulas divide by xi, so 1e-6 stands for 0. A negative xi, which
    only a bump asks for, mirrors the draw."""
    xi, dt = xi or 1e-6, 1 / len(z)
    gamma, e = np.tanh(kappa * dt / 2) / (kappa * dt), exp(-kappa * dt)
    k2 = gamma * dt * (kappa * rho / xi - 0.5) + rho / xi
    k4 = gamma * dt * (1 - rho**2)
    big_a = k2 + k4 / 2
    v, forward, variance = v0, spot, 0
    for draw in z * np.sign(xi):
        m = theta + (v - theta) * e
        s2 = xi**2 * (1 - e) / kappa * (v * e + theta * (1 - e) / 2)
        psi = s2 / m**2
        (a, b), (p, beta) = quadratic_law(m, psi), exponential_law(m, psi)
        low, high = a * (b + draw) ** 2, exponential_draw(p, beta, draw)
        room = 1 - 2 * big_a * a
        growth = exp(big_a * (low - b**2 * a / room)) * sqrt(room)
        share = exponential_share(psi)
        if np.any(share):
            moment = p + beta * (1 - p) / (beta - big_a)
            growth = growth + share * (exp(big_a * high) / moment - growth)
        after = low + share * (high - low)
        forward = forward * growth
        variance = variance + k4 * (v + after) + theta * dt * (1 - 2 * gamma)
        v = after
    return discounted_call(forward, variance, rate)


def sabr(z: Array, forward: float, alpha: float, beta: float, nu: float, rho: float) -> Array:
    """For beta >= 1/2, where a step takes Euler's variance as it is. `z` has two rows a step."""
    dt = 2 / len(z)
    f, vol = forward, alpha
    for z1, z2 in zip(z[::2], z[1::2]):
        psi = np.minimum((vol * np.maximum(f, 1e-15) ** (beta - 1)) ** 2 * dt, 1e8)
        a, b = quadratic_law(1, psi)
        ratio, share = a * (b + z1) ** 2, exponential_share(psi)
        if np.any(share):
            ratio = ratio + share * (exponential_draw(*exponential_law(1, psi), z1) - ratio)
        f = f * ratio
        vol = vol * exp(nu * sqrt(dt) * (rho * z1 + sqrt(1 - rho**2) * z2) - nu**2 * dt / 2)
    return np.maximum(f - 1.1, 0)


def cev(z: Array, forward: float, alpha: float, beta: float) -> Array:
    return sabr(z, forward, alpha, beta, nu=0, rho=0)


def normals(steps: int, factors: int, power: int, seed: int) -> Array:
    """A row for each draw. Each factor is built from the principal components of its Brownian
    motion, so that Sobol's first dimensions count most."""
    points = stats.qmc.Sobol(steps * factors, bits=40, seed=seed).random_base2(power)
    components = special.ndtri(points + 2.0**-41).T.reshape(steps, factors, -1)
    angles = np.outer(np.arange(steps) + 0.5, np.arange(steps) + 0.5) * np.pi / steps
    rotation = sqrt(2 / steps) * np.cos(angles)
    return np.tensordot(rotation, components, 1).reshape(steps * factors, -1)


def figures(payoff: Callable[..., Array], inputs: dict[str, float]) -> dict[str, float]:
    found = {"price": payoff(**inputs).mean()}
    for name, x in inputs.items():
        bump = 5e-4 * (abs(x) or 1)
        up, down = (payoff(**inputs | {name: x + move}) for move in (bump, -bump))
        found[f"price/{name}"] = (up - down).mean() / (2 * bump)
    return found


def simulate(
    scheme: Callable[..., Array],
    model: Callable[..., float],
    draws: Callable[[int], Array],
    **changed: float,
) -> dict[str, Any]:
    """The inputs are the model's defaults, which are those of the script."""
    inputs = {p.name: p.default for p in inspect.signature(model).parameters.values()} | changed
    runs = [figures(partial(scheme, draws(seed)), inputs) for seed in range(SCRAMBLES)]
    columns = {name: [run[name] for run in runs] for name in runs[0]}
    means = {name: float(f"{np.mean(column):.8g}") for name, column in columns.items()}
    errors = {name: float(f"{stats.sem(column):.2g}") for name, column in columns.items()}
    print(f"{scheme.__name__} {changed}: {means['price']} +- {errors['price']}", end=", ")
    print(f"and the model gives {model(**inputs):.8g}")
    return {"inputs": inputs, "figures": means, "errors": errors}


def main() -> None:
    qe = partial(simulate, heston_qe, reference.heston)
    cases = {
        "heston_euler": simulate(heston_euler, reference.heston, partial(normals, 32, 1, 14)),
        "heston_qe": qe(partial(normals, 16, 1, 13)),
        "heston_qe_near_zero": qe(partial(normals, 8, 1, 17), kappa=0.5, xi=1, rho=-0.9),
        "heston_qe_positive_rho": qe(partial(normals, 2, 1, 15), kappa=0.5, xi=0.5, rho=0.5),
        "heston_qe_without_xi": qe(partial(normals, 16, 1, 13), xi=0),
        "sabr": simulate(sabr, reference.sabr, partial(normals, 32, 2, 15)),
        "cev": simulate(cev, reference.cev, partial(normals, 32, 2, 15)),
    }
    text = ",\n".join(f' "{name}": {json.dumps(case)}' for name, case in cases.items())
    Path(__file__).with_name("schemes.json").write_text(f"{{\n{text}\n}}\n")


if __name__ == "__main__":
    main()
