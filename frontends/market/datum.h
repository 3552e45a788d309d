/* Data as labels, labels as data, and the axes that hold them. */
#ifndef AJ_MARKET_DATUM_H
#define AJ_MARKET_DATUM_H

#include "base/memory.h"
#include "base/text.h"

#include <adjoin/market.h>

/* A date, tenor or number if the text is exactly how one is written, and else that text. */
aj_datum aj_datum_from_label(const char *text);

/* The text of these two lasts as long as the datum's own and as `room`. */

/* As it stands in a name such as "zero[18M]". */
aj_axis_label aj_label_from_datum(aj_datum datum, aj_date_text *room);
/* Equal for two labels that are the same, as 12M, 1Y and "1Y" are. */
const char *aj_label_key(aj_datum datum, aj_date_text *room);
/* As aj_label_from_datum, with the text in the arena. */
aj_axis_label aj_keep_label(aj_datum datum, aj_arena *arena);

/* SIZE_MAX if the product overflows. */
size_t aj_count_elements(const aj_axis *axes, size_t axis_count);
bool aj_has_labels(const aj_axis *axes, size_t axis_count);

/* A place on an axis, with what it is sorted by. */
typedef struct aj_rank {
    double key;
    size_t position;
} aj_rank;
/* Rising, and by position among equals. */
void aj_sort_ranks(aj_rank *ranks, size_t count);

#endif
