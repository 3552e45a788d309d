/* What the Sobol sampler works out once per run. docs/draws.md defines its stream. */
#ifndef AJ_ENGINE_RANDOM_SOBOL_H
#define AJ_ENGINE_RANDOM_SOBOL_H

#include "engine/random/stream.h"

enum { AJ_SOBOL_DIMENSIONS = 3667, AJ_SOBOL_BITS = 32 };

/* Numbers here have their bits reversed, so that the most significant digit is bit 0. */
typedef struct aj_dimension {
    uint32_t draw; /* that it goes to */
    uint32_t directions[AJ_SOBOL_BITS];
    uint32_t keys[AJ_SCRAMBLES][2];
} aj_dimension;

/* The Brownian bridge works in place. A span of steps keeps its sum in its first draw, and is split
 * by the normal in the first draw of its right part:
 *
 *     left, right = share * left + deviation * right, left - that */
typedef struct aj_split {
    uint32_t left, right; /* draws */
    double share, deviation;
} aj_split;

/* Before any split, a factor's first draw is scaled to be the sum of all its steps. */
typedef struct aj_factor {
    uint32_t draw;
    double deviation;
} aj_factor;

typedef struct aj_sobol {
    aj_dimension *dimensions;
    aj_factor *factors;
    aj_split *splits;
    size_t dimension_count, factor_count, split_count;
    aj_arena arena; /* which holds this too */
} aj_sobol;

/* NULL without memory. */
aj_sobol *aj_sobol_new(const aj_stream *stream, size_t factors);
void aj_sobol_free(aj_sobol *sobol);

/* Philox fills every draw unless each has a dimension, which would replace it. */
static inline bool aj_stream_needs_philox(const aj_stream *stream) {
    return !stream->sobol || stream->count > AJ_SOBOL_DIMENSIONS;
}

/* A point's unscrambled coordinate, in Gray code order. */
static inline uint32_t aj_sobol_coordinate(const aj_dimension *dimension, uint32_t point) {
    uint32_t coordinate = 0;
    for (uint32_t gray = point ^ point >> 1; gray; gray &= gray - 1)
        coordinate ^= dimension->directions[__builtin_ctz(gray)];
    return coordinate;
}

/* These change a uint32_t, or a vector of them, in place.
 *
 * Owen's nested scrambling flips each digit by a random function of the digits before it. Sums and
 * products carry upwards only, so with the bits reversed a hash made of them does that with no
 * table. The idea is Laine and Karras's, and this hash is Vegdahl's, with two keys. */
#define AJ_SCRAMBLE(x, keys)                                                                       \
    ((x) ^= (x)*0x3d20adeaU, (x) += (keys)[0], (x) *= (keys)[1] | 1, (x) ^= (x)*0x05526c56U,       \
     (x) ^= (x)*0x53a22864U)
#define AJ_SWAP_BITS(x, shift, mask) ((x) = ((x) >> (shift) & (mask)) | ((x) & (mask)) << (shift))
#define AJ_REVERSE_BITS(x)                                                                         \
    (AJ_SWAP_BITS(x, 1, 0x55555555U), AJ_SWAP_BITS(x, 2, 0x33333333U),                             \
     AJ_SWAP_BITS(x, 4, 0x0f0f0f0fU), AJ_SWAP_BITS(x, 8, 0x00ff00ffU),                             \
     (x) = (x) >> 16 | (x) << 16)

/* The scalar reference: replaces the draws that have a dimension, then applies the bridge. */
void aj_sobol_sample(const aj_stream *stream, uint32_t scramble, uint32_t point, double *draws);

#endif
