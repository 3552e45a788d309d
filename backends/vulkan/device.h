/* The Vulkan loader, loaded at run time, and its devices. */
#ifndef AJ_BACKENDS_VULKAN_DEVICE_H
#define AJ_BACKENDS_VULKAN_DEVICE_H

#include "base/error.h"

#include <pthread.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

/* clang-format off */
#define AJ_VULKAN_FUNCTIONS(X)                                                                     \
    X(CreateInstance) X(EnumeratePhysicalDevices)                                                  \
    X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceFeatures)    \
    X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceQueueFamilyProperties)                 \
    X(GetPhysicalDeviceMemoryProperties2) X(EnumerateDeviceExtensionProperties)                    \
    X(CreateDevice) X(DestroyDevice) X(GetDeviceQueue) X(QueueSubmit)                              \
    X(CreateShaderModule) X(DestroyShaderModule)                                                   \
    X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout)                                     \
    X(CreatePipelineLayout) X(DestroyPipelineLayout) X(CreateComputePipelines) X(DestroyPipeline)  \
    X(CreateDescriptorPool) X(DestroyDescriptorPool)                                               \
    X(AllocateDescriptorSets) X(UpdateDescriptorSets)                                              \
    X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(BindBufferMemory)            \
    X(AllocateMemory) X(FreeMemory) X(MapMemory)                                                   \
    X(CreateCommandPool) X(DestroyCommandPool) X(ResetCommandPool) X(AllocateCommandBuffers)       \
    X(BeginCommandBuffer) X(EndCommandBuffer)                                                      \
    X(CreateFence) X(DestroyFence) X(ResetFences) X(WaitForFences)                                 \
    X(CmdBindPipeline) X(CmdBindDescriptorSets) X(CmdPushConstants) X(CmdDispatch)                 \
    X(CmdCopyBuffer) X(CmdPipelineBarrier)
/* clang-format on */

#define AJ_VULKAN_POINTER(name) PFN_vk##name name;
typedef struct aj_vulkan_api {
    AJ_VULKAN_FUNCTIONS(AJ_VULKAN_POINTER)
} aj_vulkan_api;
#undef AJ_VULKAN_POINTER

/* Set once any device has been found. */
extern const aj_vulkan_api *const aj_vk;

/* Calls a function that returns a VkResult, and explains any failure. */
#define AJ_VK(error, name, ...) aj_vulkan_check(aj_vk->name(__VA_ARGS__), "vk" #name, error)
bool aj_vulkan_check(VkResult result, const char *call, aj_error *error);

/* Makes one object from its create info. A failed call leaves its output undefined, so this nulls
 * it, and every destroying function accepts a null. */
#define AJ_VK_MAKE(error, name, device, info, made)                                                \
    (AJ_VK(error, name, device, info, NULL, made) || (*(made) = VK_NULL_HANDLE, false))

typedef struct aj_vulkan_device {
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t family; /* of queues */
    bool has_fp64;
    bool keeps_specials32, keeps_specials64;
    bool is_lavapipe;
    bool tells_budget; /* of memory */
    uint32_t units; /* multiprocessors or compute units, or a guess where the driver keeps quiet */

    /* Drivers allow few logical devices, so kernels and queues share one while any lives. */
    pthread_mutex_t lock; /* guards the rest, submitting to the queue, and kernels' pipelines */
    size_t users;
    VkDevice logical;
    VkQueue queue;
    VkDescriptorSetLayout bindings; /* which every kernel has */
    VkPipelineLayout layout;
} aj_vulkan_device;

/* Discrete GPUs are numbered first and software last. NULL if there is no such device. */
aj_vulkan_device *aj_vulkan_find(int number, aj_error *error);
bool aj_vulkan_retain(aj_vulkan_device *device, aj_error *error);
void aj_vulkan_release(aj_vulkan_device *device);

/* Of the device's largest heap. Where the driver does not say what is free, all of it counts. */
size_t aj_vulkan_memory(const aj_vulkan_device *device);
size_t aj_vulkan_free_memory(const aj_vulkan_device *device);

#endif
