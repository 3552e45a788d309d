#include "risk/run/target.h"

#include <inttypes.h>

enum { FIRST_PATHS = 10000, FIRST_SOBOL_PATHS = 8192 };
/* An error is itself noisy, and to just miss the target would double the work. */
static const double MARGIN = 1.15;
/* Paths may grow by the first of these on one estimate. Past that, an attempt with a share of those
 * needed gives a better one. */
static const double TRUSTED_GROWTH = 256, TRIAL_SHARE = 1.0 / 16;

typedef struct plan {
    uint64_t paths;
    double share; /* of the progress that is left */
} plan;

static double up_to_two_digits(double paths) {
    double unit = 1;
    while (paths > 100 * unit)
        unit *= 10;
    return ceil(paths / unit) * unit;
}

/* `excess` is the error over the target. It falls as the root of the paths. Under Sobol it falls
 * faster, by an unknown power, so each guess is hopeful, and a power of 2. */
static double paths_needed(const aj_run_options *options, double excess) {
    double paths = (double)options->paths;
    if (options->sampler == AJ_SOBOL)
        return paths * exp2(ceil(log2(excess)));
    return paths * excess * excess * MARGIN;
}

static plan within_cap(double paths, double share, uint64_t cap) {
    return paths < (double)cap ? (plan){(uint64_t)paths, share} : (plan){cap, 1};
}

static plan next_plan(const aj_run_options *options, double largest_error, uint64_t cap) {
    double needed = paths_needed(options, largest_error / options->target_error);
    if (options->sampler == AJ_SOBOL)
        return within_cap(needed, 0.5, cap);
    needed = fmin(needed, (double)cap);
    if (needed > TRUSTED_GROWTH * (double)options->paths)
        return within_cap(up_to_two_digits(needed * TRIAL_SHARE), TRIAL_SHARE, cap);
    return within_cap(up_to_two_digits(needed), 0.95, cap);
}

bool aj_seek_target(aj_run_options *options, aj_attempt attempt, void *context, aj_error *error) {
    double largest_error = 0;
    if (options->target_error == 0)
        return attempt(context, 1, &largest_error, error);
    uint64_t cap = options->paths;
    plan next = within_cap(options->sampler == AJ_SOBOL ? FIRST_SOBOL_PATHS : FIRST_PATHS, 0, cap);
    for (;; next = next_plan(options, largest_error, cap)) {
        options->paths = next.paths;
        if (!attempt(context, next.share, &largest_error, error))
            return false;
        if (largest_error <= options->target_error || options->paths == cap)
            return true;
    }
}

static double error_of(const aj_result *result, size_t output) {
    double error = aj_result_value_at(result, output).error;
    return isnan(error) ? INFINITY : error;
}

static size_t count_outputs(const aj_result *result) {
    return aj_tape_outputs(result->info.kernel->info.tape);
}

double aj_largest_error(const aj_result *result) {
    double largest = 0;
    for (size_t o = 0; o < count_outputs(result); o++)
        largest = fmax(largest, error_of(result, o));
    return largest;
}

bool aj_warn_of_missed_target(aj_result *result, aj_error *error) {
    double target = result->info.target_error, excess = aj_largest_error(result) / target;
    if (target == 0 || excess <= 1)
        return true;
    aj_concern concern = {.kind = "unreliable", .figures = "errors"};
    for (size_t o = 0; o < count_outputs(result); o++)
        if (error_of(result, o) > target)
            aj_concern_add(&concern, o, AJ_NOT_FOUND);
    char rest[256];
    int length = aj_format(rest, sizeof rest,
                           "miss the target of %g: the run stopped at its cap of %" PRIu64 " paths",
                           target, result->info.paths);
    if (isfinite(excess) && result->info.sampler != AJ_SOBOL)
        aj_format(rest + length, sizeof rest - (size_t)length, ", and needs about %.2g",
                  (double)result->info.paths * excess * excess);
    return aj_result_warn(result, &concern, rest) || aj_fail_memory(error);
}
