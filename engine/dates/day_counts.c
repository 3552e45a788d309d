/* Day counts, as in section 4.16 of the 2006 ISDA Definitions. Each is a whole count over a fixed
 * basis, so a year fraction is rounded once. */
#include "engine/dates/arithmetic.h"
#include "engine/dates/civil.h"
#include "engine/dates/moving.h"

#include <math.h>

static int32_t thirty(aj_civil from, aj_civil to, bool is_european) {
    int first = from.day == 31 ? 30 : from.day;
    int last = to.day == 31 && (is_european || first == 30) ? 30 : to.day;
    return 360 * (to.year - from.year) + 30 * (to.month - from.month) + last - first;
}

static int32_t bond_basis(int32_t from, int32_t to) {
    return thirty(aj_civil_from_day(from), aj_civil_from_day(to), false);
}

static int32_t eurobond_basis(int32_t from, int32_t to) {
    return thirty(aj_civil_from_day(from), aj_civil_from_day(to), true);
}

/* A day of either kind of year is a whole number of these parts of a year. */
enum { PARTS_OF_A_YEAR = 365 * 366 };

static int32_t parts_since_year_0(int32_t day) {
    int year = aj_civil_from_day(day).year;
    int32_t days = day - aj_day_from_civil(year, 1, 1);
    return year * PARTS_OF_A_YEAR + days * (aj_is_leap_year(year) ? 365 : 366);
}

static int32_t actual_actual(int32_t from, int32_t to) {
    return parts_since_year_0(to) - parts_since_year_0(from);
}

typedef int32_t (*counter)(int32_t from, int32_t to);

/* A period, some of whose ends move with one date. */
typedef struct period {
    counter count;
    aj_date from, to, mover;
} period;

static int32_t count_on_day(int32_t day, const void *context) {
    const period *p = context;
    int32_t shift = day - p->mover.day;
    int32_t from = p->from.day + shift * aj_dates_move_together(p->from, p->mover);
    int32_t to = p->to.day + shift * aj_dates_move_together(p->to, p->mover);
    return p->count(from, to);
}

static int32_t change_by_next_day(int32_t day, const void *context) {
    return count_on_day(day + 1, context) - count_on_day(day, context);
}

/* The count is a straight line for as long as each day changes it by the same amount. */
static aj_value move_with(aj_date mover, counter count, aj_date from, aj_date to, aj_value value) {
    if (!mover.tape)
        return value;
    period p = {count, from, to, mover};
    return aj_date_extrapolate(mover, value, aj_date_decide(mover, change_by_next_day, &p));
}

static aj_value count_between(counter count, aj_date from, aj_date to) {
    /* A period that moves as a whole, such as a tenor from today, keeps its length. */
    if (aj_dates_move_together(from, to))
        return aj_number(aj_date_decide(from, count_on_day, &(period){count, from, to, from}));
    aj_value value = aj_number(count(from.day, to.day));
    /* Each end was tried with the other held still, which says nothing of both moving at once. */
    if (from.tape && to.tape) {
        aj_date_day(from);
        aj_date_day(to);
    }
    return move_with(to, count, from, to, move_with(from, count, from, to, value));
}

aj_value aj_days(aj_date from, aj_date to) {
    aj_value days = aj_number((double)to.day - from.day);
    if (aj_dates_move_together(from, to))
        return days;
    return aj_date_extrapolate(to, aj_date_extrapolate(from, days, -1), 1);
}

aj_value aj_years(aj_date from, aj_date to, aj_day_count day_count) {
    switch (day_count) {
    case AJ_ACT_365F: return aj_div(aj_days(from, to), 365);
    case AJ_ACT_360: return aj_div(aj_days(from, to), 360);
    case AJ_30_360: return aj_div(count_between(bond_basis, from, to), 360);
    case AJ_30E_360: return aj_div(count_between(eurobond_basis, from, to), 360);
    case AJ_ACT_ACT: return aj_div(count_between(actual_actual, from, to), PARTS_OF_A_YEAR);
    }
    return aj_number(NAN);
}

double aj_tenor_years(aj_tenor tenor) {
    return (double)aj_tenor_months(tenor) / 12 + (double)aj_tenor_days(tenor) / 365;
}
