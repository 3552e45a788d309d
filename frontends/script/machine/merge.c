/* Joining the values that two sets of paths have for one variable. Numbers are selected. An element
 * that one side lacks the label for is 0 there. */
#include "frontends/script/machine/machine.h"

typedef struct merger {
    machine *m;
    aj_predicate p;
    const char *conflict; /* why no select can join the two, or NULL */
} merger;

static bool merge(merger *g, const value *other, const value *earlier, value *kept);

static bool conflict(merger *g, const char *cause) {
    g->conflict = cause;
    return false;
}

/* What a side has for an element that only the other side has: zeros, in the same shape. */
static bool zero_like(merger *g, const value *like, value *zero) {
    *zero = number_value(aj_number(0));
    if (like->kind != ARRAY)
        return like->kind == NUMBER || conflict(g, "has an element on only some paths");
    bool ok = aj_array_make(g->m, like->array->count, like->array->labels, zero);
    for (size_t i = 0; ok && i < like->array->count; i++) {
        value element = aj_array_get(g->m, like->array, i), its_zero;
        ok = zero_like(g, &element, &its_zero) && aj_array_append(g->m, &zero->array, its_zero);
    }
    if (!ok)
        aj_value_release(g->m, zero);
    return ok;
}

/* The element of `a` that pairs with one of `from`, or else zeros, for the caller to release. */
static bool partner_in(merger *g, const array *a, const array *from, size_t index, value *found) {
    size_t partner = aj_array_match(a, from, index);
    if (partner == AJ_NOT_FOUND) {
        value like = aj_array_get(g->m, from, index);
        return zero_like(g, &like, found);
    }
    *found = aj_array_get(g->m, a, partner);
    *found = aj_value_share(found);
    return true;
}

/* Merges the element that is at `index` in `from`, which is one of the two before it. */
static bool merge_element(merger *g, const array *other, const array *earlier, const array *from,
                          size_t index, array **kept) {
    machine *m = g->m;
    value of_other = {UNSET}, of_earlier = {UNSET}, own = {UNSET};
    size_t position = aj_array_match(*kept, from, index);
    bool ok = aj_machine_spend(m, 1) && partner_in(g, other, from, index, &of_other) &&
              partner_in(g, earlier, from, index, &of_earlier);
    if (ok && !aj_value_is_same(&of_other, &of_earlier)) {
        ok = partner_in(g, *kept, from, index, &own) && merge(g, &of_other, &of_earlier, &own);
        if (ok && position == AJ_NOT_FOUND)
            ok = aj_array_add(m, kept, &from->labels->values.items[index], aj_value_share(&own));
        else if (ok)
            ok = aj_array_swap(m, kept, position, &own);
    } else if (ok && position == AJ_NOT_FOUND) {
        ok = aj_array_add(m, kept, &from->labels->values.items[index], aj_value_share(&of_other));
    }
    bool is_lacked = position == AJ_NOT_FOUND || aj_array_match(other, from, index) == AJ_NOT_FOUND;
    ok = ok && (!is_lacked || aj_array_note_padding(m, kept));
    aj_value_release(m, &of_other);
    aj_value_release(m, &of_earlier);
    aj_value_release(m, &own);
    return ok;
}

/* Arrays that share their labels line up, so that what they have in common can be skipped. */
static size_t next_change(machine *m, const array *other, const array *earlier, size_t from) {
    bool line_up = other->labels == earlier->labels;
    return line_up ? aj_larger(from, aj_array_next_difference(m, other, earlier, from)) : from;
}

static bool merge_arrays(merger *g, const array *other, const array *earlier, array **kept) {
    bool has_labels = axis_of(other).labels, kept_has_labels = axis_of(*kept).labels;
    if (!has_labels && !kept_has_labels && other->count != (*kept)->count)
        return conflict(g, "has different lengths on different paths");
    if (has_labels != kept_has_labels && other->count && (*kept)->count)
        return conflict(g, "has labels on only some paths");
    for (size_t i = 0; (i = next_change(g->m, other, earlier, i)) < other->count; i++)
        if (!merge_element(g, other, earlier, other, i, kept))
            return false;
    for (size_t i = other->labels == earlier->labels ? other->count : 0; i < earlier->count; i++)
        if (aj_array_match(other, earlier, i) == AJ_NOT_FOUND &&
            !merge_element(g, other, earlier, earlier, i, kept))
            return false;
    return !other->is_padded || aj_array_note_padding(g->m, kept);
}

static const char *mismatch(const value *a, const value *b) {
    if (a->kind == UNSET || b->kind == UNSET)
        return "has a value on only some paths";
    if (a->kind == ARRAY || b->kind == ARRAY)
        return "is a single value on some paths and an array on others";
    return a->kind == DATE && b->kind == DATE ? "has different dates on different paths"
                                              : "differs between paths in what is not a number";
}

static bool merge(merger *g, const value *other, const value *earlier, value *kept) {
    if (aj_value_is_same(other, kept))
        return true;
    if (other->kind == ARRAY && kept->kind == ARRAY && earlier->kind == ARRAY)
        return merge_arrays(g, other->array, earlier->array, &kept->array);
    if (other->kind != NUMBER || kept->kind != NUMBER)
        return conflict(g, mismatch(other, kept));
    locate(g->m);
    *kept = number_value(aj_where(g->p, other->number, kept->number));
    return true;
}

bool aj_machine_merge(machine *m, aj_predicate p, const value *other, const value *earlier,
                      value *kept) {
    if (kept->kind == AMBIGUOUS)
        return true;
    merger g = {m, p, NULL};
    value before = aj_value_share(earlier); /* which may be `*kept` itself */
    bool is_merged = other->kind != AMBIGUOUS && merge(&g, other, &before, kept);
    aj_value_release(m, &before);
    if (is_merged || m->error.status)
        return is_merged;
    aj_value_release(m, kept);
    *kept =
        g.conflict ? (value){AMBIGUOUS, .ambiguity = {g.conflict, m->frame->at->at.line}} : *other;
    return true;
}
