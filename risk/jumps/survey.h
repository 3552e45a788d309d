/* Which selects of a tape jump, and which of those the jump pass can account for. */
#ifndef AJ_RISK_JUMPS_SURVEY_H
#define AJ_RISK_JUMPS_SURVEY_H

#include "engine/tape/tape.h"

enum aj_survey_mark {
    AJ_ON_PATH = 1,    /* a draw goes into it */
    AJ_HARD = 2,       /* a select that jumps, at a boundary that arcs can cross */
    AJ_SHIFTS = 4,     /* such a select whose boundary a wanted input moves */
    AJ_AFTER_JUMP = 8, /* one of the latter, or a node that it passes its jump on to */
    AJ_ACTIVE = 16     /* a pathwise Greek flows through it */
};

typedef struct aj_survey {
    const aj_tape *tape;
    aj_program program; /* the tape with equal nodes shared, so that each condition stands once */
    uint8_t *marks;     /* by node of that program */
    aj_ids accounted, missed; /* nodes of the tape */
    aj_ids inputs;            /* those wanted that move a boundary of the former */
} aj_survey;

/* The program is made only if some jump is accounted for. False without memory; the caller frees
 * the survey either way. */
bool aj_survey_make(const aj_tape *tape, const bool *wanted, aj_survey *survey);
void aj_survey_free(aj_survey *survey);

static inline bool aj_is_marked(const aj_survey *survey, aj_id id, unsigned marks) {
    return survey->marks[id] & marks;
}

#endif
