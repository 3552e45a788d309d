/* What all the Greeks cost each way, and how the figures converge. */
#include "conformance/conformance.h"

enum { MOST_TIMED_INPUTS = 4, FEWEST_PATHS = 64, MOST_PATHS = 1 << 20 };

/* The last run is the longest, and so the one to time. */
static bool converge(aj_check *check, uint64_t paths, aj_error *error) {
    uint64_t fewest = aj_fewest_paths(check, FEWEST_PATHS);
    size_t runs = 1;
    while (check->is_random && runs < AJ_CONVERGENCE_RUNS && paths >> runs >= fewest)
        runs++;
    for (size_t i = 0; i < runs; i++) {
        size_t halvings = runs - 1 - i;
        aj_result *result = aj_check_replay(check, check->runner, paths >> halvings, error);
        if (!result)
            return false;
        check->convergence[i] = result;
        check->info.timed_paths = aj_result_about(result)->paths;
        check->info.timed_arcs = aj_result_about(result)->arcs;
        check->info.adjoint_seconds = aj_result_about(result)->run_seconds;
    }
    return true;
}

/* Reruns a kernel without Greeks, as a desk would, and so without arcs. A run costs the same
 * wherever its inputs are, so these stay at the centre, which is sure to be inside the domain. */
static bool time_bumps(aj_check *check, aj_error *error) {
    size_t greeks = aj_kernel_about(check->runner)->greek_count;
    check->info.timed_inputs = aj_smaller(greeks, MOST_TIMED_INPUTS);
    size_t runs = 1 + 2 * check->info.timed_inputs;
    bool ok = true;
    for (size_t i = 0; ok && i < runs; i++) {
        aj_result *result = aj_check_replay(check, check->plain, check->info.timed_paths, error);
        ok = result;
        if (ok)
            check->info.bump_seconds += aj_result_about(result)->run_seconds;
        aj_result_free(result);
    }
    check->info.bump_seconds *= (double)(1 + 2 * greeks) / (double)runs;
    return ok;
}

bool aj_measure_cost(aj_check *check, aj_error *error) {
    double budget = AJ_TIMING_BUDGET / check->slowness;
    uint64_t fewest = aj_fewest_paths(check, FEWEST_PATHS);
    uint64_t paths = aj_paths_of_one_run(budget, check->runner, fewest, MOST_PATHS);
    if (check->paths && check->paths < paths)
        paths = check->paths;
    return aj_phases_next(&check->phases, 1, error) && converge(check, paths, error) &&
           time_bumps(check, error);
}
