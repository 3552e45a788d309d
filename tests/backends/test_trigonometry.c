/* sin, cos and atan over their whole range, against libm's long doubles: on every backend, in each
 * precision, and on a CPU for every instruction set. */
#include "backends/backend.h"
#include "backends/cpu/isa.h"
#include "tests/support/testing.h"

#include <float.h>

enum { POINTS = 400 };
enum { SIN, COS, ATAN, SIDE_OF_SIN, SIDE_OF_ATAN, ATAN2, OUTPUTS };

typedef struct subject {
    const char *backend;
    aj_precision precision;
    const char *isa;
    bool hides_fp64;
    aj_kernel *kernel;
} subject;

static bool is_fp32(const subject *s) { return s->precision == AJ_FP32; }
static bool is_vulkan(const subject *s) { return strcmp(s->backend, "vulkan") == 0; }
static double epsilon(const subject *s) { return is_fp32(s) ? FLT_EPSILON : DBL_EPSILON; }
static double rounded(const subject *s, double x) { return is_fp32(s) ? (float)x : x; }

/* Vulkan's, as docs/limits.md gives it. */
static double largest_angle(const subject *s) { return is_fp32(s) ? 1e5 : 1e8; }

/* 1 or -1, even of a zero, whose sign a mean would lose. */
static aj_value side_of(aj_value x) { return aj_select(aj_div(1, x), 1, -1); }

static aj_tape *record_functions(void) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value angle = aj_input(tape, "angle", 0);
    aj_value slope = aj_input(tape, "slope", 0);
    aj_output(tape, "sin", aj_sin(angle));
    aj_output(tape, "cos", aj_cos(angle));
    aj_output(tape, "atan", aj_atan(slope));
    aj_output(tape, "side_of_sin", side_of(aj_sin(angle)));
    aj_output(tape, "side_of_atan", side_of(aj_atan(slope)));
    aj_output(tape, "atan2", aj_atan2(slope, -1));
    return tape;
}

static const subject *compiled(void **state) {
    subject *s = *state;
    if (s->kernel)
        return s;
    setenv("ADJOIN_ISA", s->isa, 1);
    setenv("ADJOIN_VULKAN_NO_FP64", s->hides_fp64 ? "1" : "", 1);
    if (!aj_backend_probe(s->backend, 0).available)
        skip();
    aj_compile_options options = aj_compile_defaults();
    options.backend = s->backend;
    options.precision = s->precision;
    options.no_hoist = true;
    aj_error error;
    aj_tape *tape = record_functions();
    s->kernel = aj_compile(tape, &options, &error);
    aj_tape_free(tape);
    assert_succeeds(s->kernel, error);
    return s;
}

static bool run_at(const subject *s, double angle, double slope, double *values, aj_error *error) {
    aj_run_options options = aj_run_defaults();
    options.paths = 1;
    options.threads = 1;
    options.inputs = (aj_binding[]){{"angle", angle}, {"slope", slope}};
    options.input_count = 2;
    aj_result *result = aj_run(s->kernel, &options, error);
    if (!result)
        return false;
    for (size_t o = 0; o < OUTPUTS; o++)
        values[o] = aj_result_value_at(result, o).value;
    aj_result_free(result);
    return true;
}

/* The relative tolerances are 3 and 1.5 epsilons. Near a far root of sin or cos, the last bits of
 * the reduced angle count too. */
static void check_at(const subject *s, double angle, double slope) {
    angle = rounded(s, angle);
    slope = rounded(s, slope);
    double values[OUTPUTS];
    aj_error error;
    assert_succeeds(run_at(s, angle, slope, values, &error), error);
    double reduction = fabs(angle) * epsilon(s) * epsilon(s);
    assert_close(values[SIN], (double)sinl(angle), 3 * epsilon(s), reduction);
    assert_close(values[COS], (double)cosl(angle), 3 * epsilon(s), reduction);
    assert_close(values[ATAN], (double)atanl(slope), 1.5 * epsilon(s), 0);
    assert_close(values[ATAN2], (double)atan2l(slope, -1), 1.5 * epsilon(s), 0);
    assert_exactly(values[SIDE_OF_SIN], copysign(1, sin(angle)));
    assert_exactly(values[SIDE_OF_ATAN], copysign(1, slope));
}

TEST(at_every_scale) {
    const subject *s = compiled(state);
    double least = is_fp32(s) ? 1e-37 : 1e-307;
    for (int i = 0; i <= POINTS; i++) {
        double share = (double)i / POINTS;
        double sign = i % 2 ? -1 : 1;
        check_at(s, sign * pow(least, share), sign * pow(least, share));
        check_at(s, sign * pow(largest_angle(s), share), sign * pow(least, -share));
        check_at(s, sign * 7 * share, sign * 3 * share);
    }
}

/* The reduction changes quadrant at the odd ones, and cancels at the even ones. */
TEST(at_multiples_of_an_eighth_of_a_turn) {
    const subject *s = compiled(state);
    for (int i = 0; i <= POINTS; i++) {
        double eighths = floor(pow(largest_angle(s), (double)i / POINTS)) + i;
        check_at(s, eighths * M_PI_4, 1);
    }
}

TEST(zeros_keep_their_signs) {
    const subject *s = compiled(state);
    check_at(s, 0.0, 0.0);
    check_at(s, -0.0, -0.0);
}

TEST(a_huge_angle_is_right_or_fails_the_run) {
    const subject *s = compiled(state);
    const double angles[] = {1.001 * largest_angle(s), -3 * largest_angle(s), 1e16, -1e22, 1e38};
    for (size_t i = 0; i < AJ_COUNT(angles); i++) {
        double angle = rounded(s, angles[i]);
        double values[OUTPUTS];
        aj_error error;
        if (is_vulkan(s)) {
            assert_false(run_at(s, angle, 0, values, &error));
            assert_int_equal(error.status, AJ_NOT_FINITE);
            assert_mentions(error.message, is_fp32(s) ? "range of 1e5" : "range of 1e8");
            continue;
        }
        assert_succeeds(run_at(s, angle, 0, values, &error), error);
        assert_close(values[SIN], (double)sinl(angle), 3 * epsilon(s), 0);
        assert_close(values[COS], (double)cosl(angle), 3 * epsilon(s), 0);
    }
}

static int test_subject(subject s) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(at_every_scale, &s),
        cmocka_unit_test_prestate(at_multiples_of_an_eighth_of_a_turn, &s),
        cmocka_unit_test_prestate(zeros_keep_their_signs, &s),
        cmocka_unit_test_prestate(a_huge_angle_is_right_or_fails_the_run, &s)};
    print_message("%s in fp%d %s\n", s.backend, is_fp32(&s) ? 32 : 64,
                  s.hides_fp64 ? "as on a device without fp64" : s.isa);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    aj_kernel_free(s.kernel);
    return failures;
}

static int test_precision(const aj_backend *backend, aj_precision precision) {
    if (backend->is_gpu || backend->is_oracle)
        return test_subject((subject){backend->name, precision, .isa = ""});
    int failures = 0;
    for (size_t i = 0; aj_isa_at(i); i++)
        failures += test_subject((subject){backend->name, precision, .isa = aj_isa_at(i)->name});
    return failures;
}

/* An argument names the one backend to test. */
int main(int argc, char **argv) {
    int failures = 0;
    const aj_backend *backend;
    for (size_t b = 0; (backend = aj_backend_at(b)); b++) {
        if (argc > 1 && strcmp(argv[1], backend->name) != 0)
            continue;
        failures += test_precision(backend, AJ_FP64);
        if (backend->has_fp32)
            failures += test_precision(backend, AJ_FP32);
    }
    if (argc == 1)
        failures += test_subject((subject){"vulkan", AJ_FP32, .isa = "", .hides_fp64 = true});
    return failures != 0;
}
