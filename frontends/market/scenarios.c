/* A scenario file: CSV with a column per input and a row per scenario. */
#include "base/file.h"
#include "base/unicode.h"
#include "frontends/market/bindings.h"
#include "frontends/market/match.h"
#include "frontends/market/sheet.h"

static const char *const label_words[] = {"scenario", "scenarios", "scenario name", "name", "label",
                                          "id",       "case",      "description",   "#",    NULL};

static const char *const total_words[] = {"total",    "totals", "grand total",
                                          "subtotal", "sum",    NULL};

typedef struct importer {
    const char *file;
    const aj_tape *tape;
    const aj_market *options; /* its values are not used */
    aj_sheet sheet;
    aj_names inputs;
    aj_finder finder;
    const aj_row *header;
    const char **columns; /* for each, its input's name, or NULL */
    size_t label;         /* the column, or AJ_NOT_FOUND */
    size_t notes;         /* the first column of text after an input's, or AJ_NOT_FOUND */
    aj_bindings *table;
    aj_error *error;
} importer;

static size_t input_named(importer *in, const char *cell) {
    size_t index, length = aj_split_index(cell, &index);
    aj_label name;
    if (index == AJ_WHOLE || length >= sizeof name.text)
        return aj_finder_find(&in->finder, cell, AJ_WHOLE);
    aj_format(name.text, sizeof name.text, "%.*s", (int)length, cell);
    return aj_finder_find(&in->finder, name.text, index);
}

static const char *cell_at(const importer *in, const aj_row *row, size_t column) {
    return aj_sheet_cell(&in->sheet, row, column);
}

static bool names_input(importer *in, const aj_row *row) {
    for (size_t column = 0; column < row->count; column++)
        if (input_named(in, cell_at(in, row, column)) != AJ_NOT_FOUND)
            return true;
    return false;
}

static bool has_only_numbers(const importer *in, const aj_row *row) {
    for (size_t column = 0; column < row->count; column++)
        if (!aj_read_number(cell_at(in, row, column), 0).is_numeric)
            return false;
    return true;
}

/* The first row that names an input, or else the row whose names are most likely misspelt. Only
 * titles may stand above it: a row of numbers there is a scenario that would be lost. */
static bool find_header(importer *in) {
    const aj_row *rows = in->sheet.rows.items;
    size_t count = in->sheet.rows.count, at = 0;
    if (!count)
        return aj_fail(in->error, AJ_INVALID, "%s is empty: it holds no scenarios", in->file);
    while (at < count && !names_input(in, &rows[at]) && !has_only_numbers(in, &rows[at]))
        at++;
    if (at == 0 && !names_input(in, rows))
        return aj_fail_at(in->error, in->file, rows->line,
                          "expected a header that names an input above each column");
    if (at == count)
        in->header = rows;
    else if (names_input(in, &rows[at]))
        in->header = &rows[at];
    else
        in->header = &rows[at - 1]; /* just above the first row of numbers */
    return true;
}

static bool is_const(const importer *in, const char *cell) {
    size_t index, length = aj_split_index(cell, &index);
    aj_label name;
    aj_format(name.text, sizeof name.text, "%.*s", (int)length, cell);
    for (size_t i = 0; i < aj_tape_consts(in->tape); i++)
        if (aj_same_folded(aj_tape_const(in->tape, i)->name, name.text))
            return true;
    return false;
}

/* A column whose heading is not an input. */
static bool skip_column(importer *in, size_t column) {
    const char *cell = cell_at(in, in->header, column);
    aj_entry entry = {.name = cell, .index = AJ_WHOLE, .file = in->file, .line = in->header->line};
    if (is_const(in, cell))
        entry.fault = "is a const, which shapes the tape; only an input can change in a scenario";
    else if (aj_finder_find(&in->finder, cell, 0) != AJ_NOT_FOUND)
        entry.fault = "is an array; give each element a column, headed like 'name[0]'";
    if (entry.fault)
        return aj_refuse_fault(&entry, in->error);
    bool is_label = aj_is_one_of(cell, label_words);
    bool has_label = in->label != AJ_NOT_FOUND && *cell_at(in, in->header, in->label);
    if ((is_label && !has_label) || (!*cell && column == 0))
        in->label = column;
    bool holds_no_values = is_label || !*cell || aj_is_notes_heading(cell);
    return holds_no_values || in->options->ignore_unknown ||
           aj_finder_refuse(&in->finder, in->options, &entry, in->error);
}

static bool read_columns(importer *in, bool *is_taken) {
    for (size_t column = 0; column < in->header->count; column++) {
        size_t input = input_named(in, cell_at(in, in->header, column));
        if (input == AJ_NOT_FOUND) {
            if (!skip_column(in, column))
                return false;
            continue;
        }
        if (is_taken[input])
            return aj_fail_at(in->error, in->file, in->header->line,
                              "'%s' is a duplicate: it heads a column twice",
                              in->inputs.items[input]);
        is_taken[input] = true;
        in->columns[column] = aj_arena_string(&in->table->arena, in->inputs.items[input]);
        in->table->columns++;
    }
    return in->table->columns || aj_fail_at(in->error, in->file, in->header->line,
                                            "no column is headed by an input of the payoff");
}

static bool read_header(importer *in) {
    in->columns = aj_arena_array(&in->table->arena, in->header->count, const char *);
    bool *is_taken = aj_arena_array(&in->table->arena, in->inputs.count, bool);
    bool ok = in->columns && is_taken && read_columns(in, is_taken);
    return in->table->arena.failed || in->finder.key.failed ? aj_fail_memory(in->error) : ok;
}

static bool read_cell(importer *in, const aj_row *row, size_t column) {
    const char *cell = cell_at(in, row, column), *name = in->columns[column];
    bool has_heading = *cell_at(in, in->header, column);
    if (!name) /* the first column may hold labels without one */
        return !*cell || has_heading || column == 0 ||
               aj_fail_at(in->error, in->file, row->line, "column %zu has no heading", column + 1);
    if (!*cell)
        return aj_fail_at(in->error, in->file, row->line,
                          "'%s' has no value: its cell is empty or missing", name);
    aj_reading reading = aj_sheet_number(&in->sheet, cell);
    if (reading.fault)
        return aj_fail_at(in->error, in->file, row->line, "'%s' has the value '%s', which %s", name,
                          aj_label_of(cell, AJ_WHOLE).text, reading.fault);
    if (*cell == '+' && strchr(cell, '%'))
        return aj_fail_at(in->error, in->file, row->line,
                          "'%s' has the value '%s', which looks like a shift; a scenario gives "
                          "the new value itself",
                          name, aj_label_of(cell, AJ_WHOLE).text);
    return aj_push(&in->table->cells, (aj_binding){name, reading.value}) ||
           aj_fail_memory(in->error);
}

/* Whether a whole number may have lost its decimals to the next cell, and pushed a number along
 * into the notes. */
static bool may_be_split(const importer *in, const aj_row *row) {
    if (in->notes == AJ_NOT_FOUND || !aj_read_number(cell_at(in, row, in->notes), 0).is_numeric)
        return false;
    for (size_t column = 0; column < in->notes; column++)
        if (in->columns[column] && !strchr(cell_at(in, row, column), '.'))
            return true;
    return false;
}

static bool read_row(importer *in, const aj_row *row) {
    if (row->count > in->header->count)
        return aj_fail_at(in->error, in->file, row->line,
                          "this row has %zu cells, and the header has %zu; a number with a comma "
                          "needs quotes around it",
                          row->count, in->header->count);
    if (may_be_split(in, row))
        return aj_fail_at(in->error, in->file, row->line,
                          "this row has a number among its notes, so a comma may have split a "
                          "value; put quotes around that, or give it a decimal point");
    for (size_t column = 0; column < in->header->count; column++)
        if (!read_cell(in, row, column))
            return false;
    in->table->rows++;
    if (in->label == AJ_NOT_FOUND)
        return true;
    const char *label = aj_arena_string(&in->table->arena, cell_at(in, row, in->label));
    if (label && aj_is_one_of(label, total_words))
        return aj_fail_at(
            in->error, in->file, row->line,
            "'%s' looks like a sum of the rows and not a scenario; remove or rename it", label);
    return (label && aj_push(&in->table->labels, label)) || aj_fail_memory(in->error);
}

static size_t find_notes(const importer *in) {
    for (size_t column = 1; column < in->header->count; column++)
        if (in->columns[column - 1] && !in->columns[column] &&
            aj_sheet_has_notes_in(&in->sheet, in->header, column))
            return column;
    return AJ_NOT_FOUND;
}

static bool read_rows(importer *in) {
    const aj_row *first = in->header + 1, *end = in->sheet.rows.items + in->sheet.rows.count;
    if (first == end)
        return aj_fail_at(in->error, in->file, in->header->line,
                          "there are no scenarios below this header");
    size_t titles = (size_t)(in->header - in->sheet.rows.items);
    if (!aj_sheet_check_titles(&in->sheet, titles, in->file, in->error))
        return false;
    in->notes = find_notes(in);
    for (const aj_row *row = first; row < end; row++)
        for (size_t column = 0; column < aj_smaller(row->count, in->header->count); column++)
            if (in->columns[column])
                aj_sheet_study(&in->sheet, row, column, column + 1);
    for (const aj_row *row = first; row < end; row++)
        if (!read_row(in, row))
            return false;
    return true;
}

static bool read_table(importer *in, const char *text) {
    in->table = calloc(1, sizeof *in->table);
    if (!in->table)
        return aj_fail_memory(in->error);
    for (size_t i = 0; i < aj_tape_inputs(in->tape); i++)
        if (aj_names_add(&in->inputs, aj_tape_input_name(in->tape, i)) == AJ_NOT_FOUND)
            return aj_fail_memory(in->error);
    bool ok = aj_finder_start(&in->finder, &in->inputs, in->error) &&
              aj_sheet_read(&in->sheet, in->file, text, in->error) && find_header(in) &&
              read_header(in) && read_rows(in);
    return in->finder.key.failed ? aj_fail_memory(in->error) : ok;
}

static aj_bindings *read_text(const aj_market *options, const char *name, const char *text,
                              size_t length, const aj_tape *tape, aj_error *error) {
    importer in = {name, tape, options, .label = AJ_NOT_FOUND, .error = error};
    aj_text plain = {0};
    bool ok = aj_tape_ok(tape, error) && aj_market_decode(&plain, name, text, length, error) &&
              read_table(&in, plain.data);
    aj_text_free(&plain);
    aj_sheet_free(&in.sheet);
    aj_finder_free(&in.finder);
    aj_names_free(&in.inputs);
    if (ok)
        return in.table;
    aj_bindings_free(in.table);
    return NULL;
}

/* For the calls that take the option as an argument. */
static aj_market options_from(bool ignore_unknown) {
    return (aj_market){.ignore_unknown = ignore_unknown,
                       .option_names[AJ_MARKET_IGNORE_UNKNOWN] = "the argument ignore_unknown"};
}

aj_bindings *aj_market_read_scenarios(const aj_market *market, const char *path,
                                      const aj_tape *tape, aj_error *error) {
    aj_market empty = aj_market_empty_like(NULL);
    aj_text bytes = {0};
    aj_bindings *table = NULL;
    if (aj_file_read(path ? path : "", AJ_MAX_MARKET_BYTES, &bytes, error))
        table = read_text(market ? market : &empty, path, bytes.data, bytes.length, tape, error);
    aj_text_free(&bytes);
    return table;
}

aj_bindings *aj_bindings_read(const char *path, const aj_tape *tape, bool ignore_unknown,
                              aj_error *error) {
    aj_market options = options_from(ignore_unknown);
    return aj_market_read_scenarios(&options, path, tape, error);
}

aj_bindings *aj_bindings_read_text(const char *name, const char *text, size_t length,
                                   const aj_tape *tape, bool ignore_unknown, aj_error *error) {
    aj_market options = options_from(ignore_unknown);
    return read_text(&options, name, text, length, tape, error);
}
