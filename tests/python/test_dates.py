"""Dates. tests/dates holds the conventions to QuantLib's; the figures here are from it too."""

import pickle
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import adjoin as aj

TODAY, EXPIRY = date(2026, 12, 28), date(2027, 12, 28)
SPELLINGS = [
    TODAY,
    "2026-12-28",
    datetime(2026, 12, 28, 17, 30),
    pd.Timestamp("2026-12-28"),
    pd.Timestamp("2026-12-28 23:00", tz="America/New_York"),
    np.datetime64("2026-12-28T12:00:00.000000000"),
]


def call(today):
    assert today < EXPIRY
    time = aj.years(today, EXPIRY)
    return aj.black(100, 100, aj.forward_vol(0, time, [1, 2], [0.2, 0.3]), time)


@pytest.fixture(scope="module")
def kernel():
    return aj.record(call, {"today": TODAY}).compile()


def black(days):
    return 100 * (2 * norm.cdf(0.1 * np.sqrt(days / 365)) - 1)


@pytest.mark.parametrize("today", SPELLINGS)
def test_theta_looks_forward_from_any_kind_of_date(today):
    result = aj.record(call, {"today": today}).compile().run()
    assert result.inputs == {"today": TODAY}
    assert result.greeks["today"].value == pytest.approx(-10 * norm.pdf(0.1) / 365, 1e-7)


def test_a_run_takes_other_days_until_a_decision_would_change(kernel, tmp_path):
    kernel.tape.save(tmp_path / "call.tape")
    for same in (
        kernel,
        pickle.loads(pickle.dumps(kernel)),
        aj.load(tmp_path / "call.tape").compile(),
    ):
        for inputs in {"today": date(2027, 1, 4)}, {"today": "2027-01-04"}, {"today+": 7}:
            assert same.run(inputs=inputs).value == pytest.approx(black(358))
        with pytest.raises(aj.InvalidError, match="record again for 2027-12-28"):
            same.run(inputs={"today": EXPIRY})
    assert aj.load(tmp_path / "call.tape", {"today+": 1}).inputs["today"] == date(2026, 12, 29)


def test_scenarios_and_ladders_of_dates(kernel):
    days = [TODAY + timedelta(n) for n in (0, 7, 14)]
    frame = pd.DataFrame({"today": pd.to_datetime(days)})
    for options in {"scenarios": frame}, {"ladder": ("today", days[0], days[2], 3)}:
        result = kernel.run(**options)
        assert [s.value for s in result.scenarios] == pytest.approx(
            black(np.array([365, 358, 351]))
        )
        assert list(result.to_frame().query("greek == ''")["today"]) == [TODAY, *days]
    assert result.grid().value[days[1]] == pytest.approx(black(358))


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"today": 20815}, "'today' must be a date"),
        ({"today": pd.NaT}, "'today' must be a date"),
        ({"today": "28/12/2026"}, "not a date such as"),
        ({"today": date(1800, 1, 1)}, "1900 to 2199"),
        ({"today+": 0.5}, "whole days"),
        ({"today*": 2}, "whole days"),
    ],
)
def test_what_is_no_day_is_refused(kernel, inputs, message):
    with pytest.raises(aj.InvalidError, match=message):
        kernel.run(inputs=inputs)


def test_a_date_is_no_number():
    with pytest.raises(aj.InvalidError, match="must be a number"):
        aj.record(lambda x: x, {"x": 1}).compile().run(inputs={"x": TODAY})
    with pytest.raises(aj.InvalidError, match="must be a number"):
        aj.record(lambda x: 1, {"x": np.array([TODAY], "datetime64[ns]")})


@pytest.mark.parametrize("other", [EXPIRY, pd.Timestamp(EXPIRY), np.datetime64(EXPIRY)])
def test_operators_of_a_moving_date(other):
    def days(today):
        assert other > today and other >= today and today != other and not other <= today
        assert today + "1Y" - 1 < other and today != "text"
        moved = [today + 2, 2 + today, today + timedelta(2), today - "1W", today + "1M"]
        return {"ahead": [other - it for it in moved], "since": today - other}

    result = aj.record(days, {"today": TODAY}).compile().run(inputs={"today": date(2026, 12, 27)})
    assert result["ahead"].value.tolist() == [364, 364, 364, 373, 335]
    assert (result["since"].value, result["since"].greeks["today"].value) == (-366, 1)


def test_looking_a_moving_date_up_fixes_it():
    fixings = {TODAY: 101.0}
    for read in (lambda today: fixings[today]), lambda today: pd.Series(fixings)[today.date()]:
        kernel = aj.record(read, {"today": TODAY}).compile()
        assert kernel.run().value == 101
        with pytest.raises(aj.InvalidError, match="record again"):
            kernel.run(inputs={"today+": 1})


def test_a_moving_date_does_not_outlive_its_recording():
    kept = []
    aj.record(lambda today: kept.append(today) or 1, {"today": TODAY})
    with pytest.raises(aj.InvalidError, match="another recording"):
        kept[0] + 1


def test_day_counts_over_arrays():
    start = pd.Series(pd.to_datetime(["2003-11-01", "2008-02-29"]), ["a", "b"])
    end = pd.Series(pd.to_datetime(["2008-03-31", "2004-05-01"]), ["b", "a"])
    assert aj.years(start, end, "ACT/ACT").to_dict() == pytest.approx(
        {"a": 0.49772438056740775, "b": 0.0846994535519126}
    )
    assert aj.years(start.to_numpy(), ["2004-05-01", "2008-03-31"], "30/360")[1] == 32 / 360
    assert aj.years(["6M", "2Y", "73D"]).tolist() == [0.5, 2, 0.2]
    assert (aj.years(TODAY, "1Y"), aj.days(TODAY, EXPIRY)) == (1, 365)


def test_calendars_and_schedules():
    assert aj.add_tenor(date(2024, 1, 31), ["1M", "-2M"]).tolist() == [
        date(2024, 2, 29),
        date(2023, 11, 30),
    ]
    assert aj.adjust("2024-03-29", "TARGET") == date(2024, 3, 28)
    own = pd.to_datetime(["2027-03-15", "2027-03-16"])
    assert aj.adjust("2027-03-15", own, "following") == date(2027, 3, 17)
    assert aj.add_business_days("2026-12-23", 2, "UK") == date(2026, 12, 29)
    assert aj.is_business_day(["2025-01-09", "2025-01-10"], "NYSE").tolist() == [False, True]
    assert len(aj.business_days("2025-12-31", "2027-12-31", "US")) == 499
    dates = aj.schedule("2025-01-15", "2027-03-20", "6M", "TARGET")
    assert aj.days("2000-01-01", dates).tolist() == [9146, 9210, 9396, 9575, 9760, 9942]
    ends = aj.schedule("2027-02-28", "2027-05-10", "1M", forward=True, end_of_month=True)
    assert [it.day for it in ends] == [28, 31, 30, 10]
    with pytest.raises(aj.InvalidError, match='"TARGET"'):
        aj.adjust(TODAY, "Frankfurt")


def test_consts_of_every_kind_are_noted(tmp_path):
    consts = {
        "kind": "put",
        "expiry": EXPIRY,
        "tenor": "18M",
        "fixings": {TODAY: 1.5, EXPIRY: None},
    }
    aj.record(lambda x, **_: x, {"x": 1}, consts).save(tmp_path / "t.tape")
    kept = aj.load(tmp_path / "t.tape").consts
    fixings = kept.pop("fixings")
    assert kept == {"kind": "put", "expiry": EXPIRY, "tenor": "18M"}
    assert fixings[TODAY] == 1.5 and np.isnan(fixings[EXPIRY])
    with pytest.raises(aj.InvalidError, match="'kind' cannot change"):
        aj.load(tmp_path / "t.tape", {"kind": "call"})
