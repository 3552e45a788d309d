/* Which days a calendar is open. */
#include "engine/dates/calendar.h"

#include "base/error.h"

#include <stdlib.h>

/* By the anonymous Gregorian algorithm (Nature, 1876). */
static int32_t easter_sunday(int year) {
    int golden = year % 19, century = year / 100, in_century = year % 100;
    int lunar = (century - (century + 8) / 25 + 1) / 3;
    int to_full_moon = (19 * golden + century - century / 4 - lunar + 15) % 30;
    int leap_days = 2 * (century % 4) + 2 * (in_century / 4) - in_century % 4;
    int to_sunday = (32 + leap_days - to_full_moon) % 7;
    int weeks_back = (golden + 11 * to_full_moon + 22 * to_sunday) / 451;
    return aj_day_from_civil(year, 3, 22 + to_full_moon + to_sunday - 7 * weeks_back);
}

static bool is_date_of(const aj_holiday *holiday, aj_civil civil) {
    return civil.month == holiday->month && civil.day == holiday->day;
}

static bool has_moved_to(const aj_holiday *holiday, int32_t day, aj_weekday from, int days) {
    return aj_weekday_of(day - days) == from && is_date_of(holiday, aj_civil_from_day(day - days));
}

/* `civil` is the same day. */
static bool falls_on(const aj_holiday *holiday, int32_t day, aj_civil civil) {
    if (civil.year < holiday->since)
        return false;
    if (holiday->kind == AJ_FROM_EASTER)
        return aj_weekday_of(day - holiday->day) == AJ_SUNDAY &&
               day - holiday->day == easter_sunday(civil.year);
    if (holiday->kind == AJ_ON_WEEKDAY)
        return aj_weekday_of(day) == holiday->weekday && civil.month == holiday->month &&
               civil.day >= holiday->day && civil.day < holiday->day + 7;
    return is_date_of(holiday, civil) ||
           has_moved_to(holiday, day, AJ_SATURDAY, holiday->from_saturday) ||
           has_moved_to(holiday, day, AJ_SUNDAY, holiday->from_sunday);
}

static int32_t as_listed(aj_civil civil) {
    return 10000 * civil.year + 100 * civil.month + civil.day;
}

static int earlier_first(const void *left, const void *right) {
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    return (a > b) - (a < b);
}

static bool is_listed(aj_date_list list, aj_civil civil) {
    int32_t key = as_listed(civil);
    return list.count && bsearch(&key, list.items, list.count, sizeof key, earlier_first);
}

bool aj_calendar_is_open(const aj_calendar *calendar, int32_t day) {
    if (aj_weekday_of(day) >= AJ_SATURDAY)
        return false;
    for (size_t i = 0; calendar->joined >> i; i++)
        if (calendar->joined >> i & 1 && !aj_calendar_is_open(&aj_named_calendars[i], day))
            return false;
    aj_civil civil = aj_civil_from_day(day);
    for (size_t i = 0; i < calendar->holiday_count; i++)
        if (falls_on(&calendar->holidays[i], day, civil))
            return is_listed(calendar->open, civil);
    return !is_listed(calendar->closed, civil);
}

typedef struct own_calendar {
    aj_calendar calendar;
    int32_t closed[];
} own_calendar;

const aj_calendar *aj_calendar_join(const aj_calendar *const *named, size_t named_count,
                                    const aj_date *holidays, size_t count, aj_error *error) {
    unsigned joined = 0;
    for (size_t i = 0; i < named_count; i++) {
        if (!named[i] || !named[i]->name) {
            aj_error_set(error, AJ_INVALID, "only calendars from aj_calendar_named can be joined");
            return NULL;
        }
        joined |= 1U << (named[i] - aj_named_calendars);
    }
    own_calendar *own = malloc(sizeof *own + count * sizeof *own->closed);
    if (!own) {
        aj_error_set(error, AJ_NO_MEMORY, "out of memory");
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        own->closed[i] = as_listed(aj_civil_from_day(aj_date_day(holidays[i])));
    qsort(own->closed, count, sizeof *own->closed, earlier_first);
    own->calendar = (aj_calendar){.closed = {own->closed, count}, .joined = joined};
    return &own->calendar;
}

const aj_calendar *aj_calendar_new(const aj_date *holidays, size_t count, aj_error *error) {
    return aj_calendar_join(NULL, 0, holidays, count, error);
}

void aj_calendar_free(const aj_calendar *calendar) {
    if (calendar && !calendar->name)
        free((void *)calendar);
}
