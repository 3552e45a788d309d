/* Looking over a sheet's rows for a table. header.c finds its header, and outline.c its rows.
 *
 * A row that is skipped as a title, or taken for the header, is lost without a trace. So a row with
 * figures is passed over only where it plainly is no data, and other doubts are refusals. */
#ifndef AJ_MARKET_SCAN_H
#define AJ_MARKET_SCAN_H

#include "frontends/market/outline.h"

typedef struct aj_scan {
    aj_outline *outline;
    const aj_sheet *sheet;
    const aj_row *first, *end;
    size_t usual_width;
    bool has_tenors; /* without which "ON" and "SPOT" are tickers */
    aj_error *error;
} aj_scan;

/* Fills in all of the outline but its rows and unit, and gives the row where those start. */
bool aj_find_header(aj_scan *scan, const aj_row **first_row);

const char *aj_label_cell(const aj_scan *scan, const aj_row *row);
aj_datum_kind aj_label_kind_of(const aj_scan *scan, const aj_row *row);
size_t aj_filled_cells(const aj_row *row);
/* As a line of dashes is. */
bool aj_is_decoration(const aj_row *row);
/* Whether a value of the row is a number or a date, or stands for a missing one. */
bool aj_has_figures(const aj_scan *scan, const aj_row *row);
/* A label and one value. */
bool aj_is_pair(const aj_scan *scan, const aj_row *row);
bool aj_is_after_gap(const aj_scan *scan, const aj_row *row);

/* A word such as "Tenor" or "id". The second takes "Trade date", "TradeID" and "expiry/strike" too.
 */
bool aj_is_label_heading(const char *cell);
bool aj_heads_labels(const char *cell);

/* Yields false. */
bool aj_refuse_long_row(const aj_scan *scan, const aj_row *row, size_t width);

#endif
