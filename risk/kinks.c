/* Differentiating twice is exact only where the first derivative is continuous along a path: on a
 * plain call it gives a gamma of 0. It stops being so at a branch whose condition depends on both a
 * draw and the input, whether in a value or in a rule, unless its op has declared itself smooth. */
#include "engine/tape/tape.h"
#include "risk/bumping.h"

enum { MOVES = 1, KINKED = 2 };

static size_t deciding_operands(const aj_program *program, const aj_node *node) {
    if (node->flags & AJ_SMOOTH)
        return 0;
    if (node->op == AJ_OP_CALL)
        return node->flags & AJ_IN_RULE ? node->count : 0; /* it may hide a branch */
    return aj_is_magnitude(program, node) ? 1 : aj_deciding_operands(node->op);
}

static uint8_t mark_of(const aj_program *program, const aj_node *node, const uint8_t *marks) {
    uint8_t mark = 0;
    bool is_random = false, moves = false;
    for (size_t k = 0; k < node->count; k++) {
        aj_id operand = aj_operands(program, node)[k];
        mark |= marks[operand];
        if (k < deciding_operands(program, node)) {
            is_random |= (program->nodes.items[operand].flags & AJ_RANDOM) != 0;
            moves |= marks[operand] & MOVES;
        }
    }
    return is_random && moves ? mark | KINKED : mark;
}

bool aj_find_kinks(const aj_tape *tape, size_t input, bool *is_kinked, aj_error *error) {
    const aj_program *program = &tape->program;
    uint8_t *marks = calloc(program->nodes.count, 1);
    if (!marks)
        return aj_fail_memory(error);
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        bool is_input = node->op == AJ_OP_INPUT && node->immediate == input;
        marks[i] = is_input ? MOVES : mark_of(program, node, marks);
    }
    for (size_t o = 0; o < program->results.count; o++)
        is_kinked[o] = marks[program->results.items[o]] & KINKED;
    free(marks);
    return true;
}
