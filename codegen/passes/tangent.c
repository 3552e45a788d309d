/* Tangent mode: each value is followed by its derivatives, so nothing is stored for later. A node
 * has one only for each input that it depends on, so a book whose trades have their own inputs
 * costs in proportion to its size. */
#include "codegen/passes/sweep.h"

typedef struct tangent {
    aj_id input, node;
} tangent;

typedef struct tangents {
    AJ_VECTOR(tangent) all; /* node by node, and for each in order of input */
    size_t *start;          /* where each node's begin, and so where the one before ends */
} tangents;

typedef struct cursor {
    size_t at, end;
} cursor;

enum { MOST_OPERANDS = 3 }; /* no derivative flows through a call */

static aj_id next_input(const tangents *t, cursor c) {
    return c.at < c.end ? t->all.items[c.at].input : AJ_NONE;
}

/* Merges the operands' lists. */
static void push_forward(aj_sweep *s, tangents *t, aj_id id) {
    const aj_node *node = &s->from->nodes.items[id];
    cursor lists[MOST_OPERANDS] = {{0}};
    for (size_t k = 0; k < node->count && k < MOST_OPERANDS; k++) {
        aj_id operand = aj_operands(s->from, node)[k];
        if (aj_sweep_flows(s, id, k))
            lists[k] = (cursor){t->start[operand], t->start[operand + 1]};
    }
    while (aj_sweep_going(s)) {
        tangent sum = {AJ_NONE, AJ_NONE};
        for (size_t k = 0; k < MOST_OPERANDS; k++)
            sum.input = (aj_id)aj_smaller(sum.input, next_input(t, lists[k]));
        if (sum.input == AJ_NONE)
            return;
        for (size_t k = 0; k < MOST_OPERANDS; k++)
            if (next_input(t, lists[k]) == sum.input)
                sum.node = aj_sweep_carry(s, id, k, t->all.items[lists[k].at++].node, sum.node);
        s->builder.failed |= !aj_push(&t->all, sum);
    }
}

static void visit(aj_sweep *s, tangents *t, aj_id id) {
    const aj_node *node = &s->from->nodes.items[id];
    aj_sweep_value(s, id);
    if (s->active[id] && node->op == AJ_OP_INPUT) {
        tangent unit = {node->immediate, aj_sweep_unit(s)};
        s->builder.failed |= !aj_push(&t->all, unit);
    } else if (s->active[id]) {
        push_forward(s, t, id);
    }
    t->start[id + 1] = t->all.count;
}

void aj_sweep_tangent(aj_sweep *sweep) {
    tangents t = {.start = calloc(sweep->from->nodes.count + 1, sizeof *t.start)};
    if (!t.start || !aj_reserve(&t.all, 1))
        sweep->builder.failed = true;
    for (aj_id i = 0; i < sweep->from->nodes.count && aj_sweep_going(sweep); i++)
        visit(sweep, &t, i);
    for (size_t r = 0; r < sweep->request->results && aj_sweep_going(sweep); r++) {
        aj_id id = sweep->from->results.items[r];
        for (size_t at = t.start[id]; at < t.start[id + 1]; at++)
            aj_sweep_found(sweep, r, t.all.items[at].input, t.all.items[at].node);
    }
    free(t.all.items);
    free(t.start);
}
