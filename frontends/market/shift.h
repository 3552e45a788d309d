/* Shifts, for assignments and scenario files alike. An operation is '*', '/', '+' or '-'. */
#ifndef AJ_MARKET_SHIFT_H
#define AJ_MARKET_SHIFT_H

#include "frontends/market/messages.h"

#include <adjoin/data.h>

/* Takes the operation off the end of a name such as "spot*", in place. Gives 0 if it has none. */
char aj_cut_operation(char *name);

/* These two give NULL, or words to follow "which". The first judges the amount alone. */
const char *aj_fault_of_shift(char operation, const char *written, aj_datum amount);
/* What is missing stays so. */
const char *aj_shift_datum(aj_datum *datum, char operation, aj_datum amount);

/* The cause of a `level` warning for "spot+=10%", which adds only 0.1; or "". */
const char *aj_doubt_percentage(aj_sentence *cause, const char *name, char operation,
                                const char *written, aj_datum amount, aj_datum base);

#endif
