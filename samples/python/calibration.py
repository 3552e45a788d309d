"""Fit Heston to a smile and price a trade in it, with its risk to each quoted vol, in one run.

Heston cannot give back this smile exactly. `aj.solve` differentiates the least-squares fit itself,
so the risk is right all the same.
"""

from typing import Any

import numpy as np

import adjoin as aj

GUESS = {"variance": 0.04, "kappa": 1.0, "theta": 0.05, "xi": 0.5, "rho": -0.6}

EXPIRIES = np.array([[0.5], [1.0], [2.0]])
STRIKES = np.array([0.8, 0.9, 1.0, 1.1, 1.2])  # the forward is 1
QUOTES = np.array(
    [
        [0.2620, 0.2260, 0.1930, 0.1660, 0.1510],
        [0.2480, 0.2210, 0.1970, 0.1760, 0.1610],
        [0.2420, 0.2220, 0.2040, 0.1880, 0.1760],
    ]
)
FIXINGS, MATURITY = 18, 1.5


def smile(model: Any) -> Any:
    calls = aj.heston_call(1, STRIKES, EXPIRIES, *(model[name] for name in GUESS))
    return aj.implied_vol(calls, 1, STRIKES, EXPIRIES)


def asian_call(model: Any) -> Any:
    variance, kappa, theta, xi, rho = (model[name] for name in GUESS)
    log_forward, total = 0.0, 0.0
    for _ in range(FIXINGS):
        log_forward, variance = aj.heston_qe_step(
            log_forward, variance, 0, kappa, theta, xi, rho, MATURITY / FIXINGS, *aj.normals(2)
        )
        total += aj.exp(log_forward)
    return aj.max(total / FIXINGS - 1, 0)


def price(vols: Any) -> Any:
    return asian_call(aj.solve(lambda model: smile(model) - vols, GUESS, name="model"))


def main() -> None:
    result = aj.record(price, {"vols": QUOTES}).compile().run(1 << 18)
    fit = result.solves[0]
    for name, fitted in zip(GUESS, fit.solution, strict=True):
        print(f"{name:8} {fitted:7.4f}")
    print(f"The fit misses a vol by up to {abs(fit.worst_residual):.4f}.\n")
    print(f"The Asian call is worth {result.value:.5f}. Its slope by each vol:")
    print(result.greeks["vols"].value.round(3))


if __name__ == "__main__":
    main()
