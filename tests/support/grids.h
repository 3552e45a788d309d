/* Seeded grids of knots, and the plain search to check a look-up against. */
#ifndef AJ_TESTS_GRIDS_H
#define AJ_TESTS_GRIDS_H

#include "tests/support/testing.h"

/* By turns even, uneven, spread over many magnitudes, and so far from 0 that fp32 merges knots. */
void random_grid(uint64_t seed, double *knots, size_t count);

/* How many knots are below x, plus how many are not above it. In fp32, all are rounded first. */
double counted_cell(const double *knots, size_t count, double x, bool fp32);

#endif
