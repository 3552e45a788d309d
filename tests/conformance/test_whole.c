/* Greeks with jump terms against bump-and-revalue: what must fail and why, and what must not. */
#include "tests/support/payoffs.h"

#include "tests/conformance/planted_arcs.h"

#define DIGITAL SPOT_AT_EXPIRY "output y = where(s > 110, 1, 0)"
#define OFF_BY(factor) "op same(x) = x\nderivative same(x) = " factor "\n"

/* Four dates, with `step` run on each. */
#define QUARTERLY(step)                                                                            \
    "input spot = 100\ninput level = 90\ns = spot\nalive = 1\nsum = 0\npv = 0\n"                   \
    "for i in 0..4 {\ns = s * exp(0.1 * normal() - 0.005)\n" step "\n}\n"
#define BARRIER                                                                                    \
    QUARTERLY("alive = alive * where(s > level, 1, 0)") "output y = alive * max(110 - s, 0)"
#define RANGE_ACCRUAL                                                                              \
    QUARTERLY("pv = pv + where(s > level, 1, 0) * where(s < 120, 1, 0)") "output y = pv"
#define AUTOCALLABLE                                                                               \
    QUARTERLY("pv = pv + alive * where(s >= 105, 104 + 4 * i, 0)\n"                                \
              "alive = where(s >= 105, 0, alive)")                                                 \
    "output y = pv + alive * where(s < level, s, 100)"
#define TARF                                                                                       \
    QUARTERLY("sum = sum + max(s - 100, 0)\nalive = where(sum >= 15, 0, alive)\n"                  \
              "pv = pv + alive * (max(s - 100, 0) - where(s < level, 2 * (100 - s), 0))")          \
    "output y = pv"

typedef struct trial {
    const char *script;
    uint64_t paths;
    double error;      /* planted in the jump terms, as a share of them */
    uint64_t seed;     /* it also picks the sampler */
    const char *greek; /* the one input to check; NULL is all */
} trial;

/* The one backend stands in for the oracle, so only bumps can find its fault. */
static aj_check *run_trial(trial t) {
    aj_tape *tape = tape_of(t.script);
    static aj_backend backend; /* the check's kernels point to it */
    backend = with_planted_arcs("bytecode", tape, 1 + t.error);
    aj_compile_options compile = aj_compile_defaults();
    compile.greeks = t.greek ? &t.greek : NULL;
    compile.greek_count = t.greek != NULL;
    aj_run_options run = aj_run_defaults();
    run.seed = t.seed;
    run.sampler = (aj_sampler)(t.seed % 3);
    run.threads = 1;
    aj_check_options options = {sizeof options, &compile, &run, .paths = t.paths};
    aj_error error;
    aj_check *check = aj_check_on((const aj_backend *[]){&backend}, 1, tape, &options, &error);
    assert_succeeds(check, error);
    aj_tape_free(tape);
    return check;
}

/* Of the first output by the spot. */
static void assert_verdict(trial t, aj_check_verdict verdict, const char *reason) {
    t.greek = "spot";
    aj_check *check = run_trial(t);
    const aj_greek_check *greek = aj_check_greek(check, 0);
    assert_that(greek && greek->output == 0);
    if (greek->verdict != verdict)
        fail_here("%s: %s\n%s", aj_check_verdict_name(greek->verdict), greek->reason, t.script);
    assert_mentions(greek->reason, reason);
    aj_check_free(check);
}

static void assert_never_fails(const char *script, uint64_t paths, uint64_t seeds) {
    for (uint64_t seed = 0; seed < seeds; seed++) {
        aj_check *check = run_trial((trial){script, paths, .seed = seed});
        if (!aj_check_about(check)->passed)
            fail_here("a false alarm at seed %d on %d paths:\n%s", (int)seed, (int)paths, script);
        aj_check_free(check);
    }
}

/* Three seeds try each sampler, which is all that a search for memory errors needs. */
#ifdef __SANITIZE_ADDRESS__
enum { SEEDS = 3 };
#else
enum { SEEDS = 6 };
#endif

TEST(hard_payoffs_never_fail) {
    static const char *const scripts[] = {
        DIGITAL,
        BARRIER,
        RANGE_ACCRUAL,
        AUTOCALLABLE,
        TARF,
        SPOT_AT_EXPIRY "output y = where(s > 180, 1, 0)",
        SPOT_AT_EXPIRY "output y = where(s > 100, 1, 0) + where(s > 200, 1000, 0)",
        /* Arcs meet this boundary, but no path crosses it within a bump of the drift. */
        SPOT_AT_EXPIRY "input drift = 1e-5\noutput y = where(s * exp(drift) > 110, 1, 0)",
        /* Wide bumps span this one, but no arc meets it. */
        "input spot = 100\noutput y = where(spot * exp(0.005 * normal()) > 102.4, 1, 0)",
    };
    for (size_t i = 0; i < AJ_COUNT(scripts); i++)
        for (uint64_t paths = 3; paths < 4000; paths *= 10)
            assert_never_fails(scripts[i], paths, SEEDS);
}

TEST(honest_neighbours_of_a_jump_never_fail) {
    static const char *const scripts[] = {
        SPOT_AT_EXPIRY "output y = where(s > 90, 1, 0) + min(max((s - 110) / 1e-3, 0), 1)",
        SPOT_AT_EXPIRY "output y = piecewise(s > 110, where(s > 110, s - 110, 5), 0)",
        SPOT_AT_EXPIRY "output y = where(s > 110, 1 + sqrt(s - 110), 0)",
        "op coin(p, u) = where(u < p, 1, 0)\nderivative coin(p, u) = [result / p, "
        "0]\n" SPOT_AT_EXPIRY "output y = coin(vol, uniform()) + where(s > 110, 0.1, 0)",
    };
    for (size_t i = 0; i < AJ_COUNT(scripts); i++)
        assert_never_fails(scripts[i], 20000, 3);
}

TEST(a_wrong_jump_term_fails) {
    static const char CAUSE[] = "its jump term is wrong";
    for (uint64_t seed = 0; seed < 3; seed++) {
        assert_verdict((trial){DIGITAL, 500000, 0.1, .seed = seed}, AJ_CHECK_FAILED, CAUSE);
        assert_verdict((trial){DIGITAL, 500000, -0.1, .seed = seed}, AJ_CHECK_FAILED, CAUSE);
    }
    static const char *const scripts[] = {DIGITAL, BARRIER, RANGE_ACCRUAL, AUTOCALLABLE, TARF};
    for (size_t i = 0; i < AJ_COUNT(scripts); i++)
        assert_verdict((trial){scripts[i], 200000, .error = -1}, AJ_CHECK_FAILED, CAUSE);
}

TEST(a_wrong_rule_fails_beside_a_jump) {
    trial t = {OFF_BY("1.01") SPOT_AT_EXPIRY "output y = where(s < 130, max(same(s) - 100, 0), 0)",
               .paths = 2000};
    assert_verdict(t, AJ_CHECK_FAILED, "along each path");
    t = (trial){OFF_BY("1.5") "input spot = 1\noutput y = where(same(spot) + normal() > 0.5, 1, 0)",
                .paths = 50000};
    assert_verdict(t, AJ_CHECK_FAILED, "goes into a condition");
}

TEST(branches_that_cannot_be_held_are_judged_whole) {
    static const char script[] = SPOT_AT_EXPIRY "output y = where(s > 110, 50 + (s - 110)^1.5 / "
                                                "50, 0) + where(s < 90, (90 - s)^1.5 / 50, 0)";
    assert_verdict((trial){script, 100000, .error = 1}, AJ_CHECK_FAILED, "cannot be told apart");
    assert_never_fails(script, 20000, 3);
}

TEST(a_false_piecewise_fails_beside_a_jump) {
    static const char *const scripts[] = {
        SPOT_AT_EXPIRY "a = where(s > 100, 100, 0)\noutput y = a + piecewise(s > 110, s - 109, 0)",
        SPOT_AT_EXPIRY "a = where(s > 110, 100, 0)\noutput y = a + piecewise(s > 110, s - 109, 0)",
    };
    for (size_t i = 0; i < AJ_COUNT(scripts); i++)
        assert_verdict((trial){scripts[i], .paths = 20000}, AJ_CHECK_FAILED,
                       "t.adj:6: the Greek misses a jump");
}

TEST(a_pass_needs_the_noise_to_be_small) {
    assert_verdict((trial){DIGITAL, .paths = 20}, AJ_CHECK_OPEN, "too few paths");
    assert_verdict((trial){DIGITAL, .paths = 20000}, AJ_CHECK_OPEN, "noise could hide a fault of");
    assert_verdict((trial){CALL "output z = 0 * where(s > 110, 1, 0)", .paths = 20000},
                   AJ_CHECK_PASSED, "");
    assert_verdict((trial){SPOT_AT_EXPIRY "output y = s + where(s > 110, 0.5, 0)", .paths = 20000},
                   AJ_CHECK_PASSED, "");
}

TEST(a_jump_term_that_nothing_met_is_not_plainly_zero) {
    trial t = {SPOT_AT_EXPIRY "input other = 1\noutput y = where(s > 900, 1, 0) + other * normal()",
               .paths = 1000};
    assert_verdict(t, AJ_CHECK_OPEN, "too few paths or arcs");
    t.script = DIGITAL "\ninput other = 1\noutput z = other * normal()";
    aj_check *check = run_trial(t);
    assert_int_equal(aj_check_about(check)->zero_greeks, 3);
    aj_check_free(check);
}

TEST(bumps_shrink_only_where_the_payoff_is_narrow) {
    aj_check *check = run_trial((trial){DIGITAL, .paths = 20000});
    assert_int_equal(aj_check_greek(check, 0)->bump_count, 3);
    aj_check_free(check);
    trial narrow = {"input spot = 1e4\noutput y = where(spot + normal() > 1e4, 1, 0)", 50000,
                    .error = 0.5};
    assert_verdict(narrow, AJ_CHECK_FAILED, "its jump term is wrong");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hard_payoffs_never_fail),
        cmocka_unit_test(honest_neighbours_of_a_jump_never_fail),
        cmocka_unit_test(a_wrong_jump_term_fails),
        cmocka_unit_test(a_wrong_rule_fails_beside_a_jump),
        cmocka_unit_test(branches_that_cannot_be_held_are_judged_whole),
        cmocka_unit_test(a_false_piecewise_fails_beside_a_jump),
        cmocka_unit_test(a_pass_needs_the_noise_to_be_small),
        cmocka_unit_test(a_jump_term_that_nothing_met_is_not_plainly_zero),
        cmocka_unit_test(bumps_shrink_only_where_the_payoff_is_narrow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
