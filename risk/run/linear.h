/* The way from a chunk's means to its outputs and Greeks, at one set of inputs.
 *
 * That part of the host's program is linear in the means, and runs once for each chunk. So it is
 * first reduced to numbers: a chain of steps that only scale one value becomes one factor, and just
 * the sums of different values are left. */
#ifndef AJ_RISK_RUN_LINEAR_H
#define AJ_RISK_RUN_LINEAR_H

#include "codegen/plan.h"

/* A factor times a slot. Slot 0 holds 1, the means follow, and then the result of each sum. */
typedef struct aj_scaled {
    double factor;
    size_t slot;
} aj_scaled;

typedef struct aj_linear_sum {
    double factors[2];
    aj_id slots[2];
} aj_linear_sum;

typedef struct aj_linear_map {
    const aj_linear_sum *sums;
    size_t sum_count;
    const aj_scaled *figures; /* the outputs, and then the Greeks */
} aj_linear_map;

/* From the values of the host's nodes, which it overwrites. `slots` is room for one to a node. The
 * map lasts as long as the arena. False without memory. */
bool aj_linear_map_make(const aj_plan *plan, double *values, aj_id *slots, aj_linear_map *map,
                        aj_arena *arena);

static inline size_t aj_linear_slots(const aj_plan *plan, const aj_linear_map *map) {
    return 1 + plan->columns + map->sum_count;
}

/* `scratch` is room for the slots. */
void aj_linear_map_apply(const aj_plan *plan, const aj_linear_map *map, const double *means,
                         double *scratch, double *figures);

#endif
