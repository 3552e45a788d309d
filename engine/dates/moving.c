#include "engine/dates/moving.h"

#include "engine/dates/civil.h"
#include "engine/tape/tape.h"

/* How far either way a function is tried, which bounds the cost of recording it. */
enum { MOST_DAYS_TRIED = 366 };

aj_date aj_date_input(aj_tape *tape, const char *name, aj_date value) {
    int32_t day = aj_date_day(value);
    if (day < AJ_FIRST_DAY || day > AJ_LAST_DAY)
        aj_tape_refuse(tape, AJ_INVALID, "the input '%s' is outside the years %d to %d",
                       name ? name : "", AJ_FIRST_YEAR, AJ_LAST_YEAR);
    aj_value node = aj_input(tape, name, day);
    if (!aj_tape_recording(tape))
        return aj_fixed_date(day);
    aj_id input = (aj_id)tape->inputs.count - 1;
    aj_date_span span = {input, node.node, day, AJ_FIRST_DAY, AJ_LAST_DAY};
    if (!aj_tape_allocated(tape, aj_push(&tape->dates, span)))
        return aj_fixed_date(day);
    return (aj_date){tape, day, input};
}

/* NULL for a fixed date. */
static aj_date_span *span_of(aj_date date) {
    aj_date_span *span = date.tape ? aj_tape_date_span(date.tape, date.input) : NULL;
    if (date.tape && !span)
        aj_tape_fail(date.tape, "a date is not one that this tape recorded");
    return span;
}

/* Allows the date to move by at most that many days. */
static void limit_back(aj_date date, int32_t days) {
    aj_date_span *span = span_of(date);
    if (span && days < span->recorded - span->first)
        span->first = span->recorded - days;
}

static void limit_forward(aj_date date, int32_t days) {
    aj_date_span *span = span_of(date);
    if (span && days < span->last - span->recorded)
        span->last = span->recorded + days;
}

int32_t aj_date_day(aj_date date) {
    limit_back(date, 0);
    limit_forward(date, 0);
    return date.day;
}

/* Lets the two come closer by at most `slack` days, which they share if both can move. */
static void keep_apart(aj_date earlier, aj_date later, int32_t slack) {
    if (aj_dates_move_together(earlier, later))
        return;
    int32_t share = !earlier.tape ? slack : later.tape ? slack / 2 : 0;
    limit_back(later, share);
    limit_forward(earlier, slack - share);
}

bool aj_date_before(aj_date a, aj_date b) {
    if (a.day < b.day)
        keep_apart(a, b, b.day - a.day - 1);
    else
        keep_apart(b, a, a.day - b.day);
    return a.day < b.day;
}

bool aj_date_equal(aj_date a, aj_date b) {
    if (a.day != b.day)
        return !(a.day < b.day ? aj_date_before(a, b) : aj_date_before(b, a));
    keep_apart(a, b, 0);
    keep_apart(b, a, 0);
    return true;
}

/* The claim that `f` gives `value` on `day`, and `slope` more on each day after. */
typedef struct line {
    aj_day_function f;
    const void *context;
    int32_t day;
    int32_t value, slope;
} line;

/* For how many days it holds in the direction of `step`. */
static int32_t reach(const line *l, int32_t step, int32_t most) {
    int32_t days = 0;
    for (; days < most && days < MOST_DAYS_TRIED; days++) {
        int32_t shift = step * (days + 1);
        if (l->f(l->day + shift, l->context) != l->value + l->slope * shift)
            break;
    }
    return days;
}

static int32_t follow(aj_date date, aj_day_function f, const void *context, int32_t slope) {
    line l = {f, context, date.day, f(date.day, context), slope};
    const aj_date_span *span = span_of(date);
    if (span) {
        limit_back(date, reach(&l, -1, span->recorded - span->first));
        limit_forward(date, reach(&l, 1, span->last - span->recorded));
    }
    return l.value;
}

int32_t aj_date_decide(aj_date date, aj_day_function f, const void *context) {
    return follow(date, f, context, 0);
}

aj_date aj_date_map(aj_date date, aj_day_function f, const void *context) {
    date.day = follow(date, f, context, 1);
    return date;
}

aj_value aj_date_extrapolate(aj_date date, aj_value count, int32_t slope) {
    const aj_date_span *span = span_of(date);
    if (!span || !slope)
        return count;
    aj_value input = {date.tape, NAN, span->node};
    aj_value at_day_0 = aj_sub(count, (double)slope * span->recorded);
    if (slope == -1)
        return aj_sub(at_day_0, input);
    return aj_add(at_day_0, slope == 1 ? input : aj_mul(slope, input));
}
