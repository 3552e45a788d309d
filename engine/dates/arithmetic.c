#include "engine/dates/arithmetic.h"

#include "engine/dates/civil.h"
#include "engine/dates/moving.h"

static int32_t months_later(int32_t day, const void *context) {
    const aj_offset *offset = context;
    aj_civil from = aj_civil_from_day(day);
    int32_t same_day = aj_day_from_civil(from.year, from.month + offset->months, from.day);
    int32_t month_end = aj_day_from_civil(from.year, from.month + offset->months + 1, 0);
    bool is_held = same_day > month_end || (offset->keeps_month_end && aj_ends_month(day));
    return is_held ? month_end : same_day;
}

aj_date aj_add_offset(aj_date date, aj_offset offset) {
    if (offset.months)
        date = aj_date_map(date, months_later, &offset);
    date.day += offset.days;
    return date;
}

bool aj_add_tenor(aj_date date, aj_tenor tenor, aj_date *sum, aj_error *error) {
    aj_offset offset = {.months = aj_tenor_months(tenor), .days = aj_tenor_days(tenor)};
    return aj_date_deliver(aj_add_offset(date, offset), sum, error);
}

bool aj_add_days(aj_date date, int64_t days, aj_date *sum, aj_error *error) {
    date.day += aj_days_bounded(days);
    return aj_date_deliver(date, sum, error);
}
