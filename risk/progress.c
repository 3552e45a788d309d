#include "risk/progress.h"

#include <math.h>

/* A phase may hold several runs, and the whole must not seem to go back. */
static bool report_phase(double fraction_done, void *data) {
    aj_phases *phases = data;
    phases->shown = fmax(phases->shown, phases->from + fraction_done * (phases->to - phases->from));
    return !phases->report || phases->report(phases->shown, phases->data);
}

void aj_phases_open(aj_phases *phases, aj_run_options *options) {
    *phases = (aj_phases){.report = options->progress, .data = options->progress_data};
    options->progress = phases->report ? report_phase : NULL;
    options->progress_data = phases;
}

bool aj_phases_poll(aj_phases *phases, aj_error *error) {
    return report_phase(0, phases) || aj_fail(error, AJ_CANCELLED, "the run was cancelled");
}

bool aj_phases_next(aj_phases *phases, double to, aj_error *error) {
    phases->from = phases->to;
    phases->to = to;
    return aj_phases_poll(phases, error);
}
