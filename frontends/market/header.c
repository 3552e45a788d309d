/* Telling the header of a table from the titles above it and the rows below. */
#include "frontends/market/records.h"
#include "frontends/market/scan.h"

static bool has_named_corner(const aj_scan *s, const aj_row *row) {
    return aj_is_label_heading(aj_label_cell(s, row));
}

/* Whether the row starts as a header does. */
static bool has_corner(const aj_scan *s, const aj_row *row) {
    return !*aj_label_cell(s, row) || has_named_corner(s, row);
}

/* The commonest length of a row with two cells or more, and of equals the greatest; or 0. */
static bool find_usual_width(aj_scan *s) {
    size_t widest = 0;
    for (const aj_row *row = s->first; row < s->end; row++)
        widest = aj_larger(widest, row->count);
    size_t *rows = calloc(widest + 1, sizeof *rows);
    if (!rows)
        return aj_fail_memory(s->error);
    for (const aj_row *row = s->first; row < s->end; row++)
        rows[row->count] += aj_filled_cells(row) > 1;
    for (size_t width = 2; width <= widest; width++)
        if (rows[width] && rows[width] >= rows[s->usual_width])
            s->usual_width = width;
    free(rows);
    return s->usual_width ||
           aj_fail(s->error, AJ_INVALID,
                   "%s holds no table: that needs a column of labels and a column of values, "
                   "separated by commas, semicolons or tabs",
                   s->sheet->file);
}

static const aj_row *next_full_row(const aj_scan *s, const aj_row *row) {
    while (row < s->end && row->count < s->usual_width)
        row++;
    return row;
}

static size_t first_used_column(const aj_scan *s) {
    size_t column = s->usual_width;
    for (const aj_row *row = s->first; (row = next_full_row(s, row)) < s->end; row++)
        for (size_t i = 0; i < column; i++)
            column = *row->cells[i] ? i : column;
    return column;
}

/* As "Date,2026-12-28" is, above a table of two columns. */
static bool is_fact(const aj_scan *s, const aj_row *row) {
    return aj_is_pair(s, row) && aj_has_figures(s, row);
}

/* Whether the lower row is the header, and the upper one a title that happens to be as wide. */
static bool is_header_below(const aj_scan *s, const aj_row *upper, const aj_row *lower) {
    if (lower + 1 == s->end || aj_label_kind_of(s, lower) != AJ_TEXT_DATUM ||
        aj_is_decoration(lower))
        return false;
    bool is_over_series = aj_label_kind_of(s, lower + 1) != AJ_TEXT_DATUM;
    bool is_set_apart = aj_is_after_gap(s, lower) && aj_has_figures(s, lower + 1);
    if (!*aj_label_cell(s, lower)) {
        bool heads_every_column = s->outline->label + 1 + aj_filled_cells(lower) == lower->count;
        bool is_new_start = !has_corner(s, upper) && (is_set_apart || is_over_series);
        return heads_every_column && !aj_unit_in(lower).text &&
               (is_new_start ||
                (is_fact(s, upper) && aj_has_figures(s, lower + 1) && !aj_has_figures(s, lower)));
    }
    if (aj_has_figures(s, lower))
        return (is_set_apart || !has_corner(s, upper)) && is_over_series && !aj_is_pair(s, lower) &&
               aj_heads_labels(aj_label_cell(s, lower));
    if (is_fact(s, upper))
        return true;
    if (has_named_corner(s, lower))
        return !has_named_corner(s, upper) || is_set_apart || is_over_series;
    return !has_corner(s, upper) && (is_set_apart || is_over_series);
}

/* A published history may have any number of facts about it above its header. NULL for any other
 * table. */
static const aj_row *header_of_history(const aj_scan *s) {
    const aj_row *row = s->first;
    while (row < s->end && (aj_label_kind_of(s, row) == AJ_TEXT_DATUM || aj_filled_cells(row) == 1))
        row++;
    if (row == s->first || row == s->end || aj_label_kind_of(s, row) != AJ_DATE_DATUM)
        return NULL;
    const aj_row *above = row - 1;
    bool is_header = above->count >= s->usual_width && aj_heads_labels(aj_label_cell(s, above)) &&
                     !aj_has_figures(s, above);
    return is_header ? above : NULL;
}

static const aj_row *find_header(const aj_scan *s) {
    const aj_row *header = header_of_history(s);
    if (header)
        return header;
    header = next_full_row(s, s->first);
    for (const aj_row *row = header + 1; row < s->end; row++) {
        bool is_full = row->count >= s->usual_width;
        if (is_full ? !is_header_below(s, header, row) : aj_count_numbers(row) > 0)
            break;
        header = is_full ? row : header;
    }
    return header;
}

static bool repeats_one_heading(const aj_scan *s, const aj_row *row) {
    const char *first = aj_cell(row, s->outline->label + 1);
    size_t column = s->outline->label + 2;
    while (column < row->count && strcmp(row->cells[column], first) == 0)
        column++;
    return column == row->count && column > s->outline->label + 2;
}

/* Of a header in two rows, as tickers over "PX_LAST", the one that tells the columns apart. */
static const aj_row *row_of_headings(const aj_scan *s, const aj_row *header) {
    bool has_upper =
        header > s->first && header[-1].count == header->count && !aj_is_after_gap(s, header);
    return has_upper && repeats_one_heading(s, header) && !aj_has_figures(s, header) ? header - 1
                                                                                     : header;
}

/* pandas and R number the rows in a first column with no heading. */
static bool has_row_numbers(const aj_scan *s, const aj_row *header) {
    size_t column = s->outline->label;
    if (*aj_label_cell(s, header) || header->count < column + 3 ||
        !aj_heads_labels(header->cells[column + 1]) || header + 1 == s->end)
        return false;
    size_t start = aj_position_of((aj_subscript){.text = aj_label_cell(s, header + 1)});
    for (const aj_row *row = header + 1; start <= 1 && row < s->end; row++)
        if (aj_position_of((aj_subscript){.text = aj_label_cell(s, row)}) !=
            start + (size_t)(row - header - 1))
            return false;
    return start <= 1;
}

static aj_datum_kind commonest_label_kind(const aj_scan *s, const aj_row *first) {
    size_t counts[AJ_MISSING_DATUM] = {0};
    for (const aj_row *row = first; row < s->end; row++)
        counts[aj_label_kind_of(s, row)] += row->count > s->outline->label + 1;
    aj_datum_kind commonest = AJ_TEXT_DATUM;
    for (int kind = 0; kind < AJ_TEXT_DATUM; kind++)
        if (counts[kind] && counts[kind] >= counts[commonest])
            commonest = (aj_datum_kind)kind;
    return commonest;
}

/* Numbers and dates may head columns, as they do in a vol surface. */
static bool could_be_data(const aj_scan *s, const aj_row *row) {
    bool is_series = s->outline->kind != AJ_TEXT_DATUM;
    if (is_series && aj_label_kind_of(s, row) == s->outline->kind)
        return true;
    if (!aj_has_figures(s, row) || has_corner(s, row))
        return false;
    const char *corner = aj_label_cell(s, row);
    bool names_both_axes =
        strchr(corner, '\\') || (aj_heads_labels(corner) && !strpbrk(corner, "0123456789"));
    return aj_is_pair(s, row) || !(is_series || names_both_axes);
}

/* Two columns of a series need no header. */
static bool check_header(const aj_scan *s, const aj_row *row) {
    aj_outline *outline = s->outline;
    if (!could_be_data(s, row))
        return true;
    if (row > s->first && aj_filled_cells(row - 1) > 1 && !aj_is_after_gap(s, row))
        return aj_refuse_long_row(s, row, row[-1].count);
    outline->header = NULL;
    return (outline->kind != AJ_TEXT_DATUM && aj_label_kind_of(s, row) == outline->kind &&
            aj_is_pair(s, row)) ||
           aj_fail_at(s->error, s->sheet->file, row->line,
                      "this row could be the header or the first row of values; a table needs a "
                      "header whose first cell is empty or a word such as name, date or tenor");
}

bool aj_find_header(aj_scan *s, const aj_row **first_row) {
    aj_outline *outline = s->outline;
    if (!find_usual_width(s))
        return false;
    outline->label = first_used_column(s);
    for (const aj_row *row = s->first; row < s->end; row++)
        s->has_tenors |= aj_read_tenor(aj_label_cell(s, row), &(aj_tenor){0});
    const aj_row *top = find_header(s);
    outline->header = row_of_headings(s, top);
    outline->label += has_row_numbers(s, top);
    outline->width = top->count;
    outline->kind = commonest_label_kind(s, top + 1);
    bool ok = check_header(s, top);
    *first_row = outline->header ? top + 1 : top;
    return ok;
}
