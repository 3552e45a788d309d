/* Dates that move with an input. Whatever is decided from such a date's day narrows the interval
 * of that input's days for which the recording holds. */
#ifndef AJ_ENGINE_DATES_MOVING_H
#define AJ_ENGINE_DATES_MOVING_H

#include <adjoin/dates.h>

/* Anything that is worked out from one day. */
typedef int32_t (*aj_day_function)(int32_t day, const void *context);

/* Both give `f` of the date's day. The recording then holds only as long as that stays the same
 * or, for the second, moves day for day with the date. */
int32_t aj_date_decide(aj_date date, aj_day_function f, const void *context);
aj_date aj_date_map(aj_date date, aj_day_function f, const void *context);

static inline bool aj_dates_move_together(aj_date a, aj_date b) {
    return a.tape == b.tape && (!a.tape || a.input == b.input);
}

/* `count`, plus `slope` for each day that the date has moved since it was recorded. */
aj_value aj_date_extrapolate(aj_date date, aj_value count, int32_t slope);

#endif
