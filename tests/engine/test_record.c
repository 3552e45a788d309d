#include "tests/support/testing.h"

static void assert_refused(aj_tape *tape, const char *cause) {
    aj_error error;
    assert_false(aj_tape_ok(tape, &error));
    assert_int_equal(error.status, AJ_INVALID);
    assert_mentions(error.message, cause);
    aj_tape_free(tape);
}

TEST(known_numbers_need_no_tape) {
    aj_value x = aj_max(aj_mul(2, 3), aj_sqrt(16));
    assert_null(x.tape);
    assert_exactly(x.number, 6);
    assert_exactly(aj_max(NAN, 1).number, NAN);
    assert_exactly(aj_min(1, NAN).number, NAN);
    assert_exactly(aj_select(NAN, 1, 2).number, NAN);
}

TEST(mixing_tapes_fails_both) {
    aj_tape *a = aj_tape_new(NULL), *b = aj_tape_new(NULL);
    aj_value x = aj_normal(a);
    aj_output(a, "y", aj_exp(aj_add(x, aj_normal(b))));
    assert_refused(a, "two tapes");
    assert_refused(b, "two tapes");
}

TEST(the_first_error_sticks_with_its_line) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_input(tape, "x", 1);
    aj_tape_locate(tape, "trade.c", 7);
    aj_input(tape, "x", 2);
    aj_input(tape, "y", NAN);
    assert_refused(tape, "trade.c:7: the input 'x' is defined twice");
}

TEST(the_cause_leaves_out_only_the_place) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_tape_locate(tape, "a:1: b.c", 7);
    assert_null(aj_tape_cause(tape));
    aj_tape_fail(tape, "3: is too many");
    assert_string_equal(aj_tape_cause(tape), "3: is too many");
    assert_refused(tape, "a:1: b.c:7: 3: is too many");
}

static void hash_of(double input, double factor, int line, char hash[AJ_HASH_SIZE]) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_tape_locate(tape, "trade.c", line);
    aj_output(tape, "y", aj_mul(aj_input(tape, "x", input), factor));
    aj_tape_hash(tape, hash);
    aj_tape_free(tape);
}

TEST(the_hash_follows_the_calculation_alone) {
    char first[AJ_HASH_SIZE], moved[AJ_HASH_SIZE], changed[AJ_HASH_SIZE];
    hash_of(1, 2, 10, first);
    hash_of(5, 2, 20, moved);
    hash_of(1, 3, 10, changed);
    assert_string_equal(first, moved);
    assert_string_not_equal(first, changed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_numbers_need_no_tape),
        cmocka_unit_test(mixing_tapes_fails_both),
        cmocka_unit_test(the_first_error_sticks_with_its_line),
        cmocka_unit_test(the_cause_leaves_out_only_the_place),
        cmocka_unit_test(the_hash_follows_the_calculation_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
