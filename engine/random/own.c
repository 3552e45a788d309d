#include "engine/random/own.h"

#include "base/finite.h"

#include <inttypes.h>

enum { TILE = 8 }; /* rows that are read side by side, to write whole cache lines */

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

bool aj_own_draws_fit(const aj_tape *tape, const aj_run_options *options, aj_error *error) {
    size_t rows = options->draw_rows, columns = options->draw_columns, count = tape->draws.count;
    if (options->sampler != AJ_PHILOX)
        return aj_fail(error, AJ_INVALID, "a run takes a sampler or your own draws, not both");
    if (!count)
        return aj_fail(error, AJ_INVALID, "draws were given, but the payoff makes none");
    if (!rows)
        return aj_fail(error, AJ_INVALID, "the draws have no rows, and need one for each path");
    if (columns != count)
        return aj_fail(error, AJ_INVALID,
                       "the draws have %zu row%s of %zu column%s, but each path needs a row of %zu "
                       "draw%s%s",
                       rows, plural(rows), columns, plural(columns), count, plural(count),
                       rows == count ? "; they may need transposing" : "");
    return options->paths <= rows ||
           aj_fail(error, AJ_INVALID, "%" PRIu64 " paths need as many rows of draws, not %zu",
                   options->paths, rows);
}

static const char *fault_of(aj_opcode kind, double draw) {
    if (!isfinite(draw))
        return "is not finite";
    bool is_outside = kind == AJ_OP_UNIFORM && (draw < 0 || draw > 1);
    return is_outside ? "is a uniform, and must be from 0 to 1" : NULL;
}

static bool check_row(const aj_tape *tape, const double *row, size_t path, aj_error *error) {
    for (size_t d = 0; d < tape->draws.count; d++) {
        const char *fault = fault_of(tape->draws.items[d], row[d]);
        if (fault)
            return aj_fail(error, AJ_INVALID,
                           "the draw %g, in row %zu and column %zu counting from 0, %s", row[d],
                           path, d, fault);
    }
    return true;
}

bool aj_own_draws_are_valid(const aj_tape *tape, const aj_run_options *options, aj_error *error) {
    size_t count = tape->draws.count;
    bool has_uniforms = memchr(tape->draws.items, AJ_OP_UNIFORM, count);
    if (!has_uniforms && aj_all_finite(options->draws, options->draw_rows * count))
        return true;
    for (size_t path = 0; path < options->draw_rows; path++)
        if (!check_row(tape, options->draws + path * count, path, error))
            return false;
    return true;
}

bool aj_own_draws_resample(aj_run_options *options, uint64_t among, aj_arena *arena,
                           aj_error *error) {
    if (among < 2)
        return aj_fail(error, AJ_INVALID, "one row of draws has no spread");
    size_t columns = options->draw_columns;
    double *rows = aj_arena_array(arena, options->paths * columns, double);
    if (!rows)
        return aj_fail_memory(error);
    for (uint64_t path = 0; path < options->paths; path++) {
        uint32_t words[4];
        aj_philox((uint32_t[4]){0, 0, (uint32_t)path, (uint32_t)(path >> 32)}, options->seed,
                  words);
        uint64_t picked = ((uint64_t)words[0] << 32 | words[1]) % among;
        memcpy(rows + path * columns, options->draws + picked * columns, columns * sizeof *rows);
    }
    options->draws = rows;
    options->draw_rows = options->paths;
    return true;
}

void aj_own_draws_block(const aj_stream *stream, uint64_t first, size_t width, double *draws) {
    size_t count = stream->count;
    for (size_t lane = 0; lane < width; lane += TILE) {
        const double *rows[TILE];
        for (size_t k = 0; k < TILE; k++)
            rows[k] = stream->own + aj_smaller(first + lane + k, stream->own_rows - 1) * count;
        for (size_t d = 0; d < count; d++)
#pragma GCC unroll 8
            for (size_t k = 0; k < TILE; k++)
                draws[d * width + lane + k] = rows[k][d];
    }
}
