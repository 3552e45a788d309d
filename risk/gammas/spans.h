/* How far an input must move for paths to cross an output's kinks.
 *
 * A kink's span is the move that shifts its condition by one standard deviation, so a bump of a
 * tenth of it takes some 8% of the paths across. It need bear no relation to the input's own size:
 * a call's span in a rate of 0.0001 is about its vol. */
#ifndef AJ_RISK_GAMMAS_SPANS_H
#define AJ_RISK_GAMMAS_SPANS_H

#include "risk/gammas/gammas.h"

/* Over one output's kinks. With none that the input moves, it is {INFINITY, 0, INFINITY}. */
typedef struct aj_spans {
    double shortest, longest;
    /* For the paths that are on a kink. Time spreads paths out, but hardly moves those at the
     * money. */
    double shortest_at_kink;
} aj_spans;

/* Measures them for each row on a few paths. False without memory. */
bool aj_measure_spans(const aj_risk *risk, aj_gamma_group group, size_t point, aj_spans *spans);

#endif
