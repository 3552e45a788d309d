/* The chain rule's step through one primitive, from its row in engine/tape/primitive.h. */
#include "codegen/passes/sweep.h"

/* One node, and the operand that its partial derivative is taken by. */
typedef struct step {
    aj_sweep *sweep;
    aj_id id;
    size_t k;
    aj_opcode times; /* a plain product, or a guarded one */
} step;

/* Operand k's share of a max or min. If both need one, the second takes what the first leaves. */
aj_id aj_sweep_share(aj_sweep *sweep, aj_id id, size_t k) {
    aj_builder *b = &sweep->builder;
    const aj_node *node = &sweep->from->nodes.items[id];
    const aj_id *operands = aj_operands(sweep->from, node);
    bool takes_the_rest = k == 1 && aj_sweep_flows(sweep, id, 0);
    size_t computed = takes_the_rest ? 0 : k;
    aj_id own = sweep->names[operands[computed]], other = sweep->names[operands[1 - computed]];
    aj_id share = node->op == AJ_OP_MAX ? aj_build2(b, AJ_OP_SHARE, own, other)
                                        : aj_build2(b, AJ_OP_SHARE, other, own);
    return takes_the_rest ? aj_build2(b, AJ_OP_SUB, aj_build_constant(b, 1), share) : share;
}

static aj_id sign_of(aj_builder *b, aj_id x) {
    aj_id zero = aj_build_constant(b, 0);
    aj_id above = aj_build2(b, AJ_OP_SHARE, x, zero);
    aj_id below = aj_build2(b, AJ_OP_SHARE, zero, x);
    return aj_build2(b, AJ_OP_SUB, above, below);
}

/* Whether a backward sweep can make the value again from what it keeps anyway. */
static bool is_cheap_to_remake(const aj_sweep *s, aj_id id) {
    const aj_node *node = &s->from->nodes.items[id];
    bool is_cheap = aj_is_leaf(node->op);
    for (size_t k = 0; node->op == AJ_OP_MUL && k < 2; k++) {
        aj_id factor = aj_operands(s->from, node)[k];
        is_cheap |= s->active[factor] && aj_is_leaf(s->from->nodes.items[factor].op);
    }
    return is_cheap;
}

/* -seed (a / b) / b. The seed is divided first, since (a / b) / b may underflow where the
 * derivative does not. A reverse sweep need not keep a quotient that it can make from a. */
static aj_id by_divisor(const step *at, aj_id seed) {
    aj_sweep *s = at->sweep;
    aj_builder *b = &s->builder;
    const aj_id *operands = aj_operands(s->from, &s->from->nodes.items[at->id]);
    aj_id inverse = aj_build2(b, AJ_OP_DIV, aj_build_constant(b, 1), s->names[operands[1]]);
    aj_id quotient = s->names[at->id];
    if (s->reverse && s->request->recomputes && is_cheap_to_remake(s, operands[0]))
        quotient = aj_build2(b, at->times, s->names[operands[0]], inverse);
    aj_id scaled = aj_build2(b, at->times, seed, inverse);
    return aj_build1(b, AJ_OP_NEG, aj_build2(b, at->times, scaled, quotient));
}

/* The row that a read's adjoint is added into. Each new one gets bins of its own. */
static aj_id row_so_far(const step *at, aj_id sum) {
    aj_sweep *s = at->sweep;
    if (sum != AJ_NONE)
        return sum;
    aj_id row = aj_operands(s->from, &s->from->nodes.items[at->id])[0];
    aj_id zeros = aj_build_constant(&s->builder, (double)s->bins);
    s->bins += s->from->nodes.items[row].count;
    return zeros;
}

static aj_id same_node(aj_builder *builder, aj_id id) {
    (void)builder;
    return id;
}

/* The words of the rows. OF(NAME, ...) is that primitive of up to three nodes or numbers. */
#define NODE(x) _Generic((x), aj_id : same_node, default : aj_build_constant)(builder, x)
#define APPLY(op, x, y, z, ...) aj_build(builder, op, (aj_id[]){NODE(x), NODE(y), NODE(z)})
#define OF(NAME, ...) APPLY(AJ_OP_##NAME, __VA_ARGS__, seed, seed, seed)
#define TIMES(partial) aj_build2(builder, at->times, seed, NODE(partial))
#define SIGN(x) sign_of(builder, x)
#define OWN_SHARE aj_sweep_share(at->sweep, at->id, at->k)
#define BY_DIVISOR by_divisor(at, seed)
#define POSITION ((double)at->k)
#define ROW_SO_FAR row_so_far(at, sum)

#define PARTIALS(NAME, name, number, operands, traits, symbol, value, by_a, by_b, by_c)            \
    case AJ_OP_##NAME: return k == 0 ? NODE(by_a) : k == 1 ? NODE(by_b) : NODE(by_c);

static aj_id partial(const step *at, aj_id seed, aj_id sum) {
    aj_sweep *sweep = at->sweep;
    aj_builder *builder = &sweep->builder;
    const aj_node *node = &sweep->from->nodes.items[at->id];
    size_t k = aj_has_trait(node->op, AJ_VARIADIC) ? 0 : at->k;
    aj_id a = sweep->names[aj_operand_or_last(sweep->from, node, 0)];
    aj_id b = sweep->names[aj_operand_or_last(sweep->from, node, 1)];
    aj_id c = sweep->names[aj_operand_or_last(sweep->from, node, 2)];
    aj_id y = sweep->names[at->id];
    /* NOLINTNEXTLINE(bugprone-branch-clone, misc-redundant-expression): rows may match */
    switch ((aj_opcode)node->op) { AJ_PRIMITIVES(PARTIALS) }
    return AJ_NONE;
}

aj_id aj_sweep_add_partial(aj_sweep *sweep, aj_id id, size_t k, aj_opcode times, aj_id seed,
                           aj_id sum) {
    aj_id term = partial(&(step){sweep, id, k, times}, seed, sum);
    bool includes_sum = sweep->from->nodes.items[id].op == AJ_OP_READ;
    return sum == AJ_NONE || includes_sum ? term : aj_build2(&sweep->builder, AJ_OP_ADD, sum, term);
}
