/* Where the fast kernel guards a product of the chain rule: see differentiate.h. A wrong guess here
 * costs time, and never changes a result. */
#ifndef AJ_CODEGEN_PASSES_GUARDS_H
#define AJ_CODEGEN_PASSES_GUARDS_H

#include "codegen/passes/sweep.h"

/* Fills the sweep's `hazard`, which starts zeroed. */
void aj_find_hazards(aj_sweep *sweep);
/* Whether a zero may meet an infinity or NaN on the way between a node and its operand `k`. */
bool aj_needs_guard(const aj_sweep *sweep, aj_id id, size_t k);

#endif
