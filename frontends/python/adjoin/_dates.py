"""Dates, day counts, calendars and schedules, with the conventions of docs/dates.md.

A date is a `datetime.date`, a timestamp, text such as "2027-03-15", or a `Date` that moves with a
date input. A tenor is text such as "3M". Functions of single dates work on arrays of them too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from datetime import date, timedelta
from typing import Any

import numpy as np

from ._arrays import elementwise
from ._data import date_of, day_of, is_number, objects
from ._labelled import with_labels
from ._labels import labels_of
from ._library import Pointer, call, encode, ffi, lib
from ._values import Recorded, from_c, located
from .errors import InvalidError

Calendar = str | Iterable[Any]


def _to_c(x: object) -> Pointer:
    return x._in_c() if isinstance(x, Date) else (ffi.NULL, day_of(x), 0)


def _from_c(made: Pointer) -> Date | date:
    return Date(made) if made.tape else date_of(made.day)


def _over(function: Callable[..., Any], *operands: object) -> Any:
    return elementwise(function, *(with_labels(objects(x), labels_of(x)) for x in operands))


def _made(c_type: str, function: Pointer, *arguments: object) -> Any:
    """What a function gives through its last argument before the error."""
    made = ffi.new(f"{c_type} *")
    call(function, *arguments, made)
    return made[0]


def _new_date(function: Pointer, start: object, *arguments: object) -> Date | date:
    return _from_c(_made("aj_date", function, _to_c(start), *arguments))


def _tenor(tenor: str, sign: int = 1) -> Pointer:
    if not isinstance(tenor, str):
        raise TypeError(f'a tenor is text such as "3M", not {tenor!r}')
    sign *= -1 if tenor.startswith("-") else 1
    parts = _made("aj_tenor", lib.aj_tenor_parse, encode(tenor.removeprefix("-")))
    return [sign * count for count in (parts.years, parts.months, parts.weeks, parts.days)]


def _days(count: Any) -> int:
    count = count / timedelta(1) if isinstance(count, timedelta) else count
    if not is_number(count) or not abs(count) < 2**63 or count != int(count):
        raise InvalidError(f"a date moves by whole days, not by {count!r}")
    return int(count)


def _add(start: object, step: object, sign: int = 1) -> Date | date:
    if isinstance(step, str):
        return _new_date(lib.aj_add_tenor, start, _tenor(step, sign))
    return _new_date(lib.aj_add_days, start, sign * _days(step))


def _days_between(start: object, end: object) -> Any:
    return from_c(located(lib.aj_days, _to_c(start), _to_c(end)))


def _is_tenor(x: object) -> bool:
    return isinstance(x, str) and x[-1:].isalpha()


def _years_between(start: object, end: object, day_count: int) -> Any:
    end = _add(start, end) if _is_tenor(end) else end
    return from_c(located(lib.aj_years, _to_c(start), _to_c(end), day_count))


def _is_step(x: object) -> bool:
    return _is_tenor(x) or isinstance(x, timedelta) or is_number(x)


def _subtract(a: object, b: object) -> Any:
    return _add(a, b, -1) if _is_step(b) else _days_between(b, a)


def _is_before(a: object, b: object) -> bool:
    return bool(lib.aj_date_before(_to_c(a), _to_c(b)))


def _is_same(a: Date, b: object) -> bool:
    return isinstance(b, Date | date | np.datetime64) and lib.aj_date_equal(_to_c(a), _to_c(b))


def _operator(function: Callable[[Any, Any], Any]) -> Any:
    return lambda self, other: _over(function, self, other)


class Date(Recorded):
    """A date that moves with a date input, whose Greek is then theta.

    Add days or a tenor to it, or subtract a date for the days between. A comparison is decided
    while recording, and a run on a day that would change it is refused.
    """

    __slots__ = ()
    __array_ufunc__ = None
    __pandas_priority__ = 5000

    def __init__(self, c_date: Pointer) -> None:
        super().__init__("aj_date", c_date)

    def __str__(self) -> str:
        return str(date_of(self._c.day))

    def __repr__(self) -> str:
        return f"<adjoin.Date, {self} as recorded>"

    def date(self) -> Any:
        """The `datetime.date`, as for a label. The tape then holds for this day alone."""
        return date_of(lib.aj_date_day(self._in_c()))

    def __hash__(self) -> int:
        return hash(self.date())

    __add__ = __radd__ = _operator(_add)
    __sub__, __rsub__ = _operator(_subtract), _operator(_days_between)
    __lt__ = _operator(_is_before)
    __gt__ = _operator(lambda a, b: _is_before(b, a))
    __le__ = _operator(lambda a, b: not _is_before(b, a))
    __ge__ = _operator(lambda a, b: not _is_before(a, b))
    __eq__ = _operator(_is_same)
    __ne__ = _operator(lambda a, b: not _is_same(a, b))


def _calendar(calendar: Calendar) -> Pointer:
    if isinstance(calendar, str):
        return call(lib.aj_calendar_named, encode(calendar))
    holidays = [_to_c(holiday) for holiday in calendar]
    return call(lib.aj_calendar_new, holidays, len(holidays), free=lib.aj_calendar_free)


def _rule(rule: str) -> Any:
    return _made("aj_roll_rule", lib.aj_roll_rule_named, encode(rule))


def _listed(function: Pointer, *arguments: object) -> list[Any]:
    with ffi.gc(ffi.new("aj_dates *"), lib.aj_dates_free) as dates:
        call(function, *arguments, dates)
        return [_from_c(dates.items[i]) for i in range(dates.count)]


def add_tenor(start: Any, tenor: Any) -> Any:
    """Months first, held to the month's last day if need be, and then days. "-3M" goes back."""
    return _over(_add, start, tenor)


def days(start: Any, end: Any) -> Any:
    """`end` less `start`, as a number."""
    return _over(_days_between, start, end)


def years(start: Any, end: Any = None, day_count: str = "ACT/365F") -> Any:
    """The year fraction to a date or over a tenor. With no `end`, the length of a tenor.

    The other day counts are "ACT/360", "30/360", "30E/360" and "ACT/ACT".
    """
    if end is None:
        return _over(lambda tenor: lib.aj_tenor_years(_tenor(tenor)), start)
    basis = _made("aj_day_count", lib.aj_day_count_named, encode(day_count))
    return _over(lambda a, b: _years_between(a, b, basis), start, end)


def is_business_day(day: Any, calendar: Calendar) -> Any:
    """A calendar is "TARGET", "UK", "US", "NYSE", "SOFR", "weekends", or a list of holidays."""
    held = _calendar(calendar)
    return _over(lambda one: lib.aj_is_business_day(_to_c(one), held), day)


def adjust(day: Any, calendar: Calendar, rule: str = "modified following") -> Any:
    """The other rules are "following", "preceding" and "none"."""
    held, roll = _calendar(calendar), _rule(rule)
    return _over(lambda one: _new_date(lib.aj_adjust, one, held, roll), day)


def add_business_days(day: Any, count: Any, calendar: Calendar) -> Any:
    held = _calendar(calendar)
    return _over(
        lambda one, n: _new_date(lib.aj_add_business_days, one, _days(n), held), day, count
    )


def business_days(start: Any, end: Any, calendar: Calendar) -> list[Any]:
    """Those after `start`, up to and including `end`."""
    return _listed(lib.aj_business_days, _to_c(start), _to_c(end), _calendar(calendar))


def schedule(
    first: Any,
    last: Any,
    tenor: str,
    calendar: Calendar | None = None,
    rule: str = "modified following",
    *,
    forward: bool = False,
    end_of_month: bool = False,
) -> list[Any]:
    """Both ends included, counted back from `last` unless `forward`, with no date twice.

    With no calendar, nothing is adjusted.
    """
    held = ffi.NULL if calendar is None else _calendar(calendar)
    flags = (lib.AJ_FORWARD if forward else 0) | (lib.AJ_END_OF_MONTH if end_of_month else 0)
    ends = _to_c(first), _to_c(last)
    return _listed(lib.aj_schedule_dates, *ends, _tenor(tenor), held, _rule(rule), flags)
