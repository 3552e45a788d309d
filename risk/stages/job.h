/* A job on a staged kernel, while it runs. */
#ifndef AJ_RISK_STAGES_JOB_H
#define AJ_RISK_STAGES_JOB_H

#include "risk/progress.h"
#include "risk/stages/plan.h"

typedef struct aj_staged_job {
    const aj_kernel *kernel;
    const aj_stages *stages;
    aj_job job;
    aj_phases phases;
    aj_trial *trials; /* by scenario, and then one for the job's `rule_inputs` */
    aj_result **results;
    aj_arena arena;
} aj_staged_job;

/* Gives new errors to the figures and contrasts that have any of that noise. */
bool aj_replicate(aj_staged_job *j, unsigned noise, aj_outcome *outcome, aj_error *error);

#endif
