/* The quick count of the chain rule's steps, against the sweeps that take them one by one. */
#include "codegen/census.h"
#include "codegen/passes/simplify.h"
#include "codegen/plan.h"
#include "tests/support/payoffs.h"
#include "tests/support/random_tape.h"

static bool wanted[1 << 15];

static int want_most_inputs(__attribute__((unused)) void **state) {
    for (size_t i = 0; i < AJ_COUNT(wanted); i++)
        wanted[i] = i % 7 != 3;
    return 0;
}

static bool has_row(const aj_program *program) {
    for (size_t i = 0; i < program->nodes.count; i++)
        if (program->nodes.items[i].op == AJ_OP_ROW)
            return true;
    return false;
}

static void assert_counted_in(const aj_program *program, aj_mode mode) {
    aj_derivative_request request = {.results = program->results.count, .wanted = wanted};
    aj_sweep sweep = {.from = program, .request = &request};
    assert_true(aj_sweep_open(&sweep));
    aj_sweep_run(&sweep, mode, SIZE_MAX, NULL);
    aj_census census = {.sweep = &sweep, .mode = mode};
    size_t first_batch = aj_census_count(&census, 0), steps = aj_census_count(&census, SIZE_MAX);
    if (mode == AJ_TANGENT && has_row(program))
        assert_in_range(steps, first_batch, sweep.steps);
    else
        assert_int_equal(steps, sweep.steps);
    aj_census_free(&census);
    aj_sweep_close(&sweep);
}

/* It frees the tape. */
static void assert_counted(aj_tape *tape) {
    aj_program program;
    assert_true(aj_simplify(&tape->program, &program));
    assert_counted_in(&program, AJ_REVERSE);
    assert_counted_in(&program, AJ_TANGENT);
    aj_program_free(&program);
    aj_tape_free(tape);
}

/* Interleaved paths, with an input and an output for each step. */
static aj_tape *profiles(int steps, int paths) {
    char script[512];
    aj_format(script, sizeof script,
              "const paths = %d\ninput v = fill(%d * paths, 0.01)\ns = fill(paths, 1)\nlevels = v\n"
              "for i in 0..len(v) {\ns[i %% paths] *= exp(v[i] * normal())\n"
              "levels[i] = s[i %% paths]\n}\noutput y = levels\noutput again = s\n",
              paths, steps);
    return tape_of(script);
}

TEST(a_census_counts_what_a_sweep_takes) {
    for (uint64_t seed = 0; seed < 30; seed++)
        assert_counted(random_tape(seed));
    assert_counted(random_book(1, 150));
    assert_counted(profiles(70, 5));
}

TEST(greeks_and_gammas_past_their_limits_are_refused) {
    aj_tape *tape = profiles(16000, 1);
    aj_plan plan;
    aj_error error;
    aj_plan_request request = {.tape = tape, .wanted = wanted, .target.storage_penalty = 1};
    assert_false(aj_plan_make(&request, &plan, &error));
    assert_mentions(error.message, "limit of 128000000 chain-rule steps");
    aj_plan_free(&plan);

    static size_t inputs[4000];
    for (size_t i = 0; i < AJ_COUNT(inputs); i++)
        inputs[i] = i;
    assert_null(aj_tape_with_tangents(tape, inputs, AJ_COUNT(inputs), &error));
    assert_mentions(error.message, "gammas are past the limit");
    aj_tape_free(tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_census_counts_what_a_sweep_takes),
        cmocka_unit_test(greeks_and_gammas_past_their_limits_are_refused),
    };
    return cmocka_run_group_tests(tests, want_most_inputs, NULL);
}
