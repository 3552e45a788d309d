/* Roots and least-squares fits that are found before each run, with exact derivatives, so that
 * Greeks reach the quotes that a model was fitted to. docs/calibration.md has the method. */
#ifndef ADJOIN_SOLVE_H
#define ADJOIN_SOLVE_H

#include <adjoin/run.h>

#define AJ_MAX_UNKNOWNS 1000
#define AJ_MAX_JACOBIAN 10000000 /* matches times unknowns */
#define AJ_MAX_SOLVE_DEPTH 4     /* solves inside one another */

/* Records equations on the unknowns, by calling aj_solve_match. It is called once. */
typedef void (*aj_equations)(aj_tape *tape, const aj_value *unknowns, size_t count, void *data);

/* Replaces the guess in `x` by the solution. As many matches as unknowns make a root, and more make
 * a least-squares fit. `name` is for messages and reports. A run that finds no solution fails.
 *
 * Nothing in the equations may depend on a draw. A value that they computed from the unknowns is
 * NaN outside them: compute it again from the solution. */
AJ_API void aj_solve(aj_tape *tape, const char *name, aj_value *x, size_t count,
                     aj_equations equations, void *data);
/* Adds the residual `model - target` to the innermost solve. */
AJ_API void aj_solve_match(aj_tape *tape, aj_value model, aj_value target);
#define aj_solve_match(tape, model, target) aj_solve_match(tape, AJ_VALUE(model), AJ_VALUE(target))

/* aj_solve with no callback. The first replaces the guess by the unknowns, and the second replaces
 * those by the solution. */
AJ_API void aj_solve_begin(aj_tape *tape, const char *name, aj_value *x, size_t count);
AJ_API void aj_solve_end(aj_tape *tape, aj_value *x, size_t count);

/* Only the library makes these, so the struct may grow. */
typedef struct aj_solve_report {
    const char *name;
    const char *file; /* of the solve, or the call of the op that it is in; NULL if not known */
    int line;
    const double *solution, *residuals;
    size_t unknown_count, residual_count;
    double worst_residual; /* the largest in size, with its sign */
    /* The condition number of the Jacobian, or of a fit's Hessian, with rows and columns scaled.
     * It is infinite if that is singular. */
    double condition;
} aj_solve_report;

/* The solves that the run needed, in the order recorded, and then NULL. */
AJ_API const aj_solve_report *aj_result_solve(const aj_result *result, size_t index);

#endif
