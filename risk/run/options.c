#include "risk/run/options.h"

#include "engine/random/factors.h"
#include "engine/random/own.h"

#include <inttypes.h>

bool aj_run_options_in_range(const aj_run_options *options, aj_error *error) {
    if (options->paths < 1 || options->paths > AJ_MAX_PATHS)
        return aj_fail(error, AJ_INVALID, "paths must be from 1 to the limit of %g, not %" PRIu64,
                       (double)AJ_MAX_PATHS, options->paths);
    if (options->threads < 0 || options->threads > AJ_MAX_THREADS)
        return aj_fail(error, AJ_INVALID, "threads must be from 1 to the limit of %d, not %d",
                       AJ_MAX_THREADS, options->threads);
    return true;
}

static bool choose_factors(aj_run_options *options, const aj_tape *tape, aj_error *error) {
    if (options->factors != AJ_AUTO_FACTORS)
        return true;
    options->factors = options->sampler == AJ_SOBOL ? (int)aj_find_factors(tape) : 1;
    return options->factors || aj_fail_memory(error);
}

bool aj_run_options_skim(aj_run_options *options, const aj_run_options *given, const aj_tape *tape,
                         aj_error *error) {
    *options = aj_run_defaults();
    if (!aj_options_read(options, given, error) || !choose_factors(options, tape, error))
        return false;
    if (!isfinite(options->target_error) || options->target_error < 0)
        return aj_fail(error, AJ_INVALID, "the target error must be a positive number, not %g",
                       options->target_error);
    if (!options->draws)
        return true;
    options->paths = options->draw_rows;
    return aj_own_draws_fit(tape, options, error);
}

bool aj_run_options_read(aj_run_options *options, const aj_run_options *given, const aj_tape *tape,
                         aj_error *error) {
    return aj_run_options_skim(options, given, tape, error) &&
           (!options->draws || aj_own_draws_are_valid(tape, options, error));
}

bool aj_plain_job_open(aj_job *job, const aj_kernel *kernel, const aj_run_options *given,
                       aj_error *error) {
    *job = (aj_job){.scenarios = 1};
    if (!kernel)
        return aj_fail(error, AJ_INVALID, "there is no kernel to run");
    const aj_tape *tape = aj_kernel_about(kernel)->tape;
    double *inputs = malloc((tape->inputs.count + 1) * sizeof *inputs);
    job->inputs = inputs;
    return (inputs || aj_fail_memory(error)) &&
           aj_run_options_read(&job->options, given, tape, error) &&
           aj_bind_inputs(tape, job->options.inputs, job->options.input_count, inputs, error);
}

void aj_plain_job_close(aj_job *job) { free((double *)job->inputs); }

bool aj_lacks_target(const aj_run_options *options, const char *what, aj_error *error) {
    return options->target_error == 0 ||
           aj_fail(error, AJ_INVALID, "%s takes a number of paths, and no target error", what);
}

bool aj_lacks_own_draws(const aj_run_options *options, const char *what, aj_error *error) {
    return !options->draws ||
           aj_fail(error, AJ_INVALID, "%s makes its own draws, and cannot take yours", what);
}
