/* The primitives on vectors, shared with simd's kernels, and exp and log of a row. */
#ifndef AJ_BACKENDS_CPU_ELEMENTARY_H
#define AJ_BACKENDS_CPU_ELEMENTARY_H

#include "backends/cpu/vector.h"
#include "engine/tape/primitive.h"

typedef vec real;
typedef double scalar;
#define FP32 0
#define VECTOR_BYTES (8 * LANES)
#define VECTORS 8
#define UNROLL UNROLLED
#define NUMBER splat
#define FUSED fused
#include "codegen/emit/vector_math.prelude"

/* It is inlined with `op` a constant, AJ_OP_EXP or AJ_OP_LOG. */
INLINE void elementary(aj_opcode op, vec *to, const vec *from, int ways) {
    vec x[VECTORS];
    EACH_WAY x[k] = from[k];
    if (op == AJ_OP_EXP)
        v_exp_each(x, ways);
    else
        v_log_each(x, ways, SLEEF_LOG64);
    EACH_WAY to[k] = x[k];
}

INLINE void elementary_row(aj_opcode op, vec *to, const vec *from, size_t count) {
    size_t i = 0;
    for (; i + VECTORS <= count; i += VECTORS)
        elementary(op, to + i, from + i, VECTORS);
    for (; i < count; i++)
        elementary(op, to + i, from + i, 1);
}

__attribute__((noinline)) static void exp_row(vec *to, const vec *x, size_t count) {
    elementary_row(AJ_OP_EXP, to, x, count);
}

__attribute__((noinline)) static void log_row(vec *to, const vec *x, size_t count) {
    elementary_row(AJ_OP_LOG, to, x, count);
}

#endif
