/* Data as labels, and labels as data. */
#ifndef AJ_MARKET_DATUM_H
#define AJ_MARKET_DATUM_H

#include "base/text.h"

#include <adjoin/market.h>

/* A date, tenor or number if the text is exactly how one is written, and else that text. */
aj_datum aj_datum_from_label(const char *text);

/* The text of these two lasts as long as the datum's own and as `room`. */

/* As it stands in a name such as "zero[18M]". */
aj_axis_label aj_label_from_datum(aj_datum datum, aj_date_text *room);
/* Equal for two labels that are the same, as 12M, 1Y and "1Y" are. */
const char *aj_label_key(aj_datum datum, aj_date_text *room);

#endif
