#include "codegen/passes/sweep.h"

#include "codegen/passes/guards.h"

/* While counting, a derivative is known only as one of these. */
enum { COUNTED_UNIT, COUNTED_OTHER };

void aj_mark_active(const aj_program *program, const bool *wanted, bool *active) {
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        active[i] = node->op == AJ_OP_INPUT && wanted[node->immediate];
        for (size_t k = 0; k < node->count; k++)
            active[i] |= aj_has_partial(node->op, k) && active[aj_operands(program, node)[k]];
    }
}

/* Leaves active only the nodes that a differentiated result has a derivative by. */
static void drop_unused(aj_sweep *s, bool *used) {
    for (size_t r = 0; r < s->request->results; r++)
        used[s->from->results.items[r]] = true;
    for (size_t i = s->from->nodes.count; i--;) {
        const aj_node *node = &s->from->nodes.items[i];
        s->active[i] &= used[i];
        for (size_t k = 0; used[i] && k < node->count; k++)
            used[aj_operands(s->from, node)[k]] |= aj_has_partial(node->op, k);
    }
}

bool aj_sweep_open(aj_sweep *sweep) {
    size_t count = sweep->from->nodes.count;
    bool *used = aj_arena_array(&sweep->arena, count, bool);
    sweep->active = aj_arena_array(&sweep->arena, count, bool);
    sweep->hazard = aj_arena_array(&sweep->arena, count, uint8_t);
    sweep->names = aj_arena_array(&sweep->arena, count, aj_id);
    if (sweep->arena.failed)
        return false;
    aj_mark_active(sweep->from, sweep->request->wanted, sweep->active);
    drop_unused(sweep, used);
    if (sweep->request->few_guards)
        aj_find_hazards(sweep);
    return true;
}

void aj_sweep_run(aj_sweep *sweep, aj_mode mode, size_t budget, aj_program *program) {
    if (sweep->builder.failed)
        return;
    sweep->builder.program = program;
    sweep->reverse = mode == AJ_REVERSE;
    sweep->steps = sweep->instructions = sweep->found.count = 0;
    sweep->budget = budget;
    (sweep->reverse ? aj_sweep_reverse : aj_sweep_tangent)(sweep);
}

void aj_sweep_close(aj_sweep *sweep) {
    free(sweep->found.items);
    aj_arena_free(&sweep->arena);
}

aj_id aj_sweep_unit(aj_sweep *sweep) {
    return aj_sweep_builds(sweep) ? aj_build_constant(&sweep->builder, 1) : COUNTED_UNIT;
}

/* Computing a max's share beside its value leaves the backward sweep one value to keep, in place
 * of two operands. A leaf needs no keeping, so there it gains nothing. */
static void share_early(aj_sweep *s, aj_id id) {
    const aj_node *node = &s->from->nodes.items[id];
    if (!s->active[id] || (node->op != AJ_OP_MAX && node->op != AJ_OP_MIN))
        return;
    for (size_t k = 0; k < node->count; k++)
        if (aj_is_leaf(s->from->nodes.items[aj_operands(s->from, node)[k]].op))
            return;
    aj_sweep_share(s, id, aj_sweep_flows(s, id, 0) ? 0 : 1);
}

void aj_sweep_value(aj_sweep *sweep, aj_id id) {
    const aj_node *node = &sweep->from->nodes.items[id];
    if (sweep->in_place || !aj_sweep_builds(sweep))
        sweep->names[id] = id;
    else if (node->count && (node->op == AJ_OP_STOP || node->op == AJ_OP_ATTACH))
        sweep->names[id] = sweep->names[aj_operands(sweep->from, node)[0]];
    else
        sweep->names[id] = aj_build_like(&sweep->builder, sweep->from, id, sweep->names);
    if (sweep->reverse && aj_sweep_builds(sweep))
        share_early(sweep, id);
}

bool aj_sweep_flows(const aj_sweep *sweep, aj_id id, size_t k) {
    const aj_node *node = &sweep->from->nodes.items[id];
    aj_id operand = sweep->from->operands.items[node->first + k];
    return aj_has_partial(node->op, k) && sweep->active[operand];
}

/* A sum passes a derivative on as it is, and a product with a seed of 1 folds away. */
static aj_id count_step(aj_sweep *s, aj_opcode op, size_t k, aj_id seed, aj_id sum) {
    if (op == AJ_OP_ROW) /* an entry's adjoint is a bin, which costs a path nothing */
        return COUNTED_OTHER;
    bool passes_on =
        op == AJ_OP_ADD || op == AJ_OP_SUB || op == AJ_OP_NEG || (op == AJ_OP_ATTACH && k == 0);
    bool multiplies = !passes_on && seed != COUNTED_UNIT, adds = sum != AJ_NONE;
    s->instructions += multiplies + adds;
    return passes_on && !adds ? seed : COUNTED_OTHER;
}

aj_id aj_sweep_carry(aj_sweep *sweep, aj_id id, size_t k, aj_id seed, aj_id sum) {
    sweep->steps++;
    if (!aj_sweep_builds(sweep))
        return count_step(sweep, sweep->from->nodes.items[id].op, k, seed, sum);
    aj_opcode times = aj_needs_guard(sweep, id, k) ? AJ_OP_CHAIN : AJ_OP_MUL;
    return aj_sweep_add_partial(sweep, id, k, times, seed, sum);
}

void aj_sweep_found(aj_sweep *sweep, size_t result, aj_id input, aj_id node) {
    sweep->steps++;
    if (aj_sweep_builds(sweep) &&
        !aj_push(&sweep->found, (aj_derivative){{(aj_id)result, input}, node}))
        sweep->builder.failed = true;
}
