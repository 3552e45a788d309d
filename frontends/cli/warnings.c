/* The warnings that go with a set of figures. */
#include "frontends/cli/commands.h"

static const aj_warning *run_warning(const aj_result *base, const aj_risk *risk, size_t index) {
    return risk ? aj_risk_warning(risk, index) : aj_result_warning(base, index);
}

void cli_print_kernel_warnings(const aj_kernel *kernel) {
    const aj_warning *warning;
    for (size_t i = 0; (warning = aj_kernel_warning(kernel, i)); i++)
        cli_say("warning: %s", warning->message);
}

void cli_print_run_warnings(const aj_result *base, const aj_risk *risk) {
    const aj_warning *warning;
    for (size_t i = 0; (warning = run_warning(base, risk, i)); i++)
        cli_say("warning: %s", warning->message);
}

static void json_names(cli_json *json, const char *key, const void *source,
                       const char *(*name_of)(const void *, size_t), const size_t *numbers,
                       size_t count) {
    cli_json_array(json, key, CLI_ONE_LINE);
    for (size_t i = 0; i < count; i++)
        cli_json_string(json, NULL, name_of(source, numbers[i]));
    cli_json_close(json);
}

void cli_json_warning(cli_json *json, cli_namer namer, const aj_warning *warning) {
    cli_json_object(json, NULL, CLI_LINES);
    cli_json_string(json, "kind", warning->kind);
    json_names(json, "inputs", namer.source, namer.input, warning->inputs, warning->input_count);
    json_names(json, "outputs", namer.source, namer.output, warning->outputs,
               warning->output_count);
    cli_json_string(json, "file", warning->file);
    cli_json_number(json, "line", warning->line);
    cli_json_string(json, "message", warning->message);
    cli_json_close(json);
}

static const char *input_name(const void *tape, size_t input) {
    return aj_tape_input_name(tape, input);
}

static const char *output_name(const void *tape, size_t output) {
    return aj_tape_output_name(tape, output);
}

static void json_warning(cli_json *json, const aj_result *result, const aj_warning *warning) {
    const aj_tape *tape = aj_kernel_about(aj_result_about(result)->kernel)->tape;
    cli_json_warning(json, (cli_namer){tape, input_name, output_name}, warning);
}

void cli_json_warnings(cli_json *json, const aj_result *base, const aj_risk *risk) {
    const aj_warning *warning;
    cli_json_array(json, "warnings", CLI_LINES);
    for (size_t i = 0; (warning = aj_kernel_warning(aj_result_about(base)->kernel, i)); i++)
        json_warning(json, base, warning);
    for (size_t i = 0; (warning = run_warning(base, risk, i)); i++)
        json_warning(json, base, warning);
    cli_json_close(json);
}

void cli_json_scenario_warnings(cli_json *json, const aj_result *scenario) {
    const aj_warning *warning;
    cli_json_array(json, "warnings", CLI_LINES);
    for (size_t i = 0; (warning = aj_result_warning(scenario, i)); i++)
        json_warning(json, scenario, warning);
    cli_json_close(json);
}
