/* A worker's buffers, and a stream of its own. */
#include "backends/cuda/code.h"

typedef struct cuda_queue {
    aj_gpu_queue gpu;
    int device;
    aj_cu_context context; /* retained */
    aj_cu_stream stream;
    aj_cu_address buffers[AJ_GPU_BUFFERS];
} cuda_queue;

static bool wait_for(const cuda_queue *q, aj_error *error) {
    return AJ_CUDA(error, cuStreamSynchronize, q->stream);
}

static void close_queue(aj_gpu_queue *queue) {
    cuda_queue *q = (cuda_queue *)queue;
    if (q->stream && aj_cuda_enter(q->context, NULL)) {
        wait_for(q, NULL);
        for (size_t b = 0; b < AJ_GPU_BUFFERS; b++)
            if (q->buffers[b])
                AJ_CUDA(NULL, cuMemFree_v2, q->buffers[b]);
        aj_cuda_leave(AJ_CUDA(NULL, cuStreamDestroy_v2, q->stream), NULL);
    }
    if (q->context)
        AJ_CUDA(NULL, cuDevicePrimaryCtxRelease_v2, q->device);
    free(q);
}

static aj_gpu_queue *open_queue(const aj_gpu_code *code, aj_error *error) {
    cuda_queue *q = calloc(1, sizeof *q);
    if (!q) {
        (void)aj_fail_memory(error);
        return NULL;
    }
    q->device = ((const aj_cuda_code *)code)->device.handle;
    if (AJ_CUDA(error, cuDevicePrimaryCtxRetain, &q->context, q->device) &&
        aj_cuda_enter(q->context, error) &&
        aj_cuda_leave(AJ_CUDA(error, cuStreamCreate, &q->stream, AJ_CU_STREAM_NON_BLOCKING), error))
        return &q->gpu;
    close_queue(&q->gpu);
    return NULL;
}

static bool free_memory(aj_gpu_queue *queue, size_t *bytes, aj_error *error) {
    size_t all;
    return aj_cuda_enter(((cuda_queue *)queue)->context, error) &&
           aj_cuda_leave(AJ_CUDA(error, cuMemGetInfo_v2, bytes, &all), error);
}

static bool reallocate(const cuda_queue *q, aj_cu_address *buffer, size_t bytes, aj_error *error) {
    if (*buffer && !(wait_for(q, error) && AJ_CUDA(error, cuMemFree_v2, *buffer)))
        return false;
    aj_cu_address made = 0;
    bool ok = AJ_CUDA(error, cuMemAlloc_v2, &made, bytes);
    *buffer = ok ? made : 0;
    return ok;
}

static bool resize_buffer(aj_gpu_queue *queue, aj_gpu_buffer buffer, size_t bytes,
                          aj_error *error) {
    cuda_queue *q = (cuda_queue *)queue;
    return aj_cuda_enter(q->context, error) &&
           aj_cuda_leave(reallocate(q, &q->buffers[buffer], bytes, error), error);
}

/* The driver may read pageable memory after the call returns. No pass is in flight here, so waiting
 * costs only the copy. */
static bool write_buffer(aj_gpu_queue *queue, aj_gpu_buffer buffer, size_t offset, const void *data,
                         size_t bytes, aj_error *error) {
    cuda_queue *q = (cuda_queue *)queue;
    aj_cu_address to = q->buffers[buffer] + offset;
    return aj_cuda_enter(q->context, error) &&
           aj_cuda_leave(AJ_CUDA(error, cuMemcpyHtoDAsync_v2, to, data, bytes, q->stream) &&
                             wait_for(q, error),
                         error);
}

static bool launch_pass(aj_gpu_queue *queue, const aj_gpu_code *code, aj_gpu_pass pass,
                        const aj_gpu_launch *launch, uint32_t groups, aj_error *error) {
    cuda_queue *q = (cuda_queue *)queue;
    aj_cu_function entry = ((const aj_cuda_code *)code)->entries[pass];
    void *parameters[1 + AJ_GPU_BUFFERS] = {(void *)launch};
    for (size_t b = 0; b < AJ_GPU_BUFFERS; b++)
        parameters[1 + b] = &q->buffers[b];
    return aj_cuda_enter(q->context, error) &&
           aj_cuda_leave(AJ_CUDA(error, cuLaunchKernel, entry, groups, 1, 1, AJ_GPU_GROUP, 1, 1, 0,
                                 q->stream, parameters, NULL),
                         error);
}

static bool read_buffer(aj_gpu_queue *queue, aj_gpu_buffer buffer, void *data, size_t bytes,
                        aj_error *error) {
    cuda_queue *q = (cuda_queue *)queue;
    aj_cu_address from = q->buffers[buffer];
    return aj_cuda_enter(q->context, error) &&
           aj_cuda_leave(AJ_CUDA(error, cuMemcpyDtoHAsync_v2, data, from, bytes, q->stream) &&
                             wait_for(q, error),
                         error);
}

const aj_gpu_queue_table aj_cuda_queue = {open_queue,  free_memory, resize_buffer, write_buffer,
                                          launch_pass, read_buffer, close_queue};
