#include "risk/stages/window.h"

#include <math.h>

static double width_of(const aj_neighbours *n, ptrdiff_t reach) {
    return n->at[reach] - n->at[-reach];
}

/* How many paths share the value of that rank. */
static uint64_t ties_at(const aj_neighbours *n, ptrdiff_t rank) {
    if (n->at[rank] == n->at[-n->reach])
        return n->at_lowest;
    if (n->at[rank] == n->at[n->reach])
        return n->at_highest;
    ptrdiff_t first = rank, last = rank;
    while (n->at[first - 1] == n->at[rank])
        first--;
    while (n->at[last + 1] == n->at[rank])
        last++;
    return (uint64_t)(last - first + 1);
}

/* A few ties are no atom: rounding makes them, and so does picking among a user's draws. */
static bool has_atom(const aj_neighbours *n, ptrdiff_t reach) {
    for (ptrdiff_t rank = -reach; rank <= reach; rank++) {
        bool is_new = rank == -reach || n->at[rank] != n->at[rank - 1];
        if (is_new && ties_at(n, rank) > 3 + (uint64_t)reach / 8)
            return true;
    }
    return false;
}

/* Under an even density the spacings are exponential, and none is 25 times the others' mean. */
static bool has_gap(const aj_neighbours *n, ptrdiff_t reach) {
    double widest = 0;
    for (ptrdiff_t rank = -reach; rank < reach; rank++)
        widest = fmax(widest, n->at[rank + 1] - n->at[rank]);
    return widest * (double)(2 * reach - 1) > 25 * (width_of(n, reach) - widest);
}

bool aj_has_break(const aj_neighbours *n, ptrdiff_t reach) {
    return width_of(n, reach) > 0 && (has_atom(n, reach) || has_gap(n, reach));
}

/* Whether the density of the outer half differs from the inner half's, by 3.5 standard errors. */
static bool is_bent(const aj_neighbours *n, ptrdiff_t reach) {
    ptrdiff_t half = reach / 2;
    if (half < 8 || width_of(n, reach) == 0)
        return false;
    double inner = width_of(n, half) / (double)half;
    double outer = (width_of(n, reach) - width_of(n, half)) / (double)(reach - half);
    return fabs(log(outer / inner)) > 3.5 / sqrt((double)half);
}

ptrdiff_t aj_even_reach(const aj_neighbours *n) {
    ptrdiff_t reach = n->reach;
    while (aj_has_break(n, reach) || is_bent(n, reach))
        reach /= 2;
    return reach;
}
