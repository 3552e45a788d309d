/* The elements of a setting that a market leaves out. */
#ifndef AJ_MARKET_GAPS_H
#define AJ_MARKET_GAPS_H

#include "frontends/market/put.h"

/* Keeps, drops or refuses the rest of a const's default, once `file` has given it elements. */
bool aj_settle_defaults(aj_change *change, size_t default_count, const char *file);
/* Makes a missing cell of each gap that is an error only if it is read. */
bool aj_name_gaps(aj_setting *setting, aj_error *error);

#endif
