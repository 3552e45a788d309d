/* Exact gammas: the Greeks of a tape that also outputs its own first derivatives. */
#include "risk/gammas/gammas.h"

static aj_tape *record_derivatives(const aj_risk *risk, aj_gamma_group group, aj_error *error) {
    aj_pairs pairs = {0};
    bool ok = true;
    for (size_t r = 0; ok && r < group.count; r++) {
        aj_pair pair = {(aj_id)group.rows[r].output, (aj_id)group.rows[r].by};
        ok = group.rows[r].is_bumped || aj_push(&pairs, pair) || aj_fail_memory(error);
    }
    aj_tape *tape = ok ? aj_tape_with_derivatives(risk->kernel->tape, &pairs, error) : NULL;
    free(pairs.items);
    return tape;
}

static aj_kernel *compile_nested(aj_risk *risk, aj_gamma_group group, aj_error *error) {
    const aj_kernel *kernel = risk->kernel;
    const char **names = aj_arena_array(&risk->arena, risk->greeks, const char *);
    if (!names) {
        aj_fail_memory(error);
        return NULL;
    }
    for (size_t g = 0; g < risk->greeks; g++)
        names[g] = aj_tape_input_name(kernel->tape, kernel->info.greeks[g]);
    aj_compile_options options = kernel->options;
    options.jumps = AJ_JUMPS_OFF; /* an output that jumps gets bumped gammas */
    options.greeks = names;
    options.greek_count = risk->greeks;
    aj_tape *tape = record_derivatives(risk, group, error);
    aj_kernel *nested = tape ? aj_compile_on(kernel->backend, tape, &options, error) : NULL;
    aj_tape_free(tape);
    return nested;
}

/* Without a result, the gammas are NaN. */
static void keep(aj_risk *risk, aj_gamma_group group, size_t point, const aj_result *result) {
    size_t derivative = risk->outputs; /* these outputs follow the tape's own */
    for (size_t r = 0; r < group.count; r++) {
        const aj_gamma_row *row = &group.rows[r];
        if (row->is_bumped)
            continue;
        for (size_t n = 0; n < row->count; n++)
            aj_gammas_at(risk, point, row)[n] =
                aj_result_greek_at(result, derivative, aj_row_input(risk, row, n));
        derivative++;
    }
}

/* A derivative by a date must be the forward one, so that date is a moment later. No output of the
 * group's other rows depends on it. From malloc. */
static double *inputs_of(const aj_risk *risk, aj_gamma_group group, size_t first, size_t count) {
    const double *given = risk->values + first * risk->inputs;
    double *inputs = malloc(count * risk->inputs * sizeof *inputs);
    if (!inputs)
        return NULL;
    memcpy(inputs, given, count * risk->inputs * sizeof *inputs);
    for (size_t r = 0; r < group.count; r++) {
        size_t by = group.rows[r].by;
        for (size_t s = 0; s < count && aj_tape_input_is_date(risk->kernel->tape, by); s++)
            inputs[s * risk->inputs + by] = given[s * risk->inputs + by] + AJ_MOMENT;
    }
    return inputs;
}

static bool run_points(aj_risk *risk, const aj_kernel *nested, aj_gamma_group group, size_t first,
                       size_t count, aj_error *error) {
    aj_result **results = calloc(count, sizeof *results);
    double *inputs = inputs_of(risk, group, first, count);
    aj_job job = {risk->run, inputs, .scenarios = count};
    bool ok = results && inputs ? aj_job_run(nested, &job, &(aj_outcome){.results = results}, error)
                                : aj_fail_memory(error);
    for (size_t s = 0; results && s < count; s++) {
        keep(risk, group, first + s, ok ? results[s] : NULL);
        aj_result_free(results[s]);
    }
    free(results);
    free(inputs);
    return ok;
}

/* A first derivative that is not finite fails its job, as does a date that cannot move forward. The
 * points are then tried one by one. */
static bool run_or_isolate(aj_risk *risk, const aj_kernel *nested, aj_gamma_group group,
                           size_t first, size_t count, aj_error *error) {
    if (run_points(risk, nested, group, first, count, error))
        return true;
    for (size_t s = 0; count > 1 && s < count && aj_is_outside_domain(error); s++)
        run_points(risk, nested, group, first + s, 1, error);
    return aj_is_outside_domain(error);
}

bool aj_gammas_nested(aj_risk *risk, aj_gamma_group group, aj_error *error) {
    aj_kernel *nested = compile_nested(risk, group, error);
    if (!nested)
        return false;
    risk->info.compile_seconds += nested->info.compile_seconds;
    size_t most = aj_scenarios_per_job(nested);
    bool ok = true;
    for (size_t first = 0; ok && first < risk->points; first += most) {
        size_t count = aj_smaller(most, risk->points - first);
        ok = run_or_isolate(risk, nested, group, first, count, error);
    }
    aj_kernel_free(nested);
    return ok;
}
