/* Draws that the user supplies, a row for each path. */
#ifndef AJ_ENGINE_RANDOM_OWN_H
#define AJ_ENGINE_RANDOM_OWN_H

#include "engine/random/stream.h"

/* Whether the options' draws have a column for each of the tape's, and a row for each path. */
bool aj_own_draws_fit(const aj_tape *tape, const aj_run_options *options, aj_error *error);
/* Whether draws that fit are all finite, with each uniform from 0 to 1. It reads them all, so a run
 * asks once, and not for each of its jobs. */
bool aj_own_draws_are_valid(const aj_tape *tape, const aj_run_options *options, aj_error *error);

/* Points the options at `paths` rows of the arena, each picked at random by their seed from the
 * first `among` of their draws. These stand for fresh draws, as in a bootstrap. */
bool aj_own_draws_resample(aj_run_options *options, uint64_t among, aj_arena *arena,
                           aj_error *error);

/* Fills draws[draw][width] from the rows `first` on. The last row stands for any past the end. */
void aj_own_draws_block(const aj_stream *stream, uint64_t first, size_t width, double *draws);

#endif
