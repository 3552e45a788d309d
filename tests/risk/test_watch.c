/* A user's requirement that depends on a draw. */
#include "base/text.h"
#include "tests/support/payoffs.h"

enum { PATHS = 4000 };

/* The output `broken` is the share that the warning should give. */
static const char BROKEN[] = "input limit = 1\ninput other = 2\n"
                             "op capped(x, cap) {\nrequire x < cap, \"too high\"\nreturn x\n}\n"
                             "broken = 0\ny = 0\nfor i in 0..3 {\nz = normal()\n"
                             "y += capped(z, limit)\nbroken = max(broken, where(z < limit, 0, 1))\n"
                             "}\noutput apart = other * normal()\noutput broken = broken\n"
                             "output y = y * other";

static aj_run_options few_paths(void) {
    aj_run_options options = aj_run_defaults();
    options.paths = PATHS;
    return options;
}

/* Takes the tape. */
static aj_kernel *compiled(aj_tape *tape, const char *backend) {
    aj_error error;
    aj_compile_options options = on_backend(backend);
    options.jumps = AJ_JUMPS_OFF;
    aj_kernel *kernel = aj_compile(tape, &options, &error);
    assert_succeeds(kernel, error);
    aj_tape_free(tape);
    return kernel;
}

/* Takes the tape. */
static aj_result *run_with(aj_tape *tape, const char *backend, aj_run_options options) {
    aj_error error;
    aj_kernel *kernel = compiled(tape, backend);
    aj_result *result = aj_run(kernel, &options, &error);
    assert_succeeds(result, error);
    aj_kernel_free(kernel);
    return result;
}

static aj_result *run(aj_tape *tape) { return run_with(tape, "bytecode", few_paths()); }

/* The nth of that kind, or NULL. */
static const aj_warning *requirement_warning(const aj_result *result, size_t n) {
    const aj_warning *warning;
    for (size_t i = 0; (warning = aj_result_warning(result, i)); i++)
        if (strcmp(warning->kind, "requirement") == 0 && !n--)
            break;
    return warning;
}

/* Takes the result, which has one such warning and an output `broken`. */
static void assert_share_is_right(aj_result *result) {
    double share = aj_result_value(result, "broken").value;
    char text[100];
    aj_format(text, sizeof text, "broken on %.3g%% of the paths (%.0f of %d)", 100 * share,
              share * PATHS, PATHS);
    assert_that(requirement_warning(result, 0) && !requirement_warning(result, 1));
    assert_mentions(requirement_warning(result, 0)->message, text);
    aj_result_free(result);
}

TEST(the_warning_names_its_line_outputs_and_inputs) {
    aj_result *result = run(tape_of(BROKEN));
    const aj_warning *warning = requirement_warning(result, 0);
    assert_that(warning);
    assert_mentions(warning->message, "t.adj:11: in op capped (t.adj:4): ");
    assert_mentions(warning->message, "\"too high\"");
    assert_mentions(warning->message, "of broken, y by limit may be wrong");
    assert_int_equal(warning->line, 4);
    assert_that(warning->input_count == 1 && warning->inputs[0] == 0);
    assert_that(warning->output_count == 2 && warning->outputs[1] == 2);
    aj_estimate share = aj_result_value(result, "broken");
    assert_close(share.value, 1 - pow(erfc(-1 / M_SQRT2) / 2, 3), 0, 4 * share.error);
    assert_exactly(aj_result_value_at(result, 3).value, NAN);
    aj_result_free(result);
}

static void the_share_is_counted_on(void **backend) {
    if (!aj_backend_probe(*backend, 0).available)
        skip();
    for (aj_sampler sampler = AJ_PHILOX; sampler <= AJ_SOBOL; sampler++) {
        aj_run_options options = few_paths();
        options.sampler = sampler;
        options.threads = 1 + (int)sampler;
        aj_result *result = run_with(tape_of(BROKEN), *backend, options);
        assert_close(aj_result_greek(result, "y", "other").value,
                     aj_result_value(result, "y").value / 2, 1e-10, 1e-15);
        assert_share_is_right(result);
    }
}

TEST(parts_add_up_to_the_same_share) {
    aj_error error;
    aj_kernel *kernel = compiled(tape_of(BROKEN), "bytecode");
    aj_run_options options = few_paths();
    uint64_t ends[] = {0, 5, aj_count_chunks(kernel, &options, &error)};
    aj_part parts[2];
    char *bytes[2];
    for (size_t p = 0; p < 2; p++) {
        bytes[p] = aj_run_part(kernel, &options, ends[p], ends[p + 1], &parts[p].length, &error);
        parts[p].bytes = bytes[p];
    }
    aj_result *merged = aj_merge_parts(kernel, &options, parts, 2, &error);
    assert_succeeds(merged, error);
    assert_share_is_right(merged);
    aj_string_free(bytes[0]);
    aj_string_free(bytes[1]);
    aj_kernel_free(kernel);
}

TEST(a_saved_tape_still_warns) {
    aj_error error;
    size_t length;
    aj_tape *tape = tape_of(BROKEN);
    char *bytes = aj_tape_save_bytes(tape, &length, &error);
    assert_share_is_right(run(aj_tape_load_bytes("t", bytes, length, NULL, &error)));
    aj_string_free(bytes);
    aj_tape_free(tape);
}

TEST(only_paths_that_reach_it_count) {
    static const char *const cases[][2] = {
        {"if z > 1 { require x < 0 }", "z > 1"},
        {"if z > 1 { require 0 > 1 }", "z > 1"},
        {"if z > 1 { } else { require z < 0 }", "z >= 0 and z <= 1"},
        {"for i in 0..2 {\nif z > 1 - i { break }\nrequire z < 0.5\n}", "z >= 0.5 and z <= 1"},
        {"require log(z) < 99", "z < 0"}};
    for (size_t c = 0; c < AJ_COUNT(cases); c++) {
        char script[200];
        aj_format(script, sizeof script,
                  "input x = 1\nz = normal()\n%s\noutput broken = where(%s, 1, 0)", cases[c][0],
                  cases[c][1]);
        assert_share_is_right(run(tape_of(script)));
    }
}

TEST(one_that_holds_is_silent) {
    static const char *const statements[] = {
        "require z < 99", "if z > 0 { require log(z) < 99 }", "if z > 99 { require x < 0 }",
        "if x < 0 { require z > 0 }", "require z < 0 or sqrt(z) >= 0"};
    for (size_t s = 0; s < AJ_COUNT(statements); s++) {
        char script[200];
        aj_format(script, sizeof script, "input x = 1\nz = normal()\n%s\noutput y = x + z",
                  statements[s]);
        aj_result *result = run(tape_of(script));
        assert_null(aj_result_warning(result, 0));
        aj_result_free(result);
    }
}

/* The second condition folds to a constant, and no output needs a kernel. */
TEST(c_has_a_warning_for_each_message) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value z = aj_normal(tape);
    aj_require(tape, z, "first");
    aj_require(tape, aj_select(aj_constant(tape, 1), -1, z), "second");
    aj_output(tape, "y", 1);
    aj_result *result = run(tape);
    assert_that(requirement_warning(result, 1));
    assert_mentions(requirement_warning(result, 0)->message, "\"first\"");
    assert_mentions(requirement_warning(result, 1)->message, "\"second\" is broken on 100%");
    aj_result_free(result);
}

TEST(the_last_warning_covers_any_further_lines) {
    enum { LINES = 100 };
    aj_tape *tape = aj_tape_new(NULL);
    aj_value u = aj_uniform(tape);
    for (int line = 1; line <= LINES; line++) {
        aj_tape_locate(tape, "book.c", line);
        aj_require(tape, line < LINES ? u : aj_neg(u), "positive");
    }
    aj_output(tape, "y", u);
    aj_result *result = run(tape);
    assert_that(requirement_warning(result, 0) && !requirement_warning(result, 1));
    assert_mentions(requirement_warning(result, 0)->message, "book.c:64: ");
    assert_mentions(requirement_warning(result, 0)->message, "or a later one, is broken on 100%");
    aj_result_free(result);
}

TEST(each_scenario_has_its_own_share) {
    aj_error error;
    aj_kernel *kernel = compiled(tape_of(BROKEN), "bytecode");
    aj_run_options running = few_paths();
    aj_risk_options options = aj_risk_defaults();
    options.run = &running;
    options.ladder = &(aj_ladder){"limit", -99, 99, 2};
    aj_risk *risk = aj_risk_run(kernel, &options, &error);
    assert_succeeds(risk, error);
    assert_that(requirement_warning(aj_risk_result(risk, 0), 0));
    assert_mentions(requirement_warning(aj_risk_result(risk, 0), 0)->message, "on 100%");
    assert_null(requirement_warning(aj_risk_result(risk, 1), 0));
    aj_risk_free(risk);
    aj_kernel_free(kernel);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_warning_names_its_line_outputs_and_inputs),
        cmocka_unit_test_prestate(the_share_is_counted_on, "scalar"),
        cmocka_unit_test_prestate(the_share_is_counted_on, "batched"),
        cmocka_unit_test_prestate(the_share_is_counted_on, "bytecode"),
        cmocka_unit_test_prestate(the_share_is_counted_on, "simd"),
        cmocka_unit_test(parts_add_up_to_the_same_share),
        cmocka_unit_test(a_saved_tape_still_warns),
        cmocka_unit_test(only_paths_that_reach_it_count),
        cmocka_unit_test(one_that_holds_is_silent),
        cmocka_unit_test(c_has_a_warning_for_each_message),
        cmocka_unit_test(the_last_warning_covers_any_further_lines),
        cmocka_unit_test(each_scenario_has_its_own_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
