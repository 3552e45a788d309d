/* What the driver does around any backend: errors, warnings, failures, progress and big jobs. */
#include "risk/run/session.h"
#include "tests/support/random_tape.h"

static aj_kernel *compiled(aj_tape *tape, const char *backend) {
    aj_compile_options options = aj_compile_defaults();
    options.backend = backend;
    aj_error error;
    aj_kernel *kernel = aj_compile(tape, &options, &error);
    aj_tape_free(tape);
    assert_succeeds(kernel, error);
    return kernel;
}

static aj_tape *shifted_normal(void) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value z = aj_normal(tape);
    aj_value shift = aj_input(tape, "shift", 1e9);
    aj_output(tape, "y", aj_add(shift, aj_mul(aj_input(tape, "scale", 1), z)));
    aj_output(tape, "flat", aj_add(0.1, aj_max(aj_sub(z, 10), 0)));
    return tape;
}

TEST(the_error_is_the_exact_sample_figure) {
    enum { PATHS = 1001 };
    long double sum = 0, squares = 0;
    for (uint32_t path = 0; path < PATHS; path++) {
        uint32_t words[4];
        aj_philox((uint32_t[]){0, 0, path, 0}, 42, words);
        long double z = aj_word_normal(words[0]);
        sum += z;
        squares += z * z;
    }
    double error = sqrt((double)(squares - sum * sum / PATHS) / (PATHS - 1) / PATHS);
    aj_tape *tape = shifted_normal();
    aj_result *result = run_tape(tape, NULL, PATHS);
    assert_close(aj_result_value(result, "y").error, error, 1e-7, 0); /* 1e9 + z keeps 7 digits */
    assert_close(aj_result_greek(result, "y", "scale").error, error, 0.2, 0);
    assert_exactly(aj_result_greek(result, "y", "shift").error, 0);
    assert_exactly(aj_result_value(result, "flat").value, 0.1);
    assert_exactly(aj_result_value(result, "flat").error, 0);
    assert_exactly(aj_result_value(result, "absent").value, NAN);
    aj_result_free(result);
    result = run_tape(tape, NULL, 1);
    assert_exactly(aj_result_value(result, "y").error, NAN);
    aj_result_free(result);
    aj_tape_free(tape);
}

/* exp overflows on about half the paths, where min then ignores it. */
TEST(an_overflow_that_is_capped_leaves_the_greeks) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value x = aj_input(tape, "x", 0.5), z = aj_normal(tape);
    aj_output(tape, "y", aj_min(aj_mul(x, aj_exp(aj_mul(x, aj_max(aj_mul(z, 1e9), 0)))), 5));
    aj_compile_options options = aj_compile_defaults();
    options.backend = "scalar";
    aj_result *want = run_tape(tape, &options, 1000);
    assert_close(aj_result_greek(want, "y", "x").value, 0.5, 0.15, 0);
    for (size_t b = 1; (options.backend = aj_backend_name(b)); b++)
        for (options.mode = AJ_REVERSE;
             options.mode <= AJ_TANGENT && aj_backend_probe(options.backend, 0).available;
             options.mode++) {
            aj_result *got = run_tape(tape, &options, 1000);
            assert_same_figures(got, want, 0);
            aj_result_free(got);
        }
    aj_result_free(want);
    aj_tape_free(tape);
}

/* The slope of 1 / x is out of range, but that of c z^2 / x is -y / x. */
TEST(hoisted_factors_that_are_out_of_range_together_leave_the_greek) {
    static const double sizes[] = {1e200, 1e-200};
    for (size_t i = 0; i < AJ_COUNT(sizes); i++) {
        aj_tape *tape = aj_tape_new(NULL);
        aj_value x = aj_input(tape, "x", sizes[i]), z = aj_normal(tape);
        aj_output(tape, "y", aj_mul(aj_mul(aj_mul(z, z), sizes[i]), aj_div(1, x)));
        aj_compile_options options = aj_compile_defaults();
        options.mode = AJ_REVERSE;
        aj_result *result = run_tape(tape, &options, 100);
        double y = aj_result_value(result, "y").value;
        assert_close(y, 1, 0.5, 0);
        assert_close(aj_result_greek(result, "y", "x").value, -y / sizes[i], 1e-13, 0);
        aj_result_free(result);
        aj_tape_free(tape);
    }
}

TEST(a_nan_is_traced_past_a_branch_not_taken) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value z = aj_normal(tape);
    aj_tape_locate(tape, "trade.c", 3);
    aj_value harmless = aj_select(z, aj_log(z), 0);
    aj_tape_locate(tape, "trade.c", 4);
    aj_value root = aj_sqrt(z);
    aj_tape_locate(tape, "trade.c", 5);
    aj_output(tape, "y", aj_add(harmless, aj_max(0, root)));
    aj_kernel *kernel = compiled(tape, NULL);
    aj_error error;
    assert_null(aj_run(kernel, NULL, &error));
    assert_int_equal(error.status, AJ_NOT_FINITE);
    assert_mentions(error.message, "trade.c:4: sqrt(");
    assert_mentions(error.message, "path 1,");
    aj_kernel_free(kernel);
}

TEST(a_jump_names_its_inputs_and_outputs) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value notional = aj_input(tape, "notional", 1), strike = aj_input(tape, "strike", 0);
    aj_value z = aj_normal(tape), gain = aj_sub(z, aj_stop(strike));
    aj_select(gain, 2, 0);
    aj_output(tape, "call", aj_piecewise(gain, gain, 0));
    aj_output(tape, "coin", aj_select(z, notional, 0));
    aj_tape_locate(tape, "trade.c", 9);
    aj_output(tape, "digital", aj_select(gain, notional, 0));
    aj_kernel *kernel = compiled(tape, NULL);
    const aj_warning *warning = aj_kernel_warning(kernel, 0);
    assert_that(warning && !aj_kernel_warning(kernel, 1));
    assert_int_equal(warning->line, 9);
    assert_that(warning->input_count == 1 && warning->inputs[0] == 1);
    assert_that(warning->output_count == 1 && warning->outputs[0] == 2);
    aj_kernel_free(kernel);
}

TEST(dividing_by_a_magnitude_is_a_jump) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value strike = aj_input(tape, "strike", 0), gain = aj_sub(aj_normal(tape), strike);
    aj_output(tape, "soft", aj_div(gain, aj_add(aj_abs(gain), 1)));
    aj_output(tape, "sign", aj_div(gain, aj_abs(gain)));
    aj_output(tape, "root", aj_div(gain, aj_sqrt(aj_mul(gain, gain))));
    aj_kernel *kernel = compiled(tape, NULL);
    const aj_warning *warning = aj_kernel_warning(kernel, 0);
    assert_that(warning && warning->output_count == 2 && warning->outputs[0] == 1);
    aj_kernel_free(kernel);
}

TEST(the_result_of_a_failed_run_reads_as_nan) {
    assert_exactly(aj_result_value(NULL, "y").value, NAN);
    assert_exactly(aj_result_greek(NULL, "y", "x").value, NAN);
    assert_exactly(aj_result_value_at(NULL, 0).error, NAN);
    assert_exactly(aj_result_greek_at(NULL, 0, 0).error, NAN);
}

static bool stop_halfway(double fraction, void *last) {
    *(double *)last = fraction;
    return fraction < 0.5;
}

static void check_auto(const aj_tape *tape, uint64_t paths, const char *wanted) {
    aj_error error;
    aj_compile_options options = aj_compile_defaults();
    options.paths = paths;
    aj_kernel *kernel = aj_compile(tape, &options, &error);
    assert_succeeds(kernel, error);
    assert_string_equal(aj_kernel_about(kernel)->backend, wanted);
    aj_kernel_free(kernel);
}

/* The long jobs stop short of what is worth a GPU. */
TEST(auto_compiles_long_jobs_that_roll) {
    if (!aj_backend_probe("simd", 0).available)
        skip();
    aj_error error;
    aj_tape *loop = aj_script_record(SOURCE_DIR "/samples/asian.adj", NULL, NULL, &error);
    aj_tape *tangle = aj_script_record(SOURCE_DIR "/bench/payoffs/tangle.adj", NULL, NULL, &error);
    assert_succeeds(loop && tangle, error);
    check_auto(loop, 10000, "bytecode");
    check_auto(loop, 5000000000 / aj_tape_nodes(loop), "simd");
    check_auto(tangle, 5000000000 / aj_tape_nodes(tangle), "bytecode");
    aj_tape *tiny = aj_tape_new(NULL);
    aj_output(tiny, "y", aj_exp(aj_normal(tiny)));
    check_auto(tiny, 5000000000 / aj_tape_nodes(tiny), "bytecode"); /* it has no loop to gain on */
    aj_tape_free(tiny);
    aj_tape_free(loop);
    aj_tape_free(tangle);
}

TEST(progress_can_cancel) {
    aj_kernel *kernel = compiled(shifted_normal(), NULL);
    double last = 0;
    aj_run_options options = aj_run_defaults();
    options.threads = 1;
    options.progress = stop_halfway;
    options.progress_data = &last;
    aj_error error;
    assert_null(aj_run(kernel, &options, &error));
    assert_int_equal(error.status, AJ_CANCELLED);
    assert_close(last, 0.5, 0, 0.01);
    aj_kernel_free(kernel);
}

TEST(chunks_cover_every_sample_once) {
    aj_tape *tape = shifted_normal();
    const uint64_t sizes[] = {1, 31, 33, 100, 4099, 16385, 131072, 99999989, 5000000001};
    for (aj_sampler sampler = AJ_PHILOX; sampler <= AJ_SOBOL; sampler++)
        for (size_t i = 0; i < AJ_COUNT(sizes); i++) {
            aj_schedule schedule = aj_schedule_make(tape, sampler, sizes[i], 0, 0);
            uint64_t next[AJ_SCRAMBLES] = {0}, total = 0;
            for (uint64_t number = 0; number < schedule.chunks; number++) {
                aj_chunk chunk = aj_schedule_chunk(&schedule, number);
                assert_that(chunk.first == next[chunk.scramble] && chunk.count >= 1 &&
                            chunk.count <= 65536);
                next[chunk.scramble] += chunk.count;
                total += chunk.count;
            }
            assert_int_equal(total, sampler == AJ_ANTITHETIC ? (sizes[i] + 1) / 2 : sizes[i]);
            assert_true(sampler == AJ_SOBOL || schedule.chunks >= aj_smaller(total, 100));
        }
    aj_tape_free(tape);
}

/* The job's last chunk is the one path 2^33, whose number needs the counter's high word. */
TEST(paths_count_past_two_to_the_32) {
    uint32_t words[4];
    aj_philox((uint32_t[]){0, 0, 0, 2}, 42, words);
    for (size_t b = 0; aj_backend_name(b); b++) {
        if (!aj_backend_probe(aj_backend_name(b), 0).available)
            continue;
        aj_kernel *kernel = compiled(shifted_normal(), aj_backend_name(b));
        aj_job job = {.options = aj_run_defaults(), .inputs = (double[]){0, 1}, .scenarios = 1};
        job.options.paths = ((uint64_t)1 << 33) + 1;
        aj_session s;
        aj_error error;
        assert_succeeds(aj_session_open(&s, kernel, &job, &error) &&
                            aj_session_run(&s, s.schedule.chunks - 1, s.schedule.chunks, &error),
                        error);
        assert_close(aj_tally_total(&s.tally)->moments[0].mean, aj_word_normal(words[0]), 0, 1e-13);
        aj_session_close(&s);
        aj_kernel_free(kernel);
    }
}

TEST(bad_requests_are_refused_by_name) {
    aj_tape *tape = shifted_normal();
    aj_error error;
    aj_compile_options options = aj_compile_defaults();
    options.backend = "avx";
    assert_null(aj_compile(tape, &options, &error));
    assert_mentions(error.message, "'avx'");
    assert_null(aj_compile(tape, &(aj_compile_options){0}, &error));
    assert_mentions(error.message, "_defaults");
    aj_kernel *kernel = compiled(tape, NULL);
    aj_run_options run = aj_run_defaults();
    run.inputs = &(aj_binding){"scael", 2};
    run.input_count = 1;
    assert_null(aj_run(kernel, &run, &error));
    assert_mentions(error.message, "did you mean 'scale'");
    aj_kernel_free(kernel);
}

TEST(hoisted_work_does_not_multiply_the_chunks) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value x = aj_input(tape, "x", 1);
    for (int i = 0; i < 50000; i++)
        x = aj_sqrt(x);
    aj_output(tape, "y", aj_mul(x, aj_normal(tape)));
    aj_kernel *kernel = compiled(tape, "bytecode");
    aj_run_options run = aj_run_defaults();
    run.paths = 1 << 20;
    assert_int_equal(aj_count_chunks(kernel, &run, NULL), 128);
    aj_kernel_free(kernel);
}

TEST(antithetic_pairs_do_not_hide_an_infinite_slope) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value t = aj_input(tape, "t", 0), spot = aj_input(tape, "spot", 100), z = aj_normal(tape);
    aj_value level = aj_mul(spot, aj_exp(aj_mul(aj_sqrt(t), z)));
    aj_output(tape, "at", aj_max(aj_sub(level, 100), 0));
    aj_output(tape, "out", aj_max(aj_sub(level, 110), 0));
    aj_kernel *kernel = compiled(tape, "bytecode");
    aj_run_options run = aj_run_defaults();
    run.paths = 1000;
    run.sampler = AJ_ANTITHETIC;
    aj_error error;
    aj_result *result = aj_run(kernel, &run, &error);
    assert_succeeds(result, error);
    assert_exactly(aj_result_greek(result, "at", "t").value, NAN);
    assert_exactly(aj_result_greek(result, "at", "spot").value, 0.5);
    assert_exactly(aj_result_greek(result, "out", "t").value, 0);
    aj_result_free(result);
    aj_kernel_free(kernel);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_error_is_the_exact_sample_figure),
        cmocka_unit_test(an_overflow_that_is_capped_leaves_the_greeks),
        cmocka_unit_test(hoisted_factors_that_are_out_of_range_together_leave_the_greek),
        cmocka_unit_test(a_nan_is_traced_past_a_branch_not_taken),
        cmocka_unit_test(a_jump_names_its_inputs_and_outputs),
        cmocka_unit_test(dividing_by_a_magnitude_is_a_jump),
        cmocka_unit_test(the_result_of_a_failed_run_reads_as_nan),
        cmocka_unit_test(auto_compiles_long_jobs_that_roll),
        cmocka_unit_test(progress_can_cancel),
        cmocka_unit_test(chunks_cover_every_sample_once),
        cmocka_unit_test(hoisted_work_does_not_multiply_the_chunks),
        cmocka_unit_test(antithetic_pairs_do_not_hide_an_infinite_slope),
        cmocka_unit_test(paths_count_past_two_to_the_32),
        cmocka_unit_test(bad_requests_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
