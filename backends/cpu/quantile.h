/* The normal quantile as a table of short polynomials.
 *
 * One polynomial for the whole range needs a logarithm, 30 terms and a branch for the tails. But
 * the quantile is as smooth on each octave of p as on the next, so the exponent of p and the top
 * bits of its mantissa pick a segment on which six terms are enough, however far out it lies. Half
 * of all draws fall in the top octave, so the part in use stays in cache. */
#ifndef AJ_BACKENDS_CPU_QUANTILE_H
#define AJ_BACKENDS_CPU_QUANTILE_H

enum {
    AJ_QUANTILE_TERMS = 6,
    AJ_QUANTILE_BITS = 6,     /* of the mantissa, so 64 segments to an octave */
    AJ_QUANTILE_OCTAVES = 32, /* p runs from 2^-33 to just under 1/2 */
    /* A segment's number is the bits of p, shifted right by this, less the first segment's. */
    AJ_QUANTILE_SHIFT = 52 - AJ_QUANTILE_BITS,
    AJ_QUANTILE_FIRST = (1022 - AJ_QUANTILE_OCTAVES) << AJ_QUANTILE_BITS
};

/* [segment][power of p], for the quantile of 1 - p. The first call fits it. */
const double *aj_quantile_table(void);

#endif
