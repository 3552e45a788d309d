#include "risk/gammas/slopes.h"

enum { MOST_CONTRASTS = 1 << 20 };

static size_t scenarios_of(const aj_slope_queue *queue) {
    return queue->inputs.count / queue->risk->inputs;
}

void aj_queue_bump(aj_slope_queue *queue, size_t point) {
    size_t count = queue->risk->inputs;
    queue->failed |= !aj_reserve(&queue->inputs, queue->inputs.count + 2 * count);
    for (int side = 0; side < 2 && !queue->failed; side++) {
        memcpy(queue->inputs.items + queue->inputs.count, queue->risk->values + point * count,
               count * sizeof(double));
        queue->inputs.count += count;
    }
}

void aj_queue_row(aj_slope_queue *queue, const aj_gamma_row *row, size_t point, double size,
                  aj_sides sides, aj_estimate *slopes) {
    if (queue->failed)
        return;
    const aj_risk *risk = queue->risk;
    size_t below = scenarios_of(queue) - 2, above = below + 1;
    double middle = risk->values[point * risk->inputs + row->by];
    double low = sides == AJ_UP_ONLY ? middle : middle - size;
    double high = sides == AJ_DOWN_ONLY ? middle : middle + size;
    queue->inputs.items[below * risk->inputs + row->by] = low;
    queue->inputs.items[above * risk->inputs + row->by] = high;
    for (size_t n = 0; n < row->count && !queue->failed; n++) {
        size_t contrast = queue->targets.count, input = aj_row_input(risk, row, n);
        aj_term added = {contrast, above, row->output, input, 1 / (high - low)};
        aj_term taken = {contrast, below, row->output, input, -added.weight};
        queue->failed = !aj_push(&queue->terms, added) || !aj_push(&queue->terms, taken) ||
                        !aj_push(&queue->targets, slopes + n);
    }
}

bool aj_queue_is_full(const aj_slope_queue *queue) {
    return scenarios_of(queue) >= aj_scenarios_per_job(queue->risk->kernel) ||
           queue->targets.count >= MOST_CONTRASTS;
}

static bool run_job(const aj_slope_queue *queue, uint64_t paths, aj_estimate *slopes,
                    aj_error *error) {
    const aj_risk *risk = queue->risk;
    aj_job job = {risk->run,          queue->inputs.items, scenarios_of(queue),
                  queue->terms.items, queue->terms.count,  .contrasts = queue->targets.count};
    job.options.paths = paths;
    if (paths < risk->run.paths) /* a pilot run is no part of the progress shown */
        job.options.progress = NULL;
    return aj_job_contrasts(risk->kernel, &job, slopes, error);
}

bool aj_queue_run(aj_slope_queue *queue, uint64_t paths, aj_error *error) {
    size_t count = queue->targets.count;
    aj_estimate *slopes = queue->failed ? NULL : calloc(count + 1, sizeof *slopes);
    bool ok = slopes ? !count || run_job(queue, paths, slopes, error) : aj_fail_memory(error);
    for (size_t c = 0; ok && c < count; c++) {
        aj_estimate *target = queue->targets.items[c];
        *target = (aj_estimate){slopes[c].value, hypot(slopes[c].error, target->error)};
    }
    free(slopes);
    queue->inputs.count = queue->terms.count = queue->targets.count = 0;
    return ok;
}

void aj_queue_free(aj_slope_queue *queue) {
    free(queue->inputs.items);
    free(queue->terms.items);
    free(queue->targets.items);
}
