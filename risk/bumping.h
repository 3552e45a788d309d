/* What the tools that bump inputs agree on. */
#ifndef AJ_RISK_BUMPING_H
#define AJ_RISK_BUMPING_H

#include <adjoin/record.h>
#include <math.h>

/* The size against which an input's bumps are measured. */
static inline double aj_input_scale(double value) { return fabs(value) > 1e-290 ? fabs(value) : 1; }

/* Whether a bumped run failed only because the bump left the input's domain. */
static inline bool aj_is_outside_domain(const aj_error *error) {
    return error->status == AJ_INVALID || error->status == AJ_NOT_FINITE;
}

#endif
