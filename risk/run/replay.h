/* One kernel's share of a job: its draws, its tables, and the way from its sums back to Greeks. A
 * job has one for the paths and, if the payoff jumps, one for the arcs. */
#ifndef AJ_RISK_RUN_REPLAY_H
#define AJ_RISK_RUN_REPLAY_H

#include "risk/run/kernel.h"
#include "risk/run/linear.h"

/* Starts zeroed. Once open it is only read, and must not move. */
typedef struct aj_replay {
    const aj_kernel *kernel;
    aj_stream stream;
    aj_task task; /* its tables are the scenarios', and then those that some ties need */
    size_t scenarios;
    aj_date_ties ties;   /* in the order of their scenarios: see risk/run/theta.h */
    size_t *tie_tables;  /* for each, the table whose sums hold a moment later */
    aj_linear_map *maps; /* for each scenario, and then each tie */
    size_t most_slots;   /* of those */
} aj_replay;

/* Runs the hoisted work of each scenario. The caller closes the replay either way. */
bool aj_replay_open(aj_replay *replay, const aj_kernel *kernel, const aj_job *job,
                    aj_sampler sampler, aj_arena *arena, aj_error *error);
void aj_replay_close(aj_replay *replay);

/* How many doubles the next call needs. */
size_t aj_replay_scratch(const aj_replay *replay);
/* From a chunk's sums to one scenario's outputs and then its Greeks, which last in `scratch`. */
const double *aj_replay_carry_back(const aj_replay *replay, size_t scenario, const double *sums,
                                   double *scratch);

/* One thread's state for running a replay's chunks. Starts zeroed. */
typedef struct aj_runner {
    const aj_replay *replay;
    void *fast, *guarded; /* the backend's workers */
    size_t chunk_size;    /* in sums */
    aj_chunk *chunks;     /* for the caller to fill */
    double *sums;         /* [chunk][table][aj_sums_size] */
    double *guarded_sums, *scratch;
} aj_runner;

/* It takes up to `most_chunks` at a time. The caller closes the runner either way. */
bool aj_runner_open(aj_runner *runner, const aj_replay *replay, size_t most_chunks, aj_arena *arena,
                    aj_error *error);
/* Fills the sums of the first `count` chunks. */
bool aj_runner_sum(aj_runner *runner, size_t count, aj_error *error);
void aj_runner_close(aj_runner *runner);

#endif
