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
        aj_value_release(m, &s->entries.items[i].value);
    m->elements -= s->entries.count;
    free(s->entries.items);
    free(s->buckets);
    *s = (snapshot){0};
}

/* ---- Merging states ---- */

bool aj_snapshot_swap(machine *m, snapshot *s) {
    for (size_t i = 0; i < s->entries.count; i++) {
        saved *entry = &s->entries.items[i];
        if (!aj_machine_will_set(m, entry->variable))
            return false;
        value *own = variable_at(m, entry->variable), theirs = entry->value;
        entry->value = aj_machine_read(m, entry->variable);
        aj_value_release(m, own);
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
