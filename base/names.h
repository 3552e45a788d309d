/* Sets of strings, numbered in the order added, and suggestions for misspelt ones. */
#ifndef AJ_BASE_NAMES_H
#define AJ_BASE_NAMES_H

#include "base/memory.h"

#include <adjoin/base.h>

/* Starts zeroed. */
typedef struct aj_names {
    char **items;
    size_t count, capacity;
    uint32_t *slots; /* open addressing: an item's number plus 1, or 0 */
    size_t slot_count;
} aj_names;

/* Both give the name's number. AJ_NOT_FOUND is an absent name from the first, and no memory from
 * the second, which copies the name unless it is there already. */
size_t aj_names_find(const aj_names *names, const char *name);
size_t aj_names_add(aj_names *names, const char *name);
bool aj_names_copy(aj_names *to, const aj_names *from);
void aj_names_free(aj_names *names);

/* Set `wanted`, offer each candidate, and read `best`: the nearest plausible one, or NULL. */
typedef struct aj_suggestion {
    const char *wanted, *best;
    size_t distance;
} aj_suggestion;

void aj_suggest(aj_suggestion *suggestion, const char *candidate);

/* Fails with "there is no <what> named 'x'; did you mean 'y'?". */
bool aj_names_refuse(const aj_names *names, const char *what, const char *name, aj_error *error);

#endif
