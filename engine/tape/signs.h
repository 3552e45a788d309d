/* Which signs each node can have. A root, a logarithm or a quotient is smooth only away from 0. */
#ifndef AJ_ENGINE_TAPE_SIGNS_H
#define AJ_ENGINE_TAPE_SIGNS_H

#include "engine/tape/tape.h"

enum aj_sign { AJ_BELOW_ZERO = 1, AJ_AT_ZERO = 2, AJ_ABOVE_ZERO = 4, AJ_ANY_SIGN = 7 };

/* A set of signs for each node, over all draws and over `count` sets of inputs, laid out as
 * [set][input]. It ignores underflow. From malloc, so perhaps NULL. */
uint8_t *aj_find_signs(const aj_tape *tape, const double *inputs, size_t count);

/* Whether the value keeps to one side of 0. */
static inline bool aj_avoids_zero(unsigned signs) {
    return signs == AJ_BELOW_ZERO || signs == AJ_ABOVE_ZERO;
}

/* Whether the way that a recorded value was made keeps it from being negative, so that no path has
 * to check that. It may be NaN. */
bool aj_is_never_negative(aj_value value);
/* For an op whose domain makes sure of that. */
void aj_promise_never_negative(aj_value value);

#endif
