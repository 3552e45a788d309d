/* Nodes that wait to be visited, the latest first. It has a bit for each node, and above those a
 * bit for each word, and so on, so that a long gap between two nodes costs no more than a short
 * one. */
#ifndef AJ_CODEGEN_PASSES_WORKLIST_H
#define AJ_CODEGEN_PASSES_WORKLIST_H

#include "engine/tape/program.h"

enum { AJ_WORKLIST_LEVELS = 6 }; /* 64^6 is more than any aj_id */

typedef struct aj_worklist {
    uint64_t *words[AJ_WORKLIST_LEVELS];
    size_t count;
    aj_id latest; /* no waiting node is later */
} aj_worklist;

/* The arena has failed if there was no memory. */
static inline aj_worklist aj_worklist_make(size_t nodes, aj_arena *arena) {
    aj_worklist w = {0};
    uint64_t *words = aj_arena_array(arena, nodes / 63 + 2 * (size_t)AJ_WORKLIST_LEVELS, uint64_t);
    for (int level = 0; words && level < AJ_WORKLIST_LEVELS; level++) {
        w.words[level] = words;
        words += (nodes /= 64) + 1;
    }
    return w;
}

/* The node must not be waiting already. */
static inline void aj_worklist_add(aj_worklist *w, aj_id id) {
    w->latest = w->count++ && w->latest > id ? w->latest : id;
    bool was_empty = true;
    for (int level = 0; was_empty && level < AJ_WORKLIST_LEVELS; level++, id /= 64) {
        was_empty = !w->words[level][id / 64];
        w->words[level][id / 64] |= (uint64_t)1 << id % 64;
    }
}

static inline aj_id aj_worklist_take(aj_worklist *w) {
    int level = 0;
    aj_id word = w->latest / 64;
    for (; !w->words[level][word]; word /= 64)
        level++;
    for (; level >= 0; level--)
        word = 64 * word + 63 - (aj_id)__builtin_clzll(w->words[level][word]);
    w->latest = word;
    w->count--;
    bool is_empty = true;
    for (level = 0; is_empty && level < AJ_WORKLIST_LEVELS; level++, word /= 64)
        is_empty = !(w->words[level][word / 64] &= ~((uint64_t)1 << word % 64));
    return w->latest;
}

#endif
