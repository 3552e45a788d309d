/* Look-up on every backend, and on a CPU for every instruction set. Expected figures come from the
 * oracle on a tape that has no look-up, and expected cells from counting knots. */
#include "backends/backend.h"
#include "backends/cpu/isa.h"
#include "codegen/passes/differentiate.h"
#include "engine/tape/lookup.h"
#include "tests/support/grids.h"
#include "tests/support/look_ups.h"
#include "tests/support/payoffs.h"
#include "tests/support/random_tape.h"

#include <adjoin/risk.h>

static const double ROUNDING = 1e-12; /* slopes reach 10, and their Greeks by a knot 100 */

typedef struct subject {
    const aj_backend *backend;
    const char *isa;
    bool is_thorough; /* each kernel more costs a compile */
} subject;

static aj_compile_options options_for(void **state) {
    const subject *s = *state;
    setenv("ADJOIN_ISA", s->isa, 1);
    if (!s->backend->probe(0).available)
        skip();
    aj_compile_options options = on_backend(s->backend->name);
    options.mode = AJ_REVERSE;
    return options;
}

/* Takes the tape. */
static aj_kernel *compiled(aj_tape *tape, aj_compile_options options) {
    aj_error error;
    options.jumps = AJ_JUMPS_OFF; /* only one spelling of the bare read has a select */
    aj_kernel *kernel = aj_compile(tape, &options, &error);
    aj_tape_free(tape);
    assert_succeeds(kernel, error);
    return kernel;
}

static aj_result *ran(const aj_kernel *kernel, const aj_run_options *run) {
    aj_error error;
    aj_result *result = aj_run(kernel, run, &error);
    assert_succeeds(result, error);
    return result;
}

static aj_run_options on_paths(uint64_t paths) {
    aj_run_options run = aj_run_defaults();
    run.paths = paths;
    return run;
}

/* ---- Figures ---- */

typedef struct kernels {
    aj_kernel *tested, *reference;
} kernels;

static kernels compile_both(aj_compile_options options) {
    aj_kernel *tested = compiled(tape_of_look_ups(STANDARD_OPS), options);
    return (kernels){tested, compiled(tape_of_look_ups(WRITTEN_OUT), on_backend("scalar"))};
}

static void free_both(kernels k) {
    aj_kernel_free(k.tested);
    aj_kernel_free(k.reference);
}

static void assert_within(const aj_result *got, const aj_result *want, double tolerance) {
    const aj_tape *tape = aj_kernel_about(aj_result_about(want)->kernel)->tape;
    for (size_t o = 0; o < aj_tape_outputs(tape); o++) {
        assert_close(aj_result_value_at(got, o).value, aj_result_value_at(want, o).value, tolerance,
                     tolerance);
        for (size_t i = 0; i < aj_tape_inputs(tape); i++)
            assert_close(aj_result_greek_at(got, o, i).value, aj_result_greek_at(want, o, i).value,
                         tolerance, tolerance);
    }
}

static void compare(kernels k, aj_run_options run) {
    aj_result *got = ran(k.tested, &run), *want = ran(k.reference, &run);
    assert_same_figures(got, want, ROUNDING);
    aj_result_free(got);
    aj_result_free(want);
}

TEST(figures_under_each_sampler_and_on_ragged_path_counts) {
    kernels k = compile_both(options_for(state));
    const uint64_t counts[] = {1, 3, 37, 131, 1001};
    for (size_t c = 0; c < AJ_COUNT(counts); c++)
        compare(k, on_paths(counts[c]));
    aj_run_options run = on_paths(138);
    run.sampler = AJ_ANTITHETIC;
    compare(k, run);
    run = on_paths(512);
    run.sampler = AJ_SOBOL;
    compare(k, run);
    free_both(k);
}

/* Each scenario needs an index and bins of its own. */
TEST(figures_as_a_knot_moves_past_x) {
    kernels k = compile_both(options_for(state));
    aj_run_options run = on_paths(37);
    aj_risk_options options = aj_risk_defaults();
    options.run = &run;
    options.ladder = &(aj_ladder){"knots[2]", 0.734375, 0.765625, 3};
    aj_risk *got = aj_risk_run(k.tested, &options, NULL);
    aj_risk *want = aj_risk_run(k.reference, &options, NULL);
    assert_that(got && want);
    for (size_t s = 0; s < options.ladder->count; s++)
        assert_same_figures(aj_risk_result(got, s), aj_risk_result(want, s), ROUNDING);
    aj_risk_free(got);
    aj_risk_free(want);
    free_both(k);
}

TEST(figures_without_hoisting) {
    aj_compile_options options = options_for(state);
    options.no_hoist = true;
    kernels k = compile_both(options);
    compare(k, on_paths(37));
    free_both(k);
}

static aj_compile_options for_few_tangents(aj_compile_options options) {
    static const char *const greeks[] = {"x", "vols[2]"};
    options.mode = AJ_TANGENT;
    options.greeks = greeks;
    options.greek_count = AJ_COUNT(greeks);
    return options;
}

TEST(some_greeks_in_tangent_mode) {
    aj_kernel *tested =
        compiled(tape_of_look_ups(STANDARD_OPS), for_few_tangents(options_for(state)));
    aj_kernel *reference =
        compiled(tape_of_look_ups(WRITTEN_OUT), for_few_tangents(on_backend("scalar")));
    compare((kernels){tested, reference}, on_paths(37));
    free_both((kernels){tested, reference});
}

static aj_tape *with_tangents(aj_tape *tape) {
    enum { X = 0, SOME_VOL = 12 };
    aj_error error;
    aj_tape *nested = aj_tape_with_tangents(tape, (size_t[]){X, SOME_VOL}, 2, &error);
    aj_tape_free(tape);
    assert_succeeds(nested, error);
    return nested;
}

TEST(second_derivatives) {
    aj_compile_options options = options_for(state);
    kernels k = {compiled(with_tangents(tape_of_look_ups(STANDARD_OPS)), options),
                 compiled(with_tangents(tape_of_look_ups(WRITTEN_OUT)), on_backend("scalar"))};
    aj_run_options run = on_paths(37);
    run.inputs = &(aj_binding){"x", 0.6}; /* off its knot, where there is no second derivative */
    run.input_count = 1;
    compare(k, run);
    free_both(k);
}

TEST(figures_in_fp32) {
    aj_compile_options options = options_for(state);
    options.precision = AJ_FP32;
    kernels k = compile_both(options);
    aj_run_options run = on_paths(37);
    aj_result *got = ran(k.tested, &run), *want = ran(k.reference, &run);
    assert_within(got, want, 1e-4);
    aj_result_free(got);
    aj_result_free(want);
    free_both(k);
}

TEST(bits_do_not_depend_on_threads) {
    aj_kernel *kernel = compiled(tape_of_look_ups(STANDARD_OPS), options_for(state));
    aj_run_options run = on_paths(20001);
    run.threads = 1;
    aj_result *alone = ran(kernel, &run);
    run.threads = 3;
    aj_result *shared = ran(kernel, &run);
    assert_within(shared, alone, 0);
    aj_result_free(alone);
    aj_result_free(shared);
    aj_kernel_free(kernel);
}

/* ---- Cells ---- */

enum { KNOTS = 23, GRIDS = 8 };

/* The cell of x / divisor, so that it can be infinite or NaN, as no input can. */
static aj_tape *tape_of_a_search(void) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value knots[KNOTS];
    aj_input_array(tape, "knots", &(aj_axis){KNOTS, NULL}, 1, (double[KNOTS]){0}, knots);
    aj_value x = aj_input(tape, "x", 0);
    x = aj_div(x, aj_input(tape, "divisor", 1));
    aj_output(tape, "cell", aj_record_find(aj_record_row(tape, knots, KNOTS), x));
    return tape;
}

static void check_cell(const aj_kernel *kernel, bool fp32, const double *knots, double x,
                       double divisor) {
    const aj_tape *tape = aj_kernel_about(kernel)->tape;
    aj_binding inputs[KNOTS + 2] = {[KNOTS] = {"x", x}, {"divisor", divisor}};
    for (size_t k = 0; k < KNOTS; k++)
        inputs[k] = (aj_binding){aj_tape_input_name(tape, k), knots[k]};
    aj_run_options run = on_paths(1);
    run.inputs = inputs;
    run.input_count = AJ_COUNT(inputs);
    aj_result *result = ran(kernel, &run);
    assert_exactly(aj_result_value_at(result, 0).value,
                   counted_cell(knots, KNOTS, x / divisor, fp32));
    aj_result_free(result);
}

static void check_cells(aj_compile_options options) {
    options.no_hoist = true;
    aj_kernel *kernel = compiled(tape_of_a_search(), options);
    bool fp32 = options.precision == AJ_FP32;
    for (uint64_t seed = 0; seed < GRIDS; seed++) {
        double knots[KNOTS];
        random_grid(seed, knots, KNOTS);
        for (size_t k = 0; k < KNOTS; k++) {
            check_cell(kernel, fp32, knots, knots[k], 1);
            check_cell(kernel, fp32, knots, (knots[k] + knots[(k + 1) % KNOTS]) / 2, 1);
        }
        for (int sign = -1; sign <= 1; sign++)
            check_cell(kernel, fp32, knots, sign, 0);
    }
    aj_kernel_free(kernel);
}

TEST(cells_on_any_grid) { check_cells(options_for(state)); }

TEST(cells_on_any_grid_in_fp32) {
    aj_compile_options options = options_for(state);
    options.precision = AJ_FP32;
    check_cells(options);
}

/* ---- Who runs what ---- */

#define CASE(name) cmocka_unit_test_prestate(name, &s)

static int test_subject(subject s) {
    const struct CMUnitTest basic[] = {CASE(figures_under_each_sampler_and_on_ragged_path_counts),
                                       CASE(figures_as_a_knot_moves_past_x),
                                       CASE(bits_do_not_depend_on_threads),
                                       CASE(cells_on_any_grid)};
    const struct CMUnitTest in_fp32[] = {CASE(figures_in_fp32), CASE(cells_on_any_grid_in_fp32)};
    const struct CMUnitTest further[] = {CASE(figures_without_hoisting),
                                         CASE(some_greeks_in_tangent_mode),
                                         CASE(second_derivatives)};
    print_message("%s %s\n", s.backend->name, s.isa);
    int failures = cmocka_run_group_tests(basic, NULL, NULL);
    if (s.backend->has_fp32)
        failures += cmocka_run_group_tests(in_fp32, NULL, NULL);
    if (s.is_thorough)
        failures += cmocka_run_group_tests(further, NULL, NULL);
    return failures;
}

static int test_backend(const aj_backend *backend) {
    if (backend->is_gpu || backend->is_oracle)
        return test_subject((subject){backend, "", .is_thorough = backend->is_oracle});
    int failures = 0;
    for (size_t i = 0; aj_isa_at(i); i++)
        failures += test_subject((subject){backend, aj_isa_at(i)->name,
                                           .is_thorough = !backend->target.fuses || i == 0});
    return failures;
}

/* An argument names the one backend to test. */
int main(int argc, char **argv) {
    int failures = 0;
    for (size_t b = 0; aj_backend_at(b); b++)
        if (argc == 1 || strcmp(argv[1], aj_backend_name(b)) == 0)
            failures += test_backend(aj_backend_at(b));
    return failures != 0;
}
