/* The figures in a sheet, and what the text around them says about how to read them. Market and
 * scenario files differ only in where they keep their names. */
#ifndef AJ_MARKET_TABLE_H
#define AJ_MARKET_TABLE_H

#include "frontends/market/sheet.h"

/* The columns of a row's label and figures. Its other cells are notes. */
typedef struct aj_layout {
    size_t label;
    size_t from, to;    /* `to` is AJ_WHOLE where figures go on to the end of each row */
    const char **names; /* if not NULL, only a column that has one holds figures */
} aj_layout;

/* A cell that names a unit. Its text is NULL where there is none. */
typedef struct aj_unit {
    const char *text;
    int line;
} aj_unit;

/* Starts zeroed. The caller reads the sheet, and sets the next three fields. */
typedef struct aj_table {
    aj_sheet sheet;
    const aj_row *header; /* or NULL */
    size_t first;         /* the row below the titles and the header */
    aj_layout layout;

    aj_unit title_unit, section_unit; /* for all rows, and for those being read */
    size_t notes;                     /* the first column of text after one of figures, or 0 */
    unsigned decimal_marks;
    AJ_VECTOR(double) values;
    aj_sentence fault, doubt;
} aj_table;

/* Learns the decimal mark, the column of notes and any unit for the whole table. */
void aj_table_study(aj_table *table);
/* Gives the row's figures, or what is wrong with them, which last until the next call. The entry is
 * named by the row's label or, with `names`, by the column in question. False without memory. */
bool aj_table_read(aj_table *table, const aj_row *row, aj_layout layout, aj_entry *entry);
void aj_table_free(aj_table *table);

aj_unit aj_unit_in(const aj_row *row);
bool aj_is_notes_heading(const char *cell);

#endif
