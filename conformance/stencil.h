/* Second differences of every output's value by two inputs, on the same draws. They use no
 * derivative and no arc, and so share nothing with either method for gammas. */
#ifndef AJ_CONFORMANCE_STENCIL_H
#define AJ_CONFORMANCE_STENCIL_H

#include "conformance/curvature.h"

/* Starts zeroed. */
typedef struct aj_stencil {
    aj_check *check;
    aj_result *pilot;         /* a short run with Greeks, which sizes the steps */
    aj_curvature *curvatures; /* by output, for the latest two inputs */

    size_t outputs, inputs;
    double *corners;
    aj_term *terms;
    aj_estimate *contrasts;
    aj_arena arena;
} aj_stencil;

/* The caller closes it either way. */
bool aj_stencil_open(aj_stencil *stencil, aj_check *check, aj_error *error);
void aj_stencil_close(aj_stencil *stencil);

/* Starts each curvature afresh, with its differences on so many paths. Where the inputs cannot
 * move, it has fewer than AJ_FEWEST_DIFFERENCES. */
bool aj_stencil_run(aj_stencil *stencil, size_t by, size_t input, uint64_t paths, aj_error *error);

#endif
