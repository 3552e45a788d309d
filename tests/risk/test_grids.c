/* Ladders of shifts, grids, and refusing a request before it is compiled. */
#include "tests/support/payoffs.h"

static const char SUM[] = "input spot = [100, 200]\ninput vol = 0.2\noutput y = sum(spot) + vol\n";

static aj_risk_options over(const aj_grid_axis *grid, size_t count) {
    aj_risk_options options = aj_risk_defaults();
    options.grid = grid;
    options.grid_count = count;
    return options;
}

/* Frees the tape. */
static aj_risk *run(aj_tape *tape, aj_risk_options options) {
    aj_error error;
    aj_kernel *kernel = aj_compile(tape, NULL, &error);
    aj_risk *risk = kernel ? aj_risk_run(kernel, &options, &error) : NULL;
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    assert_succeeds(risk, error);
    return risk;
}

static double value_in(const aj_risk *risk, size_t scenario) {
    return aj_result_value_at(aj_risk_result(risk, scenario), 0).value;
}

static aj_tape *days_left(void) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_date today = aj_date_input(tape, "today", aj_fixed_date(20000));
    aj_output(tape, "y", aj_days(today, aj_fixed_date(20010)));
    aj_input(tape, "x", 1);
    return tape;
}

TEST(the_last_ladder_moves_fastest_and_shifts_the_base_run) {
    aj_grid_axis grid[] = {{{"spot", 0.8, 1.2, 5}, AJ_MOVE_TIMES},
                           {{"vol", -0.05, 0.05, 3}, AJ_MOVE_PLUS}};
    aj_run_options base = aj_run_defaults();
    base.inputs = &(aj_binding){"spot[1]", 400};
    base.input_count = 1;
    aj_risk_options options = over(grid, 2);
    options.run = &base;
    aj_risk *risk = run(tape_of(SUM), options);
    assert_int_equal(aj_risk_about(risk)->scenario_count, 15);
    for (size_t row = 0; row < 5; row++)
        for (size_t column = 0; column < 3; column++)
            assert_close(value_in(risk, 3 * row + column),
                         400 + 50. * (double)row + 0.15 + 0.05 * (double)column, 1e-15, 0);
    assert_string_equal(aj_risk_label(risk, 5), "spot*=0.9 vol+=0.05");
    assert_exactly(aj_risk_rung(risk, 4, 1), 0);
    assert_exactly(aj_risk_rung(risk, AJ_BASE, 0), NAN);
    aj_risk_free(risk);
}

TEST(ladders_apply_in_order) {
    aj_grid_axis grid[] = {{{"spot[0]", 10, 20, 2}, AJ_MOVE_TO},
                           {{"spot", 1, 1, 1}, AJ_MOVE_PLUS},
                           {{"spot", 2, 3, 2}, AJ_MOVE_TIMES}};
    aj_risk *risk = run(tape_of(SUM), over(grid, 3));
    assert_close(value_in(risk, 3), (21 + 201) * 3 + 0.2, 1e-15, 0);
    assert_string_equal(aj_risk_label(risk, 3), "spot[0]=20 spot+=1 spot*=3");
    aj_risk_free(risk);
}

TEST(a_date_moves_by_days_and_is_labelled_as_one) {
    aj_grid_axis grid[] = {{{"today", 20000, 20004, 3}, AJ_MOVE_TO},
                           {{"today", 0, 1, 2}, AJ_MOVE_PLUS}};
    aj_risk *risk = run(days_left(), over(grid, 2));
    assert_exactly(value_in(risk, 3), 7);
    assert_string_equal(aj_risk_label(risk, 3), "today=2024-10-06 today+=1");
    aj_risk_free(risk);
}

TEST(a_bad_grid_is_refused_from_the_tape_alone) {
    static const struct {
        aj_grid_axis grid[2];
        const char *cause;
    } cases[] = {
        {{{{"spot", 1, 2, 2}, AJ_MOVE_TO}}, "'spot' is an array"},
        {{{{"sopt", 1, 2, 2}, AJ_MOVE_PLUS}}, "no input named 'sopt'"},
        {{{{"vol", 1, 2, 1}, AJ_MOVE_PLUS}}, "count of 2"},
        {{{{"vol", 1, 2, 2}, (aj_move)3}}, "no kind of ladder"},
        {{{{"vol", 1, 2, 2}, AJ_MOVE_PLUS}, {{"vol", 1, 2, 2}, AJ_MOVE_TO}}, "undo"},
        {{{{"vol", 1, 2, SIZE_MAX}, AJ_MOVE_PLUS}, {{"spot", 1, 2, SIZE_MAX}, AJ_MOVE_PLUS}},
         "limit of 100000"},
        {{{{"today", 1, 2, 2}, AJ_MOVE_TIMES}}, "cannot be multiplied"},
        {{{{"today", 0, 1, 3}, AJ_MOVE_PLUS}}, "whole days"},
    };
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        const aj_grid_axis *grid = cases[i].grid;
        aj_tape *tape = strcmp(grid->ladder.input, "today") == 0 ? days_left() : tape_of(SUM);
        aj_risk_options options = over(grid, grid[1].ladder.input ? 2 : 1);
        aj_error error;
        assert_false(aj_risk_accepts(tape, NULL, &options, &error));
        assert_mentions(error.message, cases[i].cause);
        aj_tape_free(tape);
    }
}

/* Date n of a profile has n^2 gammas, which is 1.1e8 over 700 dates. A book's trade has one. */
TEST(too_many_gammas_are_refused_from_the_tape_alone) {
    aj_tape *profile = tape_of("input v = fill(700, 0.2)\ns = 1\ne = fill(700, 0)\n"
                               "for i in 0..700 { s = s * exp(v[i] * normal())\ne[i] = s }\n"
                               "output y = e\n");
    aj_tape *book = tape_of("input v = fill(700, 0.2)\ne = fill(700, 0)\n"
                            "for i in 0..700 { e[i] = exp(v[i] * normal()) }\noutput y = e\n");
    aj_risk_options options = {sizeof options, .gammas = (const char *[]){"v"}, .gamma_count = 1};
    aj_error error;
    assert_false(aj_risk_accepts(profile, NULL, &options, &error));
    assert_mentions(error.message, "past the limit of 100000000");
    assert_succeeds(aj_risk_accepts(book, NULL, &options, &error), error);

    aj_compile_options last = aj_compile_defaults();
    last.greeks_of = (const char *[]){"y[699]"};
    last.greeks_of_count = 1;
    assert_succeeds(aj_risk_accepts(profile, &last, &options, &error), error);

    aj_check_options check = {sizeof check, .gammas = options.gammas, .gamma_count = 1};
    assert_null(aj_check_run(profile, &check, &error));
    assert_mentions(error.message, "past the limit of 100000000");
    aj_tape_free(profile);
    aj_tape_free(book);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_ladder_moves_fastest_and_shifts_the_base_run),
        cmocka_unit_test(ladders_apply_in_order),
        cmocka_unit_test(a_date_moves_by_days_and_is_labelled_as_one),
        cmocka_unit_test(a_bad_grid_is_refused_from_the_tape_alone),
        cmocka_unit_test(too_many_gammas_are_refused_from_the_tape_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
