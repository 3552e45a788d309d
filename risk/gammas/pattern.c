#include "risk/gammas/pattern.h"

/* The marks that the partial derivative of node `id` by its kth operand can depend on. */
static aj_marks marks_of_partial(const aj_program *program, size_t id, size_t k,
                                 const aj_marks *moves) {
    const aj_node *node = &program->nodes.items[id];
    switch (node->op) {
    case AJ_OP_ADD:
    case AJ_OP_SUB:
    case AJ_OP_NEG:
    case AJ_OP_ROW: return 0;
    case AJ_OP_MUL: return moves[aj_operands(program, node)[1 - k]];
    case AJ_OP_DIV: return k == 0 ? moves[aj_operands(program, node)[1]] : moves[id];
    default: return moves[id];
    }
}

void aj_trace_meetings(const aj_reach *reach, const aj_marks *moves, aj_marks *meets) {
    const aj_program *program = reach->program;
    for (size_t n = reach->count; n--;) {
        aj_id id = reach->nodes[n];
        const aj_node *node = &program->nodes.items[id];
        for (size_t k = 0; k < node->count; k++)
            meets[aj_operands(program, node)[k]] |=
                meets[id] | marks_of_partial(program, id, k, moves);
    }
}
