/* Square matrices, by Gaussian elimination. MINPACK's QR would do, but it takes several times as
 * long, and blurs the exact zeros by which a swap has no risk to the quotes beyond its end. */
#ifndef AJ_SOLVE_MATRIX_H
#define AJ_SOLVE_MATRIX_H

#include <stdbool.h>
#include <stddef.h>

/* From a matrix stored by columns, an inverse stored by rows. It gives the condition number in the
 * 1-norm, with rows and columns scaled so that units do not count: infinite at a zero pivot. */
double aj_invert(const double *matrix, size_t n, double *inverse);

/* Whether a symmetric matrix, scaled to a unit diagonal, has a pivot below `-slack`, or one within
 * `slack` of 0 whose row does not vanish with it. It is left overwritten. */
bool aj_is_indefinite(double *matrix, size_t n, double slack);

#endif
