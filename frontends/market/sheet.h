/* A CSV file as rows of trimmed cells, whichever separator it uses. */
#ifndef AJ_MARKET_SHEET_H
#define AJ_MARKET_SHEET_H

#include "frontends/market/market.h"
#include "frontends/market/number.h"

/* Blank rows, comment rows and the empty cells that end a row are left out. */
typedef struct aj_row {
    size_t first, count; /* of its cells */
    int line;
} aj_row;

typedef struct aj_sheet {
    AJ_VECTOR(aj_row) rows;
    AJ_VECTOR(uint32_t) cells; /* offsets into `text` */
    aj_text text;
    char separator;
    unsigned decimal_marks;
} aj_sheet;

/* Fills a zeroed sheet, which needs freeing even on failure. */
bool aj_sheet_read(aj_sheet *sheet, const char *file, const char *text, aj_error *error);
void aj_sheet_free(aj_sheet *sheet);

/* "" past the end of the row. */
const char *aj_sheet_cell(const aj_sheet *sheet, const aj_row *row, size_t column);
/* Learns the decimal mark from columns `from` up to `to` of a row that holds values. */
void aj_sheet_study(aj_sheet *sheet, const aj_row *row, size_t from, size_t to);
aj_reading aj_sheet_number(const aj_sheet *sheet, const char *cell);

/* Whether the separator is a comma and this column holds notes, going by its heading or the cells
 * below that. A number in it is then probably the rest of one that a comma split. */
bool aj_sheet_has_notes_in(const aj_sheet *sheet, const aj_row *header, size_t column);
bool aj_is_notes_heading(const char *cell);

/* Units that would change a value if they were skipped. NULL ends them. */
extern const char *const aj_scales[];
/* Whether the text has one as a word, straight after `lead`. */
bool aj_names_a_scale(const char *text, const char *lead);
/* Refuses a title above row `end` that gives a unit, such as "All figures in %". */
bool aj_sheet_check_titles(const aj_sheet *sheet, size_t end, const char *file, aj_error *error);

/* Whether the cell is one of the words, which end with NULL, in any letter case. */
bool aj_is_one_of(const char *cell, const char *const *words);

#endif
