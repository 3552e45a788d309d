/* The machine's steps on numbers. */
#include "frontends/script/machine/machine.h"

#include <math.h>

#define LARGEST_EXPANDED_POWER 0x1p53

/* Replaces `taken` numbers with another. */
static bool yield(machine *m, size_t taken, aj_value result) {
    m->stack.count -= taken - 1;
    peek(m, 0)->is_label = false;
    peek(m, 0)->number = result;
    return !result.tape || aj_machine_recorded(m);
}

bool aj_machine_arithmetic(machine *m) {
    opcode primitive = m->frame->at->opcode;
    size_t operands = primitive < I_NEG ? 2 : 1;
    const value *first = peek(m, operands - 1), *last = peek(m, 0);
    if (first->kind != NUMBER || last->kind != NUMBER)
        return aj_machine_date_arithmetic(m, operands);
    return yield(m, operands, aj_machine_compute(m, primitive, first->number, last->number));
}

bool aj_machine_floor(machine *m) {
    double x;
    return aj_machine_need_known(m, peek(m, 0), "the argument of floor", &x) &&
           (!isfinite(x) || yield(m, 1, aj_number(floor(x))));
}

bool aj_machine_modulo(machine *m) {
    double a, b;
    if (!aj_machine_need_known(m, peek(m, 1), "an operand of '%'", &a) ||
        !aj_machine_need_known(m, peek(m, 0), "an operand of '%'", &b))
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
    if (!aj_machine_need_kind(m, peek(m, 1), NUMBER, "an operand of '^'") ||
        !aj_machine_need_kind(m, peek(m, 0), NUMBER, "an operand of '^'"))
        return false;
    double base, exponent;
    bool is_constant = aj_machine_known(m, peek(m, 0)->number, &exponent);
    bool both_known = is_constant && aj_machine_known(m, peek(m, 1)->number, &base);
    if (both_known && isfinite(base) && isfinite(exponent) && isfinite(pow(base, exponent)))
        return yield(m, 2, aj_number(pow(base, exponent)));
    if (is_constant && exponent == floor(exponent) && fabs(exponent) <= LARGEST_EXPANDED_POWER)
        return yield(m, 2, whole_power(m, peek(m, 1)->number, exponent)) && aj_machine_recorded(m);
    return aj_machine_apply(m, m->frame->at->op, 2, NULL);
}
