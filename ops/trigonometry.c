/* Circular and hyperbolic functions, the common logarithm and the sign. */
#include "engine/tape/tape.h"
#include "ops/coefficients.h"
#include "ops/numerics.h"

#define ANGLE_DOMAIN "any; on vulkan, abs(x) <= 1e8, or 1e5 in fp32"

static aj_value sine(aj_value x) { return aj_record_unary(AJ_OP_SIN, x); }

static const aj_op sin_op = {AJ_OP("sin", AJ_ANY("x")),
                             .unary = sine,
                             .smooth = true,
                             .description = "the sine of x radians",
                             .domain = ANGLE_DOMAIN,
                             .accuracy = AJ_FULL_ACCURACY};

static aj_value cosine(aj_value x) { return aj_record_unary(AJ_OP_COS, x); }

static const aj_op cos_op = {AJ_OP("cos", AJ_ANY("x")),
                             .unary = cosine,
                             .smooth = true,
                             .description = "the cosine of x radians",
                             .domain = ANGLE_DOMAIN,
                             .accuracy = AJ_FULL_ACCURACY};

static aj_value tangent(aj_value x) {
    aj_value rise = sine(x), run = cosine(x);
    return aj_div(rise, run);
}

static const aj_op tan_op = {AJ_OP("tan", AJ_ANY("x")),
                             .unary = tangent,
                             .smooth = true,
                             .description = "the tangent of x radians",
                             .domain = ANGLE_DOMAIN,
                             .accuracy = AJ_FULL_ACCURACY};

static aj_value arctangent(aj_value x) { return aj_record_unary(AJ_OP_ATAN, x); }

static const aj_op atan_op = {AJ_OP("atan", AJ_ANY("x")), .unary = arctangent, .smooth = true,
                              .description = "the arctangent, from -pi/2 to pi/2",
                              .accuracy = AJ_FULL_ACCURACY};

/* The tangent of the angle from the nearest half-axis. At the origin it is -0, which leaves the
 * sign of the zero that it is added to. */
static aj_value slope_from_axis(aj_value y, aj_value x, aj_value is_upright) {
    aj_value rise = aj_piecewise(is_upright, aj_neg(x), y);
    aj_value run = aj_piecewise(is_upright, y, x);
    aj_value slope = aj_div(rise, run);
    return aj_piecewise(aj_abs(run), slope, -0.0);
}

/* The angle of that half-axis. Its steps at the diagonals cancel those of the angle from it, so the
 * only jump is where y changes sign, or x does if y stays at 0. */
static aj_value axis_angle(aj_value y, aj_value x, aj_value is_upright) {
    bool stays_on_axis = !y.tape && y.number == 0;
    aj_value is_left = aj_neg(x);
    aj_value level = stays_on_axis ? aj_select(is_left, M_PI, 0) : aj_piecewise(is_left, M_PI, 0);
    aj_value size = aj_piecewise(is_upright, M_PI_2, level);
    aj_value is_above = aj_add(y, aj_div(1, y)); /* tells 0 from -0 */
    return aj_select(is_above, size, aj_neg(size));
}

static aj_value polar_angle(aj_value y, aj_value x) {
    if (!x.tape && x.number > 0)
        return arctangent(aj_div(y, x));
    aj_value height = aj_abs(y);
    aj_value is_upright = aj_sub(height, aj_abs(x));
    aj_value from_axis = arctangent(slope_from_axis(y, x, is_upright));
    return aj_add(axis_angle(y, x, is_upright), from_axis);
}

static void arctangent2(aj_call *call) {
    aj_return_number(call, polar_angle(aj_argument(call, 0), aj_argument(call, 1)));
}

static const aj_op atan2_op = {AJ_OP("atan2", AJ_ANY("y"), AJ_ANY("x")), .macro = arctangent2,
                               .description =
                                   "the angle of the point (x, y), from -pi to pi, and 0 at the "
                                   "origin. It jumps across the negative x axis",
                               .domain = "not both infinite", .accuracy = AJ_FULL_ACCURACY};

/* exp(|x|) / 2, which is still finite where exp(|x|) has just overflowed. */
static aj_value half_growth(aj_value x) {
    aj_value root = aj_exp(aj_mul(0.5, aj_abs(x)));
    return aj_mul(aj_mul(0.5, root), root);
}

/* Near 0 the two exponentials cancel, so a series stands in. */
static aj_value hyperbolic_sine(aj_value x) {
    aj_value square = aj_mul(x, x);
    aj_value series = aj_mul(x, aj_polynomial(square, sinh_ratio));
    aj_value growth = half_growth(x);
    aj_value size = aj_sub(growth, aj_div(0.25, growth));
    aj_value far = aj_piecewise(x, size, aj_neg(size));
    return aj_piecewise(aj_sub(1, square), series, far);
}

static void sinh_rule(aj_call *call) { aj_return_number(call, aj_cosh(aj_argument(call, 0))); }

static const aj_op sinh_op = {AJ_OP("sinh", AJ_ANY("x")),
                              .unary = hyperbolic_sine,
                              .rule = sinh_rule,
                              .smooth = true,
                              .description = "the hyperbolic sine",
                              .accuracy = AJ_FULL_ACCURACY};

static aj_value hyperbolic_cosine(aj_value x) {
    aj_value growth = half_growth(x);
    return aj_add(growth, aj_div(0.25, growth));
}

static void cosh_rule(aj_call *call) { aj_return_number(call, aj_sinh(aj_argument(call, 0))); }

static const aj_op cosh_op = {AJ_OP("cosh", AJ_ANY("x")),
                              .unary = hyperbolic_cosine,
                              .rule = cosh_rule,
                              .smooth = true,
                              .description = "the hyperbolic cosine",
                              .accuracy = AJ_FULL_ACCURACY};

/* A known number may go on to `floor`, so it gets libm's, which is exact at powers of ten. */
static aj_value common_log(aj_value x) {
    return x.tape ? aj_mul(aj_log(x), M_LOG10E) : aj_number(log10(x.number));
}

static const aj_op log10_op = {AJ_OP("log10", AJ_POSITIVE("x")),
                               .unary = common_log,
                               .smooth = true,
                               .description = "the logarithm to base 10",
                               .domain = "x > 0",
                               .accuracy = "1e-13; exact at a power of ten known while recording"};

static aj_value signum(aj_value x) { return aj_select(x, 1, aj_select(aj_neg(x), -1, 0)); }

static const aj_op sign_op = {
    AJ_OP("sign", AJ_ANY("x")), .unary = signum,
    .description = "-1, 0 or 1, as x is below, at or above 0. It jumps there", .accuracy = "exact"};

aj_value(aj_sin)(aj_value x) { return aj_apply_to_numbers(&sin_op, &x); }
aj_value(aj_cos)(aj_value x) { return aj_apply_to_numbers(&cos_op, &x); }
aj_value(aj_tan)(aj_value x) { return aj_apply_to_numbers(&tan_op, &x); }
aj_value(aj_atan)(aj_value x) { return aj_apply_to_numbers(&atan_op, &x); }
aj_value(aj_sinh)(aj_value x) { return aj_apply_to_numbers(&sinh_op, &x); }
aj_value(aj_cosh)(aj_value x) { return aj_apply_to_numbers(&cosh_op, &x); }
aj_value(aj_log10)(aj_value x) { return aj_apply_to_numbers(&log10_op, &x); }
aj_value(aj_sign)(aj_value x) { return aj_apply_to_numbers(&sign_op, &x); }

aj_value(aj_atan2)(aj_value y, aj_value x) {
    return aj_apply_to_numbers(&atan2_op, (aj_value[]){y, x});
}

static const aj_op *const ops[] = {&sin_op,  &cos_op,  &tan_op,   &atan_op, &atan2_op,
                                   &sinh_op, &cosh_op, &log10_op, &sign_op};
const aj_family aj_trigonometric_ops = {"Trigonometry, log10 and sign", ops, AJ_COUNT(ops)};
