/* One job on several machines. docs/distributed.md has examples.
 *
 * A job is a kernel with run options, and its paths fall into numbered chunks. Any split of those
 * merges to the bits of one whole run on the same backend and hardware. Each machine compiles the
 * same tape with the same options; only threads, progress and the device's number may differ. */
#ifndef ADJOIN_PARTS_H
#define ADJOIN_PARTS_H

#include <adjoin/run.h>

/* A partial result, as checksummed bytes that can be sent or stored. */
typedef struct aj_part {
    const void *bytes;
    size_t length;
} aj_part;

/* At least 1, or 0 on failure. */
AJ_API uint64_t aj_count_chunks(const aj_kernel *kernel, const aj_run_options *options,
                                aj_error *error);
/* The part for chunks `first` up to `end`, which may be none. Release it with aj_string_free. */
AJ_API char *aj_run_part(const aj_kernel *kernel, const aj_run_options *options, uint64_t first,
                         uint64_t end, size_t *length, aj_error *error);
/* Takes the parts in any order. It refuses overlapping, missing, damaged and foreign ones. */
AJ_API aj_result *aj_merge_parts(const aj_kernel *kernel, const aj_run_options *options,
                                 const aj_part *parts, size_t count, aj_error *error);

/* Processes that work in step, as under MPI. Each makes the same calls, with its team in the run
 * options. Each then runs its share of every job, gammas and scenarios too, and gets the whole
 * result, or the same AJ_NOT_FINITE error. A member that fails in any other way does not come to
 * the exchange, so the others need telling. */
struct aj_team {
    size_t size;
    size_t members, rank; /* how many there are, and which this is, from 0 */
    /* Gives every member's part, by rank. They must last until the next exchange. */
    bool (*exchange)(aj_part mine, aj_part *all, void *data, aj_error *error);
    void *data;
};

static inline aj_team aj_team_defaults(void) {
    aj_team team;
    memset(&team, 0, sizeof team);
    team.size = sizeof team;
    return team;
}

#endif
