#include "frontends/script/snapshot.h"

#include <math.h>
#include <xxhash.h>

/* ---- The table ---- */

enum { FEWEST_BUCKETS = 16 };

static slot whole_of(slot at) { return (slot){at.variable, WHOLE_VARIABLE}; }
static bool is_whole(slot at) { return at.element == WHOLE_VARIABLE; }

/* The slot's bucket, or the empty one where it would go. */
static uint32_t *bucket_of(const snapshot *s, slot at) {
    for (size_t i = XXH3_64bits(&at, sizeof at);; i++) {
        uint32_t *bucket = &s->buckets[i & (s->bucket_count - 1)];
        if (!*bucket || memcmp(&s->entries.items[*bucket - 1].slot, &at, sizeof at) == 0)
            return bucket;
    }
}

static value *find(const snapshot *s, slot at) {
    uint32_t number = s->bucket_count ? *bucket_of(s, at) : 0;
    return number ? &s->entries.items[number - 1].value : NULL;
}

static bool make_room(snapshot *s) {
    if (2 * s->entries.count < s->bucket_count)
        return true;
    size_t count = aj_larger(2 * s->bucket_count, FEWEST_BUCKETS);
    uint32_t *buckets = calloc(count, sizeof *buckets);
    if (!buckets)
        return false;
    free(s->buckets);
    s->buckets = buckets;
    s->bucket_count = count;
    for (uint32_t i = 0; i < s->entries.count; i++)
        *bucket_of(s, s->entries.items[i].slot) = i + 1;
    return true;
}

/* A new entry's value, which is unset; NULL on failure. It counts as an array's element does. */
static value *add(machine *m, snapshot *s, slot at) {
    if (!aj_machine_reserve(m, 1))
        return NULL;
    if (!make_room(s) || !aj_push(&s->entries, (saved){.slot = at})) {
        aj_fail_memory(&m->error);
        return NULL;
    }
    m->elements++;
    *bucket_of(s, at) = (uint32_t)s->entries.count;
    return &s->entries.items[s->entries.count - 1].value;
}

static bool is_superseded(const snapshot *s, slot at) {
    return !is_whole(at) && find(s, whole_of(at));
}

bool aj_snapshot_covers(const snapshot *s, slot at) { return find(s, at) || is_superseded(s, at); }

bool aj_snapshot_mark(machine *m, snapshot *s, slot at) {
    return aj_snapshot_covers(s, at) || add(m, s, at);
}

void aj_snapshot_clear(machine *m, snapshot *s) {
    for (size_t i = 0; i < s->entries.count; i++)
        aj_machine_release(m, &s->entries.items[i].value);
    m->elements -= s->entries.count;
    free(s->entries.items);
    free(s->buckets);
    *s = (snapshot){0};
}

/* ---- Saving ---- */

static aj_value element_at(machine *m, slot at) {
    return variable_at(m, at.variable)->items[at.element];
}

/* Puts the elements that were saved one by one back into the array that supersedes them. */
static bool fold_elements(machine *m, const snapshot *s, uint32_t number, value *array) {
    if (array->kind != ARRAY || s->entries.count == 1)
        return true;
    for (uint32_t i = 0; i < array->count; i++) {
        const value *element = find(s, (slot){number, i});
        if (element && !aj_machine_set_element(m, array, i, element->number))
            return false;
    }
    return aj_machine_spend(m, array->count);
}

bool aj_snapshot_save(machine *m, snapshot *s, slot at) {
    if (aj_snapshot_covers(s, at))
        return true;
    value *entry = add(m, s, at);
    if (!entry)
        return false;
    if (!is_whole(at)) {
        *entry = number_value(element_at(m, at));
        return true;
    }
    *entry = aj_machine_read(m, at.variable);
    return fold_elements(m, s, at.variable, entry);
}

/* ---- Merging values ---- */

static bool is_same(aj_value a, aj_value b) {
    if (a.tape || b.tape)
        return a.tape == b.tape && a.node == b.node;
    return a.number == b.number && !signbit(a.number) == !signbit(b.number);
}

static aj_value choose(machine *m, aj_predicate p, aj_value a, aj_value b) {
    if (is_same(a, b))
        return a;
    locate(m);
    return aj_where(p, a, b);
}

static bool merge_element(machine *m, aj_predicate p, aj_value other, value *kept, size_t index) {
    return is_same(other, kept->items[index]) ||
           aj_machine_set_element(m, kept, index, choose(m, p, other, kept->items[index]));
}

static bool merge_arrays(machine *m, aj_predicate p, const value *other, value *kept) {
    if (other->items == kept->items)
        return true;
    for (size_t i = 0; i < kept->count; i++)
        if (!merge_element(m, p, other->items[i], kept, i))
            return false;
    return aj_machine_spend(m, kept->count);
}

static bool have_one_shape(const value *a, const value *b) {
    return a->kind == b->kind && (a->kind != ARRAY || a->count == b->count);
}

static value ambiguity_of(const machine *m, const value *a, const value *b) {
    if (a->kind == AMBIGUOUS || b->kind == AMBIGUOUS)
        return a->kind == AMBIGUOUS ? *a : *b;
    const char *cause = a->kind == UNSET || b->kind == UNSET ? "has a value on only some paths"
                        : a->kind != b->kind ? "is a number on some paths and an array on others"
                                             : "has different lengths on different paths";
    return (value){.kind = AMBIGUOUS, .ambiguity = {cause, m->frame->at->at.line}};
}

bool aj_machine_merge(machine *m, aj_predicate p, const value *other, value *kept) {
    if (!have_one_shape(other, kept)) {
        value ambiguous = ambiguity_of(m, other, kept);
        aj_machine_release(m, kept);
        *kept = ambiguous;
    } else if (kept->kind == NUMBER) {
        kept->number = choose(m, p, other->number, kept->number);
    } else if (kept->kind == ARRAY) {
        return merge_arrays(m, p, other, kept);
    }
    return true;
}

/* ---- Merging states ---- */

static bool swap_entry(machine *m, saved *entry) {
    slot at = entry->slot;
    value *own = variable_at(m, at.variable), theirs = entry->value;
    if (!is_whole(at)) {
        entry->value.number = own->items[at.element];
        return aj_machine_set_element(m, own, at.element, theirs.number);
    }
    entry->value = aj_machine_read(m, at.variable);
    aj_machine_release(m, own);
    *own = theirs;
    return true;
}

bool aj_snapshot_swap(machine *m, snapshot *s) {
    for (size_t i = 0; i < s->entries.count; i++) {
        saved *entry = &s->entries.items[i];
        if (is_superseded(s, entry->slot))
            continue;
        if (!aj_machine_will_set(m, entry->slot.variable, entry->slot.element) ||
            !swap_entry(m, entry))
            return false;
    }
    return true;
}

static bool restore_entry(machine *m, const saved *entry, aj_predicate p) {
    slot at = entry->slot;
    value *own = variable_at(m, at.variable);
    if (!is_whole(at))
        return merge_element(m, p, entry->value.number, own, at.element);
    return aj_machine_merge(m, p, &entry->value, own);
}

bool aj_snapshot_restore_where(machine *m, snapshot *s, aj_predicate p) {
    for (size_t i = 0; i < s->entries.count; i++) {
        const saved *entry = &s->entries.items[i];
        if (is_superseded(s, entry->slot))
            continue;
        if (!aj_machine_will_set(m, entry->slot.variable, entry->slot.element) ||
            !restore_entry(m, entry, p))
            return false;
    }
    return aj_machine_recorded(m);
}

static bool update_slot(machine *m, snapshot *s, slot at, aj_predicate p) {
    value *whole = find(s, whole_of(at));
    if (whole && is_whole(at))
        return aj_machine_merge(m, p, variable_at(m, at.variable), whole);
    if (whole)
        return whole->kind != ARRAY || merge_element(m, p, element_at(m, at), whole, at.element);
    value *element = find(s, at);
    if (element)
        element->number = choose(m, p, element_at(m, at), element->number);
    return true;
}

bool aj_snapshot_update_where(machine *m, snapshot *s, const snapshot *changed, aj_predicate p) {
    for (size_t i = 0; i < changed->entries.count; i++) {
        slot at = changed->entries.items[i].slot;
        if (!is_superseded(changed, at) && !update_slot(m, s, at, p))
            return false;
    }
    return aj_machine_recorded(m);
}
