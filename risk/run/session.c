#include "risk/run/session.h"

#include "base/clock.h"
#include "risk/run/cancelled.h"
#include "risk/run/options.h"
#include "risk/run/reliability.h"
#include "risk/run/threads.h"
#include "risk/stages/stages.h"

static const double WORTH_THREADS = 1e5; /* paths times nodes */

static bool check_scenarios(const aj_kernel *kernel, const aj_job *job, aj_error *error) {
    for (size_t s = 0; s < job->scenarios; s++) {
        aj_error cause;
        if (aj_kernel_accepts(kernel, job->inputs + s * kernel->plan.inputs, &cause))
            continue;
        return job->scenarios == 1
                   ? aj_fail_as(error, &cause)
                   : aj_fail(error, cause.status, "%s (in scenario %zu)", cause.message, s);
    }
    return job->scenarios > 0 || aj_fail(error, AJ_INVALID, "a job needs a scenario");
}

static bool locate_terms(aj_session *s) {
    s->term_figures = aj_arena_array(&s->arena, s->job->term_count, size_t);
    for (size_t t = 0; s->term_figures && t < s->job->term_count; t++) {
        const aj_term *term = &s->job->terms[t];
        size_t figure = aj_figure_of(&s->kernel->figures, term->output, term->input);
        s->term_figures[t] = figure == AJ_NOT_FOUND ? figure : term->scenario * s->figures + figure;
    }
    return s->term_figures != NULL;
}

/* Each chunk is carried back through the hoisted work, so that work must not make chunks small. */
static size_t hoisted_nodes(const aj_kernel *kernel) {
    size_t all = kernel->tape->program.nodes.count;
    const aj_hoisted *hoisted = &kernel->plan.hoisted;
    size_t per_path =
        kernel->backend->is_oracle ? all : hoisted->kernel.nodes.count - hoisted->row_entries;
    return all - aj_smaller(per_path, all);
}

static aj_schedule own_schedule(const aj_kernel *kernel, const aj_job *job) {
    return aj_schedule_make(kernel->tape, job->options.sampler, job->options.paths, job->batches,
                            hoisted_nodes(kernel));
}

bool aj_job_schedule(const aj_kernel *kernel, const aj_job *job, aj_schedule *schedule,
                     aj_error *error) {
    if (!aj_run_options_in_range(&job->options, error))
        return false;
    *schedule = own_schedule(kernel->stages ? aj_stages_plain(kernel) : kernel, job);
    return true;
}

static bool open_arcs(aj_session *s, aj_error *error) {
    double paths_per_sample = (double)aj_paths_per_sample(s->job->options.sampler);
    aj_schedule_arcs(&s->schedule, paths_per_sample * s->kernel->jumps.arcs_per_path);
    return aj_replay_open(&s->arcs, s->kernel->arcs, s->job, AJ_PHILOX, &s->arena, error);
}

bool aj_session_open(aj_session *session, const aj_kernel *kernel, const aj_job *job,
                     aj_error *error) {
    *session = (aj_session){.kernel = kernel,
                            .job = job,
                            .figures = kernel->figures.count,
                            .threads = 1,
                            .start = aj_seconds()};
    if (!aj_run_options_in_range(&job->options, error) || !check_scenarios(kernel, job, error) ||
        !aj_replay_open(&session->paths, kernel, job, job->options.sampler, &session->arena, error))
        return false;
    session->schedule = job->schedule ? *job->schedule : own_schedule(kernel, job);
    session->tally.figures = job->scenarios * session->figures + job->contrasts;
    session->tally.batch_level = session->schedule.batch_level;
    session->tally.kept = job->kept;
    bool has_arcs = kernel->arcs && !job->is_pathwise && !job->options.draws;
    return (!has_arcs || open_arcs(session, error)) &&
           (locate_terms(session) || aj_fail_memory(error));
}

void aj_session_close(aj_session *session) {
    aj_replay_close(&session->paths);
    aj_replay_close(&session->arcs);
    aj_tally_free(&session->tally);
    aj_arena_free(&session->arena);
}

bool aj_report_progress(const aj_run_options *options, double fraction, aj_error *error) {
    return !options->progress || options->progress(fraction, options->progress_data) ||
           aj_fail(error, AJ_CANCELLED, "the run was cancelled");
}

size_t aj_session_threads(const aj_session *s, uint64_t chunks) {
    double work = (double)s->schedule.samples * (double)s->kernel->tape->program.nodes.count;
    if (s->kernel->backend->is_gpu || !s->kernel->code || chunks < 2)
        return 1;
    int asked = s->job->options.threads;
    int threads = asked ? asked : work < WORTH_THREADS ? 1 : aj_usable_cores();
    return aj_smaller((size_t)threads, chunks);
}

/* An output's spread is taken over samples. Sobol's are not independent, so there it is not. */
static bool has_exact_spread(const aj_session *s, size_t figure) {
    return figure < s->kernel->plan.outputs && !s->schedule.scrambles;
}

static void set_from_paths(const aj_session *s, aj_chunk_sums chunk, size_t scenario,
                           aj_moment *moments) {
    const aj_plan *plan = &s->kernel->plan;
    const aj_ids *figures = &s->kernel->figures.pathwise;
    const double *sums = chunk.sums + scenario * aj_sums_size(&s->kernel->build);
    const double *means = aj_replay_carry_back(&s->paths, scenario, chunk.sums, chunk.scratch);
    memset(moments, 0, s->figures * sizeof *moments);
    for (size_t o = 0; o < plan->outputs; o++) {
        aj_id column = has_exact_spread(s, o) ? plan->hoisted.columns.items[o] : AJ_NONE;
        moments[o].mean = means[o];
        moments[o].spread = column == AJ_NONE ? 0 : sums[plan->columns + column];
    }
    for (size_t p = 0; p < figures->count; p++)
        moments[figures->items[p]].mean = means[plan->outputs + p];
    aj_watch_tally(&s->kernel->watch, plan, sums, moments);
}

/* A Greek's two terms are added chunk by chunk, so its error includes the noise of both. */
static void add_from_arcs(const aj_session *s, aj_chunk_sums chunk, size_t scenario,
                          aj_moment *moments) {
    const aj_plan *plan = &s->kernel->arcs->plan;
    const aj_figures *figures = &s->kernel->figures;
    const double *means = aj_replay_carry_back(&s->arcs, scenario, chunk.sums, chunk.scratch);
    for (size_t o = 0; o < plan->outputs; o++)
        moments[aj_figure_of_meetings(figures, o)].mean = means[o];
    for (size_t p = 0; p < figures->jumps.count; p++)
        moments[figures->jumps.items[p]].mean += means[plan->outputs + p];
}

size_t aj_session_figures(const aj_session *session, aj_chunk_sums paths, aj_chunk_sums arcs,
                          aj_moment *moments) {
    const aj_job *job = session->job;
    for (size_t k = 0; k < job->scenarios; k++) {
        aj_moment *own = moments + k * session->figures;
        set_from_paths(session, paths, k, own);
        if (arcs.sums)
            add_from_arcs(session, arcs, k, own);
        for (size_t o = 0; o < session->kernel->plan.outputs; o++)
            if (!isfinite(own[o].mean))
                return k;
    }
    aj_moment *contrasts = moments + job->scenarios * session->figures;
    memset(contrasts, 0, job->contrasts * sizeof *contrasts);
    for (size_t t = 0; t < job->term_count; t++)
        if (session->term_figures[t] != AJ_NOT_FOUND)
            contrasts[job->terms[t].contrast].mean +=
                job->terms[t].weight * moments[session->term_figures[t]].mean;
    return AJ_NOT_FOUND;
}

static aj_estimate estimate(const aj_session *s, const aj_subtree *total, size_t at, bool exact) {
    aj_estimate e = aj_estimate_from(total->moments[at], total->samples,
                                     exact ? total->samples : total->batches);
    e.error = s->paths.stream.count == 0 && !isnan(e.value) ? 0 : e.error;
    return e;
}

static void set_figures(const aj_session *s, const aj_subtree *total, size_t scenario,
                        aj_result *result) {
    result->batches = total->batches;
    for (size_t t = 0; t < s->paths.ties.count; t++)
        result->has_date_ties |= s->paths.ties.items[t].scenario == scenario;
    for (size_t f = 0; f < s->figures; f++) {
        size_t at = scenario * s->figures + f;
        result->figures[f] = estimate(s, total, at, has_exact_spread(s, f));
        result->largest_shares[f] =
            aj_largest_share(total->moments[at], result->figures[f].error, total->batches);
    }
}

static aj_result *conclude_scenario(const aj_session *s, const aj_subtree *total, size_t scenario) {
    const aj_run_options *options = &s->job->options;
    bool paired = options->sampler == AJ_ANTITHETIC;
    aj_run_info info = {.kernel = s->kernel,
                        .inputs = s->job->inputs + scenario * s->kernel->plan.inputs,
                        .paths = options->paths + (paired ? options->paths % 2 : 0),
                        .seed = options->seed,
                        .sampler = options->sampler,
                        .factors = options->factors,
                        .threads = s->threads,
                        .run_seconds = aj_seconds() - s->start,
                        .arcs = aj_schedule_all_arcs(&s->schedule),
                        .target_error = options->target_error,
                        .has_own_draws = options->draws != NULL};
    aj_result *result = aj_result_new(&info);
    if (result)
        set_figures(s, total, scenario, result);
    if (!result || (aj_warn_of_broken_requirements(result) && aj_warn_of_few_meetings(result)))
        return result;
    aj_result_free(result);
    return NULL;
}

bool aj_session_conclude(aj_session *session, aj_outcome *outcome, aj_error *error) {
    const aj_job *job = session->job;
    const aj_subtree *total = aj_tally_total(&session->tally);
    if (!aj_expose_cancelled(session, total->moments, error))
        return false;
    for (size_t k = 0; k < job->scenarios; k++) {
        outcome->results[k] = conclude_scenario(session, total, k);
        if (outcome->results[k])
            continue;
        while (k--) {
            aj_result_free(outcome->results[k]);
            outcome->results[k] = NULL;
        }
        return aj_fail_memory(error);
    }
    for (size_t c = 0; c < job->contrasts; c++)
        outcome->contrasts[c] =
            estimate(session, total, job->scenarios * session->figures + c, false);
    outcome->batches = total->batches;
    return true;
}
