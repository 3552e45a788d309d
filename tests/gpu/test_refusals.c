/* What a GPU backend cannot run, it refuses with the reason. */
#include "tests/gpu/subject.h"

static void identity(const double *arguments, size_t count, double *results, void *data) {
    (void)count, (void)data;
    results[0] = arguments[0];
}

static void unit_slope(aj_call *call) { aj_return(call, aj_scalar(aj_number(1))); }

/* Runs or only emits a normal draw passed through a native op with this source. */
static aj_error try_native(const char *backend, const char *source, bool runs) {
    aj_op op = aj_op_defaults();
    op.name = "copy", op.native = identity, op.rule = unit_slope, op.cuda = op.glsl = source;
    op.parameters = &(aj_parameter){.name = "x"}, op.parameter_count = 1;
    aj_ops *ops = aj_ops_new();
    aj_error error = {0};
    assert_succeeds(aj_ops_add(ops, &op, &error), error);
    aj_tape *tape = aj_tape_new(ops);
    aj_output(tape, "y", aj_unary("copy", aj_normal(tape)));
    aj_compile_options options = aj_compile_defaults();
    options.backend = backend;
    if (runs)
        try_compile_and_price(backend, tape, &error);
    else
        aj_string_free(aj_emit(tape, &options, NULL, &error));
    aj_tape_free(tape);
    aj_ops_free(ops);
    return error;
}

static void check_refusal(aj_error error, const char *reason) {
    assert_mentions(error.message, reason);
    assert_int_equal(error.status, AJ_UNAVAILABLE);
}

TEST(a_native_op_without_source) {
    check_refusal(try_native("cuda", NULL, false), "'copy' brings no CUDA-C source");
    check_refusal(try_native("vulkan", NULL, false), "'copy' brings no GLSL source");
}

TEST(a_native_op_with_a_mistake) {
    skip_unless_available(*state);
    check_refusal(try_native(*state, "void op_copy(misspelt x) {}", true), "failed");
}

TEST(a_device_that_is_not_there) {
    skip_unless_available(*state);
    assert_mentions(aj_backend_probe(*state, 99).detail, "device 99");
    assert_that(!aj_backend_probe(*state, -1).available);
}

TEST(fp64_on_a_device_without_it) {
    skip_unless_available("vulkan");
    aj_tape *tape = call_option();
    aj_error error = {0};
    setenv("ADJOIN_VULKAN_NO_FP64", "1", 1);
    assert_null(try_compile("vulkan", tape, &error));
    unsetenv("ADJOIN_VULKAN_NO_FP64");
    check_refusal(error, "has no fp64");
    aj_tape_free(tape);
}

static void skip_unless_lavapipe(void) {
    skip_unless_available("vulkan");
    if (!strstr(aj_backend_probe("vulkan", 0).detail, "llvmpipe"))
        skip();
}

/* Each step adds 1, so a loop that was cut would show. */
static double count_to(int steps, aj_error *error) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value total = aj_max(aj_normal(tape), 10);
    for (int i = 10; i < steps; i++)
        total = aj_add(total, 1);
    aj_output(tape, "total", total);
    double value = try_compile_and_price("vulkan", tape, error);
    aj_tape_free(tape);
    return value;
}

TEST(a_path_too_long_for_lavapipe) {
    skip_unless_lavapipe();
    aj_error error = {0};
    assert_exactly(count_to(65500, &error), 65500);
    assert_exactly(count_to(65600, &error), NAN);
    check_refusal(error, "loop iterations");
}

/* Look-ups too, since the segments must carry on one list of deposits. */
TEST(a_long_path_of_shorter_loops) {
    skip_unless_lavapipe();
    enum { LOOPS = 3, STEPS = 30000 };
    aj_tape *tape = aj_tape_new(NULL);
    aj_value knots[8], values[8];
    for (int k = 0; k < 8; k++) {
        knots[k] = aj_number(k);
        values[k] = aj_input(tape, (char[]){'v', (char)('0' + k), 0}, k);
    }
    aj_value total = aj_max(aj_normal(tape), 10), zero = aj_sub(total, 10);
    for (int loop = 0; loop < LOOPS; loop++) {
        total = aj_add(total, aj_interp(aj_add(zero, loop + 1), knots, values, 8));
        for (int i = 0; i < STEPS; i++)
            total = aj_add(total, 1);
    }
    aj_output(tape, "total", total);
    aj_compile_options options = aj_compile_defaults();
    options.backend = "vulkan";
    options.mode = AJ_REVERSE;
    aj_error error;
    aj_kernel *kernel = aj_compile(tape, &options, &error);
    assert_succeeds(kernel, error);
    aj_run_options run = aj_run_defaults();
    run.paths = 2;
    aj_result *result = aj_run(kernel, &run, &error);
    assert_succeeds(result, error);
    assert_exactly(aj_result_value_at(result, 0).value, 10 + 1 + 2 + 3 + LOOPS * STEPS);
    for (size_t k = 0; k < 8; k++)
        assert_exactly(aj_result_greek_at(result, 0, k).value, k >= 1 && k <= LOOPS);
    aj_result_free(result);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
}

TEST(a_loop_that_only_the_shader_sees_cut) {
    skip_unless_lavapipe();
    check_refusal(try_native("vulkan",
                             "void op_copy(real x[1], out real y[1]) {"
                             "  for (y[0] = x[0]; y[0] < 1e5; y[0] += 1) {} }",
                             true),
                  "loop iterations");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_native_op_without_source),
        cmocka_unit_test_prestate(a_native_op_with_a_mistake, "cuda"),
        cmocka_unit_test_prestate(a_native_op_with_a_mistake, "vulkan"),
        cmocka_unit_test_prestate(a_device_that_is_not_there, "cuda"),
        cmocka_unit_test_prestate(a_device_that_is_not_there, "vulkan"),
        cmocka_unit_test(fp64_on_a_device_without_it),
        cmocka_unit_test(a_path_too_long_for_lavapipe),
        cmocka_unit_test(a_long_path_of_shorter_loops),
        cmocka_unit_test(a_loop_that_only_the_shader_sees_cut)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
