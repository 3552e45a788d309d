/* adjoin ops */
#include "frontends/cli/commands.h"

#include <math.h>
#include <stdio.h>

static const char *const verdicts[] = {"ok", "kink", "untested", "wrong"};

static const char *kind_of(const aj_op *op) {
    return op->native ? "native" : op->rule ? "rule" : "macro";
}

static void print_json(const aj_op_report *report) {
    cli_json json = {0};
    cli_json_object(&json, NULL, CLI_LINES);
    cli_json_bool(&json, "passed", aj_op_report_passed(report));
    cli_json_array(&json, "backends", CLI_ONE_LINE);
    for (size_t i = 0; aj_op_report_backend(report, i); i++)
        cli_json_string(&json, NULL, aj_op_report_backend(report, i));
    cli_json_close(&json);
    cli_json_array(&json, "ops", CLI_LINES);
    const aj_op_finding *found;
    for (size_t i = 0; (found = aj_op_report_finding(report, i)); i++) {
        cli_json_object(&json, NULL, CLI_ONE_LINE);
        cli_json_string(&json, "name", found->op->name);
        cli_json_bool(&json, "standard", aj_op_is_standard(found->op));
        cli_json_string(&json, "kind", kind_of(found->op));
        cli_json_count(&json, "nodes", found->nodes);
        cli_json_count(&json, "points", found->points);
        cli_json_string(&json, "point", found->point);
        cli_json_string(&json, "argument", found->argument);
        cli_json_number(&json, "value", found->value);
        cli_json_number(&json, "adjoint", found->adjoint);
        cli_json_number(&json, "bump", found->bump);
        cli_json_string(&json, "verdict", verdicts[found->verdict]);
        cli_json_bool(&json, "passed", found->passed);
        cli_json_string(&json, "detail", found->detail);
        cli_json_close(&json);
    }
    cli_json_close(&json);
    cli_json_close(&json);
}

static void add_row(cli_table *table, const aj_op_finding *found) {
    enum { POINT_WIDTH = 44 };
    cli_table_text(table, "%s", found->op->name);
    cli_table_text(table, "%s", kind_of(found->op));
    cli_table_number(table, (double)found->nodes, 9);
    const double figures[] = {found->value, found->adjoint, found->bump};
    for (size_t f = 0; f < AJ_COUNT(figures); f++)
        if (isnan(figures[f]))
            cli_table_text(table, "%s", "");
        else
            cli_table_number(table, figures[f], 8);
    cli_table_text(table, "%s", verdicts[found->verdict]);
    if (table->is_csv || strlen(found->point) <= POINT_WIDTH)
        cli_table_text(table, "%s", found->point);
    else
        cli_table_text(table, "%.*s...", POINT_WIDTH - 3, found->point);
    cli_table_end_row(table);
}

static void print_verdict(const aj_op_report *report) {
    size_t untested = 0;
    for (size_t i = 0; aj_op_report_finding(report, i); i++)
        untested += aj_op_report_finding(report, i)->verdict == AJ_OP_UNTESTED;
    printf("\n%s on scalar", aj_op_report_passed(report) ? "Passed" : "FAILED");
    for (size_t i = 0; aj_op_report_backend(report, i); i++)
        printf(", %s", aj_op_report_backend(report, i));
    printf(".\n");
    if (untested)
        printf("That leaves out %zu untested op%s.\n", untested, untested == 1 ? "" : "s");
}

static bool print_rows(const aj_op_report *report, bool is_csv, aj_error *error) {
    cli_table table = {.is_csv = is_csv};
    cli_table_titles(&table, "op,kind,nodes,value,adjoint,bump,verdict,at");
    cli_table_end_row(&table);
    for (size_t i = 0; aj_op_report_finding(report, i); i++)
        add_row(&table, aj_op_report_finding(report, i));
    if (!cli_table_finish(&table, error))
        return false;
    if (!is_csv)
        print_verdict(report);
    return true;
}

static int print_report(const aj_op_report *report, cli_format format) {
    aj_error error;
    if (format == CLI_JSON)
        print_json(report);
    else if (!print_rows(report, format == CLI_CSV, &error))
        return cli_fail(&error);
    const aj_op_finding *found;
    for (size_t i = 0; (found = aj_op_report_finding(report, i)); i++)
        if (!found->passed || (*found->detail && !aj_op_is_standard(found->op)))
            cli_say("op %s: %s: %s", found->op->name, verdicts[found->verdict], found->detail);
    if (aj_op_report_passed(report))
        return CLI_FINE;
    cli_say("if the op is not meant for that point, a `require` inside it declares its domain");
    return CLI_WRONG_FIGURE;
}

/* A saved tape has its ops expanded already, so it leaves `*script` NULL. */
static bool load(const cli_options *options, aj_script **script, aj_error *error) {
    aj_market *market = cli_market(options, error);
    *script = market ? aj_script_load(options->file, NULL, market, error) : NULL;
    aj_market_free(market);
    aj_tape *tape = market && !*script ? aj_tape_load(options->file, NULL, NULL) : NULL;
    bool loaded = *script || tape;
    if (tape)
        cli_say("a saved tape holds no ops of its own; `adjoin check` tests it whole");
    aj_tape_free(tape);
    return loaded;
}

static bool read_point(const char *text, double *point, aj_error *error) {
    char *end;
    *point = aj_parse_number(text, &end);
    return (!*end && isfinite(*point)) ||
           aj_fail(error, AJ_INVALID, "--at takes a finite number, not '%s'", text);
}

int cli_ops(const cli_options *options) {
    aj_error error;
    aj_script *script = NULL;
    double point;
    if ((options->at && !read_point(options->at, &point, &error)) ||
        (options->file && !load(options, &script, &error)))
        return cli_fail(&error);
    aj_op_check_options check = aj_op_check_defaults();
    check.backend = options->compile.backend;
    check.device = options->compile.device;
    check.at = options->at ? &point : NULL;
    aj_op_report *report = aj_check_ops(script ? aj_script_ops(script) : NULL, &check, &error);
    int status = report ? print_report(report, options->format) : cli_fail(&error);
    aj_op_report_free(report);
    aj_script_free(script);
    return status;
}
