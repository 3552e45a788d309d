/* Recording a least-squares fit, on a basis that is given or is made from some states. */
#ifndef AJ_OPS_ACROSS_FITTING_H
#define AJ_OPS_ACROSS_FITTING_H

#include "engine/tape/across.h"

#include <adjoin/across.h>

typedef struct aj_fitting {
    aj_tape *tape;
    aj_value included; /* positive on the paths that count */
    size_t count;
    aj_value basis[AJ_MAX_BASIS];
} aj_fitting;

/* These extend the basis, while it has room. With few paths a fit uses only its first functions,
 * so the simplest come first. The second needs an empty basis. Its `payoff` is what exercise
 * would give, or a known number. */
void aj_add_function(aj_fitting *f, aj_value function);
void aj_add_states(aj_fitting *f, const aj_value *states, size_t count, aj_value payoff);

/* Records a fit or a rule, and fills as many coefficients as there are functions. */
void aj_record_fit(const aj_fitting *f, aj_opcode op, aj_value y, aj_value *coefficients);
/* The same, and gives the fitted value. */
aj_value aj_record_fitted(const aj_fitting *f, aj_opcode op, aj_value y);

#endif
