/* The machine's steps on dates and tenors. The arithmetic itself is in <adjoin/dates.h>. */
#include "frontends/script/machine/machine.h"

#include <math.h>

/* Work on a date that moves is tried on the days around it. */
enum { FIXED_DATE_STEPS = 10, MOVING_DATE_STEPS = 400 };

static bool spend_on(machine *m, aj_date date) {
    return aj_machine_spend(m, date.tape ? MOVING_DATE_STEPS : FIXED_DATE_STEPS);
}

static aj_date fixed(aj_date date) { return aj_fixed_date(date.day); }

/* A count between two dates, with the number that it has while recording. */
static bool yield_count(machine *m, size_t taken, aj_value count, aj_value recorded) {
    return aj_machine_recorded(m) && aj_machine_trace(m, count, recorded.number, true) &&
           aj_machine_yield(m, taken, number_value(count));
}

/* A count that moves would make a date that does not move day for day with anything. */
static bool need_days(machine *m, const value *given, const char *what, int64_t *days) {
    double number;
    bool is_fixed = given->kind != NUMBER || aj_machine_known(m, given->number, &number);
    if (!aj_machine_need_whole(m, given, what, &number))
        return false;
    *days = (int64_t)fmax(-INT32_MAX, fmin(number, INT32_MAX));
    return is_fixed || aj_machine_refuse(m,
                                         "%s cannot move with a date input; floor(...) holds it "
                                         "at today's value",
                                         what);
}

/* ---- Operators ---- */

/* `a` plus `times` of `b`. */
static bool combine_tenors(machine *m, aj_tenor a, int64_t times, aj_tenor b, aj_tenor *sum) {
    int64_t counts[] = {a.years + times * b.years, a.months + times * b.months,
                        a.weeks + times * b.weeks, a.days + times * b.days};
    static const int64_t per_larger_unit[] = {12, 7};
    for (size_t k = 0; k < AJ_COUNT(counts); k += 2)
        if ((double)counts[k] * (double)counts[k + 1] < 0) { /* 1Y less 1M is 11M */
            counts[k + 1] += per_larger_unit[k / 2] * counts[k];
            counts[k] = 0;
        }
    for (size_t k = 0; k < AJ_COUNT(counts); k++)
        if (llabs(counts[k]) > INT16_MAX)
            return aj_machine_refuse(m, "a tenor counts past the limit of %d", INT16_MAX);
    *sum =
        (aj_tenor){(int16_t)counts[0], (int16_t)counts[1], (int16_t)counts[2], (int16_t)counts[3]};
    return true;
}

static bool yield_tenor(machine *m, size_t taken, aj_tenor a, int64_t times, aj_tenor b) {
    aj_tenor sum;
    return combine_tenors(m, a, times, b, &sum) && aj_machine_yield(m, taken, tenor_value(sum));
}

static bool move_date(machine *m, aj_date date, int64_t sign, const value *by, aj_date *moved) {
    aj_error error;
    aj_tenor tenor;
    int64_t days;
    if (by->kind == TENOR)
        return spend_on(m, date) && combine_tenors(m, (aj_tenor){0}, sign, by->tenor, &tenor) &&
               (aj_add_tenor(date, tenor, moved, &error) || aj_machine_pass_on(m, &error));
    return need_days(m, by, "the days added to a date", &days) &&
           (aj_add_days(date, sign * days, moved, &error) || aj_machine_pass_on(m, &error));
}

static bool refuse_operands(machine *m, const value *a, const value *b) {
    static const char *const signs[] = {
        [I_ADD] = "+",   [I_SUB] = "-",   [I_MUL] = "*",     [I_DIV] = "/",  [I_NEG] = "-",
        [I_EXP] = "exp", [I_LOG] = "log", [I_SQRT] = "sqrt", [I_ABS] = "abs"};
    bool is_time = a->kind == DATE || a->kind == TENOR || b->kind == DATE || b->kind == TENOR;
    return aj_machine_refuse(m, "'%s' cannot take %s%s%s%s", signs[m->frame->at->opcode],
                             aj_value_describe(a).text, a == b ? "" : " and ",
                             a == b ? "" : aj_value_describe(b).text,
                             is_time ? "; years(...) gives a time as a number" : "");
}

bool aj_machine_date_arithmetic(machine *m, size_t operands) {
    opcode code = m->frame->at->opcode;
    const value *a = peek(m, operands - 1), *b = peek(m, 0);
    if ((code == I_ADD && b->kind == DATE) || (code == I_MUL && b->kind == TENOR)) {
        a = peek(m, 0);
        b = peek(m, 1);
    }
    int64_t sign = code == I_ADD ? 1 : code == I_SUB ? -1 : 0, times;
    aj_date moved;
    locate(m);
    if (code == I_SUB && a->kind == DATE && b->kind == DATE)
        return yield_count(m, 2, aj_days(b->date, a->date),
                           aj_days(fixed(b->date), fixed(a->date)));
    if (sign && a->kind == DATE && (b->kind == TENOR || b->kind == NUMBER))
        return move_date(m, a->date, sign, b, &moved) && aj_machine_yield(m, 2, date_value(moved));
    if (sign && a->kind == TENOR && b->kind == TENOR)
        return yield_tenor(m, 2, a->tenor, sign, b->tenor);
    if (code == I_NEG && a->kind == TENOR)
        return yield_tenor(m, 1, (aj_tenor){0}, -1, a->tenor);
    if (code == I_MUL && a->kind == TENOR && b->kind == NUMBER)
        return need_days(m, b, "a multiple of a tenor", &times) &&
               yield_tenor(m, 2, (aj_tenor){0}, times, a->tenor);
    return refuse_operands(m, peek(m, operands - 1), peek(m, 0));
}

/* ---- Arguments ---- */

static bool is_given(const machine *m, size_t position) { return position < m->frame->at->n; }

static bool need_argument(machine *m, size_t position, value_kind kind, value *given) {
    char what[64];
    *given = *argument_at(m, position);
    if (given->kind == kind)
        return true;
    aj_format(what, sizeof what, "argument %zu of %s", position + 1, m->frame->at->builtin->name);
    return aj_machine_need_kind(m, given, kind, what);
}

static bool need_rule(machine *m, size_t position, aj_roll_rule *rule) {
    value name;
    aj_error error;
    *rule = AJ_MODIFIED_FOLLOWING;
    return !is_given(m, position) ||
           (need_argument(m, position, TEXT, &name) &&
            (aj_roll_rule_named(name.text, rule, &error) || aj_machine_pass_on(m, &error)));
}

/* What closes a calendar: other calendars, and days of its own. */
typedef struct closures {
    AJ_VECTOR(const aj_calendar *) calendars;
    AJ_VECTOR(aj_date) holidays;
} closures;

static bool take_closure(machine *m, const value *cell, void *context) {
    closures *c = context;
    aj_error error;
    if (cell->kind != TEXT)
        return aj_machine_need_kind(m, cell, DATE, "a holiday") &&
               aj_machine_spend(m, FIXED_DATE_STEPS) &&
               (aj_push(&c->holidays, cell->date) || aj_fail_memory(&m->error));
    const aj_calendar *named = aj_calendar_named(cell->text, &error);
    return (named || aj_machine_pass_on(m, &error)) &&
           (aj_push(&c->calendars, named) || aj_fail_memory(&m->error));
}

static bool need_calendar(machine *m, const value *given, const aj_calendar **calendar) {
    if (given->kind != TEXT && given->kind != ARRAY)
        return aj_machine_refuse(
            m,
            "a calendar is a name such as \"TARGET\", or an array of names and "
            "holidays, but this is %s",
            aj_value_describe(given).text);
    closures c = {0};
    aj_error error;
    bool ok = aj_cells_visit(m, given, NULL, take_closure, &c) &&
              ((*calendar = aj_calendar_join(c.calendars.items, c.calendars.count, c.holidays.items,
                                             c.holidays.count, &error)) ||
               aj_machine_pass_on(m, &error));
    free(c.calendars.items);
    free(c.holidays.items);
    return ok;
}

/* Runs a function of a date and its calendar, which is NULL if it was left out. */
static bool with_calendar(machine *m, bool (*step)(machine *, aj_date, const aj_calendar *)) {
    size_t position = m->frame->at->builtin->calendar - 1u;
    const aj_calendar *calendar = NULL;
    value first;
    bool ok = need_argument(m, 0, DATE, &first) && spend_on(m, first.date) &&
              (!is_given(m, position) || need_calendar(m, argument_at(m, position), &calendar)) &&
              step(m, first.date, calendar);
    aj_calendar_free(calendar);
    return ok;
}

/* ---- Functions ---- */

static bool need_day_count(machine *m, aj_day_count *day_count) {
    value name;
    aj_error error;
    *day_count = AJ_ACT_365F;
    return !is_given(m, 2) ||
           (need_argument(m, 2, TEXT, &name) &&
            (aj_day_count_named(name.text, day_count, &error) || aj_machine_pass_on(m, &error)));
}

bool aj_machine_years(machine *m) {
    value from, to = *peek(m, 0);
    aj_day_count day_count;
    if (!is_given(m, 1))
        return aj_machine_need_kind(m, &to, TENOR, "the only argument of years") &&
               aj_machine_yield(m, 1, number_value(aj_number(aj_tenor_years(to.tenor))));
    if (!need_argument(m, 0, DATE, &from) || !need_day_count(m, &day_count))
        return false;
    if (!(argument_at(m, 1)->kind == TENOR ? move_date(m, from.date, 1, argument_at(m, 1), &to.date)
                                           : need_argument(m, 1, DATE, &to)))
        return false;
    if (day_count > AJ_ACT_360 && !(spend_on(m, from.date) && spend_on(m, to.date)))
        return false;
    locate(m);
    return yield_count(m, m->frame->at->n, aj_years(from.date, to.date, day_count),
                       aj_years(fixed(from.date), fixed(to.date), day_count));
}

static bool yield_date(machine *m, aj_date date) {
    return aj_machine_yield(m, m->frame->at->n, date_value(date));
}

static value next_date(void *context) {
    const aj_date **next = context;
    return date_value(*(*next)++);
}

/* Frees the dates. */
static bool yield_dates(machine *m, aj_dates *dates) {
    shape list = {.rank = 1, .cells = dates->count, .axes = {{dates->count, NULL}}};
    const aj_date *next = dates->items;
    value made;
    bool ok = true;
    for (size_t i = 0; ok && i < dates->count; i++)
        ok = spend_on(m, dates->items[i]);
    ok = ok && aj_cells_build(m, &list, next_date, &next, &made);
    aj_dates_free(dates);
    return ok && aj_machine_yield(m, m->frame->at->n, made);
}

static bool adjust(machine *m, aj_date date, const aj_calendar *calendar) {
    aj_roll_rule rule;
    aj_error error;
    return need_rule(m, 2, &rule) &&
           (aj_adjust(date, calendar, rule, &date, &error) || aj_machine_pass_on(m, &error)) &&
           yield_date(m, date);
}

static bool add_business_days(machine *m, aj_date date, const aj_calendar *calendar) {
    int64_t days;
    aj_error error;
    return need_days(m, argument_at(m, 1), "the business days added to a date", &days) &&
           (aj_add_business_days(date, days, calendar, &date, &error) ||
            aj_machine_pass_on(m, &error)) &&
           aj_machine_spend(m, (uint64_t)llabs(days) * FIXED_DATE_STEPS) && yield_date(m, date);
}

static bool business_days(machine *m, aj_date from, const aj_calendar *calendar) {
    value to;
    aj_dates days;
    aj_error error;
    return need_argument(m, 1, DATE, &to) &&
           (aj_business_days(from, to.date, calendar, &days, &error) ||
            aj_machine_pass_on(m, &error)) &&
           yield_dates(m, &days);
}

static bool add_schedule_option(machine *m, size_t position, unsigned *flags) {
    value option;
    if (!need_argument(m, position, TEXT, &option))
        return false;
    if (strcmp(option.text, "forward") == 0)
        *flags |= AJ_FORWARD;
    else if (strcmp(option.text, "end of month") == 0)
        *flags |= AJ_END_OF_MONTH;
    else if (strcmp(option.text, "backward") != 0)
        return aj_machine_refuse(m,
                                 "there is no option of a schedule named \"%s\"; use \"forward\", "
                                 "\"backward\" or \"end of month\"",
                                 aj_value_spell(&option).text);
    return true;
}

static bool schedule(machine *m, aj_date first, const aj_calendar *calendar) {
    value last, tenor;
    aj_roll_rule rule;
    unsigned flags = 0;
    bool ok = need_argument(m, 1, DATE, &last) && need_argument(m, 2, TENOR, &tenor) &&
              need_rule(m, 4, &rule);
    for (size_t position = 5; ok && is_given(m, position); position++)
        ok = add_schedule_option(m, position, &flags);
    aj_dates dates;
    aj_error error;
    return ok &&
           (aj_schedule_dates(first, last.date, tenor.tenor, calendar, rule, flags, &dates,
                              &error) ||
            aj_machine_pass_on(m, &error)) &&
           yield_dates(m, &dates);
}

bool aj_machine_adjust(machine *m) { return with_calendar(m, adjust); }
bool aj_machine_add_business_days(machine *m) { return with_calendar(m, add_business_days); }
bool aj_machine_business_days(machine *m) { return with_calendar(m, business_days); }
bool aj_machine_schedule(machine *m) { return with_calendar(m, schedule); }
