/* Where there is NVRTC, every sample compiles to a cubin. That needs no GPU. */
#include "backends/cuda/api.h"
#include "tests/support/testing.h"

#include <glob.h>

enum { DRIVER_MAJOR = 13, HOPPER = 90 };

static const aj_nvrtc *nvrtc_or_skip(void) {
    aj_error error = {0};
    const aj_nvrtc *nvrtc = aj_nvrtc_load(DRIVER_MAJOR, HOPPER, &error);
    if (!nvrtc) {
        print_message("%s\n", error.message);
        skip();
    }
    return nvrtc;
}

static void check_cubin(const aj_nvrtc *nvrtc, const aj_tape *tape, aj_precision precision) {
    aj_compile_options options = aj_compile_defaults();
    options.backend = "cuda", options.precision = precision;
    aj_error error = {0};
    aj_text cubin = {0};
    char *source = aj_emit(tape, &options, NULL, &error);
    assert_succeeds(source && aj_nvrtc_compile(nvrtc, source, HOPPER, &cubin, &error), error);
    assert_memory_equal(cubin.data, "\177ELF", 4);
    assert_non_null(memmem(cubin.data, cubin.length, ".text.adjoin_run_paths", 22));
    aj_text_free(&cubin);
    aj_string_free(source);
}

TEST(every_sample) {
    const aj_nvrtc *nvrtc = nvrtc_or_skip();
    glob_t samples;
    assert_int_equal(glob(SOURCE_DIR "/samples/*.adj", 0, NULL, &samples), 0);
    for (size_t i = 0; i < samples.gl_pathc; i++) {
        aj_error error = {0};
        print_message("%s\n", samples.gl_pathv[i]);
        aj_tape *tape = aj_script_record(samples.gl_pathv[i], NULL, NULL, &error);
        assert_succeeds(tape, error);
        check_cubin(nvrtc, tape, AJ_FP64);
        if (i == 0)
            check_cubin(nvrtc, tape, AJ_FP32);
        aj_tape_free(tape);
    }
    globfree(&samples);
}

TEST(trigonometry) {
    const aj_nvrtc *nvrtc = nvrtc_or_skip();
    aj_tape *tape = aj_tape_new(NULL);
    aj_value angle = aj_mul(aj_input(tape, "a", 1), aj_normal(tape));
    aj_output(tape, "y", aj_atan2(aj_sin(angle), aj_cos(angle)));
    check_cubin(nvrtc, tape, AJ_FP64);
    check_cubin(nvrtc, tape, AJ_FP32);
    aj_tape_free(tape);
}

static void never_run(const double *arguments, size_t count, double *results, void *data) {
    (void)arguments, (void)count, (void)results, (void)data;
    fail_here("only compiling was asked for");
}

static void slope(aj_call *call) { aj_return(call, aj_scalar(aj_exp(call->arguments[0].value))); }

TEST(a_native_op_needs_no_execution_space) {
    const aj_nvrtc *nvrtc = nvrtc_or_skip();
    aj_op op = aj_op_defaults();
    op.name = "growth", op.native = never_run, op.rule = slope;
    op.parameters = &(aj_parameter){.name = "x"}, op.parameter_count = 1;
    op.cuda = "void op_growth(real x[1], real y[1]) { y[0] = exp(x[0]); }";
    aj_ops *ops = aj_ops_new();
    aj_error error = {0};
    assert_succeeds(aj_ops_add(ops, &op, &error), error);
    aj_tape *tape = aj_tape_new(ops);
    aj_output(tape, "y", aj_unary("growth", aj_normal(tape)));
    check_cubin(nvrtc, tape, AJ_FP64);
    aj_tape_free(tape);
    aj_ops_free(ops);
}

TEST(a_newer_device_gets_ptx) {
    const aj_nvrtc *nvrtc = nvrtc_or_skip();
    aj_error error = {0};
    aj_text ptx = {0};
    assert_succeeds(
        aj_nvrtc_compile(nvrtc, "extern \"C\" __global__ void f() {}", 990, &ptx, &error), error);
    assert_mentions(ptx.data, ".entry f(");
    aj_text_free(&ptx);
}

TEST(what_nvrtc_cannot_do) {
    const aj_nvrtc *nvrtc = nvrtc_or_skip();
    aj_error error = {0};
    assert_that(!aj_nvrtc_compile(nvrtc, "misspelt x;", HOPPER, &(aj_text){0}, &error));
    assert_mentions(error.message, "misspelt");
    assert_null(aj_nvrtc_load(DRIVER_MAJOR, 20, &error));
    assert_mentions(error.message, "cannot compile for sm_20");
    assert_null(aj_nvrtc_load(11, HOPPER, &error));
    assert_mentions(error.message, "the driver is for CUDA 11");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample), cmocka_unit_test(trigonometry),
        cmocka_unit_test(a_native_op_needs_no_execution_space),
        cmocka_unit_test(a_newer_device_gets_ptx), cmocka_unit_test(what_nvrtc_cannot_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
