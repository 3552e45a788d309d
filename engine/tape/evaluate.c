/* Running a flat program on one set of numbers. */
#include "engine/tape/program.h"

double aj_native_value(const aj_native *native, const double *arguments) {
    double results[AJ_MAX_NATIVE_VALUES];
    results[native->result] = NAN; /* in case the function leaves it out */
    native->function(arguments, native->arguments, results, native->data);
    return results[native->result];
}

static double call_value(const aj_program *program, const aj_node *node, const double *values) {
    double arguments[AJ_MAX_NATIVE_VALUES];
    for (size_t k = 0; k < node->count; k++)
        arguments[k] = values[aj_operands(program, node)[k]];
    return aj_native_value(&program->natives[node->immediate], arguments);
}

static inline double node_value(const aj_program *program, const aj_node *node, aj_leaves leaves,
                                const double *values) {
    switch (node->op) {
    case AJ_OP_CONST: return program->constants.items[node->immediate];
    case AJ_OP_INPUT: return leaves.inputs[node->immediate];
    case AJ_OP_NORMAL:
    case AJ_OP_UNIFORM: return leaves.draws[node->immediate];
    case AJ_OP_CALL: return call_value(program, node, values);
    default: break;
    }
    double a = values[aj_operand_or_last(program, node, 0)];
    double b = values[aj_operand_or_last(program, node, 1)];
    double c = values[aj_operand_or_last(program, node, 2)];
    return aj_primitive_value(node->op, a, b, c);
}

void aj_program_evaluate(const aj_program *program, aj_leaves leaves, double *values) {
    for (size_t i = 0; i < program->nodes.count; i++)
        values[i] = node_value(program, &program->nodes.items[i], leaves, values);
}

void aj_program_update(const aj_program *program, const aj_ids *nodes, aj_leaves leaves,
                       double *values) {
    for (size_t n = 0; n < nodes->count; n++) {
        aj_id i = nodes->items[n];
        values[i] = node_value(program, &program->nodes.items[i], leaves, values);
    }
}
