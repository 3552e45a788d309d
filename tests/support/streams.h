/* Streams of draws for tests. */
#ifndef AJ_TESTS_STREAMS_H
#define AJ_TESTS_STREAMS_H

#include "engine/random/stream.h"
#include "tests/support/testing.h"

typedef struct test_stream {
    aj_tape *tape;
    aj_stream stream;
} test_stream;

/* `count` draws whose kinds repeat `pattern`: 'n' is a normal and 'u' a uniform. */
static inline test_stream open_stream(aj_sampler sampler, const char *pattern, size_t count,
                                      uint64_t seed, int factors) {
    test_stream made = {.tape = aj_tape_new(NULL)};
    for (size_t d = 0; d < count; d++)
        (pattern[d % strlen(pattern)] == 'n' ? aj_normal : aj_uniform)(made.tape);
    aj_run_options options = aj_run_defaults();
    options.sampler = sampler, options.seed = seed, options.factors = factors;
    aj_error error = {0};
    assert_succeeds(aj_stream_open(&made.stream, made.tape, &options, &error), error);
    return made;
}

static inline void close_stream(test_stream *made) {
    aj_stream_close(&made->stream);
    aj_tape_free(made->tape);
}

#endif
