/* The machine's steps that make arrays. Each builds its result on top of its operands. */
#include "frontends/script/machine/machine.h"

static bool push_empty(machine *m, size_t room) {
    value made;
    return aj_array_make(m, room, NULL, &made) && aj_machine_yield(m, 0, made);
}

static bool append(machine *m, const value *element) {
    return aj_array_append(m, &peek(m, 0)->array, aj_value_share(element));
}

bool aj_machine_add_label(machine *m, const value *given, const value *element) {
    value label;
    if (!aj_machine_need_label(m, given, &label))
        return false;
    if (aj_array_find(peek(m, 0)->array, &label) != AJ_NOT_FOUND)
        return aj_machine_refuse(m, "the label '%s' is given twice", aj_value_spell(&label).text);
    return aj_array_add(m, &peek(m, 0)->array, &label, aj_value_share(element));
}

static bool accept_cell(machine *m, const value *cell, void *context) {
    (void)m, (void)cell, (void)context;
    return true;
}

/* Rows by position have one shape, since a ragged matrix is a slip. */
bool aj_machine_list(machine *m) {
    size_t count = m->frame->at->n;
    bool ok = push_empty(m, count);
    for (size_t depth = count; ok && depth > 0; depth--)
        ok = append(m, peek(m, depth));
    if (ok && peek(m, 0)->array->depth > 1) {
        shape table;
        aj_shape_of(m, peek(m, 0), &table);
        ok = aj_cells_visit(m, peek(m, 0), &table, accept_cell, NULL);
    }
    return ok && aj_machine_keep_top(m, count);
}

bool aj_machine_labelled_list(machine *m) {
    size_t count = m->frame->at->n;
    bool ok = push_empty(m, count);
    for (size_t depth = 2 * count; ok && depth > 0; depth -= 2)
        ok = aj_machine_add_label(m, peek(m, depth), peek(m, depth - 1));
    return ok && aj_machine_keep_top(m, 2 * count);
}

static bool append_cell(machine *m, const value *cell, void *context) {
    (void)context;
    return append(m, cell);
}

bool aj_machine_partials(machine *m) {
    size_t count = m->frame->at->n;
    bool ok = push_empty(m, count);
    for (size_t depth = count; ok && depth > 0; depth--) {
        shape part;
        aj_machine_shape_in_op(m, peek(m, depth), &part);
        ok = aj_cells_visit(m, peek(m, depth), &part, append_cell, NULL);
    }
    return ok && aj_machine_keep_top(m, count);
}

/* Pushes an array of as many elements as the value `depth` below the top says, or with its
 * elements as labels. `make` gives each in turn. */
static bool push_repeated(machine *m, size_t depth, value (*make)(machine *m)) {
    const array *labels = peek(m, depth)->kind == ARRAY ? peek(m, depth)->array : NULL;
    double length = labels ? (double)labels->count : 0;
    if (!labels && !aj_machine_need_whole(m, peek(m, depth), "an array's length", &length))
        return false;
    if (length < 0)
        return aj_machine_refuse(m, "an array's length cannot be negative, as %g is", length);
    if (length > AJ_MAX_SCRIPT_ARRAY)
        return aj_machine_refuse_length(m);
    bool ok = push_empty(m, (size_t)length);
    for (size_t i = 0; ok && i < (size_t)length; i++) {
        value element = make(m), label = labels ? aj_array_get(m, labels, i) : element;
        ok = labels ? aj_machine_add_label(m, &label, &element) : append(m, &element);
    }
    return ok;
}

static value filling(machine *m) { return *peek(m, 1); }
static value new_normal(machine *m) { return number_value(aj_normal(m->tape)); }

bool aj_machine_fill(machine *m) {
    if ((double)aj_tape_draws(m->tape) != peek(m, 2)->number.number)
        return aj_machine_refuse(m, "a draw inside fill would be made once and repeated; use "
                                    "normals(n), or a loop");
    return push_repeated(m, 1, filling) && aj_machine_keep_top(m, 3);
}

bool aj_machine_normals(machine *m) {
    locate(m);
    return push_repeated(m, 0, new_normal) && aj_machine_keep_top(m, 1) && aj_machine_recorded(m);
}

bool aj_machine_labels(machine *m) {
    if (!aj_machine_need_kind(m, peek(m, 0), ARRAY, "the argument of labels"))
        return false;
    const array *a = peek(m, 0)->array;
    if (a->count && !a->labels)
        return aj_machine_refuse(m, "the array has no labels; its positions are 0..len(a)");
    bool ok = push_empty(m, a->count);
    for (size_t i = 0; ok && i < a->count; i++)
        ok = append(m, &a->labels->values.items[i]);
    return ok && aj_machine_keep_top(m, 1);
}
