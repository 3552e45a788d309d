/* Each Vulkan call fails in turn, and one kernel runs on several threads. The validation layer
 * reports any object that outlives its device, and any race. */
#include "backends/vulkan/device.h"
#include "tests/gpu/subject.h"

#include <dlfcn.h>

typedef struct call {
    const char *name;
    size_t offset;
} call;

#define CALL(name) {"vk" #name, offsetof(aj_vulkan_api, name)},

static VkResult out_of_memory(void) { return VK_ERROR_OUT_OF_DEVICE_MEMORY; }

/* Compiles the tape unless given its kernel, and runs it, with one function broken. */
static void check_failure(call broken, const aj_tape *tape, const aj_kernel *kernel) {
    aj_release_devices(); /* so that the run makes its queue and buffers */
    aj_vulkan_api whole = *aj_vk, *api = (aj_vulkan_api *)aj_vk;
    VkResult (*stand_in)(void) = out_of_memory;
    memcpy((char *)api + broken.offset, &stand_in, sizeof stand_in);
    aj_error error = {0};
    double value =
        kernel ? try_price(kernel, &error) : try_compile_and_price("vulkan", tape, &error);
    *api = whole;
    assert_exactly(value, NAN);
    assert_int_equal(error.status, AJ_UNAVAILABLE);
    assert_mentions(error.message, broken.name);
}

static void *price(void *kernel) {
    double *value = malloc(sizeof *value);
    if (value)
        *value = try_price(kernel, NULL);
    return value;
}

static void check_threads(aj_kernel *kernel, double wanted) {
    pthread_t threads[3];
    for (size_t i = 0; i < AJ_COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, price, kernel), 0);
    for (size_t i = 0; i < AJ_COUNT(threads); i++) {
        void *value;
        pthread_join(threads[i], &value);
        assert_close(*(double *)value, wanted, 1e-13, 0);
        free(value);
    }
}

TEST(each_call_fails_in_turn_and_the_kernel_lives_on) {
    /* clang-format off */
    static const call compiling[] = {
        CALL(CreateDevice) CALL(CreateDescriptorSetLayout) CALL(CreatePipelineLayout)
        CALL(CreateShaderModule) CALL(CreateComputePipelines) CALL(AllocateMemory)};
    static const call running[] = {
        CALL(CreateCommandPool) CALL(AllocateCommandBuffers) CALL(CreateFence)
        CALL(CreateDescriptorPool) CALL(AllocateDescriptorSets) CALL(CreateBuffer)
        CALL(AllocateMemory) CALL(BindBufferMemory) CALL(MapMemory) CALL(ResetCommandPool)
        CALL(BeginCommandBuffer) CALL(EndCommandBuffer) CALL(QueueSubmit) CALL(ResetFences)};
    /* clang-format on */
    skip_unless_available("vulkan");
    aj_tape *tape = call_option();
    for (size_t i = 0; i < AJ_COUNT(compiling); i++)
        check_failure(compiling[i], tape, NULL);
    aj_error error = {0};
    aj_kernel *kernel = try_compile("vulkan", tape, &error);
    assert_succeeds(kernel, error);
    for (size_t i = 0; i < AJ_COUNT(running); i++)
        check_failure(running[i], NULL, kernel);
    check_threads(kernel, try_compile_and_price("scalar", tape, &error));
    aj_kernel_free(kernel);
    aj_release_devices();
    assert_int_equal(aj_vulkan_find(0, NULL)->users, 0);
    aj_tape_free(tape);
}

TEST(the_validation_layer_is_on) {
    skip_unless_available("vulkan");
    if (!getenv("VK_INSTANCE_LAYERS"))
        skip();
    assert_non_null(dlopen("libVkLayer_khronos_validation.so", RTLD_NOW | RTLD_NOLOAD));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_fails_in_turn_and_the_kernel_lives_on),
        cmocka_unit_test(the_validation_layer_is_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
