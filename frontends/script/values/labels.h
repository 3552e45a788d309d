/* The labels of an array's elements: text, numbers, dates or tenors, with none twice.
 *
 * A list only grows, and an array has as many of its first labels as it has elements. So arrays
 * that grew from one another share a list, and appending costs no copy. */
#ifndef AJ_SCRIPT_LABELS_H
#define AJ_SCRIPT_LABELS_H

#include "base/names.h"
#include "frontends/script/values/value.h"

#include <stdatomic.h>

typedef struct label_list {
    atomic_size_t holders;
    bool is_frozen; /* a const's, which other threads may be reading */
    bool has_numbers;
    size_t dates_in_order; /* how many, from the first, are dates that increase */
    AJ_VECTOR(value) values;
    aj_names keys; /* one for each: see aj_label_key */
} label_list;

/* Both accept NULL. */
label_list *aj_labels_share(label_list *labels);
void aj_labels_release(struct machine *m, label_list *labels);

/* Makes `*labels`, which may be NULL, a list that has this new label after its first `count`. */
bool aj_labels_extend(struct machine *m, label_list **labels, size_t count, const value *label);

/* The label's position in the whole list, or AJ_NOT_FOUND. */
size_t aj_labels_find(const label_list *labels, const value *label);
/* The same for a label of another list. */
size_t aj_labels_match(const label_list *labels, const label_list *other, size_t index);

/* A known value as a label. Text that reads as a number, date or tenor stands for that. */
value aj_as_label(const value *known);

#endif
