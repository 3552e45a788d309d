/* Registers libm's atan as a native op with a rule, over the standard op, and checks it. */
#include <adjoin/adjoin.h>
#include <math.h>
#include <stdio.h>

static void arctangent(const double *arguments, size_t count, double *results, void *data) {
    (void)count, (void)data;
    results[0] = atan(arguments[0]);
}

/* The rule is recorded, so it serves every backend and every order. */
static void arctangent_rule(aj_call *call) {
    aj_value x = call->arguments[0].value;
    aj_return(call, aj_scalar(aj_div(1, aj_add(1, aj_mul(x, x)))));
}

static bool add_atan(aj_ops *ops, aj_error *error) {
    aj_parameter x = {.name = "x"};
    aj_op op = aj_op_defaults();
    op.name = "atan";
    op.version = 1;
    op.parameters = &x;
    op.parameter_count = 1;
    op.native = arctangent;
    op.rule = arctangent_rule;
    op.smooth = true;
    /* This op gives no GLSL source, so vulkan refuses it. */
    op.cuda =
        "void op_atan(real arguments[1], real results[1]) { results[0] = atan(arguments[0]); }";
    return aj_ops_add(ops, &op, error);
}

int main(void) {
    aj_error error;
    aj_ops *ops = aj_ops_new();
    aj_op_check_options options = aj_op_check_defaults();
    options.op = "atan";
    aj_op_report *report = add_atan(ops, &error) ? aj_check_ops(ops, &options, &error) : NULL;
    bool passed = report && aj_op_report_passed(report);
    if (report) {
        const aj_op_finding *found = aj_op_report_finding(report, 0);
        printf("atan at %s: value %.9f, adjoint %.9f, bump %.9f\n", found->point, found->value,
               found->adjoint, found->bump);
        printf("%s at %zu points. %s\n", passed ? "Passed" : "Failed", found->points,
               found->detail);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    aj_op_report_free(report);
    aj_ops_free(ops);
    return !passed;
}
