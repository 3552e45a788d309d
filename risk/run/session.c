#include "risk/run/session.h"

#include "base/clock.h"
#include "risk/run/cancelled.h"
#include "risk/run/result.h"

#include <inttypes.h>

static bool check_options(const aj_run_options *options, aj_error *error) {
    if (options->paths < 1 || options->paths > AJ_MAX_PATHS)
        return aj_fail(error, AJ_INVALID, "paths must be from 1 to the limit of %g, not %" PRIu64,
                       (double)AJ_MAX_PATHS, options->paths);
    if (options->threads < 0 || options->threads > AJ_MAX_THREADS)
        return aj_fail(error, AJ_INVALID, "threads must be from 1 to the limit of %d, not %d",
                       AJ_MAX_THREADS, options->threads);
    return true;
}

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

/* Runs the hoisted work, with 0 for the means that are not known yet. */
static bool fill_tables(aj_session *s) {
    const aj_plan *plan = &s->kernel->plan;
    const aj_program *host = &plan->host.program;
    size_t scenarios = s->job->scenarios;
    double *inputs = aj_arena_array(&s->arena, plan->inputs + plan->columns, double);
    double *tables = aj_arena_array(&s->arena, scenarios * plan->table_size, double);
    s->host_values = aj_arena_array(&s->arena, scenarios * host->nodes.count, double);
    s->task = (aj_task){&s->stream, tables, scenarios, s->job->nudge};
    if (s->arena.failed)
        return false;
    for (size_t k = 0; k < scenarios; k++) {
        double *values = s->host_values + k * host->nodes.count;
        for (size_t i = 0; i < plan->inputs; i++)
            inputs[i] = s->job->inputs[k * plan->inputs + i];
        aj_program_evaluate(host, (aj_leaves){inputs, NULL}, values);
        aj_plan_fill_table(plan, values, tables + k * plan->table_size);
    }
    return true;
}

static bool locate_terms(aj_session *s) {
    s->term_figures = aj_arena_array(&s->arena, s->job->term_count, size_t);
    for (size_t t = 0; s->term_figures && t < s->job->term_count; t++) {
        const aj_term *term = &s->job->terms[t];
        size_t figure = aj_plan_figure(&s->kernel->plan, term->output, term->input);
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

bool aj_session_open(aj_session *session, const aj_kernel *kernel, const aj_job *job,
                     aj_error *error) {
    *session = (aj_session){.kernel = kernel,
                            .job = job,
                            .figures = aj_plan_figures(&kernel->plan),
                            .threads = 1,
                            .start = aj_seconds()};
    if (!check_options(&job->options, error) || !check_scenarios(kernel, job, error) ||
        !aj_stream_open(&session->stream, kernel->tape, &job->options, error))
        return false;
    session->schedule = aj_schedule_make(kernel->tape, job->options.sampler, job->options.paths,
                                         job->batches, hoisted_nodes(kernel));
    session->tally.figures = job->scenarios * session->figures + job->contrasts;
    session->tally.batch_level = session->schedule.batch_level;
    return (fill_tables(session) && locate_terms(session)) || aj_fail_memory(error);
}

void aj_session_close(aj_session *session) {
    aj_stream_close(&session->stream);
    aj_tally_free(&session->tally);
    aj_arena_free(&session->arena);
}

size_t aj_session_scratch(const aj_session *session) {
    const aj_plan *plan = &session->kernel->plan;
    return plan->inputs + plan->columns + plan->host.program.nodes.count;
}

/* An output's spread is taken over samples. Sobol's are not independent, so there it is not. */
static bool has_exact_spread(const aj_session *s, size_t figure) {
    return figure < s->kernel->plan.outputs && !s->schedule.scrambles;
}

static void carry_back(const aj_session *s, size_t scenario, const double *sums, double *scratch,
                       aj_moment *moments) {
    const aj_plan *plan = &s->kernel->plan;
    const aj_program *host = &plan->host.program;
    double *values = scratch + plan->inputs + plan->columns;
    memcpy(scratch + plan->inputs, sums, plan->columns * sizeof *sums);
    memcpy(values, s->host_values + scenario * host->nodes.count,
           host->nodes.count * sizeof *values);
    aj_program_update(host, &plan->late, (aj_leaves){scratch, NULL}, values);
    for (size_t f = 0; f < s->figures; f++) {
        aj_id column = has_exact_spread(s, f) ? plan->hoisted.columns.items[f] : AJ_NONE;
        moments[f].mean = values[host->results.items[f < plan->outputs ? f : f + plan->table_size]];
        moments[f].spread = column == AJ_NONE ? 0 : sums[plan->columns + column];
    }
}

size_t aj_session_figures(const aj_session *session, const double *sums, double *scratch,
                          aj_moment *moments) {
    const aj_job *job = session->job;
    for (size_t k = 0; k < job->scenarios; k++) {
        aj_moment *own = moments + k * session->figures;
        carry_back(session, k, sums + k * aj_sums_size(&session->kernel->build), scratch, own);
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
    e.error = s->stream.count == 0 && !isnan(e.value) ? 0 : e.error;
    return e;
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
                        .run_seconds = aj_seconds() - s->start};
    aj_result *result = aj_result_new(&info);
    for (size_t f = 0; result && f < s->figures; f++)
        result->figures[f] = estimate(s, total, scenario * s->figures + f, has_exact_spread(s, f));
    return result;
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
