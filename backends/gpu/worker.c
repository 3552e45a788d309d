#include "backends/gpu/worker.h"

#include "base/clock.h"

enum {
    LARGEST_PIECE = 4096,
    MOST_THREADS = 1 << 21,     /* several waves of the largest GPU */
    MOST_GROUPS = 65535,        /* that every Vulkan device can launch at once */
    DEPOSITS_AT_ONCE = 1 << 14, /* by one thread, well within lavapipe's limit on a loop */
    SHARE_OF_MEMORY = 16,
    WIDE = 8 /* bytes of a sum */
};

/* A display's watchdog may allow a launch 2 s. The first one is sized for a slow GPU, in additions,
 * and each later one by how long the last took. */
static const double FIRST_LAUNCH_COST = 4e9, LAUNCH_SECONDS = 0.1, FASTEST_GROWTH = 16;

static size_t totals(const aj_gpu_launch *l) { return (size_t)l->columns + l->values + l->bins; }
static size_t results(const aj_gpu_launch *l) { return l->columns + totals(l); } /* of a piece */

static size_t work_bytes(const aj_gpu_worker *w, size_t pieces, size_t stride) {
    const aj_gpu_launch *l = &w->launch;
    size_t rows = (size_t)l->slots + l->draws + 2 * (size_t)l->deposits;
    return rows * pieces * l->per_sample * stride * aj_gpu_real_size(w->code);
}

static size_t sums_bytes(const aj_gpu_worker *w, size_t pieces, size_t stride) {
    size_t lanes = aj_smaller(stride, AJ_GPU_LANES);
    return (1 + pieces * (results(&w->launch) + totals(&w->launch) * lanes)) * WIDE;
}

static bool fits(const aj_gpu_worker *w, size_t pieces, size_t stride) {
    return work_bytes(w, pieces, stride) <= w->budget && sums_bytes(w, pieces, stride) <= w->budget;
}

/* A GPU makes only Philox's. */
static bool draws_on_host(const aj_stream *stream) { return stream->sobol || stream->own; }

static void plan(aj_gpu_worker *w) {
    const aj_gpu_code *code = w->code;
    const aj_stream *stream = w->task.stream;
    w->launch = (aj_gpu_launch){
        .per_sample = (uint32_t)aj_paths_per_sample(stream->sampler),
        .columns = (uint32_t)(code->build->columns - code->build->bins),
        .bins = (uint32_t)code->build->bins,
        .deposits = (uint32_t)code->traits.deposits,
        .values = (uint32_t)code->build->values,
        .slots = (uint32_t)code->rolled.slots,
        .draws = code->traits.needs_draws || draws_on_host(stream) ? (uint32_t)stream->count : 0,
        .seed_low = (uint32_t)stream->seed,
        .seed_high = (uint32_t)(stream->seed >> 32)};
    w->budget =
        aj_smaller(aj_smaller(code->memory / SHARE_OF_MEMORY, code->largest_buffer), UINT32_MAX);
    w->most_threads = fmin(FIRST_LAUNCH_COST / code->traits.cost, MOST_THREADS);
    w->piece_size = LARGEST_PIECE;
    while (w->piece_size > 1 && !fits(w, 1, w->piece_size))
        w->piece_size /= 2;
}

void *aj_gpu_open(const aj_code *code, const aj_task *task, aj_error *error) {
    aj_gpu_worker *w = malloc(sizeof *w);
    if (!w) {
        (void)aj_fail_memory(error);
        return NULL;
    }
    *w = (aj_gpu_worker){.code = (const aj_gpu_code *)code, .task = *task};
    plan(w);
    w->queue = w->code->queue->open(w->code, error);
    if (w->queue && aj_gpu_upload_task(w, error))
        return w;
    aj_gpu_close(w);
    return NULL;
}

void aj_gpu_close(void *worker) {
    aj_gpu_worker *w = worker;
    if (!w)
        return;
    if (w->queue)
        w->code->queue->close(w->queue);
    free(w->pieces.items);
    free(w->shares.items);
    free(w->staging.items);
    free(w);
}

static bool prepare_buffers(aj_gpu_worker *w, aj_error *error) {
    static const char all_loops_whole[WIDE];
    const aj_gpu_launch *l = &w->launch;
    const aj_gpu_queue_table *queue = w->code->queue;
    size_t bytes = l->pieces * sizeof *w->pieces.items;
    return aj_gpu_reserve(w, AJ_GPU_PIECES, bytes, error) &&
           aj_gpu_reserve(w, AJ_GPU_WORK, work_bytes(w, l->pieces, l->stride), error) &&
           aj_gpu_reserve(w, AJ_GPU_SUMS, sums_bytes(w, l->pieces, l->stride), error) &&
           queue->write(w->queue, AJ_GPU_PIECES, 0, w->pieces.items, bytes, error) &&
           queue->write(w->queue, AJ_GPU_SUMS, 0, all_loops_whole, WIDE, error);
}

static bool run_pass(aj_gpu_worker *w, aj_gpu_pass pass, size_t items, aj_error *error) {
    aj_gpu_launch l = w->launch;
    for (l.pass = pass; l.first < items; l.first = l.end) {
        l.end = (uint32_t)aj_smaller(items, l.first + (size_t)MOST_GROUPS * AJ_GPU_GROUP);
        uint32_t groups = (l.end - l.first + AJ_GPU_GROUP - 1) / AJ_GPU_GROUP;
        if (!w->code->queue->launch(w->queue, &l, groups, error))
            return false;
    }
    return true;
}

static bool run_paths(aj_gpu_worker *w, aj_error *error) {
    aj_gpu_launch *l = &w->launch;
    for (size_t s = 0; s < w->code->rolled.segments.count; s++) {
        const aj_segment *segment = &w->code->rolled.segments.items[s];
        l->from = segment->from;
        l->to = segment->to;
        l->deposited = segment->deposits;
        if (!run_pass(w, AJ_RUN_PATHS, l->threads, error))
            return false;
    }
    return true;
}

static bool fill_bins(aj_gpu_worker *w, aj_error *error) {
    aj_gpu_launch *l = &w->launch;
    size_t lanes = (size_t)l->pieces * l->lanes;
    size_t samples = (l->stride + l->lanes - 1) / l->lanes;
    size_t deposits = samples * l->per_sample * l->deposits; /* of one lane */
    bool ok = run_pass(w, AJ_CLEAR_BINS, lanes * l->bins, error);
    for (l->from = 0; ok && l->from < deposits; l->from = l->to) {
        l->to = (uint32_t)aj_smaller(deposits, (size_t)l->from + DEPOSITS_AT_ONCE);
        ok = run_pass(w, AJ_ADD_DEPOSITS, lanes, error);
    }
    return ok;
}

static bool run_passes(aj_gpu_worker *w, aj_error *error) {
    const aj_gpu_launch *l = &w->launch;
    size_t blocks = (l->draws + 3) / 4, pieces = l->pieces;
    bool drawn = draws_on_host(w->task.stream)
                     ? !l->draws || aj_gpu_upload_draws(w, error)
                     : run_pass(w, AJ_MAKE_DRAWS, blocks * l->threads, error);
    return drawn && run_paths(w, error) &&
           run_pass(w, AJ_ADD_LANES, pieces * l->columns * l->lanes, error) &&
           fill_bins(w, error) && run_pass(w, AJ_ADD_PIECES, pieces * totals(l), error);
}

static double sum_at(const aj_gpu_worker *w, size_t index) {
    const char *bytes = w->staging.items + index * WIDE;
    if (!w->code->target.lacks_fp64)
        return *(const double *)bytes;
    return (double)((const float *)bytes)[0] + ((const float *)bytes)[1];
}

/* Adds a piece to what its chunk has so far, as a tally would. */
static void merge_piece(const aj_gpu_worker *w, size_t piece) {
    aj_gpu_share share = w->shares.items[piece];
    size_t columns = w->launch.columns, at = 1 + piece * results(&w->launch);
    double count = w->pieces.items[piece].count, weight = count / (share.before + count);
    double *bins = share.sums + columns, *spreads = bins + w->launch.bins;
    for (size_t b = 0; b < w->launch.bins; b++) {
        double sum = sum_at(w, at + 2 * columns + w->launch.values + b);
        bins[b] += (sum / (count * w->launch.per_sample) - bins[b]) * weight;
    }
    for (size_t c = 0; c < columns; c++) {
        double sum = sum_at(w, at + columns + c), offset = sum / count;
        double gap = sum_at(w, at + c) + offset - share.sums[c];
        share.sums[c] += gap * weight;
        if (c < w->launch.values) {
            double deviations = sum_at(w, at + 2 * columns + c) - sum * offset;
            spreads[c] += (deviations < 0 ? 0 : deviations) + share.before * weight * gap * gap;
        }
    }
}

static bool collect(aj_gpu_worker *w, aj_error *error) {
    size_t bytes = (1 + w->pieces.count * results(&w->launch)) * WIDE;
    if (!aj_reserve(&w->staging, bytes))
        return aj_fail_memory(error);
    if (!w->code->queue->read(w->queue, AJ_GPU_SUMS, w->staging.items, bytes, error))
        return false;
    if (sum_at(w, 0) != 0)
        return aj_gpu_refuse_loops(w->code, error);
    for (size_t piece = 0; piece < w->pieces.count; piece++)
        merge_piece(w, piece);
    return true;
}

static bool launch_pieces(aj_gpu_worker *w, aj_error *error) {
    aj_gpu_launch *l = &w->launch;
    l->pieces = (uint32_t)w->pieces.count;
    l->threads = l->pieces * l->per_sample * l->stride;
    l->lanes = (uint32_t)aj_smaller(l->stride, AJ_GPU_LANES);
    bool ok = prepare_buffers(w, error);
    double start = aj_seconds();
    ok = ok && run_passes(w, error) && collect(w, error);
    double affordable = l->threads * LAUNCH_SECONDS / (aj_seconds() - start);
    w->most_threads = fmin(fmin(affordable, w->most_threads * FASTEST_GROWTH), MOST_THREADS);
    w->pieces.count = w->shares.count = 0;
    l->stride = 0;
    return ok;
}

static bool add_piece(aj_gpu_worker *w, aj_gpu_piece piece, aj_gpu_share share, aj_error *error) {
    size_t pieces = w->pieces.count + 1, stride = aj_larger(w->launch.stride, piece.count);
    double threads = (double)(pieces * w->launch.per_sample * stride);
    bool is_full = pieces > 1 && (threads > w->most_threads || !fits(w, pieces, stride));
    if (is_full && !launch_pieces(w, error))
        return false;
    w->launch.stride = (uint32_t)aj_larger(w->launch.stride, piece.count);
    return (aj_push(&w->pieces, piece) && aj_push(&w->shares, share)) || aj_fail_memory(error);
}

static bool add_chunk(aj_gpu_worker *w, const aj_chunk *chunk, double *sums, aj_error *error) {
    const aj_build *build = w->code->build;
    for (uint32_t before = 0; before < chunk->count; before += w->piece_size)
        for (size_t s = 0; s < w->task.scenarios; s++) {
            uint64_t first = chunk->first + before;
            aj_gpu_piece piece = {
                (uint32_t)first, (uint32_t)(first >> 32), chunk->scramble,
                (uint32_t)aj_smaller(w->piece_size, chunk->count - before),
                (uint32_t)(build->program->constants.count + s * build->table_size)};
            if (!add_piece(w, piece, (aj_gpu_share){sums + s * aj_sums_size(build), before}, error))
                return false;
        }
    return true;
}

bool aj_gpu_sum(void *worker, const aj_chunk *chunks, size_t count, double *sums, aj_error *error) {
    aj_gpu_worker *w = worker;
    size_t size = w->task.scenarios * aj_sums_size(w->code->build);
    memset(sums, 0, count * size * sizeof *sums);
    for (size_t i = 0; i < count; i++)
        if (!add_chunk(w, &chunks[i], sums + i * size, error))
            return false;
    return !w->pieces.count || launch_pieces(w, error);
}
