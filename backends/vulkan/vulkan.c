/* The rolled program as GLSL, through glslang and a compute pipeline. */
#include "backends/vulkan/code.h"

/* A segment gets half of lavapipe's iterations, which leaves some for native ops and the sums. */
enum { LAVAPIPE_LOOPS = 65535, LARGEST_ALLOCATION = 1 << 30 /* that every device allows */ };

/* Vulkan tells neither how many threads a unit holds, nor its speed. These are a consumer card's.
 */
enum { THREADS_PER_UNIT = 512 };
static const double FP64_RATE_OF_UNIT = 4e9;

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value && *value;
}

/* These two variables take the way of a lesser device, so that any device can test it. */
static bool has_fp64(const aj_vulkan_device *device) {
    return device->has_fp64 && !is_set("ADJOIN_VULKAN_NO_FP64");
}

/* lavapipe's are the CPU's own instructions, and it takes minutes to compile ours in their place.
 */
static bool divides_exactly(const aj_vulkan_device *device) {
    return device->is_lavapipe && !is_set("ADJOIN_VULKAN_OWN_DIVISION");
}

static aj_probe probe(int number) {
    aj_error why;
    const aj_vulkan_device *device = aj_vulkan_find(number, &why);
    if (!device)
        return aj_probe_refusal(&why);
    VkPhysicalDeviceType type = device->properties.deviceType;
    aj_probe result = {.available = true};
    result.has_gpu = type != VK_PHYSICAL_DEVICE_TYPE_CPU;
    result.discrete = type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    result.fp64_rate = has_fp64(device) ? device->units * FP64_RATE_OF_UNIT : 0;
    aj_format(result.detail, sizeof result.detail, "%s%s%s", device->properties.deviceName,
              type == VK_PHYSICAL_DEVICE_TYPE_CPU              ? ", in software"
              : type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ? ", integrated"
                                                               : "",
              has_fp64(device) ? "" : ", fp32 only");
    return result;
}

static bool attach(aj_vulkan_code *code, const aj_build *build, aj_error *error) {
    aj_vulkan_device *device = aj_vulkan_find(build->device, error);
    if (!device)
        return false;
    const VkPhysicalDeviceProperties *properties = &device->properties;
    bool fp32 = build->precision == AJ_FP32;
    if (!fp32 && !has_fp64(device))
        return aj_fail(error, AJ_UNAVAILABLE, "%s has no fp64; ask for fp32 precision",
                       properties->deviceName);
    code->gpu = (aj_gpu_code){
        .build = build,
        .queue = &aj_vulkan_queue,
        .target = {.language = &aj_glsl,
                   .is_software = properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
                   .lacks_fp64 = !has_fp64(device),
                   .divides_exactly = divides_exactly(device),
                   .keeps_specials = fp32 ? device->keeps_specials32 : device->keeps_specials64,
                   .most_iterations = device->is_lavapipe ? LAVAPIPE_LOOPS / 2 : 0},
        .memory = aj_vulkan_memory(device),
        .wave = (size_t)device->units * THREADS_PER_UNIT,
        .largest_buffer = aj_smaller(properties->limits.maxStorageBufferRange, LARGEST_ALLOCATION)};
    aj_code *head = &code->gpu.code;
    aj_format(head->device, sizeof head->device, "%s", properties->deviceName);
    aj_format(head->compiler, sizeof head->compiler, "%s", aj_spirv_compiler);
    code->device = aj_vulkan_retain(device, error) ? device : NULL;
    return code->device;
}

/* This refuses what is plainly too long; the shader itself reports any other loop that is cut. */
static bool within_loop_limit(const aj_gpu_code *code, aj_error *error) {
    for (size_t s = 0; code->target.most_iterations && s < code->rolled.segments.count; s++)
        if (code->rolled.segments.items[s].iterations > LAVAPIPE_LOOPS)
            return aj_gpu_refuse_loops(code, error);
    return true;
}

static bool make_spirv(const aj_gpu_code *code, const char *source, aj_text *spirv,
                       aj_error *error) {
    (void)code;
    return aj_spirv_compile(source, spirv, error);
}

static bool make_module(aj_vulkan_code *code, const aj_text *spirv, aj_error *error) {
    VkShaderModuleCreateInfo source = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = spirv->length,
                                       .pCode = (const uint32_t *)spirv->data};
    return AJ_VK_MAKE(error, CreateShaderModule, code->device->logical, &source, &code->module);
}

static VkPipeline make_pipeline(const aj_vulkan_code *code, uint32_t pass, aj_error *error) {
    VkSpecializationInfo choice = {1, &(VkSpecializationMapEntry){.size = sizeof pass}, sizeof pass,
                                   &pass};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = code->module,
                  .pName = "main",
                  .pSpecializationInfo = &choice},
        .layout = code->device->layout};
    VkPipeline made;
    bool ok = AJ_VK(error, CreateComputePipelines, code->device->logical, VK_NULL_HANDLE, 1, &info,
                    NULL, &made);
    return ok ? made : VK_NULL_HANDLE;
}

VkPipeline aj_vulkan_pipeline(const aj_vulkan_code *code, aj_gpu_pass pass, aj_error *error) {
    VkPipeline *kept = &((aj_vulkan_code *)code)->pipelines[pass];
    pthread_mutex_lock(&code->device->lock);
    VkPipeline pipeline = *kept = *kept ? *kept : make_pipeline(code, pass, error);
    pthread_mutex_unlock(&code->device->lock);
    return pipeline;
}

static void release(aj_code *base) {
    aj_vulkan_code *code = (aj_vulkan_code *)base;
    if (code && code->device) {
        VkDevice device = code->device->logical;
        for (size_t pass = 0; pass < AJ_GPU_ENTRIES; pass++)
            aj_vk->DestroyPipeline(device, code->pipelines[pass], NULL);
        aj_vk->DestroyShaderModule(device, code->module, NULL);
        aj_vulkan_release(code->device);
        aj_rolled_free(&code->gpu.rolled);
    }
    free(code);
}

static aj_code *compile(const aj_build *build, aj_error *error) {
    aj_vulkan_code *code = calloc(1, sizeof *code);
    aj_text spirv = {0};
    bool ok = (code || aj_fail_memory(error)) && attach(code, build, error) &&
              aj_gpu_build(&code->gpu, make_spirv, &spirv, error) &&
              within_loop_limit(&code->gpu, error) && make_module(code, &spirv, error) &&
              aj_vulkan_pipeline(code, aj_gpu_paths_pass(&code->gpu), error) &&
              aj_gpu_warm_up(&code->gpu, error);
    aj_text_free(&spirv);
    if (!ok)
        release((aj_code *)code);
    return ok ? &code->gpu.code : NULL;
}

static bool takes_an_angle(const aj_program *program) {
    for (size_t i = 0; i < program->nodes.count; i++)
        if (program->nodes.items[i].op == AJ_OP_SIN || program->nodes.items[i].op == AJ_OP_COS)
            return true;
    return false;
}

/* The ranges are AJ_LARGEST_ANGLE in codegen/emit/glsl_functions.prelude. */
static const char *nan_hint(const aj_build *build) {
    if (!takes_an_angle(build->program))
        return NULL;
    if (build->precision == AJ_FP32)
        return "the argument of a sin or cos may be beyond this backend's range of 1e5 in fp32";
    return "the argument of a sin or cos may be beyond this backend's range of 1e8";
}

const aj_backend aj_backend_vulkan = {.name = "vulkan",
                                      .probe = probe,
                                      .emit = aj_gpu_emit_glsl,
                                      .compile = compile,
                                      .release = release,
                                      .nan_hint = nan_hint,
                                      AJ_GPU_BACKEND};
