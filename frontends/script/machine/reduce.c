/* The machine's steps over a whole array. Those on its elements take every cell of a table. */
#include "frontends/script/machine/machine.h"

static bool need_array(machine *m, const char *what) {
    return aj_machine_need_kind(m, peek(m, 0), ARRAY, what);
}

static bool yield_count(machine *m, size_t count) {
    return aj_machine_yield(m, 1, number_value(aj_number((double)count)));
}

bool aj_machine_len(machine *m) {
    if (!need_array(m, "the argument of len"))
        return false;
    aj_machine_doubt_labels(m, peek(m, 0)->array, "len");
    return yield_count(m, peek(m, 0)->array->count);
}

bool aj_machine_dimensions(machine *m) { return yield_count(m, aj_rank_of(m, peek(m, 0))); }

bool aj_machine_kind(machine *m) {
    static const char *const names[] = {[NUMBER] = "number",
                                        [DATE] = "date",
                                        [TENOR] = "tenor",
                                        [TEXT] = "text",
                                        [ARRAY] = "array"};
    return aj_machine_yield(m, 1, text_value(names[peek(m, 0)->kind]));
}

static bool add_cell(machine *m, const value *cell, void *context) {
    value *total = context;
    if (!aj_machine_need_kind(m, cell, NUMBER, "each term of a sum"))
        return false;
    *total = number_value(total->kind ? aj_machine_compute(m, I_ADD, total->number, cell->number)
                                      : cell->number);
    return true;
}

bool aj_machine_sum(machine *m) {
    value total = {UNSET};
    return need_array(m, "the argument of sum") &&
           aj_cells_visit(m, peek(m, 0), NULL, add_cell, &total) &&
           aj_machine_yield(m, 1, total.kind ? total : number_value(aj_number(0))) &&
           aj_machine_recorded(m);
}

static bool keep_extreme(machine *m, const value *cell, void *context) {
    value *extreme = context;
    if (extreme->kind != UNSET)
        return aj_machine_extreme(m, m->frame->at->opcode, *extreme, *cell, extreme);
    *extreme = *cell;
    return aj_machine_need_cell(m, cell);
}

static bool extreme_of_two(machine *m) {
    value extreme = *peek(m, 1);
    return keep_extreme(m, peek(m, 0), &extreme) && aj_machine_yield(m, 2, extreme);
}

bool aj_machine_min_or_max(machine *m) {
    if (m->frame->at->n == 2)
        return aj_machine_map(m, 2, extreme_of_two);
    const char *name = m->frame->at->opcode == I_MAX ? "max" : "min";
    if (peek(m, 0)->kind != ARRAY)
        return aj_machine_refuse(m, "%s takes 2 arguments, or one array", name);
    value extreme = {UNSET};
    aj_machine_doubt_labels(m, peek(m, 0)->array, name);
    return aj_cells_visit(m, peek(m, 0), NULL, keep_extreme, &extreme) &&
           (extreme.kind || aj_machine_refuse(m, "an empty array has no %s", name)) &&
           aj_machine_yield(m, 1, extreme);
}

/* ---- Sorting ---- */

typedef AJ_VECTOR(value) value_vector;

static bool take_cell(machine *m, const value *cell, void *context) {
    value_vector *cells = context;
    return aj_machine_need_cell(m, cell) && aj_machine_reserve(m, 1) &&
           (cells->count < AJ_MAX_SCRIPT_ARRAY || aj_machine_refuse_length(m)) &&
           (aj_push(cells, *cell) || aj_fail_memory(&m->error));
}

static bool put_in_order(machine *m, value *low, value *high) {
    value a = *low, b = *high;
    return aj_machine_spend(m, 2) && aj_machine_extreme(m, I_MIN, a, b, low) &&
           aj_machine_extreme(m, I_MAX, a, b, high);
}

/* Batcher's merge exchange (Knuth, The Art of Computer Programming, 5.2.2). Which pairs it compares
 * does not depend on the values, so it can be recorded. */
static bool sort_cells(machine *m, value *cells, size_t count) {
    size_t half = 1;
    while (2 * half < count)
        half *= 2;
    for (size_t p = half; p; p /= 2)
        for (size_t q = half, r = 0, gap = p; gap; gap = q - p, q /= 2, r = p) {
            for (size_t i = 0; i + gap < count; i++)
                if ((i & p) == r && !put_in_order(m, &cells[i], &cells[i + gap]))
                    return false;
        }
    return true;
}

static value next_cell(void *context) {
    const value **next = context;
    return *(*next)++;
}

bool aj_machine_sort(machine *m) {
    value_vector cells = {0};
    bool ok = need_array(m, "the argument of sort") &&
              aj_cells_visit(m, peek(m, 0), NULL, take_cell, &cells) &&
              sort_cells(m, cells.items, cells.count);
    shape list = {.rank = 1, .cells = cells.count, .axes = {{cells.count, NULL}}};
    const value *next = cells.items;
    value sorted;
    if (ok)
        aj_machine_doubt_labels(m, peek(m, 0)->array, "sort");
    ok = ok && aj_cells_build(m, &list, next_cell, &next, &sorted);
    free(cells.items);
    return ok && aj_machine_yield(m, 1, sorted);
}
