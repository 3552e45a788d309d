/* Running a session's chunks on threads, into its tally. */
#include "risk/run/pool.h"
#include "risk/run/threads.h"

enum { LARGEST_TAKE = 4096, SUMS_PER_TAKE = 1 << 22 };

typedef struct crew {
    aj_session *session;
    aj_pool pool; /* whose lock also guards the session's tally, and `done` */
    uint64_t done;
} crew;

typedef struct worker {
    crew *crew;
    aj_runner paths, arcs; /* the second stays zeroed unless the payoff jumps */
    size_t largest_take;
    aj_error error;
    aj_arena arena;
} worker;

/* A GPU takes as many chunks as fill its launches. Their sums do not depend on how many. */
static size_t next_take(const worker *w) {
    const aj_session *s = w->crew->session;
    void *busier = w->paths.fast ? w->paths.fast : w->arcs.fast;
    if (w->largest_take == 1 || !busier)
        return w->largest_take;
    size_t samples = w->paths.fast ? s->schedule.size : s->schedule.arcs;
    return aj_smaller(s->kernel->backend->take(busier, aj_larger(samples, 1)), w->largest_take);
}

static size_t claim_chunks(worker *w, uint64_t *first) {
    crew *c = w->crew;
    size_t count = aj_pool_claim(&c->pool, next_take(w), first);
    for (size_t i = 0; i < count; i++) {
        w->paths.chunks[i] = aj_schedule_chunk(&c->session->schedule, *first + i);
        if (w->arcs.chunks)
            w->arcs.chunks[i] = aj_schedule_arcs_of(&c->session->schedule, *first + i);
    }
    return count;
}

static aj_chunk_sums sums_at(const aj_runner *runner, size_t position) {
    const double *sums = runner->sums ? runner->sums + position * runner->chunk_size : NULL;
    return (aj_chunk_sums){sums, runner->scratch};
}

static bool tally_chunk(worker *w, uint64_t number, size_t position) {
    crew *c = w->crew;
    aj_subtree leaf = {.index = number, .samples = w->paths.chunks[position].count, .batches = 1};
    leaf.moments = malloc(c->session->tally.figures * sizeof *leaf.moments);
    if (!leaf.moments)
        return aj_fail_memory(&w->error) || aj_pool_fail(&c->pool, number, &w->error);
    size_t bad_scenario = aj_session_figures(c->session, sums_at(&w->paths, position),
                                             sums_at(&w->arcs, position), leaf.moments);
    if (bad_scenario != AJ_NOT_FOUND) {
        free(leaf.moments);
        return aj_pool_refuse(&c->pool, number, bad_scenario);
    }
    pthread_mutex_lock(&c->pool.lock);
    bool added = aj_tally_add(&c->session->tally, leaf);
    c->done++;
    pthread_mutex_unlock(&c->pool.lock);
    return added || aj_fail_memory(&w->error) || aj_pool_fail(&c->pool, number, &w->error);
}

static bool sum_chunks(worker *w, size_t count) {
    return aj_runner_sum(&w->paths, count, &w->error) && aj_runner_sum(&w->arcs, count, &w->error);
}

/* False once there is nothing more to do. */
static bool step(worker *w) {
    uint64_t first;
    size_t count = claim_chunks(w, &first);
    if (count && !sum_chunks(w, count))
        return aj_pool_fail(&w->crew->pool, first, &w->error);
    for (size_t i = 0; i < count; i++)
        if (!tally_chunk(w, first + i, i))
            return false;
    return count > 0;
}

static size_t largest_take(const crew *c) {
    const aj_kernel *kernel = c->session->kernel;
    if (!kernel->backend->take)
        return 1;
    size_t size =
        aj_sums_size(&kernel->build) + (kernel->arcs ? aj_sums_size(&kernel->arcs->build) : 0);
    size_t that_fit = SUMS_PER_TAKE / (c->session->paths.task.scenarios * size + 1) + 1;
    return aj_smaller(aj_smaller(that_fit, LARGEST_TAKE), c->pool.end);
}

/* The error is left as it is, since clearing it would show in the time of a short run. */
static bool open_worker(worker *w, crew *c) {
    const aj_session *s = c->session;
    w->crew = c;
    w->paths = w->arcs = (aj_runner){0};
    w->largest_take = largest_take(c);
    w->arena = (aj_arena){0};
    return aj_runner_open(&w->paths, &s->paths, w->largest_take, &w->arena, &w->error) &&
           (!s->arcs.kernel ||
            aj_runner_open(&w->arcs, &s->arcs, w->largest_take, &w->arena, &w->error));
}

static void close_worker(worker *w) {
    aj_runner_close(&w->paths);
    aj_runner_close(&w->arcs);
    aj_arena_free(&w->arena);
}

/* A helper that cannot start leaves its share to the others. */
static void *help(void *shared) {
    worker w;
    for (bool going = open_worker(&w, shared); going;)
        going = step(&w);
    close_worker(&w);
    return NULL;
}

static bool report_progress(worker *w) {
    crew *c = w->crew;
    const aj_run_options *options = &c->session->job->options;
    if (!options->progress)
        return true;
    pthread_mutex_lock(&c->pool.lock);
    double fraction = (double)c->done / (double)(c->pool.end - c->pool.first);
    pthread_mutex_unlock(&c->pool.lock);
    return aj_report_progress(options, fraction, &w->error) || aj_pool_fail(&c->pool, 0, &w->error);
}

static void lead(worker *w) {
    crew *c = w->crew;
    aj_helpers helpers;
    size_t threads = aj_session_threads(c->session, c->pool.end - c->pool.first);
    aj_helpers_start(&helpers, threads - 1, help, c);
    c->session->threads = (int)helpers.count + 1;
    while (step(w) && report_progress(w))
        continue;
    aj_helpers_join(&helpers);
}

bool aj_session_run(aj_session *session, uint64_t first, uint64_t end, aj_error *error) {
    crew c;
    c.session = session;
    c.done = 0;
    aj_pool_open(&c.pool, session, first, end);
    worker w;
    if (open_worker(&w, &c))
        lead(&w);
    else
        aj_pool_fail(&c.pool, first, &w.error);
    close_worker(&w);
    return aj_pool_close(&c.pool, error);
}
