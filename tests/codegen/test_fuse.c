/* What the fuse pass fuses, and what it must leave to round as recorded. */
#include "codegen/passes/fuse.h"
#include "codegen/passes/simplify.h"
#include "engine/tape/tape.h"
#include "tests/support/payoffs.h"
#include "tests/support/random_tape.h"

/* The script goes on from two equal inputs and three draws. */
static aj_tape *tape_with(const char *lines) {
    char script[512];
    aj_format(script, sizeof script,
              "input a = 0.3\ninput b = 0.3\nu = uniform()\nv = uniform()\nw = uniform()\n%s\n",
              lines);
    return tape_of(script);
}

static size_t count_of(const aj_program *program, aj_opcode op) {
    size_t count = 0;
    for (size_t i = 0; i < program->nodes.count; i++)
        count += program->nodes.items[i].op == op;
    return count;
}

/* The same bits too, since the evaluator rounds a fused instruction twice. */
static void assert_same_value(const aj_program *fused, const aj_program *plain) {
    static double got[4096], want[AJ_COUNT(got)], draws[256];
    assert_that(plain->nodes.count <= AJ_COUNT(got));
    for (size_t d = 0; d < AJ_COUNT(draws); d++)
        draws[d] = 1 / (1.1 + (double)d);
    aj_leaves leaves = {(double[]){0.3, 0.7}, draws};
    aj_program_evaluate(fused, leaves, got);
    aj_program_evaluate(plain, leaves, want);
    assert_exactly(got[fused->results.items[0]], want[plain->results.items[0]]);
}

/* How many of each are made from the script, and how many products are left. */
static void expect(const char *lines, size_t fma, size_t fms, size_t fnma, size_t mul) {
    aj_tape *tape = tape_with(lines);
    aj_program plain, fused;
    assert_that(aj_simplify(&tape->program, &plain) && aj_fuse(&plain, &fused));
    size_t got[] = {count_of(&fused, AJ_OP_FMA), count_of(&fused, AJ_OP_FMS),
                    count_of(&fused, AJ_OP_FNMA), count_of(&fused, AJ_OP_MUL)};
    if (got[0] != fma || got[1] != fms || got[2] != fnma || got[3] != mul)
        fail_here("%s: %zu fma, %zu fms, %zu fnma, %zu mul", lines, got[0], got[1], got[2], got[3]);
    assert_same_value(&fused, &plain);
    aj_program_free(&plain);
    aj_program_free(&fused);
    aj_tape_free(tape);
}

TEST(a_product_joins_the_sum_that_reads_it) {
    expect("output y = a*u + v", 1, 0, 0, 0);
    expect("output y = v + a*u", 1, 0, 0, 0);
    expect("output y = a*u - v", 0, 1, 0, 0);
    expect("output y = v - a*u", 0, 0, 1, 0);
    expect("output y = (a*u + v) / (a*u - w)", 1, 1, 0, 0);
}

TEST(of_two_products_the_later_one_is_fused) {
    expect("output y = a*exp(u) - b*v", 0, 1, 0, 1);
    expect("output y = a*u - b*exp(v)", 0, 0, 1, 1);
}

TEST(a_product_that_is_needed_anyway_stays) {
    expect("output y = (a*u + v) / (a*u)", 0, 0, 0, 1);
    expect("output y = a*u + v\noutput p = a*u", 0, 0, 0, 1);
    expect("output y = a*u + a*u", 0, 0, 0, 1);
    expect("p = a*u\nfor i in 0..70 { v = exp(-v) }\noutput y = p + v", 0, 0, 0, 1);
}

TEST(a_function_or_a_branch_ends_the_reach_of_a_comparison) {
    expect("output y = max(exp(a*u + v), 1)", 1, 0, 0, 0);
    expect("output y = where(w > 0.5, a*u + v, 0)", 1, 0, 0, 0);
}

/* At a == b each is 0 on every path, and a fused product would make it positive on about half. */
static const char *const ties[] = {
    "g = b*u - a*u",
    "g = -a*u + b*u",
    "g = (b*u - a*u) * v / w",
    "g = where(w > 0.5, b*u - a*u, 0)",
    "g = b*u - a*u\nfor i in 0..200 { v = exp(-v) }\ng = g * v",
    "p = a*u\nfor i in 0..200 { v = exp(-v) }\ng = (b*u - p) * v",
    "g = b*u - a*u\nfor i in 0..200 { g = g / (1 + uniform() / 100) }"};

TEST(nothing_that_reaches_a_comparison_is_fused) {
    static const char *const uses[] = {"where(g > 0, 1, 0)", "max(g, 0)", "min(0, g)", "abs(g)",
                                       "sqrt(g)"};
    for (size_t t = 0; t < AJ_COUNT(ties); t++)
        for (size_t k = 0; k < AJ_COUNT(uses); k++) {
            char lines[256];
            aj_format(lines, sizeof lines, "%s\noutput y = %s", ties[t], uses[k]);
            aj_tape *tape = tape_with(lines);
            aj_program plain;
            assert_that(aj_simplify(&tape->program, &plain));
            expect(lines, 0, 0, 0, count_of(&plain, AJ_OP_MUL));
            aj_program_free(&plain);
            aj_tape_free(tape);
        }
}

/* This is what shows that the C compiler fuses nothing on its own. */
TEST(ties_hold_in_a_compiled_kernel) {
    if (!aj_backend_probe("simd", 0).available)
        skip();
    aj_text script = {0};
    aj_text_add(&script, "input a = 0.3\ninput b = 0.3\n");
    for (size_t t = 0; t < AJ_COUNT(ties); t++)
        aj_text_printf(&script,
                       "u = uniform()\nv = uniform()\nw = uniform()\n%s\n"
                       "output y%zu = where(g > 0, 1, 0)\n",
                       ties[t], t);
    aj_tape *tape = tape_of(script.data);
    aj_compile_options options = on_backend("simd");
    aj_result *result = run_tape(tape, &options, 1000);
    for (size_t t = 0; t < AJ_COUNT(ties); t++)
        assert_exactly(aj_result_value_at(result, t).value, 0);
    aj_result_free(result);
    aj_tape_free(tape);
    aj_text_free(&script);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_product_joins_the_sum_that_reads_it),
        cmocka_unit_test(of_two_products_the_later_one_is_fused),
        cmocka_unit_test(a_product_that_is_needed_anyway_stays),
        cmocka_unit_test(a_function_or_a_branch_ends_the_reach_of_a_comparison),
        cmocka_unit_test(nothing_that_reaches_a_comparison_is_fused),
        cmocka_unit_test(ties_hold_in_a_compiled_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
