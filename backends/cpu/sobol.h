/* Sobol's points and their Brownian bridge, with a point in each lane. */
#ifndef AJ_BACKENDS_CPU_SOBOL_H
#define AJ_BACKENDS_CPU_SOBOL_H

#include "backends/cpu/philox.h"
#include "engine/random/sobol.h"

INLINE word_vector reverse_bits(word_vector x) {
#if LANES == 2
    AJ_REVERSE_BITS(x);
    return x;
#else
    const word_vector nibbles = REPEATED(0x0c040800, 0x0e060a02, 0x0d050901, 0x0f070b03);
    const word_vector bytes = REPEATED(0x00010203, 0x04050607, 0x08090a0b, 0x0c0d0e0f);
    word_vector low = shuffle_bytes(nibbles << 4, x & 0x0f0f0f0f);
    return shuffle_bytes(low | shuffle_bytes(nibbles, x >> 4 & 0x0f0f0f0f), bytes);
#endif
}

/* A vector of words holds a group of points: its even words a vector's worth, and its odd words the
 * next. Where a group starts on a multiple of its size, the Gray codes within it differ in their
 * low bits alone, and in the same way in every group. */
enum { GROUP = 2 * LANES, GROUP_BITS = LANES == 8 ? 4 : LANES == 4 ? 3 : 2 };

INLINE word_vector gray_codes_in_group(void) {
    word_vector points = (word_vector)(lane_numbers() | (lane_numbers() + LANES) << 32);
    return points ^ points >> 1;
}

INLINE void sobol_row(const aj_dimension *dimension, uint32_t scramble, uint32_t first,
                      size_t width, vec *row) {
    const uint32_t *directions = dimension->directions;
    word_vector coordinates = (word_vector){0} + aj_sobol_coordinate(dimension, first);
    UNROLLED for (int bit = 0; bit < GROUP_BITS; bit++) coordinates ^=
        -(gray_codes_in_group() >> bit & 1) & directions[bit];
    uint32_t keys[2] = {dimension->keys[scramble][0], dimension->keys[scramble][1]};
    for (size_t i = 0; i < width / LANES; i += 2) {
        word_vector x = coordinates;
        AJ_SCRAMBLE(x, keys);
        bits pair = (bits)reverse_bits(x);
        row[i] = word_uniform(pair);
        if (GROUP <= 8 || i + 1 < width / LANES)
            row[i + 1] = word_uniform(pair >> 32);
        first += GROUP;
        coordinates ^= directions[GROUP_BITS - 1] ^ directions[__builtin_ctz(first | 0x80000000U)];
    }
}

/* For the rare block that starts inside a group. */
static void sobol_one_by_one(const aj_dimension *dimension, uint32_t scramble, uint32_t first,
                             size_t width, double *row) {
    for (uint32_t lane = 0; lane < width; lane++) {
        uint32_t x = aj_sobol_coordinate(dimension, first + lane);
        AJ_SCRAMBLE(x, dimension->keys[scramble]);
        AJ_REVERSE_BITS(x);
        row[lane] = aj_word_uniform(x);
    }
}

/* Fills the rows of the draws that have a dimension. */
static void sobol_uniforms(const aj_sobol *sobol, uint32_t scramble, uint32_t first, size_t width,
                           double *draws) {
    for (size_t j = 0; j < sobol->dimension_count; j++) {
        const aj_dimension *dimension = &sobol->dimensions[j];
        double *row = draws + dimension->draw * width;
        if (first % GROUP)
            sobol_one_by_one(dimension, scramble, first, width, row);
        else
            sobol_row(dimension, scramble, first, width, (vec *)row);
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
