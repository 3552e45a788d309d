"""Writes worst_of.json: figures of samples/worst_of_phoenix.adj and their errors, without Adjoin.

Run it by hand after changing the sample; it needs NumPy and SciPy. It simulates under Sobol, and
its Greeks are central bumps of the hard payoff.
"""

import json
from pathlib import Path

import numpy as np
from scipy import special, stats

TODAY = np.datetime64("2026-12-28")
# The 15th of each quarter's last month. No TARGET holiday falls on one, or in the week after.
MONTHS = np.arange("2027-03", "2029-04", 3, dtype="datetime64[M]")
FIXINGS = np.busday_offset(MONTHS.astype("datetime64[D]") + 14, 0, roll="following")
PAYMENTS = np.busday_offset(FIXINGS, 5)
INITIAL = np.array([4900, 6100, 39000])
OWED = 2.25  # the fixing of 2026-12-15 missed its coupon
MARKET = {
    "spot": [4300, 6000, 35000],
    "vol": [[0.21, 0.2], [0.19, 0.195], [0.245, 0.23]],
    "rho": [0.7, 0.55, 0.5],
    "zero": [0.03, 0.028, 0.027],
    "yield": [0.03, 0.013, 0.017],
}
BUMPS = {
    "spot[SX5E]": ("spot", 0, 20),
    "spot[NKY]": ("spot", 2, 200),
    "vol[SX5E][3Y]": ("vol", (0, 1), 0.003),
    "vol[NKY][1Y]": ("vol", (2, 0), 0.003),
    "rho[SX5E_NKY]": ("rho", 1, 0.03),
    "zero[1Y]": ("zero", 1, 0.003),
    "yield[SPX]": ("yield", 1, 0.003),
}
SCRAMBLES = 32


def years(dates):
    return (np.array(dates, dtype="datetime64[D]") - TODAY).astype(float) / 365


def accrued(times, pillars, averages):
    return np.interp(times, [0, *pillars], [0, *(pillars * averages)])


def cash_flows(market, draws):
    times = years(FIXINGS)
    variance = np.array([accrued(times, [1, 3], vols**2) for vols in market["vol"]]).T
    growth = accrued(times, [0.25, 1, 3], market["zero"])[:, None]
    growth = growth - np.outer(times, market["yield"])
    ab, ac, bc = market["rho"]
    factor = np.linalg.cholesky([[1, ab, ac], [ab, 1, bc], [ac, bc, 1]])
    shocks = draws @ factor.T * np.sqrt(np.diff(variance, axis=0, prepend=0))
    levels = market["spot"] * np.exp(growth - variance / 2 + shocks.cumsum(axis=1))
    alive, owed, flows = True, OWED, []
    for i, worst in enumerate((levels / INITIAL).min(axis=2).T):
        owed = owed + 2.25
        coupon = np.where(worst >= 0.7, owed, 0)
        is_last = i == len(times) - 1
        principal = 100 * (np.where(worst < 0.6, worst, 1) if is_last else worst >= 1)
        flows.append(np.mean(alive * (coupon + principal)))
        alive, owed = alive & (worst < 1), owed - coupon
    return np.array(flows)


def price(market, draws):
    rates = accrued(years(PAYMENTS), [0.25, 1, 3], market["zero"])
    return cash_flows(market, draws) @ np.exp(-rates)


def bumped(field=None, index=None, size=0):
    market = {name: np.array(values, dtype=float) for name, values in MARKET.items()}
    if field:
        market[field][index] += size
    return market


def figures(seed):
    points = stats.qmc.Sobol(3 * len(FIXINGS), seed=seed).random_base2(18)
    draws = special.ndtri(points.clip(1e-12)).reshape(-1, len(FIXINGS), 3)
    found = {"price": price(bumped(), draws)}
    found |= {f"expected[{d}]": x for d, x in zip(PAYMENTS, cash_flows(bumped(), draws))}
    for name, (field, index, size) in BUMPS.items():
        up, down = (price(bumped(field, index, sign * size), draws) for sign in (1, -1))
        found[f"price/{name}"] = (up - down) / (2 * size)
    return found


if __name__ == "__main__":
    runs = [figures(seed) for seed in range(SCRAMBLES)]
    columns = {name: [run[name] for run in runs] for name in runs[0]}
    results = {
        name: [float(f"{np.mean(x):.6g}"), float(f"{stats.sem(x):.2g}")]
        for name, x in columns.items()
    }
    lines = ",\n".join(f"  {json.dumps(name)}: {figure}" for name, figure in results.items())
    Path(__file__).with_suffix(".json").write_text(f"{{\n{lines}\n}}\n")
