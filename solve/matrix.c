#include "solve/matrix.h"

#include <adjoin/solve.h>
#include <math.h>

/* A power of two, so that scaling rounds nothing. */
static double scale_for(const double *numbers, size_t n, size_t stride) {
    double largest = 0;
    for (size_t i = 0; i < n; i++)
        largest = fmax(largest, fabs(numbers[i * stride]));
    return isnormal(largest) ? ldexp(1, -ilogb(largest)) : 1;
}

static void scale(double *numbers, size_t n, size_t stride, double factor) {
    for (size_t i = 0; i < n; i++)
        numbers[i * stride] *= factor;
}

static void swap(double *a, double *b, size_t n, size_t stride) {
    for (size_t i = 0; i < n * stride; i += stride) {
        double kept = a[i];
        a[i] = b[i];
        b[i] = kept;
    }
}

static void subtract(double *restrict row, double factor, const double *restrict other, size_t n) {
    for (size_t j = 0; j < n; j++)
        row[j] -= factor * other[j];
}

static double one_norm(const double *rows, size_t n) {
    double largest = 0;
    for (size_t j = 0; j < n; j++) {
        double sum = 0;
        for (size_t i = 0; i < n; i++)
            sum += fabs(rows[i * n + j]);
        largest = sum <= largest ? largest : sum;
    }
    return largest;
}

/* One step of Gauss-Jordan. The column that it clears takes that of the inverse. */
static void eliminate(double *rows, size_t n, size_t k) {
    double *pivot_row = rows + k * n, reciprocal = 1 / pivot_row[k];
    pivot_row[k] = 1;
    scale(pivot_row, n, 1, reciprocal);
    for (size_t i = 0; i < n; i++) {
        double factor = rows[i * n + k];
        if (i == k || factor == 0)
            continue;
        rows[i * n + k] = 0;
        subtract(rows + i * n, factor, pivot_row, n);
    }
}

static bool invert_in_place(double *rows, size_t n) {
    size_t pivots[AJ_MAX_UNKNOWNS];
    for (size_t k = 0; k < n; k++) {
        pivots[k] = k;
        for (size_t i = k + 1; i < n; i++)
            if (fabs(rows[i * n + k]) > fabs(rows[pivots[k] * n + k]))
                pivots[k] = i;
        if (rows[pivots[k] * n + k] == 0)
            return false;
        swap(rows + k * n, rows + pivots[k] * n, n, 1);
        eliminate(rows, n, k);
    }
    for (size_t k = n; k--;)
        swap(rows + k, rows + pivots[k], n, n);
    return true;
}

double aj_invert(const double *matrix, size_t n, double *inverse) {
    double of_row[AJ_MAX_UNKNOWNS], of_column[AJ_MAX_UNKNOWNS];
    for (size_t i = 0; i < n; i++) {
        of_row[i] = scale_for(matrix + i, n, n);
        for (size_t j = 0; j < n; j++)
            inverse[i * n + j] = matrix[j * n + i] * of_row[i];
    }
    for (size_t j = 0; j < n; j++) {
        of_column[j] = scale_for(inverse + j, n, n);
        scale(inverse + j, n, n, of_column[j]);
    }
    double norm = one_norm(inverse, n);
    if (!invert_in_place(inverse, n))
        return INFINITY;
    double condition = norm * one_norm(inverse, n);
    for (size_t i = 0; i < n; i++) {
        scale(inverse + i * n, n, 1, of_column[i]);
        scale(inverse + i, n, n, of_row[i]);
    }
    return isfinite(condition) ? condition : INFINITY;
}

/* Beside a pivot that vanishes, a semi-definite matrix has entries that vanish too. */
static bool is_coupled(const double *row, const double *diagonal, size_t n, double slack) {
    for (size_t i = 1; i < n; i++)
        if (row[i] * row[i] > slack * diagonal[0] * diagonal[i])
            return true;
    return false;
}

bool aj_is_indefinite(double *matrix, size_t n, double slack) {
    double diagonal[AJ_MAX_UNKNOWNS];
    for (size_t k = 0; k < n; k++)
        diagonal[k] = fabs(matrix[k * n + k]);
    for (size_t k = 0; k < n; k++) {
        const double *row = matrix + k * n;
        bool vanishes = fabs(row[k]) <= slack * diagonal[k];
        if (vanishes ? is_coupled(row + k, diagonal + k, n - k, slack) : row[k] < 0)
            return true;
        for (size_t i = k + 1; !vanishes && i < n; i++)
            subtract(matrix + i * n + k, matrix[i * n + k] / row[k], row + k, n - k);
    }
    return false;
}
