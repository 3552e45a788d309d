/* The values across paths, against closed forms and against the run's own paths. */
#include "base/text.h"
#include "risk/run/kernel.h"
#include "risk/run/rows.h"
#include "tests/support/scripts.h"

static aj_kernel *compiled(const char *script) {
    aj_compile_options options = aj_compile_defaults();
    options.backend = "bytecode";
    return compile_tape(record_script(script, NULL), options);
}

static aj_run_options on_paths(uint64_t paths, uint64_t seed) {
    aj_run_options options = aj_run_defaults();
    options.paths = paths;
    options.seed = seed;
    return options;
}

static aj_result *result_of(const char *script, aj_run_options options) {
    aj_kernel *kernel = compiled(script);
    aj_result *result = run_kernel(kernel, options);
    aj_kernel_free(kernel);
    return result;
}

static void assert_near(aj_estimate got, double want, double largest_error) {
    assert_close(got.value, want, 1e-9, 4 * got.error + 1e-12);
    assert_that(got.error <= largest_error);
}

/* The output y and its Greek by a, from 200,000 paths. */
static void assert_figures(const char *script, double value, double greek, double largest_error) {
    aj_result *result = result_of(script, on_paths(200000, 1));
    assert_near(aj_result_value(result, "y"), value, largest_error);
    assert_near(aj_result_greek(result, "y", "a"), greek, largest_error);
    aj_result_free(result);
}

/* ---- Quantiles ---- */

static bool keep_column(void *context, size_t thread, const aj_rows *rows) {
    (void)thread;
    memcpy((double *)context + rows->first, rows->columns[0], rows->count * sizeof(double));
    return true;
}

static void assert_order_statistics(const char *x, uint64_t paths, aj_sampler sampler) {
    static const double probabilities[] = {0.001, 0.3, 0.5, 0.975};
    char script[256];
    aj_run_options options = on_paths(paths, paths);
    options.sampler = sampler;
    aj_format(script, sizeof script, "output y = %s", x);
    aj_kernel *plain = compiled(script);
    double *sorted = calloc(paths, sizeof *sorted);
    assert_that(aj_job_rows(plain, &(aj_job){options, sorted, .scenarios = 1}, paths, keep_column,
                            sorted, NULL));
    qsort(sorted, paths, sizeof *sorted, aj_ascending);
    aj_format(script, sizeof script, "output y = quantile(%s, [0.001, 0.3, 0.5, 0.975])", x);
    aj_result *result = result_of(script, options);
    for (size_t q = 0; q < AJ_COUNT(probabilities); q++)
        assert_exactly(aj_result_value_at(result, q).value,
                       sorted[(size_t)ceil(probabilities[q] * (double)paths - 1e-6) - 1]);
    aj_result_free(result);
    aj_kernel_free(plain);
    free(sorted);
}

TEST(a_quantile_is_one_of_the_runs_own_values) {
    static const char *const laws[] = {"normal()", "max(normal(), 0)",
                                       "min(max(normal(), -0.5), 1.9)", "poisson(1.5, uniform())"};
    static const uint64_t sizes[] = {2, 10, 1000, 30000};
    for (size_t law = 0; law < AJ_COUNT(laws); law++)
        for (size_t size = 0; size < AJ_COUNT(sizes); size++)
            assert_order_statistics(laws[law], sizes[size], (aj_sampler)((law + size) % 3));
    assert_order_statistics("max(normal(), -0.01)", 1500000, AJ_PHILOX); /* too many to keep */
}

#define A "input a = 2\n"

TEST(the_greeks_of_a_quantile) {
    assert_figures(A "output y = quantile(uniform(), a / 4)", 0.5, 0.25, 0.005);
    assert_figures(A "output y = quantile(a * normal() + normal(), 0.8413447460685429)", sqrt(5),
                   2 / sqrt(5), 0.01);
    assert_figures(A "output y = quantile(min(3 * normal(), a), 0.9)", 2, 1, 1e-9);
    assert_figures(A "output y = quantile(a * max(normal(), 0), 0.3)", 0, 0, 1e-9);
    /* Below 1 the law is (a / 4) x, since the other paths jump away. */
    assert_figures(A "output y = quantile(uniform() + where(uniform() < a / 4, 0, 5), 0.25)", 0.5,
                   -0.25, 0.02);
    assert_figures(A "output y = shortfall(a * where(uniform() < 0.05, 1, 0), 0.9)", 1, 0.5, 0.02);
}

/* 2.326348 is the normal quantile at 0.99. Each break lies inside the window that the run would
 * otherwise take, which reaches 0.0015 each way in probability. */
TEST(an_atom_or_a_gap_beside_a_quantile_stays_out_of_its_greek) {
    assert_figures(A "output y = quantile(max(normal() - a - 0.29, 0), 0.99)", 0.036348, -1, 0.06);
    assert_figures(A "output y = quantile(min(normal(), a + 0.37), 0.99)", 2.326348, 0, 0.06);
    assert_figures(A "x = a + normal()\noutput y = quantile(x + where(x > 4.29, 10, 0), 0.99)",
                   14.326348, 1, 0.06);
    /* A tenth of the paths that default are below it, and -1.281552 is the quantile at that. */
    assert_figures(A "output y = quantile(a * normal() + where(uniform() < 1 / 90, 30, 0), 0.99)",
                   30 - 2 * 1.281552, -1.281552, 0.4);
}

TEST(a_quantiles_greek_holds_at_any_level_and_in_any_unit) {
    static const char *const scripts[] = {
        A "output y = quantile(1e6 + a + normal(), 0.99)",
        A "output y = 1e35 * quantile(1e-35 * (a + normal()), 0.99)",
        A "output y = quantile(1e10 + a + normal(), 0.99)",
        A "output y = 10 * quantile(min(normal() + 5, a + 1) * 0.1 - 0.3, 0.9)"};
    for (size_t i = 0; i < 2 * AJ_COUNT(scripts); i++) {
        aj_compile_options options = aj_compile_defaults();
        options.backend = "simd";
        options.precision = i % 2 ? AJ_FP32 : AJ_FP64;
        aj_tape *tape = record_script(scripts[i / 2], NULL);
        aj_kernel *kernel = aj_compile(tape, &options, NULL);
        aj_result *result = aj_run(kernel, NULL, NULL);
        assert_close(aj_result_greek(result, "y", "a").value, 1, 1e-6, 0);
        aj_result_free(result);
        aj_kernel_free(kernel);
        aj_tape_free(tape);
    }
}

/* ---- Means and fits ---- */

TEST(greeks_go_back_through_each_stage) {
    assert_figures(A "x = a * normal()\nv = expected(x^2)\noutput y = expected((x^2 - v)^2) / v", 8,
                   8, 0.1);
    assert_figures(A "output y = expected(where(normal() < a - 2, 1, 0))^2", 0.25,
                   1 / sqrt(2 * M_PI), 0.01);
    assert_figures(A "output y = where(normal() < expected(a * uniform()) - 1, 1, 0)", 0.5,
                   0.5 / sqrt(2 * M_PI), 0.01);
    assert_figures(
        A "x = normal()\noutput y = quantile(regress(a * x + normal(), [x]), 0.8413447460685)", 2,
        1, 0.02);
    assert_figures(A "x = normal()\nw = x + normal()\ninner = regress(a * w + normal(), [w])\n"
                     "output y = regress(inner, [x])^2",
                   4, 4, 0.1);
}

TEST(states_may_repeat_or_never_vary) {
    static const char *const states[] = {"x",         "[x, x]",         "[x, 2 * x + 1]",
                                         "[1, a, x]", "[x, 0 * x + 5]", "[[x, 1e9 * x], [x, x]]",
                                         "[1e9 + x]", "[1e-9 * x]"};
    for (size_t i = 0; i < AJ_COUNT(states); i++) {
        char script[256];
        aj_format(script, sizeof script,
                  A "x = normal()\noutput y = regress(a * x + normal(), %s)^2", states[i]);
        assert_figures(script, 4, 4, 0.05);
    }
    assert_figures(A "output y = regress(a + normal(), [])^2", 4, 4, 0.05);
    assert_figures(A "x = normal()\noutput y = regress_on(a * x^2, [1, 3, 0, x - x])^2", 4, 4, 0.1);
}

TEST(a_fit_under_a_condition_is_over_the_paths_that_meet_it) {
    assert_figures(A "x = normal()\nv = 0\nif x > 0 { v = regress_on(a * x, [1]) }\noutput y = v",
                   2 / sqrt(2 * M_PI), 1 / sqrt(2 * M_PI), 0.01);
    REFUSE({"if normal() > 0 { x = expected(normal()) }", ":1:23:", "over all the paths"},
           {"x = quantile(normal(), uniform())", ":1:5:", "cannot depend on a draw"},
           {"x = shortfall(1, 1)", ":1:5:", "between 0 and 1"},
           {"x = control(normal(), normal(), normal())", ":1:5:", "cannot depend on a draw"},
           {"x = regress(normal(), normals(101))", ":1:5:", "limit of 100"},
           {"x = regress_on(normal(), [])", ":1:5:", "from 1 function"},
           {"x = exercise(normal(), normal(), [1Y])", ":1:5:", "must be a number"});
}

TEST(what_depends_on_no_draw_is_its_own_mean) {
    aj_tape *tape = record_script(
        A "output y = expected(a) + quantile(a, 0.1) + regress(a, [normal()]) + exercise(1, a, [])",
        NULL);
    assert_that(!tape->is_staged);
    assert_exactly(figure_of(tape, NULL), 8);
}

TEST(a_choice_between_two_dates_is_the_better_mean) {
    /* The payoffs are x and a - 2 + noise, so the holder gets max(x, 0). */
    assert_figures(A "x = normal()\noutput y = exercise(x, a - 2 + normal(), [x])",
                   1 / sqrt(2 * M_PI), 0.5, 0.03);
}

static bool warns(const char *script, uint64_t paths, uint64_t training_paths, const char *cause) {
    aj_run_options options = on_paths(paths, 1);
    options.training_paths = training_paths;
    aj_result *result = result_of(script, options);
    bool found = false;
    for (size_t w = 0; aj_result_warning(result, w); w++)
        found |= strstr(aj_result_warning(result, w)->message, cause) != NULL &&
                 strcmp(aj_result_warning(result, w)->kind, "unreliable") == 0;
    aj_result_free(result);
    return found;
}

TEST(too_few_paths_warn) {
    const char *tail = "output y = quantile(normal(), 0.999)";
    const char *fit = "x = normal()\noutput y = exercise(x, normal(), [x])";
    assert_that(warns(tail, 10000, 0, "beyond the quantile") && !warns(tail, 40000, 0, ""));
    assert_that(warns(fit, 1000, 500, "training paths") && !warns(fit, 1000, 0, ""));
}

TEST(a_quantile_warns_at_the_edge_of_an_atom_and_a_shortfall_need_not) {
    assert_that(warns("output y = quantile(max(normal(), 0), 0.5)", 10000, 0, "edge of an atom"));
    assert_that(warns("x = normal()\noutput y = quantile(x + where(x > 0, 1, 0), 0.5)", 10000, 0,
                      "edge of an atom or a gap"));
    assert_that(!warns("output y = quantile(max(normal(), 0), [0.47, 0.53])", 10000, 0, ""));
    assert_that(!warns("output y = shortfall(max(normal(), 0), 0.5)", 10000, 0, ""));
}

TEST(a_payoff_that_reads_a_later_choice_warns) {
#define TWO_RIGHTS                                                                                 \
    "x = normal()\nw = normal()\nlast = max(normal(), 0)\n"                                        \
    "one = exercise(w, last, [w])\ntwo = max(w, 0) + last\n"
    assert_that(warns(TWO_RIGHTS "output y = exercise(x + one, two, [x])", 1000, 0, "not known"));
    assert_that(!warns(TWO_RIGHTS "output y = one + exercise(x, two - one, [x])", 1000, 0, ""));
    assert_that(!warns(TWO_RIGHTS "output y = exercise(x + regress(one, [x]), two, [x])", 1000, 0,
                       "not known"));
}

/* ---- Errors ---- */

/* The largest of 20 normals has a standard deviation of 0.525 (Tippett, 1925). */
TEST(a_quantile_that_is_the_last_path_has_that_paths_error) {
    aj_result *result = result_of("output y = quantile(normal(), 0.99)", on_paths(20, 1));
    assert_close(aj_result_value_at(result, 0).error, 0.525, 0.3, 0);
    aj_result_free(result);
}

static void assert_covers(const char *script, const char *input, double truth, aj_sampler sampler) {
    enum { SEEDS = 200 };
    aj_kernel *kernel = compiled(script);
    int covered = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        aj_run_options options = on_paths(8192, seed);
        options.sampler = sampler;
        options.threads = 1;
        aj_result *result = aj_run(kernel, &options, NULL);
        aj_estimate e = input ? aj_result_greek(result, "y", input) : aj_result_value(result, "y");
        covered += fabs(e.value - truth) <= 1.96 * e.error;
        aj_result_free(result);
    }
    print_message("%.1f%% of the intervals cover %g\n", 100.0 * covered / SEEDS, truth);
    assert_in_range(covered, SEEDS * 90 / 100, SEEDS * 99 / 100);
    aj_kernel_free(kernel);
}

/* In one dimension the points have far less noise than the window has bias. */
TEST(the_error_of_a_sobol_greek_includes_the_windows_bias) {
    aj_run_options options = on_paths(1 << 18, 1);
    options.sampler = AJ_SOBOL;
    aj_result *result = result_of(A "output y = quantile(a * normal(), 0.99)", options);
    assert_near(aj_result_greek(result, "y", "a"), 2.3263478740408408, 0.002);
    aj_result_free(result);
}

TEST(intervals_cover_the_truth) {
#ifdef __SANITIZE_ADDRESS__
    skip(); /* its runs reach no code that the other tests do not */
#endif
    const char *var =
        "input vol = 0.2\noutput y = quantile(100 * exp(vol * normal() - vol^2 / 2), 0.975)";
    const char *ratio = "x = max(normal(), 0)\noutput y = expected(x^2) / expected(x)";
    const char *exposure = "input strike = 100\n"
                           "now = black_scholes_step(100, 0, 0.2, 0, 0.5, normal())\n"
                           "later = black_scholes_step(now, 0.03, 0.2, 0, 0.5, normal())\n"
                           "output y = max(regress(later - strike, [now]), 0)";
    double z = 1.959963984540054, level = 100 * exp(0.2 * z - 0.02);
    assert_covers(var, NULL, level, AJ_PHILOX);
    assert_covers(var, "vol", level * (z - 0.2), AJ_ANTITHETIC);
    assert_covers(var, NULL, level, AJ_SOBOL);
    assert_covers(ratio, NULL, sqrt(M_PI / 2), AJ_PHILOX);
    assert_covers(ratio, NULL, sqrt(M_PI / 2), AJ_SOBOL);
    assert_covers(exposure, "strike", -0.5 * erfc(-(0.015 - 0.01) / sqrt(0.02) / M_SQRT2),
                  AJ_PHILOX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quantile_is_one_of_the_runs_own_values),
        cmocka_unit_test(the_greeks_of_a_quantile),
        cmocka_unit_test(an_atom_or_a_gap_beside_a_quantile_stays_out_of_its_greek),
        cmocka_unit_test(a_quantiles_greek_holds_at_any_level_and_in_any_unit),
        cmocka_unit_test(greeks_go_back_through_each_stage),
        cmocka_unit_test(states_may_repeat_or_never_vary),
        cmocka_unit_test(a_fit_under_a_condition_is_over_the_paths_that_meet_it),
        cmocka_unit_test(what_depends_on_no_draw_is_its_own_mean),
        cmocka_unit_test(a_choice_between_two_dates_is_the_better_mean),
        cmocka_unit_test(too_few_paths_warn),
        cmocka_unit_test(a_quantile_warns_at_the_edge_of_an_atom_and_a_shortfall_need_not),
        cmocka_unit_test(a_payoff_that_reads_a_later_choice_warns),
        cmocka_unit_test(a_quantile_that_is_the_last_path_has_that_paths_error),
        cmocka_unit_test(the_error_of_a_sobol_greek_includes_the_windows_bias),
        cmocka_unit_test(intervals_cover_the_truth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
