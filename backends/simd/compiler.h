/* Running the system's C compiler. Its result is loaded from a memory file, so no folder need be
 * executable. */
#ifndef AJ_BACKENDS_SIMD_COMPILER_H
#define AJ_BACKENDS_SIMD_COMPILER_H

#include "base/text.h"

#include <limits.h>

typedef struct aj_compiler {
    char path[PATH_MAX];
    char stamp[64]; /* changes when the program is replaced */
    bool is_gcc;    /* by its name; if in doubt, false */
} aj_compiler;

/* The program that ADJOIN_CC names, or else cc, gcc or clang. */
bool aj_compiler_find(aj_compiler *compiler, aj_error *error);

/* Builds a shared object. `flags` ends with NULL. */
bool aj_compiler_run(const aj_compiler *compiler, const char *const *flags, const aj_text *source,
                     aj_text *object, aj_error *error);

/* Loads a shared object for dlsym and dlclose. `owner` is any address that no other loaded object
 * was given. */
void *aj_object_load(const aj_text *object, const void *owner, aj_error *error);

#endif
