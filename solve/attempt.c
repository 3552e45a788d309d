#include "base/finite.h"
#include "engine/tape/origin.h"
#include "engine/tape/requirements.h"
#include "solve/solver.h"

/* ---- Evaluating ---- */

static void run(aj_attempt *a, const aj_program *program, const double *x) {
    memcpy(a->inputs, x, a->n * sizeof *x);
    a->arena.failed |= !aj_program_evaluate(program, (aj_leaves){a->inputs, NULL}, a->nodes);
}

bool aj_attempt_values(aj_attempt *a, const aj_function *f, const double *x, double *values) {
    const aj_ids *results = &f->values.results;
    run(a, &f->values, x);
    for (size_t i = 0; i < f->count; i++)
        values[i] = a->nodes[results->items[i]];
    for (size_t i = f->count; i < results->count; i++)
        if (!(a->nodes[results->items[i]] > 0))
            return false;
    return aj_all_finite(values, f->count) && aj_all_finite(x, a->n);
}

bool aj_attempt_slopes(aj_attempt *a, const aj_function *f, const double *x, double *slopes) {
    const aj_derivatives *d = &f->slopes;
    run(a, &d->program, x);
    memset(slopes, 0, f->count * a->n * sizeof *slopes);
    for (size_t p = 0; p < d->pairs.count; p++) {
        aj_pair pair = d->pairs.items[p];
        slopes[pair.input * f->count + pair.result] =
            a->nodes[d->program.results.items[f->count + p]];
    }
    return aj_all_finite(slopes, f->count * a->n);
}

/* ---- Failures ---- */

static void fail_with(aj_solution *solution, aj_text *message) {
    if (message->failed)
        (void)aj_fail_memory(&solution->failure);
    else
        aj_error_set(&solution->failure, AJ_INVALID, "%s", message->data);
    aj_text_free(message);
}

/* Why the residuals have no value at `x`. */
static void describe_fault(aj_attempt *a, const double *x, aj_text *message) {
    const aj_tape *body = a->solver->system.body;
    const aj_program *program = &body->program;
    run(a, program, x);
    aj_requirements requirements;
    aj_error broken = {.status = AJ_NO_MEMORY};
    bool hold = aj_requirements_make(body, &requirements) &&
                aj_requirements_hold(&requirements, a->inputs, &broken);
    aj_requirements_free(&requirements);
    message->failed |= !hold && broken.status == AJ_NO_MEMORY;
    size_t r = 0;
    while (r < program->results.count && isfinite(a->nodes[program->results.items[r]]))
        r++;
    if (hold && r < program->results.count)
        aj_describe_origin(body, a->nodes,
                           aj_origin_of(program, a->nodes, program->results.items[r]), message);
    else
        aj_text_add(message, hold ? "an unknown is not finite" : broken.message);
}

static void fail_at_guess(aj_attempt *a, aj_solution *solution) {
    aj_text message = {0};
    aj_text_add(&message, "at the guess, ");
    describe_fault(a, a->guess, &message);
    fail_with(solution, &message);
}

static void describe_worst(const aj_tape *body, const double *residuals, aj_text *message) {
    size_t count = body->outputs.count, worst = aj_worst_residual(residuals, count);
    aj_id node = body->program.results.items[worst];
    const aj_site *site = aj_site_located(body, body->program.nodes.items[node].site);
    aj_text_printf(message, "the worst residual is %.3g, in match %zu of %zu", residuals[worst],
                   worst + 1, count);
    if (site->file != AJ_NONE)
        aj_text_printf(message, " (line %d)", site->line);
}

static void fail_after_search(aj_attempt *a, const double *residuals, aj_solution *solution) {
    aj_text message = {0};
    if (aj_solver_fits(a->solver))
        aj_text_add(&message, "the search ended short of a smooth minimum, and ");
    describe_worst(a->solver->system.body, residuals, &message);
    aj_text_add(&message, ". Check the quotes, or try another guess");
    if (a->has_met_edge) {
        aj_text_add(&message, ". A step was cut short, because ");
        describe_fault(a, a->edge, &message);
    }
    fail_with(solution, &message);
}

/* ---- Solving ---- */

static bool search_from_guess(aj_attempt *a, void (*search)(aj_attempt *, double *),
                              aj_solution *solution) {
    double *x = solution->numbers + AJ_SOLUTION_UNKNOWNS;
    memcpy(x, a->guess, a->n * sizeof *x);
    search(a, x);
    return aj_polish(a, solution);
}

/* Powell's method factorises one Jacobian and then updates it, so it is the faster for a root. */
static bool solve(aj_attempt *a, aj_solution *solution) {
    const aj_function *f = &a->solver->residuals;
    double *residuals = solution->numbers + aj_residuals_place(&a->solver->system);
    if (!aj_attempt_values(a, f, a->guess, residuals)) {
        fail_at_guess(a, solution);
        return false;
    }
    bool is_found =
        (!aj_solver_fits(a->solver) && search_from_guess(a, aj_search_by_powell, solution)) ||
        search_from_guess(a, aj_search_by_marquardt, solution);
    aj_attempt_values(a, f, solution->numbers + AJ_SOLUTION_UNKNOWNS, residuals);
    if (!is_found)
        fail_after_search(a, residuals, solution);
    return is_found;
}

static size_t most_nodes(const aj_solver *s) {
    const aj_program *programs[] = {&s->system.body->program, &s->residuals.values,
                                    &s->residuals.slopes.program, &s->gradient.values,
                                    &s->gradient.slopes.program};
    size_t most = 0;
    for (size_t i = 0; i < AJ_COUNT(programs); i++)
        most = aj_larger(most, programs[i]->nodes.count);
    return most;
}

void aj_find_solution(const aj_system *system, const double *inputs, aj_solution *solution) {
    aj_attempt a = {(const aj_solver *)system, system->unknowns, .guess = inputs};
    a.inputs = aj_arena_copy(&a.arena, inputs, system->body->inputs.count, sizeof *inputs);
    a.nodes = aj_arena_array(&a.arena, most_nodes(a.solver), double);
    a.edge = aj_arena_array(&a.arena, a.n, double);
    bool is_found = !a.arena.failed && solve(&a, solution);
    if (a.arena.failed)
        (void)aj_fail_memory(&solution->failure);
    solution->numbers[AJ_SOLUTION_IS_FOUND] = is_found;
    for (size_t k = AJ_SOLUTION_UNKNOWNS; !is_found && k < aj_residuals_place(system); k++)
        solution->numbers[k] = NAN;
    aj_arena_free(&a.arena);
}
