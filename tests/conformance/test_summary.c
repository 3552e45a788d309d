/* A check's headline, and the mirrored inputs that it must not skip. */
#include "tests/support/checks.h"

static void assert_headline(const char *script, uint64_t paths, aj_check_verdict verdict,
                            const char *opening, const char *counts) {
    aj_check *check = check_script(script, NULL, paths, 0);
    const aj_check_info *info = aj_check_about(check);
    assert_mentions(info->headline, counts);
    assert_that(strncmp(info->headline, opening, strlen(opening)) == 0);
    assert_int_equal(info->verdict, verdict);
    assert_that(info->passed == (verdict != AJ_CHECK_FAILED));
    aj_check_free(check);
}

#define PINNED "input p = 1\nrequire p >= 1 and p <= 1, \"p\"\n"
#define WRONG_RULE "op same(x) = x\nderivative same(x) = 1.1\n"

TEST(the_headline_keeps_verdicts_apart) {
    assert_headline(PINNED "input x = 2\noutput y = p * x", 1, AJ_CHECK_PASSED, "PASSED",
                    "Greeks: 1 passed, 0 open, 1 skipped, 0 failed");
    assert_headline(CALL, 1, AJ_CHECK_OPEN, "OPEN",
                    "Greeks: 0 passed, 2 open, 0 skipped, 0 failed");
    assert_headline(PINNED "output y = p", 1, AJ_CHECK_SKIPPED, "SKIPPED",
                    "Greeks: 0 passed, 0 open, 1 skipped, 0 failed");
    assert_headline(WRONG_RULE "input x = [2, 3]\noutput y = same(x[0]) + x[1]", 1, AJ_CHECK_FAILED,
                    "FAILED", "Greeks: 1 passed, 0 open, 0 skipped, 1 failed");
}

/* The draws are fixed, so y is the second row of the Cholesky factor: 2 c + sqrt(1 - c^2). */
TEST(mirrored_correlations_are_bumped_together) {
    aj_check *check =
        check_script("input c = [1, 0.6, 0.6, 1]\noutput y = correlate(c, [2, 1])[1]", NULL, 1, 0);
    for (size_t input = 1; input <= 2; input++) {
        const aj_greek_check *greek = aj_check_greek(check, input);
        assert_that(greek->input == input && greek->mirror == 3 - input);
        assert_int_equal(greek->verdict, AJ_CHECK_PASSED);
        assert_close(greek->greek.value, (2 - 0.6 / 0.8) / 2, 1e-12, 0);
        assert_close(aj_check_bump(check, input, greek->telling_bump)->slope, greek->greek.value,
                     0.01, 0);
    }
    assert_int_equal(aj_check_about(check)->skipped_greeks, 2);
    aj_check_free(check);
}

TEST(a_wrong_greek_by_a_correlation_fails) {
    assert_headline(WRONG_RULE "input c = [1, 0, 0.2, 0, 1, -0.3, 0.2, -0.3, 1]\n"
                               "output y = same(sum(correlate(c, [2, 3, 1])))",
                    1, AJ_CHECK_FAILED, "FAILED", "Greeks: 0 passed, 0 open, 3 skipped, 6 failed");
}

TEST(a_users_own_mirror_is_found) {
    assert_headline(
        "input a = 2\ninput b = 2\nrequire abs(a - b) < 1e-12, \"equal\"\noutput y = a * b^2", 1,
        AJ_CHECK_PASSED, "PASSED", "Greeks: 2 passed, 0 open, 0 skipped");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_headline_keeps_verdicts_apart),
        cmocka_unit_test(mirrored_correlations_are_bumped_together),
        cmocka_unit_test(a_wrong_greek_by_a_correlation_fails),
        cmocka_unit_test(a_users_own_mirror_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
