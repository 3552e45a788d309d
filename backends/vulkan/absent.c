/* The vulkan backend of a build without Vulkan's headers or glslang. It can still emit GLSL. */
#define ABSENCE "this build has no Vulkan: it needs the Vulkan headers and glslang"
#include "backends/gpu/absent.h"

const aj_backend aj_backend_vulkan = {.name = "vulkan", .emit = aj_gpu_emit_glsl, AJ_ABSENT_GPU};
