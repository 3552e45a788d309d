/* Conditions on inputs and draws: what they mean at the edges, and what they put on the tape.
 * tests/python/test_branches.py compares random programs with a plain interpretation. */
#include "base/text.h"
#include "engine/tape/tape.h"
#include "frontends/script/code.h"
#include "tests/support/scripts.h"

static aj_tape *at_x(double x, const char *body) {
    char script[1024];
    aj_format(script, sizeof script, "input x = %g\n%s", x, body);
    return record_script(script, NULL);
}

static double y_at(double x, const char *body) { return figure_of(at_x(x, body), NULL); }

static void assert_run_fails(double x, const char *body, const char *cause) {
    aj_error error;
    assert_null(run_once(at_x(x, body), &error));
    assert_mentions(error.message, cause);
}

static void assert_same_tape(aj_tape *a, aj_tape *b) {
    char first[AJ_HASH_SIZE], second[AJ_HASH_SIZE];
    aj_tape_hash(a, first);
    aj_tape_hash(b, second);
    assert_string_equal(first, second);
    aj_tape_free(a);
    aj_tape_free(b);
}

static size_t count_of(aj_tape *tape, aj_opcode op) {
    size_t count = 0;
    for (size_t i = 0; i < tape->program.nodes.count; i++)
        count += tape->program.nodes.items[i].op == op;
    aj_tape_free(tape);
    return count;
}

TEST(new_forms_record_what_the_long_ones_do) {
    assert_same_tape(at_x(1, "a = [x, 2]\na[1] += x\na[0] *= x + 1\ny = 3\ny /= a[0]\ny -=\n a[1]\n"
                             "output z = y"),
                     at_x(1, "a = [x, 2]\na[1] = a[1] + x\na[0] = a[0] * (x + 1)\n"
                             "output z = 3 / a[0] - a[1]"));
    assert_same_tape(at_x(1, "y = 2\nk = x\nif x >= 1 {\ny = x\nk = x\n}\noutput z = y + k"),
                     at_x(1, "output z = where(x >= 1, x, 2) + x"));
    assert_same_tape(at_x(1, "op f(x) {\nif x > 1 { return x }\nreturn 2\n}\noutput z = f(x)"),
                     at_x(1, "output z = where(x > 1, x, 2)"));
}

TEST(a_comparison_is_one_margin_and_a_join_is_selects) {
    const char *plain = "a = 0\nb = 0\nif x > 1 {\na = 1\nb = 2\n}\noutput y = a + b";
    assert_int_equal(count_of(at_x(1, plain), AJ_OP_SUB), 1);
    assert_int_equal(count_of(at_x(1, plain), AJ_OP_SELECT), 2);
    const char *joined = "output y = where(x > 1 and x < 3 or not x > -1, 4, 5)";
    assert_int_equal(count_of(at_x(1, joined), AJ_OP_SUB), 3);
    assert_int_equal(count_of(at_x(1, joined), AJ_OP_SELECT), 5);
}

TEST(break_is_still_a_name) {
    assert_exactly(y_at(0, "op break(x) = 2 * x\nbreak = 1\nfor i in 0..9 {\nbreak += 1\n"
                           "if i == 2 { break }\n}\noutput y = break(break)"),
                   8);
}

TEST(draws_keep_their_numbers) {
    const char *const after[] = {
        "if x > 0 { _ = normal() } else { _ = normals(2) }\noutput y = normal()",
        "for i in 0..3 {\nif x > 0 { break }\n_ = normal()\n}\noutput y = normal()",
        "if x > 0 or sum(normals(3)) > 0 { }\noutput y = normal()",
        "for i in 0..9 {\nif i == 3 { break }\n_ = normal()\n}\noutput y = normal()"};
    for (size_t i = 0; i < AJ_COUNT(after); i++)
        assert_exactly(y_at(1, after[i]), y_at(1, "output y = normals(4)[3]"));
}

TEST(what_is_set_after_a_break_stays_known_in_the_loop) {
    const char *script = "y = 0\nk = 0\nfor i in 0..3 {\nif x < i { break }\n"
                         "t = [5, 60, 700][k]\nk += 1\ny += t\n}\noutput y = y + k / 10";
    assert_exactly(y_at(1, script), 65.2);
    assert_exactly(y_at(-1, script), 0);
}

TEST(a_local_that_one_side_sets_is_else_the_const) {
    const char *script = "const k = 3\nop f(x) {\nif x > 0 { k = 4 }\nreturn k\n}\noutput y = f(x)";
    assert_exactly(y_at(1, script), 4);
    assert_exactly(y_at(-1, script), 3);
}

TEST(nan_passes_on_unless_its_side_is_not_taken) {
    const char *const harmless[] = {
        "if x > 0 and log(x) > 1 { y = 2 } else { y = x }\noutput y = y",
        "output y = where(x <= 0 or log(x) > 1, x, 2)",
        "y = x\nif x > 0 { if log(x) > 1 { y = log(x) } }\noutput y = y",
        "y = x\nfor i in 0..3 {\nif x < 0 { break }\nif log(x) > i { break }\ny += log(x)\n}\n"
        "output y = y",
        "op f(x) {\nif x < 0 { return x }\nif log(x) > 1 { return 1 }\nreturn sqrt(x)\n}\n"
        "output y = f(x)"};
    for (size_t i = 0; i < AJ_COUNT(harmless); i++) {
        assert_exactly(y_at(-1, harmless[i]), -1);
        assert_exactly(figure_of(at_x(-1, harmless[i]), "x"), 1);
    }
    const char *const spoilt[] = {
        "output y = where(log(x) > 1 and x > 0, 1, 2)",
        "output y = where(x > 0 or not log(x) > 1, 1, 2)",
        "y = 1\nif log(x) > 1 { y = 2 }\noutput y = y",
        "y = 1\nfor i in 0..3 {\nif log(x) > i { break }\ny += 1\n}\noutput y = y",
        "op f(x) {\nif log(x) > 1 { return 1 }\nreturn 2\n}\noutput y = f(x)"};
    for (size_t i = 0; i < AJ_COUNT(spoilt); i++)
        assert_run_fails(-1, spoilt[i], "log(-1)");
}

TEST(requirements_hold_only_where_they_are_reached) {
    const char *const scripts[] = {
        "y = 1\nif x < -1 { y = step(1, x) }\noutput y = y",
        "output y = where(x < -1 and step(1, x) > 0, 2, 1)",
        "if x < -1 { require 0 > 1, \"the width\" }\noutput y = 1",
        "op f(w) {\nif w >= -1 { return 1 }\nreturn step(1, w)\n}\noutput y = f(x)",
        "for i in 0..2 {\nif x >= -1 { break }\n_ = step(1, x)\n}\noutput y = 1"};
    for (size_t i = 0; i < AJ_COUNT(scripts); i++) {
        assert_exactly(y_at(-1, scripts[i]), 1);
        assert_run_fails(-2, scripts[i], "the width");
    }
    assert_exactly(y_at(-1, "y = 1\nif normal() > 99 { y = step(1, x) }\noutput y = y"), 1);
}

TEST(an_array_is_required_to_be_sound_under_each_condition) {
    const char *branches = "xs = [0, 1, x, 9]\nif normal() > 99 { _ = interp(1, xs, xs) }\n"
                           "if x < -5 { _ = interp(1, xs, xs) }\n"
                           "if x > 20 { _ = interp(1, xs, xs) }\noutput y = 1";
    assert_exactly(y_at(0, branches), 1);
    assert_run_fails(-6, branches, "xs must increase");
    assert_run_fails(21, branches, "xs must increase");
    assert_run_fails(0,
                     "xs = [0, 1, x, 9]\nif x < -5 { _ = interp(1, xs, xs) }\n"
                     "output y = interp(1, xs, xs)",
                     "xs must increase");
}

static size_t warnings_of(const char *body) {
    aj_error error;
    aj_result *result = run_once(at_x(1, body), &error);
    assert_succeeds(result, error);
    size_t count = aj_kernel_about(aj_result_about(result)->kernel)->warning_count;
    aj_result_free(result);
    return count;
}

TEST(piecewise_keeps_its_promise_through_a_join) {
    assert_int_equal(
        warnings_of("z = normal()\noutput y = piecewise(z > -x and z < x, x^2 - z^2, 0)"), 0);
}

typedef struct cost {
    size_t nodes, steps;
} cost;

/* The const at the end makes loading run the whole script. */
static cost cost_of(int n, const char *body) {
    char text[1024];
    aj_format(text, sizeof text,
              "op put(a, i, x) {\na[i] = x\nreturn a\n}\n"
              "const n = %d\ninput x = 1\na = fill(n, 0)\n%s\nconst end = 0",
              n, body);
    aj_error error;
    aj_script *script = aj_script_load_text("case.adj", text, strlen(text), NULL, NULL, &error);
    assert_succeeds(script, error);
    cost spent = {aj_tape_nodes(script->tape), script->steps};
    aj_script_free(script);
    return spent;
}

static void assert_linear(const char *const *bodies, size_t count) {
    for (size_t i = 0; i < count; i++) {
        cost small = cost_of(1000, bodies[i]), large = cost_of(4000, bodies[i]);
        assert_in_range(large.nodes, 1, 41 * small.nodes / 10);
        assert_in_range(large.steps, 4000, 41 * small.steps / 10);
    }
}

TEST(recording_is_linear) {
    const char *const bodies[] = {
        "for i in 0..n { if normal() > x { a[i] += 1 } else { a[0] = i } }",
        "for i in 0..n {\na[i] += x\nif normal() > x {\na[i] *= 2\nbreak\n}\n}",
        "for i in 0..n {\nif normal() > x { break }\nif i == 1 { a = fill(n, x) }\na[i] = 1\n}",
        "for i in 0..n { for j in 0..3 {\nif normal() > x { break }\na[i] += 1\n} }",
        "op f(a) { for i in 0..n { if normal() > a[i] { return i } }\nreturn 0\n}\n_ = f(a)"};
    assert_linear(bodies, AJ_COUNT(bodies));
    const char *look_ups = "for i in 0..n { a[i] = x * i }\n"
                           "for i in 0..n { if x > i { _ = interp(normal(), a, a) } }";
    assert_in_range(cost_of(400, look_ups).nodes, 400, 41 * cost_of(100, look_ups).nodes / 10);
}

TEST(an_op_that_returns_an_updated_array_is_linear) {
    const char *const bodies[] = {
        "for i in 0..n { a = put(a, i, x) }",
        "for i in 1..n { a = put(put(a, i, a[i - 1] + x), 0, a[i]) }",
        "op twice(a, i, x) = put(put(a, 0, x), i, x)\nfor i in 0..n { a = twice(a, i, x) }",
        "for i in 0..n {\nb = put(a, i, x)\n_ = a[i] - b[i]\na = b\n}",
        "first = a\nfor i in 0..n { a = put(a, i, first[i] + x) }",
        "const k = fill(n, 1)\nfor i in 0..n { a[i] = put(k, i, x)[i] }",
        "for i in 0..n { if normal() > x { a = put(a, i, x) } else { a = put(a, 0, i) } }",
        "for i in 0..n {\na = put(a, i, x)\nif normal() > x { break }\n}",
        ("op raise(a, i, x) {\nif x < a[i] { return a }\nreturn put(a, i, x)\n}\n"
         "for i in 0..n { if normal() > x { a = raise(a, i, normal()) } }"),
        ("op until(a) {\nfor i in 0..n {\na[i] = normal()\nif a[i] > 1 { return a }\n}\n"
         "return a\n}\na = until(a)")};
    assert_linear(bodies, AJ_COUNT(bodies));
}

TEST(c_joins_conditions_and_guards_requirements) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value x = aj_input(tape, "x", 2);
    aj_predicate above = aj_greater(x, 1), inside = aj_and(above, aj_at_most(x, 3));
    aj_value count = aj_indicator(aj_or(inside, aj_not(aj_at_least(x, -1))));
    aj_output(tape, "y", aj_where(aj_equal(count, 1), x, 5));
    assert_int_equal(count_of(aj_tape_copy(tape), AJ_OP_SUB), 4);
    assert_exactly(figure_of(tape, NULL), 2);

    tape = aj_tape_new(NULL);
    x = aj_input(tape, "x", 2);
    aj_tape_set_guard(tape, aj_less(x, 1));
    aj_require(tape, aj_margin(aj_less(x, 0)), "require x < 0");
    aj_tape_set_guard(tape, aj_truth(true));
    aj_output(tape, "y", x);
    assert_same_tape(aj_tape_copy(tape), at_x(2, "if x < 1 { require x < 0 }\noutput y = x"));

    aj_equal(x, 2);
    assert_mentions(aj_tape_cause(tape), "counts and flags");
    aj_tape_free(tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_forms_record_what_the_long_ones_do),
        cmocka_unit_test(a_comparison_is_one_margin_and_a_join_is_selects),
        cmocka_unit_test(break_is_still_a_name),
        cmocka_unit_test(draws_keep_their_numbers),
        cmocka_unit_test(what_is_set_after_a_break_stays_known_in_the_loop),
        cmocka_unit_test(a_local_that_one_side_sets_is_else_the_const),
        cmocka_unit_test(nan_passes_on_unless_its_side_is_not_taken),
        cmocka_unit_test(requirements_hold_only_where_they_are_reached),
        cmocka_unit_test(an_array_is_required_to_be_sound_under_each_condition),
        cmocka_unit_test(piecewise_keeps_its_promise_through_a_join),
        cmocka_unit_test(recording_is_linear),
        cmocka_unit_test(an_op_that_returns_an_updated_array_is_linear),
        cmocka_unit_test(c_joins_conditions_and_guards_requirements),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
