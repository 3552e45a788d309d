/* How much a launch takes.
 *
 * A wave is as many threads as the device runs at once. Part of a wave takes about as long as all
 * of it, so launches are whole waves, to within a piece, and less than one only for lack of memory.
 */
#include "backends/gpu/worker.h"

enum {
    LARGEST_PIECE = 4096, /* samples */
    LARGEST_PIECE_BYTES = 1 << 26,
    MOST_THREADS = 1 << 21, /* several waves of the largest GPU */
    USUAL_SHARE = 16,       /* of the device's memory */
    LARGEST_SHARE = 2,      /* of its free memory */
    FASTEST_GROWTH = 16
};

/* A display's watchdog may allow a launch 2 s. The first one is sized for a slow GPU, in additions,
 * and each later one by how long the last took. */
static const double FIRST_LAUNCH_COST = 4e9, LAUNCH_SECONDS = 0.1;

static size_t work_bytes(const aj_gpu_worker *w, size_t stride) {
    const aj_gpu_launch *l = &w->launch;
    size_t rows = (size_t)l->slots + l->draws + 2 * (size_t)l->deposits;
    return rows * l->per_sample * stride * aj_gpu_real_size(w->code);
}

static size_t sums_bytes(const aj_gpu_worker *w, size_t stride) {
    const aj_gpu_launch *l = &w->launch;
    size_t partials = aj_gpu_totals(l) * aj_smaller(stride, AJ_GPU_LANES);
    size_t count =
        w->row_stride ? (size_t)l->values * l->per_sample * stride : aj_gpu_results(l) + partials;
    return (1 + count) * AJ_GPU_WIDE;
}

static size_t piece_bytes(const aj_gpu_worker *w, size_t stride) {
    return work_bytes(w, stride) + sums_bytes(w, stride);
}

/* A kernel addresses a buffer with one word. */
static size_t largest_buffer(const aj_gpu_code *code) {
    return aj_smaller(code->largest_buffer, UINT32_MAX);
}

size_t aj_gpu_usual_bytes(const aj_gpu_code *code) { return code->memory / USUAL_SHARE; }

static void set_waves(aj_gpu_worker *w, double waves) {
    w->waves = (size_t)fmax(1, fmin(waves, MOST_THREADS / (double)w->code->wave));
}

/* The pieces decide the order of the sums, so their size must not depend on what memory is free. */
bool aj_gpu_plan_sizes(aj_gpu_worker *w, aj_error *error) {
    size_t most = aj_smaller(aj_gpu_usual_bytes(w->code), LARGEST_PIECE_BYTES), free_bytes = 0;
    w->piece_size = LARGEST_PIECE;
    while (w->piece_size > 1 && piece_bytes(w, w->piece_size) > most)
        w->piece_size /= 2;
    set_waves(w, FIRST_LAUNCH_COST / w->code->traits.cost / (double)w->code->wave);
    bool ok = w->queue->table->free_memory(w->queue, &free_bytes, error);
    w->budget = (free_bytes + aj_gpu_launch_capacity(w->queue)) / LARGEST_SHARE;
    return ok;
}

size_t aj_gpu_most_pieces(const aj_gpu_worker *w, size_t stride) {
    size_t threads = w->launch.per_sample * stride, bytes = piece_bytes(w, stride);
    size_t in_a_buffer = aj_larger(work_bytes(w, stride), sums_bytes(w, stride));
    size_t that_fit = aj_smaller(w->budget / bytes, largest_buffer(w->code) / in_a_buffer);
    size_t usual = aj_smaller(that_fit, aj_gpu_usual_bytes(w->code) / bytes);
    size_t waves = aj_larger(aj_smaller(w->waves, usual * threads / w->code->wave), 1);
    return aj_larger(aj_smaller(that_fit, waves * w->code->wave / threads), 1);
}

void aj_gpu_note_seconds(aj_gpu_worker *w, double seconds) {
    double waves = ceil(w->launch.threads / (double)w->code->wave);
    set_waves(w, fmin(waves * LAUNCH_SECONDS / seconds, (double)w->waves * FASTEST_GROWTH));
}

/* The fewest chunks that leave their launches seven eighths full, and as many as fit in one. */
size_t aj_gpu_take(void *worker, size_t samples) {
    const aj_gpu_worker *w = worker;
    size_t per_launch = aj_gpu_most_pieces(w, aj_smaller(samples, w->piece_size));
    size_t per_chunk = (samples + w->piece_size - 1) / w->piece_size * w->task.scenarios;
    for (size_t launches = 1;; launches++) {
        size_t room = launches * per_launch, chunks = room / per_chunk;
        if (8 * chunks * per_chunk >= 7 * room)
            return chunks;
    }
}

bool aj_gpu_reserve(aj_gpu_worker *w, aj_gpu_buffer buffer, size_t bytes, aj_error *error) {
    if (bytes > largest_buffer(w->code))
        return aj_fail(error, AJ_UNAVAILABLE, "the job needs a buffer of %zu MiB, too large for %s",
                       bytes >> 20, w->code->code.device);
    return aj_gpu_queue_reserve(w->queue, buffer, bytes, error);
}

bool aj_gpu_reserve_launch(aj_gpu_worker *w, size_t pieces, size_t stride, aj_error *error) {
    if (aj_gpu_reserve(w, AJ_GPU_PIECES, pieces * sizeof(aj_gpu_piece), error) &&
        aj_gpu_reserve(w, AJ_GPU_WORK, pieces * work_bytes(w, stride), error) &&
        aj_gpu_reserve(w, AJ_GPU_SUMS, pieces * sums_bytes(w, stride), error))
        return true;
    w->budget = pieces * piece_bytes(w, stride) / 2;
    aj_gpu_queue_shrink(w->queue, NULL); /* one buffer may hold what the other lacks */
    return false;
}
