/* Rows of input values. resolve.c fills them from a market, and scenarios.c from a CSV file. */
#ifndef AJ_MARKET_BINDINGS_H
#define AJ_MARKET_BINDINGS_H

#include "frontends/market/doubts.h"

struct aj_bindings {
    AJ_VECTOR(aj_binding) cells; /* row by row */
    AJ_VECTOR(const char *) labels;
    size_t rows, columns;
    aj_doubts doubts;
    aj_arena arena;
};

#endif
