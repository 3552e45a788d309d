/* Heston's European call, against QuantLib and its own limits. */
#include "tests/models/checks.h"

static aj_heston model_of(double kappa, double theta, double xi, double rho) {
    return (aj_heston){aj_number(kappa), aj_number(theta), aj_number(xi), aj_number(rho)};
}

/* From QuantLib 1.44's AnalyticHestonEngine, with Gauss-Lobatto to 1e-13, on a forward of 1. */
TEST(it_agrees_with_quantlib_from_a_day_to_thirty_years) {
    static const struct {
        double strike, days, variance, kappa, theta, xi, rho, price;
    } cases[] = {{1.02, 1, 0.04, 2, 0.04, 1, -0.7, 6.574683829220456e-05},
                 {0.8, 7, 0.04, 2, 0.04, 1.5, -0.9, 0.200000218282042},
                 {1, 365, 0.04, 0.5, 0.04, 1, -0.9, 0.04403384204302253},
                 {2, 365, 0.04, 0.5, 0.04, 1, 0.5, 0.008643998899599412},
                 {0.3, 365, 0.04, 0.5, 0.04, 1, -0.9, 0.7009744552995192},
                 {1.5, 10950, 0.04, 0.3, 0.09, 1.2, -0.6, 0.16879592217110695},
                 {4, 7300, 0.09, 0.1, 0.04, 0.8, 0.8, 0.23052421031575906},
                 {1.1, 182, 0.02, 3, 0.06, 0.0001, -0.5, 0.02160657415828834},
                 {0.9, 730, 0.0001, 8, 0.05, 3, -0.99, 0.16231358268139287}};
    for (size_t c = 0; c < AJ_COUNT(cases); c++) {
        aj_heston model = model_of(cases[c].kappa, cases[c].theta, cases[c].xi, cases[c].rho);
        aj_value price =
            aj_heston_call(1, cases[c].strike, cases[c].days / 365, cases[c].variance, model);
        assert_close(price.number, cases[c].price, 0, 1e-9);
    }
}

TEST(with_no_vol_of_vol_it_is_blacks_formula) {
    static const double strikes[] = {1e-3, 60, 100, 105, 1e4}, times[] = {0.003, 1, 50};
    for (size_t k = 0; k < AJ_COUNT(strikes); k++)
        for (size_t t = 0; t < AJ_COUNT(times); t++) {
            double time = times[t], total = 0.09 * time + 0.05 * expm1(-2 * time) / 2;
            aj_value price =
                aj_heston_call(100, strikes[k], time, 0.04, model_of(2, 0.09, 0, -0.7));
            assert_close(price.number, aj_black(100, strikes[k], sqrt(total), 1).number, 0, 1e-7);
        }
}

TEST(it_has_three_derivatives) {
    assert_three_derivatives(
        "input xi = 0.9\noutput y = heston_call(1, 1.1, 2, 0.04, 1, 0.05, xi, -0.7)", 1e-4, 1e-6);
    assert_three_derivatives(
        "input xi = 0.001\noutput y = heston_call(1, 0.8, 2, 0.04, 1, 0.05, xi, -0.7)", 1e-4, 1e-4);
}

static size_t nodes_of_smile(int strikes) {
    char script[200];
    aj_format(
        script, sizeof script,
        "input v = 0.04\ny = 0\nfor i in 0..%d { y += heston_call(1 + v, 1 + i / 10, 1, v, 1, "
        "v, 1, 0) }\noutput y = y",
        strikes);
    return nodes_of_script(script);
}

TEST(the_strikes_of_an_expiry_share_its_characteristic_function) {
    assert_that(nodes_of_smile(11) < 1.5 * (double)nodes_of_smile(1));
}

TEST(what_the_rule_cannot_price_is_refused) {
    static const char *const cases[][2] = {
        {"1, 1, 0, x, 1, x, 1, 0", "time must be positive"},
        {"1, -x, 1, x, 1, x, 1, 0", "strike must be positive"},
        {"1, 1, 1, x, 1, x, 1, -1", "rho must be from -0.995"},
        {"1, 1, 1, 0 * x, 1, 0, 1, 0", "must not both be 0"},
        {"1, 1, 1, x, 0, x, 0, 0", "use black"},
        {"1, 1, 1, x / 100, 0.1, 0, 2, -0.9", "xi is too large"}};
    for (size_t c = 0; c < AJ_COUNT(cases); c++) {
        char script[200];
        aj_format(script, sizeof script, "input x = 0.04\noutput y = heston_call(%s)", cases[c][0]);
        assert_refused(script, cases[c][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_quantlib_from_a_day_to_thirty_years),
        cmocka_unit_test(with_no_vol_of_vol_it_is_blacks_formula),
        cmocka_unit_test(it_has_three_derivatives),
        cmocka_unit_test(the_strikes_of_an_expiry_share_its_characteristic_function),
        cmocka_unit_test(what_the_rule_cannot_price_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
