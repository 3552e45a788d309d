/* The general run, on which aj_run and the risk tools are built: several sets of inputs on the same
 * draws, with standard errors for differences between them. */
#ifndef AJ_RISK_RUN_JOB_H
#define AJ_RISK_RUN_JOB_H

#include "backends/backend.h"
#include "engine/statistics/tally.h"
#include "risk/run/schedule.h"

/* aj_compile on a given backend, which need not be in the table. */
aj_kernel *aj_compile_on(const aj_backend *backend, const aj_tape *tape,
                         const aj_compile_options *options, aj_error *error);

/* Fills one value per input: the recorded ones, overridden by `bindings`. */
bool aj_bind_inputs(const aj_tape *tape, const aj_binding *bindings, size_t count, double *inputs,
                    aj_error *error);
/* Marks the inputs and the outputs that the options give Greeks. */
bool aj_mark_greeks(const aj_tape *tape, const aj_compile_options *options, bool *inputs,
                    bool *outputs, aj_error *error);
/* Whether inputs are finite and meet the tape's requirements, as a run would check. */
bool aj_kernel_accepts(const aj_kernel *kernel, const double *inputs, aj_error *error);

/* Calls the options' progress callback, if any, and fails if that cancels the run. */
bool aj_report_progress(const aj_run_options *options, double fraction, aj_error *error);

/* `weight` times one figure of one scenario, added to one contrast. */
typedef struct aj_term {
    size_t contrast, scenario, output;
    size_t input; /* AJ_NOT_FOUND for the output's value, else its Greek by this input */
    double weight;
} aj_term;

typedef struct aj_job {
    aj_run_options options; /* its bindings are not read */
    const double *inputs;   /* [scenario][input] */
    size_t scenarios;
    const aj_term *terms;
    size_t term_count;
    size_t contrasts;
    /* Scales every draw by 1 + nudge, on the oracle only, to measure a tape's conditioning. */
    double nudge;
    uint64_t batches; /* the fewest to take errors over; 0 is as many as aj_run takes */
    bool is_pathwise; /* leaves out the jump terms */
    /* For errors across jobs: a cut of the paths in place of the kernel's own, and where to keep
     * the means of groups of its chunks. A team keeps none. */
    const aj_schedule *schedule;
    aj_group_means kept;
    /* NULL, or the inputs at which to fit every scenario's exercise rules, as Greeks assume. */
    const double *rule_inputs;
    /* Raises each quantile by this share of its size. Backends round the path that is on it to
     * either side, so a comparison of them moves it off that path. */
    double quantile_lift;
    /* 0, or the most that the replicates behind the errors may cost, as a multiple of the job. At
     * least 2. */
    size_t replicate_budget;
} aj_job;

/* The kernel's own cut of the job's paths. */
bool aj_job_schedule(const aj_kernel *kernel, const aj_job *job, aj_schedule *schedule,
                     aj_error *error);

typedef struct aj_outcome {
    aj_result **results;    /* the caller's array, one per scenario; the caller frees each */
    aj_estimate *contrasts; /* the caller's array; their errors come from batch means */
    uint64_t batches;       /* behind those errors, which have one degree of freedom fewer */
} aj_outcome;

/* On failure no result is made. */
bool aj_job_run(const aj_kernel *kernel, const aj_job *job, aj_outcome *outcome, aj_error *error);
/* For a job of one scenario and no contrasts. NULL on failure. */
aj_result *aj_job_result(const aj_kernel *kernel, const aj_job *job, aj_error *error);

#endif
