/* Prices, Greeks, gammas and scenarios as a table or as CSV. */
#include "frontends/cli/commands.h"
#include "frontends/cli/figures.h"

#include <stdio.h>

/* A column for each moved input, in the row of each Greek, is quadratic in a wide scenario file. */
enum { MOST_INPUT_COLUMNS = 8 };

typedef struct rows {
    cli_table table;
    size_t input_columns;  /* one for each moved input, or none */
    bool drops_zeros;      /* and not only those that are always 0 */
    bool is_named;         /* whether the current scenario has had a row */
    aj_roundoff *roundoff; /* of that scenario; NULL in CSV, which is exact */
    size_t derivatives;    /* shown so far */
    bool has_theta;
} rows;

static void add_header(const cli_figures *all, rows *r) {
    cli_table *table = &r->table;
    cli_table_titles(table, all->about->scenario_count ? "scenario" : "");
    for (size_t n = 0; table->is_csv && n < all->shift_count; n++) {
        const aj_grid_axis *axis = &all->about->grid[all->shifts[n]];
        cli_table_text(table, "%s%s", axis->ladder.input, aj_move_sign(axis->move));
    }
    for (size_t m = 0; m < r->input_columns; m++)
        cli_table_text(table, "%s", cli_input_name(all, all->about->moved[m]));
    cli_table_titles(table, "output");
    if (table->is_csv)
        cli_table_titles(table, all->about->gamma_count ? "greek,gamma" : "greek");
    cli_table_titles(table, "value,error");
    if (all->about->scenario_count)
        cli_table_titles(table, table->is_csv ? "change,change_error" : "change,error");
    cli_table_titles(table, all->about->gamma_count ? "method" : "");
    cli_table_end_row(table);
}

static void add_moved(const cli_figures *all, size_t scenario, size_t moved, cli_table *table) {
    size_t input = all->about->moved[moved];
    double value = cli_moved_value(all, scenario, moved);
    if (aj_tape_input_is_date(all->tape, input))
        cli_table_text(table, "%s", aj_input_format(all->tape, input, value).text);
    else
        cli_table_number(table, value, 15);
}

/* People see a scenario's name and inputs once, and CSV has them in every row. */
static void name_scenario(const cli_figures *all, size_t scenario, rows *r) {
    cli_table *table = &r->table;
    if (!table->is_csv && r->is_named) {
        cli_table_blanks(table, 1 + r->input_columns);
        return;
    }
    const char *label = scenario == AJ_BASE ? "base" : aj_risk_label(all->risk, scenario);
    if (label)
        cli_table_text(table, "%s", label);
    else
        cli_table_text(table, "%zu", scenario);
    for (size_t n = 0; table->is_csv && n < all->shift_count; n++)
        cli_table_number(table, cli_shift(all, scenario, n), 15);
    for (size_t m = 0; m < r->input_columns; m++)
        add_moved(all, scenario, m, table);
    r->is_named = true;
}

/* In place of columns: a row for each input that differs from the base's. */
static void add_input_rows(const cli_figures *all, size_t scenario, rows *r) {
    for (size_t m = 0; m < all->about->moved_count; m++) {
        if (cli_moved_value(all, scenario, m) == cli_moved_value(all, AJ_BASE, m))
            continue;
        name_scenario(all, scenario, r);
        cli_table_text(&r->table, "input %s", cli_input_name(all, all->about->moved[m]));
        add_moved(all, scenario, m, &r->table);
        cli_table_end_row(&r->table);
    }
}

static void name_figure(const cli_figures *all, const cli_figure *f, cli_table *table) {
    const char *input = cli_input_name(all, f->input), *by = cli_input_name(all, f->by);
    if (table->is_csv || f->input == AJ_NOT_FOUND)
        cli_table_text(table, "%s", aj_tape_output_name(all->tape, f->output));
    else if (f->by == AJ_NOT_FOUND)
        cli_table_text(table, "  d/d %s", input);
    else
        cli_table_text(table, "  d2/d %s d %s", by, input);
    if (table->is_csv)
        cli_table_text(table, "%s", input);
    if (table->is_csv && all->about->gamma_count)
        cli_table_text(table, "%s", by);
}

static void add_figure(const cli_figures *all, const cli_figure *f, void *data) {
    rows *r = data;
    cli_table *table = &r->table;
    bool is_value = f->input == AJ_NOT_FOUND;
    if (r->drops_zeros && !is_value && f->estimate.value == 0 && f->estimate.error == 0)
        return;
    r->derivatives += !is_value;
    r->has_theta |= aj_tape_input_is_date(all->tape, f->input);
    if (all->about->scenario_count)
        name_scenario(all, f->scenario, r);
    name_figure(all, f, table);
    bool is_roundoff = aj_is_roundoff(r->roundoff, f->output, f->by, f->input);
    cli_table_estimate(table, is_roundoff ? (aj_estimate){0, 0} : f->estimate);
    if (is_value && f->scenario != AJ_BASE)
        cli_table_estimate(table, aj_risk_change(all->risk, f->scenario, f->output));
    else
        cli_table_blanks(table, all->about->scenario_count ? 2 : 0);
    if (f->by != AJ_NOT_FOUND)
        cli_table_text(table, "%s", aj_risk_gamma_method(all->risk, f->output, f->by));
    else
        cli_table_blanks(table, all->about->gamma_count ? 1 : 0);
    cli_table_end_row(table);
}

static void add_scenario(const cli_figures *all, size_t scenario, rows *r) {
    r->is_named = false;
    if (!r->table.is_csv) {
        r->roundoff = aj_risk_roundoff(all->risk, scenario, NULL);
        r->table.text.failed |= !r->roundoff;
        if (!r->input_columns && !all->about->grid_count) /* a grid's labels say what moved */
            add_input_rows(all, scenario, r);
    }
    cli_visit_scenario(all, scenario, add_figure, r);
    aj_roundoff_free(r->roundoff);
}

static size_t derivatives_asked_for(const cli_figures *all) {
    size_t outputs = 0;
    for (size_t output = 0; output < aj_tape_outputs(all->tape); output++)
        outputs += aj_kernel_has_greeks(all->kernel, output);
    size_t greeks = outputs * aj_kernel_about(all->kernel)->greek_count;
    return greeks * (1 + all->about->gamma_count) * (1 + all->about->scenario_count);
}

static void print_footer(const cli_figures *all, const rows *r) {
    size_t zeros = derivatives_asked_for(all) - r->derivatives;
    if (zeros)
        printf("\nGreeks that are exactly 0 are left out (%zu).\n", zeros);
    if (r->has_theta)
        printf("\nA Greek by a date is per day, as the date moves forward.\n");
    cli_print_solves(all->base);
    cli_print_run(aj_result_about(all->base),
                  &(cli_times){all->about->compile_seconds, all->about->run_seconds});
}

bool cli_print_figures(const aj_risk *risk, bool is_csv, bool is_sparse, aj_error *error) {
    cli_figures all = cli_figures_of(risk, is_sparse);
    /* In a book, most trades do not depend on most inputs. */
    rows r = {.table.is_csv = is_csv, .drops_zeros = !is_csv && aj_tape_outputs(all.tape) > 1};
    all.is_sparse |= r.drops_zeros;
    bool has_every_column = is_csv && !is_sparse;
    if (has_every_column || all.about->moved_count <= MOST_INPUT_COLUMNS)
        r.input_columns = all.about->moved_count;
    add_header(&all, &r);
    for (size_t point = 0; point <= all.about->scenario_count; point++)
        add_scenario(&all, cli_scenario_at(point), &r);
    if (!cli_table_finish(&r.table, error))
        return false;
    if (!is_csv)
        print_footer(&all, &r);
    return true;
}
