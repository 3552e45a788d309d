#include "risk/run/figures.h"

static const aj_pair END = {AJ_NONE, AJ_NONE};

static aj_pair next_pathwise(const aj_plan *plan, size_t done) {
    return done < plan->host.pairs.count ? plan->host.pairs.items[done] : END;
}

static aj_pair next_jump(const aj_plan *arcs, const aj_ids *jumping, size_t done) {
    aj_pair pair = arcs ? next_pathwise(arcs, done) : END;
    return pair.result == AJ_NONE ? END : (aj_pair){jumping->items[pair.result], pair.input};
}

/* Merges two lists that are in order. */
bool aj_figures_make(const aj_plan *plan, const aj_plan *arcs, const aj_ids *jumping,
                     aj_figures *figures) {
    *figures = (aj_figures){.outputs = plan->outputs};
    for (;;) {
        aj_pair pathwise = next_pathwise(plan, figures->pathwise.count);
        aj_pair jump = next_jump(arcs, jumping, figures->jumps.count);
        if (pathwise.result == AJ_NONE && jump.result == AJ_NONE)
            break;
        int order = aj_pair_order(&pathwise, &jump);
        aj_id figure = (aj_id)(figures->outputs + figures->greeks.count);
        if (!aj_push(&figures->greeks, order <= 0 ? pathwise : jump) ||
            (order <= 0 && !aj_push(&figures->pathwise, figure)) ||
            (order >= 0 && !aj_push(&figures->jumps, figure)))
            return false;
    }
    figures->count = aj_figure_of_meetings(figures, jumping->count);
    return true;
}

void aj_figures_free(aj_figures *figures) {
    free(figures->greeks.items);
    free(figures->pathwise.items);
    free(figures->jumps.items);
    *figures = (aj_figures){0};
}

size_t aj_figure_of(const aj_figures *figures, size_t output, size_t input) {
    const aj_pairs *greeks = &figures->greeks;
    if (input == AJ_NOT_FOUND)
        return output;
    aj_pair pair = {(aj_id)output, (aj_id)input};
    const aj_pair *found =
        greeks->count ? bsearch(&pair, greeks->items, greeks->count, sizeof pair, aj_pair_order)
                      : NULL;
    return found ? figures->outputs + (size_t)(found - greeks->items) : AJ_NOT_FOUND;
}
