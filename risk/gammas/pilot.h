/* Choosing each output's bump.
 *
 * No one bump suits all outputs. Within a small one few paths cross a kink, or none, and the gamma
 * is then wrong with a tight error. A large one flattens the gamma of an option that expires
 * tomorrow. So short runs start from the output's longest span, and divide by four until the bias,
 * measured against the bump before, is lost in the noise. */
#ifndef AJ_RISK_GAMMAS_PILOT_H
#define AJ_RISK_GAMMAS_PILOT_H

#include "risk/gammas/slopes.h"

enum { AJ_PILOT_LEVELS = 48 };

/* For the full run. Rows of one level have the same sides, and the same size for each input. */
typedef struct aj_bump_choice {
    double size; /* 0 for a row that is not bumped, or whose input cannot move */
    aj_sides sides;
    int level;
    bool is_unreliable; /* it is biased, or few paths will cross a kink within it */
} aj_bump_choice;

/* Chooses for each row. Its gammas at the point become NaN, with any bias that is left as their
 * error. */
bool aj_choose_bumps(aj_risk *risk, aj_gamma_group group, size_t point, aj_bump_choice *choices,
                     aj_error *error);

#endif
