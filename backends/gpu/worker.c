#include "backends/gpu/worker.h"

#include "base/clock.h"

enum {
    MOST_GROUPS = 65535,    /* that every Vulkan device can launch at once */
    TRIPS_AT_ONCE = 1 << 14 /* of one thread's loop, well within lavapipe's limit */
};

/* ---- Opening ---- */

static aj_gpu_launch plan_launch(const aj_gpu_code *code, const aj_stream *stream) {
    bool stores_draws = code->traits.needs_draws || stream->sobol || stream->own;
    return (aj_gpu_launch){.per_sample = (uint32_t)aj_paths_per_sample(stream->sampler),
                           .columns = (uint32_t)(code->build->columns - code->build->bins),
                           .bins = (uint32_t)code->build->bins,
                           .deposits = (uint32_t)code->traits.deposits,
                           .values = (uint32_t)code->build->values,
                           .slots = (uint32_t)code->rolled.slots,
                           .draws = stores_draws ? (uint32_t)stream->count : 0,
                           .seed_low = (uint32_t)stream->seed,
                           .seed_high = (uint32_t)(stream->seed >> 32)};
}

void *aj_gpu_open(const aj_code *code, const aj_task *task, aj_error *error) {
    aj_gpu_worker *w = malloc(sizeof *w);
    if (!w) {
        (void)aj_fail_memory(error);
        return NULL;
    }
    *w = (aj_gpu_worker){.code = (const aj_gpu_code *)code, .task = *task};
    w->launch = plan_launch(w->code, task->stream);
    w->queue = aj_gpu_borrow_queue(w->code, error);
    if (w->queue && aj_gpu_upload_task(w, error) && aj_gpu_plan_sizes(w, error))
        return w;
    w->has_failed = true;
    aj_gpu_close(w);
    return NULL;
}

void aj_gpu_close(void *worker) {
    aj_gpu_worker *w = worker;
    if (!w)
        return;
    if (w->queue && w->has_failed)
        w->queue->table->close(w->queue);
    else if (w->queue)
        aj_gpu_return_queue(w->queue, aj_gpu_usual_bytes(w->code));
    free(w->pieces.items);
    free(w->shares.items);
    free(w->staging.items);
    free(w);
}

/* ---- The passes of one launch ---- */

static bool run_pass(aj_gpu_worker *w, aj_gpu_pass pass, size_t items, aj_error *error) {
    for (aj_gpu_launch l = w->launch; l.first < items; l.first = l.end) {
        l.end = (uint32_t)aj_smaller(items, l.first + (size_t)MOST_GROUPS * AJ_GPU_GROUP);
        uint32_t groups = (l.end - l.first + AJ_GPU_GROUP - 1) / AJ_GPU_GROUP;
        if (!w->queue->table->launch(w->queue, w->code, pass, &l, groups, error))
            return false;
    }
    return true;
}

/* For a pass in which each item loops from `from` up to `to`. */
static bool run_loop(aj_gpu_worker *w, aj_gpu_pass pass, size_t items, size_t trips,
                     aj_error *error) {
    aj_gpu_launch *l = &w->launch;
    for (l->from = 0; l->from < trips; l->from = l->to) {
        l->to = (uint32_t)aj_smaller(trips, (size_t)l->from + TRIPS_AT_ONCE);
        if (!run_pass(w, pass, items, error))
            return false;
    }
    return true;
}

static bool store_draws(aj_gpu_worker *w, aj_error *error) {
    const aj_stream *stream = w->task.stream;
    const aj_sobol *sobol = stream->sobol;
    size_t threads = w->launch.threads;
    size_t blocks = aj_stream_needs_philox(stream) ? (w->launch.draws + 3) / 4 : 0;
    if (stream->own)
        return aj_gpu_upload_draws(w, error);
    if (!run_pass(w, AJ_MAKE_DRAWS, blocks * threads, error))
        return false;
    return !sobol ||
           (run_pass(w, AJ_MAKE_POINTS, sobol->dimension_count * threads, error) &&
            run_loop(w, AJ_BUILD_BRIDGE, threads, sobol->factor_count + sobol->split_count, error));
}

static bool run_paths(aj_gpu_worker *w, aj_error *error) {
    aj_gpu_launch *l = &w->launch;
    for (size_t s = 0; s < w->code->rolled.segments.count; s++) {
        const aj_segment *segment = &w->code->rolled.segments.items[s];
        l->from = segment->from;
        l->to = segment->to;
        l->deposited = segment->deposits;
        if (!run_pass(w, l->draws ? AJ_RUN_STORED_PATHS : AJ_RUN_PATHS, l->threads, error))
            return false;
    }
    return true;
}

static bool add_up(aj_gpu_worker *w, aj_error *error) {
    const aj_gpu_launch *l = &w->launch;
    size_t lanes = (size_t)l->pieces * l->lanes;
    size_t samples = (l->stride + l->lanes - 1) / l->lanes; /* of one lane */
    return run_pass(w, AJ_ADD_LANES, lanes * l->columns, error) &&
           run_pass(w, AJ_CLEAR_BINS, lanes * l->bins, error) &&
           run_loop(w, AJ_ADD_DEPOSITS, lanes, samples * l->per_sample * l->deposits, error) &&
           run_pass(w, AJ_ADD_PIECES, l->pieces * aj_gpu_totals(l), error);
}

static bool upload_pieces(aj_gpu_worker *w, aj_error *error) {
    static const char all_loops_whole[AJ_GPU_WIDE];
    size_t bytes = w->pieces.count * sizeof *w->pieces.items;
    return w->queue->table->write(w->queue, AJ_GPU_PIECES, 0, w->pieces.items, bytes, error) &&
           w->queue->table->write(w->queue, AJ_GPU_SUMS, 0, all_loops_whole, AJ_GPU_WIDE, error);
}

static bool launch_pieces(aj_gpu_worker *w, aj_error *error) {
    aj_gpu_launch *l = &w->launch;
    l->pieces = (uint32_t)w->pieces.count;
    l->threads = l->pieces * l->per_sample * l->stride;
    l->lanes = (uint32_t)aj_smaller(l->stride, AJ_GPU_LANES);
    double start = aj_seconds();
    bool ok = upload_pieces(w, error) && (!l->draws || store_draws(w, error)) &&
              run_paths(w, error) &&
              (w->row_stride ? run_pass(w, AJ_COPY_VALUES, (size_t)l->values * l->threads, error)
                             : add_up(w, error)) &&
              aj_gpu_download(w, error);
    aj_gpu_note_seconds(w, aj_seconds() - start);
    return ok;
}

/* ---- From chunks to launches ---- */

/* The next piece. They go by chunk, then by samples, then by scenario. */
typedef struct cursor {
    const aj_chunk *chunk, *end;
    uint32_t before;
    size_t scenario, scenarios;
    double *results; /* the chunk's */
    size_t size;     /* of each scenario's results */
} cursor;

static void advance(cursor *c, uint32_t samples) {
    if (++c->scenario < c->scenarios)
        return;
    c->scenario = 0;
    c->before += samples;
    if (c->before < c->chunk->count)
        return;
    c->before = 0;
    c->chunk++;
    c->results += c->scenarios * c->size;
}

static aj_gpu_piece piece_at(const aj_gpu_worker *w, const cursor *c) {
    const aj_build *build = w->code->build;
    uint64_t first = c->chunk->first + c->before;
    return (aj_gpu_piece){
        (uint32_t)first, (uint32_t)(first >> 32), c->chunk->scramble,
        (uint32_t)aj_smaller(w->piece_size, c->chunk->count - c->before),
        (uint32_t)(build->program->constants.count + c->scenario * build->table_size)};
}

static bool gather_pieces(aj_gpu_worker *w, cursor *c) {
    w->pieces.count = w->shares.count = w->launch.stride = 0;
    while (c->chunk < c->end) {
        aj_gpu_piece piece = piece_at(w, c);
        uint32_t stride = (uint32_t)aj_larger(w->launch.stride, piece.count);
        if (w->pieces.count >= aj_gpu_most_pieces(w, stride))
            break;
        aj_gpu_share share = {c->results + c->scenario * c->size, c->before};
        if (!aj_push(&w->pieces, piece) || !aj_push(&w->shares, share))
            return false;
        w->launch.stride = stride;
        advance(c, piece.count);
    }
    return true;
}

/* Where the memory cannot be had, the budget falls, and fewer pieces are gathered. */
static bool prepare_launch(aj_gpu_worker *w, cursor *c, aj_error *error) {
    for (cursor start = *c;; *c = start) {
        if (!gather_pieces(w, c))
            return aj_fail_memory(error);
        bool is_smallest = w->pieces.count == 1;
        if (aj_gpu_reserve_launch(w, w->pieces.count, w->launch.stride, is_smallest ? error : NULL))
            return true;
        if (is_smallest)
            return false;
    }
}

static bool run_chunks(aj_gpu_worker *w, cursor c, aj_error *error) {
    while (c.chunk < c.end && !w->has_failed)
        w->has_failed = !prepare_launch(w, &c, error) || !launch_pieces(w, error);
    return !w->has_failed;
}

bool aj_gpu_sum(void *worker, const aj_chunk *chunks, size_t count, double *sums, aj_error *error) {
    aj_gpu_worker *w = worker;
    size_t scenarios = w->task.scenarios, size = aj_sums_size(w->code->build);
    memset(sums, 0, count * scenarios * size * sizeof *sums);
    w->row_stride = 0;
    return run_chunks(w, (cursor){chunks, chunks + count, 0, 0, scenarios, sums, size}, error);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the cursor writes to it */
bool aj_gpu_rows(void *worker, const aj_chunk *chunks, size_t count, double *values, size_t stride,
                 aj_error *error) {
    aj_gpu_worker *w = worker;
    size_t size = w->launch.values * stride;
    w->row_stride = stride;
    return run_chunks(w, (cursor){chunks, chunks + count, 0, 0, 1, values, size}, error);
}
