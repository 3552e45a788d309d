/* Greeks against bump-and-revalue: what must fail, and what must not. */
#include "tests/support/payoffs.h"

#include "conformance/verdict.h"

static aj_check *check_tape(const aj_tape *tape, uint64_t paths, uint64_t seed, aj_sampler sampler,
                            aj_jump_mode jumps) {
    aj_compile_options compile = on_backend("bytecode");
    compile.jumps = jumps;
    aj_run_options run = aj_run_defaults();
    run.seed = seed;
    run.sampler = sampler;
    run.threads = 1;
    aj_check_options options = aj_check_defaults();
    options.compile = &compile;
    options.run = &run;
    options.paths = paths;
    aj_error error;
    aj_check *check = aj_check_run(tape, &options, &error);
    assert_succeeds(check, error);
    return check;
}

/* The verdict on the first output's Greek by the first input, with a part of its reason. */
static void assert_verdict_with(aj_jump_mode jumps, const char *script, uint64_t paths,
                                aj_check_verdict verdict, const char *reason) {
    aj_tape *tape = tape_of(script);
    aj_check *check = check_tape(tape, paths, 42, AJ_PHILOX, jumps);
    const aj_greek_check *greek = aj_check_greek(check, 0);
    assert_that(greek && greek->output == 0 && greek->input == 0);
    if (greek->verdict != verdict)
        fail_here("%s: %s\n%s", aj_check_verdict_name(greek->verdict), greek->reason, script);
    assert_mentions(greek->reason, reason);
    assert_that(aj_check_about(check)->passed == (verdict != AJ_CHECK_FAILED));
    aj_check_free(check);
    aj_tape_free(tape);
}

#define assert_verdict(...) assert_verdict_with(AJ_JUMPS_AUTO, __VA_ARGS__)
#define assert_pathwise(...) assert_verdict_with(AJ_JUMPS_OFF, __VA_ARGS__)

static void assert_never_fails(const aj_tape *tape, uint64_t paths, uint64_t seeds,
                               const char *name) {
    for (uint64_t seed = 0; seed < seeds; seed++) {
        aj_check *check = check_tape(tape, paths, seed, (aj_sampler)(seed % 3), AJ_JUMPS_AUTO);
        if (!aj_check_about(check)->passed)
            fail_here("a false alarm at seed %d on %d paths:\n%s", (int)seed, (int)paths, name);
        aj_check_free(check);
    }
}

#define GATE "op gate(x, width) = min(max(x / width + 0.5, 0), 1)\n"

TEST(a_jump_fails_with_its_line) {
    assert_pathwise(SPOT_AT_EXPIRY "output y = where(s > 110, 1, 0)", 500, AJ_CHECK_FAILED,
                    "t.adj:5: the Greek misses a jump");
    assert_pathwise(SPOT_AT_EXPIRY "output y = where(s > 170, 1, 0)", 20000, AJ_CHECK_FAILED,
                    "jump");
    assert_pathwise(SPOT_AT_EXPIRY "output y = where(s < 130, max(s - 100, 0), 0)", 2000,
                    AJ_CHECK_FAILED, "moves by -30");
    assert_verdict(SPOT_AT_EXPIRY "output y = piecewise(s > 110, s - 109.9, 0)", 100000,
                   AJ_CHECK_FAILED, "moves by 0.1");
    assert_verdict(GATE SPOT_AT_EXPIRY "output y = gate(s - 110, 1e-12)", 2000, AJ_CHECK_FAILED,
                   "jump");
    assert_pathwise("input x = 1e9\noutput y = where(x + normal() > 1e9, 1, 0)", 2000,
                    AJ_CHECK_FAILED, "jump");
}

#define OFF_BY_ONE_PERCENT "op same(x) = x\nderivative same(x) = 1.01\n"

TEST(a_wrong_rule_fails) {
    static const char *const scripts[] = {
        OFF_BY_ONE_PERCENT "input x = 2\noutput y = same(x)^3",
        OFF_BY_ONE_PERCENT "input x = 0\noutput y = exp(same(x) + normal())",
        OFF_BY_ONE_PERCENT "input x = 2\noutput y = 1e9 + same(x + normal())",
        OFF_BY_ONE_PERCENT SPOT_AT_EXPIRY "output y = max(same(s) - 100, 0)",
        OFF_BY_ONE_PERCENT SPOT_AT_EXPIRY "output y = piecewise(s > 100, same(s) - 100, 0)",
        OFF_BY_ONE_PERCENT "input x = 0\nrequire x >= 0, \"x\"\noutput y = exp(same(x))",
        "input x = 0\noutput y = piecewise(x > 0, x, 0) - piecewise(x < 0, -x, 0)",
    };
    for (size_t i = 0; i < AJ_COUNT(scripts); i++)
        assert_verdict(scripts[i], 1000, AJ_CHECK_FAILED, "along each path");
    assert_verdict("input x = 0\noutput y = sqrt(x)", 1, AJ_CHECK_FAILED, "not finite");
}

TEST(awkward_inputs_get_sensible_bumps) {
    static const char *const scripts[] = {
        "input x = 1e-12\noutput y = exp(x + 0.1 * normal())",
        "input x = 1e-12\noutput y = log(x) + normal()",
        "input x = 1e9\noutput y = softplus(x - 1e9 + 1 + normal())",
        "input x = 0.999\noutput y = sqrt(1 - x^2) * exp(normal())",
        "input x = 0\nrequire x >= 0, \"x\"\noutput y = exp(x * uniform())",
        "input x = 1\nrequire x <= 1, \"x\"\noutput y = x^3",
        "input x = 100\noutput y = max(x - 99.999, 0) * exp(normal())",
        "input x = 0\noutput y = (min(max(x * 1e6, -1), 1)) * uniform()",
    };
    for (size_t i = 0; i < AJ_COUNT(scripts); i++)
        assert_verdict(scripts[i], 20000, AJ_CHECK_PASSED, "");
    assert_verdict("input x = 1\nrequire x >= 1, \"x\"\nrequire x <= 1, \"x\"\noutput y = x", 1,
                   AJ_CHECK_SKIPPED, "cannot move");
}

TEST(what_cannot_be_told_is_left_open) {
    assert_pathwise(SPOT_AT_EXPIRY "output y = where(s > 900, 1, 0) + normal()", 1000,
                    AJ_CHECK_OPEN, "cross a branch");
    assert_verdict(CALL, 1, AJ_CHECK_OPEN, "too few paths");
    assert_verdict(SPOT_AT_EXPIRY "output y = max(s - 900, 0)", 1000, AJ_CHECK_OPEN, "the same");
    assert_verdict(GATE SPOT_AT_EXPIRY "output y = gate(s - 110, 1e-3)", 2000, AJ_CHECK_OPEN,
                   "steep");
    assert_verdict("input x = 1\noutput y = where(x > 1, 1, 0)", 1, AJ_CHECK_OPEN, "no single");
}

TEST(the_paths_that_it_asks_for_settle_a_verdict) {
    aj_tape *tape = tape_of(CALL);
    aj_check *check = check_tape(tape, 500, 1, AJ_PHILOX, AJ_JUMPS_AUTO);
    assert_that(aj_check_greek(check, 0)->verdict == AJ_CHECK_OPEN);
    double paths = aj_check_greek(check, 0)->paths_to_settle;
    assert_that(paths > 500 && paths < 1e5);
    assert_verdict(CALL, 2 * (uint64_t)paths, AJ_CHECK_PASSED, "");
    aj_check_free(check);
    aj_tape_free(tape);
}

TEST(honest_payoffs_never_fail) {
    static const char *const scripts[] = {
        CALL,
        SPOT_AT_EXPIRY "output y = max(s - 180, 0)",
        SPOT_AT_EXPIRY "output y = max(s - 50, 0)",
        GATE SPOT_AT_EXPIRY "output y = gate(s - 110, 0.1)",
        GATE SPOT_AT_EXPIRY "output y = piecewise(s > 110, gate(s - 110.1, 0.2), 0) + abs(s - 90)",
        SPOT_AT_EXPIRY "output y = 1e9 * (max(s - 100, 0) - max(100 - s, 0) - s + 100)",
        SPOT_AT_EXPIRY "output y = sqrt(max(s - 100, 0))",
        "input x = 100\noutput y = (x + where(x > 101, 50, 0)) * exp(normal())",
        /* Its rule is a likelihood ratio, which is wrong along every path and right on average. */
        "op coin(p, u) = where(u < p, 1, 0)\nderivative coin(p, u) = [result / p, 0]\n"
        "input p = 0.2\noutput y = coin(p, uniform())",
    };
    for (size_t i = 0; i < AJ_COUNT(scripts); i++) {
        aj_tape *tape = tape_of(scripts[i]);
        for (uint64_t paths = 3; paths < 4000; paths *= 6)
            assert_never_fails(tape, paths, 9, scripts[i]);
        aj_tape_free(tape);
    }
}

TEST(the_samples_never_fail) {
    static const char *const files[] = {SOURCE_DIR "/samples/asian.adj",
                                        SOURCE_DIR "/samples/heston.adj",
                                        SOURCE_DIR "/samples/autocall.adj"};
    for (size_t i = 0; i < AJ_COUNT(files); i++) {
        aj_error error;
        aj_tape *tape = aj_script_record(files[i], NULL, NULL, &error);
        assert_succeeds(tape, error);
        assert_never_fails(tape, 128, 2, files[i]);
        aj_tape_free(tape);
    }
}

/* Student's two-sided quantiles for 1e-7, from SciPy. */
TEST(significance_follows_students_law) {
    assert_close(aj_significance(128), 5.6507, 0.01, 0);
    assert_close(aj_significance(32), 6.8914, 0.01, 0);
    assert_that(aj_significance(4) > 280 && isinf(aj_significance(1)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jump_fails_with_its_line),
        cmocka_unit_test(a_wrong_rule_fails),
        cmocka_unit_test(awkward_inputs_get_sensible_bumps),
        cmocka_unit_test(what_cannot_be_told_is_left_open),
        cmocka_unit_test(the_paths_that_it_asks_for_settle_a_verdict),
        cmocka_unit_test(honest_payoffs_never_fail),
        cmocka_unit_test(the_samples_never_fail),
        cmocka_unit_test(significance_follows_students_law),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
