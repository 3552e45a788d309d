/* Tangent mode: each value is followed by its derivatives, so nothing is stored for later. A node
 * has one only for each input that it depends on, so a book whose trades have their own inputs
 * costs in proportion to its size. */
#include "codegen/passes/sweep.h"

typedef struct tangent {
    aj_id input, node;
    /* A row's tangent is a row too, and this is AJ_NONE. But where the input moves only one entry,
     * as it always does in a kernel, this is that entry and `node` is its tangent. */
    aj_id entry;
} tangent;

typedef struct tangents {
    AJ_VECTOR(tangent) all; /* node by node, and for each in order of input */
    size_t *start;          /* where each node's begin, and so where the one before ends */
} tangents;

typedef struct cursor {
    size_t at, end;
} cursor;

enum { MOST_OPERANDS = 3 }; /* that derivatives flow from, except in a row */

static void add(aj_sweep *s, tangents *t, tangent added) {
    s->builder.failed |= !aj_push(&t->all, added);
}

static cursor tangents_of_operand(const aj_sweep *s, const tangents *t, aj_id id, size_t k) {
    aj_id operand = aj_operands(s->from, &s->from->nodes.items[id])[k];
    return aj_sweep_flows(s, id, k) ? (cursor){t->start[operand], t->start[operand + 1]}
                                    : (cursor){0};
}

/* ---- Arithmetic ---- */

static aj_id next_input(const tangents *t, cursor c) {
    return c.at < c.end ? t->all.items[c.at].input : AJ_NONE;
}

/* Merges the operands' lists. */
static void push_forward(aj_sweep *s, tangents *t, aj_id id) {
    cursor lists[MOST_OPERANDS] = {{0}};
    for (size_t k = 0; k < s->from->nodes.items[id].count && k < MOST_OPERANDS; k++)
        lists[k] = tangents_of_operand(s, t, id, k);
    while (aj_sweep_going(s)) {
        tangent sum = {AJ_NONE, AJ_NONE, AJ_NONE};
        for (size_t k = 0; k < MOST_OPERANDS; k++)
            sum.input = (aj_id)aj_smaller(sum.input, next_input(t, lists[k]));
        if (sum.input == AJ_NONE)
            return;
        for (size_t k = 0; k < MOST_OPERANDS; k++)
            if (next_input(t, lists[k]) == sum.input)
                sum.node = aj_sweep_carry(s, id, k, t->all.items[lists[k].at++].node, sum.node);
        add(s, t, sum);
    }
}

/* ---- Rows ---- */

static int by_input(const void *a, const void *b) {
    const tangent *x = a, *y = b;
    return (x->input > y->input) - (x->input < y->input);
}

/* The row of one input's tangents, from those of the entries that it moves. */
static aj_id row_of_tangents(aj_sweep *s, const tangent *moved, size_t count, size_t length) {
    s->steps += length;
    s->instructions += length;
    if (!aj_sweep_builds(s))
        return moved->node;
    aj_id *entries = calloc(length, sizeof *entries), zero = aj_build_constant(&s->builder, 0);
    s->builder.failed |= !entries;
    if (!entries)
        return 0;
    for (size_t k = 0; k < length; k++)
        entries[k] = zero;
    for (size_t i = 0; i < count; i++)
        entries[moved[i].entry] = moved[i].node;
    aj_id row = aj_build_row(&s->builder, entries, length);
    free(entries);
    return row;
}

/* Lists the tangents of all the entries, and then makes one of those that share an input. */
static void push_into_row(aj_sweep *s, tangents *t, aj_id id) {
    size_t length = s->from->nodes.items[id].count, first = t->all.count, kept = first;
    for (aj_id k = 0; k < length && aj_sweep_going(s); k++)
        for (cursor c = tangents_of_operand(s, t, id, k); c.at < c.end; c.at++, s->steps++)
            add(s, t, (tangent){t->all.items[c.at].input, t->all.items[c.at].node, k});
    tangent *all = t->all.items;
    qsort(all + first, t->all.count - first, sizeof *all, by_input);
    for (size_t at = first, end = at; at < t->all.count && aj_sweep_going(s); at = end) {
        while (end < t->all.count && all[end].input == all[at].input)
            end++;
        tangent merged = all[at];
        if (end - at > 1)
            merged =
                (tangent){merged.input, row_of_tangents(s, all + at, end - at, length), AJ_NONE};
        all[kept++] = merged;
    }
    t->all.count = kept;
}

static aj_id read_tangent(aj_builder *b, tangent of_row, aj_id cell) {
    if (of_row.entry == AJ_NONE)
        return aj_build2(b, AJ_OP_READ, of_row.node, cell);
    aj_id gap = aj_build2(b, AJ_OP_SUB, cell, aj_build_constant(b, of_row.entry));
    aj_id is_elsewhere = aj_build1(b, AJ_OP_ABS, gap);
    return aj_build3(b, AJ_OP_PICK, is_elsewhere, aj_build_constant(b, 0), of_row.node);
}

static void push_out_of_row(aj_sweep *s, tangents *t, aj_id id) {
    aj_id cell = s->names[aj_operands(s->from, &s->from->nodes.items[id])[1]];
    for (cursor c = tangents_of_operand(s, t, id, 0); c.at < c.end && aj_sweep_going(s); c.at++) {
        tangent of_row = t->all.items[c.at];
        aj_id read = aj_sweep_builds(s) ? read_tangent(&s->builder, of_row, cell) : id;
        s->steps++;
        s->instructions++;
        add(s, t, (tangent){of_row.input, read, AJ_NONE});
    }
}

/* ---- The sweep ---- */

static void differentiate(aj_sweep *s, tangents *t, aj_id id) {
    const aj_node *node = &s->from->nodes.items[id];
    switch (node->op) {
    case AJ_OP_INPUT: add(s, t, (tangent){node->immediate, aj_sweep_unit(s), AJ_NONE}); break;
    case AJ_OP_ROW: push_into_row(s, t, id); break;
    case AJ_OP_READ: push_out_of_row(s, t, id); break;
    default: push_forward(s, t, id);
    }
}

void aj_sweep_tangent(aj_sweep *sweep) {
    tangents t = {.start = calloc(sweep->from->nodes.count + 1, sizeof *t.start)};
    if (!t.start || !aj_reserve(&t.all, 1))
        sweep->builder.failed = true;
    for (aj_id i = 0; i < sweep->from->nodes.count && aj_sweep_going(sweep); i++) {
        aj_sweep_value(sweep, i);
        if (sweep->active[i])
            differentiate(sweep, &t, i);
        t.start[i + 1] = t.all.count;
    }
    for (size_t r = 0; r < sweep->request->results && aj_sweep_going(sweep); r++) {
        aj_id id = sweep->from->results.items[r];
        for (size_t at = t.start[id]; at < t.start[id + 1]; at++)
            aj_sweep_found(sweep, r, t.all.items[at].input, t.all.items[at].node);
    }
    free(t.all.items);
    free(t.start);
}
