/* Each path's own outputs. */
#include "risk/run/rows.h"
#include "tests/support/payoffs.h"

enum { PATHS = 3000, OUTPUTS = 3 };

static const char THREE[] = "input a = 2\noutput z = a * normal()\noutput fixed = a * a\n"
                            "output u = uniform()\nrequire normal() < 9, \"too far\"\n";

typedef struct gathered {
    double values[PATHS][OUTPUTS];
    int visits[PATHS];
} gathered;

static bool gather(void *context, size_t thread, const aj_rows *rows) {
    gathered *all = context;
    for (size_t p = 0; p < rows->count; p++) {
        all->visits[rows->first + p] += thread < 3;
        for (size_t o = 0; o < OUTPUTS; o++)
            all->values[rows->first + p][o] = rows->columns[o][p];
    }
    return true;
}

static aj_kernel *compiled(const char *script, const char *backend) {
    return compile_tape(tape_of(script), on_backend(backend));
}

static aj_job job_of(aj_sampler sampler, int threads) {
    static const double A = 3;
    aj_job job = {.options = aj_run_defaults(), .inputs = &A, .scenarios = 1};
    job.options.paths = PATHS, job.options.sampler = sampler, job.options.threads = threads;
    return job;
}

/* 3,000 points are 94 in each of the first 24 scrambles, and 93 in the other 8. */
static void draw_path(const aj_stream *stream, size_t path, double *draws) {
    size_t per_sample = aj_paths_per_sample(stream->sampler), sample = path / per_sample;
    uint32_t scramble = 0;
    for (size_t points; stream->sobol && sample >= (points = scramble < 24 ? 94 : 93); scramble++)
        sample -= points;
    aj_stream_sample(stream, scramble, sample, draws);
    if (path % per_sample)
        aj_stream_mirror(stream, 1, draws);
}

static void each_path_has_its_own_draws_on(void **state) {
    aj_kernel *kernel = compiled(THREE, *state);
    for (aj_sampler sampler = AJ_PHILOX; sampler <= AJ_SOBOL; sampler++) {
        aj_job job = job_of(sampler, 3);
        gathered *all = calloc(1, sizeof *all);
        aj_error error;
        aj_stream stream;
        assert_succeeds(aj_job_rows(kernel, &job, PATHS, gather, all, &error), error);
        assert_succeeds(
            aj_stream_open(&stream, aj_kernel_about(kernel)->tape, &job.options, &error), error);
        for (size_t p = 0; p < PATHS; p++) {
            double draws[3];
            draw_path(&stream, p, draws);
            assert_int_equal(all->visits[p], 1);
            assert_close(all->values[p][0], 3 * draws[0], 0, 1e-11);
            assert_exactly(all->values[p][1], 9);
            assert_exactly(all->values[p][2], draws[1]);
        }
        aj_stream_close(&stream);
        free(all);
    }
    aj_kernel_free(kernel);
}

TEST(a_few_paths_finish_their_chunk) {
    aj_kernel *kernel = compiled(THREE, "bytecode");
    aj_job job = job_of(AJ_PHILOX, 1);
    gathered *all = calloc(1, sizeof *all);
    aj_error error;
    assert_succeeds(aj_job_rows(kernel, &job, 20, gather, all, &error), error);
    for (size_t p = 0; p < PATHS; p++) /* chunks are of 16 */
        assert_int_equal(all->visits[p], p < 32);
    free(all);
    aj_kernel_free(kernel);
}

static bool ignore(void *context, size_t thread, const aj_rows *rows) {
    (void)context, (void)thread, (void)rows;
    return true;
}

TEST(an_output_that_is_not_finite_fails_as_in_a_run) {
    aj_kernel *kernel = compiled("input a = 3\noutput y = log(a + normal())", "bytecode");
    aj_job job = job_of(AJ_PHILOX, 3);
    aj_error of_rows, of_run;
    assert_false(aj_job_rows(kernel, &job, PATHS, ignore, NULL, &of_rows));
    assert_null(aj_run(kernel, &job.options, &of_run));
    assert_string_equal(of_rows.message, of_run.message);
    aj_kernel_free(kernel);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(each_path_has_its_own_draws_on, "scalar"),
        cmocka_unit_test_prestate(each_path_has_its_own_draws_on, "batched"),
        cmocka_unit_test_prestate(each_path_has_its_own_draws_on, "bytecode"),
        cmocka_unit_test_prestate(each_path_has_its_own_draws_on, "simd"),
        cmocka_unit_test(a_few_paths_finish_their_chunk),
        cmocka_unit_test(an_output_that_is_not_finite_fails_as_in_a_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
