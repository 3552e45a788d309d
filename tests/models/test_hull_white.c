/* Hull-White with vols that change over time, and its options, against quadrature. */
#include "tests/models/checks.h"

#define N(x)                                                                                       \
    { NULL, (x), 0 }

static const aj_value vol_times[] = {N(0.5), N(1), N(2), N(3), N(3.5), N(5), N(8), N(9)};
static const aj_value vols[] = {N(0.02), N(0.01), N(0),    N(0.03),
                                N(0.01), N(0.02), N(0.01), N(0.015)};
static const aj_value pillars[] = {N(1), N(3), N(10)}, rates[] = {N(-0.01), N(0.02), N(0.03)};

static aj_hull_white_term model_of(double reversion) {
    return (aj_hull_white_term){
        aj_number(reversion), {vol_times, vols, AJ_COUNT(vols)}, {pillars, rates, AJ_COUNT(rates)}};
}

/* The integral up to `end` of vol(t)^2 f(horizon - t)^2, by Simpson's rule on each piece. */
static double ito_variance(double (*f)(double a, double t), double a, double end, double horizon) {
    enum { PANELS = 2000 };
    double total = 0, from = 0;
    for (size_t k = 0; k < AJ_COUNT(vols) && from < end; k++) {
        double to = k + 1 < AJ_COUNT(vols) ? fmin(vol_times[k].number, end) : end;
        double h = (to - from) / PANELS;
        for (int i = 0; i <= PANELS; i++) {
            double vol = vols[k].number * f(a, horizon - from - i * h);
            total += (i % PANELS == 0 ? 1 : 2 + 2 * (i % 2)) * vol * vol * h / 3;
        }
        from = to;
    }
    return total;
}

static double decay(double a, double t) { return exp(-a * t); }
static double span(double a, double t) { return a == 0 ? t : -expm1(-a * t) / a; }

/* ---- Steps ---- */

/* One ends on a vol's time, one has no vol, and the others span several pieces. */
static const double grid[] = {0, 1, 1.75, 3.25, 11};
enum { STEPS = AJ_COUNT(grid) - 1, DRAWS = 2 * STEPS, MATURITY = 15 };

static double log_deflated_bond(aj_hull_white_term model, const double *z) {
    aj_hull_white_state s = {N(0), N(1)};
    for (size_t i = 0; i < STEPS; i++)
        s = aj_hull_white_term_step(s, grid[i], grid[i + 1], model, z[2 * i], z[2 * i + 1]);
    return log(s.discount.number *
               aj_hull_white_term_bond(s.x, grid[STEPS], MATURITY, model).number);
}

/* That log is linear in the draws, so its mean and variance can be read off exactly. */
TEST(steps_return_the_curve_and_the_variance_at_any_reversion) {
    static const double reversions[] = {-0.2, 0, 1e-13, 1e-7, 0.05, 1.6};
    for (size_t r = 0; r < AJ_COUNT(reversions); r++) {
        aj_hull_white_term model = model_of(reversions[r]);
        double mean = log_deflated_bond(model, (double[DRAWS]){0}), variance = 0;
        for (size_t i = 0; i < DRAWS; i++) {
            double z[DRAWS] = {0};
            z[i] = 1;
            variance += pow(log_deflated_bond(model, z) - mean, 2);
        }
        assert_close(mean + variance / 2, -0.03 * MATURITY, 1e-13, 0);
        assert_close(variance, ito_variance(span, reversions[r], grid[STEPS], MATURITY), 1e-11, 0);
    }
}

/* Each end of the period moves with an input, and every time does with `age`. */
static aj_tape *step_tape(double start, double end, const char *vol_factor) {
    char script[600];
    aj_format(script, sizeof script,
              "input a = 0.07\ninput vols = [0.02, 0.01, 0.005, 0.03, 0.01, 0.02, 0.01, 0.015]\n"
              "input start = %.17g\ninput end = %.17g\ninput age = 0\n"
              "ends = [0.5, 1, 2, 3, 3.5, 5, 8, 9] - age\n"
              "s = hull_white_term_step(0.01, 0.9, start - age, end - age, a, ends, vols * %s, "
              "[1], [0.03], 0.7, -1.1)\noutput y = s[0] + s[1]",
              start, end, vol_factor);
    return record_script(script, NULL);
}

/* Vols that depend on a draw cannot be looked up, and so have a term for every piece. */
TEST(a_look_up_agrees_with_a_sum_over_the_pieces) {
    static const double periods[][2] = {{0.1, 0.4}, {0.25, 0.75}, {1, 2},
                                        {1.5, 2},   {2, 2.1},     {0.7, 6},
                                        {3, 12},    {8.5, 20},    {4.9999, 5.0001}};
    static const char *const inputs[] = {NULL, "a", "vols[1]", "vols[3]", "start", "end", "age"};
    for (size_t p = 0; p < AJ_COUNT(periods); p++)
        for (size_t i = 0; i < AJ_COUNT(inputs); i++) {
            double start = periods[p][0], end = periods[p][1];
            double summed = figure_of(step_tape(start, end, "(1 + 0 * normal())"), inputs[i]);
            assert_close(figure_of(step_tape(start, end, "1"), inputs[i]), summed, 1e-11, 1e-14);
        }
}

TEST(equal_vols_give_the_constant_model) {
    const aj_value flat[] = {N(0.01), N(0.01), N(0.01)};
    aj_hull_white_term term = {N(0.1), {vol_times, flat, 3}, {pillars, rates, 3}};
    aj_hull_white constant = {term.reversion, flat[0], term.rates};
    aj_hull_white_state from = {N(0.01), N(0.9)};
    aj_hull_white_state got = aj_hull_white_term_step(from, 0.75, 4, term, 1, -2);
    aj_hull_white_state want = aj_hull_white_step(from, 0.75, 4, constant, 1, -2);
    assert_close(got.x.number, want.x.number, 1e-14, 0);
    assert_close(got.discount.number, want.discount.number, 1e-15, 0);
}

/* ---- Options ---- */

enum { MOST_DATES = 31 };

typedef struct option {
    double expiry;
    aj_value dates[MOST_DATES], amounts[MOST_DATES];
    size_t count;
} option;

/* A swap that starts after a lag, whose coupons take turns to be `swing` above and below. */
static option swap_option(double expiry, size_t years, double coupon, double swing, double sign) {
    option o = {.expiry = expiry, .count = years + 1};
    for (size_t i = 0; i <= years; i++) {
        double amount = i ? coupon + (i % 2 ? swing : -swing) + (i == years) : -1;
        o.dates[i] = aj_number(expiry + 0.01 + (double)i);
        o.amounts[i] = aj_number(sign * amount);
    }
    return o;
}

typedef struct lognormals {
    double values[MOST_DATES], deviations[MOST_DATES];
    size_t count;
} lognormals;

static double worth_at(const lognormals *bonds, double z) {
    double total = 0;
    for (size_t i = 0; i < bonds->count; i++)
        total += bonds->values[i] * exp(-bonds->deviations[i] * (z + bonds->deviations[i] / 2));
    return total;
}

/* Simpson's rule on the payoff, from a boundary that bisection finds. */
static double integrated_put(const lognormals *bonds) {
    enum { PANELS = 6000, WIDTH = 14 };
    bool pays_below = worth_at(bonds, -WIDTH) < 0;
    double low = -WIDTH, high = WIDTH, total = 0;
    for (int k = 0; k < 60; k++) {
        double middle = (low + high) / 2;
        *((worth_at(bonds, middle) < 0) == pays_below ? &low : &high) = middle;
    }
    double h = ((pays_below ? -WIDTH : WIDTH) - low) / PANELS;
    for (int i = 0; i <= PANELS; i++) {
        double z = low + i * h, weight = i % PANELS == 0 ? 1 : 2 + 2 * (i % 2);
        total -= weight * worth_at(bonds, z) * exp(-z * z / 2);
    }
    return total * fabs(h) / 3 / sqrt(2 * M_PI);
}

static void assert_put(const option *o, double a) {
    aj_hull_white_term model = model_of(a);
    double deviation = sqrt(ito_variance(decay, a, o->expiry, o->expiry));
    lognormals bonds = {.count = o->count};
    for (size_t i = 0; i < o->count; i++) {
        bonds.values[i] = o->amounts[i].number * aj_discount(o->dates[i], model.rates).number;
        bonds.deviations[i] = deviation * span(a, o->dates[i].number - o->expiry);
    }
    aj_curve amounts = {o->dates, o->amounts, o->count};
    assert_close(aj_hull_white_bond_put(o->expiry, amounts, model).number, integrated_put(&bonds),
                 1e-10, 1e-12);
}

TEST(payers_and_receivers_agree_with_quadrature) {
    static const double reversions[] = {-0.03, 0, 0.5}, coupons[] = {-0.02, 0, 0.03, 0.15};
    for (size_t r = 0; r < AJ_COUNT(reversions); r++)
        for (size_t c = 0; c < AJ_COUNT(coupons); c++)
            for (int sign = -1; sign <= 1; sign += 2) {
                option brief = swap_option(0.05, 1, coupons[c], 0, sign);
                option lasting = swap_option(10, 30, coupons[c], 0, sign);
                option mixed = swap_option(4, 10, coupons[c], 0.05, sign);
                assert_put(&brief, reversions[r]);
                assert_put(&lasting, reversions[r]);
                assert_put(&mixed, reversions[r]);
            }
}

#define SWAPTION(expiry, strike, vol)                                                              \
    "output y = hull_white_swaption(" expiry ", [3, 4], " strike ", 0.1, [1, 2], [" vol ", " vol   \
    "], [1], [0.03])"

TEST(with_no_variance_or_no_boundary_a_swaption_is_its_intrinsic_value) {
    double annuity = exp(-0.09) + exp(-0.12), floating = exp(-0.06) - exp(-0.12);
    const struct {
        const char *script;
        double value, slope;
    } cases[] = {
        {"input k = 0.01\n" SWAPTION("2", "k", "0"), floating - 0.01 * annuity, -annuity},
        {"input k = 0.05\n" SWAPTION("2", "k", "0"), 0, 0},
        {"input k = expm1(0.03)\n" SWAPTION("2", "k", "0"), 0, -annuity / 2},
        {"input k = -2\n" SWAPTION("2", "k", "0.01"), floating + 2 * annuity, -annuity},
        {"input t = 0\n" SWAPTION("t", "0", "0.01"), 1 - exp(-0.12), -0.03},
        {"input t = 0\n" SWAPTION("t", "0.1", "0.01"), 0, 0},
        {"input c = 1\noutput y = hull_white_bond_put(1, [1], [c], 0, [1], [0.1], [1], [0])", 0, 0},
        {"input c = -1\noutput y = hull_white_bond_put(1, [2], [c], 0, [1], [0.1], [1], [0])", 1,
         -1}};
    for (size_t c = 0; c < AJ_COUNT(cases); c++) {
        assert_close(derivative_of(cases[c].script, 0, 0), cases[c].value, 1e-14, 1e-15);
        assert_close(derivative_of(cases[c].script, 1, 0), cases[c].slope, 1e-14, 1e-15);
    }
}

TEST(an_option_has_three_derivatives) {
    assert_three_derivatives("input k = 0.04\n" SWAPTION("2", "k", "0.01"), 1e-6, 1e-6);
    assert_three_derivatives("input v = 0.01\n" SWAPTION("2", "0.04", "v"), 1e-6, 1e-6);
    assert_three_derivatives("input f = 0.04\noutput y = bachelier(f, 0.03, 0.5 * f, 2)", 1e-6,
                             1e-6);
}

TEST(bad_arguments_are_refused_by_cause) {
    static const char *const cases[][2] = {
        {"hull_white_term_bond(0, 1, 2, 0, [1, 2], [x], [1], [0])",
         "one value for each of vol_times"},
        {"hull_white_term_bond(0, 1, 2, 0, [2, x], [x, x], [1], [0])", "vol_times must increase"},
        {"hull_white_term_bond(0, 1, 2, 0, [1, 2], [x, -x], [1], [0])",
         "vols must not be negative"},
        {"hull_white_swaption(x, [], 0, 0, [1], [0.01], [1], [0])", "at least one date"},
        {"hull_white_swaption(x, [1, 2], 0, 0, [1], [0.01], [1], [0])", "from after the expiry"},
        {"hull_white_swaption(-x, [1], 0, 0, [1], [0.01], [1], [0])",
         "expiry must not be negative"},
        {"hull_white_swaption(9, [10, 40], 0.1, -x, [1], [0.01], [1], [0])", "exercise boundary"},
        {"hull_white_bond_put(2, [x], [1], 0, [1], [0.01], [1], [0])", "before the expiry"},
        {"hull_white_bond_put(x, [2, 3], [1], 0, [1], [0.01], [1], [0])", "one amount for each"},
        {"hull_white_bond_put(x, [1, 2, 3], [1, -2.001, 1], 0, [1], [0.05], [1], [0])",
         "may not be one point"},
        {"hull_white_bond_put(x, [1, 2, 3, 4], [-1, 3.1, -3.1, 1], 0, [1], [0.01], [1], [0])",
         "changes sign more than once"}};
    for (size_t c = 0; c < AJ_COUNT(cases); c++) {
        char script[200];
        aj_format(script, sizeof script, "input x = 1\noutput y = %s", cases[c][0]);
        assert_refused(script, cases[c][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_return_the_curve_and_the_variance_at_any_reversion),
        cmocka_unit_test(a_look_up_agrees_with_a_sum_over_the_pieces),
        cmocka_unit_test(equal_vols_give_the_constant_model),
        cmocka_unit_test(payers_and_receivers_agree_with_quadrature),
        cmocka_unit_test(with_no_variance_or_no_boundary_a_swaption_is_its_intrinsic_value),
        cmocka_unit_test(an_option_has_three_derivatives),
        cmocka_unit_test(bad_arguments_are_refused_by_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
