/* The rows of figures in a market or scenario file, and what the text around them says about how to
 * read them. The two differ only in where they keep their names. */
#ifndef AJ_MARKET_RECORDS_H
#define AJ_MARKET_RECORDS_H

#include "frontends/market/sheet.h"

#define AJ_ROW_END SIZE_MAX

/* The columns of a row's label and figures. Its other cells are notes. */
typedef struct aj_layout {
    size_t label;
    size_t from, to;    /* `to` is AJ_ROW_END where figures go on to the end of each row */
    const char **names; /* if not NULL, only a column that has one holds figures */
} aj_layout;

/* Starts zeroed. The caller reads the sheet, and sets the next four fields. */
typedef struct aj_records {
    aj_sheet sheet;
    const aj_row *header; /* or NULL */
    size_t first;         /* the row below the titles and the header */
    aj_layout layout;
    const aj_market *options;

    aj_unit title_unit, section_unit; /* for all rows, and for those being read */
    size_t notes;                     /* the first column of text after one of figures, or 0 */
    aj_style style;
    AJ_VECTOR(aj_date_style) dates; /* for each column that has a name */
    AJ_VECTOR(aj_datum) values;
    aj_axis axis; /* of those */
    aj_sentence fault, doubt;
} aj_records;

/* Learns the decimal mark, the order of dates, the column of notes and any unit for the whole
 * sheet. False without memory. */
bool aj_records_study(aj_records *records);
/* Gives the row's figures, or what is wrong with them, which last until the next call. The entry is
 * named by the row's label or, with `names`, by the column in question. False without memory. */
bool aj_records_read(aj_records *records, const aj_row *row, aj_layout layout, aj_entry *entry);
void aj_records_free(aj_records *records);

aj_unit aj_unit_in(const aj_row *row);
bool aj_is_notes_heading(const char *cell);
/* Whether a row with this label likely sums the others. */
bool aj_is_total(const char *label);

#endif
