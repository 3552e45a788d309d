/* How much rounding there is in a tape's derivatives, found by rounding more coarsely on purpose.
 *
 * A bound on the error would add up what in truth cancels, and along a recurrence it grows without
 * limit. Moving each result a little, at random, shows how rounding really spreads. */
#ifndef AJ_CONFORMANCE_JITTER_H
#define AJ_CONFORMANCE_JITTER_H

#include "codegen/passes/differentiate.h"

/* Adds to `roundings` the typical fp64 rounding of each derivative, on the run's inputs and its
 * first few paths. The pairs are in order. */
bool aj_measure_rounding(const aj_tape *tape, const aj_run_info *run, const aj_pairs *derivatives,
                         double *roundings, aj_error *error);

#endif
