/* Choosing instructions for a program.
 *
 * A node that is read once, and soon, can be absorbed into its reader's instruction, unless it has
 * absorbed something itself. A first pass lets each node in turn absorb as much as some instruction
 * allows; working up from the leaves like this pairs off the most nodes of a tree. A second pass
 * writes the instructions of the nodes that are left, taking registers as it goes. */
#include "codegen/bytecode/bytecode.h"

/* Absorbing a node from farther back would keep its two operands alive in place of its value. */
enum { REACH = 64 };

typedef struct generator {
    const aj_program *program;
    aj_bytecode *bytecode;
    aj_allocator allocator;
    bool *absorbed;               /* by node; until its reader has chosen, whether it could be */
    AJ_VECTOR(size_t) prefetches; /* where the row of each lies in the words */
} generator;

/* One way to compute a node. */
typedef struct choice {
    aj_pattern pattern;
    aj_id operands[AJ_MOST_OPERANDS];
    aj_id inner[2]; /* the nodes absorbed, or AJ_NONE */
} choice;

#define KEY(outer, left, right, form)                                                              \
    ((((form)*AJ_OPCODE_COUNT + (right)) * AJ_OPCODE_COUNT + (left)) * AJ_OPCODE_COUNT + (outer))

aj_instruction aj_instruction_of(aj_pattern pattern) {
#define AJ_EACH(OUTER, LEFT, RIGHT, FORM)                                                          \
    case KEY(AJ_OP_##OUTER, AJ_OP_##LEFT, AJ_OP_##RIGHT, AJ_FORM_##FORM):                          \
        return AJ_INSTRUCTION(OUTER, LEFT, RIGHT, FORM);
    switch (KEY(pattern.outer, pattern.left, pattern.right, pattern.form)) {
        AJ_INSTRUCTIONS
    default: return AJ_NO_INSTRUCTION;
    }
#undef AJ_EACH
}

static bool is_scalar(const generator *g, aj_id id) {
    aj_opcode op = g->program->nodes.items[id].op;
    return op == AJ_OP_CONST || op == AJ_OP_INPUT;
}

static void add_operand(const generator *g, choice *made, aj_id id) {
    made->operands[aj_form_operands(made->pattern.form)] = id;
    made->pattern.form = aj_form_append(made->pattern.form, is_scalar(g, id));
}

/* Adds the operands of a binary node in place of the node, and returns its primitive. */
static aj_opcode absorb(const generator *g, choice *made, aj_id id) {
    const aj_node *node = &g->program->nodes.items[id];
    const aj_id *operands = aj_operands(g->program, node);
    bool swap = aj_commutes(node->op) && is_scalar(g, operands[0]);
    add_operand(g, made, operands[swap]);
    add_operand(g, made, operands[!swap]);
    return node->op;
}

static choice plain(const generator *g, const aj_node *node) {
    choice made = {.pattern = {node->op, .form = AJ_EMPTY_FORM}, .inner = {AJ_NONE, AJ_NONE}};
    for (size_t k = 0; k < node->count; k++)
        add_operand(g, &made, aj_operands(g->program, node)[k]);
    return made;
}

/* Whether an instruction computes `op` of the two nodes while absorbing those that `sides` has a
 * bit for. */
static bool combine(const generator *g, aj_opcode op, aj_id left, aj_id right, unsigned sides,
                    choice *made) {
    if ((sides & 1 && !g->absorbed[left]) || (sides & 2 && !g->absorbed[right]))
        return false;
    *made = (choice){.pattern = {op, .form = AJ_EMPTY_FORM}, .inner = {AJ_NONE, AJ_NONE}};
    if (sides & 1)
        made->pattern.left = absorb(g, made, made->inner[0] = left);
    else
        add_operand(g, made, left);
    if (sides & 2)
        made->pattern.right = absorb(g, made, made->inner[1] = right);
    else
        add_operand(g, made, right);
    return aj_instruction_of(made->pattern) != AJ_NO_INSTRUCTION;
}

static choice choose(const generator *g, const aj_node *node) {
    const aj_id *operands = aj_operands(g->program, node);
    choice made;
    unsigned candidates =
        node->count == 2 ? g->absorbed[operands[0]] + g->absorbed[operands[1]] : 0;
    for (unsigned sides = candidates == 2 ? 3 : 2; candidates && sides; sides--)
        for (unsigned swap = 0; swap <= aj_commutes(node->op); swap++)
            if (combine(g, node->op, operands[swap], operands[!swap], sides, &made))
                return made;
    return plain(g, node);
}

static void find_absorbed(generator *g) {
    for (aj_id i = 0; i < g->program->nodes.count; i++) {
        const aj_node *node = &g->program->nodes.items[i];
        const aj_id *operands = aj_operands(g->program, node);
        bool is_binary = node->count == 2 && node->op != AJ_OP_CALL && node->op != AJ_OP_COLLECT;
        for (size_t k = 0; k < node->count; k++)
            g->absorbed[operands[k]] &= is_binary && i - operands[k] <= REACH;
        if (!is_binary)
            continue;
        choice made = choose(g, node);
        for (size_t k = 0; k < 2; k++)
            g->absorbed[operands[k]] = operands[k] == made.inner[0] || operands[k] == made.inner[1];
        bool is_plain = made.inner[0] == AJ_NONE && made.inner[1] == AJ_NONE;
        bool is_column = g->allocator.places[i] != AJ_NONE;
        g->absorbed[i] = is_plain && !is_column && g->allocator.reads[i] == 1;
    }
}

/* The next `count` words of the code, to fill; NULL without memory. */
static uint32_t *extend(generator *g, size_t count) {
    size_t start = g->bytecode->words.count;
    if (!aj_reserve(&g->bytecode->words, start + count))
        return NULL;
    g->bytecode->words.count += count;
    return g->bytecode->words.items + start;
}

static bool write_call(generator *g, aj_id id) {
    const aj_node *node = &g->program->nodes.items[id];
    uint32_t *words = extend(g, 3 + (size_t)node->count);
    if (!words)
        return false;
    for (size_t k = 0; k < node->count; k++)
        words[3 + k] = aj_allocator_read(&g->allocator, aj_operands(g->program, node)[k]);
    words[0] = AJ_DO_CALL;
    words[1] = aj_allocator_write(&g->allocator, id);
    words[2] = node->immediate;
    return true;
}

static bool write_arithmetic(generator *g, aj_id id) {
    choice made = choose(g, &g->program->nodes.items[id]);
    size_t count = aj_form_operands(made.pattern.form);
    uint32_t *words = extend(g, 2 + count);
    if (!words)
        return false;
    for (size_t k = 0; k < count; k++)
        words[2 + k] = aj_allocator_read(&g->allocator, made.operands[k]) & ~AJ_SCALAR;
    words[0] = aj_instruction_of(made.pattern);
    words[1] = aj_allocator_write(&g->allocator, id);
    return true;
}

/* Their rows are known only at the end. */
static bool write_prefetches(generator *g) {
    while (g->prefetches.count < g->allocator.cold.count)
        if (!aj_push(&g->bytecode->words, AJ_DO_PREFETCH) ||
            !aj_push(&g->prefetches, g->bytecode->words.count) || !extend(g, 1))
            return false;
    return true;
}

static bool write_nodes(generator *g) {
    for (aj_id i = 0; i < g->program->nodes.count; i++) {
        aj_opcode op = g->program->nodes.items[i].op;
        if (aj_is_leaf(op) || g->absorbed[i])
            continue;
        if (!(op == AJ_OP_CALL ? write_call : write_arithmetic)(g, i) || !write_prefetches(g))
            return false;
    }
    for (size_t n = 0; n < g->prefetches.count; n++)
        g->bytecode->words.items[g->prefetches.items[n]] = aj_allocator_ahead(&g->allocator, n);
    return !g->allocator.failed;
}

static bool write_repeated_columns(generator *g) {
    for (size_t c = 0; c < g->program->results.count; c++) {
        aj_place column = (aj_place)(g->allocator.layout.draws + c);
        aj_place first = g->allocator.places[g->program->results.items[c]];
        if (first == column)
            continue;
        uint32_t copy[] = {AJ_INSTRUCTION(STOP, _, _, R), column, first};
        uint32_t *words = extend(g, AJ_COUNT(copy));
        if (!words)
            return false;
        memcpy(words, copy, sizeof copy);
    }
    return true;
}

bool aj_bytecode_generate(const aj_program *program, size_t draws, aj_bytecode *bytecode) {
    *bytecode = (aj_bytecode){.program = program};
    generator g = {program, bytecode, .absorbed = calloc(program->nodes.count + 1, sizeof(bool))};
    bool ok = aj_allocator_init(&g.allocator, program, draws) && g.absorbed;
    if (ok)
        find_absorbed(&g);
    ok = ok && write_nodes(&g) && write_repeated_columns(&g) &&
         aj_push(&bytecode->words, AJ_DO_RETURN);
    bytecode->layout = g.allocator.layout;
    aj_allocator_free(&g.allocator);
    free(g.absorbed);
    free(g.prefetches.items);
    return ok;
}
