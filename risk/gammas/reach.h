/* The part of a tape that a few inputs bear on, found in a time that follows its size alone. In a
 * book that is a few trades and what they share, so tracing all the inputs in turn stays linear. */
#ifndef AJ_RISK_GAMMAS_REACH_H
#define AJ_RISK_GAMMAS_REACH_H

#include "engine/tape/conditions.h"

typedef struct aj_reach {
    const aj_program *program;
    aj_id *nodes; /* in order */
    size_t count;

    size_t *first_user; /* by node, and one more */
    aj_id *users;
    bool *is_listed;
} aj_reach;

/* Only a node with a mark in `is_read` counts as a user. False without memory. */
bool aj_reach_open(aj_reach *reach, const aj_program *program, const aj_marks *is_read,
                   aj_arena *arena);
/* Lists afresh the nodes that depend on `sources`, and all that those depend on. */
void aj_reach_from(aj_reach *reach, const aj_id *sources, size_t count);

#endif
