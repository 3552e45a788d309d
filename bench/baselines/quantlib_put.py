"""Prints QuantLib's price of samples/across/bermudan_put.adj on that many paths, and its seconds.

The engine keeps its defaults: a quadratic fitted on 2,048 paths.
"""

import sys
import time

import QuantLib as ql

today = ql.Date(28, 12, 2026)
ql.Settings.instance().evaluationDate = today
days = ql.Actual365Fixed()
process = ql.BlackScholesProcess(
    ql.QuoteHandle(ql.SimpleQuote(36)),
    ql.YieldTermStructureHandle(ql.FlatForward(today, 0.06, days)),
    ql.BlackVolTermStructureHandle(ql.BlackConstantVol(today, ql.NullCalendar(), 0.2, days)),
)
put = ql.VanillaOption(
    ql.PlainVanillaPayoff(ql.Option.Put, 40), ql.AmericanExercise(today, today + 365)
)
put.setPricingEngine(
    ql.MCAmericanEngine(
        process, "PseudoRandom", timeSteps=50, requiredSamples=int(sys.argv[1]), seed=42
    )
)
start = time.perf_counter()
print(put.NPV(), time.perf_counter() - start)
