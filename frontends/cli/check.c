/* adjoin check */
#include "frontends/cli/check.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { MOST_NAMED = 50 }; /* of the Greeks that fail, and of the gammas */

/* ---- Tables ---- */

/* NaN stands for a figure that does not apply. */
static void add_optional(cli_table *table, double number, int digits) {
    if (isnan(number))
        cli_table_blanks(table, 1);
    else
        cli_table_number(table, number, digits);
}

static void add_figure(cli_table *table, aj_estimate figure, bool is_roundoff) {
    cli_table_estimate(table, is_roundoff && !table->is_csv ? (aj_estimate){0, 0} : figure);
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
    cli_table_text(table, "d %s / d %s", aj_tape_output_name(cli_check_tape(check), greek->output),
                   aj_tape_input_name(cli_check_tape(check), greek->input));
    cli_table_text(table, "%s", aj_check_verdict_name(greek->verdict));
    cli_table_blanks(table, table->is_csv ? 4 : 0);
    add_figure(table, greek->greek, greek->is_roundoff);
    if (bump) {
        cli_table_number(table, bump->size, 2);
        cli_table_estimate(table, bump->difference);
    } else {
        cli_table_blanks(table, 3);
    }
    add_optional(table, greek->paths_to_settle ? greek->paths_to_settle : NAN, 6);
    const char *side = greek->side ? "(one-sided) " : "",
               *mirror = cli_check_input(check, greek->mirror);
    if (mirror)
        cli_table_text(table, "%s(with %s)%s%s", side, mirror, *greek->reason ? " " : "",
                       greek->reason);
    else
        cli_table_text(table, "%s%s", side, greek->reason);
    cli_table_end_row(table);
}

static void add_gamma(cli_table *table, const aj_check *check, const aj_gamma_check *gamma) {
    cli_table_text(table, "d2 %s / d %s d %s",
                   aj_tape_output_name(cli_check_tape(check), gamma->output),
                   cli_check_input(check, gamma->by), cli_check_input(check, gamma->input));
    cli_table_text(table, "%s", aj_check_verdict_name(gamma->verdict));
    cli_table_blanks(table, table->is_csv ? 3 : 0);
    if (table->is_csv)
        add_optional(table, gamma->tolerance, 2);
    add_figure(table, gamma->gamma, gamma->is_roundoff);
    if (isnan(gamma->by_step)) {
        cli_table_blanks(table, 3);
    } else {
        aj_estimate found = gamma->second_difference;
        cli_table_number(table, gamma->by_step, 2);
        cli_table_estimate(table, (aj_estimate){found.value - gamma->gamma.value, found.error});
    }
    cli_table_text(table, "%s", table->is_csv ? "" : gamma->method);
    cli_table_text(table, "%s", gamma->reason);
    cli_table_end_row(table);
}

/* For people, prints the table so far and begins another. */
static bool begin_section(cli_table *table, const char *titles, aj_error *error) {
    if (table->is_csv)
        return true;
    if (!cli_table_finish(table, error))
        return false;
    putchar('\n');
    *table = (cli_table){0};
    cli_table_titles(table, titles);
    cli_table_end_row(table);
    return true;
}

/* CSV puts every kind of row in one table, each leaving the others' columns empty. */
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
    if (info->greek_count &&
        !begin_section(&table, "Greek,verdict,value,error,bump,difference,error,paths to settle",
                       error))
        return false;
    for (size_t i = 0; i < info->greek_count; i++)
        add_greek(&table, check, i);
    if (info->gamma_count &&
        !begin_section(&table, "gamma,verdict,value,error,step,difference,error,method", error))
        return false;
    for (size_t i = 0; i < info->gamma_count; i++)
        add_gamma(&table, check, aj_check_gamma(check, i));
    return cli_table_finish(&table, error);
}

static void print_conclusion(const aj_check *check) {
    const aj_check_info *info = aj_check_about(check);
    char hash[AJ_HASH_SIZE];
    aj_tape_hash(cli_check_tape(check), hash);
    if (info->zero_greeks)
        printf("\nGreeks that are 0 both ways are left out (%zu).\n", info->zero_greeks);
    if (info->risk)
        printf("\nGammas were checked on %" PRIu64
               " paths; those that are 0 both ways are left out (%zu).\n",
               info->gamma_paths, info->zero_gammas);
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
    cli_print_run(cli_check_run(check), NULL);
    printf("adjoin %s, tape %s%s\n\n%s\n", aj_version(), hash, info->hoisted ? "" : ", not hoisted",
           info->headline);
}

/* ---- The command ---- */

static void name_failed_gammas(const aj_check *check) {
    const aj_gamma_check *gamma;
    size_t failed = 0;
    for (size_t i = 0; (gamma = aj_check_gamma(check, i)); i++)
        if (gamma->verdict == AJ_CHECK_FAILED && failed++ < MOST_NAMED)
            cli_say("failed: the gamma of '%s' by '%s' and '%s' is %.6g, but second differences "
                    "give %.6g; %s",
                    aj_tape_output_name(cli_check_tape(check), gamma->output),
                    cli_check_input(check, gamma->by), cli_check_input(check, gamma->input),
                    gamma->gamma.value, gamma->second_difference.value, gamma->reason);
    if (failed > MOST_NAMED)
        cli_say("and %zu more gammas failed", failed - MOST_NAMED);
}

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
                aj_tape_output_name(cli_check_tape(check), greek->output),
                aj_tape_input_name(cli_check_tape(check), greek->input), greek->greek.value,
                bump ? bump->slope : NAN, greek->reason);
    }
    if (failed > MOST_NAMED)
        cli_say("and %zu more Greeks failed", failed - MOST_NAMED);
}

static bool present(const cli_options *options, const aj_check *check, aj_error *error) {
    cli_progress_erase();
    cli_print_kernel_warnings(cli_check_run(check)->kernel);
    cli_print_run_warnings(aj_check_about(check)->result, aj_check_about(check)->risk);
    if (options->format == CLI_JSON)
        cli_print_check_json(check);
    else if (!print_rows(check, options->format == CLI_CSV, error))
        return false;
    if (options->format == CLI_TABLE)
        print_conclusion(check);
    name_failures(check);
    name_failed_gammas(check);
    return !options->report ||
           cli_save_report(options, aj_check_html(check, options->file, error), error);
}

static aj_check *run(const cli_options *options, const aj_tape *tape, aj_error *error) {
    aj_arena arena = {0};
    aj_check_options request = aj_check_defaults();
    request.compile = &options->compile;
    request.run = &options->run;
    request.paths = options->has_paths ? options->run.paths : 0;
    request.gammas = cli_gammas(options, tape, &arena, &request.gamma_count);
    bool ok = !arena.failed || aj_fail_memory(error);
    aj_check *check = ok ? aj_check_run(tape, &request, error) : NULL;
    aj_arena_free(&arena);
    return check;
}

int cli_check(const cli_options *options) {
    aj_error error;
    aj_tape *tape =
        cli_may_write(options, options->report, &error) ? cli_load(options, &error) : NULL;
    aj_check *check = tape ? run(options, tape, &error) : NULL;
    aj_tape_free(tape);
    int status = CLI_FINE;
    if (!check || !present(options, check, &error))
        status = cli_fail(&error);
    else if (!aj_check_about(check)->passed)
        status = CLI_WRONG_FIGURE;
    aj_check_free(check);
    return status;
}
