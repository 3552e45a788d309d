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
    unsigned shown;    /* the decimal mark that this text proves, or 0 */
} aj_reading;

aj_reading aj_read_number(const char *text, unsigned decimal_marks);

#endif
