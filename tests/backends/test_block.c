/* The shared CPU worker, driven by a stand-in for a backend's code. */
#include "backends/cpu/block.h"
#include "backends/cpu/isa.h"
#include "tests/support/testing.h"

enum { WIDTH = 24, COLUMNS = 3, VALUES = 2, SUMS = COLUMNS + VALUES, SCENARIOS = 2 };

static const uint8_t kinds[] = {AJ_OP_NORMAL, AJ_OP_UNIFORM};

/* A value with a large mean, a constant, and a Greek that is NaN at the uniform `table[1]`. */
static void payoff(const double *table, double z, double u, double columns[COLUMNS]) {
    columns[0] = 1e6 + table[0] * exp(z);
    columns[1] = 0.1 * table[0];
    columns[2] = u == table[1] ? NAN : u * u;
}

static void run(const aj_block_code *code, const aj_block *block) {
    for (size_t lane = 0; lane < code->width; lane++) {
        double columns[COLUMNS];
        payoff(block->table, block->draws[lane], block->draws[code->width + lane], columns);
        for (size_t c = 0; c < COLUMNS; c++)
            block->columns[c * code->width + lane] = columns[c];
    }
}

static void sum(const aj_isa *isa, const aj_task *task, aj_chunk chunk, double *sums) {
    aj_build build = {.table_size = 2, .columns = COLUMNS, .values = VALUES};
    aj_block_code code = {.build = &build, .isa = isa, .width = WIDTH, .run = run};
    aj_error error = {0};
    void *worker = aj_block_open(&code.code, task, &error);
    assert_succeeds(worker, error);
    /* An earlier chunk must leave no trace. */
    assert_succeeds(aj_block_sum(worker, &(aj_chunk){0, 500, 0}, 1, sums, &error), error);
    assert_succeeds(aj_block_sum(worker, &chunk, 1, sums, &error), error);
    aj_block_close(worker);
}

static double sample(const aj_stream *stream, const double *table, uint64_t number, size_t column) {
    double draws[2], path[COLUMNS], mirrored[COLUMNS];
    aj_stream_sample(stream, 0, number, draws);
    payoff(table, draws[0], draws[1], path);
    payoff(table, -draws[0], 1 - draws[1], mirrored);
    return stream->sampler == AJ_ANTITHETIC ? (path[column] + mirrored[column]) / 2 : path[column];
}

static void check_sums(const aj_stream *stream, const double *table, aj_chunk chunk,
                       const double *sums) {
    for (size_t c = 0; c < COLUMNS; c++) {
        long double total = 0, deviations = 0;
        for (size_t i = 0; i < chunk.count; i++)
            total += sample(stream, table, chunk.first + i, c);
        double mean = (double)(total / chunk.count);
        for (size_t i = 0; i < chunk.count; i++)
            deviations += pow(sample(stream, table, chunk.first + i, c) - mean, 2);
        assert_close(sums[c], mean, 1e-14, 0);
        if (c == 0) /* summing squares around 0 would be out by 1e-4 */
            assert_close(sums[COLUMNS], (double)deviations, 1e-9, 0);
    }
    assert_exactly(sums[1], 0.1 * table[0]);
    assert_exactly(sums[COLUMNS + 1], 0);
}

TEST(sums_match_a_plain_loop) {
    const uint32_t counts[] = {1, 7, WIDTH, 1001};
    const double tables[SCENARIOS][2] = {{1, 0}, {3, 0}};
    for (size_t at = 0; aj_isa_at(at); at++)
        for (size_t i = 0; i < 2 * AJ_COUNT(counts); i++) {
            aj_stream stream = {i % 2 ? AJ_ANTITHETIC : AJ_PHILOX, 5, .count = 2, .kinds = kinds};
            aj_task task = {.stream = &stream, .tables = tables[0], .scenarios = SCENARIOS};
            aj_chunk chunk = {.first = 77, .count = counts[i / 2]};
            double sums[SCENARIOS][SUMS];
            sum(aj_isa_at(at), &task, chunk, sums[0]);
            for (size_t s = 0; s < SCENARIOS; s++)
                check_sums(&stream, tables[s], chunk, sums[s]);
        }
}

TEST(a_nan_counts_inside_the_chunk_and_not_past_its_end) {
    aj_stream stream = {.seed = 5, .count = 2, .kinds = kinds};
    double draws[2], sums[SUMS];
    aj_stream_sample(&stream, 0, 30, draws);
    aj_task task = {.stream = &stream, .tables = (double[]){1, draws[1]}, .scenarios = 1};
    for (size_t at = 0; aj_isa_at(at); at++) {
        sum(aj_isa_at(at), &task, (aj_chunk){.count = 30}, sums);
        assert_that(isfinite(sums[2]));
        sum(aj_isa_at(at), &task, (aj_chunk){.count = 31}, sums);
        assert_that(isfinite(sums[0]) && isnan(sums[2]));
        sum(aj_isa_at(at), &task, (aj_chunk){.first = 30, .count = 1}, sums);
        assert_that(isnan(sums[2]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_match_a_plain_loop),
        cmocka_unit_test(a_nan_counts_inside_the_chunk_and_not_past_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
