/* A worker's buffers and commands. Commands gather in one command buffer, each behind a barrier,
 * until something needs their results. All data passes through one mapped staging buffer. */
#include "backends/vulkan/code.h"

enum { SMALLEST_STAGING = 1 << 20 };

typedef struct storage {
    VkBuffer buffer;
    VkDeviceMemory memory;
} storage;

typedef struct vulkan_queue {
    aj_gpu_queue gpu;
    aj_vulkan_device *owner; /* retained */
    VkDevice device;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    bool is_recording;
    VkFence fence;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet descriptors;
    storage buffers[AJ_GPU_BUFFERS], staging;
    void *mapped;
    size_t staging_size, staged;
} vulkan_queue;

/* ---- Memory ---- */

static void discard(const vulkan_queue *q, storage *s) {
    aj_vk->DestroyBuffer(q->device, s->buffer, NULL);
    aj_vk->FreeMemory(q->device, s->memory, NULL);
    *s = (storage){0};
}

static uint32_t memory_type(const vulkan_queue *q, uint32_t allowed, VkMemoryPropertyFlags flags) {
    const VkPhysicalDeviceMemoryProperties *memory = &q->owner->memory;
    for (uint32_t t = 0; t < memory->memoryTypeCount; t++)
        if (allowed >> t & 1 && (memory->memoryTypes[t].propertyFlags & flags) == flags)
            return t;
    return UINT32_MAX;
}

/* Every buffer is promised a type of memory with the `needed` flags that are used here. */
static bool allocate(const vulkan_queue *q, storage *s, size_t bytes, VkMemoryPropertyFlags needed,
                     VkMemoryPropertyFlags preferred, aj_error *error) {
    VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                 .size = bytes,
                                 .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                          VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                          VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    discard(q, s);
    if (!AJ_VK_MAKE(error, CreateBuffer, q->device, &buffer, &s->buffer))
        return false;
    VkMemoryRequirements needs;
    aj_vk->GetBufferMemoryRequirements(q->device, s->buffer, &needs);
    uint32_t best = memory_type(q, needs.memoryTypeBits, needed | preferred);
    VkMemoryAllocateInfo memory = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex =
            best != UINT32_MAX ? best : memory_type(q, needs.memoryTypeBits, needed)};
    return AJ_VK_MAKE(error, AllocateMemory, q->device, &memory, &s->memory) &&
           AJ_VK(error, BindBufferMemory, q->device, s->buffer, s->memory, 0);
}

/* ---- Commands ---- */

/* Makes all that was written before visible to all that comes after, the host included. */
static void barrier(const vulkan_queue *q) {
    VkPipelineStageFlags stages =
        VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
    VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    VkMemoryBarrier all = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                           .srcAccessMask = writes,
                           .dstAccessMask = writes | VK_ACCESS_SHADER_READ_BIT |
                                            VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_HOST_READ_BIT};
    aj_vk->CmdPipelineBarrier(q->commands, stages, stages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all,
                              0, NULL, 0, NULL);
}

static bool record(vulkan_queue *q, aj_error *error) {
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (!q->is_recording)
        q->is_recording = AJ_VK(error, ResetCommandPool, q->device, q->command_pool, 0) &&
                          AJ_VK(error, BeginCommandBuffer, q->commands, &begin);
    return q->is_recording;
}

static bool submit(const vulkan_queue *q, aj_error *error) {
    aj_vulkan_device *device = q->owner;
    VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &q->commands};
    pthread_mutex_lock(&device->lock);
    bool ok = AJ_VK(error, QueueSubmit, device->queue, 1, &batch, q->fence);
    pthread_mutex_unlock(&device->lock);
    return ok;
}

static bool finish(vulkan_queue *q, aj_error *error) {
    if (!q->is_recording)
        return true;
    q->is_recording = false;
    q->staged = 0;
    return AJ_VK(error, EndCommandBuffer, q->commands) && submit(q, error) &&
           AJ_VK(error, WaitForFences, q->device, 1, &q->fence, VK_TRUE, UINT64_MAX) &&
           AJ_VK(error, ResetFences, q->device, 1, &q->fence);
}

static bool make_staging_room(vulkan_queue *q, size_t bytes, aj_error *error) {
    if (q->staged + bytes > q->staging_size && !finish(q, error))
        return false;
    if (bytes <= q->staging_size)
        return true;
    size_t size = bytes + SMALLEST_STAGING;
    bool ok = allocate(q, &q->staging, size,
                       VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                       VK_MEMORY_PROPERTY_HOST_CACHED_BIT, error) &&
              AJ_VK(error, MapMemory, q->device, q->staging.memory, 0, size, 0, &q->mapped);
    q->staging_size = ok ? size : 0;
    return ok;
}

static void copy(vulkan_queue *q, storage from, storage to, VkBufferCopy region) {
    aj_vk->CmdCopyBuffer(q->commands, from.buffer, to.buffer, 1, &region);
    barrier(q);
    q->staged += region.size;
}

/* ---- The table ---- */

static bool free_memory(aj_gpu_queue *queue, size_t *bytes, aj_error *error) {
    (void)error;
    *bytes = aj_vulkan_free_memory(((vulkan_queue *)queue)->owner);
    return true;
}

/* A descriptor must not change under commands that were recorded with it. */
static bool resize_buffer(aj_gpu_queue *queue, aj_gpu_buffer buffer, size_t bytes,
                          aj_error *error) {
    vulkan_queue *q = (vulkan_queue *)queue;
    if (!finish(q, error) ||
        !allocate(q, &q->buffers[buffer], bytes, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0, error))
        return false;
    VkDescriptorBufferInfo whole = {q->buffers[buffer].buffer, 0, bytes};
    VkWriteDescriptorSet change = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = q->descriptors,
                                   .dstBinding = buffer,
                                   .descriptorCount = 1,
                                   .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                   .pBufferInfo = &whole};
    aj_vk->UpdateDescriptorSets(q->device, 1, &change, 0, NULL);
    return true;
}

static bool write_buffer(aj_gpu_queue *queue, aj_gpu_buffer buffer, size_t offset, const void *data,
                         size_t bytes, aj_error *error) {
    vulkan_queue *q = (vulkan_queue *)queue;
    if (!make_staging_room(q, bytes, error) || !record(q, error))
        return false;
    memcpy((char *)q->mapped + q->staged, data, bytes);
    copy(q, q->staging, q->buffers[buffer], (VkBufferCopy){q->staged, offset, bytes});
    return true;
}

static bool launch_pass(aj_gpu_queue *queue, const aj_gpu_code *code, aj_gpu_pass pass,
                        const aj_gpu_launch *launch, uint32_t groups, aj_error *error) {
    vulkan_queue *q = (vulkan_queue *)queue;
    VkPipeline pipeline = aj_vulkan_pipeline((const aj_vulkan_code *)code, pass, error);
    if (!pipeline || !record(q, error))
        return false;
    aj_vk->CmdBindPipeline(q->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    aj_vk->CmdBindDescriptorSets(q->commands, VK_PIPELINE_BIND_POINT_COMPUTE, q->owner->layout, 0,
                                 1, &q->descriptors, 0, NULL);
    aj_vk->CmdPushConstants(q->commands, q->owner->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                            sizeof *launch, launch);
    aj_vk->CmdDispatch(q->commands, groups, 1, 1);
    barrier(q);
    return true;
}

static bool read_buffer(aj_gpu_queue *queue, aj_gpu_buffer buffer, void *data, size_t bytes,
                        aj_error *error) {
    vulkan_queue *q = (vulkan_queue *)queue;
    if (!make_staging_room(q, bytes, error) || !record(q, error))
        return false;
    size_t at = q->staged;
    copy(q, q->buffers[buffer], q->staging, (VkBufferCopy){0, at, bytes});
    if (!finish(q, error))
        return false;
    memcpy(data, (char *)q->mapped + at, bytes);
    return true;
}

/* Nothing is in flight between calls, unless the device was lost. */
static void close_queue(aj_gpu_queue *queue) {
    vulkan_queue *q = (vulkan_queue *)queue;
    aj_vk->DestroyCommandPool(q->device, q->command_pool, NULL);
    aj_vk->DestroyDescriptorPool(q->device, q->descriptor_pool, NULL);
    aj_vk->DestroyFence(q->device, q->fence, NULL);
    for (size_t b = 0; b < AJ_GPU_BUFFERS; b++)
        discard(q, &q->buffers[b]);
    discard(q, &q->staging);
    aj_vulkan_release(q->owner);
    free(q);
}

static bool make_commands(vulkan_queue *q, aj_error *error) {
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                    .queueFamilyIndex = q->owner->family};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (!AJ_VK_MAKE(error, CreateCommandPool, q->device, &pool, &q->command_pool))
        return false;
    VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandPool = q->command_pool,
                                       .commandBufferCount = 1};
    return AJ_VK(error, AllocateCommandBuffers, q->device, &one, &q->commands) &&
           AJ_VK_MAKE(error, CreateFence, q->device, &fence, &q->fence);
}

static bool make_descriptors(vulkan_queue *q, aj_error *error) {
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, AJ_GPU_BUFFERS};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &size};
    if (!AJ_VK_MAKE(error, CreateDescriptorPool, q->device, &pool, &q->descriptor_pool))
        return false;
    VkDescriptorSetAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = q->descriptor_pool,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &q->owner->bindings};
    return AJ_VK(error, AllocateDescriptorSets, q->device, &one, &q->descriptors);
}

static aj_gpu_queue *open_queue(const aj_gpu_code *code, aj_error *error) {
    vulkan_queue *q = calloc(1, sizeof *q);
    if (!q) {
        (void)aj_fail_memory(error);
        return NULL;
    }
    q->owner = ((const aj_vulkan_code *)code)->device;
    aj_vulkan_retain(q->owner, NULL); /* which cannot fail, since the code holds it open */
    q->device = q->owner->logical;
    if (make_commands(q, error) && make_descriptors(q, error))
        return &q->gpu;
    close_queue(&q->gpu);
    return NULL;
}

const aj_gpu_queue_table aj_vulkan_queue = {open_queue,  free_memory, resize_buffer, write_buffer,
                                            launch_pass, read_buffer, close_queue};
