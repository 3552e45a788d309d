/* Which numbers a run draws. docs/draws.md defines each sampler's stream, for good.
 *
 * A sample is what errors are taken over: one path, or an antithetic pair. Philox samples count
 * from 0 in scramble 0; Sobol points count from 0 within each scramble. */
#ifndef AJ_ENGINE_RANDOM_STREAM_H
#define AJ_ENGINE_RANDOM_STREAM_H

#include "engine/tape/tape.h"

#include <adjoin/run.h>

/* Sobol's paths are dealt evenly among this many independent scrambles. */
enum { AJ_SCRAMBLES = 32 };

static inline size_t aj_paths_per_sample(aj_sampler sampler) {
    return sampler == AJ_ANTITHETIC ? 2 : 1;
}

/* Consecutive samples of one scramble. */
typedef struct aj_chunk {
    uint64_t first; /* sample */
    uint32_t count; /* 65,536 at most, and never 0 */
    uint32_t scramble;
} aj_chunk;

typedef struct aj_stream {
    aj_sampler sampler;
    uint64_t seed;
    size_t count;           /* of draws per path, dead ones included */
    const uint8_t *kinds;   /* AJ_OP_NORMAL or AJ_OP_UNIFORM for each */
    struct aj_sobol *sobol; /* NULL for the other samplers */
    const double *own;      /* NULL, or the user's [path][draw] in place of Philox's */
    uint64_t own_rows;
} aj_stream;

/* The stream borrows from the tape and the options' draws. Once open it is only read, so threads
 * share it. */
bool aj_stream_open(aj_stream *stream, const aj_tape *tape, const aj_run_options *options,
                    aj_error *error);
void aj_stream_close(aj_stream *stream);

/* The reference: every draw of one sample, in plain scalar code. */
void aj_stream_sample(const aj_stream *stream, uint32_t scramble, uint64_t sample, double *draws);
/* Turns `width` paths' draws, laid out as draws[draw][path], into those of the mirrored paths. */
void aj_stream_mirror(const aj_stream *stream, size_t width, double *draws);

/* Philox's multipliers, and the steps of its key from round to round. */
#define AJ_PHILOX_M0 0xD2511F53U
#define AJ_PHILOX_M1 0xCD9E8D57U
#define AJ_PHILOX_W0 0x9E3779B9U
#define AJ_PHILOX_W1 0xBB67AE85U

void aj_philox(const uint32_t counter[4], uint64_t seed, uint32_t words[4]);
double aj_word_uniform(uint32_t word);
double aj_word_normal(uint32_t word);
static inline double aj_word_draw(aj_opcode kind, uint32_t word) {
    return kind == AJ_OP_NORMAL ? aj_word_normal(word) : aj_word_uniform(word);
}
/* The normal quantile of p, which is at most 1/2. */
double aj_lower_quantile(double p);

#endif
