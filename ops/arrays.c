/* Correlating draws, and the family of ops on arrays. */
#include "ops/numerics.h"
#include "ops/spline.h"

static bool is_known(aj_value x, double number) { return !x.tape && x.number == number; }

/* Records nothing for a known factor of 0. */
static aj_value add_product(aj_value sum, aj_value weight, aj_value x) {
    if (is_known(weight, 0))
        return sum;
    aj_value term = is_known(weight, 1) ? x : aj_mul(weight, x);
    return is_known(sum, 0) ? term : aj_add(sum, term);
}

aj_value aj_dot(const aj_value *weights, const aj_value *xs, size_t count) {
    aj_value sum = aj_number(0);
    for (size_t k = 0; k < count; k++)
        sum = add_product(sum, weights[k], xs[k]);
    return sum;
}

enum { MOST_CORRELATED = 500 };

#define ENTRY_SLACK 1e-12    /* in symmetry and the diagonal, for a matrix that was computed */
#define ZERO_PIVOT 1e-14     /* a pivot up to this is rounding noise around 0 */
#define LEAST_PIVOT (-1e-10) /* noise grows after a small pivot */
#define MOST_LEFT 1e-6       /* what a zero pivot may leave unexplained: its root, with room */
#define NOT_DEFINITE "the correlation matrix must be positive semi-definite"

static void need_near(aj_call *call, aj_value difference, const char *message) {
    aj_need(call, aj_sub(ENTRY_SLACK, aj_abs(difference)), message);
}

/* The mean of two mirrored entries, which thus share their Greek. */
static aj_value entry(aj_call *call, size_t i, size_t j) {
    const aj_value *corr = call->arguments[0].items;
    size_t n = call->arguments[1].count;
    if (i == j) {
        need_near(call, aj_sub(corr[i * n + i], 1),
                  "the correlation matrix must have a unit diagonal");
        return aj_number(1);
    }
    aj_value below = corr[i * n + j], above = corr[j * n + i];
    if (below.tape && below.tape == above.tape && below.node == above.node)
        return below;
    need_near(call, aj_sub(below, above), "the correlation matrix must be symmetric");
    return aj_mul(0.5, aj_add(below, above));
}

static aj_value unexplained(aj_call *call, const aj_value *factor, size_t i, size_t j) {
    size_t n = call->arguments[1].count;
    aj_value explained = aj_dot(factor + i * n, factor + j * n, j);
    return aj_sub(entry(call, i, j), explained);
}

/* A zero pivot has root 0 and keeps the root's infinite slope. No pathwise Greek exists for an
 * input that moves it, and a slope of 0 would give a plausible wrong one. */
static void factor_column(aj_call *call, aj_value *factor, size_t j) {
    size_t n = call->arguments[1].count;
    aj_value pivot = unexplained(call, factor, j, j), regular = aj_sub(pivot, ZERO_PIVOT);
    aj_value allowed = aj_sub(pivot, LEAST_PIVOT), zero = aj_sub(pivot, aj_stop(pivot));
    aj_need(call, allowed, NOT_DEFINITE);
    aj_value root = aj_sqrt(aj_piecewise(regular, pivot, zero));
    factor[j * n + j] = root;
    for (size_t i = j + 1; i < n; i++) {
        aj_value rest = unexplained(call, factor, i, j), room = aj_sub(MOST_LEFT, aj_abs(rest));
        aj_need(call, aj_piecewise(regular, 1, room), NOT_DEFINITE);
        factor[i * n + j] = aj_piecewise(regular, aj_div(rest, root), 0);
    }
}

static void correlate(aj_call *call) {
    const aj_operand *z = &call->arguments[1];
    size_t n = z->count, given = call->arguments[0].count;
    if (n > MOST_CORRELATED) {
        aj_tape_refuse(call->tape, AJ_INVALID, "z is past the limit of %d elements",
                       MOST_CORRELATED);
        return;
    }
    if (given != n * n) {
        aj_tape_refuse(call->tape, AJ_INVALID, "corr needs %zu entries for a z of %zu, but has %zu",
                       n * n, n, given);
        return;
    }
    aj_value *factor = aj_call_scratch(call, n * n + n);
    if (!factor)
        return;
    aj_value *result = factor + n * n;
    for (size_t j = 0; j < n; j++)
        factor_column(call, factor, j);
    for (size_t i = 0; i < n; i++)
        result[i] = aj_dot(factor + i * n, z->items, i + 1);
    aj_return(call, aj_array(result, n));
}

enum { ASSETS = 3, ENTRIES = ASSETS * ASSETS };

static void place_matrix(double *numbers, size_t count, void *data) {
    (void)count, (void)data;
    for (size_t i = 0; i < ASSETS; i++)
        for (size_t j = 0; j <= i; j++)
            numbers[j * ASSETS + i] = i == j ? 1 : numbers[i * ASSETS + j];
}

static const aj_op correlate_op = {
    AJ_OP("correlate", {"corr", AJ_ARRAY, -0.45, 0.9, ENTRIES}, {"z", AJ_ARRAY, 0, 0, ASSETS}),
    .macro = correlate,
    .into_domain = place_matrix,
    .smooth = true,
    .description = "the Cholesky factor of the row-major matrix corr, times z",
    .domain = "corr symmetric and positive semi-definite, with unit diagonal; at most 500 rows",
    .accuracy = AJ_ROUNDING_ONLY};

void aj_correlate(const aj_value *corr, const aj_value *z, size_t count, aj_value *correlated) {
    aj_operand arguments[] = {aj_array(corr, count * count), aj_array(z, count)};
    aj_operand result = aj_apply_to_operands(&correlate_op, arguments);
    for (size_t i = 0; i < count; i++)
        correlated[i] = result.is_array ? result.items[i] : result.value;
    aj_operand_free(result);
}

static const aj_op *const ops[] = {&aj_interp_op, &aj_spline_op, &correlate_op};
const aj_family aj_array_ops = {"Curves and correlation", ops, AJ_COUNT(ops)};
