#include "risk/review/review.h"

#include "base/clock.h"
#include "engine/tape/conditions.h"
#include "risk/run/reliability.h"
#include "risk/stages/stages.h"

void aj_concern_inputs_of(aj_concern *concern, const aj_kernel *kernel, const aj_ids *nodes) {
    const aj_program *program = &kernel->tape->program;
    aj_marks *marks = calloc(program->nodes.count, sizeof *marks);
    concern->failed |= !marks;
    if (!marks)
        return;
    for (size_t n = 0; n < nodes->count; n++)
        marks[nodes->items[n]] = 1;
    aj_spread_backwards(program, AJ_BY_VALUE, marks);
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        if (marks[i] && node->op == AJ_OP_INPUT && kernel->wanted[node->immediate])
            aj_concern_add(concern, AJ_NOT_FOUND, node->immediate);
    }
    free(marks);
}

static bool review_paths(aj_result *result, aj_error *error) {
    bool ok = aj_warn_of_jumps_in_own_draws(result) && aj_review_tails(result) &&
              aj_review_unseen(result) && aj_review_steepness(result);
    return (ok || aj_fail_memory(error)) && aj_review_precision(result, error);
}

bool aj_review_figures(aj_result *result, aj_error *error) {
    const aj_kernel *kernel = result->info.kernel;
    if (kernel->stages)
        return aj_stages_review(result, error);
    bool has_paths = kernel->tape->draws.count > 0;
    if (!has_paths && !kernel->guards.count && kernel->info.precision == AJ_FP64)
        return true; /* a formula reruns in a microsecond, so even the clock would show */
    double start = aj_seconds();
    bool ok = (aj_review_ties(result) || aj_fail_memory(error)) &&
              (has_paths ? review_paths(result, error) : aj_review_precision(result, error));
    result->info.run_seconds += aj_seconds() - start;
    return ok;
}

bool aj_review(aj_result *result, aj_error *error) {
    return (aj_review_solves(result) || aj_fail_memory(error)) && aj_review_figures(result, error);
}
