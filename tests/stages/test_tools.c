/* Staged tapes in the other tools: gammas, scenarios, the explain, printing and saved tapes. */
#include "tests/support/payoffs.h"
#include "tests/support/scripts.h"

#define TWO_DATES                                                                                  \
    "input spot = 100\ninput vol = 0.2\ninput strike = 100\n"                                      \
    "now = black_scholes_step(spot, 0, vol, 0, 0.5, normal())\n"                                   \
    "later = black_scholes_step(now, 0, vol, 0, 0.5, normal())\n"
#define LIVE                                                                                       \
    TWO_DATES "output square = expected(later)^2\noutput var = quantile(later, 0.9)\n"             \
              "output exposure = max(regress(later - strike, [now]), 0)\n"
#define EVERY_KIND                                                                                 \
    LIVE "output put = exercise(strike - now, max(strike - later, 0), [now])\n"                    \
         "output call = control(max(later - strike, 0), later, spot)\n"
enum { SPOT, VOL, STRIKE, INPUTS };
enum { SQUARE, VAR, EXPOSURE, PUT, CONTROLLED, OUTPUTS };

static const double Z_90 = 1.2815515655446004; /* the normal quantile at 0.9 */

static double var_at(double spot, double vol) { return spot * exp(vol * Z_90 - vol * vol / 2); }

static aj_run_options on_paths(uint64_t paths, uint64_t training_paths) {
    aj_run_options run = aj_run_defaults();
    run.paths = paths;
    run.training_paths = training_paths;
    run.threads = 1;
    return run;
}

static aj_kernel *compiled(const char *script, aj_compile_options options) {
    return compile_tape(tape_of(script), options);
}

/* It is within 4 errors, and its error is small enough for that to mean something. */
#define assert_estimates(estimate, want, most_error)                                               \
    do {                                                                                           \
        aj_estimate got = (estimate);                                                              \
        assert_close(got.value, want, 0, 4 * got.error);                                           \
        assert_close(got.error, 0, 0, most_error);                                                 \
    } while (0)

static void assert_same_figures(const aj_result *a, const aj_result *b, double of_error) {
    for (size_t o = 0; o < OUTPUTS; o++)
        for (size_t i = 0; i <= INPUTS; i++) {
            aj_estimate x = i < INPUTS ? aj_result_greek_at(a, o, i) : aj_result_value_at(a, o);
            aj_estimate y = i < INPUTS ? aj_result_greek_at(b, o, i) : aj_result_value_at(b, o);
            assert_that(isfinite(x.value) && isfinite(x.error));
            assert_close(x.value, y.value, 0, of_error * y.error);
            assert_close(x.error, y.error, of_error, 0);
        }
}

/* ---- Gammas ---- */

static aj_risk *gammas_of(aj_kernel *kernel, const char *by, aj_run_options run) {
    aj_risk_options options = {sizeof options, &run, &by, .gamma_count = 1};
    aj_error error;
    aj_risk *risk = aj_risk_run(kernel, &options, &error);
    assert_succeeds(risk, error);
    return risk;
}

/* Along each path the first is linear in the spot, and the exposure does not read the strike. */
TEST(gammas_go_through_means_quantiles_and_regressions) {
    aj_kernel *kernel = compiled(LIVE, on_backend("bytecode"));
    aj_risk *spot = gammas_of(kernel, "spot", on_paths(40000, 0));
    aj_risk *vol = gammas_of(kernel, "vol", on_paths(40000, 0));
    aj_risk *strike = gammas_of(kernel, "strike", on_paths(40000, 0));
    double half_way = black_scholes(100, 0.2 * sqrt(0.5)).gamma;
    assert_estimates(aj_risk_gamma(spot, AJ_BASE, SQUARE, SPOT, SPOT), 2, 0.01);
    assert_estimates(aj_risk_gamma(spot, AJ_BASE, EXPOSURE, SPOT, SPOT), half_way, 0.002);
    assert_estimates(aj_risk_gamma(strike, AJ_BASE, EXPOSURE, STRIKE, STRIKE), half_way, 0.002);
    assert_estimates(aj_risk_gamma(vol, AJ_BASE, VAR, VOL, SPOT), var_at(1, 0.2) * (Z_90 - 0.2),
                     0.02);
    assert_estimates(aj_risk_gamma(vol, AJ_BASE, VAR, VOL, VOL),
                     var_at(100, 0.2) * (pow(Z_90 - 0.2, 2) - 1), 4);
    assert_string_equal(aj_risk_gamma_method(spot, SQUARE, SPOT), "bump");
    assert_that(aj_risk_gamma_is_zero(strike, SQUARE, STRIKE, SPOT));
    aj_risk_free(spot);
    aj_risk_free(vol);
    aj_risk_free(strike);
    aj_kernel_free(kernel);
}

/* Of a put at 40 with a rate of 6% and a vol of 20%, by a binomial tree that starts 2 steps early.
 */
static double lattice_gamma(double spot, int dates) {
    enum { STEPS = 2000 };
    static double value[STEPS + 3];
    double up = exp(0.2 / sqrt(STEPS)), growth = exp(0.06 / STEPS);
    double p = (growth - 1 / up) / (up - 1 / up);
    memset(value, 0, sizeof value);
    for (int step = STEPS; step >= 0; step--)
        for (int j = 0; j <= step + 2; j++) {
            if (step < STEPS)
                value[j] = (p * value[j + 1] + (1 - p) * value[j]) / growth;
            if (step && step % (STEPS / dates) == 0)
                value[j] = fmax(value[j], 40 - spot * pow(up, 2 * j - step - 2));
        }
    double low = spot / (up * up), high = spot * up * up;
    return 2 * ((value[2] - value[1]) / (high - spot) - (value[1] - value[0]) / (spot - low)) /
           (high - low);
}

/* The European put's is 0.055. */
TEST(a_bermudan_has_the_gamma_of_a_lattice) {
    static const char script[] =
        "input spot = 36\ns = fill(5, spot)\n"
        "for i in 0..4 { s[i + 1] = black_scholes_step(s[i], 0.06, 0.2, 0, 0.25, normal()) }\n"
        "value = max(40 - s[4], 0)\n"
        "for k in 1..4 { value = exercise(40 - s[4 - k], exp(-0.015) * value, [s[4 - k]]) }\n"
        "output y = exp(-0.015) * value\n";
    aj_kernel *kernel = compiled(script, on_backend("bytecode"));
    aj_risk *risk = gammas_of(kernel, "spot", on_paths(1000000, 0));
    assert_estimates(aj_risk_gamma(risk, AJ_BASE, 0, 0, 0), lattice_gamma(36, 4), 0.004);
    aj_risk_free(risk);
    aj_kernel_free(kernel);
}

/* ---- Scenarios and the explain ---- */

TEST(a_scenario_is_a_plain_run_on_its_inputs) {
    aj_kernel *kernel = compiled(EVERY_KIND, on_backend("bytecode"));
    aj_run_options run = on_paths(20000, 0);
    aj_risk_options options = {sizeof options, &run, .ladder = &(aj_ladder){"vol", 0.1, 0.3, 2}};
    aj_error error;
    aj_risk *risk = aj_risk_run(kernel, &options, &error);
    assert_succeeds(risk, error);
    run.inputs = &(aj_binding){"vol", 0.3};
    run.input_count = 1;
    aj_result *alone = run_kernel(kernel, run);
    assert_same_figures(aj_risk_result(risk, 1), alone, 0);
    assert_estimates(aj_risk_change(risk, 1, VAR), var_at(100, 0.3) - var_at(100, 0.2), 0.3);
    aj_result_free(alone);
    aj_risk_free(risk);
    aj_kernel_free(kernel);
}

TEST(a_requirement_on_a_mean_names_the_scenario_that_breaks_it) {
    aj_kernel *kernel = compiled("input a = 2\nx = expected(a + normal())\n"
                                 "require x > 0, \"the mean must be positive\"\noutput y = x\n",
                                 on_backend("bytecode"));
    aj_run_options run = on_paths(1000, 0);
    aj_risk_options options = {sizeof options, &run, .ladder = &(aj_ladder){"a", 3, -1, 3}};
    aj_error error;
    assert_null(aj_risk_run(kernel, &options, &error));
    assert_string_equal(error.message,
                        "in scenario 2 (a = -1): t.adj:3: the mean must be positive");
    aj_kernel_free(kernel);
}

static void assert_refused_with(const char *script, const char *message) {
    aj_kernel *kernel = compiled(script, on_backend("bytecode"));
    aj_run_options run = on_paths(1000, 1000);
    aj_error error;
    assert_null(aj_run(kernel, &run, &error));
    assert_int_equal(error.status, AJ_INVALID);
    assert_mentions(error.message, message);
    aj_kernel_free(kernel);
}

#define NEGATIVE_MEAN "input a = -2\nz = normal()\nm = expected(a + z)\n"
#define ITS_ROOT "require m > 0, \"too low\"\nx = sqrt(m)\n"

TEST(a_requirement_on_a_mean_is_told_in_place_of_a_later_stages_nan) {
    assert_refused_with(NEGATIVE_MEAN ITS_ROOT "output y = expected(x * z)", "t.adj:4: too low");
    assert_refused_with(NEGATIVE_MEAN ITS_ROOT "output y = regress(x * z, z)", "t.adj:4: too low");
    assert_refused_with(NEGATIVE_MEAN "solve x = 1 { match x^2 == m }\n"
                                      "output y = quantile(x * z, 0.9)",
                        "t.adj:4: no solution was found for 'x'");
}

TEST(a_requirement_on_a_mean_that_was_never_found_is_not_blamed) {
    aj_kernel *kernel = compiled(NEGATIVE_MEAN "y = expected(sqrt(m) * z)\nrequire y > 1\n"
                                               "output w = y",
                                 on_backend("bytecode"));
    aj_run_options run = on_paths(1000, 0);
    aj_error error;
    assert_null(aj_run(kernel, &run, &error));
    assert_int_equal(error.status, AJ_NOT_FINITE);
    aj_kernel_free(kernel);
}

/* The quantile is linear in the spot, so the spot's part is its move times the mean slope. */
TEST(an_explain_adds_up) {
    aj_tape *tape = tape_of(EVERY_KIND);
    aj_compile_options compile = on_backend("bytecode");
    aj_run_options run = on_paths(20001, 0);
    aj_explain_options options = {sizeof options, &compile, .run = &run};
    options.to_inputs = (aj_binding[]){{"spot", 95}, {"vol", 0.22}};
    options.to_input_count = 2;
    aj_error error;
    aj_explanation *explanation = aj_explain(tape, tape, &options, &error);
    assert_succeeds(explanation, error);
    for (size_t o = 0; o < OUTPUTS; o++) {
        const aj_explained_output *output = aj_explain_output(explanation, o);
        assert_close(output->change.value, output->to.value - output->from.value, 1e-10, 0);
        assert_estimates(output->unexplained, 0, fabs(output->change.value) / 10);
    }
    assert_estimates(aj_explain_part(explanation, VAR, SPOT)->estimate, -var_at(5, 0.21), 0.03);
    aj_explanation_free(explanation);
    aj_tape_free(tape);
}

/* ---- The same figures, however they are run ---- */

TEST(threads_change_no_bit_under_any_sampler) {
    aj_kernel *kernel = compiled(EVERY_KIND, on_backend("bytecode"));
    for (aj_sampler sampler = AJ_PHILOX; sampler <= AJ_SOBOL; sampler++) {
        aj_run_options run = on_paths(20000, 5001);
        run.sampler = sampler;
        aj_result *one = run_kernel(kernel, run);
        run.threads = 3;
        aj_result *three = run_kernel(kernel, run);
        assert_same_figures(one, three, 0);
        assert_estimates(aj_result_value_at(one, VAR), var_at(100, 0.2), 0.5);
        aj_result_free(one);
        aj_result_free(three);
    }
    aj_kernel_free(kernel);
}

static aj_result *short_run(aj_compile_options options) {
    aj_kernel *kernel = compiled(EVERY_KIND, options);
    aj_result *result = run_kernel(kernel, on_paths(600, 1000));
    aj_kernel_free(kernel);
    return result;
}

TEST(backends_modes_and_hoisting_agree_with_the_oracle) {
    aj_compile_options variants[] = {on_backend("batched"), on_backend("bytecode"),
                                     on_backend("bytecode")};
    variants[1].mode = AJ_TANGENT;
    variants[2].no_hoist = true;
    aj_result *oracle = short_run(on_backend("scalar"));
    for (size_t v = 0; v < AJ_COUNT(variants); v++) {
        aj_result *result = short_run(variants[v]);
        assert_same_figures(result, oracle, 1e-3);
        aj_result_free(result);
    }
    aj_result_free(oracle);
}

TEST(a_saved_tape_gives_the_same_bits) {
    aj_tape *tape = tape_of(EVERY_KIND);
    aj_error error;
    size_t length;
    char *bytes = aj_tape_save_bytes(tape, &length, &error);
    aj_tape *loaded = bytes ? aj_tape_load_bytes("t.tape", bytes, length, NULL, &error) : NULL;
    aj_compile_options options = on_backend("bytecode");
    aj_kernel *kernel = loaded ? aj_compile(loaded, &options, &error) : NULL;
    assert_succeeds(kernel, error);
    aj_result *got = run_kernel(kernel, on_paths(600, 1000)), *want = short_run(options);
    assert_same_figures(got, want, 0);
    aj_result_free(got);
    aj_result_free(want);
    aj_kernel_free(kernel);
    aj_tape_free(loaded);
    aj_string_free(bytes);
    aj_tape_free(tape);
}

/* across.tape is across.adj as first saved. Later releases must open it, so never record it again.
 */
TEST(a_stored_tape_keeps_its_stages) {
    static const double values[] = {4, 2, 5, 2.398942}, greeks[] = {4, 1, 4, 1};
    aj_error error;
    aj_tape *tape = aj_tape_load(SOURCE_DIR "/tests/engine/across.tape", NULL, &error);
    aj_compile_options options = on_backend("bytecode");
    aj_kernel *kernel = tape ? aj_compile(tape, &options, &error) : NULL;
    assert_succeeds(kernel, error);
    aj_result *result = run_kernel(kernel, on_paths(20000, 0));
    for (size_t o = 0; o < AJ_COUNT(values); o++) {
        assert_estimates(aj_result_value_at(result, o), values[o], 0.08);
        assert_close(aj_result_greek_at(result, o, 0).value, greeks[o], 0.02, 0);
    }
    aj_result_free(result);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
}

/* ---- Following a run ---- */

TEST(a_printed_path_shows_the_runs_own_values) {
    aj_tape *tape = tape_of("x = normal()\ny = quantile(x, 0.9) + regress(x^2, [1])\n"
                            "print(y)\noutput y = y\n");
    aj_run_options run = on_paths(5000, 0);
    aj_error error;
    aj_kernel *kernel = aj_compile(tape, NULL, &error);
    char *printed = aj_print_path(tape, &run, 7, &error);
    assert_succeeds(kernel && printed, error);
    aj_result *result = run_kernel(kernel, run);
    assert_close(strtod(printed, NULL), aj_result_value_at(result, 0).value, 1e-11, 0);
    aj_result_free(result);
    aj_string_free(printed);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
}

TEST(a_path_that_spoils_a_mean_can_still_be_printed) {
    assert_script_prints("x = log(normal() - 9)\nprint(1, expected(x))\n", "1 nan");
}

typedef struct watcher {
    long reports, cancel_at;
    double last;
} watcher;

static bool watch(double fraction, void *data) {
    watcher *w = data;
    assert_that(fraction >= w->last && fraction <= 1);
    w->last = fraction;
    return ++w->reports < w->cancel_at;
}

TEST(progress_only_rises_and_any_stage_can_be_cancelled) {
    aj_kernel *kernel = compiled(EVERY_KIND, on_backend("bytecode"));
    watcher whole = {.cancel_at = 1L << 30};
    aj_run_options run = on_paths(600, 1000);
    run.progress = watch;
    run.progress_data = &whole;
    aj_result_free(run_kernel(kernel, run));
    assert_close(whole.last, 1, 0, 0.02);
    for (long at = 1; at < whole.reports / 4; at += 1 + at / 16) {
        aj_error error;
        run.progress_data = &(watcher){.cancel_at = at};
        assert_null(aj_run(kernel, &run, &error));
        assert_int_equal(error.status, AJ_CANCELLED);
    }
    aj_kernel_free(kernel);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gammas_go_through_means_quantiles_and_regressions),
        cmocka_unit_test(a_bermudan_has_the_gamma_of_a_lattice),
        cmocka_unit_test(a_scenario_is_a_plain_run_on_its_inputs),
        cmocka_unit_test(a_requirement_on_a_mean_names_the_scenario_that_breaks_it),
        cmocka_unit_test(a_requirement_on_a_mean_is_told_in_place_of_a_later_stages_nan),
        cmocka_unit_test(a_requirement_on_a_mean_that_was_never_found_is_not_blamed),
        cmocka_unit_test(an_explain_adds_up),
        cmocka_unit_test(threads_change_no_bit_under_any_sampler),
        cmocka_unit_test(backends_modes_and_hoisting_agree_with_the_oracle),
        cmocka_unit_test(a_saved_tape_gives_the_same_bits),
        cmocka_unit_test(a_stored_tape_keeps_its_stages),
        cmocka_unit_test(a_printed_path_shows_the_runs_own_values),
        cmocka_unit_test(a_path_that_spoils_a_mean_can_still_be_printed),
        cmocka_unit_test(progress_only_rises_and_any_stage_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
