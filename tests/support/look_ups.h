/* One payoff that uses look-up in every way, and the same payoff without it. */
#ifndef AJ_TESTS_LOOK_UPS_H
#define AJ_TESTS_LOOK_UPS_H

#include "tests/support/testing.h"

/* WRITTEN_OUT spells each op as a sum over segments, in primitives alone. */
typedef enum spelling { STANDARD_OPS, WRITTEN_OUT } spelling;

enum { MOST_LOOK_UP_INPUTS = 64 };

/* Input 0 is the number "x", which lies on the knot "knots[2]". Knots are exact in fp32. */
aj_tape *tape_of_look_ups(spelling how);

#endif
