/* What the host sends to a GPU. */
#include "backends/cpu/isa.h"
#include "backends/gpu/worker.h"

#include <float.h>

enum { DRAWN_TOGETHER = 64 };

bool aj_gpu_reserve(aj_gpu_worker *w, aj_gpu_buffer buffer, size_t bytes, aj_error *error) {
    bytes = aj_larger(bytes, 1024); /* no buffer may be empty */
    if (bytes <= w->capacity[buffer])
        return true;
    if (bytes > aj_smaller(w->code->largest_buffer, UINT32_MAX))
        return aj_fail(error, AJ_UNAVAILABLE, "the job needs a buffer of %zu MiB, too large for %s",
                       bytes >> 20, w->code->code.device);
    w->capacity[buffer] = 0;
    if (!w->code->queue->resize(w->queue, buffer, bytes, error))
        return false;
    w->capacity[buffer] = bytes;
    return true;
}

/* Puts numbers among the staged reals, from `at` on. In fp32, none exceeds `most` by rounding. */
static void stage_reals(aj_gpu_worker *w, size_t at, const double *numbers, size_t count,
                        float most) {
    for (size_t i = 0; i < count; i++)
        if (w->code->target.fp32)
            ((float *)w->staging.items)[at + i] = numbers[i] > most ? most : (float)numbers[i];
        else
            ((double *)w->staging.items)[at + i] = numbers[i];
}

static bool reserve_staging(aj_gpu_worker *w, size_t bytes, aj_error *error) {
    return aj_reserve(&w->staging, bytes + 1) || aj_fail_memory(error);
}

static bool write_staged(aj_gpu_worker *w, aj_gpu_buffer buffer, size_t offset, size_t bytes,
                         aj_error *error) {
    return !bytes ||
           w->code->queue->write(w->queue, buffer, offset, w->staging.items, bytes, error);
}

static bool upload_words(aj_gpu_worker *w, aj_error *error) {
    const aj_rolled *rolled = &w->code->rolled;
    const aj_stream *stream = w->task.stream;
    size_t bytes = (rolled->schedule.count + stream->count) * sizeof(uint32_t);
    if (!aj_gpu_reserve(w, AJ_GPU_WORDS, bytes, error) || !reserve_staging(w, bytes, error))
        return false;
    uint32_t *words = (uint32_t *)w->staging.items;
    memcpy(words, rolled->schedule.items, rolled->schedule.count * sizeof *words);
    for (size_t d = 0; d < stream->count; d++)
        words[rolled->schedule.count + d] = stream->kinds[d] == AJ_OP_NORMAL;
    return write_staged(w, AJ_GPU_WORDS, 0, bytes, error);
}

static bool upload_numbers(aj_gpu_worker *w, aj_error *error) {
    const aj_build *build = w->code->build;
    size_t constants = build->program->constants.count;
    size_t entries = w->task.scenarios * build->table_size;
    size_t bytes = (constants + entries) * aj_gpu_real_size(w->code);
    if (!aj_gpu_reserve(w, AJ_GPU_NUMBERS, bytes, error) || !reserve_staging(w, bytes, error))
        return false;
    stage_reals(w, 0, build->program->constants.items, constants, INFINITY);
    stage_reals(w, constants, w->task.tables, entries, INFINITY);
    return write_staged(w, AJ_GPU_NUMBERS, 0, bytes, error);
}

bool aj_gpu_upload_task(aj_gpu_worker *w, aj_error *error) {
    return upload_words(w, error) && upload_numbers(w, error);
}

/* Stages a block of draws for each scenario of the same samples, which are consecutive pieces. */
static void stage_block(aj_gpu_worker *w, size_t first, size_t end, size_t done,
                        const double *block) {
    const aj_stream *stream = w->task.stream;
    size_t count = aj_smaller(DRAWN_TOGETHER, w->pieces.items[first].count - done);
    for (size_t d = 0; d < stream->count; d++) {
        float most = stream->kinds[d] == AJ_OP_UNIFORM ? 1 - FLT_EPSILON / 2 : INFINITY;
        for (size_t p = first; p < end; p++)
            stage_reals(w, d * w->launch.threads + p * w->launch.stride + done,
                        block + d * DRAWN_TOGETHER, count, most);
    }
}

static bool have_same_samples(const aj_gpu_piece *a, const aj_gpu_piece *b) {
    return memcmp(a, b, offsetof(aj_gpu_piece, table)) == 0;
}

bool aj_gpu_upload_draws(aj_gpu_worker *w, aj_error *error) {
    size_t row = w->launch.threads * aj_gpu_real_size(w->code), bytes = w->launch.draws * row;
    aj_arena arena = {0};
    double *block = aj_arena_array(&arena, (size_t)w->launch.draws * DRAWN_TOGETHER, double);
    bool ok = (block || aj_fail_memory(error)) && reserve_staging(w, bytes, error);
    for (size_t first = 0, end = 0; ok && first < w->pieces.count; first = end) {
        const aj_gpu_piece *piece = &w->pieces.items[first];
        uint64_t sample = (uint64_t)piece->first_high << 32 | piece->first_low;
        while (end < w->pieces.count && have_same_samples(piece, &w->pieces.items[end]))
            end++;
        for (size_t done = 0; done < piece->count; done += DRAWN_TOGETHER) {
            aj_draw_block(w->task.stream, piece->scramble, sample + done, DRAWN_TOGETHER, block);
            stage_block(w, first, end, done, block);
        }
    }
    aj_arena_free(&arena);
    return ok && write_staged(w, AJ_GPU_WORK, w->launch.slots * row, bytes, error);
}
