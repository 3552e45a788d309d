/* Op checks catch wrong rules, and let right ones pass. */
#include "tests/support/testing.h"

#include "conformance/ops/checked_op.h"

/* Checks the op named f. */
static void expect_of(const aj_ops *ops, const char *backend, const double *at,
                      aj_op_verdict verdict, const char *detail, const char *source) {
    aj_op_check_options options = aj_op_check_defaults();
    options.op = "f";
    options.backend = backend;
    options.at = at;
    aj_error error;
    aj_op_report *report = aj_check_ops(ops, &options, &error);
    assert_succeeds(report, error);
    const aj_op_finding *found = aj_op_report_finding(report, 0);
    if (found->verdict != verdict)
        fail_here("%s: verdict %d, not %d: %s", source, found->verdict, verdict, found->detail);
    assert_mentions(found->detail, detail);
    assert_int_equal(aj_op_report_passed(report), verdict < AJ_OP_UNTESTED);
    aj_op_report_free(report);
}

static void expect_at(const double *at, const char *parameters, const char *body, const char *rule,
                      aj_op_verdict verdict, const char *detail) {
    char text[512];
    aj_format(text, sizeof text, "op f(%s) %s\nderivative f(%s) = %s\n", parameters, body,
              parameters, rule);
    aj_error error;
    aj_script *script = aj_script_load_text("f.adj", text, strlen(text), NULL, NULL, &error);
    assert_succeeds(script, error);
    expect_of(aj_script_ops(script), "bytecode", at, verdict, detail, text);
    aj_script_free(script);
}

#define wrong(parameters, body, rule, detail)                                                      \
    expect_at(NULL, parameters, body, rule, AJ_OP_WRONG, detail)
#define right(parameters, body, rule) expect_at(NULL, parameters, body, rule, AJ_OP_RIGHT, "")

TEST(wrong_rules_are_caught) {
    wrong("x", "= exp(-x)", "result", "of f by x");
    wrong("x", "= x^3", "2 * x^2", "at x = ");
    wrong("x", "= x^3", "3.0001 * x^2", "by x");
    wrong("a, b", "= a * b", "[a, b]", "by a");
    wrong("a, b", "= a * b", "[b, -a]", "by b");
    wrong("x", "= x * abs(x)", "2 * x", "at x = -");
    wrong("x", "= max(x, 0)", "1", "at x = -");
    wrong("s", "= ramp(s - 110, 20)", "step(s - 110, 19)", "by s");
    wrong("x", "= 1e-14 * x^2", "1e-14 * x", "the expansion gives");
    wrong("x", "= log(1 + exp(-abs(x))) + max(x, 0)", "exp(3 * x) / (exp(2 * x) + exp(3 * x))",
          "nan");
}

TEST(right_rules_pass) {
    right("x", "= x^3", "3 * result / x");
    right("x", "= log(x)", "1 / x");
    right("x", "= max(x - 1, 0)", "where(x > 1, 1, 0)");
    right("x", "= 1e6 * (1 - sigmoid(x))", "-1e6 * sigmoid(x) * sigmoid(-x)");
    right("x", "= step(x, 0.01)",
          "30 * (clamp(100 * x + 0.5, 0, 1) * clamp(0.5 - 100 * x, 0, 1))^2 / 0.01");
    right("a, b", "= sqrt(a^2 + b^2)", "[a / result, b / result]");
    right("x",
          "{\nrequire x > 0.1 , \"\"\nrequire x < 10, \"\"\ny = 1\nfor i in 0..12 {\ny = (y + x / "
          "y) / 2\n}\nreturn y\n}",
          "0.5 / result");
}

/* The rule is wrong only around a constant, far from where chance would put a point. */
TEST(an_op_that_hides_a_standard_one_is_sampled_near_its_constants) {
    const char *text = "op sign(x) = max(1 - abs(x / 70000 - 1) * 10, 0)\n"
                       "op f(x) = sign(x)\nderivative f(x) = 0\n";
    aj_error error;
    aj_script *script = aj_script_load_text("f.adj", text, strlen(text), NULL, NULL, &error);
    assert_succeeds(script, error);
    expect_of(aj_script_ops(script), "bytecode", NULL, AJ_OP_WRONG, "by x", text);
    aj_script_free(script);
}

TEST(a_kink_is_not_a_wrong_rule) {
    expect_at(&(double){0}, "x", "= abs(x)", "where(x > 0, 1, -1)", AJ_OP_KINKED, "two sides");
    expect_at(&(double){0}, "x", "= abs(x)", "2", AJ_OP_WRONG, "at x = 0");
}

TEST(an_op_that_draws_and_jumps_is_checked_along_its_path) {
    static const char text[] = "op f(x) = x^2 + where(normal() > x, 1, 0)\n";
    aj_error error;
    aj_script *script = aj_script_load_text("f.adj", text, strlen(text), NULL, NULL, &error);
    assert_succeeds(script, error);
    expect_of(aj_script_ops(script), "bytecode", NULL, AJ_OP_RIGHT, "", text);
    aj_script_free(script);
}

TEST(a_rule_that_cannot_be_tried_does_not_pass) {
    expect_at(NULL, "x", "= sqrt(-1 - x^2)", "1", AJ_OP_UNTESTED, "domain");
}

static aj_value square(aj_value x) { return aj_mul(x, x); }

static void frozen_slope(aj_call *call) {
    aj_return(call, aj_scalar(aj_mul(2, aj_stop(call->arguments[0].value))));
}

TEST(second_order_is_checked) {
    aj_ops *ops = aj_ops_new();
    aj_ops_add_unary(ops, "f", square, NULL);
    aj_ops_add_rule(ops, "f", frozen_slope, NULL, NULL);
    expect_of(ops, "scalar", NULL, AJ_OP_WRONG, "second derivative", "frozen slope");
    aj_ops_free(ops);
}

static void cos_and_sin(const double *arguments, size_t count, double *results, void *data) {
    (void)count, (void)data;
    results[0] = cos(arguments[0]);
    results[1] = sin(arguments[0]);
}

static void turn(aj_call *call) {
    const aj_value *result = aj_call_result(call).items;
    aj_value partials[] = {aj_mul(*(double *)call->data, result[1]), result[0]};
    aj_return(call, aj_array(partials, 2));
}

TEST(a_native_op_is_checked_on_every_backend) {
    double sign = -1;
    aj_op op = aj_op_defaults();
    op.name = "f";
    op.parameters = &(aj_parameter){.name = "angle", .low = -7, .high = 7};
    op.parameter_count = 1;
    op.native = cos_and_sin;
    op.result_length = 2;
    op.data = &sign;
    aj_error error;
    aj_ops *ops = aj_ops_new();
    assert_null(aj_ops_add(ops, &op, &error));
    assert_mentions(error.message, "needs a derivative rule");
    op.rule = turn;
    assert_succeeds(aj_ops_add(ops, &op, &error), error);
    expect_of(ops, NULL, NULL, AJ_OP_RIGHT, "", "native");
    sign = 1;
    expect_of(ops, NULL, NULL, AJ_OP_WRONG, "f[0] by angle", "native");
    aj_ops_free(ops);
}

/* Stands in for a faulty backend: no two calls agree. */
static void drifting(const double *arguments, size_t count, double *results, void *data) {
    (void)count;
    results[0] = arguments[0] + 1e-6 * ++*(double *)data;
}

TEST(a_backend_that_disagrees_is_named) {
    double calls = 0;
    aj_op op = aj_op_defaults();
    op.name = "f";
    op.parameters = &(aj_parameter){.name = "x"};
    op.parameter_count = 1;
    op.native = drifting;
    op.rule = frozen_slope;
    op.data = &calls;
    aj_ops *ops = aj_ops_new();
    aj_checked_op s = {.ops = ops, .finding = {.op = aj_ops_add(ops, &op, NULL), .detail = ""}};
    assert_that(aj_checked_op_prepare(&s, NULL) && aj_checked_op_sample(&s, &(double){1}, NULL));
    assert_that(aj_compare_with_oracle(&s, 1, "batched", 0, NULL));
    assert_int_equal(s.finding.verdict, AJ_OP_WRONG);
    assert_mentions(s.finding.detail, "on batched, f is");
    aj_checked_op_free(&s);
    aj_ops_free(ops);
}

static void check_standard_ops(const double *at) {
    aj_op_check_options options = aj_op_check_defaults();
    options.backend = "bytecode";
    options.at = at;
    aj_error error;
    aj_op_report *report = aj_check_ops(NULL, &options, &error);
    assert_succeeds(report, error);
    for (size_t i = 0; aj_ops_at(NULL, i); i++) {
        const aj_op_finding *found = aj_op_report_finding(report, i);
        if (found->verdict > (at ? AJ_OP_UNTESTED : AJ_OP_KINKED))
            fail_here("%s: %s", found->op->name, found->detail);
    }
    aj_op_report_free(report);
}

TEST(every_standard_op_is_right) {
    check_standard_ops(NULL);
    check_standard_ops(&(double){0});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_rules_are_caught),
        cmocka_unit_test(right_rules_pass),
        cmocka_unit_test(an_op_that_hides_a_standard_one_is_sampled_near_its_constants),
        cmocka_unit_test(a_kink_is_not_a_wrong_rule),
        cmocka_unit_test(an_op_that_draws_and_jumps_is_checked_along_its_path),
        cmocka_unit_test(a_rule_that_cannot_be_tried_does_not_pass),
        cmocka_unit_test(second_order_is_checked),
        cmocka_unit_test(a_native_op_is_checked_on_every_backend),
        cmocka_unit_test(a_backend_that_disagrees_is_named),
        cmocka_unit_test(every_standard_op_is_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
