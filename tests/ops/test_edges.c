/* Standard ops at the edges of their domains, and within rounding of them. */
#include "base/text.h"
#include "tests/support/scripts.h"

#define SHORT_CURVE "[0, 1, 2], [0.5, 0.02, 0.03]"
/* Long enough to be looked up. Both have forward rates of 0.02 up to 1, and then 0.04. */
#define LONG_CURVE "[0, 1, 2, 3, 4, 5], [0.5, 0.02, 0.03, 0.03, 0.03, 0.03]"

typedef struct edge {
    const char *expression; /* in terms of x, which is `at`, and of an input `one` */
    double at, value, slope;
} edge;

/* x is an input, a known number, or an input plus a draw times 0. */
typedef enum kind { INPUT, KNOWN, RANDOM } kind;

static aj_tape *tape_at(const char *expression, double x, kind of_x) {
    static const char *const spellings[] = {"at", "known", "at + 0 * normal()"};
    char script[400];
    aj_format(script, sizeof script,
              "const known = %.17g\ninput at = known\ninput one = 1\nx = %s\noutput y = %s", x,
              spellings[of_x], expression);
    return record_script(script, NULL);
}

/* A slope of NaN is not looked at. */
static void expect(const edge *e, double x, kind of_x) {
    double value = figure_of(tape_at(e->expression, x, of_x), NULL);
    if (!is_close(value, e->value, 1e-11, 1e-11))
        fail_here("%s is %.17g at %.17g, not %g", e->expression, value, x, e->value);
    if (of_x == KNOWN || isnan(e->slope))
        return;
    double slope = figure_of(tape_at(e->expression, x, of_x), "at");
    if (!is_close(slope, e->slope, 1e-11, 1e-13))
        fail_here("%s has the slope %.17g at %.17g, not %g", e->expression, slope, x, e->slope);
}

/* On the edge, and `rounding` to either side of it. */
static void expect_around(const edge *edges, size_t count, double rounding, kind last) {
    for (const edge *e = edges; e < edges + count; e++)
        for (kind of_x = INPUT; of_x <= last; of_x++)
            for (int side = -1; side <= 1; side++)
                expect(e, e->at + side * rounding, of_x);
}

TEST(a_length_of_time_within_rounding_of_zero_is_zero) {
    static const edge edges[] = {
        {"black(110, 100, 0.2, 1 - x)", 1, 10, 0},
        {"black(100, 100, 0.2, 1 - x)", 1, 0, NAN},
        {"bachelier(-1, -3, 0.2, 1 - x)", 1, 2, 0},
        {"bachelier(-3, -1, 0.2, 1 - x)", 1, 0, 0},
        {"survival(1, 1, 0.04 * (1 - x))", 1, 1, 0},
        {"discount(1 - x, [1], [0.03])", 1, 1, 0.03},
        {"forward_rate(1 - x, 1, [1], [0.03])", 1, 0.03, 0},
        {"cash_dividends(x, 1, 0, [1], [5])", 1, 0, 0},
        {"black_scholes_step(100, 0.03, 0.2, 0, 1 - x, 1)", 1, 100, NAN},
        {"local_vol_step(100, 0.03, x, 1, [1], [1], [0.2], 1)", 1, 100, NAN},
        {"merton_step(100, 0.03, 0.2, 1, 0, 0.1, 1 - x, poisson(1 - x, 0.9), 1, 1)", 1, 100, NAN},
        {"sum(heston_step(1, 0.04, 0.03, 2, 0.09, 1, -0.7, 1 - x, 1, 1))", 1, 1.04, NAN},
        {"sum(heston_qe_step(1, 0.04, 0.03, 2, 0.09, 1, -0.7, 1 - x, 1, 1))", 1, 1.04, NAN},
        {"sum(heston_qe_step(1, 0, 0.03, 2, 0.09, 1, -0.7, 1 - x, 1, 1))", 1, 1, NAN},
        {"sum(sabr_step(1, 0.2, 0.3, 0.4, -0.3, 1 - x, 1, 1))", 1, 1.2, NAN},
        {"sum(hull_white_step(0.25, 0.5, x, 1, 0.1, 0.01, [1], [0.03], 1, 1))", 1, 0.75, NAN},
        {"hull_white_bond(0.01, x, 1, 0.1, 0.01, [1], [0.03])", 1, 1, 0.04},
        {"hull_white_bond(0, 1 - x, 1, 0.1, 0, [1], [0])", 1, 1, 0},
        {"clamp(2, x, 1)", 1, 1, 0}};
    expect_around(edges, AJ_COUNT(edges), 4e-16, RANDOM);
    expect_around(edges, AJ_COUNT(edges), 2e-12, RANDOM); /* thirty years, summed daily */
}

/* Merging two grids leaves such steps. Each gives its state back, whatever its parameters. */
TEST(a_step_of_no_length_spoils_no_greek) {
    static const edge edges[] = {
        {"black_scholes_step(x, x, x, 0, -1e-16, 1)", 0.5, 0.5, 1},
        {"local_vol_step(x, x, 1, 1 - 1e-16, [1], [1], [x], 1)", 0.5, 0.5, 1},
        {"merton_step(x, x, x, x, x, x, -1e-16, 0, 1, 1)", 0.5, 0.5, 1},
        {"sum(heston_step(x, x, x, x, x, x, x, -1e-16, 1, 1))", 0.5, 1, 2},
        {"sum(heston_qe_step(x, x, x, x, x, x, x, -1e-16, 1, 1))", 0.5, 1, 2},
        {"sum(heston_qe_step(x, x - 0.5, x, x, x, x, x, -1e-16, 1, 1))", 0.5, 0.5, 2},
        {"sum(sabr_step(x, x, x, x, x, -1e-16, 1, 1))", 0.5, 1, 2},
        {"sum(hull_white_step(x, x, 1, 1 - 1e-16, x, x, [1], [x], 1, 1))", 0.5, 1, 2}};
    expect_around(edges, AJ_COUNT(edges), 0, RANDOM);
}

TEST(a_time_within_rounding_of_a_date_is_on_it) {
    static const edge edges[] = {{"cash_dividends(0, x, 0, [1], [5])", 1, 5, 0},
                                 {"cash_dividends(x, 2, 0, [1], [5])", 1, 0, 0},
                                 {"cash_dividends(0, 1, 0, [x], [5])", 1, 5, 0},
                                 {"-log(discount(x, " SHORT_CURVE "))", 1, 0.02, 0.03},
                                 {"-log(discount(x, " LONG_CURVE "))", 1, 0.02, 0.03},
                                 {"forward_rate(0, x, " LONG_CURVE ")", 1, 0.02, 0.01},
                                 {"local_vol(1, x, [1], [0, 1, 2], [0.1, 0.2, 0.5])", 1, 0.2, 0.2}};
    expect_around(edges, AJ_COUNT(edges), 2e-12, KNOWN);
}

TEST(prices_within_rounding_are_equal) {
    static const edge edges[] = {{"implied_vol(x, 1.1, 0.8, 1)", 0.3, 0, NAN},
                                 {"implied_vol(0.3, x, 0.8, 1)", 1.1, 0, NAN},
                                 {"implied_vol(min(x - 1, 0), 1, 2, 1)", 1, 0, NAN},
                                 {"black(x, 0.3, 0.2, 0)", 0.3, 0, 0.5},
                                 {"bachelier(-x, -0.3, 0, 1)", 0.3, 0, -0.5},
                                 {"black(x - 0.3, 1, 0.2, 1)", 0.3, 0, 0},
                                 {"black(x - 0.3, -1, 0.2, 1)", 0.3, 1, 1},
                                 {"black_scholes_step(x - 0.3, 0, 0, 0, 1, 1)", 0.3, 0, 1},
                                 {"clamp(0, 1e9 * x, 3e8) / 3e8", 0.3, 1, NAN}};
    expect_around(edges, AJ_COUNT(edges), 4e-16, RANDOM);
}

TEST(more_than_rounding_is_still_refused) {
    static const char *const expressions[] = {"black(110, 100, 0.2, x)",
                                              "discount(x, [1], [0])",
                                              "implied_vol(0.5 + x, 1.5, 1, 1)",
                                              "implied_vol(1.5 + x / 1e7, 1.5, 1, 1)",
                                              "implied_vol(0.1, 1, 1, -x / 1e7)",
                                              "cash_dividends(1, 1 + x, 0, [1], [1])",
                                              "clamp(0, 1, 1 + x)"};
    for (size_t e = 0; e < AJ_COUNT(expressions); e++) {
        aj_error error;
        assert_null(run_once(tape_at(expressions[e], -1e-8, INPUT), &error));
        assert_int_equal(error.status, AJ_INVALID);
    }
}

TEST(pillars_within_rounding_are_one_time_given_twice) {
    static const char *const expressions[] = {"discount(1, [0.3, x + 0.2], [0.01, 0.02])",
                                              "local_vol(1, 1, [1], [0.3, x + 0.2], [0.1, 0.2])"};
    for (size_t e = 0; e < AJ_COUNT(expressions); e++) {
        aj_error error;
        assert_null(run_once(tape_at(expressions[e], 0.1, INPUT), &error));
        assert_mentions(error.message, "times must increase");
    }
}

TEST(a_summed_grid_pays_each_dividend_once_and_on_its_date) {
    static const int grids[] = {4, 12, 52, 250, 252, 360, 365};
    for (size_t g = 0; g < AJ_COUNT(grids); g++) {
        int per_year = grids[g];
        aj_value dates[] = {aj_number(0), aj_number(1), aj_number(7), aj_number(30)};
        aj_curve paid = {dates, dates, AJ_COUNT(dates)}; /* each amount is its date */
        double start = 0;
        for (int i = 1; i <= 30 * per_year; i++) {
            double end = start + 1.0 / per_year;
            int year = i % per_year ? 0 : i / per_year;
            double due = year == 1 || year == 7 || year == 30 ? year : 0;
            assert_exactly(aj_cash_dividends(start, end, 0, paid).number, due);
            start = end;
        }
    }
}

/* The dividend is paid if x + z is past 1, and that chance has the slope of the normal density. */
TEST(a_random_end_jumps_at_a_dividend) {
    aj_error error;
    aj_tape *tape = record_script(
        "input x = 1\noutput y = cash_dividends(-9, x + normal(), 0, [1], [1])", NULL);
    aj_kernel *kernel = aj_compile(tape, NULL, &error);
    aj_result *result = aj_run(kernel, NULL, &error);
    assert_succeeds(result, error);
    aj_estimate delta = aj_result_greek(result, "y", "x");
    assert_close(delta.value, 1 / sqrt(2 * M_PI), 0, 4 * fmin(delta.error, 0.01));
    aj_result_free(result);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
}

/* Moving a first pillar t up from 0 gives the piece after it the rate (0.02 - 0.5 t) / (1 - t). */
TEST(a_curve_that_starts_at_zero_has_one_slope_there) {
    static const edge edges[] = {
        {"discount(x, " SHORT_CURVE ")", 0, 1, -0.02},
        {"discount(x, " LONG_CURVE ")", 0, 1, -0.02},
        {"forward_rate(x, 2, " SHORT_CURVE ")", 0, 0.03, 0.005},
        {"forward_rate(x, 2, " LONG_CURVE ")", 0, 0.03, 0.005},
        {"forward_vol(x, 1, [0, 4], [0.25, 0.5])", 0, 0.5, 0},
        {"log(hull_white_bond(0, x, 1, 0.1, 0, " LONG_CURVE "))", 0, -0.02, 0.02},
        {"-log(discount(0.5, [x, 1], [0.5, 0.02]))", 0, 0.01, 0.24},
        {"-log(discount(0.5, [x, 1, 2, 3, 4, 5], [0.5, 0.02, 0, 0, 0, 0]))", 0, 0.01, 0.24},
        {"discount(x, [one - 1, 1], [0.5, 0.02])", 0, 1, -0.02},
        {"discount(one - 1, [x, 1], [0.5, 0.02])", 0, 1, 0}};
    expect_around(edges, AJ_COUNT(edges), 1e-16, KNOWN);
}

TEST(a_bond_that_matures_on_a_pillar_has_the_rate_of_each_side) {
    static const edge edges[] = {
        {"hull_white_bond(0, 1, x, 0.1, 0.01, " SHORT_CURVE ")", 1, 1, -0.04},
        {"hull_white_bond(0, x, 1, 0.1, 0.01, " LONG_CURVE ")", 1, 1, 0.02},
        {"hull_white_bond(0, one, x, 0.1, 0.01, " LONG_CURVE ")", 1, 1, -0.04},
        {"hull_white_bond(0, x, one, 0.1, 0.01, " SHORT_CURVE ")", 1, 1, 0.02},
        {"hull_white_bond(0, x, x, 0.1, 0.01, " SHORT_CURVE ")", 1, 1, 0}};
    expect_around(edges, AJ_COUNT(edges), 4e-16, KNOWN);
}

TEST(other_edges_have_their_one_slope) {
    static const edge edges[] = {{"clamp(0, x, 1)", 1, 1, 1},
                                 {"clamp(0, 1, x)", 1, 1, 0},
                                 {"clamp(2, x, 1)", 1, 1, 0},
                                 {"clamp(2, 1, x)", 1, 1, 1},
                                 {"clamp(0, x, x)", 1, 1, 1},
                                 {"black(x, 0, 0.2, 1)", 0, 0, 1},
                                 {"black(x, 1, 0.2, 1)", 0, 0, 0},
                                 {"black_scholes_step(x, 0, 0, one - 1, 1, 1)", 0, 0, 1},
                                 {"black_scholes_step(1, 0, x, 0, 4, 1)", 0, 1, 2},
                                 {"survival(1, 1, x)", 0, 1, 0},
                                 {"heston_step(0, 4, 0, 0, 0, x, 0, 1, 0, 1)[1]", 0, 4, 2},
                                 {"sabr_step(1, x, 1, 0, 0, 4, 1, 0)[0]", 0, 1, 2},
                                 {"x^one", 0, 0, 1}};
    expect_around(edges, AJ_COUNT(edges), 0, KNOWN);
    assert_exactly(aj_clamp(3, -INFINITY, INFINITY).number, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_length_of_time_within_rounding_of_zero_is_zero),
        cmocka_unit_test(a_step_of_no_length_spoils_no_greek),
        cmocka_unit_test(a_time_within_rounding_of_a_date_is_on_it),
        cmocka_unit_test(prices_within_rounding_are_equal),
        cmocka_unit_test(more_than_rounding_is_still_refused),
        cmocka_unit_test(pillars_within_rounding_are_one_time_given_twice),
        cmocka_unit_test(a_summed_grid_pays_each_dividend_once_and_on_its_date),
        cmocka_unit_test(a_random_end_jumps_at_a_dividend),
        cmocka_unit_test(a_curve_that_starts_at_zero_has_one_slope_there),
        cmocka_unit_test(a_bond_that_matures_on_a_pillar_has_the_rate_of_each_side),
        cmocka_unit_test(other_edges_have_their_one_slope),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
