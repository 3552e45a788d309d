/* Running a step element by element.
 *
 * Arrays with equally many axes are paired by label if both have labels, and else by position. A
 * single value stands for every element. An array with fewer axes than another must say by its
 * labels which axis it belongs to: by position it could as well be a row as a column. */
#include "frontends/script/machine/machine.h"

/* One axis of the operands, which start at `first` on the stack. */
typedef struct level {
    size_t first, count;
    axis along;
    bool is_paired[AJ_MAX_PARAMETERS]; /* or else each element gets the whole operand */
} level;

static const value *operand_at(const machine *m, const level *l, size_t position) {
    return &m->stack.items[l->first + position];
}

/* Whether the step itself takes an array there. */
static bool takes_array(const instruction *at, size_t position) {
    if (at->opcode == I_APPLY)
        return at->op->parameters[position].shape != AJ_NUMBER;
    return at->opcode == I_BUILTIN && at->builtin->calendar == position + 1;
}

static size_t rank_at(const machine *m, const level *l, size_t position) {
    return takes_array(m->frame->at, position) ? 0 : aj_rank_of(m, operand_at(m, l, position));
}

static bool pair_by_labels(machine *m, level *l, size_t position, const value *leader) {
    shape table;
    aj_shape_of(m, leader, &table);
    axis own = axis_of(operand_at(m, l, position)->array);
    size_t last = table.rank - rank_at(m, l, position), matches = 0;
    l->is_paired[position] = aj_axes_agree(m, l->along, own);
    for (size_t a = 1; a <= last; a++)
        matches += aj_axes_agree(m, table.axes[a], own);
    if (matches + l->is_paired[position] == 1)
        return true;
    return aj_machine_refuse(m,
                             "a table meets an array %s, so it is not clear which elements go "
                             "together; loop over the rows",
                             matches ? "that has the labels of both its rows and its columns"
                                     : "that has the labels of neither its rows nor its columns");
}

static bool pair_operands(machine *m, level *l, const value *leader) {
    size_t rank = aj_rank_of(m, leader);
    l->along = axis_of(leader->array);
    for (size_t p = 0; p < l->count; p++) {
        l->is_paired[p] = rank_at(m, l, p) == rank;
        if (!l->is_paired[p])
            continue;
        axis own = axis_of(operand_at(m, l, p)->array);
        if (!aj_axes_need_pairing(m, l->along, own, "the arrays"))
            return false;
        l->along = l->along.labels ? l->along : own;
    }
    for (size_t p = 0; p < l->count; p++)
        if (!l->is_paired[p] && rank_at(m, l, p) && !pair_by_labels(m, l, p, leader))
            return false;
    return true;
}

static bool push_elements(machine *m, const level *l, size_t index) {
    for (size_t p = 0; p < l->count; p++) {
        value element = *operand_at(m, l, p);
        if (l->is_paired[p])
            element =
                aj_array_get(m, element.array, aj_axis_partner(l->along, index, element.array));
        if (!aj_machine_yield(m, 0, aj_value_share(&element)))
            return false;
    }
    return aj_machine_spend(m, l->count);
}

static bool map_axis(machine *m, level *l, value leader, machine_step step) {
    value result;
    if (!pair_operands(m, l, &leader) ||
        !aj_array_make(m, l->along.length, l->along.labels, &result))
        return false;
    for (size_t p = 0; p < l->count; p++)
        result.array->is_padded |= l->is_paired[p] && operand_at(m, l, p)->array->is_padded;
    bool ok = true;
    for (size_t i = 0; ok && i < l->along.length; i++)
        ok = push_elements(m, l, i) && aj_machine_map(m, l->count, step) &&
             aj_array_append(m, &result.array, aj_machine_pop(m));
    if (ok)
        return aj_machine_yield(m, l->count, result);
    aj_value_release(m, &result);
    return false;
}

/* A missing cell stays missing, and so is still an error only if it is read. */
bool aj_machine_map(machine *m, size_t count, machine_step step) {
    level l;
    l.first = m->stack.count - count;
    l.count = count;
    size_t most = 0, leader = 0;
    for (size_t p = 0; p < count; p++) {
        if (operand_at(m, &l, p)->kind == MISSING)
            return aj_machine_yield(m, count, *operand_at(m, &l, p));
        size_t rank = rank_at(m, &l, p);
        leader = rank > most ? p : leader;
        most = aj_larger(most, rank);
    }
    return most ? map_axis(m, &l, *operand_at(m, &l, leader), step) : step(m);
}
