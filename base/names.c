#include "base/names.h"

#include "base/error.h"
#include "base/unicode.h"

#include <string.h>
#include <xxhash.h>

enum { LONGEST_COMPARED = 63 };

/* The slot that holds `name`, or the empty one where it belongs. */
static uint32_t *slot_of(const aj_names *names, const char *name) {
    size_t mask = names->slot_count - 1, at = XXH3_64bits(name, strlen(name)) & mask;
    while (names->slots[at] && strcmp(names->items[names->slots[at] - 1], name) != 0)
        at = (at + 1) & mask;
    return &names->slots[at];
}

static bool make_room(aj_names *names) {
    if (2 * names->count < names->slot_count)
        return true;
    size_t slot_count = aj_larger(16, 2 * names->slot_count);
    uint32_t *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    free(names->slots);
    names->slots = slots;
    names->slot_count = slot_count;
    for (size_t i = 0; i < names->count; i++)
        *slot_of(names, names->items[i]) = (uint32_t)i + 1;
    return true;
}

size_t aj_names_find(const aj_names *names, const char *name) {
    uint32_t slot = names->count && name ? *slot_of(names, name) : 0;
    return slot ? slot - 1 : AJ_NOT_FOUND;
}

size_t aj_names_add(aj_names *names, const char *name) {
    if (!make_room(names))
        return AJ_NOT_FOUND;
    uint32_t *slot = slot_of(names, name);
    if (*slot)
        return *slot - 1;
    char *copy = strdup(name);
    if (!copy || !aj_push(names, copy)) {
        free(copy);
        return AJ_NOT_FOUND;
    }
    *slot = (uint32_t)names->count;
    return names->count - 1;
}

bool aj_names_copy(aj_names *to, const aj_names *from) {
    for (size_t i = 0; i < from->count; i++)
        if (aj_names_add(to, from->items[i]) == AJ_NOT_FOUND)
            return false;
    return true;
}

void aj_names_free(aj_names *names) {
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    free(names->slots);
    *names = (aj_names){0};
}

static bool alike(char a, char b) { return aj_lower(a) == aj_lower(b); }

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            size_t by_insertion_or_deletion = aj_smaller(above[j], row[j - 1]) + 1;
            size_t by_change = above[j - 1] + !alike(a[i - 1], b[j - 1]);
            row[j] = aj_smaller(by_insertion_or_deletion, by_change);
            bool is_swap = i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]);
            if (is_swap)
                row[j] = aj_smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void aj_suggest(aj_suggestion *suggestion, const char *candidate) {
    size_t wanted = strlen(suggestion->wanted), offered = strlen(candidate);
    if (aj_larger(wanted, offered) > LONGEST_COMPARED)
        return;
    size_t distance = edit_distance(suggestion->wanted, wanted, candidate, offered);
    bool plausible = 3 * distance <= aj_larger(wanted, offered) + 1;
    if (plausible && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

bool aj_names_refuse(const aj_names *names, const char *what, const char *name, aj_error *error) {
    aj_suggestion nearest = {.wanted = name ? name : ""};
    for (size_t i = 0; i < names->count; i++)
        aj_suggest(&nearest, names->items[i]);
    if (!nearest.best)
        return aj_fail(error, AJ_INVALID, "there is no %s named '%s'", what, nearest.wanted);
    return aj_fail(error, AJ_INVALID, "there is no %s named '%s'; did you mean '%s'?", what,
                   nearest.wanted, nearest.best);
}
