/* The bytecode generator, the disassembler, and what the two interpreters share. */
#include "backends/cpu/frame.h"
#include "backends/cpu/isa.h"
#include "codegen/bytecode/bytecode.h"
#include "codegen/plan.h"
#include "tests/support/look_ups.h"
#include "tests/support/patterns.h"
#include "tests/support/testing.h"

static aj_id leaf(aj_program *program, aj_opcode op, uint32_t number) {
    return aj_program_append(program, (aj_node){.op = op, .immediate = number}, NULL);
}

static aj_id node(aj_program *program, aj_opcode op, aj_id a, aj_id b) {
    return aj_program_append(program, (aj_node){.op = op, .count = aj_primitives[op].operands},
                             (aj_id[]){a, b});
}

static void check_listing(aj_program *program, const char *wanted) {
    aj_bytecode bytecode;
    aj_text text = {0};
    assert_that(aj_bytecode_generate(program, 2, &bytecode));
    aj_bytecode_print(&bytecode, &text);
    assert_string_equal(text.data, wanted);
    aj_text_free(&text);
    free(bytecode.words.items);
    aj_program_free(program);
}

TEST(fuses_reuses_registers_and_fills_columns_in_place) {
    aj_program p = {0};
    aj_id vol = leaf(&p, AJ_OP_INPUT, 0), drift = aj_program_append_constant(&p, 0.25);
    aj_id z = leaf(&p, AJ_OP_NORMAL, 0), u = leaf(&p, AJ_OP_UNIFORM, 1);
    aj_id growth = node(&p, AJ_OP_EXP, node(&p, AJ_OP_ADD, drift, node(&p, AJ_OP_MUL, vol, z)), 0);
    aj_id twice_read = node(&p, AJ_OP_MUL, growth, u);
    aj_id first = node(&p, AJ_OP_ADD, twice_read, twice_read);
    aj_id second = node(&p, AJ_OP_SUB, vol, node(&p, AJ_OP_MUL, first, u));
    assert_that(aj_push(&p.results, first) && aj_push(&p.results, second) &&
                aj_push(&p.results, first));
    check_listing(&p, "# draws 2, table 1, columns 3, registers 1, bytes 112\n"
                      "r0 = add(mul(draw0, table0), 0.25)\n"
                      "r0 = exp(r0)\n"
                      "r0 = mul(r0, draw1)\n"
                      "column0 = add(r0, r0)\n"
                      "r0 = mul(column0, draw1)\n"
                      "column1 = sub(table0, r0)\n"
                      "column2 = copy(column0)\n"
                      "return\n");
}

/* Returns how many registers the program takes. */
static size_t mark_instructions(const aj_program *program, size_t draws, bool *seen) {
#define AJ_EACH(OUTER, LEFT, RIGHT, FORM) aj_form_operands(AJ_FORM_##FORM),
    const unsigned operands[] = {AJ_INSTRUCTIONS};
    aj_bytecode bytecode;
    assert_that(aj_bytecode_generate(program, draws, &bytecode));
    for (const uint32_t *at = bytecode.words.items; *at < AJ_DO_CALL; at += 2 + operands[*at])
        seen[*at] = true;
    free(bytecode.words.items);
    return bytecode.layout.registers;
}

static void mark_look_up_instructions(bool *seen) {
    bool wanted[MOST_LOOK_UP_INPUTS];
    memset(wanted, true, sizeof wanted);
    aj_tape *tape = tape_of_look_ups(STANDARD_OPS);
    aj_plan_request request = {tape, wanted, .no_hoist = true, .mode = AJ_REVERSE};
    aj_plan plan;
    aj_error error;
    assert_succeeds(aj_plan_make(&request, &plan, &error), error);
    mark_instructions(&plan.kernel.program, aj_tape_draws(tape), seen);
    aj_plan_free(&plan);
    aj_tape_free(tape);
}

/* So the suites over all backends, which run these two programs, run each handler of the VM. The
 * collects are run by backends.wide. */
TEST(every_instruction_can_be_generated) {
    bool seen[AJ_DO_CALL] = {0};
    aj_program program = program_of_patterns();
    size_t registers = mark_instructions(&program, 1, seen);
    mark_look_up_instructions(seen);
    for (size_t i = 0; i < AJ_COUNT(seen); i++)
        if (!seen[i] && i != AJ_INSTRUCTION(COLLECT, _, _, SR) &&
            i != AJ_INSTRUCTION(COLLECT, _, _, SS))
            fail_here("%s was never chosen", pattern_of_column(2 * i));
    assert_in_range(registers, 1, AJ_MOST_OPERANDS + 2);
    aj_program_free(&program);
}

TEST(a_long_reverse_sweep_prefetches_what_it_reads_next) {
    enum { KEPT = 6000 };
    aj_program p = {0};
    aj_id last = leaf(&p, AJ_OP_NORMAL, 0);
    for (int i = 0; i < KEPT; i++)
        last = node(&p, AJ_OP_EXP, last, 0);
    for (aj_id kept = KEPT - 1; kept > 0; kept--)
        last = node(&p, AJ_OP_MAX, kept, last);
    assert_that(aj_push(&p.results, last));
    aj_bytecode bytecode;
    aj_text text = {0};
    assert_that(aj_bytecode_generate(&p, 1, &bytecode));
    aj_bytecode_print(&bytecode, &text);
    assert_mentions(text.data, "max(r100, r5999)\nprefetch r88\n");
    assert_mentions(text.data, "max(r5900, r5999)\nr5999 = "); /* which is still in cache */
    aj_text_free(&text);
    free(bytecode.words.items);
    aj_program_free(&p);
}

TEST(width_follows_the_working_set) {
    for (size_t at = 0; aj_isa_at(at); at++) {
        aj_block_code small = {.isa = aj_isa_at(at)}, large = small, huge = small;
        aj_frame_plan(&small, &(aj_layout){.draws = 10, .registers = 10});
        aj_frame_plan(&large, &(aj_layout){.draws = 10, .registers = 20000});
        aj_frame_plan(&huge, &(aj_layout){.draws = 10, .registers = 20000000});
        assert_int_equal(small.width, 128);
        assert_int_equal(large.width, 16 * large.isa->lanes);
        assert_int_equal(huge.width, 8);
    }
}

enum { WIDTH = 64, ROWS = 1000 };

/* Sweeps the argument that `at` gives for a fraction from 0 to 1. */
static void check_elementary(aj_instruction instruction, double (*exact)(double),
                             double (*at)(double)) {
    _Alignas(64) double x[WIDTH], row[WIDTH], narrow[8];
    const aj_isa *isa;
    for (size_t set = 0; (isa = aj_isa_at(set)); set++)
        for (size_t r = 0; r < ROWS; r++) {
            for (size_t i = 0; i < WIDTH; i++)
                row[i] = x[i] = at((double)(r * WIDTH + i) / (ROWS * WIDTH));
            memcpy(narrow, x, sizeof narrow);
            narrow[7] = NAN; /* which must not change its neighbours' bits */
            const uint32_t words[] = {instruction, 0, 0, AJ_DO_RETURN};
            isa->execute(&(aj_frame){row, .width = WIDTH}, words, NULL);
            isa->execute(&(aj_frame){narrow, .width = 8}, words, NULL);
            for (size_t i = 0; i < WIDTH; i++)
                assert_close(row[i], exact(x[i]), 0x1p-52, 0x1p-1074);
            assert_memory_equal(narrow, row, 7 * sizeof *row);
        }
}

static double every_exponent(double fraction) { return -750 + 1465 * fraction; }
static double every_magnitude(double fraction) { return exp(every_exponent(fraction)); }
static double around_one(double fraction) { return 1 + pow(2 * fraction - 1, 5); }

TEST(exp_and_log_are_accurate_from_underflow_to_overflow) {
    check_elementary(AJ_INSTRUCTION(EXP, _, _, R), exp, every_exponent);
    check_elementary(AJ_INSTRUCTION(LOG, _, _, R), log, every_magnitude);
    check_elementary(AJ_INSTRUCTION(LOG, _, _, R), log, around_one);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fuses_reuses_registers_and_fills_columns_in_place),
        cmocka_unit_test(every_instruction_can_be_generated),
        cmocka_unit_test(a_long_reverse_sweep_prefetches_what_it_reads_next),
        cmocka_unit_test(width_follows_the_working_set),
        cmocka_unit_test(exp_and_log_are_accurate_from_underflow_to_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
