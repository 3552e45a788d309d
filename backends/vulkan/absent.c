/* The vulkan backend of a build without Vulkan's headers or glslang. It can still emit GLSL. */
#include "backends/gpu/gpu.h"

static const aj_error absence = {
    AJ_UNAVAILABLE, "this build has no Vulkan: it needs the Vulkan headers and glslang"};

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

const aj_backend aj_backend_vulkan = {.name = "vulkan",
                                      .probe = probe,
                                      .emit = aj_gpu_emit_glsl,
                                      .compile = compile,
                                      .release = release,
                                      AJ_GPU_BACKEND};
