/* How many normals make one time step of a tape, for Sobol's Brownian bridge. */
#ifndef AJ_ENGINE_RANDOM_FACTORS_H
#define AJ_ENGINE_RANDOM_FACTORS_H

#include "engine/tape/tape.h"

/* At least 1, or 0 without memory. A wrong answer costs only accuracy. */
size_t aj_find_factors(const aj_tape *tape);

#endif
