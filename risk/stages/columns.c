#include "risk/stages/columns.h"

/* Each case is a loop of its own, which the compiler can vectorise. */
#define AJ_OVER_BLOCK(NAME, ...)                                                                   \
    case AJ_OP_##NAME:                                                                             \
        for (size_t i = 0; i < AJ_COLUMN_BLOCK; i++)                                               \
            y[i] = aj_primitive_value(AJ_OP_##NAME, a[i], b[i], c[i]);                             \
        break;

static bool is_arithmetic(aj_opcode op) {
    switch (op) {
        AJ_ARITHMETIC(AJ_CASE) return true;
    default: return false;
    }
}

static void compute_block(aj_opcode op, const double *restrict a, const double *restrict b,
                          const double *restrict c, double *restrict y) {
    switch (op) {
        AJ_ARITHMETIC(AJ_OVER_BLOCK)
    default: break;
    }
}

static const double *block_of(const aj_column_step *step, size_t k, size_t first) {
    return step->x[k].stride ? step->x[k].values + first : step->repeated[k];
}

void aj_columns_flush(aj_column_queue *queue) {
    for (size_t first = 0; queue->count && first < queue->paths; first += AJ_COLUMN_BLOCK)
        for (const aj_column_step *s = queue->steps; s < queue->steps + queue->count; s++)
            compute_block(s->op, block_of(s, 0, first), block_of(s, 1, first),
                          block_of(s, 2, first), s->y + first);
    queue->count = 0;
}

bool aj_columns_queue(aj_column_queue *queue, aj_opcode op, const aj_column x[3], double *y) {
    if (!is_arithmetic(op))
        return false;
    if (queue->count == AJ_COLUMN_QUEUE)
        aj_columns_flush(queue);
    aj_column_step *step = &queue->steps[queue->count++];
    step->op = op;
    step->y = y;
    for (size_t k = 0; k < 3; k++) {
        step->x[k] = x[k];
        for (size_t i = 0; !x[k].stride && i < AJ_COLUMN_BLOCK; i++)
            step->repeated[k][i] = *x[k].values;
    }
    return true;
}
