/* Moving dates by business days. */
#include "base/error.h"
#include "base/memory.h"
#include "engine/dates/calendar.h"
#include "engine/dates/moving.h"

static int32_t is_open(int32_t day, const void *calendar) {
    return aj_calendar_is_open(calendar, day);
}

static int32_t following(int32_t day, const void *calendar) {
    while (!aj_calendar_is_open(calendar, day))
        day++;
    return day;
}

static int32_t preceding(int32_t day, const void *calendar) {
    while (!aj_calendar_is_open(calendar, day))
        day--;
    return day;
}

static int32_t modified_following(int32_t day, const void *calendar) {
    int32_t next = following(day, calendar);
    bool stays = next == day || aj_civil_from_day(next).month == aj_civil_from_day(day).month;
    return stays ? next : preceding(day, calendar);
}

bool aj_is_business_day(aj_date date, const aj_calendar *calendar) {
    return aj_date_decide(date, is_open, calendar);
}

bool aj_adjust(aj_date date, const aj_calendar *calendar, aj_roll_rule rule, aj_date *adjusted,
               aj_error *error) {
    static const aj_day_function rolls[] = {[AJ_MODIFIED_FOLLOWING] = modified_following,
                                            [AJ_FOLLOWING] = following,
                                            [AJ_PRECEDING] = preceding};
    if ((size_t)rule > AJ_UNADJUSTED)
        return aj_fail(error, AJ_INVALID, "there is no business-day rule number %d", (int)rule);
    if (calendar && rule != AJ_UNADJUSTED)
        date = aj_date_map(date, rolls[rule], calendar);
    return aj_date_deliver(date, adjusted, error);
}

typedef struct lag {
    const aj_calendar *calendar;
    int32_t days;
} lag;

static int32_t lagged(int32_t day, const void *context) {
    const lag *l = context;
    for (int32_t i = 0; i < l->days; i++)
        day = following(day + 1, l->calendar);
    for (int32_t i = 0; i > l->days; i--)
        day = preceding(day - 1, l->calendar);
    return following(day, l->calendar); /* which matters only for a lag of 0 */
}

bool aj_add_business_days(aj_date date, int64_t days, const aj_calendar *calendar, aj_date *sum,
                          aj_error *error) {
    lag l = {calendar, aj_days_bounded(days)};
    return aj_date_deliver(aj_date_map(date, lagged, &l), sum, error);
}

bool aj_business_days(aj_date from, aj_date to, const aj_calendar *calendar, aj_dates *days,
                      aj_error *error) {
    int32_t after = aj_date_decide(from, preceding, calendar);
    int32_t last = aj_date_decide(to, preceding, calendar);
    size_t most = last > after ? (size_t)(last - after) : 1;
    *days = (aj_dates){.items = calloc(most, sizeof *days->items)};
    if (!days->items)
        return aj_fail_memory(error);
    for (int32_t day = after + 1; day <= last; day++)
        if (aj_calendar_is_open(calendar, day))
            days->items[days->count++] = aj_fixed_date(day);
    return true;
}

void aj_dates_free(aj_dates *dates) {
    if (!dates)
        return;
    free(dates->items);
    *dates = (aj_dates){0};
}
