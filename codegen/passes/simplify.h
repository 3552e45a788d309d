/* Constant folding, common subexpressions and dead code. Inputs are never folded, draws keep their
 * numbers, and nothing is reassociated. `require` nodes go, since no result reads them. */
#ifndef AJ_CODEGEN_PASSES_SIMPLIFY_H
#define AJ_CODEGEN_PASSES_SIMPLIFY_H

#include "engine/tape/program.h"

/* As with every pass, false means no memory, and the caller frees `to` either way. */
bool aj_simplify(const aj_program *from, aj_program *to);

#endif
