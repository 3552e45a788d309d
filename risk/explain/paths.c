#include "risk/explain/paths.h"

#include "risk/risk.h"

static size_t groups_of(uint64_t chunks, unsigned level) { return ((chunks - 1) >> level) + 1; }

bool aj_paths_open(aj_paths *paths, const aj_kernel *kernel, aj_error *error) {
    aj_schedule *schedule = &paths->schedule;
    paths->options.team = NULL; /* parts hold no groups, so each member does all the work */
    aj_phases_open(&paths->phases, &paths->options);
    if (!aj_job_schedule(kernel, &(aj_job){.options = paths->options}, schedule, error))
        return false;
    paths->has_draws = kernel->tape->draws.count > 0;
    paths->level = schedule->batch_level;
    while (groups_of(schedule->chunks, paths->level) > AJ_MOST_GROUPS)
        paths->level++;
    paths->groups = groups_of(schedule->chunks, paths->level);
    for (size_t k = 0; k < paths->groups; k++) {
        uint64_t samples = aj_samples_before(schedule, (k + 1) << paths->level) -
                           aj_samples_before(schedule, k << paths->level);
        paths->weights[k] = (double)samples / (double)schedule->samples;
    }
    return true;
}

/* ---- Running ---- */

/* A figure with no draws, or one that the run found not to be finite, is alike in every group. */
static void fill_alike(const aj_paths *paths, const aj_result *result, double *means) {
    const aj_kernel *kernel = result->info.kernel;
    for (size_t f = 0; f < kernel->figures.count; f++) {
        double value = result->figures[f].value;
        bool is_alike = !kernel->tape->draws.count || isnan(value);
        for (size_t k = 0; is_alike && k < paths->groups; k++)
            means[f * paths->groups + k] = value;
    }
}

/* A staged figure's groups come from replicates, which tell only how it varies. */
static void centre_groups(const aj_paths *paths, const aj_result *result, double *means) {
    for (size_t f = 0; f < result->info.kernel->figures.count; f++, means += paths->groups) {
        double gap = result->figures[f].value - aj_estimate_means(paths, means).value;
        for (size_t k = 0; k < paths->groups; k++)
            means[k] += gap;
    }
}

static bool run_job(const aj_paths *paths, const aj_points *points, size_t first, size_t count,
                    aj_error *error) {
    const aj_kernel *kernel = points->kernel;
    size_t per_point = kernel->figures.count * paths->groups;
    aj_job job = {paths->options, points->inputs + first * kernel->plan.inputs, .scenarios = count};
    if (kernel->tape->draws.count) {
        job.schedule = &paths->schedule;
        job.kept = (aj_group_means){points->means + first * per_point, paths->groups, paths->level};
    }
    if (!aj_job_run(kernel, &job, &(aj_outcome){.results = points->results + first}, error))
        return false;
    for (size_t p = first; p < first + count; p++) {
        if (kernel->stages)
            centre_groups(paths, points->results[p], points->means + p * per_point);
        fill_alike(paths, points->results[p], points->means + p * per_point);
    }
    return true;
}

static void free_results(aj_points *points) {
    for (size_t p = 0; p < points->count; p++) {
        aj_result_free(points->results[p]);
        points->results[p] = NULL;
    }
}

/* Gives the first point of the job that failed, or else the count. */
static size_t run_jobs(aj_paths *paths, aj_points *points, size_t per_job, double share,
                       aj_error *error) {
    double start = paths->phases.to, each = (1 - start) * share / (double)points->count;
    for (size_t first = 0; first < points->count; first += per_job) {
        size_t count = aj_smaller(per_job, points->count - first);
        if (!aj_phases_next(&paths->phases, start + each * (double)(first + count), error) ||
            !run_job(paths, points, first, count, error)) {
            free_results(points);
            return first;
        }
    }
    return points->count;
}

bool aj_paths_run(aj_paths *paths, aj_points *points, double share, aj_error *error) {
    memset(points->results, 0, points->count * sizeof *points->results);
    paths->runs += points->count;
    points->failed = AJ_NOT_FOUND;
    if (run_jobs(paths, points, aj_scenarios_per_job(points->kernel), share, error) ==
        points->count)
        return true;
    if (!aj_is_outside_domain(error))
        return false;
    size_t done = run_jobs(paths, points, 1, 0, error); /* each alone, to learn which */
    points->failed = aj_is_outside_domain(error) ? done : AJ_NOT_FOUND;
    return done == points->count;
}

/* ---- Sums ---- */

void aj_add_means(const aj_paths *paths, double *sum, double weight, const double *means) {
    for (size_t k = 0; k < paths->groups; k++)
        sum[k] += weight * means[k];
}

/* Means are measured from the first, so that equal ones give exactly themselves and no error. */
aj_estimate aj_estimate_means(const aj_paths *paths, const double *means) {
    double shift = 0, spread = 0;
    for (size_t k = 0; k < paths->groups; k++)
        shift += paths->weights[k] * (means[k] - means[0]);
    for (size_t k = 0; k < paths->groups; k++) {
        double gap = means[k] - means[0] - shift;
        spread += paths->weights[k] * gap * gap;
    }
    aj_moment moment = {.mean = means[0] + shift, .spread = spread};
    aj_estimate estimate = aj_estimate_from(moment, 1, paths->groups);
    estimate.error = !paths->has_draws && !isnan(estimate.value) ? 0 : estimate.error;
    return estimate;
}
