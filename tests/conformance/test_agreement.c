/* Backends against the oracle, shown to fail by backends with planted faults. */
#include "tests/support/payoffs.h"

#include "tests/conformance/planted_arcs.h"

static const aj_backend *honest;
static size_t planted_column;
static double planted_factor;

static bool sum_wrongly(void *worker, const aj_chunk *chunks, size_t count, double *sums,
                        aj_error *error) {
    bool ok = true;
    for (size_t c = 0; ok && c < count; c++) {
        enum { SUMS = 4 }; /* a value, two Greeks and the value's spread, as the oracle has them */
        ok = honest->sum(worker, &chunks[c], 1, sums + c * SUMS, error);
        sums[c * SUMS + planted_column] *= planted_factor;
    }
    return ok;
}

static aj_code *refuse(__attribute__((unused)) const aj_build *build, aj_error *error) {
    aj_error_set(error, AJ_UNAVAILABLE, "the compiler is broken");
    return NULL;
}

static aj_probe absent(__attribute__((unused)) int device) {
    return (aj_probe){.detail = "no such card"};
}

static aj_backend suspect(void) {
    honest = aj_backend_at(0);
    aj_backend backend = *honest;
    backend.name = "suspect";
    return backend;
}

static aj_check *check_with(const aj_backend *backend, const char *script, aj_precision precision) {
    aj_tape *tape = tape_of(script);
    aj_compile_options compile = aj_compile_defaults();
    compile.precision = precision;
    aj_check_options options = aj_check_defaults();
    options.compile = &compile;
    options.paths = 300;
    aj_error error;
    aj_check *check =
        aj_check_on((const aj_backend *[]){aj_backend_at(0), backend}, 2, tape, &options, &error);
    aj_tape_free(tape);
    assert_succeeds(check, error);
    return check;
}

static void assert_outcome(const aj_backend *backend, aj_precision precision,
                           aj_check_verdict verdict, const char *reason) {
    aj_check *check = check_with(backend, CALL, precision);
    assert_int_equal(aj_check_backend(check, 1)->verdict, verdict);
    assert_mentions(aj_check_backend(check, 1)->reason, reason);
    assert_that(aj_check_about(check)->passed == (verdict != AJ_CHECK_FAILED));
    /* Bumps never run on a backend that differs from the oracle. */
    const aj_kernel *runner = aj_result_about(aj_check_about(check)->result)->kernel;
    assert_that(verdict == AJ_CHECK_PASSED || runner->backend == aj_backend_at(0));
    aj_check_free(check);
}

TEST(a_planted_error_is_caught) {
    static const char *const figures[] = {"y is", "d y / d spot is", "d y / d vol is"};
    aj_backend backend = suspect();
    backend.sum = sum_wrongly;
    planted_factor = 1 + 1e-9;
    for (planted_column = 0; planted_column < AJ_COUNT(figures); planted_column++)
        assert_outcome(&backend, AJ_FP64, AJ_CHECK_FAILED, figures[planted_column]);
    planted_column = 2;
    planted_factor = NAN;
    assert_outcome(&backend, AJ_FP64, AJ_CHECK_FAILED, "d y / d vol is");
}

TEST(fp32_has_tolerances_of_its_own) {
    aj_backend backend = suspect();
    assert_outcome(&backend, AJ_FP32, AJ_CHECK_PASSED, "ran in fp64");
    backend.has_fp32 = true;
    backend.sum = sum_wrongly;
    planted_column = 1;
    planted_factor = 1 + 1e-6;
    assert_outcome(&backend, AJ_FP32, AJ_CHECK_PASSED, "");
    planted_factor = 1.01;
    assert_outcome(&backend, AJ_FP32, AJ_CHECK_FAILED, "d y / d spot");
}

#define DIGITAL SPOT_AT_EXPIRY "output y = where(s > 110, 1, 0)"

static void assert_arcs(double factor, aj_precision precision, aj_check_verdict verdict,
                        const char *reason) {
    aj_tape *tape = tape_of(DIGITAL);
    aj_backend backend = with_planted_arcs("scalar", tape, factor);
    backend.has_fp32 = true;
    aj_check *check = check_with(&backend, DIGITAL, precision);
    assert_int_equal(aj_check_backend(check, 1)->verdict, verdict);
    assert_mentions(aj_check_backend(check, 1)->reason, reason);
    aj_check_free(check);
    aj_tape_free(tape);
}

TEST(jump_terms_must_agree_too) {
    assert_arcs(1, AJ_FP64, AJ_CHECK_PASSED, "");
    assert_arcs(1 + 1e-9, AJ_FP64, AJ_CHECK_FAILED, "d y / d");
    assert_arcs(1.01, AJ_FP32, AJ_CHECK_PASSED, "");
    assert_arcs(1.15, AJ_FP32, AJ_CHECK_OPEN, "other branches");
    assert_arcs(0, AJ_FP32, AJ_CHECK_FAILED, "d y / d");
}

/* The oracle sweeps the arcs' tape twice. */
TEST(budgets_count_the_arcs) {
    aj_tape *tape = tape_of(DIGITAL);
    aj_compile_options options = on_backend("scalar");
    aj_kernel *whole = aj_compile(tape, &options, NULL);
    options.jumps = AJ_JUMPS_OFF;
    aj_kernel *pathwise = aj_compile(tape, &options, NULL);
    for (uint64_t paths = 16; paths < 100000; paths *= 16) {
        aj_run_options run = aj_run_defaults();
        run.paths = paths;
        aj_result *result = aj_run(whole, &run, NULL);
        double nodes = (double)(aj_result_about(result)->arcs * aj_tape_nodes(whole->arcs->tape));
        double extra = aj_run_work(whole, paths, 0) - aj_run_work(pathwise, paths, 0);
        assert_that(extra > 2 * nodes && extra < 3 * nodes);
        aj_result_free(result);
    }
    aj_kernel_free(pathwise);
    aj_kernel_free(whole);
    aj_tape_free(tape);
}

TEST(absent_is_skipped_and_broken_fails) {
    aj_backend backend = suspect();
    backend.compile = refuse;
    assert_outcome(&backend, AJ_FP64, AJ_CHECK_FAILED, "the compiler is broken");
    backend.probe = absent;
    assert_outcome(&backend, AJ_FP64, AJ_CHECK_SKIPPED, "no such card");
}

TEST(a_tape_without_draws_still_reaches_the_backend) {
    aj_backend backend = *aj_backend_named("batched", NULL);
    backend.compile = refuse;
    aj_check *check = check_with(&backend, "input x = 1\noutput y = exp(x)", AJ_FP64);
    assert_that(!aj_check_about(check)->passed && !aj_check_about(check)->hoisted);
    aj_check_free(check);
}

TEST(a_tape_that_amplifies_rounding_is_called_ill_conditioned) {
    static const char chaos[] = "input r = 3.9\nx = 0.5 + normal() / 20\n"
                                "for i in 0..40 {\nx = r * x * (1 - x)\n}\noutput y = x";
    aj_check *check = check_with(aj_backend_named("batched", NULL), chaos, AJ_FP64);
    const aj_backend_check *row = aj_check_backend(check, 1);
    assert_that(row->verdict == AJ_CHECK_PASSED && row->ill_conditioned > 0);
    aj_check_free(check);
}

TEST(names_stay_text_in_the_page) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_output(tape, "<b>&", aj_mul(aj_input(tape, "</svg>'", 2), aj_uniform(tape)));
    aj_compile_options compile = on_backend("batched");
    aj_check_options options = aj_check_defaults();
    options.compile = &compile;
    options.paths = 256;
    aj_error error;
    aj_check *check = aj_check_run(tape, &options, &error);
    assert_succeeds(check, error);
    char *page = aj_check_html(check, "<i>%s", &error);
    assert_succeeds(page, error);
    assert_mentions(page, "d &#60;b&#62;&#38; / d &#60;/svg&#62;&#39;");
    assert_that(!strstr(page, "<b>") && !strstr(page, "<i>") && !strstr(page, "</svg>'"));
    aj_string_free(page);
    aj_check_free(check);
    aj_tape_free(tape);
}

static bool stop_halfway(double fraction_done, void *last) {
    assert_that(fraction_done >= *(double *)last);
    *(double *)last = fraction_done;
    return fraction_done < 0.5;
}

TEST(a_check_can_be_cancelled) {
    aj_tape *tape = tape_of(CALL);
    double last = 0;
    aj_run_options run = aj_run_defaults();
    run.progress = stop_halfway;
    run.progress_data = &last;
    aj_compile_options compile = on_backend("batched");
    aj_check_options options = {sizeof options, &compile, &run, .paths = 100};
    aj_error error;
    assert_that(!aj_check_run(tape, &options, &error) && error.status == AJ_CANCELLED);
    aj_tape_free(tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_planted_error_is_caught),
        cmocka_unit_test(fp32_has_tolerances_of_its_own),
        cmocka_unit_test(jump_terms_must_agree_too),
        cmocka_unit_test(budgets_count_the_arcs),
        cmocka_unit_test(absent_is_skipped_and_broken_fails),
        cmocka_unit_test(a_tape_without_draws_still_reaches_the_backend),
        cmocka_unit_test(a_tape_that_amplifies_rounding_is_called_ill_conditioned),
        cmocka_unit_test(names_stay_text_in_the_page),
        cmocka_unit_test(a_check_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
