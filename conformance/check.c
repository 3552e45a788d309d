/* A check from start to end, and reading it. */
#include "conformance/inputs.h"
#include "risk/run/options.h"

enum { MOST_BACKENDS = 32, SETTLING_PATHS = 1 << 16 };

const char *aj_check_text(aj_check *check, const char *format, ...) {
    char text[sizeof(aj_error)];
    va_list arguments;
    va_start(arguments, format);
    aj_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *kept = aj_arena_string(&check->arena, text);
    return kept ? kept : "";
}

aj_result *aj_check_replay(const aj_check *check, const aj_kernel *kernel, uint64_t paths,
                           aj_error *error) {
    aj_job job = {check->run, check->inputs, .scenarios = 1};
    job.options.paths = paths;
    return aj_job_result(kernel, &job, error);
}

aj_result *aj_check_sample(const aj_check *check, const aj_kernel *kernel, uint64_t paths,
                           double nudge, aj_error *error) {
    aj_job job = {check->run, check->inputs, 1, .nudge = nudge, .rule_inputs = check->inputs};
    job.options.paths = paths;
    job.options.training_paths =
        aj_smaller(job.options.training_paths, check->compared_training_paths);
    job.replicate_budget = AJ_REPLICATE_BUDGET;
    job.quantile_lift = 1e-5; /* clear of fp32's rounding */
    return aj_job_result(kernel, &job, error);
}

bool aj_asks_for_gammas(const aj_check *check) {
    return memchr(check->has_gammas, true, aj_tape_inputs(check->tape));
}

size_t aj_outputs_with_greeks(const aj_check *check) {
    size_t count = 0;
    for (size_t o = 0; o < aj_tape_outputs(check->tape); o++)
        count += aj_kernel_has_greeks(check->runner, o);
    return count;
}

size_t aj_bumped_inputs(const aj_check *check) {
    size_t count = 0;
    for (size_t i = 0; i < aj_tape_inputs(check->tape); i++)
        count += check->runner->wanted[i] && check->is_read[i];
    return count;
}

static bool has_random_output(const aj_tape *tape) {
    const aj_program *program = &tape->program;
    for (size_t o = 0; o < program->results.count; o++)
        if (program->nodes.items[program->results.items[o]].flags & AJ_RANDOM)
            return true;
    return false;
}

static bool prepare(aj_check *check, const aj_tape *tape, const aj_check_options *options,
                    aj_error *error) {
    check->tape = check->of_path = tape;
    check->paths = options->paths;
    check->compile = aj_compile_defaults();
    if (!aj_tape_ok(tape, error) || !aj_options_read(&check->compile, options->compile, error) ||
        !aj_run_options_skim(&check->run, options->run, tape, error) ||
        !aj_lacks_target(&check->run, "a check", error) ||
        !aj_lacks_own_draws(&check->run, "a check", error))
        return false;
    aj_risk_options gammas = {sizeof gammas, .gammas = options->gammas,
                              .gamma_count = options->gamma_count};
    if (options->gamma_count && !aj_risk_accepts(tape, &check->compile, &gammas, error))
        return false;
    aj_phases_open(&check->phases, &check->run);
    /* With everything hoisted, no backend would do any work, and all would agree. */
    check->is_random = tape->is_staged || has_random_output(tape);
    check->compile.no_hoist |= !check->is_random;
    check->inputs = aj_arena_array(&check->arena, aj_tape_inputs(tape), double);
    check->magnitudes = aj_arena_array(&check->arena, aj_tape_outputs(tape), double);
    check->has_gammas = aj_arena_array(&check->arena, aj_tape_inputs(tape), bool);
    if (check->arena.failed)
        return aj_fail_memory(error);
    for (size_t g = 0; options->gammas && g < options->gamma_count; g++)
        if (!aj_mark_inputs(tape, options->gammas[g], check->has_gammas, error))
            return false;
    return aj_bind_inputs(tape, check->run.inputs, check->run.input_count, check->inputs, error);
}

/* A NULL backend is "auto". */
static aj_kernel *compile_for_values(const aj_check *check, const aj_backend *backend,
                                     aj_error *error) {
    aj_compile_options options = check->compile;
    options.precision = AJ_FP64;
    options.greeks = (const char *const[]){NULL};
    options.greek_count = 0;
    options.paths = SETTLING_PATHS;
    return aj_compile_on(backend, check->tape, &options, error);
}

/* It also fixes the training paths, so that every run that bumps has the same fits. */
static bool settle_stages(aj_check *check, aj_error *error) {
    if (!check->tape->is_staged)
        return true;
    check->run.paths = check->paths ? check->paths : SETTLING_PATHS;
    check->run.training_paths = aj_training_paths(&check->run);
    aj_job job = {.options = check->run};
    job.options.paths = aj_smaller(job.options.paths, SETTLING_PATHS);
    check->settler = compile_for_values(check, NULL, error);
    if (!check->settler || !aj_kernel_accepts(check->settler, check->inputs, error) ||
        !aj_trial_open(&check->settled, check->settler->stages, &job, check->inputs, error) ||
        !aj_settle(&check->settled, error))
        return false;
    check->of_path = check->settler->stages->plain;
    check->inputs = check->settled.inputs;
    return true;
}

static bool compile_plain(aj_check *check, aj_error *error) {
    check->plain = compile_for_values(check, check->runner->backend, error);
    return check->plain;
}

aj_check *aj_check_on(const aj_backend *const *backends, size_t count, const aj_tape *tape,
                      const aj_check_options *options, aj_error *error) {
    aj_error cause; /* the stages read why a run failed, whether or not the caller does */
    aj_check *check = calloc(1, sizeof *check);
    bool ok = (check || aj_fail_memory(&cause)) && prepare(check, tape, options, &cause) &&
              settle_stages(check, &cause) && aj_measure_magnitudes(check, &cause) &&
              aj_compare_backends(check, backends, count, &cause) && compile_plain(check, &cause) &&
              aj_survey_inputs(check, &cause) && aj_bump_greeks(check, &cause) &&
              aj_check_gammas(check, options, &cause) && aj_measure_cost(check, &cause) &&
              aj_summarise_check(check, &cause);
    if (ok)
        return check;
    aj_check_free(check);
    aj_fail_as(error, &cause);
    return NULL;
}

/* The oracle, and then the backend that the options name or else all the others. */
static bool list_backends(const aj_check_options *options, const aj_backend **backends,
                          size_t *count, aj_error *error) {
    aj_compile_options compile = aj_compile_defaults();
    const aj_backend *asked;
    if (!aj_options_read(&compile, options->compile, error) ||
        !aj_backend_asked(&compile, &asked, error))
        return false;
    if (asked && !aj_backend_require(asked, compile.device, error))
        return false;
    for (size_t i = 0; i < MOST_BACKENDS && aj_backend_at(i); i++)
        if (i == 0 || !asked || asked == aj_backend_at(i))
            backends[(*count)++] = aj_backend_at(i);
    return true;
}

aj_check *aj_check_run(const aj_tape *tape, const aj_check_options *options, aj_error *error) {
    aj_check_options own = aj_check_defaults();
    const aj_backend *backends[MOST_BACKENDS];
    size_t count = 0;
    if (!aj_options_read(&own, options, error) || !list_backends(&own, backends, &count, error))
        return NULL;
    return aj_check_on(backends, count, tape, &own, error);
}

void aj_check_free(aj_check *check) {
    if (!check)
        return;
    for (size_t i = 0; i < AJ_CONVERGENCE_RUNS; i++)
        aj_result_free(check->convergence[i]);
    aj_result_free(check->result);
    aj_risk_free(check->risk);
    aj_kernel_free(check->runner);
    aj_kernel_free(check->plain);
    aj_trial_close(&check->settled);
    aj_kernel_free(check->settler);
    free(check->backends.items);
    free(check->greeks.items);
    free(check->gammas.items);
    aj_arena_free(&check->arena);
    free(check);
}

const char *aj_check_verdict_name(aj_check_verdict verdict) {
    static const char *const names[] = {"passed", "open", "skipped", "failed"};
    return (size_t)verdict < AJ_COUNT(names) ? names[verdict] : NULL;
}

const aj_check_info *aj_check_about(const aj_check *check) { return &check->info; }

const aj_backend_check *aj_check_backend(const aj_check *check, size_t index) {
    return index < check->backends.count ? &check->backends.items[index] : NULL;
}

const aj_greek_check *aj_check_greek(const aj_check *check, size_t index) {
    return index < check->greeks.count ? &check->greeks.items[index].summary : NULL;
}

const aj_gamma_check *aj_check_gamma(const aj_check *check, size_t index) {
    return index < check->gammas.count ? &check->gammas.items[index] : NULL;
}

const aj_result *aj_check_convergence(const aj_check *check, size_t index) {
    return index < AJ_CONVERGENCE_RUNS ? check->convergence[index] : NULL;
}

const aj_bump *aj_check_bump(const aj_check *check, size_t greek, size_t index) {
    const aj_greek_check *summary = aj_check_greek(check, greek);
    return summary && index < summary->bump_count ? &check->greeks.items[greek].bumps[index] : NULL;
}
