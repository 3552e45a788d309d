/* One least-squares fit, on columns of training paths.
 *
 * The paths are reduced to the normal equations, in one pass. MINPACK's QR with column pivoting
 * then solves those, and drops any function that the others span. */
#ifndef AJ_RISK_STAGES_FIT_H
#define AJ_RISK_STAGES_FIT_H

#include "base/error.h"
#include "base/memory.h"
#include "risk/stages/columns.h"

/* The factorised normal equations. */
typedef struct aj_fit {
    size_t included; /* paths */
    int size;        /* how many functions, from the first, those can support */
    int rank;
    double *scales, *q, *r;
    int *pivots;
} aj_fit;

enum { AJ_PATHS_PER_FUNCTION = 20 };

/* `columns` are the operands of a fit node. It fills `count` coefficients, which are NaN if a
 * column is not finite on a path that is included. */
bool aj_fit_make(aj_fit *fit, const aj_column *columns, size_t count, size_t paths,
                 double *coefficients, aj_arena *arena, aj_error *error);
/* Solves (X'X) x = b, where both have `count` entries. */
void aj_fit_solve(const aj_fit *fit, const double *b, size_t count, double *x);

#endif
