/* A job on a staged kernel: each scenario's stages, the plain kernel, and the sweeps back. */
#include "base/clock.h"
#include "risk/stages/job.h"

/* ---- Each scenario's own paths ---- */

static bool start_result(aj_staged_job *j, size_t scenario, aj_error *error) {
    const aj_run_options *options = &j->job.options;
    aj_run_info info = {.kernel = j->kernel,
                        .inputs = j->job.inputs + scenario * j->stages->inputs,
                        .training_paths =
                            j->stages->largest_basis ? aj_training_paths(options) : 0};
    return (j->results[scenario] = aj_result_new(&info)) || aj_fail_memory(error);
}

static bool settle_scenario(aj_staged_job *j, size_t scenario, aj_error *error) {
    aj_trial *t = &j->trials[scenario];
    const double *inputs = j->job.inputs + scenario * j->stages->inputs;
    if (!aj_kernel_accepts(j->kernel, inputs, error) ||
        !aj_trial_open(t, j->stages, &j->job, inputs, error) || !start_result(j, scenario, error))
        return false;
    t->result = j->results[scenario];
    if (j->job.rule_inputs)
        aj_trial_freeze(t, &j->trials[j->job.scenarios]);
    return aj_settle(t, error) && (aj_warn_of_values(t) || aj_fail_memory(error));
}

static bool settle_scenarios(aj_staged_job *j, double share, aj_error *error) {
    size_t count = j->job.scenarios;
    aj_trial *rules = &j->trials[count];
    if (j->job.rule_inputs &&
        !(aj_trial_open(rules, j->stages, &j->job, j->job.rule_inputs, error) &&
          aj_settle(rules, error)))
        return false;
    for (size_t k = 0; k < count; k++) {
        aj_error cause;
        if (!aj_phases_next(&j->phases, share * (double)(k + 1) / (double)count, error))
            return false;
        if (!settle_scenario(j, k, &cause))
            return count == 1
                       ? aj_fail_as(error, &cause)
                       : aj_fail(error, cause.status, "%s (in scenario %zu)", cause.message, k);
    }
    return true;
}

/* Takes over the plain kernel's result, as the first of those that the scenario's rests on. */
static bool adopt_plain(const aj_trial *t, aj_result *plain, aj_error *error) {
    aj_run_info *info = &t->result->info, own = *info;
    *info = plain->info;
    info->kernel = own.kernel;
    info->inputs = own.inputs;
    info->training_paths = own.training_paths;
    info->warning_count = own.warning_count;
    t->result->batches = plain->batches;
    t->result->has_date_ties = plain->has_date_ties;
    t->result->plain = plain;
    return aj_trial_keep(t, plain, NULL, error);
}

/* ---- The plain kernel, and back ---- */

/* Its errors are those of the paths alone, given the values across them. */
static bool run_plain(aj_staged_job *j, aj_outcome *outcome, aj_error *error) {
    size_t count = j->job.scenarios, width = j->stages->kernel->plan.inputs;
    double *inputs = aj_arena_array(&j->arena, count * width, double);
    aj_outcome plain = {aj_arena_array(&j->arena, count, aj_result *), outcome->contrasts, 0};
    if (j->arena.failed)
        return aj_fail_memory(error);
    for (size_t k = 0; k < count; k++)
        memcpy(inputs + k * width, j->trials[k].inputs, width * sizeof *inputs);
    aj_job job = j->job;
    job.inputs = inputs;
    job.kept.means = j->stages->noise ? NULL : job.kept.means;
    if (!aj_job_run(j->stages->kernel, &job, &plain, error))
        return false;
    bool ok = true;
    for (size_t k = 0; k < count; k++)
        ok &= adopt_plain(&j->trials[k], plain.results[k], error);
    outcome->batches = plain.batches;
    return ok;
}

static bool set_figures(const aj_staged_job *j, const aj_trial *t, double *values,
                        aj_error *error) {
    const aj_figures *layout = &j->kernel->figures;
    aj_result *result = t->result;
    if (!aj_sweep_back(t, layout, result->plain, values, error))
        return false;
    for (size_t f = 0; f < layout->count; f++)
        result->figures[f] = (aj_estimate){values[f], 0};
    for (size_t o = 0; o < layout->outputs; o++)
        result->figures[o].error = result->plain->figures[o].error;
    for (size_t g = 0; g < layout->greeks.count; g++) {
        aj_pair pair = layout->greeks.items[g];
        result->figures[layout->outputs + g].error =
            aj_result_greek_at(result->plain, pair.result, pair.input).error;
    }
    return true;
}

/* A window's bias goes as the square of its reach, and is well under the noise of random paths. It
 * may be far over that of Sobol's. So what half the reach shows of it, beyond noise, is added. */
static bool add_bias_of_windows(const aj_staged_job *j, aj_trial *t, double *values,
                                aj_error *error) {
    aj_result *result = t->result;
    for (size_t k = 0; k < j->stages->nodes.count; k++)
        t->windows[k].span = t->windows[k].inner;
    t->result = NULL; /* which has these sweeps already */
    bool ok = aj_sweep_back(t, &j->kernel->figures, result->plain, values, error);
    for (size_t f = j->kernel->figures.outputs; ok && f < j->kernel->figures.count; f++) {
        aj_estimate *e = &result->figures[f];
        double bias = (e->value - values[f]) * 4 / 3;
        e->error = hypot(e->error, sqrt(fmax(bias * bias - 4 * e->error * e->error, 0)));
    }
    return ok;
}

static bool has_windows(const aj_stages *s) {
    for (size_t i = 0; i < s->sweeps.count; i++)
        if (s->sweeps.items[i].has_quantile)
            return true;
    return false;
}

static bool run_scenarios(aj_staged_job *j, aj_outcome *outcome, aj_error *error) {
    unsigned noise = j->stages->noise & (j->job.rule_inputs ? AJ_FROM_LIVE_VALUE : ~0U);
    double *values = aj_arena_array(&j->arena, j->kernel->figures.count, double);
    bool ok = (values || aj_fail_memory(error)) && settle_scenarios(j, 0.3, error) &&
              aj_phases_next(&j->phases, noise ? 0.7 : 1, error) && run_plain(j, outcome, error);
    for (size_t k = 0; ok && k < j->job.scenarios; k++)
        ok = set_figures(j, &j->trials[k], values, error);
    ok = ok && (!noise || aj_replicate(j, noise, outcome, error));
    bool is_biased = j->job.options.sampler == AJ_SOBOL && has_windows(j->stages);
    for (size_t k = 0; ok && is_biased && k < j->job.scenarios; k++)
        ok = add_bias_of_windows(j, &j->trials[k], values, error);
    return ok;
}

/* ---- The whole ---- */

static void finish_record(aj_result *result, double start) {
    aj_run_info *info = &result->info;
    info->arcs = 0;
    for (size_t p = 0; p < result->parts.count; p++) {
        const aj_run_info *part = &result->parts.items[p].result->info;
        info->arcs += part->arcs;
        info->threads = part->threads > info->threads ? part->threads : info->threads;
    }
    info->run_seconds = aj_seconds() - start;
}

bool aj_stages_run(const aj_kernel *kernel, const aj_job *job, aj_outcome *outcome,
                   aj_error *error) {
    double start = aj_seconds();
    aj_staged_job j = {kernel, kernel->stages, .job = *job};
    aj_phases_open(&j.phases, &j.job.options);
    j.trials = aj_arena_array(&j.arena, job->scenarios + 1, aj_trial);
    j.results = aj_arena_array(&j.arena, job->scenarios, aj_result *);
    bool has_room = !j.arena.failed;
    aj_schedule checked;
    bool ok = (has_room || aj_fail_memory(error)) &&
              aj_job_schedule(kernel, job, &checked, error) && run_scenarios(&j, outcome, error);
    for (size_t k = 0; has_room && k <= job->scenarios; k++)
        aj_trial_close(&j.trials[k]);
    for (size_t k = 0; has_room && k < job->scenarios; k++) {
        if (ok)
            finish_record(j.results[k], start);
        else
            aj_result_free(j.results[k]);
        outcome->results[k] = ok ? j.results[k] : NULL;
    }
    aj_arena_free(&j.arena);
    return ok;
}
