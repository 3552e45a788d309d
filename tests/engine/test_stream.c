/* The three samplers' streams, which are fixed for good. */
#include "engine/random/sobol.h"
#include "tests/support/streams.h"

static double draws[5003];

/* An antithetic row is for the mirrored path. */
static const struct pinned {
    aj_sampler sampler;
    const char *pattern;
    size_t count;
    uint64_t seed;
    int factors;
    uint32_t scramble;
    uint64_t sample;
    double first, second, last, weighted_sum;
} pinned[] = {
#include "tests/engine/pinned_draws.inc"
};

TEST(streams_are_as_documented) {
    for (const struct pinned *row = pinned; row < pinned + AJ_COUNT(pinned); row++) {
        test_stream s =
            open_stream(row->sampler, row->pattern, row->count, row->seed, row->factors);
        aj_stream_sample(&s.stream, row->scramble, row->sample, draws);
        if (row->sampler == AJ_ANTITHETIC)
            aj_stream_mirror(&s.stream, 1, draws);
        double sum = 0;
        for (size_t d = 0; d < row->count; d++)
            sum += draws[d] * (1 + d % 7);
        assert_close(draws[0], row->first, 0, 1e-14);
        assert_close(draws[1], row->second, 0, 1e-14);
        assert_close(draws[row->count - 1], row->last, 0, 1e-14);
        assert_close(sum, row->weighted_sum, 0, 1e-14 * row->count);
        close_stream(&s);
    }
}

/* Scrambling must keep Sobol's evenness: 256 points have one in each of 256 slices of every
 * dimension, and one in each cell of a 16 by 16 grid over the first two. */
TEST(scrambled_points_are_stratified) {
    enum { POINTS = 256, COUNT = AJ_SOBOL_DIMENSIONS };
    test_stream s = open_stream(AJ_SOBOL, "u", COUNT, 3, 1);
    static bool slices[COUNT][POINTS], cells[16][16];
    for (uint64_t point = 0; point < POINTS; point++) {
        aj_stream_sample(&s.stream, 5, point, draws);
        for (size_t d = 0; d < COUNT; d++)
            slices[d][(size_t)(draws[d] * POINTS)] = true;
        cells[(size_t)(draws[0] * 16)][(size_t)(draws[1] * 16)] = true;
    }
    assert_null(memchr(slices, false, sizeof slices));
    assert_null(memchr(cells, false, sizeof cells));
    close_stream(&s);
}

TEST(bridged_normals_are_independent_and_standard) {
    enum { COUNT = 11, POINTS = 4096 };
    for (int factors = 1; factors <= 3; factors++) {
        test_stream s = open_stream(AJ_SOBOL, "n", COUNT, 1, factors);
        double products[COUNT][COUNT] = {{0}};
        for (uint64_t point = 0; point < POINTS; point++) {
            aj_stream_sample(&s.stream, 0, point, draws);
            for (size_t i = 0; i < COUNT; i++)
                for (size_t j = 0; j <= i; j++)
                    products[i][j] += draws[i] * draws[j] / POINTS;
        }
        for (size_t i = 0; i < COUNT; i++)
            for (size_t j = 0; j <= i; j++) /* one standard error of plain sampling */
                assert_close(products[i][j], i == j, 0, 1 / sqrt(POINTS));
        close_stream(&s);
    }
}

TEST(bad_options_are_refused) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_stream stream;
    aj_error error = {0};
    aj_run_options options = aj_run_defaults();
    options.sampler = AJ_SOBOL, options.factors = 0;
    assert_false(aj_stream_open(&stream, tape, &options, &error));
    assert_mentions(error.message, "factors");
    options.factors = 1, options.paths = (UINT64_C(1) << 37) + 1;
    assert_false(aj_stream_open(&stream, tape, &options, &error));
    assert_mentions(error.message, "limit");
    options.sampler = (aj_sampler)7;
    assert_false(aj_stream_open(&stream, tape, &options, &error));
    assert_mentions(error.message, "no sampler 7");
    aj_tape_free(tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_are_as_documented),
        cmocka_unit_test(scrambled_points_are_stratified),
        cmocka_unit_test(bridged_normals_are_independent_and_standard),
        cmocka_unit_test(bad_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
