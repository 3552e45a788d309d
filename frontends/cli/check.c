/* adjoin check */
#include "frontends/cli/commands.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { MOST_NAMED = 50 }; /* of the Greeks that fail */

static const aj_run_info *run_of(const aj_check *check) {
    return aj_result_about(aj_check_about(check)->result);
}

static const aj_tape *tape_of(const aj_check *check) {
    return aj_kernel_about(run_of(check)->kernel)->tape;
}

/* ---- JSON ---- */

static void json_backend(cli_json *json, const aj_backend_check *backend) {
    cli_json_object(json, NULL, CLI_LINES);
    cli_json_string(json, "name", backend->name);
    cli_json_string(json, "verdict", aj_check_verdict_name(backend->verdict));
    cli_json_string(json, "reason", backend->reason);
    if (backend->paths) {
        cli_json_string(json, "device", backend->device);
        cli_json_string(json, "compiler", backend->compiler);
        cli_json_string(json, "precision", cli_precisions[backend->precision]);
        cli_json_count(json, "paths", backend->paths);
        cli_json_number(json, "compile_seconds", backend->compile_seconds);
        cli_json_number(json, "run_seconds", backend->run_seconds);
    }
    if (*backend->worst) {
        cli_json_string(json, "worst", backend->worst);
        cli_json_number(json, "difference", backend->difference);
        cli_json_number(json, "tolerance", backend->tolerance);
        cli_json_count(json, "ill_conditioned", backend->ill_conditioned);
    }
    cli_json_close(json);
}

static void json_greek(cli_json *json, const aj_check *check, size_t index) {
    const aj_greek_check *greek = aj_check_greek(check, index);
    const aj_bump *bump;
    cli_json_object(json, NULL, CLI_LINES);
    cli_json_string(json, "output", aj_tape_output_name(tape_of(check), greek->output));
    cli_json_string(json, "input", aj_tape_input_name(tape_of(check), greek->input));
    cli_json_string(json, "verdict", aj_check_verdict_name(greek->verdict));
    cli_json_string(json, "reason", greek->reason);
    cli_json_figure(json, greek->greek);
    cli_json_number(json, "paths_to_settle", greek->paths_to_settle ? greek->paths_to_settle : NAN);
    cli_json_string(json, "side", greek->side > 0 ? "up" : greek->side < 0 ? "down" : "central");
    cli_json_array(json, "bumps", CLI_LINES);
    for (size_t k = 0; (bump = aj_check_bump(check, index, k)); k++) {
        cli_json_object(json, NULL, CLI_ONE_LINE);
        cli_json_number(json, "size", bump->size);
        cli_json_number(json, "slope", bump->slope);
        cli_json_estimate(json, "difference", bump->difference);
        cli_json_number(json, "allowance", bump->allowance);
        cli_json_close(json);
    }
    cli_json_close(json);
    cli_json_close(json);
}

static void print_json(const aj_check *check) {
    const aj_check_info *info = aj_check_about(check);
    cli_json json = {0};
    cli_json_object(&json, NULL, CLI_LINES);
    cli_json_bool(&json, "passed", info->passed);
    cli_json_string(&json, "precision", cli_precisions[info->precision]);
    cli_json_string(&json, "mode", cli_modes[info->mode]);
    cli_json_bool(&json, "hoisted", info->hoisted);
    cli_json_string(&json, "jumps", cli_jump_modes[info->jumps]);
    cli_json_array(&json, "backends", CLI_LINES);
    for (size_t i = 0; i < info->backend_count; i++)
        json_backend(&json, aj_check_backend(check, i));
    cli_json_close(&json);
    cli_json_number(&json, "threshold", info->threshold);
    cli_json_count(&json, "zero_greeks", info->zero_greeks);
    cli_json_array(&json, "greeks", CLI_LINES);
    for (size_t i = 0; i < info->greek_count; i++)
        json_greek(&json, check, i);
    cli_json_close(&json);
    cli_json_object(&json, "cost", CLI_LINES);
    cli_json_count(&json, "paths", info->timed_paths);
    cli_json_count(&json, "arcs", info->timed_arcs);
    cli_json_number(&json, "adjoint_seconds", info->adjoint_seconds);
    cli_json_number(&json, "bump_seconds", info->bump_seconds);
    cli_json_count(&json, "timed_inputs", info->timed_inputs);
    cli_json_close(&json);
    cli_json_warnings(&json, info->result, NULL);
    cli_json_run(&json, run_of(check), NULL);
    cli_json_close(&json);
}

/* ---- Tables ---- */

/* NaN stands for a figure that does not apply. */
static void add_optional(cli_table *table, double number, int digits) {
    if (isnan(number))
        cli_table_blanks(table, 1);
    else
        cli_table_number(table, number, digits);
}

static void add_backend(cli_table *table, const aj_backend_check *backend) {
    cli_table_text(table, "%s%s", backend->name, backend->precision == AJ_FP32 ? " (fp32)" : "");
    cli_table_text(table, "%s", aj_check_verdict_name(backend->verdict));
    add_optional(table, backend->paths ? (double)backend->paths : NAN, 15);
    cli_table_text(table, "%s", backend->worst);
    add_optional(table, backend->difference, 2);
    add_optional(table, backend->tolerance, 2);
}

static void add_greek(cli_table *table, const aj_check *check, size_t index) {
    const aj_greek_check *greek = aj_check_greek(check, index);
    const aj_bump *bump = aj_check_bump(check, index, greek->telling_bump);
    cli_table_text(table, "d %s / d %s", aj_tape_output_name(tape_of(check), greek->output),
                   aj_tape_input_name(tape_of(check), greek->input));
    cli_table_text(table, "%s", aj_check_verdict_name(greek->verdict));
    cli_table_blanks(table, table->is_csv ? 4 : 0);
    cli_table_estimate(table, greek->greek);
    if (bump) {
        cli_table_number(table, bump->size, 2);
        cli_table_estimate(table, bump->difference);
    } else {
        cli_table_blanks(table, 3);
    }
    add_optional(table, greek->paths_to_settle ? greek->paths_to_settle : NAN, 6);
    cli_table_text(table, "%s%s", greek->side ? "(one-sided) " : "", greek->reason);
    cli_table_end_row(table);
}

/* CSV puts both kinds of row in one table, each leaving the other's columns empty. */
static bool print_rows(const aj_check *check, bool is_csv, aj_error *error) {
    const aj_check_info *info = aj_check_about(check);
    cli_table table = {.is_csv = is_csv};
    cli_table_titles(&table, is_csv
                                 ? "subject,verdict,paths,worst,worst_difference,tolerance,greek,"
                                   "error,bump,difference,difference_error,paths_to_settle,notes"
                                 : "backend,verdict,paths,worst figure,difference,tolerance");
    cli_table_end_row(&table);
    for (size_t i = 0; i < info->backend_count; i++) {
        add_backend(&table, aj_check_backend(check, i));
        cli_table_blanks(&table, is_csv ? 6 : 0);
        cli_table_text(&table, "%s", aj_check_backend(check, i)->reason);
        cli_table_end_row(&table);
    }
    if (!is_csv && info->greek_count) {
        if (!cli_table_finish(&table, error))
            return false;
        putchar('\n');
        table = (cli_table){0};
        cli_table_titles(&table, "Greek,verdict,value,error,bump,difference,error,paths to settle");
        cli_table_end_row(&table);
    }
    for (size_t i = 0; i < info->greek_count; i++)
        add_greek(&table, check, i);
    return cli_table_finish(&table, error);
}

static void print_conclusion(const aj_check *check) {
    const aj_check_info *info = aj_check_about(check);
    char hash[AJ_HASH_SIZE];
    aj_tape_hash(tape_of(check), hash);
    if (info->zero_greeks)
        printf("\nGreeks that are 0 both ways are left out (%zu).\n", info->zero_greeks);
    if (info->precision == AJ_FP32)
        printf("\nBackends that ran in fp32 are held to fp32 tolerances; the bumps ran in fp64.\n");
    if (info->jumps == AJ_JUMPS_OFF)
        printf("\nJumps are off, so the Greeks are pathwise only.\n");
    printf("\nAll Greeks on %" PRIu64 " paths: %.3g s by adjoint, %.3g s by bumping (%.1fx)\n",
           info->timed_paths, info->adjoint_seconds, info->bump_seconds,
           info->bump_seconds / info->adjoint_seconds);
    if (info->timed_arcs)
        printf("The first time includes %" PRIu64
               " arcs for jump terms. At equal paths, a wide bump "
               "may be the more precise.\n",
               info->timed_arcs);
    cli_print_run(run_of(check), NULL);
    printf("adjoin %s, tape %s%s\n\n%s", aj_version(), hash, info->hoisted ? "" : ", not hoisted",
           info->passed ? "PASSED" : "FAILED");
    if (info->open_greeks)
        printf("; Greeks left open, where a fault of 1%% might have gone unseen: %zu",
               info->open_greeks);
    putchar('\n');
}

/* ---- The command ---- */

static void name_failures(const aj_check *check) {
    const aj_backend_check *backend;
    for (size_t i = 0; (backend = aj_check_backend(check, i)); i++)
        if (backend->verdict == AJ_CHECK_FAILED)
            cli_say("failed: backend %s: %s", backend->name, backend->reason);
    const aj_greek_check *greek;
    size_t failed = 0;
    for (size_t i = 0; (greek = aj_check_greek(check, i)); i++) {
        if (greek->verdict != AJ_CHECK_FAILED || failed++ >= MOST_NAMED)
            continue;
        const aj_bump *bump = aj_check_bump(check, i, greek->telling_bump);
        cli_say("failed: the Greek of '%s' by '%s' is %.6g, but bumping gives %.6g; %s",
                aj_tape_output_name(tape_of(check), greek->output),
                aj_tape_input_name(tape_of(check), greek->input), greek->greek.value,
                bump ? bump->slope : NAN, greek->reason);
    }
    if (failed > MOST_NAMED)
        cli_say("and %zu more Greeks failed", failed - MOST_NAMED);
}

static bool present(const cli_options *options, const aj_check *check, aj_error *error) {
    cli_progress_erase();
    cli_print_kernel_warnings(run_of(check)->kernel);
    cli_print_run_warnings(aj_check_about(check)->result, NULL);
    if (options->format == CLI_JSON)
        print_json(check);
    else if (!print_rows(check, options->format == CLI_CSV, error))
        return false;
    if (options->format == CLI_TABLE)
        print_conclusion(check);
    name_failures(check);
    return !options->report ||
           cli_save_report(options, aj_check_html(check, options->file, error), error);
}

int cli_check(const cli_options *options) {
    aj_error error;
    aj_check_options request = aj_check_defaults();
    request.compile = &options->compile;
    request.run = &options->run;
    request.paths = options->has_paths ? options->run.paths : 0;
    aj_tape *tape =
        cli_may_write(options, options->report, &error) ? cli_load(options, &error) : NULL;
    aj_check *check = tape ? aj_check_run(tape, &request, &error) : NULL;
    aj_tape_free(tape);
    int status = CLI_FINE;
    if (!check || !present(options, check, &error))
        status = cli_fail(&error);
    else if (!aj_check_about(check)->passed)
        status = CLI_WRONG_FIGURE;
    aj_check_free(check);
    return status;
}
