#include "tests/support/scripts.h"

#include "base/text.h"

aj_tape *try_script(const char *text, const aj_market *market, aj_error *error) {
    return aj_script_record_text("case.adj", text, strlen(text), NULL, market, error);
}

aj_tape *record_script(const char *text, const aj_market *market) {
    aj_error error;
    aj_tape *tape = try_script(text, market, &error);
    assert_succeeds(tape, error);
    return tape;
}

size_t nodes_of_script(const char *text) {
    aj_tape *tape = record_script(text, NULL);
    size_t nodes = aj_tape_nodes(tape);
    aj_tape_free(tape);
    return nodes;
}

void assert_script_refused(const char *text, const aj_market *market, const char *place,
                           const char *cause) {
    aj_error error;
    if (try_script(text, market, &error))
        fail_here("expected \"%s\", but this was accepted:\n%.200s", cause, text);
    assert_mentions(error.message, cause);
    assert_mentions(error.message, place);
    assert_int_equal(error.status, AJ_INVALID);
}

void assert_script_prints(const char *text, const char *printed) {
    aj_text script = {0};
    aj_text_printf(&script, "%s\noutput unread = 0\n", text);
    aj_tape *tape = record_script(script.data, NULL);
    assert_that(aj_tape_prints(tape));
    aj_error error;
    char *got = aj_print_path(tape, NULL, 0, &error);
    assert_succeeds(got, error);
    size_t length = strlen(printed);
    if (strncmp(got, printed, length) != 0 || strcmp(got + length, "\n") != 0)
        fail_here("%s\nprinted \"%s\", not \"%s\"", text, got, printed);
    aj_string_free(got);
    aj_tape_free(tape);
    aj_text_free(&script);
}

aj_result *run_once(aj_tape *tape, aj_error *error) {
    aj_compile_options compiling = aj_compile_defaults();
    compiling.backend = "scalar";
    aj_run_options running = aj_run_defaults();
    running.paths = 1;
    aj_kernel *kernel = aj_compile(tape, &compiling, error);
    aj_result *result = kernel ? aj_run(kernel, &running, error) : NULL;
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return result;
}

double figure_of(aj_tape *tape, const char *input) {
    aj_error error;
    aj_result *result = run_once(tape, &error);
    assert_succeeds(result, error);
    aj_estimate figure = input ? aj_result_greek(result, "y", input) : aj_result_value(result, "y");
    aj_result_free(result);
    return figure.value;
}
