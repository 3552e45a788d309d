/* How the machine keeps an array.
 *
 * A script's arrays are values, so holders share one until either writes. Copying it then would
 * make `a = put(a, i, x)`, or an `if` that sets one element, cost as much as the whole array. So
 * shared items never change. A write goes to a patch, a copy of the few elements around it, in a
 * tree that is shared in turn and copied only along the path to that patch. Two versions of an
 * array are compared by skipping the branches that they share. */
#ifndef AJ_SCRIPT_ARRAY_H
#define AJ_SCRIPT_ARRAY_H

#include <adjoin/record.h>

struct machine;

typedef struct storage {
    size_t holders;
    aj_value items[];
} storage;

typedef struct array {
    const aj_value *items; /* as they were before any patch */
    size_t count;
    storage *storage;      /* NULL where the items are a const's, or an argument's from C */
    struct patch *patches; /* the root, or NULL */
} array;

/* With one holder, and `storage->items` for the caller to fill. */
bool aj_array_make(struct machine *m, size_t count, array *made);
/* Adds a holder, and takes one away. */
void aj_array_share(const array *a);
void aj_array_release(struct machine *m, const array *a);

aj_value aj_array_get(const array *a, size_t index);
bool aj_array_set(struct machine *m, array *a, size_t index, aj_value element);
/* Leaves it with no patches, so that `items` can be read directly. */
bool aj_array_flatten(struct machine *m, array *a);

/* The first index, not before `from`, at which two arrays of one length differ; or that length. */
size_t aj_array_next_difference(struct machine *m, const array *a, const array *b, size_t from);
/* Whether they are one node, or one number. */
bool aj_is_same_value(aj_value a, aj_value b);

#endif
