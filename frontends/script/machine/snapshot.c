#include "frontends/script/machine/snapshot.h"

#include <xxhash.h>

/* ---- The table ---- */

enum { FEWEST_BUCKETS = 16 };

/* The variable's bucket, or the empty one where it would go. */
static uint32_t *bucket_of(const snapshot *s, uint32_t number) {
    for (size_t i = XXH3_64bits(&number, sizeof number);; i++) {
        uint32_t *bucket = &s->buckets[i & (s->bucket_count - 1)];
        if (!*bucket || s->entries.items[*bucket - 1].variable == number)
            return bucket;
    }
}

bool aj_snapshot_has(const snapshot *s, uint32_t number) {
    return s->bucket_count && *bucket_of(s, number);
}

/* Of a variable that it has. */
static value *saved_value(const snapshot *s, uint32_t number) {
    return &s->entries.items[*bucket_of(s, number) - 1].value;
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
        *bucket_of(s, s->entries.items[i].variable) = i + 1;
    return true;
}

/* An entry counts as an array's element does. */
bool aj_snapshot_save(machine *m, snapshot *s, uint32_t number) {
    if (aj_snapshot_has(s, number))
        return true;
    if (!aj_machine_reserve(m, 1))
        return false;
    if (!make_room(s) || !aj_push(&s->entries, (saved){number, aj_machine_read(m, number)}))
        return aj_fail_memory(&m->error);
    m->elements++;
    *bucket_of(s, number) = (uint32_t)s->entries.count;
    return true;
}

void aj_snapshot_clear(machine *m, snapshot *s) {
    for (size_t i = 0; i < s->entries.count; i++)
        aj_machine_release(m, &s->entries.items[i].value);
    m->elements -= s->entries.count;
    free(s->entries.items);
    free(s->buckets);
    *s = (snapshot){0};
}

/* ---- Merging values ---- */

static aj_value choose(machine *m, aj_predicate p, aj_value a, aj_value b) {
    if (aj_is_same_value(a, b))
        return a;
    locate(m);
    return aj_where(p, a, b);
}

static bool merge_arrays(machine *m, aj_predicate p, const array *other, const array *earlier,
                         array *kept) {
    for (size_t i = 0; (i = aj_array_next_difference(m, other, earlier, i)) < other->count; i++)
        if (!aj_machine_spend(m, 1) ||
            !aj_array_set(m, kept, i, choose(m, p, aj_array_get(other, i), aj_array_get(kept, i))))
            return false;
    return true;
}

static bool have_one_shape(const value *a, const value *b) {
    return a->kind == b->kind && (a->kind != ARRAY || a->array.count == b->array.count);
}

static value ambiguity_of(const machine *m, const value *a, const value *b) {
    if (a->kind == AMBIGUOUS || b->kind == AMBIGUOUS)
        return a->kind == AMBIGUOUS ? *a : *b;
    const char *cause = a->kind == UNSET || b->kind == UNSET ? "has a value on only some paths"
                        : a->kind != b->kind ? "is a number on some paths and an array on others"
                                             : "has different lengths on different paths";
    return (value){.kind = AMBIGUOUS, .ambiguity = {cause, m->frame->at->at.line}};
}

bool aj_machine_merge(machine *m, aj_predicate p, const value *other, const value *earlier,
                      value *kept) {
    if (!have_one_shape(other, kept)) {
        value ambiguous = ambiguity_of(m, other, kept);
        aj_machine_release(m, kept);
        *kept = ambiguous;
    } else if (kept->kind == NUMBER) {
        kept->number = choose(m, p, other->number, kept->number);
    } else if (kept->kind == ARRAY) {
        return merge_arrays(m, p, &other->array, &earlier->array, &kept->array);
    }
    return true;
}

/* ---- Merging states ---- */

bool aj_snapshot_swap(machine *m, snapshot *s) {
    for (size_t i = 0; i < s->entries.count; i++) {
        saved *entry = &s->entries.items[i];
        if (!aj_machine_will_set(m, entry->variable))
            return false;
        value *own = variable_at(m, entry->variable), theirs = entry->value;
        entry->value = aj_machine_read(m, entry->variable);
        aj_machine_release(m, own);
        *own = theirs;
    }
    return true;
}

bool aj_snapshot_restore_where(machine *m, snapshot *s, aj_predicate p) {
    for (size_t i = 0; i < s->entries.count; i++) {
        const saved *entry = &s->entries.items[i];
        value *own = variable_at(m, entry->variable);
        if (!aj_machine_will_set(m, entry->variable) ||
            !aj_machine_merge(m, p, &entry->value, own, own))
            return false;
    }
    return aj_machine_recorded(m);
}

bool aj_snapshot_update_where(machine *m, snapshot *s, const snapshot *earlier, aj_predicate p) {
    for (size_t i = 0; i < earlier->entries.count; i++) {
        const saved *entry = &earlier->entries.items[i];
        const value *own = variable_at(m, entry->variable);
        if (!aj_machine_merge(m, p, own, &entry->value, saved_value(s, entry->variable)))
            return false;
    }
    return aj_machine_recorded(m);
}
