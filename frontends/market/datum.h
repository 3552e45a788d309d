/* What a const, a cell of a table or a label can be. */
#ifndef AJ_MARKET_DATUM_H
#define AJ_MARKET_DATUM_H

#include "base/text.h"

#include <adjoin/arrays.h>
#include <adjoin/dates.h>

typedef enum aj_datum_kind {
    AJ_NUMBER_DATUM,
    AJ_DATE_DATUM,
    AJ_TENOR_DATUM,
    AJ_TEXT_DATUM,
    AJ_MISSING_DATUM /* an empty or bad cell, which is an error only if it is read */
} aj_datum_kind;

typedef struct aj_datum {
    aj_datum_kind kind;
    union {
        double number;
        int32_t day;
        aj_tenor tenor;
        const char *text; /* of a missing one, the whole message: "file:line: cause" */
    };
} aj_datum;

/* A date, tenor or number if the text is exactly how one is written, and else that text. */
aj_datum aj_datum_from_label(const char *text);

/* The text of these two lasts as long as the datum's own and as `room`. */

/* As it stands in a name such as "zero[18M]". */
aj_axis_label aj_label_from_datum(aj_datum datum, aj_date_text *room);
/* Equal for two labels that are the same, as 12M, 1Y and "1Y" are. */
const char *aj_label_key(aj_datum datum, aj_date_text *room);

#endif
