/* Ladders, and the grid that several make. */
#ifndef AJ_RISK_GRID_H
#define AJ_RISK_GRID_H

#include "engine/tape/tape.h"

#include <adjoin/risk.h>

typedef struct aj_grid {
    aj_grid_axis *axes;
    size_t axis_count;
    size_t points;  /* 0 with no axis */
    aj_ids *inputs; /* by axis: those that it moves */
} aj_grid;

/* Checks the options' ladder or grid against the tape, and copies it into the arena. */
bool aj_grid_make(aj_grid *grid, const aj_tape *tape, const aj_risk_options *options,
                  aj_arena *arena, aj_error *error);

double aj_grid_rung(const aj_grid *grid, size_t point, size_t axis);
/* Takes the base's `values` to a point's, and marks the inputs that it sets. */
void aj_grid_move(const aj_grid *grid, size_t point, double *values, bool *moved);
/* "spot*=0.9 vol=0.25". NULL for a lone ladder of levels, which its input's value names, and
 * without memory, when the arena has failed. */
const char *aj_grid_label(const aj_grid *grid, const aj_tape *tape, size_t point, aj_arena *arena);

#endif
