/* Judging a pathwise Greek by its ladder of bumps. */
#ifndef AJ_CONFORMANCE_VERDICT_H
#define AJ_CONFORMANCE_VERDICT_H

#include "conformance/jump.h"
#include "conformance/ladder.h"

extern const aj_ladder_kind aj_pathwise_ladder;

/* Completes the summary of a ladder of that kind, whose Greek is finite. */
void aj_judge_pathwise(aj_bump_ladder *ladder, aj_check *check, aj_jump_finder *finder);

#endif
