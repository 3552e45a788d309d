/* Hull-White's steps and bonds, fitted to a curve. A constant vol is a term structure of one piece.
 */
#include "ops/models/hull_white.h"

#include "engine/tape/tape.h"

#include <float.h>

/* What a bond and a step both need of the period from `start` to `end`. */
typedef struct period {
    aj_rate_dynamics dynamics;
    aj_value start, length;
    aj_value forward_integral, span;
    aj_value variance; /* of x at the start */
} period;

/* Whether one of two times can move while the other stays. */
static bool move_apart(aj_value start, aj_value end) {
    if (!start.tape || !end.tape)
        return start.tape != end.tape && !aj_is_random(start) && !aj_is_random(end);
    return aj_value_is(start, AJ_OP_INPUT) && aj_value_is(end, AJ_OP_INPUT) &&
           start.node != end.node;
}

/* A period of no length can only grow, so on a pillar each end has the forward rate of its own
 * side. Opening the period by one rounding gives it that, in place of the mean of the two. */
static aj_value forward_integral(aj_call *call, aj_curve rates, aj_value start, aj_value end,
                                 aj_value length) {
    bool can_open = move_apart(start, end);
    start = aj_curve_time(call, rates, start);
    end = aj_curve_time(call, rates, end);
    if (can_open) {
        start = aj_piecewise(length, start, aj_mul(start, 1 - DBL_EPSILON));
        end = aj_piecewise(length, end, aj_mul(end, 1 + DBL_EPSILON));
    }
    return aj_curve_integral(call, rates, start, end);
}

/* The reversion is argument `first`, and then comes one vol or a term structure of them. Gives the
 * argument after those, or 0 if refused. */
static size_t read_dynamics(aj_call *call, size_t first, aj_rate_dynamics *dynamics) {
    const aj_operand *vol = &call->arguments[first + 1];
    if (vol->is_array)
        return aj_read_rate_dynamics(call, first, dynamics) ? first + 3 : 0;
    aj_need_vol(call, vol->value, "the vol must not be negative");
    *dynamics = (aj_rate_dynamics){aj_argument(call, first), aj_array(NULL, 0), &vol->value};
    return first + 2;
}

/* Its start is argument `first`; then come its end, the dynamics and the curve. */
static bool read_period(aj_call *call, size_t first, period *p) {
    aj_value start = aj_argument(call, first), end = aj_argument(call, first + 1);
    p->start = aj_need_duration(call, start, "a time must not be negative");
    p->length = aj_need_duration(call, aj_sub(end, start),
                                 "the second time must not come before the first");
    size_t curve = read_dynamics(call, first + 2, &p->dynamics);
    if (!curve)
        return false;
    aj_curve rates = aj_curve_argument(call, curve);
    p->forward_integral = forward_integral(call, rates, start, end, p->length);
    p->span = aj_reversion_span(p->dynamics.reversion, p->length);
    p->variance = aj_state_variance(call, &p->dynamics, p->start);
    return true;
}

/* Minus the log of the bond's price where x is 0. */
static aj_value bond_exponent(const period *p) {
    return aj_add(p->forward_integral, aj_mul(aj_half(aj_square(p->span)), p->variance));
}

static void hull_white_bond(aj_call *call) {
    period p;
    if (!read_period(call, 1, &p))
        return;
    aj_value fixed = aj_neg(bond_exponent(&p));
    aj_return_number(call, aj_exp(aj_sub(fixed, aj_mul(p.span, aj_argument(call, 0)))));
}

/* x and its integral are jointly normal. The step's discount factor is the bond over the step,
 * times a lognormal of mean 1 in the shock to that integral. */
static void hull_white_step(aj_call *call) {
    size_t last = call->op->parameter_count - 1;
    aj_value x = aj_argument(call, 0), discount = aj_argument(call, 1);
    aj_value z1 = aj_argument(call, last - 1), z2 = aj_argument(call, last);
    period p;
    if (!read_period(call, 2, &p))
        return;
    aj_rate_shock shock = aj_rate_shock_over(call, &p.dynamics, p.start, p.length);
    aj_value decay = aj_exp(aj_neg(aj_mul(p.dynamics.reversion, p.length)));
    aj_value inherited = aj_mul(p.span, aj_mul(p.variance, decay));
    aj_value drift = aj_add(inherited, shock.covariance);
    aj_value convexity = aj_half(shock.integral_variance);
    aj_value fixed = aj_neg(aj_add(bond_exponent(&p), convexity));

    aj_value exponent = aj_sub(fixed, aj_mul(p.span, x));
    exponent = aj_sub(exponent, aj_mul(shock.shared, z1));
    exponent = aj_sub(exponent, aj_mul(shock.own, z2));
    aj_value mean = aj_add(drift, aj_mul(decay, x));
    x = aj_add(mean, aj_mul(shock.deviation, z1));
    aj_return_pair(call, x, aj_mul(discount, aj_exp(exponent)));
}

/* ---- A constant vol ---- */

#define STATE AJ_WITHIN("x", -0.05, 0.05)
#define DISCOUNT AJ_WITHIN("discount", 0.2, 1.1)
#define MODEL                                                                                      \
    AJ_WITHIN("reversion", -0.1, 2), AJ_WITHIN("vol", 0.001, 0.03), AJ_TIMES("times"), AJ_RATES

static void order_period(double *start) {
    aj_make_increasing(start, 2);
    aj_make_increasing(start + 4, AJ_TRIED_PILLARS);
}

static void order_bond(double *numbers, size_t count, void *data) {
    (void)count, (void)data;
    order_period(numbers + 1);
}

static void order_step(double *numbers, size_t count, void *data) {
    (void)count, (void)data;
    order_period(numbers + 2);
}

const aj_op aj_hull_white_step_op = {
    AJ_OP("hull_white_step", STATE, DISCOUNT, AJ_TIME("start"), AJ_TIME("end"), MODEL,
          AJ_NORMAL("z1"), AJ_NORMAL("z2")),
    .macro = hull_white_step,
    .into_domain = order_step,
    .description = "[x, discount] at end under Hull-White, fitted to a curve of zero rates. They "
                   "start from [0, 1]; x is the short rate less today's forward rate. The vol must "
                   "be the same at every step, or the curve is not returned",
    .domain = "0 <= start <= end; vol >= 0; any reversion; times increase from 0 or more",
    .accuracy = "exact in law, for any step; no cancellation at small reversion"};

const aj_op aj_hull_white_bond_op = {
    AJ_OP("hull_white_bond", STATE, AJ_TIME("time"), AJ_TIME("maturity"), MODEL),
    .macro = hull_white_bond,
    .into_domain = order_bond,
    .description = "the price at that time and x of 1 paid at maturity",
    .domain = "0 <= time <= maturity; vol >= 0; any reversion; times increase from 0 or more",
    .accuracy = "rounding only; no cancellation at small reversion"};

#define MODEL_OPERANDS(model)                                                                      \
    aj_scalar((model).reversion), aj_scalar((model).vol), AJ_CURVE_OPERANDS((model).rates)

aj_hull_white_state(aj_hull_white_step)(aj_hull_white_state state, aj_value start, aj_value end,
                                        aj_hull_white model, aj_value z1, aj_value z2) {
    aj_operand arguments[] = {aj_scalar(state.x), aj_scalar(state.discount), aj_scalar(start),
                              aj_scalar(end),     MODEL_OPERANDS(model),     aj_scalar(z1),
                              aj_scalar(z2)};
    aj_state_pair next = aj_apply_for_pair(&aj_hull_white_step_op, arguments);
    return (aj_hull_white_state){next.first, next.second};
}

aj_value(aj_hull_white_bond)(aj_value x, aj_value time, aj_value maturity, aj_hull_white model) {
    aj_operand arguments[] = {aj_scalar(x), aj_scalar(time), aj_scalar(maturity),
                              MODEL_OPERANDS(model)};
    return aj_apply_to_operands(&aj_hull_white_bond_op, arguments).value;
}

/* ---- Vols that change over time ---- */

static void order_term_bond(double *numbers, size_t count, void *data) {
    (void)count, (void)data;
    aj_make_increasing(numbers + 1, 2);
    aj_order_term_model(numbers + 3);
}

static void order_term_step(double *numbers, size_t count, void *data) {
    order_term_bond(numbers + 1, count - 1, data);
}

const aj_op aj_hull_white_term_step_op = {
    AJ_OP("hull_white_term_step", STATE, DISCOUNT, AJ_TIME("start"), AJ_TIME("end"), AJ_TERM_MODEL,
          AJ_NORMAL("z1"), AJ_NORMAL("z2")),
    .macro = hull_white_step,
    .into_domain = order_term_step,
    .description =
        "hull_white_step where vols[i] holds up to vol_times[i], and the last one beyond",
    .domain = "0 <= start <= end; " AJ_TERM_DOMAIN,
    .accuracy = "exact in law, for any step; no cancellation at small reversion"};

const aj_op aj_hull_white_term_bond_op = {
    AJ_OP("hull_white_term_bond", STATE, AJ_TIME("time"), AJ_TIME("maturity"), AJ_TERM_MODEL),
    .macro = hull_white_bond,
    .into_domain = order_term_bond,
    .description = "hull_white_bond under those vols",
    .domain = "0 <= time <= maturity; " AJ_TERM_DOMAIN,
    .accuracy = "rounding only; no cancellation at small reversion"};

aj_hull_white_state(aj_hull_white_term_step)(aj_hull_white_state state, aj_value start,
                                             aj_value end, aj_hull_white_term model, aj_value z1,
                                             aj_value z2) {
    aj_operand arguments[] = {aj_scalar(state.x), aj_scalar(state.discount), aj_scalar(start),
                              aj_scalar(end),     AJ_TERM_OPERANDS(model),   aj_scalar(z1),
                              aj_scalar(z2)};
    aj_state_pair next = aj_apply_for_pair(&aj_hull_white_term_step_op, arguments);
    return (aj_hull_white_state){next.first, next.second};
}

aj_value(aj_hull_white_term_bond)(aj_value x, aj_value time, aj_value maturity,
                                  aj_hull_white_term model) {
    aj_operand arguments[] = {aj_scalar(x), aj_scalar(time), aj_scalar(maturity),
                              AJ_TERM_OPERANDS(model)};
    return aj_apply_to_operands(&aj_hull_white_term_bond_op, arguments).value;
}
