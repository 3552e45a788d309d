/* Scenario files. */
#include "base/text.h"
#include "tests/support/scripts.h"

static aj_bindings *read_scenarios(const char *text, bool ignore_unknown, aj_error *error) {
    aj_tape *tape =
        record_script("input spot = 1\ninput vol = [1, 2]\nconst n = 1\noutput y = 1", NULL);
    aj_bindings *table =
        aj_bindings_read_text("s", text, strlen(text), tape, ignore_unknown, error);
    aj_tape_free(tape);
    return table;
}

TEST(every_form_gives_the_same_rows) {
    static const char *const forms[] = {
        "spot,vol[1]\n1100,0.25\n90,0.125",
        "\uFEFFA, B\r\n\r\nCase;Spot;VOL [1]\r\nup;1.100;25%\r\n;;\r\ndown;90;0,125\r\n",
        ",spot,vol[1],\n0,\"1,100\",0.25,\n1,90,12.5%,\n",
        ",name,spot,vol[1],Remarks\n1,a,1100,0.25,as agreed\n2,b,90,0.125\n",
        "scenario,spot,vol[1]\n#1 up,1100,0.25\n#off,1,1\n#2 down,90,0.125",
        "#,spot,vol[1]\n1,1100,0.25\n2,90,0.125",
        "spot\tvol[1]\n 1 100 \t0.25\n# milder\n90\t0.125\n"};
    for (size_t i = 0; i < AJ_COUNT(forms); i++) {
        aj_error error;
        aj_bindings *table = read_scenarios(forms[i], false, &error);
        assert_succeeds(table, error);
        assert_true(aj_bindings_rows(table) == 2 && aj_bindings_columns(table) == 2);
        const aj_binding *up = aj_bindings_row(table, 0), *down = aj_bindings_row(table, 1);
        assert_string_equal(up[0].name, "spot");
        assert_string_equal(down[1].name, "vol[1]");
        assert_true(up[0].value == 1100 && up[1].value == 0.25);
        assert_true(down[0].value == 90 && down[1].value == 0.125);
        assert_null(aj_bindings_row(table, 2));
        aj_bindings_free(table);
    }
}

TEST(labels_are_kept_and_unknown_columns_may_be_skipped) {
    aj_error error;
    aj_bindings *table = read_scenarios("eurusd,spot,name\nn/a,2,\"down, hard\"\n", true, &error);
    assert_succeeds(table, error);
    assert_int_equal(aj_bindings_columns(table), 1);
    assert_string_equal(aj_bindings_label(table, 0), "down, hard");
    aj_bindings_free(table);
}

TEST(a_label_may_hold_any_separator_but_the_files_own) {
    static const char *const labels[] = {"-20%|-20%", "10|20|30", "1;2",     "1,5",     "5\t5",
                                         "12:30",     "spot=90",  "spot|up", "vol in %"};
    for (const char *separator = ",;|\t"; *separator; separator++)
        for (size_t i = 0; i < AJ_COUNT(labels); i++) {
            if (strchr(labels[i], *separator))
                continue;
            char text[128];
            aj_format(text, sizeof text, "%cspot\n%s%c80\n%s%c90\n", *separator, labels[i],
                      *separator, labels[i], *separator);
            aj_error error;
            aj_bindings *table = read_scenarios(text, false, &error);
            assert_succeeds(table, error);
            assert_string_equal(aj_bindings_label(table, 1), labels[i]);
            assert_exactly(aj_bindings_row(table, 1)->value, 90);
            assert_null(aj_bindings_warning(table, 0));
            aj_bindings_free(table);
        }
}

TEST(a_doubtful_reading_is_told) {
    static const char *const cases[][2] = {
        {"vol[0];spot\n0,05;101.125", "s:2: 'spot' has the value '101.125', read as 101125"},
        {"# in bp\nspot\n5", "s:1: this line names a unit"},
        {"name;spot;notes\nup;10;110,5", "s:2: 'spot' is in a row with a number among its notes"}};
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        aj_error error;
        aj_bindings *table = read_scenarios(cases[i][0], false, &error);
        assert_succeeds(table, error);
        assert_non_null(aj_bindings_warning(table, 0));
        assert_string_equal(aj_bindings_warning(table, 0)->kind, "ambiguous");
        assert_mentions(aj_bindings_warning(table, 0)->message, cases[i][1]);
        assert_null(aj_bindings_warning(table, 1));
        aj_bindings_free(table);
    }
}

TEST(a_bad_file_is_refused_with_line_and_cause) {
    static const char *const cases[][3] = {
        {"\n\n", "s", "empty"},
        {"spot\n", "s:1:", "no scenarios"},
        {"1,2\n3,4", "s:1:", "header"},
        {"Title\nsopt\n1", "s:2:", "did you mean 'spot'"},
        {"spot,rate\n1,2", "s:1:", "'rate'"},
        {"spot,Spot\n1,2", "s:1:", "twice"},
        {"name,spot\nup,2\nTotal,2", "s:3:", "sum of the rows"},
        {"spot,n\n1,2", "s:1:", "const"},
        {"spot,vol\n1,2", "s:1:", "array"},
        {"spot,vol[0]\n1,2\n\n3", "s:4:", "'vol[0]' has no value"},
        {"spot,vol[0]\n1,x", "s:2:", "not a number"},
        {"spot,vol[0]\n1,0,5", "s:2:", "3 cells"},
        {"spot,vol[0],notes\n70,0,45", "s:2:", "split"},
        {"spot,vol[0],notes\n1,100,0.45", "s:2:", "split"},
        {"spot\n+10%\n-10%", "s:2:", "shift"},
        {"Shocks in bp\nspot\n10", "s:1:", "unit"},
        {"USD 000s\nspot\n10", "s:1:", "unit"},
        {"spot,vol[0],notes\n0,20,in %", "s:2:", "'vol[0]' is given a unit"},
        {"name,spot\ndown, hard,90", "s:2:", "needs quotes"},
        {"spot,,vol[0]\n1,2,3", "s:2:", "no heading"},
        {"spot;vol[0]\n1,100;2", "s:2:", "ambiguous"}};
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        aj_error error;
        if (read_scenarios(cases[i][0], false, &error))
            fail_here("this was accepted:\n%s", cases[i][0]);
        assert_mentions(error.message, cases[i][2]);
        assert_mentions(error.message, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_same_rows),
        cmocka_unit_test(labels_are_kept_and_unknown_columns_may_be_skipped),
        cmocka_unit_test(a_label_may_hold_any_separator_but_the_files_own),
        cmocka_unit_test(a_doubtful_reading_is_told),
        cmocka_unit_test(a_bad_file_is_refused_with_line_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
