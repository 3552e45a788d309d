/* Shrinks what a reverse sweep keeps from the forward one. A value that a few cheap instructions
 * make from leaves and from values kept anyway is made again where it is needed. */
#ifndef AJ_CODEGEN_PASSES_RECOMPUTE_H
#define AJ_CODEGEN_PASSES_RECOMPUTE_H

#include "engine/tape/program.h"

/* The first `forward` nodes of `from` compute values. It becomes the count in `to`. */
bool aj_recompute(const aj_program *from, size_t *forward, aj_program *to);

#endif
