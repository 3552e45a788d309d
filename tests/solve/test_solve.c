/* Roots and fits against closed forms, and what they say when they have no sound solution. */
#include "base/text.h"
#include "tests/support/checks.h"
#include "tests/support/scripts.h"

static aj_risk *risk_of(aj_tape *tape, aj_compile_options options) {
    aj_kernel *kernel = compile_tape(tape, options);
    aj_run_options run = aj_run_defaults();
    run.paths = 2;
    aj_risk_options request = {sizeof request, &run, (const char *[]){"a"}, .gamma_count = 1};
    aj_error error;
    aj_risk *risk = aj_risk_run(kernel, &request, &error);
    assert_succeeds(risk, error);
    aj_kernel_free(kernel);
    return risk;
}

static aj_tape *saved_and_loaded(aj_tape *tape) {
    aj_error error;
    size_t length;
    char *bytes = aj_tape_save_bytes(tape, &length, &error), before[AJ_HASH_SIZE],
         after[AJ_HASH_SIZE];
    aj_tape *loaded = bytes ? aj_tape_load_bytes(NULL, bytes, length, NULL, &error) : NULL;
    assert_succeeds(loaded, error);
    aj_tape_hash(tape, before);
    aj_tape_hash(loaded, after);
    assert_string_equal(before, after);
    aj_string_free(bytes);
    aj_tape_free(tape);
    return loaded;
}

/* The first output and its two derivatives by the first input, `a`, in every way to compile it. */
static void assert_derivatives(const char *script, double value, double delta, double gamma) {
    aj_compile_options ways[] = {on_backend("scalar"), on_backend("bytecode"),
                                 on_backend("bytecode"), on_backend("batched")};
    ways[1].mode = AJ_REVERSE;
    ways[2].mode = AJ_TANGENT;
    ways[3].no_hoist = true;
    for (size_t w = 0; w < AJ_COUNT(ways); w++) {
        aj_risk *risk =
            risk_of(w % 2 ? saved_and_loaded(tape_of(script)) : tape_of(script), ways[w]);
        const aj_result *result = aj_risk_result(risk, AJ_BASE);
        assert_close(aj_result_value_at(result, 0).value, value, 1e-12, 1e-15);
        assert_close(aj_result_greek_at(result, 0, 0).value, delta, 1e-11, 1e-15);
        assert_close(aj_risk_gamma(risk, AJ_BASE, 0, 0, 0).value, gamma, 1e-9, 1e-15);
        assert_null(aj_risk_warning(risk, 0));
        aj_risk_free(risk);
    }
}

TEST(a_root_has_the_derivatives_of_its_formula) {
    static const char *const cube_roots[] = {
        "input a = 8\nsolve x = 1 { match x^3 == a }\noutput y = x",
        "input a = 8\nsolve x = [1, 1] { match [x[0] * x[1], x[0]^2] == [a, x[1]] }\noutput y = "
        "x[0]",
        "input a = 8\nsolve x = 1 { cube = x^3\nmatch cube == a }\noutput y = cube / x^2",
        "input a = 8\nsolve x = {p: 1, q: 1} { match x^3 == {q: 1, p: a} }\noutput y = x[\"p\"]",
        "op root(c) { solve x = 1 { match x^3 == c }\nreturn x }\ninput a = 8\noutput y = root(a)",
        "input a = 8\nsolve x = 1 { solve u = 1 { match u / x == x }\nmatch u * x == a }\noutput y "
        "= x",
        "input a = 8\nsolve x = 100 { match log(x) == log(a) / 3 }\noutput y = x",
        "input a = 8\nsolve x = 50 { require x > 0\nmatch atan(abs(x)^3) == atan(a) }\noutput y = "
        "x"};
    for (size_t i = 0; i < AJ_COUNT(cube_roots); i++)
        assert_derivatives(cube_roots[i], 2, 1.0 / 12, -1.0 / 144);
}

/* With residuals x - a and x^2 - 1/2, a is 2 x^3. At a = 2 they are -1 and 1/2, far from 0. Each
 * `same` is x by another route, whose third derivative the gamma needs. */
TEST(an_imperfect_fit_has_the_derivatives_of_its_minimum) {
    static const char *const routes[] = {
        "same = x",
        "same = implied_vol(black(100, 90, x, 1), 100, 90, 1)",
        "same = norm_quantile(norm_cdf(x))",
        "solve same = 1 { match exp(same) == exp(x) }",
        "same = interp(x, [-3, -2, 0, 0.5, 2, 3], [-3, -2, 0, 0.5, 2, 3] * x) / x",
        "same = interp(a, [-3, -2, 0, 0.5, 2.5, 3], [-3, -2, 0, 0.5, 2.5, 3] * x) / a"};
    for (size_t i = 0; i < AJ_COUNT(routes); i++) {
        char script[512];
        aj_format(script, sizeof script,
                  "input a = 2\nsolve x = 0.8 { %s\nmatch same == a\nmatch same^2 == 0.5 }\n"
                  "output y = x",
                  routes[i]);
        assert_derivatives(script, 1, 1.0 / 6, -1.0 / 18);
    }
}

/* The inner fit gives u = (x / 2)^(1/3), so the outer one is the fit above, with x = 2 u^3. */
TEST(a_fit_inside_a_fit) {
    assert_derivatives("input a = 2\nsolve x = 1.5 {\n"
                       "solve u = 0.8 { match u == x\nmatch u^2 == 0.5 }\n"
                       "match u == a\nmatch u^2 == 0.5 }\noutput y = u",
                       1, 1.0 / 6, -1.0 / 18);
}

TEST(a_solution_may_be_zero) {
    assert_derivatives("input a = 0\nsolve x = 1 { match sin(x) + x^2 / 4 == a }\noutput y = x", 0,
                       1, -0.5);
    assert_derivatives("input a = 0\nsolve x = [1, 0] { match x[0] + x[1] == 0.3\n"
                       "match 3 * x[1] + 7 * x[0] == 0.9 + a }\noutput y = x[0]",
                       0, 0.25, 0);
}

TEST(a_solve_is_needed_only_on_its_branch) {
    assert_derivatives("input a = -4\nr = a\nif a > 0 { solve r = 1 { match r^2 == a } }\n"
                       "output y = r",
                       -4, 1, 0);
    assert_derivatives("input a = 4\nr = a\nif a > 0 { solve r = 1 { match r^2 == a } }\n"
                       "output y = r",
                       2, 0.25, -1.0 / 32);
}

TEST(the_block_has_its_effects_once) {
    PRINTS({"n = 0\nsolve x = 1 { n += 1\nmatch x == 3\nprint(n, x) }", "1 3"},
           {"solve = 1\nmatch = [2]\nmatch[0] += solve\nprint(match)", "[3]"},
           {"solve x = [[1, 1], [1, 1]] { for i in 0..9 { if i == 2 { break }\n"
            "match x[i] == [i, 5] } }\nprint(x)",
            "[[0, 5], [1, 5]]"});
}

TEST(what_cannot_be_a_solve_is_refused) {
    REFUSE({"solve x = [1, 2] { match x[0] == 1 }", ":1:", "1 match for 2 unknowns"},
           {"solve x = 1 {\nmatch x == normal() }", ":2:", "cannot make a draw"},
           {"z = normal()\nsolve x = 1 { match x == z }", ":2:", "cannot depend on a draw"},
           {"solve x = normal() { match x == 1 }", ":1:", "depend on a draw"},
           {"if normal() > 0 { solve x = 1 { match x == 1 } }", ":1:", "a condition on a draw"},
           {"match 1 == 2", ":1:", "only inside a 'solve'"},
           {"solve x = 1 { match x > 2 }", ":1:", "model == quote"},
           {"solve x = 1 { match x = 2 }", ":1:", "model == quote"},
           {"solve x = 1 { if x > 0 {\nmatch x == 2 } }", ":2:", "under a condition"},
           {"solve x = 1 { output y = x }", ":1:", "inside a solve"},
           {"for i in 0..2 { solve x = 1 { break } }", ":1:", "cannot leave a solve"},
           {"op f(c) { solve x = 1 { return x } }", ":1:", "cannot leave a solve"},
           {"solve x = 2027-01-01 { match x == 1 }", ":1:", "a guess"},
           {"solve x = fill(1001, 0) { match x == 1 }", ":1:", "limit of 1000"},
           {"solve x = 1 { match where(x == 1, 1, x) == 1 }", ":1:", "has a slope"});
}

static void assert_unsolved(const char *block, const char *cause) {
    char script[256];
    aj_format(script, sizeof script, "input a = -1\n%s\noutput y = x", block);
    aj_error error;
    assert_null(run_once(record_script(script, NULL), &error));
    assert_int_equal(error.status, AJ_INVALID);
    assert_mentions(error.message, "case.adj:2: no solution was found for 'x'");
    assert_mentions(error.message, cause);
}

TEST(no_solution_is_an_error_that_says_why) {
    assert_unsolved("solve x = 1 { match x^2 == a }", "the worst residual is 1,");
    assert_unsolved("solve x = 1e15 { match x^2 == a }", "residual");
    assert_unsolved("solve x = 1 { match sqrt(x) == a }", "sqrt(-");
    assert_unsolved("solve x = 1 { match 1 / x == 0 * a }", "residual");
    assert_unsolved("solve x = 1 { match x + where(x > 0, 2, -2) == a }", "residual");
    assert_unsolved("solve x = -1 { match log(x) == a }", "at the guess, case.adj:2: log(-1)");
    assert_unsolved("solve x = 1 { require x > 0, \"a vol\"\nmatch x == a }", "a vol");
    assert_unsolved("solve x = 1 { require x > 0\nmatch [x, x] == a }",
                    "short of a smooth minimum");
    assert_unsolved("solve x = 0 { match [x^2, x^2] == [1, -a] }", "short of a smooth minimum");
    assert_unsolved("solve x = 1 { solve u = 1 { match u^2 == a * x }\nmatch u == 1 }", "for 'u'");
}

/* Each search starts on the saddle, where the Hessian's diagonal is 0, or is 0 once eliminated. */
TEST(a_saddle_with_no_negative_pivot_is_no_minimum) {
    static const char *const saddles[] = {
        "solve x = [0, 0] { match x[0] * x[1] == [a, -2, -3] }",
        "solve x = [0, 0] { match x[0] * (1 - exp(-x[1] * [1, 2, 3])) == [-a, 1.8, 2.4] }",
        "solve x = [0, 0, 0] { match [sum(x), sum(x), x[1] * x[2], x[1] * x[2]] == [0, 0, a, a] }"};
    for (size_t i = 0; i < AJ_COUNT(saddles); i++)
        assert_unsolved(saddles[i], "short of a smooth minimum");
}

static void assert_fragile(const char *block, const char *cause, bool has_greeks) {
    char script[256];
    aj_format(script, sizeof script, "input a = 1\n%s\noutput y = x[0]\noutput calm = 2 * a",
              block);
    aj_error error;
    aj_result *result = run_once(record_script(script, NULL), &error);
    assert_succeeds(result, error);
    const aj_warning *warning = aj_result_warning(result, 0);
    assert_non_null(warning);
    assert_string_equal(warning->kind, "unreliable");
    assert_mentions(warning->message, cause);
    assert_int_equal(warning->output_count, 1);
    assert_int_equal(isfinite(aj_result_greek(result, "y", "a").value) != 0, has_greeks);
    assert_close(aj_result_greek(result, "calm", "a").value, 2, 0, 0);
    aj_result_free(result);
}

TEST(a_singular_solve_has_no_greeks_and_an_ill_conditioned_one_warns) {
    assert_fragile("solve x = [0, 0] { match [1, 2] * sum(x) == [a, 2 * a] }", "singular", false);
    assert_fragile("solve x = [1] { match x^2 == a - 1 }", "singular", false);
    assert_fragile("solve x = [3] { match x^2 - 2 * x + 2 == a }", "singular", false);
    assert_fragile("solve x = [3] { match (x - 2)^3 == a - 1 }", "singular", false);
    assert_fragile("solve x = [1, 3] { match x[0] * x[1] == [a, 2, 4] }", "singular", false);
    assert_fragile("solve x = [1, 3, 2] { match sum(x) == [a, 2, 4, 5] }", "singular", false);
    assert_fragile("solve x = [1, 3] { match x[0] == [a, 2, 4] }", "singular", false);
    assert_fragile("solve x = [0, 0] { match sum(x) == a\nmatch sum(x) + 1e-10 * x[1] == 1 }",
                   "ill-conditioned", true);
    assert_fragile("solve x = [1] { match 1 + 1e-12 * x == a + 2e-12 }", "ill-conditioned", true);
}

TEST(units_do_not_make_a_solve_ill_conditioned) {
    assert_derivatives(
        "input a = 3\nsolve x = [1, 1e-9] { match 1e12 * (x[0] + 1e9 * x[1]) == 1e12 * a\n"
        "match x[0] - 1e9 * x[1] == 1 }\noutput y = x[0]",
        2, 0.5, 0);
}

static void fit_line(aj_tape *tape, const aj_value *x, size_t count, void *data) {
    assert_int_equal(count, 2);
    const aj_value *ys = data;
    for (int i = 0; i < 3; i++)
        aj_solve_match(tape, aj_add(x[0], aj_mul(x[1], i)), ys[i]);
}

/* The line through (0, 0), (1, 3) and (2, 0) is flat at 1. */
TEST(a_fit_from_c_reports_its_residuals) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value ys[] = {aj_number(0), aj_input(tape, "a", 3), aj_number(0)};
    aj_value line[] = {aj_number(0), aj_number(0)};
    aj_solve(tape, "line", line, 2, fit_line, ys);
    aj_output(tape, "y", line[0]);
    aj_error error;
    aj_result *result = run_once(tape, &error);
    assert_succeeds(result, error);
    const aj_solve_report *report = aj_result_solve(result, 0);
    assert_string_equal(report->name, "line");
    assert_int_equal(report->residual_count, 3);
    assert_close(report->residuals[0], 1, 1e-14, 0);
    assert_close(report->worst_residual, -2, 1e-14, 0);
    assert_close(report->solution[1], 0, 0, 1e-15);
    assert_close(aj_result_greek(result, "y", "a").value, 1.0 / 3, 1e-14, 0);
    assert_null(aj_result_solve(result, 1));
    aj_result_free(result);
}

TEST(a_value_from_the_residuals_has_none_outside_them) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value x = aj_number(1);
    aj_solve_begin(tape, "x", &x, 1);
    aj_value square = aj_mul(x, x);
    aj_solve_match(tape, square, 4);
    aj_solve_end(tape, &x, 1);
    aj_output(tape, "y", square);
    aj_error error;
    assert_null(run_once(tape, &error));
    assert_mentions(error.message, "computed again from its solution");
}

/* The vol is sqrt(a), so the digital's Greek by `a` is its vega over twice the vol. */
TEST(greeks_reach_the_quotes_through_jumps_and_stages) {
    static const char SCRIPT[] =
        "input a = 0.04\nsolve vol = 1 { match vol^2 == a }\n"
        "s = 100 * exp(vol * normal() - vol^2 / 2)\n"
        "output digital = where(s > 100, 1, 0)\n"
        "solve k = 1 { match k^2 == expected(log(s / 100) + vol^2 / 2)^2 + a }\n"
        "output again = k";
    aj_kernel *kernel = compile_tape(tape_of(SCRIPT), on_backend("bytecode"));
    aj_result *result = run_kernel(kernel, aj_run_defaults());
    aj_estimate greek = aj_result_greek(result, "digital", "a");
    assert_close(greek.value, -exp(-0.005) / sqrt(2 * M_PI) / 2 / 0.4, 0, 4 * greek.error);
    assert_true(greek.error < 0.01);
    assert_close(aj_result_greek(result, "again", "a").value, 2.5, 1e-4, 0);
    assert_string_equal(aj_result_solve(result, 1)->name, "k");
    aj_result_free(result);
    aj_kernel_free(kernel);
}

TEST(the_check_bumps_through_a_fit) {
    aj_check *check = check_script("input a = 2\nsolve x = 0.8 { match [x, x^2] == [a, 0.5] }\n"
                                   "output y = exp(x * normal() / 4)",
                                   NULL, 20000, 0);
    assert_int_equal(aj_check_about(check)->verdict, AJ_CHECK_PASSED);
    assert_int_equal(aj_check_about(check)->passed_greeks, 1);
    aj_check_free(check);
}

/* The equation has three roots near a = 0, and there are more rungs than solutions kept. */
TEST(each_scenario_is_solved_from_the_guess) {
    aj_kernel *kernel =
        compile_tape(tape_of("input a = 0\nsolve x = 1.5 { match x^3 - 3 * x == a }\n"
                             "output y = x"),
                     on_backend("bytecode"));
    aj_risk_options request = aj_risk_defaults();
    request.ladder = &(aj_ladder){"a", 18, -1.5, 200};
    aj_error error;
    aj_risk *risk = aj_risk_run(kernel, &request, &error);
    assert_succeeds(risk, error);
    assert_close(aj_result_value_at(aj_risk_result(risk, 0), 0).value, 3, 1e-15, 0);
    for (size_t s = 200; s-- > 0;) {
        const aj_result *rung = aj_risk_result(risk, s);
        aj_run_options run = aj_run_defaults();
        run.inputs = &(aj_binding){"a", aj_result_about(rung)->inputs[0]};
        run.input_count = 1;
        aj_result *alone = run_kernel(kernel, run);
        assert_close(aj_result_solve(rung, 0)->solution[0], aj_result_value_at(alone, 0).value, 0,
                     0);
        aj_result_free(alone);
    }
    aj_risk_free(risk);
    aj_kernel_free(kernel);
}

TEST(a_stored_tape_keeps_its_solves) {
    aj_error error;
    aj_tape *tape = aj_tape_load(SOURCE_DIR "/tests/engine/solve.tape", NULL, &error);
    assert_succeeds(tape, error);
    aj_risk *risk = risk_of(tape, on_backend("bytecode"));
    assert_close(aj_result_greek_at(aj_risk_result(risk, AJ_BASE), 0, 0).value, 1.0 / 6, 1e-12, 0);
    assert_close(aj_risk_gamma(risk, AJ_BASE, 0, 0, 0).value, -1.0 / 18, 1e-10, 0);
    aj_risk_free(risk);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_root_has_the_derivatives_of_its_formula),
        cmocka_unit_test(an_imperfect_fit_has_the_derivatives_of_its_minimum),
        cmocka_unit_test(a_fit_inside_a_fit),
        cmocka_unit_test(a_solution_may_be_zero),
        cmocka_unit_test(a_solve_is_needed_only_on_its_branch),
        cmocka_unit_test(the_block_has_its_effects_once),
        cmocka_unit_test(what_cannot_be_a_solve_is_refused),
        cmocka_unit_test(no_solution_is_an_error_that_says_why),
        cmocka_unit_test(a_saddle_with_no_negative_pivot_is_no_minimum),
        cmocka_unit_test(a_singular_solve_has_no_greeks_and_an_ill_conditioned_one_warns),
        cmocka_unit_test(units_do_not_make_a_solve_ill_conditioned),
        cmocka_unit_test(a_fit_from_c_reports_its_residuals),
        cmocka_unit_test(a_value_from_the_residuals_has_none_outside_them),
        cmocka_unit_test(greeks_reach_the_quotes_through_jumps_and_stages),
        cmocka_unit_test(the_check_bumps_through_a_fit),
        cmocka_unit_test(each_scenario_is_solved_from_the_guess),
        cmocka_unit_test(a_stored_tape_keeps_its_solves)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
