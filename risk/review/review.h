/* The review of a finished run, which warns of figures that look right and may not be.
 *
 *     tails.c      a few paths decide a figure, so its error is itself unknown
 *     unseen.c     a value is constant on every path of the run, but not on all paths
 *     steep.c      the payoff jumps in its arithmetic, or rises too steeply for the paths
 *     ties.c       an input lies exactly on a condition's boundary
 *     solves.c     a solve is singular or ill-conditioned
 *     precision.c  fp32 has lost a figure
 *     factors.c    Sobol's bridge does not fit the payoff's steps
 *
 * Only the runs that a caller sees are reviewed, and not the bumps and pilots behind them.
 * docs/reliability.md gives the thresholds and how often they raise a false alarm. */
#ifndef AJ_RISK_REVIEW_REVIEW_H
#define AJ_RISK_REVIEW_REVIEW_H

#include "risk/run/result.h"

/* Adds to the result's warnings and to its time, and reports its solves. */
bool aj_review(aj_result *result, aj_error *error);
/* That, less the solves, which the parts of a staged result leave to the whole. */
bool aj_review_figures(aj_result *result, aj_error *error);

/* For a base run alone, since its scenarios have the same steps. The options are that run's. */
bool aj_review_factors(aj_result *result, const aj_run_options *options, aj_error *error);

/* The parts. Those with no `error` are false without memory. */
bool aj_review_tails(aj_result *result);
bool aj_review_unseen(aj_result *result);
bool aj_review_steepness(aj_result *result);
bool aj_review_solves(aj_result *result);
bool aj_review_ties(aj_result *result);
bool aj_review_precision(aj_result *result, aj_error *error);

/* Adds the inputs that get Greeks and that go into the value of any of the nodes. */
void aj_concern_inputs_of(aj_concern *concern, const aj_kernel *kernel, const aj_ids *nodes);

#endif
