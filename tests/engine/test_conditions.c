/* The analysis of conditions, on tapes small enough to work out by hand. */
#include "tests/support/testing.h"

#include "engine/tape/conditions.h"
#include "engine/tape/tape.h"

/* Two inputs and two draws, which are nodes 0 to 3. */
typedef struct subject {
    aj_tape *tape;
    const aj_program *program;
    aj_value x, y, z, u;
} subject;

static subject start(void) {
    subject s = {.tape = aj_tape_new(NULL)};
    s.program = &s.tape->program;
    s.x = aj_input(s.tape, "x", 1);
    s.y = aj_input(s.tape, "y", 2);
    s.z = aj_normal(s.tape);
    s.u = aj_uniform(s.tape);
    return s;
}

static aj_condition condition_of(aj_value value) {
    const aj_program *program = &value.tape->program;
    return aj_condition_of(program, &program->nodes.items[value.node]);
}

static void first_argument(const double *x, size_t count, double *y, void *data) {
    (void)count, (void)data;
    *y = *x;
}

static aj_value call(aj_tape *tape, const aj_value *arguments, uint32_t count) {
    aj_native native = {.name = "f", .arguments = count, .results = 1, .function = first_argument};
    return aj_record_call(tape, &native, arguments);
}

TEST(each_node_is_classified_by_its_primitive_and_its_place) {
    enum { JUMP = AJ_JUMP, KINK = AJ_KINK, HIDE = AJ_MAY_HIDE_JUMP, SETS = AJ_SETS_SLOPE };
    static const uint8_t places[] = {0, AJ_IN_RULE, AJ_SMOOTH, AJ_IN_RULE | AJ_SMOOTH};
    for (size_t p = 0; p < AJ_COUNT(places); p++) {
        subject s = start();
        aj_tape_enter(s.tape, "op", places[p]);
        const struct {
            aj_value value;
            unsigned effects[AJ_COUNT(places)];
        } cases[] = {{aj_select(s.z, s.x, s.y), {JUMP | KINK | HIDE, KINK, JUMP}},
                     {aj_piecewise(s.z, s.x, s.y), {KINK | HIDE, KINK}},
                     {aj_select(s.z, s.x, s.x), {KINK | HIDE, KINK}},
                     {aj_max(s.z, s.x), {KINK, KINK}},
                     {aj_min(s.z, s.x), {KINK, KINK}},
                     {aj_abs(s.z), {KINK, KINK}},
                     {aj_sqrt(aj_mul(s.z, s.z)), {KINK, KINK}},
                     {aj_div(s.z, aj_abs(s.z)), {JUMP}},
                     {call(s.tape, &s.z, 1), {HIDE, KINK}},
                     {aj_stop(s.z), {SETS}},
                     {aj_attach(s.z, s.x, s.y), {SETS}},
                     {aj_sqrt(aj_mul(s.z, s.x)), {0}},
                     {aj_div(aj_abs(s.z), s.x), {0}},
                     {s.z, {0}}};
        for (size_t c = 0; c < AJ_COUNT(cases); c++)
            assert_int_equal(condition_of(cases[c].value).effects, cases[c].effects[p]);
        aj_tape_free(s.tape);
    }
}

TEST(a_condition_names_the_operands_that_decide) {
    subject s = start();
    assert_int_equal(*condition_of(aj_select(s.z, s.x, s.y)).deciding, s.z.node);
    assert_int_equal(condition_of(aj_select(s.z, s.x, s.y)).count, 1);
    assert_int_equal(condition_of(aj_max(s.z, s.x)).count, 2);
    aj_value size = aj_abs(s.z);
    assert_int_equal(aj_jump_condition(s.program, aj_div(s.z, size).node), size.node);
    assert_int_equal(aj_jump_condition(s.program, aj_div(s.x, size).node), AJ_NONE);
    assert_int_equal(aj_jump_condition(s.program, size.node), AJ_NONE);
    aj_tape_free(s.tape);
}

TEST(an_effect_can_be_sought_among_random_nodes) {
    subject s = start();
    aj_select(s.x, s.y, 0);
    assert_true(aj_has_effect(s.program, AJ_MAY_HIDE_JUMP, 0));
    assert_false(aj_has_effect(s.program, AJ_MAY_HIDE_JUMP, AJ_RANDOM));
    aj_select(s.x, s.z, 0);
    assert_true(aj_has_effect(s.program, AJ_MAY_HIDE_JUMP, AJ_RANDOM));
    assert_false(aj_has_effect(s.program, AJ_SETS_SLOPE, 0));
    aj_tape_free(s.tape);
}

enum { X = 1, Y = 2, Z = 4, U = 8, MOST_NODES = 64 };

/* Which leaves the value depends on, found in both directions. */
static void assert_depends(aj_value value, aj_dependence by, aj_marks leaves) {
    aj_marks forwards[MOST_NODES] = {X, Y, Z, U}, backwards[MOST_NODES] = {0};
    aj_spread_forwards(&value.tape->program, by, forwards);
    assert_int_equal(forwards[value.node], leaves);
    backwards[value.node] = 1;
    aj_spread_backwards(&value.tape->program, by, backwards);
    for (size_t leaf = 0; leaf < 4; leaf++)
        assert_int_equal(backwards[leaf], leaves >> leaf & 1);
}

TEST(values_and_slopes_depend_on_different_operands) {
    subject s = start();
    aj_value chosen = aj_select(s.z, s.x, aj_stop(s.y));
    assert_depends(chosen, AJ_BY_VALUE, X | Y | Z);
    assert_depends(chosen, AJ_BY_SLOPE, X);
    aj_value ruled = aj_attach(aj_stop(s.z), s.x, s.y);
    assert_depends(ruled, AJ_BY_VALUE, Z);
    assert_depends(ruled, AJ_BY_SLOPE, X);
    aj_value called = call(s.tape, (aj_value[]){s.x, s.x, s.x, s.x, s.u}, 5);
    assert_depends(called, AJ_BY_VALUE, X | U);
    assert_depends(called, AJ_BY_SLOPE, 0);
    aj_tape_free(s.tape);
}

static void assert_jumps(const subject *s, const aj_value *expected, size_t count) {
    aj_ids jumps = {0};
    assert_true(aj_list_jumps(s->program, &jumps));
    assert_that(jumps.count == count);
    for (size_t j = 0; j < count; j++)
        assert_int_equal(jumps.items[j], expected[j].node);
    free(jumps.items);
}

TEST(jumps_are_listed_where_a_draw_decides_them) {
    subject s = start();
    aj_value digital = aj_select(aj_sub(s.z, s.x), 1, 0);
    aj_value coin = aj_select(s.u, 1, 0);
    aj_value on_count = aj_select(aj_sub(digital, s.y), 1, 0); /* no slope in a draw */
    aj_output(s.tape, "a", aj_add(coin, on_count));
    aj_output(s.tape, "on an input alone", aj_select(s.x, s.z, 0));
    aj_output(s.tape, "continuous", aj_piecewise(aj_sub(s.z, s.x), 1, 0));
    aj_value unread = aj_select(aj_sub(s.z, s.y), 1, 0);
    aj_output(s.tape, "b", aj_attach(s.x, s.x, unread));

    assert_jumps(&s, (aj_value[]){digital, coin, on_count}, 3);
    assert_depends(on_count, AJ_BY_ARITHMETIC, 0);
    assert_depends(aj_stop(digital), AJ_BY_SLOPE_OR_CONDITION, 0);
    assert_depends(on_count, AJ_BY_SLOPE_OR_CONDITION, X | Y | Z);
    aj_tape_free(s.tape);
}

static void assert_kinked(const subject *s, size_t input, const char *expected) {
    bool is_kinked[MOST_NODES];
    assert_true(aj_find_kinks(s->program, input, is_kinked, NULL));
    for (size_t o = 0; expected[o]; o++)
        assert_int_equal(is_kinked[o], expected[o] == 'k');
}

TEST(a_kink_needs_a_draw_and_the_input_in_its_condition) {
    subject s = start();
    aj_output(s.tape, "call", aj_mul(s.y, aj_max(s.z, s.x)));
    aj_output(s.tape, "no draw", aj_mul(s.z, aj_max(s.x, s.y)));
    aj_output(s.tape, "in the branches", aj_piecewise(s.z, s.x, s.y));
    aj_output(s.tape, "in a rule", aj_attach(s.z, s.x, aj_abs(aj_add(s.u, s.y))));
    assert_kinked(&s, 0, "k---");
    assert_kinked(&s, 1, "---k");
    aj_tape_free(s.tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_node_is_classified_by_its_primitive_and_its_place),
        cmocka_unit_test(a_condition_names_the_operands_that_decide),
        cmocka_unit_test(an_effect_can_be_sought_among_random_nodes),
        cmocka_unit_test(values_and_slopes_depend_on_different_operands),
        cmocka_unit_test(jumps_are_listed_where_a_draw_decides_them),
        cmocka_unit_test(a_kink_needs_a_draw_and_the_input_in_its_condition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
