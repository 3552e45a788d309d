/* Recording a solve.
 *
 * Let F(x, p) = 0 at the solution, and A be dF/dx there, as plain numbers. The chord step
 *
 *     x <- x - A^-1 F(x, p)
 *
 * leaves the value of x as it is, but makes one more order of its derivatives by p exact. From a
 * solution with no derivative, one step gives the implicit function theorem, and two give its
 * second order. They are ordinary nodes, so every mode, backend and analysis follows them. */
#include "solve/solver.h"

#include <adjoin/solve.h>

static void fail_all(aj_tape *tape, aj_value *x, size_t count) {
    for (size_t i = 0; i < count; i++)
        x[i] = (aj_value){tape, NAN, AJ_NONE};
}

/* ---- The residuals ---- */

static bool may_begin(aj_tape *tape, size_t count) {
    if (!aj_tape_recording(tape))
        return false;
    if (count < 1 || count > AJ_MAX_UNKNOWNS)
        aj_tape_refuse(tape, AJ_INVALID, "a solve needs from 1 unknown to the limit of %d, not %zu",
                       AJ_MAX_UNKNOWNS, count);
    if (tape->solves.count == AJ_MAX_SOLVE_DEPTH)
        aj_tape_refuse(tape, AJ_INVALID, "solves are nested past the limit of %d deep",
                       AJ_MAX_SOLVE_DEPTH);
    if (aj_is_random(tape->guard.margin))
        aj_tape_fail(tape, "a solve is done before the paths, so it cannot stand under a condition "
                           "on a draw; move it before that condition");
    return aj_tape_recording(tape);
}

void aj_solve_begin(aj_tape *tape, const char *name, aj_value *x, size_t count) {
    if (!may_begin(tape, count)) {
        fail_all(tape, x, count);
        return;
    }
    aj_open_solve solve = {.unknowns = count,
                           .first_residual = tape->residuals.count,
                           .name = aj_tape_string(tape, name && *name ? name : "x"),
                           .site = tape->scope.site,
                           .is_needed = aj_where(aj_continuous(tape->guard), 1, 0)};
    for (size_t i = 0; i < count; i++)
        x[i] = x[i].tape ? x[i] : aj_constant(tape, x[i].number);
    solve.first_unknown = (aj_id)tape->program.nodes.count;
    for (size_t i = 0; i < count; i++)
        x[i] = aj_record_node(tape, (aj_node){AJ_OP_UNKNOWN, AJ_PARAMETRIC, .count = 1}, &x[i]);
    aj_tape_allocated(tape, aj_push(&tape->solves, solve));
}

void(aj_solve_match)(aj_tape *tape, aj_value model, aj_value target) {
    if (aj_tape_recording(tape) && !tape->solves.count)
        aj_tape_fail(tape, "a match can stand only inside a solve");
    aj_value residual =
        aj_record_node(tape, (aj_node){AJ_OP_SUB, .count = 2}, (aj_value[]){model, target});
    if (aj_value_flags(residual) & AJ_PER_PATH)
        aj_tape_fail(tape, "a solve is done before the paths, so a match cannot depend on a draw");
    if (aj_tape_recording(tape))
        aj_tape_allocated(tape, aj_push(&tape->residuals, residual.node));
}

/* ---- The solution ---- */

typedef struct recorder {
    aj_tape *tape;
    const aj_solver *solver;
    size_t n;
    const aj_ids *parameters;
    aj_value *inverse; /* minus that of A */
    aj_value *first_order;
    aj_id *names; /* by node of the equations */
} recorder;

static aj_value on_tape(aj_tape *tape, aj_id node) { return (aj_value){tape, NAN, node}; }

static aj_value record_solve(const recorder *r, const aj_open_solve *open, aj_arena *arena) {
    aj_tape *tape = r->tape;
    aj_native native = {.name = tape->strings.items[open->name],
                        .arguments = (uint32_t)(AJ_SOLVE_GUESSES + r->n + r->parameters->count),
                        .system = (aj_system *)&r->solver->system};
    aj_value *operands = aj_arena_array(arena, native.arguments, aj_value);
    if (!aj_tape_allocated(tape, operands != NULL))
        return on_tape(tape, AJ_NONE);
    operands[AJ_SOLVE_IS_NEEDED] = open->is_needed;
    for (size_t i = 0; i < r->n; i++) {
        const aj_node *unknown = &tape->program.nodes.items[open->first_unknown + i];
        operands[AJ_SOLVE_GUESSES + i] = on_tape(tape, aj_operands(&tape->program, unknown)[0]);
    }
    for (size_t p = 0; p < r->parameters->count; p++)
        operands[AJ_SOLVE_GUESSES + r->n + p] = on_tape(tape, r->parameters->items[p]);
    aj_node node = {AJ_OP_SOLVE, .count = native.arguments};
    node.immediate = aj_tape_native(tape, &native);
    return aj_record_node(tape, node, operands);
}

static aj_value record_number(aj_value solve, size_t place) {
    aj_node node = {AJ_OP_SOLUTION, .count = 1, .immediate = (uint32_t)place};
    return aj_record_node(solve.tape, node, &solve);
}

/* It needs no guard, since a solve that is not needed counts as found. */
static void require_solution(aj_value solve, aj_id name) {
    aj_tape *tape = solve.tape;
    char message[128];
    aj_format(message, sizeof message,
              "no solution was found for '%.64s': ", tape->strings.items[name]);
    aj_node node = {AJ_OP_REQUIRE, .count = 1, .immediate = aj_tape_string(tape, message)};
    aj_record_node(tape, node, (aj_value[]){record_number(solve, AJ_SOLUTION_IS_FOUND)});
}

static void record_equations(const recorder *r, const aj_value *x) {
    const aj_program *equations = &r->solver->equations;
    for (aj_id id = 0; id < equations->nodes.count; id++) {
        size_t input = equations->nodes.items[id].immediate;
        if (equations->nodes.items[id].op != AJ_OP_INPUT)
            r->names[id] = aj_record_like(r->tape, equations, id, r->names);
        else
            r->names[id] = input < r->n ? x[input].node : r->parameters->items[input - r->n];
    }
}

static void take_chord_step(const recorder *r, aj_value *x) {
    record_equations(r, x);
    for (size_t i = 0; i < r->n; i++)
        for (size_t j = 0; j < r->n; j++) {
            aj_value equation = on_tape(r->tape, r->names[r->solver->equations.results.items[j]]);
            x[i] = aj_attach(x[i], equation, r->inverse[i * r->n + j]);
        }
}

/* The equations of each fit around this solve are one derivative deeper, and are compiled with no
 * `refined` node in them. */
static void give_derivatives(const recorder *r, aj_value *x) {
    size_t around = r->tape->solves.count;
    take_chord_step(r, x);
    memcpy(r->first_order, x, r->n * sizeof *x);
    for (size_t order = 2; order <= 2 + around; order++)
        take_chord_step(r, x);
    for (size_t i = 0; !around && i < r->n; i++)
        x[i] = aj_record_node(r->tape, (aj_node){AJ_OP_REFINED, .count = 2},
                              (aj_value[]){r->first_order[i], x[i]});
}

static void record_solution(recorder *r, const aj_open_solve *open, aj_value *x) {
    aj_arena arena = {0};
    r->inverse = aj_arena_array(&arena, r->n * r->n, aj_value);
    r->first_order = aj_arena_array(&arena, r->n, aj_value);
    r->names = aj_arena_array(&arena, r->solver->equations.nodes.count, aj_id);
    if (aj_tape_allocated(r->tape, !arena.failed)) {
        aj_value solve = record_solve(r, open, &arena);
        require_solution(solve, open->name);
        for (size_t i = 0; i < r->n; i++)
            x[i] = record_number(solve, AJ_SOLUTION_UNKNOWNS + i);
        r->tape->scope.flags |= AJ_IN_RULE;
        for (size_t k = 0; k < r->n * r->n; k++)
            r->inverse[k] = record_number(solve, aj_inverse_place(&r->solver->system) + k);
        give_derivatives(r, x);
    }
    aj_arena_free(&arena);
}

static void close_solve(aj_tape *tape, aj_value *x) {
    aj_open_solve open = tape->solves.items[tape->solves.count - 1];
    aj_scope outer = tape->scope;
    tape->scope.site = open.site;
    aj_ids parameters = {0};
    aj_error error;
    aj_tape *body = aj_cut_body(tape, &parameters);
    aj_system *system = body ? aj_system_new(body, open.unknowns, &error) : NULL;
    if (body && !system)
        aj_tape_refuse(tape, error.status, "%s", error.message);
    tape->solves.count--;
    tape->residuals.count = open.first_residual;
    if (system)
        record_solution(
            &(recorder){tape, (aj_solver *)system, open.unknowns, .parameters = &parameters}, &open,
            x);
    aj_system_release(system);
    free(parameters.items);
    tape->scope = outer;
}

void aj_solve_end(aj_tape *tape, aj_value *x, size_t count) {
    if (aj_tape_recording(tape) &&
        (!tape->solves.count || tape->solves.items[tape->solves.count - 1].unknowns != count))
        aj_tape_fail(tape, "a solve must end with as many unknowns as it began with");
    if (aj_tape_recording(tape))
        close_solve(tape, x);
    if (!aj_tape_recording(tape))
        fail_all(tape, x, count);
}

void aj_solve(aj_tape *tape, const char *name, aj_value *x, size_t count, aj_equations equations,
              void *data) {
    aj_solve_begin(tape, name, x, count);
    if (aj_tape_recording(tape))
        equations(tape, x, count, data);
    aj_solve_end(tape, x, count);
}
