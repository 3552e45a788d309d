/* Arithmetic on columns of training paths. A column is longer than the cache, so operations wait
 * in a queue, and are then done together on one block of paths at a time. */
#ifndef AJ_RISK_STAGES_COLUMNS_H
#define AJ_RISK_STAGES_COLUMNS_H

#include "engine/tape/primitive.h"

#include <stddef.h>

/* A column has room for a whole last block. */
enum { AJ_COLUMN_BLOCK = 128, AJ_COLUMN_QUEUE = 48 };

/* A value for each path, or with a `stride` of 0 one for them all. */
typedef struct aj_column {
    const double *values;
    size_t stride;
} aj_column;

typedef struct aj_column_step {
    aj_opcode op;
    aj_column x[3];
    double *y;
    double repeated[3][AJ_COLUMN_BLOCK]; /* for the operands with no stride */
} aj_column_step;

typedef struct aj_column_queue {
    size_t paths, count;
    aj_column_step steps[AJ_COLUMN_QUEUE];
} aj_column_queue;

/* Queues `y = op(x)`. False, and nothing is queued, unless the primitive is arithmetic. */
bool aj_columns_queue(aj_column_queue *queue, aj_opcode op, const aj_column x[3], double *y);
/* Does what is queued, so that its columns can be read. */
void aj_columns_flush(aj_column_queue *queue);

#endif
