#include "risk/run/linear.h"

/* Each node is its factor times its slot. For one that reads no mean, those are its value and 1. */
typedef struct reducer {
    const aj_plan *plan;
    double *factors;
    aj_id *slots;
    AJ_VECTOR(aj_linear_sum) sums;
    bool failed;
} reducer;

static double chain(double a, double b) { return aj_primitive_value(AJ_OP_CHAIN, a, b, b); }

static aj_scaled term_of(const reducer *r, aj_id id) {
    return (aj_scaled){r->factors[id], r->slots[id]};
}

static aj_scaled new_sum(reducer *r, aj_scaled a, aj_scaled b) {
    aj_linear_sum sum = {{a.factor, b.factor}, {(aj_id)a.slot, (aj_id)b.slot}};
    r->failed |= !aj_push(&r->sums, sum);
    return (aj_scaled){1, r->plan->columns + r->sums.count};
}

/* Two factors may overflow or underflow together where the mean, taken first, keeps them in range.
 * The term so far then gets a slot of its own. */
static aj_scaled times(reducer *r, aj_scaled term, double factor) {
    double product = chain(term.factor, factor);
    if (isnormal(product) || !isnormal(term.factor) || !isnormal(factor))
        return (aj_scaled){product, term.slot};
    return (aj_scaled){factor, new_sum(r, term, (aj_scaled){0}).slot};
}

static aj_scaled plus(reducer *r, aj_scaled a, aj_scaled b) {
    if (a.slot == b.slot)
        return (aj_scaled){a.factor + b.factor, a.slot};
    if (a.factor == 0 || b.factor == 0)
        return a.factor == 0 ? b : a;
    return new_sum(r, a, b);
}

/* One entry of a row's adjoint. */
static aj_scaled read_scatters(reducer *r, aj_id row, double cell) {
    const aj_program *host = &r->plan->host.program;
    aj_scaled sum = {0};
    while (host->nodes.items[row].op == AJ_OP_SCATTER) {
        const aj_id *operands = aj_operands(host, &host->nodes.items[row]);
        if (r->factors[operands[1]] == cell)
            sum = plus(r, sum, term_of(r, operands[2]));
        row = operands[0];
    }
    return sum;
}

/* Differentiation applies only these primitives to a derivative. */
static aj_scaled reduce(reducer *r, const aj_node *node) {
    const aj_id *x = aj_operands(&r->plan->host.program, node);
    switch (node->op) {
    case AJ_OP_INPUT: return (aj_scaled){1, 1 + node->immediate - r->plan->inputs};
    case AJ_OP_ADD: return plus(r, term_of(r, x[0]), term_of(r, x[1]));
    case AJ_OP_SUB: return plus(r, term_of(r, x[0]), times(r, term_of(r, x[1]), -1));
    case AJ_OP_NEG: return times(r, term_of(r, x[0]), -1);
    case AJ_OP_MUL:
    case AJ_OP_CHAIN: {
        size_t with_mean = r->slots[x[0]] ? 0 : 1;
        return times(r, term_of(r, x[with_mean]), r->factors[x[1 - with_mean]]);
    }
    case AJ_OP_PICK: return term_of(r, x[r->factors[x[0]] > 0 ? 1 : 2]);
    case AJ_OP_READ: return read_scatters(r, x[0], r->factors[x[1]]);
    default: return (aj_scaled){NAN, 0}; /* a scatter, which only a read looks into */
    }
}

bool aj_linear_map_make(const aj_plan *plan, double *values, aj_id *slots, aj_linear_map *map,
                        aj_arena *arena) {
    const aj_program *host = &plan->host.program;
    reducer r = {.plan = plan, .factors = values, .slots = slots};
    for (size_t n = 0; n < plan->late.count; n++) {
        aj_id id = plan->late.items[n];
        aj_scaled term = reduce(&r, &host->nodes.items[id]);
        values[id] = term.factor;
        slots[id] = (aj_id)term.slot;
    }
    aj_scaled *figures = aj_arena_array(arena, aj_plan_figures(plan), aj_scaled);
    for (size_t f = 0; figures && f < aj_plan_figures(plan); f++)
        figures[f] = term_of(&r, aj_plan_figure_node(plan, f));
    *map = (aj_linear_map){NULL, r.sums.count, figures};
    if (r.sums.count)
        map->sums = aj_arena_copy(arena, r.sums.items, r.sums.count, sizeof *map->sums);
    free(r.sums.items);
    return !r.failed && !arena->failed;
}

/* A plain product differs from the chain rule's only by being NaN. */
static double apply_sum(const aj_linear_sum *sum, const double *slots) {
    double a = slots[sum->slots[0]], b = slots[sum->slots[1]];
    double plain = sum->factors[0] * a + sum->factors[1] * b;
    return isnan(plain) ? chain(sum->factors[0], a) + chain(sum->factors[1], b) : plain;
}

void aj_linear_map_apply(const aj_plan *plan, const aj_linear_map *map, const double *means,
                         double *scratch, double *figures) {
    double *results = scratch + 1 + plan->columns;
    scratch[0] = 1;
    memcpy(scratch + 1, means, plan->columns * sizeof *means);
    for (size_t s = 0; s < map->sum_count; s++)
        results[s] = apply_sum(&map->sums[s], scratch);
    for (size_t f = 0; f < aj_plan_figures(plan); f++) {
        double factor = map->figures[f].factor, value = scratch[map->figures[f].slot];
        figures[f] = isnan(factor * value) ? chain(factor, value) : factor * value;
    }
}
