/* Stand-ins for digitals, kinks and barriers. They do not jump, so their Greeks need no arcs. */
#include "ops/numerics.h"

#define WIDTH_DOMAIN "width > 0"

/* Where x lies in the band, from 0 to 1. */
static aj_value position(aj_value x, aj_value width) {
    aj_value u = aj_add(aj_div(x, width), 0.5);
    return aj_min(aj_max(u, 0), 1);
}

static aj_value checked_position(aj_call *call) {
    aj_need(call, aj_argument(call, 1), "the width must be positive");
    return position(aj_argument(call, 0), aj_argument(call, 1));
}

static aj_value quintic(aj_value u) {
    static const double factor[] = {10, -15, 6};
    aj_value cube = aj_mul(aj_mul(u, u), u);
    return aj_mul(cube, aj_polynomial(u, factor));
}

static aj_value quintic_integral(aj_value u) {
    static const double factor[] = {2.5, -3, 1};
    aj_value square = aj_mul(u, u), fourth = aj_mul(square, square);
    return aj_mul(fourth, aj_polynomial(u, factor));
}

static void step(aj_call *call) { aj_return_number(call, quintic(checked_position(call))); }

/* The factored slope does not cancel at the top of the band. */
static void step_rule(aj_call *call) {
    aj_value width = aj_argument(call, 1), u = position(aj_argument(call, 0), width);
    aj_value hump = aj_mul(u, aj_sub(1, u)), square = aj_mul(hump, hump);
    aj_value slope = aj_mul(square, aj_div(30, width));
    aj_return_partials(call, slope, aj_mul(slope, aj_sub(0.5, u)));
}

static const aj_op step_op = {AJ_OP("step", AJ_ANY("x"), AJ_POSITIVE("width")),
                              .macro = step,
                              .rule = step_rule,
                              .smooth = true,
                              .description = "rises from 0 to 1 across a band around 0: 10u^3 - "
                                             "15u^4 + 6u^5 with u = clamp(x / width + 0.5, 0, 1)",
                              .domain = WIDTH_DOMAIN,
                              .accuracy = AJ_ROUNDING_ONLY};

static void ramp(aj_call *call) {
    aj_value x = aj_argument(call, 0), u = checked_position(call);
    aj_value inside = aj_mul(aj_argument(call, 1), quintic_integral(u));
    aj_return_number(call, aj_piecewise(aj_sub(1, u), inside, x));
}

/* ramp(x) - relu(x) is even, so the slope by the width is taken on the side that does not cancel.
 */
static void ramp_rule(aj_call *call) {
    aj_value x = aj_argument(call, 0), width = aj_argument(call, 1);
    aj_value u = position(aj_neg(aj_magnitude(x)), width), area = quintic_integral(u);
    aj_value height = quintic(u), by_width = aj_add(area, aj_mul(aj_sub(0.5, u), height));
    aj_return_partials(call, aj_step(x, width), by_width);
}

static const aj_op ramp_op = {AJ_OP("ramp", AJ_ANY("x"), AJ_POSITIVE("width")),
                              .macro = ramp,
                              .rule = ramp_rule,
                              .smooth = true,
                              .description =
                                  "the integral of step: max(x, 0) with its corner rounded",
                              .domain = WIDTH_DOMAIN,
                              .accuracy = AJ_ROUNDING_ONLY};

static void between(aj_call *call) {
    aj_value x = aj_argument(call, 0), width = aj_argument(call, 3);
    aj_value above_low = aj_step(aj_sub(x, aj_argument(call, 1)), width);
    aj_value above_high = aj_step(aj_sub(x, aj_argument(call, 2)), width);
    aj_return_number(call, aj_sub(above_low, above_high));
}

static const aj_op between_op = {
    AJ_OP("between", AJ_ANY("x"), AJ_ANY("lo"), AJ_ANY("hi"), AJ_POSITIVE("width")),
    .macro = between,
    .smooth = true,
    .description = "step(x - lo, width) - step(x - hi, width)",
    .domain = WIDTH_DOMAIN,
    .accuracy = AJ_ROUNDING_ONLY};

static void survival(aj_call *call) {
    aj_value a = aj_argument(call, 0), b = aj_argument(call, 1), variance = aj_argument(call, 2);
    aj_need_not_negative(call, variance, "the variance must not be negative");
    variance = aj_piecewise(variance, variance, 0);
    aj_value product = aj_mul(a, b), exponent = aj_mul(product, aj_div(-2, variance));
    aj_value chance = aj_neg(aj_expm1(exponent));
    aj_return_number(call, aj_piecewise(aj_min(a, b), chance, 0));
}

static const aj_op survival_op = {
    AJ_OP("survival", AJ_ANY("a"), AJ_ANY("b"), AJ_POSITIVE("variance")), .macro = survival,
    .description = "the chance that a Brownian bridge from a to b above a barrier does not touch "
                   "it; 0 unless both are positive",
    .domain = "variance >= 0", .accuracy = AJ_FULL_ACCURACY};

aj_value(aj_step)(aj_value x, aj_value width) {
    return aj_apply_to_numbers(&step_op, (aj_value[]){x, width});
}

aj_value(aj_ramp)(aj_value x, aj_value width) {
    return aj_apply_to_numbers(&ramp_op, (aj_value[]){x, width});
}

aj_value(aj_between)(aj_value x, aj_value lo, aj_value hi, aj_value width) {
    return aj_apply_to_numbers(&between_op, (aj_value[]){x, lo, hi, width});
}

aj_value(aj_survival)(aj_value a, aj_value b, aj_value variance) {
    return aj_apply_to_numbers(&survival_op, (aj_value[]){a, b, variance});
}

static const aj_op *const ops[] = {&step_op, &ramp_op, &between_op, &survival_op};
const aj_family aj_smoother_ops = {"Smoothers", ops, AJ_COUNT(ops)};
