/* Reading a caller's run options, once for all the jobs of a run. */
#ifndef AJ_RISK_RUN_OPTIONS_H
#define AJ_RISK_RUN_OPTIONS_H

#include "risk/run/job.h"

/* Lays `given` over the defaults, finds automatic factors, and gives the user's draws a path for
 * each row. */
bool aj_run_options_read(aj_run_options *options, const aj_run_options *given, const aj_tape *tape,
                         aj_error *error);
/* The same, but that it does not look at the values of the user's draws. */
bool aj_run_options_skim(aj_run_options *options, const aj_run_options *given, const aj_tape *tape,
                         aj_error *error);

/* Whether the paths and threads are within their limits. Every job checks this. */
bool aj_run_options_in_range(const aj_run_options *options, aj_error *error);

/* The job of one scenario that a caller's options describe. Close it whether or not it opened. */
bool aj_plain_job_open(aj_job *job, const aj_kernel *kernel, const aj_run_options *given,
                       aj_error *error);
void aj_plain_job_close(aj_job *job);

/* These refuse an option that `what`, such as "a check", cannot honour. */
bool aj_lacks_target(const aj_run_options *options, const char *what, aj_error *error);
bool aj_lacks_own_draws(const aj_run_options *options, const char *what, aj_error *error);

#endif
