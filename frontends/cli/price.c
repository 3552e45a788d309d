/* adjoin price */
#include "frontends/cli/commands.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { FEW_PATHS = 2000 };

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
                          uint64_t paths_per_run, aj_error *error) {
    double points = 1 + count_scenarios(&r->risk);
    double paths = (double)paths_per_run * points * (1 + 2 * (double)r->risk.gamma_count);
    aj_compile_options sized = options->compile;
    sized.paths = paths < AJ_MAX_PATHS ? (uint64_t)paths : AJ_MAX_PATHS;
    return aj_compile(tape, &sized, error);
}

/* ---- "auto" and a target ---- */

static bool chooses_by_target(const cli_options *options) {
    const char *backend = options->compile.backend;
    return options->run.target_error > 0 && (!backend || strcmp(backend, "auto") == 0);
}

/* From the values on a few paths. If those fail, so will the run, which then says why. */
static uint64_t likely_paths(const cli_options *options, const aj_tape *tape) {
    aj_run_options few = options->run;
    few.paths = few.draw_rows = aj_smaller(few.paths, FEW_PATHS);
    few.target_error = 0;
    few.team = NULL;
    few.progress = NULL;
    aj_compile_options light = aj_compile_defaults();
    light.paths = few.paths;
    light.greeks = (const char *const[]){NULL};
    aj_kernel *kernel = aj_compile(tape, &light, NULL);
    aj_result *result = kernel ? aj_run(kernel, &few, NULL) : NULL;
    double excess = 1;
    for (size_t o = 0; o < aj_tape_outputs(tape); o++)
        excess = fmax(excess, aj_result_value_at(result, o).error / options->run.target_error);
    aj_result_free(result);
    aj_kernel_free(kernel);
    return (uint64_t)fmin((double)few.paths * excess * excess, (double)options->run.paths);
}

/* A run to a target must equal a plain run of its paths. Near a threshold, "auto" may take another
 * backend for those than it took for the guess, and the run is done again there. Takes the risk. */
static aj_risk *as_plain_run(aj_risk *risk, const request *r, const cli_options *options,
                             const aj_tape *tape, aj_error *error) {
    const aj_run_info *done = aj_result_about(aj_risk_result(risk, AJ_BASE));
    aj_run_options plain = options->run;
    plain.paths = plain.draw_rows = done->paths;
    aj_risk_options again = r->risk;
    again.run = &plain;
    aj_kernel *kernel = compile(r, options, tape, done->paths, error);
    const char *backend = kernel ? aj_kernel_about(kernel)->backend : "";
    if (strcmp(backend, aj_kernel_about(done->kernel)->backend) != 0) {
        aj_risk_free(risk);
        risk = kernel ? aj_risk_run(kernel, &again, error) : NULL;
    }
    aj_kernel_free(kernel);
    return risk;
}

/* ---- The command ---- */

static aj_risk *run_request(const request *r, const cli_options *options, const aj_tape *tape,
                            aj_error *error) {
    bool guesses = chooses_by_target(options);
    uint64_t paths = guesses ? likely_paths(options, tape) : options->run.paths;
    aj_kernel *kernel = compile(r, options, tape, paths, error);
    if (!kernel)
        return NULL;
    cli_print_kernel_warnings(kernel);
    aj_risk *risk = aj_risk_run(kernel, &r->risk, error);
    aj_kernel_free(kernel);
    return risk && guesses ? as_plain_run(risk, r, options, tape, error) : risk;
}

static aj_risk *run(const cli_options *options, aj_tape *tape, aj_error *error) {
    request r = {.risk = aj_risk_defaults()};
    aj_risk *risk =
        make_request(&r, options, tape, error) ? run_request(&r, options, tape, error) : NULL;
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

/* --paths takes the first rows, unless it is a cap that they fall short of. */
static bool use_draws(cli_options *options, const aj_draws *draws, aj_error *error) {
    aj_run_options *run = &options->run;
    if (options->has_paths && run->paths > draws->rows && run->target_error == 0)
        return aj_fail(error, AJ_INVALID, "--paths is %" PRIu64 ", but %s has %zu row%s of draws",
                       run->paths, options->draws, draws->rows, draws->rows == 1 ? "" : "s");
    run->paths = options->has_paths ? aj_smaller(run->paths, draws->rows) : draws->rows;
    run->draws = draws->values;
    run->draw_rows = run->paths;
    run->draw_columns = draws->columns;
    return true;
}

static int deliver(const cli_options *options, const aj_risk *risk) {
    aj_error error;
    int status = cli_print_risk(options, risk);
    if (options->report &&
        !cli_save_report(options, aj_risk_html(risk, options->file, &error), &error))
        status = cli_fail(&error);
    if (options->samples && !cli_save_samples(options, aj_risk_result(risk, AJ_BASE), &error))
        status = cli_fail(&error);
    return status;
}

static int price(const cli_options *options) {
    aj_error error;
    aj_tape *tape =
        cli_may_write(options, options->report, &error) ? cli_load(options, &error) : NULL;
    bool is_ready =
        tape && cli_may_save_samples(options, tape, &error) && print_path(options, tape, &error);
    aj_risk *risk = is_ready ? run(options, tape, &error) : NULL;
    aj_tape_free(tape);
    int status = risk ? deliver(options, risk) : cli_fail(&error);
    aj_risk_free(risk);
    return status;
}

int cli_price(const cli_options *options) {
    if (!options->draws)
        return price(options);
    aj_error error;
    cli_options with_draws = *options;
    aj_draws *draws = aj_draws_read(options->draws, &error);
    int status =
        draws && use_draws(&with_draws, draws, &error) ? price(&with_draws) : cli_fail(&error);
    aj_draws_free(draws);
    return status;
}
