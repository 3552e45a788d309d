/* The spline's ways to find a piece agree. Its values are held to mpmath in ops.reference. */
#include "base/text.h"
#include "tests/support/scripts.h"

/* Enough knots to be looked up, unless the ys depend on a draw. */
static aj_tape *spline_at(double x, const char *factor) {
    char script[300];
    aj_format(script, sizeof script,
              "input x = %.17g\ninput ys = [1, 3, 2, 5, -1, 0, 4]\n"
              "output y = spline(x, [0, 1, 2.5, 4, 4.25, 7, 8], ys * %s)",
              x, factor);
    return record_script(script, NULL);
}

TEST(a_look_up_agrees_with_a_choice_among_the_pieces) {
    static const double points[] = {-1, 0, 0.3, 1, 2.5, 4.1, 7.5, 8, 9};
    static const char *const inputs[] = {NULL, "ys[0]", "ys[4]", "x"};
    for (size_t p = 0; p < AJ_COUNT(points); p++)
        for (size_t i = 0; i < AJ_COUNT(inputs); i++) {
            double found = figure_of(spline_at(points[p], "1"), inputs[i]);
            double chosen = figure_of(spline_at(points[p], "(1 + 0 * normal())"), inputs[i]);
            assert_close(found, chosen, 1e-13, 1e-14);
        }
}

TEST(one_point_is_flat_and_two_are_a_line) {
    const aj_value xs[] = {aj_number(1), aj_number(3)}, ys[] = {aj_number(5), aj_number(9)};
    assert_exactly(aj_spline(2, xs, ys, 1).number, 5);
    assert_exactly(aj_spline(2, xs, ys, 2).number, 7);
    assert_exactly(aj_spline(NAN, xs, ys, 1).number, NAN);
}

TEST(bad_points_are_refused) {
    REFUSE({"output y = spline(1, [1, 2], [1])", "case.adj:1", "same length"},
           {"output y = spline(1, [2, 2], [1, 1])", "case.adj:1", "xs must increase"});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_look_up_agrees_with_a_choice_among_the_pieces),
        cmocka_unit_test(one_point_is_flat_and_two_are_a_line),
        cmocka_unit_test(bad_points_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
