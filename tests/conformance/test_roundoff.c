/* Telling what rounding left over from a figure that is merely small. */
#include "tests/support/payoffs.h"

#include "base/text.h"

/* Whether the Greek of y by x, or with `by` of 0 its gamma, is only rounding. It must not be 0. */
static bool is_roundoff(const char *expression, size_t by) {
    char script[256];
    aj_format(script, sizeof script, "input x = 0.7\nz = exp(normal())\noutput y = %s", expression);
    aj_tape *tape = tape_of(script);
    aj_compile_options compile = on_backend("bytecode");
    aj_kernel *kernel = aj_compile(tape, &compile, NULL);
    aj_run_options run = aj_run_defaults();
    run.paths = 200;
    aj_risk_options options = {sizeof options, &run, &(const char *){"x"}, .gamma_count = 1};
    aj_error error;
    aj_risk *risk = aj_risk_run(kernel, &options, &error);
    assert_succeeds(risk, error);
    aj_estimate figure = by == 0 ? aj_risk_gamma(risk, AJ_BASE, 0, 0, 0)
                                 : aj_result_greek_at(aj_risk_result(risk, AJ_BASE), 0, 0);
    if (figure.value == 0 && figure.error == 0)
        fail_here("%s leaves no rounding to find", expression);
    aj_roundoff *roundoff = aj_risk_roundoff(risk, AJ_BASE, &error);
    assert_succeeds(roundoff, error);
    bool found = aj_is_roundoff(roundoff, 0, by, 0);
    aj_roundoff_free(roundoff);
    aj_risk_free(risk);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return found;
}

TEST(terms_that_cancel_leave_roundoff) {
    assert_that(is_roundoff("0.1 * x + 0.2 * x - 0.3 * x", AJ_NOT_FOUND));
    assert_that(is_roundoff("exp(log(x * z)) / x", AJ_NOT_FOUND));
    assert_that(is_roundoff("1e6 * (sqrt(x * z)^2 - x * z)", AJ_NOT_FOUND));
    assert_that(is_roundoff("exp(log(x * z))", 0));
}

TEST(a_small_figure_is_not_roundoff) {
    assert_that(!is_roundoff("1 + 1e-20 * x", AJ_NOT_FOUND));
    assert_that(!is_roundoff("1e9 + 1e-18 * x * z", AJ_NOT_FOUND));
    assert_that(!is_roundoff("exp(-100 * x)", AJ_NOT_FOUND));
    assert_that(!is_roundoff("(1 + 1e-12) * x * z - x * z", AJ_NOT_FOUND));
    assert_that(!is_roundoff("x + 1e-20 * x^2 * z", 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terms_that_cancel_leave_roundoff),
        cmocka_unit_test(a_small_figure_is_not_roundoff),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
