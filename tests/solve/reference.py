"""Writes expected.json: QuantLib's figures for the rates samples, with risk by bumping each quote.

Run it with a Python that has QuantLib. No test needs QuantLib.
"""

import csv
import json
from pathlib import Path

import numpy as np
import QuantLib as ql

SAMPLES = Path(__file__).resolve().parents[2] / "samples" / "calibration"
TARGET, RULE = ql.TARGET(), ql.ModifiedFollowing
BOND_BASIS, ACT_360, ACT_365 = (
    ql.Thirty360(ql.Thirty360.BondBasis),
    ql.Actual360(),
    ql.Actual365Fixed(),
)


def rows(name):
    return list(csv.DictReader((SAMPLES / name).read_text().splitlines()))


date = ql.DateParser.parseISO
MARKET = {row["name"]: row["value"] for row in rows("rates.csv")}
TODAY = ql.Settings.instance().evaluationDate = date(MARKET.pop("today"))
QUOTES = {name: ql.SimpleQuote(float(value)) for name, value in MARKET.items()}
VOLS = {
    f"vols[{row['expiry']}][{tenor}]": ql.SimpleQuote(float(vol))
    for row in rows("swaption_vols.csv")
    for tenor, vol in list(row.items())[1:]
}


def quoted(curve):
    named = [(name[4:-1], quote) for name, quote in QUOTES.items() if name.startswith(curve)]
    return [(ql.Period(tenor), ql.QuoteHandle(quote)) for tenor, quote in named]


def bootstrap(helpers):
    accuracy = ql.IterativeBootstrap(1e-15)
    curve = ql.PiecewiseLogLinearDiscount(TODAY, helpers, ACT_365, [], [], ql.LogLinear(), accuracy)
    return ql.YieldTermStructureHandle(curve)


OIS = bootstrap([ql.OISRateHelper(2, *it, ql.Estr(), paymentLag=1) for it in quoted("ois")])
(_, DEPOSIT), *SWAPS = quoted("irs")
FIXED_LEG = (
    TARGET,
    ql.Annual,
    RULE,
    BOND_BASIS,
    ql.Euribor6M(),
    ql.QuoteHandle(),
    ql.Period(0, ql.Days),
)
EURIBOR = ql.Euribor6M(
    bootstrap(
        [ql.DepositRateHelper(DEPOSIT, ql.Euribor6M())]
        + [ql.SwapRateHelper(quote, tenor, *FIXED_LEG, OIS) for tenor, quote in SWAPS]
    )
)
ESTR = ql.Estr(OIS)


def swap(index, side, notional, rate, start, end):
    def dates(tenor):
        backward = ql.DateGeneration.Backward
        return ql.Schedule(start, end, ql.Period(tenor), TARGET, RULE, RULE, backward, False)

    head = (ql.Swap.Payer if side == "pay" else ql.Swap.Receiver, notional, dates("1Y"), rate)
    if index == "ESTR":
        made = ql.OvernightIndexedSwap(*head, ACT_360, ESTR, 0, 1)
    else:
        made = ql.VanillaSwap(*head, BOND_BASIS, dates("6M"), EURIBOR, 0, ACT_360)
    made.setPricingEngine(ql.DiscountingSwapEngine(OIS))
    return made


def with_risk(price, quotes, bump):
    greeks = {}
    for name, quote in quotes.items():
        level, prices = quote.value(), []
        for move in (bump, -bump):
            quote.setValue(level + move)
            prices.append(price())
        quote.setValue(level)
        greeks[name] = (prices[0] - prices[1]) / (2 * bump)
    return {"value": price(), "greeks": greeks}


def book():
    for row in rows("fixings.csv"):
        for name, index in (("ESTR", ESTR), ("EURIBOR 6M", EURIBOR)):
            if row[name]:
                index.addFixing(date(row["date"]), float(row[name]))
    swaps = {
        it["id"]: swap(
            it["index"],
            it["side"],
            float(it["notional"]),
            float(it["rate"]),
            date(it["start"]),
            date(it["end"]),
        )
        for it in rows("swaps.csv")
    }
    total = with_risk(lambda: sum(it.NPV() for it in swaps.values()), QUOTES, 1e-6)
    return {"total": total, **{f"value[{name}]": {"value": it.NPV()} for name, it in swaps.items()}}


def vol_at(expiry, tenor):
    grid = np.reshape([quote.value() for quote in VOLS.values()], (6, 4))
    return np.interp(
        expiry, [1, 2, 3, 5, 7, 10], [np.interp(tenor, [1, 2, 5, 10], row) for row in grid]
    )


def bermudan():
    """Gaussian1d's integration on a grid, with each vol found in turn by Brent's method."""
    starts, end = [ql.Date(15, 3, year) for year in range(2028, 2034)], ql.Date(15, 3, 2034)
    expiries = [TARGET.advance(start, -2, ql.Days) for start in starts]
    swaps = [swap("EURIBOR 6M", "pay", 100, 0.03, start, end) for start in starts]
    vols = [ql.SimpleQuote(0.007) for _ in starts]
    reversion = [ql.QuoteHandle(ql.SimpleQuote(0.03))]
    model = ql.Gsr(OIS, expiries[:-1], list(map(ql.QuoteHandle, vols)), reversion, 8)
    engine = ql.Gaussian1dSwaptionEngine(model, 128, 7, True, False, OIS)
    for start, expiry, underlying, vol in zip(starts, expiries, swaps, vols):
        time = ACT_365.yearFraction(TODAY, expiry)
        deviation = vol_at(time, BOND_BASIS.yearFraction(start, end)) * time**0.5
        annuity = abs(underlying.fixedLegBPS()) * 1e4
        quote = annuity * ql.bachelierBlackFormula(
            ql.Option.Call, 0.03, underlying.fairRate(), deviation
        )
        european = ql.Swaption(underlying, ql.EuropeanExercise(expiry))
        european.setPricingEngine(engine)

        def gap(level, vol=vol, european=european, quote=quote):
            vol.setValue(level)
            return european.NPV() - quote

        vol.setValue(ql.Brent().solve(gap, 1e-12, 0.007, 0.002, 0.02))
    option = ql.Swaption(swaps[0], ql.BermudanExercise(expiries))
    option.setPricingEngine(engine)
    return option.NPV()


if __name__ == "__main__":
    figures = {
        "swap_book": book(),
        "bermudan_swaption": {"price": with_risk(bermudan, QUOTES | VOLS, 5e-5)},
    }
    Path(__file__).with_name("expected.json").write_text(json.dumps(figures, indent=1) + "\n")
