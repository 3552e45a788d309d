/* Stages on a GPU, against the oracle. The payoff is small, since each stage is a kernel to
 * compile.
 */
#include "tests/gpu/subject.h"
#include "tests/support/payoffs.h"

static const char SCRIPT[] = "input k = 1\nz = k * normal()\n"
                             "output y = quantile(z, 0.9) * expected(control(z^2, z, 0))\n";

static aj_result *run_on(const char *backend) {
    aj_tape *tape = tape_of(SCRIPT);
    aj_compile_options compile = on_backend(backend);
    aj_run_options run = aj_run_defaults();
    run.paths = 1003;
    run.training_paths = 500;
    aj_error error;
    aj_kernel *kernel = aj_compile(tape, &compile, &error);
    aj_result *result = kernel ? aj_run(kernel, &run, &error) : NULL;
    assert_succeeds(result, error);
    assert_string_equal(aj_kernel_about(kernel)->backend, backend);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return result;
}

static void a_staged_run_matches_the_oracle(void **state) {
    skip_unless_available(*state);
    aj_result *got = run_on(*state), *want = run_on("scalar");
    assert_close(aj_result_value_at(got, 0).value, aj_result_value_at(want, 0).value, 1e-10, 0);
    assert_close(aj_result_greek_at(got, 0, 0).value, aj_result_greek_at(want, 0, 0).value, 1e-10,
                 0);
    assert_close(aj_result_greek_at(got, 0, 0).error, aj_result_greek_at(want, 0, 0).error, 1e-10,
                 0);
    aj_result_free(got);
    aj_result_free(want);
}

/* An argument names the one backend to test. */
int main(int argc, char **argv) {
    char *backends[] = {"cuda", "vulkan"};
    int failures = 0;
    for (size_t i = 0; i < AJ_COUNT(backends); i++) {
        const struct CMUnitTest tests[] = {
            cmocka_unit_test_prestate(a_staged_run_matches_the_oracle, backends[i])};
        if (argc == 1 || strcmp(argv[1], backends[i]) == 0)
            failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    aj_release_devices(); /* or the driver's own memory looks leaked */
    return failures != 0;
}
