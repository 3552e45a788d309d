#include "engine/tape/guard.h"

bool aj_guard_make(const aj_tape *tape, aj_guard *guard) {
    *guard = (aj_guard){.tape = tape};
    for (aj_id i = 0; i < tape->program.nodes.count; i++)
        if (tape->program.nodes.items[i].op == AJ_OP_REQUIRE && !aj_push(&guard->nodes, i))
            return false;
    if (!guard->nodes.count)
        return true;
    aj_program whole;
    bool ok = aj_program_copy(&tape->program, &whole) && aj_assign(&whole.results, &guard->nodes) &&
              aj_program_prune(&whole) && aj_program_copy(&whole, &guard->program);
    aj_program_free(&whole);
    return ok;
}

static bool refuse(const aj_tape *tape, aj_id id, aj_error *error) {
    const aj_node *node = &tape->program.nodes.items[id];
    aj_text place = {0};
    aj_site_describe(tape, node->site, &place);
    aj_error_set(error, AJ_INVALID, "%s%s", place.data ? place.data : "",
                 tape->strings.items[node->immediate]);
    aj_text_free(&place);
    return false;
}

bool aj_guard_check(const aj_guard *guard, const double *inputs, aj_error *error) {
    const aj_tape *tape = guard->tape;
    for (size_t i = 0; i < tape->inputs.count; i++)
        if (!isfinite(inputs[i]))
            return aj_fail(error, AJ_INVALID, "the input '%s' must be finite, not %g",
                           tape->inputs.items[i], inputs[i]);
    if (!guard->nodes.count)
        return true;
    /* A rule beside a condition may read a draw, though the condition's value cannot. */
    double *values = calloc(guard->program.nodes.count + tape->draws.count, sizeof *values);
    if (!values)
        return aj_fail_memory(error);
    aj_leaves leaves = {inputs, values + guard->program.nodes.count};
    aj_program_evaluate(&guard->program, leaves, values);
    size_t met = 0;
    while (met < guard->nodes.count && values[guard->program.results.items[met]] > 0)
        met++;
    free(values);
    return met == guard->nodes.count || refuse(tape, guard->nodes.items[met], error);
}

void aj_guard_free(aj_guard *guard) {
    free(guard->nodes.items);
    aj_program_free(&guard->program);
}
