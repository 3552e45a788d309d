#include "codegen/plan.h"

#include "codegen/knot_index.h"

void aj_plan_fill_table(const aj_plan *plan, const double *host_values, double *table) {
    for (size_t e = 0; e < plan->table_size; e++)
        table[e] = host_values[plan->host.program.results.items[plan->outputs + e]];
    for (size_t r = 0; r < plan->hoisted.searched_rows.count; r++) {
        aj_searched_row row = plan->hoisted.searched_rows.items[r];
        aj_index_knots(table + row.start, row.length);
    }
}

void aj_plan_free(aj_plan *plan) {
    aj_hoisted_free(&plan->hoisted);
    free(plan->kernel_columns.items);
    aj_derivatives_free(&plan->kernel);
    aj_derivatives_free(&plan->host);
    free(plan->late.items);
    *plan = (aj_plan){0};
}
