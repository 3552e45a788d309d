#include "base/unicode.h"
#include "frontends/market/records.h"
#include "frontends/market/scan.h"

static bool starts_with_word(const char *cell, const char *const *words) {
    aj_excerpt word = aj_excerpt_of(cell);
    word.text[strcspn(word.text, " :")] = '\0';
    return aj_is_one_of(word.text, words);
}

/* A row that has no place among dates, tenors or numbers. One that starts with a digit is more
 * likely mistyped. */
static bool is_stray_text(const aj_scan *s, const aj_row *row) {
    return s->outline->kind != AJ_TEXT_DATUM && aj_label_kind_of(s, row) == AJ_TEXT_DATUM &&
           !aj_is_digit(*aj_label_cell(s, row));
}

/* Among names, a row with no values may be one whose cells are empty. */
static bool is_footnote(const aj_scan *s, const aj_row *row) {
    static const char *const openings[] = {"source", "sources", "note", "notes", "*", NULL};
    const char *label = aj_label_cell(s, row);
    if (aj_is_decoration(row))
        return true;
    if (aj_count_numbers(row))
        return false;
    if (is_stray_text(s, row) && s->outline->kind != AJ_NUMBER_DATUM)
        return true;
    if (aj_label_kind_of(s, row) != AJ_TEXT_DATUM)
        return false;
    size_t columns = s->outline->width - s->outline->label;
    bool is_set_apart = aj_is_after_gap(s, row) && 2 * aj_filled_cells(row) <= columns;
    bool is_sentence = row->written == s->outline->label + 1 && strchr(label, ' ');
    bool is_credit = starts_with_word(label, openings) || starts_with_word(*row->cells, openings);
    return is_set_apart || is_sentence || (is_credit && !aj_has_figures(s, row));
}

/* Text between the rows, such as a line of units under the header. */
static bool is_caption(const aj_scan *s, const aj_row *row) {
    if (!*aj_label_cell(s, row))
        return !aj_count_numbers(row) &&
               ((aj_filled_cells(row) == 1 && row->count < s->outline->width) ||
                !s->outline->rows.count);
    return aj_filled_cells(row) == 1 && is_stray_text(s, row);
}

/* As where files were joined end to end. */
static bool repeats_header(const aj_row *header, const aj_row *row) {
    bool is_same = header && header->count == row->count;
    for (size_t column = 0; is_same && column < row->count; column++)
        is_same = strcmp(header->cells[column], row->cells[column]) == 0;
    return is_same;
}

static void heed_unit(aj_outline *outline, const aj_row *row) {
    if (!outline->unit.text)
        outline->unit = aj_unit_in(row);
}

static bool is_all_numbers(const aj_scan *s, const aj_row *row) {
    return aj_count_numbers(row) + s->outline->label + 1 >= s->outline->width;
}

/* Words above numbers would otherwise pass for a row of missing cells, and the facts above those
 * for rows too. A row such as "NKY,tbd" among its like is no header. */
static bool is_second_header(const aj_scan *s, const aj_row *row) {
    const aj_outline *outline = s->outline;
    bool has_corner = aj_is_label_heading(aj_label_cell(s, row));
    if (has_corner && outline->kind != AJ_TEXT_DATUM)
        return true;
    bool is_words = row->count == outline->width && !aj_has_figures(s, row) &&
                    aj_label_kind_of(s, row) == AJ_TEXT_DATUM;
    if (!is_words || row + 1 == s->end || !is_all_numbers(s, row + 1))
        return false;
    return has_corner || outline->rows.count < 2 || aj_is_after_gap(s, row) ||
           aj_label_kind_of(s, row + 1) != AJ_TEXT_DATUM;
}

/* A spreadsheet labels the sum of a group "EUR Total". */
static bool is_sum(const char *label) {
    static const char *const openings[] = {"subtotal", "sub-total", NULL};
    const char *space = strrchr(label, ' ');
    return aj_is_total(label) || (space && aj_is_total(space + 1)) ||
           starts_with_word(label, openings);
}

static bool add_row(const aj_scan *s, const aj_row *row) {
    aj_outline *outline = s->outline;
    const char *label = aj_label_cell(s, row), *file = s->sheet->file;
    if (row->count > outline->width)
        return aj_refuse_long_row(s, row, outline->width);
    if (!*label || (*label == '#' && aj_means_no_value(label)))
        return aj_fail_at(s->error, file, row->line, "this row has values, but no label");
    if (is_sum(label))
        return aj_fail_at(s->error, file, row->line,
                          "'%s' looks like a sum of the rows; remove or rename it", label);
    if (is_second_header(s, row))
        return aj_fail_at(s->error, file, row->line,
                          "this row looks like a second header; a file holds one table, under "
                          "titles that have fewer cells");
    return aj_push(&outline->rows, row) || aj_fail_memory(s->error);
}

static bool add_rows(const aj_scan *s, const aj_row *first) {
    aj_outline *outline = s->outline;
    const aj_row *end = s->end;
    while (end > first && is_footnote(s, end - 1))
        heed_unit(outline, --end);
    for (const aj_row *row = first; row < end; row++) {
        if (aj_is_decoration(row) || repeats_header(outline->header, row))
            continue;
        if (is_caption(s, row))
            heed_unit(outline, row);
        else if (!add_row(s, row))
            return false;
    }
    bool is_header_alone = first == s->end && aj_heads_labels(aj_label_cell(s, outline->header));
    return outline->rows.count || is_header_alone ||
           aj_fail_at(s->error, s->sheet->file, first[-1].line,
                      "there are no rows below this header");
}

/* Numbers down the first column may be values: in one row under a row of names, or where the labels
 * are in another column. Its heading can say that they are not. */
static bool check_labels(const aj_scan *s) {
    const aj_outline *outline = s->outline;
    const aj_row *header = outline->header;
    if (outline->kind != AJ_NUMBER_DATUM || !header || aj_heads_labels(aj_label_cell(s, header)))
        return true;
    bool are_elsewhere = outline->rows.count == 1 && *aj_label_cell(s, header);
    for (size_t column = outline->label + 1; column < header->count; column++)
        are_elsewhere |= aj_is_label_heading(header->cells[column]);
    return !are_elsewhere ||
           aj_fail_at(s->error, s->sheet->file, header->line,
                      "the first column must hold the row labels, but its numbers look like "
                      "values; put the labels first, or head it with a word such as id");
}

/* "#EQ-1,put,100" may be a row that is switched off, or one whose label starts so. */
static bool check_comments(const aj_scan *s) {
    for (size_t i = 0; i < s->sheet->tight_comments.count; i++) {
        aj_tight_comment comment = s->sheet->tight_comments.items[i];
        if (comment.line > aj_outline_line(s->outline) && comment.cells >= s->outline->width)
            return aj_fail_at(s->error, s->sheet->file, comment.line,
                              "this line could be a comment or a row; put a space after the # of "
                              "a comment, or quotes around a label that starts with #");
    }
    return true;
}

/* ---- A list of dates ---- */

static bool is_list_of_dates(const aj_scan *s) {
    bool has_date = false;
    for (const aj_row *row = s->first; row < s->end; row++) {
        if (row->count > 1)
            return false;
        has_date = has_date || aj_label_kind_of(s, row) == AJ_DATE_DATUM;
    }
    return has_date;
}

/* Only titles are skipped, so that no mistyped date is lost. */
static bool add_dates(const aj_scan *s) {
    aj_outline *outline = s->outline;
    const aj_row *row = s->first;
    *outline = (aj_outline){.width = 1, .kind = AJ_DATE_DATUM};
    while (is_stray_text(s, row))
        outline->header = row++;
    for (; row < s->end; row++)
        if (!aj_push(&outline->rows, row))
            return aj_fail_memory(s->error);
    return true;
}

bool aj_outline_find(aj_outline *outline, const aj_sheet *sheet, aj_error *error) {
    if (!sheet->rows.count)
        return aj_fail(error, AJ_INVALID, "%s is empty: it holds no table", sheet->file);
    const aj_row *rows = sheet->rows.items, *first;
    aj_scan scan = {outline, sheet, rows, rows + sheet->rows.count, .error = error};
    if (is_list_of_dates(&scan))
        return add_dates(&scan);
    if (!aj_find_header(&scan, &first))
        return false;
    for (const aj_row *title = rows; title < (outline->header ? outline->header : first); title++)
        heed_unit(outline, title);
    return add_rows(&scan, first) && check_labels(&scan) && check_comments(&scan);
}
