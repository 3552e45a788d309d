/* The exponential of a row, to about 1 ulp. A call to SLEEF has one vector in flight and guards
 * against overflow each time, so it gets only the arguments that need the guard. */
#ifndef AJ_BACKENDS_CPU_EXP_H
#define AJ_BACKENDS_CPU_EXP_H

#include "backends/cpu/vector.h"

/* A Chebyshev fit of exp on |r| <= log(2) / 2, highest power first. */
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

/* Where the result may not be a normal number. */
INLINE bits is_extreme(vec x) { return ~(bits)(magnitude(x) < 708); }

/* exp(x) = 2^n exp(r), with n the whole number nearest to x / log(2). Adding 1.5 * 2^52 rounds n
 * and leaves it in the low bits, from where it is shifted into the exponent. */
INLINE void exp_ordinary(vec *to, const vec *x, size_t ways) {
    const double ln2_high = 0.6931471803691238, ln2_low = 1.9082149292705877e-10;
    vec shifted[4], r[4], sum[4];
    UNROLLED for (size_t k = 0; k < ways; k++) {
        shifted[k] = fused(x[k], splat(M_LOG2E), splat(0x1.8p52));
        vec n = shifted[k] - 0x1.8p52;
        r[k] = fused(n, splat(-ln2_low), fused(n, splat(-ln2_high), x[k]));
        sum[k] = splat(EXP_TERMS[0]);
    }
    UNROLLED for (size_t i = 1; i < sizeof EXP_TERMS / sizeof *EXP_TERMS; i++) {
        UNROLLED for (size_t k = 0; k < ways; k++) {
            sum[k] = fused(sum[k], r[k], splat(EXP_TERMS[i]));
        }
    }
    UNROLLED for (size_t k = 0; k < ways; k++) {
        to[k] = (vec)((bits)sum[k] + ((bits)shifted[k] << 52));
    }
}

/* Each lane gets the bits that it would get among any other neighbours. */
static vec exp_any(vec x) {
    vec ordinary;
    exp_ordinary(&ordinary, &x, 1);
    return any(is_extreme(x)) ? choose(is_extreme(x), SLEEF64(exp)(x), ordinary) : ordinary;
}

__attribute__((noinline)) static void exp_row(vec *to, const vec *x, size_t count) {
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        if (any(is_extreme(x[i]) | is_extreme(x[i + 1]) | is_extreme(x[i + 2]) |
                is_extreme(x[i + 3])))
            break;
        exp_ordinary(to + i, x + i, 4);
    }
    for (; i < count; i++)
        to[i] = exp_any(x[i]);
}

#endif
