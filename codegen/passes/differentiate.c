#include "codegen/passes/sweep.h"

int aj_pair_order(const void *a, const void *b) {
    const aj_pair *x = a, *y = b;
    if (x->result != y->result)
        return x->result < y->result ? -1 : 1;
    return (x->input > y->input) - (x->input < y->input);
}

size_t aj_nth_input(const aj_pairs *pairs, size_t result, size_t n) {
    size_t first = 0;
    for (size_t end = pairs->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (pairs->items[middle].result < result)
            first = middle + 1;
        else
            end = middle;
    }
    bool is_listed = n < pairs->count - first && pairs->items[first + n].result == result;
    return is_listed ? pairs->items[first + n].input : AJ_NOT_FOUND;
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

bool aj_differentiate(const aj_program *program, const aj_derivative_request *request,
                      aj_derivatives *derivatives) {
    *derivatives = (aj_derivatives){.program = aj_program_like(program, 3), .mode = request->mode};
    aj_sweep sweep = {.from = program, .request = request};
    sweep.builder.failed = !aj_sweep_open(&sweep);
    aj_sweep_run(&sweep, request->mode, SIZE_MAX, &derivatives->program);
    if (!sweep.builder.failed)
        add_results(&sweep, derivatives);
    aj_sweep_close(&sweep);
    derivatives->forward = sweep.forward;
    derivatives->bins = sweep.bins;
    return aj_builder_close(&sweep.builder) &&
           aj_program_prune_around(&derivatives->program, &derivatives->forward);
}

void aj_derivatives_free(aj_derivatives *derivatives) {
    aj_program_free(&derivatives->program);
    free(derivatives->pairs.items);
    *derivatives = (aj_derivatives){0};
}
