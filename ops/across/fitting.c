/* The automatic basis is polynomials in the states, after each is standardised and squashed into
 * (-1, 1). Unsquashed, a high power would let a few far paths decide the fit. The standardised
 * states are there too, so that what is linear is fitted exactly.
 *
 * The means and variances that standardise are frozen. Moving them would change only how closely
 * the basis fits, and not what it is fitted to. */
#include "ops/across/fitting.h"

/* A state this many standard deviations out is squashed to 0.71. */
static const double SQUASH_WIDTH = 3;

void aj_add_function(aj_fitting *f, aj_value function) {
    if (f->count < AJ_MAX_BASIS)
        f->basis[f->count++] = function;
}

static void record_fit(aj_tape *tape, aj_opcode op, const aj_value *operands, size_t count,
                       aj_value *coefficients) {
    aj_value fit =
        aj_record_node(tape, (aj_node){.op = op, .count = AJ_FIT_BASIS + count}, operands);
    for (size_t j = 0; j < count; j++)
        coefficients[j] =
            aj_record_node(tape, (aj_node){.op = AJ_OP_COEFFICIENT, .count = 1}, &fit);
}

void aj_record_fit(const aj_fitting *f, aj_opcode op, aj_value y, aj_value *coefficients) {
    aj_value operands[AJ_FIT_BASIS + AJ_MAX_BASIS] = {f->included, y};
    memcpy(operands + AJ_FIT_BASIS, f->basis, f->count * sizeof *operands);
    record_fit(f->tape, op, operands, f->count, coefficients);
}

aj_value aj_record_fitted(const aj_fitting *f, aj_opcode op, aj_value y) {
    aj_value coefficients[AJ_MAX_BASIS], sum = aj_number(0);
    aj_record_fit(f, op, y, coefficients);
    for (size_t j = 0; j < f->count; j++) {
        aj_value term = aj_mul(coefficients[j], f->basis[j]);
        sum = j ? aj_add(sum, term) : term;
    }
    return sum;
}

/* ---- The automatic basis ---- */

static aj_value training_mean(const aj_fitting *f, aj_value x) {
    aj_value mean;
    record_fit(f->tape, AJ_OP_RULE, (aj_value[]){f->included, x, aj_number(1)}, 1, &mean);
    return mean;
}

/* A state that never varies stays near 0, where the fit finds it to be the constant again. */
static aj_value standardised(const aj_fitting *f, aj_value x) {
    aj_value mean = training_mean(f, x), gap = aj_sub(x, mean);
    aj_value variance = training_mean(f, aj_mul(gap, gap));
    aj_value rounding = aj_add(aj_mul(aj_mul(mean, mean), 1e-20), 1e-24);
    return aj_mul(gap, aj_div(1, aj_sqrt(aj_add(variance, rounding))));
}

static aj_value squashed(aj_value u) {
    return aj_div(u, aj_sqrt(aj_add(aj_mul(u, u), SQUASH_WIDTH * SQUASH_WIDTH)));
}

static size_t degree_for(size_t states) {
    static const size_t degrees[] = {0, 8, 5, 4, 3, 3, 2, 2, 2, 2, 2};
    return states < AJ_COUNT(degrees) ? degrees[states] : 1;
}

/* Degree by degree. Each monomial is an earlier one times a variable not before that one's last. */
static void add_monomials(aj_fitting *f, const aj_value *variables, size_t count) {
    size_t last_variable[AJ_MAX_BASIS], first = f->count;
    for (size_t v = 0; v < count && f->count < AJ_MAX_BASIS; v++) {
        last_variable[f->count] = v;
        aj_add_function(f, variables[v]);
    }
    for (size_t degree = 2; degree <= degree_for(count); degree++) {
        size_t end = f->count;
        for (; first < end; first++)
            for (size_t v = last_variable[first]; v < count && f->count < AJ_MAX_BASIS; v++) {
                last_variable[f->count] = v;
                aj_add_function(f, aj_mul(f->basis[first], variables[v]));
            }
    }
}

/* A state that depends on no draw, or that came before, tells nothing. */
static bool is_informative(const aj_value *states, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (states[i].tape && states[i].node == states[index].node)
            return false;
    return aj_is_random(states[index]);
}

/* 1 if the basis so far leaves more than this share of the variance of `x`, and else 0. */
static aj_value is_new_to_basis(const aj_fitting *f, aj_value x) {
    static const double LEAST_LEFT = 1e-3;
    aj_value left = aj_sub(x, aj_record_fitted(f, AJ_OP_RULE, x));
    aj_value least = aj_mul(training_mean(f, aj_mul(x, x)), LEAST_LEFT);
    return aj_piecewise(aj_sub(training_mean(f, aj_mul(left, left)), least), 1, 0);
}

/* A polynomial in several states fits a payoff's kinks poorly, so the payoff gets powers of its
 * own. But not where the states all but span it. Its coefficient would then be huge and cancel
 * theirs, and an input that moved the payoff alone would throw the frozen rule about. */
static void add_payoff(aj_fitting *f, aj_value payoff) {
    enum { DEGREE = 4 };
    aj_value reward = squashed(standardised(f, payoff)), power = is_new_to_basis(f, reward);
    for (int degree = 1; degree <= DEGREE; degree++) {
        power = aj_mul(power, reward);
        aj_add_function(f, power);
    }
}

void aj_add_states(aj_fitting *f, const aj_value *states, size_t count, aj_value payoff) {
    aj_value variables[AJ_MAX_STATES];
    size_t used = 0;
    aj_add_function(f, aj_number(1));
    for (size_t i = 0; i < count; i++) {
        if (!is_informative(states, i))
            continue;
        aj_value standard = standardised(f, states[i]);
        aj_add_function(f, standard);
        variables[used++] = squashed(standard);
    }
    add_monomials(f, variables, used);
    if (used > 1 && aj_is_random(payoff))
        add_payoff(f, payoff);
}
