"""Fit Heston to a smile, then carry a trade's risk through the fit to the quotes.

The quotes come from known parameters by Fourier inversion, so the fit has to recover those through
both the noise and the time steps of the simulation. One run gives all the implied vols' Jacobian.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

import adjoin as aj

Vector = NDArray[np.float64]

NAMES = ("v0", "kappa", "theta", "xi", "rho")
TRUTH = np.array([0.04, 1.5, 0.06, 0.4, -0.6])
GUESS = np.array([0.06, 1.0, 0.04, 0.25, -0.3])
BOUNDS = ([0.001, 0.1, 0.001, 0.05, -0.95], [1, 10, 1, 2, 0.95])

STEPS_A_YEAR = 12
EXPIRIES = np.array([[0.5], [1.0], [2.0]])
STRIKES = np.exp(0.2 * np.sqrt(EXPIRIES) * np.linspace(-1.2, 1.2, 5))  # the forward is 1


def forwards(model: Any, years: float) -> Any:
    """One path, from step 1 on."""
    v0, kappa, theta, xi, rho = model
    x, v, path = 0.0, v0, []
    for _ in range(round(years * STEPS_A_YEAR)):
        z1, z2 = aj.normals(2)
        x, v = aj.heston_qe_step(x, v, 0, kappa, theta, xi, rho, 1 / STEPS_A_YEAR, z1, z2)
        path.append(x)
    return aj.exp(path)


def calls(model: Any) -> Any:
    """Below the forward, a put and parity give the call with less noise."""
    at_expiry = forwards(model, EXPIRIES.max())[(EXPIRIES * STEPS_A_YEAR).astype(int) - 1]
    side = np.where(STRIKES < 1, -1, 1)
    return np.maximum(side * (at_expiry - STRIKES), 0) + np.maximum(1 - STRIKES, 0)


def smile(prices: Any) -> Any:
    return aj.implied_vol(prices, 1, STRIKES, EXPIRIES)


def asian_call(model: Any) -> Any:
    return aj.max(forwards(model, 1.5).mean() - 1, 0)


def market_quotes(model: Vector) -> Vector:
    """Lewis's formula for a call, on Heston's characteristic function."""
    v0, kappa, theta, xi, rho = model
    nodes, weights = np.polynomial.legendre.leggauss(400)
    u, du = 50 * (nodes + 1)[:, None, None], 50 * weights[:, None, None]
    b = kappa - rho * xi * (1j * u + 0.5)
    d = np.sqrt(b**2 + xi**2 * (u**2 + 0.25))
    g, decay = (b - d) / (b + d), np.exp(-d * EXPIRIES)
    level = kappa * theta * ((b - d) * EXPIRIES - 2 * np.log((1 - g * decay) / (1 - g)))
    exponent = (level + v0 * (b - d) * (1 - decay) / (1 - g * decay)) / xi**2
    integrand = np.exp(exponent - 1j * u * np.log(STRIKES)).real / (u**2 + 0.25)
    return np.ravel(smile(1 - np.sqrt(STRIKES) / np.pi * (integrand * du).sum(axis=0)))


@dataclass
class Desk:
    """Kernels compile once. Every run takes the same draws, so the fit sees a smooth surface."""

    paths: int = 1 << 16

    def __post_init__(self) -> None:
        self.calls = aj.record(calls, {"model": GUESS}).compile(paths=20 * self.paths)
        self.smile = aj.record(smile, {"prices": np.ones_like(STRIKES)}).compile()
        self.trade = aj.record(asian_call, {"model": GUESS}).compile(paths=self.paths)
        self._last: tuple[bytes, Vector, Vector] | None = None

    def simulate(self, kernel: aj.Kernel, model: Vector) -> aj.Result:
        return kernel.run(self.paths, inputs={"model": model}, sampler="sobol", factors=2)

    def vols_and_jacobian(self, model: Vector) -> tuple[Vector, Vector]:
        if not self._last or self._last[0] != model.tobytes():  # SciPy asks for each in turn
            prices = self.simulate(self.calls, model)
            vols = self.smile.run(inputs={"prices": prices.value})
            jacobian = np.tensordot(vols.greeks["prices"].value, prices.greeks["model"].value)
            self._last = model.tobytes(), vols.value.ravel(), jacobian.reshape(-1, len(model))
        return self._last[1:]

    def fit(self, quotes: Vector, start: Vector = GUESS) -> Vector:
        def residuals(model: Vector) -> Vector:
            return self.vols_and_jacobian(model)[0] - quotes

        def jacobian(model: Vector) -> Vector:
            return self.vols_and_jacobian(model)[1]

        found = least_squares(residuals, start, jacobian, BOUNDS, x_scale="jac", ftol=1e-5)
        if not found.success:
            raise RuntimeError(found.message)
        return np.asarray(found.x)

    def risk(self, model: Vector) -> tuple[float, Vector]:
        """The trade's price, and its slope by each quote: a close fit moves by pinv(J) d quotes."""
        trade = self.simulate(self.trade, model)
        by_quote = trade.greeks["model"].value @ np.linalg.pinv(self.vols_and_jacobian(model)[1])
        return trade.value, by_quote


def main() -> None:
    desk = Desk()
    model = desk.fit(market_quotes(TRUTH))
    for name, true, fitted in zip(NAMES, TRUTH, model, strict=True):
        print(f"{name:6} true {true:7.4f}, fitted {fitted:7.4f}")
    price, by_quote = desk.risk(model)
    print(f"\nThe Asian call is worth {price:.5f}. Its slope by each vol, by expiry and strike:")
    print(by_quote.reshape(STRIKES.shape).round(3))


if __name__ == "__main__":
    main()
