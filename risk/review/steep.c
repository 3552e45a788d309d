/* A pathwise Greek sees a rise in the payoff only on the paths that fall inside it. It never sees a
 * jump that no select makes, as in max(x, 0) / x, and seldom a step() far narrower than the space
 * between paths. Either can give a Greek of 0 with an error of 0. */
#include "risk/review/cliffs.h"
#include "risk/review/review.h"

/* A rise this many standard deviations wide, over the paths, holds about ten of them. */
static const double FEW_PATHS = 25, WIDEST = 0.01;

/* A circle costs about as much as a thousand paths of the fastest CPU kernel. */
static unsigned circles_for(const aj_result *result) {
    enum { PATHS_PER_CIRCLE = 1 << 17, SMALL_TAPE = 200 };
    size_t nodes = result->info.kernel->tape->program.nodes.count;
    return nodes < SMALL_TAPE ? 4 : 1 + (unsigned)(result->info.paths / PATHS_PER_CIRCLE);
}

static bool warn(aj_result *result, const aj_cliffs *cliffs, bool of_jumps) {
    const aj_kernel *kernel = result->info.kernel;
    aj_concern concern = {.kind = of_jumps ? "jump" : "unreliable", .figures = "Greeks"};
    aj_ids nodes = {0};
    for (size_t c = 0; c < cliffs->count; c++) {
        aj_cliff cliff = cliffs->items[c];
        if ((cliff.width == 0) != of_jumps || !aj_kernel_has_greeks(kernel, cliff.output))
            continue;
        aj_concern_add(&concern, cliff.output, AJ_NOT_FOUND);
        concern.failed |= !aj_push(&nodes, cliff.node);
    }
    if (nodes.count) {
        concern.site = kernel->tape->program.nodes.items[nodes.items[0]].site;
        aj_concern_inputs_of(&concern, kernel, &nodes);
    }
    free(nodes.items);
    if (!concern.inputs.count) /* nothing that gets a Greek can move it */
        concern.outputs.count = 0;
    return aj_result_warn(
        result, &concern,
        of_jumps ? "may be wrong: the payoff jumps here without a hard condition, and pathwise "
                   "Greeks miss the jump. Write it with where()"
                 : AJ_UNTRUSTED ": the payoff rises here so steeply that few paths or none fall "
                                "on the slope. Write the hard condition with where(), or widen it");
}

bool aj_review_steepness(aj_result *result) {
    const aj_kernel *kernel = result->info.kernel;
    if (!kernel->info.greek_count)
        return true;
    double widest = fmin(FEW_PATHS / (double)result->info.paths, WIDEST);
    aj_cliffs cliffs = {0};
    bool ok =
        aj_find_cliffs(kernel->tape, result->info.inputs, circles_for(result), widest, &cliffs) &&
        warn(result, &cliffs, true) && warn(result, &cliffs, false);
    free(cliffs.items);
    return ok;
}
