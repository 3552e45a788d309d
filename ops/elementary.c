/* Elementary functions. Near 0, where exp(x) - 1 cancels, they share one series for x coth(x). */
#include "ops/coefficients.h"
#include "ops/numerics.h"

aj_value aj_horner(aj_value x, const double *coefficients, size_t count) {
    aj_value sum = aj_number(coefficients[--count]);
    while (count--)
        sum = aj_add(aj_mul(sum, x), coefficients[count]);
    return sum;
}

static aj_value relu(aj_value x) { return aj_max(x, 0); }

static const aj_op relu_op = {AJ_OP("relu", AJ_ANY("x")), .unary = relu,
                              .description = "max(x, 0), with slope 1/2 at 0", .accuracy = "exact"};

/* Where lo equals hi, lo can only fall and hi only rise, so an x below them follows lo alone. The
 * tie in the min would give each half the slope; 2 lo - hi in place of lo makes up for that. */
static void clamp(aj_call *call) {
    aj_value x = aj_argument(call, 0), low = aj_argument(call, 1), high = aj_argument(call, 2);
    aj_value room = aj_sub(high, low), slack = aj_mul(AJ_PRICE_SLACK, aj_abs(high));
    aj_need_not_negative(call, aj_add(room, slack), "lo must not be above hi");
    if (!aj_is_random(room))
        low = aj_piecewise(room, low, aj_sub(low, room));
    aj_return_number(call, aj_min(aj_max(x, low), high));
}

static const aj_op clamp_op = {AJ_OP("clamp", AJ_ANY("x"), AJ_ANY("lo"), AJ_ANY("hi")),
                               .macro = clamp, .description = "min(max(x, lo), hi)",
                               .domain = "lo <= hi", .accuracy = "exact"};

/* exp(-|x|), which cannot overflow. */
static aj_value decay(aj_value x) { return aj_exp(aj_piecewise(x, aj_neg(x), x)); }

static aj_value sigmoid(aj_value x) {
    aj_value e = decay(x);
    return aj_div(aj_piecewise(x, 1, e), aj_add(1, e));
}

static const aj_op sigmoid_op = {AJ_OP("sigmoid", AJ_ANY("x")), .unary = sigmoid, .smooth = true,
                                 .description = "1 / (1 + exp(-x))", .accuracy = AJ_FULL_ACCURACY};

/* softplus(-|x|) */
static aj_value soft_excess(aj_value x) {
    aj_value e = decay(x), sum = aj_add(1, e);
    return aj_add(aj_log(sum), aj_log1p_remainder(e, sum));
}

static aj_value softplus(aj_value x) {
    aj_value excess = soft_excess(x);
    return aj_add(aj_piecewise(x, x, 0), excess);
}

static void softplus_rule(aj_call *call) {
    aj_return_number(call, aj_sigmoid(aj_argument(call, 0)));
}

static const aj_op softplus_op = {AJ_OP("softplus", AJ_ANY("x")),
                                  .unary = softplus,
                                  .rule = softplus_rule,
                                  .smooth = true,
                                  .description = "log(1 + exp(x))",
                                  .accuracy = AJ_FULL_ACCURACY};

static void logaddexp(aj_call *call) {
    aj_value a = aj_argument(call, 0), b = aj_argument(call, 1), lead = aj_sub(a, b);
    aj_value excess = soft_excess(lead);
    aj_return_number(call, aj_add(aj_piecewise(lead, a, b), excess));
}

static void logaddexp_rule(aj_call *call) {
    aj_value lead = aj_sub(aj_argument(call, 0), aj_argument(call, 1));
    aj_value e = decay(lead), larger = aj_div(1, aj_add(1, e)), smaller = aj_mul(e, larger);
    aj_return_partials(call, aj_piecewise(lead, larger, smaller),
                       aj_piecewise(lead, smaller, larger));
}

static const aj_op logaddexp_op = {AJ_OP("logaddexp", AJ_ANY("a"), AJ_ANY("b")),
                                   .macro = logaddexp,
                                   .rule = logaddexp_rule,
                                   .smooth = true,
                                   .description = "log(exp(a) + exp(b))",
                                   .accuracy = AJ_FULL_ACCURACY};

/* Positive where the series holds. */
static aj_value is_small(aj_value square) { return aj_sub(0.0625, square); }

static aj_value hyperbolic_tangent(aj_value x) {
    aj_value square = aj_mul(x, x), small = is_small(square);
    aj_value series = aj_polynomial(square, x_coth), e = decay(aj_add(x, x));
    aj_value rise = aj_sub(1, e), signed_rise = aj_piecewise(x, rise, aj_neg(rise));
    aj_value bottom = aj_piecewise(small, series, aj_add(1, e));
    return aj_div(aj_piecewise(small, x, signed_rise), bottom);
}

static const aj_op tanh_op = {AJ_OP("tanh", AJ_ANY("x")), .unary = hyperbolic_tangent,
                              .smooth = true, .description = "the hyperbolic tangent",
                              .accuracy = AJ_FULL_ACCURACY};

/* x / expm1(x) is h coth(h) - h, where h = x / 2. */
typedef struct bernoulli {
    aj_value holds, value;
} bernoulli;

static bernoulli bernoulli_series(aj_value x) {
    aj_value half = aj_mul(0.5, x), square = aj_mul(half, half), holds = is_small(square);
    return (bernoulli){holds, aj_sub(aj_polynomial(square, x_coth), half)};
}

static aj_value exp_minus_one(aj_value x) {
    bernoulli series = bernoulli_series(x);
    aj_value far = aj_sub(aj_exp(x), 1);
    return aj_piecewise(series.holds, aj_div(x, series.value), far);
}

static void expm1_rule(aj_call *call) { aj_return_number(call, aj_exp(aj_argument(call, 0))); }

static const aj_op expm1_op = {AJ_OP("expm1", AJ_ANY("x")), .unary = exp_minus_one,
                               .rule = expm1_rule,          .smooth = true,
                               .description = "exp(x) - 1", .accuracy = AJ_FULL_ACCURACY};

static aj_value exprel(aj_value x) {
    bernoulli series = bernoulli_series(x);
    aj_value inverse = aj_div(1, aj_piecewise(series.holds, series.value, x));
    aj_value root = aj_exp(aj_mul(0.5, x)); /* exp(x) overflows before the result does */
    aj_value far = aj_sub(aj_mul(root, aj_div(root, x)), inverse);
    return aj_piecewise(series.holds, inverse, far);
}

static const aj_op exprel_op = {AJ_OP("exprel", AJ_ANY("x")), .unary = exprel, .smooth = true,
                                .description = "(exp(x) - 1) / x, and 1 at 0",
                                .accuracy = AJ_FULL_ACCURACY};

static aj_value log_one_plus(aj_value x) {
    aj_value sum = aj_add(1, x), remainder = aj_log1p_remainder(x, sum);
    /* Further out the remainder is not needed, and at -1 or infinity it is NaN. */
    remainder = aj_piecewise(aj_sub(0.5, aj_abs(x)), remainder, 0);
    return aj_add(aj_log(sum), remainder);
}

static void log1p_rule(aj_call *call) {
    aj_return_number(call, aj_div(1, aj_add(1, aj_argument(call, 0))));
}

static const aj_op log1p_op = {AJ_OP("log1p", AJ_WITHIN("x", -1, INFINITY)),
                               .unary = log_one_plus,
                               .rule = log1p_rule,
                               .smooth = true,
                               .description = "log(1 + x)",
                               .domain = "x > -1",
                               .accuracy = AJ_FULL_ACCURACY};

/* log(x), but finite at 0 even in fp32, so that 0 times it is 0. */
static aj_value floored_log(aj_value x) { return aj_max(aj_log(x), -1e38); }

static aj_value by_squaring(aj_value x, unsigned exponent) {
    aj_value product = x;
    for (int bit = 30 - __builtin_clz(exponent); bit >= 0; bit--) {
        product = aj_mul(product, product);
        if (exponent >> bit & 1)
            product = aj_mul(product, x);
    }
    return product;
}

static aj_value whole_power(aj_value x, double exponent) {
    enum { MOST_SQUARED = 64 }; /* the error of squaring grows with the exponent */
    if (exponent == 0)
        return aj_piecewise(x, 1, 1); /* or NaN */
    if (fabs(exponent) <= MOST_SQUARED) {
        aj_value product = by_squaring(x, (unsigned)fabs(exponent));
        return exponent > 0 ? product : aj_div(1, product);
    }
    aj_value logarithm = aj_log(aj_abs(x)), size = aj_exp(aj_mul(exponent, logarithm));
    return fmod(exponent, 2) == 0 ? size : aj_piecewise(x, size, aj_neg(size));
}

static aj_value power_of(aj_value x, aj_value y) {
    if (y.tape)
        return aj_exp(aj_mul(y, floored_log(x)));
    if (!x.tape)
        return aj_number(isnan(x.number) || isnan(y.number) ? NAN : pow(x.number, y.number));
    if (isfinite(y.number) && y.number == floor(y.number))
        return whole_power(x, y.number);
    return y.number == 0.5 ? aj_sqrt(x) : aj_exp(aj_mul(y, aj_log(x)));
}

static void power(aj_call *call) {
    aj_return_number(call, power_of(aj_argument(call, 0), aj_argument(call, 1)));
}

static aj_value slope_by_base(aj_value x, aj_value y) {
    if (!x.tape || (!y.tape && y.number == 0))
        return aj_number(0);
    aj_value lower = aj_sub(y, 1);
    if (y.tape) { /* at x = y = 0 the slope is 0, and not 0 times infinity */
        aj_value size = aj_abs(y);
        lower = aj_piecewise(aj_add(aj_abs(x), size), lower, 0);
    }
    return aj_mul(y, aj_pow(x, lower));
}

static void power_rule(aj_call *call) {
    aj_value x = aj_argument(call, 0), y = aj_argument(call, 1), by_exponent = aj_number(0);
    if (y.tape) {
        aj_value result = aj_call_result(call).value;
        by_exponent = aj_mul(result, floored_log(x));
    }
    aj_return_partials(call, slope_by_base(x, y), by_exponent);
}

static const aj_op pow_op = {AJ_OP("pow", AJ_POSITIVE("x"), AJ_WITHIN("y", -8, 8)),
                             .macro = power,
                             .rule = power_rule,
                             .smooth = true,
                             .description = "x to the power y",
                             .domain =
                                 "x >= 0, or any x where y is whole and known while recording",
                             .accuracy = "1e-13; 1e-12 beyond 1e100 and 1e-100"};

aj_value(aj_relu)(aj_value x) { return aj_apply_to_numbers(&relu_op, &x); }
aj_value(aj_sigmoid)(aj_value x) { return aj_apply_to_numbers(&sigmoid_op, &x); }
aj_value(aj_softplus)(aj_value x) { return aj_apply_to_numbers(&softplus_op, &x); }
aj_value(aj_tanh)(aj_value x) { return aj_apply_to_numbers(&tanh_op, &x); }
aj_value(aj_expm1)(aj_value x) { return aj_apply_to_numbers(&expm1_op, &x); }
aj_value(aj_exprel)(aj_value x) { return aj_apply_to_numbers(&exprel_op, &x); }
aj_value(aj_log1p)(aj_value x) { return aj_apply_to_numbers(&log1p_op, &x); }
aj_value(aj_pow)(aj_value x, aj_value y) {
    return aj_apply_to_numbers(&pow_op, (aj_value[]){x, y});
}

aj_value(aj_logaddexp)(aj_value a, aj_value b) {
    return aj_apply_to_numbers(&logaddexp_op, (aj_value[]){a, b});
}

aj_value(aj_clamp)(aj_value x, aj_value lo, aj_value hi) {
    return aj_apply_to_numbers(&clamp_op, (aj_value[]){x, lo, hi});
}

static const aj_op *const ops[] = {&relu_op, &clamp_op, &sigmoid_op, &softplus_op, &logaddexp_op,
                                   &tanh_op, &expm1_op, &exprel_op,  &log1p_op,    &pow_op};
const aj_family aj_elementary_ops = {"Elementary functions", ops, AJ_COUNT(ops)};
