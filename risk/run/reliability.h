/* The warnings that only a run can give. */
#ifndef AJ_RISK_RUN_RELIABILITY_H
#define AJ_RISK_RUN_RELIABILITY_H

#include "risk/run/result.h"

/* Warns `unreliable` of the outputs whose jump terms rest on too few of the run's arcs. False
 * without memory. */
bool aj_warn_of_few_meetings(aj_result *result);
/* Warns of the jumps that arcs would have accounted for, had the draws not been the user's. False
 * without memory. */
bool aj_warn_of_jumps_in_own_draws(aj_result *result);

#endif
