"""Writes reference.inc from QuantLib's Python package, which nothing else here needs.

Holidays are listed. Each other convention is tried on every day from 2000 to 2050, and the whole
numbers that it gives are folded into one checksum. test_conventions.c makes the same sweeps.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

import QuantLib as ql

EPOCH = ql.Date(1, 1, 1970)
DAYS = [EPOCH + n for n in range(ql.Date(1, 1, 2000) - EPOCH, ql.Date(1, 1, 2051) - EPOCH)]
CALENDARS = {
    "TARGET": ql.TARGET(),
    "UK": ql.UnitedKingdom(ql.UnitedKingdom.Settlement),
    "US": ql.UnitedStates(ql.UnitedStates.Settlement),
    "NYSE": ql.UnitedStates(ql.UnitedStates.NYSE),
    "SOFR": ql.UnitedStates(ql.UnitedStates.SOFR),
    "weekends": ql.WeekendsOnly(),
}
RULES = {
    "modified following": ql.ModifiedFollowing,
    "following": ql.Following,
    "preceding": ql.Preceding,
    "none": ql.Unadjusted,
}
# Each with the basis that makes its year fractions whole.
DAY_COUNTS = {
    "ACT/365F": (ql.Actual365Fixed(), 365),
    "ACT/360": (ql.Actual360(), 360),
    "30/360": (ql.Thirty360(ql.Thirty360.BondBasis), 360),
    "30E/360": (ql.Thirty360(ql.Thirty360.European), 360),
    "ACT/ACT": (ql.ActualActual(ql.ActualActual.ISDA), 365 * 366),
}
PERIODS = [-400, -31, 0, 1, 28, 29, 30, 31, 59, 61, 92, 184, 365, 366, 3653]
LAGS = [-3, -1, 0, 1, 2, 10]
TENORS = ["5D", "2W", "1M", "3M", "6M", "1Y", "18M", "4Y"]
FORWARD, END_OF_MONTH = 1, 2


def checksum(numbers: Iterable[int]) -> str:
    total = 0
    for number in numbers:
        total = (total * 1000003 + number) % 2**32
    return f"0x{total:08x}"


def of_dates(dates: Iterable[ql.Date]) -> str:
    return checksum(date - EPOCH for date in dates)


def holidays() -> Iterator[str]:
    for (name, calendar), year in product(CALENDARS.items(), range(2000, 2051)):
        closed = calendar.holidayList(ql.Date(1, 1, year), ql.Date(31, 12, year))
        if listed := ", ".join(str(100 * day.month() + day.dayOfMonth()) for day in closed):
            yield f'"{name}", {year}, {{{listed}}}'


def day_counts() -> Iterator[str]:
    for name, (counter, basis) in DAY_COUNTS.items():
        fractions = (counter.yearFraction(day, day + n) for day, n in product(DAYS, PERIODS))
        yield f'"{name}", {basis}, {checksum(round(basis * it) for it in fractions)}'


def tenors() -> Iterator[str]:
    for tenor in TENORS:
        yield f'"{tenor}", {of_dates(day + ql.Period(tenor) for day in DAYS)}'


def adjustments() -> Iterator[str]:
    for (name, calendar), (rule, convention) in product(CALENDARS.items(), RULES.items()):
        yield f'"{name}", "{rule}", {of_dates(calendar.adjust(day, convention) for day in DAYS)}'


def lags() -> Iterator[str]:
    for (name, calendar), lag in product(CALENDARS.items(), LAGS):
        yield f'"{name}", {lag}, {of_dates(calendar.advance(day, lag, ql.Days) for day in DAYS)}'


def schedules_of(name: str, rule: str, tenor: str, flags: int) -> Iterator[ql.Date]:
    """From every 29th day, with lengths that give whole periods and stubs of every size."""
    way = ql.DateGeneration.Forward if flags & FORWARD else ql.DateGeneration.Backward
    for n, first in enumerate(DAYS[::29]):
        last = first + ql.Period(2, ql.Years) + n % 5 * (n % 23)
        if flags & END_OF_MONTH:
            first, last = ql.Date.endOfMonth(first), ql.Date.endOfMonth(last)
        rules = RULES[rule], RULES[rule], way, bool(flags & END_OF_MONTH)
        dates = ql.Schedule(first, last, ql.Period(tenor), CALENDARS[name], *rules)
        yield from dict.fromkeys(dates)


def schedules() -> Iterator[str]:
    kinds = [("2W", 0), ("1M", 0), ("3M", FORWARD), ("6M", END_OF_MONTH), ("1Y", 0)]
    kinds += [("1M", FORWARD | END_OF_MONTH)]
    conventions = [*product(CALENDARS, ["modified following"]), *product(["UK"], list(RULES)[1:])]
    for (name, rule), (tenor, flags) in product(conventions, kinds):
        total = of_dates(schedules_of(name, rule, tenor, flags))
        yield f'"{name}", "{rule}", "{tenor}", {flags}, {total}'


def main() -> None:
    lines = [f"/* Made by reference.py, from QuantLib {ql.__version__}. */"]
    lines += [f"static const int PERIODS[] = {{{', '.join(map(str, PERIODS))}}};"]
    for table in (holidays, day_counts, tenors, adjustments, lags, schedules):
        lines += [f"static const struct {table.__name__} {table.__name__.upper()}[] = {{"]
        lines += [*(f"    {{{row}}}," for row in table()), "};"]
    Path(__file__).with_name("reference.inc").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
