/* A gradient as ordinary nodes of the tape that is being recorded. */
#ifndef AJ_CODEGEN_PASSES_GRADIENT_H
#define AJ_CODEGEN_PASSES_GRADIENT_H

#include "engine/tape/tape.h"

/* Fills `gradient` with the derivatives of `y` by the `xs`, through the nodes from `first` on. The
 * xs are nodes before those, in order. A failure sticks to the tape. */
void aj_record_gradient(aj_value y, size_t first, const aj_value *xs, size_t count,
                        aj_value *gradient);

#endif
