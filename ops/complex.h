/* Complex arithmetic on pairs of values. Nothing guards against overflow in a squared modulus. */
#ifndef AJ_OPS_COMPLEX_H
#define AJ_OPS_COMPLEX_H

#include "ops/family.h"

typedef struct aj_complex {
    aj_value re, im;
} aj_complex;

static inline aj_complex aj_cadd(aj_complex a, aj_complex b) {
    return (aj_complex){aj_add(a.re, b.re), aj_add(a.im, b.im)};
}

static inline aj_complex aj_csub(aj_complex a, aj_complex b) {
    return (aj_complex){aj_sub(a.re, b.re), aj_sub(a.im, b.im)};
}

/* These two take a real number. */
static inline aj_complex aj_cshift(aj_value x, aj_complex z) {
    return (aj_complex){aj_add(x, z.re), z.im};
}

static inline aj_complex aj_cscale(aj_value x, aj_complex z) {
    return (aj_complex){aj_mul(x, z.re), aj_mul(x, z.im)};
}

static inline aj_complex aj_cmul(aj_complex a, aj_complex b) {
    aj_value re = aj_mul(a.re, b.re), im = aj_mul(a.re, b.im);
    return (aj_complex){aj_sub(re, aj_mul(a.im, b.im)), aj_add(im, aj_mul(a.im, b.re))};
}

/* The squared modulus. */
static inline aj_value aj_cnorm(aj_complex z) {
    aj_value square = aj_mul(z.re, z.re);
    return aj_add(square, aj_mul(z.im, z.im));
}

static inline aj_complex aj_cdiv(aj_complex a, aj_complex b) {
    aj_complex top = aj_cmul(a, (aj_complex){b.re, aj_neg(b.im)});
    aj_value norm = aj_cnorm(b);
    return (aj_complex){aj_div(top.re, norm), aj_div(top.im, norm)};
}

static inline aj_complex aj_cexp(aj_complex z) {
    aj_value modulus = aj_exp(z.re), cosine = aj_cos(z.im);
    return aj_cscale(modulus, (aj_complex){cosine, aj_sin(z.im)});
}

/* The principal root and logarithm, by half angles. They have no branches, and lose digits only
 * near the negative axis. */
static inline aj_complex aj_csqrt(aj_complex z) {
    aj_value re = aj_sqrt(aj_mul(0.5, aj_add(aj_sqrt(aj_cnorm(z)), z.re)));
    return (aj_complex){re, aj_div(z.im, aj_add(re, re))};
}

static inline aj_complex aj_clog(aj_complex z) {
    aj_value modulus = aj_sqrt(aj_cnorm(z));
    aj_value half_angle = aj_atan(aj_div(z.im, aj_add(modulus, z.re)));
    aj_value angle = aj_add(half_angle, half_angle);
    return (aj_complex){aj_log(modulus), angle};
}

#endif
