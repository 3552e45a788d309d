/* The op check finds a `piecewise` whose branches do not meet, and no other. */
#include "tests/support/testing.h"

/* `detail` is a part of the finding on the op named f, or NULL if that should pass. */
static void expect(const char *text, const char *detail) {
    aj_error error;
    aj_script *script = aj_script_load_text("f.adj", text, strlen(text), NULL, NULL, &error);
    assert_succeeds(script, error);
    aj_op_check_options options = aj_op_check_defaults();
    options.op = "f";
    options.backend = "scalar";
    aj_op_report *report = aj_check_ops(aj_script_ops(script), &options, &error);
    assert_succeeds(report, error);
    const char *found = aj_op_report_finding(report, 0)->detail;
    if (aj_op_report_passed(report) != !detail)
        fail_here("%s\n%s", text, detail ? "passes" : found);
    if (detail)
        assert_mentions(found, detail);
    aj_op_report_free(report);
    aj_script_free(script);
}

TEST(branches_that_do_not_meet_are_caught) {
    expect("op f(x) = piecewise(x > 0.6, 1, x)",
           "on line 1 do not meet: f jumps by 0.4 as x passes 0.6");
    expect("op f(x) = piecewise(x > 110, x - 109.9, 0)", "jumps by 0.1 as x passes 110");
    expect("op f(x) = piecewise(x > 1e7, 1, 0)", "jumps by 1 as x passes 10000000");
    expect("op f(x) = piecewise(abs(x - 3) < 1e-4, 1, 0)", "jumps by 1 as x passes 2.9999");
    expect("op f(x) = piecewise(x > 1 and x < 2, x, 1)", "jumps by -1 as x passes 2");
    expect("op f(x) = 1000 + piecewise(x > 2, 0.01, 0)", "jumps by 0.01");
    expect("op f(x) = [x, piecewise(x < -5, 0, x)]", "f[1] jumps by -5");
    expect("op f(x) = piecewise(x > 0, 1 / x, 0)", "as x passes 0");
    expect("op f(a, b) = piecewise(a * b > 1, a, 1 / b + 0.001)", "do not meet");
    expect("op f(x) = black(1, 1, 0.2, piecewise(x > 0.6, 1, x))", "as x passes 0.6");
    expect("op f(xs) = piecewise(xs[0] > xs[1], xs[0], 2 * xs[1])", "do not meet");
    expect("op f(x) = piecewise(x + normal() > 0, 1, 0)", "jumps by 1");
    expect("op g(x) = piecewise(x > 0.6, 1, x)\nop f(x) = 2 * g(x)",
           "on line 1 do not meet: f jumps by 0.8");
    expect("op f(x) = piecewise(x > 0.6, 1, x)\nderivative f(x) = where(x > 0.6, 0, 1)",
           "jumps by 0.4");
}

TEST(branches_that_meet_pass) {
    static const char *const ops[] = {
        "op f(x) = piecewise(x > 0.6, 0.6, x)",
        "op f(x) = piecewise(x > 0, x * log(x), 0)",
        "op f(x) = piecewise(x > 1, (x - 1)^0.05, 0)",
        "op f(x) = piecewise(x > 30, x, log(1 + exp(x)))",
        "op f(x) = piecewise(abs(x) > 1e-8, (exp(x) - 1) / x, 1)",
        "op f(t) = piecewise(t > 0, black(1, 1, 0.2, t), 0)",
        "op f(x) = piecewise(sin(x) > 0, sin(x), 0)",
        "op f(x) = piecewise(x > 1, 1, 0) + piecewise(x > 1, 0, 1)",
        "op f(x) = where(x > 1, 1, 0) + piecewise(x > 1, x, 1)",
        "op f(x, d) = piecewise(abs(x) < abs(d), x * x / 2, abs(d) * (abs(x) - abs(d) / 2))",
        "op f(x) {\nrequire x < 2, \"x\"\nreturn piecewise(x > 3, 0, x)\n}",
    };
    for (size_t i = 0; i < AJ_COUNT(ops); i++)
        expect(ops[i], NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branches_that_do_not_meet_are_caught),
        cmocka_unit_test(branches_that_meet_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
