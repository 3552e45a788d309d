/* Exact quantiles of a kernel's outputs, in memory that does not grow with the paths.
 *
 * As in Floyd and Rivest's selection, a few paths give a bracket that is all but sure to hold the
 * quantile of many more. A replay then only counts the values outside it, and keeps those inside,
 * or an even share of them if they are too many. Replays go on until one has run every path and
 * kept all that it needs. */
#ifndef AJ_RISK_STAGES_QUANTILE_H
#define AJ_RISK_STAGES_QUANTILE_H

#include "risk/run/job.h"

/* A quantile, and the values around it whose mean slope is its Greek. */
typedef struct aj_window {
    double probability;
    double quantile, low, high;
    double share; /* of the paths, from `low` to `high` */
} aj_window;

/* Fills one window for each output, from its probability. Each is as wide, in probability, as suits
 * a run of `whole_paths`. */
bool aj_find_quantiles(const aj_kernel *kernel, const aj_job *job, uint64_t whole_paths,
                       aj_window *windows, aj_error *error);

#endif
