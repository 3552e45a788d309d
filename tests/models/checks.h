/* What the tests of formulas share: derivatives up to the third, and refusals. */
#ifndef AJ_TESTS_MODELS_CHECKS_H
#define AJ_TESTS_MODELS_CHECKS_H

#include "codegen/passes/differentiate.h"
#include "tests/support/scripts.h"

/* Of that order by the script's first input, once it has moved by `shift`. */
static inline double derivative_of(const char *script, int order, double shift) {
    aj_error error;
    aj_tape *tape = record_script(script, NULL);
    aj_tape_set_input(tape, aj_tape_input_name(tape, 0), aj_tape_input_value(tape, 0) + shift);
    for (int k = 1; k < order; k++) {
        aj_pair latest = {(aj_id)aj_tape_outputs(tape) - 1, 0};
        aj_tape *tangents = aj_tape_with_derivatives(tape, &(aj_pairs){&latest, 1, 1}, &error);
        assert_succeeds(tangents, error);
        aj_tape_free(tape);
        tape = tangents;
    }
    size_t last = aj_tape_outputs(tape) - 1;
    aj_result *result = run_once(tape, &error);
    assert_succeeds(result, error);
    aj_estimate figure =
        order ? aj_result_greek_at(result, last, 0) : aj_result_value_at(result, last);
    aj_result_free(result);
    return figure.value;
}

/* A central difference has a relative error of about the square of the relative step. */
static inline void assert_three_derivatives(const char *script, double step, double relative) {
    for (int order = 1; order <= 3; order++) {
        double rise =
            derivative_of(script, order - 1, step) - derivative_of(script, order - 1, -step);
        assert_close(derivative_of(script, order, 0), rise / (2 * step), relative, 0);
    }
}

/* Fails the test unless the recording or the run is refused, for that cause. */
static inline void assert_refused(const char *script, const char *cause) {
    aj_error error;
    aj_tape *tape = try_script(script, NULL, &error);
    if (tape && run_once(tape, &error))
        fail_here("this was not refused: %s", script);
    assert_mentions(error.message, cause);
    assert_int_equal(error.status, AJ_INVALID);
}

#endif
