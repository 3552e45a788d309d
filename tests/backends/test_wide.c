/* Checkpoints and collects. Each CPU backend is given limits so low that small tapes get both. */
#include "codegen/roll/roll.h"
#include "risk/run/kernel.h"
#include "tests/support/payoffs.h"
#include "tests/support/random_tape.h"

/* `level` gives a column that is a leaf, and `twin` two columns on one node. */
#define STEPS(count)                                                                               \
    "input vol = [0.2, 0.3, 0.25]\ninput level = 1\ninput twin = [1, 2]\nx = 0\ns = 1\n"           \
    "for i in 0.." #count " {\n"                                                                   \
    "    x = 0.9 * x + sin(vol[i % 3] * normal())\n"                                               \
    "    s = s * exp(interp(x, [-2, -1, 0, 0.5, 1, 2], vol[0] * [1, 2, 1, 3, 1, 2]) * x / 1000)\n" \
    "}\noutput y = level + s * max(x + twin[0] + twin[1], 0)\n"

static aj_kernel *compile_with(const aj_backend *backend, const aj_tape *tape,
                               aj_precision precision) {
    aj_compile_options options = on_backend(NULL);
    options.mode = AJ_REVERSE;
    options.jumps = AJ_JUMPS_OFF;
    options.precision = precision;
    aj_error error;
    aj_kernel *kernel = aj_compile_on(backend, tape, &options, &error);
    assert_succeeds(kernel, error);
    return kernel;
}

static aj_backend with_limits(const char *name, size_t most_kept, size_t most_columns) {
    aj_backend backend = *aj_backend_named(name, NULL);
    backend.target.most_kept = most_kept;
    backend.target.most_columns = most_columns;
    return backend;
}

/* Each chunk has 19 samples, which fill no vector. */
static aj_result *result_on(const aj_backend *backend, const aj_tape *tape, aj_sampler sampler,
                            aj_precision precision) {
    aj_kernel *kernel = compile_with(backend, tape, precision);
    aj_job job = {aj_run_defaults(), tape->input_values.items, .scenarios = 1};
    job.options.sampler = sampler;
    job.options.paths = 38 * aj_paths_per_sample(sampler);
    job.schedule = &(aj_schedule){.samples = 38, .chunks = 2, .size = 19};
    aj_error error;
    aj_result *result = aj_job_result(kernel, &job, &error);
    assert_succeeds(result, error);
    aj_kernel_free(kernel);
    return result;
}

static void compare(const char *name, aj_tape *tape, aj_sampler sampler) {
    aj_backend eager = with_limits(name, 1, 1);
    aj_result *got = result_on(&eager, tape, sampler, AJ_FP64);
    aj_result *want = result_on(aj_backend_named("scalar", NULL), tape, sampler, AJ_FP64);
    assert_same_figures(got, want, 1e-15);
    aj_result_free(got);
    aj_result_free(want);
    aj_tape_free(tape);
}

TEST(the_interpreters_agree_with_the_oracle) {
    for (uint64_t seed = 0; seed < 20; seed++)
        compare(seed % 4 ? "bytecode" : "batched", random_tape(seed), (aj_sampler)(seed % 2));
    compare("bytecode", tape_of(STEPS(600)), AJ_ANTITHETIC);
    compare("batched", tape_of(STEPS(600) "output again = s\n"), AJ_PHILOX);
    compare("bytecode", tangled_tape(1, 5000), AJ_PHILOX);
}

TEST(simd_agrees_with_the_oracle_in_both_precisions) {
    if (!aj_backend_probe("simd", 0).available)
        skip();
    compare("simd", tape_of(STEPS(600)), AJ_ANTITHETIC);
    aj_backend eager = with_limits("simd", 0, 1);
    aj_tape *tape = tape_of(CALL);
    aj_result *got = result_on(&eager, tape, AJ_PHILOX, AJ_FP32);
    aj_result *want = result_on(aj_backend_named("scalar", NULL), tape, AJ_PHILOX, AJ_FP64);
    for (size_t i = 0; i < 2; i++)
        assert_close(aj_result_greek_at(got, 0, i).value, aj_result_greek_at(want, 0, i).value,
                     1e-5, 0);
    aj_result_free(got);
    aj_result_free(want);
    aj_tape_free(tape);
}

static size_t slots_of(const char *script, size_t most_kept) {
    aj_backend backend = with_limits("bytecode", most_kept, 0);
    aj_tape *tape = tape_of(script);
    aj_kernel *kernel = compile_with(&backend, tape, AJ_FP64);
    aj_rolled rolled;
    assert_that(aj_roll(kernel->build.program, 0, &rolled));
    size_t slots = rolled.slots;
    assert_in_range(rolled.runs, 1, 2000);
    aj_rolled_free(&rolled);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return slots;
}

TEST(checkpoints_leave_about_the_square_root_of_the_workspace) {
    size_t whole = slots_of(STEPS(6000), 0);
    assert_in_range(whole, 20000, 100000);
    assert_in_range(slots_of(STEPS(6000), 1), 1, 6 * (size_t)sqrt((double)whole));
    assert_int_equal(slots_of(STEPS(6000), 2 * whole), whole);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interpreters_agree_with_the_oracle),
        cmocka_unit_test(simd_agrees_with_the_oracle_in_both_precisions),
        cmocka_unit_test(checkpoints_leave_about_the_square_root_of_the_workspace)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
