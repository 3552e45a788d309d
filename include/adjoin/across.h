/* Values that depend on all the paths of a run: means, quantiles, regressions and early exercise.
 * Each has Greeks that include its own dependence on the inputs. docs/across.md has the methods.
 *
 * Under a guard that depends on a draw, a fit is over the paths that meet the guard, and the other
 * calls are refused. */
#ifndef ADJOIN_ACROSS_H
#define ADJOIN_ACROSS_H

#include <adjoin/record.h>

#define AJ_MAX_BASIS 256 /* functions in one fit */
#define AJ_MAX_STATES 100
#define AJ_MAX_STAGES 128 /* means, quantiles and regressions inside one another */
/* Training paths times the values that the fits keep. */
#define AJ_MAX_TRAINING_NUMBERS 1000000000

/* The mean over the run's paths. */
AJ_API aj_value aj_expected(aj_value x);
/* The level that `x` is at or below with probability `p`, which depends on no draw. */
AJ_API aj_value aj_quantile(aj_value x, aj_value p);
/* The mean of the largest `1 - p` of `x`. */
AJ_API aj_value aj_shortfall(aj_value x, aj_value p);

/* The expected `y` given the states, or its least-squares fit on a basis, from training paths. */
AJ_API aj_value aj_regress(aj_value y, const aj_value *states, size_t count);
AJ_API aj_value aj_regress_on(aj_value y, const aj_value *basis, size_t count);
/* `now` on the paths where it beats the expected `later` given the states, and else `later`. */
AJ_API aj_value aj_exercise(aj_value now, aj_value later, const aj_value *states, size_t count);
/* `y`, less the multiple of `c - mean` that leaves it the least variance. */
AJ_API aj_value aj_control(aj_value y, aj_value c, aj_value mean);

#define aj_quantile(x, p) aj_quantile(x, AJ_VALUE(p))
#define aj_shortfall(x, p) aj_shortfall(x, AJ_VALUE(p))
#define aj_exercise(now, later, states, count) aj_exercise(AJ_VALUE(now), later, states, count)
#define aj_control(y, c, mean) aj_control(y, c, AJ_VALUE(mean))

#endif
