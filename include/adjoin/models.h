/* Curves and model steps, as standard ops. docs/models.md gives the schemes and their Greeks.
 *
 * A step takes its draws as arguments, so the caller can correlate them with other factors. Those
 * of one step must be independent standard normals. Times are in years, and rates are continuously
 * compounded. As in standard.h, a plain number can stand for any aj_value argument. */
#ifndef ADJOIN_MODELS_H
#define ADJOIN_MODELS_H

#include <adjoin/record.h>

/* ---- Curves ---- */

/* Zero rates, implied vols or cash dividends, by date. Borrows both arrays. */
typedef struct aj_curve {
    const aj_value *times, *values;
    size_t count;
} aj_curve;

AJ_API aj_value aj_discount(aj_value time, aj_curve rates);
/* The flat rate or vol that the curve implies from `start` to `end`. */
AJ_API aj_value aj_forward_rate(aj_value start, aj_value end, aj_curve rates);
AJ_API aj_value aj_forward_vol(aj_value start, aj_value end, aj_curve vols);
/* The dividends dated after `start` and up to `end`, grown at `rate` until `end`. */
AJ_API aj_value aj_cash_dividends(aj_value start, aj_value end, aj_value rate, aj_curve amounts);

/* ---- Black-Scholes and local volatility ---- */

/* The spot after `dt`, less a cash `dividend` that is paid then. */
AJ_API aj_value aj_black_scholes_step(aj_value spot, aj_value rate, aj_value vol, aj_value dividend,
                                      aj_value dt, aj_value z);

/* `vols` has a row of `spot_count` for each time. Borrows the arrays. */
typedef struct aj_surface {
    const aj_value *spots, *times, *vols;
    size_t spot_count, time_count;
} aj_surface;

AJ_API aj_value aj_local_vol(aj_value spot, aj_value time, aj_surface surface);
/* The spot at `end`. */
AJ_API aj_value aj_local_vol_step(aj_value spot, aj_value rate, aj_value start, aj_value end,
                                  aj_surface surface, aj_value z);
/* Writes the local vols for the spots and times of `grid`, whose own vols are not read, to `vols`.
 * The spots of `implied` are its strikes, and each of its times has one of the `forwards`. */
AJ_API void aj_dupire(aj_value spot, const aj_value *forwards, aj_surface implied, aj_surface grid,
                      aj_value *vols);

/* ---- Stochastic volatility ---- */

typedef struct aj_heston {
    aj_value kappa, theta, xi, rho;
} aj_heston;

typedef struct aj_heston_state {
    aj_value log_spot, variance;
} aj_heston_state;

/* Euler with full truncation: the variance may go below 0, and then counts as 0. */
AJ_API aj_heston_state aj_heston_step(aj_heston_state state, aj_value rate, aj_heston model,
                                      aj_value dt, aj_value z1, aj_value z2);
/* Andersen's quadratic-exponential scheme with his martingale correction. Its two branches are
 * blended so that nothing jumps. A step with rho * xi * dt past 1 may be refused. */
AJ_API aj_heston_state aj_heston_qe_step(aj_heston_state state, aj_value rate, aj_heston model,
                                         aj_value dt, aj_value z1, aj_value z2);
/* The undiscounted European call, from the variance today. */
AJ_API aj_value aj_heston_call(aj_value forward, aj_value strike, aj_value time, aj_value variance,
                               aj_heston model);

typedef struct aj_sabr {
    aj_value beta, nu, rho;
} aj_sabr;

typedef struct aj_sabr_state {
    aj_value forward, alpha;
} aj_sabr_state;

/* The forward is a martingale, absorbed at 0, so it can neither start nor go below 0, even where
 * beta is 0. For negative rates, shift it. */
AJ_API aj_sabr_state aj_sabr_step(aj_sabr_state state, aj_sabr model, aj_value dt, aj_value z1,
                                  aj_value z2);

/* ---- Jumps ---- */

#define AJ_MAX_POISSON_MEAN 2 /* a mean that depends on a draw may reach 8 */

/* A Poisson count from a uniform draw. Greeks include its steps as `mean` moves. For the same
 * Greeks by a likelihood ratio, draw the count with a known `sampled_mean` and multiply the payoff
 * by aj_poisson_weight. */
AJ_API aj_value aj_poisson(aj_value mean, aj_value u);
AJ_API aj_value aj_poisson_weight(aj_value count, aj_value mean, aj_value sampled_mean);

/* Each jump adds a normal of this mean and deviation to the log of the spot. */
typedef struct aj_merton {
    aj_value vol, intensity, jump_mean, jump_vol;
} aj_merton;

/* The spot after `dt`, in which it jumped `count` times. */
AJ_API aj_value aj_merton_step(aj_value spot, aj_value rate, aj_merton model, aj_value dt,
                               aj_value count, aj_value z1, aj_value z2);

/* ---- Hull-White ---- */

/* The state `x` is the short rate less today's forward rate for that time, so it starts at 0.
 * Use one model for every step and bond of a path. Each call assumes that its vol and reversion
 * have held since time 0, so if they change between steps, the paths no longer return the curve.
 * For vols that change, use aj_hull_white_term. */
typedef struct aj_hull_white {
    aj_value reversion, vol;
    aj_curve rates;
} aj_hull_white;

typedef struct aj_hull_white_state {
    aj_value x, discount; /* the second is the path's discount factor from time 0 */
} aj_hull_white_state;

AJ_API aj_hull_white_state aj_hull_white_step(aj_hull_white_state state, aj_value start,
                                              aj_value end, aj_hull_white model, aj_value z1,
                                              aj_value z2);
/* The price at `time` of 1 paid at `maturity`. */
AJ_API aj_value aj_hull_white_bond(aj_value x, aj_value time, aj_value maturity,
                                   aj_hull_white model);

/* Each of the `vols` holds up to its time, and the last one beyond. */
typedef struct aj_hull_white_term {
    aj_value reversion;
    aj_curve vols, rates;
} aj_hull_white_term;

AJ_API aj_hull_white_state aj_hull_white_term_step(aj_hull_white_state state, aj_value start,
                                                   aj_value end, aj_hull_white_term model,
                                                   aj_value z1, aj_value z2);
AJ_API aj_value aj_hull_white_term_bond(aj_value x, aj_value time, aj_value maturity,
                                        aj_hull_white_term model);
/* The price today of the European payer on a notional of 1, whose fixed leg accrues from `expiry`
 * and pays at the `count` dates. */
AJ_API aj_value aj_hull_white_swaption(aj_value expiry, const aj_value *dates, size_t count,
                                       aj_value strike, aj_hull_white_term model);
/* The price today of max(-value, 0) at `expiry`, where the value is that of the dated `amounts`.
 * Amounts that may give more than one exercise boundary are refused. */
AJ_API aj_value aj_hull_white_bond_put(aj_value expiry, aj_curve amounts, aj_hull_white_term model);

#define aj_discount(time, ...) aj_discount(AJ_VALUE(time), __VA_ARGS__)
#define aj_forward_rate(start, end, ...)                                                           \
    aj_forward_rate(AJ_VALUE(start), AJ_VALUE(end), __VA_ARGS__)
#define aj_forward_vol(start, end, ...) aj_forward_vol(AJ_VALUE(start), AJ_VALUE(end), __VA_ARGS__)
#define aj_cash_dividends(start, end, rate, ...)                                                   \
    aj_cash_dividends(AJ_VALUE(start), AJ_VALUE(end), AJ_VALUE(rate), __VA_ARGS__)
#define aj_black_scholes_step(spot, rate, vol, dividend, dt, z)                                    \
    aj_black_scholes_step(AJ_VALUE(spot), AJ_VALUE(rate), AJ_VALUE(vol), AJ_VALUE(dividend),       \
                          AJ_VALUE(dt), AJ_VALUE(z))
#define aj_local_vol(spot, time, ...) aj_local_vol(AJ_VALUE(spot), AJ_VALUE(time), __VA_ARGS__)
#define aj_local_vol_step(spot, rate, start, end, surface, z)                                      \
    aj_local_vol_step(AJ_VALUE(spot), AJ_VALUE(rate), AJ_VALUE(start), AJ_VALUE(end), surface,     \
                      AJ_VALUE(z))
#define aj_dupire(spot, ...) aj_dupire(AJ_VALUE(spot), __VA_ARGS__)
#define aj_heston_step(state, rate, model, dt, z1, z2)                                             \
    aj_heston_step(state, AJ_VALUE(rate), model, AJ_VALUE(dt), AJ_VALUE(z1), AJ_VALUE(z2))
#define aj_heston_qe_step(state, rate, model, dt, z1, z2)                                          \
    aj_heston_qe_step(state, AJ_VALUE(rate), model, AJ_VALUE(dt), AJ_VALUE(z1), AJ_VALUE(z2))
#define aj_heston_call(forward, strike, time, variance, ...)                                       \
    aj_heston_call(AJ_VALUE(forward), AJ_VALUE(strike), AJ_VALUE(time), AJ_VALUE(variance),        \
                   __VA_ARGS__)
#define aj_sabr_step(state, model, dt, z1, z2)                                                     \
    aj_sabr_step(state, model, AJ_VALUE(dt), AJ_VALUE(z1), AJ_VALUE(z2))
#define aj_poisson(mean, u) aj_poisson(AJ_VALUE(mean), AJ_VALUE(u))
#define aj_poisson_weight(count, mean, sampled_mean)                                               \
    aj_poisson_weight(AJ_VALUE(count), AJ_VALUE(mean), AJ_VALUE(sampled_mean))
#define aj_merton_step(spot, rate, model, dt, count, z1, z2)                                       \
    aj_merton_step(AJ_VALUE(spot), AJ_VALUE(rate), model, AJ_VALUE(dt), AJ_VALUE(count),           \
                   AJ_VALUE(z1), AJ_VALUE(z2))
#define aj_hull_white_step(state, start, end, model, z1, z2)                                       \
    aj_hull_white_step(state, AJ_VALUE(start), AJ_VALUE(end), model, AJ_VALUE(z1), AJ_VALUE(z2))
#define aj_hull_white_bond(x, time, maturity, ...)                                                 \
    aj_hull_white_bond(AJ_VALUE(x), AJ_VALUE(time), AJ_VALUE(maturity), __VA_ARGS__)
#define aj_hull_white_term_step(state, start, end, model, z1, z2)                                  \
    aj_hull_white_term_step(state, AJ_VALUE(start), AJ_VALUE(end), model, AJ_VALUE(z1),            \
                            AJ_VALUE(z2))
#define aj_hull_white_term_bond(x, time, maturity, ...)                                            \
    aj_hull_white_term_bond(AJ_VALUE(x), AJ_VALUE(time), AJ_VALUE(maturity), __VA_ARGS__)
#define aj_hull_white_swaption(expiry, dates, count, strike, ...)                                  \
    aj_hull_white_swaption(AJ_VALUE(expiry), dates, count, AJ_VALUE(strike), __VA_ARGS__)
#define aj_hull_white_bond_put(expiry, ...) aj_hull_white_bond_put(AJ_VALUE(expiry), __VA_ARGS__)

#endif
