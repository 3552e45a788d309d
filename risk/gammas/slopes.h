/* The slopes of Greeks over bumps. Bumps are queued, so that many share one job and its draws. */
#ifndef AJ_RISK_GAMMAS_SLOPES_H
#define AJ_RISK_GAMMAS_SLOPES_H

#include "risk/gammas/gammas.h"

/* At the edge of a domain a bump goes one way only. */
typedef enum aj_sides { AJ_BOTH_SIDES, AJ_UP_ONLY, AJ_DOWN_ONLY } aj_sides;

/* Set `risk` and zero the rest. */
typedef struct aj_slope_queue {
    const aj_risk *risk;
    AJ_VECTOR(double) inputs; /* two scenarios for each bump */
    AJ_VECTOR(aj_term) terms;
    AJ_VECTOR(aj_estimate *) targets; /* by contrast */
    bool failed;                      /* for lack of memory, which running it reports */
} aj_slope_queue;

/* Starts a bump at the point, which moves nothing yet. */
void aj_queue_bump(aj_slope_queue *queue, size_t point);
/* Has the last bump move the row's input, and asks for the slope of each of its Greeks. Rows of one
 * input must move it alike. */
void aj_queue_row(aj_slope_queue *queue, const aj_gamma_row *row, size_t point, double size,
                  aj_sides sides, aj_estimate *slopes);
bool aj_queue_is_full(const aj_slope_queue *queue);
/* Empties the queue. A slope's error is added, as a variance, to the one that was there. */
bool aj_queue_run(aj_slope_queue *queue, uint64_t paths, aj_error *error);
void aj_queue_free(aj_slope_queue *queue);

#endif
