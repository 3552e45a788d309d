/* Finding where a NaN or an infinity began. Kernels only notice that a chunk has one; the tape is
 * then replayed on that chunk's paths. */
#ifndef AJ_RISK_RUN_DIAGNOSE_H
#define AJ_RISK_RUN_DIAGNOSE_H

#include "risk/run/schedule.h"

/* Fails with the first path of the chunk on which an output is not finite, and the primitive or
 * condition, op and line at fault. True if there is no such path. */
bool aj_diagnose(const aj_tape *tape, const aj_stream *stream, const double *inputs, aj_chunk chunk,
                 aj_error *error);

#endif
