/* Scripts that are refused, with where and why; and the limits. */
#include "base/text.h"
#include "tests/support/scripts.h"

TEST(an_error_shows_its_line_and_a_caret) {
    aj_error error;
    assert_null(try_script("input strike = 1\n\toutput y = 2 * strke # \u00E9", NULL, &error));
    assert_string_equal(
        error.message, "case.adj:2:17: there is no variable named 'strke'; did you mean 'strike'?\n"
                       "    \toutput y = 2 * strke # \u00E9\n"
                       "    \t               ^");
}

TEST(numbers_that_would_be_misread) {
    REFUSE({"x = 2025-12-32", ":1:5:", "date that exists"}, {"x = 2025-1-5", ":1:5:", "date"},
           {"x = 23/12/2025", ":1:5:", "date"}, {"x = 23.12.2025", ":1:5:", "date"},
           {"x = [1,000]", ":1:8:", "leading zero"}, {"x = 1,500", ":1:6:", "comma"},
           {"x = 20%\nz = 1", ":1:5:", "percentage"}, {"x = 20% - 1", ":1:5:", "percentage"},
           {"x = 20 % - 1", ":1:5:", "percentage"}, {"x = (20 %)", ":1:6:", "percentage"},
           {"x = 20% notional", ":1:5:", "percentage"}, {"x = 9999-12-31", ":1:5:", "date"},
           {"x = 100k", ":1:5:", "not a number"}, {"x = 1.2.3", ":1:5:", "not a number"},
           {"x = 1 000", ":1:7:", "leading zero"}, {"x = 1e999", ":1:5:", "too large"});
}

TEST(syntax) {
    REFUSE({"x = 2 ** 3", ":1:7:", "'^'"}, {"x = (1 + 2\noutput y = x", ":1:5:", "still open"},
           {"x = 1 +\n", ":1:7:", "expected a value"}, {"x = 1\n+ 2", ":2:1:", "operator"},
           {"for i in 0..2 {\n", ":1:15:", "never closed"}, {"}", ":1:1:", "closes no block"},
           {"ouput y = 1", ":1:1:", "'output'"}, {"input if = 1", ":1:7:", "keyword"},
           {"x = 1 y = 2", ":1:7:", "end of the line"}, {"\u03C3 = 1", ":1:1:", "ASCII"},
           {"require 1 > 0, \"x", ":1:16:", "string"}, {"return 1", ":1:1:", "only an op"},
           {"if 1 = 1 { }", ":1:4:", "'=='"}, {"", "case.adj", "no output"},
           {"for i in 0..2 { input x = 1 }", ":1:17:", "loop"},
           {"if 1 > 0 { op f() = 1 }", ":1:12:", "block"}, {"x = \x81", "case.adj", "not a text"});
}

TEST(what_cannot_be_assigned) {
    REFUSE({"input a = 1\na = 2", ":2:1:", "an input"},
           {"const a = [1]\na[0] = 2", ":2:1:", "const"},
           {"output a = 1\na = 2", ":2:1:", "an output"},
           {"input a = 1\nfor a in 0..3 { }", ":2:5:", "an input"},
           {"for i in 0..3 { i = 1 }", ":1:17:", "active loop"},
           {"for i in 0..3 { for i in 0..3 { } }", ":1:21:", "active loop"},
           {"input a = 1\ninput a = 2", ":2:7:", "twice"}, {"a = 1\nconst a = 2", ":2:7:", "twice"},
           {"output a = 1\nif 1 > 0 { output a = [2] }", ":2:19:", "twice"},
           {"input vol = 1\ninput Vol = 2", ":2:7:", "'vol' and 'Vol' differ only in case"});
}

TEST(what_must_be_known_while_recording) {
    REFUSE({"input x = 2\ny = where(x == 2, 1, 0)", ":2:13:", "'=='"},
           {"input x = 2\ny = x % 2", ":2:7:", "known"}, {"y = floor(uniform())", ":1:5:", "known"},
           {"input n = 2\nfor i in 0..n { }", ":2:11:", "make it a const"},
           {"input x = 2\ny = 0 * x\nconst c = y", ":3:7:", "known"},
           {"input x = 2\ninput z = x", ":2:7:", "known"},
           {"for i in 0..2.5 { }", ":1:11:", "whole"}, {"if 0 / 0 > 1 { }", ":1:10:", "NaN"},
           {"const c = log(0)", ":1:7:", "finite"}, {"y = 1 % 0", ":1:7:", "not defined"},
           {"\nrequire 1 > 2, \"too %s small\"", "case.adj:2:1: too", "%s small"},
           {"input x\noutput y = x", ":1:7:", "no default"});
}

TEST(what_a_condition_on_paths_forbids) {
    REFUSE({"if normal() > 0 { x = 1 }\ny = x", ":2:5:", "'x' has a value on only some paths"},
           {"if normal() > 0 { } else { x = [1] }\nx[0] = 2", ":2:1:", "condition at line 1"},
           {"for i in 0..2 {\nif normal() > 0 { break }\nx = 1\n}\nx += 1", ":5:1:", "line 2"},
           {"a = [1]\nif normal() > 0 { a = [1, 2] }\ny = a[0]", ":3:5:", "'a' has different len"},
           {"a = [1]\nif normal() > 0 { a = 1 }\ny = a", ":3:5:", "an array on others"},
           {"if normal() > 0 { input x = 1 }", ":1:25:", "'input' cannot stand"},
           {"if normal() > 0 { } else { const x = 1 }", ":1:34:", "'const' cannot stand"},
           {"if normal() > 0 { if 1 > 0 { output x = 1 } }", ":1:37:", "'output' cannot stand"},
           {"input x = 1\nif x > 2 { y = [1][1] }", ":2:19:", "out of range"},
           {"input x = 1\nif x > 2 { y = step(x, 0) }", ":2:16:", "width"},
           {"n = 0\nif normal() > 0 { n = 1 }\ny = [1, 2][n]", ":3:11:", "known"},
           {"op f(x) { if x > 0 { return 1 } }\ny = f(normal())", ":1:33:", "without a 'return'"},
           {"op f(x) { if x > 0 { return [1] }\nreturn [] }\ny = f(normal())", ":2:8:", "lengths"},
           {"y = where(1 != max(normal(), 1), 1, 0)", ":1:13:", "right side has a slope"},
           {"if normal() > 0 and 0 / 0 > 1 { }", ":1:27:", "'and' cannot decide on NaN"},
           {"if 1 > 0 { break }", ":1:12:", "inside a 'for'"},
           {"const k = 1\nk += 1", ":2:1:", "a const"}, {"n += 1", ":1:1:", "before it is set"},
           {"for i in 0..2 { i *= 2 }", ":1:17:", "active loop"},
           {"a = [1]\na[1] -= 1", ":2:1:", "out of range"});
}

TEST(arrays_and_comparisons) {
    REFUSE({"a = [[1], 2]", ":1:5:", "one shape"}, {"a = [1][-1]", ":1:8:", "negative"},
           {"a = [1][1]", ":1:8:", "out of range"}, {"a = [1, 2][0.5]", ":1:11:", "whole"},
           {"a = 1\nb = a[0]", ":2:6:", "an array"}, {"a = fill(3, 2 * normal())", ":1:5:", "fill"},
           {"a = fill(-1, 0)", ":1:5:", "negative"},
           {"op z() = uniform()\na = fill(3, z())", ":2:5:", "fill"},
           {"if 1 < 2 < 3 { }", ":1:10:", "chained"}, {"a = 2 * (1 > 0)", ":1:12:", "not a number"},
           {"a = 1 > 0", ":1:7:", "not a number"}, {"a = where(1, 2, 3)", ":1:11:", "comparison"});
}

TEST(names) {
    REFUSE({"y = sigmod(1)", ":1:5:", "'sigmoid'"}, {"y = Exp(1)", ":1:5:", "'exp'"},
           {"y = max(1, 2, 3)", ":1:5:", "takes 1 or 2 arguments, not 3"},
           {"y = normal", ":1:5:", "normal(...)"}, {"v = [1]\ny = v(0)", ":2:5:", "v[i]"},
           {"if 1 > 2 { x = 1 }\ny = x", ":2:5:", "before it is set"},
           {"if 1 > 2 { y = nothing }", ":1:16:", "no variable"});
}

TEST(ops_and_rules) {
    REFUSE({"op f(x) = x\nop f(x) = 1", ":2:4:", "twice"}, {"op f(x, x) = x", ":1:9:", "twice"},
           {"op f(x) = f(x)", ":1:11:", "itself"}, {"op exp(x) = x", ":1:4:", "primitive"},
           {"op f(x) = later(x)\nop later(x) = x", ":1:11:", "no op named"},
           {"input r = 1\nop f(x) = r", ":2:11:", "pass it as an argument"},
           {"op f(x) { y = x }", ":1:4:", "no 'return'"},
           {"op f(x) { if x > 1 { return 1 } }\ny = f(0)", ":1:33:", "without a 'return'"},
           {"const k = [1]\nop f(x) { k[0] = x\nreturn k }\ny = f(1)", ":2:11:", "const"},
           {"op f(a) = a[3]\n\ny = f([1])", "case.adj:1:12:", "case.adj:3:5: in this call of f"},
           {"op f(w) = step(1, w)\n\ny = f(-1)", "case.adj:3:5: in op f (case.adj:1)", "width"},
           {"op f(a, b) = a\nderivative f(a, b) = [1]", ":2:22:", "1 partial derivative,"},
           {"op f(a, b) = a\nderivative f(a, b) = 1", ":2:22:", "1 partial derivative,"},
           {"op f(a) = a\nderivative f(a) = [1, 2]\ninput x = 1\ny = f(x)", ":4:5:", "2 partial"},
           {"op f(a, b) = a\nderivative f(b, a) = [1, 0]", ":2:14:", "parameter 2"},
           {"op f(a) = a\nderivative f(a, b) = [1, 0]", ":2:12:", "takes 1 argument"},
           {"op f(a) = a\nderivative f(a) = 1\nderivative f(a) = 1", ":3:12:", "twice"},
           {"op f(a) = a\nderivative f(a) = normal()", ":2:19:", "draw"},
           {"derivative relu(a) = 1", ":1:12:", "elsewhere"},
           {"op cube(a) = a\nderivative cueb(a) = 1", ":2:12:", "'cube'"},
           {"op f(a) = a\ndomain f(a) = [2, 1]", ":2:15:", "lower bound"},
           {"op f(a, b) = a\ndomain f(a, b) = [0, 1]", ":2:24:", "next parameter"});
}

TEST(sizes_past_a_limit) {
    REFUSE({"for i in 0..1e15 { }", ":1:11:", "limit"}, {"a = fill(1e12, 0)", ":1:5:", "limit"},
           {"a = normals(1e300)", ":1:5:", "limit"},
           {"for i in 2^53..2^53 + 4 { }", ":1:14:", "limit"},
           {"op f(a) = a[0]\nderivative f(a) = a\na = fill(1e5, 0)\nfor i in 0..1e6 { y = f(a) }",
            ":4:23:", "limit of 400000000 steps"});
    aj_error error;
    assert_null(aj_script_record("/dev/zero", NULL, NULL, &error));
    assert_mentions(error.message, "limit");
}

static char *repeated(const char *start, const char *part, size_t count) {
    aj_text text = {0};
    aj_text_add(&text, start);
    for (size_t i = 0; i < count; i++)
        aj_text_add(&text, part);
    return aj_text_take(&text, NULL);
}

TEST(nesting_past_the_limit) {
    static const char *const forms[][2] = {{"y = ", "("},   {"y = ", "["},      {"y = ", "-"},
                                           {"y = ", "2^"},  {"y = ", "exp("},   {"if ", "not "},
                                           {"y = a", "[a"}, {"", "if 1>0 {\n"}, {"", "n"}};
    for (size_t i = 0; i < AJ_COUNT(forms); i++) {
        char *script = repeated(forms[i][0], forms[i][1], 100000);
        assert_script_refused(script, NULL, "case.adj:", "limit");
        free(script);
    }
    aj_text chain = {0};
    aj_text_add(&chain, "op f0(x) = x\n");
    for (int i = 1; i <= 1000; i++)
        aj_text_printf(&chain, "op f%d(x) = f%d(x)\n", i, i - 1);
    aj_text_add(&chain, "output y = f1000(1)");
    assert_script_refused(chain.data, NULL, "case.adj:1002:", "limit");
    aj_text_free(&chain);
}

TEST(length_is_not_nesting) {
    char *sum = repeated("input x = 1\noutput y = x", " + x", 200000);
    assert_exactly(figure_of(record_script(sum, NULL), "x"), 200001);
    free(sum);
    char *chain = repeated("output y = 1\nif 1 > 2 { }", " else if 1 > 2 { }", 20000);
    aj_tape_free(record_script(chain, NULL));
    free(chain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_shows_its_line_and_a_caret),
        cmocka_unit_test(numbers_that_would_be_misread),
        cmocka_unit_test(syntax),
        cmocka_unit_test(what_cannot_be_assigned),
        cmocka_unit_test(what_must_be_known_while_recording),
        cmocka_unit_test(what_a_condition_on_paths_forbids),
        cmocka_unit_test(arrays_and_comparisons),
        cmocka_unit_test(names),
        cmocka_unit_test(ops_and_rules),
        cmocka_unit_test(sizes_past_a_limit),
        cmocka_unit_test(nesting_past_the_limit),
        cmocka_unit_test(length_is_not_nesting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
