/* Inverse circular and hyperbolic functions, and roots. Each keeps its relative accuracy near its
 * zeros, and none overflows before its result does. */
#include "ops/numerics.h"

/* sqrt(1 - x^2), with no cancellation near either end. */
static aj_value complement(aj_value x) {
    aj_value below = aj_sub(1, x), above = aj_add(1, x);
    return aj_sqrt(aj_mul(below, above));
}

/* Both go by half the angle, since atan2 would bring a jump that they do not have. */
static aj_value arcsine(aj_value x) {
    return aj_mul(2, aj_atan(aj_div(x, aj_add(1, complement(x)))));
}

static aj_value arccosine(aj_value x) {
    aj_value below = aj_sub(1, x), above = aj_add(1, x);
    return aj_mul(2, aj_atan(aj_sqrt(aj_div(below, above))));
}

static void asin_rule(aj_call *call) {
    aj_return_number(call, aj_div(1, complement(aj_argument(call, 0))));
}

static void acos_rule(aj_call *call) {
    aj_return_number(call, aj_div(-1, complement(aj_argument(call, 0))));
}

static const aj_op asin_op = {AJ_OP("asin", AJ_WITHIN("x", -1, 1)),
                              .unary = arcsine,
                              .rule = asin_rule,
                              .smooth = true,
                              .description = "the arcsine, from -pi/2 to pi/2",
                              .domain = "-1 <= x <= 1",
                              .accuracy = AJ_FULL_ACCURACY};

static const aj_op acos_op = {AJ_OP("acos", AJ_WITHIN("x", -1, 1)),
                              .unary = arccosine,
                              .rule = acos_rule,
                              .smooth = true,
                              .description = "the arccosine, from 0 to pi",
                              .domain = "-1 <= x <= 1",
                              .accuracy = AJ_FULL_ACCURACY};

/* Positive where 1 is lost beside size^2. Further out that square would overflow. */
static aj_value is_huge(aj_value size) { return aj_sub(size, 1e9); }

/* sqrt(1 + size^2) */
static aj_value unit_hypotenuse(aj_value size) {
    aj_value root = aj_sqrt(aj_add(1, aj_mul(size, size)));
    return aj_piecewise(is_huge(size), size, root);
}

/* log(size + hypotenuse), which for a huge size is log(size) + log(2). */
static aj_value area_sine(aj_value x) {
    aj_value size = aj_magnitude(x), huge = is_huge(size);
    aj_value rise = aj_div(size, aj_add(1, unit_hypotenuse(size)));
    aj_value excess = aj_piecewise(huge, -1, aj_mul(size, rise));
    aj_value logarithm = aj_log1p(aj_add(size, excess));
    aj_value area = aj_add(logarithm, aj_piecewise(huge, M_LN2, 0));
    return aj_piecewise(aj_neg(x), aj_neg(area), area);
}

static void asinh_rule(aj_call *call) {
    aj_return_number(call, aj_div(1, unit_hypotenuse(aj_magnitude(aj_argument(call, 0)))));
}

static const aj_op asinh_op = {AJ_OP("asinh", AJ_ANY("x")),
                               .unary = area_sine,
                               .rule = asinh_rule,
                               .smooth = true,
                               .description = "the inverse of sinh",
                               .accuracy = AJ_FULL_ACCURACY};

/* cosh(2y) = 1 + 2 sinh(y)^2 */
static aj_value area_cosine(aj_value x) {
    return aj_mul(2, aj_asinh(aj_sqrt(aj_mul(0.5, aj_sub(x, 1)))));
}

static const aj_op acosh_op = {AJ_OP("acosh", AJ_WITHIN("x", 1, INFINITY)),
                               .unary = area_cosine,
                               .smooth = true,
                               .description = "the inverse of cosh that is not negative",
                               .domain = "x >= 1",
                               .accuracy = AJ_FULL_ACCURACY};

static aj_value area_tangent(aj_value x) {
    aj_value above = aj_log1p(x), below = aj_log1p(aj_neg(x));
    return aj_mul(0.5, aj_sub(above, below));
}

static const aj_op atanh_op = {
    AJ_OP("atanh", AJ_WITHIN("x", -1, 1)), .unary = area_tangent,  .smooth = true,
    .description = "the inverse of tanh",  .domain = "-1 < x < 1", .accuracy = AJ_FULL_ACCURACY};

static aj_value cube_root(aj_value x) {
    aj_value size = aj_exp(aj_div(aj_log(aj_magnitude(x)), 3));
    return aj_piecewise(aj_neg(x), aj_neg(size), size);
}

static void cbrt_rule(aj_call *call) {
    aj_value root = aj_call_result(call).value;
    aj_return_number(call, aj_div(1.0 / 3, aj_mul(root, root)));
}

static const aj_op cbrt_op = {AJ_OP("cbrt", AJ_ANY("x")), .unary = cube_root, .rule = cbrt_rule,
                              .description = "the real cube root, whose slope at 0 is infinite",
                              .accuracy = AJ_FULL_ACCURACY};

/* The shorter side is measured in the longer, which keeps its square in range. */
static void hypotenuse(aj_call *call) {
    aj_value x = aj_abs(aj_argument(call, 0)), y = aj_abs(aj_argument(call, 1));
    aj_value longer = aj_max(x, y), shorter = aj_min(x, y);
    aj_value ratio = aj_piecewise(longer, aj_div(shorter, longer), 0);
    aj_return_number(call, aj_mul(longer, aj_sqrt(aj_add(1, aj_mul(ratio, ratio)))));
}

/* At the origin the slopes are 0, as that of abs is. */
static void hypot_rule(aj_call *call) {
    aj_value length = aj_call_result(call).value;
    aj_value by_x = aj_piecewise(length, aj_div(aj_argument(call, 0), length), 0);
    aj_value by_y = aj_piecewise(length, aj_div(aj_argument(call, 1), length), 0);
    aj_return_partials(call, by_x, by_y);
}

static const aj_op hypot_op = {AJ_OP("hypot", AJ_ANY("x"), AJ_ANY("y")),
                               .macro = hypotenuse,
                               .rule = hypot_rule,
                               .description = "sqrt(x^2 + y^2), with slopes of 0 at the origin",
                               .domain = "not both infinite",
                               .accuracy = AJ_FULL_ACCURACY};

aj_value(aj_asin)(aj_value x) { return aj_apply_to_numbers(&asin_op, &x); }
aj_value(aj_acos)(aj_value x) { return aj_apply_to_numbers(&acos_op, &x); }
aj_value(aj_asinh)(aj_value x) { return aj_apply_to_numbers(&asinh_op, &x); }
aj_value(aj_acosh)(aj_value x) { return aj_apply_to_numbers(&acosh_op, &x); }
aj_value(aj_atanh)(aj_value x) { return aj_apply_to_numbers(&atanh_op, &x); }
aj_value(aj_cbrt)(aj_value x) { return aj_apply_to_numbers(&cbrt_op, &x); }

aj_value(aj_hypot)(aj_value x, aj_value y) {
    return aj_apply_to_numbers(&hypot_op, (aj_value[]){x, y});
}

static const aj_op *const ops[] = {&asin_op,  &acos_op, &asinh_op, &acosh_op,
                                   &atanh_op, &cbrt_op, &hypot_op};
const aj_family aj_inverse_ops = {"Inverse functions and roots", ops, AJ_COUNT(ops)};
