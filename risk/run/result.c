#include "risk/run/result.h"

static const aj_estimate UNKNOWN = {NAN, NAN};

aj_result *aj_result_new(const aj_run_info *info) {
    const aj_plan *plan = &info->kernel->plan;
    size_t figures = info->kernel->figures.count;
    aj_result *result = malloc(sizeof *result + figures * sizeof(aj_estimate) +
                               (figures + plan->inputs) * sizeof(double));
    if (!result)
        return NULL;
    *result = (aj_result){.largest_shares = (double *)(result->figures + figures)};
    double *inputs = result->largest_shares + figures;
    for (size_t i = 0; i < plan->inputs; i++)
        inputs[i] = info->inputs[i];
    result->info = *info;
    result->info.inputs = inputs;
    atomic_fetch_add(&info->kernel->state->references, 1);
    return result;
}

void aj_result_free(aj_result *result) {
    if (!result)
        return;
    aj_warnings_free(&result->warnings);
    for (size_t p = 0; p < result->parts.count; p++)
        aj_result_free(result->parts.items[p].result);
    free(result->parts.items);
    free(result->solves.items);
    aj_arena_free(&result->arena);
    aj_kernel_free((aj_kernel *)result->info.kernel);
    free(result);
}

bool aj_result_warn(aj_result *result, aj_concern *concern, const char *rest) {
    bool ok = aj_warn_of(&result->warnings, result->info.kernel->tape, concern, rest);
    result->info.warning_count = result->warnings.list.count;
    return ok;
}

const aj_run_info *aj_result_about(const aj_result *result) { return &result->info; }

const aj_warning *aj_result_warning(const aj_result *result, size_t index) {
    return index < result->warnings.list.count ? &result->warnings.list.items[index] : NULL;
}

const aj_solve_report *aj_result_solve(const aj_result *result, size_t index) {
    return index < result->solves.count ? &result->solves.items[index] : NULL;
}

aj_estimate aj_result_value_at(const aj_result *result, size_t output) {
    return result && output < result->info.kernel->plan.outputs ? result->figures[output] : UNKNOWN;
}

aj_estimate aj_result_greek_at(const aj_result *result, size_t output, size_t input) {
    const aj_kernel *kernel = result ? result->info.kernel : NULL;
    if (!kernel || !aj_kernel_has_greeks(kernel, output) || input >= kernel->plan.inputs ||
        !kernel->wanted[input])
        return UNKNOWN;
    size_t figure = aj_figure_of(&kernel->figures, output, input);
    if (figure != AJ_NOT_FOUND)
        return result->figures[figure];
    bool single = isnan(result->figures[output].error); /* no error, as from the oracle */
    return (aj_estimate){0, single ? NAN : 0};
}

size_t aj_result_estimates(const aj_result *result, aj_estimate *values, aj_estimate *greeks) {
    const aj_kernel *kernel = result->info.kernel;
    size_t count = 0;
    for (size_t o = 0; o < kernel->plan.outputs; o++) {
        values[o] = aj_result_value_at(result, o);
        for (size_t n = 0, i; (i = aj_kernel_sparse_greek(kernel, o, n)) != AJ_NOT_FOUND; n++)
            greeks[count++] = aj_result_greek_at(result, o, i);
    }
    return count;
}

aj_estimate aj_result_value(const aj_result *result, const char *output) {
    if (!result)
        return UNKNOWN;
    return aj_result_value_at(result, aj_tape_find_output(result->info.kernel->tape, output));
}

aj_estimate aj_result_greek(const aj_result *result, const char *output, const char *input) {
    if (!result)
        return UNKNOWN;
    const aj_tape *tape = result->info.kernel->tape;
    return aj_result_greek_at(result, aj_tape_find_output(tape, output),
                              aj_tape_find_input(tape, input));
}
