/* Errors that include the noise of the values across paths.
 *
 * That noise reaches a Greek through second derivatives, and through the ratios that the sweeps
 * take. So errors come from replicates: the whole calculation again, many times, each on a small
 * share of fresh paths. A figure's variance falls as that share grows. */
#include "engine/random/own.h"
#include "risk/stages/job.h"

enum {
    FEWEST_PATHS = 512,     /* in a replicate */
    FEWEST_BEYOND = 16,     /* of those, past a quantile */
    PER_FUNCTION = 150,     /* of its training paths */
    PER_RULE = 2500,        /* more, since a poor rule has larger jumps */
    PATHS_PER_BATCH = 2048, /* enough for the arcs to keep their proportion */
    MOST_BATCHES = 32
};
static const double LEAST_SHARE = 1.0 / 256;

typedef struct replication {
    aj_staged_job *j;
    unsigned noise;
    size_t figures, count;
    double share;   /* of the job's paths, in each replicate */
    uint64_t paths; /* that many */
    uint32_t scrambles;
    double *copies; /* [scenario][figure][replicate] */
    double *scratch;
} replication;

static double *copies_of(const replication *r, size_t scenario, size_t figure) {
    return r->copies + (scenario * r->figures + figure) * AJ_MOST_REPLICATES;
}

/* ---- Running them ---- */

/* As small as lets each still behave like the whole. */
static double least_share(const replication *r) {
    const aj_stages *s = r->j->stages;
    const aj_trial *t = r->j->trials;
    double paths = FEWEST_PATHS, training = 0;
    for (size_t k = 0; k < s->nodes.count; k++) {
        const aj_node *node = aj_value_node(s, k);
        double p = t->windows[k].probability;
        if (node->op == AJ_OP_QUANTILE)
            paths = fmax(paths, FEWEST_BEYOND / fmin(p, 1 - p));
        if (node->op == AJ_OP_FIT)
            training = fmax(training, PER_FUNCTION * (double)aj_basis_size(node));
        if (node->op == AJ_OP_RULE && r->noise & AJ_FROM_EXERCISE)
            training = fmax(training, PER_RULE + PER_FUNCTION * (double)aj_basis_size(node));
    }
    double needed =
        fmax(paths / (double)t->job.options.paths, training / (double)t->training_paths);
    return fmax(LEAST_SHARE, needed);
}

/* Fewer serve where they would cost more than the job, as they do when they fit exercise rules. */
static void choose_size(replication *r, double share) {
    const aj_run_options *options = &r->j->job.options;
    share = fmin(share, 1);
    r->paths = 2 * (uint64_t)ceil(share * (double)options->paths / 2);
    if (options->sampler == AJ_SOBOL) {
        r->scrambles = (uint32_t)ceil(share * AJ_SCRAMBLES);
        r->paths = r->scrambles * aj_larger(options->paths / AJ_SCRAMBLES, 1);
    }
    r->share = (double)r->paths / (double)options->paths;
    bool is_dear = r->share * AJ_MOST_REPLICATES > 1 && r->paths > FEWEST_PATHS;
    r->count = AJ_MOST_REPLICATES / (r->noise & AJ_FROM_EXERCISE ? 4 : is_dear ? 2 : 1);
    if (r->j->job.replicate_budget)
        r->count = aj_smaller(r->count, (size_t)((double)r->j->job.replicate_budget / share));
}

static void shrink(const replication *r, const aj_trial *whole, size_t number, aj_trial *t) {
    t->job.options.paths = r->paths;
    t->job.options.seed = aj_seed_beyond(t->job.options.seed, 2 * (number + 1));
    t->job.batches = aj_smaller(aj_larger(r->paths / PATHS_PER_BATCH, 1), MOST_BATCHES);
    t->whole = whole;
    t->scrambles = r->scrambles;
    t->training_paths = (uint64_t)ceil(r->share * (double)t->training_paths);
    if (!(r->noise & AJ_FROM_EXERCISE))
        aj_trial_freeze(t, whole);
}

static bool run_one(const replication *r, size_t scenario, size_t number, aj_error *error) {
    const aj_staged_job *j = r->j;
    aj_trial t;
    aj_result *plain = NULL;
    bool ok = aj_trial_open(&t, j->stages, &j->job, j->trials[scenario].inputs, error);
    if (ok)
        shrink(r, &j->trials[scenario], number, &t);
    if (ok && j->job.options.draws)
        ok = aj_own_draws_resample(&t.job.options, j->job.options.paths, &t.arena, error);
    ok = ok && aj_settle(&t, error) &&
         (plain = aj_trial_run(&t, j->stages->kernel, t.inputs, false, error)) &&
         aj_sweep_back(&t, &j->kernel->figures, plain, r->scratch, error);
    for (size_t f = 0; ok && f < r->figures; f++)
        copies_of(r, scenario, f)[number] = r->scratch[f];
    aj_result_free(plain);
    aj_trial_close(&t);
    return ok;
}

static bool run_all(const replication *r, aj_error *error) {
    double start = r->j->phases.to;
    for (size_t number = 0; number < r->count; number++) {
        double done = (double)(number + 1) / (double)r->count;
        if (!aj_phases_next(&r->j->phases, start + (1 - start) * done, error))
            return false;
        for (size_t k = 0; k < r->j->job.scenarios; k++)
            if (!run_one(r, k, number, error))
                return false;
    }
    return true;
}

/* A few paths may divide by a mean of 0, or break a requirement, where many do not. If even as many
 * as the job's may, its figures are luck. */
static bool run_large_enough(replication *r, aj_error *error) {
    aj_error cause;
    for (choose_size(r, least_share(r)); !run_all(r, &cause); choose_size(r, 8 * r->share)) {
        if (cause.status != AJ_NOT_FINITE && cause.status != AJ_INVALID)
            return aj_fail_as(error, &cause);
        if (r->share * 2 > 1)
            return aj_fail(error, cause.status,
                           "on other draws, which were to give the errors: %s. More paths may help",
                           cause.message);
    }
    return true;
}

/* ---- Reading them ---- */

static double mean_of(const double *copies, size_t count) {
    double offset = 0;
    for (size_t i = 1; i < count; i++)
        offset += copies[i] - copies[0];
    return copies[0] + offset / (double)count;
}

/* Exercise only adds noise, so there the error of the paths alone is a floor. */
static void set_error(const replication *r, unsigned noise, const double *copies, aj_estimate *e) {
    double mean = mean_of(copies, r->count), squares = 0;
    for (size_t i = 0; i < r->count; i++)
        squares += (copies[i] - mean) * (copies[i] - mean);
    double error = sqrt(squares / (double)(r->count - 1) * r->share);
    e->error = noise == AJ_FROM_EXERCISE && e->error > error ? e->error : error;
    if (!isfinite(e->value))
        *e = (aj_estimate){NAN, NAN};
}

static unsigned noise_of(const replication *r, size_t figure) {
    const aj_figures *layout = &r->j->kernel->figures;
    const uint8_t *noises = r->j->stages->noises;
    if (figure < layout->outputs)
        return noises[figure] & AJ_FROM_LIVE_VALUE;
    return noises[layout->greeks.items[figure - layout->outputs].result] & r->noise;
}

/* Means for groups that vary about each figure as that many equal shares of its paths would. */
static void keep_groups(const replication *r, size_t scenario, size_t figure, double value) {
    aj_group_means kept = r->j->job.kept;
    const double *copies = copies_of(r, scenario, figure);
    size_t count = aj_smaller(kept.groups, r->count);
    double mean = mean_of(copies, count), scale = sqrt(r->share * (double)kept.groups);
    double *groups = kept.means + (scenario * r->figures + figure) * kept.groups;
    for (size_t g = 0; g < kept.groups; g++)
        groups[g] = value + scale * (copies[g % count] - mean);
}

static void set_errors(const replication *r, size_t scenario) {
    aj_result *result = r->j->results[scenario];
    for (size_t f = 0; f < r->figures; f++) {
        if (noise_of(r, f))
            set_error(r, noise_of(r, f), copies_of(r, scenario, f), &result->figures[f]);
        if (r->j->job.kept.means)
            keep_groups(r, scenario, f, result->figures[f].value);
    }
    result->batches = aj_smaller(result->batches, r->count);
}

typedef struct contrast {
    unsigned noise;
    double value, copies[AJ_MOST_REPLICATES];
} contrast;

static void add_term(const replication *r, aj_term term, contrast *c) {
    size_t f = aj_figure_of(&r->j->kernel->figures, term.output, term.input);
    if (f == AJ_NOT_FOUND)
        return;
    c->noise |= noise_of(r, f);
    c->value += term.weight * r->j->results[term.scenario]->figures[f].value;
    for (size_t i = 0; i < r->count; i++)
        c->copies[i] += term.weight * copies_of(r, term.scenario, f)[i];
}

static bool set_contrasts(const replication *r, aj_outcome *outcome) {
    const aj_job *job = &r->j->job;
    contrast *all = aj_arena_array(&r->j->arena, job->contrasts, contrast);
    for (size_t t = 0; all && t < job->term_count; t++)
        add_term(r, job->terms[t], &all[job->terms[t].contrast]);
    for (size_t c = 0; all && c < job->contrasts; c++) {
        if (!all[c].noise)
            continue;
        outcome->contrasts[c].value = all[c].value;
        set_error(r, all[c].noise, all[c].copies, &outcome->contrasts[c]);
        outcome->batches = aj_smaller(outcome->batches, r->count);
    }
    return all;
}

bool aj_replicate(aj_staged_job *j, unsigned noise, aj_outcome *outcome, aj_error *error) {
    replication r = {j, noise, .figures = j->kernel->figures.count};
    r.copies = aj_arena_array(&j->arena, j->job.scenarios * r.figures * AJ_MOST_REPLICATES, double);
    r.scratch = aj_arena_array(&j->arena, r.figures, double);
    if (!(r.copies && r.scratch))
        return aj_fail_memory(error);
    if (!run_large_enough(&r, error))
        return false;
    for (size_t k = 0; k < j->job.scenarios; k++)
        set_errors(&r, k);
    return set_contrasts(&r, outcome) || aj_fail_memory(error);
}
