/* Showing many runs to a progress callback as one. */
#ifndef AJ_RISK_PROGRESS_H
#define AJ_RISK_PROGRESS_H

#include "base/error.h"

#include <adjoin/run.h>

typedef struct aj_stages {
    aj_progress report; /* the caller's */
    void *data;
    double from, to; /* the share of the whole that the current stage covers */
    double shown;
} aj_stages;

/* Takes over the options' callback. `stages` must not move while they are in use. */
void aj_stages_open(aj_stages *stages, aj_run_options *options);
/* Begins the stage that ends at `to`, and fails if the caller cancels. */
bool aj_stages_next(aj_stages *stages, double to, aj_error *error);
/* Fails if the caller cancels. */
bool aj_stages_poll(aj_stages *stages, aj_error *error);

#endif
