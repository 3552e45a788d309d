/* Cutting a run into chunks. The cut depends on the job alone, never on threads or machines. */
#ifndef AJ_RISK_RUN_SCHEDULE_H
#define AJ_RISK_RUN_SCHEDULE_H

#include "engine/random/stream.h"

typedef struct aj_schedule {
    uint64_t samples, chunks;
    uint32_t size;      /* of every chunk but the last; under Sobol, roughly so */
    uint32_t scrambles; /* 0 but under Sobol, where each is 2^batch_level chunks */
    unsigned batch_level;
    uint32_t arcs; /* with each chunk, for the jump terms; or 0 */
} aj_schedule;

/* A tape without draws gets one sample. `batches` is the least number of them, where the sampler
 * leaves the choice, and 0 is the usual number; fewer fill more of each vector in a short run.
 * `hoisted` is how many of the tape's nodes a path does not run. */
aj_schedule aj_schedule_make(const aj_tape *tape, aj_sampler sampler, uint64_t paths,
                             uint64_t batches, size_t hoisted);
aj_chunk aj_schedule_chunk(const aj_schedule *schedule, uint64_t number);
/* How many samples the chunks before this one hold. Under Sobol it must begin a scramble. */
uint64_t aj_samples_before(const aj_schedule *schedule, uint64_t chunk);

/* Gives each chunk about `per_sample` arcs for each of its samples. */
void aj_schedule_arcs(aj_schedule *schedule, double per_sample);
/* The arcs that go with a chunk. They are Philox samples of a scramble that no path uses. */
aj_chunk aj_schedule_arcs_of(const aj_schedule *schedule, uint64_t number);
uint64_t aj_schedule_all_arcs(const aj_schedule *schedule);

#endif
