/* Every path's outputs, into a caller's array. */
#include "risk/run/kernel.h"
#include "risk/run/options.h"
#include "risk/run/rows.h"
#include "risk/stages/stages.h"

typedef struct gatherer {
    double *samples; /* [output][path] */
    size_t outputs;
    uint64_t paths;
    bool is_dealt; /* among Sobol's scrambles */
} gatherer;

static uint64_t paths_of(const aj_run_options *options) {
    return options->paths + (options->sampler == AJ_ANTITHETIC ? options->paths % 2 : 0);
}

/* Rows count scramble by scramble, and the first scrambles may have one point more. */
static uint64_t dealt_path(uint64_t paths, uint64_t row) {
    uint64_t scramble = 0;
    for (uint64_t points; row >= (points = (paths + AJ_SCRAMBLES - 1 - scramble) / AJ_SCRAMBLES);
         scramble++)
        row -= points;
    return row * AJ_SCRAMBLES + scramble;
}

static bool gather(void *context, size_t thread, const aj_rows *rows) {
    (void)thread;
    const gatherer *g = context;
    uint64_t first = g->is_dealt ? dealt_path(g->paths, rows->first) : rows->first;
    for (size_t o = 0; o < g->outputs; o++) {
        double *to = g->samples + o * g->paths + first;
        if (!g->is_dealt)
            memcpy(to, rows->columns[o], rows->count * sizeof *to);
        for (size_t p = 0; g->is_dealt && p < rows->count; p++)
            to[p * AJ_SCRAMBLES] = rows->columns[o][p];
    }
    return true;
}

/* Without draws there is one path, which all the others repeat. */
static bool repeat(void *context, size_t thread, const aj_rows *rows) {
    (void)thread;
    const gatherer *g = context;
    for (size_t o = 0; o < g->outputs; o++)
        for (uint64_t path = 0; path < g->paths; path++)
            g->samples[o * g->paths + path] = rows->columns[o][0];
    return true;
}

static bool gather_job(const aj_kernel *kernel, const aj_job *job, gatherer *g, aj_error *error) {
    return aj_job_rows(kernel, job, g->paths, kernel->tape->draws.count ? gather : repeat, g,
                       error);
}

/* The values across paths are found first, and are then inputs of a plain kernel. */
static bool gather_staged(const aj_kernel *kernel, aj_job job, gatherer *g, aj_error *error) {
    double *inputs = aj_stages_settle(kernel, &job, error);
    job.inputs = inputs;
    bool ok = inputs && gather_job(aj_stages_plain(kernel), &job, g, error);
    free(inputs);
    return ok;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the gatherer writes to it */
bool aj_run_samples(const aj_kernel *kernel, const aj_run_options *options, double *samples,
                    aj_error *error) {
    aj_job job;
    bool ok = aj_plain_job_open(&job, kernel, options, error) &&
              aj_lacks_target(&job.options, "a run for samples", error) &&
              aj_run_options_in_range(&job.options, error) &&
              (samples || aj_fail(error, AJ_INVALID, "there is no array for the samples"));
    if (ok) {
        job.options.team = NULL;
        gatherer g = {samples, aj_tape_outputs(kernel->info.tape), paths_of(&job.options),
                      job.options.sampler == AJ_SOBOL};
        ok = kernel->stages ? gather_staged(kernel, job, &g, error)
                            : gather_job(kernel, &job, &g, error);
    }
    aj_plain_job_close(&job);
    return ok;
}

uint64_t aj_count_paths(const aj_kernel *kernel, const aj_run_options *options, aj_error *error) {
    aj_run_options full;
    bool ok = (kernel || aj_fail(error, AJ_INVALID, "there is no kernel to run")) &&
              aj_run_options_skim(&full, options, kernel->info.tape, error) &&
              aj_run_options_in_range(&full, error);
    return ok ? paths_of(&full) : 0;
}
