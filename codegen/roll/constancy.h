/* Which words of the schedule a body finds the same on every run, or changing evenly by trip. */
#ifndef AJ_CODEGEN_ROLL_CONSTANCY_H
#define AJ_CODEGEN_ROLL_CONSTANCY_H

#include "codegen/roll/roll.h"

typedef struct aj_word_pattern {
    uint32_t first; /* its value in each run's first trip, or AJ_NONE if that varies */
    uint32_t step;  /* from one trip to the next, modulo 2^32; 0 only if it is always so */
    bool is_even;   /* whether the step is always the same */
} aj_word_pattern;

/* For each body, the words of a run's head, of a trip and of its tail, end to end. NULL without
 * memory. */
aj_word_pattern **aj_word_patterns(const aj_rolled *rolled, aj_arena *arena);

#endif
