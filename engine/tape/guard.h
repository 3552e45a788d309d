/* A tape's requirements, as a program of their own that is quick to check before every run. */
#ifndef AJ_ENGINE_TAPE_GUARD_H
#define AJ_ENGINE_TAPE_GUARD_H

#include "engine/tape/tape.h"

typedef struct aj_guard {
    const aj_tape *tape;
    aj_ids nodes;       /* the tape's `require` nodes */
    aj_program program; /* with a result for each */
} aj_guard;

/* False without memory. The caller frees the guard either way. */
bool aj_guard_make(const aj_tape *tape, aj_guard *guard);
/* Fails on an input that is not finite, or with the first requirement that is not met. */
bool aj_guard_check(const aj_guard *guard, const double *inputs, aj_error *error);
void aj_guard_free(aj_guard *guard);

#endif
