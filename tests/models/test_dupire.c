/* Dupire's local vol gives back its quotes, through the forward equation for calls. */
#include "tests/models/checks.h"

enum { MOST_STRIKES = 9, MOST_EXPIRIES = 6, MOST_QUOTES = MOST_STRIKES * MOST_EXPIRIES };

/* The vols are in percent, and the forwards grow from 100 at the carry. */
typedef struct quotes {
    double carry;
    size_t strike_count, expiry_count;
    double strikes[MOST_STRIKES], expiries[MOST_EXPIRIES], vols[MOST_EXPIRIES][MOST_STRIKES];
} quotes;

/* ---- The forward equation ---- */

enum { SPOTS = 301, STEPS_PER_PERIOD = 60, MOST_STEPS = STEPS_PER_PERIOD * MOST_EXPIRIES };

typedef struct grid {
    aj_value spots[SPOTS], times[MOST_STEPS], vols[MOST_STEPS * SPOTS];
    double ends[MOST_STEPS + 1];
    size_t steps;
} grid;

/* Both are finest where the calls start with a kink. */
static void lay_out(const quotes *q, grid *g) {
    for (int i = 0; i < SPOTS; i++)
        g->spots[i] = aj_number(100 * exp(0.02 * sinh(11.0 * i / (SPOTS - 1) - 5.5)));
    g->steps = q->expiry_count * STEPS_PER_PERIOD;
    for (size_t n = 0; n < g->steps; n++) {
        size_t period = n / STEPS_PER_PERIOD;
        double share = (double)(n % STEPS_PER_PERIOD + 1) / STEPS_PER_PERIOD;
        double start = period ? q->expiries[period - 1] : 0;
        g->ends[n + 1] = start + (q->expiries[period] - start) * (period ? share : share * share);
        g->times[n] = aj_number((g->ends[n] + g->ends[n + 1]) / 2);
    }
}

static void fill_grid(const quotes *q, grid *g) {
    aj_value strikes[MOST_STRIKES], expiries[MOST_EXPIRIES], forwards[MOST_EXPIRIES];
    aj_value vols[MOST_QUOTES];
    for (size_t e = 0; e < q->expiry_count; e++)
        for (size_t k = 0; k < q->strike_count; k++) {
            strikes[k] = aj_number(q->strikes[k]);
            expiries[e] = aj_number(q->expiries[e]);
            forwards[e] = aj_number(100 * exp(q->carry * q->expiries[e]));
            vols[e * q->strike_count + k] = aj_number(q->vols[e][k] / 100);
        }
    lay_out(q, g);
    aj_surface implied = {strikes, expiries, vols, q->strike_count, q->expiry_count};
    aj_surface local = {g->spots, g->times, g->vols, SPOTS, g->steps};
    aj_dupire(100, forwards, implied, local, g->vols);
}

static double vol_at(const grid *g, size_t n, double spot) {
    size_t below = 0;
    while (below + 2 < SPOTS && g->spots[below + 1].number < spot)
        below++;
    return aj_interp(spot, g->spots + below, g->vols + n * SPOTS + below, 2).number;
}

/* Crank-Nicolson for calls on a forward of 100, whose strikes are the grid's spots. */
static void step_calls(const grid *g, size_t n, double carry, double *calls) {
    double ratios[SPOTS] = {0}, sums[SPOTS] = {calls[0]}, dt = g->ends[n + 1] - g->ends[n];
    for (size_t i = 1; i + 1 < SPOTS; i++) {
        double strike = g->spots[i].number, level = strike * exp(carry * g->times[n].number);
        double below = strike - g->spots[i - 1].number, above = g->spots[i + 1].number - strike;
        double vol = vol_at(g, n, level);
        double spread = vol * vol * strike * strike * dt / (2 * (below + above));
        double down = spread / below, up = spread / above;
        double known = calls[i] + down * (calls[i - 1] - calls[i]) + up * (calls[i + 1] - calls[i]);
        double pivot = 1 + down + up - down * ratios[i - 1];
        ratios[i] = up / pivot;
        sums[i] = (known + down * sums[i - 1]) / pivot;
    }
    for (size_t i = SPOTS - 1; i-- > 1;)
        calls[i] = sums[i] + ratios[i] * calls[i + 1];
}

/* To a tenth of a vol point. Past two deviations, the vega is taken as it is there. */
static void assert_smile(const quotes *q, size_t e, const grid *g, const double *calls) {
    aj_value prices[SPOTS];
    for (size_t i = 0; i < SPOTS; i++)
        prices[i] = aj_number(calls[i]);
    for (size_t k = 0; k < q->strike_count; k++) {
        double time = q->expiries[e], strike = q->strikes[k] * exp(-q->carry * time);
        double s = q->vols[e][k] / 100 * sqrt(time), d = log(100 / strike) / s + s / 2;
        double vega = 100 * sqrt(time / (2 * M_PI)) * exp(-fmin(d * d, 4) / 2);
        assert_close(aj_spline(strike, g->spots, prices, SPOTS).number,
                     aj_black(100, strike, s, 1).number, 0, 1e-3 * vega);
    }
}

static void assert_reprices(const quotes *q) {
    static grid g;
    double calls[SPOTS];
    fill_grid(q, &g);
    for (size_t i = 0; i < SPOTS; i++)
        calls[i] = fmax(100 - g.spots[i].number, 0);
    for (size_t n = 0; n < g.steps; n++) {
        step_calls(&g, n, q->carry, calls);
        if ((n + 1) % STEPS_PER_PERIOD == 0)
            assert_smile(q, n / STEPS_PER_PERIOD, &g, calls);
    }
}

/* The rounding of its last row takes the spline's own density below 0. */
TEST(an_index_surface_with_steep_skew_and_uneven_strikes_comes_back) {
    quotes q = {0.03,
                9,
                5,
                {80, 90, 95, 97.5, 100, 102.5, 105, 110, 120},
                {1.0 / 12, 0.25, 0.5, 1, 2},
                {{38.5, 25.1, 18.9, 15.9, 13.2, 11.3, 10.6, 12.9, 19.5},
                 {30.6, 22.5, 18.6, 16.6, 14.7, 13.1, 11.9, 11.1, 13.6},
                 {27.1, 21.5, 18.7, 17.2, 15.8, 14.5, 13.4, 11.9, 12.0},
                 {24.9, 21.1, 19.1, 18.1, 17.1, 16.1, 15.2, 13.6, 12.1},
                 {23.7, 21.0, 19.7, 19.0, 18.3, 17.7, 17.0, 15.8, 13.8}}};
    assert_reprices(&q);
}

/* Here most of the law lies in the wings. */
TEST(few_strikes_or_one_expiry_come_back) {
    const quotes few[] = {
        {0.05, 3, 1, {90, 100, 110}, {1.0 / 12}, {{25.1, 13.2, 12.9}}},
        {-0.03, 2, 1, {90, 110}, {1}, {{24, 14}}},
        {0.1, 1, 2, {100}, {0.5, 2}, {{30}, {20}}},
        {0.04, 3, 3, {90, 100, 110}, {0.25, 1, 3}, {{22, 15, 14}, {21, 17, 14}, {21, 19, 17}}}};
    for (size_t i = 0; i < AJ_COUNT(few); i++)
        assert_reprices(&few[i]);
}

/* ---- On a tape ---- */

/* With no skew, local variance is forward variance: 0.04 up to 1, and then 0.14. */
TEST(a_row_has_the_mean_variance_of_its_times_and_so_a_slope_by_an_expiry_in_it) {
    static const double squares[] = {0.04, 0.09, 0.14, 0.14}, slopes[] = {0, -0.075, 0.1, 0.1};
    for (int row = 0; row < 4; row++) {
        char script[300];
        aj_format(script, sizeof script,
                  "input t = 1\ngrid = dupire(100, [104, 107], [90, 110], [t, 2], [[0.2, 0.2], "
                  "[0.3, 0.3]], [1, 1e4], [0.2, 1, 1.8, 9])\noutput y = grid[%d]^2",
                  2 * row + row % 2);
        assert_close(derivative_of(script, 0, 0), squares[row], 1e-13, 0);
        assert_close(derivative_of(script, 1, 0), slopes[row], 1e-12, 1e-15);
    }
}

#define SURFACE(shift, age)                                                                        \
    "vols = {3M: {90: 0.22, 100: 0.15, 110: 0.14}, 6M: {110: 0.135, 100: 0.16, 90: 0.215},\n"      \
    "1Y: {90: 0.21, 100: 0.17, 110: 0.14}, 3Y: {90: 0.21, 100: 0.19, 110: 0.17}}\n"                \
    "expiries = years(labels(vols)) - " age "\n"                                                   \
    "output y = sum(dupire(100, 100 * exp(0.02 * expiries), labels(vols[0]), expiries, vols "      \
    "+ " shift ",\n[60, 90, 97, 104, 115, 150], [0.1, 0.35, 0.6, 2, 4] - " age "))"

TEST(times_that_are_looked_up_give_the_same_grid) {
    double known = derivative_of("input unused = 0\n" SURFACE("0", "0"), 0, 0);
    assert_close(derivative_of("input age = 0\n" SURFACE("0", "age"), 0, 0), known, 1e-13, 0);
}

TEST(the_grid_has_three_derivatives_by_its_vols_and_times) {
    assert_three_derivatives("input shift = 0\n" SURFACE("shift", "0"), 1e-5, 1e-5);
    assert_three_derivatives("input age = 0.01\n" SURFACE("0", "age"), 1e-5, 1e-5);
}

TEST(an_arbitrage_or_a_bad_argument_is_refused_by_place_and_cause) {
    static const char *const cases[][2] = {
        {"[100, 100], [90, 110], [1, 2], [[0.3, 0.3], [0.2, 0.2]], [100], [1]",
         "calendar arbitrage at strike 90 and expiry 2: vol^2 * time at that moneyness does not "
         "rise with time, from 0.09 to 0.08"},
        {"[100, 100], [90, 110], [1, 2 * x], [[0.3, 0.2], [0.2, 0.2]], [100], [1]",
         "calendar arbitrage at strike 90 and expiries[1]"},
        {"[100], [90, 100, 110], [1], [0.2, 0.3 * x, 0.2], [100], [1]",
         "in op dupire: there is a butterfly arbitrage at strike 100 and expiry 1"},
        {"[100], [100, 110], [1], [0.2, 0.5], [100], [1]",
         "call rises with its strike, from 7.96557"},
        {"[100], [90, 100, 110], [1], [0.2, 0.223, 0.2], [100], [1]",
         "the surface through the vols has a butterfly arbitrage at spot 100 and expiry 1"},
        {"[100, 100], [90], [1], [0.2], [100], [1]", "one forward for each expiry"},
        {"[100], [90, 100], [1], [0.2], [100], [1]", "a vol for each of the strikes"},
        {"[1, 1], [1, 2, 3], [1, 2], [[1, 1], [1, 1], [1, 1]], [1], [1]", "rows and its expiries"},
        {"{1Y: 1, 3Y: 1}, [1], {1Y: 1, 2Y: 2}, [1, 1], [1], [1]", "different labels"},
        {"[100], [90], [x - 1], [0.2], [100], [1]", "expiries must be positive"},
        {"[100], [90], [1], [-x], [100], [1]", "vols must be positive"},
        {"[100], [90], [1], [0.2], [], [1]", "at least one spot"}};
    for (size_t c = 0; c < AJ_COUNT(cases); c++) {
        char script[200];
        aj_format(script, sizeof script, "input x = 1\noutput y = dupire(100, %s)", cases[c][0]);
        assert_refused(script, cases[c][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_index_surface_with_steep_skew_and_uneven_strikes_comes_back),
        cmocka_unit_test(few_strikes_or_one_expiry_come_back),
        cmocka_unit_test(
            a_row_has_the_mean_variance_of_its_times_and_so_a_slope_by_an_expiry_in_it),
        cmocka_unit_test(times_that_are_looked_up_give_the_same_grid),
        cmocka_unit_test(the_grid_has_three_derivatives_by_its_vols_and_times),
        cmocka_unit_test(an_arbitrage_or_a_bad_argument_is_refused_by_place_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
