/* A Greek that antithetic pairs hide.
 *
 * Where a hoisted value has an infinite slope, as sqrt(t) has at 0, so has every path that depends
 * on it. But the host multiplies that slope by the kernel's mean derivative, which a pair can
 * cancel exactly, and it would then pass for a branch not taken. A few unpaired paths tell which.
 */
#ifndef AJ_RISK_RUN_CANCELLED_H
#define AJ_RISK_RUN_CANCELLED_H

#include "risk/run/session.h"

/* Makes NaN the mean of each such figure among the tally's `totals`. */
bool aj_expose_cancelled(const aj_session *session, aj_moment *totals, aj_error *error);

#endif
