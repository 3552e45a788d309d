#include "backends/vulkan/device.h"

#include "backends/gpu/symbols.h"
#include "base/memory.h"

#include <dlfcn.h>

enum { MOST_DEVICES = 32, MOST_FAMILIES = 32 };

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

static void add_if_of_type(VkPhysicalDevice physical, VkPhysicalDeviceType type) {
    aj_vulkan_device d = {.physical = physical, .lock = PTHREAD_MUTEX_INITIALIZER};
    aj_vk->GetPhysicalDeviceProperties(physical, &d.properties);
    if (d.properties.deviceType != type || d.properties.apiVersion < VK_API_VERSION_1_2 ||
        !choose_family(&d))
        return;
    VkPhysicalDeviceFeatures features;
    VkPhysicalDeviceVulkan12Properties more = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
    VkPhysicalDeviceProperties2 chain = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         .pNext = &more};
    aj_vk->GetPhysicalDeviceProperties2(physical, &chain);
    aj_vk->GetPhysicalDeviceFeatures(physical, &features);
    aj_vk->GetPhysicalDeviceMemoryProperties(physical, &d.memory);
    d.has_fp64 = features.shaderFloat64;
    d.keeps_specials32 = more.shaderSignedZeroInfNanPreserveFloat32;
    d.keeps_specials64 = more.shaderSignedZeroInfNanPreserveFloat64;
    d.cuts_loops = more.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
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

bool aj_vulkan_retain(aj_vulkan_device *device, aj_error *error) {
    pthread_mutex_lock(&device->lock);
    bool ok = device->users || create_logical(device, error);
    device->users += ok;
    pthread_mutex_unlock(&device->lock);
    return ok;
}

void aj_vulkan_release(aj_vulkan_device *device) {
    pthread_mutex_lock(&device->lock);
    if (--device->users == 0)
        aj_vk->DestroyDevice(device->logical, NULL);
    pthread_mutex_unlock(&device->lock);
}
