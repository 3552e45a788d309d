/* Rounding, tables and JSON, on text that no script could produce. */
#include "tests/support/testing.h"

#include "base/rounding.h"
#include "frontends/cli/json.h"
#include "frontends/cli/table.h"

#include <stdio.h>
#include <unistd.h>

static void assert_prints(void (*print)(void), const char *want) {
    char got[1024] = "";
    FILE *file = tmpfile();
    assert_that(file && fflush(stdout) == 0);
    int saved = dup(STDOUT_FILENO);
    dup2(fileno(file), STDOUT_FILENO);
    print();
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    assert_that(pread(fileno(file), got, sizeof got - 1, 0) > 0);
    fclose(file);
    assert_string_equal(got, want);
}

TEST(digits_stop_where_the_error_does) {
    static const struct {
        double value, error;
        const char *shown_value, *shown_error;
    } cases[] = {
        {5.29987, 0.02514, "5.300", "0.025"},
        {5.29987, 0.0999, "5.30", "0.10"},
        {-1234567.8, 1260, "-1234600", "1300"},
        {-0.0004, 0.025, "0.000", "0.025"},
        {-0.0006, 0.025, "-0.001", "0.025"},
        {3, 4400, "0", "4400"},
        {1.23456e-12, 2.2e-15, "1.2346e-12", "2.2e-15"},
        {1.23456e20, 2.2e18, "1.235e+20", "2.2e+18"},
        {0.75, 1e-19, "0.750000000000000", "1.0e-19"},
        {1.0 / 3, 0, "0.333333333333333", "0"},
        {-0.0, 0, "0", "0"},
        {1.0 / 3, NAN, "0.333333", "n/a"},
        {NAN, NAN, "not finite", "n/a"},
    };
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        aj_rounded rounded = aj_round_to_error(cases[i].value, cases[i].error);
        assert_string_equal(rounded.value.text, cases[i].shown_value);
        assert_string_equal(rounded.error.text, cases[i].shown_error);
    }
}

static void print_names(bool is_csv) {
    static const char *const names[] = {"=1+1", " @a", "a,\"b\"", "é\033[m"};
    cli_table table = {.is_csv = is_csv};
    cli_table_titles(&table, "name,value");
    cli_table_end_row(&table);
    for (size_t i = 0; i < AJ_COUNT(names); i++) {
        cli_table_text(&table, "%s", names[i]);
        cli_table_number(&table, -2.5 * (double)(i * i), 6);
        cli_table_end_row(&table);
    }
    assert_that(cli_table_finish(&table, NULL));
}

static void print_csv(void) { print_names(true); }
static void print_aligned(void) { print_names(false); }

TEST(text_stays_text) {
    assert_prints(print_csv, "name,value\n\"'=1+1\",-0\n\"' @a\",-2.5\n\"a,\"\"b\"\"\",-10\n"
                             "é\033[m,-22.5\n");
    assert_prints(print_aligned, "name    value\n"
                                 "=1+1     -0\n"
                                 " @a      -2.5\n"
                                 "a,\"b\"   -10\n"
                                 "é?[m    -22.5\n");
}

static void print_json(void) {
    cli_json json = {0};
    cli_json_object(&json, NULL, CLI_LINES);
    cli_json_string(&json, "\"\\\n", "é\xe9\xed\xa0\x80");
    cli_json_string(&json, "\033", "\U0010FFFF\xf4\x90\x80\x80\u20AC\xe2\x82");
    cli_json_estimate(&json, "x", (aj_estimate){0.1 + 0.2, INFINITY});
    cli_json_array(&json, "none", CLI_LINES);
    cli_json_close(&json);
    cli_json_close(&json);
}

TEST(json_is_valid_whatever_it_is_given) {
    assert_prints(print_json,
                  "{\n"
                  "  \"\\\"\\\\\\n\": \"é\uFFFD\uFFFD\uFFFD\uFFFD\",\n"
                  "  \"\\u001B\": \"\U0010FFFF\uFFFD\uFFFD\uFFFD\uFFFD\u20AC\uFFFD\uFFFD\",\n"
                  "  \"x\": {\"value\": 0.30000000000000004, \"error\": null},\n"
                  "  \"none\": []\n"
                  "}\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(digits_stop_where_the_error_does),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(json_is_valid_whatever_it_is_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
