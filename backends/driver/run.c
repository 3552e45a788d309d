/* Whole runs: a job, and aj_run as the job of one scenario. */
#include "backends/driver/session.h"

bool aj_bind_inputs(const aj_tape *tape, const aj_binding *bindings, size_t count, double *inputs,
                    aj_error *error) {
    for (size_t i = 0; i < tape->inputs.count; i++)
        inputs[i] = tape->input_values.items[i];
    for (size_t b = 0; bindings && b < count; b++) {
        size_t input = aj_names_find(&tape->inputs, bindings[b].name);
        if (input == AJ_NOT_FOUND)
            return aj_names_refuse(&tape->inputs, "input", bindings[b].name, error);
        inputs[input] = bindings[b].value;
    }
    return true;
}

bool aj_job_run(const aj_kernel *kernel, const aj_job *job, aj_outcome *outcome, aj_error *error) {
    aj_session session;
    bool ok = aj_session_open(&session, kernel, job, error) &&
              aj_session_run(&session, 0, session.schedule.chunks, error) &&
              aj_session_conclude(&session, outcome, error);
    aj_session_close(&session);
    return ok;
}

aj_result *aj_run(const aj_kernel *kernel, const aj_run_options *options, aj_error *error) {
    if (!kernel) {
        aj_error_set(error, AJ_INVALID, "there is no kernel to run");
        return NULL;
    }
    double *inputs = malloc((kernel->plan.inputs + 1) * sizeof *inputs);
    aj_job job = {.options = aj_run_defaults(), .inputs = inputs, .scenarios = 1};
    aj_result *result = NULL;
    if ((inputs || aj_fail_memory(error)) && aj_options_read(&job.options, options, error) &&
        aj_bind_inputs(kernel->tape, job.options.inputs, job.options.input_count, inputs, error))
        aj_job_run(kernel, &job, &(aj_outcome){.results = &result}, error);
    free(inputs);
    return result;
}
