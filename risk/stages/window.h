/* How many paths on each side of a quantile its Greek may be averaged over.
 *
 * That mean is the Greek of the mean quantile across the window. So the two are close only while
 * the paths lie evenly there. A break, which is an atom or a gap, spoils it altogether. */
#ifndef AJ_RISK_STAGES_WINDOW_H
#define AJ_RISK_STAGES_WINDOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The sorted values from `reach` ranks below a quantile to as many above. */
typedef struct aj_neighbours {
    const double *at; /* the quantile, in the middle of them */
    ptrdiff_t reach;
    uint64_t at_lowest, at_highest; /* how many of all the paths have those two values */
} aj_neighbours;

/* Within that reach, which is at most the neighbours' own. One atom that fills it is no break. */
bool aj_has_break(const aj_neighbours *n, ptrdiff_t reach);
/* The neighbours' reach, halved until the paths within it lie evenly. */
ptrdiff_t aj_even_reach(const aj_neighbours *n);

#endif
