/* Philox4x32-10 with a path in each lane. A word lies in the low half of its 64-bit lane, and the
 * high half holds junk. */
#ifndef AJ_BACKENDS_CPU_PHILOX_H
#define AJ_BACKENDS_CPU_PHILOX_H

#include "backends/cpu/vector.h"
#include "engine/random/stream.h"

/* Draws to make: rows from `from` up to `to` of draws[draw][width]. */
typedef struct draw_patch {
    const aj_stream *stream;
    uint32_t scramble;
    uint64_t first; /* sample */
    size_t from, to, width;
    double *draws;
} draw_patch;

/* (word + 1/2) / 2^32, exactly: as the low bits of 2^20, a word counts in units of 2^-32. */
INLINE vec word_uniform(bits word) {
    return (vec)join_words((bits)splat(0x1p20), word) - (0x1p20 - 0x1p-33);
}

enum { ROUNDS = 10, MOST_WAYS = 4 }; /* independent vectors in flight */

typedef struct round_keys {
    bits first[ROUNDS], second[ROUNDS];
} round_keys;

/* Half of a counter names the path and half the draw, and it takes two rounds for the halves to
 * meet. So those rounds are made once for a vector of paths, and in scalar code for each draw. */
INLINE void philox_paths(const draw_patch *patch, const round_keys *keys, size_t lane,
                         size_t ways) {
    const bits m0 = (bits){0} + AJ_PHILOX_M0, m1 = (bits){0} + AJ_PHILOX_M1;
    uint32_t path_high = (uint32_t)(patch->first >> 32) ^ (uint32_t)keys->second[0][0];
    bits by_path[3][MOST_WAYS];
    UNROLLED for (size_t k = 0; k < ways; k++) {
        bits p1 = wide_product(lane_numbers() + (patch->first + lane + k * LANES), m1);
        bits p0 = wide_product(p1 >> 32 ^ keys->first[0] ^ patch->scramble, m0);
        by_path[0][k] = p1 ^ keys->first[1];
        by_path[1][k] = p0 >> 32 ^ keys->second[1];
        by_path[2][k] = p0;
    }
    size_t to = patch->to, width = patch->width;
    double *draws = patch->draws + lane;
    for (size_t d = patch->from; d < to; d += 4) {
        uint64_t q0 = d / 4 * (uint64_t)AJ_PHILOX_M0, q1 = (q0 >> 32 ^ path_high) * AJ_PHILOX_M1;
        bits c[4][MOST_WAYS];
        UNROLLED for (size_t k = 0; k < ways; k++) {
            c[0][k] = by_path[0][k] ^ q1 >> 32, c[1][k] = (bits){0} + q1;
            c[2][k] = by_path[1][k] ^ q0, c[3][k] = by_path[2][k];
        }
        UNROLLED for (int round = 2; round < ROUNDS; round++) {
            UNROLLED for (size_t k = 0; k < ways; k++) {
                bits p0 = wide_product(c[0][k], m0), p1 = wide_product(c[2][k], m1);
                c[0][k] = p1 >> 32 ^ (c[1][k] ^ keys->first[round]), c[1][k] = p1;
                c[2][k] = p0 >> 32 ^ (c[3][k] ^ keys->second[round]), c[3][k] = p0;
            }
        }
        UNROLLED for (size_t j = 0; j < 4; j++) {
            if (d + j < to)
                UNROLLED for (size_t k = 0; k < ways; k++) {
                    ((vec *)(draws + (d + j) * width))[k] = word_uniform(c[j][k]);
                }
        }
    }
}

/* For the rare patch whose paths differ in their high words. */
static void philox_one_by_one(const draw_patch *patch) {
    for (size_t lane = 0; lane < patch->width; lane++)
        for (size_t d = patch->from; d < patch->to; d++) {
            uint64_t path = patch->first + lane;
            uint32_t counter[4] = {d / 4, patch->scramble, path, path >> 32}, words[4];
            aj_philox(counter, patch->stream->seed, words);
            patch->draws[d * patch->width + lane] = aj_word_uniform(words[d % 4]);
        }
}

/* Fills the patch, whose first row is a multiple of 4, with uniforms. */
static void philox_uniforms(const draw_patch *patch) {
    if (patch->first >> 32 != (patch->first + patch->width - 1) >> 32) {
        philox_one_by_one(patch);
        return;
    }
    round_keys keys;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        keys.first[round] = (bits){0} + (patch->stream->seed + round * AJ_PHILOX_W0);
        keys.second[round] = (bits){0} + ((patch->stream->seed >> 32) + round * AJ_PHILOX_W1);
    }
    size_t lane = 0, stretch = (size_t)MOST_WAYS * LANES;
    for (; lane + stretch <= patch->width; lane += stretch)
        philox_paths(patch, &keys, lane, MOST_WAYS);
    for (; stretch > 8 && lane < patch->width; lane += 8)
        philox_paths(patch, &keys, lane, 8 / LANES);
}

#endif
