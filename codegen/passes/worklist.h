/* Nodes that wait to be visited, the latest first. */
#ifndef AJ_CODEGEN_PASSES_WORKLIST_H
#define AJ_CODEGEN_PASSES_WORKLIST_H

#include "engine/tape/program.h"

typedef struct aj_worklist {
    aj_id *heap; /* the caller gives it room for every node */
    size_t count;
} aj_worklist;

static inline void aj_worklist_add(aj_worklist *w, aj_id id) {
    size_t at = w->count++;
    for (; at && w->heap[(at - 1) / 2] < id; at = (at - 1) / 2)
        w->heap[at] = w->heap[(at - 1) / 2];
    w->heap[at] = id;
}

static inline aj_id aj_worklist_take(aj_worklist *w) {
    aj_id latest = w->heap[0], moved = w->heap[--w->count];
    size_t at = 0;
    for (size_t child = 1; child < w->count; at = child, child = 2 * at + 1) {
        child += child + 1 < w->count && w->heap[child + 1] > w->heap[child];
        if (w->heap[child] < moved)
            break;
        w->heap[at] = w->heap[child];
    }
    w->heap[at] = moved;
    return latest;
}

#endif
