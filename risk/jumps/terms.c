#include "risk/jumps/terms.h"

#include "codegen/builder.h"
#include "risk/jumps/cone.h"

#define MIXED (AJ_NONE - 1)

typedef struct splitter {
    aj_survey *survey;
    aj_terms *terms;
    size_t nodes;
    bool *is_outer;   /* a linear node that only outputs and other such nodes read */
    aj_id *parent;    /* the other nodes on a path, as sets that are joined by shared draws */
    aj_id *component; /* the set that a node's jumps come from, MIXED, or AJ_NONE if it has none */
    aj_id *factors;   /* while an output is being split */
    aj_builder builder;
    aj_cone cone;
} splitter;

static bool is_linear(const aj_survey *survey, const aj_node *node) {
    const aj_id *operands = aj_operands(&survey->program, node);
    switch (node->op) {
    case AJ_OP_ADD:
    case AJ_OP_SUB:
    case AJ_OP_NEG: return true;
    case AJ_OP_MUL:
        return !aj_is_marked(survey, operands[0], AJ_ON_PATH) ||
               !aj_is_marked(survey, operands[1], AJ_ON_PATH);
    case AJ_OP_DIV: return !aj_is_marked(survey, operands[1], AJ_ON_PATH);
    default: return false;
    }
}

static void mark_outer_nodes(splitter *s, const bool *live) {
    const aj_program *program = &s->survey->program;
    memset(s->is_outer, true, s->nodes * sizeof *s->is_outer);
    for (size_t i = s->nodes; i--;) {
        const aj_node *node = &program->nodes.items[i];
        s->is_outer[i] = !live[i] || (s->is_outer[i] && is_linear(s->survey, node));
        for (size_t k = 0; !s->is_outer[i] && k < node->count; k++)
            s->is_outer[aj_operands(program, node)[k]] = false;
    }
}

static aj_id root_of(splitter *s, aj_id id) {
    while (s->parent[id] != id)
        id = s->parent[id] = s->parent[s->parent[id]];
    return id;
}

static void join_by_draws(splitter *s) {
    const aj_program *program = &s->survey->program;
    for (aj_id i = 0; i < s->nodes; i++) {
        const aj_node *node = &program->nodes.items[i];
        s->parent[i] = i;
        for (size_t k = 0; !s->is_outer[i] && k < node->count; k++)
            if (aj_is_marked(s->survey, aj_operands(program, node)[k], AJ_ON_PATH))
                s->parent[root_of(s, aj_operands(program, node)[k])] = i;
    }
}

static aj_id component_of(splitter *s, aj_id id) {
    const aj_node *node = &s->survey->program.nodes.items[id];
    if (!aj_is_marked(s->survey, id, AJ_AFTER_JUMP))
        return AJ_NONE;
    if (!s->is_outer[id])
        return root_of(s, id);
    aj_id a = s->component[aj_operand_or_last(&s->survey->program, node, 0)];
    aj_id b = s->component[aj_operand_or_last(&s->survey->program, node, 1)];
    return a == AJ_NONE ? b : b == AJ_NONE || a == b ? a : MIXED;
}

/* ---- One output ---- */

/* `factor` times the slope of a linear node in its operand `k`. */
static aj_id factor_of_operand(splitter *s, aj_id id, size_t k, aj_id factor) {
    const aj_node node = s->survey->program.nodes.items[id];
    aj_id other = aj_operand_or_last(&s->survey->program, &node, 1 - k);
    if (node.op == AJ_OP_MUL || node.op == AJ_OP_DIV)
        return aj_build2(&s->builder, node.op, factor, other);
    bool negates = node.op == AJ_OP_NEG || (node.op == AJ_OP_SUB && k == 1);
    return negates ? aj_build1(&s->builder, AJ_OP_NEG, factor) : factor;
}

static void pass_factor_on(splitter *s, aj_id id) {
    const aj_node node = s->survey->program.nodes.items[id];
    for (size_t k = 0; k < node.count; k++) {
        aj_id operand = aj_operands(&s->survey->program, &node)[k], *sum = &s->factors[operand];
        if (s->component[operand] == AJ_NONE)
            continue;
        aj_id factor = factor_of_operand(s, id, k, s->factors[id]);
        *sum = *sum == AJ_NONE ? factor : aj_build2(&s->builder, AJ_OP_ADD, *sum, factor);
    }
}

/* Goes down through the mixed nodes, latest first, as a reverse sweep would. */
static void split_mixed(splitter *s, aj_id output) {
    aj_id root = s->survey->program.results.items[output];
    aj_cone_clear(&s->cone);
    aj_cone_add(&s->cone, root, AJ_BY_SLOPE, AJ_AFTER_JUMP);
    aj_cone_sort(&s->cone);
    for (size_t n = 0; n < s->cone.nodes.count; n++)
        s->factors[s->cone.nodes.items[n]] = AJ_NONE;
    s->factors[root] = aj_build_constant(&s->builder, 1);
    for (size_t n = s->cone.nodes.count; !s->cone.failed && n--;) {
        aj_id id = s->cone.nodes.items[n];
        aj_summand summand = {id, s->factors[id], output, s->component[id]};
        if (summand.factor != AJ_NONE && summand.component == MIXED)
            pass_factor_on(s, id);
        else if (summand.factor != AJ_NONE)
            s->builder.failed |= !aj_push(&s->terms->summands, summand);
    }
}

static int by_part(const void *left, const void *right) {
    const aj_summand *a = left, *b = right;
    if (a->output != b->output)
        return a->output < b->output ? -1 : 1;
    if (a->component != b->component)
        return a->component < b->component ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

static bool list_parts(aj_terms *terms) {
    aj_summand *all = terms->summands.items;
    size_t count = terms->summands.count;
    if (count)
        qsort(all, count, sizeof *all, by_part);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[end].output == all[first].output &&
               all[end].component == all[first].component)
            end++;
        if (!aj_push(&terms->parts, (aj_part_of_output){first, end - first}))
            return false;
    }
    return true;
}

static void split_each(splitter *s) {
    for (aj_id i = 0; i < s->nodes; i++)
        s->component[i] = component_of(s, i);
    for (aj_id o = 0; o < s->survey->program.results.count; o++) {
        aj_id root = s->survey->program.results.items[o];
        aj_summand whole = {root, AJ_NONE, o, s->component[root]};
        /* Splitting may be quadratic, as for running totals of a book, so it has a budget. */
        if (whole.component == MIXED && s->cone.work < AJ_MAX_NODES)
            split_mixed(s, o);
        else if (whole.component != AJ_NONE)
            s->builder.failed |= !aj_push(&s->terms->summands, whole);
    }
}

/* The new nodes have no draw in them, and so no mark. */
static bool extend_marks(aj_survey *survey, size_t marked) {
    uint8_t *marks = realloc(survey->marks, survey->program.nodes.count + 1);
    if (marks) {
        memset(marks + marked, 0, survey->program.nodes.count - marked);
        survey->marks = marks;
    }
    return marks;
}

bool aj_split_outputs(aj_survey *survey, aj_terms *terms) {
    *terms = (aj_terms){0};
    size_t nodes = survey->program.nodes.count;
    aj_arena scratch = {0};
    splitter s = {.survey = survey,
                  .terms = terms,
                  .nodes = nodes,
                  .is_outer = aj_arena_array(&scratch, nodes, bool),
                  .parent = aj_arena_array(&scratch, nodes, aj_id),
                  .component = aj_arena_array(&scratch, nodes, aj_id),
                  .factors = aj_arena_array(&scratch, nodes, aj_id),
                  .builder.program = &survey->program,
                  .cone.survey = survey};
    bool *live = aj_program_live_nodes(&survey->program), ok = live && !scratch.failed;
    if (ok) {
        mark_outer_nodes(&s, live);
        join_by_draws(&s);
        split_each(&s);
    }
    ok &= aj_builder_close(&s.builder) && !s.cone.failed;
    free(live);
    aj_cone_free(&s.cone);
    aj_arena_free(&scratch);
    return ok && extend_marks(survey, nodes) && list_parts(terms);
}

void aj_terms_free(aj_terms *terms) {
    free(terms->summands.items);
    free(terms->parts.items);
}
