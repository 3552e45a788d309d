/* The parts of a tape that the search for steep rises evaluates and watches. */
#ifndef AJ_RISK_REVIEW_PROBES_H
#define AJ_RISK_REVIEW_PROBES_H

#include "engine/tape/tape.h"

/* It reads the value of `node` or, unless `sign_of` is AJ_NONE, whether that node is positive. */
typedef struct aj_probe {
    aj_id node, sign_of;
} aj_probe;

/* Starts zeroed. */
typedef struct aj_probes {
    AJ_VECTOR(aj_probe) list; /* the first are the outputs */
    aj_ids moving;            /* the nodes that draws move and outputs read */
    aj_ids jumps;             /* those of them that the analysis of conditions knows to jump */
} aj_probes;

/* False without memory. The caller frees them either way. */
bool aj_probes_make(const aj_tape *tape, aj_probes *probes);
void aj_probes_free(aj_probes *probes);

static inline double aj_probe_read(aj_probe probe, const double *values) {
    return probe.sign_of == AJ_NONE ? values[probe.node] : values[probe.sign_of] > 0;
}

#endif
