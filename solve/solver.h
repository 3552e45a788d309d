/* A system of equations, compiled for the host.
 *
 *     record.c   the public calls, which give a solution its derivatives
 *     body.c     cuts the residuals out of the tape, as a tape of their own
 *     compile.c  makes the programs below from that
 *     attempt.c  one solve from the guess, and the words for its failure
 *     search.c   MINPACK's iteration, from the guess to near a solution
 *     polish.c   Newton's last steps, and the verdict on where they end
 *     matrix.c   inverts the matrix of the implicit function theorem */
#ifndef AJ_SOLVE_SOLVER_H
#define AJ_SOLVE_SOLVER_H

#include "codegen/passes/differentiate.h"
#include "engine/tape/system.h"

/* A vector function of the unknowns, on the body's inputs. */
typedef struct aj_function {
    size_t count;
    aj_program values; /* its results are those, and then conditions that must be positive */
    aj_derivatives slopes;
} aj_function;

typedef struct aj_solver {
    aj_system system;
    aj_function residuals;
    aj_function gradient; /* of half the sum of their squares, for a fit alone */
    aj_program equations; /* what is 0 at a solution, with its rules: one of those two */
} aj_solver;

static inline bool aj_solver_fits(const aj_solver *solver) {
    return solver->residuals.count > solver->system.unknowns;
}

/* Takes over the body, even on failure. The caller has one hold on the system. */
aj_system *aj_system_new(aj_tape *body, size_t unknowns, aj_error *error);

/* The body of the innermost open solve, or NULL with the tape failed. It appends the tape's node
 * for each parameter to `parameters`, and takes the body's requirements off the tape. */
aj_tape *aj_cut_body(aj_tape *tape, aj_ids *parameters);

/* ---- One solve at one set of inputs ---- */

typedef struct aj_attempt {
    const aj_solver *solver;
    size_t n;            /* unknowns */
    const double *guess; /* followed by the parameters */
    double *inputs;      /* the last point evaluated, and the parameters */
    double *nodes;       /* the values of the last program run */
    double *edge;        /* the last point tried that had no value, if there was one */
    bool has_met_edge;
    aj_arena arena;
} aj_attempt;

/* Both are false where a number is not finite, and the first where a requirement is broken. The
 * slopes go column by column, as MINPACK has them. */
bool aj_attempt_values(aj_attempt *a, const aj_function *f, const double *x, double *values);
bool aj_attempt_slopes(aj_attempt *a, const aj_function *f, const double *x, double *slopes);

/* Each moves `x` as near to a solution as it can. Powell's hybrid method is for a root alone, and
 * stops at the first point with no value. Levenberg-Marquardt shortens the step there. */
void aj_search_by_powell(aj_attempt *a, double *x);
void aj_search_by_marquardt(aj_attempt *a, double *x);

/* Whether the solution's unknowns are, or with a few more steps become, a solution. If so it fills
 * the inverse and says how well-conditioned that is. */
bool aj_polish(aj_attempt *a, aj_solution *solution);

/* An aj_system's `solve`. */
void aj_find_solution(const aj_system *system, const double *inputs, aj_solution *solution);

#endif
