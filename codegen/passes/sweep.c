#include "codegen/passes/sweep.h"

enum hazard {
    FLOORED = 1,  /* exactly 0 on some paths: a max or the like, perhaps scaled */
    STEEP = 2,    /* floored and under a square root, so that its adjoint can be infinite */
    NEEDED = 4,   /* reaches a result other than through the branch of a select */
    UNDEFINED = 8 /* may be NaN where its branch is not taken */
};

static bool chooses(aj_opcode op) { return aj_has_trait(op, AJ_CHOOSES); }
static bool scales(aj_opcode op) { return op == AJ_OP_MUL || op == AJ_OP_DIV || op == AJ_OP_NEG; }

void aj_mark_active(const aj_program *program, const bool *wanted, bool *active) {
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        active[i] = node->op == AJ_OP_INPUT && wanted[node->immediate];
        for (size_t k = 0; k < node->count; k++)
            active[i] |= aj_has_partial(node->op, k) && active[aj_operands(program, node)[k]];
    }
}

/* Backwards: which nodes a result differentiates, and which it always needs. */
static void mark_uses(aj_sweep *s, bool *useful) {
    for (size_t r = 0; r < s->request->results; r++) {
        useful[s->from->results.items[r]] = true;
        s->hazard[s->from->results.items[r]] = NEEDED;
    }
    for (size_t i = s->from->nodes.count; i--;) {
        const aj_node *node = &s->from->nodes.items[i];
        s->active[i] &= useful[i];
        for (size_t k = 0; k < node->count; k++) {
            aj_id operand = aj_operands(s->from, node)[k];
            useful[operand] |= useful[i] && aj_has_partial(node->op, k);
            s->hazard[operand] |= chooses(node->op) && k > 0 ? 0 : s->hazard[i] & NEEDED;
        }
    }
}

static void mark_hazards(aj_sweep *s) {
    for (size_t i = 0; i < s->from->nodes.count; i++) {
        const aj_node *node = &s->from->nodes.items[i];
        aj_opcode op = node->op;
        uint8_t inherited = 0;
        for (size_t k = 0; k < node->count; k++)
            inherited |= s->hazard[aj_operands(s->from, node)[k]];
        if (op == AJ_OP_MAX || op == AJ_OP_MIN || chooses(op) ||
            (scales(op) && inherited & FLOORED))
            s->hazard[i] |= FLOORED;
        bool partial_function = aj_has_trait(op, AJ_RESTRICTED);
        if (!(s->hazard[i] & NEEDED) && (partial_function || inherited & UNDEFINED))
            s->hazard[i] |= UNDEFINED;
    }
    for (size_t i = s->from->nodes.count; i--;) {
        const aj_node *node = &s->from->nodes.items[i];
        bool steepens = node->op == AJ_OP_SQRT || (scales(node->op) && s->hazard[i] & STEEP);
        for (size_t k = 0; steepens && k < node->count; k++) {
            uint8_t *hazard = &s->hazard[aj_operands(s->from, node)[k]];
            *hazard |= *hazard & FLOORED ? STEEP : 0;
        }
    }
}

bool aj_sweep_open(aj_sweep *sweep) {
    size_t count = sweep->from->nodes.count;
    bool *useful = aj_arena_array(&sweep->arena, count, bool);
    sweep->active = aj_arena_array(&sweep->arena, count, bool);
    sweep->hazard = aj_arena_array(&sweep->arena, count, uint8_t);
    sweep->names = aj_arena_array(&sweep->arena, count, aj_id);
    if (sweep->arena.failed)
        return false;
    aj_mark_active(sweep->from, sweep->request->wanted, sweep->active);
    mark_uses(sweep, useful);
    mark_hazards(sweep);
    return true;
}

void aj_sweep_close(aj_sweep *sweep) {
    free(sweep->found.items);
    aj_arena_free(&sweep->arena);
}

/* A share is one value to keep for the backward sweep, in place of two operands. */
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
    if (sweep->in_place || !sweep->builder.program)
        sweep->names[id] = id;
    else if (node->count && (node->op == AJ_OP_STOP || node->op == AJ_OP_ATTACH))
        sweep->names[id] = sweep->names[aj_operands(sweep->from, node)[0]];
    else
        sweep->names[id] = aj_build_like(&sweep->builder, sweep->from, id, sweep->names);
    if (sweep->reverse && sweep->builder.program)
        share_early(sweep, id);
}

bool aj_sweep_flows(const aj_sweep *sweep, aj_id id, size_t k) {
    const aj_node *node = &sweep->from->nodes.items[id];
    return aj_has_partial(node->op, k) &&
           sweep->active[sweep->from->operands.items[node->first + k]];
}

/* Whether a hopeful program expects a zero to meet an infinity or NaN on the way to operand `k`. A
 * select drops the tangents of the branch not taken, but an adjoint goes on into it. A steep
 * adjoint is infinite or NaN until a floored factor absorbs it. */
static bool needs_guard(const aj_sweep *s, aj_id id, size_t k) {
    const aj_node *node = &s->from->nodes.items[id];
    const aj_id *operands = s->from->operands.items + node->first;
    if (!s->request->hopeful || node->op == AJ_OP_ATTACH || node->op == AJ_OP_CHAIN)
        return true;
    if (!s->reverse)
        return node->op == AJ_OP_SQRT && s->hazard[operands[0]] & FLOORED;
    if (s->hazard[id] & STEEP)
        return node->op != AJ_OP_MUL || s->hazard[operands[1 - k]] & FLOORED;
    return s->hazard[id] & UNDEFINED;
}

aj_id aj_sweep_carry(aj_sweep *sweep, aj_id id, size_t k, aj_id seed, aj_id sum) {
    sweep->work++;
    if (!sweep->builder.program)
        return 0;
    aj_opcode times = needs_guard(sweep, id, k) ? AJ_OP_CHAIN : AJ_OP_MUL;
    aj_id term = aj_sweep_partial(sweep, id, k, times, seed);
    return sum == AJ_NONE ? term : aj_build2(&sweep->builder, AJ_OP_ADD, sum, term);
}

void aj_sweep_found(aj_sweep *sweep, size_t result, aj_id input, aj_id node) {
    sweep->work++;
    sweep->builder.failed |= !aj_push(&sweep->found, (aj_derivative){{(aj_id)result, input}, node});
}
