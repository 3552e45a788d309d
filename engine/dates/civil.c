#include "engine/dates/civil.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

/* These count years from March, so that a leap day ends one, and its months follow a pattern of 153
 * days in five. The calendar repeats every 400 years. */
enum { DAYS_IN_400_YEARS = 146097, MARCH_OF_YEAR_0 = -719468 };

static int32_t floor_divide(int32_t a, int32_t b) { return a / b - (a % b < 0); }

static int32_t first_of_march(int year) {
    int32_t leap_days = floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
    return MARCH_OF_YEAR_0 + 365 * year + leap_days;
}

static int days_before(int months_since_march) { return (153 * months_since_march + 2) / 5; }

aj_civil aj_civil_from_day(int32_t day) {
    int year = (int)(400 * ((int64_t)day - MARCH_OF_YEAR_0) / DAYS_IN_400_YEARS) + 1;
    while (first_of_march(year) > day)
        year--;
    int days = day - first_of_march(year), months = (5 * days + 2) / 153;
    return (aj_civil){year + (months >= 10), (months + 2) % 12 + 1, days - days_before(months) + 1};
}

int32_t aj_day_from_civil(int year, int month, int day) {
    int years = floor_divide(month - 3, 12), months = month - 3 - 12 * years;
    return first_of_march(year + years) + days_before(months) + day - 1;
}

/* Exactly `width` digits, and then the character `next`. */
static bool read_field(const char *text, size_t width, char next, int *number) {
    if (strspn(text, "0123456789") != width || text[width] != next)
        return false;
    *number = (int)strtol(text, NULL, 10);
    return true;
}

bool aj_civil_read(const char *text, aj_civil *civil) {
    return read_field(text, 4, '-', &civil->year) && read_field(text + 5, 2, '-', &civil->month) &&
           read_field(text + 8, 2, '\0', &civil->day);
}

bool aj_civil_exists(aj_civil civil) {
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (civil.month < 1 || civil.month > 12 || civil.day < 1)
        return false;
    return civil.day <= days[civil.month - 1] + (civil.month == 2 && aj_is_leap_year(civil.year));
}

bool aj_date_deliver(aj_date date, aj_date *result, aj_error *error) {
    if (date.day < AJ_FIRST_DAY || date.day > AJ_LAST_DAY)
        return aj_fail(error, AJ_INVALID, "the date would be outside the years %d to %d",
                       AJ_FIRST_YEAR, AJ_LAST_YEAR);
    *result = date;
    return true;
}
