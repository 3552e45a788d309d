/* Summing a block's columns. aj_isa describes both routines. */
#ifndef AJ_BACKENDS_CPU_SUMS_H
#define AJ_BACKENDS_CPU_SUMS_H

#include "backends/cpu/vector.h"

/* This form of the mean keeps a constant exact, however large or small. */
static void average(double *values, const double *mirrored, size_t count) {
    for (size_t i = 0; i < count / LANES; i++)
        ((vec *)values)[i] += (((const vec *)mirrored)[i] - ((vec *)values)[i]) * 0.5;
}

static void accumulate(const double *rows, size_t count, size_t width, const double *shifts,
                       double *sums, double *squares) {
    for (size_t r = 0; r < count; r++) {
        const vec *row = (const vec *)(rows + r * width);
        vec shift = splat(shifts[r]), sum = {0}, square = {0};
        for (size_t i = 0; i < width / LANES; i++) {
            vec deviation = row[i] - shift;
            sum += deviation;
            square += deviation * deviation;
        }
        ((vec *)sums)[r] += sum;
        if (squares)
            ((vec *)squares)[r] += square;
    }
}

#endif
