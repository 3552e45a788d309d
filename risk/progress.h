/* Showing many runs to a progress callback as one. */
#ifndef AJ_RISK_PROGRESS_H
#define AJ_RISK_PROGRESS_H

#include "base/error.h"

#include <adjoin/run.h>

typedef struct aj_phases {
    aj_progress report; /* the caller's */
    void *data;
    double from, to; /* the share of the whole that the current phase covers */
    double shown;
} aj_phases;

/* Takes over the options' callback. `phases` must not move while they are in use. */
void aj_phases_open(aj_phases *phases, aj_run_options *options);
/* Begins the phase that ends at `to`, and fails if the caller cancels. */
bool aj_phases_next(aj_phases *phases, double to, aj_error *error);
/* Fails if the caller cancels. */
bool aj_phases_poll(aj_phases *phases, aj_error *error);

#endif
