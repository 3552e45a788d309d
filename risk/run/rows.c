#include "risk/run/rows.h"

#include "base/finite.h"
#include "risk/run/pool.h"
#include "risk/run/threads.h"

/* A piece is whole blocks of samples, and stays in the cache if the outputs are few enough. */
enum { WHOLE_BLOCKS = 128, LARGEST_PIECE = 1024, VALUES_PER_PIECE = 1 << 15 };
/* A cache line between columns, which a power of 2 would put in the same cache set. */
enum { PADDING = 8 };
/* A GPU takes many pieces at once. */
enum { MOST_VALUES_AT_ONCE = 1 << 24 };

typedef struct crew {
    const aj_session *session;
    aj_row_reader reader;
    void *context;
    atomic_size_t threads;
    aj_pool pool;
} crew;

typedef struct worker {
    crew *crew;
    size_t thread;
    void *backend; /* its worker, or NULL if everything was hoisted */
    size_t piece;  /* in samples */
    size_t stride; /* from one column to the next */
    size_t most_pieces;
    aj_chunk *pieces;  /* that wait to be run */
    uint64_t *numbers; /* of the chunks that they are from */
    size_t count;
    double *values; /* [piece][value][stride] */
    const double **columns;
    aj_error error;
    aj_arena arena;
} worker;

static const double *constant_column(worker *w, double value) {
    double *column = aj_arena_array(&w->arena, w->stride, double);
    for (size_t path = 0; column && path < w->stride; path++)
        column[path] = value;
    return column;
}

static size_t most_pieces(const worker *w) {
    const aj_session *s = w->crew->session;
    const aj_backend *backend = s->kernel->backend;
    if (!w->backend || !backend->take)
        return 1;
    size_t in_all = w->crew->pool.end * (s->schedule.size / w->piece + 2);
    size_t that_fit = MOST_VALUES_AT_ONCE / (s->kernel->plan.values * w->stride + 1) + 1;
    return aj_smaller(in_all, that_fit);
}

static bool lay_out_columns(worker *w) {
    const aj_session *s = w->crew->session;
    const aj_plan *plan = &s->kernel->plan;
    size_t per_sample = aj_paths_per_sample(s->paths.stream.sampler);
    size_t blocks = VALUES_PER_PIECE / (plan->outputs * per_sample) / WHOLE_BLOCKS;
    w->piece = aj_smaller(aj_larger(blocks, 1) * WHOLE_BLOCKS, LARGEST_PIECE);
    w->stride = w->piece * per_sample + PADDING;
    w->most_pieces = most_pieces(w);
    w->pieces = aj_arena_array(&w->arena, w->most_pieces, aj_chunk);
    w->numbers = aj_arena_array(&w->arena, w->most_pieces, uint64_t);
    w->values = aj_arena_array(&w->arena, w->most_pieces * plan->values * w->stride, double);
    w->columns = aj_arena_array(&w->arena, plan->outputs, const double *);
    for (size_t o = 0; !w->arena.failed && o < plan->outputs; o++)
        if (plan->hoisted.columns.items[o] == AJ_NONE)
            w->columns[o] = constant_column(w, s->paths.maps->figures[o].factor);
    return !w->arena.failed;
}

static bool open_worker(worker *w, crew *c) {
    const aj_kernel *kernel = c->session->kernel;
    *w = (worker){.crew = c, .thread = atomic_fetch_add(&c->threads, 1)};
    if (kernel->code)
        w->backend = kernel->backend->open(kernel->code, &c->session->paths.task, &w->error);
    return (w->backend || !kernel->code) && (lay_out_columns(w) || aj_fail_memory(&w->error));
}

static void close_worker(worker *w) {
    if (w->backend)
        w->crew->session->kernel->backend->close(w->backend);
    aj_arena_free(&w->arena);
}

static bool read_piece(worker *w, size_t index) {
    const aj_session *s = w->crew->session;
    const aj_plan *plan = &s->kernel->plan;
    aj_chunk piece = w->pieces[index];
    size_t per_sample = aj_paths_per_sample(s->paths.stream.sampler);
    uint64_t first_chunk = (uint64_t)piece.scramble << s->schedule.batch_level;
    uint64_t first = aj_samples_before(&s->schedule, first_chunk) + piece.first;
    aj_rows rows = {first * per_sample, piece.count * per_sample, w->columns};
    for (size_t o = 0; o < plan->outputs; o++) {
        aj_id column = plan->hoisted.columns.items[o];
        if (column != AJ_NONE)
            w->columns[o] = w->values + (index * plan->values + column) * w->stride;
        if (!aj_all_finite(w->columns[o], rows.count))
            return aj_pool_refuse(&w->crew->pool, w->numbers[index], 0);
    }
    return w->crew->reader(w->crew->context, w->thread, &rows) || aj_fail_memory(&w->error) ||
           aj_pool_fail(&w->crew->pool, w->numbers[index], &w->error);
}

static bool run_pieces(worker *w) {
    const aj_backend *backend = w->crew->session->kernel->backend;
    size_t count = w->count;
    w->count = 0;
    if (count && w->backend &&
        !backend->rows(w->backend, w->pieces, count, w->values, w->stride, &w->error))
        return aj_pool_fail(&w->crew->pool, w->numbers[0], &w->error);
    for (size_t i = 0; i < count; i++)
        if (!read_piece(w, i))
            return false;
    return true;
}

static bool has_enough_pieces(const worker *w) {
    return w->count == w->most_pieces ||
           w->count >= w->crew->session->kernel->backend->take(w->backend, w->pieces[0].count);
}

static bool read_chunk(worker *w, uint64_t number) {
    aj_chunk chunk = aj_schedule_chunk(&w->crew->session->schedule, number);
    for (size_t done = 0; done < chunk.count; done += w->piece) {
        uint32_t count = (uint32_t)aj_smaller(w->piece, chunk.count - done);
        w->numbers[w->count] = number;
        w->pieces[w->count++] = (aj_chunk){chunk.first + done, count, chunk.scramble};
        if (has_enough_pieces(w) && !run_pieces(w))
            return false;
    }
    return number + 1 < w->crew->pool.end || run_pieces(w);
}

/* A helper that cannot start leaves its share to the others. */
static void *help(void *shared) {
    worker w;
    uint64_t number;
    for (bool going = open_worker(&w, shared); going;)
        going = aj_pool_claim(&w.crew->pool, 1, &number) && read_chunk(&w, number);
    close_worker(&w);
    return NULL;
}

static bool report_progress(worker *w, uint64_t done) {
    crew *c = w->crew;
    return aj_report_progress(&c->session->job->options, (double)done / (double)c->pool.end,
                              &w->error) ||
           aj_pool_fail(&c->pool, 0, &w->error);
}

static void lead(worker *w) {
    crew *c = w->crew;
    aj_helpers helpers;
    aj_helpers_start(&helpers, aj_session_threads(c->session, c->pool.end) - 1, help, c);
    uint64_t number;
    while (aj_pool_claim(&c->pool, 1, &number) && read_chunk(w, number) &&
           report_progress(w, number + 1))
        continue;
    aj_helpers_join(&helpers);
}

/* How many chunks, from the first, hold so many paths. */
static uint64_t chunks_for(const aj_session *s, uint64_t paths) {
    size_t per_sample = aj_paths_per_sample(s->paths.stream.sampler);
    uint64_t chunks = 0;
    for (uint64_t held = 0; held < paths && chunks < s->schedule.chunks; chunks++)
        held += aj_schedule_chunk(&s->schedule, chunks).count * per_sample;
    return chunks;
}

static bool read_rows(crew *c, uint64_t chunks, aj_error *error) {
    aj_pool_open(&c->pool, c->session, 0, chunks);
    worker w;
    if (open_worker(&w, c))
        lead(&w);
    else
        aj_pool_fail(&c->pool, 0, &w.error);
    close_worker(&w);
    return aj_pool_close(&c->pool, error);
}

size_t aj_rows_threads(const aj_run_options *options) {
    return options->threads > 0 ? aj_smaller((size_t)options->threads, AJ_MAX_THREADS)
                                : (size_t)aj_usable_cores();
}

bool aj_job_rows(const aj_kernel *kernel, const aj_job *job, uint64_t paths, aj_row_reader reader,
                 void *context, aj_error *error) {
    aj_job first = {.options = job->options,
                    .inputs = job->inputs,
                    .scenarios = 1,
                    .batches = job->batches,
                    .is_pathwise = true,
                    .schedule = job->schedule};
    aj_session session;
    crew c = {&session, reader, .context = context};
    bool ok = aj_session_open(&session, kernel, &first, error) &&
              read_rows(&c, chunks_for(&session, paths), error);
    aj_session_close(&session);
    return ok;
}
