/* Filling in a caller's error. */
#ifndef AJ_BASE_ERROR_H
#define AJ_BASE_ERROR_H

#include <adjoin/base.h>

#define AJ_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

/* Does nothing to a NULL error. */
AJ_PRINTF(3) void aj_error_set(aj_error *error, aj_status status, const char *format, ...);

/* These yield false, visibly to the compiler and the linter, for `return aj_fail(...)`. */
static inline bool aj_false(void) { return false; }
#define aj_fail(...) (aj_error_set(__VA_ARGS__), aj_false())
#define aj_fail_memory(error) aj_fail(error, AJ_NO_MEMORY, "out of memory")

static inline bool aj_fail_as(aj_error *error, const aj_error *cause) {
    if (error)
        *error = *cause;
    return false;
}

/* Lays a caller's options, which start with their size, over `defaults`. NULL changes nothing. */
bool aj_options_read(void *defaults, const void *given, aj_error *error);

/* How a refusal goes on, after the name of an input for which aj_tape_input_is_empty. */
#define AJ_WAS_EMPTY "was an empty cell when the payoff was recorded, so nothing reads it"

#endif
