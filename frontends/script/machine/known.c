/* What the machine knows of numbers while recording. */
#include "frontends/script/machine/machine.h"

#include <math.h>

static int by_node(const void *wanted, const void *trace) {
    uint32_t a = *(const uint32_t *)wanted, b = ((const traced *)trace)->node;
    return (a > b) - (a < b);
}

typedef enum knowledge { UNKNOWN, FROM_DATES, KNOWN } knowledge;

static knowledge look_up(const machine *m, aj_value x, double *number) {
    *number = x.number;
    if (!x.tape)
        return KNOWN;
    if (!m->traces.count || x.node > m->traces.items[m->traces.count - 1].node)
        return UNKNOWN;
    const traced *found =
        bsearch(&x.node, m->traces.items, m->traces.count, sizeof *found, by_node);
    if (!found)
        return UNKNOWN;
    *number = found->number;
    return found->is_from_dates ? FROM_DATES : KNOWN;
}

bool aj_machine_known(const machine *m, aj_value x, double *number) {
    return look_up(m, x, number) == KNOWN;
}

bool aj_machine_decide(machine *m, aj_value x, double *number) {
    knowledge found = look_up(m, x, number);
    for (size_t i = 0; found == FROM_DATES && i < m->dates.count; i++, m->steps++)
        aj_date_day(m->dates.items[i]);
    return found != UNKNOWN;
}

bool aj_machine_trace(machine *m, aj_value x, double number, bool is_from_dates) {
    bool is_new = !m->traces.count || m->traces.items[m->traces.count - 1].node < x.node;
    return !x.tape || !is_new || aj_push(&m->traces, (traced){x.node, is_from_dates, number}) ||
           aj_fail_memory(&m->error);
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
    knowledge of_a = look_up(m, a, &x), of_b = of_a ? look_up(m, b, &y) : UNKNOWN;
    if (!of_b) {
        locate(m);
        return record(primitive, a, b);
    }
    aj_value known = record(primitive, aj_number(x), aj_number(y));
    bool is_from_dates = of_a == FROM_DATES || of_b == FROM_DATES;
    if (isfinite(known.number) && !is_from_dates)
        return known;
    locate(m);
    aj_value node = record(primitive, a.tape || is_from_dates ? a : aj_constant(m->tape, x), b);
    aj_machine_trace(m, node, known.number, is_from_dates);
    return node;
}

bool aj_machine_need_known(machine *m, const value *given, const char *what, double *number) {
    return aj_machine_need_kind(m, given, NUMBER, what) &&
           (aj_machine_decide(m, given->number, number) ||
            aj_machine_refuse(m, "%s must be known while recording, but this depends on %s", what,
                              aj_is_random(given->number) ? "a draw"
                                                          : "an input; make it a const"));
}

bool aj_machine_need_whole(machine *m, const value *given, const char *what, double *number) {
    return aj_machine_need_known(m, given, what, number) &&
           ((isfinite(*number) && *number == floor(*number)) ||
            aj_machine_refuse(m, "%s must be a whole number, not %s", what,
                              aj_shortest(*number).text));
}

bool aj_machine_need_label(machine *m, const value *given, value *label) {
    *label = aj_as_label(given);
    if (given->kind == TEXT)
        return (*given->text || aj_machine_refuse(m, "a label cannot be empty")) &&
               aj_machine_spend(m, strlen(given->text) / 16);
    if (given->kind == DATE || given->kind == TENOR)
        return true;
    if (given->kind == ARRAY)
        return aj_machine_refuse(m, "a label must be one value, not an array");
    double number;
    if (!aj_machine_need_known(m, given, "a label", &number))
        return false;
    label->number = aj_number(number);
    return isfinite(number) || aj_machine_refuse(m, "a label must be finite");
}
