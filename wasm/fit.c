/* MINPACK has no WebAssembly build, so a fit across paths is refused. */
#include "risk/stages/fit.h"

bool aj_fit_make(aj_fit *fit, const aj_column *columns, size_t count, size_t paths,
                 double *coefficients, aj_arena *arena, aj_error *error) {
    (void)fit, (void)columns, (void)count, (void)paths, (void)coefficients, (void)arena;
    return aj_fail(error, AJ_UNAVAILABLE,
                   "regress, exercise and control need MINPACK, which the WebAssembly build lacks; "
                   "use the adjoin command");
}

/* No fit is ever made. */
void aj_fit_solve(const aj_fit *fit, const double *b, size_t count, double *x) {
    (void)fit, (void)b, (void)count, (void)x;
    __builtin_trap();
}
