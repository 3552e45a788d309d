#include "frontends/studio/graph.h"

#include "base/file.h"
#include "frontends/cli/commands.h"

#include <unistd.h>

static aj_tape *record_call(const aj_script *script, aj_error *error) {
    static const char name[] = "call";
    aj_text text = {0};
    aj_tape *tape = NULL;
    if (aj_file_read_open(STDIN_FILENO, name, AJ_MAX_SCRIPT_BYTES, &text, error))
        tape =
            aj_script_record_text(name, text.data, text.length, aj_script_ops(script), NULL, error);
    aj_text_free(&text);
    return tape;
}

/* One path on the oracle, as in the op checks. */
static aj_kernel *compile_call(const aj_tape *tape, const aj_ladder *ladder, aj_error *error) {
    aj_compile_options options = aj_compile_defaults();
    options.backend = "scalar";
    options.jumps = AJ_JUMPS_OFF;
    options.greeks = &ladder->input;
    options.greek_count = 1;
    return aj_compile(tape, &options, error);
}

static void print_point(cli_json *json, const aj_kernel *kernel, aj_binding at) {
    aj_run_options options = aj_run_defaults();
    options.paths = 1;
    options.inputs = &at;
    options.input_count = 1;
    aj_result *result = aj_run(kernel, &options, NULL);
    size_t input = aj_tape_find_input(aj_kernel_about(kernel)->tape, at.name);
    cli_json_object(json, NULL, CLI_ONE_LINE);
    cli_json_number(json, "x", at.value);
    cli_json_number(json, "value", aj_result_value_at(result, 0).value);
    cli_json_number(json, "slope", aj_result_greek_at(result, 0, input).value);
    cli_json_close(json);
    aj_result_free(result);
}

static double rung(const aj_ladder *ladder, size_t index) {
    double share = (double)index / (double)(ladder->count - 1);
    return ladder->from * (1 - share) + ladder->to * share;
}

static void print_graph(const aj_kernel *kernel, const char *expansion, const aj_ladder *ladder) {
    cli_json json = {0};
    cli_json_object(&json, NULL, CLI_LINES);
    cli_json_string(&json, "expansion", expansion);
    cli_json_array(&json, "points", CLI_LINES);
    for (size_t i = 0; i < ladder->count; i++)
        print_point(&json, kernel, (aj_binding){ladder->input, rung(ladder, i)});
    cli_json_close(&json);
    cli_json_close(&json);
}

static bool graph(const char *file, const aj_ladder *ladder, aj_error *error) {
    aj_script *script = aj_script_load(file, NULL, NULL, error);
    aj_tape *tape = script ? record_call(script, error) : NULL;
    char *expansion = tape ? aj_emit(tape, NULL, "tape", error) : NULL;
    aj_kernel *kernel = expansion ? compile_call(tape, ladder, error) : NULL;
    bool ok = kernel;
    if (ok)
        print_graph(kernel, expansion, ladder);
    aj_kernel_free(kernel);
    aj_string_free(expansion);
    aj_tape_free(tape);
    aj_script_free(script);
    return ok;
}

int studio_graph(const cli_options *options) {
    aj_error error = {AJ_INVALID, "'graph' needs one --ladder, of two rungs or more"};
    const aj_ladder *ladder =
        options->ladders.count == 1 ? &options->ladders.items[0].axis.ladder : NULL;
    bool ok = ladder && ladder->count > 1 && graph(options->file, ladder, &error);
    return ok ? CLI_FINE : cli_fail(&error);
}
