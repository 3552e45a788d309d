/* Runs: a job, and the job of one scenario, whole or in parts. */
#include "risk/review/review.h"
#include "risk/run/part.h"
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

/* The job that run options describe, and its session. Close it whether or not it opened. */
typedef struct plain_run {
    double *inputs;
    aj_job job;
    aj_session session;
} plain_run;

static bool read_run(plain_run *run, const aj_kernel *kernel, const aj_run_options *given,
                     aj_error *error) {
    *run = (plain_run){.job = {.options = aj_run_defaults(), .scenarios = 1}};
    if (!kernel)
        return aj_fail(error, AJ_INVALID, "there is no kernel to run");
    aj_run_options *options = &run->job.options;
    run->job.inputs = run->inputs = malloc((kernel->plan.inputs + 1) * sizeof *run->inputs);
    return (run->inputs || aj_fail_memory(error)) && aj_options_read(options, given, error) &&
           aj_bind_inputs(kernel->tape, options->inputs, options->input_count, run->inputs, error);
}

static bool open_run(plain_run *run, const aj_kernel *kernel, const aj_run_options *given,
                     aj_error *error) {
    if (!read_run(run, kernel, given, error))
        return false;
    if (kernel->stages)
        return aj_fail(error, AJ_INVALID,
                       "a tape with means, quantiles or fits across paths cannot be split into "
                       "parts, since each stage needs all of the one before; a team can share it");
    return aj_session_open(&run->session, kernel, &run->job, error);
}

static void close_run(plain_run *run) {
    aj_session_close(&run->session);
    free(run->inputs);
}

static aj_result *reviewed(aj_result *result, aj_error *error) {
    if (aj_review(result, error))
        return result;
    aj_result_free(result);
    return NULL;
}

aj_result *aj_run(const aj_kernel *kernel, const aj_run_options *options, aj_error *error) {
    plain_run run;
    aj_result *result = NULL;
    if (read_run(&run, kernel, options, error) &&
        aj_job_run(kernel, &run.job, &(aj_outcome){.results = &result}, error))
        result = reviewed(result, error);
    close_run(&run);
    return result;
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
