/* Partial results: any split gives the same bits, and anything but a split is refused. */
#include "base/file.h"
#include "tests/support/testing.h"

enum { MOST_PARTS = 8 };

static aj_kernel *call_kernel(const char *backend, double strike, const char *greek) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value spot = aj_input(tape, "spot", 100), vol = aj_input(tape, "vol", 0.2);
    aj_value at_expiry = aj_mul(spot, aj_exp(aj_mul(vol, aj_normal(tape))));
    aj_output(tape, "call", aj_max(aj_sub(at_expiry, strike), 0));
    aj_compile_options options = aj_compile_defaults();
    options.backend = backend;
    options.greeks = greek ? &greek : NULL;
    options.greek_count = 1;
    aj_error error;
    aj_kernel *kernel = aj_compile(tape, &options, &error);
    assert_succeeds(kernel, error);
    aj_tape_free(tape);
    return kernel;
}

static aj_run_options with_paths(uint64_t paths) {
    aj_run_options options = aj_run_defaults();
    options.paths = paths;
    return options;
}

static aj_part part_of(const aj_kernel *kernel, aj_run_options options, uint64_t first,
                       uint64_t end) {
    aj_error error;
    aj_part part = {0};
    part.bytes = aj_run_part(kernel, &options, first, end, &part.length, &error);
    assert_succeeds(part.bytes, error);
    return part;
}

static void free_parts(const aj_part *parts, size_t count) {
    for (size_t i = 0; i < count; i++)
        aj_string_free((char *)parts[i].bytes);
}

static void assert_same_bits(const aj_result *a, const aj_result *b) {
    aj_estimate figures[2][3];
    for (size_t r = 0; r < 2; r++)
        for (size_t f = 0; f < 3; f++)
            figures[r][f] =
                f ? aj_result_greek_at(r ? a : b, 0, f - 1) : aj_result_value_at(r ? a : b, 0);
    assert_memory_equal(figures[0], figures[1], sizeof figures[0]);
}

static void try_splits(const aj_kernel *kernel, aj_run_options options) {
    aj_error error;
    aj_result *whole = aj_run(kernel, &options, &error);
    uint64_t chunks = aj_count_chunks(kernel, &options, &error);
    for (size_t count = 1; count <= MOST_PARTS; count += count) {
        aj_part parts[MOST_PARTS];
        for (size_t i = 0; i < count; i++) /* uneven, and out of order */
            parts[(3 * i + 1) % count] = part_of(kernel, options, chunks * i * i / (count * count),
                                                 chunks * (i + 1) * (i + 1) / (count * count));
        aj_result *merged = aj_merge_parts(kernel, &options, parts, count, &error);
        assert_succeeds(merged, error);
        assert_same_bits(whole, merged);
        aj_result_free(merged);
        free_parts(parts, count);
    }
    aj_result_free(whole);
}

TEST(any_split_gives_the_same_bits) {
    static const uint64_t paths[] = {1, 7, 131, 40001};
    aj_kernel *kernel = call_kernel("bytecode", 100, NULL);
    for (aj_sampler sampler = AJ_PHILOX; sampler <= AJ_SOBOL; sampler++)
        for (size_t p = 0; p < AJ_COUNT(paths); p++) {
            aj_run_options options = with_paths(paths[p]);
            options.sampler = sampler;
            try_splits(kernel, options);
        }
    aj_kernel_free(kernel);
}

/* Merges chunks 0 up to 50 of a job of 128 with another part, which it frees. */
static void assert_refused(const aj_kernel *kernel, aj_part other, const char *why) {
    aj_error error;
    aj_run_options options = with_paths(1024);
    aj_part parts[] = {part_of(kernel, options, 0, 50), other};
    assert_null(aj_merge_parts(kernel, &options, parts, 2, &error));
    assert_int_equal(error.status, AJ_INVALID);
    assert_mentions(error.message, why);
    free_parts(parts, 2);
}

TEST(overlapping_missing_and_damaged_parts_are_refused) {
    aj_error error;
    aj_kernel *kernel = call_kernel("scalar", 100, NULL);
    aj_run_options options = with_paths(1024);
    assert_refused(kernel, part_of(kernel, options, 49, 128), "overlap at chunk 49");
    assert_refused(kernel, part_of(kernel, options, 0, 128), "overlap at chunk 0");
    assert_refused(kernel, part_of(kernel, options, 52, 128), "50 up to 52 are missing");
    assert_refused(kernel, part_of(kernel, options, 50, 127), "127 up to 128 are missing");
    aj_part damaged = part_of(kernel, options, 50, 128);
    ((char *)damaged.bytes)[damaged.length / 2] ^= 1;
    assert_refused(kernel, damaged, "part 1: the partial result is damaged");
    assert_null(aj_merge_parts(kernel, &options, NULL, 0, &error));
    assert_mentions(error.message, "0 up to 128 are missing");
    assert_null(aj_run_part(kernel, &options, 0, 129, &(size_t){0}, &error));
    assert_mentions(error.message, "has 128 chunks");
    aj_kernel_free(kernel);
}

TEST(foreign_parts_are_refused) {
    aj_kernel *kernel = call_kernel("scalar", 100, NULL);
    aj_run_options same = with_paths(1024), seeded = same, moved = same;
    seeded.seed++;
    moved.inputs = &(aj_binding){"spot", 101};
    moved.input_count = 1;
    assert_refused(kernel, part_of(kernel, seeded, 50, 128), "different seed");
    assert_refused(kernel, part_of(kernel, moved, 50, 128), "input values");
    assert_refused(kernel, part_of(kernel, with_paths(1023), 50, 128), "number of paths");
    const struct {
        aj_kernel *kernel;
        const char *why;
    } others[] = {{call_kernel("scalar", 101, NULL), "different tape"},
                  {call_kernel("batched", 100, NULL), "different backend"},
                  {call_kernel("scalar", 100, "vol"), "choice of Greeks"}};
    for (size_t i = 0; i < AJ_COUNT(others); i++) {
        assert_refused(kernel, part_of(others[i].kernel, same, 50, 128), others[i].why);
        aj_kernel_free(others[i].kernel);
    }
    aj_kernel_free(kernel);
}

/* Rank 0 of two, whose partner has run already. */
static bool exchange(aj_part mine, aj_part *all, void *partner, aj_error *error) {
    (void)error;
    all[0] = mine;
    all[1] = *(aj_part *)partner;
    return all[1].bytes != NULL;
}

TEST(a_team_member_runs_its_share_and_gets_the_whole) {
    aj_error error;
    aj_kernel *kernel = call_kernel("bytecode", 100, NULL);
    aj_run_options options = with_paths(1024);
    aj_result *alone = aj_run(kernel, &options, &error);
    aj_part partner = part_of(kernel, options, 64, 128);
    aj_team team = {sizeof team, .members = 2, .exchange = exchange, .data = &partner};
    options.team = &team;
    aj_result *shared = aj_run(kernel, &options, &error);
    assert_succeeds(shared, error);
    assert_same_bits(alone, shared);
    free_parts(&partner, 1);
    partner.bytes = NULL;
    assert_null(aj_run(kernel, &options, &error));
    assert_mentions(error.message, "could not exchange");
    aj_result_free(alone);
    aj_result_free(shared);
    aj_kernel_free(kernel);
}

/* Release 0.1.0 wrote the file, from the first 50 chunks of this job. */
TEST(a_part_of_version_1_still_merges) {
    aj_kernel *kernel = call_kernel("bytecode", 100, NULL);
    aj_run_options options = with_paths(4096);
    aj_error error;
    aj_text old = {0};
    assert_succeeds(aj_file_read(SOURCE_DIR "/tests/risk/call_version1.part", 4096, &old, &error),
                    error);
    aj_part parts[] = {part_of(kernel, options, 50, aj_count_chunks(kernel, &options, &error)),
                       {old.data, old.length}};
    aj_result *merged = aj_merge_parts(kernel, &options, parts, 2, &error);
    assert_succeeds(merged, error);
    aj_result *whole = aj_run(kernel, &options, &error);
    aj_estimate got = aj_result_greek_at(merged, 0, 0), want = aj_result_greek_at(whole, 0, 0);
    assert_close(got.value, want.value, 1e-12, 0);
    assert_close(got.error, want.error, 1e-12, 0);
    assert_null(aj_result_warning(merged, 0));
    aj_result_free(whole);
    aj_result_free(merged);
    free_parts(parts, 1);
    aj_text_free(&old);
    aj_kernel_free(kernel);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_split_gives_the_same_bits),
        cmocka_unit_test(overlapping_missing_and_damaged_parts_are_refused),
        cmocka_unit_test(foreign_parts_are_refused),
        cmocka_unit_test(a_part_of_version_1_still_merges),
        cmocka_unit_test(a_team_member_runs_its_share_and_gets_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
