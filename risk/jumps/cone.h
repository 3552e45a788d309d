/* Listing the nodes that some others depend on, in a time that follows their number alone. */
#ifndef AJ_RISK_JUMPS_CONE_H
#define AJ_RISK_JUMPS_CONE_H

#include "engine/tape/conditions.h"
#include "risk/jumps/survey.h"

/* Set the first field and zero the rest. `failed` sticks. */
typedef struct aj_cone {
    const aj_survey *survey;
    aj_ids nodes;
    bool *is_listed; /* by node */
    size_t work;     /* nodes listed, in all */
    bool failed;
} aj_cone;

/* Empties the list. */
void aj_cone_clear(aj_cone *cone);
/* Adds `root` and what it depends on, among the nodes that have one of `marks`. */
void aj_cone_add(aj_cone *cone, aj_id root, aj_dependence by, unsigned marks);
/* Into the order of the program. */
void aj_cone_sort(aj_cone *cone);
void aj_cone_free(aj_cone *cone);

#endif
