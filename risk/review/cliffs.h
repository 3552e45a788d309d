/* Finding where a value rises all at once as the draws go round a circle.
 *
 * The tape is evaluated at a few angles. A node that makes most of its range between two of them is
 * followed by bisection, for as long as one half keeps most of the rise. A smooth node drops out at
 * once, a steep one at the width of its rise, and one that jumps never does. */
#ifndef AJ_RISK_REVIEW_CLIFFS_H
#define AJ_RISK_REVIEW_CLIFFS_H

#include "risk/review/circle.h"

typedef struct aj_cliff {
    aj_id node;   /* the first that rises there */
    double width; /* in standard deviations of the draws; 0 for a jump */
    aj_id output; /* which rises with it */
} aj_cliff;

typedef AJ_VECTOR(aj_cliff) aj_cliffs;

/* Adds those narrower than `widest` on `circles` circles, but for the jumps that the analysis of
 * conditions already knows. False without memory. */
bool aj_find_cliffs(const aj_tape *tape, const double *inputs, unsigned circles, double widest,
                    aj_cliffs *cliffs);

#endif
