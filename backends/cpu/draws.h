/* The block routine for draws: uniforms first, and then quantiles while those are in cache. */
#ifndef AJ_BACKENDS_CPU_DRAWS_H
#define AJ_BACKENDS_CPU_DRAWS_H

#include "backends/cpu/philox.h"
#include "backends/cpu/quantile.h"
#include "backends/cpu/sobol.h"
#include "engine/random/own.h"

enum { PATCH_VALUES = 2048, LOOKUPS = 256 };

typedef uintptr_t addresses __attribute__((vector_size(sizeof(uintptr_t) * LANES), may_alias));

INLINE vec nearer_tail(vec u) { return 0.5 - magnitude(u - 0.5); }

/* Two terms at a time, which halves the chain of products that each load must wait behind. */
INLINE vec quantile(vec u, const double *const *segments) {
    _Static_assert(AJ_QUANTILE_TERMS == 6, "a quad and a pair");
    vec p = nearer_tail(u), terms[AJ_QUANTILE_TERMS];
    gather_quads(segments, terms);
    gather_pairs(segments, 4, &terms[4], &terms[5]);
    vec z = fused(terms[5], p, terms[4]);
    z = fused(z, p * p, fused(terms[3], p, terms[2]));
    z = fused(z, p * p, fused(terms[1], p, terms[0]));
    return (vec)((bits)z ^ ((bits)(u - 0.5) & SIGN_BIT));
}

/* Addresses go through memory, a batch at a time: that is cheaper than taking vectors apart. */
static void normals(double *values, size_t count) {
    const uint64_t stride = AJ_QUANTILE_TERMS * sizeof(double);
    const uint64_t origin = (uintptr_t)aj_quantile_table() - AJ_QUANTILE_FIRST * stride;
    _Alignas(64) const double *segments[LOOKUPS];
    for (size_t done = 0; done < count; done += LOOKUPS) {
        vec *u = (vec *)(values + done);
        size_t vectors = aj_smaller(count - done, LOOKUPS) / LANES;
        for (size_t i = 0; i < vectors; i++) {
            bits segment = (bits)nearer_tail(u[i]) >> AJ_QUANTILE_SHIFT;
            bits address = origin + wide_product(segment, (bits){0} + stride);
            ((addresses *)segments)[i] = __builtin_convertvector(address, addresses);
        }
        for (size_t i = 0; i < vectors; i++)
            u[i] = quantile(u[i], segments + i * LANES);
    }
}

/* Applies the quantile to each run of rows that should be normal. */
static void finish_patch(const draw_patch *patch) {
    const uint8_t *kinds = patch->stream->kinds;
    for (size_t d = patch->from, end; d < patch->to; d = end + 1) {
        const uint8_t *uniform = memchr(kinds + d, AJ_OP_UNIFORM, patch->to - d);
        end = uniform ? (size_t)(uniform - kinds) : patch->to;
        if (end > d)
            normals(patch->draws + d * patch->width, (end - d) * patch->width);
    }
}

static void draw_sobol(draw_patch patch) {
    const aj_sobol *sobol = patch.stream->sobol;
    patch.to = patch.stream->count;
    if (aj_stream_needs_philox(patch.stream))
        philox_uniforms(&patch);
    sobol_uniforms(sobol, patch.scramble, (uint32_t)patch.first, patch.width, patch.draws);
    finish_patch(&patch);
    bridge(sobol, patch.width, patch.draws);
}

static void draw_philox(draw_patch patch) {
    size_t rows = aj_larger(PATCH_VALUES / patch.width / 4, 4) * 4, count = patch.stream->count;
    for (; patch.from < count; patch.from = patch.to) {
        patch.to = aj_smaller(patch.from + rows, count);
        philox_uniforms(&patch);
        finish_patch(&patch);
    }
}

static void draw(const aj_stream *stream, uint32_t scramble, uint64_t first, size_t width,
                 double *draws) {
    draw_patch patch = {stream, scramble, first, .width = width, .draws = draws};
    if (stream->own)
        aj_own_draws_block(stream, first, width, draws);
    else if (stream->sobol)
        draw_sobol(patch);
    else
        draw_philox(patch);
}

static void mirror(const aj_stream *stream, size_t width, double *draws) {
    for (size_t d = 0; d < stream->count; d++) {
        double twice_centre = stream->kinds[d] == AJ_OP_UNIFORM;
        for (size_t i = d * width; i < (d + 1) * width; i += LANES)
            *(vec *)(draws + i) = twice_centre - *(vec *)(draws + i);
    }
}

#endif
