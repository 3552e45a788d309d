#include "risk/run/reliability.h"

#include "risk/run/selection.h"

#include <inttypes.h>

/* With fewer, the error is itself too uncertain: see docs/jumps.md. */
enum { FEWEST_MEETINGS = 100 };

static double meetings_of(const aj_result *result, size_t n) {
    size_t figure = aj_figure_of_meetings(&result->info.kernel->figures, n);
    return round(result->figures[figure].value * (double)result->info.arcs);
}

/* One warning for the outputs whose meetings are at least `low` and fewer than `high`. */
static bool warn_between(aj_result *result, double low, double high, const char *advice) {
    const aj_jumps *jumps = &result->info.kernel->jumps;
    aj_concern concern = {.kind = "unreliable", .figures = "Greeks"};
    for (size_t n = 0; n < jumps->outputs.count; n++)
        if (meetings_of(result, n) >= low && meetings_of(result, n) < high)
            aj_concern_add(&concern, jumps->outputs.items[n], AJ_NOT_FOUND);
    for (size_t n = 0; concern.outputs.count && n < jumps->inputs.count; n++)
        aj_concern_add(&concern, AJ_NOT_FOUND, jumps->inputs.items[n]);
    return aj_result_warn(result, &concern, advice);
}

bool aj_warn_of_few_meetings(aj_result *result) {
    if (!result->info.kernel->jumps.outputs.count || result->info.has_own_draws)
        return true;
    char too_few[256];
    aj_format(too_few, sizeof too_few,
              AJ_UNTRUSTED ": fewer than %d of the run's %" PRIu64
                           " arcs met a jump. If the payoff can jump there, run more paths",
              FEWEST_MEETINGS, result->info.arcs);
    return warn_between(result, 0, FEWEST_MEETINGS, too_few) &&
           warn_between(result, -INFINITY, 0,
                        AJ_UNTRUSTED ": a condition is flat right beside its boundary. Compare the "
                                     "value itself, and not a clamp or a step() of it");
}

bool aj_warn_of_jumps_in_own_draws(aj_result *result) {
    const aj_kernel *kernel = result->info.kernel;
    if (!result->info.has_own_draws || !kernel->arcs)
        return true;
    aj_tape tape;
    aj_jumps jumps = {0};
    bool ok = aj_view_selected_outputs(kernel, &tape) &&
              aj_jumps_find(&tape, kernel->wanted, false, &jumps) &&
              aj_warn_of_jumps(&result->warnings, &tape, &jumps.missed, kernel->wanted,
                               "With your own draws a jump cannot be accounted for: smooth it with "
                               "step(), or bump the inputs");
    result->info.warning_count = result->warnings.list.count;
    aj_jumps_free(&jumps);
    free(tape.program.results.items);
    return ok;
}
