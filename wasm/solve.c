/* MINPACK has no WebAssembly build, so a solve is refused as it is recorded. */
#include "solve/solver.h"

aj_system *aj_system_new(aj_tape *body, size_t unknowns, aj_error *error) {
    (void)unknowns;
    aj_tape_free(body);
    aj_error_set(error, AJ_UNAVAILABLE,
                 "solve needs MINPACK, which the WebAssembly build lacks; use the adjoin command");
    return NULL;
}
