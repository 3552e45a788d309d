#include "codegen/passes/hoist.h"

#include "codegen/builder.h"

typedef struct hoister {
    const aj_program *whole;
    aj_hoisted *hoisted;
    aj_builder builder;
    bool *per_path;
    aj_id *names; /* each node in the kernel, or AJ_NONE */
} hoister;

/* Makes a node visible in the kernel, as a constant or a table entry if it is the host's. */
static void import(hoister *h, aj_id id) {
    if (h->names[id] != AJ_NONE)
        return;
    if (h->whole->nodes.items[id].op == AJ_OP_CONST) {
        h->names[id] = aj_build_like(&h->builder, h->whole, id, h->names);
        return;
    }
    h->names[id] = aj_build_input(&h->builder, h->hoisted->table.count);
    h->builder.failed |= !aj_push(&h->hoisted->table, id);
}

static void place(hoister *h, aj_id id, bool no_hoist) {
    const aj_node *node = &h->whole->nodes.items[id];
    const aj_id *operands = aj_operands(h->whole, node);
    bool per_path = aj_is_draw(node->op) || (no_hoist && node->count);
    for (size_t k = 0; k < node->count; k++)
        per_path |= h->per_path[operands[k]];
    for (size_t k = 0; per_path && k < node->count; k++)
        import(h, operands[k]);
    h->per_path[id] = per_path;
    h->names[id] = per_path ? aj_build_like(&h->builder, h->whole, id, h->names) : AJ_NONE;
}

static void place_output(hoister *h, aj_id id, bool no_hoist) {
    aj_id column = AJ_NONE;
    if (no_hoist || h->per_path[id]) {
        column = (aj_id)h->hoisted->kernel.results.count;
        import(h, id);
        aj_build_result(&h->builder, h->names[id]);
    }
    h->builder.failed |= !aj_push(&h->hoisted->columns, column);
}

bool aj_hoist(const aj_program *whole, bool no_hoist, aj_hoisted *hoisted) {
    *hoisted = (aj_hoisted){.kernel.natives = whole->natives};
    aj_arena scratch = {0};
    hoister h = {.whole = whole,
                 .hoisted = hoisted,
                 .builder.program = &hoisted->kernel,
                 .per_path = aj_arena_array(&scratch, whole->nodes.count, bool),
                 .names = aj_arena_array(&scratch, whole->nodes.count, aj_id)};
    h.builder.failed = scratch.failed;
    for (aj_id i = 0; !h.builder.failed && i < whole->nodes.count; i++)
        place(&h, i, no_hoist);
    for (size_t r = 0; !h.builder.failed && r < whole->results.count; r++)
        place_output(&h, whole->results.items[r], no_hoist);
    aj_arena_free(&scratch);
    return aj_builder_close(&h.builder);
}

void aj_hoisted_free(aj_hoisted *hoisted) {
    aj_program_free(&hoisted->kernel);
    free(hoisted->table.items);
    free(hoisted->columns.items);
    *hoisted = (aj_hoisted){0};
}
