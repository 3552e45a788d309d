/* Splits off the work that each path must do. The rest runs once on the host and reaches the kernel
 * as a table, so new inputs never need a new kernel. */
#ifndef AJ_CODEGEN_PASSES_HOIST_H
#define AJ_CODEGEN_PASSES_HOIST_H

#include "engine/tape/program.h"

/* A row of the table that the kernel searches. Room for its index follows it. */
typedef struct aj_searched_row {
    size_t start, length;
} aj_searched_row;

typedef struct aj_hoisted {
    aj_program kernel; /* its inputs are the table, and its results the outputs that vary by path */
    /* The node of the whole program behind each entry. Single numbers come first, and then each
     * row's entries side by side. */
    aj_ids table;
    size_t row_entries; /* how many of the latter there are, indexes aside */
    AJ_VECTOR(aj_searched_row) searched_rows;
    bool *wanted;   /* for each entry, whether it has a derivative by a wanted input */
    aj_ids columns; /* for each output, which result of the kernel it is, or AJ_NONE */
    bool is_bare;   /* nothing was hoisted, so the kernel takes every decision */
} aj_hoisted;

/* `wanted` is by input. With `no_hoist` the table holds just the inputs, the rows and the
 * solutions, and the kernel computes every output. */
bool aj_hoist(const aj_program *whole, const bool *wanted, bool no_hoist, aj_hoisted *hoisted);
void aj_hoisted_free(aj_hoisted *hoisted);

#endif
