/* Checking that a program is well formed, and keeps the promises of the stage that made it. */
#ifndef AJ_ENGINE_TAPE_VERIFY_H
#define AJ_ENGINE_TAPE_VERIFY_H

#include "engine/tape/program.h"

enum aj_guarantee {
    AJ_ALL_LIVE = 1 << 0, /* each node reaches a result, or has an effect */
    AJ_NO_RULES = 1 << 1, /* no `attach` or `require` is left */
    /* Backends have every primitive, and each result is an instruction and not a leaf. */
    AJ_RUNNABLE = 1 << 2
};

/* Whatever the guarantees, operands must come before their readers, in the number and of the kind
 * that the primitive takes. The message blames `stage`. */
bool aj_verify(const aj_program *program, unsigned guarantees, const char *stage, aj_error *error);

/* Whether the compiler verifies every stage: in debug builds, and where ADJOIN_VERIFY is set. */
bool aj_is_verifying(void);

#endif
