/* The ops across paths, as macros over the primitives of engine/tape/across.h. */
#include "ops/across/fitting.h"

static bool varies(aj_value x) { return x.tape && aj_value_flags(x) & AJ_PER_PATH; }

/* Ends what aj_tape_enter began. */
static aj_value leave(aj_tape *tape, aj_scope outer, aj_value result) {
    tape->scope = outer;
    return result;
}

static void need_every_path(aj_tape *tape) {
    if (aj_is_random(tape->guard.margin))
        aj_tape_fail(tape, "it is over all the paths, so it cannot stand under a condition on a "
                           "draw, or after a break or return on one; take it outside");
}

static aj_value reduction(aj_opcode op, aj_value x, aj_value p) {
    aj_node node = {.op = op, .count = aj_primitives[op].operands};
    return aj_record_node(x.tape, node, (aj_value[]){x, p});
}

aj_value aj_expected(aj_value x) {
    if (!varies(x))
        return x;
    aj_scope outer = aj_tape_enter(x.tape, "expected", 0);
    need_every_path(x.tape);
    return leave(x.tape, outer, reduction(AJ_OP_MEAN, x, x));
}

/* Whatever the guard, since a stage finds the quantile either way. */
static void need_probability(aj_tape *tape, aj_value p) {
    static const char message[] = "the probability must lie between 0 and 1, as 0.975 does";
    aj_value margin = aj_min(p, aj_sub(1, p));
    if (varies(p))
        return;
    aj_predicate guard = tape->guard;
    tape->guard = aj_truth(true);
    aj_require(tape, margin, message);
    tape->guard = guard;
}

/* The result is stationary in the quantile, so it stays smooth where that jumps. */
static aj_value tail_mean(aj_value x, aj_value p) {
    aj_scope own = x.tape->scope;
    x.tape->scope.flags |= AJ_SMOOTH;
    aj_value level = leave(x.tape, own, reduction(AJ_OP_QUANTILE, x, p));
    aj_value excess = reduction(AJ_OP_MEAN, aj_max(aj_sub(x, level), 0), x);
    return aj_add(level, aj_div(excess, aj_sub(1, p)));
}

static aj_value tail_figure(const char *name, aj_value x, aj_value p, bool is_shortfall) {
    aj_tape *tape = x.tape ? x.tape : p.tape;
    if (!tape)
        return p.number > 0 && p.number < 1 ? x : aj_number(NAN);
    aj_scope outer = aj_tape_enter(tape, name, 0);
    need_probability(tape, p);
    if (!varies(x))
        return leave(tape, outer, x);
    need_every_path(tape);
    return leave(tape, outer, is_shortfall ? tail_mean(x, p) : reduction(AJ_OP_QUANTILE, x, p));
}

aj_value(aj_quantile)(aj_value x, aj_value p) { return tail_figure("quantile", x, p, false); }

/* Rockafellar and Uryasev's form, which is right where the quantile is an atom too. */
aj_value(aj_shortfall)(aj_value x, aj_value p) { return tail_figure("shortfall", x, p, true); }

/* ---- Fits ---- */

static void start_fitting(aj_fitting *f, aj_tape *tape, aj_predicate included) {
    aj_predicate reached = aj_is_random(tape->guard.margin) ? tape->guard : aj_truth(true);
    f->tape = tape;
    f->included = aj_margin(aj_and(reached, included));
    f->count = 0;
}

static bool fits_within(aj_tape *tape, const aj_value *values, size_t count, int limit,
                        const char *what) {
    if (count > (size_t)limit)
        aj_tape_refuse(tape, AJ_INVALID, "%zu %s are past the limit of %d", count, what, limit);
    else if (count && !values)
        aj_tape_refuse(tape, AJ_INVALID, "the %s are NULL", what);
    return aj_tape_recording(tape);
}

aj_value aj_regress(aj_value y, const aj_value *states, size_t count) {
    if (!varies(y))
        return y;
    aj_fitting f;
    aj_scope outer = aj_tape_enter(y.tape, "regress", 0);
    start_fitting(&f, y.tape, aj_truth(true));
    if (fits_within(y.tape, states, count, AJ_MAX_STATES, "states"))
        aj_add_states(&f, states, count, aj_number(0));
    return leave(y.tape, outer, aj_record_fitted(&f, AJ_OP_FIT, y));
}

aj_value aj_regress_on(aj_value y, const aj_value *basis, size_t count) {
    aj_tape *tape = y.tape;
    bool any_varies = varies(y), spans = false;
    for (size_t j = 0; basis && j < count; j++) {
        tape = tape ? tape : basis[j].tape;
        any_varies |= varies(basis[j]);
        spans |= basis[j].tape || basis[j].number != 0;
    }
    if (!tape || !any_varies)
        return spans ? y : aj_number(0);
    aj_fitting f;
    aj_scope outer = aj_tape_enter(tape, "regress_on", 0);
    start_fitting(&f, tape, aj_truth(true));
    bool fits = fits_within(tape, basis, count, AJ_MAX_BASIS, "functions");
    for (size_t j = 0; fits && basis && j < count; j++)
        aj_add_function(&f, basis[j]);
    return leave(tape, outer, aj_record_fitted(&f, AJ_OP_FIT, y));
}

/* Where `now` is no more than the least `later` of any training path, exercise cannot pay. Leaving
 * those paths out spends the basis on the region that matters. */
aj_value(aj_exercise)(aj_value now, aj_value later, const aj_value *states, size_t count) {
    if (!varies(later))
        return aj_max(now, later);
    aj_tape *tape = later.tape;
    aj_fitting f;
    aj_scope outer = aj_tape_enter(tape, "exercise", 0);
    aj_value least = reduction(AJ_OP_LEAST, later, later);
    start_fitting(&f, tape, aj_greater(now, least));
    if (fits_within(tape, states, count, AJ_MAX_STATES, "states"))
        aj_add_states(&f, states, count, now);
    aj_value holding = aj_max(aj_record_fitted(&f, AJ_OP_RULE, later), least);
    return leave(tape, outer, aj_select(aj_sub(now, holding), now, later));
}

/* The multiple comes from the training paths, so it adds no bias, and any multiple is right. */
aj_value(aj_control)(aj_value y, aj_value c, aj_value mean) {
    if (!varies(y) || !varies(c))
        return y;
    aj_fitting f;
    aj_value coefficients[2];
    aj_scope outer = aj_tape_enter(y.tape, "control", 0);
    need_every_path(y.tape);
    if (aj_is_random(mean))
        aj_tape_fail(y.tape, "the mean of the control cannot depend on a draw");
    start_fitting(&f, y.tape, aj_truth(true));
    aj_value surprise = aj_sub(c, mean);
    aj_add_function(&f, aj_number(1));
    aj_add_function(&f, surprise);
    aj_record_fit(&f, AJ_OP_RULE, y, coefficients);
    return leave(y.tape, outer, aj_sub(y, aj_mul(coefficients[1], surprise)));
}
