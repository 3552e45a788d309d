/* Which words of the schedule a body finds the same on every run and trip. */
#ifndef AJ_CODEGEN_ROLL_CONSTANCY_H
#define AJ_CODEGEN_ROLL_CONSTANCY_H

#include "codegen/roll/roll.h"

/* For each body, the words of a run's head, of a trip and of its tail, end to end: each one's
 * value, or AJ_NONE if it varies. NULL without memory. */
uint32_t **aj_constant_words(const aj_rolled *rolled, aj_arena *arena);

#endif
