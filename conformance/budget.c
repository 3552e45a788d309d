/* How many paths a budget of instructions allows. */
#include "conformance/conformance.h"
#include "risk/run/schedule.h"

/* The oracle sweeps the tape forwards, and then back for each output that has Greeks. */
static double oracle_work(const aj_build *build) {
    size_t sweeps = 1;
    for (size_t g = 0; g < build->greeks->count; g++)
        sweeps += g == 0 || build->greeks->items[g].result != build->greeks->items[g - 1].result;
    return (double)aj_tape_nodes(build->tape) * (double)sweeps;
}

static double path_work(const aj_kernel *kernel) {
    enum { PER_DRAW = 8, PER_COLUMN = 4, PER_PATH = 32 };
    const aj_build *build = &kernel->build;
    double instructions = build->program ? (double)build->program->nodes.count : oracle_work(build);
    return instructions + PER_DRAW * (double)aj_tape_draws(build->tape) +
           PER_COLUMN * (double)build->columns + PER_PATH;
}

/* The schedule counts the arcs, since a short run has more than its share of them. */
static double unstaged_work(const aj_kernel *kernel, uint64_t paths, uint64_t batches) {
    double work = (double)paths * path_work(kernel);
    if (!kernel->arcs)
        return work;
    aj_schedule schedule = aj_schedule_make(kernel->tape, AJ_PHILOX, paths, batches, 0);
    aj_schedule_arcs(&schedule, kernel->jumps.arcs_per_path);
    return work + (double)aj_schedule_all_arcs(&schedule) * path_work(kernel->arcs);
}

/* A live value also takes runs to settle it, and replicates of all that for the errors. */
double aj_run_work(const aj_kernel *kernel, uint64_t paths, uint64_t batches) {
    const aj_kernel *source;
    double work = 0;
    for (size_t i = 0; (source = aj_greek_source(kernel, i)); i++)
        work += unstaged_work(source, paths, batches);
    bool is_live = kernel->stages && kernel->stages->noise & AJ_FROM_LIVE_VALUE;
    return is_live ? AJ_REPLICATE_BUDGET * work : work;
}

uint64_t aj_paths_within(double budget, aj_work *work, const void *context, uint64_t least,
                         uint64_t most) {
    uint64_t paths = least;
    while (2 * paths <= most && work(context, 2 * paths) <= budget)
        paths *= 2;
    return paths;
}

static double work_of_one_run(const void *kernel, uint64_t paths) {
    return aj_run_work(kernel, paths, 0);
}

uint64_t aj_paths_of_one_run(double budget, const aj_kernel *kernel, uint64_t least,
                             uint64_t most) {
    return aj_paths_within(budget, work_of_one_run, kernel, least, most);
}

static double training_work(const void *context, uint64_t paths) {
    const aj_stages *s = ((const aj_kernel *)context)->stages;
    double work = 0;
    for (size_t i = 0; s && i < s->sweeps.count; i++)
        if (s->sweeps.items[i].is_on_training_paths)
            work += unstaged_work(s->sweeps.items[i].kernel, paths, 0);
    return AJ_REPLICATE_BUDGET * work;
}

uint64_t aj_oracle_training_paths(const aj_kernel *oracle) {
    return aj_paths_within(AJ_ORACLE_BUDGET, training_work, oracle, 1024, 8192);
}

/* A replicate has a least size, so in a short run each takes a large share of the training paths.
 */
uint64_t aj_fewest_paths(const aj_check *check, uint64_t usual) {
    return check->tape->is_staged ? 8192 : usual;
}
