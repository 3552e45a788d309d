/* Means and variances that do not depend on who computed which chunk.
 *
 * Chunks merge along a fixed binary tree over their numbers. A tally holds the complete subtrees so
 * far, merging two as soon as they are siblings, so chunks may arrive in any order and memory stays
 * logarithmic. */
#ifndef AJ_ENGINE_STATISTICS_TALLY_H
#define AJ_ENGINE_STATISTICS_TALLY_H

#include "base/memory.h"

#include <adjoin/run.h>

typedef struct aj_moment {
    double mean;
    double spread;          /* the sum of squared deviations from it, weighted by samples */
    double lowest, highest; /* of the batches' means; read only where there are several */
} aj_moment;

/* Chunks `index << level` up to `(index + 1) << level`. */
typedef struct aj_subtree {
    uint64_t index;
    unsigned level;
    uint64_t samples, batches;
    aj_moment *moments; /* one per figure, from malloc */
} aj_subtree;

/* Into the order of their first chunks. */
void aj_subtrees_sort(aj_subtree *subtrees, size_t count);

/* Room for each figure's mean in each subtree of one level, of which the last may be short. */
typedef struct aj_group_means {
    double *means; /* [figure][group], or NULL to keep none */
    size_t groups;
    unsigned level;
} aj_group_means;

/* Set the first two fields, and the third if you like, and zero the rest. */
typedef struct aj_tally {
    size_t figures;
    unsigned batch_level; /* a subtree of this level is one batch: no spread is taken within it */
    aj_group_means kept;
    AJ_VECTOR(aj_subtree) subtrees;
} aj_tally;

/* Takes over the subtree's moments, even when it returns false for lack of memory. */
bool aj_tally_add(aj_tally *tally, aj_subtree subtree);
/* Merges all that there is, which must be something, and leaves it as the only subtree. */
const aj_subtree *aj_tally_total(aj_tally *tally);
void aj_tally_free(aj_tally *tally);

/* `groups` is what the spread was taken across: the samples, or the batches. A mean that is not
 * finite becomes NaN. */
aj_estimate aj_estimate_from(aj_moment moment, uint64_t samples, uint64_t groups);
/* How much of the squared error is due to the batch that lies farthest from the mean. */
double aj_largest_share(aj_moment moment, double error, uint64_t batches);

#endif
