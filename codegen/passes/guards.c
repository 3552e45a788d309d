#include "codegen/passes/guards.h"

enum hazard {
    FLOORED = 1,    /* exactly 0 on some paths: a max or the like, perhaps scaled */
    UNDER_ROOT = 2, /* floored and under a square root, so that its adjoint can be infinite */
    NEEDED = 4,     /* reaches a result other than through the branch of a select */
    UNDEFINED = 8   /* may be NaN where its branch is not taken */
};

static bool chooses(aj_opcode op) { return aj_has_trait(op, AJ_CHOOSES); }
static bool scales(aj_opcode op) { return op == AJ_OP_MUL || op == AJ_OP_DIV || op == AJ_OP_NEG; }

static void mark_needed(aj_sweep *s) {
    for (size_t r = 0; r < s->request->results; r++)
        s->hazard[s->from->results.items[r]] = NEEDED;
    for (size_t i = s->from->nodes.count; i--;) {
        const aj_node *node = &s->from->nodes.items[i];
        size_t always_read = chooses(node->op) ? 1 : node->count;
        for (size_t k = 0; k < always_read; k++)
            s->hazard[aj_operands(s->from, node)[k]] |= s->hazard[i] & NEEDED;
    }
}

static void mark_floored_and_undefined(aj_sweep *s) {
    for (size_t i = 0; i < s->from->nodes.count; i++) {
        const aj_node *node = &s->from->nodes.items[i];
        aj_opcode op = node->op;
        uint8_t inherited = 0;
        for (size_t k = 0; k < node->count; k++)
            inherited |= s->hazard[aj_operands(s->from, node)[k]];
        bool floors = op == AJ_OP_MAX || op == AJ_OP_MIN || chooses(op);
        if (floors || (scales(op) && inherited & FLOORED))
            s->hazard[i] |= FLOORED;
        bool may_be_nan = aj_has_trait(op, AJ_RESTRICTED) || inherited & UNDEFINED;
        if (may_be_nan && !(s->hazard[i] & NEEDED))
            s->hazard[i] |= UNDEFINED;
    }
}

static void mark_under_roots(aj_sweep *s) {
    for (size_t i = s->from->nodes.count; i--;) {
        const aj_node *node = &s->from->nodes.items[i];
        bool passes_on = node->op == AJ_OP_SQRT || (scales(node->op) && s->hazard[i] & UNDER_ROOT);
        for (size_t k = 0; passes_on && k < node->count; k++) {
            uint8_t *hazard = &s->hazard[aj_operands(s->from, node)[k]];
            *hazard |= *hazard & FLOORED ? UNDER_ROOT : 0;
        }
    }
}

void aj_find_hazards(aj_sweep *sweep) {
    mark_needed(sweep);
    mark_floored_and_undefined(sweep);
    mark_under_roots(sweep);
}

/* A select drops the tangents of the branch not taken, but an adjoint goes on into it. An adjoint
 * that comes out of a root at 0 stays infinite or NaN until a floored factor absorbs it. */
bool aj_needs_guard(const aj_sweep *sweep, aj_id id, size_t k) {
    const aj_node *node = &sweep->from->nodes.items[id];
    const aj_id *operands = sweep->from->operands.items + node->first;
    if (!sweep->request->few_guards || node->op == AJ_OP_ATTACH || node->op == AJ_OP_CHAIN)
        return true;
    if (!sweep->reverse)
        return node->op == AJ_OP_SQRT && sweep->hazard[operands[0]] & FLOORED;
    if (sweep->hazard[id] & UNDER_ROOT)
        return node->op != AJ_OP_MUL || sweep->hazard[operands[1 - k]] & FLOORED;
    return sweep->hazard[id] & UNDEFINED;
}
