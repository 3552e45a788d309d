/* A closed curve through the space of a tape's draws, on which the host evaluates the tape.
 *
 * Each normal draw is radius * cos(angle - phase), with a random phase of its own, and a uniform is
 * the distribution function of one. So a single draw sweeps its whole range, and so does nearly any
 * sum of draws. The curve depends on the tape alone, and not on the seed. */
#ifndef AJ_RISK_REVIEW_CIRCLE_H
#define AJ_RISK_REVIEW_CIRCLE_H

#include "engine/tape/tape.h"

typedef struct aj_circle {
    const aj_tape *tape;
    double radius;
    double *cosines, *sines; /* of each draw's phase */
    double *draws;
} aj_circle;

/* Each `number` gives other phases. Check `arena->failed` afterwards. */
aj_circle aj_circle_make(const aj_tape *tape, uint32_t number, double radius, aj_arena *arena);
/* The draws at an angle. They last until the next call. */
const double *aj_circle_draws(const aj_circle *circle, double angle);

#endif
