/* The standard ops, which docs/ops.md describes. These calls always mean the standard op, even
 * where a registry shadows its name. Each takes plain numbers too; given nothing else it needs no
 * tape, and gives NaN for arguments that it would refuse. So it does on a path where a draw takes
 * it outside its domain. */
#ifndef ADJOIN_STANDARD_H
#define ADJOIN_STANDARD_H

#include <adjoin/record.h>

AJ_API aj_value aj_relu(aj_value x);
AJ_API aj_value aj_clamp(aj_value x, aj_value lo, aj_value hi);
AJ_API aj_value aj_sigmoid(aj_value x);
AJ_API aj_value aj_softplus(aj_value x);
AJ_API aj_value aj_logaddexp(aj_value a, aj_value b);
AJ_API aj_value aj_tanh(aj_value x);
AJ_API aj_value aj_expm1(aj_value x);
AJ_API aj_value aj_exprel(aj_value x);
AJ_API aj_value aj_log1p(aj_value x);
AJ_API aj_value aj_pow(aj_value x, aj_value y);

AJ_API aj_value aj_sin(aj_value x);
AJ_API aj_value aj_cos(aj_value x);
AJ_API aj_value aj_tan(aj_value x);
AJ_API aj_value aj_atan(aj_value x);
AJ_API aj_value aj_atan2(aj_value y, aj_value x);
AJ_API aj_value aj_sinh(aj_value x);
AJ_API aj_value aj_cosh(aj_value x);
AJ_API aj_value aj_log10(aj_value x);
AJ_API aj_value aj_sign(aj_value x);

AJ_API aj_value aj_asin(aj_value x);
AJ_API aj_value aj_acos(aj_value x);
AJ_API aj_value aj_asinh(aj_value x);
AJ_API aj_value aj_acosh(aj_value x);
AJ_API aj_value aj_atanh(aj_value x);
AJ_API aj_value aj_cbrt(aj_value x);
AJ_API aj_value aj_hypot(aj_value x, aj_value y);

AJ_API aj_value aj_norm_pdf(aj_value x);
AJ_API aj_value aj_norm_cdf(aj_value x);
AJ_API aj_value aj_log_norm_cdf(aj_value x);
AJ_API aj_value aj_norm_quantile(aj_value p);
AJ_API aj_value aj_erf(aj_value x);
AJ_API aj_value aj_erfc(aj_value x);

AJ_API aj_value aj_step(aj_value x, aj_value width);
AJ_API aj_value aj_ramp(aj_value x, aj_value width);
AJ_API aj_value aj_between(aj_value x, aj_value lo, aj_value hi, aj_value width);
AJ_API aj_value aj_survival(aj_value a, aj_value b, aj_value variance);

AJ_API aj_value aj_black(aj_value forward, aj_value strike, aj_value vol, aj_value time);
AJ_API aj_value aj_implied_vol(aj_value price, aj_value forward, aj_value strike, aj_value time);
AJ_API aj_value aj_bachelier(aj_value forward, aj_value strike, aj_value vol, aj_value time);

AJ_API aj_value aj_interp(aj_value x, const aj_value *xs, const aj_value *ys, size_t count);
AJ_API aj_value aj_spline(aj_value x, const aj_value *xs, const aj_value *ys, size_t count);
/* `corr` is `count` by `count`, by rows. `correlated` gets `count` values, and may be `z`. */
AJ_API void aj_correlate(const aj_value *corr, const aj_value *z, size_t count,
                         aj_value *correlated);

#define aj_relu(x) aj_relu(AJ_VALUE(x))
#define aj_clamp(x, lo, hi) aj_clamp(AJ_VALUE(x), AJ_VALUE(lo), AJ_VALUE(hi))
#define aj_sigmoid(x) aj_sigmoid(AJ_VALUE(x))
#define aj_softplus(x) aj_softplus(AJ_VALUE(x))
#define aj_logaddexp(a, b) aj_logaddexp(AJ_VALUE(a), AJ_VALUE(b))
#define aj_tanh(x) aj_tanh(AJ_VALUE(x))
#define aj_expm1(x) aj_expm1(AJ_VALUE(x))
#define aj_exprel(x) aj_exprel(AJ_VALUE(x))
#define aj_log1p(x) aj_log1p(AJ_VALUE(x))
#define aj_pow(x, y) aj_pow(AJ_VALUE(x), AJ_VALUE(y))
#define aj_sin(x) aj_sin(AJ_VALUE(x))
#define aj_cos(x) aj_cos(AJ_VALUE(x))
#define aj_tan(x) aj_tan(AJ_VALUE(x))
#define aj_atan(x) aj_atan(AJ_VALUE(x))
#define aj_atan2(y, x) aj_atan2(AJ_VALUE(y), AJ_VALUE(x))
#define aj_sinh(x) aj_sinh(AJ_VALUE(x))
#define aj_cosh(x) aj_cosh(AJ_VALUE(x))
#define aj_log10(x) aj_log10(AJ_VALUE(x))
#define aj_sign(x) aj_sign(AJ_VALUE(x))
#define aj_asin(x) aj_asin(AJ_VALUE(x))
#define aj_acos(x) aj_acos(AJ_VALUE(x))
#define aj_asinh(x) aj_asinh(AJ_VALUE(x))
#define aj_acosh(x) aj_acosh(AJ_VALUE(x))
#define aj_atanh(x) aj_atanh(AJ_VALUE(x))
#define aj_cbrt(x) aj_cbrt(AJ_VALUE(x))
#define aj_hypot(x, y) aj_hypot(AJ_VALUE(x), AJ_VALUE(y))
#define aj_norm_pdf(x) aj_norm_pdf(AJ_VALUE(x))
#define aj_norm_cdf(x) aj_norm_cdf(AJ_VALUE(x))
#define aj_log_norm_cdf(x) aj_log_norm_cdf(AJ_VALUE(x))
#define aj_norm_quantile(p) aj_norm_quantile(AJ_VALUE(p))
#define aj_erf(x) aj_erf(AJ_VALUE(x))
#define aj_erfc(x) aj_erfc(AJ_VALUE(x))
#define aj_step(x, width) aj_step(AJ_VALUE(x), AJ_VALUE(width))
#define aj_ramp(x, width) aj_ramp(AJ_VALUE(x), AJ_VALUE(width))
#define aj_between(x, lo, hi, width)                                                               \
    aj_between(AJ_VALUE(x), AJ_VALUE(lo), AJ_VALUE(hi), AJ_VALUE(width))
#define aj_survival(a, b, variance) aj_survival(AJ_VALUE(a), AJ_VALUE(b), AJ_VALUE(variance))
#define aj_black(forward, strike, vol, time)                                                       \
    aj_black(AJ_VALUE(forward), AJ_VALUE(strike), AJ_VALUE(vol), AJ_VALUE(time))
#define aj_implied_vol(price, forward, strike, time)                                               \
    aj_implied_vol(AJ_VALUE(price), AJ_VALUE(forward), AJ_VALUE(strike), AJ_VALUE(time))
#define aj_bachelier(forward, strike, vol, time)                                                   \
    aj_bachelier(AJ_VALUE(forward), AJ_VALUE(strike), AJ_VALUE(vol), AJ_VALUE(time))
#define aj_interp(x, xs, ys, count) aj_interp(AJ_VALUE(x), xs, ys, count)
#define aj_spline(x, xs, ys, count) aj_spline(AJ_VALUE(x), xs, ys, count)

#endif
