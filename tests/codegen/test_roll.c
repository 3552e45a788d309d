/* Rolling is where a silent error would hide, so this follows the schedule as codegen/roll/roll.h
 * describes it, with no compiler in between, and expects the flat program's very bits. */
#include "codegen/plan.h"
#include "codegen/roll/roll.h"
#include "tests/support/random_tape.h"

enum { ROOM = 2048 };

typedef struct machine {
    const aj_rolled *rolled;
    const uint32_t *at;
    const double *spaces[5];
    double *work;
    double values[3][ROOM]; /* by aj_source */
    double deposits;
} machine;

/* Rolling need not know what a table access does, so any function of its operands stands for it.
 * `deposits` depends on every deposit so far, and on their order. */
static double value_of(aj_opcode op, const double x[3], double *deposits) {
    if (!aj_accesses_table(op))
        return aj_primitive_value(op, x[0], x[1], x[2]);
    double mixed = sin(op + x[0] + 2 * x[1] + 3 * x[2]);
    if (op == AJ_OP_DEPOSIT && isfinite(mixed))
        *deposits = 0.999 * *deposits + mixed;
    return mixed;
}

/* Returns the deposits, as `value_of` has them. */
static double run_flat(const aj_program *program, aj_leaves leaves, double *values) {
    double deposits = 0;
    aj_program_evaluate(program, leaves, values); /* for the leaves */
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        double x[3] = {0};
        for (size_t k = 0; k < node->count; k++)
            x[k] = values[aj_operands(program, node)[k]];
        if (node->count)
            values[i] = value_of(node->op, x, &deposits);
    }
    return deposits;
}

static void run_trip(machine *m, const aj_body *body) {
    const uint32_t *addresses = m->at;
    for (size_t f = 0; f < body->fetches.count; f++)
        m->at += body->fetches.items[f].each_trip;
    for (size_t i = 0, f = 0; i < body->instructions.count; i++) {
        const aj_body_instruction *instruction = &body->instructions.items[i];
        for (; f < body->fetches.count && body->fetches.items[f].reader == i; f++)
            if (body->fetches.items[f].each_trip)
                m->values[AJ_FETCHED][f] = m->spaces[body->fetches.items[f].space][*addresses++];
        double x[3] = {0};
        for (size_t k = 0; k < instruction->count; k++) {
            aj_use operand = body->operands.items[instruction->first + k];
            x[k] = m->values[operand.source][operand.index];
        }
        m->values[AJ_LOCAL][i] = value_of(instruction->op, x, &m->deposits);
        if (instruction->store == AJ_STORE_EACH_TRIP)
            m->work[*m->at++] = m->values[AJ_LOCAL][i];
    }
    for (size_t c = 0; c < body->carries.count; c++)
        m->values[AJ_CARRIED][c] = m->values[AJ_LOCAL][body->carries.items[c].instruction];
}

static void run_body(machine *m) {
    const aj_body *body = &m->rolled->bodies.items[*m->at++];
    uint32_t trips = *m->at++;
    for (size_t f = 0; f < body->fetches.count; f++) {
        uint32_t literal = body->literals.items[f];
        if (body->fetches.items[f].each_trip)
            continue;
        m->values[AJ_FETCHED][f] =
            m->spaces[body->fetches.items[f].space][literal == AJ_NONE ? *m->at : literal];
        m->at++;
    }
    for (size_t c = 0; c < body->carries.count; c++)
        m->values[AJ_CARRIED][c] = m->values[AJ_FETCHED][body->carries.items[c].initial];
    while (trips--)
        run_trip(m, body);
    for (size_t i = 0; i < body->instructions.count; i++)
        if (body->instructions.items[i].store == AJ_STORE_LAST_TRIP)
            m->work[*m->at++] = m->values[AJ_LOCAL][i];
}

static void assert_same_bits(const aj_rolled *rolled, size_t leaf_count) {
    const aj_program *program = rolled->program;
    aj_arena arena = {0};
    double *leaves = aj_arena_array(&arena, leaf_count + 1, double);
    double *flat = aj_arena_array(&arena, program->nodes.count, double);
    machine m = {0};
    m.work = aj_arena_array(&arena, rolled->slots, double);
    assert_that(leaves && flat && m.work);
    for (size_t i = 0; i <= leaf_count; i++)
        leaves[i] = 0.5 + 0.4 * sin((double)i);
    double deposits = run_flat(program, (aj_leaves){leaves, leaves + 1}, flat);
    m.rolled = rolled;
    m.spaces[AJ_WORK] = m.work;
    m.spaces[AJ_TABLE] = leaves;
    m.spaces[AJ_CONSTANTS] = program->constants.items;
    m.spaces[AJ_NORMALS] = m.spaces[AJ_UNIFORMS] = leaves + 1;
    for (m.at = rolled->schedule.items + 1;
         m.at < rolled->schedule.items + rolled->schedule.items[0];)
        run_body(&m);
    for (size_t r = 0; r < program->results.count; r++)
        assert_exactly(m.work[m.at[r]], flat[program->results.items[r]]);
    assert_exactly(m.deposits, deposits);
    aj_arena_free(&arena);
}

typedef struct sizes {
    size_t flat, code, slots;
} sizes;

/* Takes the tape. */
static sizes roll_and_check(aj_tape *tape, aj_mode mode) {
    bool wanted[16];
    memset(wanted, true, sizeof wanted);
    aj_plan plan;
    aj_rolled rolled;
    aj_error error;
    assert_succeeds(aj_plan_make(&(aj_plan_request){tape, wanted, .mode = mode}, &plan, &error),
                    error);
    assert_that(aj_roll(&plan.kernel.program, 0, &rolled));
    assert_same_bits(&rolled, aj_tape_draws(tape) + plan.table_size);
    sizes s = {.flat = plan.kernel.program.nodes.count, .slots = rolled.slots};
    for (size_t b = 0; b < rolled.bodies.count; b++)
        s.code += rolled.bodies.items[b].instructions.count;
    aj_rolled_free(&rolled);
    aj_plan_free(&plan);
    aj_tape_free(tape);
    return s;
}

TEST(random_tapes_keep_their_bits) {
    for (uint64_t seed = 0; seed < 400; seed++)
        roll_and_check(random_tape(1000 + seed), seed % 2 ? AJ_TANGENT : AJ_REVERSE);
}

/* With `triangular`, step n repeats its growth n times. */
static aj_tape *growth(size_t steps, bool triangular) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value spot = aj_input(tape, "spot", 1), vol = aj_input(tape, "vol", 0.01), total = spot;
    for (size_t n = 1; n <= steps; n++) {
        for (size_t i = 0; i < (triangular ? n : 1); i++)
            spot = aj_mul(spot, aj_exp(aj_mul(vol, aj_normal(tape))));
        total = aj_add(total, aj_sqrt(spot));
    }
    aj_output(tape, "total", total);
    return tape;
}

TEST(code_does_not_grow_with_the_steps) {
    for (aj_mode mode = AJ_REVERSE; mode <= AJ_TANGENT; mode++) {
        size_t code = roll_and_check(growth(100, false), mode).code;
        assert_in_range(code, 1, 150);
        assert_int_equal(roll_and_check(growth(1000, false), mode).code, code);
    }
}

TEST(inner_loops_share_a_body) {
    sizes small = roll_and_check(growth(40, true), AJ_REVERSE);
    sizes large = roll_and_check(growth(120, true), AJ_REVERSE);
    assert_true(large.flat > 8 * small.flat);
    assert_true(large.code < 2 * small.code);
}

TEST(tangents_need_no_storage) {
    assert_in_range(roll_and_check(growth(1000, false), AJ_TANGENT).slots, 1, 20);
}

TEST(code_that_will_not_roll_is_bounded) {
    sizes s = roll_and_check(tangled_tape(3, 50000), AJ_REVERSE);
    assert_true(s.flat > 50000);
    assert_in_range(s.code, 1, 2500);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_tapes_keep_their_bits),
        cmocka_unit_test(code_does_not_grow_with_the_steps),
        cmocka_unit_test(inner_loops_share_a_body),
        cmocka_unit_test(tangents_need_no_storage),
        cmocka_unit_test(code_that_will_not_roll_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
