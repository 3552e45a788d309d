/* adjoin price */
#include "frontends/cli/commands.h"

#include <stdio.h>

/* What the flags ask for beyond one run. */
typedef struct request {
    aj_risk_options risk;
    aj_bindings *rows;
    aj_arena arena;
} request;

static bool read_scenarios(request *r, const cli_options *options, aj_tape *tape, aj_error *error) {
    aj_market *market = cli_empty_market(options, error);
    r->rows = market ? aj_market_read_scenarios(market, options->scenarios, tape, error) : NULL;
    aj_market_free(market);
    if (!r->rows)
        return false;
    aj_bindings_pass_warnings(r->rows, tape);
    r->risk.scenario_count = aj_bindings_rows(r->rows);
    aj_scenario *scenarios = aj_arena_array(&r->arena, r->risk.scenario_count, aj_scenario);
    for (size_t s = 0; scenarios && s < r->risk.scenario_count; s++)
        scenarios[s] = (aj_scenario){aj_bindings_label(r->rows, s), aj_bindings_row(r->rows, s),
                                     aj_bindings_columns(r->rows)};
    r->risk.scenarios = scenarios;
    return scenarios || aj_fail_memory(error);
}

static bool read_ladders(request *r, const cli_options *options, aj_tape *tape, aj_error *error) {
    aj_grid_axis *grid = aj_arena_array(&r->arena, options->ladders.count, aj_grid_axis);
    r->risk.grid = grid;
    for (size_t a = 0; grid && a < options->ladders.count; a++) {
        if (!cli_ladder_review(&options->ladders.items[a], tape, error))
            return false;
        grid[r->risk.grid_count++] = options->ladders.items[a].axis;
    }
    return grid || aj_fail_memory(error);
}

static bool make_request(request *r, const cli_options *options, aj_tape *tape, aj_error *error) {
    r->risk.run = &options->run;
    r->risk.gammas = cli_gammas(options, tape, &r->arena, &r->risk.gamma_count);
    return (!r->arena.failed || aj_fail_memory(error)) && read_ladders(r, options, tape, error) &&
           (!options->scenarios || read_scenarios(r, options, tape, error)) &&
           aj_risk_accepts(tape, &options->compile, &r->risk, error);
}

static double count_scenarios(const aj_risk_options *risk) {
    double count = risk->grid_count ? 1 : (double)risk->scenario_count;
    for (size_t a = 0; a < risk->grid_count; a++)
        count *= (double)risk->grid[a].ladder.count;
    return count;
}

/* "auto" weighs a compile against all the paths that the kernel will run. */
static aj_kernel *compile(const request *r, const cli_options *options, const aj_tape *tape,
                          aj_error *error) {
    double points = 1 + count_scenarios(&r->risk);
    double paths = (double)options->run.paths * points * (1 + 2 * (double)r->risk.gamma_count);
    aj_compile_options sized = options->compile;
    sized.paths = paths < AJ_MAX_PATHS ? (uint64_t)paths : AJ_MAX_PATHS;
    aj_kernel *kernel = aj_compile(tape, &sized, error);
    if (kernel)
        cli_print_kernel_warnings(kernel);
    return kernel;
}

static aj_risk *run(const cli_options *options, aj_tape *tape, aj_error *error) {
    request r = {.risk = aj_risk_defaults()};
    aj_kernel *kernel =
        make_request(&r, options, tape, error) ? compile(&r, options, tape, error) : NULL;
    aj_risk *risk = kernel ? aj_risk_run(kernel, &r.risk, error) : NULL;
    aj_kernel_free(kernel);
    aj_bindings_free(r.rows);
    aj_arena_free(&r.arena);
    return risk;
}

/* It comes before the run, so that a path on which the run fails can be followed. */
static bool print_path(const cli_options *options, const aj_tape *tape, aj_error *error) {
    char *text = aj_print_path(tape, &options->run, options->print_path, error);
    if (!text)
        return false;
    if (!options->run.team || options->run.team->rank == 0)
        fputs(text, stderr);
    aj_string_free(text);
    return true;
}

int cli_price(const cli_options *options) {
    aj_error error;
    aj_tape *tape =
        cli_may_write(options, options->report, &error) ? cli_load(options, &error) : NULL;
    aj_risk *risk = tape && print_path(options, tape, &error) ? run(options, tape, &error) : NULL;
    aj_tape_free(tape);
    if (!risk)
        return cli_fail(&error);
    int status = cli_print_risk(options, risk);
    if (options->report &&
        !cli_save_report(options, aj_risk_html(risk, options->file, &error), &error))
        status = cli_fail(&error);
    aj_risk_free(risk);
    return status;
}
