/* Conditions on recorded values: comparing, joining, and choosing by the result.
 *
 *     aj_predicate inside = aj_and(aj_greater(s, low), aj_at_most(s, high));
 *     aj_value paid = aj_where(inside, coupon, 0);
 *
 * All of it becomes aj_select. A comparison records one difference, which every select on it
 * shares, and a join records a flag that is 0 or 1. */
#ifndef ADJOIN_PREDICATES_H
#define ADJOIN_PREDICATES_H

#include <adjoin/record.h>

/* It holds where `margin > 0` or, if negated, where not. Only the calls below should make one. */
typedef struct aj_predicate {
    aj_value margin;
    bool is_negated;
    bool is_flag; /* the margin is 0 or 1 */
    bool is_continuous;
} aj_predicate;

/* One that is known while recording. */
AJ_API aj_predicate aj_truth(bool holds);

AJ_API aj_predicate aj_greater(aj_value a, aj_value b);
AJ_API aj_predicate aj_less(aj_value a, aj_value b);
AJ_API aj_predicate aj_at_least(aj_value a, aj_value b);
AJ_API aj_predicate aj_at_most(aj_value a, aj_value b);
/* For counts and flags. It fails the tape if either value has a slope. */
AJ_API aj_predicate aj_equal(aj_value a, aj_value b);
/* Whether the value has a slope in some input or draw. A sum of flags has none. */
AJ_API bool aj_has_slope(aj_value value);

AJ_API aj_predicate aj_not(aj_predicate p);
/* A NaN in `p` passes on, and one in `q` only where `p` leaves the answer open. */
AJ_API aj_predicate aj_and(aj_predicate p, aj_predicate q);
AJ_API aj_predicate aj_or(aj_predicate p, aj_predicate q);
/* The comparison, with the promise of aj_piecewise: what is chosen by it, or by a join that it is
 * part of, does not jump at its boundary. Apply it to each comparison before joining them. */
AJ_API aj_predicate aj_continuous(aj_predicate comparison);

/* `a` where the predicate holds, else `b`. */
AJ_API aj_value aj_where(aj_predicate p, aj_value a, aj_value b);
/* 1 where it holds, else 0. */
AJ_API aj_value aj_indicator(aj_predicate p);
/* A value that is positive just where it holds, for aj_require and aj_call_require. */
AJ_API aj_value aj_margin(aj_predicate p);

/* Requirements recorded from now on, those of ops included, hold only where `guard` does. It starts
 * as aj_truth(true). To record one side of a branch, set the aj_and of the old guard and the
 * branch's condition, and put the old one back afterwards.
 *
 * Under a guard that depends on a draw, so does each requirement: a result warns of the paths that
 * break it, and a standard op gives NaN outside its domain, so select its result by the same
 * condition. An op that its known arguments fail is refused under any guard. */
AJ_API void aj_tape_set_guard(aj_tape *tape, aj_predicate guard);
AJ_API aj_predicate aj_tape_guard(const aj_tape *tape);

#define aj_greater(a, b) aj_greater(AJ_VALUE(a), AJ_VALUE(b))
#define aj_less(a, b) aj_less(AJ_VALUE(a), AJ_VALUE(b))
#define aj_at_least(a, b) aj_at_least(AJ_VALUE(a), AJ_VALUE(b))
#define aj_at_most(a, b) aj_at_most(AJ_VALUE(a), AJ_VALUE(b))
#define aj_equal(a, b) aj_equal(AJ_VALUE(a), AJ_VALUE(b))
#define aj_where(p, a, b) aj_where(p, AJ_VALUE(a), AJ_VALUE(b))

#endif
