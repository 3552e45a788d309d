#include "tests/support/patterns.h"

#include "tests/support/testing.h"

#define AJ_EACH(OUTER, LEFT, RIGHT, FORM)                                                          \
    {AJ_PATTERN(OUTER, LEFT, RIGHT, FORM), #OUTER " " #LEFT " " #RIGHT " " #FORM},
static const struct {
    aj_pattern pattern;
    const char *name;
} patterns[] = {AJ_INSTRUCTIONS};

const char *pattern_of_column(size_t column) { return patterns[column / 2].name; }

static aj_id add(aj_program *program, aj_opcode op, const aj_id *operands) {
    aj_node node = {.op = op, .count = aj_primitives[op].operands};
    return aj_program_append(program, node, operands);
}

static aj_id add_pattern(aj_program *program, aj_pattern pattern, const aj_id *scalars,
                         const aj_id *rows) {
    if (aj_accesses_table(pattern.outer)) /* these need a table: see tests/support/look_ups.h */
        return rows[0];
    aj_id x[AJ_MOST_OPERANDS + 1] = {0};
    for (unsigned k = 0; k < aj_form_operands(pattern.form); k++)
        x[k] = aj_form_is_scalar(pattern.form, k) ? scalars[k] : rows[k];
    bool has_left = pattern.left != AJ_OP__;
    aj_id left = has_left ? add(program, pattern.left, x) : x[0];
    aj_id right =
        pattern.right != AJ_OP__ ? add(program, pattern.right, x + 1 + has_left) : x[1 + has_left];
    return add(program, pattern.outer, (aj_id[]){left, right, x[2]});
}

aj_program program_of_patterns(void) {
    aj_program program = {0};
    aj_id draw = aj_program_append(&program, (aj_node){.op = AJ_OP_UNIFORM}, NULL);
    aj_id scalars[AJ_MOST_OPERANDS], rows[AJ_MOST_OPERANDS];
    for (uint32_t k = 0; k < AJ_MOST_OPERANDS; k++) {
        scalars[k] = aj_program_append(&program, (aj_node){AJ_OP_INPUT, .immediate = k}, NULL);
        rows[k] = add(&program, AJ_OP_PICK, (aj_id[]){draw, scalars[k], draw});
    }
    aj_id one = aj_program_append_constant(&program, 1);
    aj_id low = aj_program_append_constant(&program, -1e100);
    aj_id high = aj_program_append_constant(&program, 1e100);
    for (size_t i = 0; i < AJ_COUNT(patterns); i++) {
        aj_id value = add_pattern(&program, patterns[i].pattern, scalars, rows);
        aj_id both[] = {value, add(&program, AJ_OP_DIV, (aj_id[]){one, value})};
        for (size_t k = 0; k < 2; k++) {
            aj_id floored = add(&program, AJ_OP_MAX, (aj_id[]){both[k], low});
            aj_id clamped = add(&program, AJ_OP_MIN, (aj_id[]){floored, high});
            assert_that(aj_push(&program.results, clamped));
        }
    }
    return program;
}
