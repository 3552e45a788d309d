/* A GPU's worker.
 *
 * A job has too few chunks to give each a workgroup, and a chunk may need more workspace than there
 * is. So each is cut into pieces of a size that depends on the job and the device alone. The device
 * sums each piece by itself and the host merges them in order, which leaves a launch free to take
 * as many pieces as suit the memory and the moment. */
#ifndef AJ_BACKENDS_GPU_WORKER_H
#define AJ_BACKENDS_GPU_WORKER_H

#include "backends/gpu/queues.h"

/* Where a piece's results go. */
typedef struct aj_gpu_share {
    double *results; /* its chunk's, for its scenario */
    uint32_t before; /* how many of the chunk's samples precede it */
} aj_gpu_share;

typedef struct aj_gpu_worker {
    const aj_gpu_code *code;
    aj_task task;
    aj_gpu_queue *queue;
    bool has_failed;
    size_t row_stride; /* where each path's values are wanted, and 0 where sums are */
    size_t piece_size; /* in samples */
    size_t budget;     /* in bytes, for the workspace and the sums together */
    size_t waves;      /* that a launch finishes in a moment */
    aj_gpu_launch launch;
    AJ_VECTOR(aj_gpu_piece) pieces; /* of the launch in the making */
    AJ_VECTOR(aj_gpu_share) shares;
    AJ_VECTOR(char) staging;
} aj_gpu_worker;

static inline size_t aj_gpu_real_size(const aj_gpu_code *code) {
    return code->target.fp32 ? sizeof(float) : sizeof(double);
}

/* ---- The sums' buffer, as codegen/emit/gpu.h lays it out ---- */

enum { AJ_GPU_WIDE = 8 /* bytes of a sum */ };

static inline size_t aj_gpu_totals(const aj_gpu_launch *l) {
    return (size_t)l->columns + l->values + l->bins;
}

static inline size_t aj_gpu_results(const aj_gpu_launch *l) {
    return l->columns + aj_gpu_totals(l);
}

/* ---- sizes.c ---- */

/* Sets the piece size, the budget and the first launch's waves. */
bool aj_gpu_plan_sizes(aj_gpu_worker *w, aj_error *error);
/* For the next launch, whose largest piece has `stride` samples. It is never 0. */
size_t aj_gpu_most_pieces(const aj_gpu_worker *w, size_t stride);
/* Makes room for such a launch. After a failure, the budget is less than it would have taken. */
bool aj_gpu_reserve_launch(aj_gpu_worker *w, size_t pieces, size_t stride, aj_error *error);
bool aj_gpu_reserve(aj_gpu_worker *w, aj_gpu_buffer buffer, size_t bytes, aj_error *error);
/* Sizes later launches by how long this one took. */
void aj_gpu_note_seconds(aj_gpu_worker *w, double seconds);
/* What a launch keeps to, unless one wave needs more. No more than that outlasts the run. */
size_t aj_gpu_usual_bytes(const aj_gpu_code *code);

/* ---- upload.c and download.c ---- */

/* Writes what lasts for the whole task: the words and the numbers. */
bool aj_gpu_upload_task(aj_gpu_worker *w, aj_error *error);
/* Writes the user's own draws for the launch to the workspace. */
bool aj_gpu_upload_draws(aj_gpu_worker *w, aj_error *error);
/* Waits for the launch, and takes each piece's results to its share. */
bool aj_gpu_download(aj_gpu_worker *w, aj_error *error);

#endif
