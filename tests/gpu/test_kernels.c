/* The GPU kernels' own arithmetic, draws and sums, straight through each backend's table. One small
 * program serves every check, since compiling takes most of the time. */
#include "tests/gpu/subject.h"

#include <float.h>

enum { DRAWS = 6, NORMAL_DRAW = 5, UNIFORM_DRAW = 2 };
enum {
    NORMAL,
    UNIFORM,
    SHIFTED,
    COPY,
    EXP,
    LOG,
    TIMES_ZERO,
    QUOTIENT,
    ROOT,
    INVERSE,
    COLUMNS,
    SUMS = COLUMNS + COPY + 1
};

typedef struct subject {
    const char *backend;
    aj_precision precision;
    bool hides_fp64, divides_itself;
    aj_tape *tape;
    aj_program program;
    aj_build build;
    aj_code *code;
} subject;

static aj_id add(aj_program *program, aj_opcode op, aj_id a, aj_id b) {
    aj_node node = {.op = op, .count = aj_primitives[op].operands};
    return aj_program_append(program, node, (aj_id[]){a, b});
}

/* The columns are two draws, x + z, and then x, exp(x), log(x), x * 0, x / y, sqrt(x) and
 * y / (x / y), where x and y are the table. The last tells an infinity from a NaN. */
static void make_program(aj_program *p) {
    aj_id x = aj_program_append(p, (aj_node){.op = AJ_OP_INPUT}, NULL);
    aj_id y = aj_program_append(p, (aj_node){AJ_OP_INPUT, .immediate = 1}, NULL);
    aj_id z = aj_program_append(p, (aj_node){AJ_OP_NORMAL, .immediate = NORMAL_DRAW}, NULL);
    aj_id u = aj_program_append(p, (aj_node){AJ_OP_UNIFORM, .immediate = UNIFORM_DRAW}, NULL);
    aj_id zero = aj_program_append_constant(p, 0);
    const struct {
        aj_opcode op;
        aj_id a, b;
    } columns[] = {{AJ_OP_STOP, z, 0},   {AJ_OP_STOP, u, 0}, {AJ_OP_ADD, x, z},
                   {AJ_OP_STOP, x, 0},   {AJ_OP_EXP, x, 0},  {AJ_OP_LOG, x, 0},
                   {AJ_OP_MUL, x, zero}, {AJ_OP_DIV, x, y},  {AJ_OP_SQRT, x, 0}};
    for (size_t c = 0; c < AJ_COUNT(columns); c++)
        assert_that(aj_push(&p->results, add(p, columns[c].op, columns[c].a, columns[c].b)));
    assert_that(aj_push(&p->results, add(p, AJ_OP_DIV, y, p->results.items[QUOTIENT])));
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
    s->build = (aj_build){s->tape, &s->program, 2, COLUMNS, COPY + 1, .precision = s->precision};
    aj_error error = {0};
    setenv("ADJOIN_VULKAN_NO_FP64", s->hides_fp64 ? "1" : "", 1);
    setenv("ADJOIN_VULKAN_OWN_DIVISION", s->divides_itself ? "1" : "", 1);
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
    sum(s, (aj_task){&stream, (double[]){1, 1}, .scenarios = 1}, chunks, PATHS, sums);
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
    static double tables[POINTS][2];
    for (size_t i = 0; i < POINTS; i++)
        tables[i][0] = x[i];
    sum(s, (aj_task){&stream, tables[0], .scenarios = POINTS}, &(aj_chunk){.count = 1}, 1, sums);
    double ulps = 3 * (is_fp32(s) ? FLT_EPSILON : DBL_EPSILON);
    for (size_t i = 0; i < POINTS; i++) {
        double wanted[] = {[EXP] = rounded(s, exp(x[i])), log(x[i]), x[i] * 0};
        for (size_t c = EXP; c <= TIMES_ZERO; c++) /* a mean is NaN for whatever is not finite */
            assert_close(sums[i][c], isfinite(wanted[c]) ? wanted[c] : NAN, ulps, least);
    }
}

static uint32_t random_word(size_t i, uint32_t j) {
    uint32_t words[4];
    aj_philox((uint32_t[4]){(uint32_t)i, j}, 1, words);
    return words[0];
}

/* Whole numbers, pairs whose quotient or root is whole, and any others from the whole range. */
static void choose_operands(const subject *s, size_t i, double *pair) {
    double whole = 1 + random_word(i, 0) % 4000, factor = 1 + random_word(i, 1) % 4000;
    int range = is_fp32(s) ? FLT_MAX_EXP - 4 : DBL_MAX_EXP - 4;
    for (uint32_t k = 0; k < 2; k++) {
        double mantissa = 1 + random_word(i, 2 + k) * 0x1p-32 + random_word(i, 4 + k) * 0x1p-64;
        int exponent = i % 4 == 0 ? (int)(random_word(i, 6 + k) % (2 * range)) - range : 0;
        pair[k] = rounded(s, ldexp(random_word(i, 8 + k) % 8 ? mantissa : -mantissa, exponent));
    }
    if (i % 4 == 1)
        pair[0] = whole * (i % 8 == 1 ? whole : factor), pair[1] = whole;
    if (i % 16 == 2)
        pair[0] = pair[1];
}

/* A double has more than twice a float's digits, so rounding it again does no harm. A subnormal
 * result may be flushed to 0, or rounded twice. */
static void check_rounding(const subject *s, double got, double exact) {
    double least = is_fp32(s) ? FLT_MIN : DBL_MIN, wanted = rounded(s, exact);
    assert_close(got, isfinite(wanted) ? wanted : NAN, 0, fabs(wanted) < least ? least : 0);
}

TEST(quotients_and_roots_round_as_ieee_754_says) {
    enum { POINTS = 20000 };
    const subject *s = compiled(state);
    static double tables[POINTS][2], sums[POINTS][SUMS];
    const double odd[] = {0,
                          -0.0,
                          107,
                          -0.5,
                          -1e-30,
                          INFINITY,
                          -INFINITY,
                          NAN,
                          is_fp32(s) ? FLT_MAX : DBL_MAX,
                          is_fp32(s) ? FLT_MIN : DBL_MIN};
    size_t odds = AJ_COUNT(odd);
    for (size_t i = 0; i < POINTS; i++)
        choose_operands(s, i, tables[i]);
    for (size_t i = 0; i < odds * odds; i++)
        tables[i][0] = rounded(s, odd[i / odds]), tables[i][1] = rounded(s, odd[i % odds]);
    aj_stream stream = stream_of(s, AJ_PHILOX);
    sum(s, (aj_task){&stream, tables[0], .scenarios = POINTS}, &(aj_chunk){.count = 1}, 1, sums);
    for (size_t i = 0; i < POINTS; i++) {
        double x = tables[i][0], y = tables[i][1], quotient = rounded(s, x / y);
        check_rounding(s, sums[i][QUOTIENT], quotient);
        check_rounding(s, sums[i][ROOT], sqrt(x));
        if (!isfinite(quotient))
            check_rounding(s, sums[i][INVERSE], y / quotient);
    }
}

static void check_rows(const subject *s, const aj_stream *stream, aj_chunk chunk,
                       const double *values, size_t stride) {
    size_t per_sample = aj_paths_per_sample(stream->sampler);
    double draws[DRAWS], tolerance = is_fp32(s) ? 2e-6 : 1e-13;
    for (size_t path = 0; path < chunk.count * per_sample; path++) {
        if (path % per_sample)
            aj_stream_mirror(stream, 1, draws);
        else
            aj_stream_sample(stream, chunk.scramble, chunk.first + path / per_sample, draws);
        assert_close(values[NORMAL * stride + path], draws[NORMAL_DRAW], 0, tolerance);
        assert_close(values[UNIFORM * stride + path], draws[UNIFORM_DRAW], 0, tolerance);
    }
}

/* The second chunk's Gray codes use every bit. */
TEST(each_paths_values_come_back_under_each_sampler) {
    enum { STRIDE = 9000, SIZE = (COPY + 1) * STRIDE };
    const subject *s = compiled(state);
    const aj_backend *backend = aj_backend_named(s->backend, NULL);
    static double values[2 * SIZE];
    for (aj_sampler sampler = AJ_PHILOX; sampler <= AJ_SOBOL; sampler++) {
        const aj_chunk chunks[] = {{0, 70, 0}, {0xaaaaa000, 4200, sampler == AJ_SOBOL ? 31 : 0}};
        aj_stream stream = stream_of(s, sampler);
        aj_error error = {0};
        void *worker =
            backend->open(s->code, &(aj_task){&stream, (double[]){1, 1}, .scenarios = 1}, &error);
        assert_succeeds(worker && backend->rows(worker, chunks, 2, values, STRIDE, &error), error);
        backend->close(worker);
        for (size_t c = 0; c < 2; c++)
            check_rows(s, &stream, chunks[c], values + c * SIZE, STRIDE);
        aj_stream_close(&stream);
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
    const double x[][2] = {{0.1, 1}, {-37, 1}};
    for (aj_sampler sampler = AJ_PHILOX; sampler <= AJ_SOBOL; sampler++) {
        uint32_t scramble = sampler == AJ_SOBOL ? 3 : 0;
        uint64_t far = sampler == AJ_SOBOL ? 1 << 20 : (1ULL << 32) - 50; /* carries mid-piece */
        const aj_chunk chunks[] = {{128, 5, scramble}, {far, 8300, scramble}, {0, 33, 0}};
        aj_stream stream = stream_of(s, sampler);
        double together[AJ_COUNT(chunks)][AJ_COUNT(x)][SUMS], alone[SUMS];
        sum(s, (aj_task){&stream, x[0], .scenarios = 2}, chunks, AJ_COUNT(chunks), together);
        for (size_t i = 0; i < AJ_COUNT(chunks) * AJ_COUNT(x); i++) {
            sum(s, (aj_task){&stream, x[i % 2], .scenarios = 1}, &chunks[i / 2], 1, alone);
            for (size_t k = 0; k < SUMS; k++)
                assert_exactly(together[i / 2][i % 2][k], alone[k]);
            check_moments(s, &stream, chunks[i / 2], x[i % 2][0], alone);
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
    sum(s, (aj_task){&stream, (double[]){1, 1}, .scenarios = 1}, chunks, PATHS + 1, sums);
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
        cmocka_unit_test_prestate(quotients_and_roots_round_as_ieee_754_says, &s),
        cmocka_unit_test_prestate(each_paths_values_come_back_under_each_sampler, &s),
        cmocka_unit_test_prestate(a_chunk_has_the_same_sums_in_any_company, &s),
        cmocka_unit_test_prestate(sums_keep_more_digits_than_a_float, &s)};
    print_message("%s in fp%d%s%s\n", s.backend, is_fp32(&s) ? 32 : 64,
                  s.divides_itself ? ", with our division" : "",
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
                                {"vulkan", .precision = AJ_FP64, .divides_itself = true},
                                {"vulkan", .precision = AJ_FP32, .divides_itself = true},
                                {"vulkan", .precision = AJ_FP32, .hides_fp64 = true}};
    int failures = 0;
    for (size_t i = 0; i < AJ_COUNT(subjects); i++)
        if (argc == 1 || strcmp(argv[1], subjects[i].backend) == 0)
            failures += test_subject(subjects[i]);
    aj_release_devices(); /* or the driver's own memory looks leaked */
    return failures != 0;
}
