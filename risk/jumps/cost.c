#include "risk/jumps/cost.h"

#include "codegen/passes/simplify.h"

/* What the arcs may cost, in pathwise runs. The promise is 2, and the rest is for the error of the
 * weights below, which lie between those of simd and of bytecode. */
static const double BUDGET = 1.5;

static double cost_of(const aj_node *node) {
    switch (node->op) {
    case AJ_OP_NORMAL: return 24;
    case AJ_OP_UNIFORM: return 9;
    case AJ_OP_DIV:
    case AJ_OP_SQRT: return 4;
    case AJ_OP_STOP:
    case AJ_OP_ATTACH: return 0;
    case AJ_OP_CALL: return 100;
    case AJ_OP_FIND: return 12;
    case AJ_OP_READ: return 4;
    default: break;
    }
    if (aj_is_function(node->op))
        return 11;
    return aj_has_trait(node->op, AJ_COMPARES | AJ_CHOOSES) ? 1.5 : 1;
}

double aj_cost_with_greeks(const aj_survey *survey, const aj_ids *nodes) {
    static const double SUMS = 10, ADJOINT = 1.5;
    double cost = SUMS;
    for (size_t n = 0; n < nodes->count; n++) {
        aj_id id = nodes->items[n];
        cost += cost_of(&survey->program.nodes.items[id]);
        cost += aj_is_marked(survey, id, AJ_ACTIVE) ? ADJOINT : 0;
    }
    return cost;
}

/* An arc keeps each draw and condition at its ends, so on a long path they leave the cache. */
static double cost_of_loads(const aj_program *program, const bool *on_path, aj_id id) {
    enum { FAR = 1000 /* nodes back */ };
    const aj_node *node = &program->nodes.items[id];
    double cost = 0;
    for (size_t k = 0; k < node->count; k++) {
        aj_id operand = aj_operands(program, node)[k];
        cost += on_path[operand] && id - operand > FAR ? 1.25 : 0;
    }
    return cost;
}

bool aj_arcs_per_path(const aj_program *arcs, double path_cost, double *arcs_per_path) {
    aj_program shared;
    bool *on_path = NULL;
    if (aj_simplify(arcs, &shared))
        on_path = calloc(shared.nodes.count + 1, sizeof *on_path);
    double cost = path_cost / 4; /* for its own reverse sweep */
    for (aj_id i = 0; on_path && i < shared.nodes.count; i++) {
        const aj_node *node = &shared.nodes.items[i];
        on_path[i] = aj_is_draw(node->op);
        for (size_t k = 0; k < node->count; k++)
            on_path[i] |= on_path[aj_operands(&shared, node)[k]];
        cost += on_path[i] ? cost_of(node) + cost_of_loads(&shared, on_path, i) : 0;
    }
    *arcs_per_path = BUDGET * path_cost / cost;
    bool ok = on_path;
    free(on_path);
    aj_program_free(&shared);
    return ok;
}
