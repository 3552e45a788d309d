/* Gammas, ladders and scenarios, against closed forms and plain runs. */
#include "tests/support/payoffs.h"

static aj_kernel *kernel_of(const char *script) {
    aj_tape *tape = tape_of(script);
    aj_compile_options options = on_backend("bytecode");
    aj_error error;
    aj_kernel *kernel = aj_compile(tape, &options, &error);
    aj_tape_free(tape);
    assert_succeeds(kernel, error);
    return kernel;
}

static aj_risk *risk_of(const char *script, aj_risk_options options, aj_error *error) {
    aj_kernel *kernel = kernel_of(script);
    options.size = sizeof options;
    aj_risk *risk = aj_risk_run(kernel, &options, error);
    aj_kernel_free(kernel);
    return risk;
}

static aj_risk *gammas_of(const char *script, const char *by, const aj_ladder *ladder) {
    aj_error error;
    aj_risk *risk = risk_of(
        script, (aj_risk_options){.gammas = &by, .gamma_count = 1, .ladder = ladder}, &error);
    assert_succeeds(risk, error);
    return risk;
}

static void assert_within(aj_estimate got, double want, double most_error) {
    assert_close(got.value, want, 0, 4 * got.error);
    assert_close(got.error, 0, 0, most_error);
}

TEST(the_method_follows_the_kinks) {
    static const struct {
        const char *script, *method;
    } cases[] = {
        {CALL, "bump"},
        {SPOT_AT_EXPIRY "output y = abs(s - 100)", "bump"},
        {SPOT_AT_EXPIRY "output y = sqrt((s - 100)^2)", "bump"},
        {SPOT_AT_EXPIRY "output y = sqrt((s - 100)^2 + 1)", "nested"},
        {SPOT_AT_EXPIRY "output y = ((s - 100)^2)^0.5", "bump"},
        {SPOT_AT_EXPIRY "output y = ((s - 100)^4)^0.25", "bump"},
        {SPOT_AT_EXPIRY "output y = exp(log((s - 100)^2) / 2)", "bump"},
        {SPOT_AT_EXPIRY "output y = sqrt((s - 100)^2 + (s - 100)^2)", "bump"},
        {SPOT_AT_EXPIRY "output y = (s - 100) * atan(1 / (s - 100))", "bump"},
        {SPOT_AT_EXPIRY "output y = log(s) + s^1.5 + 1 / (1 + vol * s)", "nested"},
        {SPOT_AT_EXPIRY "output y = relu(s - 100)", "bump"},
        {SPOT_AT_EXPIRY "output y = piecewise(s > 100, s, 100)", "bump"},
        {SPOT_AT_EXPIRY "output y = min(spot, 100 + normal()) + s", "bump"},
        {"op f(x) = x^2\nderivative f(x) = where(x > 0, 2 * x, 2 * x)\n" SPOT_AT_EXPIRY
         "output y = f(s)",
         "bump"},
        {SPOT_AT_EXPIRY "output y = softplus(s - 100)", "nested"},
        {SPOT_AT_EXPIRY "output y = s * max(spot, 90) * abs(normal())", "nested"},
    };
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        aj_risk *risk = gammas_of(cases[i].script, "spot", NULL);
        assert_string_equal(aj_risk_gamma_method(risk, 0, 0), cases[i].method);
        assert_that(!aj_risk_gamma_method(risk, 0, 1));
        aj_risk_free(risk);
    }
}

TEST(each_output_gets_its_own_method) {
    aj_risk *risk = gammas_of(CALL "output square = s^2\noutput cube = spot^3 * vol", "spot", NULL);
    assert_within(aj_risk_gamma(risk, AJ_BASE, 0, 0, 0), black_scholes(100, 0.2).gamma, 4e-4);
    assert_within(aj_risk_gamma(risk, AJ_BASE, 0, 0, 1), black_scholes(100, 0.2).vanna, 0.02);
    assert_within(aj_risk_gamma(risk, AJ_BASE, 1, 0, 0), 2 * exp(0.04), 0.004);
    assert_close(aj_risk_gamma(risk, AJ_BASE, 2, 0, 0).value, 120, 1e-15, 0);
    assert_close(aj_risk_gamma(risk, AJ_BASE, 2, 0, 1).value, 30000, 1e-15, 0);
    aj_risk_free(risk);
}

/* At the lowest vol, a bump of 1% of spot would give a tenth of the gamma. */
TEST(the_bump_fits_each_scenario) {
    aj_risk *risk = gammas_of(CALL, "spot", &(aj_ladder){"vol", 0.001, 0.401, 5});
    for (size_t k = 0; k < 5; k++) {
        double want = black_scholes(100, 0.001 + 0.1 * (double)k).gamma;
        assert_within(aj_risk_gamma(risk, k, 0, 0, 0), want, 0.04 * want);
    }
    aj_risk_free(risk);
}

/* The call's price is 100 N(d1) - 100 exp(-rate) N(d2), with d2 = rate / 0.2 - 0.1. */
TEST(the_bump_does_not_follow_the_size_of_the_input) {
    const double rates[] = {1e-12, 1e-4, 0, -1e-7, 0.05};
    for (size_t i = 0; i < AJ_COUNT(rates); i++) {
        aj_risk *risk = gammas_of("input rate = 1\ns = 100 * exp(rate - 0.02 + 0.2 * normal())\n"
                                  "output call = exp(-rate) * max(s - 100, 0)",
                                  "rate", &(aj_ladder){"rate", rates[i], rates[i], 1});
        double d2 = rates[i] / 0.2 - 0.1, density = exp(-d2 * d2 / 2) / sqrt(2 * M_PI);
        double want = 100 * exp(-rates[i]) * (density / 0.2 - erfc(-d2 / sqrt(2)) / 2);
        assert_within(aj_risk_gamma(risk, 0, 0, 0, 0), want, 5);
        aj_risk_free(risk);
    }
}

TEST(each_output_gets_its_own_bump) {
    aj_risk *risk = gammas_of("input x = 0\nz = normal()\n"
                              "output wide = max(x + 1e6 * z, 0)\n"
                              "output narrow = max(x + 1e-6 * z, 0)\n"
                              "output curved = max(x + z, 0) + 1e-9 / (x + 1e-4)\n"
                              "output guarded = where(x > -1e-7, max(x + z, 0), 0)",
                              "x", NULL);
    double density = 1 / sqrt(2 * M_PI);
    assert_within(aj_risk_gamma(risk, AJ_BASE, 0, 0, 0), 1e-6 * density, 1e-8);
    assert_within(aj_risk_gamma(risk, AJ_BASE, 1, 0, 0), 1e6 * density, 1e4);
    const aj_warning *warning = aj_risk_warning(risk, 0);
    assert_that(warning && strcmp(warning->kind, "unreliable") == 0);
    assert_mentions(warning->message, "the gammas of curved, guarded by x");
    aj_risk_free(risk);
}

/* The first trade's input cannot go up, and the last one's cannot go down. */
TEST(a_book_has_gammas_only_where_a_trade_reads_the_input) {
    enum { TRADES = 70 };
    aj_risk *risk = gammas_of("input k = fill(70, 0)\nrequire k[0] <= 0 and k[69] >= 0, \"k\"\n"
                              "z = normal()\ny = fill(70, 0)\n"
                              "for i in 0..70 { y[i] = (i + 1) * max(z - k[i], 0) }\n"
                              "y[5] = exp(2 * k[5] + z - 0.5)\noutput book = y",
                              "k", NULL);
    for (size_t t = 0; t < TRADES; t++) {
        double want = t == 5 ? 4 : (double)(t + 1) / sqrt(2 * M_PI);
        assert_within(aj_risk_gamma(risk, AJ_BASE, t, t, t), want, 0.04 * want);
        size_t other = (t + 1) % TRADES;
        assert_that(!aj_risk_gamma_is_zero(risk, t, t, t) &&
                    aj_risk_gamma_is_zero(risk, t, other, t));
        assert_exactly(aj_risk_gamma(risk, AJ_BASE, t, other, t).value, 0);
        assert_exactly(aj_risk_gamma(risk, AJ_BASE, t, t, other).error, 0);
    }
    aj_risk_free(risk);
}

TEST(gammas_at_the_edge_of_a_domain) {
    aj_risk *risk =
        gammas_of("input x = 1\nrequire x <= 1, \"x\"\noutput y = max(x - normal(), 0)", "x", NULL);
    assert_within(aj_risk_gamma(risk, AJ_BASE, 0, 0, 0), exp(-0.5) / sqrt(2 * M_PI), 0.03);
    aj_risk_free(risk);
    risk = gammas_of("input x = 4\noutput y = sqrt(x)", "x", &(aj_ladder){"x", 0, 1, 2});
    assert_exactly(aj_risk_gamma(risk, 0, 0, 0, 0).value, NAN);
    assert_exactly(aj_risk_gamma(risk, 1, 0, 0, 0).value, -0.25);
    aj_risk_free(risk);
}

TEST(a_gamma_that_does_not_exist_has_an_error_to_match) {
    aj_risk *risk =
        gammas_of("input x = 1\noutput y = max(x - 1 + max(normal() - 10, 0), 0)", "x", NULL);
    aj_estimate gamma = aj_risk_gamma(risk, AJ_BASE, 0, 0, 0);
    assert_that(gamma.error > gamma.value / 4);
    aj_risk_free(risk);
}

TEST(a_scenario_is_the_plain_run_on_its_inputs) {
    enum { RUNGS = 301 }; /* more than one job takes */
    aj_kernel *kernel = kernel_of(CALL);
    for (aj_sampler sampler = AJ_PHILOX; sampler <= AJ_SOBOL; sampler++) {
        aj_binding inputs[] = {{"vol", 0.3}, {"spot", 0}};
        aj_run_options run = aj_run_defaults();
        run.paths = 2000;
        run.sampler = sampler;
        run.inputs = inputs;
        run.input_count = 1;
        aj_risk_options options = {sizeof options, &run,
                                   .ladder = &(aj_ladder){"spot", 85, 115, RUNGS}};
        aj_error error;
        aj_risk *risk = aj_risk_run(kernel, &options, &error);
        assert_succeeds(risk, error);
        run.input_count = 2;
        for (size_t k = 0; k < RUNGS; k += 7) {
            inputs[1].value = (double)(850 + k) / 10;
            aj_result *plain = aj_run(kernel, &run, &error);
            assert_succeeds(plain, error);
            const aj_result *rung = aj_risk_result(risk, k);
            assert_exactly(aj_result_value_at(rung, 0).value, aj_result_value_at(plain, 0).value);
            assert_exactly(aj_result_greek_at(rung, 0, 1).error,
                           aj_result_greek_at(plain, 0, 1).error);
            aj_result_free(plain);
        }
        /* A change of 0.1 is known far better than either price. */
        assert_within(aj_risk_change(risk, 151, 0),
                      black_scholes(100.1, 0.3).price - black_scholes(100, 0.3).price, 0.002);
        assert_exactly(aj_risk_change(risk, 150, 0).error, 0);
        assert_that(!aj_risk_result(risk, RUNGS));
        aj_risk_free(risk);
    }
    aj_kernel_free(kernel);
}

static void assert_refused(const char *script, aj_risk_options options, aj_status status,
                           const char *part) {
    aj_error error;
    assert_that(!risk_of(script, options, &error));
    assert_int_equal(error.status, status);
    assert_mentions(error.message, part);
}

TEST(a_bad_scenario_is_named) {
    aj_scenario crash = {"crash", &(aj_binding){"x", -1}, 1};
    assert_refused("input x = 1\nrequire x > 0, \"x is a price\"\noutput y = x",
                   (aj_risk_options){.scenarios = &crash, .scenario_count = 1}, AJ_INVALID,
                   "scenario 0 (crash)");
    assert_refused("input x = 1\noutput y = sqrt(x * uniform())",
                   (aj_risk_options){.ladder = &(aj_ladder){"x", 1, -1, 3}}, AJ_NOT_FINITE,
                   "scenario 2 (x = -1)");
    assert_refused(CALL, (aj_risk_options){.ladder = &(aj_ladder){"sopt", 1, 2, 2}}, AJ_INVALID,
                   "did you mean 'spot'");
    assert_refused(CALL, (aj_risk_options){.ladder = &(aj_ladder){"spot", 1, 2, SIZE_MAX}},
                   AJ_INVALID, "limit");
}

/* With 400 seeds the count of hits has a standard deviation of 1.1%. Sobol's errors come from 32
 * scrambles, so its 95% interval is 2.04 errors wide. */
TEST(intervals_cover_black_scholes_95_times_in_100) {
    enum { SEEDS = 400 };
    aj_kernel *kernel = kernel_of(CALL);
    call_figures exact = black_scholes(100, 0.2);
    const double want[] = {exact.price, exact.delta, exact.gamma};
    aj_run_options run = aj_run_defaults();
    run.paths = 8192;
    run.threads = 1;
    aj_risk_options options = {sizeof options, &run, (const char *[]){"spot"}, .gamma_count = 1};
    for (run.sampler = AJ_PHILOX; run.sampler <= AJ_SOBOL; run.sampler++) {
        double width = run.sampler == AJ_SOBOL ? 2.04 : 1.96, hits[AJ_COUNT(want)] = {0};
        for (run.seed = 0; run.seed < SEEDS; run.seed++) {
            aj_error error;
            aj_risk *risk = aj_risk_run(kernel, &options, &error);
            assert_succeeds(risk, error);
            const aj_result *result = aj_risk_result(risk, AJ_BASE);
            aj_estimate got[] = {aj_result_value_at(result, 0), aj_result_greek_at(result, 0, 0),
                                 aj_risk_gamma(risk, AJ_BASE, 0, 0, 0)};
            for (size_t f = 0; f < AJ_COUNT(want); f++)
                hits[f] += fabs(got[f].value - want[f]) <= width * got[f].error;
            aj_risk_free(risk);
        }
        print_message("sampler %d covers the price, delta and gamma %.3f, %.3f and %.3f\n",
                      (int)run.sampler, hits[0] / SEEDS, hits[1] / SEEDS, hits[2] / SEEDS);
        for (size_t f = 0; f < AJ_COUNT(want); f++)
            assert_close(hits[f] / SEEDS, 0.95, 0, 0.035);
    }
    aj_kernel_free(kernel);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_method_follows_the_kinks),
        cmocka_unit_test(each_output_gets_its_own_method),
        cmocka_unit_test(the_bump_fits_each_scenario),
        cmocka_unit_test(the_bump_does_not_follow_the_size_of_the_input),
        cmocka_unit_test(each_output_gets_its_own_bump),
        cmocka_unit_test(a_book_has_gammas_only_where_a_trade_reads_the_input),
        cmocka_unit_test(gammas_at_the_edge_of_a_domain),
        cmocka_unit_test(a_gamma_that_does_not_exist_has_an_error_to_match),
        cmocka_unit_test(a_scenario_is_the_plain_run_on_its_inputs),
        cmocka_unit_test(a_bad_scenario_is_named),
        cmocka_unit_test(intervals_cover_black_scholes_95_times_in_100),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
