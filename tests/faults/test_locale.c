/* A host program whose locale writes 1,5 for 1.5 gets the same results and the same text. */
#include "tests/support/scripts.h"

#include "base/text.h"

#include <locale.h>
#include <stdio.h>

static const char SCRIPT[] = "input spot = 1.5\n"
                             "input vol = 0.25\n"
                             "output y = spot * exp(vol * normal() - 0.125)\n";
static const char CSV[] = "spot,2.5\n", JSON[] = "{\"vol\": 0.375}";

static void add(aj_text *all, char *text, const aj_error *error) {
    assert_succeeds(text, *error);
    aj_text_add(all, text);
    aj_string_free(text);
}

static aj_tape *record_with_market(void) {
    aj_error error;
    aj_market *market = aj_market_new();
    assert_succeeds(aj_market_read_text(market, "m.csv", CSV, sizeof CSV - 1, &error), error);
    assert_succeeds(aj_market_read_text(market, "m.json", JSON, sizeof JSON - 1, &error), error);
    assert_succeeds(aj_market_set(market, "spot=2.75", &error), error);
    aj_tape *tape = record_script(SCRIPT, market);
    aj_market_free(market);
    assert_exactly(aj_tape_input_value(tape, 0), 2.75);
    assert_exactly(aj_tape_input_value(tape, 1), 0.375);
    return tape;
}

static void add_ladder(aj_text *all, const aj_tape *tape) {
    aj_error error;
    aj_risk_options options = aj_risk_defaults();
    options.ladder = &(aj_ladder){"spot", 1.5, 2.5, 3};
    aj_kernel *kernel = aj_compile(tape, NULL, &error);
    aj_risk *risk = kernel ? aj_risk_run(kernel, &options, &error) : NULL;
    char *page = risk ? aj_risk_html(risk, "ladder", &error) : NULL;
    assert_succeeds(page, error);
    char *after_plots = strstr(page, "</svg>"); /* the record of the run has its timings */
    assert_that(after_plots);
    *after_plots = '\0';
    add(all, page, &error);
    aj_risk_free(risk);
    aj_kernel_free(kernel);
}

/* Numbers in and numbers out: every backend's code, a page, and a message. */
static aj_text everything_written(void) {
    aj_text all = {0};
    aj_error error;
    aj_tape *tape = record_with_market();
    aj_compile_options options = aj_compile_defaults();
    for (size_t b = 0; (options.backend = aj_backend_name(b)); b++)
        add(&all, aj_emit(tape, &options, NULL, &error), &error);
    add_ladder(&all, tape);
    aj_tape_free(tape);
    assert_null(run_once(record_script("input x = -0.5\noutput y = log(x)\n", NULL), &error));
    assert_mentions(error.message, "log(-0.5)");
    return all;
}

static bool has_decimal_comma(void) {
    char number[8];
    return snprintf(number, sizeof number, "%.1f", 1.5) > 0 && strcmp(number, "1,5") == 0;
}

TEST(a_decimal_comma_changes_nothing) {
    aj_text plain = everything_written();
    assert_that(setlocale(LC_ALL, "de_DE") && has_decimal_comma());
    aj_text german = everything_written();
    assert_that(has_decimal_comma()); /* the host keeps its locale */
    assert_string_equal(german.data, plain.data);
    aj_text_free(&plain);
    aj_text_free(&german);
}

int main(void) {
    if (!setlocale(LC_ALL, "de_DE") || !setlocale(LC_ALL, "C")) {
        puts("skipped: the build could not make the de_DE locale; install the locales package");
        return 77;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_decimal_comma_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
