/* Printing prices, Greeks, gammas and scenarios. */
#include "frontends/cli/commands.h"

#include <math.h>
#include <stdio.h>

enum { MOST_NAMED = 10 }; /* of the figures that are not finite */

/* What there is to print. */
typedef struct sheet {
    const aj_result *base;
    const aj_risk *risk;
    aj_risk_info about;
    const aj_kernel_info *kernel;
} sheet;

static const aj_result *result_of(const sheet *s, size_t scenario) {
    return aj_risk_result(s->risk, scenario);
}

static const char *input_name(const sheet *s, size_t input) {
    const char *name = aj_tape_input_name(s->kernel->tape, input);
    return name ? name : "";
}

static double moved_value(const sheet *s, size_t scenario, size_t moved) {
    return aj_result_about(result_of(s, scenario))->inputs[s->about.moved[moved]];
}

/* ---- JSON ---- */

static void json_gammas(cli_json *json, const sheet *s, size_t scenario, size_t output) {
    cli_json_object(json, "gammas", CLI_LINES);
    for (size_t k = 0; k < s->about.gamma_count; k++) {
        size_t by = s->about.gammas[k];
        cli_json_object(json, input_name(s, by), CLI_LINES);
        for (size_t g = 0; g < s->kernel->greek_count; g++) {
            size_t input = s->kernel->greeks[g];
            cli_json_object(json, input_name(s, input), CLI_ONE_LINE);
            cli_json_figure(json, aj_risk_gamma(s->risk, scenario, output, by, input));
            cli_json_string(json, "method", aj_risk_gamma_method(s->risk, output, by));
            cli_json_close(json);
        }
        cli_json_close(json);
    }
    cli_json_close(json);
}

static void json_outputs(cli_json *json, const sheet *s, size_t scenario) {
    const aj_result *result = result_of(s, scenario);
    cli_json_object(json, "outputs", CLI_LINES);
    for (size_t output = 0; output < aj_tape_outputs(s->kernel->tape); output++) {
        cli_json_object(json, aj_tape_output_name(s->kernel->tape, output), CLI_LINES);
        cli_json_figure(json, aj_result_value_at(result, output));
        if (scenario != AJ_BASE)
            cli_json_estimate(json, "change", aj_risk_change(s->risk, scenario, output));
        cli_json_object(json, "greeks", CLI_LINES);
        for (size_t g = 0; g < s->kernel->greek_count; g++)
            cli_json_estimate(json, input_name(s, s->kernel->greeks[g]),
                              aj_result_greek_at(result, output, s->kernel->greeks[g]));
        cli_json_close(json);
        if (s->about.gamma_count)
            json_gammas(json, s, scenario, output);
        cli_json_close(json);
    }
    cli_json_close(json);
}

static void json_scenarios(cli_json *json, const sheet *s) {
    cli_json_array(json, "scenarios", CLI_LINES);
    for (size_t scenario = 0; scenario < s->about.scenario_count; scenario++) {
        cli_json_object(json, NULL, CLI_LINES);
        if (aj_risk_label(s->risk, scenario))
            cli_json_string(json, "label", aj_risk_label(s->risk, scenario));
        cli_json_object(json, "inputs", CLI_ONE_LINE);
        for (size_t m = 0; m < s->about.moved_count; m++)
            cli_json_number(json, input_name(s, s->about.moved[m]), moved_value(s, scenario, m));
        cli_json_close(json);
        json_outputs(json, s, scenario);
        cli_json_scenario_warnings(json, result_of(s, scenario));
        cli_json_close(json);
    }
    cli_json_close(json);
}

static void print_json(const sheet *s) {
    cli_json json = {0};
    cli_json_object(&json, NULL, CLI_LINES);
    json_outputs(&json, s, AJ_BASE);
    if (s->about.scenario_count)
        json_scenarios(&json, s);
    cli_json_warnings(&json, s->base, s->risk);
    cli_json_run(&json, aj_result_about(s->base), &s->about);
    cli_json_close(&json);
}

/* ---- Figure by figure ---- */

typedef struct figure {
    size_t scenario, output;
    size_t input, by; /* AJ_NOT_FOUND for a value, and the second also for a Greek */
    aj_estimate estimate;
} figure;

typedef void visitor(const sheet *s, const figure *f, void *data);

static void visit_output(const sheet *s, size_t scenario, size_t output, visitor *visit,
                         void *data) {
    const aj_result *result = result_of(s, scenario);
    figure f = {scenario, output, AJ_NOT_FOUND, AJ_NOT_FOUND, aj_result_value_at(result, output)};
    visit(s, &f, data);
    for (size_t k = 0; k <= s->about.gamma_count; k++)
        for (size_t g = 0; g < s->kernel->greek_count; g++) {
            f.input = s->kernel->greeks[g];
            f.by = k ? s->about.gammas[k - 1] : AJ_NOT_FOUND;
            f.estimate = k ? aj_risk_gamma(s->risk, scenario, output, f.by, f.input)
                           : aj_result_greek_at(result, output, f.input);
            visit(s, &f, data);
        }
}

/* The base first, and then each scenario. */
static void visit_figures(const sheet *s, visitor *visit, void *data) {
    for (size_t point = 0; point <= s->about.scenario_count; point++)
        for (size_t output = 0; output < aj_tape_outputs(s->kernel->tape); output++)
            visit_output(s, point ? point - 1 : AJ_BASE, output, visit, data);
}

/* ---- Tables and CSV ---- */

typedef struct rows {
    cli_table table;
    size_t zeros; /* left out */
} rows;

static void add_header(const sheet *s, cli_table *table) {
    cli_table_titles(table, s->about.scenario_count ? "scenario" : "");
    for (size_t m = 0; m < s->about.moved_count; m++)
        cli_table_text(table, "%s", input_name(s, s->about.moved[m]));
    cli_table_titles(table, "output");
    if (table->is_csv)
        cli_table_titles(table, s->about.gamma_count ? "greek,gamma" : "greek");
    cli_table_titles(table, "value,error");
    if (s->about.scenario_count)
        cli_table_titles(table, table->is_csv ? "change,change_error" : "change,error");
    cli_table_titles(table, s->about.gamma_count ? "method" : "");
    cli_table_end_row(table);
}

/* People see a scenario's name and inputs once, and CSV has them in every row. */
static void add_scenario(const sheet *s, const figure *f, cli_table *table) {
    bool is_first_row = f->output == 0 && f->input == AJ_NOT_FOUND;
    if (!table->is_csv && !is_first_row) {
        cli_table_blanks(table, 1 + s->about.moved_count);
        return;
    }
    const char *label = f->scenario == AJ_BASE ? "base" : aj_risk_label(s->risk, f->scenario);
    if (label)
        cli_table_text(table, "%s", label);
    else
        cli_table_text(table, "%zu", f->scenario);
    for (size_t m = 0; m < s->about.moved_count; m++)
        cli_table_number(table, moved_value(s, f->scenario, m), 15);
}

static void add_name(const sheet *s, const figure *f, cli_table *table) {
    if (table->is_csv || f->input == AJ_NOT_FOUND)
        cli_table_text(table, "%s", aj_tape_output_name(s->kernel->tape, f->output));
    else if (f->by == AJ_NOT_FOUND)
        cli_table_text(table, "  d/d %s", input_name(s, f->input));
    else
        cli_table_text(table, "  d2/d %s d %s", input_name(s, f->by), input_name(s, f->input));
    if (table->is_csv)
        cli_table_text(table, "%s", input_name(s, f->input));
    if (table->is_csv && s->about.gamma_count)
        cli_table_text(table, "%s", input_name(s, f->by));
}

static void add_row(const sheet *s, const figure *f, void *data) {
    rows *r = data;
    cli_table *table = &r->table;
    bool is_value = f->input == AJ_NOT_FOUND;
    bool is_book = aj_tape_outputs(s->kernel->tape) > 1;
    bool is_zero = f->estimate.value == 0 && f->estimate.error == 0;
    /* In a book, most trades do not depend on most inputs. */
    if (!table->is_csv && is_book && !is_value && is_zero) {
        r->zeros++;
        return;
    }
    if (s->about.scenario_count)
        add_scenario(s, f, table);
    add_name(s, f, table);
    cli_table_estimate(table, f->estimate);
    if (is_value && f->scenario != AJ_BASE)
        cli_table_estimate(table, aj_risk_change(s->risk, f->scenario, f->output));
    else
        cli_table_blanks(table, s->about.scenario_count ? 2 : 0);
    if (f->by != AJ_NOT_FOUND)
        cli_table_text(table, "%s", aj_risk_gamma_method(s->risk, f->output, f->by));
    else
        cli_table_blanks(table, s->about.gamma_count ? 1 : 0);
    cli_table_end_row(table);
}

static bool print_rows(const sheet *s, bool is_csv, aj_error *error) {
    rows r = {.table.is_csv = is_csv};
    add_header(s, &r.table);
    visit_figures(s, add_row, &r);
    if (!cli_table_finish(&r.table, error))
        return false;
    if (r.zeros)
        printf("\nGreeks that are exactly 0 are left out (%zu).\n", r.zeros);
    if (!is_csv)
        cli_print_run(aj_result_about(s->base), &s->about);
    return true;
}

/* ---- The whole ---- */

static void name_if_broken(const sheet *s, const figure *f, void *data) {
    size_t *broken = data;
    if (isfinite(f->estimate.value))
        return;
    if (++*broken > MOST_NAMED)
        return;
    const char *output = aj_tape_output_name(s->kernel->tape, f->output);
    char place[48] = "";
    if (f->scenario != AJ_BASE)
        aj_format(place, sizeof place, " in scenario %zu", f->scenario);
    if (f->by == AJ_NOT_FOUND)
        cli_say("the Greek of '%s' by '%s' is not finite%s", output, input_name(s, f->input),
                place);
    else
        cli_say("the gamma of '%s' by '%s' and '%s' is not finite%s", output, input_name(s, f->by),
                input_name(s, f->input), place);
}

int cli_print_risk(const cli_options *options, const aj_risk *risk) {
    sheet s = {.base = aj_risk_result(risk, AJ_BASE), .risk = risk, .about = *aj_risk_about(risk)};
    aj_error error;
    s.kernel = aj_kernel_about(aj_result_about(s.base)->kernel);
    cli_progress_erase();
    if (options->format == CLI_JSON)
        print_json(&s);
    else if (!print_rows(&s, options->format == CLI_CSV, &error))
        return cli_fail(&error);
    cli_print_run_warnings(s.base, risk);
    size_t broken = 0;
    visit_figures(&s, name_if_broken, &broken);
    if (broken > MOST_NAMED)
        cli_say("nor are %zu more", broken - MOST_NAMED);
    return broken ? CLI_WRONG_FIGURE : CLI_FINE;
}
