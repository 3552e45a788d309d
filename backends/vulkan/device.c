#include "backends/vulkan/device.h"

#include "backends/gpu/symbols.h"
#include "base/memory.h"
#include "codegen/emit/gpu.h"

#include <dlfcn.h>

enum { MOST_DEVICES = 32, MOST_FAMILIES = 32, MOST_EXTENSIONS = 1024 };

static struct {
    aj_vulkan_api api;
    VkInstance instance;
    aj_vulkan_device devices[MOST_DEVICES];
    int count;
    aj_error why_none;
} loader;

const aj_vulkan_api *const aj_vk = &loader.api;

static const char *meaning_of(VkResult result) {
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "the host is out of memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "the device is out of memory";
    case VK_ERROR_INITIALIZATION_FAILED: return "it could not be initialised";
    case VK_ERROR_DEVICE_LOST: return "the device was lost, perhaps to a watchdog";
    case VK_ERROR_LAYER_NOT_PRESENT: return "a layer that was asked for is not installed";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "no suitable driver is installed";
    default: return "no reason given";
    }
}

bool aj_vulkan_check(VkResult result, const char *call, aj_error *error) {
    return result >= VK_SUCCESS || aj_fail(error, AJ_UNAVAILABLE, "Vulkan failed in %s: %s (%d)",
                                           call, meaning_of(result), (int)result);
}

/* Prefers a family without graphics, whose work does not hold up a display. */
static bool choose_family(aj_vulkan_device *d) {
    VkQueueFamilyProperties families[MOST_FAMILIES];
    uint32_t count = MOST_FAMILIES;
    bool found = false;
    aj_vk->GetPhysicalDeviceQueueFamilyProperties(d->physical, &count, families);
    for (uint32_t f = count; f--;) {
        VkQueueFlags flags = families[f].queueFlags;
        if (flags & VK_QUEUE_COMPUTE_BIT && (!found || !(flags & VK_QUEUE_GRAPHICS_BIT))) {
            d->family = f;
            found = true;
        }
    }
    return found;
}

static bool has_extension(VkPhysicalDevice physical, const char *name) {
    uint32_t count = MOST_EXTENSIONS;
    VkExtensionProperties *all = calloc(count, sizeof *all);
    bool listed =
        all && AJ_VK(NULL, EnumerateDeviceExtensionProperties, physical, NULL, &count, all);
    bool found = false;
    for (uint32_t i = 0; listed && i < count; i++)
        found |= strcmp(all[i].extensionName, name) == 0;
    free(all);
    return found;
}

static void get_properties(VkPhysicalDevice physical, void *properties) {
    VkPhysicalDeviceProperties2 chain = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         .pNext = properties};
    aj_vk->GetPhysicalDeviceProperties2(physical, &chain);
}

/* Only the vendors' own extensions tell. */
static uint32_t count_units(VkPhysicalDevice physical, VkPhysicalDeviceType type) {
    if (has_extension(physical, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) {
        VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
        get_properties(physical, &nvidia);
        return nvidia.shaderSMCount;
    }
    if (has_extension(physical, VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME)) {
        VkPhysicalDeviceShaderCorePropertiesAMD amd = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD};
        get_properties(physical, &amd);
        return amd.shaderEngineCount * amd.shaderArraysPerEngineCount *
               amd.computeUnitsPerShaderArray;
    }
    return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 32
           : type == VK_PHYSICAL_DEVICE_TYPE_CPU        ? 1
                                                        : 8;
}

static void add_if_of_type(VkPhysicalDevice physical, VkPhysicalDeviceType type) {
    aj_vulkan_device d = {.physical = physical, .lock = PTHREAD_MUTEX_INITIALIZER};
    aj_vk->GetPhysicalDeviceProperties(physical, &d.properties);
    if (d.properties.deviceType != type || d.properties.apiVersion < VK_API_VERSION_1_2 ||
        !choose_family(&d))
        return;
    VkPhysicalDeviceFeatures features;
    VkPhysicalDeviceVulkan12Properties more = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
    get_properties(physical, &more);
    aj_vk->GetPhysicalDeviceFeatures(physical, &features);
    aj_vk->GetPhysicalDeviceMemoryProperties(physical, &d.memory);
    d.has_fp64 = features.shaderFloat64;
    d.keeps_specials32 = more.shaderSignedZeroInfNanPreserveFloat32;
    d.keeps_specials64 = more.shaderSignedZeroInfNanPreserveFloat64;
    d.is_lavapipe = more.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
    d.tells_budget = has_extension(physical, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
    d.units = (uint32_t)aj_larger(count_units(physical, type), 1);
    loader.devices[loader.count++] = d;
}

static bool list_devices(aj_error *error) {
    static const VkPhysicalDeviceType order[] = {
        VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
        VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, VK_PHYSICAL_DEVICE_TYPE_OTHER,
        VK_PHYSICAL_DEVICE_TYPE_CPU};
    VkPhysicalDevice physical[MOST_DEVICES];
    uint32_t count = MOST_DEVICES;
    if (!AJ_VK(error, EnumeratePhysicalDevices, loader.instance, &count, physical))
        return false;
    for (size_t t = 0; t < AJ_COUNT(order); t++)
        for (uint32_t p = 0; p < count; p++)
            add_if_of_type(physical[p], order[t]);
    return loader.count || aj_fail(error, AJ_UNAVAILABLE, "no device here has Vulkan 1.2");
}

#define NAME(name) "vk" #name,

static void load(void) {
    static const char *const names[] = {AJ_VULKAN_FUNCTIONS(NAME) NULL};
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pEngineName = "Adjoin",
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    aj_error *error = &loader.why_none;
    void *library = dlopen("libvulkan.so.1", RTLD_NOW);
    if (!library)
        aj_error_set(error, AJ_UNAVAILABLE, "no Vulkan loader: %s", dlerror());
    else if (aj_symbols_load(library, "the Vulkan loader", names, &loader.api, error) &&
             AJ_VK(error, CreateInstance, &info, NULL, &loader.instance))
        list_devices(error);
}

aj_vulkan_device *aj_vulkan_find(int number, aj_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (number >= 0 && number < loader.count)
        return &loader.devices[number];
    if (loader.count)
        aj_error_set(error, AJ_UNAVAILABLE, "there is no Vulkan device %d: this machine has %d",
                     number, loader.count);
    else
        aj_fail_as(error, &loader.why_none);
    return NULL;
}

static bool create_logical(aj_vulkan_device *d, aj_error *error) {
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = d->family,
                                     .queueCount = 1,
                                     .pQueuePriorities = (const float[]){0.5F}};
    VkPhysicalDeviceFeatures features = {.shaderFloat64 = d->has_fp64};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .pEnabledFeatures = &features};
    if (!AJ_VK_MAKE(error, CreateDevice, d->physical, &info, &d->logical))
        return false;
    aj_vk->GetDeviceQueue(d->logical, d->family, 0, &d->queue);
    return true;
}

static bool make_layout(aj_vulkan_device *d, aj_error *error) {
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
                                         .pSetLayouts = &d->bindings,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &launch};
    return AJ_VK_MAKE(error, CreateDescriptorSetLayout, d->logical, &bindings, &d->bindings) &&
           AJ_VK_MAKE(error, CreatePipelineLayout, d->logical, &layout, &d->layout);
}

static void destroy_logical(aj_vulkan_device *d) {
    aj_vk->DestroyPipelineLayout(d->logical, d->layout, NULL);
    aj_vk->DestroyDescriptorSetLayout(d->logical, d->bindings, NULL);
    aj_vk->DestroyDevice(d->logical, NULL);
    d->layout = VK_NULL_HANDLE;
}

static bool open_device(aj_vulkan_device *d, aj_error *error) {
    if (!create_logical(d, error))
        return false;
    if (make_layout(d, error))
        return true;
    destroy_logical(d);
    return false;
}

bool aj_vulkan_retain(aj_vulkan_device *device, aj_error *error) {
    pthread_mutex_lock(&device->lock);
    bool ok = device->users || open_device(device, error);
    device->users += ok;
    pthread_mutex_unlock(&device->lock);
    return ok;
}

void aj_vulkan_release(aj_vulkan_device *device) {
    pthread_mutex_lock(&device->lock);
    if (--device->users == 0)
        destroy_logical(device);
    pthread_mutex_unlock(&device->lock);
}

/* Every device has a heap of its own. */
static uint32_t largest_heap(const aj_vulkan_device *device) {
    const VkMemoryHeap *heaps = device->memory.memoryHeaps;
    uint32_t largest = UINT32_MAX;
    for (uint32_t h = 0; h < device->memory.memoryHeapCount; h++)
        if (heaps[h].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT &&
            (largest == UINT32_MAX || heaps[h].size > heaps[largest].size))
            largest = h;
    return largest == UINT32_MAX ? 0 : largest;
}

size_t aj_vulkan_memory(const aj_vulkan_device *device) {
    return device->memory.memoryHeaps[largest_heap(device)].size;
}

size_t aj_vulkan_free_memory(const aj_vulkan_device *device) {
    if (!device->tells_budget)
        return aj_vulkan_memory(device);
    VkPhysicalDeviceMemoryBudgetPropertiesEXT now = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 chain = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, .pNext = &now};
    aj_vk->GetPhysicalDeviceMemoryProperties2(device->physical, &chain);
    uint32_t heap = largest_heap(device);
    return now.heapBudget[heap] - aj_smaller(now.heapUsage[heap], now.heapBudget[heap]);
}
