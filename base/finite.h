/* Checking many numbers at once. */
#ifndef AJ_BASE_FINITE_H
#define AJ_BASE_FINITE_H

#include <stdbool.h>
#include <stddef.h>

/* Only a finite number times 0 is 0. Separate sums let the compiler use vectors. */
static inline bool aj_all_finite(const double *numbers, size_t count) {
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        sums[0] += numbers[i] * 0;
        sums[1] += numbers[i + 1] * 0;
        sums[2] += numbers[i + 2] * 0;
        sums[3] += numbers[i + 3] * 0;
    }
    for (; i < count; i++)
        sums[0] += numbers[i] * 0;
    return sums[0] + sums[1] + sums[2] + sums[3] == 0;
}

#endif
