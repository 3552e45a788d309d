/* Runs: a job, and the job of one scenario, whole or in parts. */
#include "risk/progress.h"
#include "risk/review/review.h"
#include "risk/run/options.h"
#include "risk/run/part.h"
#include "risk/run/target.h"
#include "risk/stages/stages.h"

bool aj_bind_inputs(const aj_tape *tape, const aj_binding *bindings, size_t count, double *inputs,
                    aj_error *error) {
    for (size_t i = 0; i < tape->inputs.count; i++)
        inputs[i] = tape->input_values.items[i];
    for (size_t b = 0; bindings && b < count; b++) {
        size_t input = aj_names_find(&tape->inputs, bindings[b].name);
        if (input == AJ_NOT_FOUND)
            return aj_names_refuse(&tape->inputs, "input", bindings[b].name, error);
        if (bindings[b].value != inputs[input] && aj_tape_input_is_empty(tape, input))
            return aj_fail(error, AJ_INVALID, "'%s' " AJ_WAS_EMPTY, bindings[b].name);
        inputs[input] = bindings[b].value;
    }
    return true;
}

static bool run_every_chunk(aj_session *session, aj_error *error) {
    const aj_team *team = session->job->options.team;
    return team ? aj_session_share(session, team, error)
                : aj_session_run(session, 0, session->schedule.chunks, error);
}

bool aj_job_run(const aj_kernel *kernel, const aj_job *job, aj_outcome *outcome, aj_error *error) {
    if (kernel->stages)
        return aj_stages_run(kernel, job, outcome, error);
    aj_session session;
    bool ok = aj_session_open(&session, kernel, job, error) && run_every_chunk(&session, error) &&
              aj_session_conclude(&session, outcome, error);
    aj_session_close(&session);
    return ok;
}

aj_result *aj_job_result(const aj_kernel *kernel, const aj_job *job, aj_error *error) {
    aj_result *result = NULL;
    return aj_job_run(kernel, job, &(aj_outcome){.results = &result}, error) ? result : NULL;
}

/* ---- Whole ---- */

typedef struct whole_run {
    const aj_kernel *kernel;
    aj_job job;
    aj_phases phases;
    aj_result *result;
    double seconds; /* of every attempt */
} whole_run;

static bool attempt(void *context, double share, double *largest_error, aj_error *error) {
    whole_run *run = context;
    aj_result_free(run->result);
    run->result = NULL;
    if (!aj_phases_next(&run->phases, run->phases.to + share * (1 - run->phases.to), error) ||
        !(run->result = aj_job_result(run->kernel, &run->job, error)))
        return false;
    run->result->info.run_seconds = run->seconds += run->result->info.run_seconds;
    *largest_error = aj_largest_error(run->result);
    return true;
}

static bool run_and_review(whole_run *run, aj_error *error) {
    aj_run_options *options = &run->job.options;
    aj_phases_open(&run->phases, options);
    return aj_seek_target(options, attempt, run, error) &&
           aj_warn_of_missed_target(run->result, error) && aj_review(run->result, error) &&
           aj_review_factors(run->result, options, error);
}

aj_result *aj_run(const aj_kernel *kernel, const aj_run_options *options, aj_error *error) {
    whole_run run = {.kernel = kernel};
    bool ok = aj_plain_job_open(&run.job, kernel, options, error) && run_and_review(&run, error);
    aj_plain_job_close(&run.job);
    if (ok)
        return run.result;
    aj_result_free(run.result);
    return NULL;
}

/* ---- In parts ---- */

/* The job that run options describe, and its session. Close it whether or not it opened. */
typedef struct plain_run {
    aj_job job;
    aj_session session;
} plain_run;

static bool open_run(plain_run *run, const aj_kernel *kernel, const aj_run_options *given,
                     aj_error *error) {
    run->session = (aj_session){0};
    if (!aj_plain_job_open(&run->job, kernel, given, error) ||
        !aj_lacks_target(&run->job.options, "a job in parts", error))
        return false;
    if (kernel->stages)
        return aj_fail(error, AJ_INVALID,
                       "a tape with means, quantiles or fits across paths cannot be split into "
                       "parts, since each stage needs all of the one before; a team can share it");
    return aj_session_open(&run->session, kernel, &run->job, error);
}

static void close_run(plain_run *run) {
    aj_session_close(&run->session);
    aj_plain_job_close(&run->job);
}

static aj_result *reviewed(aj_result *result, aj_error *error) {
    if (aj_review(result, error))
        return result;
    aj_result_free(result);
    return NULL;
}

uint64_t aj_count_chunks(const aj_kernel *kernel, const aj_run_options *options, aj_error *error) {
    plain_run run;
    uint64_t chunks = open_run(&run, kernel, options, error) ? run.session.schedule.chunks : 0;
    close_run(&run);
    return chunks;
}

char *aj_run_part(const aj_kernel *kernel, const aj_run_options *options, uint64_t first,
                  uint64_t end, size_t *length, aj_error *error) {
    plain_run run;
    bool opened = open_run(&run, kernel, options, error);
    char *part = opened ? aj_session_run_part(&run.session, first, end, length, error) : NULL;
    close_run(&run);
    return part;
}

aj_result *aj_merge_parts(const aj_kernel *kernel, const aj_run_options *options,
                          const aj_part *parts, size_t count, aj_error *error) {
    plain_run run;
    aj_result *result = NULL;
    if (open_run(&run, kernel, options, error) &&
        aj_session_merge(&run.session, parts, count, error) &&
        aj_session_conclude(&run.session, &(aj_outcome){.results = &result}, error))
        result = reviewed(result, error);
    close_run(&run);
    return result;
}
