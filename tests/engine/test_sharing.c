/* What the recorder shares, and what it must keep apart. */
#include "tests/support/scripts.h"

#define BOND "hull_white_bond(x, 1, 2.5, a, 0.01, [1, 5], rates)"
#define HEAD "input a = 0.05\ninput rates = [0.03, 0.04]\nx = normal()\n"

TEST(a_standard_op_records_its_host_work_once) {
    size_t once = nodes_of_script(HEAD "output y = " BOND);
    assert_in_range(nodes_of_script(HEAD "output y = " BOND " + " BOND), once + 1, once + 5);
}

TEST(a_users_own_nodes_are_all_kept) {
    assert_int_equal(nodes_of_script("input a = 1\noutput y = 2 * a + 2 * a"), 6);
}

TEST(a_shared_requirement_still_holds_outside_its_first_guard) {
    aj_error error;
    assert_null(
        run_once(record_script("input vol = -1\ny = 0\nif vol > 0 { y = black(1, 1, vol, 1) }\n"
                               "output z = y + black(1, 1, vol, 1)",
                               NULL),
                 &error));
    assert_mentions(error.message, "case.adj:4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_standard_op_records_its_host_work_once),
        cmocka_unit_test(a_users_own_nodes_are_all_kept),
        cmocka_unit_test(a_shared_requirement_still_holds_outside_its_first_guard)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
