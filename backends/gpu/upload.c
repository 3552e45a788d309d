/* What the host sends to a GPU. */
#include "backends/cpu/isa.h"
#include "backends/gpu/worker.h"

#include <float.h>

enum { DRAWN_TOGETHER = 64 };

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
           w->queue->table->write(w->queue, buffer, offset, w->staging.items, bytes, error);
}

/* ---- What lasts for the task ---- */

static const aj_sobol *sobol_of(const aj_gpu_worker *w) {
    static const aj_sobol none;
    return w->task.stream->sobol ? w->task.stream->sobol : &none;
}

/* A factor's first draw is scaled by a split with itself. */
static aj_split split_at(const aj_sobol *sobol, size_t index) {
    if (index >= sobol->factor_count)
        return sobol->splits[index - sobol->factor_count];
    aj_factor factor = sobol->factors[index];
    return (aj_split){factor.draw, factor.draw, factor.deviation, 0};
}

static void stage_dimension(const aj_dimension *dimension, uint32_t *words) {
    words[0] = dimension->draw;
    memcpy(words + AJ_GPU_KEYS, dimension->keys, sizeof dimension->keys);
    for (size_t nibble = 0; nibble < AJ_SOBOL_BITS / 4; nibble++) {
        uint32_t *sums = words + AJ_GPU_DIRECTIONS + 16 * nibble;
        sums[0] = 0;
        for (unsigned bits = 1; bits < 16; bits++)
            sums[bits] =
                sums[bits & (bits - 1)] ^ dimension->directions[4 * nibble + __builtin_ctz(bits)];
    }
}

static bool upload_words(aj_gpu_worker *w, aj_error *error) {
    const aj_rolled *rolled = &w->code->rolled;
    const aj_stream *stream = w->task.stream;
    const aj_sobol *sobol = sobol_of(w);
    aj_gpu_launch *l = &w->launch;
    l->dimensions = (uint32_t)(rolled->schedule.count + stream->count);
    l->splits = l->dimensions + (uint32_t)sobol->dimension_count * AJ_GPU_DIMENSION_WORDS;
    size_t splits = sobol->factor_count + sobol->split_count;
    size_t bytes = (l->splits + 2 * splits) * sizeof(uint32_t);
    if (!aj_gpu_reserve(w, AJ_GPU_WORDS, bytes, error) || !reserve_staging(w, bytes, error))
        return false;
    uint32_t *words = (uint32_t *)w->staging.items;
    memcpy(words, rolled->schedule.items, rolled->schedule.count * sizeof *words);
    for (size_t d = 0; d < stream->count; d++)
        words[rolled->schedule.count + d] = stream->kinds[d] == AJ_OP_NORMAL;
    for (size_t j = 0; j < sobol->dimension_count; j++)
        stage_dimension(&sobol->dimensions[j], words + l->dimensions + j * AJ_GPU_DIMENSION_WORDS);
    for (size_t s = 0; s < splits; s++) {
        words[l->splits + 2 * s] = split_at(sobol, s).left;
        words[l->splits + 2 * s + 1] = split_at(sobol, s).right;
    }
    return write_staged(w, AJ_GPU_WORDS, 0, bytes, error);
}

static bool upload_numbers(aj_gpu_worker *w, aj_error *error) {
    const aj_build *build = w->code->build;
    const aj_sobol *sobol = sobol_of(w);
    size_t constants = build->program->constants.count;
    size_t entries = w->task.scenarios * build->table_size;
    size_t splits = sobol->factor_count + sobol->split_count;
    size_t bytes = (constants + entries + 2 * splits) * aj_gpu_real_size(w->code);
    if (!aj_gpu_reserve(w, AJ_GPU_NUMBERS, bytes, error) || !reserve_staging(w, bytes, error))
        return false;
    stage_reals(w, 0, build->program->constants.items, constants, INFINITY);
    stage_reals(w, constants, w->task.tables, entries, INFINITY);
    w->launch.weights = (uint32_t)(constants + entries);
    for (size_t s = 0; s < splits; s++) {
        aj_split split = split_at(sobol, s);
        stage_reals(w, w->launch.weights + 2 * s, (double[]){split.share, split.deviation}, 2,
                    INFINITY);
    }
    return write_staged(w, AJ_GPU_NUMBERS, 0, bytes, error);
}

bool aj_gpu_upload_task(aj_gpu_worker *w, aj_error *error) {
    return upload_words(w, error) && upload_numbers(w, error);
}

/* ---- The user's own draws ---- */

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
