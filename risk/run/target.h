/* Running until every output's error meets a target.
 *
 * Each attempt is a whole run from the first path, sized by the errors of the one before. So the
 * last is a plain run of its paths, on any threads or ranks. An attempt whose size is only a guess
 * is kept small, and all but the last usually cost under a tenth of it. */
#ifndef AJ_RISK_RUN_TARGET_H
#define AJ_RISK_RUN_TARGET_H

#include "risk/run/result.h"

/* Runs the options' paths, in place of any earlier attempt, and gives its largest error. It should
 * show `share` of the progress that is left. */
typedef bool (*aj_attempt)(void *context, double share, double *largest_error, aj_error *error);

/* Changes the options' paths for each attempt. With no target it makes one, and changes nothing. */
bool aj_seek_target(aj_run_options *options, aj_attempt attempt, void *context, aj_error *error);

/* Among the outputs' values. It is infinite where one is unknown. */
double aj_largest_error(const aj_result *result);
bool aj_warn_of_missed_target(aj_result *result, aj_error *error);

#endif
