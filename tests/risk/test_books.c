/* Greeks of chosen outputs, and which Greeks and gammas are always 0. */
#include "tests/support/payoffs.h"
#include "tests/support/random_tape.h"

#include "codegen/passes/differentiate.h"

enum { SPOT, VOL, STRIKE, BARRIER, INPUTS };
enum { A_CALL, A_DIGITAL, A_SQUARE, THEIR_SUM, OUTPUTS };

static const char book[] = SPOT_AT_EXPIRY "input strike = 100\ninput barrier = 110\n"
                                          "output call = max(s - strike, 0)\n"
                                          "output digital = where(s > barrier, 1, 0)\n"
                                          "output more = [s * s, call + digital]\n";

static aj_kernel *compile_for(const char *output, aj_compile_options options, aj_error *error) {
    aj_tape *tape = tape_of(book);
    options.greeks_of = output ? &output : NULL;
    options.greeks_of_count = 1;
    aj_kernel *kernel = aj_compile(tape, &options, error);
    aj_tape_free(tape);
    return kernel;
}

/* With gammas by every input. It frees the kernel. */
static aj_risk *risk_of(aj_kernel *kernel, uint64_t paths) {
    const aj_tape *tape = aj_kernel_about(kernel)->tape;
    const char *names[64];
    assert_that(aj_tape_inputs(tape) <= AJ_COUNT(names));
    for (size_t i = 0; i < aj_tape_inputs(tape); i++)
        names[i] = aj_tape_input_name(tape, i);
    aj_run_options run = aj_run_defaults();
    run.paths = paths;
    aj_risk_options options = {sizeof options, &run, names, .gamma_count = aj_tape_inputs(tape)};
    aj_error error;
    aj_risk *risk = aj_risk_run(kernel, &options, &error);
    assert_succeeds(risk, error);
    aj_kernel_free(kernel);
    return risk;
}

static aj_kernel *compile(const aj_tape *tape) {
    aj_compile_options options = on_backend("bytecode");
    aj_error error;
    aj_kernel *kernel = aj_compile(tape, &options, &error);
    assert_succeeds(kernel, error);
    return kernel;
}

static void assert_within(aj_estimate got, double want) {
    assert_close(got.value, want, 0, 4 * got.error);
    assert_close(got.error, 0, 0, 0.2 * fabs(want));
}

TEST(only_the_chosen_outputs_get_greeks) {
    static const char *const backends[] = {"scalar", "bytecode"};
    for (size_t b = 0; b < AJ_COUNT(backends); b++) {
        aj_error error;
        aj_kernel *kernel = compile_for("call", on_backend(backends[b]), &error);
        assert_succeeds(kernel, error);
        aj_risk *risk = risk_of(kernel, 4000);
        const aj_result *result = aj_risk_result(risk, AJ_BASE);
        assert_within(aj_result_greek_at(result, A_CALL, SPOT), black_scholes(100, 0.2).delta);
        assert_within(aj_risk_gamma(risk, AJ_BASE, A_CALL, SPOT, SPOT),
                      black_scholes(100, 0.2).gamma);
        assert_exactly(aj_result_greek_at(result, A_CALL, BARRIER).value, 0);
        assert_within(aj_result_value_at(result, A_SQUARE), 1e4 * exp(0.04));
        assert_int_equal(aj_result_about(result)->arcs, 0);
        for (size_t o = A_DIGITAL; o < OUTPUTS; o++) {
            assert_exactly(aj_result_greek_at(result, o, SPOT).value, NAN);
            assert_exactly(aj_risk_gamma(risk, AJ_BASE, o, SPOT, SPOT).value, NAN);
            assert_that(!aj_risk_gamma_is_zero(risk, o, SPOT, SPOT));
        }
        aj_risk_free(risk);
    }
}

TEST(an_array_stands_for_its_elements_and_keeps_their_jump_terms) {
    aj_error error;
    aj_kernel *kernel = compile_for("more", on_backend("bytecode"), &error);
    assert_succeeds(kernel, error);
    assert_that(!aj_kernel_has_greeks(kernel, A_DIGITAL) && aj_kernel_has_greeks(kernel, A_SQUARE));
    aj_result *result = aj_run(kernel, NULL, &error);
    assert_succeeds(result, error);
    double d2 = log(100.0 / 110) / 0.2 - 0.1, density = exp(-d2 * d2 / 2) / sqrt(2 * M_PI);
    assert_within(aj_result_greek_at(result, THEIR_SUM, BARRIER), -density / (110 * 0.2));
    assert_within(aj_result_greek_at(result, A_SQUARE, SPOT), 200 * exp(0.04));
    aj_result_free(result);
    aj_kernel_free(kernel);
}

TEST(only_the_chosen_outputs_warn_of_jumps) {
    aj_compile_options options = on_backend("bytecode");
    options.jumps = AJ_JUMPS_OFF;
    aj_kernel *smooth = compile_for("call", options, NULL);
    aj_kernel *jumping = compile_for("digital", options, NULL);
    assert_that(smooth && jumping && !aj_kernel_warning(smooth, 0));
    const aj_warning *warning = aj_kernel_warning(jumping, 0);
    assert_that(warning && warning->output_count == 1 && warning->outputs[0] == A_DIGITAL);
    aj_kernel_free(smooth);
    aj_kernel_free(jumping);
}

TEST(a_run_does_not_warn_of_greeks_that_it_does_not_give) {
    aj_tape *tape = tape_of("input a = 0\nx = a + normal()\noutput plain = x\n"
                            "output hidden = max(x, 0) / x\n"
                            "output tied = where(abs(a) > 0, (1 - exp(-a)) / a, 1)");
    for (size_t o = 0; o < aj_tape_outputs(tape); o++) {
        aj_compile_options options = on_backend("bytecode");
        options.greeks_of = &(const char *){aj_tape_output_name(tape, o)};
        options.greeks_of_count = 1;
        aj_kernel *kernel = aj_compile(tape, &options, NULL);
        aj_result *result = aj_run(kernel, NULL, NULL);
        assert_non_null(result);
        assert_int_equal(aj_result_warning(result, 0) != NULL, o != 0);
        const aj_warning *warning;
        for (size_t w = 0; (warning = aj_result_warning(result, w)); w++)
            assert_that(warning->output_count == 1 && warning->outputs[0] == o);
        aj_result_free(result);
        aj_kernel_free(kernel);
    }
    aj_tape_free(tape);
}

TEST(an_unknown_output_is_named) {
    aj_error error;
    assert_null(compile_for("cal", on_backend("bytecode"), &error));
    assert_mentions(error.message, "no output named 'cal'; did you mean 'call'?");
}

TEST(every_backend_lists_the_same_greeks) {
    static const char *const backends[] = {"scalar", "batched", "bytecode"};
    static const size_t want[OUTPUTS][INPUTS + 1] = {{SPOT, VOL, STRIKE, AJ_NOT_FOUND},
                                                     {SPOT, VOL, BARRIER, AJ_NOT_FOUND},
                                                     {SPOT, VOL, AJ_NOT_FOUND},
                                                     {SPOT, VOL, STRIKE, BARRIER, AJ_NOT_FOUND}};
    for (size_t b = 0; b < AJ_COUNT(backends); b++) {
        aj_kernel *kernel = compile_for(NULL, on_backend(backends[b]), NULL);
        assert_non_null(kernel);
        for (size_t o = 0; o < OUTPUTS; o++)
            for (size_t n = 0; n == 0 || want[o][n - 1] != AJ_NOT_FOUND; n++)
                assert_int_equal(aj_kernel_sparse_greek(kernel, o, n), want[o][n]);
        assert_int_equal(aj_kernel_sparse_greek(kernel, OUTPUTS, 0), AJ_NOT_FOUND);
        aj_kernel_free(kernel);
    }
}

TEST(inputs_that_only_add_have_no_cross_gamma) {
    aj_tape *tape = tape_of("input x = [0, 2, 3, 4, 5]\nrequire x[3] * x[4] > 0, \"x\"\n"
                            "output y = x[0]^3 + x[1] * x[2] - x[3] / 2 + max(x[4] - normal(), 0)");
    aj_risk *risk = risk_of(compile(tape), 100);
    for (size_t by = 0; by < 5; by++)
        for (size_t input = 0; input < 5; input++) {
            bool is_curved = (by == input && by % 4 == 0) || by * input == 2;
            assert_int_equal(aj_risk_gamma_is_zero(risk, 0, by, input), !is_curved);
        }
    assert_exactly(aj_risk_gamma(risk, AJ_BASE, 0, 1, 2).value, 1);
    const size_t listed[] = {0, 1, 2, 4, AJ_NOT_FOUND};
    for (size_t n = 0; n < AJ_COUNT(listed); n++)
        assert_int_equal(aj_risk_sparse_gamma(risk, 0, n), listed[n]);
    aj_risk_free(risk);
    aj_tape_free(tape);
}

/* Returns how many gammas by that input are said to be 0. */
static size_t assert_oracle_finds_zeros(const aj_risk *risk, const aj_tape *tape, size_t by) {
    aj_tape *tangents = aj_tape_with_tangents(tape, &by, 1, NULL);
    aj_compile_options oracle = on_backend("scalar");
    oracle.jumps = AJ_JUMPS_OFF;
    aj_result *result = run_tape(tangents, &oracle, 4);
    size_t zeros = 0, outputs = aj_tape_outputs(tape);
    for (size_t o = 0; o < outputs; o++)
        for (size_t input = 0; input < aj_tape_inputs(tape); input++)
            if (aj_risk_gamma_is_zero(risk, o, by, input)) {
                assert_exactly(aj_result_greek_at(result, outputs + o, input).value, 0);
                zeros++;
            }
    aj_result_free(result);
    aj_tape_free(tangents);
    return zeros;
}

TEST(a_gamma_that_is_said_to_be_zero_is_zero_when_differentiated) {
    size_t zeros = 0;
    for (uint64_t seed = 0; seed < 12; seed++) {
        aj_tape *tape = random_book(seed, 1 + seed % 2);
        aj_risk *risk = risk_of(compile(tape), 4);
        for (size_t by = 0; by < aj_tape_inputs(tape); by++)
            zeros += assert_oracle_finds_zeros(risk, tape, by);
        aj_risk_free(risk);
        aj_tape_free(tape);
    }
    assert_that(zeros > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_chosen_outputs_get_greeks),
        cmocka_unit_test(an_array_stands_for_its_elements_and_keeps_their_jump_terms),
        cmocka_unit_test(only_the_chosen_outputs_warn_of_jumps),
        cmocka_unit_test(a_run_does_not_warn_of_greeks_that_it_does_not_give),
        cmocka_unit_test(an_unknown_output_is_named),
        cmocka_unit_test(every_backend_lists_the_same_greeks),
        cmocka_unit_test(inputs_that_only_add_have_no_cross_gamma),
        cmocka_unit_test(a_gamma_that_is_said_to_be_zero_is_zero_when_differentiated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
