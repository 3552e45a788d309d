"""What Python adds to a small rerun, and to recording a wide tape. Times are of the CPU.

PYTHONPATH=build/python .venv/bin/python bench/python_overhead.py
"""

from __future__ import annotations

import math
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import adjoin as aj

SCRIPT = Path(__file__).parent / "payoffs" / "netting.adj"
PILLARS = [0.25, 0.5, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12]
SWAPS, DATES = 200, 120
RERUNS, ROUNDS = 5000, 9


def netting(rates: Any, reversion: Any, vol: Any, hazard: Any) -> Any:
    """payoffs/netting.adj, line for line."""
    x, discount, loss = 0, 1, 0
    for d in range(DATES):
        before, t = 10 * d / DATES, 10 * (d + 1) / DATES
        x, discount = aj.hull_white_step(
            x, discount, before, t, reversion, vol, PILLARS, rates, aj.normal(), aj.normal()
        )
        net = 0
        for k in range(SWAPS):
            start = (k * 151 % 365 + 0.5) / 365
            years = 2 + k * 5 % 9
            first = max(0, math.floor(t - start) + 1)
            if first < years:
                value = aj.hull_white_bond(x, t, start + first, reversion, vol, PILLARS, rates)
                for pay in range(first + 1, years + 1):
                    bond = aj.hull_white_bond(x, t, start + pay, reversion, vol, PILLARS, rates)
                    value = value - (0.03 + 0.001 * (k * 7 % 16)) * bond
                net = net + (10 * (k * 8 % 21) - 100) * (value - bond)
        loss = loss + discount * aj.max(net, 0) * (aj.exp(-hazard * before) - aj.exp(-hazard * t))
    return 0.6 * loss


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def rerun() -> str:
    """The loop of rerun.c."""
    market = {"forward": 100, "vol": 0.2, "time": 1}
    kernel = aj.record(
        lambda forward, vol, time: aj.black(forward, 105, vol, time), market
    ).compile()
    vols = [0.1 + 0.2 * i / RERUNS for i in range(RERUNS)]

    def alone() -> None:
        for vol in vols:
            kernel.run(inputs={"vol": vol})

    def with_reading() -> float:
        results = (kernel.run(inputs={"vol": vol}) for vol in vols)
        return float(sum(it.value / it.greeks["vol"].value for it in results))

    rounds = [(seconds(alone), seconds(with_reading)) for _ in range(ROUNDS)]
    run, read = (1e6 * statistics.median(times) / RERUNS for times in zip(*rounds))
    return (
        f"{run:.1f} microseconds per rerun of black() from Python, "
        f"and {read:.1f} with reading its value and vega (target 25)"
    )


def recording() -> str:
    scripted = aj.load(SCRIPT)

    def record() -> aj.Tape:
        return aj.record(netting, scripted.inputs)

    prices = [
        it.compile(backend="bytecode", greeks=[]).run(64).value for it in (scripted, record())
    ]
    if not math.isclose(*prices, rel_tol=1e-12):
        raise SystemExit(f"the script and the function give different prices: {prices}")
    rounds = [(seconds(record), seconds(lambda: aj.load(SCRIPT))) for _ in range(ROUNDS)]
    ratio = statistics.median(python / script for python, script in rounds)
    python, script = map(statistics.median, zip(*rounds))
    return (
        f"{python:.3f} s to record netting from Python, and {script:.3f} s from its script: "
        f"{ratio:.2f} times (target 2)"
    )


if __name__ == "__main__":
    print(rerun())
    print(recording())
