/* Second order is tangent mode applied to the tape itself. The tangents are ordinary nodes that
 * read the tape's own, rules included, so the usual pipeline can differentiate them again. */
#include "codegen/census.h"

/* Gives the new nodes the flags that recording would have, and the site of an operand. */
static void stamp_from(aj_program *program, size_t first) {
    for (size_t i = first; i < program->nodes.count; i++) {
        aj_node *node = &program->nodes.items[i];
        node->flags = AJ_IN_RULE;
        for (size_t k = 0; k < node->count; k++) {
            const aj_node *operand = &program->nodes.items[aj_operands(program, node)[k]];
            node->flags |= operand->flags & (AJ_RANDOM | AJ_PARAMETRIC | AJ_PER_PATH);
            node->site = operand->site ? operand->site : node->site;
        }
    }
}

static void add_output(const aj_sweep *s, aj_tape *tape, aj_pair pair) {
    const aj_derivative *found = s->found.count ? bsearch(&pair, s->found.items, s->found.count,
                                                          sizeof *found, aj_pair_order)
                                                : NULL;
    aj_text name = {0};
    aj_text_printf(&name, "d(%s)/d(%s)", tape->outputs.items[pair.result],
                   tape->inputs.items[pair.input]);
    if (aj_tape_allocated(tape, !name.failed))
        aj_output(tape, name.data, (found ? (aj_value){tape, NAN, found->node} : aj_number(0)));
    aj_text_free(&name);
}

/* Whether the sweep stayed within the limit. A census spares it the building of one that cannot. */
static bool sweep_into(aj_sweep *sweep, size_t most_seeds, aj_tape *copy) {
    aj_census census = {.sweep = sweep, .mode = AJ_TANGENT};
    bool may_be_long = (uint64_t)most_seeds * sweep->from->operands.count > AJ_MAX_NODES;
    bool fits = !may_be_long || aj_census_count(&census, AJ_MAX_NODES) <= AJ_MAX_NODES;
    aj_census_free(&census);
    if (fits)
        aj_sweep_run(sweep, AJ_TANGENT, AJ_MAX_NODES, &copy->program);
    return fits && sweep->steps <= AJ_MAX_NODES;
}

static void add_tangents(const aj_tape *tape, const aj_pairs *pairs, bool *wanted, aj_tape *copy) {
    for (size_t p = 0; p < pairs->count; p++)
        wanted[pairs->items[p].input] = true;
    aj_derivative_request request = {.results = tape->outputs.count, .wanted = wanted};
    aj_sweep sweep = {.from = &tape->program, .request = &request, .in_place = true};
    if (aj_tape_allocated(copy, aj_sweep_open(&sweep)) && !sweep_into(&sweep, pairs->count, copy))
        aj_tape_refuse(copy, AJ_INVALID, "these gammas are past the limit of %d nodes",
                       AJ_MAX_NODES);
    aj_tape_allocated(copy, aj_builder_close(&sweep.builder));
    stamp_from(&copy->program, tape->program.nodes.count);
    for (size_t p = 0; p < pairs->count && aj_tape_recording(copy); p++)
        add_output(&sweep, copy, pairs->items[p]);
    aj_sweep_close(&sweep);
}

aj_tape *aj_tape_with_derivatives(const aj_tape *tape, const aj_pairs *pairs, aj_error *error) {
    if (!aj_tape_ok(tape, error))
        return NULL;
    aj_tape *copy = aj_tape_copy(tape);
    bool *wanted = calloc(tape->inputs.count + 1, sizeof *wanted);
    if (copy && wanted)
        add_tangents(tape, pairs, wanted, copy);
    bool ok = copy && wanted ? aj_tape_ok(copy, error) : aj_fail_memory(error);
    free(wanted);
    if (ok)
        return copy;
    aj_tape_free(copy);
    return NULL;
}

aj_tape *aj_tape_with_tangents(const aj_tape *tape, const size_t *inputs, size_t count,
                               aj_error *error) {
    aj_pairs pairs = {0};
    bool ok = aj_tape_ok(tape, error);
    for (size_t g = 0; g < count; g++)
        for (aj_id o = 0; ok && o < tape->outputs.count; o++)
            ok = aj_push(&pairs, (aj_pair){o, (aj_id)inputs[g]}) || aj_fail_memory(error);
    aj_tape *copy = ok ? aj_tape_with_derivatives(tape, &pairs, error) : NULL;
    free(pairs.items);
    return copy;
}

/* The adjoint of a row has no derivative of its own, but its tangents have. */
static aj_mode differentiable_mode(const aj_sweep *sweep) {
    for (size_t i = 0; i < sweep->from->nodes.count; i++)
        if (sweep->active[i] && sweep->from->nodes.items[i].op == AJ_OP_ROW)
            return AJ_TANGENT;
    return AJ_REVERSE;
}

bool aj_gradient_with_rules(const aj_program *program, const bool *wanted, size_t inputs,
                            aj_program *gradient) {
    aj_derivative_request request = {.results = 1, .wanted = wanted};
    aj_sweep sweep = {.from = program, .request = &request, .in_place = true};
    sweep.builder.failed = !aj_program_copy(program, gradient) || !aj_sweep_open(&sweep);
    if (!sweep.builder.failed)
        aj_sweep_run(&sweep, differentiable_mode(&sweep), AJ_MAX_NODES, gradient);
    gradient->results.count = 0;
    for (size_t i = 0; !sweep.builder.failed && i < inputs; i++)
        aj_build_result(&sweep.builder, aj_build_constant(&sweep.builder, 0));
    sweep.builder.failed |= !aj_sweep_going(&sweep);
    for (size_t f = 0; !sweep.builder.failed && f < sweep.found.count; f++)
        gradient->results.items[sweep.found.items[f].pair.input] = sweep.found.items[f].node;
    aj_sweep_close(&sweep);
    return aj_builder_finish(&sweep.builder);
}
