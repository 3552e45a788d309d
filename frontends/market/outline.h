/* Where a labelled table lies in a sheet: its header, its column of labels and its rows. */
#ifndef AJ_MARKET_OUTLINE_H
#define AJ_MARKET_OUTLINE_H

#include "frontends/market/sheet.h"

/* Starts zeroed. Release it with free(outline.rows.items), even after a failure. */
typedef struct aj_outline {
    const aj_row *header;           /* NULL for two columns that plainly need none */
    size_t label, width;            /* the column of row labels, and the end of the values */
    aj_datum_kind kind;             /* of most row labels */
    AJ_VECTOR(const aj_row *) rows; /* each with a label; none only under a header */
    aj_unit unit;                   /* that a title, a caption or a footnote names */
} aj_outline;

bool aj_outline_find(aj_outline *outline, const aj_sheet *sheet, aj_error *error);

/* One column of dates, such as holidays. */
static inline bool aj_outline_is_list(const aj_outline *outline) { return outline->width == 1; }

static inline const char *aj_outline_heading(const aj_outline *outline, size_t column) {
    return outline->header ? aj_cell(outline->header, column) : "";
}

/* Of the header, or of the first row where there is none. */
static inline int aj_outline_line(const aj_outline *outline) {
    return (outline->header ? outline->header : outline->rows.items[0])->line;
}

#endif
