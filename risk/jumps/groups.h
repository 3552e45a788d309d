/* Which parts of outputs share an arc.
 *
 * An arc samples one crossing, so parts that share it share its precision too. Trades with
 * conditions of their own therefore get arcs of their own, and so does their total. But outputs of
 * one trade, such as its flows by date, each add a few conditions to those of the one before, and
 * an arc for each would make the cost quadratic. Those share one. */
#ifndef AJ_RISK_JUMPS_GROUPS_H
#define AJ_RISK_JUMPS_GROUPS_H

#include "risk/jumps/terms.h"

typedef struct aj_groups {
    aj_ids parts;  /* group by group */
    aj_ids starts; /* where each group begins among those, and last where they end */
} aj_groups;

/* False without memory; the caller frees the groups either way. */
bool aj_group_parts(const aj_survey *survey, const aj_terms *terms, aj_groups *groups);
void aj_groups_free(aj_groups *groups);

#endif
