/* The GPU kernels' own arithmetic, draws and sums, straight through each backend's table. One small
 * program serves every check, since compiling takes most of the time. */
#include "tests/gpu/subject.h"

#include <float.h>

enum { DRAWS = 6, NORMAL_DRAW = 5, UNIFORM_DRAW = 2 };
enum { NORMAL, UNIFORM, SHIFTED, COPY, EXP, LOG, TIMES_ZERO, COLUMNS, SUMS = COLUMNS + COPY + 1 };

typedef struct subject {
    const char *backend;
    aj_precision precision;
    bool hides_fp64;
    aj_tape *tape;
    aj_program program;
    aj_build build;
    aj_code *code;
} subject;

static aj_id add(aj_program *program, aj_opcode op, aj_id a, aj_id b) {
    aj_node node = {.op = op, .count = aj_primitives[op].operands};
    return aj_program_append(program, node, (aj_id[]){a, b});
}

/* The columns are two draws, x + z, and then x, exp(x), log(x) and x * 0, where x is the table. */
static void make_program(aj_program *p) {
    aj_id x = aj_program_append(p, (aj_node){.op = AJ_OP_INPUT}, NULL);
    aj_id z = aj_program_append(p, (aj_node){AJ_OP_NORMAL, .immediate = NORMAL_DRAW}, NULL);
    aj_id u = aj_program_append(p, (aj_node){AJ_OP_UNIFORM, .immediate = UNIFORM_DRAW}, NULL);
    aj_id zero = aj_program_append_constant(p, 0);
    const struct {
        aj_opcode op;
        aj_id a, b;
    } columns[] = {{AJ_OP_STOP, z, 0}, {AJ_OP_STOP, u, 0}, {AJ_OP_ADD, x, z},   {AJ_OP_STOP, x, 0},
                   {AJ_OP_EXP, x, 0},  {AJ_OP_LOG, x, 0},  {AJ_OP_MUL, x, zero}};
    for (size_t c = 0; c < COLUMNS; c++)
        assert_that(aj_push(&p->results, add(p, columns[c].op, columns[c].a, columns[c].b)));
}

static const subject *compiled(void **state) {
    subject *s = *state;
    skip_unless_available(s->backend);
    if (s->code)
        return s;
    s->tape = aj_tape_new(NULL);
    for (size_t d = 0; d < DRAWS; d++)
        (d == UNIFORM_DRAW ? aj_uniform : aj_normal)(s->tape);
    make_program(&s->program);
    s->build = (aj_build){s->tape, &s->program, 1, COLUMNS, COPY + 1, .precision = s->precision};
    aj_error error = {0};
    setenv("ADJOIN_VULKAN_NO_FP64", s->hides_fp64 ? "1" : "", 1);
    s->code = aj_backend_named(s->backend, NULL)->compile(&s->build, &error);
    assert_succeeds(s->code, error);
    return s;
}

static aj_stream stream_of(const subject *s, aj_sampler sampler) {
    aj_run_options options = aj_run_defaults();
    options.sampler = sampler, options.seed = 0x9abcdef100000005;
    aj_stream stream;
    aj_error error = {0};
    assert_succeeds(aj_stream_open(&stream, s->tape, &options, &error), error);
    return stream;
}

static void sum(const subject *s, aj_task task, const aj_chunk *chunks, size_t count, void *sums) {
    const aj_backend *backend = aj_backend_named(s->backend, NULL);
    aj_error error = {0};
    void *worker = backend->open(s->code, &task, &error);
    assert_succeeds(worker && backend->sum(worker, chunks, count, sums, &error), error);
    backend->close(worker);
}

static bool is_fp32(const subject *s) { return s->precision == AJ_FP32; }
static double rounded(const subject *s, double x) { return is_fp32(s) ? (float)x : x; }

/* A path whose word for `draw` lies within `margin` of either end. */
static uint64_t extreme_path(uint64_t seed, uint32_t draw, uint32_t margin, uint32_t from) {
    for (uint32_t path = from, words[4];; path++) {
        aj_philox((uint32_t[4]){draw / 4, 0, path}, seed, words);
        if (words[draw % 4] + margin < 2 * margin)
            return path;
    }
}

TEST(draws_follow_the_stream_into_the_tails) {
    enum { PATHS = 200, EXTREMES = 12 };
    const subject *s = compiled(state);
    aj_stream stream = stream_of(s, AJ_PHILOX);
    aj_chunk chunks[PATHS];
    double sums[PATHS][SUMS], draws[DRAWS];
    for (uint32_t i = 0; i < PATHS; i++)
        chunks[i] = (aj_chunk){i < EXTREMES
                                   ? extreme_path(stream.seed, NORMAL_DRAW, 1U << (24 - i), i << 24)
                                   : i * 0x123456789ULL,
                               1, 0};
    sum(s, (aj_task){&stream, (double[]){1}, .scenarios = 1}, chunks, PATHS, sums);
    for (size_t i = 0; i < PATHS; i++) {
        aj_stream_sample(&stream, 0, chunks[i].first, draws);
        assert_close(sums[i][NORMAL], draws[NORMAL_DRAW], is_fp32(s) ? 6e-7 : 0, 1e-13);
        assert_close(sums[i][UNIFORM], draws[UNIFORM_DRAW], is_fp32(s) ? 2e-7 : 0, 0);
    }
}

TEST(exp_and_log_over_their_whole_range) {
    enum { POINTS = 1500 };
    const subject *s = compiled(state);
    static double sums[POINTS][SUMS];
    double least = is_fp32(s) ? FLT_MIN : DBL_MIN, most = is_fp32(s) ? FLT_MAX : DBL_MAX;
    double x[POINTS] = {0, -0.0, 1, -1, INFINITY, -INFINITY, NAN, least, most, -most, 1e4, -1e4};
    for (size_t i = 12; i < POINTS; i++) {
        double t = 2.0 * (double)i / POINTS - 1;
        x[i] = rounded(s, i % 3 == 0   ? t * 1.1 * log(most)
                          : i % 3 == 1 ? exp(t * log(least))
                                       : 1 + pow(t, 9));
    }
    aj_stream stream = stream_of(s, AJ_PHILOX);
    sum(s, (aj_task){&stream, x, .scenarios = POINTS}, &(aj_chunk){.count = 1}, 1, sums);
    double ulps = 3 * (is_fp32(s) ? FLT_EPSILON : DBL_EPSILON);
    for (size_t i = 0; i < POINTS; i++) {
        double wanted[] = {[EXP] = rounded(s, exp(x[i])), log(x[i]), x[i] * 0};
        for (size_t c = EXP; c < COLUMNS; c++) /* a mean is NaN for whatever is not finite */
            assert_close(sums[i][c], isfinite(wanted[c]) ? wanted[c] : NAN, ulps, least);
    }
}

/* The mean and the squared deviations of x + z, in two passes. */
static void check_moments(const subject *s, const aj_stream *stream, aj_chunk chunk, double x,
                          const double *sums) {
    static double samples[65536];
    long double mean = 0, squares = 0;
    for (size_t i = 0; i < chunk.count; i++) {
        double draws[DRAWS];
        aj_stream_sample(stream, chunk.scramble, chunk.first + i, draws);
        samples[i] = stream->sampler == AJ_ANTITHETIC ? x : x + draws[NORMAL_DRAW];
        mean += samples[i] / (long double)chunk.count;
    }
    for (size_t i = 0; i < chunk.count; i++)
        squares += (samples[i] - mean) * (samples[i] - mean);
    double tolerance = is_fp32(s) ? 1e-6 : 1e-12;
    assert_close(sums[SHIFTED], (double)mean, tolerance, tolerance);
    assert_close(sums[COLUMNS + SHIFTED], (double)squares, 100 * tolerance, tolerance);
    assert_exactly(sums[COPY], rounded(s, x));
    assert_exactly(sums[COLUMNS + COPY], 0);
}

TEST(a_chunk_has_the_same_sums_in_any_company) {
    const subject *s = compiled(state);
    const double x[] = {0.1, -37};
    for (aj_sampler sampler = AJ_PHILOX; sampler <= AJ_SOBOL; sampler++) {
        uint32_t scramble = sampler == AJ_SOBOL ? 3 : 0;
        uint64_t far = sampler == AJ_SOBOL ? 1 << 20 : (1ULL << 32) - 50; /* carries mid-piece */
        const aj_chunk chunks[] = {{128, 5, scramble}, {far, 8300, scramble}, {0, 33, 0}};
        aj_stream stream = stream_of(s, sampler);
        double together[AJ_COUNT(chunks)][AJ_COUNT(x)][SUMS], alone[SUMS];
        sum(s, (aj_task){&stream, x, .scenarios = 2}, chunks, AJ_COUNT(chunks), together);
        for (size_t i = 0; i < AJ_COUNT(chunks) * AJ_COUNT(x); i++) {
            sum(s, (aj_task){&stream, &x[i % 2], .scenarios = 1}, &chunks[i / 2], 1, alone);
            for (size_t k = 0; k < SUMS; k++)
                assert_exactly(together[i / 2][i % 2][k], alone[k]);
            check_moments(s, &stream, chunks[i / 2], x[i % 2], alone);
        }
        aj_stream_close(&stream);
    }
}

/* The samples are the device's own, read one by one, so only the summing is in question. */
TEST(sums_keep_more_digits_than_a_float) {
    enum { PATHS = 600 };
    const subject *s = compiled(state);
    static aj_chunk chunks[PATHS + 1] = {[PATHS] = {.count = PATHS}};
    static double sums[PATHS + 1][SUMS];
    for (size_t i = 0; i < PATHS; i++)
        chunks[i] = (aj_chunk){i, 1, 0};
    aj_stream stream = stream_of(s, AJ_PHILOX);
    sum(s, (aj_task){&stream, (double[]){1}, .scenarios = 1}, chunks, PATHS + 1, sums);
    long double mean = 0, squares = 0;
    for (size_t i = 0; i < PATHS; i++)
        mean += sums[i][NORMAL] / (long double)PATHS;
    for (size_t i = 0; i < PATHS; i++)
        squares += (sums[i][NORMAL] - mean) * (sums[i][NORMAL] - mean);
    assert_close(sums[PATHS][NORMAL], (double)mean, 0, 1e-13);
    assert_close(sums[PATHS][COLUMNS + NORMAL], (double)squares, 1e-12, 0);
}

static int test_subject(subject s) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(draws_follow_the_stream_into_the_tails, &s),
        cmocka_unit_test_prestate(exp_and_log_over_their_whole_range, &s),
        cmocka_unit_test_prestate(a_chunk_has_the_same_sums_in_any_company, &s),
        cmocka_unit_test_prestate(sums_keep_more_digits_than_a_float, &s)};
    print_message("%s in fp%d%s\n", s.backend, is_fp32(&s) ? 32 : 64,
                  s.hides_fp64 ? ", as on a device without fp64" : "");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (s.code)
        aj_backend_named(s.backend, NULL)->release(s.code);
    aj_program_free(&s.program);
    aj_tape_free(s.tape);
    return failures;
}

/* An argument names the one backend to test. */
int main(int argc, char **argv) {
    const subject subjects[] = {{"cuda", .precision = AJ_FP64},
                                {"cuda", .precision = AJ_FP32},
                                {"vulkan", .precision = AJ_FP64},
                                {"vulkan", .precision = AJ_FP32},
                                {"vulkan", .precision = AJ_FP32, .hides_fp64 = true}};
    int failures = 0;
    for (size_t i = 0; i < AJ_COUNT(subjects); i++)
        if (argc == 1 || strcmp(argv[1], subjects[i].backend) == 0)
            failures += test_subject(subjects[i]);
    return failures != 0;
}
