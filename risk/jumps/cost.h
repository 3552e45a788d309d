/* How many arcs a run can afford. Costs are counted from the tapes, in additions, so that every
 * backend and machine runs the same arcs. */
#ifndef AJ_RISK_JUMPS_COST_H
#define AJ_RISK_JUMPS_COST_H

#include "risk/jumps/survey.h"

/* Of a path that runs these nodes and gives their pathwise Greeks. */
double aj_cost_with_greeks(const aj_survey *survey, const aj_ids *nodes);
/* For the second tape's program, beside paths of that cost. False without memory. */
bool aj_arcs_per_path(const aj_program *arcs, double path_cost, double *arcs_per_path);

#endif
