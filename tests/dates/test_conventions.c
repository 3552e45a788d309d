/* Calendars, day counts, business-day rules and schedules against QuantLib's, from 2000 to 2050. */
#include "tests/dates/dates.h"

#include <time.h>

struct holidays {
    const char *calendar;
    int year, closed[16]; /* weekdays, as 1225 */
};
struct day_counts {
    const char *name;
    double basis;
    uint32_t checksum;
};
struct tenors {
    const char *tenor;
    uint32_t checksum;
};
struct adjustments {
    const char *calendar, *rule;
    uint32_t checksum;
};
struct lags {
    const char *calendar;
    int days;
    uint32_t checksum;
};
struct schedules {
    const char *calendar, *rule, *tenor;
    unsigned flags;
    uint32_t checksum;
};

#include "tests/dates/reference.inc"

enum { FIRST = 10957, END = 29585 }; /* 2000-01-01 and 2051-01-01 */

static uint32_t fold(uint32_t checksum, int32_t number) {
    return checksum * 1000003 + (uint32_t)number;
}

static aj_roll_rule rule_of(const char *name) {
    aj_roll_rule rule;
    assert_that(aj_roll_rule_named(name, &rule, NULL));
    return rule;
}

/* By the C library. */
static struct tm fields_of(int32_t day) {
    struct tm fields;
    gmtime_r(&(time_t){(time_t)day * 86400 + 43200}, &fields);
    fields.tm_year += 1900;
    fields.tm_mon += 1;
    return fields;
}

TEST(every_day_of_three_centuries_has_its_name) {
    int32_t last = date_of("2199-12-31").day;
    for (int32_t day = date_of("1900-01-01").day; day <= last; day++) {
        struct tm want = fields_of(day);
        aj_date made;
        assert_that(aj_date_make(want.tm_year, want.tm_mon, want.tm_mday, &made, NULL));
        assert_int_equal(made.day, day);
        assert_int_equal(date_of(aj_date_format(made).text).day, day);
    }
}

static bool is_open_by_reference(const char *calendar, int32_t day) {
    struct tm fields = fields_of(day);
    for (const struct holidays *row = HOLIDAYS; row < HOLIDAYS + AJ_COUNT(HOLIDAYS); row++)
        if (row->year == fields.tm_year && strcmp(row->calendar, calendar) == 0)
            for (const int *closed = row->closed; *closed; closed++)
                if (*closed == 100 * fields.tm_mon + fields.tm_mday)
                    return false;
    return fields.tm_wday != 0 && fields.tm_wday != 6;
}

TEST(the_calendars_are_open_on_the_same_days) {
    static const char *const names[] = {"TARGET", "UK", "US", "NYSE", "SOFR", "weekends"};
    for (size_t c = 0; c < AJ_COUNT(names); c++) {
        const aj_calendar *calendar = calendar_of(names[c]);
        aj_dates days;
        assert_that(aj_business_days(aj_fixed_date(FIRST - 1), aj_fixed_date(END - 1), calendar,
                                     &days, NULL));
        size_t listed = 0;
        for (int32_t day = FIRST; day < END; day++) {
            bool is_open = is_open_by_reference(names[c], day);
            if (aj_is_business_day(aj_fixed_date(day), calendar) != is_open)
                fail_here("%s differs on %s", names[c], aj_date_format(aj_fixed_date(day)).text);
            assert_that(!is_open || (listed < days.count && days.items[listed++].day == day));
        }
        assert_int_equal(listed, days.count);
        aj_dates_free(&days);
    }
}

TEST(day_counts) {
    for (size_t i = 0; i < AJ_COUNT(DAY_COUNTS); i++) {
        const struct day_counts *row = &DAY_COUNTS[i];
        aj_day_count day_count;
        assert_that(aj_day_count_named(row->name, &day_count, NULL));
        uint32_t checksum = 0;
        for (int32_t day = FIRST; day < END; day++)
            for (size_t p = 0; p < AJ_COUNT(PERIODS); p++) {
                aj_date from = aj_fixed_date(day), to = aj_fixed_date(day + PERIODS[p]);
                double years = aj_years(from, to, day_count).number;
                double count = round(years * row->basis);
                assert_that(years == count / row->basis);
                checksum = fold(checksum, (int32_t)count);
            }
        if (checksum != row->checksum)
            fail_here("%s differs", row->name);
    }
}

TEST(tenors) {
    for (size_t i = 0; i < AJ_COUNT(TENORS); i++) {
        uint32_t checksum = 0;
        for (int32_t day = FIRST; day < END; day++)
            checksum = fold(checksum, plus(aj_fixed_date(day), TENORS[i].tenor).day);
        if (checksum != TENORS[i].checksum)
            fail_here("adding %s differs", TENORS[i].tenor);
    }
}

TEST(business_day_rules) {
    for (size_t i = 0; i < AJ_COUNT(ADJUSTMENTS); i++) {
        const struct adjustments *row = &ADJUSTMENTS[i];
        const aj_calendar *calendar = calendar_of(row->calendar);
        aj_roll_rule rule = rule_of(row->rule);
        uint32_t checksum = 0;
        for (int32_t day = FIRST; day < END; day++) {
            aj_date date;
            assert_that(aj_adjust(aj_fixed_date(day), calendar, rule, &date, NULL));
            checksum = fold(checksum, date.day);
        }
        if (checksum != row->checksum)
            fail_here("%s differs in %s", row->rule, row->calendar);
    }
}

TEST(lags_in_business_days) {
    for (size_t i = 0; i < AJ_COUNT(LAGS); i++) {
        const aj_calendar *calendar = calendar_of(LAGS[i].calendar);
        uint32_t checksum = 0;
        for (int32_t day = FIRST; day < END; day++) {
            aj_date date;
            assert_that(
                aj_add_business_days(aj_fixed_date(day), LAGS[i].days, calendar, &date, NULL));
            checksum = fold(checksum, date.day);
        }
        if (checksum != LAGS[i].checksum)
            fail_here("a lag of %d differs in %s", LAGS[i].days, LAGS[i].calendar);
    }
}

static aj_date end_of_month(aj_date date) {
    while (fields_of(date.day + 1).tm_mday != 1)
        date.day++;
    return date;
}

static uint32_t fold_schedule(uint32_t checksum, const struct schedules *row, int n) {
    aj_date first = aj_fixed_date(FIRST + 29 * n);
    aj_date last = aj_fixed_date(plus(first, "2Y").day + n % 5 * (n % 23));
    if (row->flags & AJ_END_OF_MONTH) {
        first = end_of_month(first);
        last = end_of_month(last);
    }
    aj_dates dates;
    assert_that(aj_schedule_dates(first, last, tenor_of(row->tenor), calendar_of(row->calendar),
                                  rule_of(row->rule), row->flags, &dates, NULL));
    for (size_t d = 0; d < dates.count; d++)
        checksum = fold(checksum, dates.items[d].day);
    aj_dates_free(&dates);
    return checksum;
}

TEST(schedules) {
    for (size_t i = 0; i < AJ_COUNT(SCHEDULES); i++) {
        const struct schedules *row = &SCHEDULES[i];
        uint32_t checksum = 0;
        for (int n = 0; FIRST + 29 * n < END; n++)
            checksum = fold_schedule(checksum, row, n);
        if (checksum != row->checksum)
            fail_here("schedules of %s with flags %u differ in %s, %s", row->tenor, row->flags,
                      row->calendar, row->rule);
    }
}

TEST(a_calendar_of_ones_own_closes_weekends_too) {
    aj_date holidays[] = {date_of("2027-03-22"), date_of("2027-03-19"), date_of("2027-03-19")};
    const aj_calendar *calendar = aj_calendar_new(holidays, AJ_COUNT(holidays), NULL);
    aj_date date;
    assert_that(aj_adjust(holidays[1], calendar, AJ_FOLLOWING, &date, NULL));
    assert_date(date, "2027-03-23");
    assert_that(aj_add_business_days(date, -1, calendar, &date, NULL));
    assert_date(date, "2027-03-18");
    aj_calendar_free(calendar);
}

TEST(tenors_keep_their_spelling) {
    static const char *const texts[] = {"0D", "5D", "2W", "12M", "1Y", "1Y6M", "1Y2M3W4D"};
    for (size_t i = 0; i < AJ_COUNT(texts); i++)
        assert_string_equal(aj_tenor_format(tenor_of(texts[i])).text, texts[i]);
    assert_exactly(aj_tenor_years(tenor_of("1Y6M")), 1.5);
    assert_exactly(aj_tenor_years(tenor_of("73D")), 0.2);
    assert_date(plus(date_of("2027-01-31"), "1M1D"), "2027-03-01");
}

#define assert_refused(call, cause)                                                                \
    (assert_that(!(call) && error.status == AJ_INVALID), assert_mentions(error.message, cause))

TEST(what_is_no_date_or_tenor_is_refused) {
    static const char *const dates[] = {"2027-02-29", "2100-02-29", "2027-13-01",  "2027-3-15",
                                        "1899-12-31", "2200-01-01", "2027-03-15T", "20270315"};
    static const char *const tenors[] = {"M", "3", "3m", "6M1Y", "-3M", "1.5Y", "40000D"};
    aj_error error;
    for (size_t i = 0; i < AJ_COUNT(dates); i++)
        assert_refused(aj_date_parse(dates[i], &(aj_date){0}, &error), dates[i]);
    for (size_t i = 0; i < AJ_COUNT(tenors); i++)
        assert_refused(aj_tenor_parse(tenors[i], &(aj_tenor){0}, &error), tenors[i]);
    assert_refused(aj_calendar_named("London", &error), "\"UK\"");
    assert_refused(aj_day_count_named("ACT/365", &(aj_day_count){0}, &error), "\"ACT/365F\"");
    assert_refused(aj_roll_rule_named("next", &(aj_roll_rule){0}, &error), "\"following\"");
}

TEST(arithmetic_stays_within_the_years_allowed) {
    aj_error error;
    aj_date start = date_of("2027-03-15"), end = date_of("2028-03-15"), date;
    const aj_calendar *weekends = calendar_of("weekends");
    assert_refused(aj_add_days(start, INT64_MAX, &date, &error), "1900 to 2199");
    assert_refused(aj_add_tenor(start, tenor_of("32767Y"), &date, &error), "1900 to 2199");
    assert_refused(aj_add_business_days(start, INT64_MIN, weekends, &date, &error), "1900 to 2199");
    aj_dates dates;
    assert_refused(aj_schedule_dates(end, start, tenor_of("1M"), NULL, 0, 0, &dates, &error),
                   "before it starts");
    assert_refused(aj_schedule_dates(start, end, tenor_of("0D"), NULL, 0, 0, &dates, &error),
                   "positive tenor");
    assert_refused(
        aj_schedule_dates(start, end, tenor_of("2W"), NULL, 0, AJ_END_OF_MONTH, &dates, &error),
        "whole months");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_day_of_three_centuries_has_its_name),
        cmocka_unit_test(the_calendars_are_open_on_the_same_days),
        cmocka_unit_test(day_counts),
        cmocka_unit_test(tenors),
        cmocka_unit_test(business_day_rules),
        cmocka_unit_test(lags_in_business_days),
        cmocka_unit_test(schedules),
        cmocka_unit_test(a_calendar_of_ones_own_closes_weekends_too),
        cmocka_unit_test(tenors_keep_their_spelling),
        cmocka_unit_test(what_is_no_date_or_tenor_is_refused),
        cmocka_unit_test(arithmetic_stays_within_the_years_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
