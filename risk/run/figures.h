/* What a run estimates for one scenario, in order: each output's value, each Greek that is not
 * always 0, and for each output that jumps, how many of its jumps an arc meets. The shares of
 * risk/run/watch.h follow.
 *
 * A Greek may have a pathwise term from the kernel, a jump term from its arcs, or both. */
#ifndef AJ_RISK_RUN_FIGURES_H
#define AJ_RISK_RUN_FIGURES_H

#include "codegen/plan.h"

typedef struct aj_figures {
    size_t count, outputs;
    aj_pairs greeks;        /* in order */
    aj_ids pathwise, jumps; /* the figure that each of the two plans' Greeks adds to */
} aj_figures;

/* `arcs` is NULL, or a plan whose outputs stand for those listed in `jumping`. False without
 * memory; the caller frees the figures either way. */
bool aj_figures_make(const aj_plan *plan, const aj_plan *arcs, const aj_ids *jumping,
                     aj_figures *figures);
void aj_figures_free(aj_figures *figures);

/* AJ_NOT_FOUND for a Greek that is always 0. An `input` of AJ_NOT_FOUND asks for the value. */
size_t aj_figure_of(const aj_figures *figures, size_t output, size_t input);

/* For the nth output that jumps. */
static inline size_t aj_figure_of_meetings(const aj_figures *figures, size_t n) {
    return figures->outputs + figures->greeks.count + n;
}

#endif
