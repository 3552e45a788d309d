#include "engine/tape/system.h"

#include <xxhash.h>

enum { MOST_NUMBERS_KEPT = 1 << 22 };

void aj_system_open(aj_system *system) {
    aj_tape_hash(system->body, system->hash);
    pthread_mutex_init(&system->lock, NULL);
    atomic_init(&system->holders, 1);
}

void aj_system_hold(aj_system *system) {
    if (system)
        atomic_fetch_add(&system->holders, 1);
}

void aj_system_release(aj_system *system) {
    if (!system || atomic_fetch_sub(&system->holders, 1) > 1)
        return;
    for (size_t i = 0; i < AJ_SOLUTIONS_KEPT; i++)
        aj_solution_release(system->kept[i]);
    pthread_mutex_destroy(&system->lock);
    aj_tape_free(system->body);
    system->free(system);
}

void aj_solution_release(aj_solution *solution) {
    if (solution && atomic_fetch_sub(&solution->holders, 1) == 1)
        free(solution);
}

/* ---- Nodes ---- */

aj_id aj_required_solve(const aj_program *program, aj_id require) {
    const aj_node *node = &program->nodes.items[require];
    const aj_node *condition = &program->nodes.items[aj_operands(program, node)[0]];
    bool is_found = condition->op == AJ_OP_SOLUTION && condition->immediate == AJ_SOLUTION_IS_FOUND;
    return is_found ? aj_operands(program, condition)[0] : AJ_NONE;
}

const char *aj_solve_fault(const aj_program *program, aj_node node, const aj_id *operands) {
    if (node.op == AJ_OP_SOLVE && node.flags & AJ_PER_PATH)
        return "a solve is done before the paths, so nothing in it can depend on a draw";
    if (node.op != AJ_OP_SOLUTION)
        return NULL;
    bool is_sound = program->nodes.items[operands[0]].op == AJ_OP_SOLVE &&
                    node.immediate < aj_residuals_place(aj_system_of(program, operands[0]));
    return is_sound ? NULL : "a solution is not one of a solve";
}

/* ---- Solutions ---- */

static size_t count_numbers(const aj_system *system) {
    return aj_residuals_place(system) + system->body->outputs.count;
}

/* It has 53 bits, and is only ever compared with the keys of the few solutions that are kept. */
double aj_solve_key(const aj_program *program, const aj_node *solve, const double *values) {
    uint64_t hash = 0;
    for (size_t k = 0; k < solve->count; k++)
        hash = XXH3_64bits_withSeed(&values[aj_operands(program, solve)[k]], sizeof(double), hash);
    return (double)(hash >> 11);
}

static aj_solution *recall(aj_system *system, double key) {
    aj_solution *found = NULL;
    pthread_mutex_lock(&system->lock);
    for (size_t i = 0; !found && i < AJ_SOLUTIONS_KEPT && system->kept[i]; i++)
        if (system->kept[i]->key == key)
            found = system->kept[i];
    if (found)
        atomic_fetch_add(&found->holders, 1);
    pthread_mutex_unlock(&system->lock);
    return found;
}

static void keep(aj_system *system, aj_solution *solution) {
    size_t room = aj_smaller(AJ_SOLUTIONS_KEPT, 1 + MOST_NUMBERS_KEPT / count_numbers(system));
    atomic_fetch_add(&solution->holders, 1);
    pthread_mutex_lock(&system->lock);
    aj_solution_release(system->kept[system->oldest]);
    system->kept[system->oldest] = solution;
    system->oldest = (system->oldest + 1) % room;
    pthread_mutex_unlock(&system->lock);
}

/* Where a solve is not needed its branch is not taken, and any finite numbers will do. */
static void solve_if_needed(const aj_system *system, const double *operands,
                            aj_solution *solution) {
    if (operands[AJ_SOLVE_IS_NEEDED] > 0) {
        system->solve(system, operands + AJ_SOLVE_GUESSES, solution);
        return;
    }
    solution->numbers[AJ_SOLUTION_IS_FOUND] = 1;
    memcpy(solution->numbers + AJ_SOLUTION_UNKNOWNS, operands + AJ_SOLVE_GUESSES,
           system->unknowns * sizeof *operands);
}

static aj_solution *find(const aj_program *program, aj_id solve, const double *values) {
    const aj_node *node = &program->nodes.items[solve];
    const aj_system *system = aj_system_of(program, solve);
    double *operands = calloc(node->count, sizeof *operands);
    aj_solution *solution = calloc(1, sizeof *solution + count_numbers(system) * sizeof(double));
    if (operands && solution) {
        for (size_t k = 0; k < node->count; k++)
            operands[k] = values[aj_operands(program, node)[k]];
        atomic_init(&solution->holders, 1);
        solution->key = values[solve];
        solve_if_needed(system, operands, solution);
    }
    bool had_memory = operands && solution && solution->failure.status != AJ_NO_MEMORY;
    free(operands);
    if (had_memory)
        return solution;
    free(solution);
    return NULL;
}

aj_solution *aj_solution_of(const aj_program *program, aj_id solve, const double *values) {
    aj_system *system = aj_system_of(program, solve);
    aj_solution *solution = recall(system, values[solve]);
    if (!solution && (solution = find(program, solve, values)))
        keep(system, solution);
    return solution;
}
