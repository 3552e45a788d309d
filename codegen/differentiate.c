/* Chooses the mode. Either can be quadratic where the other is linear, and counting costs as much
 * as building, so both are built under a budget that grows until one fits. */
#include "codegen/recompute.h"
#include "codegen/sweep.h"

enum { MOST_WORK = 4 * AJ_MAX_NODES };

typedef enum outcome { BUILT, OVER_BUDGET, NO_MEMORY } outcome;

int aj_pair_order(const void *a, const void *b) {
    const aj_pair *x = a, *y = b;
    if (x->result != y->result)
        return x->result < y->result ? -1 : 1;
    return (x->input > y->input) - (x->input < y->input);
}

static size_t most_work(const aj_derivative_request *request) {
    return request->most_steps ? aj_smaller(request->most_steps, MOST_WORK) : MOST_WORK;
}

static void add_results(aj_sweep *s, aj_derivatives *d) {
    for (size_t r = 0; r < s->from->results.count; r++)
        aj_build_result(&s->builder, s->names[s->from->results.items[r]]);
    if (s->found.count)
        qsort(s->found.items, s->found.count, sizeof *s->found.items, aj_pair_order);
    for (size_t i = 0; i < s->found.count; i++) {
        aj_build_result(&s->builder, s->found.items[i].node);
        s->builder.failed |= !aj_push(&d->pairs, s->found.items[i].pair);
    }
}

static void trade_storage_for_work(aj_sweep *s, aj_program *program) {
    aj_program storing = *program;
    s->builder.failed = !aj_recompute(&storing, s->forward, program);
    aj_program_free(&storing);
}

static outcome attempt(aj_sweep *s, aj_mode mode, size_t budget, aj_derivatives *d) {
    aj_derivatives_free(d);
    d->program.natives = s->from->natives;
    d->mode = mode;
    s->builder = (aj_builder){.program = &d->program};
    s->reverse = mode == AJ_REVERSE;
    s->work = s->found.count = 0;
    s->budget = aj_smaller(budget, most_work(s->request));
    (s->reverse ? aj_sweep_reverse : aj_sweep_tangent)(s);
    if (!aj_sweep_going(s))
        return aj_builder_close(&s->builder) ? OVER_BUDGET : NO_MEMORY;
    add_results(s, d);
    if (aj_builder_close(&s->builder) && s->reverse && s->request->recompute && s->work)
        trade_storage_for_work(s, &d->program);
    return aj_builder_finish(&s->builder) ? BUILT : NO_MEMORY;
}

/* Replaces the reverse-mode program in `d` if tangents are cheaper. */
static outcome challenge(aj_sweep *s, aj_derivatives *d) {
    double allowed = s->request->storage_penalty * (double)d->program.nodes.count;
    if (s->work == 0)
        return BUILT;
    aj_derivatives rival = {0};
    outcome result = attempt(s, AJ_TANGENT, (size_t)(1.5 * allowed), &rival);
    if (result == BUILT && (double)rival.program.nodes.count < allowed) {
        aj_derivatives loser = *d;
        *d = rival;
        rival = loser;
    }
    aj_derivatives_free(&rival);
    return result == NO_MEMORY ? NO_MEMORY : BUILT;
}

static outcome build_cheaper(aj_sweep *s, aj_derivatives *d) {
    for (size_t budget = 4 * s->from->nodes.count + 1000;; budget *= 3) {
        outcome result = attempt(s, AJ_REVERSE, budget, d);
        if (result == BUILT)
            return challenge(s, d);
        if (result == OVER_BUDGET)
            result = attempt(s, AJ_TANGENT, 2 * budget, d);
        if (result != OVER_BUDGET || budget >= most_work(s->request))
            return result;
    }
}

bool aj_differentiate(const aj_program *program, const aj_derivative_request *request,
                      aj_derivatives *derivatives, aj_error *error) {
    *derivatives = (aj_derivatives){0};
    aj_sweep sweep = {.from = program, .request = request};
    outcome result = NO_MEMORY;
    if (aj_sweep_open(&sweep))
        result = request->mode == AJ_CHEAPER_MODE
                     ? build_cheaper(&sweep, derivatives)
                     : attempt(&sweep, request->mode, MOST_WORK, derivatives);
    aj_sweep_close(&sweep);
    if (result == OVER_BUDGET)
        return aj_fail(error, AJ_INVALID,
                       "these Greeks are past the limit of %zu chain-rule steps; ask for fewer",
                       most_work(request));
    return result == BUILT || aj_fail_memory(error);
}

void aj_derivatives_free(aj_derivatives *derivatives) {
    aj_program_free(&derivatives->program);
    free(derivatives->pairs.items);
    *derivatives = (aj_derivatives){0};
}
