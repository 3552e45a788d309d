/* What the tools that bump inputs agree on. */
#ifndef AJ_RISK_BUMPING_H
#define AJ_RISK_BUMPING_H

#include "engine/tape/tape.h"

#include <adjoin/run.h>
#include <math.h>

/* A date's number counts from an arbitrary day, so a year stands in for it wherever size matters.
 */
static inline double aj_input_level(const aj_tape *tape, size_t input, double value) {
    return aj_tape_input_is_date(tape, input) ? 365 : value;
}

/* A date is bumped only forward, and by less than this. Other inputs have no such bound. */
static inline double aj_room_ahead(const aj_tape *tape, size_t input, double value) {
    const aj_date_span *span = aj_tape_date_span(tape, input);
    return span ? span->last + 1 - value : INFINITY;
}

/* The size against which an input's bumps are measured. */
static inline double aj_input_scale(double value) { return fabs(value) > 1e-290 ? fabs(value) : 1; }

/* That of an input in a finished run. */
static inline double aj_scale_in_run(const aj_run_info *run, size_t input) {
    const aj_tape *tape = aj_kernel_about(run->kernel)->tape;
    return aj_input_scale(aj_input_level(tape, input, run->inputs[input]));
}

/* Whether a bumped run failed only because the bump left the input's domain. */
static inline bool aj_is_outside_domain(const aj_error *error) {
    return error->status == AJ_INVALID || error->status == AJ_NOT_FINITE;
}

#endif
