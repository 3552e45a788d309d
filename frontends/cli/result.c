/* Printing prices and Greeks. */
#include "frontends/cli/commands.h"

#include <math.h>
#include <stdio.h>

enum { MOST_NAMED = 10 }; /* of the Greeks that are not finite */

static const aj_kernel_info *kernel_of(const aj_result *result) {
    return aj_kernel_about(aj_result_about(result)->kernel);
}

static void json_outputs(cli_json *json, const aj_result *result) {
    const aj_kernel_info *kernel = kernel_of(result);
    cli_json_object(json, "outputs", CLI_LINES);
    for (size_t output = 0; output < aj_tape_outputs(kernel->tape); output++) {
        cli_json_object(json, aj_tape_output_name(kernel->tape, output), CLI_LINES);
        cli_json_figure(json, aj_result_value_at(result, output));
        cli_json_object(json, "greeks", CLI_LINES);
        for (size_t g = 0; g < kernel->greek_count; g++)
            cli_json_estimate(json, aj_tape_input_name(kernel->tape, kernel->greeks[g]),
                              aj_result_greek_at(result, output, kernel->greeks[g]));
        cli_json_close(json);
        cli_json_close(json);
    }
    cli_json_close(json);
}

static void print_json(const aj_result *result) {
    cli_json json = {0};
    cli_json_object(&json, NULL, CLI_LINES);
    json_outputs(&json, result);
    cli_json_warnings(&json, aj_result_about(result)->kernel);
    cli_json_run(&json, aj_result_about(result));
    cli_json_close(&json);
}

static void add_row(cli_table *table, const char *output, const char *input, aj_estimate figure) {
    if (table->is_csv) {
        cli_table_text(table, "%s", output);
        cli_table_text(table, "%s", input ? input : "");
    } else {
        cli_table_text(table, input ? "  d/d %s" : "%s", input ? input : output);
    }
    cli_table_estimate(table, figure);
    cli_table_end_row(table);
}

static bool print_rows(const aj_result *result, bool is_csv, aj_error *error) {
    const aj_kernel_info *kernel = kernel_of(result);
    size_t outputs = aj_tape_outputs(kernel->tape), zeros = 0;
    cli_table table = {.is_csv = is_csv};
    cli_table_titles(&table, is_csv ? "output,greek,value,error" : "output,value,error");
    cli_table_end_row(&table);
    for (size_t output = 0; output < outputs; output++) {
        const char *name = aj_tape_output_name(kernel->tape, output);
        add_row(&table, name, NULL, aj_result_value_at(result, output));
        for (size_t g = 0; g < kernel->greek_count; g++) {
            aj_estimate greek = aj_result_greek_at(result, output, kernel->greeks[g]);
            /* In a book, most trades do not depend on most inputs. */
            if (!is_csv && outputs > 1 && greek.value == 0 && greek.error == 0)
                zeros++;
            else
                add_row(&table, name, aj_tape_input_name(kernel->tape, kernel->greeks[g]), greek);
        }
    }
    if (!cli_table_finish(&table, error))
        return false;
    if (zeros)
        printf("\nGreeks that are exactly 0 are left out (%zu).\n", zeros);
    if (!is_csv)
        cli_print_run(aj_result_about(result));
    return true;
}

static size_t name_broken_greeks(const aj_result *result) {
    const aj_kernel_info *kernel = kernel_of(result);
    size_t broken = 0;
    for (size_t output = 0; output < aj_tape_outputs(kernel->tape); output++)
        for (size_t g = 0; g < kernel->greek_count; g++)
            if (!isfinite(aj_result_greek_at(result, output, kernel->greeks[g]).value) &&
                broken++ < MOST_NAMED)
                cli_say("the Greek of '%s' by '%s' is not finite",
                        aj_tape_output_name(kernel->tape, output),
                        aj_tape_input_name(kernel->tape, kernel->greeks[g]));
    if (broken > MOST_NAMED)
        cli_say("nor are %zu more", broken - MOST_NAMED);
    return broken;
}

int cli_print_result(const cli_options *options, const aj_result *result) {
    aj_error error;
    cli_progress_erase();
    if (options->format == CLI_JSON)
        print_json(result);
    else if (!print_rows(result, options->format == CLI_CSV, &error))
        return cli_fail(&error);
    return name_broken_greeks(result) ? CLI_WRONG_FIGURE : CLI_FINE;
}
