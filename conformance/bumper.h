/* Bumping one input of one kernel, for a ladder of each output. One job runs the centre and a round
 * of bumps on the same draws. */
#ifndef AJ_CONFORMANCE_BUMPER_H
#define AJ_CONFORMANCE_BUMPER_H

#include "conformance/jump.h"
#include "conformance/ladder.h"

/* Starts zeroed. */
typedef struct aj_bumper {
    aj_check *check;
    const aj_ladder_kind *kind;
    const aj_result *centre; /* of the kernel to bump */
    aj_bump_ladder *ladders; /* by output, for the latest input */
    aj_jump_finder finder;   /* on that kernel's tape */

    size_t outputs, inputs;
    double *scenarios;
    aj_term *terms;
    size_t term_count;
    aj_estimate *contrasts;
    bool *is_kinked;
    aj_arena arena;
} aj_bumper;

/* The caller closes the bumper either way. */
bool aj_bumper_open(aj_bumper *bumper, aj_check *check, const aj_ladder_kind *kind,
                    const aj_result *centre, aj_error *error);
void aj_bumper_close(aj_bumper *bumper);

/* Fills the ladders. An input moves with its mirror, and the Greeks there are their sums. Unless
 * `matters` is NULL, only outputs that are true in it can ask for smaller bumps. An input that
 * cannot move, such as a correlation matrix's diagonal, leaves them empty. */
bool aj_bumper_run(aj_bumper *bumper, size_t input, const bool *matters, aj_error *error);

/* A round runs the centre, and both ends of each bump. */
static inline size_t aj_round_scenarios(const aj_ladder_kind *kind) {
    return 1 + 2 * kind->per_round;
}

/* How many batches a round takes its errors over. */
uint64_t aj_round_batches(uint64_t paths);

#endif
