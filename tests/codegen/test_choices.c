/* The choices of mode and of hoisting, as a plan shows them. */
#include "codegen/plan.h"
#include "tests/support/payoffs.h"

static const double ON_A_CPU = 1.25, ON_A_GPU = 3; /* storage penalties */

/* With `wanted` inputs, from the first. */
static aj_plan planned(const char *script, size_t wanted, aj_plan_request request) {
    static bool flags[4096];
    aj_tape *tape = tape_of(script);
    assert_that(aj_tape_inputs(tape) <= AJ_COUNT(flags));
    for (size_t i = 0; i < AJ_COUNT(flags); i++)
        flags[i] = i < wanted;
    request.tape = tape;
    request.wanted = flags;
    aj_plan plan;
    aj_error error;
    assert_succeeds(aj_plan_make(&request, &plan, &error), error);
    aj_tape_free(tape);
    return plan;
}

static aj_mode mode_of(const char *script, size_t wanted, double penalty, aj_mode asked) {
    aj_plan plan = planned(script, wanted,
                           (aj_plan_request){.mode = asked, .target.storage_penalty = penalty});
    aj_mode mode = plan.kernel.mode;
    aj_plan_free(&plan);
    return mode;
}

#define PATH                                                                                       \
    "input vols = fill(50, 0.01)\ns = 1\n"                                                         \
    "for i in 0..50 { s = s * exp(vols[i] * normal()) }\noutput y = s\n"

TEST(the_mode_follows_the_greeks_that_are_wanted) {
    assert_int_equal(mode_of(PATH, 50, ON_A_GPU, AJ_CHEAPER_MODE), AJ_REVERSE);
    assert_int_equal(mode_of(PATH, 1, ON_A_CPU, AJ_CHEAPER_MODE), AJ_TANGENT);
}

TEST(dearer_storage_favours_tangents) {
    assert_int_equal(mode_of(PATH, 10, ON_A_CPU, AJ_CHEAPER_MODE), AJ_REVERSE);
    assert_int_equal(mode_of(PATH, 10, ON_A_GPU, AJ_CHEAPER_MODE), AJ_TANGENT);
}

TEST(a_mode_that_is_asked_for_is_kept) {
    assert_int_equal(mode_of(PATH, 50, ON_A_CPU, AJ_TANGENT), AJ_TANGENT);
    assert_int_equal(mode_of(PATH, 1, ON_A_GPU, AJ_REVERSE), AJ_REVERSE);
}

static size_t instructions_of_one_look_up(size_t knots, double penalty) {
    char script[256];
    aj_format(script, sizeof script,
              "input ys = fill(%zu, 1)\nxs = ys\nfor k in 0..%zu { xs[k] = k }\n"
              "output y = interp(normal(), xs, ys)\n",
              knots, knots);
    aj_plan plan = planned(script, knots, (aj_plan_request){.target.storage_penalty = penalty});
    size_t count = plan.kernel.program.nodes.count;
    aj_plan_free(&plan);
    return count;
}

/* Tangents would cost a path some instructions for every knot. */
TEST(a_kernel_does_not_grow_with_the_knots) {
    assert_int_equal(instructions_of_one_look_up(1000, ON_A_CPU),
                     instructions_of_one_look_up(50, ON_A_CPU));
    assert_int_equal(instructions_of_one_look_up(1000, ON_A_GPU),
                     instructions_of_one_look_up(50, ON_A_GPU));
}

/* Hoisting makes a table entry for each date, and each date's output depends on all before it. */
static size_t table_of_profile(size_t dates, aj_mode mode) {
    char script[256];
    aj_format(script, sizeof script,
              "input vol = 0.2\nlevels = fill(%zu, 0)\nx = 0\n"
              "for i in 0..%zu {\nx = x + vol * (2 + i) * normal()\nlevels[i] = x\n}\n"
              "output y = levels\n",
              dates, dates);
    aj_plan plan =
        planned(script, 1, (aj_plan_request){.mode = mode, .target.storage_penalty = ON_A_CPU});
    size_t size = plan.table_size;
    aj_plan_free(&plan);
    return size;
}

TEST(hoisting_is_dropped_only_where_it_is_quadratic_and_tangents_are_allowed) {
    assert_int_equal(table_of_profile(40, AJ_CHEAPER_MODE), 40);
    assert_int_equal(table_of_profile(400, AJ_CHEAPER_MODE), 1);
    assert_int_equal(table_of_profile(400, AJ_REVERSE), 400);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mode_follows_the_greeks_that_are_wanted),
        cmocka_unit_test(dearer_storage_favours_tangents),
        cmocka_unit_test(a_mode_that_is_asked_for_is_kept),
        cmocka_unit_test(a_kernel_does_not_grow_with_the_knots),
        cmocka_unit_test(hoisting_is_dropped_only_where_it_is_quadratic_and_tangents_are_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
