/* The equations of a solve, and the primitives that stand for it on a tape.
 *
 *     unknown(guess)     what the residuals are recorded on. Outside its solve it is NaN.
 *     solve(is_needed, guesses..., parameters...)
 *                        Its value is a hash of its operands, by which a solution is found again.
 *     solution(solve)    one number of that solution, chosen by the node's `immediate`
 *     refined(a, b)      two nodes that agree in value and slopes, of which `b` has the right
 *                        curvature too. Only second derivatives pay for `b`.
 *
 * A solution has no derivative. solve/record.c gives it the implicit function theorem's. */
#ifndef AJ_ENGINE_TAPE_SYSTEM_H
#define AJ_ENGINE_TAPE_SYSTEM_H

#include "engine/tape/tape.h"

#include <pthread.h>
#include <stdatomic.h>

enum aj_solve_operand { AJ_SOLVE_IS_NEEDED, AJ_SOLVE_GUESSES };

/* Never changed once it is found, and shared by all who hold it. */
typedef struct aj_solution {
    atomic_size_t holders;
    double key;
    /* Of the matrix of the implicit function theorem, with rows and columns scaled. It is infinite
     * if that is singular, and 0 if the solve was not needed. */
    double condition;
    bool is_fragile; /* its derivatives are at the mercy of rounding, or of a kink */
    aj_error failure;
    double numbers[]; /* as listed below */
} aj_solution;

enum { AJ_SOLUTIONS_KEPT = 64 };

typedef struct aj_system {
    /* Its inputs are the unknowns and then the parameters, and its outputs the residuals. */
    aj_tape *body;
    size_t unknowns;
    char hash[AJ_HASH_SIZE]; /* of the body */
    /* From solve/, which is a layer above this one. The first fills a zeroed solution. */
    void (*solve)(const struct aj_system *system, const double *inputs, aj_solution *solution);
    void (*free)(struct aj_system *system);

    /* A tape is evaluated many times at the same inputs, so the latest solutions are kept. */
    pthread_mutex_t lock;
    aj_solution *kept[AJ_SOLUTIONS_KEPT];
    size_t oldest;
    atomic_size_t holders;
} aj_system;

/* A solution's numbers: 1 if it was found, the unknowns, minus the inverse of the matrix row by
 * row, and the residuals. */
enum { AJ_SOLUTION_IS_FOUND, AJ_SOLUTION_UNKNOWNS };
static inline size_t aj_inverse_place(const aj_system *system) {
    return AJ_SOLUTION_UNKNOWNS + system->unknowns;
}
static inline size_t aj_residuals_place(const aj_system *system) {
    return aj_inverse_place(system) + system->unknowns * system->unknowns;
}

/* The place of the largest in size. */
static inline size_t aj_worst_residual(const double *residuals, size_t count) {
    size_t worst = 0;
    for (size_t i = 1; i < count; i++)
        worst = fabs(residuals[i]) > fabs(residuals[worst]) ? i : worst;
    return worst;
}

/* Readies a system that has its body, with the caller as the one holder. */
void aj_system_open(aj_system *system);
/* These accept NULL. */
void aj_system_hold(aj_system *system);
void aj_system_release(aj_system *system);
void aj_solution_release(aj_solution *solution);

static inline aj_system *aj_system_of(const aj_program *program, aj_id solve) {
    return program->natives[program->nodes.items[solve].immediate].system;
}

/* The solve that a `require` needs a solution of, or AJ_NONE for any other requirement. */
aj_id aj_required_solve(const aj_program *program, aj_id require);

/* What is wrong with a node that is about to be appended, or NULL. */
const char *aj_solve_fault(const aj_program *program, aj_node node, const aj_id *operands);

/* The value of a `solve` node, from those of the nodes before it. */
double aj_solve_key(const aj_program *program, const aj_node *solve, const double *values);
/* Its solution, for the caller to release; NULL without memory. */
aj_solution *aj_solution_of(const aj_program *program, aj_id solve, const double *values);

#endif
