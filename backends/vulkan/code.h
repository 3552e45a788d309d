/* A compiled Vulkan kernel, and the parts of the backend that make and run it. */
#ifndef AJ_BACKENDS_VULKAN_CODE_H
#define AJ_BACKENDS_VULKAN_CODE_H

#include "backends/gpu/gpu.h"
#include "backends/vulkan/device.h"

typedef struct aj_vulkan_code {
    aj_gpu_code gpu;
    aj_vulkan_device *device; /* retained */
    VkShaderModule module;
    VkPipeline pipelines[AJ_GPU_ENTRIES];
} aj_vulkan_code;

/* Each is made when it is first needed, since a run takes few of them. Null on failure. */
VkPipeline aj_vulkan_pipeline(const aj_vulkan_code *code, aj_gpu_pass pass, aj_error *error);

extern const aj_gpu_queue_table aj_vulkan_queue;

/* Such as "glslang 12.0.0". */
extern const char aj_spirv_compiler[];
bool aj_spirv_compile(const char *source, aj_text *spirv, aj_error *error);

#endif
