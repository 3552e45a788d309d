/* How much rounding to expect in a value. Its own size cannot say: a hedged book nets to 0, but
 * keeps the rounding of its legs. So each value gets a magnitude, the size of the largest term that
 * went into it, carried through later steps by their slopes. */
#ifndef AJ_ENGINE_TAPE_MAGNITUDE_H
#define AJ_ENGINE_TAPE_MAGNITUDE_H

#include "engine/tape/program.h"

/* Fills one magnitude for each node, from the values of one path. */
void aj_find_magnitudes(const aj_program *program, const double *values, double *magnitudes);

#endif
