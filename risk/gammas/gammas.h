/* Gammas: the Greeks differentiated again by chosen inputs.
 *
 *     rows.c    which gammas can be other than 0, their method, and which are found together
 *     reach.c   the part of the tape that a few inputs bear on
 *     pattern.c which pairs of inputs can have a gamma
 *     nested.c  differentiating twice, where the tape is smooth
 *     bumped.c  bumping the Greeks elsewhere, on the same draws
 *     pilot.c   the size of each bump
 *     spans.c   how far an input must move for paths to cross an output's kinks
 *     slopes.c  running bumps */
#ifndef AJ_RISK_GAMMAS_GAMMAS_H
#define AJ_RISK_GAMMAS_GAMMAS_H

#include "risk/risk.h"

/* Consecutive rows with no output twice, so that one run can move all their inputs. That keeps a
 * book with an input for each trade linear. */
typedef struct aj_gamma_group {
    const aj_gamma_row *rows;
    size_t count;
} aj_gamma_group;

/* Fills in the risk's signs and rows. It stops early once a point has over `most` gammas. */
bool aj_list_gamma_rows(aj_risk *risk, size_t most, aj_error *error);
/* NULL where the output does not depend on the input. */
const aj_gamma_row *aj_find_gamma_row(const aj_risk *risk, size_t output, size_t by);
/* Fills in every gamma, as the share of the progress from `done` on. */
bool aj_run_gammas(aj_risk *risk, double done, aj_error *error);

/* These fill in the group's rows that need their method, at every point. */
bool aj_gammas_nested(aj_risk *risk, aj_gamma_group group, aj_error *error);
bool aj_gammas_bumped(aj_risk *risk, aj_gamma_group group, aj_error *error);

static inline aj_estimate *aj_gammas_at(const aj_risk *risk, size_t point,
                                        const aj_gamma_row *row) {
    return risk->gammas + point * risk->gammas_per_point + row->first;
}

/* The input of the row's nth Greek. */
static inline size_t aj_row_input(const aj_risk *risk, const aj_gamma_row *row, size_t n) {
    return risk->kernel->figures.greeks.items[row->first_greek + n].input;
}

#endif
