/* What the text of a cell, a subscript or an assignment is: a number, a date, a tenor or text. */
#ifndef AJ_MARKET_CELL_H
#define AJ_MARKET_CELL_H

#include "frontends/market/date.h"

/* What the rest of the file says about how to read it. */
typedef struct aj_style {
    unsigned decimal_marks;
    bool assumes_point; /* where no mark is known, and the text has no comma */
    aj_date_style dates;
} aj_style;

typedef struct aj_cell_reading {
    aj_datum datum;    /* its text is the caller's; after a fault, only its kind holds */
    const char *fault; /* NULL, or words to follow "which" */
    bool is_thousands; /* see aj_reading */
    bool needs_order;  /* see aj_date_reading */
} aj_cell_reading;

aj_cell_reading aj_read_cell(const char *text, aj_style style);
/* The same, but that digits which make a code, such as "0700", are text. */
aj_cell_reading aj_read_label(const char *text, aj_style style);
/* The same for a value with no column to be judged by. Text that looks like a mistyped number, or
 * stands for none, is a fault. */
aj_cell_reading aj_read_value(const char *text, aj_style style);

/* As "N/A" and a spreadsheet's "#REF!" do, wherever they stand. */
bool aj_means_no_value(const char *text);
/* The same, and also such words as "NA" and "-", which elsewhere may be names. */
bool aj_means_no_number(const char *text);

/* As "#REF!" and "#NAME?" are. "#N/A" is not, since it says that there is no value. */
bool aj_is_spreadsheet_error(const char *text);

/* A missing cell's message ends so if the cell is bad, as "#REF!" or "TBC" is among numbers. Such a
 * cell may well stand for a value, so it must not pass for one that has none. */
#define AJ_BAD_CELL_ADVICE "; mend it, or leave it empty if there is no value"
bool aj_tells_of_bad_cell(const char *message);

/* Whether the cell is one of the words, which end with NULL, in any letter case. */
bool aj_is_one_of(const char *cell, const char *const *words);

#endif
