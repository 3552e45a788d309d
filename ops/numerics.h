/* Pieces that the standard macros share. */
#ifndef AJ_OPS_NUMERICS_H
#define AJ_OPS_NUMERICS_H

#include "ops/domain.h"

#define AJ_SQRT_2PI 2.5066282746310007
#define AJ_FULL_ACCURACY "1e-13"
#define AJ_ROUNDING_ONLY "rounding only"

/* Horner's rule on an array of coefficients, lowest power first. */
aj_value aj_horner(aj_value x, const double *coefficients, size_t count);
#define aj_polynomial(x, coefficients) aj_horner(x, coefficients, AJ_COUNT(coefficients))

/* The sum of products, which records nothing for a weight that is known to be 0. */
aj_value aj_dot(const aj_value *weights, const aj_value *xs, size_t count);

/* |x| with slope -1 at 0, as suits the other piecewise(x, ...) of a smooth macro. */
static inline aj_value aj_magnitude(aj_value x) { return aj_piecewise(x, x, aj_neg(x)); }

/* What rounding took from `sum`, which is 1 + x, divided by it: log1p(x) is log(sum) plus this. */
static inline aj_value aj_log1p_remainder(aj_value x, aj_value sum) {
    return aj_div(aj_sub(x, aj_sub(sum, 1)), sum);
}

static inline aj_value aj_minus_half_square(aj_value x) { return aj_mul(aj_mul(-0.5, x), x); }

/* The scaled tail M(t) = exp(t^2 / 2) norm_cdf(-t) for t >= -1/4: M(t + gap), and the fall
 * M(t) - M(t + gap) with no cancellation, however small the gap. */
typedef struct aj_tail_pair {
    aj_value far, fall;
} aj_tail_pair;
aj_tail_pair aj_scaled_tails(aj_value t, aj_value gap);
/* -M'(t), which is that fall over its gap in the limit. */
aj_value aj_scaled_tail_descent(aj_value t);

#define aj_return_number(call, x) aj_return(call, aj_scalar(x))
#define aj_return_partials(call, ...)                                                              \
    aj_return(call, aj_array((const aj_value[]){__VA_ARGS__}, (call)->op->parameter_count))

#endif
