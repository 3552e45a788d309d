/* Splits off the work that each path must do. The rest runs once on the host and reaches the kernel
 * as a table, so new inputs never need a new kernel. */
#ifndef AJ_CODEGEN_PASSES_HOIST_H
#define AJ_CODEGEN_PASSES_HOIST_H

#include "engine/tape/program.h"

typedef struct aj_hoisted {
    aj_program kernel; /* its inputs are the table, and its results the outputs that vary by path */
    aj_ids table;      /* the node of the whole program behind each entry */
    aj_ids columns;    /* for each output, which result of the kernel it is, or AJ_NONE */
} aj_hoisted;

/* With `no_hoist` the table holds just the inputs, and the kernel computes every output. */
bool aj_hoist(const aj_program *whole, bool no_hoist, aj_hoisted *hoisted);
void aj_hoisted_free(aj_hoisted *hoisted);

#endif
