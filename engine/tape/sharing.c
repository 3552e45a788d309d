#include "engine/tape/sharing.h"

/* An equal node would read the same newest operand, so each node lists the first few that have it
 * as their newest. That search stays in memory just written; a hash table, which on a long program
 * misses the cache every time, holds only the leaves and the readers beyond those few. */
enum { LISTED_READERS = 4 };

/* Both are a node's number plus 1, or 0 for none. */
struct aj_sharing_links {
    aj_id first_reader, next_sibling;
};

struct aj_sharing_slot {
    uint32_t hash;
    aj_id successor; /* the node's number plus 1, or 0 where empty */
};

typedef struct key {
    aj_node node;
    const aj_id *operands;
    uint64_t payload; /* a constant's bits, or the immediate */
} key;

static uint64_t mix(uint64_t x) {
    x = (x ^ x >> 31) * 0x9E3779B97F4A7C15;
    return x ^ x >> 29;
}

static uint32_t hash_of(const key *k) {
    uint64_t hash = mix(mix(k->payload) + k->node.op);
    for (uint64_t i = 0; i < k->node.count; i++) /* a sum, so that a + b meets b + a */
        hash += mix(k->operands[i] + ((aj_commutes(k->node.op) ? 1 : i + 1) << 32));
    return (uint32_t)(mix(hash) >> 16);
}

static inline bool matches(const aj_program *program, aj_id id, const key *k) {
    const aj_node *node = &program->nodes.items[id];
    if (node->op != k->node.op || node->flags != k->node.flags || node->count != k->node.count)
        return false;
    if (node->op == AJ_OP_CONST)
        return aj_bits_of(program->constants.items[node->immediate]) == k->payload;
    const aj_id *operands = aj_operands(program, node);
    bool same = node->immediate == k->payload;
    for (size_t i = 0; i < node->count; i++)
        same &= operands[i] == k->operands[i];
    return same || (node->count == 2 && aj_commutes(node->op) && operands[0] == k->operands[1] &&
                    operands[1] == k->operands[0]);
}

static bool make_room(aj_sharing *s) {
    if (2 * s->used < s->slot_count)
        return true;
    size_t count = aj_larger(256, (s->slot_count < 1 << 20 ? 4 : 2) * s->slot_count);
    struct aj_sharing_slot *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < s->slot_count; i++) {
        if (!s->slots[i].successor)
            continue;
        size_t at = s->slots[i].hash & (count - 1);
        while (slots[at].successor)
            at = (at + 1) & (count - 1);
        slots[at] = s->slots[i];
    }
    free(s->slots);
    s->slots = slots;
    s->slot_count = count;
    return true;
}

static aj_id append(aj_program *program, const key *k) {
    return k->node.op == AJ_OP_CONST ? aj_program_append_constant(program, aj_double_of(k->payload))
                                     : aj_program_append(program, k->node, k->operands);
}

static aj_id share_by_hash(aj_sharing *s, aj_program *program, const key *k) {
    if (!make_room(s))
        return AJ_NONE;
    uint32_t hash = hash_of(k);
    size_t mask = s->slot_count - 1, at = hash & mask;
    for (; s->slots[at].successor; at = (at + 1) & mask)
        if (s->slots[at].hash == hash && matches(program, s->slots[at].successor - 1, k))
            return s->slots[at].successor - 1;
    aj_id id = append(program, k);
    s->slots[at] = (struct aj_sharing_slot){hash, id + 1};
    s->used++;
    return id;
}

static bool link_all_nodes(aj_sharing *s, const aj_program *program) {
    while (s->links.count <= program->nodes.count)
        if (!aj_push(&s->links, (struct aj_sharing_links){0}))
            return false;
    return true;
}

aj_id aj_share_node(aj_sharing *sharing, aj_program *program, aj_node node, const aj_id *operands) {
    key k = {node, operands, node.immediate};
    if (node.count == 0)
        return share_by_hash(sharing, program, &k);
    if (!link_all_nodes(sharing, program))
        return AJ_NONE;
    size_t newest = 0;
    for (size_t i = 0; i < node.count; i++)
        newest = aj_larger(newest, operands[i]);
    aj_id *link = &sharing->links.items[newest].first_reader;
    for (int listed = 0; listed < LISTED_READERS; listed++) {
        if (*link == 0)
            return (*link = aj_program_append(program, node, operands) + 1) - 1;
        if (matches(program, *link - 1, &k))
            return *link - 1;
        link = &sharing->links.items[*link - 1].next_sibling;
    }
    return share_by_hash(sharing, program, &k);
}

aj_id aj_share_constant(aj_sharing *sharing, aj_program *program, double number) {
    return share_by_hash(sharing, program, &(key){{.op = AJ_OP_CONST}, NULL, aj_bits_of(number)});
}

void aj_sharing_free(aj_sharing *sharing) {
    free(sharing->links.items);
    free(sharing->slots);
    *sharing = (aj_sharing){0};
}
