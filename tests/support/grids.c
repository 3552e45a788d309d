#include "tests/support/grids.h"

enum { EVEN, UNEVEN, MANY_MAGNITUDES, FAR_FROM_ZERO, SHAPES };

static double unit(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-53;
}

static double gap(uint64_t shape, uint64_t *state) {
    if (shape == EVEN)
        return 1;
    return shape == MANY_MAGNITUDES ? pow(10, 8 * unit(state) - 4) : 0.01 + unit(state);
}

void random_grid(uint64_t seed, double *knots, size_t count) {
    uint64_t shape = seed % SHAPES, state = seed * 0x9E3779B97F4A7C15 + 1;
    double scale = pow(10, 12 * unit(&state) - 6);
    double reach = shape == FAR_FROM_ZERO ? pow(10, 4 + 4 * unit(&state)) : (double)count;
    knots[0] = scale * reach * (2 * unit(&state) - 1);
    for (size_t k = 1; k < count; k++)
        knots[k] = knots[k - 1] + scale * gap(shape, &state);
}

static double rounded(double x, bool fp32) { return fp32 ? (float)x : x; }

double counted_cell(const double *knots, size_t count, double x, bool fp32) {
    double cell = 0;
    for (size_t k = 0; k < count; k++) {
        cell += rounded(knots[k], fp32) < rounded(x, fp32);
        cell += rounded(knots[k], fp32) <= rounded(x, fp32);
    }
    return cell;
}
