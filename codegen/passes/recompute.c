#include "codegen/passes/recompute.h"

enum {
    MOST_INSTRUCTIONS = 3, /* to make one value again */
    AT_HAND = 64           /* a value used this few nodes ago needs neither storing nor making */
};

typedef struct forward_node {
    bool is_needed; /* by the backward sweep */
    uint8_t cost;   /* of making it again; 0 for a leaf, or a value that is kept */
    uint32_t
        source_shapes; /* a bit for the shape of each needed value that it would be made from */
    uint32_t last_use;
} forward_node;

typedef struct rewriter {
    const aj_program *from;
    aj_program *to;
    size_t forward;
    forward_node *nodes;
    aj_id *names;
    bool failed;
} rewriter;

/* A bit for a cheap opcode, and for whether it reads a leaf; 0 for the other opcodes. */
static uint32_t cheap_shape(const aj_program *program, const aj_node *node) {
    bool reads_leaf = false;
    for (size_t k = 0; k < node->count; k++)
        reads_leaf |= aj_is_leaf(program->nodes.items[aj_operands(program, node)[k]].op);
    return aj_has_trait(node->op, AJ_CHEAP) ? 1U << (2 * node->op + reads_leaf) % 32 : 0;
}

static void mark_needs(rewriter *r) {
    for (size_t i = r->forward; i < r->from->nodes.count; i++) {
        const aj_node *node = &r->from->nodes.items[i];
        for (size_t k = 0; k < node->count; k++) {
            aj_id operand = r->from->operands.items[node->first + k];
            if (operand < r->forward)
                r->nodes[operand].is_needed = true;
        }
    }
}

/* A value made from a needed one of its own shape is probably a recurrence. Keeping only every
 * few of those would lengthen the loop's period, so all are kept. */
static void choose(rewriter *r, aj_id id) {
    const aj_node *node = &r->from->nodes.items[id];
    forward_node *own = &r->nodes[id];
    if (aj_is_leaf(node->op))
        return;
    uint32_t bit = cheap_shape(r->from, node);
    size_t cost = bit ? 1 : MOST_INSTRUCTIONS + 1;
    for (size_t k = 0; k < node->count; k++) {
        const forward_node *operand = &r->nodes[r->from->operands.items[node->first + k]];
        cost += operand->cost;
        own->source_shapes |= operand->source_shapes;
    }
    bool kept = own->is_needed && (cost > MOST_INSTRUCTIONS || own->source_shapes & bit);
    own->cost = kept ? 0 : (uint8_t)aj_smaller(cost, MOST_INSTRUCTIONS + 1);
    own->source_shapes = (kept ? 0 : own->source_shapes) | (own->is_needed ? bit : 0);
}

static void copy(rewriter *r, aj_id id) {
    r->names[id] = aj_program_append_like(r->to, r->from, id, r->names);
    r->failed |= r->names[id] == AJ_NONE;
}

/* It recurses MOST_INSTRUCTIONS deep at most. */
static void bring_to_hand(rewriter *r, aj_id id, aj_id user) {
    if (id >= r->forward || r->nodes[id].cost == 0)
        return;
    const aj_node *node = &r->from->nodes.items[id];
    bool stale = user - aj_larger(r->nodes[id].last_use, id) > AT_HAND;
    for (size_t k = 0; stale && k < node->count; k++)
        bring_to_hand(r, r->from->operands.items[node->first + k], user);
    if (stale)
        copy(r, id);
    r->nodes[id].last_use = user;
}

bool aj_recompute(const aj_program *from, size_t *boundary, aj_program *to) {
    size_t forward = *boundary;
    *to = aj_program_like(from, 2);
    aj_arena scratch = {0};
    rewriter r = {.from = from,
                  .to = to,
                  .forward = forward,
                  .nodes = aj_arena_array(&scratch, forward, forward_node),
                  .names = aj_arena_array(&scratch, from->nodes.count, aj_id)};
    r.failed = scratch.failed;
    if (!r.failed)
        mark_needs(&r);
    for (aj_id i = 0; !r.failed && i < from->nodes.count; i++) {
        const aj_node *node = &from->nodes.items[i];
        if (i < forward)
            choose(&r, i);
        for (size_t k = 0; i >= forward && k < node->count; k++)
            bring_to_hand(&r, from->operands.items[node->first + k], i);
        copy(&r, i);
    }
    bool ok = !r.failed && aj_program_append_results(to, from, r.names) &&
              aj_program_prune_around(to, boundary);
    aj_arena_free(&scratch);
    return ok;
}
