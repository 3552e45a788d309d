/* The two forms of a file of draws. Each reader fills zeroed `draws`, whose values are from malloc
 * whether or not it succeeds. */
#ifndef AJ_MARKET_DRAWS_H
#define AJ_MARKET_DRAWS_H

#include "frontends/market/market.h"

bool aj_draws_from_csv(aj_draws *draws, const char *file, const char *text, aj_error *error);

bool aj_is_npy(const aj_text *bytes);
/* It may take the bytes for the values, and leave them empty. */
bool aj_draws_from_npy(aj_draws *draws, const char *file, aj_text *bytes, aj_error *error);

#endif
