#include "engine/tape/conditions.h"

#include "engine/tape/signs.h"

/* ---- One node ---- */

/* The primitives that can have an effect though their traits say that they decide nothing. */
static bool is_special(aj_opcode op) {
    return op == AJ_OP_DIV || op == AJ_OP_SQRT || op == AJ_OP_STOP || op == AJ_OP_ATTACH ||
           op == AJ_OP_CALL;
}

/* Whether two nodes are the same formula, written out twice to at most this depth. */
static bool are_alike(const aj_program *program, aj_id a, aj_id b, int depth) {
    const aj_node *x = &program->nodes.items[a], *y = &program->nodes.items[b];
    if (a == b)
        return true;
    if (x->op == AJ_OP_CONST && y->op == AJ_OP_CONST)
        return program->constants.items[x->immediate] == program->constants.items[y->immediate];
    if (!depth || x->op != y->op || aj_is_leaf(x->op) ||
        aj_has_trait(x->op, AJ_VARIADIC | AJ_SOLVES))
        return false;
    for (size_t k = 0; k < x->count; k++)
        if (!are_alike(program, aj_operands(program, x)[k], aj_operands(program, y)[k], depth - 1))
            return false;
    return true;
}

/* x / abs(x) is a select in disguise. Its other spellings are left to risk/review/steep.c. */
static bool divides_by_magnitude(const aj_program *program, const aj_node *node) {
    if (node->op != AJ_OP_DIV)
        return false;
    const aj_id *operands = aj_operands(program, node);
    const aj_node *divisor = &program->nodes.items[operands[1]];
    if (!aj_is_magnitude(program, divisor))
        return false;
    const aj_node *under = &program->nodes.items[aj_operands(program, divisor)[0]];
    aj_id root = aj_operands(program, divisor->op == AJ_OP_ABS ? divisor : under)[0];
    return are_alike(program, root, operands[0], 4);
}

/* A smooth op promises a continuous slope. A rule's values are slopes, so its jumps are kinks. */
static inline __attribute__((always_inline)) aj_condition classify(const aj_program *program,
                                                                   const aj_node *node) {
    const aj_id *operands = aj_operands(program, node);
    if (!aj_has_trait(node->op, AJ_COMPARES | AJ_CHOOSES) && !is_special(node->op))
        return (aj_condition){0};
    bool is_smooth = node->flags & AJ_SMOOTH, in_rule = node->flags & AJ_IN_RULE;
    bool is_plain = !is_smooth && !in_rule;
    if (node->op == AJ_OP_STOP || node->op == AJ_OP_ATTACH)
        return (aj_condition){.effects = is_plain ? AJ_SETS_SLOPE : 0};
    if (node->op == AJ_OP_CALL && !is_smooth)
        return (aj_condition){in_rule ? AJ_KINK : AJ_MAY_HIDE_JUMP, operands, node->count};
    if (is_plain && divides_by_magnitude(program, node))
        return (aj_condition){AJ_JUMP, operands + 1, 1};

    size_t deciding = aj_is_magnitude(program, node) ? 1 : aj_deciding_operands(node->op);
    unsigned effects = deciding && !is_smooth ? AJ_KINK : 0;
    if (aj_has_trait(node->op, AJ_CHOOSES) && !in_rule) {
        bool branches_meet =
            node->flags & AJ_CONTINUOUS || are_alike(program, operands[1], operands[2], 0);
        effects |= branches_meet ? 0 : AJ_JUMP;
        effects |= is_smooth ? 0 : AJ_MAY_HIDE_JUMP;
    }
    return (aj_condition){effects, operands, deciding};
}

/* The sweeps below inline the classification, since most nodes fall straight through it. */
aj_condition aj_condition_of(const aj_program *program, const aj_node *node) {
    return classify(program, node);
}

aj_id aj_jump_condition(const aj_program *program, aj_id jump) {
    aj_condition condition = classify(program, &program->nodes.items[jump]);
    return condition.deciding && condition.effects & AJ_JUMP ? *condition.deciding : AJ_NONE;
}

static bool has_flags(const aj_node *node, unsigned flags) {
    return (node->flags & flags) == flags;
}

bool aj_has_effect(const aj_program *program, enum aj_effect effect, unsigned flags) {
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        if (has_flags(node, flags) && classify(program, node).effects & effect)
            return true;
    }
    return false;
}

/* ---- Dependence ---- */

bool aj_depends(const aj_node *node, size_t operand, aj_dependence by) {
    bool is_in_value = (node->op != AJ_OP_ATTACH && node->op != AJ_OP_REFINED) || operand == 0;
    bool is_condition =
        node->op == AJ_OP_FIND || (operand == 0 && aj_has_trait(node->op, AJ_CHOOSES));
    switch (by) {
    case AJ_BY_VALUE: return is_in_value;
    case AJ_BY_ARITHMETIC: return is_in_value && !is_condition;
    case AJ_BY_SLOPE: return aj_has_partial(node->op, operand);
    case AJ_BY_SLOPE_OR_CONDITION:
        return aj_has_partial(node->op, operand) || is_condition || node->op == AJ_OP_READ;
    case AJ_BY_ANY_OPERAND: break;
    }
    return true;
}

void aj_spread_forwards(const aj_program *program, aj_dependence by, aj_marks *marks) {
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        for (size_t k = 0; k < node->count; k++)
            if (aj_depends(node, k, by))
                marks[i] |= marks[aj_operands(program, node)[k]];
    }
}

void aj_spread_backwards(const aj_program *program, aj_dependence by, aj_marks *marks) {
    for (size_t i = program->nodes.count; i--;) {
        const aj_node *node = &program->nodes.items[i];
        for (size_t k = 0; marks[i] && k < node->count; k++)
            if (aj_depends(node, k, by))
                marks[aj_operands(program, node)[k]] |= marks[i];
    }
}

/* ---- Jumps ---- */

void aj_mark_leaves(const aj_program *program, const bool *inputs, aj_marks *marks) {
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        if (aj_is_draw(node->op))
            marks[i] = AJ_ON_DRAW;
        else if (node->op == AJ_OP_INPUT && inputs[node->immediate])
            marks[i] = AJ_ON_INPUT;
    }
}

/* Most tapes have none, and so need no sweep. */
static bool list_candidates(const aj_program *program, aj_ids *jumps) {
    for (aj_id i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        if (!has_flags(node, AJ_RANDOM) || !(classify(program, node).effects & AJ_JUMP))
            continue;
        if (has_flags(&program->nodes.items[aj_jump_condition(program, i)], AJ_RANDOM) &&
            !aj_push(jumps, i))
            return false;
    }
    return true;
}

static void keep_read(const aj_program *program, aj_marks *marks, aj_ids *jumps) {
    for (size_t r = 0; r < program->results.count; r++)
        marks[program->results.items[r]] = 1;
    aj_spread_backwards(program, AJ_BY_VALUE, marks);
    size_t kept = 0;
    for (size_t j = 0; j < jumps->count; j++)
        if (marks[jumps->items[j]])
            jumps->items[kept++] = jumps->items[j];
    jumps->count = kept;
}

bool aj_list_jumps(const aj_program *program, aj_ids *jumps) {
    if (!list_candidates(program, jumps))
        return false;
    if (!jumps->count)
        return true;
    aj_marks *marks = calloc(program->nodes.count, sizeof *marks);
    if (!marks)
        return false;
    keep_read(program, marks, jumps);
    free(marks);
    return true;
}

bool aj_list_guards(const aj_tape *tape, aj_ids *guards) {
    const aj_program *program = &tape->program;
    for (aj_id i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        if (node->op != AJ_OP_SELECT || !(classify(program, node).effects & AJ_MAY_HIDE_JUMP))
            continue;
        unsigned reads = program->nodes.items[aj_operands(program, node)[0]].flags;
        bool is_guard = (reads & (AJ_RANDOM | AJ_PARAMETRIC)) == AJ_PARAMETRIC;
        if (is_guard && !aj_site_is_in_c_op(tape, node->site) && !aj_push(guards, i))
            return false;
    }
    return true;
}

/* ---- Kinks ---- */

/* Differentiating twice is exact only where the first derivative is continuous along a path: on a
 * plain call it gives a gamma of 0. It stops being so at a kink whose condition depends on both a
 * draw and the input. A Greek reads values and rules alike, so here every operand counts. */

/* A smooth op's promise covers its own divisions, but not the root of an argument that is 0. */
static const aj_id *singular_operand(const aj_program *program, const aj_node *node) {
    if (node->op == AJ_OP_DIV && !(node->flags & AJ_SMOOTH))
        return aj_operands(program, node) + 1;
    return node->op == AJ_OP_SQRT || node->op == AJ_OP_LOG ? aj_operands(program, node) : NULL;
}

aj_condition aj_kink_of(const aj_program *program, const uint8_t *signs, const aj_node *node) {
    aj_condition condition = classify(program, node);
    if (!(condition.effects & AJ_KINK)) {
        const aj_id *singular = signs ? singular_operand(program, node) : NULL;
        bool may_be_zero = singular && !aj_avoids_zero(signs[*singular]);
        condition = (aj_condition){AJ_KINK, singular, may_be_zero};
    }
    for (size_t k = 0; k < condition.count; k++)
        if (has_flags(&program->nodes.items[condition.deciding[k]], AJ_RANDOM))
            return condition;
    return (aj_condition){0};
}

void aj_trace_kinks(const aj_program *program, const uint8_t *signs, const aj_marks *by_input,
                    size_t id, aj_marks *moves, aj_marks *kinked) {
    const aj_node *node = &program->nodes.items[id];
    moves[id] = node->op == AJ_OP_INPUT ? by_input[node->immediate] : 0;
    kinked[id] = 0;
    for (size_t k = 0; k < node->count; k++) {
        moves[id] |= moves[aj_operands(program, node)[k]];
        kinked[id] |= kinked[aj_operands(program, node)[k]];
    }
    if (moves[id] == kinked[id] || !has_flags(node, AJ_RANDOM))
        return;
    aj_condition kink = aj_kink_of(program, signs, node);
    for (size_t k = 0; k < kink.count; k++)
        kinked[id] |= moves[kink.deciding[k]];
}

bool aj_find_kinks(const aj_program *program, size_t input, bool *is_kinked, aj_error *error) {
    size_t nodes = program->nodes.count; /* which is no fewer than the inputs */
    aj_marks *by_input = calloc(3 * nodes, sizeof *by_input);
    if (!by_input)
        return aj_fail_memory(error);
    aj_marks *moves = by_input + nodes, *kinked = moves + nodes;
    by_input[input] = 1;
    for (size_t id = 0; id < nodes; id++)
        aj_trace_kinks(program, NULL, by_input, id, moves, kinked);
    for (size_t o = 0; o < program->results.count; o++)
        is_kinked[o] = kinked[program->results.items[o]];
    free(by_input);
    return true;
}
