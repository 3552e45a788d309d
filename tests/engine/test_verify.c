/* The verifier passes a sound program, and names each fault that is planted in it. */
#include "engine/tape/verify.h"
#include "tests/support/testing.h"

enum { HALF, DRAW, ROW, CELL, ENTRY, SUM };
enum { EVERYTHING = AJ_ALL_LIVE | AJ_NO_RULES | AJ_RUNNABLE };

static aj_id add(aj_program *p, aj_opcode op, unsigned count, aj_id a, aj_id b) {
    return aj_program_append(p, (aj_node){.op = op, .count = count}, (aj_id[]){a, b, b});
}

static aj_program sound(void) {
    aj_program p = {0};
    aj_program_append_constant(&p, 0.5);
    add(&p, AJ_OP_NORMAL, 0, 0, 0);
    add(&p, AJ_OP_ROW, 3, HALF, HALF);
    add(&p, AJ_OP_FIND, 2, ROW, DRAW);
    add(&p, AJ_OP_READ, 2, ROW, CELL);
    assert_that(aj_push(&p.results, add(&p, AJ_OP_ADD, 2, ENTRY, DRAW)));
    return p;
}

static aj_program one_draw(void) {
    aj_program p = {0};
    assert_that(aj_push(&p.results, add(&p, AJ_OP_NORMAL, 0, 0, 0)));
    return p;
}

/* Takes the program. */
static void assert_caught(aj_program p, unsigned guarantees, const char *fault) {
    aj_error error;
    assert_false(aj_verify(&p, guarantees, "planted", &error));
    assert_int_equal(error.status, AJ_UNAVAILABLE);
    assert_mentions(error.message, "stage 'planted'");
    assert_mentions(error.message, fault);
    aj_program_free(&p);
}

static aj_program with_operand(aj_id id, size_t k, aj_id operand) {
    aj_program p = sound();
    p.operands.items[p.nodes.items[id].first + k] = operand;
    return p;
}

static aj_program with_node(aj_id id, aj_node node) {
    aj_program p = sound();
    p.nodes.items[id] = node;
    return p;
}

static aj_program with_result(aj_id id) {
    aj_program p = sound();
    assert_that(aj_push(&p.results, id));
    return p;
}

TEST(a_sound_program_passes) {
    aj_program p = sound();
    assert_true(aj_verify(&p, AJ_ALL_LIVE | AJ_NO_RULES, "sound", NULL));
    aj_program_free(&p);
}

TEST(a_malformed_node) {
    assert_caught(with_node(SUM, (aj_node){.op = AJ_OPCODE_COUNT}), 0, "v5 has an unknown opcode");
    assert_caught(with_node(SUM, (aj_node){.op = AJ_OP_ADD, .count = 1}), 0,
                  "v5 has the wrong number");
    assert_caught(with_node(SUM, (aj_node){.op = AJ_OP_ADD, .count = 2, .first = 8}), 0,
                  "v5 has operands past the end");
    assert_caught(with_node(HALF, (aj_node){.op = AJ_OP_CONST, .immediate = 1}), 0,
                  "v0 names a constant");
}

TEST(an_operand_out_of_order_or_of_the_wrong_kind) {
    assert_caught(with_operand(SUM, 1, SUM), 0, "v5 reads a node that does not come before it");
    assert_caught(with_operand(CELL, 1, AJ_NONE), 0, "v3 reads a node");
    assert_caught(with_operand(SUM, 0, ROW), 0, "v5 has a row where");
    assert_caught(with_operand(ENTRY, 1, ROW), 0, "v4 has a row where");
    assert_caught(with_operand(ENTRY, 0, HALF), 0, "v4 has a row where");
}

TEST(a_bad_result) {
    assert_caught(with_result(SUM + 1), 0, "v6 is a result, but not in the program");
    assert_caught(with_result(ROW), 0, "v2 is a result, but a row");
    assert_caught(one_draw(), AJ_RUNNABLE, "v0 is a result, but a leaf");
}

/* Each is a fault only under its own guarantee. */
static void assert_needs(aj_program p, unsigned others, unsigned guarantee, const char *fault) {
    assert_true(aj_verify(&p, others, "earlier", NULL));
    assert_caught(p, guarantee, fault);
}

TEST(a_broken_guarantee) {
    assert_needs(with_operand(SUM, 0, CELL), AJ_NO_RULES, AJ_ALL_LIVE, "v4 is dead");
    assert_needs(sound(), EVERYTHING & ~AJ_RUNNABLE, AJ_RUNNABLE,
                 "v2 is not one that a backend runs");
    const aj_opcode rules[] = {AJ_OP_ATTACH, AJ_OP_REQUIRE, AJ_OP_DOMAIN};
    for (size_t i = 0; i < AJ_COUNT(rules); i++) {
        aj_program p = sound();
        p.results.items[0] = add(&p, rules[i], aj_primitives[rules[i]].operands, SUM, SUM);
        assert_needs(p, AJ_ALL_LIVE, AJ_NO_RULES, "v6 is a rule or a requirement");
    }
}

TEST(a_deposit_is_live_though_nothing_reads_it) {
    aj_program p = one_draw();
    p.results.items[0] = add(&p, AJ_OP_EXP, 1, 0, 0);
    add(&p, AJ_OP_DEPOSIT, 3, 0, 0);
    assert_true(aj_verify(&p, EVERYTHING, "lower", NULL));
    aj_program_free(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_program_passes),
        cmocka_unit_test(a_malformed_node),
        cmocka_unit_test(an_operand_out_of_order_or_of_the_wrong_kind),
        cmocka_unit_test(a_bad_result),
        cmocka_unit_test(a_broken_guarantee),
        cmocka_unit_test(a_deposit_is_live_though_nothing_reads_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
