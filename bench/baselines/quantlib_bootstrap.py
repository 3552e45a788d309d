"""Prints the seconds that QuantLib takes for bench/payoffs/bootstrap.adj, its price and its risks.

Each quote is bumped once, upwards, and QuantLib then bootstraps again from its last curve.
"""

import math
import time

import QuantLib as ql

BUMP = 1e-6

today = ql.Settings.instance().evaluationDate = ql.Date(28, 12, 2026)
quotes = [ql.SimpleQuote(0.02 + 0.012 * (1 - math.exp(-year / 8))) for year in range(1, 41)]
calendar, rule, days = ql.TARGET(), ql.ModifiedFollowing, ql.Thirty360(ql.Thirty360.BondBasis)
helpers = [
    ql.SwapRateHelper(
        ql.QuoteHandle(quote),
        ql.Period(year, ql.Years),
        calendar,
        ql.Annual,
        rule,
        days,
        ql.Euribor6M(),
    )
    for year, quote in enumerate(quotes, 1)
]
curve = ql.YieldTermStructureHandle(
    ql.PiecewiseLogLinearDiscount(today, helpers, ql.Actual365Fixed())
)
ends = ql.Date(15, 3, 2028), ql.Date(15, 3, 2066)
fixed, floating = (
    ql.Schedule(*ends, ql.Period(tenor), calendar, rule, rule, ql.DateGeneration.Backward, False)
    for tenor in ("1Y", "6M")
)
swap = ql.VanillaSwap(
    ql.Swap.Payer, 100, fixed, 0.03, days, floating, ql.Euribor6M(curve), 0, ql.Actual360()
)
swap.setPricingEngine(ql.DiscountingSwapEngine(curve))

start = time.perf_counter()
price, risks = swap.NPV(), []
for quote in quotes:
    level = quote.value()
    quote.setValue(level + BUMP)
    risks.append((swap.NPV() - price) / BUMP)
    quote.setValue(level)
print(time.perf_counter() - start, price, *risks)
