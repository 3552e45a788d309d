/* One job on one kernel, from its checked inputs to its results. Running every chunk and then
 * concluding is a whole run; machines that share a job each run some and pool their tallies. */
#ifndef AJ_RISK_RUN_SESSION_H
#define AJ_RISK_RUN_SESSION_H

#include "engine/statistics/tally.h"
#include "risk/run/replay.h"
#include "risk/run/schedule.h"

typedef struct aj_session {
    const aj_kernel *kernel;
    const aj_job *job;
    aj_schedule schedule;
    aj_replay paths, arcs; /* the second has no kernel unless the payoff jumps */
    size_t figures;        /* per scenario */
    size_t *term_figures;
    aj_tally tally; /* of each scenario's figures, and then the contrasts */
    int threads;
    double start;
    aj_arena arena;
} aj_session;

/* The caller closes the session whether or not it opened, and does not move it in between. */
bool aj_session_open(aj_session *session, const aj_kernel *kernel, const aj_job *job,
                     aj_error *error);
/* Adds chunks `first` up to `end` to the tally. */
bool aj_session_run(aj_session *session, uint64_t first, uint64_t end, aj_error *error);
/* Needs every chunk in the tally. */
bool aj_session_conclude(aj_session *session, aj_outcome *outcome, aj_error *error);
void aj_session_close(aj_session *session);

/* One chunk's sums from one replay, as [table][aj_sums_size], and that replay's scratch. */
typedef struct aj_chunk_sums {
    const double *sums;
    double *scratch;
} aj_chunk_sums;

/* Carries a chunk back to the tally's figures. Arcs with no sums add nothing. Returns the first
 * scenario with an output that is not finite, or AJ_NOT_FOUND. */
size_t aj_session_figures(const aj_session *session, aj_chunk_sums paths, aj_chunk_sums arcs,
                          aj_moment *moments);

/* How many threads should share so many chunks. */
size_t aj_session_threads(const aj_session *session, uint64_t chunks);

#endif
