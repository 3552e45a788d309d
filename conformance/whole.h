/* Judging a Greek that has a jump term by its ladder of bumps. */
#ifndef AJ_CONFORMANCE_WHOLE_H
#define AJ_CONFORMANCE_WHOLE_H

#include "conformance/jump.h"
#include "conformance/ladder.h"

extern const aj_ladder_kind aj_whole_ladder;

/* Completes the summary of a ladder of that kind, whose Greek is finite. `pathwise` is the judged
 * ladder of its pathwise term, which may have no bumps. For the last argument see aj_held. */
void aj_judge_whole(aj_bump_ladder *ladder, const aj_bump_ladder *pathwise, aj_check *check,
                    aj_jump_finder *finder, bool takes_on_trust);

#endif
