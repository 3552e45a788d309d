/* The report of each solve, and a warning of those that the equations barely determine. */
#include "engine/tape/conditions.h"
#include "engine/tape/system.h"
#include "risk/review/review.h"

/* `solve` is a node of the result's own tape. */
static bool warn(aj_result *result, aj_id solve, const aj_solve_report *report) {
    const aj_program *program = &result->info.kernel->tape->program;
    aj_marks *marks = calloc(program->nodes.count, sizeof *marks);
    if (!marks)
        return false;
    marks[solve] = 1;
    aj_spread_forwards(program, AJ_BY_VALUE, marks);
    aj_concern concern = {"unreliable", "values and Greeks",
                          .site = program->nodes.items[solve].site};
    for (size_t o = 0; o < program->results.count; o++)
        if (marks[program->results.items[o]])
            aj_concern_add(&concern, o, AJ_NOT_FOUND);
    free(marks);
    aj_concern_inputs_of(&concern, result->info.kernel, &(aj_ids){&solve, 1, 1});
    char advice[256];
    aj_format(advice, sizeof advice,
              isinf(report->condition)
                  ? "cannot be trusted: the solve for '%.40s' is singular, so its matches do not "
                    "fix its unknowns. Match more, or solve for fewer"
                  : "cannot be trusted: the solve for '%.40s' is ill-conditioned, or lies on a "
                    "kink, so its matches barely fix its unknowns. Match more, or solve for fewer",
              report->name);
    return aj_result_warn(result, &concern, advice);
}

/* A library's own line would be the same for each of its curves. */
static const aj_site *outermost_located(const aj_tape *tape, aj_id site) {
    const aj_site *found = &tape->sites.items[0];
    for (; site != AJ_NONE; site = tape->sites.items[site].caller)
        found = tape->sites.items[site].file == AJ_NONE ? found : &tape->sites.items[site];
    return found;
}

static bool report(aj_result *result, aj_id solve, const aj_solution *solution) {
    const aj_tape *tape = result->info.kernel->tape;
    const aj_node *node = &tape->program.nodes.items[solve];
    const aj_native *native = &tape->natives.items[node->immediate];
    const aj_site *site = outermost_located(tape, node->site);
    const double *residuals = solution->numbers + aj_residuals_place(native->system);
    aj_solve_report r = {.name = native->name,
                         .file = site->file == AJ_NONE ? NULL : tape->strings.items[site->file],
                         .line = site->line,
                         .unknown_count = native->system->unknowns,
                         .residual_count = native->system->body->outputs.count,
                         .condition = solution->condition};
    r.worst_residual = residuals[aj_worst_residual(residuals, r.residual_count)];
    r.solution = aj_arena_copy(&result->arena, solution->numbers + AJ_SOLUTION_UNKNOWNS,
                               r.unknown_count, sizeof(double));
    r.residuals = aj_arena_copy(&result->arena, residuals, r.residual_count, sizeof(double));
    return !result->arena.failed && aj_push(&result->solves, r) &&
           (!solution->is_fragile || warn(result, solve, &r));
}

static bool review(aj_result *result, const aj_requirements *all, size_t n, const double *values) {
    aj_id solve = aj_required_solve(&all->program, all->program.results.items[n]);
    if (solve == AJ_NONE)
        return true;
    aj_solution *solution = aj_solution_of(&all->program, solve, values);
    aj_id on_tape = aj_required_solve(&all->tape->program, all->nodes.items[n]);
    bool ok = solution && (solution->condition == 0 || report(result, on_tape, solution));
    aj_solution_release(solution);
    return ok;
}

/* A staged result's plain part has all the requirements, on the same nodes. */
bool aj_review_solves(aj_result *result) {
    const aj_run_info *run = result->plain ? &result->plain->info : &result->info;
    const aj_requirements *all = &run->kernel->requirements;
    if (!all->has_solves)
        return true;
    double *values = aj_requirements_evaluate(all, run->inputs);
    bool ok = values;
    for (size_t n = 0; ok && n < all->nodes.count; n++)
        ok = review(result, all, n, values);
    free(values);
    return ok;
}
