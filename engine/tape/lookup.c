#include "engine/tape/lookup.h"

enum { DEEPEST_CELL = 3 }; /* sums and products inside one another */

bool aj_can_enter_row(aj_value entry) { return !(aj_value_flags(entry) & AJ_PER_PATH); }

aj_value aj_record_row(aj_tape *tape, const aj_value *entries, size_t count) {
    if (count < 1 || count > AJ_MAX_OPERANDS)
        aj_tape_refuse(tape, AJ_INVALID, "a row must have from 1 to %d entries", AJ_MAX_OPERANDS);
    return aj_record_node(tape, (aj_node){.op = AJ_OP_ROW, .count = count}, entries);
}

aj_value aj_record_find(aj_value knots, aj_value x) {
    aj_node node = {.op = AJ_OP_FIND, .count = 2};
    return aj_record_node(knots.tape, node, (aj_value[]){knots, x});
}

aj_value aj_record_read(aj_value row, aj_value cell) {
    aj_node node = {.op = AJ_OP_READ, .count = 2};
    return aj_record_node(row.tape, node, (aj_value[]){row, cell});
}

/* A bound on the node, if it is sure to be a whole number from 0 up; else NaN. */
static double largest_cell(const aj_program *program, aj_id id, int depth) {
    const aj_node *node = &program->nodes.items[id];
    const aj_id *operands = program->operands.items + node->first;
    if (node->op == AJ_OP_FIND)
        return 2.0 * program->nodes.items[operands[0]].count;
    if (node->op == AJ_OP_CONST) {
        double number = program->constants.items[node->immediate];
        return number >= 0 && number <= AJ_MAX_OPERANDS && number == floor(number) ? number : NAN;
    }
    if (depth == DEEPEST_CELL || (node->op != AJ_OP_ADD && node->op != AJ_OP_MUL))
        return NAN;
    double a = largest_cell(program, operands[0], depth + 1);
    double b = largest_cell(program, operands[1], depth + 1);
    double bound = aj_primitive_value(node->op, a, b, b);
    return bound <= AJ_MAX_OPERANDS ? bound : NAN; /* so that fp32 computes it exactly too */
}

const char *aj_row_fault(const aj_program *program, aj_node node, const aj_id *operands) {
    for (size_t k = 0; k < node.count; k++) {
        if (!aj_operand_fits(program, node.op, k, operands[k]))
            return "a row stands where a number should, or a number where a row should";
        if (node.op == AJ_OP_ROW && program->nodes.items[operands[k]].flags & AJ_PER_PATH)
            return "a row cannot depend on a draw";
    }
    if (node.op == AJ_OP_READ &&
        !(largest_cell(program, operands[1], 0) < program->nodes.items[operands[0]].count))
        return "a read may lie outside its row";
    return NULL;
}
