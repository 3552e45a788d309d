/* Greeks across jumps, against closed forms and quadrature. No test pins a jump term's bits. */
#include "base/text.h"
#include "risk/run/kernel.h"
#include "tests/support/scripts.h"

#include <stdio.h>

enum { PATHS = 100000, SIGMAS = 4 };
static const double RATE = 0.05, VOL = 0.2;

#define MARKET "input spot = 100\ninput vol = 0.2\nconst rate = 0.05\n"
#define AT_EXPIRY MARKET "s = spot * exp(rate - vol^2 / 2 + vol * normal())\n"
#define SHIFTED "input k = 0.3\nz = normal()\n"

static const char DIGITAL[] =
    AT_EXPIRY "input barrier = 110\noutput y = exp(-rate) * where(s > barrier, 1, 0)";

static const char BARRIER[] =
    MARKET "s = spot\n"
           "alive = 1\n"
           "for i in 0..12 {\n"
           "    s = black_scholes_step(s, rate, vol, 0, 1 / 12, normal())\n"
           "    alive = alive * where(s < 130, 1, 0)\n"
           "}\n"
           "output y = exp(-rate) * alive * max(s - 100, 0)";

static const char AUTOCALLABLE[] =
    MARKET "s = spot\n"
           "alive = 1\n"
           "owed = 0\n"
           "pv = 0\n"
           "for i in 1..13 {\n"
           "    s = black_scholes_step(s, rate, vol, 0, 1 / 4, normal())\n"
           "    worth = alive * exp(-rate * i / 4)\n"
           "    pv = pv + worth * where(s >= 80, owed + 2, 0)\n"
           "    owed = where(s >= 80, 0, owed + 2)\n"
           "    if i < 12 {\n"
           "        pv = pv + worth * where(s >= 105, 100, 0)\n"
           "        alive = where(s >= 105, 0, alive)\n"
           "    } else {\n"
           "        pv = pv + worth * where(s < 80, s, 100)\n"
           "    }\n"
           "}\n"
           "output y = pv";

/* By Gauss-Legendre backward induction, as in tests/acceptance/jumps.toml. */
static const double BARRIER_DELTA = 0.08402886, AUTOCALLABLE_DELTA = 0.2218744;

/* ---- Closed forms ---- */

static double pdf(double x) { return exp(-x * x / 2) / sqrt(2 * M_PI); }
static double cdf(double x) { return erfc(-x / sqrt(2)) / 2; }

static double d2(double strike) { return (log(100 / strike) + RATE - VOL * VOL / 2) / VOL; }
static double digital_delta(double strike) { return exp(-RATE) * pdf(d2(strike)) / (100 * VOL); }

/* By the midpoint rule. */
static double integral(double (*f)(double), double from, double to) {
    enum { STEPS = 20000 };
    double step = (to - from) / STEPS, sum = 0;
    for (int i = 0; i < STEPS; i++)
        sum += f(from + (i + 0.5) * step);
    return sum * step;
}

/* ---- Running ---- */

static aj_compile_options on(const char *backend, aj_jump_mode jumps) {
    aj_compile_options options = aj_compile_defaults();
    options.backend = backend;
    options.jumps = jumps;
    return options;
}

static aj_kernel *compile(const char *script) {
    return compile_tape(record_script(script, NULL), on("bytecode", AJ_JUMPS_AUTO));
}

static aj_kernel *compile_pathwise(const char *script) {
    return compile_tape(record_script(script, NULL), on("bytecode", AJ_JUMPS_OFF));
}

static aj_run_options with_paths(uint64_t paths) {
    aj_run_options options = aj_run_defaults();
    options.paths = paths;
    options.threads = 1;
    return options;
}

/* Frees the kernel. */
static aj_result *price(aj_kernel *kernel) {
    aj_result *result = run_kernel(kernel, with_paths(PATHS));
    aj_kernel_free(kernel);
    return result;
}

static aj_risk *run_risk(const aj_kernel *kernel, aj_risk_options options, uint64_t paths) {
    aj_run_options base = with_paths(paths);
    options.run = &base;
    aj_error error;
    aj_risk *risk = aj_risk_run(kernel, &options, &error);
    assert_succeeds(risk, error);
    return risk;
}

/* So that noise cannot hide a missing term, the error must be under 5% of the figure. */
#define assert_near(estimate, exact)                                                               \
    do {                                                                                           \
        aj_estimate got = (estimate);                                                              \
        assert_close(got.value, exact, 0, SIGMAS *got.error);                                      \
        assert_close(got.error, 0, 0, 0.05 * fabs(exact));                                         \
    } while (0)

/* The Greek of "y", with no warning. Frees the kernel. */
static aj_estimate greek_from(aj_kernel *kernel, const char *input) {
    const aj_warning *warning = aj_kernel_warning(kernel, 0);
    aj_result *result = price(kernel);
    if (warning || (warning = aj_result_warning(result, 0)))
        fail_here("%s", warning->message);
    aj_estimate greek = aj_result_greek(result, "y", input);
    aj_result_free(result);
    return greek;
}

static aj_estimate greek(const char *script, const char *input) {
    return greek_from(compile(script), input);
}

static void assert_same_estimate(aj_estimate a, aj_estimate b) {
    assert_memory_equal(&a, &b, sizeof a);
}

static void assert_same_bits(const aj_result *a, const aj_result *b) {
    assert_same_estimate(aj_result_value_at(a, 0), aj_result_value_at(b, 0));
    for (size_t i = 0; i < aj_tape_inputs(aj_result_about(a)->kernel->tape); i++)
        assert_same_estimate(aj_result_greek_at(a, 0, i), aj_result_greek_at(b, 0, i));
    assert_int_equal(aj_result_about(a)->arcs, aj_result_about(b)->arcs);
}

/* ---- Errors ---- */

static void assert_covers(const char *name, const char *script, double delta) {
    enum { SEEDS = 200 };
    aj_kernel *kernel = compile(script);
    aj_run_options options = with_paths(16384);
    int covered = 0;
    for (options.seed = 1; options.seed <= SEEDS; options.seed++) {
        aj_result *result = run_kernel(kernel, options);
        aj_estimate got = aj_result_greek(result, "y", "spot");
        covered += fabs(got.value - delta) <= 1.96 * got.error;
        aj_result_free(result);
    }
    aj_kernel_free(kernel);
    printf("95%% intervals cover the delta of the %s %.1f%% of the time\n", name,
           100.0 * covered / SEEDS);
    assert_in_range(covered, SEEDS * 90 / 100, SEEDS * 99 / 100);
}

TEST(intervals_cover_the_true_delta) {
#ifdef __SANITIZE_ADDRESS__
    skip(); /* 600 runs take half a minute there, and reach no code that the other tests do not */
#endif
    assert_covers("digital", DIGITAL, digital_delta(110));
    assert_covers("monthly barrier", BARRIER, BARRIER_DELTA);
    assert_covers("autocallable", AUTOCALLABLE, AUTOCALLABLE_DELTA);
}

TEST(only_a_far_digital_is_unreliable) {
    aj_kernel *kernel = compile(DIGITAL);
    aj_run_options options = with_paths(PATHS);
    aj_result *near = run_kernel(kernel, options);
    assert_null(aj_result_warning(near, 0));
    options.inputs = &(aj_binding){"barrier", 250};
    options.input_count = 1;
    aj_result *far = run_kernel(kernel, options);
    const aj_warning *warning = aj_result_warning(far, 0);
    assert_mentions(warning->message, "arcs met a jump");
    assert_string_equal(warning->kind, "unreliable");
    assert_that(warning->output_count == 1 && warning->input_count == 3);
    aj_result_free(near);
    aj_result_free(far);
    aj_kernel_free(kernel);
}

/* ---- What the pass leaves alone ---- */

TEST(a_payoff_with_no_jump_has_no_arcs) {
    static const char *const scripts[] = {
        AT_EXPIRY "output y = max(s - 100, 0)",
        AT_EXPIRY "output y = piecewise(s > 100, s - 100, 0)",
        AT_EXPIRY "output y = step(s - 100, 2)",
        AT_EXPIRY "output y = where(spot > 90, s, 0)",
        AT_EXPIRY "output y = where(normal() > 0, s, 0)",
    };
    for (size_t i = 0; i < AJ_COUNT(scripts); i++) {
        aj_result *with = price(compile(scripts[i]));
        aj_result *without = price(compile_pathwise(scripts[i]));
        assert_int_equal(aj_result_about(with)->arcs, 0);
        assert_same_bits(with, without);
        aj_result_free(with);
        aj_result_free(without);
    }
}

TEST(arcs_do_not_touch_the_price) {
    aj_result *with = price(compile(AUTOCALLABLE));
    aj_result *without = price(compile_pathwise(AUTOCALLABLE));
    assert_that(aj_result_about(with)->arcs > 0 && aj_result_about(without)->arcs == 0);
    assert_same_estimate(aj_result_value(with, "y"), aj_result_value(without, "y"));
    aj_result_free(with);
    aj_result_free(without);
}

static void assert_jump_is_missed(const char *script) {
    aj_kernel *kernel = compile(script);
    assert_int_equal(aj_kernel_about(kernel)->warning_count, 1);
    assert_string_equal(aj_kernel_warning(kernel, 0)->kind, "jump");
    aj_kernel_free(kernel);
}

TEST(a_jump_that_cannot_be_accounted_for_warns) {
    assert_jump_is_missed("op hard(x) = where(x > 0, 1, 0)\nderivative hard(x) = 0\n" SHIFTED
                          "output y = hard(z - k)");
    assert_jump_is_missed(SHIFTED "output y = (z - k) / abs(z - k)");
}

/* ---- Ways to run ---- */

TEST(every_sampler) {
    aj_kernel *kernel = compile(BARRIER);
    aj_run_options options = with_paths(1 << 18);
    for (options.sampler = AJ_PHILOX; options.sampler <= AJ_SOBOL; options.sampler++) {
        aj_result *result = run_kernel(kernel, options);
        aj_estimate delta = aj_result_greek(result, "y", "spot");
        assert_close(delta.value, BARRIER_DELTA, 0, SIGMAS * delta.error);
        assert_close(delta.error, 0, 0, 0.01); /* the pathwise delta is off by 0.3 */
        aj_result_free(result);
    }
    aj_kernel_free(kernel);
}

TEST(fp32_on_simd) {
    if (!aj_backend_probe("simd", 0).available)
        skip();
    aj_compile_options options = on("simd", AJ_JUMPS_AUTO);
    options.precision = AJ_FP32;
    aj_kernel *digital = compile_tape(record_script(DIGITAL, NULL), options);
    assert_int_equal(aj_kernel_about(digital)->precision, AJ_FP32);
    assert_near(greek_from(digital, "spot"), digital_delta(110));
    aj_tape *defaults = record_script("input p = 0.3\noutput y = where(uniform() < p, 1, 0)", NULL);
    assert_near(greek_from(compile_tape(defaults, options), "p"), 1.0);
}

TEST(a_scenario_is_a_plain_run) {
    aj_kernel *kernel = compile(AUTOCALLABLE);
    aj_risk_options ladder = aj_risk_defaults();
    ladder.ladder = &(aj_ladder){"spot", 90, 110, 3};
    aj_risk *risk = run_risk(kernel, ladder, 20001);
    for (size_t s = 0; s < 3; s++) {
        aj_run_options options = with_paths(20001);
        options.inputs = &(aj_binding){"spot", 90 + 10 * (double)s};
        options.input_count = 1;
        aj_result *plain = run_kernel(kernel, options);
        assert_same_bits(aj_risk_result(risk, s), plain);
        aj_result_free(plain);
    }
    aj_risk_free(risk);
    aj_kernel_free(kernel);
}

static aj_part part_of(const aj_kernel *kernel, aj_run_options options, uint64_t first,
                       uint64_t end) {
    aj_error error;
    aj_part part = {0};
    part.bytes = aj_run_part(kernel, &options, first, end, &part.length, &error);
    assert_succeeds(part.bytes, error);
    return part;
}

/* `kernel` does the first third of the job, and `other` the rest. */
static aj_result *run_in_parts(const aj_kernel *kernel, const aj_kernel *other,
                               aj_run_options options, aj_error *error) {
    uint64_t cut = aj_count_chunks(kernel, &options, error) / 3;
    aj_part parts[] = {part_of(other, options, cut, aj_count_chunks(other, &options, error)),
                       part_of(kernel, options, 0, cut)};
    aj_result *merged = aj_merge_parts(kernel, &options, parts, 2, error);
    aj_string_free((char *)parts[0].bytes);
    aj_string_free((char *)parts[1].bytes);
    return merged;
}

static void assert_any_split_agrees(const aj_kernel *kernel, aj_run_options options) {
    aj_error error;
    aj_result *whole = run_kernel(kernel, options);
    options.threads = 3;
    aj_result *threaded = run_kernel(kernel, options);
    aj_result *merged = run_in_parts(kernel, kernel, options, &error);
    assert_succeeds(merged, error);
    assert_same_bits(whole, threaded);
    assert_same_bits(whole, merged);
    aj_result_free(whole);
    aj_result_free(threaded);
    aj_result_free(merged);
}

TEST(threads_and_parts_give_the_same_bits) {
    static const uint64_t paths[] = {7, 131, 40001};
    aj_kernel *kernel = compile(BARRIER);
    for (size_t p = 0; p < AJ_COUNT(paths); p++) {
        aj_run_options options = with_paths(paths[p]);
        for (options.sampler = AJ_PHILOX; options.sampler <= AJ_SOBOL; options.sampler++)
            assert_any_split_agrees(kernel, options);
    }
    aj_kernel_free(kernel);
}

TEST(a_pathwise_part_is_refused) {
    aj_kernel *with = compile(DIGITAL), *without = compile_pathwise(DIGITAL);
    aj_error error;
    assert_null(run_in_parts(with, without, with_paths(4096), &error));
    assert_int_equal(error.status, AJ_INVALID);
    assert_mentions(error.message, "jumps");
    aj_kernel_free(with);
    aj_kernel_free(without);
}

/* The file is DIGITAL, as a release that knew nothing of arcs saved it. */
TEST(a_version_1_tape) {
    aj_error error;
    aj_tape *tape = aj_tape_load(SOURCE_DIR "/tests/risk/digital_version1.tape", NULL, &error);
    assert_succeeds(tape, error);
    aj_kernel *kernel = compile_tape(tape, on("bytecode", AJ_JUMPS_AUTO));
    assert_near(greek_from(kernel, "spot"), digital_delta(110));
}

/* ---- Kinds of condition ---- */

static double arctangent_slope(double z) { return pdf(z) / (1 + (z - 0.3) * (z - 0.3)); }

TEST(jumps_inside_standard_ops) {
    double turn = -2 * M_PI * pdf(0.3) + integral(arctangent_slope, -8, 8);
    assert_near(greek(SHIFTED "output y = atan2(z - k, -1)", "k"), turn);
    assert_near(greek(SHIFTED "output y = sign(z - k)", "k"), -2 * pdf(0.3));
    /* The mean of n^2 is m + m^2. */
    assert_near(greek("input m = 0.7\noutput y = poisson(m, uniform())^2", "m"), 1 + 2 * 0.7);
}

TEST(a_condition_on_a_count_has_no_boundary_of_its_own) {
    static const char both[] = SHIFTED "n = where(z > k, 1, 0) + where(normal() > k, 1, 0)\n"
                                       "output y = where(n > 1.5, 1, 0)";
    assert_near(greek(both, "k"), -2 * pdf(0.3) * cdf(-0.3));
}

TEST(a_condition_nested_in_another) {
    static const char script[] = AT_EXPIRY "input k = 110\n"
                                           "gain = where(s > k, s - k, 0)\n"
                                           "output y = exp(-rate) * where(gain > 0, 1, 0)";
    assert_near(greek(script, "spot"), digital_delta(110));
}

/* It holds for 0 < z < a / k, and no input moves the crossing at the pole. */
TEST(a_condition_with_a_pole) {
    static const char script[] =
        "input a = 1\ninput k = 2\noutput y = where(a / normal() > k, 1, 0)";
    assert_near(greek(script, "a"), pdf(0.5) / 2);
    assert_near(greek(script, "k"), -pdf(0.5) / 4);
}

TEST(a_condition_of_any_scale) {
    assert_near(greek(SHIFTED "output y = where(1e170 * (z - k) > 0, 1, 0)", "k"), -pdf(0.3));
    assert_near(greek(SHIFTED "output y = where(1e-170 * (z - k) > 0, 1, 0)", "k"), -pdf(0.3));
}

TEST(a_clamped_condition_is_right_or_unreliable) {
    assert_near(greek(SHIFTED "output y = where(step(z - k, 1e-3) > 0.5, 1, 0)", "k"), -pdf(0.3));
    aj_result *result = price(compile(SHIFTED "output y = where(step(z - k, 1e-6) > 0.5, 1, 0)"));
    assert_int_equal(aj_result_about(result)->warning_count, 1);
    assert_non_null(strstr(aj_result_warning(result, 0)->message, "is flat"));
    aj_result_free(result);
}

/* With z = k + u^2, the slope of the mean of sqrt(z - k) is minus the integral of this. */
static double root_slope(double u) { return pdf(0.3 + u * u); }

TEST(a_branch_that_is_nan_across_its_boundary) {
    static const char script[] = SHIFTED "v = z - k\noutput y = where(v > 0, 1 + sqrt(v), 0)";
    assert_near(greek(script, "k"), -pdf(0.3) - integral(root_slope, 0, 4));
}

TEST(a_condition_that_is_nan_where_unread) {
    static const char script[] = SHIFTED "output y = where(z > 0, where(log(z) > k, 1, 0), 0)";
    assert_near(greek(script, "k"), -pdf(exp(0.3)) * exp(0.3));
}

/* The chance of staying above 90 on the second of two half-years, from the log spot x. */
static double second_step(double x) {
    double vol = 0.3 - 0.15 * (fmin(exp(x), 120) - 80) / 40;
    return cdf((x - log(90) - vol * vol / 4) / (vol * sqrt(0.5)));
}

/* At 100 the vol is 0.225, and falls by 0.00375 for each unit of spot. */
static double slope_of_first_step(double x) {
    double vol = 0.225, vol_slope = -0.00375, deviation = vol * sqrt(0.5);
    double z = (x - log(100) + vol * vol / 4) / deviation;
    double mean_slope = 1.0 / 100 - vol * vol_slope / 2;
    double score = z * mean_slope / deviation + (z * z - 1) * vol_slope / vol;
    return score * pdf(z) / deviation * second_step(x);
}

TEST(a_barrier_under_local_vol) {
    static const char script[] = "input spot = 100\n"
                                 "s = spot\n"
                                 "alive = 1\n"
                                 "for i in 0..2 {\n"
                                 "    vol = interp(s, [80, 120], [0.3, 0.15])\n"
                                 "    s = s * exp(vol * sqrt(0.5) * normal() - vol^2 / 4)\n"
                                 "    alive = where(s > 90, alive, 0)\n"
                                 "}\n"
                                 "output y = alive";
    assert_near(greek(script, "spot"), integral(slope_of_first_step, log(90), log(400)));
}

/* ---- Books ---- */

static double strike_of(int trade, int trades) { return 85 + 40.0 * trade / trades; }

static aj_kernel *book_of_digitals(int trades, bool has_total) {
    aj_text script = {0};
    aj_text_add(&script, AT_EXPIRY);
    for (int t = 0; t < trades; t++)
        aj_text_printf(&script, "y%d = exp(-rate) * where(s > %g, 1, 0)\noutput trade%d = y%d\n", t,
                       strike_of(t, trades), t, t);
    for (int t = 0; has_total && t < trades; t++)
        aj_text_printf(&script, t ? " + y%d" : "output total = y%d", t);
    aj_kernel *kernel = compile(script.data);
    aj_text_free(&script);
    return kernel;
}

static double error_alone(double strike) {
    char script[256];
    aj_format(script, sizeof script, AT_EXPIRY "output y = exp(-rate) * where(s > %g, 1, 0)",
              strike);
    return greek(script, "spot").error;
}

static void assert_trades_are_as_precise_as_alone(bool has_total) {
    enum { TRADES = 8 };
    aj_result *book = price(book_of_digitals(TRADES, has_total));
    double total = 0;
    for (int t = 0; t < TRADES; t++) {
        double strike = strike_of(t, TRADES);
        aj_estimate delta = aj_result_greek_at(book, (size_t)t, 0);
        assert_near(delta, digital_delta(strike));
        assert_close(delta.error, 0, 0, 1.5 * error_alone(strike));
        total += digital_delta(strike);
    }
    if (has_total)
        assert_near(aj_result_greek(book, "total", "spot"), total);
    aj_result_free(book);
}

TEST(a_trade_in_a_book_is_as_precise_as_on_its_own) {
    assert_trades_are_as_precise_as_alone(false);
    assert_trades_are_as_precise_as_alone(true);
}

static double arc_nodes(int trades, bool has_total) {
    aj_kernel *kernel = book_of_digitals(trades, has_total);
    assert_that(kernel->arcs != NULL);
    size_t nodes = aj_tape_nodes(kernel->arcs->tape);
    aj_kernel_free(kernel);
    return (double)nodes;
}

TEST(the_tape_of_a_books_arcs_grows_linearly) {
    assert_close(arc_nodes(64, false), 0, 0, 1.1 * 4 * arc_nodes(16, false));
    assert_close(arc_nodes(64, true), 0, 0, 1.1 * 4 * arc_nodes(16, true));
}

TEST(independent_trades_in_one_output) {
    static const char sum[] = "input k = fill(16, 0.3)\n"
                              "total = 0\n"
                              "for i in 0..16 { total = total + where(normal() > k[i], 1, 0) }\n"
                              "output y = total";
    double alone = greek(SHIFTED "output y = where(z > k, 1, 0)", "k").error;
    aj_result *result = price(compile(sum));
    for (size_t i = 0; i < 16; i++) {
        assert_near(aj_result_greek_at(result, 0, i), -pdf(0.3));
        assert_close(aj_result_greek_at(result, 0, i).error, 0, 0, 1.5 * alone);
    }
    aj_result_free(result);
}

/* ---- Gammas ---- */

TEST(gammas_include_the_jump) {
    enum { K, NOTIONAL };
    aj_kernel *kernel = compile("input k = 1\ninput notional = 3\n"
                                "output y = notional^2 * where(normal() > k, 1, 0)");
    aj_risk_options options = aj_risk_defaults();
    options.gammas = (const char *[]){"k", "notional"};
    options.gamma_count = 2;
    aj_risk *risk = run_risk(kernel, options, 1000000);
    aj_estimate gamma = aj_risk_gamma(risk, AJ_BASE, 0, K, K);
    assert_close(gamma.value, 9 * pdf(1), 0, SIGMAS * gamma.error);
    assert_close(gamma.error, 0, 0, 0.15 * 9 * pdf(1));
    assert_near(aj_risk_gamma(risk, AJ_BASE, 0, K, NOTIONAL), -6 * pdf(1));
    assert_near(aj_risk_gamma(risk, AJ_BASE, 0, NOTIONAL, K), -6 * pdf(1));
    assert_near(aj_risk_gamma(risk, AJ_BASE, 0, NOTIONAL, NOTIONAL), 2 * cdf(-1));
    assert_string_equal(aj_risk_gamma_method(risk, 0, NOTIONAL), "bump");
    aj_risk_free(risk);
    aj_kernel_free(kernel);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_cover_the_true_delta),
        cmocka_unit_test(only_a_far_digital_is_unreliable),
        cmocka_unit_test(a_payoff_with_no_jump_has_no_arcs),
        cmocka_unit_test(arcs_do_not_touch_the_price),
        cmocka_unit_test(a_jump_that_cannot_be_accounted_for_warns),
        cmocka_unit_test(every_sampler),
        cmocka_unit_test(fp32_on_simd),
        cmocka_unit_test(a_scenario_is_a_plain_run),
        cmocka_unit_test(threads_and_parts_give_the_same_bits),
        cmocka_unit_test(a_pathwise_part_is_refused),
        cmocka_unit_test(a_version_1_tape),
        cmocka_unit_test(jumps_inside_standard_ops),
        cmocka_unit_test(a_condition_on_a_count_has_no_boundary_of_its_own),
        cmocka_unit_test(a_condition_nested_in_another),
        cmocka_unit_test(a_condition_with_a_pole),
        cmocka_unit_test(a_condition_of_any_scale),
        cmocka_unit_test(a_clamped_condition_is_right_or_unreliable),
        cmocka_unit_test(a_branch_that_is_nan_across_its_boundary),
        cmocka_unit_test(a_condition_that_is_nan_where_unread),
        cmocka_unit_test(a_barrier_under_local_vol),
        cmocka_unit_test(a_trade_in_a_book_is_as_precise_as_on_its_own),
        cmocka_unit_test(the_tape_of_a_books_arcs_grows_linearly),
        cmocka_unit_test(independent_trades_in_one_output),
        cmocka_unit_test(gammas_include_the_jump),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
