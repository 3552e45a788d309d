/* Dates, tenors, day counts, calendars and schedules. docs/dates.md has the conventions.
 *
 * A date is fixed, or it moves with a date input such as today. Its day is always known while
 * recording, so decisions on it are taken then. A run with a value of that input that would change
 * one is refused. */
#ifndef ADJOIN_DATES_H
#define ADJOIN_DATES_H

#include <adjoin/record.h>

typedef struct aj_date {
    aj_tape *tape;  /* NULL for a fixed date */
    int32_t day;    /* since 1970-01-01, as recorded */
    uint32_t input; /* the number of the date input that it moves with, day for day */
} aj_date;

static inline aj_date aj_fixed_date(int32_t day) {
    aj_date date = {NULL, day, 0};
    return date;
}

/* It keeps its spelling, so 12M and 1Y are two names of one length. */
typedef struct aj_tenor {
    int16_t years, months, weeks, days;
} aj_tenor;

/* ---- Text ---- */

typedef struct aj_date_text {
    char text[32];
} aj_date_text;

/* The years run from 1900 to 2199. */
AJ_API bool aj_date_make(int year, int month, int day, aj_date *date, aj_error *error);
/* Exactly "2027-03-15", and "5D", "2W", "3M", "1Y" or "1Y6M". */
AJ_API bool aj_date_parse(const char *text, aj_date *date, aj_error *error);
AJ_API bool aj_tenor_parse(const char *text, aj_tenor *tenor, aj_error *error);
AJ_API aj_date_text aj_date_format(aj_date date);
AJ_API aj_date_text aj_tenor_format(aj_tenor tenor);

/* ---- Date inputs ---- */

/* Its value in bindings and results is its day. Its Greek is per day, as the date moves forward. */
AJ_API aj_date aj_date_input(aj_tape *tape, const char *name, aj_date value);
AJ_API bool aj_tape_input_is_date(const aj_tape *tape, size_t input);
/* A value of that input: as a date if it is one, and else, or with no tape, in the fewest digits
 * that are exact. */
AJ_API aj_date_text aj_input_format(const aj_tape *tape, size_t input, double value);

/* Decisions. The last gives the date's day, as for a label, and so allows no other. */
AJ_API bool aj_date_before(aj_date a, aj_date b);
AJ_API bool aj_date_equal(aj_date a, aj_date b);
AJ_API int32_t aj_date_day(aj_date date);

/* ---- Arithmetic ---- */

/* Months first, held to the month's last day if need be, and then days. */
AJ_API bool aj_add_tenor(aj_date date, aj_tenor tenor, aj_date *sum, aj_error *error);
AJ_API bool aj_add_days(aj_date date, int64_t days, aj_date *sum, aj_error *error);
/* `to` less `from`. */
AJ_API aj_value aj_days(aj_date from, aj_date to);

typedef enum aj_day_count {
    AJ_ACT_365F,
    AJ_ACT_360,
    AJ_30_360, /* bond basis */
    AJ_30E_360,
    AJ_ACT_ACT /* ISDA */
} aj_day_count;

/* By its name in scripts, such as "ACT/360". */
AJ_API bool aj_day_count_named(const char *name, aj_day_count *day_count, aj_error *error);
AJ_API aj_value aj_years(aj_date from, aj_date to, aj_day_count day_count);
/* Months over 12, plus days over 365. */
AJ_API double aj_tenor_years(aj_tenor tenor);

/* ---- Calendars ---- */

typedef struct aj_calendar aj_calendar;

/* "TARGET", "UK", "US", "NYSE", "SOFR" or "weekends". It lasts for good, and freeing it does
 * nothing. */
AJ_API const aj_calendar *aj_calendar_named(const char *name, aj_error *error);
/* Weekends, and these holidays in any order. */
AJ_API const aj_calendar *aj_calendar_new(const aj_date *holidays, size_t count, aj_error *error);
/* The same, and closed whenever one of these named calendars is. */
AJ_API const aj_calendar *aj_calendar_join(const aj_calendar *const *named, size_t named_count,
                                           const aj_date *holidays, size_t count, aj_error *error);
AJ_API void aj_calendar_free(const aj_calendar *calendar);
AJ_API bool aj_is_business_day(aj_date date, const aj_calendar *calendar);

typedef enum aj_roll_rule {
    AJ_MODIFIED_FOLLOWING,
    AJ_FOLLOWING,
    AJ_PRECEDING,
    AJ_UNADJUSTED
} aj_roll_rule;

/* By its name in scripts, such as "modified following". */
AJ_API bool aj_roll_rule_named(const char *name, aj_roll_rule *rule, aj_error *error);
AJ_API bool aj_adjust(aj_date date, const aj_calendar *calendar, aj_roll_rule rule,
                      aj_date *adjusted, aj_error *error);
AJ_API bool aj_add_business_days(aj_date date, int64_t days, const aj_calendar *calendar,
                                 aj_date *sum, aj_error *error);

/* Dates in order. Release them with aj_dates_free. */
typedef struct aj_dates {
    aj_date *items;
    size_t count;
} aj_dates;

AJ_API void aj_dates_free(aj_dates *dates);
/* Those after `from`, up to and including `to`. They are fixed. */
AJ_API bool aj_business_days(aj_date from, aj_date to, const aj_calendar *calendar, aj_dates *days,
                             aj_error *error);

enum aj_schedule_flag {
    AJ_FORWARD = 1,     /* count on from `first`, so that a short period comes last */
    AJ_END_OF_MONTH = 2 /* if the date counted from ends its month, so do the others */
};

/* Both ends included, counted back from `last`, adjusted, with no date twice. With no calendar,
 * nothing is adjusted. The inner dates move with the end that they are counted from. */
AJ_API bool aj_schedule_dates(aj_date first, aj_date last, aj_tenor tenor,
                              const aj_calendar *calendar, aj_roll_rule rule, unsigned flags,
                              aj_dates *dates, aj_error *error);

#endif
