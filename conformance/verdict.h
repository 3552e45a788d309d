/* Judging one Greek by its ladder of bumps. */
#ifndef AJ_CONFORMANCE_VERDICT_H
#define AJ_CONFORMANCE_VERDICT_H

#include "conformance/jump.h"

/* Each bump is an eighth of the one before. They come in rounds, and one usually suffices. */
enum { AJ_BUMP_RATIO = 8, AJ_BUMPS_PER_ROUND = 5, AJ_MOST_BUMPS = 3 * AJ_BUMPS_PER_ROUND };

typedef struct aj_bump_ladder {
    aj_greek_check summary;
    aj_bump bumps[AJ_MOST_BUMPS];
    double rounding[AJ_MOST_BUMPS]; /* its part of each allowance */
    aj_estimate value;              /* of the output */
    bool is_random;                 /* whether a draw goes into the output */
    bool is_kinked;                 /* see aj_find_kinks */
    uint64_t paths;
    double threshold; /* see aj_significance */
} aj_bump_ladder;

/* The figures at the two ends of a bump. One end of a one-sided bump is the centre. */
typedef struct aj_bump_ends {
    double size, slope;
    double greek_below, greek_above;
    aj_estimate difference;
    double rounding;
} aj_bump_ends;

void aj_bump_ladder_add(aj_bump_ladder *ladder, const aj_bump_ends *ends);
/* Whether even the smallest bump so far is too large to tell anything. */
bool aj_bump_ladder_is_coarse(const aj_bump_ladder *ladder);
/* Completes the ladder's summary. */
void aj_bump_ladder_judge(aj_bump_ladder *ladder, aj_check *check, aj_jump_finder *finder);

/* The standard errors that noise alone exceeds once in ten million, from so many batches. */
double aj_significance(uint64_t batches);

#endif
