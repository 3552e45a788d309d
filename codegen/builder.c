#include "codegen/builder.h"

/* An equal node would read the same newest operand, so each node lists the first few that have it
 * as their newest. That search stays in memory just written; a hash table, which on a long program
 * misses the cache every time, holds only the leaves and the readers beyond those few. */
enum { LISTED_READERS = 4 };

/* Both are a node's number plus 1, or 0 for none. */
struct aj_builder_links {
    aj_id first_reader, next_sibling;
};

struct aj_builder_slot {
    uint32_t hash;
    aj_id successor; /* the node's number plus 1, or 0 where empty */
};

/* What makes two nodes equal. */
typedef struct key {
    aj_opcode op;
    unsigned count;
    const aj_id *operands;
    uint64_t payload; /* a constant's bits, or the immediate */
} key;

static uint64_t bits_of(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static uint64_t mix(uint64_t x) {
    x = (x ^ x >> 31) * 0x9E3779B97F4A7C15;
    return x ^ x >> 29;
}

static uint32_t hash_of(const key *k) {
    uint64_t hash = mix(mix(k->payload) + k->op);
    for (size_t i = 0; i < k->count; i++) /* a sum, so that a + b meets b + a */
        hash += mix(k->operands[i] + ((aj_commutes(k->op) ? 1 : i + 1) << 32));
    return (uint32_t)(mix(hash) >> 16);
}

static bool matches(const aj_program *program, aj_id id, const key *k) {
    const aj_node *node = &program->nodes.items[id];
    if (node->op != k->op || node->count != k->count)
        return false;
    if (node->op == AJ_OP_CONST)
        return bits_of(program->constants.items[node->immediate]) == k->payload;
    const aj_id *operands = aj_operands(program, node);
    bool same = node->immediate == k->payload;
    for (size_t i = 0; i < k->count; i++)
        same &= operands[i] == k->operands[i];
    return same || (k->count == 2 && aj_commutes(k->op) && operands[0] == k->operands[1] &&
                    operands[1] == k->operands[0]);
}

static bool make_room(aj_builder *b) {
    if (2 * b->used < b->slot_count)
        return true;
    size_t count = aj_larger(256, (b->slot_count < 1 << 20 ? 4 : 2) * b->slot_count);
    struct aj_builder_slot *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < b->slot_count; i++) {
        if (!b->slots[i].successor)
            continue;
        size_t at = b->slots[i].hash & (count - 1);
        while (slots[at].successor)
            at = (at + 1) & (count - 1);
        slots[at] = b->slots[i];
    }
    free(b->slots);
    b->slots = slots;
    b->slot_count = count;
    return true;
}

static aj_id append(aj_program *program, const key *k) {
    double number;
    memcpy(&number, &k->payload, sizeof number);
    if (k->op == AJ_OP_CONST)
        return aj_program_append_constant(program, number);
    aj_node node = {.op = k->op, .count = k->count, .immediate = (uint32_t)k->payload};
    return aj_program_append(program, node, k->operands);
}

static aj_id share_by_hash(aj_builder *b, key k) {
    b->failed = b->failed || !make_room(b);
    if (b->failed)
        return 0;
    uint32_t hash = hash_of(&k);
    size_t mask = b->slot_count - 1, at = hash & mask;
    for (; b->slots[at].successor; at = (at + 1) & mask)
        if (b->slots[at].hash == hash && matches(b->program, b->slots[at].successor - 1, &k))
            return b->slots[at].successor - 1;
    aj_id id = append(b->program, &k);
    b->failed = id == AJ_NONE;
    b->slots[at] = (struct aj_builder_slot){hash, id + 1};
    b->used++;
    return b->failed ? 0 : id;
}

static bool link_all_nodes(aj_builder *b) {
    while (b->links.count <= b->program->nodes.count)
        if (!aj_push(&b->links, (struct aj_builder_links){0}))
            return false;
    return true;
}

/* Draws differ in their numbers, so they are never merged. */
static aj_id share(aj_builder *b, key k) {
    if (k.count == 0)
        return share_by_hash(b, k);
    b->failed = b->failed || !link_all_nodes(b);
    if (b->failed)
        return 0;
    size_t newest = 0;
    for (size_t i = 0; i < k.count; i++)
        newest = aj_larger(newest, k.operands[i]);
    aj_id *link = &b->links.items[newest].first_reader;
    for (int listed = 0; listed < LISTED_READERS; listed++) {
        if (*link == 0) {
            *link = append(b->program, &k) + 1;
            b->failed = *link == 0;
            return b->failed ? 0 : *link - 1;
        }
        if (matches(b->program, *link - 1, &k))
            return *link - 1;
        link = &b->links.items[*link - 1].next_sibling;
    }
    return share_by_hash(b, k);
}

aj_id aj_build_constant(aj_builder *builder, double number) {
    return share(builder, (key){.op = AJ_OP_CONST, .payload = bits_of(number)});
}

aj_id aj_build_input(aj_builder *builder, size_t input) {
    return share(builder, (key){.op = AJ_OP_INPUT, .payload = input});
}

static bool is(const aj_builder *b, aj_id id, aj_opcode op) {
    return !b->failed && b->program->nodes.items[id].op == op;
}

static aj_id operand(const aj_builder *b, aj_id id, size_t k) {
    return b->program->operands.items[b->program->nodes.items[id].first + k];
}

/* NaN unless the node is a constant. */
static double number(const aj_builder *b, aj_id id) {
    const aj_program *p = b->program;
    return is(b, id, AJ_OP_CONST) ? p->constants.items[p->nodes.items[id].immediate] : NAN;
}

/* x * 0 stays, since x may be NaN. */
static aj_id fold_product(aj_builder *b, aj_opcode op, aj_id x, double factor, aj_id constant) {
    if (factor == 1)
        return x;
    if (factor == -1)
        return aj_build1(b, AJ_OP_NEG, x);
    if (op == AJ_OP_CHAIN && isfinite(factor))
        return factor == 0 ? aj_build_constant(b, 0) : aj_build2(b, AJ_OP_MUL, x, constant);
    return AJ_NONE;
}

/* A factor's sign moves outwards, where a sum can absorb it. */
static aj_id fold_sign(aj_builder *b, aj_id x, aj_id y) {
    aj_id product = is(b, x, AJ_OP_NEG) ? aj_build2(b, AJ_OP_MUL, operand(b, x, 0), y)
                                        : aj_build2(b, AJ_OP_MUL, x, operand(b, y, 0));
    return aj_build1(b, AJ_OP_NEG, product);
}

/* x + 0 stays, since x may be -0. */
static aj_id fold_sum(aj_builder *b, aj_id x, aj_id y) {
    if (is(b, y, AJ_OP_NEG))
        return aj_build2(b, AJ_OP_SUB, x, operand(b, y, 0));
    if (is(b, x, AJ_OP_NEG))
        return aj_build2(b, AJ_OP_SUB, y, operand(b, x, 0));
    bool halves = is(b, x, AJ_OP_PICK) && is(b, y, AJ_OP_PICK) &&
                  operand(b, x, 0) == operand(b, y, 0) && number(b, operand(b, x, 2)) == 0 &&
                  number(b, operand(b, y, 1)) == 0;
    return halves ? aj_build3(b, AJ_OP_PICK, operand(b, x, 0), operand(b, x, 1), operand(b, y, 2))
                  : AJ_NONE;
}

/* Only a power of two has an exact reciprocal. Small ones are exact in fp32 too. */
static aj_id fold_quotient(aj_builder *b, aj_id x, double divisor) {
    int exponent = 0;
    if (fabs(frexp(divisor, &exponent)) != 0.5 || abs(exponent) > 64)
        return AJ_NONE;
    return aj_build2(b, AJ_OP_MUL, x, aj_build_constant(b, 1 / divisor));
}

/* A program needs only the value of a `domain`. Its message stays on the tape. */
static aj_id fold_domain(aj_builder *b, aj_id condition) {
    aj_id inside = aj_build_constant(b, -0.0);
    return aj_build3(b, AJ_OP_PICK, condition, inside, aj_build_constant(b, NAN));
}

/* A simpler node with the same value and derivative, or AJ_NONE. */
static aj_id fold(aj_builder *b, aj_opcode op, aj_id x, aj_id y, aj_id z) {
    bool is_constant = is(b, x, AJ_OP_CONST) && is(b, y, AJ_OP_CONST) && is(b, z, AJ_OP_CONST);
    if (is_constant && !aj_has_trait(op, AJ_GIVES_ROW))
        return aj_build_constant(b,
                                 aj_primitive_value(op, number(b, x), number(b, y), number(b, z)));
    switch (op) {
    case AJ_OP_ADD: return fold_sum(b, x, y);
    case AJ_OP_SUB:
        if (is(b, y, AJ_OP_NEG))
            return aj_build2(b, AJ_OP_ADD, x, operand(b, y, 0));
        return bits_of(number(b, y)) == 0 ? x : AJ_NONE;
    case AJ_OP_MUL:
    case AJ_OP_CHAIN:
        if (op == AJ_OP_MUL && (is(b, x, AJ_OP_NEG) || is(b, y, AJ_OP_NEG)))
            return fold_sign(b, x, y);
        return is(b, x, AJ_OP_CONST) ? fold_product(b, op, y, number(b, x), x)
                                     : fold_product(b, op, x, number(b, y), y);
    case AJ_OP_DIV: return fold_quotient(b, x, number(b, y));
    case AJ_OP_NEG: return is(b, x, AJ_OP_NEG) ? operand(b, x, 0) : AJ_NONE;
    case AJ_OP_SELECT:
    case AJ_OP_PICK: return number(b, x) > 0 ? y : number(b, x) <= 0 ? z : AJ_NONE;
    case AJ_OP_ATTACH: return is(b, y, AJ_OP_CONST) || number(b, z) == 0 ? x : AJ_NONE;
    case AJ_OP_REFINED: return x;
    case AJ_OP_DOMAIN: return fold_domain(b, x);
    case AJ_OP_READ:
        return is(b, x, AJ_OP_ROW) && is(b, y, AJ_OP_CONST) ? operand(b, x, (size_t)number(b, y))
                                                            : AJ_NONE;
    default: return AJ_NONE;
    }
}

aj_id aj_build(aj_builder *builder, aj_opcode op, const aj_id *operands) {
    size_t count = aj_primitives[op].operands;
    aj_id second = count > 1 ? operands[1] : operands[0];
    aj_id last = count > 2 ? operands[2] : second;
    aj_id folded = fold(builder, op, operands[0], second, last);
    return folded != AJ_NONE ? folded : share(builder, (key){op, (unsigned)count, operands, 0});
}

aj_id aj_build_row(aj_builder *builder, const aj_id *entries, size_t count) {
    return share(builder, (key){AJ_OP_ROW, (unsigned)count, entries, 0});
}

aj_id aj_build_with(aj_builder *builder, const aj_node *like, const aj_id *operands) {
    if (like->count == 0 || aj_has_trait(like->op, AJ_VARIADIC | AJ_SOLVES))
        return share(builder, (key){like->op, like->count, operands, like->immediate});
    return aj_build(builder, like->op, operands);
}

/* `operands` is room for the node's. */
static aj_id build_renamed(aj_builder *builder, const aj_program *from, const aj_node *node,
                           const aj_id *names, aj_id *operands) {
    for (size_t k = 0; k < node->count; k++)
        operands[k] = names[aj_operands(from, node)[k]];
    return aj_build_with(builder, node, operands);
}

aj_id aj_build_like(aj_builder *builder, const aj_program *from, aj_id id, const aj_id *names) {
    const aj_node *node = &from->nodes.items[id];
    aj_id few[3] = {0};
    if (node->op == AJ_OP_CONST)
        return aj_build_constant(builder, from->constants.items[node->immediate]);
    if (node->count <= AJ_COUNT(few))
        return build_renamed(builder, from, node, names, few);
    aj_id *many = calloc(node->count, sizeof *many);
    builder->failed |= !many;
    aj_id built = many ? build_renamed(builder, from, node, names, many) : 0;
    free(many);
    return built;
}

void aj_build_result(aj_builder *builder, aj_id id) {
    builder->failed |= !aj_push(&builder->program->results, id);
}

bool aj_builder_close(aj_builder *builder) {
    free(builder->links.items);
    free(builder->slots);
    *builder = (aj_builder){.program = builder->program, .failed = builder->failed};
    return !builder->failed;
}

bool aj_builder_finish(aj_builder *builder) {
    if (!aj_builder_close(builder))
        return false;
    return aj_program_prune(builder->program);
}
