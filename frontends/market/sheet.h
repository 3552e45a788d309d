/* A CSV file as rows of trimmed cells, whichever separator it uses. */
#ifndef AJ_MARKET_SHEET_H
#define AJ_MARKET_SHEET_H

#include "frontends/market/market.h"

/* Blank rows, comment rows and the empty cells that end a row are left out. */
typedef struct aj_row {
    const char **cells;
    size_t count;
    int line;
    size_t written; /* the count with those empty cells */
} aj_row;

/* A comment with no space after its '#', and how many cells it would have as a row. */
typedef struct aj_tight_comment {
    int line;
    size_t cells;
} aj_tight_comment;

/* Starts zeroed but for its first three fields, and needs freeing even after a failure. */
typedef struct aj_sheet {
    const char *file;
    /* The surest sign of the separator. NULL for a table, whose header may say anything. */
    bool (*is_header)(const aj_row *row, void *data);
    void *data;
    char separator;
    int unit_line; /* of a comment, or other text that is skipped, that names a unit; or 0 */
    AJ_VECTOR(aj_row) rows;
    AJ_VECTOR(const char *) cells;
    AJ_VECTOR(aj_tight_comment) tight_comments;
    char *text;
} aj_sheet;

bool aj_sheet_read(aj_sheet *sheet, const char *text, aj_error *error);
void aj_sheet_free(aj_sheet *sheet);

static inline const char *aj_cell(const aj_row *row, size_t column) {
    return column < row->count ? row->cells[column] : "";
}
size_t aj_count_numbers(const aj_row *row);

/* How to read a cell, before the others have shown anything. */
aj_style aj_sheet_style(const aj_sheet *sheet, const aj_market *options);
/* NULL, or the doubt about a mark that was read as thousands, to follow a name. */
const char *aj_doubt_thousands(aj_sentence *doubt, const aj_sheet *sheet, const char *cell,
                               aj_cell_reading reading);
/* Whether a unit named near the cell would change what it means. */
bool aj_needs_unit(const char *cell, aj_datum datum);

#endif
