/* The machine's steps that read and set elements. A number is a position, and anything else is a
 * label. */
#include "frontends/script/machine/machine.h"

enum { SHOWN_LABELS = 6 };

/* ---- Finding an element ---- */

static bool is_position(const value *subscript) {
    return subscript->kind == NUMBER && !subscript->is_label;
}

static bool need_array(machine *m, const value *given) {
    return aj_machine_need_kind(m, given, ARRAY, "what is indexed");
}

static bool refuse_position(machine *m, const array *a, double number) {
    value as_label = number_value(aj_number(number));
    char advice[sizeof(phrase) + 64] = "";
    if (number < 0)
        return aj_machine_refuse(m, "the index %s is negative; the last element is a[len(a) - 1]",
                                 aj_shortest(number).text);
    if (!a->count || aj_array_find(a, &as_label) != AJ_NOT_FOUND)
        aj_format(advice, sizeof advice, "; a number is a position, and the label is [\"%s\"]",
                  aj_shortest(number).text);
    return aj_machine_refuse(
        m, "the index %s is out of range: the array has %zu element%s, counted from 0%s",
        aj_shortest(number).text, a->count, a->count == 1 ? "" : "s", advice);
}

/* `end` is the first position that is out of range. */
static bool need_position(machine *m, const array *a, const value *subscript, size_t end,
                          size_t *index) {
    double number;
    if (!aj_machine_need_whole(m, subscript, "an index", &number))
        return false;
    if (number < 0 || number >= (double)end)
        return refuse_position(m, a, number);
    *index = (size_t)number;
    return true;
}

static bool refuse_label(machine *m, const array *a, const value *label) {
    aj_text known = {0};
    for (size_t i = 0; i < a->count; i++)
        if (i < SHOWN_LABELS - 1 || i + 1 == a->count)
            aj_text_printf(&known, "%s%s",
                           i >= SHOWN_LABELS ? ", ..., "
                           : i               ? ", "
                                             : "it has ",
                           aj_value_spell(&a->labels->values.items[i]).text);
    aj_machine_set_error(m, "the array has no label '%s'; %s", aj_value_spell(label).text,
                         known.data ? known.data : "it is empty");
    aj_text_free(&known);
    return false;
}

static void doubt_position(machine *m, const array *a, size_t index) {
    if (!a->labels || !a->labels->has_numbers)
        return;
    value as_label = number_value(aj_number((double)index));
    size_t labelled = aj_array_find(a, &as_label);
    if (labelled != AJ_NOT_FOUND && labelled != index)
        aj_machine_doubt(m,
                         "[%zu] is a position, though the array has a label %zu too; for that, "
                         "write [\"%zu\"] or loop over labels(x)",
                         index, index, index);
}

/* The label stays as it was first given, so the element's theta would follow that one alone. */
static void doubt_date(machine *m, const value *stored, const value *given) {
    if (stored->kind == DATE && given->kind == DATE && !aj_value_is_same(stored, given))
        aj_machine_doubt(m,
                         "%s is a label both as a fixed date and as one that moves with a date "
                         "input, so theta may be wrong; make the moving one a const",
                         aj_value_spell(given).text);
}

/* Gives AJ_NOT_FOUND for a label that the array could have, and lacks. */
static bool find(machine *m, const value *given, const value *subscript, size_t *index) {
    value label;
    if (!need_array(m, given))
        return false;
    const array *a = given->array;
    if (is_position(subscript)) {
        if (!need_position(m, a, subscript, a->count, index))
            return false;
        doubt_position(m, a, *index);
        return true;
    }
    if (!aj_machine_need_label(m, subscript, &label))
        return false;
    *index = aj_array_find(a, &label);
    return a->labels || !a->count ||
           aj_machine_refuse(m, "the array has no labels, so '%s' cannot index it",
                             aj_value_spell(&label).text);
}

/* The array keeps its hold on the element. */
static bool read_element(machine *m, const value *given, const value *subscript, value *element) {
    size_t index = 0;
    if (!find(m, given, subscript, &index))
        return false;
    if (index == AJ_NOT_FOUND)
        return refuse_label(m, given->array, subscript);
    *element = aj_array_get(m, given->array, index);
    return aj_machine_need_cell(m, element);
}

bool aj_machine_index(machine *m) {
    value element;
    return read_element(m, peek(m, 1), peek(m, 0), &element) &&
           aj_machine_yield(m, 2, aj_value_share(&element));
}

/* ---- Searching ---- */

/* In an array with no labels, such as a schedule, the elements stand for them. */
static value label_at(const machine *m, const array *a, size_t index) {
    return a->labels ? a->labels->values.items[index] : aj_array_get(m, a, index);
}

static bool has_element(machine *m, const array *a, const value *wanted, bool *is_found) {
    *is_found = false;
    for (size_t i = 0; !*is_found && i < a->count; i++) {
        value element = aj_array_get(m, a, i);
        if (!aj_machine_spend(m, 1) || !aj_machine_need_label(m, &element, &element) ||
            (element.kind == wanted->kind && !aj_machine_is_equal(m, &element, wanted, is_found)))
            return false;
    }
    return true;
}

bool aj_machine_has(machine *m) {
    value label;
    if (!aj_machine_need_kind(m, peek(m, 1), ARRAY, "the first argument of has") ||
        !aj_machine_need_label(m, peek(m, 0), &label))
        return false;
    const array *a = peek(m, 1)->array;
    size_t index = aj_array_find(a, &label);
    value cell = index == AJ_NOT_FOUND ? (value){UNSET} : aj_array_get(m, a, index);
    if (!aj_machine_need_no_bad_cell(m, &cell))
        return false;
    bool is_found = index != AJ_NOT_FOUND && cell.kind != MISSING;
    if (is_found)
        aj_machine_doubt_labels(m, a, "has");
    return (a->labels || has_element(m, a, &label, &is_found)) &&
           aj_machine_yield(m, 2, condition_value(aj_truth(is_found)));
}

/* ---- Slices ---- */

/* One end of a slice. A position or a name is a place in the array. A date, a tenor or a number
 * label is compared with each label, so it need not be one of them. */
typedef struct bound {
    size_t place;
    value limit; /* or UNSET */
} bound;

static bool need_bound(machine *m, const value *sliced, const value *given, bound *b) {
    const array *a = sliced->array;
    value label;
    if (given->kind == UNSET)
        return true;
    if (is_position(given))
        return need_position(m, a, given, a->count + 1, &b->place);
    if (!aj_machine_need_label(m, given, &label))
        return false;
    if (label.kind != TEXT) {
        b->limit = label;
        return true;
    }
    return find(m, sliced, &label, &b->place) &&
           (b->place != AJ_NOT_FOUND || refuse_label(m, a, &label));
}

/* In a history, a date marks a place, so that a window costs only its own length. */
static bool place_among_dates(machine *m, const array *a, bound *b) {
    if (b->limit.kind != DATE || !a->labels || a->labels->dates_in_order < a->count)
        return true;
    size_t low = 0;
    for (size_t high = a->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (aj_date_before(a->labels->values.items[middle].date, b->limit.date))
            low = middle + 1;
        else
            high = middle;
    }
    *b = (bound){.place = low};
    return aj_machine_spend(m, 16);
}

static bool is_between(machine *m, value label, const bound *from, const bound *to, bool *is_in) {
    bool is_early = false, is_in_time = true;
    bool ok = (!from->limit.kind || aj_machine_is_before(m, &label, &from->limit, &is_early)) &&
              (!to->limit.kind || aj_machine_is_before(m, &label, &to->limit, &is_in_time));
    *is_in = !is_early && is_in_time;
    return ok;
}

static bool copy_element(machine *m, const array *from, size_t index, array **to) {
    value element = aj_array_get(m, from, index);
    return from->labels
               ? aj_array_add(m, to, &from->labels->values.items[index], aj_value_share(&element))
               : aj_array_append(m, to, aj_value_share(&element));
}

bool aj_machine_slice(machine *m) {
    if (!need_array(m, peek(m, 2)))
        return false;
    const array *a = peek(m, 2)->array;
    bound from = {.place = 0}, to = {.place = a->count};
    value part;
    bool ok = need_bound(m, peek(m, 2), peek(m, 1), &from) &&
              need_bound(m, peek(m, 2), peek(m, 0), &to) && place_among_dates(m, a, &from) &&
              place_among_dates(m, a, &to) && aj_array_make(m, 0, a->labels, &part) &&
              aj_machine_yield(m, 0, part);
    if (ok)
        part.array->is_padded = a->is_padded;
    for (size_t i = from.place; ok && i < to.place; i++) {
        bool is_in;
        ok = aj_machine_spend(m, 1) && is_between(m, label_at(m, a, i), &from, &to, &is_in) &&
             (!is_in || copy_element(m, a, i, &peek(m, 0)->array));
    }
    return ok && aj_machine_keep_top(m, 3);
}

/* ---- Setting an element ---- */

static bool need_assignable(machine *m) {
    size_t number = m->frame->at->n;
    if (variable_at(m, number)->kind != UNSET)
        return aj_machine_need_unambiguous(m);
    return aj_machine_refuse(m,
                             m->frame->function->variables.items[number].outer
                                 ? "'%s' is a const, so its elements cannot be assigned"
                                 : "'%s' is used before it is set; make the array with fill, or {}",
                             variable_name(m));
}

bool aj_machine_element(machine *m) {
    const instruction *at = m->frame->at;
    if (!need_assignable(m))
        return false;
    value element = *variable_at(m, at->n);
    for (size_t depth = at->subscripts; depth--;) {
        size_t index = 0;
        if (!find(m, &element, peek(m, depth), &index))
            return false;
        if (index == AJ_NOT_FOUND && at->starts_from_zero)
            return aj_machine_yield(m, 0, number_value(aj_number(0)));
        if (!read_element(m, &element, peek(m, depth), &element))
            return false;
    }
    return aj_machine_yield(m, 0, aj_value_share(&element));
}

/* Sets the top value in `table`, under the subscripts from `depth` below it. A row is taken out of
 * its table while it changes, so that it is not copied for having two holders. */
static bool store_in(machine *m, value *table, size_t depth) {
    size_t index = 0;
    value element = {UNSET};
    if (!find(m, table, peek(m, depth), &index))
        return false;
    if (index == AJ_NOT_FOUND) {
        index = table->array->count;
        if (!aj_array_add(m, &table->array, peek(m, depth), element))
            return false;
    } else if (table->array->labels) {
        doubt_date(m, &table->array->labels->values.items[index], peek(m, depth));
    }
    bool ok = true;
    if (depth == 1)
        element = aj_value_share(peek(m, 0));
    else
        ok = aj_array_swap(m, &table->array, index, &element) &&
             (element.kind != UNSET || aj_array_make(m, 0, NULL, &element)) &&
             store_in(m, &element, depth - 1);
    ok = ok && aj_array_swap(m, &table->array, index, &element);
    aj_value_release(m, &element);
    return ok;
}

bool aj_machine_store_at(machine *m) {
    const instruction *at = m->frame->at;
    if (!need_assignable(m) || !aj_machine_will_set(m, at->n) ||
        !store_in(m, variable_at(m, at->n), at->subscripts))
        return false;
    aj_machine_drop(m, at->subscripts + 1);
    return true;
}
