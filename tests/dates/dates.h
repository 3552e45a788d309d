/* Dates and conventions from their text. Each fails the test if it is refused. */
#ifndef AJ_TESTS_DATES_DATES_H
#define AJ_TESTS_DATES_DATES_H

#include "tests/support/testing.h"

static inline aj_date date_of(const char *text) {
    aj_error error;
    aj_date date;
    assert_succeeds(aj_date_parse(text, &date, &error), error);
    return date;
}

static inline aj_tenor tenor_of(const char *text) {
    aj_error error;
    aj_tenor tenor;
    assert_succeeds(aj_tenor_parse(text, &tenor, &error), error);
    return tenor;
}

static inline const aj_calendar *calendar_of(const char *name) {
    aj_error error;
    const aj_calendar *calendar = aj_calendar_named(name, &error);
    assert_succeeds(calendar, error);
    return calendar;
}

static inline aj_date plus(aj_date date, const char *tenor) {
    aj_error error;
    assert_succeeds(aj_add_tenor(date, tenor_of(tenor), &date, &error), error);
    return date;
}

#define assert_date(date, want) assert_string_equal(aj_date_format(date).text, want)

#endif
