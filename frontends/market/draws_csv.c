/* Draws as CSV: a row of numbers for each path, perhaps under titles and a header, and perhaps
 * between a column that names the paths and one of notes. */
#include "frontends/market/draws.h"
#include "frontends/market/number.h"
#include "frontends/market/records.h"

#include <math.h>

/* With this many rows or columns, a first row of 0, 1, 2 over decimals alone is no typed path. */
enum { MANY_ROWS = 20, MANY_COLUMNS = 3 };

typedef struct importer {
    aj_sheet sheet;
    const aj_row *header, *first, *end; /* the first may be NULL */
    size_t from, to;                    /* the columns of the draws */
    bool has_notes;                     /* in the column after those */
    aj_style style;
    aj_error *error;
} importer;

static size_t margin_of(const aj_row *row) {
    size_t column = 0;
    while (!*row->cells[column])
        column++;
    return column;
}

/* ---- The header ---- */

/* A path whose draws are all missing or mistyped must not pass for one. */
static bool is_title(const aj_row *row) {
    const char *cell = row->cells[margin_of(row)];
    aj_cell_reading reading = aj_read_value(cell, (aj_style){0});
    bool is_failed_draw = reading.fault && reading.datum.kind == AJ_TEXT_DATUM;
    return !aj_count_numbers(row) && !is_failed_draw && !aj_means_no_number(cell);
}

static bool is_whole(const char *cell) { return !cell[strspn(cell, "+-0123456789")]; }

/* As pandas heads the columns of an array, from 0, and a person might, from 1. */
static bool numbers_columns(const aj_row *row) {
    size_t from = margin_of(row);
    size_t start = from + 1 < row->count && strcmp(row->cells[from], "1") == 0;
    for (size_t column = from; column < row->count; column++) {
        char number[24];
        aj_format(number, sizeof number, "%zu", start + column - from);
        if (strcmp(row->cells[column], number) != 0)
            return false;
    }
    return true;
}

static bool has_whole_draw_below(const importer *in, const aj_row *top) {
    size_t from = margin_of(top);
    for (const aj_row *row = top + 1; row < in->end; row++)
        for (size_t column = from; column < row->count; column++)
            if (is_whole(row->cells[column]))
                return true;
    return top + 1 == in->end;
}

static bool pass_numbered_header(importer *in) {
    const aj_row *top = in->first;
    if (!numbers_columns(top) || top + 1 == in->end)
        return true;
    bool is_over_index = margin_of(top) > margin_of(top + 1);
    if (!is_over_index && has_whole_draw_below(in, top))
        return true;
    if (!is_over_index && top->count - margin_of(top) < MANY_COLUMNS && in->end - top < MANY_ROWS)
        return aj_fail_at(in->error, in->sheet.file, top->line,
                          "this row could be a path, or a header that numbers the columns; write a "
                          "path with decimals, as 0.0, or a header with letters, as z0");
    in->header = in->first++;
    return true;
}

static bool find_rows(importer *in) {
    in->first = in->sheet.rows.items;
    in->end = in->first ? in->first + in->sheet.rows.count : NULL;
    while (in->first != in->end && is_title(in->first))
        in->header = in->first++;
    if (in->first == in->end)
        return aj_fail(in->error, AJ_INVALID, "%s is empty: it holds no draws", in->sheet.file);
    return pass_numbered_header(in);
}

/* ---- The columns ---- */

static bool heads_index(const char *cell) {
    static const char *const words[] = {"",    "path",  "paths",      "index",    "id",   "#", "no",
                                        "row", "trial", "simulation", "scenario", "date", NULL};
    return aj_is_one_of(cell, words);
}

static void find_columns(importer *in) {
    const aj_row *header = in->header;
    in->from = in->to = in->first->count;
    for (const aj_row *row = in->first; row < in->end; row++)
        in->from = aj_smaller(in->from, margin_of(row));
    if (!header || header->count < in->to || header->count < in->from + 2)
        return;
    in->has_notes = aj_is_notes_heading(header->cells[header->count - 1]);
    if (in->has_notes)
        in->to = header->count - 1;
    in->from += in->to > in->from + 1 && heads_index(header->cells[in->from]);
}

/* ---- The draws ---- */

static void learn_style(importer *in) {
    aj_market options = {0};
    in->style = aj_sheet_style(&in->sheet, &options);
    for (const aj_row *row = in->first; row < in->end && !in->style.decimal_marks; row++)
        for (size_t column = in->from; column < in->to; column++)
            in->style.decimal_marks |= aj_read_number(row->cells[column], 0).shown;
}

static const char *fault_of(const char *cell, aj_cell_reading reading) {
    const char *space = strchr(cell, ' ');
    if (reading.datum.kind != AJ_NUMBER_DATUM)
        return space && aj_is_numeric(strrchr(space, ' '))
                   ? "is not a number; separate draws with commas"
                   : "is not a finite number";
    return reading.is_thousands ? "has the other decimal mark" : reading.fault;
}

/* A program's own spelling, which a file has millions of. It needs none of a cell's doubts. */
static bool read_plain(const importer *in, const char *cell, double *draw) {
    char *end;
    if (in->style.decimal_marks != AJ_DECIMAL_POINT || cell[strspn(cell, "0123456789.e+-")])
        return false;
    *draw = aj_parse_number(cell, &end);
    return !*end && isfinite(*draw);
}

static bool read_draw(const importer *in, const aj_row *row, size_t column, double *draw) {
    const char *cell = aj_cell(row, column);
    if (!*cell)
        return aj_fail_at(in->error, in->sheet.file, row->line, "column %zu is empty", column + 1);
    if (read_plain(in, cell, draw))
        return true;
    aj_cell_reading reading = aj_read_cell(cell, in->style);
    const char *fault = fault_of(cell, reading);
    *draw = reading.datum.number;
    return !fault ||
           aj_fail_at(in->error, in->sheet.file, row->line, "column %zu has '%s', which %s",
                      column + 1, aj_excerpt_of(cell).text, fault);
}

static bool check_row(const importer *in, const aj_row *row) {
    const char *label = row->cells[margin_of(row)];
    if (aj_is_total(label))
        return aj_fail_at(in->error, in->sheet.file, row->line,
                          "'%s' looks like a sum of the rows and not a path; remove it", label);
    return row->count == in->to || (in->has_notes && row->count == in->to + 1) ||
           aj_fail_at(
               in->error, in->sheet.file, row->line,
               "this row has %zu cell%s, and that on line %d has %zu; each path needs the same "
               "draws",
               row->count, row->count == 1 ? "" : "s", in->first->line, in->first->count);
}

static bool read_rows(importer *in, aj_draws *draws) {
    find_columns(in);
    for (const aj_row *row = in->first; row < in->end; row++)
        if (!check_row(in, row))
            return false;
    learn_style(in);
    *draws = (aj_draws){NULL, (size_t)(in->end - in->first), in->to - in->from};
    double *next = draws->values = calloc(draws->rows, draws->columns * sizeof *next);
    if (!next)
        return aj_fail_memory(in->error);
    for (const aj_row *row = in->first; row < in->end; row++)
        for (size_t column = in->from; column < in->to; column++)
            if (!read_draw(in, row, column, next++))
                return false;
    return true;
}

bool aj_draws_from_csv(aj_draws *draws, const char *file, const char *text, aj_error *error) {
    importer in = {.sheet.file = file, .error = error};
    bool ok = aj_sheet_read(&in.sheet, text, error) && find_rows(&in) && read_rows(&in, draws);
    aj_sheet_free(&in.sheet);
    return ok;
}
