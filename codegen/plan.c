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

size_t aj_plan_figure(const aj_plan *plan, size_t output, size_t input) {
    const aj_pairs *pairs = &plan->host.pairs;
    if (input == AJ_NOT_FOUND)
        return output;
    aj_pair pair = {(aj_id)output, (aj_id)input};
    const aj_pair *found =
        pairs->count ? bsearch(&pair, pairs->items, pairs->count, sizeof pair, aj_pair_order)
                     : NULL;
    return found ? plan->outputs + (size_t)(found - pairs->items) : AJ_NOT_FOUND;
}

void aj_plan_free(aj_plan *plan) {
    aj_hoisted_free(&plan->hoisted);
    free(plan->kernel_columns.items);
    aj_derivatives_free(&plan->kernel);
    aj_derivatives_free(&plan->host);
    free(plan->late.items);
    *plan = (aj_plan){0};
}
