/* Running a tape that has values across paths: see engine/tape/across.h.
 *
 * Each such value becomes one more input of a plain tape, which the backends run like any other. A
 * run finds those inputs stage by stage, runs the plain kernel, and then carries its Greeks by them
 * back through the stages, in reverse.
 *
 *     survey.c     what the tape alone says of its values
 *     compile.c    the plain tape, and its stages
 *     training.c   what a stage's fits need of the training paths, and the fits in order
 *     columns.c    arithmetic on those paths
 *     fit.c        one least-squares fit
 *     quantile.c   exact quantiles, in bounded memory
 *     window.c     the paths that a quantile's Greek is averaged over
 *     settle.c     the way forward
 *     sweep.c      the way back
 *     run.c        a job
 *     replicates.c its errors
 *     warnings.c   its warnings
 *     inspect.c    what other tools ask of a staged kernel
 *
 * docs/across.md gives the methods. */
#ifndef AJ_RISK_STAGES_STAGES_H
#define AJ_RISK_STAGES_STAGES_H

#include "risk/run/job.h"

typedef struct aj_stages aj_stages;

enum { AJ_MOST_REPLICATES = 64 };

/* A copy with the same nodes, in which those values are inputs, after the tape's own. NULL without
 * memory. */
aj_tape *aj_plain_tape(const aj_tape *staged);

/* In place of planning and building a kernel. A NULL backend is "auto". */
bool aj_stages_compile(aj_kernel *kernel, const aj_backend *backend, aj_error *error);
void aj_stages_free(aj_stages *stages);

/* The kernel that gives the outputs from those inputs. */
const aj_kernel *aj_stages_plain(const aj_kernel *kernel);
/* Its inputs for the job's first scenario, for the caller to free. */
double *aj_stages_settle(const aj_kernel *kernel, const aj_job *job, aj_error *error);

/* In place of aj_job_run and aj_review. */
bool aj_stages_run(const aj_kernel *kernel, const aj_job *job, aj_outcome *outcome,
                   aj_error *error);
bool aj_stages_review(aj_result *result, aj_error *error);

/* How many a run with these options fits on. */
uint64_t aj_training_paths(const aj_run_options *options);

#endif
