#include "risk/run/cancelled.h"

enum { UNPAIRED_PATHS = 128 };

static bool sum_unpaired_paths(const aj_session *s, double *sums, aj_error *error) {
    const aj_backend *backend = s->kernel->backend;
    aj_stream plain = s->paths.stream;
    plain.sampler = AJ_PHILOX;
    aj_task task = s->paths.task;
    task.stream = &plain;
    aj_chunk chunk = {.count = (uint32_t)aj_smaller(s->schedule.samples, UNPAIRED_PATHS)};
    void *worker = backend->open(s->kernel->code, &task, error);
    if (!worker)
        return false;
    bool ok = backend->sum(worker, &chunk, 1, sums, error);
    backend->close(worker);
    return ok;
}

/* Whether some figure is not finite although every sum is. The run itself has met the others. */
static bool has_infinite_slope(const aj_session *s, double *sums, size_t count,
                               aj_moment *moments) {
    for (size_t i = 0; i < count; i++)
        sums[i] = isfinite(sums[i]) ? sums[i] : 0;
    aj_session_figures(s, (aj_chunk_sums){sums, sums + count}, (aj_chunk_sums){0}, moments);
    for (size_t f = 0; f < s->tally.figures; f++)
        if (!isfinite(moments[f].mean))
            return true;
    return false;
}

bool aj_expose_cancelled(const aj_session *session, aj_moment *totals, aj_error *error) {
    const aj_build *build = &session->kernel->build;
    if (session->paths.stream.sampler != AJ_ANTITHETIC || !build->program ||
        build->columns == build->values)
        return true;
    size_t count = session->paths.task.scenarios * aj_sums_size(build);
    double *sums = calloc(count + aj_replay_scratch(&session->paths), sizeof *sums);
    aj_moment *moments = calloc(session->tally.figures, sizeof *moments);
    bool ok = (sums && moments) || aj_fail_memory(error);
    for (size_t i = 0; ok && i < count; i++)
        sums[i] = 1; /* any mean but 0 shows an infinite slope, with no need to run a path */
    if (ok && has_infinite_slope(session, sums, count, moments)) {
        ok = sum_unpaired_paths(session, sums, error);
        bool is_confirmed = ok && has_infinite_slope(session, sums, count, moments);
        for (size_t f = 0; is_confirmed && f < session->tally.figures; f++)
            totals[f].mean = isfinite(moments[f].mean) ? totals[f].mean : NAN;
    }
    free(sums);
    free(moments);
    return ok;
}
