/* The knots' index, read as codegen/knot_index.h lays it out, against a count of all the knots. */
#include "codegen/knot_index.h"
#include "tests/support/grids.h"

enum { MOST_KNOTS = 60, GRIDS = 400 };
enum { SCALE, WIDTH, FIRSTS }; /* after the knots */

typedef struct indexed {
    double knots[(1 + 2 * AJ_BUCKETS_PER_KNOT) * MOST_KNOTS + 2];
    size_t count;
} indexed;

static size_t buckets_of(const indexed *row) { return AJ_BUCKETS_PER_KNOT * row->count; }
static const double *index_of(const indexed *row) { return row->knots + row->count; }

/* With a kernel's own arithmetic. */
static size_t bucket_of(const indexed *row, double x, bool fp32) {
    double first = row->knots[0], scale = index_of(row)[SCALE];
    double bucket = fp32 ? ((float)x - (float)first) * (float)scale : (x - first) * scale;
    return (size_t)fmin(fmax(bucket, 0), (double)buckets_of(row) - 1);
}

static void check_at(const indexed *row, double x, bool fp32) {
    size_t first = (size_t)index_of(row)[FIRSTS + bucket_of(row, x, fp32)];
    size_t width = (size_t)index_of(row)[WIDTH];
    double in_window = counted_cell(row->knots + first, width, x, fp32);
    assert_exactly(2 * (double)first + in_window, counted_cell(row->knots, row->count, x, fp32));
}

static void check_around(const indexed *row, double x) {
    const double points[] = {x, nextafter(x, INFINITY), nextafter(x, -INFINITY),
                             nextafterf((float)x, INFINITY), nextafterf((float)x, -INFINITY)};
    for (size_t p = 0; p < AJ_COUNT(points); p++) {
        check_at(row, points[p], false);
        check_at(row, points[p], true);
    }
}

static void index_and_check_bounds(indexed *row) {
    aj_index_knots(row->knots, row->count);
    const double *firsts = index_of(row) + FIRSTS;
    double width = index_of(row)[WIDTH];
    for (size_t b = 0; b < buckets_of(row); b++) {
        assert_that(width >= 1 && firsts[b] >= 0 && firsts[b] + width <= (double)row->count);
        assert_exactly(firsts[buckets_of(row) + b], row->knots[(size_t)firsts[b]]);
    }
}

static void check_row(indexed *row) {
    index_and_check_bounds(row);
    for (size_t k = 0; k < row->count; k++)
        check_around(row, row->knots[k]);
    for (size_t b = 0; index_of(row)[SCALE] > 0 && b <= buckets_of(row); b++)
        check_around(row, row->knots[0] + (double)b / index_of(row)[SCALE]);
    check_around(row, INFINITY);
    check_around(row, -INFINITY);
    check_around(row, NAN);
}

TEST(a_window_holds_the_cell_at_knots_and_at_the_edges_of_buckets) {
    for (uint64_t seed = 0; seed < GRIDS; seed++) {
        indexed row = {.count = 1 + seed % (MOST_KNOTS - 1)};
        random_grid(seed, row.knots, row.count);
        check_row(&row);
    }
}

TEST(and_on_grids_too_wide_or_too_narrow_to_scale) {
    check_row(&(indexed){{-1e308, -1, 0, 1, 1e308}, 5});
    check_row(&(indexed){{0, 1, 2, INFINITY}, 4});
    check_row(&(indexed){{0, 1e-310, 2e-310, 1e-300}, 4});
}

TEST(an_even_grid_needs_no_search) {
    indexed row = {.count = MOST_KNOTS};
    for (size_t k = 0; k < row.count; k++)
        row.knots[k] = 50 + 0.1 * (double)k;
    check_row(&row);
    assert_exactly(index_of(&row)[WIDTH], 1);
}

/* A saved tape need not require its knots to increase. */
TEST(no_window_leaves_a_row_that_is_out_of_order) {
    const double spoilers[] = {NAN, INFINITY, -INFINITY, 0, 1e300};
    for (uint64_t seed = 0; seed < GRIDS; seed++) {
        indexed row = {.count = 1 + seed % 7};
        random_grid(seed, row.knots, row.count);
        row.knots[seed / 7 % row.count] = spoilers[seed % AJ_COUNT(spoilers)];
        index_and_check_bounds(&row);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_holds_the_cell_at_knots_and_at_the_edges_of_buckets),
        cmocka_unit_test(and_on_grids_too_wide_or_too_narrow_to_scale),
        cmocka_unit_test(an_even_grid_needs_no_search),
        cmocka_unit_test(no_window_leaves_a_row_that_is_out_of_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
