/* What simplify, hoist and differentiate each promise. */
#include "codegen/passes/simplify.h"
#include "codegen/plan.h"
#include "tests/support/random_tape.h"

static size_t count_of(const aj_program *program, aj_opcode op) {
    size_t count = 0;
    for (size_t i = 0; i < program->nodes.count; i++)
        count += program->nodes.items[i].op == op;
    return count;
}

/* Both take the tape. */
static aj_program simplified(aj_tape *tape) {
    aj_program program;
    assert_that(aj_simplify(&tape->program, &program));
    aj_tape_free(tape);
    return program;
}

static aj_plan planned(aj_tape *tape, bool no_hoist) {
    static bool wanted[4096];
    memset(wanted, true, sizeof wanted);
    aj_plan plan;
    aj_error error;
    aj_plan_request request = {tape, wanted, no_hoist, .target.storage_penalty = 1};
    assert_succeeds(aj_plan_make(&request, &plan, &error), error);
    aj_tape_free(tape);
    return plan;
}

TEST(simplify_folds_shares_and_drops) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value x = aj_input(tape, "x", 1), y = aj_input(tape, "y", 0);
    aj_log(x);
    aj_value one = aj_exp(aj_constant(tape, 0));
    aj_output(tape, "z", aj_sub(aj_mul(aj_add(x, y), one), aj_add(y, x)));
    aj_program program = simplified(tape);
    assert_int_equal(program.nodes.count, 4); /* x, y, their sum, and that less itself */
    assert_int_equal(count_of(&program, AJ_OP_INPUT), 2);
    aj_program_free(&program);
}

TEST(simplify_keeps_what_is_not_exact) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value x = aj_input(tape, "x", 1);
    aj_output(tape, "maybe_nan", aj_mul(x, 0));
    aj_output(tape, "maybe_negative_zero", aj_add(x, 0));
    aj_output(tape, "rounded", aj_div(x, 3));
    aj_program program = simplified(tape);
    assert_int_equal(count_of(&program, AJ_OP_MUL), 1);
    assert_int_equal(count_of(&program, AJ_OP_ADD), 1);
    assert_int_equal(count_of(&program, AJ_OP_DIV), 1);
    aj_program_free(&program);
}

TEST(draws_keep_their_numbers) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_normal(tape);
    aj_value second = aj_normal(tape);
    aj_output(tape, "y", aj_sub(second, aj_normal(tape)));
    aj_program program = simplified(tape);
    assert_int_equal(program.nodes.count, 3);
    assert_int_equal(program.nodes.items[0].immediate, 1);
    assert_int_equal(program.nodes.items[1].immediate, 2);
    aj_program_free(&program);
}

static aj_tape *partly_random(void) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value scale = aj_exp(aj_sqrt(aj_input(tape, "x", 2)));
    aj_output(tape, "scale", scale);
    aj_output(tape, "noise", aj_mul(scale, aj_normal(tape)));
    return tape;
}

TEST(hoisting_leaves_only_work_on_draws) {
    aj_plan plan = planned(partly_random(), false);
    assert_int_equal(plan.table_size, 1);
    assert_int_equal(plan.values, 1);
    assert_int_equal(count_of(&plan.kernel.program, AJ_OP_EXP), 0);
    aj_plan_free(&plan);
    plan = planned(partly_random(), true);
    assert_int_equal(plan.values, 2);
    assert_int_equal(count_of(&plan.kernel.program, AJ_OP_EXP), 1);
    aj_plan_free(&plan);
}

/* Step `i` of a path uses input `i % inputs`, and the last `outputs` steps are outputs. */
static aj_tape *path_with(size_t inputs, size_t outputs) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value vols[200], x = aj_number(1);
    for (size_t i = 0; i < AJ_COUNT(vols); i++) {
        char name[16];
        aj_format(name, sizeof name, "n%zu", i);
        vols[i] = i < inputs ? aj_input(tape, name, 0.01) : vols[i % inputs];
        x = aj_mul(x, aj_exp(aj_mul(vols[i], aj_normal(tape))));
        if (i + outputs >= AJ_COUNT(vols))
            aj_output(tape, name, x);
    }
    return tape;
}

TEST(the_cheaper_mode_is_chosen) {
    aj_plan many_inputs = planned(path_with(100, 1), false);
    aj_plan many_outputs = planned(path_with(2, 100), false);
    assert_int_equal(many_inputs.kernel.mode, AJ_REVERSE);
    assert_int_equal(many_outputs.kernel.mode, AJ_TANGENT);
    assert_int_equal(count_of(&many_inputs.kernel.program, AJ_OP_CHAIN), 0);
    aj_plan_free(&many_inputs);
    aj_plan_free(&many_outputs);
}

TEST(a_book_costs_in_proportion_to_its_trades) {
    enum { TRADES = 2000 };
    aj_tape *tape = aj_tape_new(NULL);
    aj_value spot = aj_exp(aj_mul(aj_input(tape, "vol", 0.2), aj_normal(tape)));
    for (size_t t = 0; t < TRADES; t++) {
        char name[16];
        aj_format(name, sizeof name, "n%zu", t);
        aj_output(tape, name, aj_max(aj_sub(spot, aj_input(tape, name, 1)), 0));
    }
    aj_plan plan = planned(tape, false);
    assert_int_equal(plan.host.pairs.count, 2 * TRADES);
    assert_in_range(plan.kernel.program.nodes.count, 1, 10 * TRADES);
    aj_plan_free(&plan);
}

/* With y = x^2 w + sqrt(max(-x, 0)), whose last term is flat at x = 3. */
TEST(tangents_on_the_tape_give_second_derivatives) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value x = aj_input(tape, "x", 3), w = aj_input(tape, "w", 0);
    aj_output(tape, "y", aj_add(aj_mul(aj_mul(x, x), w), aj_sqrt(aj_max(aj_neg(x), 0))));
    aj_error error;
    aj_tape *nested = aj_tape_with_tangents(tape, (size_t[]){0}, 1, &error);
    assert_succeeds(nested, error);
    aj_result *result = run_tape(nested, NULL, 1);
    assert_exactly(aj_result_greek_at(result, 1, 0).value, 0);
    assert_exactly(aj_result_greek_at(result, 1, 1).value, 6);
    aj_result_free(result);
    aj_tape_free(nested);
    aj_tape_free(tape);
}

TEST(a_profile_costs_in_proportion_to_its_dates) {
    enum { DATES = 500 };
    aj_tape *tape = aj_tape_new(NULL);
    aj_value vol = aj_input(tape, "vol", 0.2), level = aj_number(0);
    for (int date = 0; date < DATES; date++) {
        char name[16];
        aj_format(name, sizeof name, "at%d", date);
        level = aj_add(level, aj_mul(aj_mul(vol, 2.0 + date), aj_normal(tape)));
        aj_output(tape, name, level);
    }
    aj_plan plan = planned(tape, false);
    assert_int_equal(plan.columns, 2 * DATES);
    assert_int_equal(plan.host.pairs.count, DATES);
    aj_plan_free(&plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simplify_folds_shares_and_drops),
        cmocka_unit_test(simplify_keeps_what_is_not_exact),
        cmocka_unit_test(draws_keep_their_numbers),
        cmocka_unit_test(hoisting_leaves_only_work_on_draws),
        cmocka_unit_test(the_cheaper_mode_is_chosen),
        cmocka_unit_test(a_book_costs_in_proportion_to_its_trades),
        cmocka_unit_test(a_profile_costs_in_proportion_to_its_dates),
        cmocka_unit_test(tangents_on_the_tape_give_second_derivatives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
