/* The nodes become a program of their own, whose inputs are the earlier nodes that they read. The
 * usual pass differentiates that, and the result is recorded again. */
#include "codegen/passes/gradient.h"

#include "codegen/builder.h"
#include "codegen/passes/differentiate.h"

typedef struct excerpt {
    const aj_program *tape;
    size_t first;
    aj_builder builder; /* it has an input for each earlier node, by that node's own number */
    aj_id *names;       /* by node, from the first */
} excerpt;

static aj_id name_of(excerpt *e, aj_id id) {
    if (id >= e->first)
        return e->names[id - e->first];
    if (e->tape->nodes.items[id].op == AJ_OP_CONST)
        return aj_build_like(&e->builder, e->tape, id, NULL);
    return aj_build_input(&e->builder, id);
}

static aj_id copy(excerpt *e, aj_id id) {
    const aj_node *node = &e->tape->nodes.items[id];
    if (node->count == 0)
        return aj_build_like(&e->builder, e->tape, id, NULL);
    aj_id operands[AJ_MAX_NATIVE_VALUES]; /* there is no row among these nodes */
    for (size_t k = 0; k < node->count; k++)
        operands[k] = name_of(e, aj_operands(e->tape, node)[k]);
    return aj_build_with(&e->builder, node, operands);
}

static bool make_excerpt(const aj_program *tape, size_t first, aj_id y, aj_program *program) {
    excerpt e = {tape, first, {.program = program}, calloc(y + 1 - first, sizeof(aj_id))};
    if (!e.names)
        return false;
    for (aj_id id = (aj_id)first; id <= y; id++)
        e.names[id - first] = copy(&e, id);
    aj_build_result(&e.builder, e.names[y - first]);
    free(e.names);
    return aj_builder_finish(&e.builder);
}

/* Numbers the inputs from 0, with the xs first, and lists the tape's node behind each. */
static bool renumber_inputs(aj_program *program, const aj_value *xs, size_t count, aj_ids *behind) {
    if (!aj_reserve(behind, count + 1))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!aj_push(behind, xs[i].node))
            return false;
    for (aj_node *node = program->nodes.items; node < program->nodes.items + program->nodes.count;
         node++) {
        if (node->op != AJ_OP_INPUT)
            continue;
        const aj_id *x = bsearch(&node->immediate, behind->items, count, sizeof *x, aj_id_order);
        size_t number = x ? (size_t)(x - behind->items) : behind->count;
        if (!x && !aj_push(behind, node->immediate))
            return false;
        node->immediate = (uint32_t)number;
    }
    return true;
}

static bool record_again(aj_tape *tape, const aj_derivatives *d, const aj_ids *behind,
                         aj_value *gradient) {
    aj_id *names = calloc(d->program.nodes.count + 1, sizeof *names);
    if (!names)
        return false;
    for (aj_id id = 0; id < d->program.nodes.count; id++) {
        const aj_node *node = &d->program.nodes.items[id];
        names[id] = node->op == AJ_OP_INPUT ? behind->items[node->immediate]
                                            : aj_record_like(tape, &d->program, id, names);
    }
    for (size_t p = 0; p < d->pairs.count; p++)
        gradient[d->pairs.items[p].input] =
            (aj_value){tape, NAN, names[d->program.results.items[1 + p]]};
    free(names);
    return true;
}

void aj_record_gradient(aj_value y, size_t first, const aj_value *xs, size_t count,
                        aj_value *gradient) {
    for (size_t i = 0; i < count; i++)
        gradient[i] = aj_number(0);
    if (!aj_tape_recording(y.tape) || y.node < first)
        return;
    aj_program program = {.natives = y.tape->program.natives};
    aj_ids behind = {0};
    aj_derivatives derivatives = {0};
    bool ok = make_excerpt(&y.tape->program, first, y.node, &program) &&
              renumber_inputs(&program, xs, count, &behind);
    bool *wanted = calloc(behind.count + 1, sizeof *wanted);
    if (ok && wanted)
        memset(wanted, true, count * sizeof *wanted);
    aj_derivative_request request = {1, wanted, .mode = AJ_REVERSE};
    aj_tape_allocated(y.tape, ok && wanted && aj_differentiate(&program, &request, &derivatives) &&
                                  record_again(y.tape, &derivatives, &behind, gradient));
    free(wanted);
    free(behind.items);
    aj_derivatives_free(&derivatives);
    aj_program_free(&program);
}
