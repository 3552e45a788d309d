#include "frontends/market/sheet.h"

#include "base/unicode.h"
#include "frontends/market/number.h"
#include "frontends/market/units.h"

#include <csv.h>

/* In order of preference, for a file that several would split equally well. A table has only the
 * first four, since its cells may hold times. */
static const char separators[] = "\t;|,=:";
enum { SEPARATORS = sizeof separators - 1, TABLE_SEPARATORS = 4, SAMPLE_BYTES = 1 << 16 };

/* ---- Splitting ---- */

typedef struct reader {
    aj_sheet *sheet;
    char *unused; /* in the sheet's text, which no set of cells can outgrow */
    aj_row row;   /* being read */
    size_t first; /* of its cells */
    bool failed;
} reader;

static void end_cell(void *bytes, __attribute__((unused)) size_t length, void *data) {
    reader *r = data;
    const char *cell = r->unused;
    r->unused = stpcpy(r->unused, aj_trim(bytes)) + 1;
    r->failed |= !aj_push(&r->sheet->cells, cell);
    r->row.written = r->sheet->cells.count - r->first;
    if (*cell)
        r->row.count = r->row.written;
}

static void end_row(__attribute__((unused)) int terminator, void *data) {
    reader *r = data;
    r->failed |= r->row.count && !aj_push(&r->sheet->rows, r->row);
    r->first += r->row.count;
    r->sheet->cells.count = r->first;
    r->row = (aj_row){0};
}

static int is_space(unsigned char c) { return c == ' '; }

/* "# note" is a comment, but some cells start with '#' too. */
static bool is_comment(const char *line) {
    line += strspn(line, " ");
    if (*line != '#')
        return false;
    const char *rest = line + 1;
    /* Three of these characters start each of #N/A, #REF!, #DIV/0!, #VALUE!, #NAME? and #NUM!. */
    bool is_spreadsheet_error = strspn(rest, "ABCDEFILMNRUV/0") >= 3;
    bool is_numbered_label = aj_is_digit(*rest);                        /* #1 */
    bool is_heading = strspn(rest, ",;") == 1 && aj_is_letter(rest[1]); /* #,spot */
    return !is_spreadsheet_error && !is_numbered_label && !is_heading;
}

static void skip_comment(reader *r, const char *text, size_t length, int line) {
    aj_sentence comment;
    if (aj_names_unit(aj_say(&comment, "%.*s", (int)length, text)))
        r->sheet->unit_line = line;
    if (strchr("# \n", strchr(text, '#')[1]))
        return;
    aj_tight_comment tight = {line, .cells = 1};
    for (size_t i = 0; i < length; i++)
        tight.cells += text[i] == r->sheet->separator;
    r->failed |= !aj_push(&r->sheet->tight_comments, tight);
}

/* A row goes on over several lines while a quote is open. */
static void parse_line(reader *r, struct csv_parser *parser, const char *text, int line) {
    size_t length = strcspn(text, "\n");
    if (!r->row.line && is_comment(text)) {
        skip_comment(r, text, length, line);
        return;
    }
    r->row.line = r->row.line ? r->row.line : line;
    /* libcsv grows its buffer by a fixed block, which would make a long cell quadratic. */
    csv_set_blk_size(parser, csv_get_buffer_size(parser) + 128);
    r->failed |= csv_parse(parser, text, length, end_cell, end_row, r) != length ||
                 csv_parse(parser, "\n", 1, end_cell, end_row, r) != 1;
}

/* False without memory. `open` gets the line of a quote that is never closed, or 0. */
static bool split(aj_sheet *sheet, const char *text, size_t length, int line, int *open) {
    sheet->text = malloc(length + 2);
    reader r = {sheet, sheet->text, .failed = !sheet->text};
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)sheet->separator);
    csv_set_space_func(&parser, is_space);
    for (size_t at = 0; !r.failed && at < length; at += strcspn(text + at, "\n") + 1)
        parse_line(&r, &parser, text + at, line++);
    *open = r.row.line;
    if (*open && !r.failed)
        csv_fini(&parser, end_cell, end_row, &r);
    csv_free(&parser);
    for (size_t i = 0, first = 0; i < sheet->rows.count; first += sheet->rows.items[i++].count)
        sheet->rows.items[i].cells = sheet->cells.items + first;
    return !r.failed;
}

/* ---- Choosing the separator ---- */

/* What speaks for one, from the strongest evidence to the weakest. */
typedef struct candidate {
    size_t longest_run, run; /* of a table's rows, one after another, that it splits */
    size_t numbers_under_header;
    size_t rows_fitted; /* that are a header, or end in a number or a date */
    size_t rows_split;
    bool has_header;
} candidate;

static bool is_better(candidate a, candidate b) {
    if (a.longest_run != b.longest_run)
        return a.longest_run > b.longest_run;
    if (a.numbers_under_header != b.numbers_under_header)
        return a.numbers_under_header > b.numbers_under_header;
    if (a.rows_fitted != b.rows_fitted)
        return a.rows_fitted > b.rows_fitted;
    return a.rows_split > b.rows_split;
}

/* As one does that is split at a tab, in a file whose commas have a tab after them. */
static bool ends_in_separator(const char *cell) {
    return *cell && strchr(separators, cell[strlen(cell) - 1]);
}

static bool is_figure(const char *cell) {
    return aj_is_numeric(cell) || aj_read_date(cell, (aj_date_style){0}).is_date;
}

/* A row that fits one says nothing for those after it, so `spot;101,5` says nothing for a comma.
 * But that may be a decimal mark, so `spot=101,5` speaks for both. */
static void weigh(const aj_sheet *sheet, const aj_sheet *trial, candidate *c, bool *has_fitted) {
    const aj_row *row = trial->rows.items;
    if (ends_in_separator(row->cells[0]))
        return;
    bool is_header = !c->has_header && sheet->is_header(row, sheet->data);
    bool fits = !*has_fitted && (is_header || is_figure(row->cells[row->count - 1]));
    c->numbers_under_header += c->has_header ? aj_count_numbers(row) : 0;
    c->rows_fitted += fits;
    c->rows_split++;
    c->has_header |= is_header;
    *has_fitted |= fits && trial->separator != ',';
}

/* Decimal commas, and those in text, may split every row of a table but its header. */
static void weigh_for_table(const aj_sheet *trial, candidate *c) {
    const aj_row *row = trial->rows.items;
    const char *first = trial->rows.count ? row->cells[0] : "";
    bool splits = trial->text && !(trial->separator == '\t' && ends_in_separator(first));
    c->run = splits ? c->run + 1 : 0;
    c->longest_run = aj_larger(c->longest_run, c->run);
}

/* False without memory. */
static bool try_line(const aj_sheet *sheet, const char *line, candidate *candidates) {
    size_t length = strcspn(line, "\n");
    bool ok = true, has_fitted = false;
    for (size_t i = 0; ok && i < (sheet->is_header ? SEPARATORS : TABLE_SEPARATORS); i++) {
        aj_sheet trial = {.separator = separators[i]};
        int open;
        ok = !memchr(line, separators[i], length) || split(&trial, line, length, 1, &open);
        if (ok && !sheet->is_header && length && !is_comment(line))
            weigh_for_table(&trial, &candidates[i]);
        else if (ok && sheet->is_header && trial.rows.count)
            weigh(sheet, &trial, &candidates[i], &has_fitted);
        aj_sheet_free(&trial);
    }
    return ok;
}

static bool choose_separator(aj_sheet *sheet, const char *text) {
    candidate candidates[SEPARATORS] = {0}, best = {0};
    size_t end = strnlen(text, SAMPLE_BYTES);
    for (size_t at = 0; at < end; at += strcspn(text + at, "\n") + 1)
        if (!try_line(sheet, text + at, candidates))
            return false;
    sheet->separator = ',';
    for (size_t i = 0; i < SEPARATORS; i++)
        if (is_better(candidates[i], best)) {
            best = candidates[i];
            sheet->separator = separators[i];
        }
    return true;
}

/* ---- The sheet ---- */

bool aj_sheet_read(aj_sheet *sheet, const char *text, aj_error *error) {
    /* Excel's way to name the separator. */
    bool is_named =
        strncmp(text, "sep=", 4) == 0 && text[4] && strchr(separators, text[4]) && text[5] == '\n';
    if (is_named)
        sheet->separator = text[4];
    text += is_named ? 6 : 0;
    int open;
    if (!(is_named || choose_separator(sheet, text)) ||
        !split(sheet, text, strlen(text), 1 + is_named, &open))
        return aj_fail_memory(error);
    return !open || aj_fail_at(error, sheet->file, open, "a quote opened here is never closed");
}

void aj_sheet_free(aj_sheet *sheet) {
    free(sheet->rows.items);
    free(sheet->cells.items);
    free(sheet->tight_comments.items);
    free(sheet->text);
}

size_t aj_count_numbers(const aj_row *row) {
    size_t count = 0;
    for (size_t column = 0; column < row->count; column++)
        count += aj_is_numeric(row->cells[column]);
    return count;
}

/* With no other evidence, a point is for decimals unless a spreadsheet that groups thousands with
 * points could have saved the file; those separate cells with semicolons or tabs. */
aj_style aj_sheet_style(const aj_sheet *sheet, const aj_market *options) {
    aj_style style = aj_market_style(options);
    style.assumes_point = !strchr(";\t", sheet->separator);
    return style;
}

const char *aj_doubt_thousands(aj_sentence *doubt, const aj_sheet *sheet, const char *cell,
                               aj_cell_reading reading) {
    /* Between commas, a number that holds one was quoted by a spreadsheet, which is consistent. */
    if (!reading.is_thousands || (sheet->separator == ',' && strchr(cell, ',')))
        return NULL;
    return aj_say(doubt,
                  "has the value '%s', read as %s since other values use the other decimal mark; "
                  "write it with no thousands separator",
                  cell, aj_shortest(reading.datum.number).text);
}

/* Zero is the same in any unit, and a percent sign says its own. */
bool aj_needs_unit(const char *cell, aj_datum datum) {
    return datum.kind == AJ_NUMBER_DATUM && datum.number != 0 && !strchr(cell, '%');
}
