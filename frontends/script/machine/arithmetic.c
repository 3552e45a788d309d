/* The machine's steps on numbers and conditions. */
#include "frontends/script/parse/lexer.h"
#include "frontends/script/machine/machine.h"

#include <math.h>

#define LARGEST_EXPANDED_POWER 0x1p53

static int by_node(const void *wanted, const void *trace) {
    uint32_t a = *(const uint32_t *)wanted, b = ((const traced *)trace)->node;
    return (a > b) - (a < b);
}

bool aj_machine_known(const machine *m, aj_value x, double *number) {
    *number = x.number;
    if (!x.tape || !m->traces.count)
        return !x.tape;
    const traced *found =
        bsearch(&x.node, m->traces.items, m->traces.count, sizeof *found, by_node);
    if (found)
        *number = found->number;
    return found;
}

bool aj_machine_trace(machine *m, aj_value x, double number) {
    bool is_new = !m->traces.count || m->traces.items[m->traces.count - 1].node < x.node;
    return !x.tape || !is_new || aj_push(&m->traces, (traced){x.node, number}) ||
           aj_fail_memory(&m->error);
}

bool aj_machine_need_number(machine *m, size_t depth) {
    return peek(m, depth)->kind == NUMBER ||
           aj_machine_refuse(m, "this needs a number, not an array; there is no array arithmetic, "
                                "so loop over the elements");
}

static bool need_known(machine *m, size_t depth, const char *what, double *number) {
    if (peek(m, depth)->kind != NUMBER)
        return aj_machine_refuse(m, "%s must be a number, not an array", what);
    return aj_machine_known(m, peek(m, depth)->number, number) ||
           aj_machine_refuse(m, "%s must be known while recording, but this depends on %s", what,
                             aj_is_random(peek(m, depth)->number) ? "a draw"
                                                                  : "an input; make it a const");
}

bool aj_machine_need_whole(machine *m, size_t depth, const char *what, double *number) {
    return need_known(m, depth, what, number) &&
           ((isfinite(*number) && *number == floor(*number)) ||
            aj_machine_refuse(m, "%s must be a whole number, not %s", what,
                              aj_shortest(*number).text));
}

static aj_value record(opcode primitive, aj_value a, aj_value b) {
    switch (primitive) {
    case I_ADD: return aj_add(a, b);
    case I_SUB: return aj_sub(a, b);
    case I_MUL: return aj_mul(a, b);
    case I_DIV: return aj_div(a, b);
    case I_MAX: return aj_max(a, b);
    case I_MIN: return aj_min(a, b);
    case I_NEG: return aj_neg(a);
    case I_EXP: return aj_exp(a);
    case I_LOG: return aj_log(a);
    case I_SQRT: return aj_sqrt(a);
    default: return aj_abs(a);
    }
}

aj_value aj_machine_compute(machine *m, opcode primitive, aj_value a, aj_value b) {
    double x, y;
    if (!aj_machine_known(m, a, &x) || !aj_machine_known(m, b, &y)) {
        locate(m);
        return record(primitive, a, b);
    }
    aj_value known = record(primitive, aj_number(x), aj_number(y));
    if (isfinite(known.number))
        return known;
    locate(m);
    aj_value node = record(primitive, a.tape ? a : aj_constant(m->tape, x), b);
    aj_machine_trace(m, node, known.number);
    return node;
}

/* Replaces `taken` values, none of them an array, with a number. */
static bool yield(machine *m, size_t taken, aj_value result) {
    m->stack.count -= taken - 1;
    *peek(m, 0) = number_value(result);
    return !result.tape || aj_machine_recorded(m);
}

bool aj_machine_arithmetic(machine *m) {
    opcode primitive = m->frame->at->opcode;
    size_t operands = primitive < I_NEG ? 2 : 1;
    if (!aj_machine_need_number(m, operands - 1) || !aj_machine_need_number(m, 0))
        return false;
    aj_value first = peek(m, operands - 1)->number, last = peek(m, 0)->number;
    return yield(m, operands, aj_machine_compute(m, primitive, first, last));
}

bool aj_machine_floor(machine *m) {
    double x;
    return need_known(m, 0, "the argument of floor", &x) &&
           (!isfinite(x) || yield(m, 1, aj_number(floor(x))));
}

bool aj_machine_modulo(machine *m) {
    double a, b;
    if (!need_known(m, 1, "an operand of '%'", &a) || !need_known(m, 0, "an operand of '%'", &b))
        return false;
    if (b == 0 || !isfinite(a) || !isfinite(b))
        return aj_machine_refuse(m, "the remainder of %g divided by %g is not defined", a, b);
    if (fabs(a) > 0x1p64 * fabs(b) && !aj_machine_spend(m, 1000)) /* fmod goes bit by bit */
        return false;
    double rest = fmod(a, b);
    if (rest == 0)
        rest = 0; /* and not -0 */
    else if ((rest < 0) != (b < 0))
        rest += b; /* the result takes the divisor's sign */
    return yield(m, 2, aj_number(rest));
}

static aj_value whole_power(machine *m, aj_value base, double exponent) {
    uint64_t bits = (uint64_t)fabs(exponent);
    if (!bits)
        return aj_number(1);
    aj_value power = base;
    int highest = 63 - __builtin_clzll(bits);
    for (int bit = highest - 1; bit >= 0; bit--) {
        power = aj_machine_compute(m, I_MUL, power, power);
        if (bits >> bit & 1)
            power = aj_machine_compute(m, I_MUL, power, base);
    }
    return exponent < 0 ? aj_machine_compute(m, I_DIV, aj_number(1), power) : power;
}

bool aj_machine_power(machine *m) {
    if (!aj_machine_need_number(m, 1) || !aj_machine_need_number(m, 0))
        return false;
    double base, exponent;
    bool is_constant = aj_machine_known(m, peek(m, 0)->number, &exponent);
    bool both_known = is_constant && aj_machine_known(m, peek(m, 1)->number, &base);
    if (both_known && isfinite(base) && isfinite(exponent) && isfinite(pow(base, exponent)))
        return yield(m, 2, aj_number(pow(base, exponent)));
    if (is_constant && exponent == floor(exponent) && fabs(exponent) <= LARGEST_EXPANDED_POWER)
        return yield(m, 2, whole_power(m, peek(m, 1)->number, exponent)) && aj_machine_recorded(m);
    return aj_machine_apply(m, m->frame->at->op, 2);
}

static bool yield_condition(machine *m, aj_predicate holds, bool is_negated) {
    m->stack.count--;
    value *result = peek(m, 0);
    result->kind = CONDITION;
    result->condition = holds;
    result->condition.is_negated ^= is_negated;
    result->condition.is_continuous = m->frame->at->is_continuous;
    return !holds.margin.tape || aj_machine_recorded(m);
}

/* Gives the value `depth` below the top, as a plain number if it is known. */
static bool need_count(machine *m, size_t depth, const char *sign, aj_value *count) {
    if (peek(m, depth)->kind != NUMBER)
        return aj_machine_refuse(m, "an operand of '%s' must be a number, not an array", sign);
    double number;
    *count = peek(m, depth)->number;
    if (aj_machine_known(m, *count, &number)) {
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

static bool compare_equality(machine *m, bool is_negated) {
    const char *sign = is_negated ? "!=" : "==";
    aj_value a, b;
    if (!need_count(m, 1, sign, &a) || !need_count(m, 0, sign, &b))
        return false;
    if (a.tape || b.tape)
        locate(m);
    return yield_condition(m, aj_equal(a, b), is_negated);
}

/* A known NaN goes through the machine's own subtraction, so that its origin stays known. */
static aj_predicate greater(machine *m, aj_value a, aj_value b) {
    double x, y;
    if (aj_machine_known(m, a, &x) && aj_machine_known(m, b, &y) && !isnan(x) && !isnan(y))
        return aj_truth(x > y);
    bool against_zero = !b.tape && b.number == 0;
    return aj_greater(against_zero ? a : aj_machine_compute(m, I_SUB, a, b), 0);
}

/* The tape can ask only whether a number is positive, so `a >= b` is "not b - a > 0". */
bool aj_machine_compare(machine *m) {
    uint32_t sign = m->frame->at->n;
    if (sign == T_EQUAL || sign == T_UNEQUAL)
        return compare_equality(m, sign == T_UNEQUAL);
    if (!aj_machine_need_number(m, 1) || !aj_machine_need_number(m, 0))
        return false;
    bool swapped = sign == '<' || sign == T_AT_LEAST;
    aj_predicate strict = greater(m, peek(m, !swapped)->number, peek(m, swapped)->number);
    return yield_condition(m, strict, sign == T_AT_LEAST || sign == T_AT_MOST);
}

/* For `piecewise` too, whose comparisons carry its promise. */
bool aj_machine_select(machine *m) {
    if (!aj_machine_need_number(m, 1) || !aj_machine_need_number(m, 0))
        return false;
    locate(m);
    return yield(m, 3, aj_where(peek(m, 2)->condition, peek(m, 1)->number, peek(m, 0)->number));
}

bool aj_machine_require(machine *m) {
    aj_predicate condition = m->stack.items[--m->stack.count].condition;
    const char *message = m->frame->at->text;
    locate(m);
    aj_machine_guard(m);
    aj_value margin = aj_margin(condition);
    size_t nodes = aj_tape_nodes(m->tape);
    /* A script can go on past a known failure, so that one too may wait for its guard. */
    if (m->frame->call && margin.tape)
        aj_call_require(m->frame->call, margin, message);
    else
        aj_require(m->tape, margin, message);
    bool is_kept = margin.tape || aj_tape_nodes(m->tape) > nodes;
    return aj_machine_spend(m, is_kept ? strlen(message) / 16 : 0) && aj_machine_recorded(m);
}
