/* The block routine for draws, on each instruction set, against the scalar reference. */
#include "backends/cpu/isa.h"
#include "tests/support/streams.h"

#define EACH_ISA(isa) for (size_t at = 0; ((isa) = aj_isa_at(at)); at++)

enum { MOST_DRAWS = 301, WIDEST = 72 };

/* Well inside the contract's 1e-13, since some models amplify what is left. */
static const double QUANTILE_ERROR = 2e-14;

static _Alignas(64) double block[MOST_DRAWS * WIDEST], other[MOST_DRAWS * WIDEST];

static aj_stream mixed_stream(size_t count, uint64_t seed) {
    static uint8_t kinds[MOST_DRAWS];
    for (size_t d = 0; d < MOST_DRAWS; d++)
        kinds[d] = d % 37 == 2 || d % 41 == 3 ? AJ_OP_UNIFORM : AJ_OP_NORMAL;
    return (aj_stream){.seed = seed, .count = count, .kinds = kinds};
}

TEST(philox_gives_random123s_known_answer) {
    const uint32_t known[4] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
    const uint8_t kinds[4] = {AJ_OP_UNIFORM, AJ_OP_UNIFORM, AJ_OP_UNIFORM, AJ_OP_UNIFORM};
    uint32_t words[4];
    aj_philox((uint32_t[4]){0}, 0, words);
    assert_memory_equal(words, known, sizeof known);
    const aj_isa *isa;
    EACH_ISA(isa) {
        isa->draw(&(aj_stream){.count = 4, .kinds = kinds}, 0, 0, 8, block);
        for (size_t d = 0; d < 4; d++)
            assert_exactly(block[d * 8], (known[d] + 0.5) / 4294967296.0);
    }
}

static void check_block(const aj_isa *isa, const aj_stream *stream, uint64_t first, size_t width) {
    double wanted[MOST_DRAWS];
    block[stream->count * width] = 7;
    isa->draw(stream, 0, first, width, block);
    assert_exactly(block[stream->count * width], 7);
    for (size_t lane = 0; lane < width; lane++) {
        aj_stream_sample(stream, 0, first + lane, wanted);
        for (size_t d = 0; d < stream->count; d++)
            assert_close(block[d * width + lane], wanted[d], 0,
                         stream->kinds[d] == AJ_OP_NORMAL ? QUANTILE_ERROR : 0);
    }
}

TEST(blocks_match_the_reference) {
    const uint64_t firsts[] = {0, 12345, 0xfffffffb, 0x123456789abcdef0};
    const size_t counts[] = {0, 1, 2, 3, 4, 7, 64, 299};
    const aj_isa *isa;
    EACH_ISA(isa) {
        for (size_t i = 0; i < 36; i++) {
            aj_stream stream = mixed_stream(counts[i % 8], i * 0x9e3779b97f4a7c15);
            check_block(isa, &stream, firsts[i / 9], 8 * (1 + i % 9));
        }
    }
}

static void check_sobol(const char *pattern, size_t count, int factors, uint64_t first,
                        size_t width) {
    static double wanted[4000];
    test_stream s = open_stream(AJ_SOBOL, pattern, count, first, factors);
    aj_arena arena = {0};
    double *made = aj_arena_array(&arena, count * width, double);
    const aj_isa *isa;
    EACH_ISA(isa) {
        isa->draw(&s.stream, 9, first, width, made);
        for (size_t lane = 0; lane < width; lane++) {
            aj_stream_sample(&s.stream, 9, first + lane, wanted);
            for (size_t d = 0; d < count; d++)
                assert_close(made[d * width + lane], wanted[d], 0,
                             s.stream.kinds[d] == AJ_OP_NORMAL ? 2 * QUANTILE_ERROR : 0);
        }
    }
    aj_arena_free(&arena);
    close_stream(&s);
}

TEST(sobol_blocks_match_the_reference) {
    check_sobol("n", 0, 1, 0, 8);
    check_sobol("n", 1, 1, 0, 8);
    check_sobol("n", 252, 1, 1021, 32);
    check_sobol("nun", 50, 3, 123456789, 136);
    check_sobol("un", 9, 20, 0xffffffff - 71, 72);
    check_sobol("nnnu", 4000, 2, 77, 16); /* past the last dimension */
}

TEST(a_draw_depends_on_neither_lane_nor_width) {
    aj_stream stream = mixed_stream(MOST_DRAWS, 42);
    const uint64_t first = 0x100000000 - 30;
    const aj_isa *isa;
    EACH_ISA(isa) {
        isa->draw(&stream, 0, first, WIDEST, block);
        for (size_t skip = 1, width = 8; skip + width <= WIDEST; skip += 5, width += 8) {
            isa->draw(&stream, 0, first + skip, width, other);
            for (size_t d = 0; d < stream.count; d++)
                assert_memory_equal(other + d * width, block + d * WIDEST + skip, 8 * width);
        }
    }
}

TEST(extreme_words_give_the_exact_quantile) {
    /* From mpmath, at 50 digits. */
    const struct {
        uint32_t word;
        double z;
    } known[] = {{0x00000000, -6.3379577545537895},    {0x00000001, -6.166429517819751},
                 {0x00001234, -4.7368913457345565},    {0x12345678, -1.4675657314922324},
                 {0x7fffffff, -2.918099372916623e-10}, {0x80000000, 2.918099372916623e-10},
                 {0xfffffffe, 6.166429517819751},      {0xffffffff, 6.3379577545537895}};
    const aj_isa *isa;
    EACH_ISA(isa) {
        for (size_t i = 0; i < AJ_COUNT(known); i++)
            block[i] = aj_word_uniform(known[i].word);
        isa->normals(block, AJ_COUNT(known));
        for (size_t i = 0; i < AJ_COUNT(known); i++) {
            assert_close(block[i], known[i].z, 0, QUANTILE_ERROR);
            assert_close(aj_word_normal(known[i].word), known[i].z, 0, 2e-15);
        }
    }
}

/* Steps of a thousandth put a dozen words in every segment of the table. */
TEST(the_quantile_is_accurate_and_odd_on_every_segment) {
    const aj_isa *isa;
    for (uint32_t word = 0; word < 0x80000000; word += 1 + word / 1024) {
        double wanted = aj_word_normal(word);
        EACH_ISA(isa) {
            for (size_t lane = 0; lane < 8; lane++)
                block[lane] = aj_word_uniform(lane % 2 ? ~word : word);
            isa->normals(block, 8);
            assert_close(block[0], wanted, 0, QUANTILE_ERROR);
            assert_exactly(block[7], -block[0]);
        }
    }
}

TEST(mirrored_paths_match_the_reference) {
    aj_stream stream = mixed_stream(50, 1);
    const aj_isa *isa;
    EACH_ISA(isa) {
        isa->draw(&stream, 0, 0, 24, block);
        memcpy(other, block, sizeof other);
        isa->mirror(&stream, 24, other);
        aj_stream_mirror(&stream, 24, block);
        assert_memory_equal(other, block, sizeof(double[50][24]));
    }
}

TEST(the_environment_forces_an_instruction_set) {
    aj_error error = {0};
    const aj_isa *isa;
    EACH_ISA(isa) {
        setenv("ADJOIN_ISA", isa->name, 1);
        assert_ptr_equal(aj_isa_choose(&error), isa);
    }
    setenv("ADJOIN_ISA", "mmx", 1);
    assert_null(aj_isa_choose(&error));
    assert_mentions(error.message, "'mmx'");
    assert_mentions(error.message, "baseline");
    unsetenv("ADJOIN_ISA");
    assert_ptr_equal(aj_isa_choose(&error), aj_isa_at(0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(philox_gives_random123s_known_answer),
        cmocka_unit_test(blocks_match_the_reference),
        cmocka_unit_test(sobol_blocks_match_the_reference),
        cmocka_unit_test(a_draw_depends_on_neither_lane_nor_width),
        cmocka_unit_test(extreme_words_give_the_exact_quantile),
        cmocka_unit_test(the_quantile_is_accurate_and_odd_on_every_segment),
        cmocka_unit_test(mirrored_paths_match_the_reference),
        cmocka_unit_test(the_environment_forces_an_instruction_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
