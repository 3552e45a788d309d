/* Reading a number as a spreadsheet shows it or a person types it. */
#ifndef AJ_MARKET_NUMBER_H
#define AJ_MARKET_NUMBER_H

#include <stdbool.h>

/* Which marks a file may use for decimals; it settles whether 1,234 is near 1 or near 1,000. */
enum { AJ_DECIMAL_POINT = 1, AJ_DECIMAL_COMMA = 2 };

typedef struct aj_reading {
    double value;
    const char *fault; /* NULL, or words to follow "which", such as "is not a number" */
    bool is_numeric;   /* it has the form of a number, though perhaps an ambiguous one */
    bool is_thousands; /* its mark could be for decimals, but the file's mark is the other */
    unsigned shown;    /* the decimal mark that this text proves, or 0 */
} aj_reading;

aj_reading aj_read_number(const char *text, unsigned decimal_marks);
static inline bool aj_is_numeric(const char *text) { return aj_read_number(text, 0).is_numeric; }

#endif
