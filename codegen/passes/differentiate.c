/* Chooses the mode. Either can be quadratic where the other is linear, so each is first rehearsed,
 * building nothing, under a budget that grows until one fits. Only a close call builds both. */
#include "codegen/passes/recompute.h"
#include "codegen/passes/sweep.h"

enum { MOST_WORK = 4 * AJ_MAX_NODES };

static const size_t TOO_MUCH = SIZE_MAX;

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

static void sweep_into(aj_sweep *s, aj_mode mode, size_t budget, aj_program *program) {
    s->builder = (aj_builder){.program = program, .failed = s->builder.failed};
    s->reverse = mode == AJ_REVERSE;
    s->work = s->found.count = 0;
    s->budget = aj_smaller(budget, most_work(s->request));
    (s->reverse ? aj_sweep_reverse : aj_sweep_tangent)(s);
}

/* The chain-rule steps that a mode takes, or TOO_MUCH. */
static size_t rehearse(aj_sweep *s, aj_mode mode, size_t budget) {
    sweep_into(s, mode, budget, NULL);
    return aj_sweep_going(s) ? s->work : TOO_MUCH;
}

static void build(aj_sweep *s, aj_mode mode, aj_derivatives *d) {
    *d = (aj_derivatives){.program.natives = s->from->natives, .mode = mode};
    sweep_into(s, mode, MOST_WORK, &d->program);
    if (!s->builder.failed)
        add_results(s, d);
    if (aj_builder_close(&s->builder) && s->reverse && s->request->recompute && s->work)
        trade_storage_for_work(s, &d->program);
    s->builder.failed = !aj_builder_finish(&s->builder);
}

static void build_both(aj_sweep *s, aj_derivatives *d) {
    aj_derivatives rival;
    build(s, AJ_REVERSE, d);
    build(s, AJ_TANGENT, &rival);
    double allowed = s->request->storage_penalty * (double)d->program.nodes.count;
    if ((double)rival.program.nodes.count < allowed) {
        aj_derivatives loser = *d;
        *d = rival;
        rival = loser;
    }
    aj_derivatives_free(&rival);
}

/* False if no mode that may be used fits the limit. */
static bool build_cheaper(aj_sweep *s, aj_derivatives *d) {
    aj_mode asked = s->request->mode;
    size_t nodes = s->from->nodes.count, reverse = TOO_MUCH, tangent = TOO_MUCH;
    for (size_t budget = 0; reverse == TOO_MUCH && tangent == TOO_MUCH;) {
        if (s->builder.failed || budget >= most_work(s->request))
            return false;
        budget = budget ? 3 * budget : 4 * nodes + 1000;
        if (asked != AJ_TANGENT)
            reverse = rehearse(s, AJ_REVERSE, budget);
        /* Steps overstate a tangent's instructions, since many only pass a derivative on. */
        double rival = 1.5 * s->request->storage_penalty * ((double)nodes + (double)reverse);
        if (asked != AJ_REVERSE)
            tangent = rehearse(s, AJ_TANGENT, reverse == TOO_MUCH ? 2 * budget : (size_t)rival);
    }
    if (tangent == TOO_MUCH || tangent <= reverse)
        build(s, tangent == TOO_MUCH ? AJ_REVERSE : AJ_TANGENT, d);
    else
        build_both(s, d);
    return true;
}

bool aj_differentiate(const aj_program *program, const aj_derivative_request *request,
                      aj_derivatives *derivatives, aj_error *error) {
    *derivatives = (aj_derivatives){0};
    aj_sweep sweep = {.from = program, .request = request};
    sweep.builder.failed = !aj_sweep_open(&sweep);
    bool fits = build_cheaper(&sweep, derivatives);
    aj_sweep_close(&sweep);
    if (sweep.builder.failed)
        return aj_fail_memory(error);
    return fits || aj_fail(error, AJ_INVALID,
                           "these Greeks are past the limit of %zu chain-rule steps; ask for fewer",
                           most_work(request));
}

void aj_derivatives_free(aj_derivatives *derivatives) {
    aj_program_free(&derivatives->program);
    free(derivatives->pairs.items);
    *derivatives = (aj_derivatives){0};
}
