/* The index that follows a searched row in the table, so that a path need not search all of it.
 *
 * The span of the knots is cut into even buckets. For each, the index has the first knot of a
 * window that a search for any x in the bucket can keep to. All windows have one width, which is 1
 * on a grid that is anywhere near even.
 *
 *     knots..., buckets per unit of x, width, the number of each window's first knot..., those
 *     knots again... */
#ifndef AJ_CODEGEN_KNOT_INDEX_H
#define AJ_CODEGEN_KNOT_INDEX_H

#include <stddef.h>

/* The look-up preludes have this number too. */
enum { AJ_BUCKETS_PER_KNOT = 4 };

static inline size_t aj_knot_index_size(size_t knots) {
    return 2 + 2 * knots * AJ_BUCKETS_PER_KNOT;
}

/* Writes the index after the knots. Even if they are out of order, no window leaves the row. */
void aj_index_knots(double *knots, size_t count);

#endif
