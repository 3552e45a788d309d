#include "risk/explain/pairing.h"

#include "risk/run/spelling.h"

#include <stdlib.h>

/* The second tape's names that the first does not spell in just the same way. */
typedef struct leftovers {
    aj_names keys;
    AJ_VECTOR(size_t) numbers; /* by key */
    aj_text key;
} leftovers;

static bool add_leftover(leftovers *left, const char *name, size_t number) {
    size_t at = aj_spelling_key(name, &left->key) ? aj_names_add(&left->keys, left->key.data)
                                                  : AJ_NOT_FOUND;
    return at < left->numbers.count || (at != AJ_NOT_FOUND && aj_push(&left->numbers, number));
}

/* The number for a name of the first tape; AJ_NOT_FOUND without memory. */
static size_t number_for(aj_pairing *pairing, leftovers *left, const char *name) {
    size_t number = aj_names_find(&pairing->names, name);
    if (number != AJ_NOT_FOUND || !aj_spelling_key(name, &left->key))
        return number;
    size_t at = aj_names_find(&left->keys, left->key.data);
    if (at < left->numbers.count && pairing->in_first[left->numbers.items[at]] == AJ_NOT_FOUND)
        return left->numbers.items[at];
    return aj_names_add(&pairing->names, name);
}

bool aj_pair_names(aj_pairing *pairing, const aj_names *first, const aj_names *second,
                   aj_arena *arena) {
    pairing->in_first = aj_arena_array(arena, first->count + second->count, size_t);
    pairing->of_first = aj_arena_array(arena, first->count, size_t);
    leftovers left = {0};
    bool ok = !arena->failed && aj_names_copy(&pairing->names, second);
    for (size_t n = 0; ok && n < second->count; n++) {
        pairing->in_first[n] = aj_names_find(first, second->items[n]);
        ok = pairing->in_first[n] != AJ_NOT_FOUND || add_leftover(&left, second->items[n], n);
    }
    for (size_t own = 0; ok && own < first->count; own++) {
        size_t number = pairing->of_first[own] = number_for(pairing, &left, first->items[own]);
        ok = number != AJ_NOT_FOUND;
        if (ok)
            pairing->in_first[number] = own;
    }
    aj_names_free(&left.keys);
    free(left.numbers.items);
    aj_text_free(&left.key);
    return ok;
}
