#include "engine/tape/across.h"

#include <adjoin/across.h>

/* The fit whose coefficients the program has not all got yet, or AJ_NONE. */
static aj_id open_fit(const aj_program *program) {
    if (!program->nodes.count)
        return AJ_NONE;
    aj_id last = (aj_id)program->nodes.count - 1;
    const aj_node *node = &program->nodes.items[last];
    if (aj_is_fit(node->op))
        return last;
    if (node->op != AJ_OP_COEFFICIENT)
        return AJ_NONE;
    aj_id fit = aj_operands(program, node)[0];
    return last - fit < aj_basis_size(&program->nodes.items[fit]) ? fit : AJ_NONE;
}

bool aj_is_amid_fit(const aj_program *program) { return open_fit(program) != AJ_NONE; }

const char *aj_across_fault(const aj_program *program, aj_node node, const aj_id *operands) {
    if (node.op == AJ_OP_COEFFICIENT)
        return operands[0] == open_fit(program) ? NULL : "a coefficient does not follow its fit";
    if (aj_is_fit(node.op) && (node.count <= AJ_FIT_BASIS || aj_basis_size(&node) > AJ_MAX_BASIS))
        return "a fit must have from 1 function to the limit of 256";
    if (node.op == AJ_OP_QUANTILE && program->nodes.items[operands[1]].flags & AJ_PER_PATH)
        return "the probability of a quantile cannot depend on a draw";
    return NULL;
}

void aj_mark_across(const aj_program *program, aj_marks *marks) {
    for (size_t i = 0; i < program->nodes.count; i++)
        marks[i] = aj_has_trait(program->nodes.items[i].op, AJ_ACROSS);
    aj_spread_forwards(program, AJ_BY_VALUE, marks);
}
