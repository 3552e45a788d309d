/* The part of a tape that one group of outputs needs, sorted by what moves along its arc.
 *
 * Only the draws that a shifting boundary has a slope in need move. The others, such as those of a
 * Poisson count whose mean is fixed, are made once, and their own jumps then never come up. */
#ifndef AJ_RISK_JUMPS_SLICE_H
#define AJ_RISK_JUMPS_SLICE_H

#include "risk/jumps/cone.h"
#include "risk/jumps/groups.h"

/* Set the first two fields, zero the rest, and cut it once for each group. */
typedef struct aj_slice {
    const aj_survey *survey;
    const aj_terms *terms;

    const aj_id *parts;
    size_t part_count;
    aj_ids fixed, moving; /* nodes on a path, in order */
    aj_ids draws;         /* those that move */
    aj_ids conditions;    /* of the hard selects, that have a slope in those draws */

    /* What the conditions are like, as functions of the moving draws. */
    bool is_nested; /* one depends on the outcome of another */
    bool is_kinked;
    bool has_pole;      /* one may change sign through infinity */
    bool rests_at_zero; /* one is 0, or nearly, on a whole region, as max(s, k) - k is */
    bool is_accrual;    /* the parts are sums of many jumps on many draws, of a low degree */

    aj_cone cone;
    aj_id *numbers;            /* by node: which of the conditions it is, or AJ_NONE */
    uint8_t *traits, *degrees; /* by node */
    double *values;            /* by node: at the centre of the draws, and the recorded inputs */
    double (*plateaus)[2];
    aj_arena arena;
} aj_slice;

/* False without memory. */
bool aj_slice_cut(aj_slice *slice, const aj_groups *groups, size_t group);
/* For a moving node: which of the conditions it is a hard select on, or AJ_NONE. */
aj_id aj_slice_condition(const aj_slice *slice, aj_id id);
void aj_slice_free(aj_slice *slice);

#endif
