/* Leaves only what backends run.
 *
 * A row becomes its place in the table, so `find` becomes `search` and `read` becomes `gather`. The
 * adjoint of a row becomes a range of bins: columns that paths add into, by `deposit`, rather than
 * compute. Backends keep each other column in a register of its own, which a leaf lacks, so a leaf
 * that is a result is copied.
 *
 * A block's columns wait for its end, and thousands of them would leave the cache. So a kernel with
 * that many derivatives gives each a bin too, and adds to it by `collect` as soon as it is
 * computed.
 */
#ifndef AJ_CODEGEN_PASSES_LOWER_H
#define AJ_CODEGEN_PASSES_LOWER_H

#include "codegen/passes/differentiate.h"

/* `columns` gets the column of each of the kernel's results: the results of `to` come first, and
 * then the bins. The caller frees it either way. Past `most_columns` derivatives, unless that is 0,
 * they are collected, and the kernel's count of bins grows. */
bool aj_lower(aj_derivatives *kernel, size_t most_columns, aj_program *to, aj_ids *columns);

#endif
