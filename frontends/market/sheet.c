#include "frontends/market/sheet.h"

#include "base/unicode.h"

#include <csv.h>

/* In order of preference, for a file that several would split equally well. */
#define SEPARATORS "\t;|,=:"
enum { SAMPLE_BYTES = 1 << 16 };

typedef struct reader {
    aj_sheet *sheet;
    aj_row row; /* being read */
    int line;
    bool has_no_memory;
} reader;

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\n'; }

static void end_cell(void *bytes, size_t length, void *data) {
    reader *r = data;
    aj_sheet *sheet = r->sheet;
    const char *text = bytes;
    for (; length && is_blank(*text); length--)
        text++;
    while (length && is_blank(text[length - 1]))
        length--;
    r->has_no_memory |= !aj_push(&sheet->cells, (uint32_t)sheet->text.length);
    aj_text_bytes(&sheet->text, text, length);
    aj_text_bytes(&sheet->text, "", 1);
    r->has_no_memory |= sheet->text.failed;
    if (length)
        r->row.count = sheet->cells.count - r->row.first;
}

static void end_row(__attribute__((unused)) int terminator, void *data) {
    reader *r = data;
    aj_sheet *sheet = r->sheet;
    if (r->row.count)
        r->has_no_memory |= !aj_push(&sheet->rows, r->row);
    sheet->cells.count = r->row.first + r->row.count;
    r->row = (aj_row){.first = sheet->cells.count};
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

/* A row goes on over several lines while a quote is open. */
static void parse_line(reader *r, struct csv_parser *parser, const char *line, size_t length) {
    bool starts_row = !r->row.line;
    if (starts_row && is_comment(line))
        return;
    if (starts_row)
        r->row.line = r->line;
    /* libcsv grows its buffer by a fixed block, which would make a long cell quadratic. */
    csv_set_blk_size(parser, csv_get_buffer_size(parser) + 128);
    bool parsed = csv_parse(parser, line, length, end_cell, end_row, r) == length &&
                  csv_parse(parser, "\n", 1, end_cell, end_row, r) == 1;
    r->has_no_memory |= !parsed;
}

/* Splits the lines that start in the first `length` bytes, one at a time so that each row knows its
 * line. Gives the line of a quote that is never closed, or 0. */
static int split(aj_sheet *sheet, const char *text, size_t length, int first_line,
                 bool *no_memory) {
    reader r = {.sheet = sheet, .line = first_line};
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)sheet->separator);
    csv_set_space_func(&parser, is_space);
    for (size_t at = 0; !r.has_no_memory && at < length && text[at]; r.line++) {
        size_t size = strcspn(text + at, "\n");
        parse_line(&r, &parser, text + at, size);
        at += size;
        if (text[at] == '\n')
            at++;
    }
    csv_free(&parser);
    *no_memory = r.has_no_memory;
    return r.row.line;
}

const char *aj_sheet_cell(const aj_sheet *sheet, const aj_row *row, size_t column) {
    return column < row->count ? sheet->text.data + sheet->cells.items[row->first + column] : "";
}

/* Whether the row looks as if its own separator split it: into several cells, a number among them,
 * with no likelier separator left over. */
static bool is_well_split(const aj_sheet *sheet, const aj_row *row) {
    bool has_number = false;
    for (size_t column = 0; column < row->count; column++) {
        const char *cell = aj_sheet_cell(sheet, row, column);
        bool holds_separator =
            !has_number && strpbrk(cell, ";\t|"); /* later ones may be in notes */
        bool ends_in_comma = *cell && cell[strlen(cell) - 1] == ',';
        if (holds_separator || ends_in_comma)
            return false;
        has_number |= aj_read_number(cell, 0).is_numeric;
    }
    return row->count > 1 && has_number;
}

void aj_sheet_free(aj_sheet *sheet) {
    free(sheet->rows.items);
    free(sheet->cells.items);
    aj_text_free(&sheet->text);
}

/* One row that is split well outweighs any number that are merely split. */
static size_t score_of(const aj_sheet *trial) {
    size_t score = 0;
    for (size_t i = 0; i < trial->rows.count; i++) {
        const aj_row *row = &trial->rows.items[i];
        if (is_well_split(trial, row))
            score += SAMPLE_BYTES;
        else if (row->count > 1)
            score++;
    }
    return score;
}

static bool choose_separator(const char *text, char *chosen) {
    size_t best = 0;
    bool no_memory = false;
    *chosen = ',';
    for (const char *candidate = SEPARATORS; *candidate && !no_memory; candidate++) {
        aj_sheet trial = {.separator = *candidate};
        if (memchr(text, *candidate, strnlen(text, SAMPLE_BYTES)))
            split(&trial, text, SAMPLE_BYTES, 1, &no_memory);
        size_t score = no_memory ? 0 : score_of(&trial);
        aj_sheet_free(&trial);
        if (score > best) {
            best = score;
            *chosen = *candidate;
        }
    }
    return !no_memory;
}

bool aj_sheet_read(aj_sheet *sheet, const char *file, const char *text, aj_error *error) {
    /* Excel's way to name the separator. */
    bool is_named =
        strncmp(text, "sep=", 4) == 0 && text[4] && strchr(SEPARATORS, text[4]) && text[5] == '\n';
    if (is_named)
        sheet->separator = text[4];
    else if (!choose_separator(text, &sheet->separator))
        return aj_fail_memory(error);
    bool no_memory;
    int open = split(sheet, is_named ? text + 6 : text, SIZE_MAX, 1 + is_named, &no_memory);
    if (no_memory)
        return aj_fail_memory(error);
    return !open || aj_fail_at(error, file, open, "a quote opened here is never closed");
}

void aj_sheet_study(aj_sheet *sheet, const aj_row *row, size_t from, size_t to) {
    for (size_t column = from; column < to && column < row->count; column++)
        sheet->decimal_marks |= aj_read_number(aj_sheet_cell(sheet, row, column), 0).shown;
}

/* With no other evidence, a point is for decimals unless a spreadsheet that groups thousands with
 * points could have saved the file; those separate cells with semicolons or tabs. */
aj_reading aj_sheet_number(const aj_sheet *sheet, const char *cell) {
    bool may_group_with_points = strchr(";\t", sheet->separator);
    bool assumes_point = !sheet->decimal_marks && !may_group_with_points && !strchr(cell, ',');
    return aj_read_number(cell, assumes_point ? AJ_DECIMAL_POINT : sheet->decimal_marks);
}

bool aj_is_one_of(const char *cell, const char *const *words) {
    while (*words && !aj_same_folded(cell, *words))
        words++;
    return *words;
}

bool aj_is_notes_heading(const char *cell) {
    static const char *const words[] = {"note",    "notes",    "remark", "remarks",
                                        "comment", "comments", "source", NULL};
    return aj_is_one_of(cell, words);
}

bool aj_sheet_has_notes_in(const aj_sheet *sheet, const aj_row *header, size_t column) {
    static const char *const words[] = {"description", "unit", "units", "currency", NULL};
    const char *heading = aj_sheet_cell(sheet, header, column);
    if (sheet->separator != ',')
        return false;
    for (const aj_row *row = header + 1; row < sheet->rows.items + sheet->rows.count; row++)
        if (!aj_read_number(aj_sheet_cell(sheet, row, column), 0).is_numeric)
            return true;
    return aj_is_notes_heading(heading) || aj_is_one_of(heading, words);
}

const char *const aj_scales[] = {"%",  "percent", "per cent", "pct",       "bp",           "bps",
                                 "mn", "bn",      "millions", "thousands", "basis points", NULL};

bool aj_names_a_scale(const char *text, const char *lead) {
    for (const char *const *scale = aj_scales; *scale; scale++) {
        char phrase[32];
        size_t length = (size_t)aj_format(phrase, sizeof phrase, "%s%s", lead, *scale);
        for (const char *at = text; (at = strcasestr(at, phrase)); at++) {
            bool starts_inside_word = at != text && aj_is_letter(*at) && aj_is_letter(at[-1]);
            bool ends_inside_word = **scale != '%' && aj_is_letter(at[length]);
            if (!starts_inside_word && !ends_inside_word)
                return true;
        }
    }
    return false;
}

bool aj_sheet_check_titles(const aj_sheet *sheet, size_t end, const char *file, aj_error *error) {
    for (size_t i = 0; i < end; i++)
        for (size_t column = 0; column < sheet->rows.items[i].count; column++) {
            const aj_row *row = &sheet->rows.items[i];
            const char *cell = aj_sheet_cell(sheet, row, column);
            if (aj_names_a_scale(cell, "in ") || aj_names_a_scale(cell, "("))
                return aj_fail_at(error, file, row->line,
                                  "the title '%s' gives the values a unit; remove it, and write "
                                  "each as a plain number, or as 5%%",
                                  aj_label_of(cell, AJ_WHOLE).text);
        }
    return true;
}
