/* There is no GPU. Both of its backends can still emit their source. */
#include "backends/gpu/gpu.h"

static const aj_error absence = {AJ_UNAVAILABLE, "the WebAssembly build cannot reach a GPU"};

static aj_probe probe(int device) {
    (void)device;
    return aj_probe_refusal(&absence);
}

static aj_code *compile(const aj_build *build, aj_error *error) {
    (void)build;
    aj_fail_as(error, &absence);
    return NULL;
}

static void release(aj_code *code) { (void)code; }

#define ABSENT .probe = probe, .compile = compile, .release = release, AJ_GPU_BACKEND

const aj_backend aj_backend_cuda = {.name = "cuda", .emit = aj_gpu_emit_cuda_c, ABSENT};
const aj_backend aj_backend_vulkan = {.name = "vulkan", .emit = aj_gpu_emit_glsl, ABSENT};
