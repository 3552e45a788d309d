/* Reverse mode: all the values, and then one backward sweep per result. A sweep visits only the
 * nodes that its result depends on, so results with little in common cost little each. */
#include "codegen/passes/sweep.h"
#include "codegen/passes/worklist.h"

typedef struct adjoints {
    aj_id *of;           /* by node; AJ_NONE is 0 */
    aj_worklist waiting; /* the nodes that have one */
} adjoints;

static void pass_back(aj_sweep *s, adjoints *a, size_t result) {
    aj_id id = aj_worklist_take(&a->waiting), adjoint = a->of[id];
    const aj_node *node = &s->from->nodes.items[id];
    a->of[id] = AJ_NONE;
    if (node->op == AJ_OP_INPUT)
        aj_sweep_found(s, result, node->immediate, adjoint);
    for (size_t k = 0; k < node->count; k++) {
        aj_id operand = aj_operands(s->from, node)[k];
        if (!aj_sweep_flows(s, id, k))
            continue;
        if (a->of[operand] == AJ_NONE)
            aj_worklist_add(&a->waiting, operand);
        a->of[operand] = aj_sweep_carry(s, id, k, adjoint, a->of[operand]);
    }
}

void aj_sweep_reverse(aj_sweep *sweep) {
    size_t count = sweep->from->nodes.count;
    aj_arena scratch = {0};
    adjoints a = {.of = aj_arena_array(&scratch, count, aj_id),
                  .waiting = aj_worklist_make(count, &scratch)};
    bool is_ready = a.of && a.waiting.words[0];
    sweep->builder.failed |= !is_ready;
    for (aj_id i = 0; is_ready && i < count; i++) {
        aj_sweep_value(sweep, i);
        a.of[i] = AJ_NONE;
    }
    sweep->forward = aj_sweep_builds(sweep) ? sweep->builder.program->nodes.count : 0;
    for (size_t r = 0; is_ready && r < sweep->request->results && aj_sweep_going(sweep); r++) {
        aj_id id = sweep->from->results.items[r];
        if (!sweep->active[id])
            continue;
        a.of[id] = aj_sweep_unit(sweep);
        aj_worklist_add(&a.waiting, id);
        while (a.waiting.count && aj_sweep_going(sweep))
            pass_back(sweep, &a, r);
    }
    aj_arena_free(&scratch);
}
