/* Which inputs, or which outputs, of two tapes are the same ones. */
#ifndef AJ_RISK_EXPLAIN_PAIRING_H
#define AJ_RISK_EXPLAIN_PAIRING_H

#include "base/memory.h"
#include "base/names.h"

/* Starts zeroed. Its numbers are the explanation's: the second tape's own, and then one for each
 * name that only the first has. */
typedef struct aj_pairing {
    aj_names names;
    size_t *in_first; /* by number: the first tape's own, or AJ_NOT_FOUND */
    size_t *of_first; /* by the first tape's own number */
} aj_pairing;

/* Pairs names that are the same, or else that differ only in how a label is spelt. False without
 * memory. The caller frees `names` either way, and the rest is in the arena. */
bool aj_pair_names(aj_pairing *pairing, const aj_names *first, const aj_names *second,
                   aj_arena *arena);

#endif
