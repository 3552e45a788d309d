/* Leaves only what backends run.
 *
 * A row becomes its place in the table, so `find` becomes `search` and `read` becomes `gather`. The
 * adjoint of a row becomes a range of bins: columns that paths add into, by `deposit`, rather than
 * compute. Backends keep each other column in a register of its own, which a leaf lacks, so a leaf
 * that is a result is copied. */
#ifndef AJ_CODEGEN_PASSES_LOWER_H
#define AJ_CODEGEN_PASSES_LOWER_H

#include "engine/tape/program.h"

/* `from` is a differentiated kernel. `columns` gets the column of each of its results: the results
 * of `to` come first, and then the bins. The caller frees it either way. */
bool aj_lower(const aj_program *from, aj_program *to, aj_ids *columns);

#endif
