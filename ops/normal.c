/* The normal law. A tail is exp(-t^2 / 2) times the scaled tail M(t), which falls gently from 1/2,
 * so that one approximation with no seam keeps its relative accuracy all the way out. */
#include "ops/coefficients.h"
#include "ops/numerics.h"

#define TAIL_ACCURACY "1e-13; 1e-12 in tails below 1e-30"

/* norm_cdf(-t) for t >= 0, given exp(-t^2 / 2), which is 0 from where the fit ends. */
static aj_value tail(aj_value t, aj_value gaussian) {
    aj_value near = aj_min(t, 39), top = aj_polynomial(near, near_tail_top);
    return aj_mul(gaussian, aj_div(top, aj_polynomial(near, near_tail_bottom)));
}

/* Where no exponential ends the range, M(t) is u P(u - 1/2) with u in (0, 1.06). */
enum { MAP_SCALE = 5 };
static aj_value mapped(aj_value t) { return aj_div(MAP_SCALE, aj_add(MAP_SCALE, t)); }

static aj_value scaled_tail(aj_value t) {
    aj_value u = mapped(t);
    return aj_mul(u, aj_polynomial(aj_sub(u, 0.5), whole_tail));
}

/* P at the far point, and its divided difference between the two. */
typedef struct chord {
    aj_value far, slope;
} chord;

/* Horner's rule at the far point leaves the coefficients of the divided difference. */
static chord chord_between(aj_value u_near, aj_value u_far) {
    aj_value v_near = aj_sub(u_near, 0.5), v_far = aj_sub(u_far, 0.5);
    size_t k = AJ_COUNT(whole_tail) - 1;
    aj_value p = aj_number(whole_tail[k]), slope = p;
    while (k--) {
        p = aj_add(aj_mul(p, v_far), whole_tail[k]);
        if (k)
            slope = aj_add(aj_mul(slope, v_near), p);
    }
    return (chord){p, slope};
}

aj_tail_pair aj_scaled_tails(aj_value t, aj_value gap) {
    aj_value u_near = mapped(t), u_far = mapped(aj_add(t, gap));
    chord p = chord_between(u_near, u_far);
    aj_value u_fall = aj_mul(aj_mul(gap, 1.0 / MAP_SCALE), u_near);
    u_fall = aj_mul(u_fall, u_far);
    aj_value by_u = aj_add(p.far, aj_mul(u_near, p.slope));
    return (aj_tail_pair){aj_mul(u_far, p.far), aj_mul(u_fall, by_u)};
}

aj_value aj_scaled_tail_descent(aj_value t) {
    aj_value u = mapped(t);
    chord p = chord_between(u, u);
    aj_value u_descent = aj_mul(aj_mul(u, 1.0 / MAP_SCALE), u);
    return aj_mul(u_descent, aj_add(p.far, aj_mul(u, p.slope)));
}

static aj_value gaussian(aj_value x) { return aj_exp(aj_minus_half_square(x)); }

static aj_value norm_pdf(aj_value x) { return aj_mul(1 / AJ_SQRT_2PI, gaussian(x)); }

static const aj_op norm_pdf_op = {AJ_OP("norm_pdf", AJ_ANY("x")), .unary = norm_pdf, .smooth = true,
                                  .description = "the standard normal density",
                                  .accuracy = AJ_FULL_ACCURACY};

static aj_value norm_cdf(aj_value x) {
    aj_value t = aj_magnitude(x), q = tail(t, gaussian(x));
    return aj_piecewise(x, aj_sub(1, q), q);
}

static void norm_cdf_rule(aj_call *call) { aj_return_number(call, norm_pdf(aj_argument(call, 0))); }

static const aj_op norm_cdf_op = {AJ_OP("norm_cdf", AJ_ANY("x")),
                                  .unary = norm_cdf,
                                  .rule = norm_cdf_rule,
                                  .smooth = true,
                                  .description = "the standard normal distribution function",
                                  .accuracy = AJ_FULL_ACCURACY};

/* One logarithm serves both sides: log1p(-q) on the right, and log(M) - x^2 / 2 on the left. */
static aj_value log_norm_cdf(aj_value x) {
    aj_value m = scaled_tail(aj_magnitude(x)), exponent = aj_minus_half_square(x);
    aj_value minus_q = aj_neg(aj_mul(aj_exp(exponent), m)), p = aj_add(1, minus_q);
    aj_value rest = aj_piecewise(x, aj_log1p_remainder(minus_q, p), exponent);
    return aj_add(aj_log(aj_piecewise(x, p, m)), rest);
}

static void log_norm_cdf_rule(aj_call *call) {
    aj_value x = aj_argument(call, 0), m = scaled_tail(aj_magnitude(x)), e = gaussian(x);
    aj_value p = aj_sub(1, aj_mul(e, m)), bottom = aj_mul(AJ_SQRT_2PI, aj_piecewise(x, p, m));
    aj_return_number(call, aj_div(aj_piecewise(x, e, 1), bottom));
}

static const aj_op log_norm_cdf_op = {AJ_OP("log_norm_cdf", AJ_ANY("x")),
                                      .unary = log_norm_cdf,
                                      .rule = log_norm_cdf_rule,
                                      .smooth = true,
                                      .description =
                                          "log(norm_cdf(x)), even where norm_cdf is 0 or 1",
                                      .accuracy = AJ_FULL_ACCURACY};

/* y = sqrt(-log(q)) - sqrt(log(2)) for the smaller tail q, written so as not to cancel at 1/2. */
static aj_value norm_quantile(aj_value p) {
    aj_value upper = aj_sub(p, 0.5), q = aj_piecewise(upper, aj_sub(1, p), p);
    aj_value depth = aj_neg(aj_log(aj_add(q, q)));
    aj_value roots = aj_add(aj_sqrt(aj_add(depth, M_LN2)), sqrt(M_LN2));
    aj_value y = aj_div(depth, aj_min(roots, 30)); /* infinite, and not NaN, at 0 and 1 */
    aj_value near = aj_min(y, 26.5), top = aj_polynomial(near, quantile_top);
    aj_value t = aj_mul(y, aj_div(top, aj_polynomial(near, quantile_bottom)));
    return aj_piecewise(upper, t, aj_sub(0, t));
}

static void norm_quantile_rule(aj_call *call) {
    aj_return_number(call, aj_div(AJ_SQRT_2PI, gaussian(aj_call_result(call).value)));
}

static const aj_op norm_quantile_op = {AJ_OP("norm_quantile", AJ_WITHIN("p", 0, 1)),
                                       .unary = norm_quantile,
                                       .rule = norm_quantile_rule,
                                       .smooth = true,
                                       .description = "the inverse of norm_cdf",
                                       .domain = "0 < p < 1",
                                       .accuracy = TAIL_ACCURACY};

static aj_value bell(aj_value x) { return aj_exp(aj_neg(aj_mul(x, x))); }

/* erfc(|x|) */
static aj_value error_tail(aj_value x) {
    aj_value t = aj_mul(M_SQRT2, aj_magnitude(x));
    return tail(t, aj_mul(2, bell(x)));
}

static aj_value error_function(aj_value x) {
    aj_value square = aj_mul(x, x), near = aj_mul(x, aj_polynomial(square, erf_ratio));
    aj_value size = aj_sub(1, error_tail(x)), far = aj_piecewise(x, size, aj_neg(size));
    return aj_piecewise(aj_sub(1.0 / 64, square), near, far);
}

static void erf_rule(aj_call *call) {
    aj_return_number(call, aj_mul(M_2_SQRTPI, bell(aj_argument(call, 0))));
}

static const aj_op erf_op = {AJ_OP("erf", AJ_ANY("x")),
                             .unary = error_function,
                             .rule = erf_rule,
                             .smooth = true,
                             .description = "the error function",
                             .accuracy = AJ_FULL_ACCURACY};

static aj_value complementary_error(aj_value x) {
    aj_value q = error_tail(x);
    return aj_piecewise(x, q, aj_sub(2, q));
}

static void erfc_rule(aj_call *call) {
    aj_return_number(call, aj_mul(-M_2_SQRTPI, bell(aj_argument(call, 0))));
}

static const aj_op erfc_op = {AJ_OP("erfc", AJ_ANY("x")),  .unary = complementary_error,
                              .rule = erfc_rule,           .smooth = true,
                              .description = "1 - erf(x)", .accuracy = AJ_FULL_ACCURACY};

aj_value(aj_norm_pdf)(aj_value x) { return aj_apply_to_numbers(&norm_pdf_op, &x); }
aj_value(aj_norm_cdf)(aj_value x) { return aj_apply_to_numbers(&norm_cdf_op, &x); }
aj_value(aj_log_norm_cdf)(aj_value x) { return aj_apply_to_numbers(&log_norm_cdf_op, &x); }
aj_value(aj_norm_quantile)(aj_value p) { return aj_apply_to_numbers(&norm_quantile_op, &p); }
aj_value(aj_erf)(aj_value x) { return aj_apply_to_numbers(&erf_op, &x); }
aj_value(aj_erfc)(aj_value x) { return aj_apply_to_numbers(&erfc_op, &x); }

static const aj_op *const ops[] = {&norm_pdf_op,      &norm_cdf_op, &log_norm_cdf_op,
                                   &norm_quantile_op, &erf_op,      &erfc_op};
const aj_family aj_normal_ops = {"The normal law", ops, AJ_COUNT(ops)};
