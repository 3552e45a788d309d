/* A second state of a frame's variables, such as what the other side of an `if` left. It holds only
 * the variables that may differ from the frame's own. */
#ifndef AJ_SCRIPT_SNAPSHOT_H
#define AJ_SCRIPT_SNAPSHOT_H

#include "frontends/script/machine/machine.h"

typedef struct saved {
    uint32_t variable;
    value value;
} saved;

/* Starts zeroed. */
typedef struct snapshot {
    AJ_VECTOR(saved) entries;
    uint32_t *buckets; /* each 0, or 1 more than an entry's number */
    size_t bucket_count;
} snapshot;

bool aj_snapshot_has(const snapshot *s, uint32_t number);
/* Saves the frame's value of a variable that is about to change, unless it has one already. */
bool aj_snapshot_save(machine *m, snapshot *s, uint32_t number);
/* Leaves it empty. */
void aj_snapshot_clear(machine *m, snapshot *s);

/* Exchanges its state with the frame's. */
bool aj_snapshot_swap(machine *m, snapshot *s);
/* Gives the frame the snapshot's state where `p` holds. */
bool aj_snapshot_restore_where(machine *m, snapshot *s, aj_predicate p);
/* Gives the snapshot the frame's state where `p` holds. It has the state `earlier` there so far. */
bool aj_snapshot_update_where(machine *m, snapshot *s, const snapshot *earlier, aj_predicate p);

#endif
