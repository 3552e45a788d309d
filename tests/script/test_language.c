/* What scripts that are accepted mean. */
#include "base/text.h"
#include "tests/support/scripts.h"

typedef struct example {
    const char *script;
    double y;
} example;

static void check_all(const example *examples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        double y = figure_of(record_script(examples[i].script, NULL), NULL);
        if (!is_close(y, examples[i].y, 1e-15, 0))
            fail_here("y is %.17g, not %.17g, in\n%s", y, examples[i].y, examples[i].script);
    }
}
#define CHECK(...)                                                                                 \
    check_all((example[]){__VA_ARGS__}, sizeof((example[]){__VA_ARGS__}) / sizeof(example))

TEST(operators_bind_as_documented) {
    CHECK({"output y = -3^2", -9}, {"output y = 2^3^2", 512}, {"output y = 4^-1", 0.25},
          {"output y = 2^-1^2", 0.5}, {"output y = 12 / 3 / 2 - 1 - 1", 0},
          {"output y = 2 + 3 * -4", -10}, {"output y = -7 % 3", 2}, {"output y = 7 % -3", -2},
          {"output y = 7%3 + 6 % 3", 1}, {"output y = 2 * 7 % 4", 2},
          {"output y = floor(-1.5)", -2}, {"output y = .5 + 5. + 1E1 + 0.5e-1", 15.55},
          {"output y = 2025 - 12 - 23", 1990}, {"output y = 1000/2/4", 125},
          {"output y = where(not 1 > 2 and 1 > 2 or 3 >= 3, 1, 0)", 1},
          {"output y = where(not (1 < 2 or 1 != 1), 1, 0)", 0});
}

TEST(powers_expand_and_differentiate) {
    for (int n = -5; n <= 9; n++) {
        char script[64];
        aj_format(script, sizeof script, "input x = -1.5\noutput y = x^%d", n);
        assert_close(figure_of(record_script(script, NULL), NULL), pow(-1.5, n), 1e-15, 0);
        assert_close(figure_of(record_script(script, NULL), "x"), n * pow(-1.5, n - 1), 1e-15, 0);
    }
    const char *general = "op pow(a, b) = 0\ninput x = 3\noutput y = 2^x";
    assert_close(figure_of(record_script(general, NULL), "x"), 8 * log(2), 1e-14, 0);
}

TEST(each_comparison_takes_the_right_side_of_a_tie) {
    static const char *const signs[] = {">", ">=", "<", "<="}, *const kinds[] = {"input", "const"};
    for (int sign = 0; sign < 4; sign++)
        for (int x = -1; x <= 1; x++)
            for (int kind = 0; kind < 2; kind++) {
                bool holds = (bool[]){x > 0, x >= 0, x < 0, x <= 0}[sign];
                char script[128];
                aj_format(script, sizeof script, "%s x = %d\noutput y = where(x %s 2, 5, 7)",
                          kinds[kind], x + 2, signs[sign]);
                assert_exactly(figure_of(record_script(script, NULL), NULL), holds ? 5 : 7);

                aj_format(script, sizeof script, "%s x = %d\nrequire x %s 0\noutput y = x",
                          kinds[kind], x, signs[sign]);
                aj_error error;
                aj_tape *tape = try_script(script, NULL, &error);
                aj_result *result = tape ? run_once(tape, &error) : NULL;
                assert_int_equal(result != NULL, holds);
                if (!holds)
                    assert_mentions(error.message, "require x");
                aj_result_free(result);
            }
}

TEST(loops_and_branches) {
    CHECK(
        {"y = 0\nfor i in 1 + 1..2 + 3 { y = y + i }\noutput y = y", 9},
        {"y = 7\nfor i in 3..3 { y = 0 }\nfor i in 3..-1 { y = 0 }\noutput y = y", 7},
        {"for i in -2..0 { last = i }\noutput y = last", -1},
        {"n = 3\ny = 0\nfor i in 0..n {\n n = 9\n y = y + 1\n}\noutput y = y", 3},
        {"for i in 0..3 {\n if i > 0 { y = before }\n before = i\n}\noutput y = y", 1},
        {"y = 0\nfor i in 0..4 {\n if i == 0 { d = 1 } else if i == 1 { d = 2 }\n"
         " else if i == 2\n {\n d = 3 }\n # so\n else { d = 4 }\n y = 10 * y + d\n}\noutput y = y",
         1234},
        {"if 1 > 2 { output y = 1 } else { output y = 2 }", 2},
        {"a = []\ny = 1\nif len(a) > 0 and a[0] > 0 { y = 2 }\noutput y = y", 1});
}

TEST(arrays_copy_on_assignment) {
    CHECK(
        {"a = [1, 2]\nb = a\nb[0] = 5\na[1] = 7\noutput y = 100 * sum(a) + sum(b)", 807},
        {"const a = [1, 2]\nb = a\nb[0] = 5\noutput y = 100 * sum(a) + sum(b)", 307},
        {"op f(v) {\n v[0] = 9\n return v\n}\na = [1]\nb = f(a)\noutput y = 10 * a[0] + b[0]", 19},
        {"output y = len(fill(0, 1)) + sum([]) + [4, 5,][1] + len(normals(3))", 8},
        {"z = normal()\na = fill(2, z)\noutput y = a[0] - a[1]", 0});
}

TEST(statements_continue_in_brackets_and_after_operators) {
    CHECK(
        {"output y =\n 1 + # one\n\n 2 *\n (3\n + 4)", 15},
        {"a = [\n 1,\n 2\n]\nrequire 1 > 0,\n \"fine # really\"\noutput y = max(a[0],\n a[1])", 2},
        {"output y = 7 %\n    4", 3});
}

TEST(later_keywords_take_no_name_away) {
    CHECK({"domain = 1\nderivative = [2]\nderivative[0] = 3\nresult = 4\nexp = 0\n"
           "op domain(x) = x\noutput y = domain(domain) + derivative[0] + result + exp(exp)",
           9});
}

TEST(operands_are_evaluated_left_to_right_and_once) {
    const double first = 0.28704190044919936, second = -0.0788234689186628;
    const example examples[] = {{"output y = normal() - 2 * normal()", first - 2 * second},
                                {"output y = where(normal() < normal(), 1, 0)", 0},
                                {"output y = where(1 > 2, normal(), normal())", second},
                                {"op f(z) = z + z\noutput y = f(normal())", 2 * first},
                                {"output y = normals(2)[1]", second}};
    for (size_t i = 0; i < AJ_COUNT(examples); i++)
        assert_close(figure_of(record_script(examples[i].script, NULL), NULL), examples[i].y, 0,
                     1e-12);
}

TEST(arrays_name_their_elements) {
    aj_tape *tape = record_script("input v = [1, 2]\nconst none = []\noutput p = v", NULL);
    assert_string_equal(aj_tape_input_name(tape, 1), "v[1]");
    assert_string_equal(aj_tape_output_name(tape, 1), "p[1]");
    assert_true(aj_tape_const(tape, 0)->is_array && aj_tape_const(tape, 0)->count == 0);
    aj_tape_free(tape);
}

TEST(a_known_number_that_is_not_finite_stays_known) {
    CHECK({"low = 1 / 0\nif low > 1e300 { y = exp(-low) }\noutput y = [3, 4][y]", 3},
          {"const p = norm_cdf(1 / 0)\noutput y = p", 1},
          {"input x = 2\noutput y = max(-1 / 0, x)", 2},
          {"output y = where(0 > 0, log(0 - 1), 5)", 5});
}

TEST(a_known_nan_names_its_primitive_and_line) {
    static const char *const cases[][3] = {
        {"input x = 1\nbad = sqrt(1 - 2)\nworse = bad + 1\noutput y = x * worse", "sqrt", ":2"},
        {"\nbig = exp(1000)\noutput y = big", "exp", ":2"},
        {"op f(x) = log(x)\n\noutput y = f(-1)", "log", "case.adj:1"},
        {"bad = sqrt(-1)\noutput y = tanh(bad)", "sqrt", ":1"},
        {"bad = 0 / 0\noutput y = where(bad > 0, 1, 2)", "div", ":1"},
        {"\n\nbad = (-8)^0.5\noutput y = bad", "pow", ":3"}};
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        aj_error error;
        assert_null(run_once(record_script(cases[i][0], NULL), &error));
        assert_int_equal(error.status, AJ_NOT_FINITE);
        assert_mentions(error.message, cases[i][1]);
        assert_mentions(error.message, cases[i][2]);
    }
}

TEST(only_a_variable_never_read_warns) {
    aj_error error;
    aj_result *result = run_once(record_script("input idle = 1\nconst k = 1\nalive = 1\n"
                                               "for i in 0..2 { alvie = alive / 2 }\n"
                                               "_ = normal()\nop f(x) = 1\noutput y = alive",
                                               NULL),
                                 &error);
    assert_succeeds(result, error);
    const aj_kernel *kernel = aj_result_about(result)->kernel;
    assert_int_equal(aj_kernel_about(kernel)->warning_count, 1);
    const aj_warning *warning = aj_kernel_warning(kernel, 0);
    assert_string_equal(warning->kind, "unused");
    assert_int_equal(warning->line, 4);
    assert_mentions(warning->message, "'alvie' is set but never read; did you mean 'alive'?");
    aj_result_free(result);
}

static void assert_reads_as_clean(const char *bytes, size_t length) {
    aj_error error;
    aj_tape *tape = aj_script_record_text("case.adj", bytes, length, NULL, NULL, &error);
    assert_succeeds(tape, error);
    assert_exactly(figure_of(tape, NULL), -0.25);
}

TEST(scripts_read_alike_however_they_were_saved) {
    static const char *const forms[] = {
        "\xEF\xBB\xBFinput x = -25e-2\r\n\r\n\toutput y = x  \r\n",
        "input x = -25e-2\routput y = x\r",
        "input\u00A0x\u202F= \u221225e\u22122\u200B\noutput y = 0 \u2013 \u2212x \u00D7 1",
        "input x = -0.25\nrequire x \u2264 0, \u201Cnot positive\u201D\noutput y = x",
        "input x = -0.25\nrequire x < 0, \"a \u201Csmall\u201D one\"\noutput y = x",
        "# \xE0 terme\ninput\xA0x = \x96 0.25\noutput y = x"};
    for (size_t i = 0; i < AJ_COUNT(forms); i++)
        assert_reads_as_clean(forms[i], strlen(forms[i]));

    static const char plain[] = "output y = -0.25\r\n";
    for (size_t big_endian = 0; big_endian < 2; big_endian++) {
        char wide[2 * sizeof plain] = {0};
        wide[big_endian] = '\xFF';
        wide[1 - big_endian] = '\xFE';
        for (size_t i = 0; plain[i]; i++)
            wide[2 + 2 * i + big_endian] = plain[i];
        assert_reads_as_clean(wide, sizeof wide);
        assert_reads_as_clean(wide + 2, sizeof wide - 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_documented),
        cmocka_unit_test(powers_expand_and_differentiate),
        cmocka_unit_test(each_comparison_takes_the_right_side_of_a_tie),
        cmocka_unit_test(loops_and_branches),
        cmocka_unit_test(arrays_copy_on_assignment),
        cmocka_unit_test(statements_continue_in_brackets_and_after_operators),
        cmocka_unit_test(later_keywords_take_no_name_away),
        cmocka_unit_test(operands_are_evaluated_left_to_right_and_once),
        cmocka_unit_test(arrays_name_their_elements),
        cmocka_unit_test(a_known_number_that_is_not_finite_stays_known),
        cmocka_unit_test(a_known_nan_names_its_primitive_and_line),
        cmocka_unit_test(only_a_variable_never_read_warns),
        cmocka_unit_test(scripts_read_alike_however_they_were_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
