#include "frontends/script/machine/machine.h"

/* ---- Axes ---- */

/* The first label of `a` that `b` lacks, or NULL. */
static const value *first_unmatched(machine *m, axis a, axis b) {
    if (a.labels == b.labels)
        return a.length > b.length ? &a.labels->values.items[b.length] : NULL;
    m->steps += a.length;
    for (size_t i = 0; i < a.length; i++)
        if (aj_labels_match(b.labels, a.labels, i) >= b.length)
            return &a.labels->values.items[i];
    return NULL;
}

bool aj_axes_agree(machine *m, axis a, axis b) {
    return a.labels && b.labels && a.length == b.length && !first_unmatched(m, a, b);
}

bool aj_axes_need_pairing(machine *m, axis a, axis b, const char *what) {
    if (!a.labels || !b.labels)
        return a.length == b.length ||
               aj_machine_refuse(m, "%s have different lengths: %zu and %zu", what, a.length,
                                 b.length);
    const value *odd = a.length < b.length ? first_unmatched(m, b, a) : first_unmatched(m, a, b);
    return !odd || aj_machine_refuse(m, "%s have different labels: only one of them has '%s'", what,
                                     aj_value_spell(odd).text);
}

size_t aj_axis_partner(axis along, size_t index, const array *a) {
    return along.labels && a->labels ? aj_labels_match(a->labels, along.labels, index) : index;
}

/* ---- Shapes ---- */

static value first_row(const machine *m, const array *a) {
    return a->count ? aj_array_get(m, a, 0) : (value){UNSET};
}

size_t aj_rank_of(const machine *m, const value *v) {
    size_t rank = 0;
    for (value row = *v; row.kind == ARRAY; row = first_row(m, row.array))
        rank++;
    return rank;
}

void aj_shape_add_axis(shape *s, axis added) {
    s->axes[s->rank++] = added;
    if (__builtin_mul_overflow(s->cells, added.length, &s->cells))
        s->cells = SIZE_MAX;
}

void aj_shape_of(const machine *m, const value *v, shape *s) {
    s->rank = 0;
    s->cells = 1;
    for (value row = *v; row.kind == ARRAY; row = first_row(m, row.array))
        aj_shape_add_axis(s, axis_of(row.array));
}

/* ---- Visiting ---- */

typedef struct walk {
    const shape *shape;
    cell_visitor visit;
    void *context;
    aj_value **numbers; /* if not NULL, where a whole row of them may go in place of its visits */
} walk;

static bool fits(machine *m, const value *row, const shape *s, size_t depth) {
    if ((row->kind == ARRAY) != (depth < s->rank))
        return aj_machine_refuse(m, "a table's rows have one shape, but here an array stands "
                                    "beside a single value");
    return row->kind != ARRAY ||
           aj_axes_need_pairing(m, s->axes[depth], axis_of(row->array), "the table's rows");
}

static bool visit_row(machine *m, const walk *w, const value *row, size_t depth) {
    if (w->shape && !fits(m, row, w->shape, depth))
        return false;
    if (row->kind != ARRAY)
        return w->visit(m, row, w->context);
    axis along = w->shape ? w->shape->axes[depth] : axis_of(row->array);
    if (!aj_machine_spend(m, along.length))
        return false;
    bool is_whole_row = w->numbers && depth + 1 == w->shape->rank &&
                        (along.labels == row->array->labels || !along.labels);
    if (is_whole_row && aj_array_get_numbers(m, row->array, *w->numbers)) {
        *w->numbers += along.length;
        return true;
    }
    for (size_t i = 0; i < along.length; i++) {
        value element = aj_array_get(m, row->array, aj_axis_partner(along, i, row->array));
        if (!visit_row(m, w, &element, depth + 1))
            return false;
    }
    return true;
}

bool aj_cells_visit(machine *m, const value *v, const shape *s, cell_visitor visit, void *context) {
    if (s && s->cells > AJ_MAX_SCRIPT_ARRAY)
        return aj_machine_refuse_length(m);
    return visit_row(m, &(walk){s, visit, context, NULL}, v, 0);
}

/* ---- Building ---- */

static bool build_row(machine *m, const shape *s, size_t depth, cell_source next, void *context,
                      value *made) {
    if (depth == s->rank) {
        *made = next(context);
        return true;
    }
    bool ok = aj_array_make(m, s->axes[depth].length, s->axes[depth].labels, made);
    for (size_t i = 0; ok && i < s->axes[depth].length; i++) {
        value element;
        ok = build_row(m, s, depth + 1, next, context, &element) &&
             aj_array_append(m, &made->array, element);
    }
    if (!ok)
        aj_value_release(m, made);
    return ok;
}

bool aj_cells_build(machine *m, const shape *s, cell_source next, void *context, value *made) {
    *made = (value){UNSET};
    return (s->cells <= AJ_MAX_SCRIPT_ARRAY || aj_machine_refuse_length(m)) &&
           build_row(m, s, 0, next, context, made);
}

/* ---- Operands ---- */

typedef struct flattening {
    aj_value *next;
    const char *what;
} flattening;

static bool take_number(machine *m, const value *cell, void *context) {
    flattening *f = context;
    *f->next++ = cell->number;
    return aj_machine_need_kind(m, cell, NUMBER, f->what);
}

bool aj_flatten(machine *m, const value *v, const shape *s, const char *what, aj_operand *flat) {
    *flat = aj_scalar(0);
    if (!s->rank)
        return take_number(m, v, &(flattening){&flat->value, what});
    if (s->cells > AJ_MAX_SCRIPT_ARRAY)
        return aj_machine_refuse_length(m);
    if (!aj_machine_hold(m, s->cells))
        return false;
    aj_value *items = malloc((s->cells + 1) * sizeof *items);
    if (!items)
        return aj_fail_memory(&m->error);
    *flat = aj_array(items, s->cells);
    flattening f = {items, what};
    return visit_row(m, &(walk){s, take_number, &f, &f.next}, v, 0);
}

void aj_flat_release(machine *m, aj_operand flat) {
    if (!flat.is_array)
        return;
    m->elements -= flat.count;
    free((aj_value *)flat.items);
}

static value next_number(void *context) {
    const aj_value **next = context;
    return number_value(*(*next)++);
}

bool aj_unflatten(machine *m, aj_operand flat, const shape *s, value *made) {
    *made = flat.is_array ? (value){UNSET} : number_value(flat.value);
    if (!flat.is_array)
        return true;
    for (size_t i = 0; i < flat.count; i++)
        if (flat.items[i].tape && flat.items[i].tape != m->tape)
            return aj_fail(&m->error, AJ_INVALID, "values from two tapes were mixed");
    if (s && s->rank > 1)
        return aj_cells_build(m, s, next_number, &flat.items, made);
    bool ok = aj_array_make(m, flat.count, s ? s->axes[0].labels : NULL, made) &&
              aj_array_put_numbers(m, &made->array, flat.items, flat.count);
    if (!ok)
        aj_value_release(m, made);
    return ok;
}
