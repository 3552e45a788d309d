/* An explain as a table or as CSV. An output's row has its two values, and an input's its own. */
#include "frontends/cli/explain.h"

#include <math.h>
#include <stdio.h>

typedef struct rows {
    const aj_explanation *explanation;
    cli_table table;
    size_t output;
    size_t zeros; /* parts that were left out */
} rows;

/* `part` and `element` are "" where the row is not about one. */
static void name_row(rows *r, const char *part, const char *element) {
    const char *output = aj_explain_output(r->explanation, r->output)->name;
    cli_table *table = &r->table;
    if (table->is_csv) {
        cli_table_text(table, "%s", output);
        cli_table_text(table, "%s", part);
        cli_table_text(table, "%s", element);
    } else if (*element) {
        cli_table_text(table, "    %s", element);
    } else {
        cli_table_text(table, *part ? "  %s" : "%s", *part ? part : output);
    }
}

/* An input has no error, so a blank follows each of its two values. */
static void add_input(cli_table *table, const aj_explained_input *input) {
    if (!input) {
        cli_table_blanks(table, 4);
        return;
    }
    cli_table_number(table, input->from, 15);
    cli_table_blanks(table, 1);
    cli_table_number(table, input->to, 15);
    cli_table_blanks(table, 1);
}

static void add_part_row(rows *r, const aj_explained_part *part, const char *within) {
    cli_table *table = &r->table;
    if (!table->is_csv && part->estimate.value == 0 && part->estimate.error == 0) {
        r->zeros++;
        return;
    }
    name_row(r, within ? within : part->name, within ? part->name : "");
    add_input(table, aj_explain_input(r->explanation, part->input));
    cli_table_estimate(table, part->estimate);
    cli_table_end_row(table);
}

static void add_part(rows *r, size_t index) {
    const aj_explained_part *part = aj_explain_part(r->explanation, r->output, index), *element;
    add_part_row(r, part, NULL);
    for (size_t n = 0; (element = aj_explain_element(r->explanation, r->output, index, n)); n++)
        add_part_row(r, element, part->name);
}

static void add_output(rows *r, const aj_explained_output *output) {
    cli_table *table = &r->table;
    name_row(r, "", "");
    cli_table_estimate(table, output->from);
    cli_table_estimate(table, output->to);
    cli_table_estimate(table, output->change);
    cli_table_end_row(table);
    if (!output->is_split && !table->is_csv)
        return;
    for (size_t part = 0; part < output->part_count; part++)
        add_part(r, part);
    name_row(r, "unexplained", "");
    add_input(table, NULL);
    cli_table_estimate(table, output->unexplained);
    cli_table_end_row(table);
}

static aj_date_text day_text(double day) { return aj_date_format(aj_fixed_date((int32_t)day)); }

static void print_dates(const aj_explanation *explanation) {
    const aj_explained_input *input;
    for (size_t i = 0; (input = aj_explain_input(explanation, i)); i++)
        if (input->is_date && fabs(input->to - input->from) > 0)
            printf("\n'%s' went from %s to %s.", input->name, day_text(input->from).text,
                   day_text(input->to).text);
}

static void print_footer(const rows *r) {
    const aj_explain_info *about = aj_explain_about(r->explanation);
    print_dates(r->explanation);
    printf("\nThe Greeks were integrated over %zu runs on the same draws.", about->runs);
    if (r->zeros)
        printf(" Parts that are exactly 0 are left out (%zu).", r->zeros);
    putchar('\n');
    cli_print_run(aj_result_about(about->to),
                  &(cli_times){about->compile_seconds, about->run_seconds});
}

bool cli_print_parts(const aj_explanation *explanation, bool is_csv, aj_error *error) {
    rows r = {explanation, .table.is_csv = is_csv};
    cli_table_titles(&r.table,
                     is_csv ? "output,part,element,from,from_error,to,to_error,change,change_error"
                            : "output,from,error,to,error,change,error");
    cli_table_end_row(&r.table);
    for (const aj_explained_output *output; (output = aj_explain_output(explanation, r.output));
         r.output++)
        add_output(&r, output);
    if (!cli_table_finish(&r.table, error))
        return false;
    if (!is_csv)
        print_footer(&r);
    return true;
}
