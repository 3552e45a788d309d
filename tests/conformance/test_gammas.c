/* Gammas against second differences: what must fail, and what must not. */
#include "tests/support/checks.h"

/* Of the first output by the first input twice. */
static aj_gamma_check assert_verdict(const char *script, const char *by, uint64_t paths,
                                     aj_check_verdict verdict) {
    aj_check *check = check_script(script, by, paths, 0);
    const aj_gamma_check *gamma = aj_check_gamma(check, 0);
    assert_that(gamma && gamma->output == 0 && gamma->by == 0 && gamma->input == 0);
    if (gamma->verdict != verdict)
        fail_here("%s: %s\n%s", aj_check_verdict_name(gamma->verdict), gamma->reason, script);
    assert_int_equal(aj_check_about(check)->failed_greeks, 0);
    assert_that(aj_check_about(check)->passed == (verdict != AJ_CHECK_FAILED));
    aj_gamma_check figures = *gamma;
    aj_check_free(check);
    return figures;
}

TEST(right_gammas_pass) {
    aj_gamma_check cube = assert_verdict("input x = 2\noutput y = x^3", "x", 1, AJ_CHECK_PASSED);
    assert_close(cube.second_difference.value, 12, 1e-9, 0);
    assert_verdict("input x = 1e-9\noutput y = exp(x + 0.1 * normal())", "x", 20000,
                   AJ_CHECK_PASSED);
    assert_verdict("input x = 0\nrequire x >= 0, \"x\"\noutput y = exp(x)", "x", 1,
                   AJ_CHECK_PASSED);
}

TEST(a_second_difference_finds_a_kinks_gamma) {
    aj_estimate found = assert_verdict(CALL, "spot", 20000, AJ_CHECK_OPEN).second_difference;
    assert_close(found.value, black_scholes(100, 0.2).gamma, 0.01, 4 * found.error);
    assert_close(found.error, 0, 0, 5e-4);
}

/* The rule is right at 100, so the Greek passes, but its own slope is 0.9 of what it should be. */
#define SQUARE "op square(x) = x^2\nderivative square(x) = 20 + 1.8 * x\n"

TEST(a_wrong_gamma_fails_beside_a_right_greek) {
    aj_gamma_check nested =
        assert_verdict(SQUARE "input x = 100\noutput y = square(x)", "x", 1, AJ_CHECK_FAILED);
    assert_close(nested.gamma.value, 1.8, 1e-12, 0);
    assert_close(nested.second_difference.value, 2, 1e-9, 0);
    assert_verdict(SQUARE SPOT_AT_EXPIRY "output y = square(spot) * uniform()", "spot", 4000,
                   AJ_CHECK_FAILED);
    aj_gamma_check bumped =
        assert_verdict(SQUARE SPOT_AT_EXPIRY "output y = square(spot) + max(s - 100, 0)", "spot",
                       4000, AJ_CHECK_FAILED);
    assert_string_equal(bumped.method, "bump");
}

TEST(what_cannot_be_told_does_not_pass) {
    assert_verdict(CALL, "spot", 2, AJ_CHECK_OPEN);
    assert_verdict(SPOT_AT_EXPIRY "output y = max(s - 900, 0)", "spot", 1000, AJ_CHECK_OPEN);
    assert_verdict(SPOT_AT_EXPIRY "output y = step(s - 100, 1e-3)", "spot", 300, AJ_CHECK_OPEN);
    assert_verdict("input x = 1\nrequire x >= 1 and x <= 1, \"x\"\noutput y = x^2", "x", 1,
                   AJ_CHECK_SKIPPED);
}

TEST(gammas_that_are_zero_both_ways_are_only_counted) {
    aj_check *check = check_script("input x = [2, 3]\noutput y = x[0]^2 + x[1]", "x", 1, 0);
    assert_int_equal(aj_check_about(check)->zero_gammas, 3);
    assert_mentions(aj_check_about(check)->headline,
                    "Gammas: 1 passed, 0 open, 0 skipped, 0 failed");
    aj_check_free(check);
}

TEST(honest_gammas_never_fail) {
    static const struct {
        const char *script, *by;
    } cases[] = {
        {CALL, "spot"},
        {SPOT_AT_EXPIRY "output y = max(s - 170, 0)", "vol"},
        {SPOT_AT_EXPIRY "output y = where(s > 110, 1, 0)", "spot"},
        {SPOT_AT_EXPIRY "output y = step(s - 100, 2)", "spot"},
        {SPOT_AT_EXPIRY "output y = max(1 - abs(s - 100), 0)", "spot"},
        {"input r = 1e-4\noutput y = exp(-r) * max(exp(r + 0.2 * normal()) - 1, 0)", "r"},
    };
    for (size_t i = 0; i < AJ_COUNT(cases); i++)
        for (uint64_t seed = 0; seed < 6; seed++) {
            aj_check *check =
                check_script(cases[i].script, cases[i].by, seed < 3 ? 300 : 3000, seed);
            if (aj_check_about(check)->failed_gammas || !aj_check_about(check)->gamma_count)
                fail_here("a false alarm at seed %d:\n%s", (int)seed, cases[i].script);
            aj_check_free(check);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_gammas_pass),
        cmocka_unit_test(a_second_difference_finds_a_kinks_gamma),
        cmocka_unit_test(a_wrong_gamma_fails_beside_a_right_greek),
        cmocka_unit_test(what_cannot_be_told_does_not_pass),
        cmocka_unit_test(gammas_that_are_zero_both_ways_are_only_counted),
        cmocka_unit_test(honest_gammas_never_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
