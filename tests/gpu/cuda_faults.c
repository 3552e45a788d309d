/* The cuda backend on the mock driver, which can fail, run short of memory, and count. */
#include "tests/gpu/mock/mock.h"
#include "tests/gpu/subject.h"

TEST(each_call_fails_in_turn_and_nothing_leaks) {
    aj_tape *tape = call_option();
    aj_error error = {0};
    double wanted = try_compile_and_price("scalar", tape, &error);
    assert_close(try_compile_and_price("cuda", tape, &error), wanted, 1e-13, 0);
    long refusals = 0;
    for (long call = 1; mock_cuda()->fail_in <= 0; call++) {
        mock_cuda()->fail_in = call;
        double value = try_compile_and_price("cuda", tape, &error);
        if (isnan(value)) {
            assert_int_equal(error.status, AJ_UNAVAILABLE);
            assert_mentions(error.message, "an injected failure (CUDA_ERROR_LAUNCH_FAILED");
            refusals++;
        } else { /* the failure came while closing, or never */
            assert_close(value, wanted, 1e-13, 0);
        }
        aj_release_devices();
        assert_int_equal(mock_cuda()->held, 0);
    }
    mock_cuda()->fail_in = 0;
    assert_that(refusals > 20);
    aj_tape_free(tape);
}

enum { WAVE = MOCK_MULTIPROCESSORS * MOCK_BLOCKS_EACH /* blocks */, BLOCK = 128 };

static int fresh_device(void **state) {
    (void)state;
    aj_release_devices();
    *mock_cuda() = (mock_controls){MOCK_DEFAULTS};
    return 0;
}

static aj_estimate price(aj_sampler sampler, uint64_t paths) {
    aj_tape *tape = call_option();
    aj_run_options running = aj_run_defaults();
    running.sampler = sampler, running.paths = paths;
    aj_error error = {0};
    aj_kernel *kernel = try_compile("cuda", tape, &error);
    mock_cuda()->path_launches = 0;
    aj_result *result = kernel ? aj_run(kernel, &running, &error) : NULL;
    assert_succeeds(result, error);
    aj_estimate found = aj_result_value_at(result, 0);
    aj_result_free(result);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return found;
}

TEST(a_small_device_gets_more_launches_within_its_memory) {
    aj_estimate ample = price(AJ_ANTITHETIC, 100000);
    size_t launches = mock_cuda()->path_launches;
    fresh_device(state);
    mock_cuda()->memory = 1 << 17;
    aj_estimate cramped = price(AJ_ANTITHETIC, 100000);
    assert_that(mock_cuda()->most_allocated <= mock_cuda()->memory * 9 / 16);
    assert_that(mock_cuda()->path_launches > 10 * launches);
    assert_close(cramped.value, ample.value, 1e-13, 0);
    assert_close(cramped.error, ample.error, 1e-13, 0);
}

TEST(memory_that_others_hold_or_that_cannot_be_had_changes_no_bit) {
    enum { LEFT = 1 << 20 };
    aj_estimate ample = price(AJ_PHILOX, 200000);
    assert_that(mock_cuda()->most_allocated > (size_t)2 * LEFT);
    for (int is_hidden = 0; is_hidden < 2; is_hidden++) {
        fresh_device(state);
        *(is_hidden ? &mock_cuda()->hidden : &mock_cuda()->taken) = mock_cuda()->memory - LEFT;
        aj_estimate cramped = price(AJ_PHILOX, 200000);
        assert_that(is_hidden || mock_cuda()->most_allocated <= LEFT * 9 / 16);
        assert_exactly(cramped.value, ample.value);
        assert_exactly(cramped.error, ample.error);
    }
}

TEST(a_second_job_makes_no_context_and_no_buffer) {
    price(AJ_PHILOX, 100000);
    long allocations = mock_cuda()->allocations;
    price(AJ_PHILOX, 100000);
    assert_int_equal(mock_cuda()->contexts, 1);
    assert_int_equal(mock_cuda()->allocations, allocations);
}

/* The first launch is too long, which must not make the later ones smaller than a wave. */
TEST(slow_paths_are_launched_in_whole_waves) {
    mock_cuda()->memory = (size_t)1 << 24; /* so that the first does not take the whole job */
    mock_cuda()->path_microseconds = 260000;
    price(AJ_PHILOX, (uint64_t)8 * WAVE * BLOCK);
    size_t launches = mock_cuda()->path_launches;
    assert_that(launches > 3 && mock_cuda()->path_blocks[0] > WAVE);
    for (size_t i = 0; i < launches; i++)
        assert_int_equal(mock_cuda()->path_blocks[i] % WAVE, 0);
    assert_int_equal(mock_cuda()->path_blocks[launches - 1], WAVE);
}

TEST(sobols_points_are_not_sent) {
    price(AJ_SOBOL, 100000);
    assert_that(mock_cuda()->uploaded < 10000);
}

TEST(a_device_newer_than_nvrtc_gets_ptx) {
    aj_estimate by_cubin = price(AJ_PHILOX, 1000);
    mock_cuda()->architecture = 130;
    assert_exactly(price(AJ_PHILOX, 1000).value, by_cubin.value);
}

/* A walk of 200 steps, or as many nodes in which nothing repeats as make a long kernel. */
static aj_tape *long_path(bool rolls) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value x = aj_normal(tape), y = aj_normal(tape);
    for (uint32_t i = 0, bits = 1; i < (rolls ? 200 : 20000); i++, bits = bits * 69069 + 1) {
        unsigned choice = rolls ? 0 : bits >> 30;
        aj_value next = choice == 0   ? aj_add(x, y)
                        : choice == 1 ? aj_mul(x, y)
                        : choice == 2 ? aj_sub(x, y)
                                      : aj_max(x, y);
        x = y, y = next;
    }
    aj_output(tape, "y", y);
    return tape;
}

/* A NULL reason is for a GPU that is taken. */
static void check_auto(bool rolls, aj_precision precision, const char *reason) {
    aj_compile_options options = aj_compile_defaults();
    options.paths = 10000000000, options.precision = precision;
    aj_kernel *kernel = compile_tape(long_path(rolls), options);
    const aj_kernel_info *about = aj_kernel_about(kernel);
    assert_int_equal(strcmp(about->backend, "cuda") == 0, !reason);
    if (reason)
        assert_mentions(about->passed_over, reason);
    else
        assert_string_equal(about->passed_over, "");
    aj_kernel_free(kernel);
}

TEST(auto_says_why_it_passes_over_a_gpu) {
    check_auto(true, AJ_FP64, NULL);
    check_auto(false, AJ_FP64, "does not roll");
    mock_cuda()->fp64_ratio = 1000000;
    check_auto(true, AJ_FP64, "rate in fp64");
    check_auto(true, AJ_FP32, NULL);
    fresh_device(state);
    mock_cuda()->hidden = mock_cuda()->memory - 10000;
    check_auto(true, AJ_FP64, "out of memory");
    mock_cuda()->architecture = 50;
    check_auto(true, AJ_FP64, "cannot compile for sm_50");
}

#define ON_FRESH_DEVICE(test) cmocka_unit_test_setup(test, fresh_device)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_FRESH_DEVICE(each_call_fails_in_turn_and_nothing_leaks),
        ON_FRESH_DEVICE(a_small_device_gets_more_launches_within_its_memory),
        ON_FRESH_DEVICE(memory_that_others_hold_or_that_cannot_be_had_changes_no_bit),
        ON_FRESH_DEVICE(a_second_job_makes_no_context_and_no_buffer),
        ON_FRESH_DEVICE(slow_paths_are_launched_in_whole_waves),
        ON_FRESH_DEVICE(sobols_points_are_not_sent),
        ON_FRESH_DEVICE(a_device_newer_than_nvrtc_gets_ptx),
        ON_FRESH_DEVICE(auto_says_why_it_passes_over_a_gpu)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
