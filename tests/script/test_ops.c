/* Ops in scripts: scopes, rules, other files, and ops shared with C. */
#include "tests/support/scripts.h"

#include <adjoin/ops.h>

static aj_tape *beside_library(const char *text, const aj_market *market, aj_error *error) {
    return aj_script_record_text(SOURCE_DIR "/tests/script/library/main.adj", text, strlen(text),
                                 NULL, market, error);
}

TEST(an_op_sees_consts_and_may_shadow_them) {
    const char *script = "op f(x) {\n k = k * 10\n return k + x + late\n}\n"
                         "const k = 2\nconst late = 100\noutput y = f(1) + f(1) + k";
    assert_exactly(figure_of(record_script(script, NULL), NULL), 244);
}

TEST(an_op_shadows_a_standard_one_from_its_definition_on) {
    const char *script = "before = relu(2)\nop relu(x) = 10 * relu(x)\nop sum(a, b) = a + b\n"
                         "output y = sum(before, relu(3))";
    assert_exactly(figure_of(record_script(script, NULL), NULL), 32);
}

TEST(a_return_may_leave_a_loop) {
    const char *script = "op find(a, x) {\n for i in 0..len(a) { if a[i] >= x { return i } }\n"
                         " return -1\n}\noutput y = 10 * find([1, 4, 9], 3) + find([], 0)";
    assert_exactly(figure_of(record_script(script, NULL), NULL), 9);
}

TEST(a_rule_gives_the_derivative) {
    static const struct {
        const char *script;
        double slope;
    } cases[] = {
        {"input x = 2\nop f(a) = a^3\noutput y = f(x)\nderivative f(t) = result + t", 10},
        {"input x = 2\nop f(a, b) = a\nderivative f(a, b) = [3, b]\noutput y = f(x, 5 * x)", 53},
        {"input x = 2\nop f(v, s) = s\nderivative f(v, s) {\n d = [1, 10]\n return [d, 100]\n}\n"
         "output y = f([x, 2 * x], 3 * x)",
         321},
        {"input x = 2\nop f(a) = [a, a]\nderivative f(a) = [3, result[0]]\n"
         "r = f(x)\noutput y = r[0] + 10 * r[1]",
         23}};
    for (size_t i = 0; i < AJ_COUNT(cases); i++)
        assert_exactly(figure_of(record_script(cases[i].script, NULL), "x"), cases[i].slope);
}

TEST(a_requirement_in_an_op_fails_a_run_only_on_inputs) {
    const char *on_draw = "op f(w) {\n require w > 9, \"wide\"\n return w\n}\n"
                          "input x = 1\noutput y = f(x + 0 * normal())";
    assert_exactly(figure_of(record_script(on_draw, NULL), NULL), 1);
    const char *on_input = "op f(w) {\n require w > 9, \"wide\"\n return w\n}\n"
                           "input x = 1\noutput y = f(x)";
    aj_error error;
    assert_null(run_once(record_script(on_input, NULL), &error));
    assert_mentions(error.message, "wide");
}

TEST(a_library_loads_once_and_keeps_its_consts) {
    aj_error error;
    aj_market *market = aj_market_new();
    assert_succeeds(aj_market_set(market, "k=100", &error), error);
    aj_tape *tape =
        beside_library("use \"models\\shift.adj\"\nuse \"base.adj\"\nuse \"./base.adj\"\n"
                       "const k = 1\nop _twice(x) = 0\n"
                       "output y = scaled(1) + shifted(10) + k + _twice(1)",
                       market, &error);
    assert_succeeds(tape, error);
    assert_int_equal(aj_tape_consts(tape), 1);
    assert_exactly(figure_of(tape, NULL), 167);
    aj_market_free(market);
}

TEST(what_a_library_keeps_or_may_not_do) {
    static const char *const cases[][3] = {
        {"use \"base.adj\"\ny = _twice(1)", "main.adj:2:5", "private"},
        {"use \"base.adj\"\ny = k", "main.adj:2:5", "no variable"},
        {"use \"models/shift.adj\"\ny = scaled(1)", "main.adj:2:5", "needs a `use`"},
        {"use \"base.adj\"\nop scaled(x) = x", "base.adj:3", "twice"},
        {"op scaled(x) = x\nuse \"base.adj\"", "main.adj:2:5", "twice"},
        {"use \"base.adj\"\nderivative scaled(x) = 1", "main.adj:2:12", "elsewhere"},
        {"use \"loop.adj\"", "back.adj:1:5", "loop.adj uses itself"},
        {"use \"absent.adj\"", "main.adj:1:5", "absent.adj"},
        {"use \"models\"", "main.adj:1:5", "not a file"},
        {"use \"with_input.adj\"", "with_input.adj:1:1", "input"},
        {"use \"with_bare_const.adj\"", "with_bare_const.adj:1:7", "give it one here"},
        {"use \"with_draw.adj\"", "with_draw.adj:2:5", "draws"}};
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        aj_error error;
        assert_null(beside_library(cases[i][0], NULL, &error));
        assert_mentions(error.message, cases[i][1]);
        assert_mentions(error.message, cases[i][2]);
    }
}

static aj_value triple(aj_value x) { return aj_mul(x, 3); }

TEST(a_script_calls_ops_from_c) {
    aj_error error;
    aj_ops *ops = aj_ops_new();
    assert_succeeds(aj_ops_add_unary(ops, "triple", triple, &error), error);
    const char *script = "input x = 2\noutput y = triple(x)^2";
    aj_tape *tape = aj_script_record_text("case.adj", script, strlen(script), ops, NULL, &error);
    assert_succeeds(tape, error);
    assert_exactly(figure_of(tape, "x"), 36);
    aj_ops_free(ops);
}

TEST(own_names_win_over_the_trigonometric_ops) {
    static const struct {
        const char *script;
        double value, slope;
    } cases[] = {
        {"input x = 2\nop sin(a) = 3 * a\noutput y = sin(x)\nderivative sin(a) = 4", 6, 4},
        {"input x = 2\nbefore = cos(0)\nop cos(a) = 3 * a\noutput y = before + cos(x)", 7, 3},
        {"use \"waves.adj\"\ninput x = 2\noutput y = cos(x)", 10, 7},
        {"input x = 2\nop atan2(a) = a\nop atan(a) = 9 * a\noutput y = atan(atan2(x))", 18, 9},
        {"input x = 2\ninput sign = 3\nconst sinh = 4\ncosh = 5\n"
         "output y = sign * sinh * cosh * x",
         120, 60}};
    for (size_t i = 0; i < 2 * AJ_COUNT(cases); i++) {
        bool is_slope = i % 2;
        aj_error error;
        aj_tape *tape = beside_library(cases[i / 2].script, NULL, &error);
        assert_succeeds(tape, error);
        assert_exactly(figure_of(tape, is_slope ? "x" : NULL),
                       is_slope ? cases[i / 2].slope : cases[i / 2].value);
    }
}

TEST(an_op_from_c_wins_over_the_standard_sine) {
    aj_error error;
    aj_ops *ops = aj_ops_new();
    assert_succeeds(aj_ops_add_unary(ops, "sin", triple, &error), error);
    const char *script = "output y = sin(2)";
    aj_tape *tape = aj_script_record_text("case.adj", script, strlen(script), ops, NULL, &error);
    assert_succeeds(tape, error);
    assert_exactly(figure_of(tape, NULL), 6);
    aj_ops_free(ops);
}

TEST(a_loaded_script_lends_its_ops) {
    const char *text = "input spot\nconst k = [4]\nop f(x) = k[0] * x\nderivative f(x) = 7\n"
                       "domain f(x) = [-2, inf]\nop g(v, t) = v[2] + t\nop h(w) = g(w, 1)\n"
                       "y = spot[5]";
    aj_error error;
    aj_script *script = aj_script_load_text("case.adj", text, strlen(text), NULL, NULL, &error);
    assert_succeeds(script, error);
    const aj_ops *ops = aj_script_ops(script);
    const aj_parameter *x = aj_ops_find(ops, "f", NULL)->parameters;
    assert_true(x->low == -2 && x->high == INFINITY);
    const aj_parameter *w = aj_ops_find(ops, "h", NULL)->parameters;
    assert_true(w->shape == AJ_ARRAY && w->length == 3);

    for (int greek = 0; greek < 2; greek++) {
        aj_tape *tape = aj_tape_new(ops);
        aj_output(tape, "y", aj_unary("f", aj_input(tape, "x", 3)));
        assert_exactly(figure_of(tape, greek ? "x" : NULL), greek ? 7 : 12);
    }
    aj_tape *tape = aj_tape_new(ops);
    aj_operand too_short = aj_array((aj_value[]){aj_number(1)}, 1);
    aj_apply_named(tape, "h", &too_short, 1);
    assert_false(aj_tape_ok(tape, &error));
    assert_mentions(error.message, "case.adj:6:15: the index 2 is out of range");
    aj_tape_free(tape);
    aj_script_free(script);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_op_sees_consts_and_may_shadow_them),
        cmocka_unit_test(an_op_shadows_a_standard_one_from_its_definition_on),
        cmocka_unit_test(a_return_may_leave_a_loop),
        cmocka_unit_test(a_rule_gives_the_derivative),
        cmocka_unit_test(a_requirement_in_an_op_fails_a_run_only_on_inputs),
        cmocka_unit_test(a_library_loads_once_and_keeps_its_consts),
        cmocka_unit_test(what_a_library_keeps_or_may_not_do),
        cmocka_unit_test(a_script_calls_ops_from_c),
        cmocka_unit_test(own_names_win_over_the_trigonometric_ops),
        cmocka_unit_test(an_op_from_c_wins_over_the_standard_sine),
        cmocka_unit_test(a_loaded_script_lends_its_ops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
