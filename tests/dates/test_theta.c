/* The Greek by a date is the slope as it moves forward, even from a pillar. */
#include "tests/dates/dates.h"
#include "tests/gpu/subject.h"
#include "tests/support/payoffs.h"
#include "tests/support/random_tape.h"

#include "risk/run/replay.h"

enum { PATHS = 20000, PILLARS = 8, TODAY = 0, SPOT = 1 };

/* Expiry is a year away, on a pillar. The vol is 0.2 up to there, and far more beyond. So
 * as today moves forward, every figure is that of a flat vol of 0.2. */
typedef struct trade {
    aj_tape *tape;
    aj_value spot, time, pillars[PILLARS], vols[PILLARS];
} trade;

static trade new_trade(void) {
    trade t = {.tape = aj_tape_new(NULL)};
    for (int k = 0; k < PILLARS; k++) {
        t.pillars[k] = aj_number(0.25 * (k + 1));
        t.vols[k] = aj_number(k < 4 ? 0.2 : 0.3);
    }
    aj_date today = aj_date_input(t.tape, "today", date_of("2026-12-28"));
    aj_date expiry = date_of("2027-12-28");
    assert_true(aj_date_before(today, expiry));
    t.spot = aj_input(t.tape, "spot", 100);
    t.time = aj_years(today, expiry, AJ_ACT_365F);
    return t;
}

typedef aj_value (*vol_model)(const trade *t);

static aj_value flat(const trade *t) { return (void)t, aj_number(0.2); }

static aj_value from_curve(const trade *t) {
    return aj_forward_vol(0, t->time, (aj_curve){t->pillars, t->vols, PILLARS});
}

static aj_value interpolated(const trade *t) {
    return aj_interp(t->time, t->pillars, t->vols, PILLARS);
}

static aj_value floored(const trade *t) { return aj_max(0.2, aj_mul(0.2, t->time)); }

/* Each path takes these two decisions. */
static aj_value chosen(const trade *t) {
    aj_value vol = aj_min(0.2, aj_add(1, aj_uniform(t->tape)));
    return aj_piecewise(aj_sub(1, t->time), vol, aj_mul(vol, t->time));
}

static aj_value from_surface(const trade *t) {
    aj_value spots[PILLARS], vols[PILLARS * PILLARS];
    for (int k = 0; k < PILLARS * PILLARS; k++) {
        spots[k / PILLARS] = aj_number(90 + k);
        vols[k] = t->vols[k / PILLARS];
    }
    aj_value spot = aj_add(t->spot, aj_uniform(t->tape));
    return aj_local_vol(spot, t->time, (aj_surface){spots, t->pillars, vols, PILLARS, PILLARS});
}

static const vol_model MODELS[] = {from_curve, interpolated, floored, chosen, from_surface};

enum { FORMULA, PATHWISE, DIGITAL };

static aj_tape *record(vol_model model) {
    trade t = new_trade();
    aj_value z = aj_normal(t.tape), vol = model(&t);
    aj_value gain = aj_sub(aj_black_scholes_step(t.spot, 0, vol, 0, t.time, z), 100);
    aj_output(t.tape, "formula", aj_black(t.spot, 100, vol, t.time));
    aj_output(t.tape, "call", aj_max(gain, 0));
    aj_output(t.tape, "digital", aj_select(aj_sub(gain, 20), 1, 0));
    return t.tape;
}

static double density(double x) { return exp(-x * x / 2) / sqrt(2 * M_PI); }

/* Per day, by Black and Scholes. */
static double exact_theta(size_t output) {
    if (output != DIGITAL)
        return -100 * density(0.1) * 0.2 / 2 / 365;
    double moneyness = log(100.0 / 120) / 0.2;
    return density(moneyness - 0.1) * (moneyness + 0.1) / 2 / 365;
}

static void assert_thetas_are_forward(vol_model model, const aj_compile_options *options) {
    aj_tape *tape = record(model);
    aj_result *result = run_tape(tape, options, PATHS);
    for (size_t o = FORMULA; o <= DIGITAL; o++) {
        aj_estimate theta = aj_result_greek_at(result, o, TODAY);
        assert_that(theta.error < 0.05 * fabs(exact_theta(o)));
        assert_close(theta.value, exact_theta(o), options->precision == AJ_FP32 ? 1e-4 : 1e-7,
                     4 * theta.error);
    }
    aj_result_free(result);
    aj_tape_free(tape);
}

TEST(on_a_pillar_of_any_kind) {
    aj_compile_options options = on_backend("bytecode");
    for (size_t m = 0; m < AJ_COUNT(MODELS); m++)
        for (int variant = 0; variant < 4; variant++) {
            options.mode = variant & 1 ? AJ_TANGENT : AJ_REVERSE;
            options.no_hoist = variant & 2;
            assert_thetas_are_forward(MODELS[m], &options);
        }
}

TEST(on_every_backend) {
    for (size_t b = 0; aj_backend_name(b); b++) {
        aj_compile_options options = on_backend(aj_backend_name(b));
        if (aj_backend_probe(options.backend, 0).available)
            assert_thetas_are_forward(from_surface, &options);
        else
            print_message("skipped on %s, which is not available\n", options.backend);
    }
}

TEST(in_fp32_with_nothing_hoisted) {
    skip_unless_available("simd");
    aj_compile_options options = on_backend("simd");
    options.precision = AJ_FP32;
    options.no_hoist = true;
    assert_thetas_are_forward(interpolated, &options);
}

TEST(other_figures_are_as_without_theta) {
    aj_tape *tape = record(from_curve);
    aj_compile_options all = on_backend("bytecode"), delta = all;
    delta.greeks = (const char *[]){"spot"};
    delta.greek_count = 1;
    aj_result *with = run_tape(tape, &all, PATHS), *without = run_tape(tape, &delta, PATHS);
    for (size_t o = FORMULA; o <= PATHWISE; o++) {
        assert_exactly(aj_result_value_at(with, o).value, aj_result_value_at(without, o).value);
        assert_close(aj_result_greek_at(with, o, SPOT).value,
                     aj_result_greek_at(without, o, SPOT).value, 1e-14, 0);
    }
    aj_result_free(with);
    aj_result_free(without);
    aj_tape_free(tape);
}

/* How many times a run at these many days after the trade date goes over the paths. */
static size_t passes_of(vol_model model, int days) {
    aj_tape *tape = record(model);
    aj_compile_options options = on_backend("bytecode");
    aj_kernel *kernel = aj_compile(tape, &options, NULL);
    double inputs[] = {aj_tape_input_value(tape, TODAY) + days, 100};
    aj_job job = {aj_run_defaults(), inputs, .scenarios = 1};
    aj_replay replay = {0};
    aj_arena arena = {0};
    assert_that(aj_replay_open(&replay, kernel, &job, AJ_PHILOX, &arena, NULL));
    size_t passes = replay.task.scenarios;
    aj_replay_close(&replay);
    aj_arena_free(&arena);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return passes;
}

TEST(only_a_kink_that_paths_take_runs_them_again) {
    assert_int_equal(passes_of(from_curve, 0), 1);
    assert_int_equal(passes_of(interpolated, 0), 1);
    assert_int_equal(passes_of(from_surface, 1), 1);
    assert_int_equal(passes_of(from_surface, 0), 2);
    assert_int_equal(passes_of(chosen, 0), 2);
}

static aj_risk *risk_of(vol_model model, const aj_risk_options *options) {
    aj_tape *tape = record(model);
    aj_compile_options compile = on_backend("bytecode");
    aj_kernel *kernel = aj_compile(tape, &compile, NULL);
    aj_error error;
    aj_risk *risk = aj_risk_run(kernel, options, &error);
    assert_succeeds(risk, error);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return risk;
}

TEST(each_scenario_has_its_own_way_forward) {
    int32_t day = date_of("2026-12-28").day;
    aj_run_options run = aj_run_defaults();
    run.paths = PATHS;
    run.inputs = &(aj_binding){"today", day + 3};
    run.input_count = 1;
    aj_risk_options options = aj_risk_defaults();
    options.run = &run;
    options.ladder = &(aj_ladder){"today", day, day + 2, 3};
    aj_risk *got = risk_of(from_surface, &options), *want = risk_of(flat, &options);
    for (size_t s = 0; s < 3; s++)
        for (size_t o = FORMULA; o <= PATHWISE; o++) {
            aj_estimate theta = aj_result_greek_at(aj_risk_result(want, s), o, TODAY);
            assert_close(aj_result_greek_at(aj_risk_result(got, s), o, TODAY).value, theta.value,
                         1e-7, 6 * theta.error);
        }
    aj_risk_free(got);
    aj_risk_free(want);
}

TEST(gammas_look_forward_too) {
    aj_run_options run = aj_run_defaults();
    run.paths = 200000;
    aj_risk_options options = aj_risk_defaults();
    options.run = &run;
    options.gammas = (const char *[]){"today", "spot"};
    options.gamma_count = 2;
    aj_risk *risk = risk_of(from_curve, &options);
    double charm = -density(0.1) * 0.2 / 4 / 365;
    double decay = exact_theta(FORMULA) * (0.5 + 0.2 * 0.2 / 8) / 365;
    for (size_t o = FORMULA; o <= PATHWISE; o++)
        for (size_t by = TODAY; by <= SPOT; by++) {
            aj_estimate mixed = aj_risk_gamma(risk, AJ_BASE, o, by, 1 - by);
            assert_that(mixed.error < 0.5 * fabs(charm));
            assert_close(mixed.value, charm, 1e-6, 4 * mixed.error);
        }
    assert_close(aj_risk_gamma(risk, AJ_BASE, FORMULA, TODAY, TODAY).value, decay, 1e-6, 0);
    aj_risk_free(risk);
}

/* A bump of the date takes almost no path across a strike at the money, so it can miss half of how
 * delta decays. */
TEST(a_gamma_that_few_paths_show_is_not_trusted) {
    aj_tape *tape =
        tape_of("input today = 2026-12-28\ninput spot = 100\n"
                "s = black_scholes_step(spot, 0, 0.2, 0, years(today, 2026-12-29), normal())\n"
                "output y = max(s - 100, 0)");
    aj_compile_options compile = on_backend("bytecode");
    aj_kernel *kernel = aj_compile(tape, &compile, NULL);
    aj_risk_options options = aj_risk_defaults();
    options.gammas = (const char *[]){"today"};
    options.gamma_count = 1;
    aj_risk *risk = aj_risk_run(kernel, &options, NULL);
    assert_that(risk && aj_risk_warning(risk, 0));
    assert_string_equal(aj_risk_warning(risk, 0)->kind, "unreliable");
    aj_risk_free(risk);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
}

/* It frees the tape. */
static void assert_check_passes(aj_tape *tape) {
    aj_compile_options compile = on_backend("bytecode");
    aj_check_options options = aj_check_defaults();
    options.compile = &compile;
    options.paths = PATHS;
    options.gammas = (const char *[]){"today"};
    options.gamma_count = 1;
    aj_error error;
    aj_check *check = aj_check_run(tape, &options, &error);
    assert_succeeds(check, error);
    if (!aj_check_about(check)->passed)
        fail_here("%s", aj_check_about(check)->headline);
    const aj_greek_check *theta = aj_check_greek(check, 0);
    assert_int_equal(theta->input, TODAY);
    assert_int_equal(theta->verdict, AJ_CHECK_PASSED);
    assert_int_equal(theta->side, 1);
    assert_int_equal(aj_check_about(check)->skipped_gammas, 0);
    aj_check_free(check);
    aj_tape_free(tape);
}

TEST(the_check_bumps_a_date_forward) { assert_check_passes(record(from_curve)); }

TEST(the_check_stays_within_the_one_day_allowed) {
    aj_tape *tape = record(from_curve);
    aj_date_day((aj_date){tape, date_of("2026-12-28").day, TODAY});
    assert_check_passes(tape);
}

TEST(on_the_day_of_expiry_there_is_a_value_and_no_theta) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_date today = aj_date_input(tape, "today", date_of("2027-12-28"));
    aj_value time = aj_years(today, date_of("2027-12-28"), AJ_ACT_365F);
    aj_output(tape, "y", aj_add(1, aj_sqrt(aj_min(time, aj_mul(2, time)))));
    aj_compile_options options = on_backend("bytecode");
    aj_result *result = run_tape(tape, &options, 1);
    assert_exactly(aj_result_value_at(result, 0).value, 1);
    assert_exactly(aj_result_greek_at(result, 0, TODAY).value, NAN);
    aj_result_free(result);
    aj_tape_free(tape);
}

/* Tomorrow's curve has no such pillar, and is flat up to the next. */
TEST(a_pillar_on_today_is_about_to_pass) {
    aj_tape *tape =
        tape_of("input today = 2026-12-28\n"
                "times = years(today, [2026-12-28, 2027-12-28, 2028-12-28])\n"
                "t = times[1]\n"
                "vol = forward_vol(0, t, times, [0.3, 0.2, 0.25])\n"
                "output formula = black(100, 100, vol, t)\n"
                "output call = max(black_scholes_step(100, 0, vol, 0, t, normal()) - 100, 0)\n"
                "output bond = 100 * discount(t, times, [0.05, 0.04, 0.03])\n");
    aj_compile_options options = on_backend("bytecode");
    for (int no_hoist = 0; no_hoist < 2; no_hoist++) {
        options.no_hoist = no_hoist;
        aj_result *result = run_tape(tape, &options, PATHS);
        for (size_t o = FORMULA; o <= PATHWISE; o++) {
            aj_estimate theta = aj_result_greek_at(result, o, TODAY);
            assert_close(theta.value, exact_theta(o), 1e-7, 4 * theta.error);
        }
        assert_close(aj_result_greek_at(result, 2, TODAY).value, 4 * exp(-0.04) / 365, 1e-7, 0);
        aj_result_free(result);
    }
    aj_tape_free(tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_a_pillar_of_any_kind),
        cmocka_unit_test(on_every_backend),
        cmocka_unit_test(a_pillar_on_today_is_about_to_pass),
        cmocka_unit_test(in_fp32_with_nothing_hoisted),
        cmocka_unit_test(other_figures_are_as_without_theta),
        cmocka_unit_test(only_a_kink_that_paths_take_runs_them_again),
        cmocka_unit_test(each_scenario_has_its_own_way_forward),
        cmocka_unit_test(gammas_look_forward_too),
        cmocka_unit_test(a_gamma_that_few_paths_show_is_not_trusted),
        cmocka_unit_test(the_check_bumps_a_date_forward),
        cmocka_unit_test(the_check_stays_within_the_one_day_allowed),
        cmocka_unit_test(on_the_day_of_expiry_there_is_a_value_and_no_theta),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
