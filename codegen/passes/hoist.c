#include "codegen/passes/hoist.h"

#include "codegen/builder.h"
#include "codegen/knot_index.h"
#include "codegen/passes/differentiate.h"

typedef struct hoister {
    const aj_program *whole;
    bool no_hoist;
    aj_hoisted *hoisted;
    aj_builder builder;
    bool *per_path;
    bool *in_kernel; /* computed there, or read there from the host */
    bool *is_searched;
    aj_id *names;                       /* each node in the kernel, or AJ_NONE */
    size_t next_number, next_row_entry; /* in the table */
} hoister;

static void mark_per_path(hoister *h) {
    for (aj_id id = 0; id < h->whole->nodes.count; id++) {
        const aj_node *node = &h->whole->nodes.items[id];
        bool per_path = aj_is_draw(node->op) || (h->no_hoist && node->count);
        for (size_t k = 0; k < node->count; k++)
            per_path |= h->per_path[aj_operands(h->whole, node)[k]];
        h->per_path[id] = per_path && !aj_has_trait(node->op, AJ_GIVES_ROW | AJ_SOLVES);
    }
}

static bool has_column(const hoister *h, aj_id output) {
    return h->no_hoist || h->per_path[output];
}

/* Finds what the kernel needs, and so how the table is laid out. */
static bool size_table(hoister *h) {
    size_t numbers = 0, indexes = 0;
    for (size_t r = 0; r < h->whole->results.count; r++)
        h->in_kernel[h->whole->results.items[r]] = has_column(h, h->whole->results.items[r]);
    for (size_t id = h->whole->nodes.count; id--;) {
        const aj_node *node = &h->whole->nodes.items[id];
        if (!h->in_kernel[id] || node->op == AJ_OP_CONST)
            continue;
        if (node->op == AJ_OP_ROW)
            h->hoisted->row_entries += node->count;
        else if (!h->per_path[id])
            numbers++;
        if (h->is_searched[id])
            indexes += aj_knot_index_size(node->count);
        if (node->op == AJ_OP_FIND && h->per_path[id])
            h->is_searched[aj_operands(h->whole, node)[0]] = true;
        for (size_t k = 0; h->per_path[id] && k < node->count; k++)
            h->in_kernel[aj_operands(h->whole, node)[k]] = true;
    }
    h->next_row_entry = numbers;
    size_t entries = numbers + h->hoisted->row_entries + indexes;
    if (!aj_reserve(&h->hoisted->table, entries))
        return false;
    h->hoisted->table.count = entries;
    return true;
}

static aj_id import_number(hoister *h, aj_id id, size_t entry) {
    h->hoisted->table.items[entry] = id;
    return aj_build_input(&h->builder, entry);
}

/* For the row just imported. Its first knot fills the room until a run writes the index. */
static void leave_room_for_index(hoister *h, const aj_node *row) {
    aj_searched_row searched = {h->next_row_entry - row->count, row->count};
    h->builder.failed |= !aj_push(&h->hoisted->searched_rows, searched);
    for (size_t k = 0; k < aj_knot_index_size(row->count); k++)
        h->hoisted->table.items[h->next_row_entry++] = aj_operands(h->whole, row)[0];
}

static aj_id import_row(hoister *h, aj_id id) {
    const aj_node *row = &h->whole->nodes.items[id];
    aj_id *entries = calloc(row->count, sizeof *entries);
    h->builder.failed |= !entries;
    for (size_t k = 0; entries && k < row->count; k++)
        entries[k] = import_number(h, aj_operands(h->whole, row)[k], h->next_row_entry++);
    if (entries && h->is_searched[id])
        leave_room_for_index(h, row);
    aj_id imported = entries ? aj_build_row(&h->builder, entries, row->count) : 0;
    free(entries);
    return imported;
}

/* Makes a node of the host visible in the kernel, just before its first reader there. */
static void import(hoister *h, aj_id id) {
    const aj_node *node = &h->whole->nodes.items[id];
    if (h->names[id] != AJ_NONE)
        return;
    if (node->op == AJ_OP_CONST)
        h->names[id] = aj_build_like(&h->builder, h->whole, id, h->names);
    else if (node->op == AJ_OP_ROW)
        h->names[id] = import_row(h, id);
    else
        h->names[id] = import_number(h, id, h->next_number++);
}

static void place(hoister *h, aj_id id) {
    const aj_node *node = &h->whole->nodes.items[id];
    h->names[id] = AJ_NONE;
    if (!h->in_kernel[id] || !h->per_path[id])
        return;
    for (size_t k = 0; k < node->count; k++)
        import(h, aj_operands(h->whole, node)[k]);
    h->names[id] = aj_build_like(&h->builder, h->whole, id, h->names);
}

static void place_output(hoister *h, aj_id id) {
    aj_id column = AJ_NONE;
    if (has_column(h, id)) {
        column = (aj_id)h->hoisted->kernel.results.count;
        import(h, id);
        aj_build_result(&h->builder, h->names[id]);
    }
    h->builder.failed |= !aj_push(&h->hoisted->columns, column);
}

static bool choose_entries(const aj_program *whole, const bool *wanted, aj_hoisted *hoisted) {
    bool *active = calloc(whole->nodes.count + 1, sizeof *active);
    hoisted->wanted = calloc(hoisted->table.count + 1, sizeof *hoisted->wanted);
    bool ok = active && hoisted->wanted;
    if (ok)
        aj_mark_active(whole, wanted, active);
    for (size_t e = 0; ok && e < hoisted->table.count; e++)
        hoisted->wanted[e] = active[hoisted->table.items[e]];
    free(active);
    return ok;
}

bool aj_hoist(const aj_program *whole, const bool *wanted, bool no_hoist, aj_hoisted *hoisted) {
    *hoisted = (aj_hoisted){.kernel.natives = whole->natives, .is_bare = no_hoist};
    aj_arena scratch = {0};
    hoister h = {.whole = whole,
                 .no_hoist = no_hoist,
                 .hoisted = hoisted,
                 .builder.program = &hoisted->kernel,
                 .per_path = aj_arena_array(&scratch, whole->nodes.count, bool),
                 .in_kernel = aj_arena_array(&scratch, whole->nodes.count, bool),
                 .is_searched = aj_arena_array(&scratch, whole->nodes.count, bool),
                 .names = aj_arena_array(&scratch, whole->nodes.count, aj_id)};
    if (!scratch.failed)
        mark_per_path(&h);
    h.builder.failed = scratch.failed || !size_table(&h);
    for (aj_id i = 0; !h.builder.failed && i < whole->nodes.count; i++)
        place(&h, i);
    for (size_t r = 0; !h.builder.failed && r < whole->results.count; r++)
        place_output(&h, whole->results.items[r]);
    aj_arena_free(&scratch);
    return aj_builder_close(&h.builder) && choose_entries(whole, wanted, hoisted);
}

void aj_hoisted_free(aj_hoisted *hoisted) {
    aj_program_free(&hoisted->kernel);
    free(hoisted->table.items);
    free(hoisted->searched_rows.items);
    free(hoisted->wanted);
    free(hoisted->columns.items);
    *hoisted = (aj_hoisted){0};
}
