/* fp32 can lose a figure to cancellation and still give it a tight error. A few paths, run in both
 * precisions on the same draws, show the loss. */
#include "risk/bumping.h"
#include "risk/review/review.h"

enum { PILOT_PATHS = 256 };
/* A loss below this share of the value or Greek is what fp32 was chosen with. */
static const double NEGLIGIBLE = 1e-3;

static aj_kernel *compile_twin(const aj_kernel *kernel, aj_error *error) {
    const char **names = calloc(kernel->info.greek_count + 1, sizeof *names);
    if (!names) {
        aj_fail_memory(error);
        return NULL;
    }
    for (size_t g = 0; g < kernel->info.greek_count; g++)
        names[g] = aj_tape_input_name(kernel->tape, kernel->info.greeks[g]);
    aj_compile_options options = aj_compile_defaults();
    options.backend = "bytecode";
    options.greeks = names;
    options.greek_count = kernel->info.greek_count;
    options.jumps = AJ_JUMPS_OFF;
    aj_kernel *twin = aj_compile(kernel->tape, &options, error);
    free(names);
    return twin;
}

static const aj_kernel *twin_of(const aj_kernel *kernel, aj_error *error) {
    aj_kernel_state *state = kernel->state;
    pthread_mutex_lock(&state->lock);
    if (!state->in_fp64)
        state->in_fp64 = compile_twin(kernel, error);
    const aj_kernel *twin = state->in_fp64;
    pthread_mutex_unlock(&state->lock);
    return twin;
}

static aj_result *run_pilot(const aj_kernel *kernel, const aj_result *full, aj_error *error) {
    aj_job job = {.options = aj_run_defaults(),
                  .inputs = full->info.inputs,
                  .scenarios = 1,
                  .batches = 1,
                  .is_pathwise = true};
    job.options.paths = aj_smaller(full->info.paths, PILOT_PATHS);
    job.options.seed = full->info.seed;
    return aj_job_result(kernel, &job, error);
}

/* `size` is what the figure's loss is negligible beside. */
static bool is_lost(aj_estimate full, aj_estimate single, aj_estimate exact, double size) {
    double loss = fabs(single.value - exact.value);
    return loss > fmax(2 * full.error, NEGLIGIBLE * fmax(fabs(exact.value), size));
}

static bool compare(aj_result *full, const aj_result *single, const aj_result *exact) {
    const aj_figures *figures = &full->info.kernel->figures;
    aj_concern concern = {.kind = "unreliable", .figures = "figures"};
    for (size_t o = 0; o < figures->outputs; o++)
        if (is_lost(full->figures[o], single->figures[o], exact->figures[o], 0))
            aj_concern_add(&concern, o, AJ_NOT_FOUND);
    for (size_t g = 0; g < figures->greeks.count; g++) {
        size_t output = figures->greeks.items[g].result, input = figures->greeks.items[g].input;
        double size = fabs(full->figures[output].value) / aj_scale_in_run(&full->info, input);
        if (is_lost(aj_result_greek_at(full, output, input),
                    aj_result_greek_at(single, output, input),
                    aj_result_greek_at(exact, output, input), size / 10))
            aj_concern_add(&concern, output, input);
    }
    return aj_result_warn(full, &concern,
                          AJ_UNTRUSTED ": on the same draws, fp64 gives others. Ask for fp64");
}

bool aj_review_precision(aj_result *result, aj_error *error) {
    const aj_kernel *kernel = result->info.kernel;
    if (kernel->info.precision != AJ_FP32 || !kernel->code)
        return true;
    const aj_kernel *twin = twin_of(kernel, error);
    aj_result *exact = twin ? run_pilot(twin, result, error) : NULL;
    aj_result *single = exact ? run_pilot(kernel, result, error) : NULL;
    bool ok = single && (compare(result, single, exact) || aj_fail_memory(error));
    aj_result_free(single);
    aj_result_free(exact);
    return ok;
}
