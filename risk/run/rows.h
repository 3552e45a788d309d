/* Each path's own outputs, for what a mean cannot give: samples, quantiles and fits. */
#ifndef AJ_RISK_RUN_ROWS_H
#define AJ_RISK_RUN_ROWS_H

#include "risk/run/job.h"

/* The outputs of some consecutive paths. Paths count as in aj_print_path, less Sobol's dealing:
 * there a scramble's points are consecutive. */
typedef struct aj_rows {
    uint64_t first;
    size_t count;
    const double *const *columns; /* [output][path] */
} aj_rows;

/* It is called on several threads at once, for paths in any order. `thread` is below the count that
 * aj_rows_threads gives, and no two calls that overlap share one. False is for lack of memory. */
typedef bool (*aj_row_reader)(void *context, size_t thread, const aj_rows *rows);

size_t aj_rows_threads(const aj_run_options *options);

/* Runs the first `paths` paths of the job's first scenario, or as many more as finish a chunk, and
 * gives the reader their outputs. An output that is not finite fails, as in a run. The job's team
 * is ignored, and its progress callback is polled. A tape without draws has one sample, however
 * many paths are asked for. */
bool aj_job_rows(const aj_kernel *kernel, const aj_job *job, uint64_t paths, aj_row_reader reader,
                 void *context, aj_error *error);

#endif
