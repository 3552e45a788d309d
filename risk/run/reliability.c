#include "risk/run/reliability.h"

#include <inttypes.h>

/* With fewer, the error is itself too uncertain: see docs/jumps.md. */
enum { FEWEST_MEETINGS = 100 };

static const char CANNOT_BE_TRUSTED[] = "cannot be trusted, nor can their errors";

static double meetings_of(const aj_result *result, size_t n) {
    size_t figure = aj_figure_of_meetings(&result->info.kernel->figures, n);
    return round(result->figures[figure].value * (double)result->info.arcs);
}

/* One warning for the outputs whose meetings are at least `low` and fewer than `high`. */
static bool warn_between(aj_result *result, double low, double high, const char *advice) {
    const aj_kernel *kernel = result->info.kernel;
    const aj_jumps *jumps = &kernel->jumps;
    aj_ids outputs = {0};
    bool ok = true;
    for (size_t n = 0; ok && n < jumps->outputs.count; n++)
        if (meetings_of(result, n) >= low && meetings_of(result, n) < high)
            ok = aj_push(&outputs, jumps->outputs.items[n]);
    if (ok && outputs.count)
        ok = aj_warn_of_greeks(&result->warnings, kernel->tape, "unreliable", &outputs,
                               &jumps->inputs, advice);
    free(outputs.items);
    result->info.warning_count = result->warnings.list.count;
    return ok;
}

bool aj_warn_of_few_meetings(aj_result *result) {
    if (!result->info.kernel->jumps.outputs.count)
        return true;
    char too_few[256], flat[256];
    aj_format(too_few, sizeof too_few,
              "%s: fewer than %d of the run's %" PRIu64
              " arcs met a jump. If the payoff can jump there, run more paths",
              CANNOT_BE_TRUSTED, FEWEST_MEETINGS, result->info.arcs);
    aj_format(flat, sizeof flat,
              "%s: a condition is flat right beside its boundary. Compare the value itself, "
              "and not a clamp or a step() of it",
              CANNOT_BE_TRUSTED);
    return warn_between(result, 0, FEWEST_MEETINGS, too_few) &&
           warn_between(result, -INFINITY, 0, flat);
}
