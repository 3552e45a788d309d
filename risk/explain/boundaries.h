/* Where the line crosses a condition on inputs alone, as when the spot passes a barrier.
 *
 * Every path crosses it at once, so no average smooths it: a kink is a step in the Greeks, and a
 * jump is in no Greek at all. Such conditions need no paths, so a small program finds them. */
#ifndef AJ_RISK_EXPLAIN_BOUNDARIES_H
#define AJ_RISK_EXPLAIN_BOUNDARIES_H

#include "engine/tape/conditions.h"
#include "risk/explain/line.h"

/* Starts zeroed. */
typedef struct aj_boundaries {
    const aj_line *line;
    aj_program program; /* its results change sign at the jumps, and then at the kinks */
    size_t jumps;
    double *inputs, *values;
    bool *sides; /* by result */
    aj_marks *marks;
    aj_arena arena;
} aj_boundaries;

/* False without memory. The caller closes them either way. */
bool aj_boundaries_open(aj_boundaries *boundaries, const aj_line *line);
void aj_boundaries_close(aj_boundaries *boundaries);

typedef struct aj_stretch {
    double from, to;
} aj_stretch;

/* Narrows the stretch to the two sides of its first AJ_JUMP or AJ_KINK. False if it has none. */
bool aj_find_boundary(aj_boundaries *boundaries, enum aj_effect effect, aj_stretch *stretch);

/* Takes `inputs` across the first jump that lies between them and the point `at`, by moving only
 * those that its condition reads. False if none is left. `shares` gets each input's share of that
 * condition's move along the line, or all 0 if it has no slope. */
bool aj_cross_jump(aj_boundaries *boundaries, double at, double *inputs, double *shares);
#define AJ_SLOPE_PRECISION 1e-8 /* of the differences behind those shares */

#endif
