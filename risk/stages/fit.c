#include "risk/stages/fit.h"

#include "engine/tape/across.h"

#include <adjoin/across.h>
#include <cminpack.h>

enum { BLOCK = 256 };

/* The equations hold squares, so this drops a function that is within 1e-6 of the others' span. */
static const double RANK_TOLERANCE = 1e-12;

/* ---- The normal equations ---- */

typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));

static double dot(const double *a, const double *b) {
    const pair *x = (const pair *)a, *y = (const pair *)b;
    pair sums[4] = {{0}};
    for (size_t i = 0; i < BLOCK / 2; i += 4) {
        sums[0] += x[i] * y[i];
        sums[1] += x[i + 1] * y[i + 1];
        sums[2] += x[i + 2] * y[i + 2];
        sums[3] += x[i + 3] * y[i + 3];
    }
    pair sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    return sum[0] + sum[1];
}

/* The products of the target and the functions, each with each, in the lower triangle. */
typedef struct products {
    const aj_column *columns; /* the target, and then the functions */
    size_t count;
    double *block; /* [column][BLOCK] */
    double *sums;  /* [column][column] */
} products;

static void add_block(const products *p, const uint32_t *paths, size_t count) {
    for (size_t c = 0; c < p->count; c++) {
        aj_column column = p->columns[c];
        double *own = p->block + c * BLOCK;
        for (size_t i = 0; i < count; i++)
            own[i] = column.values[paths[i] * column.stride];
        memset(own + count, 0, (BLOCK - count) * sizeof *own);
        for (size_t other = 0; other <= c; other++)
            p->sums[c * p->count + other] += dot(own, p->block + other * BLOCK);
    }
}

static size_t add_included(const products *p, aj_column included, size_t paths) {
    uint32_t chosen[BLOCK] = {0};
    size_t count = 0, total = 0;
    for (size_t i = 0; i < paths; i++) {
        chosen[count] = (uint32_t)i;
        count += included.values[i * included.stride] > 0;
        if (count < BLOCK && i + 1 < paths)
            continue;
        add_block(p, chosen, count);
        total += count;
        count = 0;
    }
    return total;
}

/* ---- Solving them ---- */

static double product_of(const products *p, size_t a, size_t b) {
    return p->sums[aj_larger(a, b) * p->count + aj_smaller(a, b)];
}

/* Scaled to a unit diagonal, so that the functions' units do not decide which is dropped. */
static void load_matrix(aj_fit *fit, const products *p) {
    size_t n = (size_t)fit->size;
    for (size_t j = 0; j < n; j++) {
        double square = product_of(p, j + 1, j + 1);
        fit->scales[j] = square > 0 ? 1 / sqrt(square) : 0;
    }
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0; i < n; i++)
            fit->q[j * n + i] = product_of(p, i + 1, j + 1) * fit->scales[i] * fit->scales[j];
}

static void factorise(aj_fit *fit) {
    int n = fit->size;
    double diagonal[AJ_MAX_BASIS], norms[AJ_MAX_BASIS], work[AJ_MAX_BASIS];
    qrfac(n, n, fit->q, n, true, fit->pivots, n, diagonal, norms, work);
    memcpy(fit->r, fit->q, (size_t)n * (size_t)n * sizeof *fit->r);
    for (int j = 0; j < n; j++)
        fit->r[j * n + j] = diagonal[j];
    while (fit->rank < n && fabs(diagonal[fit->rank]) > RANK_TOLERANCE * fabs(diagonal[0]))
        fit->rank++;
    qform(n, n, fit->q, n, work);
}

void aj_fit_solve(const aj_fit *fit, const double *b, size_t count, double *x) {
    size_t n = (size_t)fit->size;
    double z[AJ_MAX_BASIS];
    for (size_t j = (size_t)fit->rank; j--;) {
        double rest = 0;
        for (size_t i = 0; i < n; i++)
            rest += fit->q[j * n + i] * fit->scales[i] * b[i];
        for (size_t later = j + 1; later < (size_t)fit->rank; later++)
            rest -= fit->r[later * n + j] * z[later];
        z[j] = rest / fit->r[j * n + j];
    }
    memset(x, 0, count * sizeof *x);
    for (int j = 0; j < fit->rank; j++)
        x[fit->pivots[j] - 1] = z[j] * fit->scales[fit->pivots[j] - 1];
}

static bool solve(aj_fit *fit, const products *p, double *coefficients, aj_arena *arena) {
    size_t count = p->count - 1;
    size_t n = aj_smaller(count, aj_larger(fit->included / AJ_PATHS_PER_FUNCTION, 1));
    fit->size = (int)n;
    fit->scales = aj_arena_array(arena, n, double);
    fit->q = aj_arena_array(arena, n * n, double);
    fit->r = aj_arena_array(arena, n * n, double);
    fit->pivots = aj_arena_array(arena, n, int);
    if (arena->failed)
        return false;
    double with_target[AJ_MAX_BASIS], squares = product_of(p, 0, 0);
    for (size_t j = 0; j < count; j++) {
        with_target[j] = product_of(p, 0, j + 1);
        squares += product_of(p, j + 1, j + 1);
        coefficients[j] = NAN;
    }
    if (!isfinite(squares))
        return true;
    load_matrix(fit, p);
    factorise(fit);
    aj_fit_solve(fit, with_target, count, coefficients);
    return true;
}

bool aj_fit_make(aj_fit *fit, const aj_column *columns, size_t count, size_t paths,
                 double *coefficients, aj_arena *arena, aj_error *error) {
    products p = {columns + AJ_FIT_TARGET, .count = count + 1};
    p.block = calloc(p.count * (BLOCK + p.count), sizeof *p.block);
    if (!p.block)
        return aj_fail_memory(error);
    p.sums = p.block + p.count * BLOCK;
    *fit = (aj_fit){.included = add_included(&p, columns[AJ_FIT_INCLUDED], paths)};
    bool ok = solve(fit, &p, coefficients, arena);
    free(p.block);
    return ok || aj_fail_memory(error);
}
