/* Exact quantiles of a kernel's outputs, in memory that does not grow with the paths.
 *
 * As in Floyd and Rivest's selection, a few paths give a bracket that is all but sure to hold the
 * quantile of many more. A replay then only counts the values outside it, and keeps those inside,
 * or an even share of them if they are too many. Replays go on until one has run every path and
 * kept all that it needs. */
#ifndef AJ_RISK_STAGES_QUANTILE_H
#define AJ_RISK_STAGES_QUANTILE_H

#include "risk/run/job.h"

typedef struct aj_span {
    double low, high;
    double share; /* of the paths, from `low` to `high` */
} aj_span;

/* A quantile, and the values around it whose mean slope is its Greek. */
typedef struct aj_window {
    double probability;
    const struct aj_window *whole; /* for a replicate, the job's own window; or NULL */

    double quantile;
    aj_span span, inner;  /* the second has half the reach */
    double reach;         /* in probability, on each side */
    double sparsity;      /* the quantile's slope by the probability */
    bool is_near_break;   /* within its error, of the edge of an atom or of a gap */
    double share_at_most; /* of a replicate's paths, at or below the whole's quantile */
} aj_window;

/* Fills one window for each output, from its first two fields. */
bool aj_find_quantiles(const aj_kernel *kernel, const aj_job *job, aj_window *windows,
                       aj_error *error);

#endif
