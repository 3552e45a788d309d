/* What goes with every set of figures: the warnings, and the record of the run. */
#include "frontends/cli/commands.h"

#include <inttypes.h>
#include <stdio.h>

void cli_print_warnings(const aj_kernel *kernel) {
    const aj_warning *warning;
    for (size_t i = 0; (warning = aj_kernel_warning(kernel, i)); i++)
        cli_say("warning: %s", warning->message);
}

static void json_names(cli_json *json, const char *key, const aj_tape *tape,
                       const char *(*name_of)(const aj_tape *, size_t), const size_t *numbers,
                       size_t count) {
    cli_json_array(json, key, CLI_ONE_LINE);
    for (size_t i = 0; i < count; i++)
        cli_json_string(json, NULL, name_of(tape, numbers[i]));
    cli_json_close(json);
}

void cli_json_warnings(cli_json *json, const aj_kernel *kernel) {
    const aj_tape *tape = aj_kernel_about(kernel)->tape;
    const aj_warning *warning;
    cli_json_array(json, "warnings", CLI_LINES);
    for (size_t i = 0; (warning = aj_kernel_warning(kernel, i)); i++) {
        cli_json_object(json, NULL, CLI_LINES);
        cli_json_string(json, "kind", warning->kind);
        json_names(json, "inputs", tape, aj_tape_input_name, warning->inputs, warning->input_count);
        json_names(json, "outputs", tape, aj_tape_output_name, warning->outputs,
                   warning->output_count);
        cli_json_string(json, "file", warning->file);
        cli_json_number(json, "line", warning->line);
        cli_json_string(json, "message", warning->message);
        cli_json_close(json);
    }
    cli_json_close(json);
}

static const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

void cli_print_run(const aj_run_info *run, const aj_risk_info *whole) {
    const aj_kernel_info *kernel = aj_kernel_about(run->kernel);
    printf("\n%" PRIu64 " path%s, %s, seed %" PRIu64 "; compiled in %.2g s, ran in %.3g s\n",
           run->paths, plural(run->paths), cli_samplers[run->sampler], run->seed,
           whole ? whole->compile_seconds : kernel->compile_seconds,
           whole ? whole->run_seconds : run->run_seconds);
    printf("%s in %s on %s, %d thread%s\n", kernel->backend, cli_precisions[kernel->precision],
           kernel->device, run->threads, plural((uint64_t)run->threads));
}

static void json_consts(cli_json *json, const aj_tape *tape) {
    cli_json_object(json, "consts", CLI_LINES);
    for (size_t i = 0; i < aj_tape_consts(tape); i++) {
        const aj_const *setting = aj_tape_const(tape, i);
        if (!setting->is_array && setting->count == 1) {
            cli_json_number(json, setting->name, setting->values[0]);
            continue;
        }
        cli_json_array(json, setting->name, CLI_ONE_LINE);
        for (size_t k = 0; k < setting->count; k++)
            cli_json_number(json, NULL, setting->values[k]);
        cli_json_close(json);
    }
    cli_json_close(json);
}

void cli_json_run(cli_json *json, const aj_run_info *run, const aj_risk_info *whole) {
    const aj_kernel_info *kernel = aj_kernel_about(run->kernel);
    char hash[AJ_HASH_SIZE], seed[24]; /* a string, since a double cannot hold every seed */
    aj_tape_hash(kernel->tape, hash);
    aj_format(seed, sizeof seed, "%" PRIu64, run->seed);

    cli_json_object(json, "run", CLI_LINES);
    cli_json_string(json, "version", aj_version());
    cli_json_string(json, "tape", hash);
    cli_json_count(json, "nodes", aj_tape_nodes(kernel->tape));
    cli_json_string(json, "backend", kernel->backend);
    cli_json_string(json, "device", kernel->device);
    cli_json_string(json, "compiler", kernel->compiler);
    cli_json_string(json, "precision", cli_precisions[kernel->precision]);
    cli_json_string(json, "sampler", cli_samplers[run->sampler]);
    if (run->sampler == AJ_SOBOL)
        cli_json_number(json, "factors", run->factors);
    cli_json_count(json, "paths", run->paths);
    cli_json_string(json, "seed", seed);
    cli_json_number(json, "threads", run->threads);
    cli_json_object(json, "inputs", CLI_LINES);
    for (size_t i = 0; i < aj_tape_inputs(kernel->tape); i++)
        cli_json_number(json, aj_tape_input_name(kernel->tape, i), run->inputs[i]);
    cli_json_close(json);
    json_consts(json, kernel->tape);
    cli_json_number(json, "compile_seconds",
                    whole ? whole->compile_seconds : kernel->compile_seconds);
    cli_json_number(json, "run_seconds", whole ? whole->run_seconds : run->run_seconds);
    cli_json_close(json);
}
