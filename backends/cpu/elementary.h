/* exp and log of a row, to about 1 ulp. A call to SLEEF has one vector in flight and guards against
 * every special case, so it gets only the arguments that need the guards. */
#ifndef AJ_BACKENDS_CPU_ELEMENTARY_H
#define AJ_BACKENDS_CPU_ELEMENTARY_H

#include "backends/cpu/vector.h"
#include "base/memory.h"
#include "engine/primitive.h"

#include <float.h>

enum { WAYS = 8 }; /* vectors in flight, to hide the latency of Horner's rule */

static const double LN2_HIGH = 0.6931471803691238, LN2_LOW = 1.9082149292705877e-10;

/* Chebyshev fits, highest power first: exp(r) for |r| <= log(2) / 2, and with s = (m - 1) / (m + 1)
 * for m within a factor sqrt(2) of 1, (log(m) - 2 s) / s^3 in powers of s^2. */
static const double EXP_TERMS[] = {2.5110046444457486e-08,
                                   2.76326511328741e-07,
                                   2.7557240894691074e-06,
                                   2.4801485451264055e-05,
                                   0.00019841269890069431,
                                   0.0013888888952343797,
                                   0.008333333333319592,
                                   0.04166666666648799,
                                   0.1666666666666668,
                                   0.5000000000000019,
                                   1.0,
                                   1.0};
static const double LOG_TERMS[] = {0.14813061921614032, 0.15312207324389188, 0.18183643672648317,
                                   0.22222196836007319, 0.28571428762709467, 0.39999999999293206,
                                   0.6666666666666766};

#define EACH_WAY(k) UNROLLED for (size_t k = 0; (k) < ways; (k)++)

INLINE void horner(vec *sum, const vec *x, size_t ways, const double *terms, size_t count) {
    EACH_WAY(k) { sum[k] = splat(terms[0]); }
    UNROLLED for (size_t i = 1; i < count; i++) {
        EACH_WAY(k) { sum[k] = fused(sum[k], x[k], splat(terms[i])); }
    }
}

/* exp(x) = 2^n exp(r), with n the whole number nearest to x / log(2). Adding 1.5 * 2^52 rounds n
 * and leaves it in the low bits, from where it is shifted into the exponent. */
INLINE void exp_ordinary(vec *to, const vec *x, size_t ways) {
    vec shifted[WAYS], r[WAYS], sum[WAYS];
    EACH_WAY(k) {
        shifted[k] = fused(x[k], splat(M_LOG2E), splat(0x1.8p52));
        vec n = shifted[k] - 0x1.8p52;
        r[k] = fused(n, splat(-LN2_LOW), fused(n, splat(-LN2_HIGH), x[k]));
    }
    horner(sum, r, ways, EXP_TERMS, AJ_COUNT(EXP_TERMS));
    EACH_WAY(k) { to[k] = (vec)((bits)sum[k] + ((bits)shifted[k] << 52)); }
}

/* log(x) = n log(2) + log(1 + f). Since 2 s = f - s f, the exact f can lead the sum, and rounding
 * touches only the correction. */
INLINE void log_ordinary(vec *to, const vec *x, size_t ways) {
    vec n[WAYS], f[WAYS], s[WAYS], square[WAYS], sum[WAYS];
    EACH_WAY(k) {
        bits biased = ((bits)x[k] + ((bits)splat(1) - (bits)splat(M_SQRT1_2))) >> 52;
        n[k] = (vec)(biased | (bits)splat(0x1p52)) - (0x1p52 + 1023);
        f[k] = (vec)((bits)x[k] - (biased << 52) + (bits)splat(1)) - 1;
        s[k] = f[k] / (f[k] + 2);
        square[k] = s[k] * s[k];
    }
    horner(sum, square, ways, LOG_TERMS, AJ_COUNT(LOG_TERMS));
    EACH_WAY(k) {
        vec correction = fused(s[k], fused(square[k], sum[k], -f[k]), n[k] * LN2_LOW);
        to[k] = fused(n[k], splat(LN2_HIGH), f[k] + correction);
    }
}

/* The rest are inlined with `op` a constant, AJ_OP_EXP or AJ_OP_LOG. */

INLINE void ordinary(aj_opcode op, vec *to, const vec *x, size_t ways) {
    if (op == AJ_OP_EXP)
        exp_ordinary(to, x, ways);
    else
        log_ordinary(to, x, ways);
}

/* Has its top bit set where x or the result may be other than a normal number. Comparing as
 * integers catches NaN too, and keeps clear of the multipliers' ports. */
INLINE bits extreme_sign(aj_opcode op, vec x) {
    return op == AJ_OP_EXP ? (bits)splat(708) - (bits)magnitude(x)
                           : ((bits)x - (bits)splat(DBL_MIN)) | ((bits)splat(DBL_MAX) - (bits)x);
}

/* A lane gets the same bits whether or not its neighbours are extreme. */
INLINE vec elementary(aj_opcode op, vec x) {
    vec value;
    ordinary(op, &value, &x, 1);
    bits extreme = -(extreme_sign(op, x) >> 63);
    if (!any_sign(extreme))
        return value;
    return choose(extreme, op == AJ_OP_EXP ? SLEEF64(exp)(x) : SLEEF64(log)(x), value);
}

INLINE void elementary_row(aj_opcode op, vec *to, const vec *x, size_t count) {
    const size_t ways = WAYS;
    size_t i = 0;
    for (; i + ways <= count; i += ways) {
        bits extreme = {0};
        EACH_WAY(k) { extreme |= extreme_sign(op, x[i + k]); }
        if (any_sign(extreme))
            break;
        ordinary(op, to + i, x + i, ways);
    }
    for (; i < count; i++)
        to[i] = elementary(op, x[i]);
}

__attribute__((noinline)) static void exp_row(vec *to, const vec *x, size_t count) {
    elementary_row(AJ_OP_EXP, to, x, count);
}

__attribute__((noinline)) static void log_row(vec *to, const vec *x, size_t count) {
    elementary_row(AJ_OP_LOG, to, x, count);
}

#endif
