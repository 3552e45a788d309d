/* A job on a staged kernel.
 *
 * With only frozen values it is a job on the plain kernel, whose errors are exact for those values.
 *
 * A live value's noise reaches a Greek through second derivatives, and through the ratios that the
 * sweeps take. So errors come from replicates: the whole calculation again, many times, each on a
 * small share of fresh paths. A figure's variance falls as that share grows. */
#include "base/clock.h"
#include "risk/progress.h"
#include "risk/stages/plan.h"

enum {
    REPLICATES = 64,
    FEWEST_PATHS = 512,     /* in a replicate */
    FEWEST_BEYOND = 24,     /* of those, past a quantile */
    PER_FUNCTION = 100,     /* of its training paths */
    PATHS_PER_BATCH = 2048, /* enough for the arcs to keep their proportion */
    MOST_BATCHES = 32
};
static const double LEAST_SHARE = 1.0 / 128;

typedef struct staged_job {
    const aj_kernel *kernel;
    const aj_stages *stages;
    aj_job job;
    aj_phases phases;
    size_t figures;
    aj_trial *trials; /* by scenario, and then one for the job's `rule_inputs` */
    aj_result **results;
    size_t replicates;
    double share;   /* of the job's paths, in each replicate */
    double *copies; /* [scenario][replicate][figure] */
    aj_arena arena;
} staged_job;

/* ---- Each scenario's own paths ---- */

static void copy_frozen(aj_trial *to, const aj_trial *from) {
    const aj_stages *s = to->stages;
    memcpy(to->inputs + s->inputs, from->inputs + s->inputs, s->nodes.count * sizeof *to->inputs);
    to->keeps_frozen = true;
}

static bool start_result(staged_job *j, size_t scenario, aj_error *error) {
    const aj_run_options *options = &j->job.options;
    aj_run_info info = {.kernel = j->kernel,
                        .inputs = j->job.inputs + scenario * j->stages->inputs,
                        .training_paths = j->stages->largest_basis ? aj_training_paths(options) : 0};
    return (j->results[scenario] = aj_result_new(&info)) || aj_fail_memory(error);
}

static bool settle_scenario(staged_job *j, size_t scenario, aj_error *error) {
    aj_trial *t = &j->trials[scenario];
    const double *inputs = j->job.inputs + scenario * j->stages->inputs;
    if (!aj_kernel_accepts(j->kernel, inputs, error) ||
        !aj_trial_open(t, j->stages, &j->job, inputs, error) || !start_result(j, scenario, error))
        return false;
    t->result = j->results[scenario];
    if (j->job.rule_inputs)
        copy_frozen(t, &j->trials[j->job.scenarios]);
    return aj_settle(t, error) && (aj_warn_of_few_paths(t) || aj_fail_memory(error));
}

static bool settle_scenarios(staged_job *j, double share, aj_error *error) {
    size_t count = j->job.scenarios;
    aj_trial *rules = &j->trials[count];
    if (j->job.rule_inputs && !(aj_trial_open(rules, j->stages, &j->job, j->job.rule_inputs, error) &&
                                aj_settle(rules, error)))
        return false;
    for (size_t k = 0; k < count; k++) {
        aj_error cause;
        if (!aj_phases_next(&j->phases, share * (double)(k + 1) / (double)count, error))
            return false;
        if (!settle_scenario(j, k, &cause))
            return count == 1 ? aj_fail_as(error, &cause)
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

/* ---- With only frozen values ---- */

static bool run_frozen(staged_job *j, aj_outcome *outcome, aj_error *error) {
    size_t count = j->job.scenarios, width = j->stages->kernel->plan.inputs;
    double *inputs = aj_arena_array(&j->arena, count * width, double);
    aj_outcome plain = {aj_arena_array(&j->arena, count, aj_result *), outcome->contrasts, 0};
    if (j->arena.failed)
        return aj_fail_memory(error);
    for (size_t k = 0; k < count; k++)
        memcpy(inputs + k * width, j->trials[k].inputs, width * sizeof *inputs);
    aj_job job = j->job;
    job.inputs = inputs;
    if (!aj_phases_next(&j->phases, 1, error) || !aj_job_run(j->stages->kernel, &job, &plain, error))
        return false;
    bool ok = true;
    for (size_t k = 0; k < count; k++) {
        memcpy(j->results[k]->figures, plain.results[k]->figures, j->figures * sizeof(aj_estimate));
        ok &= adopt_plain(&j->trials[k], plain.results[k], error);
    }
    outcome->batches = plain.batches;
    return ok;
}

/* ---- Replicates ---- */

/* As small as lets each still behave like the whole. */
static double least_share(const staged_job *j) {
    const aj_stages *s = j->stages;
    const aj_trial *t = j->trials;
    double paths = FEWEST_PATHS;
    for (size_t k = 0; k < s->nodes.count; k++) {
        double p = t->windows[k].probability;
        if (aj_value_node(s, k)->op == AJ_OP_QUANTILE)
            paths = fmax(paths, FEWEST_BEYOND / fmin(p, 1 - p));
    }
    double for_fits = PER_FUNCTION * (double)s->largest_live_basis / (double)t->training_paths;
    return fmax(LEAST_SHARE, fmax(paths / (double)t->whole_paths, for_fits));
}

/* Sets the size of a replicate, and makes the job's share exactly that. */
static void size_replicate(staged_job *j, aj_trial *t) {
    double whole = (double)t->whole_paths, share = fmin(j->share, 1);
    uint64_t paths = 2 * (uint64_t)ceil(share * whole / 2);
    if (t->job.options.sampler == AJ_SOBOL) {
        t->scrambles = (uint32_t)ceil(share * AJ_SCRAMBLES);
        paths = t->scrambles * aj_larger(t->whole_paths / AJ_SCRAMBLES, 1);
    }
    j->share = (double)paths / whole;
    t->job.options.paths = paths;
    t->job.batches = aj_smaller(aj_larger(paths / PATHS_PER_BATCH, 1), MOST_BATCHES);
    t->training_paths = (uint64_t)ceil(j->share * (double)t->training_paths);
}

static bool run_replicate(staged_job *j, size_t scenario, size_t replicate, double share,
                          aj_error *error) {
    const aj_trial *whole = &j->trials[scenario];
    double *figures = j->copies + (scenario * j->replicates + replicate) * j->figures;
    aj_trial t;
    aj_result *plain = NULL;
    bool ok = aj_trial_open(&t, j->stages, &j->job, whole->inputs, error);
    if (ok) {
        j->share = share;
        size_replicate(j, &t);
        copy_frozen(&t, whole);
        t.job.options.seed = aj_seed_beyond(j->job.options.seed, 2 * (replicate + 1));
    }
    ok = ok && aj_settle(&t, error) &&
         (plain = aj_trial_run(&t, j->stages->kernel, t.inputs, false, error)) &&
         aj_sweep_back(&t, &j->kernel->figures, plain, figures, error);
    aj_result_free(plain);
    aj_trial_close(&t);
    return ok;
}

static bool try_replicates(staged_job *j, double share, aj_error *error) {
    double start = j->phases.to;
    for (size_t r = 0; r < j->replicates; r++) {
        double done = (double)(r + 1) / (double)j->replicates;
        if (!aj_phases_next(&j->phases, start + (1 - start) * done, error))
            return false;
        for (size_t k = 0; k < j->job.scenarios; k++)
            if (!run_replicate(j, k, r, share, error))
                return false;
    }
    return true;
}

/* A few paths may divide by a mean of 0, or break a requirement, where many do not. If even as many
 * as the job's may, its figures are luck. */
static bool run_replicates(staged_job *j, aj_error *error) {
    bool is_sobol = j->job.options.sampler == AJ_SOBOL;
    j->replicates = is_sobol ? AJ_SCRAMBLES : REPLICATES;
    j->copies = aj_arena_array(&j->arena, j->job.scenarios * j->replicates * j->figures, double);
    if (!j->copies)
        return aj_fail_memory(error);
    aj_error cause;
    double share = least_share(j);
    while (!try_replicates(j, share, &cause)) {
        if (cause.status != AJ_NOT_FINITE && cause.status != AJ_INVALID)
            return aj_fail_as(error, &cause);
        if (share >= 1)
            return aj_fail(error, cause.status,
                           "on other draws, which were to give the errors: %s. More paths may help",
                           cause.message);
        share *= 8;
    }
    return true;
}

/* ---- With live values ---- */

static double mean_of(const double *copies, size_t stride, size_t count) {
    double offset = 0;
    for (size_t r = 1; r < count; r++)
        offset += copies[r * stride] - copies[0];
    return copies[0] + offset / (double)count;
}

static aj_estimate estimate(const staged_job *j, double value, const double *copies, size_t stride) {
    double mean = mean_of(copies, stride, j->replicates), squares = 0;
    for (size_t r = 0; r < j->replicates; r++)
        squares += (copies[r * stride] - mean) * (copies[r * stride] - mean);
    double error = sqrt(squares / (double)(j->replicates - 1) * j->share);
    return isfinite(value) ? (aj_estimate){value, error} : (aj_estimate){NAN, NAN};
}

static const double *copies_of(const staged_job *j, size_t scenario, size_t figure) {
    return j->copies + scenario * j->replicates * j->figures + figure;
}

/* An output that reads no live value keeps the errors of its own paths. */
static void set_errors(const staged_job *j, size_t scenario) {
    const aj_figures *layout = &j->kernel->figures;
    aj_result *result = j->results[scenario];
    for (size_t f = 0; f < j->figures; f++) {
        aj_pair pair = f < layout->outputs ? (aj_pair){(aj_id)f, AJ_NONE}
                                           : layout->greeks.items[f - layout->outputs];
        aj_estimate *figure = &result->figures[f];
        if (j->stages->is_noisy[pair.result])
            *figure = estimate(j, figure->value, copies_of(j, scenario, f), j->figures);
        else if (pair.input == AJ_NONE)
            *figure = aj_result_value_at(result->plain, pair.result);
        else
            *figure = aj_result_greek_at(result->plain, pair.result, pair.input);
    }
    result->batches = j->replicates;
}

/* Means for groups that vary about each figure as that many equal shares of its paths would. */
static void keep_groups(const staged_job *j, size_t scenario) {
    aj_group_means kept = j->job.kept;
    size_t count = aj_smaller(kept.groups, j->replicates);
    for (size_t f = 0; kept.means && f < j->figures; f++) {
        const double *copies = copies_of(j, scenario, f);
        double mean = mean_of(copies, j->figures, count), scale = sqrt(j->share * (double)count);
        for (size_t g = 0; g < kept.groups; g++)
            kept.means[(scenario * j->figures + f) * kept.groups + g] =
                j->results[scenario]->figures[f].value +
                scale * (copies[g % count * j->figures] - mean);
    }
}

static bool set_contrasts(staged_job *j, aj_estimate *contrasts, aj_error *error) {
    size_t width = j->replicates + 1; /* the last is the job's own */
    double *sums = aj_arena_array(&j->arena, j->job.contrasts * width, double);
    if (!sums)
        return aj_fail_memory(error);
    for (const aj_term *term = j->job.terms; term && term < j->job.terms + j->job.term_count; term++) {
        size_t f = aj_figure_of(&j->kernel->figures, term->output, term->input);
        if (f == AJ_NOT_FOUND)
            continue;
        double *sum = sums + term->contrast * width;
        for (size_t r = 0; r < j->replicates; r++)
            sum[r] += term->weight * copies_of(j, term->scenario, f)[r * j->figures];
        sum[j->replicates] += term->weight * j->results[term->scenario]->figures[f].value;
    }
    for (size_t c = 0; c < j->job.contrasts; c++)
        contrasts[c] = estimate(j, sums[c * width + j->replicates], sums + c * width, 1);
    return true;
}

static bool find_figures(staged_job *j, size_t scenario, double *figures, aj_error *error) {
    const aj_trial *t = &j->trials[scenario];
    aj_result *plain = aj_trial_run(t, j->stages->kernel, t->inputs, false, error);
    if (!plain || !adopt_plain(t, plain, error) ||
        !aj_sweep_back(t, &j->kernel->figures, plain, figures, error))
        return false;
    for (size_t f = 0; f < j->figures; f++)
        t->result->figures[f].value = figures[f];
    return true;
}

static bool run_live(staged_job *j, aj_outcome *outcome, aj_error *error) {
    double *figures = aj_arena_array(&j->arena, j->figures, double);
    bool ok = (figures || aj_fail_memory(error)) && aj_phases_next(&j->phases, 0.7, error);
    for (size_t k = 0; ok && k < j->job.scenarios; k++)
        ok = find_figures(j, k, figures, error);
    ok = ok && run_replicates(j, error);
    for (size_t k = 0; ok && k < j->job.scenarios; k++) {
        set_errors(j, k);
        keep_groups(j, k);
    }
    outcome->batches = j->replicates;
    return ok && set_contrasts(j, outcome->contrasts, error);
}

/* ---- The whole ---- */

bool aj_stages_run(const aj_kernel *kernel, const aj_job *job, aj_outcome *outcome,
                   aj_error *error) {
    double start = aj_seconds();
    staged_job j = {kernel, kernel->stages, *job, .figures = kernel->figures.count};
    aj_phases_open(&j.phases, &j.job.options);
    j.trials = aj_arena_array(&j.arena, job->scenarios + 1, aj_trial);
    j.results = aj_arena_array(&j.arena, job->scenarios, aj_result *);
    bool has_room = !j.arena.failed;
    aj_schedule checked;
    bool ok = (has_room || aj_fail_memory(error)) && aj_job_schedule(kernel, job, &checked, error) &&
              settle_scenarios(&j, 0.3, error) &&
              (j.stages->has_live_value ? run_live : run_frozen)(&j, outcome, error);
    for (size_t k = 0; has_room && k <= job->scenarios; k++)
        aj_trial_close(&j.trials[k]);
    for (size_t k = 0; has_room && k < job->scenarios; k++) {
        if (ok)
            j.results[k]->info.run_seconds = aj_seconds() - start;
        else
            aj_result_free(j.results[k]);
        outcome->results[k] = ok ? j.results[k] : NULL;
    }
    aj_arena_free(&j.arena);
    return ok;
}
