/* Finding each value across paths, stage by stage. */
#include "risk/bumping.h"
#include "risk/stages/plan.h"

uint64_t aj_training_paths(const aj_run_options *options) {
    enum { FEWEST = 8192, PER_ROOT = 128 };
    if (options->training_paths)
        return options->training_paths;
    return aj_larger(FEWEST, PER_ROOT * (uint64_t)ceil(sqrt((double)options->paths)));
}

/* ---- Trials ---- */

bool aj_trial_open(aj_trial *t, const aj_stages *s, const aj_job *job, const double *inputs,
                   aj_error *error) {
    *t = (aj_trial){s, .job = {job->options, .scenarios = 1, .nudge = job->nudge},
                    .training_paths = aj_training_paths(&job->options)};
    t->job.is_pathwise = job->is_pathwise;
    t->job.quantile_lift = job->quantile_lift;
    t->job.inputs = t->inputs = aj_arena_array(&t->arena, s->inputs + s->nodes.count, double);
    t->windows = aj_arena_array(&t->arena, s->nodes.count, aj_window);
    t->fits = aj_arena_array(&t->arena, s->nodes.count, aj_fit);
    if (t->arena.failed)
        return aj_fail_memory(error);
    for (size_t i = 0; i < s->inputs; i++)
        t->inputs[i] = inputs[i];
    return t->training_paths <= AJ_MAX_TRAINING_NUMBERS ||
           aj_fail(error, AJ_INVALID, "the training paths are past the limit of %d",
                   AJ_MAX_TRAINING_NUMBERS);
}

void aj_trial_close(aj_trial *t) { aj_arena_free(&t->arena); }

void aj_trial_freeze(aj_trial *t, const aj_trial *from) {
    const aj_stages *s = t->stages;
    memcpy(t->inputs + s->inputs, from->inputs + s->inputs, s->nodes.count * sizeof *t->inputs);
    t->keeps_frozen = true;
}

aj_job aj_training_job(const aj_trial *t) {
    aj_job job = t->job;
    job.options.paths = t->training_paths;
    job.options.sampler = AJ_PHILOX;
    job.options.draws = NULL;
    job.options.seed = aj_seed_beyond(job.options.seed, 1);
    return job;
}

/* A replicate under Sobol has scrambles as long as the whole's, and fewer of them. */
static bool job_for(const aj_trial *t, const aj_kernel *kernel, aj_schedule *schedule, aj_job *job,
                    aj_error *error) {
    *job = t->job;
    if (!t->scrambles)
        return true;
    job->options.paths = t->job.options.paths / t->scrambles * AJ_SCRAMBLES;
    if (!aj_job_schedule(kernel, job, schedule, error))
        return false;
    schedule->samples = job->options.paths = t->job.options.paths;
    schedule->scrambles = t->scrambles;
    schedule->chunks = (uint64_t)t->scrambles << schedule->batch_level;
    job->schedule = schedule;
    return true;
}

aj_result *aj_trial_run(const aj_trial *t, const aj_kernel *kernel, const double *inputs,
                        bool is_on_training_paths, aj_error *error) {
    aj_job job = aj_training_job(t);
    aj_schedule schedule;
    if (!is_on_training_paths && !job_for(t, kernel, &schedule, &job, error))
        return NULL;
    job.inputs = inputs;
    return aj_job_result(kernel, &job, error);
}

bool aj_trial_keep(const aj_trial *t, aj_result *result, const aj_ids *outputs, aj_error *error) {
    if (t->result && aj_push(&t->result->parts, (aj_result_part){result, outputs}))
        return true;
    aj_result_free(result);
    return !t->result || aj_fail_memory(error);
}

/* ---- Stages ---- */

static bool find_means(aj_trial *t, const aj_reduction *r, aj_error *error) {
    static const aj_ids NO_OUTPUTS = {0};
    aj_result *result = aj_trial_run(t, r->kernel, t->inputs, false, error);
    for (size_t i = 0; result && i < r->values.count; i++)
        t->inputs[t->stages->inputs + r->values.items[i]] = result->figures[i].value;
    return result && aj_trial_keep(t, result, &NO_OUTPUTS, error);
}

/* One that depends on an earlier stage has met no check yet. */
static bool need_probability(const aj_stages *s, size_t value, double p, aj_error *error) {
    if (p > 0 && p < 1)
        return true;
    aj_text site = {0};
    aj_site_describe(s->tape, aj_value_node(s, value)->site, &site);
    aj_error_set(error, AJ_INVALID, "%sthe probability must lie between 0 and 1, but is %g",
                 site.data ? site.data : "", p);
    aj_text_free(&site);
    return false;
}

/* `values` is room for the plain tape's nodes, and then its draws, which no probability reads. */
static bool find_windows(aj_trial *t, const aj_reduction *r, double *values, aj_window *windows,
                         aj_error *error) {
    const aj_stages *s = t->stages;
    const aj_program *program = &s->plain->program;
    aj_program_evaluate(program, (aj_leaves){t->inputs, values + program->nodes.count}, values);
    for (size_t i = 0; i < r->values.count; i++) {
        windows[i].probability = values[aj_value_operand(s, r->values.items[i], 1)];
        windows[i].whole = t->whole ? &t->whole->windows[r->values.items[i]] : NULL;
        if (!need_probability(s, r->values.items[i], windows[i].probability, error))
            return false;
    }
    aj_job job;
    aj_schedule schedule;
    return job_for(t, r->kernel, &schedule, &job, error) &&
           aj_find_quantiles(r->kernel, &job, windows, error);
}

/* A replicate's few paths put its own quantile far from the job's, perhaps across a break. The
 * Bahadur form, which is linear in the count of paths, has only the noise that the job's has. But
 * it needs a window to give its slope, and paths that are compared with the quantile must split as
 * the probability says. */
static double value_of_quantile(const aj_trial *t, size_t value) {
    const aj_window *w = &t->windows[value], *whole = w->whole;
    bool has_slope = whole && whole->reach > 0 && !whole->is_near_break;
    if (has_slope && !t->stages->is_read_by_paths[value])
        return whole->quantile + whole->sparsity * (w->probability - w->share_at_most);
    return w->quantile + t->job.quantile_lift * fmax(fabs(w->span.low), fabs(w->span.high));
}

static bool find_quantiles(aj_trial *t, const aj_reduction *r, aj_error *error) {
    const aj_tape *plain = t->stages->plain;
    double *values = calloc(plain->program.nodes.count + plain->draws.count, sizeof *values);
    aj_window *windows = calloc(r->values.count, sizeof *windows);
    bool ok = ((values && windows) || aj_fail_memory(error)) &&
              find_windows(t, r, values, windows, error);
    for (size_t i = 0; ok && i < r->values.count; i++) {
        t->windows[r->values.items[i]] = windows[i];
        t->inputs[t->stages->inputs + r->values.items[i]] =
            value_of_quantile(t, r->values.items[i]);
    }
    free(values);
    free(windows);
    return ok;
}

static bool reduce_stage(aj_trial *t, const aj_stage *stage, aj_error *error) {
    return (!stage->means.kernel || find_means(t, &stage->means, error)) &&
           (!stage->quantiles.kernel || find_quantiles(t, &stage->quantiles, error));
}

/* ---- A stage that fails ---- */

static void make_inputs(const aj_stages *s, const aj_ids *values, aj_tape *tape) {
    for (size_t i = 0; i < values->count; i++) {
        aj_id node = s->nodes.items[values->items[i]];
        tape->program.nodes.items[node] = s->plain->program.nodes.items[node];
    }
}

/* Checks those that need only the means and quantiles of the first `count` stages. */
static bool requirements_hold_after(const aj_trial *t, size_t count, aj_error *error) {
    const aj_stages *s = t->stages;
    aj_tape *tape = aj_tape_copy(s->tape);
    for (size_t i = 0; tape && i < count; i++) {
        make_inputs(s, &s->stages.items[i].means.values, tape);
        make_inputs(s, &s->stages.items[i].quantiles.values, tape);
    }
    aj_requirements so_far = {0};
    bool ok = ((tape && aj_requirements_make(tape, &so_far)) || aj_fail_memory(error)) &&
              aj_requirements_hold(&so_far, t->inputs, error);
    aj_requirements_free(&so_far);
    aj_tape_free(tape);
    return ok;
}

/* Only the plain kernel checks a requirement on a mean, and it runs last. A broken one, such as a
 * solve with no solution, is told in place of the NaN that it leads to. */
static bool fail_after(const aj_trial *t, size_t count, const aj_error *cause, aj_error *error) {
    if (aj_is_outside_domain(cause) && !requirements_hold_after(t, count, error))
        return false;
    return aj_fail_as(error, cause);
}

/* ---- The whole ---- */

bool aj_settle(aj_trial *t, aj_error *error) {
    aj_error cause;
    for (size_t i = 0; i < t->stages->stages.count; i++) {
        const aj_stage *stage = &t->stages->stages.items[i];
        if (!reduce_stage(t, stage, &cause))
            return fail_after(t, i, &cause, error);
        if (!aj_train(t, &stage->training, &cause))
            return fail_after(t, i + 1, &cause, error);
    }
    return true;
}

double *aj_stages_settle(const aj_kernel *kernel, const aj_job *job, aj_error *error) {
    size_t size = kernel->stages->kernel->plan.inputs * sizeof(double);
    aj_trial t = {0};
    double *inputs = NULL;
    if (aj_kernel_accepts(kernel, job->inputs, error) &&
        aj_trial_open(&t, kernel->stages, job, job->inputs, error) && aj_settle(&t, error) &&
        ((inputs = malloc(size)) || aj_fail_memory(error)))
        memcpy(inputs, t.inputs, size);
    aj_trial_close(&t);
    return inputs;
}
