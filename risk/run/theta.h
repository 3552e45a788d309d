/* Theta, the Greek by a date input, is the slope as the date moves forward.
 *
 * A tie gives other Greeks the mean of two slopes. That will not do for a date: time runs one way,
 * and a new trade's expiry often sits exactly on a pillar. No rule for a primitive can break the
 * tie, since the way forward differs from one date input to another, and a look-up changes cell.
 * So where a decision that every path shares is about to change, that date's Greeks are taken a
 * moment later. Every other figure stays as it is. */
#ifndef AJ_RISK_RUN_THETA_H
#define AJ_RISK_RUN_THETA_H

#include "engine/tape/tape.h"

/* In days: a twelfth of a second. As a year fraction it is 26 times what the ops take for rounding
 * and snap onto a pillar. */
#define AJ_MOMENT 0x1p-20
/* For a decision that is taken in fp32, which holds a date to 2^-7 of a day at worst. */
#define AJ_MOMENT_IN_FP32 0x1p-7

/* The kinks that a date can be on. Starts zeroed. */
typedef struct aj_date_kinks {
    const aj_program *program;
    aj_ids dates;     /* the inputs that get Greeks, and that some decision reads */
    aj_ids decisions; /* the nodes that decide on them, and on no draw */
    aj_ids needed;    /* the nodes that those decide by, and all that goes into them */
} aj_date_kinks;

/* `wanted` is by input. False without memory. The caller frees them either way. */
bool aj_date_kinks_make(const aj_tape *tape, const bool *wanted, aj_date_kinks *kinks);
void aj_date_kinks_free(aj_date_kinks *kinks);

/* A date that is on a kink in one scenario. */
typedef struct aj_date_tie {
    size_t scenario, date;
    bool is_per_path; /* a decision that changes is between values that vary by path */
} aj_date_tie;

typedef AJ_VECTOR(aj_date_tie) aj_date_ties;

/* Adds those of a scenario with these `count` inputs. False without memory. */
bool aj_find_date_ties(const aj_date_kinks *kinks, size_t scenario, const double *inputs,
                       size_t count, aj_date_ties *ties);

#endif
