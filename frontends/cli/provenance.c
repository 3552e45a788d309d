/* The record of the run, which goes with every set of figures. */
#include "frontends/cli/commands.h"

#include <inttypes.h>
#include <stdio.h>

static const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

void cli_print_run(const aj_run_info *run, const cli_times *whole) {
    const aj_kernel_info *kernel = aj_kernel_about(run->kernel);
    printf("\n%" PRIu64 " path%s", run->paths, plural(run->paths));
    if (run->arcs)
        printf(", %" PRIu64 " arc%s for jumps", run->arcs, plural(run->arcs));
    if (kernel->jumps == AJ_JUMPS_OFF)
        printf(", jumps off");
    if (run->has_own_draws)
        printf(", your own draws");
    else
        printf(", %s, seed %" PRIu64, cli_samplers[run->sampler], run->seed);
    if (run->factors > 1 && run->sampler == AJ_SOBOL)
        printf(", %d factors", run->factors);
    printf("; compiled in %.2g s, ran in %.3g s\n",
           whole ? whole->compile_seconds : kernel->compile_seconds,
           whole ? whole->run_seconds : run->run_seconds);
    printf("%s in %s on %s, %d thread%s\n", kernel->backend, cli_precisions[kernel->precision],
           kernel->device, run->threads, plural((uint64_t)run->threads));
    if (*kernel->passed_over)
        printf("%s\n", kernel->passed_over);
}

static void json_datum(cli_json *json, const char *key, aj_datum datum) {
    aj_date_text room;
    if (datum.kind == AJ_NUMBER_DATUM)
        cli_json_number(json, key, datum.number);
    else
        cli_json_string(json, key,
                        datum.kind == AJ_MISSING_DATUM ? NULL : aj_datum_format(datum, &room));
}

static void json_consts(cli_json *json, const aj_tape *tape) {
    cli_json_object(json, "consts", CLI_LINES);
    for (size_t i = 0; i < aj_tape_consts(tape); i++) {
        const aj_const *setting = aj_tape_const(tape, i);
        if (!setting->is_array && setting->count == 1) {
            json_datum(json, setting->name, aj_tape_const_datum(tape, i, 0));
            continue;
        }
        cli_json_array(json, setting->name, CLI_ONE_LINE);
        for (size_t k = 0; k < setting->count; k++)
            json_datum(json, NULL, aj_tape_const_datum(tape, i, k));
        cli_json_close(json);
    }
    cli_json_close(json);
}

static void json_axis(cli_json *json, const aj_axis *axis) {
    if (!axis->labels) {
        cli_json_count(json, NULL, axis->length);
        return;
    }
    cli_json_array(json, NULL, CLI_ONE_LINE);
    for (size_t n = 0; n < axis->length; n++)
        cli_json_string(json, NULL, axis->labels[n].text);
    cli_json_close(json);
}

/* For each const that has labels, each axis as its labels or else its length. */
static void json_const_labels(cli_json *json, const aj_tape *tape) {
    aj_arrays *arrays = aj_tape_arrays(tape, AJ_CONST_ARRAYS, NULL);
    if (!arrays)
        cli_json_give_up();
    const aj_array_info *array;
    bool is_open = false;
    for (size_t i = 0; (array = aj_arrays_at(arrays, i)); i++) {
        if (!array->has_labels)
            continue;
        if (!is_open)
            cli_json_object(json, "labels", CLI_LINES);
        is_open = true;
        cli_json_array(json, array->name, CLI_ONE_LINE);
        for (size_t a = 0; a < array->axis_count; a++)
            json_axis(json, &array->axes[a]);
        cli_json_close(json);
    }
    if (is_open)
        cli_json_close(json);
    aj_arrays_free(arrays);
}

void cli_json_input(cli_json *json, const aj_tape *tape, size_t input, double value) {
    const char *name = aj_tape_input_name(tape, input);
    if (aj_tape_input_is_date(tape, input))
        cli_json_string(json, name, aj_input_format(tape, input, value).text);
    else
        cli_json_number(json, name, value);
}

void cli_json_run(cli_json *json, const char *key, const aj_run_info *run, const cli_times *whole) {
    const aj_kernel_info *kernel = aj_kernel_about(run->kernel);
    char hash[AJ_HASH_SIZE], seed[24]; /* a string, since a double cannot hold every seed */
    aj_tape_hash(kernel->tape, hash);
    aj_format(seed, sizeof seed, "%" PRIu64, run->seed);

    cli_json_object(json, key, CLI_LINES);
    cli_json_string(json, "version", aj_version());
    cli_json_string(json, "tape", hash);
    cli_json_count(json, "nodes", aj_tape_nodes(kernel->tape));
    cli_json_string(json, "backend", kernel->backend);
    cli_json_string(json, "device", kernel->device);
    cli_json_string(json, "compiler", kernel->compiler);
    if (*kernel->passed_over)
        cli_json_string(json, "passed_over", kernel->passed_over);
    cli_json_string(json, "precision", cli_precisions[kernel->precision]);
    cli_json_string(json, "sampler", run->has_own_draws ? "draws" : cli_samplers[run->sampler]);
    if (run->sampler == AJ_SOBOL)
        cli_json_number(json, "factors", run->factors);
    cli_json_count(json, "paths", run->paths);
    if (run->training_paths)
        cli_json_count(json, "training_paths", run->training_paths);
    if (run->target_error > 0)
        cli_json_number(json, "target_error", run->target_error);
    cli_json_string(json, "jumps", cli_jump_modes[kernel->jumps]);
    if (run->arcs)
        cli_json_count(json, "arcs", run->arcs);
    cli_json_string(json, "seed", seed);
    cli_json_number(json, "threads", run->threads);
    cli_json_object(json, "inputs", CLI_LINES);
    for (size_t i = 0; i < aj_tape_inputs(kernel->tape); i++)
        cli_json_input(json, kernel->tape, i, run->inputs[i]);
    cli_json_close(json);
    json_consts(json, kernel->tape);
    json_const_labels(json, kernel->tape);
    cli_json_number(json, "compile_seconds",
                    whole ? whole->compile_seconds : kernel->compile_seconds);
    cli_json_number(json, "run_seconds", whole ? whole->run_seconds : run->run_seconds);
    cli_json_close(json);
}
