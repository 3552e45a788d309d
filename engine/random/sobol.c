#include "engine/random/sobol.h"

static const uint16_t joe_kuo[] = {
#include "engine/random/sobol_directions.inc"
};

/* Extends a line of the table by its polynomial's recurrence, and returns the next line. */
static const uint16_t *read_directions(const uint16_t *line, uint32_t *directions) {
    unsigned polynomial = line[0], degree = 31 - __builtin_clz(polynomial);
    for (unsigned k = 0; k < degree; k++) {
        directions[k] = (uint32_t)line[1 + k] << (31 - k);
        AJ_REVERSE_BITS(directions[k]);
    }
    for (unsigned k = degree; k < AJ_SOBOL_BITS; k++) {
        directions[k] = directions[k - degree] << degree;
        for (unsigned back = 1; back <= degree; back++)
            if (polynomial >> (degree - back) & 1)
                directions[k] ^= directions[k - back];
    }
    return line + 1 + degree;
}

static void fill_dimensions(aj_sobol *sobol, uint64_t seed) {
    const uint16_t *line = joe_kuo;
    for (uint32_t j = 0; j < sobol->dimension_count; j++) {
        aj_dimension *dimension = &sobol->dimensions[j];
        dimension->draw = j;
        if (j > 0)
            line = read_directions(line, dimension->directions);
        else
            for (unsigned k = 0; k < AJ_SOBOL_BITS; k++)
                dimension->directions[k] = 1U << k;
        for (uint32_t scramble = 0; scramble < AJ_SCRAMBLES; scramble++) {
            uint32_t words[4];
            aj_philox((uint32_t[4]){j, scramble, UINT32_MAX, UINT32_MAX}, seed, words);
            memcpy(dimension->keys[scramble], words, sizeof dimension->keys[scramble]);
        }
    }
}

typedef struct span {
    uint32_t first, steps;
} span;

/* Plans one factor's bridge, whose step i is the draw `normals[i * stride]`. Spans are halved level
 * by level, and the nth split takes the dimension that step n would have had, so that the first
 * dimensions, which are the most even, shape the path. `queue` has room for a span per step. */
static void plan_bridge(aj_sobol *sobol, const uint32_t *normals, size_t stride, uint32_t steps,
                        span *queue) {
    sobol->factors[sobol->factor_count++] = (aj_factor){normals[0], sqrt(steps)};
    queue[0] = (span){0, steps};
    for (size_t n = 1, queued = 1; n < steps; n++) {
        span whole = queue[n - 1], left = {whole.first, whole.steps / 2};
        span right = {whole.first + left.steps, whole.steps - left.steps};
        double share = (double)left.steps / whole.steps;
        aj_split split = {normals[left.first * stride], normals[right.first * stride], share,
                          sqrt(share * right.steps)};
        sobol->splits[sobol->split_count++] = split;
        if (normals[n * stride] < sobol->dimension_count)
            sobol->dimensions[normals[n * stride]].draw = split.right;
        if (left.steps > 1)
            queue[queued++] = left;
        if (right.steps > 1)
            queue[queued++] = right;
    }
}

static bool plan_bridges(aj_sobol *sobol, const aj_stream *stream, size_t factors) {
    uint32_t *normals = calloc(stream->count + 1, sizeof *normals);
    span *queue = calloc(stream->count + 1, sizeof *queue);
    bool ok = normals && queue;
    size_t count = 0;
    for (uint32_t d = 0; ok && d < stream->count; d++)
        if (stream->kinds[d] == AJ_OP_NORMAL)
            normals[count++] = d;
    for (size_t f = 0; f < aj_smaller(factors, count); f++)
        plan_bridge(sobol, normals + f, factors, (count - f - 1) / factors + 1, queue);
    free(normals);
    free(queue);
    return ok;
}

aj_sobol *aj_sobol_new(const aj_stream *stream, size_t factors) {
    aj_sobol made = {.dimension_count = aj_smaller(stream->count, AJ_SOBOL_DIMENSIONS)};
    made.dimensions = aj_arena_array(&made.arena, made.dimension_count, aj_dimension);
    made.factors = aj_arena_array(&made.arena, aj_smaller(factors, stream->count), aj_factor);
    made.splits = aj_arena_array(&made.arena, stream->count, aj_split);
    aj_sobol *sobol = aj_arena_array(&made.arena, 1, aj_sobol);
    if (sobol && !made.arena.failed) {
        *sobol = made;
        fill_dimensions(sobol, stream->seed);
        if (plan_bridges(sobol, stream, factors))
            return sobol;
    }
    aj_arena_free(&made.arena);
    return NULL;
}

void aj_sobol_free(aj_sobol *sobol) {
    if (sobol) {
        aj_arena arena = sobol->arena;
        aj_arena_free(&arena);
    }
}

void aj_sobol_sample(const aj_stream *stream, uint32_t scramble, uint32_t point, double *draws) {
    const aj_sobol *sobol = stream->sobol;
    for (size_t j = 0; j < sobol->dimension_count; j++) {
        const aj_dimension *dimension = &sobol->dimensions[j];
        uint32_t word = aj_sobol_coordinate(dimension, point);
        AJ_SCRAMBLE(word, dimension->keys[scramble]);
        AJ_REVERSE_BITS(word);
        draws[dimension->draw] = aj_word_draw(stream->kinds[dimension->draw], word);
    }
    for (size_t f = 0; f < sobol->factor_count; f++)
        draws[sobol->factors[f].draw] *= sobol->factors[f].deviation;
    for (size_t s = 0; s < sobol->split_count; s++) {
        aj_split split = sobol->splits[s];
        double whole = draws[split.left];
        draws[split.left] = split.share * whole + split.deviation * draws[split.right];
        draws[split.right] = whole - draws[split.left];
    }
}
