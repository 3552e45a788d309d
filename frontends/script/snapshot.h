/* A second state of a frame's variables, such as what the other side of an `if` left.
 *
 * It holds only the variables and elements that may differ from the frame's own. A copy of them all
 * would make an `if` that sets one element cost as much as the whole array. */
#ifndef AJ_SCRIPT_SNAPSHOT_H
#define AJ_SCRIPT_SNAPSHOT_H

#include "frontends/script/machine.h"

/* A variable, or one of its elements. */
typedef struct slot {
    uint32_t variable, element;
} slot;

#define WHOLE_VARIABLE UINT32_MAX

typedef struct saved {
    slot slot;
    value value;
} saved;

/* Starts zeroed. An entry for a whole variable supersedes those for its elements. */
typedef struct snapshot {
    AJ_VECTOR(saved) entries;
    uint32_t *buckets; /* each 0, or 1 more than an entry's number */
    size_t bucket_count;
} snapshot;

/* Whether it has an entry for the slot, or for its whole variable. */
bool aj_snapshot_covers(const snapshot *s, slot at);
/* Saves the frame's value of a slot that is about to change, unless the slot is covered. */
bool aj_snapshot_save(machine *m, snapshot *s, slot at);
/* The same with no value, for a snapshot that serves as a set of slots. */
bool aj_snapshot_mark(machine *m, snapshot *s, slot at);
/* Leaves it empty. */
void aj_snapshot_clear(machine *m, snapshot *s);

/* Exchanges its state with the frame's. */
bool aj_snapshot_swap(machine *m, snapshot *s);
/* Gives the frame the snapshot's state where `p` holds. */
bool aj_snapshot_restore_where(machine *m, snapshot *s, aj_predicate p);
/* Gives the snapshot the frame's state where `p` holds, in the slots of `changed`. */
bool aj_snapshot_update_where(machine *m, snapshot *s, const snapshot *changed, aj_predicate p);

/* Makes `*kept` into `other` where `p` holds. If their shapes differ it becomes AMBIGUOUS. */
bool aj_machine_merge(machine *m, aj_predicate p, const value *other, value *kept);

#endif
