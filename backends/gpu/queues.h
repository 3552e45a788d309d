/* Queues outlive their workers. Opening a device and allocating on it take far longer than a short
 * run, so a few idle queues are kept, with their buffers, until aj_release_devices. */
#ifndef AJ_BACKENDS_GPU_QUEUES_H
#define AJ_BACKENDS_GPU_QUEUES_H

#include "backends/gpu/gpu.h"

/* An idle queue of the code's device, or else a new one. */
aj_gpu_queue *aj_gpu_borrow_queue(const aj_gpu_code *code, aj_error *error);
/* Keeps the queue, with buffers of `most_bytes` at most. It must be idle, and have had no fault. */
void aj_gpu_return_queue(aj_gpu_queue *queue, size_t most_bytes);

/* Makes a buffer hold at least `bytes`; if it must grow, its contents are lost. */
bool aj_gpu_queue_reserve(aj_gpu_queue *queue, aj_gpu_buffer buffer, size_t bytes, aj_error *error);
/* Gives back the memory of the two buffers that grow with a launch. */
bool aj_gpu_queue_shrink(aj_gpu_queue *queue, aj_error *error);

static inline size_t aj_gpu_launch_capacity(const aj_gpu_queue *queue) {
    return queue->capacity[AJ_GPU_WORK] + queue->capacity[AJ_GPU_SUMS];
}

#endif
