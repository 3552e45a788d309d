#include "risk/review/probes.h"

#include "engine/tape/conditions.h"

/* The working of an op written in C is private: it may jump, as a cell of a look-up does, where the
 * op's result does not. */
enum { READ = 1, PUBLIC = 2 };

static void mark_nodes(const aj_tape *tape, uint8_t *marks) {
    const aj_program *program = &tape->program;
    for (size_t r = 0; r < program->results.count; r++)
        marks[program->results.items[r]] = READ;
    for (size_t i = program->nodes.count; i--;) {
        const aj_node *node = &program->nodes.items[i];
        for (size_t k = 0; marks[i] && k < node->count; k++) {
            aj_id operand = aj_operands(program, node)[k];
            aj_id site = program->nodes.items[operand].site;
            bool is_private = site == node->site && aj_site_is_in_c_op(tape, site);
            if (aj_depends(node, k, AJ_BY_VALUE))
                marks[operand] |= is_private ? READ : READ | PUBLIC;
        }
    }
}

/* A quotient can jump, by however little of its range, where this node changes sign. */
static aj_id root_of_divisor(const aj_program *program, const aj_node *quotient) {
    aj_id divisor = aj_operands(program, quotient)[1];
    const aj_node *node = &program->nodes.items[divisor];
    if (!aj_is_magnitude(program, node))
        return divisor;
    aj_id under = aj_operands(program, node)[0];
    return node->op == AJ_OP_ABS ? under : aj_operands(program, &program->nodes.items[under])[0];
}

static bool add_node(const aj_tape *tape, aj_id id, bool is_public, aj_probes *probes) {
    const aj_program *program = &tape->program;
    const aj_node *node = &program->nodes.items[id];
    if (!aj_push(&probes->moving, id))
        return false;
    if (aj_jump_condition(program, id) != AJ_NONE)
        return aj_push(&probes->jumps, id);
    if (is_public && !aj_push(&probes->list, ((aj_probe){id, AJ_NONE})))
        return false;
    if (node->op != AJ_OP_DIV || aj_site_is_in_c_op(tape, node->site))
        return true;
    aj_probe divisor = {id, root_of_divisor(program, node)};
    return !(program->nodes.items[divisor.sign_of].flags & AJ_RANDOM) ||
           aj_push(&probes->list, divisor);
}

bool aj_probes_make(const aj_tape *tape, aj_probes *probes) {
    const aj_program *program = &tape->program;
    uint8_t *marks = calloc(program->nodes.count, sizeof *marks);
    if (!marks)
        return false;
    mark_nodes(tape, marks);
    bool ok = true;
    for (size_t r = 0; ok && r < program->results.count; r++)
        ok = aj_push(&probes->list, ((aj_probe){program->results.items[r], AJ_NONE}));
    for (aj_id i = 0; ok && i < program->nodes.count; i++)
        if (marks[i] && program->nodes.items[i].flags & AJ_RANDOM)
            ok = add_node(tape, i, marks[i] & PUBLIC, probes);
    free(marks);
    return ok;
}

void aj_probes_free(aj_probes *probes) {
    free(probes->list.items);
    free(probes->moving.items);
    free(probes->jumps.items);
}
