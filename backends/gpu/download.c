/* What comes back from a GPU: each piece's sums, or its paths' values. */
#include "backends/gpu/worker.h"

static double sum_at(const aj_gpu_worker *w, size_t index) {
    const char *bytes = w->staging.items + index * AJ_GPU_WIDE;
    if (!w->code->target.lacks_fp64)
        return *(const double *)bytes;
    return (double)((const float *)bytes)[0] + ((const float *)bytes)[1];
}

/* Adds a piece to what its chunk has so far, as a tally would. */
static void merge_piece(const aj_gpu_worker *w, size_t piece) {
    aj_gpu_share share = w->shares.items[piece];
    size_t columns = w->launch.columns, at = 1 + piece * aj_gpu_results(&w->launch);
    double count = w->pieces.items[piece].count, weight = count / (share.before + count);
    double *bins = share.results + columns, *spreads = bins + w->launch.bins;
    for (size_t b = 0; b < w->launch.bins; b++) {
        double sum = sum_at(w, at + 2 * columns + w->launch.values + b);
        bins[b] += (sum / (count * w->launch.per_sample) - bins[b]) * weight;
    }
    for (size_t c = 0; c < columns; c++) {
        double sum = sum_at(w, at + columns + c), offset = sum / count;
        double gap = sum_at(w, at + c) + offset - share.results[c];
        share.results[c] += gap * weight;
        if (c < w->launch.values) {
            double deviations = sum_at(w, at + 2 * columns + c) - sum * offset;
            spreads[c] += (deviations < 0 ? 0 : deviations) + share.before * weight * gap * gap;
        }
    }
}

/* On the device a piece's mirrored paths follow all of its others. */
static void copy_piece(const aj_gpu_worker *w, size_t piece) {
    const aj_gpu_launch *l = &w->launch;
    aj_gpu_share share = w->shares.items[piece];
    for (size_t value = 0; value < l->values; value++)
        for (size_t side = 0; side < l->per_sample; side++) {
            size_t from = 1 + value * l->threads + (piece * l->per_sample + side) * l->stride;
            double *to = share.results + value * w->row_stride + side;
            for (size_t i = 0; i < w->pieces.items[piece].count; i++)
                to[(share.before + i) * l->per_sample] = sum_at(w, from + i);
        }
}

bool aj_gpu_download(aj_gpu_worker *w, aj_error *error) {
    const aj_gpu_launch *l = &w->launch;
    size_t count = w->row_stride ? (size_t)l->values * l->threads : l->pieces * aj_gpu_results(l);
    size_t bytes = (1 + count) * AJ_GPU_WIDE;
    if (!aj_reserve(&w->staging, bytes))
        return aj_fail_memory(error);
    if (!w->queue->table->read(w->queue, AJ_GPU_SUMS, w->staging.items, bytes, error))
        return false;
    if (sum_at(w, 0) != 0)
        return aj_gpu_refuse_loops(w->code, error);
    for (size_t piece = 0; piece < w->pieces.count; piece++)
        (w->row_stride ? copy_piece : merge_piece)(w, piece);
    return true;
}
