/* The rolled program as CUDA-C, through NVRTC and the driver API.
 *
 * It shares the device's primary context with any other library in the process, and so makes it
 * current only for the length of a call, and keeps to a stream of its own. */
#include "backends/cuda/api.h"
#include "backends/gpu/gpu.h"

typedef struct device {
    int handle, architecture, is_integrated;
    size_t memory;
    const aj_nvrtc *nvrtc;
    char name[200];
} device;

typedef struct cuda_code {
    aj_gpu_code gpu;
    device device;
    aj_cu_context context;
    aj_cu_module module;
    aj_cu_function kernel;
} cuda_code;

typedef struct cuda_queue {
    const cuda_code *code;
    aj_cu_stream stream;
    aj_cu_address buffers[AJ_GPU_BUFFERS];
} cuda_queue;

static bool enter(const cuda_code *code, aj_error *error) {
    return AJ_CUDA(error, cuCtxPushCurrent_v2, code->context);
}

/* Passes `ok` on, for `enter(...) && leave(work(...), error)`. */
static bool leave(bool ok, aj_error *error) {
    aj_cu_context popped;
    return AJ_CUDA(ok ? error : NULL, cuCtxPopCurrent_v2, &popped) && ok;
}

/* ---- The queue ---- */

static void close_queue(void *queue) {
    cuda_queue *q = queue;
    if (q->stream && enter(q->code, NULL)) {
        AJ_CUDA(NULL, cuStreamSynchronize, q->stream);
        for (size_t b = 0; b < AJ_GPU_BUFFERS; b++)
            if (q->buffers[b])
                AJ_CUDA(NULL, cuMemFree_v2, q->buffers[b]);
        leave(AJ_CUDA(NULL, cuStreamDestroy_v2, q->stream), NULL);
    }
    free(q);
}

static void *open_queue(const aj_gpu_code *code, aj_error *error) {
    cuda_queue *q = calloc(1, sizeof *q);
    if (!q) {
        (void)aj_fail_memory(error);
        return NULL;
    }
    q->code = (const cuda_code *)code;
    if (enter(q->code, error) &&
        leave(AJ_CUDA(error, cuStreamCreate, &q->stream, AJ_CU_STREAM_NON_BLOCKING), error))
        return q;
    close_queue(q);
    return NULL;
}

static bool reallocate(const cuda_queue *q, aj_cu_address *buffer, size_t bytes, aj_error *error) {
    if (*buffer &&
        !(AJ_CUDA(error, cuStreamSynchronize, q->stream) && AJ_CUDA(error, cuMemFree_v2, *buffer)))
        return false;
    *buffer = 0;
    return AJ_CUDA(error, cuMemAlloc_v2, buffer, bytes);
}

static bool resize_buffer(void *queue, aj_gpu_buffer buffer, size_t bytes, aj_error *error) {
    cuda_queue *q = queue;
    return enter(q->code, error) && leave(reallocate(q, &q->buffers[buffer], bytes, error), error);
}

/* The driver stages pageable memory before it returns. */
static bool write_buffer(void *queue, aj_gpu_buffer buffer, size_t offset, const void *data,
                         size_t bytes, aj_error *error) {
    cuda_queue *q = queue;
    aj_cu_address to = q->buffers[buffer] + offset;
    return enter(q->code, error) &&
           leave(AJ_CUDA(error, cuMemcpyHtoDAsync_v2, to, data, bytes, q->stream), error);
}

static bool launch_pass(void *queue, const aj_gpu_launch *launch, uint32_t groups,
                        aj_error *error) {
    cuda_queue *q = queue;
    void *parameters[1 + AJ_GPU_BUFFERS] = {(void *)launch};
    for (size_t b = 0; b < AJ_GPU_BUFFERS; b++)
        parameters[1 + b] = &q->buffers[b];
    return enter(q->code, error) &&
           leave(AJ_CUDA(error, cuLaunchKernel, q->code->kernel, groups, 1, 1, AJ_GPU_GROUP, 1, 1,
                         0, q->stream, parameters, NULL),
                 error);
}

static bool read_buffer(void *queue, aj_gpu_buffer buffer, void *data, size_t bytes,
                        aj_error *error) {
    cuda_queue *q = queue;
    return enter(q->code, error) &&
           leave(AJ_CUDA(error, cuMemcpyDtoHAsync_v2, data, q->buffers[buffer], bytes, q->stream) &&
                     AJ_CUDA(error, cuStreamSynchronize, q->stream),
                 error);
}

static const aj_gpu_queue_table queue_table = {open_queue,  resize_buffer, write_buffer,
                                               launch_pass, read_buffer,   close_queue};

/* ---- The backend ---- */

static bool get_attribute(const device *d, unsigned attribute, int *value, aj_error *error) {
    return AJ_CUDA(error, cuDeviceGetAttribute, value, attribute, d->handle);
}

static bool find_device(int ordinal, device *d, aj_error *error) {
    int count, version, major, minor;
    if (!aj_cuda_load(error) || !AJ_CUDA(error, cuDeviceGetCount, &count))
        return false;
    if (ordinal < 0 || ordinal >= count)
        return aj_fail(error, AJ_UNAVAILABLE, "there is no CUDA device %d: this machine has %d",
                       ordinal, count);
    if (!AJ_CUDA(error, cuDriverGetVersion, &version) ||
        !AJ_CUDA(error, cuDeviceGet, &d->handle, ordinal) ||
        !AJ_CUDA(error, cuDeviceGetName, d->name, sizeof d->name, d->handle) ||
        !AJ_CUDA(error, cuDeviceTotalMem_v2, &d->memory, d->handle) ||
        !get_attribute(d, AJ_CU_DEVICE_ATTRIBUTE_INTEGRATED, &d->is_integrated, error) ||
        !get_attribute(d, AJ_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major, error) ||
        !get_attribute(d, AJ_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor, error))
        return false;
    d->architecture = 10 * major + minor;
    d->nvrtc = aj_nvrtc_load(version / 1000, d->architecture, error);
    return d->nvrtc;
}

static void describe(const device *d, aj_code *code) {
    aj_format(code->device, sizeof code->device, "%s (sm_%d)", d->name, d->architecture);
    aj_format(code->compiler, sizeof code->compiler, "NVRTC %d.%d", d->nvrtc->major,
              d->nvrtc->minor);
}

static aj_probe probe(int ordinal) {
    device d;
    aj_code code;
    aj_error why;
    if (!find_device(ordinal, &d, &why))
        return aj_probe_refusal(&why);
    aj_probe result = {.available = true, .discrete = !d.is_integrated};
    describe(&d, &code);
    aj_format(result.detail, sizeof result.detail, "%s, with %s", code.device, code.compiler);
    return result;
}

static bool make_cubin(const aj_gpu_code *code, const char *source, aj_text *cubin,
                       aj_error *error) {
    const device *d = &((const cuda_code *)code)->device;
    return aj_nvrtc_compile(d->nvrtc, source, d->architecture, cubin, error);
}

static bool load(cuda_code *code, const aj_text *cubin, aj_error *error) {
    return AJ_CUDA(error, cuDevicePrimaryCtxRetain, &code->context, code->device.handle) &&
           enter(code, error) &&
           leave(AJ_CUDA(error, cuModuleLoadData, &code->module, cubin->data) &&
                     AJ_CUDA(error, cuModuleGetFunction, &code->kernel, code->module,
                             "adjoin_kernel"),
                 error);
}

static void release(aj_code *base) {
    cuda_code *code = (cuda_code *)base;
    if (!code)
        return;
    if (code->module && enter(code, NULL))
        leave(AJ_CUDA(NULL, cuModuleUnload, code->module), NULL);
    if (code->context)
        AJ_CUDA(NULL, cuDevicePrimaryCtxRelease_v2, code->device.handle);
    aj_rolled_free(&code->gpu.rolled);
    free(code);
}

static aj_code *compile(const aj_build *build, aj_error *error) {
    cuda_code *code = calloc(1, sizeof *code);
    aj_text cubin = {0};
    bool ok = (code || aj_fail_memory(error)) && find_device(build->device, &code->device, error);
    if (ok) {
        code->gpu = (aj_gpu_code){.build = build,
                                  .queue = &queue_table,
                                  .target = {.language = &aj_cuda_c},
                                  .memory = code->device.memory,
                                  .largest_buffer = code->device.memory};
        describe(&code->device, &code->gpu.code);
        ok = aj_gpu_build(&code->gpu, make_cubin, &cubin, error) && load(code, &cubin, error);
    }
    aj_text_free(&cubin);
    if (!ok)
        release((aj_code *)code);
    return ok ? &code->gpu.code : NULL;
}

const aj_backend aj_backend_cuda = {.name = "cuda",
                                    .probe = probe,
                                    .emit = aj_gpu_emit_cuda_c,
                                    .compile = compile,
                                    .release = release,
                                    AJ_GPU_BACKEND};
