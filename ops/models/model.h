/* What the model steps share.
 *
 * No pass reassociates, so the brackets here decide what is hoisted: each step first combines its
 * parameters, and only then touches the state and the draws. */
#ifndef AJ_OPS_MODELS_MODEL_H
#define AJ_OPS_MODELS_MODEL_H

#include "ops/numerics.h"

#include <adjoin/models.h>

extern const aj_op aj_discount_op, aj_forward_rate_op, aj_forward_vol_op, aj_cash_dividends_op,
    aj_black_scholes_step_op, aj_local_vol_op, aj_local_vol_step_op, aj_dupire_op,
    aj_heston_step_op, aj_heston_qe_step_op, aj_heston_call_op, aj_sabr_step_op, aj_poisson_op,
    aj_poisson_weight_op, aj_merton_step_op, aj_hull_white_step_op, aj_hull_white_bond_op,
    aj_hull_white_term_step_op, aj_hull_white_term_bond_op, aj_hull_white_swaption_op,
    aj_hull_white_bond_put_op;

/* ---- Parameters, with the ranges that op checks try ---- */

enum { AJ_TRIED_PILLARS = 3 };

#define AJ_TRIED_ARRAY(parameter, from, to, count)                                                 \
    { .name = (parameter), .shape = AJ_ARRAY, .low = (from), .high = (to), .length = (count) }
#define AJ_PILLARS(parameter, from, to) AJ_TRIED_ARRAY(parameter, from, to, AJ_TRIED_PILLARS)
#define AJ_TIME(parameter) AJ_WITHIN(parameter, 0.1, 3)
#define AJ_TIMES(parameter) AJ_PILLARS(parameter, 0.25, 2)
#define AJ_RATES AJ_PILLARS("rates", -0.02, 0.1)
#define AJ_SPOT AJ_WITHIN("spot", 20, 200)
#define AJ_RATE AJ_WITHIN("rate", -0.05, 0.2)
#define AJ_VOL(parameter) AJ_WITHIN(parameter, 0.05, 0.8)
#define AJ_RHO AJ_WITHIN("rho", -0.99, 0.99)
#define AJ_DT AJ_WITHIN("dt", 0.004, 1)
#define AJ_NORMAL(parameter) AJ_WITHIN(parameter, -4, 4)

/* For `into_domain`: running totals make positive numbers increase. */
void aj_make_increasing(double *numbers, size_t count);

/* ---- Conditions ---- */

void aj_need_correlation(aj_call *call, aj_value rho);

/* ---- Arithmetic ---- */

static inline aj_value aj_square(aj_value x) { return aj_mul(x, x); }
static inline aj_value aj_half(aj_value x) { return aj_mul(0.5, x); }
static inline bool aj_is_known_zero(aj_value x) { return !x.tape && x.number == 0; }

/* A normal that has correlation `rho` with `z1`. */
aj_value aj_correlated(aj_value rho, aj_value z1, aj_value z2);
/* The change in the log of a spot that drifts at `rate`. */
aj_value aj_log_return(aj_value rate, aj_value vol, aj_value dt, aj_value z);

/* The spot after that change. Only the first of a chain of steps has to check its sign. */
aj_value aj_grow_spot(aj_call *call, aj_value spot, aj_value log_return);

/* The curve whose times are argument `first`, and whose values come next; empty if refused. */
aj_curve aj_curve_argument(aj_call *call, size_t first);
/* The same from two arrays that the caller has checked. It leaves out a pillar once theta has
 * passed it. */
aj_curve aj_curve_ahead(aj_call *call, const aj_operand *arrays);
/* The time, held within piece i, which ends at pillar i. The first piece has no beginning, and the
 * one after the last pillar no end. */
aj_value aj_within_piece(const aj_operand *pillars, size_t i, aj_value time);
/* A time to integrate the curve from or to: the pillar, if only rounding parts them. */
aj_value aj_curve_time(aj_call *call, aj_curve curve, aj_value time);
/* The integral from `start` to `end` of what has the curve's values as its averages from time 0. */
aj_value aj_curve_integral(aj_call *call, aj_curve averages, aj_value start, aj_value end);
aj_value aj_curve_discount(aj_call *call, aj_curve rates, aj_value time);

/* Mean reversion at speed `a` over a time `t`. All are free of cancellation, at a = 0 too. */
typedef struct aj_reversion {
    aj_value decay;  /* exp(-a t) */
    aj_value span;   /* (1 - decay) / a, which tends to t */
    aj_value weight; /* tanh(a t / 2) / a: of each end in the integral of the process, given both */
    aj_value bridge; /* (t - 2 weight) / a^2: the variance of that integral at a vol of 1 */
} aj_reversion;

aj_reversion aj_reversion_over(aj_value a, aj_value t);
aj_value aj_reversion_span(aj_value a, aj_value t);

/* A variable of mean 1 and that deviation, which is never negative and is drawn from a normal. */
aj_value aj_match_moments(aj_value deviation, aj_value z);

typedef struct aj_tilted {
    aj_value ratio;  /* that variable */
    aj_value growth; /* exp(tilt (ratio - 1) / deviation), divided by its mean */
} aj_tilted;

/* The mean is finite if tilt * deviation < 1. The deviation may be 0. */
aj_tilted aj_match_and_tilt(aj_value deviation, aj_value tilt, aj_value z);

/* ---- Steps with a state of two numbers ---- */

typedef struct aj_state_pair {
    aj_value first, second;
} aj_state_pair;

void aj_return_pair(aj_call *call, aj_value first, aj_value second);
aj_state_pair aj_apply_for_pair(const aj_op *op, const aj_operand *arguments);

#define AJ_CURVE_OPERANDS(curve)                                                                   \
    aj_array((curve).times, (curve).count), aj_array((curve).values, (curve).count)
#define AJ_SURFACE_OPERANDS(surface)                                                               \
    aj_array((surface).spots, (surface).spot_count),                                               \
        aj_array((surface).times, (surface).time_count),                                           \
        aj_array((surface).vols, (surface).spot_count *(surface).time_count)

#endif
