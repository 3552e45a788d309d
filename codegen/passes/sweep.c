#include "codegen/passes/sweep.h"

enum hazard {
    FLOORED = 1,  /* exactly 0 on some paths: a max or the like, perhaps scaled */
    STEEP = 2,    /* floored and under a square root, so that its adjoint can be infinite */
    NEEDED = 4,   /* reaches a result other than through the branch of a select */
    UNDEFINED = 8 /* may be NaN where its branch is not taken */
};

static bool chooses(aj_opcode op) { return op == AJ_OP_SELECT || op == AJ_OP_PICK; }
static bool scales(aj_opcode op) { return op == AJ_OP_MUL || op == AJ_OP_DIV || op == AJ_OP_NEG; }

static bool has_partial(aj_opcode op, size_t k) {
    if (op == AJ_OP_STOP || op == AJ_OP_CALL || op == AJ_OP_SHARE || op == AJ_OP_REQUIRE)
        return false;
    return op == AJ_OP_ATTACH ? k < 2 : !chooses(op) || k > 0;
}

void aj_mark_active(const aj_program *program, const bool *wanted, bool *active) {
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        active[i] = node->op == AJ_OP_INPUT && wanted[node->immediate];
        for (size_t k = 0; k < node->count; k++)
            active[i] |= has_partial(node->op, k) && active[aj_operands(program, node)[k]];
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
            useful[operand] |= useful[i] && has_partial(node->op, k);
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
        bool partial_function = op == AJ_OP_SQRT || op == AJ_OP_LOG || op == AJ_OP_DIV;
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

/* Operand k's share of a max or min. If both need one, the second takes what the first leaves. */
static aj_id share_of(aj_sweep *s, aj_id id, size_t k) {
    aj_builder *b = &s->builder;
    const aj_node *node = &s->from->nodes.items[id];
    const aj_id *operands = s->from->operands.items + node->first;
    bool is_rest = k == 1 && aj_sweep_flows(s, id, 0);
    size_t greater = (is_rest ? 0 : k) ^ (node->op == AJ_OP_MIN);
    aj_id share =
        aj_build2(b, AJ_OP_SHARE, s->names[operands[greater]], s->names[operands[1 - greater]]);
    return is_rest ? aj_build2(b, AJ_OP_SUB, aj_build_constant(b, 1), share) : share;
}

/* A share is one value to keep for the backward sweep, in place of two operands. */
static void share_early(aj_sweep *s, aj_id id) {
    const aj_node *node = &s->from->nodes.items[id];
    if (!s->active[id] || (node->op != AJ_OP_MAX && node->op != AJ_OP_MIN))
        return;
    for (size_t k = 0; k < node->count; k++)
        if (aj_is_leaf(s->from->nodes.items[aj_operands(s->from, node)[k]].op))
            return;
    share_of(s, id, aj_sweep_flows(s, id, 0) ? 0 : 1);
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
    return has_partial(node->op, k) && sweep->active[sweep->from->operands.items[node->first + k]];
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

static aj_id over(aj_builder *b, double numerator, aj_id x) {
    return aj_build2(b, AJ_OP_DIV, aj_build_constant(b, numerator), x);
}

static aj_id sign_of(aj_builder *b, aj_id x) {
    aj_id zero = aj_build_constant(b, 0), above = aj_build2(b, AJ_OP_SHARE, x, zero);
    return aj_build2(b, AJ_OP_SUB, above, aj_build2(b, AJ_OP_SHARE, zero, x));
}

/* Whether a backward sweep can make the value again from what it keeps anyway. */
static bool is_at_hand(const aj_sweep *s, aj_id id) {
    const aj_node *node = &s->from->nodes.items[id];
    bool at_hand = aj_is_leaf(node->op);
    for (size_t k = 0; node->op == AJ_OP_MUL && k < 2; k++) {
        aj_id factor = aj_operands(s->from, node)[k];
        at_hand |= s->active[factor] && aj_is_leaf(s->from->nodes.items[factor].op);
    }
    return at_hand;
}

/* The seed is divided first, since quotient / y may underflow where the derivative does not.
 * Adjoints need not keep a quotient whose numerator is at hand. */
static aj_id by_divisor(aj_sweep *s, aj_opcode times, aj_id seed, aj_id id) {
    aj_builder *b = &s->builder;
    const aj_id *operands = aj_operands(s->from, &s->from->nodes.items[id]);
    aj_id inverse = over(b, 1, s->names[operands[1]]), quotient = s->names[id];
    if (s->reverse && s->request->recompute && is_at_hand(s, operands[0]))
        quotient = aj_build2(b, times, s->names[operands[0]], inverse);
    aj_id size = aj_build2(b, times, aj_build2(b, times, seed, inverse), quotient);
    return aj_build1(b, AJ_OP_NEG, size);
}

static aj_id times_partial(aj_sweep *s, aj_id id, size_t k, aj_id seed) {
    aj_builder *b = &s->builder;
    const aj_node *node = &s->from->nodes.items[id];
    const aj_id *operands = s->from->operands.items + node->first;
    aj_id value = s->names[id], first = s->names[operands[0]];
    aj_id last = s->names[operands[node->count - 1]], own = k ? last : first,
          other = k ? first : last;
    aj_opcode times = needs_guard(s, id, k) ? AJ_OP_CHAIN : AJ_OP_MUL;
    switch ((aj_opcode)node->op) {
    case AJ_OP_ADD: return seed;
    case AJ_OP_SUB: return k ? aj_build1(b, AJ_OP_NEG, seed) : seed;
    case AJ_OP_NEG: return aj_build1(b, AJ_OP_NEG, seed);
    case AJ_OP_MUL:
    case AJ_OP_CHAIN: return aj_build2(b, times, seed, other);
    case AJ_OP_DIV:
        return k ? by_divisor(s, times, seed, id) : aj_build2(b, times, seed, over(b, 1, last));
    case AJ_OP_EXP: return aj_build2(b, times, seed, value);
    case AJ_OP_LOG: return aj_build2(b, times, seed, over(b, 1, own));
    case AJ_OP_SQRT: return aj_build2(b, times, seed, over(b, 0.5, value));
    case AJ_OP_ABS: return aj_build2(b, times, seed, sign_of(b, own));
    case AJ_OP_MAX:
    case AJ_OP_MIN: return aj_build2(b, times, seed, share_of(s, id, k));
    case AJ_OP_SELECT:
    case AJ_OP_PICK: {
        aj_id zero = aj_build_constant(b, 0);
        return aj_build3(b, AJ_OP_PICK, first, k == 1 ? seed : zero, k == 1 ? zero : seed);
    }
    case AJ_OP_ATTACH: return k ? aj_build2(b, times, seed, last) : seed;
    case AJ_OP_CONST:
    case AJ_OP_INPUT:
    case AJ_OP_NORMAL:
    case AJ_OP_UNIFORM:
    case AJ_OP_STOP:
    case AJ_OP_CALL:
    case AJ_OP_REQUIRE:
    case AJ_OP_SHARE: break;
    }
    return aj_build_constant(b, 0);
}

aj_id aj_sweep_carry(aj_sweep *sweep, aj_id id, size_t k, aj_id seed, aj_id sum) {
    sweep->work++;
    if (!sweep->builder.program)
        return 0;
    aj_id term = times_partial(sweep, id, k, seed);
    return sum == AJ_NONE ? term : aj_build2(&sweep->builder, AJ_OP_ADD, sum, term);
}

void aj_sweep_found(aj_sweep *sweep, size_t result, aj_id input, aj_id node) {
    sweep->work++;
    sweep->builder.failed |= !aj_push(&sweep->found, (aj_derivative){{(aj_id)result, input}, node});
}
