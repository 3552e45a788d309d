/* A CSV file as rows of trimmed cells, whichever separator it uses. */
#ifndef AJ_MARKET_SHEET_H
#define AJ_MARKET_SHEET_H

#include "frontends/market/market.h"

/* Blank rows, comment rows and the empty cells that end a row are left out. */
typedef struct aj_row {
    const char **cells;
    size_t count;
    int line;
} aj_row;

/* Starts zeroed but for its first three fields, and needs freeing even after a failure. */
typedef struct aj_sheet {
    const char *file;
    bool (*is_header)(const aj_row *row, void *data); /* the surest sign of the separator */
    void *data;
    char separator;
    int unit_line; /* of a comment, or other text that is skipped, that names a unit; or 0 */
    AJ_VECTOR(aj_row) rows;
    AJ_VECTOR(const char *) cells;
    char *text;
} aj_sheet;

bool aj_sheet_read(aj_sheet *sheet, const char *text, aj_error *error);
void aj_sheet_free(aj_sheet *sheet);

static inline const char *aj_cell(const aj_row *row, size_t column) {
    return column < row->count ? row->cells[column] : "";
}
size_t aj_count_numbers(const aj_row *row);
/* Whether the cell is one of the words, which end with NULL, in any letter case. */
bool aj_is_one_of(const char *cell, const char *const *words);

#endif
