/* How the machine keeps an array. A table is an array of rows.
 *
 * A script's arrays are values, so holders share one until either writes. Copying it then would
 * make `a = put(a, i, x)`, or an `if` that sets one element, cost as much as the whole array. So
 * the elements are the leaves of a tree, and a write copies only the shared branches above its own.
 * Two versions of an array are compared by skipping the branches that they share.
 *
 * Holders are counted atomically, since ops on several threads may read one const. */
#ifndef AJ_SCRIPT_ARRAY_H
#define AJ_SCRIPT_ARRAY_H

#include "frontends/script/values/labels.h"

struct array {
    atomic_size_t holders;
    size_t count;
    unsigned depth;     /* no fewer than the arrays that are nested here, itself included */
    bool is_padded;     /* with zeros, on paths that lacked some of its labels */
    label_list *labels; /* NULL, or at least `count` of them */
    struct branch *root;
};

/* An empty array, after a check that `room` elements are within the limits. Its elements will have
 * those labels in turn, unless `labels` is NULL. */
bool aj_array_make(struct machine *m, size_t room, label_list *labels, value *made);
void aj_array_share(array *a);
void aj_array_release(struct machine *m, array *a);

/* The array keeps its hold on the element. */
value aj_array_get(const struct machine *m, const array *a, size_t index);

/* These take over the caller's hold on the element, even on failure. They may give `*a` a copy. */
bool aj_array_append(struct machine *m, array **a, value element);
/* Appends under a label that it lacks, to an array that has labels or is empty. */
bool aj_array_add(struct machine *m, array **a, const value *label, value element);
bool aj_array_note_padding(struct machine *m, array **a);
/* Exchanges an element with `*element`. */
bool aj_array_swap(struct machine *m, array **a, size_t index, value *element);

/* Ops take and give long rows of numbers, which these copy a leaf at a time. The first is false if
 * an element is anything else. The second fills an array that was just made. */
bool aj_array_get_numbers(const struct machine *m, const array *a, aj_value *numbers);
bool aj_array_put_numbers(struct machine *m, array **a, const aj_value *numbers, size_t count);

/* The position of the element with that label, or AJ_NOT_FOUND. */
size_t aj_array_find(const array *a, const value *label);
/* The same for the label of another array's element. */
size_t aj_array_match(const array *a, const array *other, size_t index);

/* The first index, not before `from`, at which two arrays differ; or else the shorter's length. */
size_t aj_array_next_difference(struct machine *m, const array *a, const array *b, size_t from);

#endif
