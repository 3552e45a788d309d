/* Sobol's bridge with the wrong number of factors gives honest errors, but they may be many times
 * larger than they need be. Where the tape suggests another number, two short runs compare them. */
#include "engine/random/factors.h"
#include "risk/review/review.h"

enum { FEWEST_PATHS = 2048, PILOT_SHARE = 32 };
static const double WORTH_A_HINT = 1.5; /* as a ratio of errors, each of which is 13% uncertain */

static aj_result *run_pilot(const aj_result *full, const aj_run_options *options, int factors,
                            aj_error *error) {
    aj_job job = {*options, full->info.inputs, .scenarios = 1, .is_pathwise = true};
    uint64_t paths = aj_smaller(full->info.paths, FEWEST_PATHS);
    while (2 * paths * PILOT_SHARE <= full->info.paths)
        paths *= 2;
    job.options.paths = paths;
    job.options.factors = factors;
    return aj_job_result(full->info.kernel, &job, error);
}

/* Some of a book's outputs will gain by chance, so it is their geometric mean that must. */
static bool compare(aj_result *full, const aj_result *given, const aj_result *found) {
    aj_concern concern = {.kind = "factors", .figures = "errors"};
    double logarithms = 0, count = 0;
    for (size_t o = 0; o < aj_tape_outputs(full->info.kernel->info.tape); o++) {
        double gain = aj_result_value_at(given, o).error / aj_result_value_at(found, o).error;
        if (!isnormal(gain))
            continue;
        logarithms += log(gain);
        count++;
        if (gain > WORTH_A_HINT)
            aj_concern_add(&concern, o, AJ_NOT_FOUND);
    }
    double gain = count > 0 ? exp(logarithms / count) : 1;
    if (gain <= WORTH_A_HINT)
        concern.outputs.count = 0;
    char rest[256];
    aj_format(rest, sizeof rest,
              "are larger than they need be: a step of the payoff has %d normal%s, and Sobol's "
              "factors are %d. Set the factors to %d or to auto, which made a short run's errors "
              "%.1f times smaller",
              found->info.factors, found->info.factors == 1 ? "" : "s", given->info.factors,
              found->info.factors, gain);
    return aj_result_warn(full, &concern, rest);
}

bool aj_review_factors(aj_result *result, const aj_run_options *options, aj_error *error) {
    if (options->sampler != AJ_SOBOL || result->info.paths < FEWEST_PATHS)
        return true;
    int factors = (int)aj_find_factors(result->info.kernel->info.tape);
    if (!factors || factors == options->factors)
        return factors || aj_fail_memory(error);
    aj_error cause;
    aj_result *found = run_pilot(result, options, factors, &cause);
    aj_result *given = found ? run_pilot(result, options, options->factors, &cause) : NULL;
    /* Other factors make other paths, and what fails on those is no failure of the run. */
    bool ok = given ? compare(result, given, found) || aj_fail_memory(error)
                    : cause.status == AJ_NOT_FINITE || aj_fail_as(error, &cause);
    aj_result_free(found);
    aj_result_free(given);
    return ok;
}
