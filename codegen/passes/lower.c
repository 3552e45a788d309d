#include "codegen/passes/lower.h"

typedef struct lowering {
    const aj_program *from;
    aj_program *to;
    aj_id *names;    /* for a row, the constant that says where it starts */
    uint32_t *start; /* of a row among the table's entries, or of a scatter among the bins */
    /* The results that are collected, as a list for each node. Both hold a result's number plus 1.
     */
    aj_id *first_collected, *next_collected;
    aj_id *bins; /* by result: its own, or AJ_NONE if it is computed */
} lowering;

static const aj_node *operand_node(const lowering *l, const aj_node *node, size_t k) {
    return &l->from->nodes.items[aj_operands(l->from, node)[k]];
}

static uint32_t constant_operand(const lowering *l, const aj_node *node, size_t k) {
    return (uint32_t)l->from->constants.items[operand_node(l, node, k)->immediate];
}

/* Whether the node reads one entry of a row's adjoint, as only a result does. */
static bool is_bin(const lowering *l, const aj_node *node) {
    return node->op == AJ_OP_READ && operand_node(l, node, 0)->op == AJ_OP_SCATTER;
}

static aj_id append(lowering *l, aj_opcode op, aj_id a, aj_id b, aj_id c) {
    aj_node node = {.op = op, .count = aj_primitives[op].operands};
    return aj_program_append(l->to, node, (aj_id[]){a, b, c});
}

/* Hoisting gave the row consecutive entries of the table. */
static aj_id lower_row(lowering *l, const aj_node *row) {
    return aj_program_append_constant(l->to, operand_node(l, row, 0)->immediate);
}

static aj_id lower_find(lowering *l, const aj_node *node) {
    const aj_id *operands = aj_operands(l->from, node);
    aj_id length = aj_program_append_constant(l->to, operand_node(l, node, 0)->count);
    return length == AJ_NONE
               ? AJ_NONE
               : append(l, AJ_OP_SEARCH, l->names[operands[1]], l->names[operands[0]], length);
}

/* A chain of scatters starts from a constant, its first bin, and each passes that on. */
static aj_id lower_scatter(lowering *l, aj_id id) {
    const aj_node *node = &l->from->nodes.items[id];
    const aj_id *operands = aj_operands(l->from, node);
    bool is_first = operand_node(l, node, 0)->op == AJ_OP_CONST;
    l->start[id] = is_first ? constant_operand(l, node, 0) : l->start[operands[0]];
    aj_id start = l->names[operands[0]];
    aj_id deposit = append(l, AJ_OP_DEPOSIT, start, l->names[operands[1]], l->names[operands[2]]);
    return deposit == AJ_NONE ? AJ_NONE : start;
}

static aj_id lower_node(lowering *l, aj_id id) {
    const aj_node *node = &l->from->nodes.items[id];
    const aj_id *operands = aj_operands(l->from, node);
    switch (node->op) {
    case AJ_OP_ROW: return lower_row(l, node);
    case AJ_OP_FIND: return lower_find(l, node);
    case AJ_OP_SCATTER: return lower_scatter(l, id);
    case AJ_OP_READ:
        if (is_bin(l, node))
            return l->names[operands[0]];
        return append(l, AJ_OP_GATHER, l->names[operands[0]], l->names[operands[1]], 0);
    default: return aj_program_append_like(l->to, l->from, id, l->names);
    }
}

/* ---- Columns ---- */

static const aj_node *result_node(const lowering *l, size_t r) {
    return &l->from->nodes.items[l->from->results.items[r]];
}

static void choose_collected(lowering *l, aj_derivatives *kernel, size_t most_columns) {
    size_t results = l->from->results.count, first = results - kernel->pairs.count, computed = 0;
    memset(l->bins, 0xFF, results * sizeof *l->bins); /* AJ_NONE */
    for (size_t r = first; r < results; r++)
        computed += !is_bin(l, result_node(l, r));
    for (size_t r = first; most_columns && computed > most_columns && r < results; r++) {
        if (is_bin(l, result_node(l, r)))
            continue;
        aj_id *list = &l->first_collected[l->from->results.items[r]];
        l->bins[r] = (aj_id)kernel->bins++;
        l->next_collected[r] = *list;
        *list = (aj_id)r + 1;
    }
}

static bool add_collects(lowering *l, aj_id id) {
    for (aj_id link = l->first_collected[id]; link; link = l->next_collected[link - 1]) {
        aj_id bin = aj_program_append_constant(l->to, l->bins[link - 1]);
        if (bin == AJ_NONE || append(l, AJ_OP_COLLECT, bin, l->names[id], 0) == AJ_NONE)
            return false;
    }
    return true;
}

static bool add_computed_column(lowering *l, aj_id id) {
    if (aj_is_leaf(l->to->nodes.items[id].op))
        id = append(l, AJ_OP_STOP, id, 0, 0);
    return id != AJ_NONE && aj_push(&l->to->results, id);
}

static bool add_columns(lowering *l, aj_ids *columns) {
    const aj_ids *results = &l->from->results;
    aj_id first_bin = 0;
    for (size_t r = 0; r < results->count; r++) {
        const aj_node *node = result_node(l, r);
        if (is_bin(l, node))
            l->bins[r] = l->start[aj_operands(l->from, node)[0]] + constant_operand(l, node, 1);
        first_bin += l->bins[r] == AJ_NONE;
    }
    for (size_t r = 0; r < results->count; r++) {
        bool is_computed = l->bins[r] == AJ_NONE;
        if (!aj_push(columns, is_computed ? (aj_id)l->to->results.count : first_bin + l->bins[r]) ||
            (is_computed && !add_computed_column(l, l->names[results->items[r]])))
            return false;
    }
    return true;
}

bool aj_lower(aj_derivatives *kernel, size_t most_columns, aj_program *to, aj_ids *columns) {
    const aj_program *from = &kernel->program;
    *to = aj_program_like(from, 2);
    aj_arena scratch = {0};
    lowering l = {.from = from,
                  .to = to,
                  .names = aj_arena_array(&scratch, from->nodes.count, aj_id),
                  .start = aj_arena_array(&scratch, from->nodes.count, uint32_t),
                  .first_collected = aj_arena_array(&scratch, from->nodes.count, aj_id),
                  .next_collected = aj_arena_array(&scratch, from->results.count, aj_id),
                  .bins = aj_arena_array(&scratch, from->results.count, aj_id)};
    bool ok = !scratch.failed;
    if (ok)
        choose_collected(&l, kernel, most_columns);
    for (aj_id id = 0; ok && id < from->nodes.count; id++) {
        l.names[id] = lower_node(&l, id);
        ok = l.names[id] != AJ_NONE && add_collects(&l, id);
    }
    ok = ok && add_columns(&l, columns) && aj_program_prune(to);
    aj_arena_free(&scratch);
    return ok;
}
