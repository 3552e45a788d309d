#include "engine/tape/magnitude.h"

static double inherited(const aj_program *program, const aj_node *node, double result,
                        const double *values, const double *magnitudes) {
    if (!node->count || node->op == AJ_OP_CALL)
        return 0;
    const aj_id *operands = aj_operands(program, node);
    aj_id a = operands[0], b = operands[node->count > 1];
    switch (node->op) {
    case AJ_OP_ADD:
    case AJ_OP_SUB: return fmax(magnitudes[a], magnitudes[b]);
    case AJ_OP_CHAIN:
    case AJ_OP_MUL: return fmax(magnitudes[a] * fabs(values[b]), fabs(values[a]) * magnitudes[b]);
    case AJ_OP_DIV: return fmax(magnitudes[a], fabs(result) * magnitudes[b]) / fabs(values[b]);
    case AJ_OP_EXP: return result * magnitudes[a];
    case AJ_OP_LOG: return magnitudes[a] / values[a];
    case AJ_OP_ATAN: return magnitudes[a] / (1 + values[a] * values[a]);
    case AJ_OP_SQRT: return magnitudes[a] / (2 * result);
    case AJ_OP_MAX:
    case AJ_OP_MIN: return magnitudes[result == values[a] ? a : b];
    case AJ_OP_PICK:
    case AJ_OP_SELECT: return magnitudes[operands[values[a] > 0 ? 1 : 2]];
    case AJ_OP_SHARE:
    case AJ_OP_SOLUTION:
    case AJ_OP_FIND:
    case AJ_OP_COEFFICIENT: return 0;
    case AJ_OP_READ:
        return magnitudes[aj_operands(program, &program->nodes.items[a])[(size_t)values[b]]];
    default: return magnitudes[a];
    }
}

void aj_find_magnitudes(const aj_program *program, const double *values, double *magnitudes) {
    for (size_t i = 0; i < program->nodes.count; i++) {
        double from = inherited(program, &program->nodes.items[i], values[i], values, magnitudes);
        magnitudes[i] = fmax(isfinite(from) ? from : 0, isfinite(values[i]) ? fabs(values[i]) : 0);
    }
}
