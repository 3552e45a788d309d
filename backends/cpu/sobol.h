/* Sobol's points and their Brownian bridge, with a point in each lane. */
#ifndef AJ_BACKENDS_CPU_SOBOL_H
#define AJ_BACKENDS_CPU_SOBOL_H

#include "backends/cpu/vector.h"
#include "engine/random/sobol.h"

typedef uint32_t packed_words __attribute__((vector_size(32), may_alias));
typedef int32_t packed_integers __attribute__((vector_size(32)));
typedef double eight_doubles __attribute__((vector_size(64), may_alias));

enum { SOBOL_LANES = 64 };

/* Fills a row with one dimension's uniforms at up to SOBOL_LANES points. In Gray code order each
 * point differs from the last by one direction, which `changes` names. */
INLINE void sobol_row(const aj_dimension *dimension, uint32_t scramble, uint32_t first,
                      const uint8_t *changes, size_t count, double *row) {
    _Alignas(32) uint32_t coordinates[SOBOL_LANES];
    uint32_t coordinate = aj_sobol_coordinate(dimension, first);
    for (size_t i = 0; i < count; i += 8) {
        UNROLLED for (size_t k = 0; k < 8; k++) {
            coordinates[i + k] = coordinate;
            coordinate ^= dimension->directions[changes[i + k]];
        }
    }
    uint32_t keys[2] = {dimension->keys[scramble][0], dimension->keys[scramble][1]};
    for (size_t i = 0; i < count; i += 8) {
        packed_words x = *(packed_words *)(coordinates + i);
        AJ_SCRAMBLE(x, keys);
        AJ_REVERSE_BITS(x);
        eight_doubles centred =
            __builtin_convertvector((packed_integers)(x ^ 0x80000000U), eight_doubles);
        *(eight_doubles *)(row + i) = centred * 0x1p-32 + (0.5 + 0x1p-33);
    }
}

/* Fills the rows of the draws that have a dimension. */
static void sobol_uniforms(const aj_sobol *sobol, uint32_t scramble, uint32_t first, size_t width,
                           double *draws) {
    for (size_t lane = 0; lane < width; lane += SOBOL_LANES, first += SOBOL_LANES) {
        uint8_t changes[SOBOL_LANES];
        for (uint32_t i = 0; i < SOBOL_LANES; i++)
            changes[i] = __builtin_ctz((first + i + 1) | 0x80000000U);
        for (size_t j = 0; j < sobol->dimension_count; j++)
            sobol_row(&sobol->dimensions[j], scramble, first, changes,
                      aj_smaller(width - lane, SOBOL_LANES),
                      draws + sobol->dimensions[j].draw * width + lane);
    }
}

static void bridge(const aj_sobol *sobol, size_t width, double *draws) {
    for (size_t f = 0; f < sobol->factor_count; f++)
        for (size_t i = 0; i < width / LANES; i++)
            ((vec *)(draws + sobol->factors[f].draw * width))[i] *= sobol->factors[f].deviation;
    for (size_t s = 0; s < sobol->split_count; s++) {
        aj_split split = sobol->splits[s];
        vec *left = (vec *)(draws + split.left * width);
        vec *right = (vec *)(draws + split.right * width);
        for (size_t i = 0; i < width / LANES; i++) {
            vec whole = left[i], part = split.share * whole + split.deviation * right[i];
            left[i] = part, right[i] = whole - part;
        }
    }
}

#endif
