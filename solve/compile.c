#include "codegen/builder.h"
#include "codegen/choices.h"
#include "codegen/passes/simplify.h"
#include "solve/solver.h"

#include <adjoin/solve.h>

static bool check_body(const aj_tape *body, size_t unknowns, aj_error *error) {
    size_t matches = body->outputs.count;
    if (unknowns < 1 || unknowns > AJ_MAX_UNKNOWNS || unknowns > body->inputs.count ||
        body->draws.count || body->is_staged)
        return aj_fail(error, AJ_INVALID,
                       "a solve's body does not fit its unknowns, or has a draw");
    if (matches < unknowns)
        return aj_fail(error, AJ_INVALID,
                       "this solve has %zu match%s for %zu unknown%s; it needs at least as many",
                       matches, matches == 1 ? "" : "es", unknowns, unknowns == 1 ? "" : "s");
    return matches * unknowns <= AJ_MAX_JACOBIAN ||
           aj_fail(error, AJ_INVALID, "matches times unknowns are past the limit of %d",
                   AJ_MAX_JACOBIAN);
}

/* The residuals, and then the condition of each requirement. */
static bool simplify_body(const aj_tape *body, aj_program *simple) {
    aj_program view = body->program;
    view.results = (aj_ids){0};
    bool ok = aj_assign(&view.results, &body->program.results);
    for (size_t i = 0; ok && i < view.nodes.count; i++)
        if (view.nodes.items[i].op == AJ_OP_REQUIRE)
            ok = aj_push(&view.results, aj_operands(&view, &view.nodes.items[i])[0]);
    ok = ok && aj_simplify(&view, simple);
    free(view.results.items);
    return ok;
}

/* Leaves the program with its first `count` results alone. */
static bool compile_function(aj_program *program, size_t count, const bool *wanted, aj_function *f,
                             aj_error *error) {
    aj_derivatives none;
    bool ok =
        aj_differentiate(program, &(aj_derivative_request){0, wanted, .mode = AJ_TANGENT}, &none);
    *f = (aj_function){count, .values = none.program};
    program->results.count = count;
    aj_derivative_request request = {count, .wanted = wanted};
    return ((ok && aj_program_prune(program)) || aj_fail_memory(error)) &&
           aj_choose_mode(program, 1, &request, error) &&
           (aj_differentiate(program, &request, &f->slopes) || aj_fail_memory(error));
}

/* Turns the residuals into the gradient of half the sum of their squares. */
static bool take_gradient(aj_program *program, const bool *wanted, size_t unknowns) {
    aj_builder builder = {.program = program};
    aj_id sum = aj_build_constant(&builder, 0);
    for (size_t r = 0; r < program->results.count; r++) {
        aj_id residual = program->results.items[r];
        sum =
            aj_build2(&builder, AJ_OP_ADD, sum, aj_build2(&builder, AJ_OP_MUL, residual, residual));
    }
    program->results.count = 0;
    aj_build_result(&builder,
                    aj_build2(&builder, AJ_OP_MUL, sum, aj_build_constant(&builder, 0.5)));
    aj_program gradient = {0};
    bool ok =
        aj_builder_close(&builder) && aj_gradient_with_rules(program, wanted, unknowns, &gradient);
    aj_program_free(program);
    ok = ok && aj_simplify(&gradient, program);
    aj_program_free(&gradient);
    return ok;
}

static bool compile(aj_solver *s, bool *wanted, aj_error *error) {
    const aj_tape *body = s->system.body;
    size_t unknowns = s->system.unknowns;
    memset(wanted, true, unknowns * sizeof *wanted);
    if (!simplify_body(body, &s->equations))
        return aj_fail_memory(error);
    if (!compile_function(&s->equations, body->outputs.count, wanted, &s->residuals, error))
        return false;
    return !aj_solver_fits(s) ||
           ((take_gradient(&s->equations, wanted, unknowns) || aj_fail_memory(error)) &&
            compile_function(&s->equations, unknowns, wanted, &s->gradient, error));
}

static void free_function(aj_function *f) {
    aj_program_free(&f->values);
    aj_derivatives_free(&f->slopes);
}

static void free_solver(aj_system *system) {
    aj_solver *s = (aj_solver *)system;
    free_function(&s->residuals);
    free_function(&s->gradient);
    aj_program_free(&s->equations);
    free(s);
}

aj_system *aj_system_new(aj_tape *body, size_t unknowns, aj_error *error) {
    aj_solver *s = calloc(1, sizeof *s);
    if (!s) {
        aj_tape_free(body);
        aj_fail_memory(error);
        return NULL;
    }
    s->system = (aj_system){body, unknowns, .solve = aj_find_solution, .free = free_solver};
    aj_system_open(&s->system);
    bool *wanted = calloc(body->inputs.count + 1, sizeof *wanted);
    bool ok = (wanted || aj_fail_memory(error)) && check_body(body, unknowns, error) &&
              compile(s, wanted, error);
    free(wanted);
    if (ok)
        return &s->system;
    aj_system_release(&s->system);
    return NULL;
}
