/* Elementary functions. */
#include "ops/family.h"

static aj_value relu(aj_value x) { return aj_max(x, 0); }

static aj_value sigmoid(aj_value x) {
    aj_value e = aj_exp(aj_piecewise(x, aj_neg(x), x));
    return aj_div(aj_piecewise(x, 1, e), aj_add(1, e));
}

static aj_value softplus(aj_value x) {
    aj_value e = aj_exp(aj_piecewise(x, aj_neg(x), x)), u = aj_add(1, e);
    aj_value log1p = aj_add(aj_log(u), aj_div(aj_sub(e, aj_sub(u, 1)), u));
    return aj_add(aj_piecewise(x, x, 0), log1p);
}

static void softplus_rule(aj_call *call) {
    aj_return(call, aj_scalar(aj_sigmoid(aj_argument(call, 0))));
}

static const aj_op relu_op = {AJ_OP("relu", AJ_ANY("x")), .unary = relu};
static const aj_op sigmoid_op = {AJ_OP("sigmoid", AJ_ANY("x")), .unary = sigmoid, .smooth = true};
static const aj_op softplus_op = {AJ_OP("softplus", AJ_ANY("x")), .unary = softplus,
                                  .rule = softplus_rule, .smooth = true};

aj_value(aj_relu)(aj_value x) { return aj_apply_to_numbers(&relu_op, &x); }
aj_value(aj_sigmoid)(aj_value x) { return aj_apply_to_numbers(&sigmoid_op, &x); }
aj_value(aj_softplus)(aj_value x) { return aj_apply_to_numbers(&softplus_op, &x); }

static const aj_op *const ops[] = {&relu_op, &sigmoid_op, &softplus_op};
const aj_family aj_elementary_ops = {"Elementary functions", ops, AJ_COUNT(ops)};
