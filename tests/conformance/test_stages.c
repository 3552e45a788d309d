/* Checking tapes that have values across paths. */
#include "base/text.h"
#include "tests/support/checks.h"

#define RULED(slope)                                                                               \
    "op cube(x) = x * x * x\nderivative cube(x) = " slope " * x * x\n"                             \
    "input a = 1\nz = normal()\nx = cube(a + z / 4)\nw = normal()\n"

/* Each has one Greek. */
static const char *const PAYOFFS[] = {
    "output y = expected(x)^2\n",
    "output y = quantile(x, 0.9)\n",
    "output y = shortfall(x, 0.9)\n",
    "output y = max(regress(x + w, [z]), 1)\n",
    "output y = expected(where(x > 1, x, 0))^2\n",
    "y = 0\nif x > 0.8 { y = regress_on(x + w, [1, z]) }\noutput y = y\n",
    "output y = exercise(x, 1 + w, [z])\n",
    "output y = control(x, z, 0)\n",
};

static aj_check *check_of(const char *start, const char *payoff, const char *gamma, uint64_t seed) {
    char script[512];
    aj_format(script, sizeof script, "%s%s", start, payoff);
    return check_script(script, gamma, 8192, seed);
}

TEST(an_honest_greek_never_fails) {
    for (size_t p = 0; p < AJ_COUNT(PAYOFFS); p++) {
        aj_check *check = check_of(RULED("3"), PAYOFFS[p], NULL, p);
        if (!aj_check_about(check)->passed || aj_check_backend(check, 1)->verdict)
            fail_here("%s%s", PAYOFFS[p], aj_check_about(check)->headline);
        aj_check_free(check);
    }
}

TEST(backends_agree_on_a_quantile_of_a_regression_from_a_few_paths) {
    for (uint64_t seed = 0; seed < 2; seed++) {
        aj_check *check = check_script(
            RULED("3") "output y = quantile(regress(x + w, [z]) - 4, [0.025, 0.975])\n", NULL, 20,
            seed);
        const aj_backend_check *row = aj_check_backend(check, 1);
        assert_that(row->difference < row->tolerance / 100);
        assert_int_equal(row->ill_conditioned, 0);
        aj_check_free(check);
    }
}

TEST(a_rule_that_is_1_percent_off_fails_under_each_op) {
    for (size_t p = 0; p < AJ_COUNT(PAYOFFS); p++) {
        aj_check *check = check_of(RULED("3.03"), PAYOFFS[p], NULL, p);
        assert_mentions(aj_check_greek(check, 0)->reason, "a rule is wrong");
        assert_int_equal(aj_check_greek(check, 0)->verdict, AJ_CHECK_FAILED);
        aj_check_free(check);
    }
}

TEST(a_false_piecewise_under_a_mean_fails) {
    aj_check *check =
        check_of(RULED("3"), "output y = expected(piecewise(x > 1, 1, 0))\n", NULL, 0);
    assert_mentions(aj_check_greek(check, 0)->reason, "t.adj:7: the Greek misses a jump");
    assert_int_equal(aj_check_greek(check, 0)->verdict, AJ_CHECK_FAILED);
    aj_check_free(check);
}

TEST(a_smooth_mean_passes_and_a_noisy_exercise_stays_open) {
    aj_check *check = check_of(RULED("3"), PAYOFFS[0], NULL, 0);
    assert_int_equal(aj_check_about(check)->verdict, AJ_CHECK_PASSED);
    aj_check_free(check);
    check = check_of(RULED("3"), PAYOFFS[6], NULL, 0);
    assert_int_equal(aj_check_about(check)->verdict, AJ_CHECK_OPEN);
    aj_check_free(check);
}

TEST(gammas_are_held_to_second_differences) {
    for (size_t p = 0; p < 2; p++) {
        aj_check *check = check_of(RULED("3"), PAYOFFS[p], "a", 0);
        assert_int_equal(aj_check_about(check)->gamma_count, 1);
        assert_that(aj_check_about(check)->passed);
        aj_check_free(check);
    }
    aj_check *check = check_of(RULED("4"), PAYOFFS[0], "a", 0);
    assert_int_equal(aj_check_gamma(check, 0)->verdict, AJ_CHECK_FAILED);
    aj_check_free(check);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_honest_greek_never_fails),
        cmocka_unit_test(backends_agree_on_a_quantile_of_a_regression_from_a_few_paths),
        cmocka_unit_test(a_rule_that_is_1_percent_off_fails_under_each_op),
        cmocka_unit_test(a_false_piecewise_under_a_mean_fails),
        cmocka_unit_test(a_smooth_mean_passes_and_a_noisy_exercise_stays_open),
        cmocka_unit_test(gammas_are_held_to_second_differences),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
