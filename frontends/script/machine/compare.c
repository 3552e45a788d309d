/* The machine's steps that compare values, and that choose or require by the result. */
#include "base/unicode.h"
#include "frontends/script/machine/machine.h"
#include "frontends/script/parse/lexer.h"

#include <math.h>

/* ---- Dates, tenors, text and labels ---- */

/* What is compared by arithmetic. The greater of two labels is a label, so they are not. */
static bool are_numbers(const value *a, const value *b) {
    return a->kind == NUMBER && b->kind == NUMBER && !(a->is_label && b->is_label);
}

/* Beside another kind of value, text such as "3M" stands for what it spells. */
static value beside(const value *v, const value *other) {
    return v->kind == TEXT && other->kind != TEXT ? aj_as_label(v) : *v;
}

static bool need_alike(machine *m, const value *a, const value *b) {
    if (!aj_machine_need_cell(m, a) || !aj_machine_need_cell(m, b))
        return false;
    bool are_known = a->kind != NUMBER || (!a->number.tape && !b->number.tape);
    if (a->kind == b->kind && a->kind != ARRAY && are_known)
        return aj_machine_spend(m, a->kind == TEXT ? strlen(a->text) / 16 : 0);
    return aj_machine_refuse(m, "%s cannot be compared with %s", aj_value_describe(a).text,
                             aj_value_describe(b).text);
}

bool aj_machine_is_before(machine *m, const value *a, const value *b, bool *is_before) {
    value x = beside(a, b), y = beside(b, a);
    if (!need_alike(m, &x, &y))
        return false;
    switch (x.kind) {
    case DATE: *is_before = aj_date_before(x.date, y.date); break;
    case TENOR: *is_before = aj_tenor_years(x.tenor) < aj_tenor_years(y.tenor); break;
    case TEXT: *is_before = strcmp(x.text, y.text) < 0; break;
    default: *is_before = x.number.number < y.number.number;
    }
    return true;
}

/* Whether the first is the second with a full stop after it, in any letter case. */
static bool adds_full_stop(const char *longer, const char *shorter) {
    while (*shorter && aj_lower(*longer) == aj_lower(*shorter))
        longer++, shorter++;
    return !*shorter && strcmp(longer, ".") == 0;
}

/* A book that says "Put" or "put." on one row would otherwise price a call without a word. */
static void doubt_case(machine *m, const value *a, const value *b) {
    bool is_stop = adds_full_stop(a->text, b->text) || adds_full_stop(b->text, a->text);
    if (is_stop || aj_same_folded(a->text, b->text))
        aj_machine_doubt(m, "\"%s\" and \"%s\" differ only in %s, so they are unequal",
                         aj_value_spell(a).text, aj_value_spell(b).text,
                         is_stop ? "a full stop" : "case");
}

/* One axis may have text among its tenors or numbers, as in {ON: 0.03, 1W: 0.031}. */
static bool may_share_axis(const value *text, const value *other) {
    return text->kind == TEXT && (other->kind == TENOR || other->is_label);
}

bool aj_machine_is_equal(machine *m, const value *a, const value *b, bool *is_equal) {
    value x = beside(a, b), y = beside(b, a);
    *is_equal = false;
    if (may_share_axis(&x, &y) || may_share_axis(&y, &x))
        return true;
    if (!need_alike(m, &x, &y))
        return false;
    switch (x.kind) {
    case DATE: *is_equal = aj_date_equal(x.date, y.date); break;
    case TENOR: *is_equal = aj_tenor_years(x.tenor) == aj_tenor_years(y.tenor); break;
    case TEXT: *is_equal = strcmp(x.text, y.text) == 0; break;
    default: *is_equal = x.number.number == y.number.number;
    }
    if (x.kind == TEXT && !*is_equal)
        doubt_case(m, &x, &y);
    return true;
}

/* Of two equal dates, one that moves is the later, since theta looks forward. */
bool aj_machine_extreme(machine *m, opcode which, value a, value b, value *extreme) {
    if (are_numbers(&a, &b)) {
        *extreme = number_value(aj_machine_compute(m, which, a.number, b.number));
        return aj_machine_recorded(m);
    }
    bool is_swapped = a.kind == DATE && a.date.tape, is_before;
    const value *first = is_swapped ? &a : &b, *second = is_swapped ? &b : &a;
    if (!aj_machine_is_before(m, first, second, &is_before))
        return false;
    *extreme = is_before == (which == I_MIN) ? *first : *second;
    return true;
}

/* ---- Numbers ---- */

/* Gives the operand as a plain number if it is known. */
static bool need_count(machine *m, size_t depth, const char *sign, aj_value *count) {
    double number;
    *count = peek(m, depth)->number;
    if (aj_machine_decide(m, *count, &number)) {
        *count = aj_number(number);
        return !isnan(number) || aj_machine_refuse(m, "an operand of '%s' is NaN", sign);
    }
    return !aj_has_slope(*count) ||
           aj_machine_refuse(m,
                             "'%s' compares known numbers, counts and flags, but its %s side has a "
                             "slope in %s; compare with '<' or '>'%s",
                             sign, depth ? "left" : "right",
                             aj_is_random(*count) ? "an input or a draw" : "an input",
                             aj_is_random(*count) ? "" : ", or make the input a const");
}

static bool equal_numbers(machine *m, const char *sign, aj_predicate *holds) {
    aj_value a, b;
    if (!need_count(m, 1, sign, &a) || !need_count(m, 0, sign, &b))
        return false;
    if (a.tape || b.tape)
        locate(m);
    *holds = aj_equal(a, b);
    return true;
}

/* A known NaN goes through the machine's own subtraction, so that its origin stays known. */
static aj_predicate greater(machine *m, aj_value a, aj_value b) {
    double x, y;
    if (aj_machine_known(m, a, &x) && aj_machine_known(m, b, &y) && !isnan(x) && !isnan(y))
        return aj_truth(x > y);
    bool against_zero = !b.tape && b.number == 0;
    return aj_greater(against_zero ? a : aj_machine_compute(m, I_SUB, a, b), 0);
}

/* ---- Steps ---- */

/* Whether `a` is greater than `b`, or for those signs equal to it. */
static bool relate(machine *m, uint32_t sign, const value *a, const value *b, aj_predicate *holds) {
    bool is_equality = sign == T_EQUAL || sign == T_UNEQUAL, is_true = false;
    if (are_numbers(a, b) && is_equality)
        return equal_numbers(m, sign == T_EQUAL ? "==" : "!=", holds);
    if (are_numbers(a, b)) {
        *holds = greater(m, a->number, b->number);
        return true;
    }
    bool ok = is_equality ? aj_machine_is_equal(m, a, b, &is_true)
                          : aj_machine_is_before(m, b, a, &is_true);
    *holds = aj_truth(is_true);
    return ok;
}

/* The tape can ask only whether a number is positive, so `a >= b` is "not b - a > 0". */
bool aj_machine_compare(machine *m) {
    uint32_t sign = m->frame->at->n;
    bool swapped = sign == '<' || sign == T_AT_LEAST;
    aj_predicate holds;
    if (!relate(m, sign, peek(m, !swapped), peek(m, swapped), &holds))
        return false;
    holds.is_negated ^= sign == T_AT_LEAST || sign == T_AT_MOST || sign == T_UNEQUAL;
    holds.is_continuous = m->frame->at->is_continuous;
    m->stack.count--;
    *peek(m, 0) = condition_value(holds);
    return !holds.margin.tape || aj_machine_recorded(m);
}

/* For `piecewise` too, whose comparisons carry its promise. */
bool aj_machine_select(machine *m) {
    aj_predicate p = peek(m, 2)->condition;
    const value *a = peek(m, 1), *b = peek(m, 0);
    if (!are_numbers(a, b) && !p.margin.tape && !isnan(p.margin.number))
        return aj_machine_yield(m, 3, (p.margin.number > 0) != p.is_negated ? *a : *b);
    if (a->kind != NUMBER || b->kind != NUMBER)
        return aj_machine_refuse(m,
                                 "a condition on an input or a draw can choose only between "
                                 "numbers, not %s",
                                 aj_value_describe(a->kind == NUMBER ? b : a).text);
    locate(m);
    return aj_machine_yield(m, 3, number_value(aj_where(p, a->number, b->number))) &&
           aj_machine_recorded(m);
}

static bool require(machine *m, const value *cell, void *context) {
    const char *message = *(const char **)context;
    if (!aj_machine_need_cell(m, cell))
        return false;
    aj_value margin = aj_margin(cell->condition);
    size_t nodes = aj_tape_nodes(m->tape);
    /* A script can go on past a known failure, so that one too may wait for its guard. */
    if (m->frame->call && margin.tape)
        aj_call_require(m->frame->call, margin, message);
    else
        aj_require(m->tape, margin, message);
    bool is_kept = margin.tape || aj_tape_nodes(m->tape) > nodes;
    return aj_machine_spend(m, is_kept ? strlen(message) / 16 : 0) && aj_machine_recorded(m);
}

/* The message, and the values after it. */
static bool compose_message(machine *m, aj_text *message) {
    aj_text_add(message, m->frame->at->text);
    for (size_t i = 0; i < m->frame->at->n; i++) {
        value shown = *argument_at(m, i);
        bool is_known = shown.kind == NUMBER ? !shown.number.tape : shown.kind != ARRAY;
        if (!is_known)
            return aj_machine_refuse(m, "a message can show only single values that are known "
                                        "while recording");
        aj_text_printf(message, " %s", aj_value_spell(&shown).text);
    }
    return (!message->failed || aj_fail_memory(&m->error)) &&
           aj_machine_spend(m, message->length / 4);
}

bool aj_machine_require(machine *m) {
    size_t shown = m->frame->at->n;
    aj_text composed = {0};
    bool ok = !shown || compose_message(m, &composed);
    const char *message = shown ? composed.data : m->frame->at->text;
    locate(m);
    aj_machine_guard(m);
    ok = ok && aj_cells_visit(m, peek(m, shown), NULL, require, &message);
    aj_text_free(&composed);
    aj_machine_drop(m, shown + 1);
    return ok;
}
