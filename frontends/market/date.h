/* Reading a date or a tenor as a spreadsheet shows it or a publisher writes it. */
#ifndef AJ_MARKET_DATE_H
#define AJ_MARKET_DATE_H

#include <adjoin/market.h>

/* What is known of the order of day, month and year in a column. Zeroed, it is nothing. */
typedef struct aj_date_style {
    aj_date_order stated;
    unsigned ruled_out; /* by the column's dates; a stated order needs no such evidence */
} aj_date_style;

typedef struct aj_date_reading {
    int32_t day;
    const char *fault; /* NULL, or words to follow "which" */
    bool is_date;      /* it has the form of one, though perhaps with a fault */
    bool needs_order;  /* stating the order would mend the fault */
} aj_date_reading;

/* A time of day after the date is skipped. */
aj_date_reading aj_read_date(const char *text, aj_date_style style);
/* Adds what the text proves, as 25/03/2027 does. Gives whether it has the form of a date. */
bool aj_learn_date_order(aj_date_style *style, const char *text);

/* Whether the dates so far leave no order in which all of them are dates. */
bool aj_has_mixed_orders(aj_date_style style);

/* "3M" and "1Y6M" in any letter case, "1 Mo", "2 Yr", "10-year" and "1.5Y". "1.5 Month" is the US
 * Treasury's name for its bill of 6 weeks. */
bool aj_read_tenor(const char *text, aj_tenor *tenor);

#endif
