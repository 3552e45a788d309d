/* No MPI call's result is checked: by default, MPI itself ends the job when one fails. */
#include "frontends/mpi/ranks.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"

#include <limits.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>

/* How long a rank that failed waits for the others. The first waits less, so that an error which
 * they all have is told once. */
static const double FIRST_RANKS_TIMEOUT = 1, TIMEOUT = 3; /* seconds */

static aj_team team;
static int local_number;
static aj_arena exchanged;
static MPI_Comm ending; /* of its own, as one rank may finish while others are in an exchange */

/* The standard error of a rank after the first, which is shown only if that rank fails first. */
static struct {
    FILE *real;
    char *text;
    size_t length;
} held;

static bool exchange(aj_part mine, aj_part *all, __attribute__((unused)) void *data,
                     aj_error *error) {
    aj_arena_free(&exchanged);
    uint64_t own = mine.length, total = 0;
    uint64_t *lengths = aj_arena_array(&exchanged, team.members, uint64_t);
    int *counts = aj_arena_array(&exchanged, team.members, int);
    int *starts = aj_arena_array(&exchanged, team.members, int);
    if (!lengths || !counts || !starts)
        return aj_fail_memory(error);
    MPI_Allgather(&own, 1, MPI_UINT64_T, lengths, 1, MPI_UINT64_T, MPI_COMM_WORLD);
    for (size_t rank = 0; rank < team.members; total += lengths[rank++]) {
        if (total + lengths[rank] > INT_MAX)
            return aj_fail(error, AJ_INVALID, "the ranks' results are past the limit of %d bytes",
                           INT_MAX);
        counts[rank] = (int)lengths[rank];
        starts[rank] = (int)total;
    }
    char *bytes = aj_arena_array(&exchanged, total, char);
    if (!bytes)
        return aj_fail_memory(error);
    MPI_Allgatherv(mine.bytes, (int)own, MPI_BYTE, bytes, counts, starts, MPI_BYTE, MPI_COMM_WORLD);
    for (size_t rank = 0; rank < team.members; rank++)
        all[rank] = (aj_part){bytes + starts[rank], lengths[rank]};
    return true;
}

static void hold_output(void) {
    FILE *memory = open_memstream(&held.text, &held.length);
    if (!memory || !freopen("/dev/null", "w", stdout))
        MPI_Abort(MPI_COMM_WORLD, 3);
    held.real = stderr;
    stderr = memory;
}

static void release_output(bool shown) {
    if (!held.real)
        return;
    fclose(stderr);
    stderr = held.real;
    if (shown)
        fprintf(stderr, "adjoin-mpi: rank %zu failed:\n%s", team.rank, held.text);
    free(held.text);
}

void ranks_start(int *argc, char ***argv) {
    int provided, rank, members;
    MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &members);
    MPI_Comm_dup(MPI_COMM_WORLD, &ending);
    MPI_Comm machine;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_number);
    MPI_Comm_free(&machine);

    team = aj_team_defaults();
    team.members = (size_t)members;
    team.rank = (size_t)rank;
    team.exchange = exchange;
    if (rank > 0)
        hold_output();
}

static bool completes(MPI_Request *request, double deadline) {
    for (;;) {
        int done;
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
        if (done || aj_seconds() > deadline)
            return done;
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
}

int ranks_finish(int status) {
    struct {
        int rank, status; /* MPI_MINLOC finds the least first field, and its second */
    } own = {status ? (int)team.rank : INT_MAX, status}, first;
    MPI_Request request;
    MPI_Iallreduce(&own, &first, 1, MPI_2INT, MPI_MINLOC, ending, &request);
    double timeout = team.rank ? TIMEOUT : FIRST_RANKS_TIMEOUT;
    double deadline = status ? aj_seconds() + timeout : INFINITY;
    bool together = completes(&request, deadline);
    release_output(!together || first.rank == (int)team.rank);
    if (!together)
        MPI_Abort(MPI_COMM_WORLD, status);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    aj_arena_free(&exchanged);
    MPI_Comm_free(&ending);
    MPI_Finalize();
    return first.status;
}

const aj_team *ranks_team(void) { return &team; }
int ranks_local_number(void) { return local_number; }
