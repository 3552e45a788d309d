/* How each of a run's solves came out. */
#include "frontends/cli/commands.h"

#include <adjoin/solve.h>
#include <stdio.h>

enum { MOST_PRINTED = 10 };

void cli_print_solves(const aj_result *result) {
    const aj_solve_report *s;
    for (size_t i = 0; (s = aj_result_solve(result, i)); i++) {
        if (i == MOST_PRINTED) {
            puts("JSON has the other solves.");
            return;
        }
        printf("%s%s %s (line %d): %zu unknown%s, %zu match%s, worst residual %.2g\n",
               i ? "" : "\n", s->residual_count > s->unknown_count ? "Fitted" : "Solved", s->name,
               s->line, s->unknown_count, s->unknown_count == 1 ? "" : "s", s->residual_count,
               s->residual_count == 1 ? "" : "es", s->worst_residual);
    }
}

static void json_numbers(cli_json *json, const char *key, const double *numbers, size_t count) {
    cli_json_array(json, key, CLI_ONE_LINE);
    for (size_t i = 0; i < count; i++)
        cli_json_number(json, NULL, numbers[i]);
    cli_json_close(json);
}

void cli_json_solves(cli_json *json, const aj_result *result) {
    if (!aj_result_solve(result, 0))
        return;
    cli_json_array(json, "solves", CLI_LINES);
    const aj_solve_report *s;
    for (size_t i = 0; (s = aj_result_solve(result, i)); i++) {
        cli_json_object(json, NULL, CLI_LINES);
        cli_json_string(json, "name", s->name);
        cli_json_string(json, "file", s->file);
        cli_json_number(json, "line", s->line);
        json_numbers(json, "solution", s->solution, s->unknown_count);
        json_numbers(json, "residuals", s->residuals, s->residual_count);
        cli_json_number(json, "worst_residual", s->worst_residual);
        cli_json_number(json, "condition", s->condition);
        cli_json_close(json);
    }
    cli_json_close(json);
}
