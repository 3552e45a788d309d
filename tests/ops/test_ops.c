/* Defining and applying ops, and the edges of the standard ones. */
#include "tests/support/testing.h"

#include "codegen/passes/differentiate.h"

#define N(x) aj_number(x)

/* Of y by x: the value, the slope and the second derivative. Frees the tape. */
typedef struct jet {
    double value, slope, second;
} jet;

static aj_result *run(const aj_tape *tape) {
    aj_error error;
    aj_compile_options options = aj_compile_defaults();
    options.backend = "scalar";
    aj_kernel *kernel = aj_compile(tape, &options, &error);
    aj_result *result = kernel ? aj_run(kernel, NULL, &error) : NULL;
    assert_succeeds(result, error);
    aj_kernel_free(kernel);
    return result;
}

static jet jet_of(aj_tape *tape, aj_value y) {
    aj_output(tape, "y", y);
    aj_error error;
    assert_succeeds(aj_tape_ok(tape, &error), error);
    aj_tape *tangents = aj_tape_with_tangents(tape, &(size_t){0}, 1, &error);
    aj_result *result = run(tangents);
    jet found = {aj_result_value_at(result, 0).value, aj_result_greek_at(result, 0, 0).value,
                 aj_result_greek_at(result, 1, 0).value};
    aj_result_free(result);
    aj_tape_free(tangents);
    aj_tape_free(tape);
    return found;
}

/* `expression` is in terms of the input `x`. */
#define assert_jet(ops, at, expression, y, dy, ddy)                                                \
    do {                                                                                           \
        aj_tape *tape = aj_tape_new(ops);                                                          \
        aj_value x = aj_input(tape, "x", at);                                                      \
        jet found = jet_of(tape, expression);                                                      \
        assert_close(found.value, y, 1e-13, 0);                                                    \
        assert_close(found.slope, dy, 1e-13, 0);                                                   \
        assert_close(found.second, ddy, 1e-12, 0);                                                 \
    } while (0)

#define assert_refused(ops, statement, cause)                                                      \
    do {                                                                                           \
        aj_tape *tape = aj_tape_new(ops);                                                          \
        aj_value x = aj_input(tape, "x", 1);                                                       \
        (statement);                                                                               \
        aj_error why;                                                                              \
        assert_false(aj_tape_ok(tape, &why));                                                      \
        assert_mentions(why.message, cause);                                                       \
        aj_tape_free(tape);                                                                        \
    } while (0)

static aj_value twice(aj_value x) { return aj_add(x, x); }
static aj_value endless(aj_value x) { return aj_unary("endless", x); }
static aj_value opaque_exp(aj_value x) { return aj_exp(aj_stop(x)); }
static void rule_is_result(aj_call *call) { aj_return(call, aj_call_result(call)); }
static void rule_is_empty(aj_call *call) { aj_return(call, aj_array(NULL, 0)); }
static void rule_draws(aj_call *call) { aj_return(call, aj_scalar(aj_normal(call->tape))); }

static void rule_is_itself(aj_call *call) {
    aj_return(call, aj_scalar(aj_unary(call->op->name, call->arguments[0].value)));
}

static aj_ops *ops_with(aj_value (*macro)(aj_value), aj_macro rule) {
    aj_ops *ops = aj_ops_new();
    assert_non_null(aj_ops_add_unary(ops, "f", macro, NULL));
    assert_true(aj_ops_add_rule(ops, "f", rule, NULL, NULL));
    return ops;
}

TEST(a_rule_replaces_the_derivative_to_second_order) {
    const aj_macro rules[] = {rule_is_result, rule_is_itself};
    for (size_t r = 0; r < AJ_COUNT(rules); r++) {
        aj_ops *ops = ops_with(opaque_exp, rules[r]);
        assert_jet(ops, 0.5, aj_unary("f", twice(x)), M_E, 2 * M_E, 4 * M_E);
        aj_ops_free(ops);
    }
    aj_ops *ops = ops_with(twice, rule_is_result);
    assert_jet(ops, 3, aj_unary("f", x), 6, 6, 6);
    aj_ops_free(ops);
}

TEST(names_shadow_but_do_not_repeat) {
    aj_error error;
    aj_ops *ops = aj_ops_new(), *other = aj_ops_new();
    const aj_op *mine = aj_ops_add_unary(ops, "relu", twice, &error);
    assert_jet(ops, -1, aj_add(aj_unary("relu", x), aj_relu(x)), -2, 2, 0);
    assert_null(aj_ops_add_unary(ops, "relu", twice, &error));
    assert_mentions(error.message, "'relu' is defined twice");
    assert_true(aj_ops_import(other, mine, NULL) && aj_ops_import(other, mine, NULL));
    assert_ptr_equal(aj_ops_find(other, "relu", NULL), mine);
    assert_false(aj_ops_add_rule(other, "relu", rule_is_result, NULL, &error));
    assert_mentions(error.message, "defined elsewhere");
    aj_ops_free(other);
    aj_ops_free(ops);
}

TEST(misuse_is_named) {
    aj_ops *ops = ops_with(twice, rule_is_empty), *drawing = ops_with(twice, rule_draws);
    aj_ops_add_unary(ops, "endless", endless, NULL);
    assert_refused(ops, aj_unary("f", x), "gives 0 partial derivatives, and needs 1");
    assert_refused(drawing, aj_unary("f", x), "cannot make a draw");
    assert_refused(ops, aj_unary("endless", x), "limit of 200");
    assert_refused(NULL, aj_unary("step", x), "step takes 2 arguments, not 1");
    assert_refused(NULL, aj_unary("sigmiod", x), "did you mean 'sigmoid'");
    assert_refused(NULL, aj_step(x, 0), "the width must be positive");
    assert_refused(NULL, aj_interp(x, (((aj_value[]){N(1), N(1)})), (((aj_value[]){x, x})), 2),
                   "xs must increase");
    aj_value z[2];
    assert_refused(NULL,
                   aj_correlate((aj_value[]){N(1), N(0.5), N(0.4), N(1)}, (aj_value[]){x, x}, 2, z),
                   "symmetric");
    aj_ops_free(ops);
    aj_ops_free(drawing);
}

TEST(plain_numbers_need_no_tape) {
    assert_exactly(aj_norm_cdf(0).number, 0.5);
    assert_exactly(aj_norm_quantile(0).number, -INFINITY);
    assert_exactly(aj_norm_quantile(1.5).number, NAN);
    assert_exactly(aj_log1p(-1).number, -INFINITY);
    assert_exactly(aj_step(1, -1).number, NAN);
    assert_exactly(aj_black(100, -5, 0.2, 1).number, 105);
    assert_exactly(aj_black(0, 0, 0.2, 1).number, 0);
    assert_exactly(aj_implied_vol(10, 110, 100, 1).number, 0);
    assert_exactly(aj_survival(1, 1, 0).number, 1);
}

TEST(edges_have_the_right_slopes) {
    assert_jet(NULL, 0, aj_pow(x, 2), 0, 0, 2);
    assert_jet(NULL, 0, aj_pow(x, 0), 1, 0, 0);
    assert_jet(NULL, 2, aj_pow(0, x), 0, 0, 0);
    assert_jet(NULL, -2, aj_pow(x, -3), -0.125, -0.1875, -0.375);
    assert_jet(NULL, -1, aj_pow(x, 101), -1, 101, -10100);
    assert_jet(NULL, 110, aj_black(x, 100, 0, 1), 10, 1, 0);
    assert_jet(NULL, 100, aj_black(x, 100, 0.2, 0), 0, 0.5, 0);
    assert_jet(NULL, 0, aj_black(100, 100, x, 1), 0, 100 / sqrt(2 * M_PI), 0);
    assert_jet(NULL, 0, aj_black(110, 100, 0.2, x), 10, 0, 0);
    assert_jet(NULL, 90, aj_implied_vol(0, x, 100, 1), 0, 0, 0);
    assert_jet(NULL, 1e300, aj_step(x, 1e-10), 1, 0, 0);
    assert_jet(NULL, -1e300, aj_norm_cdf(x), 0, 0, 0);
}

/* By y the slope is x / r^2, and by x it is -y / r^2. */
TEST(atan2_is_smooth_across_the_axes_and_diagonals) {
    const double sides[] = {-3, 0, 3};
    for (size_t i = 0; i < 9; i++) {
        double up = sides[i / 3];
        double along = sides[i % 3];
        if (up == 0 && along == 0)
            continue;
        double r2 = up * up + along * along;
        double bend = 2 * up * along / (r2 * r2);
        assert_jet(NULL, up, aj_atan2(x, along), atan2(up, along), along / r2, -bend);
        assert_jet(NULL, along, aj_atan2(up, x), atan2(up, along), -up / r2, bend);
    }
    assert_jet(NULL, 0, aj_atan2(x, x), 0, 0, 0);
}

TEST(atan2_follows_c_on_zeros_infinities_and_nan) {
    const double ys[] = {0.0, -0.0, 2, -2, INFINITY, -INFINITY, NAN};
    const double xs[] = {0.0, 2, -2, INFINITY, -INFINITY, NAN};
    for (size_t i = 0; i < AJ_COUNT(ys); i++)
        for (size_t j = 0; j < AJ_COUNT(xs); j++) {
            double got = aj_atan2(ys[i], xs[j]).number;
            double want = isinf(ys[i]) && isinf(xs[j]) ? NAN : atan2(ys[i], xs[j]);
            assert_exactly(got, want);
            assert_that(isnan(want) || !signbit(got) == !signbit(want));
        }
    assert_exactly(aj_atan2(0, -0.0).number, 0);
}

TEST(edges_of_sinh_cosh_log10_and_sign) {
    assert_that(signbit(aj_sinh(-0.0).number));
    assert_exactly(aj_sinh(-INFINITY).number, -INFINITY);
    assert_exactly(aj_cosh(-711).number, INFINITY);
    assert_exactly(aj_cosh(0).number, 1);
    assert_exactly(aj_sign(-0.0).number, 0);
    assert_exactly(aj_sign(NAN).number, NAN);
    assert_exactly(aj_log10(0).number, -INFINITY);
    assert_exactly(aj_log10(-1).number, NAN);
    double power = 1;
    for (int exponent = 0; exponent <= 22; exponent++) {
        assert_exactly(aj_log10(power).number, exponent);
        assert_exactly(aj_log10(1 / power).number, -exponent);
        power *= 10;
    }
}

TEST(inverses_follow_c_at_the_ends_of_their_domains) {
    const double ends[] = {0, 1, -1, INFINITY, -INFINITY, NAN};
    const struct {
        aj_value (*ours)(aj_value);
        double (*libm)(double);
    } pairs[] = {{aj_asin, asin},   {aj_acos, acos},   {aj_asinh, asinh},
                 {aj_acosh, acosh}, {aj_atanh, atanh}, {aj_cbrt, cbrt}};
    for (size_t p = 0; p < AJ_COUNT(pairs); p++)
        for (size_t e = 0; e < AJ_COUNT(ends); e++) {
            double got = pairs[p].ours(aj_number(ends[e])).number, want = pairs[p].libm(ends[e]);
            if (isfinite(want))
                assert_close(got, want, 1e-15, 0);
            else
                assert_exactly(got, want);
        }
    assert_exactly(aj_hypot(-INFINITY, 1).number, INFINITY);
    assert_exactly(aj_hypot(0, NAN).number, NAN);
    assert_jet(NULL, 0, aj_hypot(x, 0), 0, 0, 0);
}

/* Those of pathwise Greeks. Frees the tape. */
static size_t warnings_of(aj_tape *tape, aj_value y) {
    aj_output(tape, "y", y);
    aj_compile_options options = aj_compile_defaults();
    options.jumps = AJ_JUMPS_OFF;
    aj_error error;
    aj_kernel *kernel = aj_compile(tape, &options, &error);
    assert_succeeds(kernel, error);
    size_t count = aj_kernel_about(kernel)->warning_count;
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return count;
}

/* `expression` is in terms of `x`, which depends on an input and a draw. */
#define assert_jumps(expression, count)                                                            \
    do {                                                                                           \
        aj_tape *tape = aj_tape_new(NULL);                                                         \
        aj_value x = aj_add(aj_input(tape, "a", 1), aj_normal(tape));                              \
        assert_int_equal(warnings_of(tape, expression), count);                                    \
    } while (0)

TEST(only_real_jumps_warn) {
    assert_jumps(aj_sign(x), 1);
    assert_jumps(aj_atan2(x, -1), 1);
    assert_jumps(aj_atan2(0, x), 1);
    assert_jumps(aj_atan2(x, 1), 0);
    assert_jumps(aj_atan2(1, x), 0);
    assert_jumps(aj_sinh(x), 0);
    assert_jumps(aj_cosh(x), 0);
    assert_jumps(aj_asinh(x), 0);
    assert_jumps(aj_cbrt(x), 0);
    assert_jumps(aj_hypot(x, 0), 0);
}

TEST(implied_vol_inverts_black_everywhere) {
    for (int i = -28; i <= 4; i++)
        for (int j = 0; j <= 60; j++) {
            double vol = pow(10, i / 7.0), strike = exp(j * j / 120.0 * vol);
            double price = aj_black(1, strike, vol, 1).number;
            assert_close(aj_implied_vol(price, 1, strike, 1).number, vol, 1e-13, 0);
        }
}

TEST(a_singular_correlation_prices_but_has_no_greek) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value rho = aj_input(tape, "rho", 1), z[] = {N(2), N(5)};
    aj_correlate((aj_value[]){N(1), rho, rho, N(1)}, z, 2, z);
    aj_output(tape, "y", z[1]);
    aj_result *result = run(tape);
    assert_exactly(aj_result_value(result, "y").value, 2);
    assert_false(isfinite(aj_result_greek(result, "y", "rho").value));
    aj_result_free(result);
    aj_tape_free(tape);
}

TEST(smoothers_tend_to_their_limits) {
    double last[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
    for (int halvings = 0; halvings < 12; halvings++) {
        double width = ldexp(1, -halvings), area[4] = {0};
        for (int i = -2000; i < 2000; i++) {
            double x = (i + 0.5) / 1000;
            area[0] += fabs(aj_step(x, width).number - (x > 0));
            area[1] += fabs(aj_ramp(x, width).number - fmax(x, 0));
            area[2] += fabs(aj_between(x, -1, 1, width).number - (fabs(x) < 1));
            area[3] += fabs(aj_survival(x, 1, width).number - (x > 0));
        }
        for (size_t k = 0; k < 4; k++) {
            assert_that(area[k] <= 0.6 * last[k]);
            last[k] = area[k];
        }
    }
    assert_exactly(last[0] + last[1] + last[2], 0);
}

static double digits(double a, double b, double c, double d) {
    return 1000 * a + 100 * b + 10 * c + d;
}

TEST(a_function_of_doubles_gets_its_arguments_in_order) {
    aj_any_function functions[] = {(aj_any_function)sqrt, (aj_any_function)pow,
                                   (aj_any_function)fma, (aj_any_function)digits,
                                   (aj_any_function)digits};
    double arguments[] = {4, 3, 2, 1, 0}, want[] = {2, 64, 14, 4321, NAN}, got;
    for (size_t k = 0; k < AJ_COUNT(want); k++) {
        aj_native_of_doubles(arguments, k + 1, &got, &functions[k]);
        assert_exactly(got, want[k]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_of_doubles_gets_its_arguments_in_order),
        cmocka_unit_test(a_rule_replaces_the_derivative_to_second_order),
        cmocka_unit_test(names_shadow_but_do_not_repeat),
        cmocka_unit_test(misuse_is_named),
        cmocka_unit_test(plain_numbers_need_no_tape),
        cmocka_unit_test(edges_have_the_right_slopes),
        cmocka_unit_test(atan2_is_smooth_across_the_axes_and_diagonals),
        cmocka_unit_test(atan2_follows_c_on_zeros_infinities_and_nan),
        cmocka_unit_test(edges_of_sinh_cosh_log10_and_sign),
        cmocka_unit_test(inverses_follow_c_at_the_ends_of_their_domains),
        cmocka_unit_test(only_real_jumps_warn),
        cmocka_unit_test(implied_vol_inverts_black_everywhere),
        cmocka_unit_test(a_singular_correlation_prices_but_has_no_greek),
        cmocka_unit_test(smoothers_tend_to_their_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
