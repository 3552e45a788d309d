/* The Gregorian calendar, on days since 1970-01-01. */
#ifndef AJ_ENGINE_DATES_CIVIL_H
#define AJ_ENGINE_DATES_CIVIL_H

#include <adjoin/dates.h>

enum { AJ_FIRST_YEAR = 1900, AJ_LAST_YEAR = 2199, AJ_FIRST_DAY = -25567, AJ_LAST_DAY = 84005 };

typedef struct aj_civil {
    int year, month, day; /* January is 1 */
} aj_civil;

aj_civil aj_civil_from_day(int32_t day);
/* A month or day out of range carries over, so day 0 is the last of the month before. */
int32_t aj_day_from_civil(int year, int month, int day);

static inline bool aj_is_leap_year(int year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static inline bool aj_ends_month(int32_t day) { return aj_civil_from_day(day + 1).day == 1; }

typedef enum aj_weekday {
    AJ_MONDAY,
    AJ_TUESDAY,
    AJ_WEDNESDAY,
    AJ_THURSDAY,
    AJ_FRIDAY,
    AJ_SATURDAY,
    AJ_SUNDAY
} aj_weekday;

static inline aj_weekday aj_weekday_of(int32_t day) {
    return (aj_weekday)((day % 7 + 7 + AJ_THURSDAY) % 7);
}

/* Whether the text has the form "2027-03-15", be that a date or not. */
bool aj_civil_read(const char *text, aj_civil *civil);
bool aj_civil_exists(aj_civil civil);

/* A count of days, cut to a size that is safe to add and still too large for any date. */
static inline int32_t aj_days_bounded(int64_t days) {
    int32_t bound = AJ_LAST_DAY - AJ_FIRST_DAY + 1;
    return days > bound ? bound : days < -bound ? -bound : (int32_t)days;
}

/* Hands the caller a result, unless it is outside the years allowed. */
bool aj_date_deliver(aj_date date, aj_date *result, aj_error *error);

#endif
