#include "frontends/market/datum.h"
#include "frontends/script/machine/machine.h"

/* A label takes about the memory, and the time, of this many elements. */
enum { LABEL_WEIGHT = 4 };

label_list *aj_labels_share(label_list *labels) {
    if (labels)
        labels->holders++;
    return labels;
}

void aj_labels_release(machine *m, label_list *labels) {
    if (!labels || --labels->holders)
        return;
    if (m)
        m->elements -= LABEL_WEIGHT * labels->values.count;
    free(labels->values.items);
    aj_names_free(&labels->keys);
    free(labels);
}

value aj_as_label(const value *known) {
    value label = *known;
    if (known->kind == TEXT)
        label = aj_value_from_datum(aj_datum_from_label(known->text));
    label.is_label = label.kind == NUMBER;
    return label;
}

size_t aj_labels_find(const label_list *labels, const value *label) {
    aj_date_text room;
    return aj_names_find(&labels->keys, aj_label_key(aj_value_datum(label), &room));
}

size_t aj_labels_match(const label_list *labels, const label_list *other, size_t index) {
    return labels == other ? index : aj_names_find(&labels->keys, other->keys.items[index]);
}

static bool push_label(machine *m, label_list *labels, const value *label, const char *key) {
    if (!aj_machine_spend(m, LABEL_WEIGHT + strlen(key) / 16) || !aj_machine_hold(m, LABEL_WEIGHT))
        return false;
    size_t count = labels->values.count;
    labels->has_numbers |= label->kind == NUMBER;
    labels->dates_in_order +=
        label->kind == DATE && labels->dates_in_order == count &&
        (!count || labels->values.items[count - 1].date.day < label->date.day);
    return (aj_names_add(&labels->keys, key) != AJ_NOT_FOUND && aj_push(&labels->values, *label)) ||
           aj_fail_memory(&m->error);
}

/* Replaces the list with a copy of its first `count` labels. */
static bool branch_off(machine *m, label_list **labels, size_t count) {
    label_list *shared = *labels, *own = calloc(1, sizeof *own);
    if (!own)
        return aj_fail_memory(&m->error);
    own->holders = 1;
    *labels = own;
    bool ok = true;
    for (size_t i = 0; ok && shared && i < count; i++)
        ok = push_label(m, own, &shared->values.items[i], shared->keys.items[i]);
    aj_labels_release(m, shared);
    return ok;
}

bool aj_labels_extend(machine *m, label_list **labels, size_t count, const value *label) {
    const label_list *list = *labels;
    value added = aj_as_label(label);
    if (list && count < list->values.count && aj_value_is_same(&list->values.items[count], &added))
        return true;
    bool can_grow = list && count == list->values.count && !list->is_frozen;
    aj_date_text room;
    return (can_grow || branch_off(m, labels, count)) &&
           push_label(m, *labels, &added, aj_label_key(aj_value_datum(&added), &room));
}
