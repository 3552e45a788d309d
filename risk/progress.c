#include "risk/progress.h"

#include <math.h>

/* A stage may hold several runs, and the whole must not seem to go back. */
static bool report_stage(double fraction_done, void *data) {
    aj_stages *stages = data;
    stages->shown = fmax(stages->shown, stages->from + fraction_done * (stages->to - stages->from));
    return !stages->report || stages->report(stages->shown, stages->data);
}

void aj_stages_open(aj_stages *stages, aj_run_options *options) {
    *stages = (aj_stages){.report = options->progress, .data = options->progress_data};
    options->progress = stages->report ? report_stage : NULL;
    options->progress_data = stages;
}

bool aj_stages_poll(aj_stages *stages, aj_error *error) {
    return report_stage(0, stages) || aj_fail(error, AJ_CANCELLED, "the run was cancelled");
}

bool aj_stages_next(aj_stages *stages, double to, aj_error *error) {
    stages->from = stages->to;
    stages->to = to;
    return aj_stages_poll(stages, error);
}
