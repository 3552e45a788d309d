/* The straight line between two sets of a kernel's inputs, from 0 to 1. */
#ifndef AJ_RISK_EXPLAIN_LINE_H
#define AJ_RISK_EXPLAIN_LINE_H

#include "risk/run/kernel.h"

#include <float.h>

typedef struct aj_line {
    const aj_kernel *kernel;
    const double *from, *to;
} aj_line;

static inline double aj_line_move(const aj_line *line, size_t input) {
    return line->to[input] - line->from[input];
}

static inline void aj_line_point(const aj_line *line, double at, double *inputs) {
    for (size_t i = 0; i < line->kernel->plan.inputs; i++)
        inputs[i] = at == 1 ? line->to[i] : line->from[i] + at * aj_line_move(line, i);
}

static inline double aj_line_epsilon(const aj_line *line) {
    return line->kernel->info.precision == AJ_FP32 ? FLT_EPSILON : DBL_EPSILON;
}

static inline bool aj_has_every_greek(const aj_line *line) {
    for (size_t i = 0; i < line->kernel->plan.inputs; i++)
        if (aj_line_move(line, i) && !line->kernel->wanted[i])
            return false;
    return true;
}

#endif
