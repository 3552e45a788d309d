/* A row that is skipped as a title, or taken for the header, is lost without a trace. So a row with
 * figures is passed over only where it plainly is no data, and other doubts are refusals. */
#include "frontends/market/outline.h"

#include "base/unicode.h"
#include "frontends/market/records.h"

// clang-format off
static const char *const label_headings[] = {
    "date", "dates", "day", "datum", "time", "timestamp", "period", "tenor", "term", "maturity",
    "expiry", "pillar", "strike", "id", "trade", "name", "label", "ticker", "symbol", "asset",
    "index", "underlying", "currency", "ccy", "ref", "reference", "deal", "code", "no", "number",
    "#", "moneyness", "delta", "year", "years", "parameter", "key", NULL};
static const char *const overnight_tenors[] = {
    "on", "o/n", "tn", "t/n", "sn", "s/n", "sw", "spot", "overnight", NULL};
// clang-format on

typedef struct finder {
    aj_outline *outline;
    const aj_sheet *sheet;
    const aj_row *first, *end;
    size_t usual_width;
    bool has_tenors; /* without which "ON" and "SPOT" are tickers */
    aj_error *error;
} finder;

/* ---- One row ---- */

static aj_datum_kind kind_of(const char *cell) {
    return aj_read_label(cell, (aj_style){0}).datum.kind;
}

static const char *label_of(const finder *f, const aj_row *row) {
    return aj_cell(row, f->outline->label);
}

static aj_datum_kind label_kind(const finder *f, const aj_row *row) {
    const char *label = label_of(f, row);
    return f->has_tenors && aj_is_one_of(label, overnight_tenors) ? AJ_TENOR_DATUM : kind_of(label);
}

static size_t filled_cells(const aj_row *row) {
    size_t count = 0;
    for (size_t column = 0; column < row->count; column++)
        count += *row->cells[column] != '\0';
    return count;
}

static bool has_letter_or_digit(const char *text) {
    while (*text && !aj_is_letter(*text) && !aj_is_digit(*text) && !(*text & 0x80))
        text++;
    return *text;
}

/* As a line of dashes is. */
static bool is_decoration(const aj_row *row) {
    for (size_t column = 0; column < row->count; column++)
        if (has_letter_or_digit(row->cells[column]))
            return false;
    return true;
}

/* Whether a value of the row is a number or a date, or stands for a missing one. */
static bool has_figures(const finder *f, const aj_row *row) {
    for (size_t column = f->outline->label + 1; column < row->count; column++) {
        const char *cell = row->cells[column];
        aj_datum_kind kind = kind_of(cell);
        if (kind == AJ_NUMBER_DATUM || kind == AJ_DATE_DATUM || (*cell && aj_means_no_number(cell)))
            return true;
    }
    return false;
}

static bool is_pair(const finder *f, const aj_row *row) {
    return row->count == f->outline->label + 2;
}

static bool is_after_gap(const finder *f, const aj_row *row) {
    return row > f->first && row->line > row[-1].line + 1;
}

/* As "Tenor", "Trade date", "TradeID" and "expiry/strike" do. */
static bool heads_labels(const char *cell) {
    const char *ending = cell + strlen(cell) - aj_smaller(strlen(cell), 2);
    if (strcmp(ending, "ID") == 0 || strcmp(ending, "Id") == 0)
        return true;
    aj_excerpt copy = aj_excerpt_of(cell);
    char *rest = copy.text;
    for (const char *word; (word = strsep(&rest, " _/\\(:"));)
        if (aj_is_one_of(word, label_headings))
            return true;
    return false;
}

static bool has_named_corner(const finder *f, const aj_row *row) {
    return aj_is_one_of(label_of(f, row), label_headings);
}

/* Whether the row starts as a header does. */
static bool has_corner(const finder *f, const aj_row *row) {
    return !*label_of(f, row) || has_named_corner(f, row);
}

/* ---- The header ---- */

/* The commonest length of a row with two cells or more, and of equals the greatest; or 0. */
static bool find_usual_width(finder *f) {
    size_t widest = 0;
    for (const aj_row *row = f->first; row < f->end; row++)
        widest = aj_larger(widest, row->count);
    size_t *rows = calloc(widest + 1, sizeof *rows);
    if (!rows)
        return aj_fail_memory(f->error);
    for (const aj_row *row = f->first; row < f->end; row++)
        rows[row->count] += filled_cells(row) > 1;
    for (size_t width = 2; width <= widest; width++)
        if (rows[width] && rows[width] >= rows[f->usual_width])
            f->usual_width = width;
    free(rows);
    return f->usual_width ||
           aj_fail(f->error, AJ_INVALID,
                   "%s holds no table: that needs a column of labels and a column of values, "
                   "separated by commas, semicolons or tabs",
                   f->sheet->file);
}

static const aj_row *next_full_row(const finder *f, const aj_row *row) {
    while (row < f->end && row->count < f->usual_width)
        row++;
    return row;
}

static size_t first_used_column(const finder *f) {
    size_t column = f->usual_width;
    for (const aj_row *row = f->first; (row = next_full_row(f, row)) < f->end; row++)
        for (size_t i = 0; i < column; i++)
            column = *row->cells[i] ? i : column;
    return column;
}

/* Whether the lower row is the header, and the upper one a title that happens to be as wide. */
static bool is_header_below(const finder *f, const aj_row *upper, const aj_row *lower) {
    if (lower + 1 == f->end || label_kind(f, lower) != AJ_TEXT_DATUM || is_decoration(lower))
        return false;
    bool is_over_series = label_kind(f, lower + 1) != AJ_TEXT_DATUM;
    bool is_set_apart = is_after_gap(f, lower) && has_figures(f, lower + 1);
    bool may_be_title = !has_named_corner(f, upper) || is_set_apart;
    if (!*label_of(f, lower)) {
        bool heads_every_column = f->outline->label + 1 + filled_cells(lower) == lower->count;
        return !has_corner(f, upper) && heads_every_column && !aj_unit_in(lower).text &&
               (is_set_apart || is_over_series);
    }
    if (has_figures(f, lower))
        return may_be_title && is_over_series && !is_pair(f, lower) &&
               heads_labels(label_of(f, lower));
    if (has_named_corner(f, lower))
        return may_be_title || is_over_series;
    return !has_corner(f, upper) && (is_set_apart || is_over_series);
}

/* A published history may have any number of facts about it above its header. NULL for any other
 * table. */
static const aj_row *header_of_history(const finder *f) {
    const aj_row *row = f->first;
    while (row < f->end && (label_kind(f, row) == AJ_TEXT_DATUM || filled_cells(row) == 1))
        row++;
    if (row == f->first || row == f->end || label_kind(f, row) != AJ_DATE_DATUM)
        return NULL;
    const aj_row *above = row - 1;
    bool is_header = above->count >= f->usual_width && heads_labels(label_of(f, above)) &&
                     !has_figures(f, above);
    return is_header ? above : NULL;
}

static const aj_row *find_header(const finder *f) {
    if (header_of_history(f))
        return header_of_history(f);
    const aj_row *header = next_full_row(f, f->first);
    for (const aj_row *row = header + 1; row < f->end; row++) {
        bool is_full = row->count >= f->usual_width;
        if (is_full ? !is_header_below(f, header, row) : aj_count_numbers(row) > 0)
            break;
        header = is_full ? row : header;
    }
    return header;
}

static bool repeats_one_heading(const finder *f, const aj_row *row) {
    const char *first = aj_cell(row, f->outline->label + 1);
    size_t column = f->outline->label + 2;
    while (column < row->count && strcmp(row->cells[column], first) == 0)
        column++;
    return column == row->count && column > f->outline->label + 2;
}

/* Of a header in two rows, as tickers over "PX_LAST", the one that tells the columns apart. */
static const aj_row *row_of_headings(const finder *f, const aj_row *header) {
    bool has_upper =
        header > f->first && header[-1].count == header->count && !is_after_gap(f, header);
    return has_upper && repeats_one_heading(f, header) && !has_figures(f, header) ? header - 1
                                                                                  : header;
}

/* pandas and R number the rows in a first column with no heading. */
static bool has_row_numbers(const finder *f, const aj_row *header) {
    size_t column = f->outline->label;
    if (*label_of(f, header) || header->count < column + 3 ||
        !heads_labels(header->cells[column + 1]) || header + 1 == f->end)
        return false;
    size_t start = aj_position_of((aj_subscript){.text = label_of(f, header + 1)});
    for (const aj_row *row = header + 1; start <= 1 && row < f->end; row++)
        if (aj_position_of((aj_subscript){.text = label_of(f, row)}) !=
            start + (size_t)(row - header - 1))
            return false;
    return start <= 1;
}

static aj_datum_kind commonest_label_kind(const finder *f, const aj_row *first) {
    size_t counts[AJ_MISSING_DATUM] = {0};
    for (const aj_row *row = first; row < f->end; row++)
        counts[label_kind(f, row)] += row->count > f->outline->label + 1;
    aj_datum_kind commonest = AJ_TEXT_DATUM;
    for (int kind = 0; kind < AJ_TEXT_DATUM; kind++)
        if (counts[kind] && counts[kind] >= counts[commonest])
            commonest = (aj_datum_kind)kind;
    return commonest;
}

static bool refuse_long_row(const finder *f, const aj_row *row, size_t width) {
    return aj_fail_at(f->error, f->sheet->file, row->line,
                      "this row has %zu cells, and the header has %zu; a number or a label that "
                      "holds the separator needs quotes around it",
                      row->count, width);
}

/* Numbers and dates may head columns, as they do in a vol surface. */
static bool could_be_data(const finder *f, const aj_row *row) {
    bool is_series = f->outline->kind != AJ_TEXT_DATUM;
    if (is_series && label_kind(f, row) == f->outline->kind)
        return true;
    if (!has_figures(f, row) || has_corner(f, row))
        return false;
    const char *corner = label_of(f, row);
    bool names_both_axes = heads_labels(corner) && !strpbrk(corner, "0123456789");
    return is_pair(f, row) || !(is_series || names_both_axes);
}

/* Two columns of a series need no header. */
static bool check_header(const finder *f, const aj_row *row) {
    aj_outline *outline = f->outline;
    if (!could_be_data(f, row))
        return true;
    if (row > f->first && filled_cells(row - 1) > 1 && !is_after_gap(f, row))
        return refuse_long_row(f, row, row[-1].count);
    outline->header = NULL;
    return (outline->kind != AJ_TEXT_DATUM && label_kind(f, row) == outline->kind &&
            is_pair(f, row)) ||
           aj_fail_at(f->error, f->sheet->file, row->line,
                      "this row could be the header or the first row of values; a table needs a "
                      "header whose first cell is empty or a word such as name, date or tenor");
}

/* ---- The rows ---- */

static bool starts_with_word(const char *cell, const char *const *words) {
    aj_excerpt word = aj_excerpt_of(cell);
    word.text[strcspn(word.text, " :")] = '\0';
    return aj_is_one_of(word.text, words);
}

/* A row that has no place among dates, tenors or numbers. One that starts with a digit is more
 * likely mistyped. */
static bool is_stray_text(const finder *f, const aj_row *row) {
    return f->outline->kind != AJ_TEXT_DATUM && label_kind(f, row) == AJ_TEXT_DATUM &&
           !aj_is_digit(*label_of(f, row));
}

/* Among names, a row with no values may be one whose cells are empty. */
static bool is_footnote(const finder *f, const aj_row *row) {
    static const char *const openings[] = {"source", "sources", "note", "notes", "*", NULL};
    const char *label = label_of(f, row);
    if (is_decoration(row))
        return true;
    if (aj_count_numbers(row))
        return false;
    if (is_stray_text(f, row) && f->outline->kind != AJ_NUMBER_DATUM)
        return true;
    bool is_sentence = strchr(label, ' ') && filled_cells(row) == 1 && is_after_gap(f, row) &&
                       label_kind(f, row) == AJ_TEXT_DATUM;
    return is_sentence || (starts_with_word(label, openings) && !has_figures(f, row));
}

/* Text between the rows, such as a line of units under the header. */
static bool is_caption(const finder *f, const aj_row *row) {
    if (!*label_of(f, row))
        return !aj_count_numbers(row) && (filled_cells(row) == 1 || !f->outline->rows.count);
    return filled_cells(row) == 1 && is_stray_text(f, row);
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

static bool add_row(const finder *f, const aj_row *row) {
    aj_outline *outline = f->outline;
    const char *label = label_of(f, row), *file = f->sheet->file;
    if (row->count > outline->width)
        return refuse_long_row(f, row, outline->width);
    if (!*label || (*label == '#' && aj_means_no_value(label)))
        return aj_fail_at(f->error, file, row->line, "this row has values, but no label");
    if (aj_is_total(label))
        return aj_fail_at(f->error, file, row->line,
                          "'%s' looks like a sum of the rows; remove or rename it", label);
    if (outline->kind != AJ_TEXT_DATUM && aj_is_one_of(label, label_headings))
        return aj_fail_at(f->error, file, row->line,
                          "this row looks like a second header; a file holds one table");
    return aj_push(&outline->rows, row) || aj_fail_memory(f->error);
}

static bool add_rows(const finder *f, const aj_row *first) {
    aj_outline *outline = f->outline;
    const aj_row *end = f->end;
    while (end > first && is_footnote(f, end - 1))
        heed_unit(outline, --end);
    for (const aj_row *row = first; row < end; row++) {
        if (is_decoration(row) || repeats_header(outline->header, row))
            continue;
        if (is_caption(f, row))
            heed_unit(outline, row);
        else if (!add_row(f, row))
            return false;
    }
    return outline->rows.count || aj_fail_at(f->error, f->sheet->file, first[-1].line,
                                             "there are no rows below this header");
}

/* Numbers down the first column may be values: in one row under a row of names, or where the labels
 * are in another column. Its heading can say that they are not. */
static bool check_labels(const finder *f) {
    const aj_outline *outline = f->outline;
    const aj_row *header = outline->header;
    if (outline->kind != AJ_NUMBER_DATUM || !header || heads_labels(label_of(f, header)))
        return true;
    bool are_elsewhere = outline->rows.count == 1 && *label_of(f, header);
    for (size_t column = outline->label + 1; column < header->count; column++)
        are_elsewhere |= aj_is_one_of(header->cells[column], label_headings);
    return !are_elsewhere ||
           aj_fail_at(f->error, f->sheet->file, header->line,
                      "the first column must hold the row labels, but its numbers look like "
                      "values; put the labels first, or head it with a word such as id");
}

bool aj_outline_find(aj_outline *outline, const aj_sheet *sheet, aj_error *error) {
    if (!sheet->rows.count)
        return aj_fail(error, AJ_INVALID, "%s is empty: it holds no table", sheet->file);
    finder f = {outline, sheet, sheet->rows.items, sheet->rows.items + sheet->rows.count,
                .error = error};
    if (!find_usual_width(&f))
        return false;
    outline->label = first_used_column(&f);
    for (const aj_row *row = f.first; row < f.end; row++)
        f.has_tenors |= aj_read_tenor(label_of(&f, row), &(aj_tenor){0});
    const aj_row *top = find_header(&f);
    outline->header = row_of_headings(&f, top);
    outline->label += has_row_numbers(&f, top);
    outline->width = top->count;
    outline->kind = commonest_label_kind(&f, top + 1);
    for (const aj_row *title = f.first; title < outline->header; title++)
        heed_unit(outline, title);
    return check_header(&f, top) && add_rows(&f, outline->header ? top + 1 : top) &&
           check_labels(&f);
}
