/* A tape grows with the knots plus the steps, and not with their product. */
#include "engine/tape/tape.h"
#include "tests/support/payoffs.h"

typedef struct size {
    size_t nodes, requirements;
} size;

/* `step` may read the arrays xs and ys, a surface vs over xs and ts, the input t and the draw u. */
static size size_of(const char *step, int knots, int steps) {
    char script[512];
    aj_format(script, sizeof script,
              "const n = %d\ngrid = fill(n, 0)\nfor k in 0..n { grid[k] = 1 + k }\n"
              "input xs = grid\ninput ys = fill(n, 0.2)\ninput vs = fill(3 * n, 0.2)\n"
              "input t = 0.5\nts = [0, 1, 2]\ns = 1 + uniform()\n"
              "for i in 0..%d {\nu = uniform()\ns = %s\n}\noutput y = s\n",
              knots, steps, step);
    aj_tape *tape = tape_of(script);
    size counted = {aj_tape_nodes(tape), 0};
    for (size_t i = 0; i < counted.nodes; i++)
        counted.requirements += tape->program.nodes.items[i].op == AJ_OP_REQUIRE;
    aj_tape_free(tape);
    return counted;
}

static const char *const steps[] = {
    "interp(s, xs, ys)",
    "spline(s, xs, ys)",
    "s * spline(2.5, grid, ys)",
    "s * interp(t * i, xs, ys)",
    "local_vol(s, u, xs, ts, vs)",
    "local_vol_step(s, 0, 0.5, 0.6, xs, ts, vs, u)",
    "local_vol_step(s, 0, t * i, t * (i + 1), xs, ts, vs, u)",
    "discount(s, xs, ys)",
    "forward_rate(s, s + u, xs, ys)",
    "forward_vol(s, s + u, xs, ys)",
    "hull_white_bond(s, t * i, t * (i + 1), 0.1, 0.01, xs, ys)",
    "hull_white_term_bond(s, 2.5, 3, 0.1, xs, ys, [1], [0])",
    "hull_white_term_step(s, 1, 2.5, 4.5, 0.1, grid, ys, [1], [0], u, u)[0]",
    "hull_white_term_step(s, 1, t * i, t * (i + 9), 0.1, xs, ys, xs, ys, u, u)[0]",
    "s * hull_white_swaption(t * i, [8, 9], 0.2, 0.1, xs, ys, xs, ys)"};

static size cost_of_ten_more(const char *step, int knots) {
    size fewer = size_of(step, knots, 2), more = size_of(step, knots, 12);
    return (size){more.nodes - fewer.nodes, more.requirements - fewer.requirements};
}

TEST(a_step_costs_the_same_nodes_on_any_grid) {
    for (size_t s = 0; s < AJ_COUNT(steps); s++) {
        size coarse = cost_of_ten_more(steps[s], 8), fine = cost_of_ten_more(steps[s], 200);
        if (coarse.nodes != fine.nodes || coarse.requirements != fine.requirements)
            fail_here("%s: %zu nodes on 8 knots, and %zu on 200", steps[s], coarse.nodes,
                      fine.nodes);
    }
}

TEST(a_requirement_on_an_array_is_recorded_once) {
    enum { KNOTS = 20, GAPS = KNOTS - 1, VOLS = 3 * KNOTS };
    assert_int_equal(size_of("interp(s, xs, ys) + interp(u, xs, xs)", KNOTS, 10).requirements,
                     GAPS);
    assert_int_equal(size_of("local_vol(s, u, xs, ts, vs)", KNOTS, 10).requirements, GAPS + VOLS);
    assert_int_equal(size_of("discount(s, xs, ys)", KNOTS, 10).requirements, 1 + GAPS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_costs_the_same_nodes_on_any_grid),
        cmocka_unit_test(a_requirement_on_an_array_is_recorded_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
