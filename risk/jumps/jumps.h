/* The jump pass: the term that a pathwise Greek misses where a payoff jumps.
 *
 * That term is E[J delta(g) dg/dinput] for each condition g > 0, where J is the output's jump. The
 * pass records a second tape whose ordinary Greeks estimate it, so every backend runs it and the
 * first tape does not change. A path of the second tape is an arc through the space of the draws.
 *
 *     survey.c   which selects jump, and which of those the pass can account for
 *     groups.c   which outputs share an arc
 *     slice.c    the part of the tape that moves along a group's arc
 *     bracket.c  narrowing an arc down to one crossing, at random
 *     crossing.c the jump there, and how fast the inputs move it
 *
 * docs/jumps.md derives the method. */
#ifndef AJ_RISK_JUMPS_JUMPS_H
#define AJ_RISK_JUMPS_JUMPS_H

#include "engine/tape/tape.h"

/* An arc that meets a jump where its condition is flat loses that term. It cancels this many
 * meetings, so that a count below 0 says that over 1% of them were lost. */
enum { AJ_MEETINGS_PER_LOSS = 100 };

/* Starts zeroed, as it stays for a tape with no jump to account for. */
typedef struct aj_jumps {
    /* It has the first tape's inputs, and an output for each that jumps. That output's Greeks are
     * the missing terms, and its value is how many of its jumps the arc met, less those losses. */
    aj_tape *tape;
    aj_ids outputs;       /* of the first tape, for each of those, in order */
    aj_ids inputs;        /* those wanted that move a boundary */
    double arcs_per_path; /* as many as cost about twice what the paths do */
    aj_ids missed;        /* the first tape's jumps that Greeks will still miss */
    const char *why;      /* what to tell of those */
} aj_jumps;

/* `wanted` says which inputs get Greeks. Unless `accounts`, every jump is missed. False without
 * memory; the caller frees the result either way. */
bool aj_jumps_find(const aj_tape *tape, const bool *wanted, bool accounts, aj_jumps *jumps);
void aj_jumps_free(aj_jumps *jumps);

#endif
