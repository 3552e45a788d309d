/* The primitives on vectors, shared with simd's kernels, and each function of a whole row. */
#ifndef AJ_BACKENDS_CPU_ELEMENTARY_H
#define AJ_BACKENDS_CPU_ELEMENTARY_H

#include "backends/cpu/isa.h"
#include "backends/cpu/vector.h"
#include "engine/tape/primitive.h"

typedef vec real;
typedef double scalar;
#define FP32 0
#define VECTOR_BYTES (8 * LANES)
#define WAYS 8
#define UNROLL UNROLLED
#define NUMBER splat
#include "codegen/emit/vector_math.prelude"

/* sleef.h alone takes 0.4 s to compile. */
#define DECLARE(NAME, name, ...)                                                                   \
    vec SLEEF64(name)(vec x);                                                                      \
    floats SLEEF32(name)(floats x);
AJ_FUNCTIONS(DECLARE)
#undef DECLARE

#define ENTRY(NAME, name, ...) [AJ_OP_##NAME] = (aj_vector_function)SLEEF64(name),
static const aj_vector_function sleef64[AJ_OPCODE_COUNT] = {AJ_FUNCTIONS(ENTRY)};
#undef ENTRY
#define ENTRY(NAME, name, ...) [AJ_OP_##NAME] = (aj_vector_function)SLEEF32(name),
static const aj_vector_function sleef32[AJ_OPCODE_COUNT] = {AJ_FUNCTIONS(ENTRY)};
#undef ENTRY

__attribute__((noinline)) static void sleef_row(aj_opcode op, vec *to, const vec *x, size_t count) {
    vec (*function)(vec) = (vec(*)(vec))sleef64[op];
    for (size_t i = 0; i < count; i++)
        to[i] = function(x[i]);
}

/* Our own exp or log. It is inlined with `op` a constant. */
INLINE void own_function(aj_opcode op, vec *to, const vec *from, int ways) {
    vec x[WAYS];
    EACH_WAY x[k] = from[k];
    if (op == AJ_OP_EXP)
        v_exp_each(x, ways);
    else
        v_log_each(x, ways, SLEEF64(log));
    EACH_WAY to[k] = x[k];
}

INLINE void own_row(aj_opcode op, vec *to, const vec *from, size_t count) {
    size_t i = 0;
    for (; i + WAYS <= count; i += WAYS)
        own_function(op, to + i, from + i, WAYS);
    for (; i < count; i++)
        own_function(op, to + i, from + i, 1);
}

/* As sleef_row, but by our own code where we have it. */
__attribute__((noinline)) static void fastest_row(aj_opcode op, vec *to, const vec *x,
                                                  size_t count) {
    if (op == AJ_OP_EXP)
        own_row(AJ_OP_EXP, to, x, count);
    else if (op == AJ_OP_LOG)
        own_row(AJ_OP_LOG, to, x, count);
    else
        sleef_row(op, to, x, count);
}

#endif
