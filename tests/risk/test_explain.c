/* The explain, against closed forms that Simpson's rule integrates along the line. */
#include "tests/support/payoffs.h"

#define DIGITAL SPOT_AT_EXPIRY "output y = where(s > 100, 1, 0)\n"
#define FORMULA "input spot = 100\ninput vol = 0.2\noutput y = black(spot, 100, vol, 1)\n"

static const aj_binding crash[] = {{"spot", 88}, {"vol", 0.3}};

typedef struct request {
    const aj_binding *to;
    size_t count;
    aj_run_options run;
    aj_compile_options compile;
} request;

static request moving(const aj_binding *to, size_t count) {
    request r = {to, count, aj_run_defaults(), on_backend("bytecode")};
    r.run.paths = 20000;
    return r;
}

static aj_explanation *try_explain(const char *first, const char *second, request r,
                                   aj_error *error) {
    aj_tape *from = tape_of(first), *to = second ? tape_of(second) : from;
    aj_explain_options options = {sizeof options, &r.compile, &r.run, .to_inputs = r.to,
                                  .to_input_count = r.count};
    aj_explanation *explanation = aj_explain(from, to, &options, error);
    aj_tape_free(from);
    aj_tape_free(second ? to : NULL);
    return explanation;
}

/* A NULL second script is the first one's tape again. */
static aj_explanation *explain(const char *first, const char *second, request r) {
    aj_error error;
    aj_explanation *explanation = try_explain(first, second, r, &error);
    assert_succeeds(explanation, error);
    return explanation;
}

static aj_estimate part_of(const aj_explanation *explanation, size_t output, const char *name) {
    const aj_explained_part *part;
    for (size_t p = 0; (part = aj_explain_part(explanation, output, p)); p++)
        if (strcmp(part->name, name) == 0)
            return part->estimate;
    fail_here("there is no part '%s'", name);
}

static const aj_warning *warning_of(const aj_explanation *explanation, const char *kind) {
    const aj_warning *warning;
    for (size_t i = 0; (warning = aj_explain_warning(explanation, i)); i++)
        if (strcmp(warning->kind, kind) == 0)
            break;
    return warning;
}

static void assert_within(aj_estimate got, double want, double most_error) {
    assert_close(got.value, want, 1e-13, 4 * got.error);
    assert_close(got.error, 0, 0, most_error);
}

static void assert_adds_up(const aj_explanation *explanation) {
    const aj_explained_output *output;
    for (size_t o = 0; (output = aj_explain_output(explanation, o)); o++) {
        double sum = output->unexplained.value, size = 1 + fabs(output->from.value);
        for (size_t p = 0; p < output->part_count; p++)
            sum += aj_explain_part(explanation, o, p)->estimate.value;
        assert_close(sum, output->change.value, 0, 1e-13 * size);
        assert_close(output->to.value - output->from.value, output->change.value, 0, 1e-13 * size);
    }
}

static void assert_explained(const aj_explanation *explanation, double most_error) {
    assert_adds_up(explanation);
    const aj_explained_output *output;
    for (size_t o = 0; (output = aj_explain_output(explanation, o)); o++)
        assert_within(output->unexplained, 0, most_error);
    assert_null(warning_of(explanation, "unexplained"));
}

/* ---- Closed forms ---- */

typedef struct split {
    double spot, vol;
} split;

static split slopes(bool is_digital, double spot, double vol) {
    double d1 = log(spot / 100) / vol + vol / 2, d2 = d1 - vol;
    double density = exp(-d2 * d2 / 2) / sqrt(2 * M_PI);
    return is_digital ? (split){density / (spot * vol), -density * d1 / vol}
                      : (split){black_scholes(spot, vol).delta, 100 * density};
}

/* From a spot of 100 and a vol of 0.2. */
static split true_parts(bool is_digital, const aj_binding to[2]) {
    enum { STEPS = 2000 };
    split move = {to[0].value - 100, to[1].value - 0.2}, sum = {0};
    for (int i = 0; i <= STEPS; i++) {
        double t = (double)i / STEPS, weight = i % 2 ? 4 : i % STEPS ? 2 : 1;
        split greeks = slopes(is_digital, 100 + t * move.spot, 0.2 + t * move.vol);
        sum.spot += weight * greeks.spot * move.spot / (3 * STEPS);
        sum.vol += weight * greeks.vol * move.vol / (3 * STEPS);
    }
    return sum;
}

/* ---- Tests ---- */

TEST(a_formula_is_explained_to_nine_digits) {
    static const aj_binding moves[][2] = {{{"spot", 88}, {"vol", 0.3}},
                                          {{"spot", 100.1}, {"vol", 0.2}},
                                          {{"spot", 400}, {"vol", 0.01}}};
    for (size_t m = 0; m < AJ_COUNT(moves); m++) {
        aj_explanation *explanation = explain(FORMULA, NULL, moving(moves[m], 2));
        split want = true_parts(false, moves[m]);
        double allowed = 1e-9 * (fabs(want.spot) + fabs(want.vol));
        assert_close(part_of(explanation, 0, "spot").value, want.spot, 0, allowed);
        assert_close(part_of(explanation, 0, "vol").value, want.vol, 0, allowed);
        assert_int_equal(aj_explain_output(explanation, 0)->part_count, 2);
        assert_explained(explanation, 10 * allowed);
        aj_explanation_free(explanation);
    }
}

TEST(a_usual_day_takes_five_runs_and_its_ends_are_plain_runs) {
    request r = moving((aj_binding[]){{"spot", 101}, {"vol", 0.205}}, 2);
    r.run.paths = 20001; /* the last group is short */
    aj_explanation *explanation = explain(CALL, NULL, r);
    assert_int_equal(aj_explain_about(explanation)->runs, 5);
    assert_explained(explanation, 2e-4);
    r.run.inputs = r.to;
    r.run.input_count = r.count;
    aj_result *plain =
        aj_run(aj_result_about(aj_explain_about(explanation)->to)->kernel, &r.run, NULL);
    assert_exactly(aj_explain_output(explanation, 0)->to.value, aj_result_value_at(plain, 0).value);
    assert_exactly(aj_explain_output(explanation, 0)->to.error, aj_result_value_at(plain, 0).error);
    aj_result_free(plain);
    aj_explanation_free(explanation);
}

TEST(every_count_of_paths_and_threads_adds_up_to_the_same_bits) {
    static const uint64_t counts[] = {2, 31, 65, 129, 1000, 16385, 24000};
    for (size_t n = 0; n < 3 * AJ_COUNT(counts); n++) {
        request r = moving(crash, 2);
        r.run.paths = counts[n / 3];
        r.run.sampler = (aj_sampler)(n % 3);
        aj_estimate parts[2];
        for (int i = 0; i < 2; i++) {
            r.run.threads = 1 + 2 * i;
            aj_explanation *explanation = explain(CALL, NULL, r);
            assert_adds_up(explanation);
            parts[i] = part_of(explanation, 0, "vol");
            aj_explanation_free(explanation);
        }
        assert_memory_equal(&parts[0], &parts[1], sizeof *parts);
    }
}

/* The second tape has another strike, so that "today" spans two kernels. */
TEST(intervals_cover_the_true_parts_95_times_in_100) {
    enum { SEEDS = 200 };
    static const char *const firsts[] = {SPOT_AT_EXPIRY "output y = max(s - 101, 0)\n",
                                         SPOT_AT_EXPIRY "output y = where(s > 101, 1, 0)\n"};
    for (int is_digital = 0; is_digital < 2; is_digital++) {
        split parts = true_parts(is_digital, crash);
        double today =
            is_digital
                ? (erfc(0.1 / M_SQRT2) - erfc((0.1 + log(1.01) / 0.2) / M_SQRT2)) / 2
                : black_scholes(100, 0.2).price - 1.01 * black_scholes(100 / 1.01, 0.2).price;
        double want[] = {today, parts.spot, parts.vol, 0}, hits[AJ_COUNT(want)] = {0};
        request r = moving(crash, 2);
        r.run.paths = 8192;
        r.run.threads = 1;
        for (r.run.seed = 0; r.run.seed < SEEDS; r.run.seed++) {
            aj_explanation *e = explain(firsts[is_digital], is_digital ? DIGITAL : CALL, r);
            aj_estimate got[] = {part_of(e, 0, "today"), part_of(e, 0, "spot"),
                                 part_of(e, 0, "vol"), aj_explain_output(e, 0)->unexplained};
            for (size_t f = 0; f < AJ_COUNT(want); f++)
                hits[f] += fabs(got[f].value - want[f]) <= 2 * got[f].error;
            assert_null(warning_of(e, "unexplained"));
            aj_explanation_free(e);
        }
        print_message("a %s covers today, spot, vol and unexplained %.3f, %.3f, %.3f and %.3f\n",
                      is_digital ? "digital" : "call", hits[0] / SEEDS, hits[1] / SEEDS,
                      hits[2] / SEEDS, hits[3] / SEEDS);
        for (size_t f = 0; f < 3; f++)
            assert_close(hits[f] / SEEDS, 0.95, 0, 0.046); /* three standard deviations */
        assert_that(hits[3] / SEEDS > 0.95 - 0.046); /* its error holds a bound on the quadrature */
    }
}

TEST(a_move_that_takes_no_path_across_a_jump_has_an_honest_error) {
    aj_explanation *explanation =
        explain(DIGITAL, NULL, moving(&(aj_binding){"spot", 100.00001}, 1));
    double want = 1e-5 * slopes(true, 100, 0.2).spot;
    assert_exactly(aj_explain_output(explanation, 0)->change.value, 0);
    assert_within(aj_explain_output(explanation, 0)->change, want, 1e-5);
    assert_within(part_of(explanation, 0, "spot"), want, want / 20);
    assert_int_equal(aj_explain_about(explanation)->runs, 5);
    assert_explained(explanation, 1e-5);
    aj_explanation_free(explanation);
}

TEST(a_rise_between_the_nodes_is_found) {
    static const char script[] = "input x = 0\noutput y = norm_cdf((x - 0.33) / 0.001)\n";
    aj_explanation *explanation = explain(script, NULL, moving(&(aj_binding){"x", 1}, 1));
    assert_within(part_of(explanation, 0, "x"), 1, 1e-8);
    assert_explained(explanation, 1e-8);
    aj_explanation_free(explanation);
}

/* With a = 3t and b = 1 + t, the option is in the money from t = 1/3. */
TEST(a_kink_on_inputs_alone_splits_the_line_once) {
    static const char script[] = "input a = 0\ninput b = 1\noutput y = max(a - 1, 0) * b\n";
    aj_explanation *explanation =
        explain(script, NULL, moving((aj_binding[]){{"a", 3}, {"b", 2}}, 2));
    assert_within(part_of(explanation, 0, "a"), 10. / 3, 1e-9);
    assert_within(part_of(explanation, 0, "b"), 2. / 3, 1e-9);
    assert_that(aj_explain_about(explanation)->runs < 25);
    aj_explanation_free(explanation);
}

TEST(a_jump_on_inputs_alone_goes_to_those_that_cross_it) {
    static const char script[] = "input a = 0\ninput b = 0\ninput c = 1\n"
                                 "output together = where(a > 0.5, 5, 0) - where(b > 0.5, 2, 0)\n"
                                 "output basket = where(3 * a + b > 1, 8, 0) * c\n"
                                 "output band = where(a > 0.6 and b < 0.8, 1, 0)\n"
                                 "output at_once = where(a > 0, 1, 0)\n";
    aj_binding to[] = {{"a", 1}, {"b", 1}, {"c", 2}};
    aj_explanation *e = explain(script, NULL, moving(to, 3));
    assert_within(part_of(e, 0, "a"), 5, 0);
    assert_within(part_of(e, 0, "b"), -2, 0);
    assert_within(part_of(e, 1, "a"), 7.5, 1e-6);
    assert_within(part_of(e, 1, "b"), 2.5, 1e-6);
    assert_within(part_of(e, 1, "c"), 6, 1e-9);
    assert_within(part_of(e, 2, "a"), 1, 0);
    assert_within(part_of(e, 2, "b"), -1, 0);
    assert_within(part_of(e, 3, "a"), 1, 0);
    assert_explained(e, 1e-6);
    aj_explanation_free(e);
}

/* The chance that s is over 90 is N(d2), until the spot itself reaches 90. */
TEST(a_barrier_on_a_running_minimum_is_explained_when_the_spot_passes_it) {
    static const char script[] = SPOT_AT_EXPIRY "output y = where(min(spot, s) > 90, 1, 0)\n";
    aj_explanation *explanation = explain(script, NULL, moving(crash, 1));
    assert_within(part_of(explanation, 0, "spot"), -erfc((0.1 + log(0.9) / 0.2) / M_SQRT2) / 2,
                  0.01);
    assert_that(aj_explain_about(explanation)->runs < 25);
    assert_explained(explanation, 0.01);
    aj_explanation_free(explanation);
}

/* In fp32, the doubles on the two sides of the barrier are one number. */
TEST(a_jump_is_crossed_however_the_kernel_rounds_its_condition) {
    static const char script[] =
        "input x = 100\noutput y = where(min(exp(x / 49), 99 + normal()) > 6.9, 1, 0)\n";
    request r = moving(&(aj_binding){"x", 90}, 1);
    r.run.paths = 128;
    r.compile.backend = "simd";
    r.compile.precision = AJ_FP32;
    r.compile.jumps = AJ_JUMPS_OFF;
    if (!aj_backend_probe("simd", 0).available)
        skip();
    aj_explanation *explanation = explain(script, NULL, r);
    assert_within(part_of(explanation, 0, "x"), -1, 0);
    aj_explanation_free(explanation);
}

TEST(an_infinite_greek_at_an_end_does_no_harm) {
    static const char script[] = "input x = 0\ninput still = 0\noutput y = sqrt(x) + sqrt(still)\n";
    aj_explanation *explanation = explain(script, NULL, moving(&(aj_binding){"x", 4}, 1));
    assert_within(part_of(explanation, 0, "x"), 2, 1e-6);
    assert_within(part_of(explanation, 0, "still"), 0, 0);
    aj_explanation_free(explanation);
}

TEST(an_array_is_one_part_with_the_error_of_its_sum) {
    static const char script[] = "input k = 1\ninput w = [1, 1, 1]\nz = normal()\n"
                                 "output y = k + w[0] * z + w[2] * (3 - z)\n";
    aj_explanation *e = explain(script, NULL, moving((aj_binding[]){{"w[0]", 2}, {"w[2]", 2}}, 2));
    const aj_explained_part *array = aj_explain_part(e, 0, 1),
                            *last = aj_explain_element(e, 0, 1, 1);
    assert_string_equal(array->name, "w");
    assert_int_equal(array->element_count, 2);
    assert_within(array->estimate, 3, 1e-14);
    assert_string_equal(last->name, "w[2]");
    assert_close(last->estimate.error, 1 / sqrt(20000), 0.3, 0);
    assert_exactly(aj_explain_input(e, last->input)->to, 2);
    assert_null(aj_explain_element(e, 0, 1, 2));
    assert_null(aj_explain_part(e, 0, 2));
    assert_null(aj_explain_output(e, 1));
    aj_explanation_free(e);
}

/* y is x times the days left. The date goes first, so x moves with 7 days left. */
TEST(a_date_moves_first) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_date today = aj_date_input(tape, "valuation", aj_fixed_date(20000));
    aj_value x = aj_input(tape, "x", 2);
    aj_output(tape, "y", aj_mul(x, aj_days(today, aj_fixed_date(20010))));
    aj_explain_options options = aj_explain_defaults();
    options.to_inputs = (aj_binding[]){{"valuation", 20003}, {"x", 3}};
    options.to_input_count = 2;
    aj_error error;
    aj_explanation *e = aj_explain(tape, tape, &options, &error);
    aj_tape_free(tape);
    assert_succeeds(e, error);
    assert_int_equal(aj_explain_output(e, 0)->part_count, 2);
    assert_within(part_of(e, 0, "today"), -6, 0);
    assert_within(part_of(e, 0, "x"), 7, 0);
    assert_true(aj_explain_input(e, 0)->is_date);
    aj_explanation_free(e);
}

TEST(what_only_one_market_has_is_in_today) {
    static const char first[] = "input old = 5\ninput x = 1\noutput gone = old + normal()\n"
                                "output y = old * x\n";
    static const char second[] =
        "input x = 2\ninput new = 7\noutput y = new * x\noutput come = x\n";
    aj_explanation *e = explain(first, second, moving(NULL, 0));
    assert_within(part_of(e, 0, "today"), 2, 0);
    assert_within(part_of(e, 0, "x"), 7, 0);
    assert_within(part_of(e, 1, "today"), 1, 0);
    assert_string_equal(aj_explain_output(e, 2)->name, "gone");
    assert_within(part_of(e, 2, "today"), -5, 0.01);
    assert_exactly(aj_explain_input(e, 2)->to, NAN);
    assert_mentions(warning_of(e, "unmatched")->message,
                    "inputs new, old and the outputs come, gone");
    assert_explained(e, 1e-12);
    aj_explanation_free(e);
}

TEST(what_the_greeks_miss_is_left_and_warned_of) {
    static const char *const spot[] = {"spot"};
    request requests[] = {moving(crash, 2), moving(crash, 2), moving(crash, 2)};
    requests[0].compile.jumps = AJ_JUMPS_OFF;
    requests[1].compile.greeks = spot;
    requests[1].compile.greek_count = 1;
    static const char *const scripts[] = {
        DIGITAL, FORMULA,
        "input spot = 100\ninput vol = 0.2\n"
        "op f(x) = x\nderivative f(x) = 2\noutput y = spot + f(vol)\n"};
    static const char *const causes[] = {"miss a jump", "gets no Greeks", "wrong rule"};
    split digital = true_parts(true, crash);
    double left[] = {digital.spot + digital.vol, true_parts(false, crash).vol, -0.1};
    for (size_t i = 0; i < AJ_COUNT(scripts); i++) {
        aj_explanation *e = explain(scripts[i], NULL, requests[i]);
        assert_within(aj_explain_output(e, 0)->unexplained, left[i], 0.01);
        assert_mentions(warning_of(e, "unexplained")->message, causes[i]);
        assert_adds_up(e);
        aj_explanation_free(e);
    }
}

TEST(more_barriers_than_the_runs_can_follow_are_warned_of) {
    static const char script[] = "input x = 0\nn = 0\nfor i in 0..60 { n += where(x > i, x, 0) }\n"
                                 "output y = n + 0 * normal()\n";
    aj_explanation *e = explain(script, NULL, moving(&(aj_binding){"x", 60}, 1));
    assert_that(aj_explain_about(e)->runs < 300);
    assert_mentions(warning_of(e, "unexplained")->message, "more barriers");
    assert_adds_up(e);
    aj_explanation_free(e);
}

static bool cancel(double fraction_done, __attribute__((unused)) void *unused) {
    return fraction_done < 0.6;
}

TEST(a_failure_says_where) {
    static const struct {
        const char *script, *place;
    } cases[] = {
        {"input x = -1\nrequire x < 0, \"negative\"\noutput y = x\n", "in the second market: "},
        {"input x = -1\noutput y = log(x)\n", "in the first market: "},
        {"input x = -1\noutput y = sqrt(x^2 - 0.1)\n", "50% of the way between the markets: "},
        {"input z = 1\noutput y = z\n", "in the second market: there is no input named 'x'"},
    };
    aj_error error;
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        assert_null(try_explain(cases[i].script, NULL, moving(&(aj_binding){"x", 1}, 1), &error));
        assert_mentions(error.message, cases[i].place);
        assert_null(strstr(error.message, "scenario"));
    }
    request r = moving(crash, 2);
    r.run.progress = cancel;
    assert_null(try_explain(CALL, NULL, r, &error));
    assert_int_equal(error.status, AJ_CANCELLED);
    assert_null(aj_explain(NULL, NULL, NULL, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_formula_is_explained_to_nine_digits),
        cmocka_unit_test(a_usual_day_takes_five_runs_and_its_ends_are_plain_runs),
        cmocka_unit_test(every_count_of_paths_and_threads_adds_up_to_the_same_bits),
        cmocka_unit_test(intervals_cover_the_true_parts_95_times_in_100),
        cmocka_unit_test(a_move_that_takes_no_path_across_a_jump_has_an_honest_error),
        cmocka_unit_test(a_rise_between_the_nodes_is_found),
        cmocka_unit_test(a_kink_on_inputs_alone_splits_the_line_once),
        cmocka_unit_test(a_jump_on_inputs_alone_goes_to_those_that_cross_it),
        cmocka_unit_test(a_barrier_on_a_running_minimum_is_explained_when_the_spot_passes_it),
        cmocka_unit_test(a_jump_is_crossed_however_the_kernel_rounds_its_condition),
        cmocka_unit_test(an_infinite_greek_at_an_end_does_no_harm),
        cmocka_unit_test(an_array_is_one_part_with_the_error_of_its_sum),
        cmocka_unit_test(a_date_moves_first),
        cmocka_unit_test(what_only_one_market_has_is_in_today),
        cmocka_unit_test(what_the_greeks_miss_is_left_and_warned_of),
        cmocka_unit_test(more_barriers_than_the_runs_can_follow_are_warned_of),
        cmocka_unit_test(a_failure_says_where),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
