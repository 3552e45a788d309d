/* Warnings about what was read from a market or scenario file. */
#ifndef AJ_MARKET_DOUBTS_H
#define AJ_MARKET_DOUBTS_H

#include "frontends/market/market.h"

typedef struct aj_doubt {
    aj_warning warning;
    const char *cause; /* its message without the place, which a tape puts back */
} aj_doubt;

/* Starts zeroed. */
typedef struct aj_doubts {
    AJ_VECTOR(aj_doubt) list;
    aj_arena arena; /* `failed` once memory has run out */
} aj_doubts;

/* Does nothing for an entry with no doubt, or after the first few. */
void aj_doubt_entry(aj_doubts *doubts, const aj_entry *entry);
/* A `level` warning. Does nothing for an empty cause, or after the first few. */
void aj_doubt_shift(aj_doubts *doubts, const char *file, int line, const char *cause);
/* Does nothing for line 0. */
void aj_doubt_unit(aj_doubts *doubts, const char *file, int line);
void aj_doubt_use(aj_doubts *doubts, const aj_market_file *file, int line);

void aj_doubts_pass(const aj_doubts *doubts, aj_tape *tape);
void aj_doubts_free(aj_doubts *doubts);

#endif
