/* A compiled CUDA kernel, and the queue that runs it.
 *
 * They share the device's primary context with any other library in the process, and so make it
 * current only for the length of a call. */
#ifndef AJ_BACKENDS_CUDA_CODE_H
#define AJ_BACKENDS_CUDA_CODE_H

#include "backends/cuda/api.h"
#include "backends/gpu/gpu.h"

typedef struct aj_cuda_device {
    int handle, architecture, is_integrated, multiprocessors;
    size_t memory;
    const aj_nvrtc *nvrtc;
    char name[200];
} aj_cuda_device;

typedef struct aj_cuda_code {
    aj_gpu_code gpu;
    aj_cuda_device device;
    aj_cu_context context; /* retained */
    aj_cu_module module;
    aj_cu_function entries[AJ_GPU_ENTRIES];
} aj_cuda_code;

extern const aj_gpu_queue_table aj_cuda_queue;

static inline bool aj_cuda_enter(aj_cu_context context, aj_error *error) {
    return AJ_CUDA(error, cuCtxPushCurrent_v2, context);
}

/* Passes `ok` on, for `aj_cuda_enter(...) && aj_cuda_leave(work(...), error)`. */
static inline bool aj_cuda_leave(bool ok, aj_error *error) {
    aj_cu_context popped;
    return AJ_CUDA(ok ? error : NULL, cuCtxPopCurrent_v2, &popped) && ok;
}

#endif
