/* Single model steps through their C wrappers, against formulas written out here. */
#include "tests/support/testing.h"

#include <stdio.h>

#define NUMBERS(...) ((const aj_value[]){__VA_ARGS__})
#define N(x) aj_number(x)
#define CURVE(t0, v0, t1, v1) ((aj_curve){NUMBERS(N(t0), N(t1)), NUMBERS(N(v0), N(v1)), 2})

static aj_result *run(const aj_tape *tape, aj_precision precision, uint64_t paths,
                      aj_error *error) {
    aj_compile_options compiling = aj_compile_defaults();
    compiling.backend = precision == AJ_FP32 ? "simd" : "bytecode";
    compiling.precision = precision;
    compiling.no_hoist = true;
    aj_run_options running = aj_run_defaults();
    running.paths = paths;
    aj_kernel *kernel = aj_compile(tape, &compiling, error);
    aj_result *result = kernel ? aj_run(kernel, &running, error) : NULL;
    aj_kernel_free(kernel);
    return result;
}

static aj_tape *record(const char *script, aj_error *error) {
    return aj_script_record_text("model.adj", script, strlen(script), NULL, NULL, error);
}

static aj_result *price(const char *script, aj_precision precision, uint64_t paths) {
    if (precision == AJ_FP32 && !aj_backend_probe("simd", 0).available)
        skip();
    aj_error error;
    aj_tape *tape = record(script, &error);
    assert_succeeds(tape, error);
    aj_result *result = run(tape, precision, paths, &error);
    assert_succeeds(result, error);
    aj_tape_free(tape);
    return result;
}

static double normal_density(double z) { return exp(-z * z / 2) / sqrt(2 * acos(-1)); }

TEST(curves_are_flat_in_the_forward_between_pillars_and_in_the_average_outside) {
    aj_curve rates = CURVE(1, 0.02, 3, 0.04), vols = CURVE(1, 0.3, 2, 0.25);
    assert_exactly(aj_discount(0, rates).number, 1);
    assert_close(aj_discount(0.5, rates).number, exp(-0.01), 1e-15, 0);
    assert_close(aj_discount(2, rates).number, exp(-0.07), 1e-15, 0);
    assert_close(aj_discount(10, rates).number, exp(-0.4), 1e-15, 0);
    assert_close(aj_forward_rate(0.5, 1.5, rates).number, 0.035, 1e-15, 0);
    assert_close(aj_forward_rate(2, 2 + 1e-12, rates).number, 0.05, 1e-15, 0);
    assert_close(aj_forward_vol(0, 2, vols).number, 0.25, 1e-15, 0);
    assert_close(aj_forward_vol(1.2, 1.3, vols).number, sqrt(0.125 - 0.09), 1e-14, 0);
    assert_close(aj_forward_vol(5, 6, vols).number, 0.25, 1e-15, 0);
}

TEST(at_a_pillar_the_slope_is_the_mean_of_both_sides) {
    aj_result *result = price("input t = 1\n"
                              "output y = -log(discount(t, [1, 3], [0.02, 0.04]))",
                              AJ_FP64, 1);
    assert_close(aj_result_greek(result, "y", "t").value, (0.02 + 0.05) / 2, 1e-14, 0);
    aj_result_free(result);
}

TEST(a_dividend_is_paid_in_one_step_only_and_keeps_the_forward) {
    aj_curve amounts = CURVE(1, 2, 0.25, 3);
    assert_close(aj_cash_dividends(0, 1, 0.1, amounts).number, 2 + 3 * exp(0.075), 1e-15, 0);
    assert_exactly(aj_cash_dividends(1, 2, 0.1, amounts).number, 0);
    assert_exactly(aj_cash_dividends(0, 1, 0.1, (aj_curve){0}).number, 0);
    assert_close(aj_black_scholes_step(100, 0.05, 0.2, 3, 4, 0.5).number, 100 * exp(0.32) - 3,
                 1e-15, 0);
    assert_exactly(aj_black_scholes_step(2, 0, 0.2, 3, 1, 0).number, 0);
}

TEST(local_vol_is_bilinear_and_a_step_reads_it_half_way) {
    aj_surface grid = {NUMBERS(N(80), N(100), N(140)), NUMBERS(N(1), N(2)),
                       NUMBERS(N(0.3), N(0.2), N(0.1), N(0.5), N(0.4), N(0.6)), 3, 2};
    assert_close(aj_local_vol(110, 1.25, grid).number, 0.75 * 0.175 + 0.25 * 0.45, 1e-15, 0);
    assert_close(aj_local_vol(10, 0, grid).number, 0.3, 1e-15, 0);
    assert_close(aj_local_vol(500, 9, grid).number, 0.6, 1e-15, 0);
    assert_close(aj_local_vol_step(100, 0.01, 1, 2, grid, 1).number, 100 * exp(0.265), 1e-15, 0);
}

TEST(full_truncation_counts_a_negative_variance_as_zero) {
    aj_heston model = {N(2), N(0.04), N(0.5), N(-0.6)};
    aj_heston_state from = {N(1), N(0.16)}, to = aj_heston_step(from, 0.03, model, 0.25, 1, 2);
    assert_close(to.log_spot.number, 1 + (0.03 - 0.08) / 4 + 0.2, 1e-15, 0);
    assert_close(to.variance.number, 0.16 - 0.06 + 0.1 * (-0.6 + 1.6), 1e-15, 0);
    from.variance = N(-0.03);
    to = aj_heston_step(from, 0.03, model, 0.25, 1, 2);
    assert_close(to.log_spot.number, 1.0075, 1e-15, 0);
    assert_close(to.variance.number, -0.01, 1e-15, 0);
}

/* From v = theta = 0.04 with kappa = dt = 1, xi is chosen to give this variance over squared mean.
 */
static double qe_ratio(double psi, double z) {
    aj_heston model = {N(1), N(0.04), N(sqrt(psi * 0.08 / (1 - exp(-2)))), N(-0.5)};
    aj_heston_state from = {N(0), N(0.04)};
    return aj_heston_qe_step(from, 0, model, 1, z, 0).variance.number / 0.04;
}

TEST(outside_the_blend_qe_is_the_usual_scheme) {
    for (int z = -3; z <= 3; z++) {
        double psi = 1.2, b2 = 2 / psi - 1 + sqrt(2 / psi * (2 / psi - 1));
        assert_close(qe_ratio(psi, z), pow(sqrt(b2) + z, 2) / (1 + b2), 1e-12, 0);
        psi = 1.8;
        double p = (psi - 1) / (psi + 1), u = erfc(-z / sqrt(2)) / 2;
        assert_close(qe_ratio(psi, z), u <= p ? 0 : log((1 - p) / (1 - u)) / (1 - p), 1e-12, 0);
    }
}

TEST(the_blend_keeps_the_mean_and_the_documented_share_of_the_variance) {
    for (int tenths = 13; tenths <= 17; tenths++) {
        double psi = tenths / 10.0, mean = 0, variance = 0;
        for (int i = -800; i <= 800; i++) {
            double z = i / 100.0, mass = normal_density(z) / 100;
            double ratio = qe_ratio(psi, z);
            mean += mass * ratio;
            variance += mass * (ratio - 1) * (ratio - 1);
        }
        assert_close(mean, 1, 1e-5, 0);
        assert_close(variance, psi, 0.007, 0);
    }
}

/* The spot is lognormal in z2, so the mean over that draw is in closed form. */
static double qe_forward(aj_heston model, double variance, double dt) {
    aj_heston_state from = {N(0), N(variance)};
    double forward = 0;
    for (int i = -800; i <= 1000; i++) {
        double z = i / 100.0;
        double mean = aj_heston_qe_step(from, 0.03, model, dt, z, 0).log_spot.number;
        double deviation = aj_heston_qe_step(from, 0.03, model, dt, z, 1).log_spot.number - mean;
        forward += normal_density(z) / 100 * exp(mean + deviation * deviation / 2);
    }
    return forward;
}

/* From the lowest of these variances to the highest, psi passes through both laws and the blend.
 * The tolerance is that of the sum above, across the exponential law's kink. */
TEST(qe_keeps_the_forward_from_any_variance) {
    static const double variances[] = {0, 0.04, 0.5, 0.75, 0.9, 4}, rhos[] = {-1, -0.9, 0, 0.5};
    for (size_t v = 0; v < AJ_COUNT(variances); v++)
        for (size_t r = 0; r < AJ_COUNT(rhos); r++) {
            aj_heston model = {N(0.5), N(0.04), N(1), N(rhos[r])};
            assert_close(qe_forward(model, variances[v], 1), exp(0.03), 1e-5, 0);
        }
}

/* A hard switch moves the ratio by 0.1 or more at these draws. */
TEST(qe_does_not_jump_between_its_branches) {
    for (int z = -3; z <= 3; z += 3)
        for (int i = 1200; i < 1800; i++)
            assert_close(qe_ratio((i + 1) / 1000.0, z), qe_ratio(i / 1000.0, z), 0, 0.01);
}

static void assert_fp32_agrees(const char *script, double relative) {
    aj_result *wide = price(script, AJ_FP64, 2000), *narrow = price(script, AJ_FP32, 2000);
    aj_estimate want = aj_result_value_at(wide, 0);
    assert_close(aj_result_value_at(narrow, 0).value, want.value, relative, 0);
    for (size_t i = 0; i < aj_tape_inputs(aj_kernel_about(aj_result_about(wide)->kernel)->tape);
         i++) {
        want = aj_result_greek_at(wide, 0, i);
        assert_that(isfinite(want.value));
        assert_close(aj_result_greek_at(narrow, 0, i).value, want.value, relative,
                     relative * want.error);
    }
    aj_result_free(wide);
    aj_result_free(narrow);
}

TEST(qe_holds_in_fp32_at_small_xi_and_kappa) {
    assert_fp32_agrees(
        "input v = 0.09\ninput kappa = 1e-5\ninput xi = 1e-6\ninput rho = -0.7\n"
        "s = [0, v]\n"
        "for i in 0..4 {\n"
        "  s = heston_qe_step(s[0], s[1], 0, kappa, 0.04, xi, rho, 0.25, normal(), normal())\n"
        "}\n"
        "output y = s[0]^2 + s[0]^3",
        1e-4);
}

TEST(hull_white_holds_in_fp32_at_small_reversion) {
    assert_fp32_agrees(
        "input a = 1e-6\ninput vol = 0.02\ninput rate = 0.03\n"
        "s = hull_white_step(0.01, 1, 5, 15, a, vol, [1], [rate], normal(), normal())\n"
        "output y = s[1] * hull_white_bond(s[0], 15, 20, a, vol, [1], [rate])",
        1e-4);
}

/* Most of these paths are absorbed. The mean of the forward must still be where it began. */
TEST(an_absorbed_forward_stays_at_zero_with_finite_greeks) {
    const char *script = "input f = 0.01\ninput alpha = 0.2\ninput beta = 0.5\n"
                         "s = [f, alpha]\n"
                         "for i in 0..4 {\n"
                         "  s = sabr_step(s[0], s[1], beta, 0.3, 0, 0.5, normal(), normal())\n"
                         "}\n"
                         "output y = s[0]";
    for (aj_precision precision = AJ_FP64; precision <= AJ_FP32; precision++) {
        aj_result *result = price(script, precision, 200000);
        aj_estimate mean = aj_result_value(result, "y"), delta = aj_result_greek(result, "y", "f"),
                    vega = aj_result_greek(result, "y", "alpha");
        assert_close(mean.value, 0.01, 0, 4 * fmin(mean.error, 1e-4));
        assert_close(delta.value, 1, 0, 4 * fmin(delta.error, 0.02));
        assert_close(vega.value, 0, 0, 4 * fmin(vega.error, 0.002));
        aj_result_free(result);
    }
    aj_sabr model = {N(0), N(0.5), N(0.6)};
    aj_sabr_state from = {N(0), N(0.2)}, to = aj_sabr_step(from, model, 1, 6.3, 1);
    assert_exactly(to.forward.number, 0);
    assert_close(to.alpha.number, 0.2 * exp(0.5 * (0.6 * 6.3 + 0.8) - 0.125), 1e-14, 0);
}

/* By reflection, Brownian motion absorbed at 0 has this second moment from a small start. */
TEST(near_zero_a_normal_forward_has_the_spread_of_absorbed_brownian_motion) {
    aj_sabr model = {N(0), N(0), N(0)};
    aj_sabr_state from = {N(0.001), N(1)};
    double moment = 0;
    for (int i = 0; i <= 800; i++) {
        double z = i / 100.0;
        moment +=
            normal_density(z) / 100 * pow(aj_sabr_step(from, model, 1, z, 0).forward.number, 2);
    }
    assert_close(moment, 4 * 0.001 * normal_density(0), 0.002, 0);
}

TEST(poisson_is_the_quantile_up_to_the_largest_draw) {
    static const double means[] = {0.001, 0.3, AJ_MAX_POISSON_MEAN};
    for (size_t m = 0; m < AJ_COUNT(means); m++) {
        double below = exp(-means[m]);
        for (int k = 0; below < 1 - 0x1p-33; k++) {
            assert_exactly(aj_poisson(means[m], below - 1e-13).number, k);
            assert_exactly(aj_poisson(means[m], below + 1e-13).number, k + 1);
            below += exp(-means[m]) * pow(means[m], k + 1) / tgamma(k + 2);
        }
    }
    assert_exactly(aj_poisson(0, 1 - 0x1p-33).number, 0);
}

TEST(merton_adds_its_jumps_and_takes_out_their_mean) {
    aj_merton model = {N(0.2), N(3), N(-0.1), N(0.3)};
    double drift = 0.05 - 0.02 - 3 * expm1(-0.055);
    assert_close(aj_merton_step(100, 0.05, model, 1, 4, 1, -1).number,
                 100 * exp(drift + 0.2 - 0.4 - 0.6), 1e-14, 0);
    assert_close(aj_poisson_weight(3, 1, 0.5).number, 8 * exp(-0.5), 1e-14, 0);
}

static bool has_jump_term(const char *script) {
    aj_result *result = price(script, AJ_FP64, 10);
    assert_null(aj_kernel_warning(aj_result_about(result)->kernel, 0));
    bool has_arcs = aj_result_about(result)->arcs > 0;
    aj_result_free(result);
    return has_arcs;
}

TEST(a_count_drawn_from_an_input_jumps_and_a_weighted_one_does_not) {
    assert_true(has_jump_term("input mean = 1\noutput y = poisson(mean, uniform())"));
    assert_false(has_jump_term("input mean = 1\nn = poisson(1, uniform())\n"
                               "output y = n * poisson_weight(n, mean, 1)"));
}

/* The log of the discount factor over two steps, times that of a bond at their end. */
static double log_deflated_bond(aj_hull_white model, const double z[4]) {
    aj_hull_white_state s = {N(0), N(1)};
    s = aj_hull_white_step(s, 0, 1.5, model, z[0], z[1]);
    s = aj_hull_white_step(s, 1.5, 4, model, z[2], z[3]);
    return log(s.discount.number * aj_hull_white_bond(s.x, 4, 7, model).number);
}

/* That log is linear in the draws, so its mean and variance can be read off exactly. The variance
 * must be the integral of the bond's squared vol, here by Simpson's rule. */
TEST(hull_white_returns_its_curve_at_any_reversion) {
    static const double reversions[] = {-0.2, 0, 1e-13, 1e-7, 0.05, 1.59, 1.61, 30};
    for (size_t r = 0; r < AJ_COUNT(reversions); r++) {
        double a = reversions[r], variance = 0, integral = 0;
        aj_hull_white model = {N(a), N(0.1), CURVE(1, 0.02, 3, 0.04)};
        double mean = log_deflated_bond(model, (double[4]){0});
        for (int i = 0; i < 4; i++) {
            double z[4] = {0};
            z[i] = 1;
            variance += pow(log_deflated_bond(model, z) - mean, 2);
        }
        for (int i = 0; i <= 4000; i++) {
            double left = 7 - i / 1000.0, vol = 0.1 * (a == 0 ? left : -expm1(-a * left) / a);
            integral += (i % 4000 == 0 ? 1 : 2 + 2 * (i % 2)) * vol * vol / 3000;
        }
        assert_close(mean + variance / 2, -0.04 * 7, 1e-13, 0);
        assert_close(variance, integral, 1e-11, 0);
    }
}

TEST(bad_arguments_are_refused_by_cause) {
    static const char *const cases[][2] = {
        {"discount(1, [1, 2], [x])", "one value for each time"},
        {"discount(1, [], [])", "at least one"},
        {"discount(1, [2, 2 * x], [0, 0])", "times must increase"},
        {"discount(-x, [1], [0])", "time must not be negative"},
        {"forward_rate(1, x, [1], [0])", "end must come after the start"},
        {"forward_vol(0, 1, [1, 2], [0.3, 0.2 * x])", "calendar arbitrage"},
        {"cash_dividends(0, 1, 0, [x], [])", "one amount for each date"},
        {"black_scholes_step(1, 0, -x, 0, 1, normal())", "vol must not be negative"},
        {"local_vol(1, 1, [1, 2], [1, 2], [x, x, x])", "a row for each of the times"},
        {"local_vol_step(1, 0, 0, 1, [2, x], [1], [x, x], normal())", "increase"},
        {"sum(heston_step(0, 1, 0, 1, 1, 1, 1.01 * x, 1, normal(), 0))",
         "rho must be from -1 to 1"},
        {"sum(heston_qe_step(0, -x, 0, 1, 1, 1, 0, 1, normal(), 0))",
         "variance must not be negative"},
        {"sum(heston_qe_step(0, 1, 0, x - 1, 1, 1, 0, 1, normal(), 0))", "kappa must be positive"},
        {"sum(heston_qe_step(0, 1, 0, 1, 1, x, 0.9, 10, normal(), 0))", "dt is too long"},
        {"sum(sabr_step(-x, 1, 1, 1, 0, 1, normal(), 0))", "shift it"},
        {"sum(sabr_step(1, 1, 2 * x, 1, 0, 1, normal(), 0))", "beta must be from 0 to 1"},
        {"poisson(3 * x, uniform())", "take shorter steps"},
        {"poisson_weight(1, 1, x - 1)", "sampled mean must be positive"},
        {"merton_step(1, 0, 1, -x, 0, 1, 1, 0, normal(), 0)", "intensity must not be negative"},
        {"hull_white_bond(0, 2, x, 0, 0, [1], [0])", "must not come before"},
    };
    for (size_t c = 0; c < AJ_COUNT(cases); c++) {
        char script[200];
        snprintf(script, sizeof script, "input x = 1\noutput y = %s", cases[c][0]);
        aj_error error;
        aj_tape *tape = record(script, &error);
        assert_null(tape ? run(tape, AJ_FP64, 1, &error) : NULL);
        assert_int_equal(error.status, AJ_INVALID);
        assert_mentions(error.message, cases[c][1]);
        aj_tape_free(tape);
    }
    aj_heston model = {N(1), N(1), N(-1), N(0)};
    aj_heston_state from = {N(0), N(1)};
    assert_exactly(aj_heston_qe_step(from, 0, model, 1, 0, 0).variance.number, NAN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(curves_are_flat_in_the_forward_between_pillars_and_in_the_average_outside),
        cmocka_unit_test(at_a_pillar_the_slope_is_the_mean_of_both_sides),
        cmocka_unit_test(a_dividend_is_paid_in_one_step_only_and_keeps_the_forward),
        cmocka_unit_test(local_vol_is_bilinear_and_a_step_reads_it_half_way),
        cmocka_unit_test(full_truncation_counts_a_negative_variance_as_zero),
        cmocka_unit_test(outside_the_blend_qe_is_the_usual_scheme),
        cmocka_unit_test(the_blend_keeps_the_mean_and_the_documented_share_of_the_variance),
        cmocka_unit_test(qe_keeps_the_forward_from_any_variance),
        cmocka_unit_test(qe_does_not_jump_between_its_branches),
        cmocka_unit_test(qe_holds_in_fp32_at_small_xi_and_kappa),
        cmocka_unit_test(hull_white_holds_in_fp32_at_small_reversion),
        cmocka_unit_test(an_absorbed_forward_stays_at_zero_with_finite_greeks),
        cmocka_unit_test(near_zero_a_normal_forward_has_the_spread_of_absorbed_brownian_motion),
        cmocka_unit_test(poisson_is_the_quantile_up_to_the_largest_draw),
        cmocka_unit_test(merton_adds_its_jumps_and_takes_out_their_mean),
        cmocka_unit_test(a_count_drawn_from_an_input_jumps_and_a_weighted_one_does_not),
        cmocka_unit_test(hull_white_returns_its_curve_at_any_reversion),
        cmocka_unit_test(bad_arguments_are_refused_by_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
