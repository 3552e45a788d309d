/* adjoin backends */
#include "frontends/cli/commands.h"

static void print_json(int device) {
    cli_json json = {0};
    cli_json_object(&json, NULL, CLI_LINES);
    cli_json_array(&json, "backends", CLI_LINES);
    for (size_t i = 0; aj_backend_name(i); i++) {
        aj_backend_info info = aj_backend_probe(aj_backend_name(i), device);
        cli_json_object(&json, NULL, CLI_ONE_LINE);
        cli_json_string(&json, "name", aj_backend_name(i));
        cli_json_bool(&json, "available", info.available);
        cli_json_string(&json, "detail", info.detail);
        cli_json_close(&json);
    }
    cli_json_close(&json);
    cli_json_close(&json);
}

static bool print_rows(int device, bool is_csv, aj_error *error) {
    cli_table table = {.is_csv = is_csv};
    cli_table_titles(&table, "backend,available,detail");
    cli_table_end_row(&table);
    for (size_t i = 0; aj_backend_name(i); i++) {
        aj_backend_info info = aj_backend_probe(aj_backend_name(i), device);
        cli_table_text(&table, "%s", aj_backend_name(i));
        cli_table_text(&table, "%s", info.available ? "yes" : "no");
        cli_table_text(&table, "%s", info.detail);
        cli_table_end_row(&table);
    }
    return cli_table_finish(&table, error);
}

int cli_backends(const cli_options *options) {
    aj_error error;
    if (options->format == CLI_JSON)
        print_json(options->compile.device);
    else if (!print_rows(options->compile.device, options->format == CLI_CSV, &error))
        return cli_fail(&error);
    return CLI_FINE;
}
