/* A payoff with its hard conditions held: on each path, each keeps the outcome that it has at the
 * check's inputs, however they are bumped.
 *
 * There that payoff has the same value, its Greeks are the pathwise terms, and none of the jumps
 * that arcs account for is left. So bumps judge those terms free of the jumps' noise.
 *
 * Which paths are near a quantile is such a condition too. A small bump moves the quantile by one
 * path's slope, and its Greek is the mean slope of them all, so the held payoff takes that mean. */
#ifndef AJ_CONFORMANCE_HELD_H
#define AJ_CONFORMANCE_HELD_H

#include "conformance/conformance.h"
#include "engine/tape/conditions.h"

/* Starts zeroed. */
typedef struct aj_held {
    aj_kernel *kernel;   /* on the runner's backend */
    aj_ids nodes;        /* of the check's tape: the selects, fits and quantiles that are held */
    bool takes_on_trust; /* whether a rule, a `piecewise` or a native op goes into one */
    aj_marks *marks;     /* room for one to a node of that tape */
} aj_held;

bool aj_has_conditions_to_hold(const aj_check *check);
/* The caller closes it either way. */
bool aj_held_open(aj_held *held, const aj_check *check, aj_error *error);
void aj_held_close(aj_held *held);

/* Sets, for each output, whether it reads a held condition that `input` moves. */
void aj_find_jump_terms(aj_held *held, const aj_check *check, size_t input, bool *has_term);

#endif
