/* Which pairs of inputs can have a second derivative: those that meet in a step that is not linear.
 * A sum of trades has none between two trades' own inputs. */
#ifndef AJ_RISK_GAMMAS_PATTERN_H
#define AJ_RISK_GAMMAS_PATTERN_H

#include "risk/gammas/reach.h"

/* `moves` has the marks of the inputs that each node of the reach depends on. This adds to `meets`
 * those that an output's slope by the node can depend on. */
void aj_trace_meetings(const aj_reach *reach, const aj_marks *moves, aj_marks *meets);

#endif
