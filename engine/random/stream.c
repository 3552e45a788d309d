#include "engine/random/stream.h"

#include "engine/random/own.h"
#include "engine/random/sobol.h"

/* Philox4x32-10: Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3". */
void aj_philox(const uint32_t counter[4], uint64_t seed, uint32_t words[4]) {
    uint32_t key0 = (uint32_t)seed, key1 = (uint32_t)(seed >> 32);
    memcpy(words, counter, 4 * sizeof *words);
    for (int round = 0; round < 10; round++, key0 += AJ_PHILOX_W0, key1 += AJ_PHILOX_W1) {
        uint64_t p0 = (uint64_t)words[0] * AJ_PHILOX_M0, p1 = (uint64_t)words[2] * AJ_PHILOX_M1;
        words[0] = (uint32_t)(p1 >> 32) ^ words[1] ^ key0;
        words[2] = (uint32_t)(p0 >> 32) ^ words[3] ^ key1;
        words[1] = (uint32_t)p1;
        words[3] = (uint32_t)p0;
    }
}

double aj_word_uniform(uint32_t word) { return (word + 0.5) * 0x1p-32; }

/* Solves erfc for the quantile, so that its accuracy rests on no fitted coefficient. The first
 * guess is Abramowitz and Stegun's 26.2.23, good to 4.5e-4; Halley's method cubes that. */
double aj_lower_quantile(double p) {
    double t = sqrt(-2 * log(p));
    double z = (2.515517 + t * (0.802853 + t * 0.010328)) /
                   (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) -
               t;
    for (int i = 0; i < 2; i++) {
        double newton = (erfc(-z * M_SQRT1_2) / 2 - p) * sqrt(2 * M_PI) * exp(z * z / 2);
        z -= newton / (1 + z * newton / 2);
    }
    return z;
}

double aj_word_normal(uint32_t word) {
    bool upper = word >> 31;
    double z = aj_lower_quantile(aj_word_uniform(upper ? ~word : word));
    return upper ? -z : z;
}

static bool open_sobol(aj_stream *stream, const aj_run_options *options, aj_error *error) {
    if (options->factors < 1)
        return aj_fail(error, AJ_INVALID, "factors must be at least 1, not %d", options->factors);
    if (options->paths > (uint64_t)AJ_SCRAMBLES << AJ_SOBOL_BITS)
        return aj_fail(error, AJ_INVALID, "the Sobol sampler's limit is 2^37 paths");
    stream->sobol = aj_sobol_new(stream, (size_t)options->factors);
    return stream->sobol || aj_fail_memory(error);
}

bool aj_stream_open(aj_stream *stream, const aj_tape *tape, const aj_run_options *options,
                    aj_error *error) {
    *stream = (aj_stream){.sampler = options->sampler,
                          .seed = options->seed,
                          .count = tape->draws.count,
                          .kinds = tape->draws.items,
                          .own = options->draws,
                          .own_rows = options->draw_rows};
    if (options->draws)
        return aj_own_draws_fit(tape, options, error);
    if (options->sampler == AJ_SOBOL)
        return open_sobol(stream, options, error);
    if (options->sampler != AJ_PHILOX && options->sampler != AJ_ANTITHETIC)
        return aj_fail(error, AJ_INVALID, "there is no sampler %d", (int)options->sampler);
    return true;
}

void aj_stream_close(aj_stream *stream) {
    aj_sobol_free(stream->sobol);
    *stream = (aj_stream){0};
}

void aj_stream_sample(const aj_stream *stream, uint32_t scramble, uint64_t sample, double *draws) {
    if (stream->own) {
        memcpy(draws, stream->own + sample * stream->count, stream->count * sizeof *draws);
        return;
    }
    uint32_t counter[4] = {0, scramble, (uint32_t)sample, (uint32_t)(sample >> 32)}, words[4];
    for (size_t d = 0; aj_stream_needs_philox(stream) && d < stream->count; d++) {
        counter[0] = (uint32_t)(d / 4);
        if (d % 4 == 0)
            aj_philox(counter, stream->seed, words);
        draws[d] = aj_word_draw(stream->kinds[d], words[d % 4]);
    }
    if (stream->sobol)
        aj_sobol_sample(stream, scramble, (uint32_t)sample, draws);
}

void aj_stream_mirror(const aj_stream *stream, size_t width, double *draws) {
    for (size_t d = 0; d < stream->count; d++) {
        double twice_centre = stream->kinds[d] == AJ_OP_UNIFORM;
        for (size_t i = d * width; i < (d + 1) * width; i++)
            draws[i] = twice_centre - draws[i];
    }
}
