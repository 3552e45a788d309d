/* Judging a claimed slope by a ladder of central differences.
 *
 * No one bump suits every op: a large one straddles kinks, and a small one drowns in rounding. So a
 * slope is right if the extrapolation from any two rungs confirms it, and wrong only if the fine
 * rungs agree on something else. */
#ifndef AJ_CONFORMANCE_OPS_LADDER_H
#define AJ_CONFORMANCE_OPS_LADDER_H

#include <adjoin/op_check.h>

enum { AJ_RUNGS = 10, AJ_RUNG_RATIO = 4 };

/* One figure, from the largest step down. It is NaN outside the domain. */
typedef struct aj_difference_ladder {
    double step[AJ_RUNGS], up[AJ_RUNGS], down[AJ_RUNGS];
    double centre;
    double size; /* of what went into the figure, which sets its rounding noise */
} aj_difference_ladder;

/* The extrapolated slope from the rungs that agree best, and a bound on its error. */
typedef struct aj_slope_estimate {
    double slope, error;
} aj_slope_estimate;

aj_slope_estimate aj_estimate_slope(const aj_difference_ladder *ladder);
aj_op_verdict aj_judge_slope(const aj_difference_ladder *ladder, double slope);

#endif
