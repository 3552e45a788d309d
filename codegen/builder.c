#include "codegen/builder.h"

static aj_id checked(aj_builder *b, aj_id id) {
    b->failed = id == AJ_NONE;
    return b->failed ? 0 : id;
}

static aj_id share(aj_builder *b, aj_opcode op, size_t count, const aj_id *operands,
                   size_t immediate) {
    aj_node node = {.op = op, .count = (unsigned)count, .immediate = (uint32_t)immediate};
    return b->failed ? 0 : checked(b, aj_share_node(&b->sharing, b->program, node, operands));
}

aj_id aj_build_constant(aj_builder *builder, double number) {
    return builder->failed
               ? 0
               : checked(builder, aj_share_constant(&builder->sharing, builder->program, number));
}

aj_id aj_build_input(aj_builder *builder, size_t input) {
    return share(builder, AJ_OP_INPUT, 0, NULL, input);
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
        return aj_bits_of(number(b, y)) == 0 ? x : AJ_NONE;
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
    return folded != AJ_NONE ? folded : share(builder, op, count, operands, 0);
}

aj_id aj_build_row(aj_builder *builder, const aj_id *entries, size_t count) {
    return share(builder, AJ_OP_ROW, count, entries, 0);
}

aj_id aj_build_with(aj_builder *builder, const aj_node *like, const aj_id *operands) {
    if (like->count == 0 || aj_has_trait(like->op, AJ_VARIADIC | AJ_SOLVES))
        return share(builder, like->op, like->count, operands, like->immediate);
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
    aj_sharing_free(&builder->sharing);
    return !builder->failed;
}

bool aj_builder_finish(aj_builder *builder) {
    if (!aj_builder_close(builder))
        return false;
    return aj_program_prune(builder->program);
}
