#include "risk/run/reliability.h"

#include <inttypes.h>

/* With fewer, a 95% interval covers the truth less than 90% of the time: see docs/jumps.md. */
enum { FEWEST_MEETINGS = 100 };

static double meetings_of(const aj_result *result, size_t n) {
    size_t figure = aj_figure_of_meetings(&result->info.kernel->figures, n);
    return round(result->figures[figure].value * (double)result->info.arcs);
}

bool aj_warn_of_few_meetings(aj_result *result) {
    const aj_kernel *kernel = result->info.kernel;
    const aj_jumps *jumps = &kernel->jumps;
    aj_ids outputs = {0};
    bool ok = true;
    for (size_t n = 0; ok && n < jumps->outputs.count; n++)
        ok =
            meetings_of(result, n) >= FEWEST_MEETINGS || aj_push(&outputs, jumps->outputs.items[n]);
    if (ok && outputs.count) {
        aj_text advice = {0};
        aj_text_printf(
            &advice,
            "cannot be trusted, nor can their errors: fewer than %d of the run's %" PRIu64
            " arcs met a jump. If the payoff can jump there, run more paths",
            FEWEST_MEETINGS, result->info.arcs);
        ok = !advice.failed && aj_warn_of_greeks(&result->warnings, kernel->tape, "unreliable",
                                                 &outputs, &jumps->inputs, advice.data);
        aj_text_free(&advice);
    }
    free(outputs.items);
    result->info.warning_count = result->warnings.list.count;
    return ok;
}
