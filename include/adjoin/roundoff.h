/* Which Greeks and gammas are only what rounding left of terms that cancel, such as 4e-17. Tables
 * show those as 0. A figure that is merely small is not among them. */
#ifndef ADJOIN_ROUNDOFF_H
#define ADJOIN_ROUNDOFF_H

#include <adjoin/risk.h>

typedef struct aj_roundoff aj_roundoff;

/* Among one result's Greeks, or one scenario's Greeks and gammas. Where some are small enough to
 * suspect, these differentiate the tape again. They fail only without memory. */
AJ_API aj_roundoff *aj_result_roundoff(const aj_result *result, aj_error *error);
AJ_API aj_roundoff *aj_risk_roundoff(const aj_risk *risk, size_t scenario, aj_error *error);
AJ_API void aj_roundoff_free(aj_roundoff *roundoff);

typedef struct aj_derivative_place {
    size_t output;
    size_t by; /* AJ_NOT_FOUND for a Greek, and otherwise as for aj_risk_gamma */
    size_t input;
} aj_derivative_place;

/* NULL past the last one. */
AJ_API const aj_derivative_place *aj_roundoff_at(const aj_roundoff *roundoff, size_t index);
/* Whether it is one of those. A NULL `roundoff` has none. */
AJ_API bool aj_is_roundoff(const aj_roundoff *roundoff, size_t output, size_t by, size_t input);

#endif
