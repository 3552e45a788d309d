/* Greeks with jump terms, on every backend against the oracle and on the same arcs. */
#include "tests/gpu/subject.h"
#include "tests/support/payoffs.h"
#include "tests/support/random_tape.h"
#include "tests/support/scripts.h"

enum { PATHS = 4099 };

static const char *backend;

static void assert_agrees_with_oracle(const char *script) {
    skip_unless_available(backend);
    aj_tape *tape = record_script(script, NULL);
    aj_compile_options oracle = on_backend("scalar"), subject = on_backend(backend);
    aj_result *want = run_tape(tape, &oracle, PATHS), *got = run_tape(tape, &subject, PATHS);
    /* Each payoff is flat in its first input on every path, so that Greek is all jump term. */
    assert_that(aj_result_greek_at(want, 0, 0).value != 0);
    assert_int_equal(aj_result_about(got)->arcs, aj_result_about(want)->arcs);
    assert_same_figures(got, want, 0);
    aj_result_free(want);
    aj_result_free(got);
    aj_tape_free(tape);
}

TEST(a_digital_and_a_default) {
    assert_agrees_with_oracle("input strike = 1.1\n"
                              "input vol = 0.2\n"
                              "input hazard = 0.3\n"
                              "output digital = where(exp(vol * normal()) > strike, 1, 0)\n"
                              "output loss = where(uniform() < hazard, 0.6, 0)");
}

TEST(a_barrier) {
    assert_agrees_with_oracle("input barrier = 0.2\n"
                              "input vol = 0.1\n"
                              "x = 0\n"
                              "alive = 1\n"
                              "for i in 0..4 {\n"
                              "    x += vol * normal()\n"
                              "    if x > barrier { alive = 0 }\n"
                              "}\n"
                              "output price = alive * max(x, 0)");
}

/* An argument names the one backend to test. */
int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_digital_and_a_default),
                                       cmocka_unit_test(a_barrier)};
    int failures = 0;
    for (size_t b = 0; (backend = aj_backend_name(b)); b++) {
        if (aj_backend_at(b)->is_oracle || (argc > 1 && strcmp(argv[1], backend) != 0))
            continue;
        print_message("%s\n", backend);
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures != 0;
}
