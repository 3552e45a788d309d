/* The rolled program as GLSL, through glslang and a compute pipeline. */
#include "backends/vulkan/code.h"

/* A segment gets half of lavapipe's iterations, which leaves some for native ops and the sums. */
enum { LAVAPIPE_LOOPS = 65535, LARGEST_ALLOCATION = 1 << 30 /* that every device allows */ };

/* ADJOIN_VULKAN_NO_FP64 takes the way of a device that has none, so that any device can test it. */
static bool has_fp64(const aj_vulkan_device *device) {
    const char *hidden = getenv("ADJOIN_VULKAN_NO_FP64");
    return device->has_fp64 && !(hidden && *hidden);
}

static aj_probe probe(int number) {
    aj_error why;
    const aj_vulkan_device *device = aj_vulkan_find(number, &why);
    if (!device)
        return aj_probe_refusal(&why);
    VkPhysicalDeviceType type = device->properties.deviceType;
    aj_probe result = {.available = true, .discrete = type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU};
    aj_format(result.detail, sizeof result.detail, "%s%s%s", device->properties.deviceName,
              type == VK_PHYSICAL_DEVICE_TYPE_CPU              ? ", in software"
              : type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ? ", integrated"
                                                               : "",
              has_fp64(device) ? "" : ", fp32 only");
    return result;
}

static size_t device_memory(const aj_vulkan_device *device) {
    size_t largest = 0;
    for (uint32_t h = 0; h < device->memory.memoryHeapCount; h++)
        if (device->memory.memoryHeaps[h].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            largest = aj_larger(largest, device->memory.memoryHeaps[h].size);
    return largest;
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
                   .keeps_specials = fp32 ? device->keeps_specials32 : device->keeps_specials64,
                   .most_iterations = device->cuts_loops ? LAVAPIPE_LOOPS / 2 : 0},
        .memory = device_memory(device),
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

static bool make_layout(aj_vulkan_code *code, aj_error *error) {
    VkDescriptorSetLayoutBinding buffers[AJ_GPU_BUFFERS];
    for (uint32_t b = 0; b < AJ_GPU_BUFFERS; b++)
        buffers[b] = (VkDescriptorSetLayoutBinding){b, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                    VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo bindings = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = AJ_GPU_BUFFERS,
        .pBindings = buffers};
    VkPushConstantRange launch = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(aj_gpu_launch)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &code->bindings,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &launch};
    VkDevice device = code->device->logical;
    return AJ_VK_MAKE(error, CreateDescriptorSetLayout, device, &bindings, &code->bindings) &&
           AJ_VK_MAKE(error, CreatePipelineLayout, device, &layout, &code->layout);
}

static bool make_pipeline(aj_vulkan_code *code, VkShaderModule module, uint32_t pass,
                          aj_error *error) {
    VkSpecializationInfo choice = {1, &(VkSpecializationMapEntry){.size = sizeof pass}, sizeof pass,
                                   &pass};
    VkComputePipelineCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main",
                  .pSpecializationInfo = &choice},
        .layout = code->layout};
    return AJ_VK(error, CreateComputePipelines, code->device->logical, VK_NULL_HANDLE, 1, &pipeline,
                 NULL, &code->pipelines[pass]);
}

static bool is_run(const aj_gpu_traits *traits, aj_gpu_pass pass) {
    if (pass == AJ_CLEAR_BINS || pass == AJ_ADD_DEPOSITS)
        return traits->deposits > 0;
    return pass != AJ_MAKE_DRAWS || traits->needs_draws;
}

static bool make_pipelines(aj_vulkan_code *code, const aj_text *spirv, aj_error *error) {
    VkShaderModuleCreateInfo source = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = spirv->length,
                                       .pCode = (const uint32_t *)spirv->data};
    VkShaderModule module;
    bool ok = AJ_VK_MAKE(error, CreateShaderModule, code->device->logical, &source, &module);
    for (uint32_t pass = 0; ok && pass < AJ_GPU_PASSES; pass++)
        if (is_run(&code->gpu.traits, pass))
            ok = make_pipeline(code, module, pass, error);
    aj_vk->DestroyShaderModule(code->device->logical, module, NULL);
    return ok;
}

static void release(aj_code *base) {
    aj_vulkan_code *code = (aj_vulkan_code *)base;
    if (code && code->device) {
        VkDevice device = code->device->logical;
        for (size_t pass = 0; pass < AJ_GPU_PASSES; pass++)
            aj_vk->DestroyPipeline(device, code->pipelines[pass], NULL);
        aj_vk->DestroyPipelineLayout(device, code->layout, NULL);
        aj_vk->DestroyDescriptorSetLayout(device, code->bindings, NULL);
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
              within_loop_limit(&code->gpu, error) && make_layout(code, error) &&
              make_pipelines(code, &spirv, error) && aj_gpu_warm_up(&code->gpu, error);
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
