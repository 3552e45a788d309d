#include "engine/tape/verify.h"

/* Each of these gives what is wrong with a node, or NULL. */

static const char *shape_fault(const aj_program *program, aj_id id) {
    const aj_node *node = &program->nodes.items[id];
    if (node->op >= AJ_OPCODE_COUNT)
        return "has an unknown opcode";
    if (!aj_has_trait(node->op, AJ_VARIADIC) && node->count != aj_primitives[node->op].operands)
        return "has the wrong number of operands";
    if ((size_t)node->first + node->count > program->operands.count)
        return "has operands past the end of the program";
    if (node->op == AJ_OP_CONST && node->immediate >= program->constants.count)
        return "names a constant that is not there";
    for (size_t k = 0; k < node->count; k++) {
        aj_id operand = aj_operands(program, node)[k];
        if (operand >= id)
            return "reads a node that does not come before it";
        if (!aj_operand_fits(program, node->op, k, operand))
            return "has a row where it takes a number, or a number where it takes a row";
    }
    return NULL;
}

static const char *stage_fault(aj_opcode op, unsigned guarantees, bool is_live) {
    if (guarantees & AJ_ALL_LIVE && !is_live)
        return "is dead";
    if (guarantees & AJ_NO_RULES && (op == AJ_OP_ATTACH || aj_has_message(op)))
        return "is a rule or a requirement";
    if (guarantees & AJ_RUNNABLE && aj_has_trait(op, AJ_NO_KERNEL))
        return "is not one that a backend runs";
    return NULL;
}

static const char *result_fault(const aj_program *program, aj_id id, unsigned guarantees) {
    if (id >= program->nodes.count)
        return "is a result, but not in the program";
    aj_opcode op = program->nodes.items[id].op;
    if (aj_has_trait(op, AJ_GIVES_ROW))
        return "is a result, but a row";
    return guarantees & AJ_RUNNABLE && aj_is_leaf(op) ? "is a result, but a leaf" : NULL;
}

static bool holds(const char *fault, aj_id id, const char *stage, aj_error *error) {
    return !fault ||
           aj_fail(error, AJ_UNAVAILABLE,
                   "the compiler is at fault: after its stage '%s', node v%u %s", stage, id, fault);
}

bool aj_verify(const aj_program *program, unsigned guarantees, const char *stage, aj_error *error) {
    bool ok = true;
    for (aj_id i = 0; ok && i < program->nodes.count; i++)
        ok = holds(shape_fault(program, i), i, stage, error);
    for (size_t r = 0; ok && r < program->results.count; r++) {
        aj_id id = program->results.items[r];
        ok = holds(result_fault(program, id, guarantees), id, stage, error);
    }
    bool *live = ok ? aj_program_live_nodes(program) : NULL;
    ok = ok && (live || aj_fail_memory(error));
    for (aj_id i = 0; ok && i < program->nodes.count; i++)
        ok = holds(stage_fault(program->nodes.items[i].op, guarantees, live[i]), i, stage, error);
    free(live);
    return ok;
}

bool aj_is_verifying(void) {
#ifdef AJ_DEBUG
    return true;
#else
    const char *setting = getenv("ADJOIN_VERIFY");
    return setting && *setting;
#endif
}
