#include "frontends/cli/table.h"

#include "base/rounding.h"
#include "base/unicode.h"

#include <math.h>
#include <stdio.h>

/* ---- Adding cells ---- */

static size_t characters(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += !aj_continues_character(*text);
    return count;
}

/* Makes a cell of the table's text from `start` on. */
static void end_cell(cli_table *table, size_t start, bool is_number) {
    aj_text_bytes(&table->text, "", 1);
    if (table->text.failed)
        return;
    const char *text = table->text.data + start;
    size_t head = is_number ? strspn(text, "-0123456789") : 0;
    cli_cell cell = {start, head, characters(text) - head, is_number, false};
    table->text.failed = !aj_push(&table->cells, cell);
}

static void add_digits(cli_table *table, const char *digits) {
    size_t start = table->text.length;
    aj_text_add(&table->text, digits);
    end_cell(table, start, true);
}

void cli_table_text(cli_table *table, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        table->text.failed = true;
        return;
    }
    size_t start = table->text.length;
    aj_text_add(&table->text, text);
    end_cell(table, start, false);
    free(text);
}

void cli_table_titles(cli_table *table, const char *titles) {
    for (size_t length; *titles; titles += length + (titles[length] == ',')) {
        length = strcspn(titles, ",");
        cli_table_text(table, "%.*s", (int)length, titles);
    }
}

void cli_table_blanks(cli_table *table, size_t count) {
    while (count--)
        end_cell(table, table->text.length, false);
}

void cli_table_number(cli_table *table, double number, int digits) {
    aj_digits shown = {"NaN"}; /* an empty cell would count as 0 in a spreadsheet */
    if (isfinite(number) && table->is_csv)
        shown = aj_shortest(number);
    else if (!table->is_csv)
        aj_format(shown.text, sizeof shown.text, isnan(number) ? "n/a" : "%.*g", digits, number);
    add_digits(table, shown.text);
}

void cli_table_estimate(cli_table *table, aj_estimate estimate) {
    if (table->is_csv) {
        cli_table_number(table, estimate.value, 0);
        cli_table_number(table, estimate.error, 0);
        return;
    }
    aj_rounded rounded = aj_round_to_error(estimate.value, estimate.error);
    add_digits(table, rounded.value.text);
    add_digits(table, rounded.error.text);
}

/* ---- CSV ---- */

/* Spreadsheets run a cell that starts with one of "=+-@", even quoted or after blanks; a leading
 * apostrophe keeps it text. Some split at a semicolon or a tab too, so those are quoted. */
void cli_csv_text(aj_text *csv, const char *text) {
    char first = text[strspn(text, " \t\r\n")];
    bool is_formula = first && strchr("=+-@", first);
    bool is_quoted = is_formula || strpbrk(text, ",;\"\t\r\n");
    aj_text_add(csv, is_quoted ? "\"" : "");
    aj_text_add(csv, is_formula ? "'" : "");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
        aj_text_printf(csv, "%.*s\"\"", (int)(quote - text), text);
    aj_text_add(csv, text);
    aj_text_add(csv, is_quoted ? "\"" : "");
}

static void print_csv_row(cli_table *table) {
    aj_text row = {0};
    for (size_t i = 0; i < table->cells.count; i++) {
        const cli_cell *cell = &table->cells.items[i];
        (cell->is_number ? aj_text_add : cli_csv_text)(&row, table->text.data + cell->start);
        aj_text_add(&row, cell->ends_row ? "\n" : ",");
    }
    if (!row.failed && row.data)
        fputs(row.data, stdout);
    table->text.failed |= row.failed;
    table->cells.count = table->text.length = 0;
    aj_text_free(&row);
}

void cli_table_end_row(cli_table *table) {
    if (table->text.failed || !table->cells.count)
        return;
    table->cells.items[table->cells.count - 1].ends_row = true;
    if (table->is_csv)
        print_csv_row(table);
}

/* ---- Aligned ---- */

typedef struct column {
    size_t head, tail; /* of its numbers */
    size_t width;
} column;

static void measure(const cli_table *table, column *columns) {
    column *at = columns;
    for (size_t i = 0; i < table->cells.count; i++) {
        const cli_cell *cell = &table->cells.items[i];
        if (cell->is_number) {
            at->head = aj_larger(at->head, cell->head);
            at->tail = aj_larger(at->tail, cell->tail);
        }
        at->width = aj_larger(aj_larger(at->width, cell->tail), at->head + at->tail);
        at = cell->ends_row ? columns : at + 1;
    }
}

/* Numbers line up at their points, and text in a column of numbers goes to the right. */
static size_t indent_of(const cli_cell *cell, const column *in) {
    if (cell->is_number)
        return in->width - in->tail - cell->head;
    return in->head ? in->width - cell->tail : 0;
}

static void print_aligned(const cli_table *table, const column *columns) {
    const column *at = columns;
    size_t blanks = 0; /* held back until text follows, so that no line ends in them */
    for (size_t i = 0; i < table->cells.count; i++) {
        const cli_cell *cell = &table->cells.items[i];
        const char *text = table->text.data + cell->start;
        size_t indent = indent_of(cell, at);
        for (blanks += indent; *text && blanks; blanks--)
            putchar(' ');
        for (; *text; text++)
            putchar((unsigned char)*text < ' ' || *text == 127 ? '?' : *text);
        blanks += at->width - indent - cell->head - cell->tail + 3;
        at++;
        if (cell->ends_row) {
            putchar('\n');
            at = columns;
            blanks = 0;
        }
    }
}

bool cli_table_finish(cli_table *table, aj_error *error) {
    size_t widest = 1;
    for (size_t i = 0, length = 1; i < table->cells.count; i++) {
        widest = aj_larger(widest, length);
        length = table->cells.items[i].ends_row ? 1 : length + 1;
    }
    column *columns = table->text.failed ? NULL : calloc(widest, sizeof *columns);
    bool ok = columns;
    if (ok) {
        measure(table, columns);
        print_aligned(table, columns);
    }
    free(columns);
    free(table->cells.items);
    aj_text_free(&table->text);
    return ok || aj_fail_memory(error);
}
