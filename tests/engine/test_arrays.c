/* Arrays on a tape: declaring them, naming their elements, and finding them from names alone. */
#include "tests/support/testing.h"

#include "engine/tape/tape.h"

static const double NUMBERS[] = {1, 2, 3, 4, 5, 6};
static const aj_axis_label TENORS[] = {{AJ_TENOR_LABEL, "3M"}, {AJ_TENOR_LABEL, "1Y"}};

/* As "name(2x3) 0 1 2 3 4 5; ", with the numbers of the elements or of the const. */
static void assert_lists(const aj_tape *tape, aj_array_role role, const char *expected) {
    aj_error error;
    aj_arrays *arrays = aj_tape_arrays(tape, role, &error);
    assert_succeeds(arrays, error);
    aj_text text = {0};
    aj_text_add(&text, "");
    for (size_t i = 0; aj_arrays_at(arrays, i); i++) {
        const aj_array_info *array = aj_arrays_at(arrays, i);
        aj_text_add(&text, array->name);
        for (size_t a = 0; a < array->axis_count; a++)
            aj_text_printf(&text, "%s%zu", a ? "x" : "(", array->axes[a].length);
        aj_text_add(&text, ")");
        for (size_t k = 0; array->elements && k < array->count; k++)
            aj_text_printf(&text, " %zu", array->elements[k]);
        if (array->const_index != AJ_NOT_FOUND)
            aj_text_printf(&text, " const %zu", array->const_index);
        aj_text_add(&text, "; ");
    }
    assert_string_equal(text.data, expected);
    aj_text_free(&text);
    aj_arrays_free(arrays);
}

TEST(labels_and_positions_name_the_elements) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value vol[6], m[6];
    aj_input_array(tape, "vol", (aj_axis[]){{2, TENORS}, {3, NULL}}, 2, NUMBERS, vol);
    aj_input_array(tape, "m", (aj_axis[]){{2, NULL}, {3, NULL}}, 2, NUMBERS, m);
    aj_output_array(tape, "y", &(aj_axis){2, TENORS}, 1, vol + 4);
    assert_string_equal(aj_tape_input_name(tape, 2), "vol[3M][2]");
    assert_string_equal(aj_tape_input_name(tape, 3), "vol[1Y][0]");
    assert_string_equal(aj_tape_input_name(tape, 11), "m[5]");
    assert_string_equal(aj_tape_output_name(tape, 1), "y[1Y]");
    assert_exactly(aj_tape_input_value(tape, 3), 4);
    assert_int_equal(tape->program.results.items[1], vol[5].node);
    aj_tape *copy = aj_tape_copy(tape);
    aj_tape_free(tape);
    assert_lists(copy, AJ_INPUT_ARRAYS, "vol(2x3) 0 1 2 3 4 5; m(2x3) 6 7 8 9 10 11; ");
    assert_lists(copy, AJ_OUTPUT_ARRAYS, "y(2) 0 1; ");
    aj_tape_free(copy);
}

TEST(a_shape_does_not_change_the_hash) {
    aj_tape *declared = aj_tape_new(NULL), *single = aj_tape_new(NULL);
    aj_value x[2];
    aj_input_array(declared, "x", (aj_axis[]){{1, NULL}, {2, NULL}}, 2, NUMBERS, x);
    aj_output_array(declared, "y", &(aj_axis){1, NULL}, 1, x + 1);
    aj_input(single, "x[0]", 1);
    aj_output(single, "y[0]", aj_input(single, "x[1]", 2));
    char one[AJ_HASH_SIZE], other[AJ_HASH_SIZE];
    aj_tape_hash(declared, one);
    aj_tape_hash(single, other);
    assert_string_equal(one, other);
    aj_tape_free(declared);
    aj_tape_free(single);
}

TEST(names_imply_arrays) {
    static const char *const names[] = {"x[1]",  "t[0]", "x[0]",    "x[3]",    "late[1]", "[0]",
                                        "z[00]", "t",    "m[0][0]", "m[0][1]", "e[0]"};
    aj_tape *tape = aj_tape_new(NULL);
    for (size_t i = 0; i < AJ_COUNT(names); i++)
        aj_output(tape, names[i], aj_input(tape, names[i], 0));
    assert_lists(tape, AJ_OUTPUT_ARRAYS, "x(2) 2 0; m[0](2) 8 9; e(1) 10; ");
    aj_input_array(tape, "e", &(aj_axis){0, NULL}, 1, NULL, NULL);
    assert_lists(tape, AJ_INPUT_ARRAYS, "x(2) 2 0; m[0](2) 8 9; e(0); ");
    aj_tape_free(tape);
}

TEST(consts_have_shapes) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_tape_note_const(tape, &(aj_const){"steps", NUMBERS, 1, false});
    aj_tape_note_const(tape, &(aj_const){"times", NUMBERS, 4, true});
    aj_tape_note_const_array(tape, "grid", (aj_axis[]){{3, NULL}, {2, TENORS}}, 2, NUMBERS);
    assert_lists(tape, AJ_CONST_ARRAYS, "times(4) const 1; grid(3x2) const 2; ");
    assert_int_equal(aj_tape_const(tape, 2)->count, 6);
    assert_exactly(aj_tape_const(tape, 2)->values[5], 6);
    aj_tape_free(tape);
}

static bool accepts(aj_label_kind kind, const char *text) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_tape_note_const_array(tape, "x", &(aj_axis){1, &(aj_axis_label){kind, text}}, 1, NUMBERS);
    bool ok = aj_tape_ok(tape, NULL);
    aj_tape_free(tape);
    return ok;
}

TEST(a_label_must_be_of_its_kind) {
    static const struct {
        aj_label_kind kind;
        const char *good[4], *bad[8];
    } cases[] = {
        {AJ_TEXT_LABEL, {"SPX", "90", "EUR/USD"}, {""}},
        {AJ_NUMBER_LABEL, {"90", "-0.5", "1e-05"}, {"1Y", " 9", "inf", "1e999", "0x10", "-"}},
        {AJ_DATE_LABEL,
         {"2027-03-15", "2028-02-29", "2000-02-29"},
         {"2027-02-29", "2100-02-29", "2027-13-01", "2027-04-00", "2027-3-15", "2027-03-15 ",
          "20"}},
        {AJ_TENOR_LABEL, {"5D", "10Y", "1Y6M"}, {"3", "M", "3m", "1Y6"}}};
    for (size_t c = 0; c < AJ_COUNT(cases); c++) {
        for (const char *const *text = cases[c].good; *text; text++)
            assert_true(accepts(cases[c].kind, *text));
        for (const char *const *text = cases[c].bad; *text; text++)
            assert_false(accepts(cases[c].kind, *text));
    }
    assert_false(accepts(AJ_TEXT_LABEL, NULL));
    assert_false(accepts(AJ_TENOR_LABEL + 1, "x"));
}

static void assert_refused(const char *name, const aj_axis *axes, size_t count, const char *why) {
    aj_error error;
    aj_tape *tape = aj_tape_new(NULL);
    aj_tape_note_const_array(tape, "taken", &(aj_axis){1, NULL}, 1, NUMBERS);
    aj_tape_note_const_array(tape, name, axes, count, NUMBERS);
    assert_null(aj_tape_arrays(tape, AJ_CONST_ARRAYS, &error));
    assert_int_equal(error.status, AJ_INVALID);
    assert_mentions(error.message, why);
    aj_tape_free(tape);
}

TEST(a_bad_declaration_fails_the_tape) {
    const aj_axis one = {1, NULL}, huge = {UINT32_MAX, NULL};
    assert_refused("", &one, 1, "needs a name");
    assert_refused("taken", &one, 1, "defined twice");
    assert_refused("x", &one, 0, "from 1 to 64 axes");
    assert_refused("x", (aj_axis[]){huge, huge, huge}, 3, "too large");
    assert_refused("x", &(aj_axis){2, (aj_axis_label[]){TENORS[0], TENORS[0]}}, 1, "'3M' twice");
}

TEST(a_failed_tape_still_gives_values) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value x[2] = {{0}};
    aj_input_array(tape, "x", &(aj_axis){2, NULL}, 1, (double[]){NAN, 1}, x);
    assert_false(aj_tape_ok(tape, NULL));
    assert_ptr_equal(x[1].tape, tape);
    aj_input_array(NULL, "x", &(aj_axis){2, NULL}, 1, NUMBERS, x);
    aj_output_array(NULL, "y", &(aj_axis){2, NULL}, 1, x);
    assert_true(isnan(x[1].number));
    aj_tape_free(tape);
}

TEST(a_script_declares_its_arrays) {
    static const char script[] = "input a = 1\ninput v = [1, 2]\ninput none = []\n"
                                 "const c = [1, 2, 3]\noutput y = [a, v[1]]\n";
    aj_error error;
    aj_tape *tape = aj_script_record_text("t.adj", script, sizeof script - 1, NULL, NULL, &error);
    assert_succeeds(tape, error);
    assert_lists(tape, AJ_INPUT_ARRAYS, "v(2) 1 2; none(0); ");
    assert_lists(tape, AJ_OUTPUT_ARRAYS, "y(2) 0 1; ");
    assert_lists(tape, AJ_CONST_ARRAYS, "c(3) const 0; ");
    aj_tape_free(tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_and_positions_name_the_elements),
        cmocka_unit_test(a_shape_does_not_change_the_hash),
        cmocka_unit_test(names_imply_arrays),
        cmocka_unit_test(consts_have_shapes),
        cmocka_unit_test(a_label_must_be_of_its_kind),
        cmocka_unit_test(a_bad_declaration_fails_the_tape),
        cmocka_unit_test(a_failed_tape_still_gives_values),
        cmocka_unit_test(a_script_declares_its_arrays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
