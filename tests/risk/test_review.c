/* The warnings of a finished run: each fault is named, and ordinary payoffs are left alone. */
#include "base/text.h"
#include "tests/support/scripts.h"

#define MONEYNESS "input spot = 100\ninput other = 1\nx = spot * exp(0.2 * normal() - 0.02) - 100\n"
#define AT_ZERO "input spot = 0\ninput other = 1\n"

static aj_kernel *compile_in(const char *script, const char *backend, aj_precision precision) {
    aj_compile_options options = aj_compile_defaults();
    options.backend = backend;
    options.precision = precision;
    return compile_tape(record_script(script, NULL), options);
}

static aj_kernel *compile(const char *script) { return compile_in(script, "bytecode", AJ_FP64); }

static aj_run_options with_paths(uint64_t paths) {
    aj_run_options options = aj_run_defaults();
    options.paths = paths;
    options.threads = 1;
    return options;
}

/* The output `y` is the formula, and `calm` is an ordinary one beside it. */
static aj_result *run_formula(const char *prelude, const char *formula, aj_run_options options) {
    char script[512];
    aj_format(script, sizeof script, "%soutput y = other * (%s)\noutput calm = other * spot",
              prelude, formula);
    aj_kernel *kernel = compile(script);
    aj_result *result = run_kernel(kernel, options);
    aj_kernel_free(kernel);
    return result;
}

static const aj_warning *warning_that_says(const aj_result *result, const char *words) {
    const aj_warning *warning;
    for (size_t i = 0; (warning = aj_result_warning(result, i)); i++)
        if (strstr(warning->message, words))
            break;
    return warning;
}

static void assert_warns_of_spot(const char *prelude, const char *formula, const char *kind,
                                 const char *words) {
    aj_result *result = run_formula(prelude, formula, with_paths(4096));
    const aj_warning *warning = warning_that_says(result, words);
    if (!warning)
        fail_here("%s does not warn", formula);
    assert_string_equal(warning->kind, kind);
    assert_that(warning->output_count == 1 && warning->outputs[0] == 0);
    assert_that(warning->input_count >= 1 && warning->inputs[0] == 0);
    assert_that(warning->line >= 3);
    aj_result_free(result);
}

static void assert_quiet(const char *prelude, const char *formula, aj_run_options options) {
    aj_result *result = run_formula(prelude, formula, options);
    if (aj_result_warning(result, 0))
        fail_here("%s: %s", formula, aj_result_warning(result, 0)->message);
    aj_result_free(result);
}

/* ---- Jumps and steep rises ---- */

TEST(a_jump_in_arithmetic_warns_however_it_is_spelt) {
    static const char *const formulas[] = {"max(x, 0) / x",
                                           "abs(x) / x",
                                           "2 * x / abs(3 * x)",
                                           "x / sqrt(x * x + 1e-300)",
                                           "max(x, 0) * (x + 5) / x",
                                           "max(x, 0) / max(x, 1e-300)",
                                           "atan(1 / x)",
                                           "min(max(x * 1e15, 0), 1)",
                                           "piecewise(x > 0, 1, 0)",
                                           "max(x, 0) + max(x - 35, 0) / (x - 35)",
                                           "where(x > 10, 1, 0) + min(x, 0) / x"};
    for (size_t i = 0; i < AJ_COUNT(formulas); i++)
        assert_warns_of_spot(MONEYNESS, formulas[i], "jump", "without a hard condition");
}

TEST(a_rise_that_few_paths_fall_on_is_unreliable) {
    static const char *const formulas[] = {"step(x, 0.001)", "max(x, 0) + 0.5 * step(x - 20, 1e-4)",
                                           "(max(x + 1e-6, 0) - max(x - 1e-6, 0)) / 2e-6",
                                           "1 / (1 + exp(min(-1e6 * x, 50)))",
                                           "interp(x, [0, 1e-6], [0, 1])"};
    for (size_t i = 0; i < AJ_COUNT(formulas); i++)
        assert_warns_of_spot(MONEYNESS, formulas[i], "unreliable", "so steeply");
}

TEST(what_cannot_jump_is_quiet) {
    static const char *const formulas[] = {"max(x, 0)",
                                           "step(x, 2)",
                                           "ramp(x, 1e-9)",
                                           "x * x / abs(x)",
                                           "x / x",
                                           "(exp(x / 50) - 1) / x",
                                           "sin(100 * x)",
                                           "piecewise(x > 0, x, 0)",
                                           "where(x > 0, 1, 0)",
                                           "x + 1e8 - 1e8 - x",
                                           "interp(x, [-10, 0, 10], [0, 5, 1])"};
    for (size_t i = 0; i < AJ_COUNT(formulas); i++)
        assert_quiet(MONEYNESS, formulas[i], with_paths(4096));
    assert_quiet(AT_ZERO, "step(normal(), 1e-9)", with_paths(4096)); /* no input moves it */
}

/* ---- Ties ---- */

TEST(an_input_on_its_own_guard_warns) {
    static const char *const formulas[] = {"where(abs(spot) > 0, (1 - exp(-10 * spot)) / spot, 10)",
                                           "where(spot >= 0, 1, 0)", "where(spot > 0, spot, 0)",
                                           "piecewise(spot > 0, expm1(spot) / spot, 1)",
                                           "piecewise(abs(spot) > 0, spot * normal(), 0)"};
    for (size_t i = 0; i < AJ_COUNT(formulas); i++)
        assert_warns_of_spot(AT_ZERO, formulas[i], "jump", "exactly on its boundary");
}

TEST(a_tie_that_leaves_the_greeks_right_is_quiet) {
    static const char *const formulas[] = {
        "where(spot > 0, spot * spot, 0)", "piecewise(spot > 0, spot, 0)", "max(spot, 0)",
        "where(spot > 1, where(spot > 0, 1, 0), 3)", "where(spot > 0.001, 1, 0)"};
    for (size_t i = 0; i < AJ_COUNT(formulas); i++)
        assert_quiet(AT_ZERO, formulas[i], with_paths(1));
}

/* ---- Few paths, or none ---- */

TEST(a_value_that_no_path_reached_is_unreliable) {
    aj_result *far = run_formula(MONEYNESS, "max(x - 200, 0)", with_paths(4096));
    assert_exactly(aj_result_value(far, "y").error, 0);
    assert_non_null(warning_that_says(far, "every path gave the same value"));
    aj_result_free(far);
    assert_quiet(MONEYNESS, "max(-x - 100, 0)", with_paths(4096)); /* a put struck at 0 */
    aj_run_options paired = with_paths(4096);
    paired.sampler = AJ_ANTITHETIC;
    assert_quiet(AT_ZERO, "normal()", paired);
}

static int count_warnings(const char *script, const char *words, aj_run_options options,
                          int seeds) {
    aj_kernel *kernel = compile(script);
    int count = 0;
    for (int seed = 0; seed < seeds; seed++) {
        options.seed = (uint64_t)seed;
        aj_result *result = run_kernel(kernel, options);
        count += warning_that_says(result, words) != NULL;
        aj_result_free(result);
    }
    aj_kernel_free(kernel);
    return count;
}

TEST(heavy_tails_are_unreliable_with_their_cure) {
    static const char sabr[] =
        "input forward = 0.02\n"
        "s = [forward, 0.02]\n"
        "for i in 0..40 { s = sabr_step(s[0], s[1], 0, 0.4, -0.2, 0.25, normal(), normal()) }\n"
        "output y = max(s[0] - 0.02, 0)";
    static const char euler[] = "input v0 = 0.01\n"
                                "s = [log(100), v0]\n"
                                "for i in 0..100 {\n"
                                "    s = heston_step(s[0], s[1], 0, 0.2, 0.02, 0.5, -0.75, 0.05,\n"
                                "                    normal(), normal())\n"
                                "}\n"
                                "output y = max(exp(s[0]) - 100, 0)";
    static const char lognormal[] = "input vol = 5\noutput y = exp(vol * normal() - vol^2 / 2)";
    assert_in_range(count_warnings(sabr, "SABR", with_paths(4096), 10), 8, 10);
    assert_in_range(count_warnings(euler, "heston_qe_step", with_paths(4096), 10), 8, 10);
    assert_in_range(count_warnings(lognormal, "the values of y", with_paths(4096), 10), 8, 10);
}

/* The last of these path counts ends in a batch of one path. */
TEST(a_call_raises_no_false_alarm) {
    static const uint64_t paths[] = {1000, 4096, 16385};
    for (aj_sampler sampler = AJ_PHILOX; sampler <= AJ_SOBOL; sampler++)
        for (size_t p = 0; p < AJ_COUNT(paths); p++) {
            aj_run_options options = with_paths(paths[p]);
            options.sampler = sampler;
            assert_int_equal(
                count_warnings(MONEYNESS "output y = other * max(x, 0)", "", options, 50), 0);
        }
}

/* ---- fp32 ---- */

static bool warns_in_fp32(const char *script) {
    aj_kernel *kernel = compile_in(script, "simd", AJ_FP32);
    aj_result *result = run_kernel(kernel, with_paths(4096));
    bool warns = warning_that_says(result, "Ask for fp64") != NULL;
    aj_result_free(result);
    aj_kernel_free(kernel);
    return warns;
}

TEST(fp32_warns_only_where_it_has_lost_a_figure) {
    assert_true(warns_in_fp32(MONEYNESS "output y = max(x / 100 + 1e8 * other - 1e8, 0)"));
    assert_false(warns_in_fp32(MONEYNESS "output y = other * max(x, 0)\n"
                                         "output hard = where(x > 0, 1, 0)"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jump_in_arithmetic_warns_however_it_is_spelt),
        cmocka_unit_test(a_rise_that_few_paths_fall_on_is_unreliable),
        cmocka_unit_test(what_cannot_jump_is_quiet),
        cmocka_unit_test(an_input_on_its_own_guard_warns),
        cmocka_unit_test(a_tie_that_leaves_the_greeks_right_is_quiet),
        cmocka_unit_test(a_value_that_no_path_reached_is_unreliable),
        cmocka_unit_test(heavy_tails_are_unreliable_with_their_cure),
        cmocka_unit_test(a_call_raises_no_false_alarm),
        cmocka_unit_test(fp32_warns_only_where_it_has_lost_a_figure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
