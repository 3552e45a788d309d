/* Schedules. Each date is a whole number of tenors from one end, so a short month does not pull in
 * the dates beyond it. */
#include "base/error.h"
#include "base/memory.h"
#include "engine/dates/arithmetic.h"

typedef AJ_VECTOR(aj_date) date_vector;

static bool check(aj_date first, aj_date last, aj_tenor tenor, unsigned flags, aj_error *error) {
    int months = aj_tenor_months(tenor), days = aj_tenor_days(tenor);
    if (months < 0 || days < 0 || months + days == 0)
        return aj_fail(error, AJ_INVALID, "a schedule needs a positive tenor, not %s",
                       aj_tenor_format(tenor).text);
    if (flags & AJ_END_OF_MONTH && days)
        return aj_fail(error, AJ_INVALID, "a schedule of month ends needs whole months, not %s",
                       aj_tenor_format(tenor).text);
    if (aj_date_before(last, first))
        return aj_fail(error, AJ_INVALID, "a schedule cannot end on %s, before it starts on %s",
                       aj_date_format(last).text, aj_date_format(first).text);
    return true;
}

/* From the end that is counted from to the other. False without memory. */
static bool count_out(aj_date first, aj_date last, aj_tenor tenor, unsigned flags,
                      date_vector *dates) {
    bool is_forward = flags & AJ_FORWARD;
    for (int n = 0;; n += is_forward ? 1 : -1) {
        aj_offset offset = {n * aj_tenor_months(tenor), n * aj_tenor_days(tenor),
                            .keeps_month_end = flags & AJ_END_OF_MONTH};
        aj_date date = aj_add_offset(is_forward ? first : last, offset);
        bool is_inside = is_forward ? aj_date_before(date, last) : aj_date_before(first, date);
        if (!is_inside)
            return aj_push(dates, is_forward ? last : first);
        if (!aj_push(dates, date))
            return false;
    }
}

static void reverse(date_vector *dates) {
    for (size_t i = 0; i < dates->count / 2; i++) {
        aj_date swapped = dates->items[i];
        dates->items[i] = dates->items[dates->count - 1 - i];
        dates->items[dates->count - 1 - i] = swapped;
    }
}

/* Two that adjust to one day become one. */
static bool adjust_all(date_vector *dates, const aj_calendar *calendar, aj_roll_rule rule,
                       aj_error *error) {
    size_t kept = 0;
    for (size_t i = 0; i < dates->count; i++) {
        aj_date date;
        if (!aj_adjust(dates->items[i], calendar, rule, &date, error))
            return false;
        if (!kept || aj_date_before(dates->items[kept - 1], date))
            dates->items[kept++] = date;
    }
    dates->count = kept;
    return true;
}

bool aj_schedule_dates(aj_date first, aj_date last, aj_tenor tenor, const aj_calendar *calendar,
                       aj_roll_rule rule, unsigned flags, aj_dates *dates, aj_error *error) {
    *dates = (aj_dates){0};
    if (!check(first, last, tenor, flags, error))
        return false;
    date_vector made = {0};
    bool ok = count_out(first, last, tenor, flags, &made) || aj_fail_memory(error);
    if (!(flags & AJ_FORWARD))
        reverse(&made);
    if (!ok || !adjust_all(&made, calendar, rule, error)) {
        free(made.items);
        return false;
    }
    *dates = (aj_dates){made.items, made.count};
    return true;
}
