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
        assert_int_equal(mock_cuda()->held, 0);
    }
    mock_cuda()->fail_in = 0;
    assert_that(refusals > 20);
    aj_tape_free(tape);
}

TEST(a_small_device_gets_more_launches_within_its_memory) {
    aj_tape *tape = call_option();
    aj_compile_options compiling = aj_compile_defaults();
    aj_run_options running = aj_run_defaults();
    compiling.backend = "cuda", running.sampler = AJ_ANTITHETIC;
    aj_estimate prices[2];
    long launches[2];
    for (size_t is_small = 0; is_small < 2; is_small++) {
        *mock_cuda() = (mock_controls){.memory = is_small ? 1 << 17 : 1 << 30};
        aj_error error = {0};
        aj_kernel *kernel = aj_compile(tape, &compiling, &error);
        aj_result *result = kernel ? aj_run(kernel, &running, &error) : NULL;
        assert_succeeds(result, error);
        prices[is_small] = aj_result_value_at(result, 0);
        launches[is_small] = mock_cuda()->launches;
        assert_that(mock_cuda()->largest_allocation <= mock_cuda()->memory / 16);
        aj_result_free(result);
        aj_kernel_free(kernel);
    }
    assert_that(launches[1] > 10 * launches[0]);
    assert_close(prices[1].value, prices[0].value, 1e-13, 0);
    assert_close(prices[1].error, prices[0].error, 1e-13, 0);
    aj_tape_free(tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_fails_in_turn_and_nothing_leaks),
        cmocka_unit_test(a_small_device_gets_more_launches_within_its_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
