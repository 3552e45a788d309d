#include "engine/dates/civil.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Each day stands for its noon, since in some time zones the C library counts leap seconds. */
static const time_t DAY = 86400, NOON = 43200;

aj_civil aj_civil_from_day(int32_t day) {
    time_t seconds = day * DAY + NOON;
    struct tm fields = {0};
    gmtime_r(&seconds, &fields);
    return (aj_civil){fields.tm_year + 1900, fields.tm_mon + 1, fields.tm_mday};
}

int32_t aj_day_from_civil(int year, int month, int day) {
    struct tm fields = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day, .tm_hour = 12};
    time_t seconds = timegm(&fields);
    return (int32_t)(seconds / DAY - (seconds < 0));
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
