/* Reverse mode: all the values, and then one backward sweep per result. A sweep visits only the
 * nodes that its result depends on, so results with little in common cost little each. */
#include "codegen/passes/sweep.h"

typedef struct adjoints {
    aj_id *of;      /* by node; AJ_NONE is 0 */
    aj_id *waiting; /* a heap of the nodes that have one, the latest on top */
    size_t count;
} adjoints;

static void enqueue(adjoints *a, aj_id id) {
    size_t at = a->count++;
    for (; at && a->waiting[(at - 1) / 2] < id; at = (at - 1) / 2)
        a->waiting[at] = a->waiting[(at - 1) / 2];
    a->waiting[at] = id;
}

static aj_id take_latest(adjoints *a) {
    aj_id latest = a->waiting[0], moved = a->waiting[--a->count];
    size_t at = 0;
    for (size_t child = 1; child < a->count; at = child, child = 2 * at + 1) {
        child += child + 1 < a->count && a->waiting[child + 1] > a->waiting[child];
        if (a->waiting[child] < moved)
            break;
        a->waiting[at] = a->waiting[child];
    }
    a->waiting[at] = moved;
    return latest;
}

static void pass_back(aj_sweep *s, adjoints *a, size_t result) {
    aj_id id = take_latest(a), adjoint = a->of[id];
    const aj_node *node = &s->from->nodes.items[id];
    a->of[id] = AJ_NONE;
    if (node->op == AJ_OP_INPUT)
        aj_sweep_found(s, result, node->immediate, adjoint);
    for (size_t k = 0; k < node->count; k++) {
        aj_id operand = aj_operands(s->from, node)[k];
        if (!aj_sweep_flows(s, id, k))
            continue;
        if (a->of[operand] == AJ_NONE)
            enqueue(a, operand);
        a->of[operand] = aj_sweep_carry(s, id, k, adjoint, a->of[operand]);
    }
}

void aj_sweep_reverse(aj_sweep *sweep) {
    size_t count = sweep->from->nodes.count;
    aj_arena scratch = {0};
    adjoints a = {.of = aj_arena_array(&scratch, count, aj_id),
                  .waiting = aj_arena_array(&scratch, count, aj_id)};
    sweep->builder.failed |= scratch.failed;
    for (aj_id i = 0; !scratch.failed && i < count; i++) {
        aj_sweep_value(sweep, i);
        a.of[i] = AJ_NONE;
    }
    sweep->forward = aj_sweep_builds(sweep) ? sweep->builder.program->nodes.count : 0;
    for (size_t r = 0; r < sweep->request->results && aj_sweep_going(sweep); r++) {
        aj_id id = sweep->from->results.items[r];
        if (!sweep->active[id])
            continue;
        a.of[id] = aj_sweep_unit(sweep);
        enqueue(&a, id);
        while (a.count && aj_sweep_going(sweep))
            pass_back(sweep, &a, r);
    }
    aj_arena_free(&scratch);
}
