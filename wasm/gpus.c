/* There is no GPU. Both of its backends can still emit their source. */
#include "backends/gpu/gpu.h"

static const char ABSENCE[] = "the WebAssembly build cannot reach a GPU";

static aj_probe probe(int device) {
    (void)device;
    aj_probe result = {0};
    aj_format(result.detail, sizeof result.detail, "%s", ABSENCE);
    return result;
}

static aj_code *compile(const aj_build *build, aj_error *error) {
    (void)build;
    aj_error_set(error, AJ_UNAVAILABLE, "%s", ABSENCE);
    return NULL;
}

static void release(aj_code *code) { (void)code; }

#define ABSENT .probe = probe, .compile = compile, .release = release, AJ_GPU_BACKEND

const aj_backend aj_backend_cuda = {.name = "cuda", .emit = aj_gpu_emit_cuda_c, ABSENT};
const aj_backend aj_backend_vulkan = {.name = "vulkan", .emit = aj_gpu_emit_glsl, ABSENT};
