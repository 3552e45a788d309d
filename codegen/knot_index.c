#include "codegen/knot_index.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>

/* With a scale of 0, every x is in the first bucket. */
static double scale_of(const double *knots, size_t count, size_t buckets) {
    double scale = (double)buckets / (knots[count - 1] - knots[0]);
    return scale > 1e-30 && scale < 1e30 ? scale : 0; /* a kernel may hold it as a float */
}

void aj_index_knots(double *knots, size_t count) {
    size_t buckets = AJ_BUCKETS_PER_KNOT * count, width = 1;
    double scale = scale_of(knots, count, buckets), *firsts = knots + count + 2;
    /* How many buckets a kernel's own arithmetic may be off by, in fp32 too. */
    double slack = 4 * FLT_EPSILON * (fabs(knots[0]) + fabs(knots[count - 1])) * scale;
    for (size_t b = 0, first = 0, end = 0; b < buckets; b++) {
        double left = (double)b - slack, right = (double)b + 1 + slack;
        while (first < count && (knots[first] - knots[0]) * scale < left)
            first++;
        while (end < count && (b + 1 == buckets || !((knots[end] - knots[0]) * scale > right)))
            end++;
        width = aj_larger(width, end > first ? end - first : 0);
        firsts[b] = (double)first;
    }
    for (size_t b = 0; b < buckets; b++) {
        firsts[b] = fmin(firsts[b], (double)(count - width));
        firsts[buckets + b] = knots[(size_t)firsts[b]];
    }
    knots[count] = scale;
    knots[count + 1] = (double)width;
}
