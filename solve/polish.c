/* A search stops where it makes no more progress, which it also does at a bound, a jump or a
 * minimum that is no root. Derivatives are right only where the equations hold, so that is judged
 * here, against the rounding that their terms leave in them. */
#include "engine/tape/magnitude.h"
#include "solve/matrix.h"
#include "solve/solver.h"

#include <float.h>

enum { MOST_STEPS = 12 };

/* An equation holds at this share of its largest term. A singular fit cannot be polished. */
static const double HOLDS = 1e-12, HOLDS_IF_SINGULAR = 1e-7;
/* Condition numbers. A fit's is about the square of its Jacobian's. */
static const double SINGULAR = 1e14, FRAGILE_ROOT = 1e8, FRAGILE_FIT = 1e10;
/* The matrix is taken again this many roundings away. It may change by these shares of itself. */
static const double PROBE = 1000, SINGULAR_DRIFT = 10, FRAGILE_DRIFT = 0.1;
/* The share of an unknown that rounding may leave open. */
static const double FRAGILE_ROUNDING = 1e-6;

typedef struct polishing {
    aj_attempt *a;
    const aj_function *equations;
    size_t n;
    double *x, *inverse; /* the solution's */
    double condition;
    double *matrix, *values, *sizes; /* at x; a size is that of an equation's largest term */
    double *step, *blur;             /* Newton's, and how far rounding may move the solution */
    double *trial, *spare, *residuals, *magnitudes;
} polishing;

/* The scale of an unknown, which may itself be 0. */
static double scale_of(const polishing *s, size_t i) {
    return fmax(fabs(s->x[i]), s->a->guess[i] != 0 ? fmin(fabs(s->a->guess[i]), 1) : 1);
}

static double inverse_times(const polishing *s, size_t i, const double *vector) {
    double sum = 0;
    for (size_t j = 0; j < s->n; j++)
        sum += s->inverse[i * s->n + j] * vector[j];
    return sum;
}

/* ---- Newton's steps ---- */

static bool find_sizes(polishing *s, const double *x) {
    const aj_program *program = &s->equations->values;
    if (!aj_attempt_values(s->a, s->equations, x, s->values))
        return false;
    aj_find_magnitudes(program, s->a->nodes, s->magnitudes);
    for (size_t i = 0; i < s->n; i++)
        s->sizes[i] = s->magnitudes[program->results.items[i]];
    return true;
}

static bool linearise(polishing *s) {
    if (!find_sizes(s, s->x) || !aj_attempt_slopes(s->a, s->equations, s->x, s->matrix))
        return false;
    s->condition = aj_invert(s->matrix, s->n, s->inverse);
    for (size_t i = 0; i < s->n; i++) {
        s->step[i] = inverse_times(s, i, s->values);
        s->blur[i] = 0;
        for (size_t j = 0; j < s->n; j++)
            s->blur[i] += fabs(s->inverse[i * s->n + j]) * DBL_EPSILON * s->sizes[j];
    }
    return true;
}

static bool is_step_rounding(const polishing *s) {
    for (size_t i = 0; i < s->n; i++)
        if (!(fabs(s->step[i]) <= 4 * s->blur[i]))
            return false;
    return true;
}

/* A step is taken if the next one, by the same matrix, would be shorter. */
static bool take_step(polishing *s) {
    for (size_t i = 0; i < s->n; i++)
        s->trial[i] = s->x[i] - s->step[i];
    if (!aj_attempt_values(s->a, &s->a->solver->residuals, s->trial, s->residuals) ||
        !aj_attempt_values(s->a, s->equations, s->trial, s->spare))
        return false;
    double length = 0, next = 0;
    for (size_t i = 0; i < s->n; i++) {
        length += fabs(s->step[i]) / scale_of(s, i);
        next += fabs(inverse_times(s, i, s->spare)) / scale_of(s, i);
    }
    if (next < length)
        memcpy(s->x, s->trial, s->n * sizeof *s->x);
    return next < length;
}

static bool take_steps(polishing *s) {
    for (int steps = 0; linearise(s); steps++)
        if (steps == MOST_STEPS || s->condition >= SINGULAR || is_step_rounding(s) || !take_step(s))
            return true;
    return false;
}

/* ---- The verdict ---- */

static bool do_equations_hold(const polishing *s, double share) {
    for (size_t i = 0; i < s->n; i++)
        if (!(fabs(s->values[i]) <= share * s->sizes[i]))
            return false;
    return true;
}

static double largest_size(const double *numbers, size_t n) {
    return fabs(numbers[aj_worst_residual(numbers, n)]);
}

/* Where the solution is 0 an equation's terms vanish too, and then only the guess gives a scale. */
static bool has_converged(polishing *s) {
    double worst = largest_size(s->values, s->n);
    for (size_t i = 0; i < s->n; i++)
        if (!(fabs(s->step[i]) <= HOLDS * scale_of(s, i)))
            return false;
    double size = largest_size(s->sizes, s->n);
    return find_sizes(s, s->a->guess) && worst <= HOLDS * fmax(size, largest_size(s->sizes, s->n));
}

static bool is_solution(polishing *s) {
    bool fits = aj_solver_fits(s->a->solver), is_singular = s->condition >= SINGULAR;
    if (is_singular)
        return do_equations_hold(s, fits ? HOLDS_IF_SINGULAR : HOLDS);
    return do_equations_hold(s, HOLDS) || has_converged(s);
}

/* A condition number misses a double root, such as that of x^2 = 0, where the whole matrix is 0 but
 * for rounding. So this gives the matrix's relative change along a move of a few roundings. */
static double find_drift(polishing *s, double direction) {
    double drift = 0;
    for (size_t i = 0; i < s->n; i++)
        s->trial[i] = s->x[i] + direction * PROBE * (s->blur[i] + fabs(s->step[i]));
    if (!aj_attempt_slopes(s->a, s->equations, s->trial, s->matrix))
        return direction > 0 ? find_drift(s, -1) : 0;
    memset(s->spare, 0, s->n * sizeof *s->spare);
    double length = 0;
    for (size_t j = 0; j < s->n; j++) {
        length += fabs(s->trial[j] - s->x[j]) / scale_of(s, j);
        for (size_t i = 0; i < s->n; i++)
            s->spare[i] += s->matrix[j * s->n + i] * (s->trial[j] - s->x[j]);
    }
    for (size_t i = 0; i < s->n; i++)
        drift += fabs(inverse_times(s, i, s->spare) - (s->trial[i] - s->x[i])) / scale_of(s, i);
    return length > 0 ? drift / length : 0;
}

static void grade(polishing *s, aj_solution *solution) {
    double drift = s->condition < SINGULAR ? find_drift(s, 1) : INFINITY;
    bool is_singular = !(drift < SINGULAR_DRIFT);
    solution->condition = is_singular ? INFINITY : s->condition;
    solution->is_fragile =
        drift >= FRAGILE_DRIFT || is_singular ||
        s->condition >= (aj_solver_fits(s->a->solver) ? FRAGILE_FIT : FRAGILE_ROOT);
    for (size_t i = 0; i < s->n; i++)
        solution->is_fragile |= s->blur[i] > FRAGILE_ROUNDING * scale_of(s, i);
    for (size_t k = 0; k < s->n * s->n; k++)
        s->inverse[k] = is_singular ? NAN : -s->inverse[k];
}

bool aj_polish(aj_attempt *a, aj_solution *solution) {
    const aj_solver *solver = a->solver;
    bool fits = aj_solver_fits(solver);
    polishing s = {a,
                   fits ? &solver->gradient : &solver->residuals,
                   a->n,
                   .x = solution->numbers + AJ_SOLUTION_UNKNOWNS,
                   .inverse = solution->numbers + aj_inverse_place(&solver->system),
                   .matrix = aj_arena_array(&a->arena, a->n * a->n, double)};
    s.magnitudes = aj_arena_array(&a->arena, s.equations->values.nodes.count, double);
    double **vectors[] = {&s.values, &s.sizes, &s.step, &s.blur, &s.trial, &s.spare, &s.residuals};
    for (size_t v = 0; v < AJ_COUNT(vectors); v++)
        *vectors[v] = aj_arena_array(&a->arena, solver->residuals.count, double);
    if (a->arena.failed || !take_steps(&s) || !is_solution(&s) ||
        (fits && aj_is_indefinite(s.matrix, s.n, HOLDS_IF_SINGULAR)))
        return false;
    grade(&s, solution);
    return true;
}
