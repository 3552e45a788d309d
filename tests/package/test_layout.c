/* What a program compiled against a release has built in. These figures are those first released,
 * and never change: a struct that may grow is held by where its last field then lay. */
#include "tests/support/testing.h"

#define assert_size(type, bytes) assert_int_equal(sizeof(type), bytes)
#define assert_place(type, field, offset) assert_int_equal(offsetof(type, field), offset)

TEST(structs_that_callers_lay_out_keep_their_sizes) {
    assert_size(aj_error, 2048);
    assert_size(aj_value, 24);
    assert_size(aj_operand, 48);
    assert_size(aj_parameter, 40);
    assert_size(aj_const, 32);
    assert_size(aj_axis_label, 16);
    assert_size(aj_axis, 16);
    assert_size(aj_binding, 16);
    assert_size(aj_estimate, 16);
    assert_size(aj_backend_info, 512);
    assert_size(aj_scenario, 24);
    assert_size(aj_ladder, 32);
    assert_size(aj_grid_axis, 40);
    assert_size(aj_part, 16);
    assert_size(aj_curve, 24);
    assert_size(aj_surface, 40);
    assert_size(aj_heston, 96);
    assert_size(aj_heston_state, 48);
    assert_size(aj_sabr, 72);
    assert_size(aj_sabr_state, 48);
    assert_size(aj_merton, 96);
    assert_size(aj_hull_white, 72);
    assert_size(aj_hull_white_state, 48);
    assert_size(aj_hull_white_term, 72);
}

TEST(structs_that_may_grow_keep_their_fields) {
    assert_place(aj_compile_options, no_hoist, 52);
    assert_place(aj_compile_options, jumps, 56);
    assert_place(aj_compile_options, greeks_of, 64);
    assert_place(aj_run_options, team, 72);
    assert_place(aj_check_options, paths, 24);
    assert_place(aj_check_options, gammas, 32);
    assert_place(aj_op_check_options, device, 32);
    assert_place(aj_risk_options, ladder, 48);
    assert_place(aj_risk_options, grid, 56);
    assert_place(aj_explain_options, to_input_count, 48);
    assert_place(aj_team, data, 32);
    assert_place(aj_op, accuracy, 144);
    assert_place(aj_call, data, 24);
    assert_place(aj_array_info, const_index, 48);
    assert_place(aj_warning, output_count, 56);
    assert_place(aj_kernel_info, compile_seconds, 64);
    assert_place(aj_kernel_info, jumps, 72);
    assert_place(aj_kernel_info, passed_over, 80);
    assert_place(aj_run_info, run_seconds, 48);
    assert_place(aj_run_info, arcs, 56);
    assert_place(aj_run_info, warning_count, 64);
    assert_place(aj_risk_info, run_seconds, 48);
    assert_place(aj_risk_info, grid_count, 64);
    assert_place(aj_explain_info, run_seconds, 32);
    assert_place(aj_explained_input, is_date, 24);
    assert_place(aj_explained_output, is_split, 80);
    assert_place(aj_explained_part, element_count, 32);
    assert_place(aj_check_info, timed_inputs, 104);
    assert_place(aj_backend_check, run_seconds, 96);
    assert_place(aj_greek_check, paths_to_settle, 72);
    assert_place(aj_bump, allowance, 32);
    assert_place(aj_op_finding, bump, 72);
}

TEST(enumerators_keep_their_values) {
    assert_int_equal(AJ_CANCELLED, 5);
    assert_int_equal(AJ_FP32, 1);
    assert_int_equal(AJ_TANGENT, 2);
    assert_int_equal(AJ_JUMPS_OFF, 1);
    assert_int_equal(AJ_SOBOL, 2);
    assert_int_equal(AJ_MOVE_PLUS, 2);
    assert_int_equal(AJ_NUMBER_OR_ARRAY, 2);
    assert_int_equal(AJ_CHECK_FAILED, 3);
    assert_int_equal(AJ_OP_WRONG, 3);
    assert_int_equal(AJ_TENOR_LABEL, 3);
    assert_int_equal(AJ_CONST_ARRAYS, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(structs_that_callers_lay_out_keep_their_sizes),
        cmocka_unit_test(structs_that_may_grow_keep_their_fields),
        cmocka_unit_test(enumerators_keep_their_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
