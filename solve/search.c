#include "solve/solver.h"

#include <cminpack.h>

/* Newton's method takes over from here, and doubles the digits at each step. */
static const double ROOT_TOLERANCE = 1e-9, FIT_TOLERANCE = 1e-12;
/* MINPACK's first trust region, as a multiple of the guess. Its manual recommends this one. */
static const double FIRST_STEP = 100;
/* As a residual, it shrinks the trust region tenfold, and its square does not overflow. */
static const double PENALTY = 1e150;

enum { WANTS_VALUES = 1, GO_ON = 0, STOP = -1 };
enum { SCALE_BY_COLUMNS = 1, NO_PRINTING = 0 };

static int most_evaluations(int n) { return 500 + 2 * n; }

static int answer_powell(void *context, int n, const double *x, double *values, double *slopes,
                         int rows, int wanted) {
    (void)n, (void)rows;
    aj_attempt *a = context;
    const aj_function *f = &a->solver->residuals;
    bool ok = wanted == WANTS_VALUES ? aj_attempt_values(a, f, x, values)
                                     : aj_attempt_slopes(a, f, x, slopes);
    return ok ? GO_ON : STOP;
}

static int answer_marquardt(void *context, int m, int n, const double *x, double *values,
                            double *slopes, int rows, int wanted) {
    aj_attempt *a = context;
    int answer = answer_powell(a, n, x, values, slopes, rows, wanted);
    if (answer == GO_ON || wanted != WANTS_VALUES)
        return answer;
    memcpy(a->edge, x, a->n * sizeof *x);
    a->has_met_edge = true;
    for (int i = 0; i < m; i++)
        values[i] = PENALTY;
    return GO_ON;
}

/* MINPACK's arrays, under its own names. Each vector has room for the residuals. */
typedef struct workspace {
    double *fjac, *fvec, *diag, *qtf, *wa1, *wa2, *wa3, *wa4;
    int nfev, njev;
} workspace;

static workspace make_workspace(aj_attempt *a) {
    size_t m = a->solver->residuals.count;
    workspace w = {.fjac = aj_arena_array(&a->arena, m * a->n, double)};
    double **vectors[] = {&w.fvec, &w.diag, &w.qtf, &w.wa1, &w.wa2, &w.wa3, &w.wa4};
    for (size_t v = 0; v < AJ_COUNT(vectors); v++)
        *vectors[v] = aj_arena_array(&a->arena, m, double);
    return w;
}

/* MINPACK's own verdict is not read, since aj_polish gives a stricter one. */
void aj_search_by_powell(aj_attempt *a, double *x) {
    int n = (int)a->n, triangle = n * (n + 1) / 2;
    workspace w = make_workspace(a);
    double *r = aj_arena_array(&a->arena, (size_t)triangle, double);
    if (!a->arena.failed)
        hybrj(answer_powell, a, n, x, w.fvec, w.fjac, n, ROOT_TOLERANCE, most_evaluations(n),
              w.diag, SCALE_BY_COLUMNS, FIRST_STEP, NO_PRINTING, &w.nfev, &w.njev, r, triangle,
              w.qtf, w.wa1, w.wa2, w.wa3, w.wa4);
}

void aj_search_by_marquardt(aj_attempt *a, double *x) {
    int n = (int)a->n, m = (int)a->solver->residuals.count;
    workspace w = make_workspace(a);
    int *pivots = aj_arena_array(&a->arena, a->n, int);
    if (!a->arena.failed)
        lmder(answer_marquardt, a, m, n, x, w.fvec, w.fjac, m, FIT_TOLERANCE, FIT_TOLERANCE, 0,
              most_evaluations(n), w.diag, SCALE_BY_COLUMNS, FIRST_STEP, NO_PRINTING, &w.nfev,
              &w.njev, pivots, w.qtf, w.wa1, w.wa2, w.wa3, w.wa4);
}
