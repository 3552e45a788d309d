/* A quick count of a sweep's steps, for when they may far outnumber the nodes.
 *
 * A sweep takes a step on each edge for each seed that reaches it, where the seeds are the results
 * in reverse mode and the inputs in tangent mode. Running it to find out takes that long, and a
 * tangent sweep that much memory too. Here 64 seeds travel together, as the bits of one word. */
#ifndef AJ_CODEGEN_CENSUS_H
#define AJ_CODEGEN_CENSUS_H

#include "codegen/passes/sweep.h"
#include "codegen/passes/worklist.h"

/* Starts zeroed but for `sweep`, which is open, and `mode`. */
typedef struct aj_census {
    const aj_sweep *sweep;
    aj_mode mode;

    /* The nodes are numbered so that every edge leads to an earlier one. */
    uint32_t *first_edge; /* for each node, and then the end */
    aj_id *targets;       /* for each edge */
    uint32_t *yields;     /* for each node, the derivatives that a seed finds there */
    aj_id *seeds;
    size_t seed_count, counted, steps;
    uint64_t *reached; /* for each node, by which of the 64 seeds */
    aj_worklist waiting;
    aj_arena arena; /* `failed` once memory has run out */
} aj_census;

/* Counts on until the steps pass the budget, or are all counted, and gives them. They are the
 * sweep's own, except that it takes more in tangent mode to build a row's tangents. */
size_t aj_census_count(aj_census *census, size_t budget);
void aj_census_free(aj_census *census);

#endif
