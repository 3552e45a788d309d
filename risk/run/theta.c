#include "risk/run/theta.h"

#include "engine/tape/conditions.h"

/* ---- While compiling ---- */

static size_t deciding_count(const aj_program *program, const aj_node *node) {
    if (node->flags & AJ_SMOOTH)
        return 0;
    return aj_is_magnitude(program, node) ? 1 : aj_deciding_operands(node->op);
}

static bool is_decided_by_date(const aj_program *program, const aj_node *node,
                               const aj_marks *leaves) {
    aj_marks read = 0;
    for (size_t k = 0; k < deciding_count(program, node); k++)
        read |= leaves[aj_operands(program, node)[k]];
    return read == AJ_ON_INPUT;
}

/* The marks start at 0. */
static bool list_decisions(aj_date_kinks *kinks, const bool *is_date, aj_marks *marks) {
    const aj_program *program = kinks->program;
    aj_mark_leaves(program, is_date, marks);
    aj_spread_forwards(program, AJ_BY_VALUE, marks);
    for (aj_id id = 0; id < program->nodes.count; id++)
        if (is_decided_by_date(program, &program->nodes.items[id], marks) &&
            !aj_push(&kinks->decisions, id))
            return false;
    return true;
}

static void mark_needed(const aj_date_kinks *kinks, aj_marks *marks) {
    const aj_program *program = kinks->program;
    memset(marks, 0, program->nodes.count * sizeof *marks);
    for (size_t d = 0; d < kinks->decisions.count; d++) {
        aj_id id = kinks->decisions.items[d];
        const aj_node *node = &program->nodes.items[id];
        marks[id] |= node->op == AJ_OP_FIND;
        for (size_t k = 0; k < deciding_count(program, node); k++)
            marks[aj_operands(program, node)[k]] = 1;
    }
    aj_spread_backwards(program, AJ_BY_VALUE, marks);
}

static bool list_needed(aj_date_kinks *kinks, const bool *is_date, aj_marks *marks) {
    mark_needed(kinks, marks);
    for (aj_id id = 0; id < kinks->program->nodes.count; id++) {
        const aj_node *node = &kinks->program->nodes.items[id];
        if (!marks[id])
            continue;
        bool reads_date = node->op == AJ_OP_INPUT && is_date[node->immediate];
        if (!aj_push(&kinks->needed, id) ||
            (reads_date && !aj_push(&kinks->dates, node->immediate)))
            return false;
    }
    return true;
}

bool aj_date_kinks_make(const aj_tape *tape, const bool *wanted, aj_date_kinks *kinks) {
    *kinks = (aj_date_kinks){.program = &tape->program};
    if (!tape->dates.count)
        return true;
    bool *is_date = calloc(tape->inputs.count, sizeof *is_date);
    aj_marks *marks = calloc(tape->program.nodes.count, sizeof *marks);
    for (size_t d = 0; is_date && d < tape->dates.count; d++)
        is_date[tape->dates.items[d].input] = wanted[tape->dates.items[d].input];
    bool ok = is_date && marks && list_decisions(kinks, is_date, marks) &&
              list_needed(kinks, is_date, marks);
    free(is_date);
    free(marks);
    return ok;
}

void aj_date_kinks_free(aj_date_kinks *kinks) {
    free(kinks->dates.items);
    free(kinks->decisions.items);
    free(kinks->needed.items);
    *kinks = (aj_date_kinks){0};
}

/* ---- Before a run ---- */

/* A number for each way that the node can go, a tie being one of them. */
static double way_taken(const aj_program *program, aj_id id, const double *values) {
    const aj_node *node = &program->nodes.items[id];
    const aj_id *operands = aj_operands(program, node);
    if (node->op == AJ_OP_FIND)
        return values[id];
    double left = values[operands[0]];
    if (aj_has_trait(node->op, AJ_CHOOSES))
        return left > 0;
    double right = node->count == 2 ? values[operands[1]] : 0;
    return (left > right) - (left < right);
}

/* Whether a decision goes two ways, among the nodes that have all of `flags`. */
static bool any_changes(const aj_date_kinks *kinks, unsigned flags, const double *now,
                        const double *later) {
    const aj_program *program = kinks->program;
    for (size_t d = 0; d < kinks->decisions.count; d++) {
        aj_id id = kinks->decisions.items[d];
        if ((program->nodes.items[id].flags & flags) == flags &&
            way_taken(program, id, now) != way_taken(program, id, later))
            return true;
    }
    return false;
}

bool aj_find_date_ties(const aj_date_kinks *kinks, size_t scenario, const double *inputs,
                       size_t count, aj_date_ties *ties) {
    if (!kinks->dates.count)
        return true;
    size_t nodes = kinks->program->nodes.count;
    double *now = calloc(2 * nodes + count, sizeof *now);
    if (!now)
        return false;
    double *later = now + nodes, *moved = memcpy(later + nodes, inputs, count * sizeof *inputs);
    aj_program_update(kinks->program, &kinks->needed, (aj_leaves){inputs, NULL}, now);
    bool ok = true;
    for (size_t d = 0; ok && d < kinks->dates.count; d++) {
        size_t date = kinks->dates.items[d];
        moved[date] += AJ_MOMENT;
        aj_program_update(kinks->program, &kinks->needed, (aj_leaves){moved, NULL}, later);
        moved[date] = inputs[date];
        aj_date_tie tie = {scenario, date, any_changes(kinks, AJ_PER_PATH, now, later)};
        ok = !any_changes(kinks, 0, now, later) || aj_push(ties, tie);
    }
    free(now);
    return ok;
}
