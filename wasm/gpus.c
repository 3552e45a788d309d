/* There is no GPU. Both of its backends can still emit their source. */
#define ABSENCE "the WebAssembly build cannot reach a GPU"
#include "backends/gpu/absent.h"

const aj_backend aj_backend_cuda = {.name = "cuda", .emit = aj_gpu_emit_cuda_c, AJ_ABSENT_GPU};
const aj_backend aj_backend_vulkan = {.name = "vulkan", .emit = aj_gpu_emit_glsl, AJ_ABSENT_GPU};
