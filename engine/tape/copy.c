/* Recording again a node of another program. */
#include "engine/tape/tape.h"

static aj_id record_renamed(aj_tape *tape, const aj_program *from, const aj_node *node,
                            const aj_id *names, aj_value *operands) {
    for (size_t k = 0; k < node->count; k++)
        operands[k] = (aj_value){tape, NAN, names[aj_operands(from, node)[k]]};
    aj_node copy = {.op = node->op, .count = node->count, .immediate = node->immediate};
    if (aj_has_native(node->op))
        copy.immediate = aj_tape_native(tape, &from->natives[node->immediate]);
    return aj_record_node(tape, copy, operands).node;
}

aj_id aj_record_like(aj_tape *tape, const aj_program *from, aj_id id, const aj_id *names) {
    const aj_node *node = &from->nodes.items[id];
    aj_value few[3];
    if (node->op == AJ_OP_CONST)
        return aj_constant(tape, from->constants.items[node->immediate]).node;
    if (node->count <= AJ_COUNT(few))
        return record_renamed(tape, from, node, names, few);
    aj_value *many = calloc(node->count, sizeof *many);
    aj_tape_allocated(tape, many != NULL);
    aj_id copy = many ? record_renamed(tape, from, node, names, many) : AJ_NONE;
    free(many);
    return copy;
}
