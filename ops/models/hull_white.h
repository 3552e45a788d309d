/* What the Hull-White ops share. The state x is the short rate less today's forward rate for that
 * time: dx = (y(t) - a x) dt + vol(t) dW, where y(t) is the variance of x(t). In this form only
 * discount factors are read from the curve, never their slopes, and nothing is divided by a. */
#ifndef AJ_OPS_MODELS_HULL_WHITE_H
#define AJ_OPS_MODELS_HULL_WHITE_H

#include "ops/models/model.h"

/* The vol is constant on each piece of time. The last piece has no end, so there is one vol more
 * than there are `ends`. A constant vol has no ends at all. */
typedef struct aj_rate_dynamics {
    aj_value reversion;
    aj_operand ends;
    const aj_value *vols;
} aj_rate_dynamics;

/* The reversion is argument `first`, and then come vol_times and vols. False if refused. */
bool aj_read_rate_dynamics(aj_call *call, size_t first, aj_rate_dynamics *dynamics);

/* y(time) */
aj_value aj_state_variance(aj_call *call, const aj_rate_dynamics *dynamics, aj_value time);
/* Its root, which keeps its slope at a constant vol of 0. */
aj_value aj_state_deviation(aj_call *call, const aj_rate_dynamics *dynamics, aj_value time);

/* Over a period, x gains `deviation` z1, and its integral gains `shared` z1 + `own` z2. */
typedef struct aj_rate_shock {
    aj_value deviation, shared, own;
    aj_value covariance, integral_variance; /* of those two gains, and of the second */
} aj_rate_shock;

aj_rate_shock aj_rate_shock_over(aj_call *call, const aj_rate_dynamics *dynamics, aj_value start,
                                 aj_value length);

/* ---- Parameters, with the ranges that op checks try ---- */

#define AJ_TERM_MODEL                                                                              \
    AJ_WITHIN("reversion", -0.1, 0.3), AJ_TIMES("vol_times"), AJ_PILLARS("vols", 0.001, 0.03),     \
        AJ_TIMES("times"), AJ_RATES
#define AJ_TERM_DOMAIN "vols >= 0; any reversion; vol_times and times increase from 0 or more"

/* For `into_domain`, on the numbers of AJ_TERM_MODEL. */
void aj_order_term_model(double *reversion);

#define AJ_TERM_OPERANDS(model)                                                                    \
    aj_scalar((model).reversion), AJ_CURVE_OPERANDS((model).vols), AJ_CURVE_OPERANDS((model).rates)

#endif
