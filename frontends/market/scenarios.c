/* A scenario file: CSV with a column per input or shift, and a row per scenario. */
#include "base/file.h"
#include "frontends/market/columns.h"
#include "frontends/market/records.h"

static const char *const label_words[] = {"scenario", "scenarios", "scenario name", "name", "label",
                                          "id",       "case",      "description",   "#",    NULL};

typedef struct importer {
    aj_records records;
    aj_columns columns;
    aj_bindings *rows;
    aj_error *error;
} importer;

static bool names_input(const aj_row *row, void *data) {
    importer *in = data;
    for (size_t column = 0; column < row->count; column++)
        if (aj_columns_know(&in->columns, row->cells[column]))
            return true;
    return false;
}

/* The first row that names an input, or else the row whose names are most likely misspelt. Only
 * titles may stand above it: a row of numbers there is a scenario that would be lost. */
static bool find_header(importer *in) {
    aj_records *r = &in->records;
    const aj_row *rows = r->sheet.rows.items;
    size_t count = r->sheet.rows.count, at = 0;
    if (!count)
        return aj_fail(in->error, AJ_INVALID, "%s is empty: it holds no scenarios", r->sheet.file);
    while (at < count && !names_input(&rows[at], in) &&
           aj_count_numbers(&rows[at]) < rows[at].count)
        at++;
    r->first = at == count ? 1 : at + names_input(&rows[at], in);
    if (!r->first)
        return aj_fail_at(in->error, r->sheet.file, rows->line,
                          "expected a header that names an input above each column");
    r->header = &rows[r->first - 1];
    return true;
}

static bool read_heading(importer *in, size_t column) {
    const aj_row *header = in->records.header;
    aj_layout *layout = &in->records.layout;
    const char *cell = header->cells[column];
    bool is_label = aj_is_one_of(cell, label_words), is_added = false;
    bool may_be_other = is_label || !*cell || aj_is_notes_heading(cell);
    if (!aj_columns_add(&in->columns, cell, header->line, may_be_other, &is_added, in->error))
        return false;
    if (is_added) {
        layout->names[column] = cell;
        layout->from = aj_smaller(layout->from, column);
    } else if ((is_label && !*aj_cell(header, layout->label)) || (!*cell && column == 0)) {
        layout->label = column;
    }
    return true;
}

static bool read_header(importer *in) {
    aj_records *r = &in->records;
    r->layout = (aj_layout){AJ_NOT_FOUND, AJ_NOT_FOUND, r->header->count,
                            aj_arena_array(&in->rows->arena, r->header->count, const char *)};
    bool ok = r->layout.names || aj_fail_memory(in->error);
    for (size_t column = 0; ok && column < r->header->count; column++)
        ok = read_heading(in, column);
    return ok &&
           (in->columns.bound.count || aj_fail_at(in->error, r->sheet.file, r->header->line,
                                                  "no column is headed by an input of the payoff"));
}

static bool check_cell(const importer *in, const aj_row *row, size_t column) {
    const aj_records *r = &in->records;
    const char *cell = aj_cell(row, column);
    if (*cell && column && !*r->header->cells[column]) /* the first may hold labels without one */
        return aj_fail_at(in->error, r->sheet.file, row->line, "column %zu has no heading",
                          column + 1);
    return column != r->layout.label || !aj_is_total(cell) ||
           aj_fail_at(in->error, r->sheet.file, row->line,
                      "'%s' looks like a sum of the rows and not a scenario; remove or rename it",
                      cell);
}

static bool add_row(importer *in, const aj_row *row, const aj_datum *values) {
    aj_layout layout = in->records.layout;
    aj_bindings *rows = in->rows;
    for (size_t column = 0, next = 0; column < layout.to; column++)
        if (layout.names[column])
            aj_columns_fill(&in->columns, next++, row->cells[column], *values++);
    if (!aj_columns_bind(&in->columns, row->line, rows, in->error))
        return false;
    return layout.label == AJ_NOT_FOUND ||
           aj_push(&rows->labels, aj_arena_string(&rows->arena, aj_cell(row, layout.label))) ||
           aj_fail_memory(in->error);
}

static bool read_row(importer *in, const aj_row *row) {
    aj_layout layout = in->records.layout;
    aj_entry entry;
    if (!aj_records_read(&in->records, row, layout, &entry))
        return aj_fail_memory(in->error);
    if (entry.fault)
        return aj_refuse_fault(&entry, in->error);
    for (size_t column = 0; column < layout.to; column++)
        if (!check_cell(in, row, column))
            return false;
    aj_doubt_entry(&in->rows->doubts, &entry);
    return add_row(in, row, entry.data.elements);
}

static bool read_rows(importer *in) {
    aj_records *r = &in->records;
    if (r->first == r->sheet.rows.count)
        return aj_fail_at(in->error, r->sheet.file, r->header->line,
                          "there are no scenarios below this header");
    if (!aj_columns_within_limit(&in->columns, r->sheet.rows.count - r->first, in->error))
        return false;
    if (!aj_records_study(r))
        return aj_fail_memory(in->error);
    for (size_t i = r->first; i < r->sheet.rows.count; i++)
        if (!read_row(in, &r->sheet.rows.items[i]))
            return false;
    aj_doubt_unit(&in->rows->doubts, r->sheet.file, r->sheet.unit_line);
    return true;
}

static bool read_table(importer *in, const char *text) {
    bool ok = aj_sheet_read(&in->records.sheet, text, in->error) && find_header(in) &&
              read_header(in) && read_rows(in);
    bool has_no_memory = aj_columns_lack_memory(&in->columns) || in->rows->arena.failed ||
                         in->rows->doubts.arena.failed;
    return has_no_memory ? aj_fail_memory(in->error) : ok;
}

static aj_bindings *read_text(aj_columns_source source, const char *text, size_t length,
                              aj_error *error) {
    importer in = {.rows = calloc(1, sizeof *in.rows), .error = error};
    in.records.sheet = (aj_sheet){.file = source.file, .is_header = names_input, .data = &in};
    in.records.options = source.options;
    aj_text plain = {0};
    bool ok = aj_tape_ok(source.tape, error) && (in.rows || aj_fail_memory(error)) &&
              aj_market_decode(&plain, source.file, text, length, error) &&
              aj_columns_start(&in.columns, source, error) && read_table(&in, plain.data);
    aj_text_free(&plain);
    aj_records_free(&in.records);
    aj_columns_free(&in.columns);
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

aj_bindings *aj_market_read_scenarios_at(const aj_market *market, const char *path,
                                         const aj_tape *tape, const aj_binding *base,
                                         size_t base_count, aj_error *error) {
    aj_market empty = aj_market_empty_like(NULL);
    aj_columns_source source = {path, tape, market ? market : &empty, base, base_count};
    aj_text bytes = {0};
    aj_bindings *table = NULL;
    if (aj_file_read(path ? path : "", AJ_MAX_MARKET_BYTES, &bytes, error))
        table = read_text(source, bytes.data, bytes.length, error);
    aj_text_free(&bytes);
    return table;
}

aj_bindings *aj_market_read_scenarios(const aj_market *market, const char *path,
                                      const aj_tape *tape, aj_error *error) {
    return aj_market_read_scenarios_at(market, path, tape, NULL, 0, error);
}

aj_bindings *aj_bindings_read(const char *path, const aj_tape *tape, bool ignore_unknown,
                              aj_error *error) {
    aj_market options = options_from(ignore_unknown);
    return aj_market_read_scenarios(&options, path, tape, error);
}

aj_bindings *aj_bindings_read_text(const char *name, const char *text, size_t length,
                                   const aj_tape *tape, bool ignore_unknown, aj_error *error) {
    aj_market options = options_from(ignore_unknown);
    return read_text((aj_columns_source){name, tape, &options, NULL, 0}, text, length, error);
}
