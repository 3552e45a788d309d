/* A scenario file: CSV with a column per input and a row per scenario. */
#include "base/file.h"
#include "base/unicode.h"
#include "frontends/market/bindings.h"
#include "frontends/market/match.h"
#include "frontends/market/table.h"

static const char *const label_words[] = {"scenario", "scenarios", "scenario name", "name", "label",
                                          "id",       "case",      "description",   "#",    NULL};

static const char *const total_words[] = {"total",    "totals", "grand total",
                                          "subtotal", "sum",    NULL};

typedef struct importer {
    const aj_tape *tape;
    const aj_market *options; /* its values are not used */
    aj_table table;
    aj_names inputs;
    aj_finder finder;
    aj_bindings *rows;
    aj_error *error;
} importer;

/* A heading without its index. */
static aj_label stem_of(const char *cell, size_t *index) {
    aj_label stem;
    aj_format(stem.text, sizeof stem.text, "%.*s", (int)aj_split_index(cell, index), cell);
    return stem;
}

static size_t input_named(importer *in, const char *cell) {
    size_t index, input = aj_finder_find(&in->finder, cell, AJ_WHOLE);
    aj_label stem = stem_of(cell, &index);
    return input == AJ_NOT_FOUND ? aj_finder_find(&in->finder, stem.text, index) : input;
}

static bool names_input(const aj_row *row, void *in) {
    for (size_t column = 0; column < row->count; column++)
        if (input_named(in, row->cells[column]) != AJ_NOT_FOUND)
            return true;
    return false;
}

/* The first row that names an input, or else the row whose names are most likely misspelt. Only
 * titles may stand above it: a row of numbers there is a scenario that would be lost. */
static bool find_header(importer *in) {
    aj_table *t = &in->table;
    const aj_row *rows = t->sheet.rows.items;
    size_t count = t->sheet.rows.count, at = 0;
    if (!count)
        return aj_fail(in->error, AJ_INVALID, "%s is empty: it holds no scenarios", t->sheet.file);
    while (at < count && !names_input(&rows[at], in) &&
           aj_count_numbers(&rows[at]) < rows[at].count)
        at++;
    t->first = at == count ? 1 : at + names_input(&rows[at], in);
    if (!t->first)
        return aj_fail_at(in->error, t->sheet.file, rows->line,
                          "expected a header that names an input above each column");
    t->header = &rows[t->first - 1];
    return true;
}

static bool is_const(const importer *in, const char *cell) {
    size_t index;
    aj_label stem = stem_of(cell, &index);
    for (size_t i = 0; i < aj_tape_consts(in->tape); i++)
        if (aj_same_folded(aj_tape_const(in->tape, i)->name, stem.text))
            return true;
    return false;
}

static bool read_heading(importer *in, size_t column, bool *is_taken) {
    const aj_row *header = in->table.header;
    aj_layout *layout = &in->table.layout;
    const char *cell = header->cells[column];
    aj_entry entry = {cell, AJ_WHOLE, .file = in->table.sheet.file, .line = header->line};
    size_t input = input_named(in, cell);
    if (input != AJ_NOT_FOUND && !is_taken[input]) {
        is_taken[input] = true;
        layout->names[column] = aj_arena_string(&in->rows->arena, in->inputs.items[input]);
        layout->from = in->rows->columns++ ? layout->from : column;
        return layout->names[column] || aj_fail_memory(in->error);
    }
    if (input != AJ_NOT_FOUND)
        entry.fault = "is a duplicate: it heads a column twice";
    else if (is_const(in, cell))
        entry.fault = "is a const, which shapes the tape; only an input can change in a scenario";
    else if (aj_finder_find(&in->finder, cell, 0) != AJ_NOT_FOUND)
        entry.fault = "is an array; give each element a column, headed like 'name[0]'";
    if (entry.fault)
        return aj_refuse_fault(&entry, in->error);
    bool is_label = aj_is_one_of(cell, label_words);
    if ((is_label && !*aj_cell(header, layout->label)) || (!*cell && column == 0))
        layout->label = column;
    return is_label || !*cell || aj_is_notes_heading(cell) || in->options->ignore_unknown ||
           aj_finder_refuse(&in->finder, in->options, &entry, in->error);
}

static bool read_header(importer *in) {
    aj_table *t = &in->table;
    t->layout = (aj_layout){AJ_NOT_FOUND, 0, t->header->count,
                            aj_arena_array(&in->rows->arena, t->header->count, const char *)};
    bool *is_taken = aj_arena_array(&in->rows->arena, in->inputs.count, bool);
    bool ok = !in->rows->arena.failed || aj_fail_memory(in->error);
    for (size_t column = 0; ok && column < t->header->count; column++)
        ok = read_heading(in, column, is_taken);
    return ok && (in->rows->columns || aj_fail_at(in->error, t->sheet.file, t->header->line,
                                                  "no column is headed by an input of the payoff"));
}

static bool check_cell(const importer *in, const aj_row *row, size_t column) {
    const aj_table *t = &in->table;
    const char *cell = aj_cell(row, column), *name = t->layout.names[column];
    if (*cell && column && !*t->header->cells[column]) /* the first may hold labels without one */
        return aj_fail_at(in->error, t->sheet.file, row->line, "column %zu has no heading",
                          column + 1);
    if (name && *cell == '+' && strchr(cell, '%'))
        return aj_fail_at(in->error, t->sheet.file, row->line,
                          "'%s' has the value '%s', which looks like a shift; a scenario gives "
                          "the new value itself",
                          name, aj_label_of(cell, AJ_WHOLE).text);
    return column != t->layout.label || !aj_is_one_of(cell, total_words) ||
           aj_fail_at(in->error, t->sheet.file, row->line,
                      "'%s' looks like a sum of the rows and not a scenario; remove or rename it",
                      cell);
}

static bool add_row(aj_bindings *rows, aj_layout layout, const aj_row *row, const double *values) {
    for (size_t column = 0; column < layout.to; column++)
        if (layout.names[column] &&
            !aj_push(&rows->cells, (aj_binding){layout.names[column], *values++}))
            return false;
    rows->rows++;
    return layout.label == AJ_NOT_FOUND ||
           aj_push(&rows->labels, aj_arena_string(&rows->arena, aj_cell(row, layout.label)));
}

static bool read_row(importer *in, const aj_row *row) {
    aj_layout layout = in->table.layout;
    aj_entry entry;
    if (!aj_table_read(&in->table, row, layout, &entry))
        return aj_fail_memory(in->error);
    if (entry.fault)
        return aj_refuse_fault(&entry, in->error);
    for (size_t column = 0; column < layout.to; column++)
        if (!check_cell(in, row, column))
            return false;
    aj_doubt_entry(&in->rows->doubts, &entry);
    return add_row(in->rows, layout, row, entry.values) || aj_fail_memory(in->error);
}

static bool read_rows(importer *in) {
    aj_table *t = &in->table;
    if (t->first == t->sheet.rows.count)
        return aj_fail_at(in->error, t->sheet.file, t->header->line,
                          "there are no scenarios below this header");
    aj_table_study(t);
    for (size_t i = t->first; i < t->sheet.rows.count; i++)
        if (!read_row(in, &t->sheet.rows.items[i]))
            return false;
    aj_doubt_unit(&in->rows->doubts, t->sheet.file, t->sheet.unit_line);
    return true;
}

static bool read_table(importer *in, const char *text) {
    if (!in->rows)
        return aj_fail_memory(in->error);
    for (size_t i = 0; i < aj_tape_inputs(in->tape); i++)
        if (aj_names_add(&in->inputs, aj_tape_input_name(in->tape, i)) == AJ_NOT_FOUND)
            return aj_fail_memory(in->error);
    bool ok = aj_finder_start(&in->finder, &in->inputs, in->error) &&
              aj_sheet_read(&in->table.sheet, text, in->error) && find_header(in) &&
              read_header(in) && read_rows(in);
    bool has_no_memory =
        in->finder.key.failed || in->rows->arena.failed || in->rows->doubts.arena.failed;
    return has_no_memory ? aj_fail_memory(in->error) : ok;
}

static aj_bindings *read_text(const aj_market *options, const char *name, const char *text,
                              size_t length, const aj_tape *tape, aj_error *error) {
    importer in = {tape, options, .rows = calloc(1, sizeof *in.rows), .error = error};
    in.table.sheet = (aj_sheet){.file = name, .is_header = names_input, .data = &in};
    aj_text plain = {0};
    bool ok = aj_tape_ok(tape, error) && aj_market_decode(&plain, name, text, length, error) &&
              read_table(&in, plain.data);
    aj_text_free(&plain);
    aj_table_free(&in.table);
    aj_finder_free(&in.finder);
    aj_names_free(&in.inputs);
    if (ok)
        return in.rows;
    aj_bindings_free(in.rows);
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
