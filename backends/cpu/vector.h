/* A vector of LANES doubles, and the few operations that GNU C's operators do not reach. All that
 * differs between instruction sets is here. */
#ifndef AJ_BACKENDS_CPU_VECTOR_H
#define AJ_BACKENDS_CPU_VECTOR_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef double vec __attribute__((vector_size(8 * LANES), may_alias));
typedef uint64_t bits __attribute__((vector_size(8 * LANES), may_alias));
typedef uint32_t word_vector __attribute__((vector_size(8 * LANES)));
typedef float floats __attribute__((vector_size(8 * LANES)));

#define INLINE static inline __attribute__((always_inline))
#ifdef __SANITIZE_ADDRESS__ /* instrumented copies would take minutes to compile */
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

#define SIGN_BIT 0x8000000000000000U

INLINE vec splat(double x) { return x - (vec){0}; }
INLINE vec magnitude(vec x) { return (vec)((bits)x & ~SIGN_BIT); }

INLINE bits lane_numbers(void) {
    bits numbers = {0};
    for (int i = 0; i < LANES; i++)
        numbers[i] = i;
    return numbers;
}

/* fused:         a * b + c, rounded once where that is as fast
 * wide_product:  the 64-bit products of the low 32 bits of each lane
 * join_words:    the high 32 bits of one vector's lanes, and the low 32 of another's
 * gather_pairs:  two adjacent doubles from each lane's address, as two vectors. Plain loads and
 *                shuffles beat the gather instructions.
 * gather_quads:  likewise the first four
 * shuffle_bytes: in each 16 bytes, those of the first vector that the second one's number
 * REPEATED:      four words, to fill each 16 bytes */
#if LANES == 8
#include <immintrin.h>

INLINE vec fused(vec a, vec b, vec c) { return _mm512_fmadd_pd(a, b, c); }
INLINE bits wide_product(bits a, bits b) { return (bits)_mm512_mul_epu32((__m512i)a, (__m512i)b); }
INLINE bits join_words(bits high, bits low) {
    return (bits)_mm512_mask_blend_epi32(0x5555, (__m512i)high, (__m512i)low);
}

#define REPEATED(...) ((word_vector){__VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__})
INLINE word_vector shuffle_bytes(word_vector from, word_vector at) {
    return (word_vector)_mm512_shuffle_epi8((__m512i)from, (__m512i)at);
}

INLINE vec every_other_pair(const double *const *from, size_t at) {
    __m512d pairs = _mm512_castpd128_pd512(_mm_load_pd(from[0] + at));
    pairs = _mm512_insertf64x2(pairs, _mm_load_pd(from[2] + at), 1);
    pairs = _mm512_insertf64x2(pairs, _mm_load_pd(from[4] + at), 2);
    return _mm512_insertf64x2(pairs, _mm_load_pd(from[6] + at), 3);
}

INLINE void gather_pairs(const double *const *from, size_t at, vec *first, vec *second) {
    vec even = every_other_pair(from, at), odd = every_other_pair(from + 1, at);
    *first = _mm512_unpacklo_pd(even, odd), *second = _mm512_unpackhi_pd(even, odd);
}

INLINE vec two_quads(const double *first, const double *second) {
    return _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu_pd(first)),
                              _mm256_loadu_pd(second), 1);
}

INLINE void gather_quads(const double *const *from, vec to[4]) {
    vec a = two_quads(from[0], from[2]), b = two_quads(from[1], from[3]);
    vec c = two_quads(from[4], from[6]), d = two_quads(from[5], from[7]);
    vec even[] = {_mm512_unpacklo_pd(a, b), _mm512_unpacklo_pd(c, d)};
    vec odd[] = {_mm512_unpackhi_pd(a, b), _mm512_unpackhi_pd(c, d)};
    to[0] = _mm512_shuffle_f64x2(even[0], even[1], 0x88);
    to[1] = _mm512_shuffle_f64x2(odd[0], odd[1], 0x88);
    to[2] = _mm512_shuffle_f64x2(even[0], even[1], 0xDD);
    to[3] = _mm512_shuffle_f64x2(odd[0], odd[1], 0xDD);
}

#elif LANES == 4
#include <immintrin.h>

INLINE vec fused(vec a, vec b, vec c) { return _mm256_fmadd_pd(a, b, c); }
INLINE bits wide_product(bits a, bits b) { return (bits)_mm256_mul_epu32((__m256i)a, (__m256i)b); }
INLINE bits join_words(bits high, bits low) {
    return (bits)_mm256_blend_epi32((__m256i)high, (__m256i)low, 0x55);
}

#define REPEATED(...) ((word_vector){__VA_ARGS__, __VA_ARGS__})
INLINE word_vector shuffle_bytes(word_vector from, word_vector at) {
    return (word_vector)_mm256_shuffle_epi8((__m256i)from, (__m256i)at);
}

INLINE void gather_pairs(const double *const *from, size_t at, vec *first, vec *second) {
    vec even = _mm256_loadu2_m128d(from[2] + at, from[0] + at);
    vec odd = _mm256_loadu2_m128d(from[3] + at, from[1] + at);
    *first = _mm256_unpacklo_pd(even, odd), *second = _mm256_unpackhi_pd(even, odd);
}

#elif defined __wasm_simd128__
#include <wasm_simd128.h>

INLINE vec fused(vec a, vec b, vec c) { return a * b + c; }

INLINE v128_t low_words(bits x) { return wasm_i32x4_shuffle((v128_t)x, (v128_t)x, 0, 2, 0, 2); }
INLINE bits wide_product(bits a, bits b) {
    bits product; /* clang 14 turns the intrinsic, by a constant, into a full 64-bit product */
    __asm__("local.get %1\n local.get %2\n i64x2.extmul_low_i32x4_u\n local.set %0"
            : "=r"(product)
            : "r"(low_words(a)), "r"(low_words(b)));
    return product;
}
INLINE bits join_words(bits high, bits low) {
    return (bits)wasm_i32x4_shuffle((v128_t)low, (v128_t)high, 0, 5, 2, 7);
}

INLINE void gather_pairs(const double *const *from, size_t at, vec *first, vec *second) {
    v128_t a = wasm_v128_load(from[0] + at), b = wasm_v128_load(from[1] + at);
    *first = (vec)wasm_i64x2_shuffle(a, b, 0, 2), *second = (vec)wasm_i64x2_shuffle(a, b, 1, 3);
}

#else

INLINE vec fused(vec a, vec b, vec c) {
#ifdef FP_FAST_FMA
    return (vec){fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1])};
#else
    return a * b + c;
#endif
}

INLINE bits wide_product(bits a, bits b) {
    return (bits){(a[0] & UINT32_MAX) * (uint32_t)b[0], (a[1] & UINT32_MAX) * (uint32_t)b[1]};
}

INLINE bits join_words(bits high, bits low) { return (high >> 32 << 32) | (low & UINT32_MAX); }

INLINE void gather_pairs(const double *const *from, size_t at, vec *first, vec *second) {
    *first = (vec){from[0][at], from[1][at]}, *second = (vec){from[0][at + 1], from[1][at + 1]};
}

#endif

#if LANES != 8
INLINE void gather_quads(const double *const *from, vec to[4]) {
    gather_pairs(from, 0, &to[0], &to[1]);
    gather_pairs(from, 2, &to[2], &to[3]);
}
#endif
#endif
