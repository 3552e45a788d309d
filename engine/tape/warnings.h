/* A tape's warnings: those of its recorder, and the jumps that pathwise Greeks would miss. */
#ifndef AJ_ENGINE_TAPE_WARNINGS_H
#define AJ_ENGINE_TAPE_WARNINGS_H

#include "engine/tape/tape.h"

#include <adjoin/run.h>

/* Starts zeroed. The warnings borrow from the tape. */
typedef struct aj_warnings {
    AJ_VECTOR(aj_warning) list;
    aj_arena arena;
} aj_warnings;

/* `wanted` says which inputs get Greeks. False without memory. */
bool aj_warnings_find(const aj_tape *tape, const bool *wanted, aj_warnings *warnings);
void aj_warnings_free(aj_warnings *warnings);

#endif
