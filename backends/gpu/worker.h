/* A GPU's worker.
 *
 * A job has too few chunks to give each a workgroup, and a chunk may need more workspace than there
 * is. So each is cut into pieces of a size that depends on the job and the device alone. The device
 * sums each piece by itself and the host merges them in order, which leaves a launch free to take
 * as many pieces as suit the memory and the moment. */
#ifndef AJ_BACKENDS_GPU_WORKER_H
#define AJ_BACKENDS_GPU_WORKER_H

#include "backends/gpu/gpu.h"

/* Where a piece's sums go. */
typedef struct aj_gpu_share {
    double *sums;    /* its chunk's, for its scenario */
    uint32_t before; /* how many of the chunk's samples precede it */
} aj_gpu_share;

typedef struct aj_gpu_worker {
    const aj_gpu_code *code;
    aj_task task;
    void *queue;
    size_t capacity[AJ_GPU_BUFFERS];
    size_t budget;       /* for the workspace, and again for the sums */
    size_t piece_size;   /* in samples */
    double most_threads; /* that a launch finishes in a moment */
    aj_gpu_launch launch;
    AJ_VECTOR(aj_gpu_piece) pieces; /* of the launch in the making */
    AJ_VECTOR(aj_gpu_share) shares;
    AJ_VECTOR(char) staging;
} aj_gpu_worker;

static inline size_t aj_gpu_real_size(const aj_gpu_code *code) {
    return code->target.fp32 ? sizeof(float) : sizeof(double);
}

/* Makes a buffer hold at least `bytes`; if it must grow, its contents are lost. */
bool aj_gpu_reserve(aj_gpu_worker *w, aj_gpu_buffer buffer, size_t bytes, aj_error *error);

/* Writes what lasts for the whole task: the words and the numbers. */
bool aj_gpu_upload_task(aj_gpu_worker *w, aj_error *error);
/* Makes the launch's draws on the host, and writes them to the workspace. */
bool aj_gpu_upload_draws(aj_gpu_worker *w, aj_error *error);

#endif
