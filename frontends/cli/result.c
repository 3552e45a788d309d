/* Printing prices, Greeks, gammas and scenarios. */
#include "frontends/cli/commands.h"
#include "frontends/cli/figures.h"

#include <math.h>

enum { MOST_NAMED = 10 }; /* of the figures that are not finite */

/* ---- JSON ---- */

static void json_greeks(cli_json *json, const cli_figures *all, size_t scenario, size_t output) {
    const aj_result *result = aj_risk_result(all->risk, scenario);
    cli_json_object(json, "greeks", CLI_LINES);
    for (size_t g = 0, input; (input = cli_greek_input(all, output, g)) != AJ_NOT_FOUND; g++)
        cli_json_estimate(json, cli_input_name(all, input),
                          aj_result_greek_at(result, output, input));
    cli_json_close(json);
}

static void json_gammas(cli_json *json, const cli_figures *all, size_t scenario, size_t output) {
    cli_json_object(json, "gammas", CLI_LINES);
    for (size_t k = 0, by; (by = cli_gamma_input(all, output, k)) != AJ_NOT_FOUND; k++) {
        cli_json_object(json, cli_input_name(all, by), CLI_LINES);
        for (size_t g = 0, input; (input = cli_greek_input(all, output, g)) != AJ_NOT_FOUND; g++) {
            if (cli_omits_gamma(all, output, by, input))
                continue;
            cli_json_object(json, cli_input_name(all, input), CLI_ONE_LINE);
            cli_json_figure(json, aj_risk_gamma(all->risk, scenario, output, by, input));
            cli_json_string(json, "method", aj_risk_gamma_method(all->risk, output, by));
            cli_json_close(json);
        }
        cli_json_close(json);
    }
    cli_json_close(json);
}

static void json_outputs(cli_json *json, const cli_figures *all, size_t scenario) {
    cli_json_object(json, "outputs", CLI_LINES);
    for (size_t output = 0; output < aj_tape_outputs(all->tape); output++) {
        cli_json_object(json, aj_tape_output_name(all->tape, output), CLI_LINES);
        cli_json_figure(json, aj_result_value_at(aj_risk_result(all->risk, scenario), output));
        if (scenario != AJ_BASE)
            cli_json_estimate(json, "change", aj_risk_change(all->risk, scenario, output));
        json_greeks(json, all, scenario, output);
        if (all->about->gamma_count)
            json_gammas(json, all, scenario, output);
        cli_json_close(json);
    }
    cli_json_close(json);
}

static void json_shifts(cli_json *json, const cli_figures *all, size_t scenario) {
    if (!all->shift_count)
        return;
    cli_json_array(json, "shifts", CLI_ONE_LINE);
    for (size_t n = 0; n < all->shift_count; n++) {
        const aj_grid_axis *axis = &all->about->grid[all->shifts[n]];
        cli_json_object(json, NULL, CLI_ONE_LINE);
        cli_json_string(json, "name", axis->ladder.input);
        cli_json_number(json, axis->move == AJ_MOVE_TIMES ? "times" : "plus",
                        cli_shift(all, scenario, n));
        cli_json_close(json);
    }
    cli_json_close(json);
}

static void json_scenarios(cli_json *json, const cli_figures *all) {
    cli_json_array(json, "scenarios", CLI_LINES);
    for (size_t scenario = 0; scenario < all->about->scenario_count; scenario++) {
        cli_json_object(json, NULL, CLI_LINES);
        if (aj_risk_label(all->risk, scenario))
            cli_json_string(json, "label", aj_risk_label(all->risk, scenario));
        cli_json_object(json, "inputs", CLI_ONE_LINE);
        for (size_t m = 0; m < all->about->moved_count; m++)
            cli_json_input(json, all->tape, all->about->moved[m],
                           cli_moved_value(all, scenario, m));
        cli_json_close(json);
        json_shifts(json, all, scenario);
        json_outputs(json, all, scenario);
        cli_json_solves(json, aj_risk_result(all->risk, scenario));
        cli_json_scenario_warnings(json, aj_risk_result(all->risk, scenario));
        cli_json_close(json);
    }
    cli_json_close(json);
}

static void print_json(const aj_risk *risk, bool is_sparse) {
    cli_figures all = cli_figures_of(risk, is_sparse);
    cli_json json = {0};
    cli_json_object(&json, NULL, CLI_LINES);
    json_outputs(&json, &all, AJ_BASE);
    cli_json_solves(&json, all.base);
    if (all.about->scenario_count)
        json_scenarios(&json, &all);
    cli_json_warnings(&json, all.base, risk);
    cli_json_run(&json, "run", aj_result_about(all.base),
                 &(cli_times){all.about->compile_seconds, all.about->run_seconds});
    cli_json_close(&json);
}

/* ---- The whole ---- */

static void name_if_broken(const cli_figures *all, const cli_figure *f, void *data) {
    size_t *broken = data;
    if (isfinite(f->estimate.value))
        return;
    if (++*broken > MOST_NAMED)
        return;
    const char *output = aj_tape_output_name(all->tape, f->output);
    const char *input = cli_input_name(all, f->input);
    char place[48] = "";
    if (f->scenario != AJ_BASE)
        aj_format(place, sizeof place, " in scenario %zu", f->scenario);
    if (f->by == AJ_NOT_FOUND)
        cli_say("the Greek of '%s' by '%s' is not finite%s", output, input, place);
    else
        cli_say("the gamma of '%s' by '%s' and '%s' is not finite%s", output,
                cli_input_name(all, f->by), input, place);
}

/* Returns how many figures are not finite. */
static size_t name_broken(const aj_risk *risk) {
    cli_figures all = cli_figures_of(risk, true);
    size_t broken = 0;
    for (size_t point = 0; point <= all.about->scenario_count; point++)
        cli_visit_scenario(&all, cli_scenario_at(point), name_if_broken, &broken);
    if (broken > MOST_NAMED)
        cli_say("nor are %zu more", broken - MOST_NAMED);
    return broken;
}

int cli_print_risk(const cli_options *options, const aj_risk *risk) {
    aj_error error;
    cli_progress_erase();
    if (options->format == CLI_JSON)
        print_json(risk, options->is_sparse);
    else if (!cli_print_figures(risk, options->format == CLI_CSV, options->is_sparse, &error))
        return cli_fail(&error);
    cli_print_run_warnings(aj_risk_result(risk, AJ_BASE), risk);
    return name_broken(risk) ? CLI_WRONG_FIGURE : CLI_FINE;
}
