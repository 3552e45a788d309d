/* A market file as CSV: a name and a value on each row, perhaps under a title and a header. */
#include "base/unicode.h"
#include "frontends/market/sheet.h"

static const char *const name_words[] = {"name",      "names",  "input",    "inputs",
                                         "parameter", "param",  "variable", "key",
                                         "field",     "symbol", "ticker",   NULL};
static const char *const value_words[] = {"value", "values", "val", NULL};

typedef struct layout {
    size_t first_row;   /* of the table, below any title and header */
    size_t header;      /* its row, or AJ_NOT_FOUND */
    size_t name, value; /* columns */
    size_t width;       /* the header's, or 0 where each row's cells after the name are values */
} layout;

static size_t column_of(const aj_sheet *sheet, const aj_row *row, const char *const *words) {
    for (size_t column = 0; column < row->count; column++)
        if (aj_is_one_of(aj_sheet_cell(sheet, row, column), words))
            return column;
    return AJ_NOT_FOUND;
}

static size_t first_filled(const aj_sheet *sheet, const aj_row *row) {
    size_t column = 0;
    while (column < row->count && !*aj_sheet_cell(sheet, row, column))
        column++;
    return column;
}

static bool is_numeric(const aj_sheet *sheet, const aj_row *row, size_t column) {
    return aj_read_number(aj_sheet_cell(sheet, row, column), 0).is_numeric;
}

static bool has_number(const aj_sheet *sheet, const aj_row *row) {
    size_t column = 0;
    while (column < row->count && !is_numeric(sheet, row, column))
        column++;
    return column < row->count;
}

/* A header says which columns count. It has no number, so an input may be called "value". */
static bool read_header(const aj_sheet *sheet, size_t at, layout *found) {
    const aj_row *row = &sheet->rows.items[at];
    size_t name = column_of(sheet, row, name_words), value = column_of(sheet, row, value_words);
    name = name == AJ_NOT_FOUND ? first_filled(sheet, row) : name;
    if (value == AJ_NOT_FOUND || value == name || has_number(sheet, row))
        return false;
    bool has_other_columns = row->count > value + 1 || name > value;
    *found = (layout){.first_row = at + 1,
                      .header = at,
                      .name = name,
                      .value = value,
                      .width = has_other_columns ? row->count : 0};
    return true;
}

static layout find_layout(const aj_sheet *sheet) {
    layout found = {.first_row = sheet->rows.count, .header = AJ_NOT_FOUND};
    for (size_t i = 0; i < sheet->rows.count; i++)
        if (read_header(sheet, i, &found))
            return found;
    for (size_t i = 0; i < sheet->rows.count; i++) {
        size_t name = first_filled(sheet, &sheet->rows.items[i]);
        if (is_numeric(sheet, &sheet->rows.items[i], name + 1))
            return (layout){i, AJ_NOT_FOUND, name, name + 1, 0};
    }
    return found;
}

typedef struct importer {
    aj_market *market;
    const char *file;
    aj_sheet sheet;
    layout table;
    bool has_notes_next; /* to the values: see aj_sheet_has_notes_in */
    AJ_VECTOR(double) values;
    char fault[600];
    aj_error *error;
} importer;

/* What is wrong with the cells beside the value, under a header that gives them other jobs. */
static const char *fault_beside(importer *in, const aj_row *row) {
    if (row->count > in->table.width)
        return "has more cells than the header; a number with a comma needs quotes around it";
    const char *value = aj_sheet_cell(&in->sheet, row, in->table.value);
    if (in->has_notes_next && is_numeric(&in->sheet, row, in->table.value + 1) &&
        !strchr(value, '.'))
        return "has a number among the notes beside it, so a comma may have split its value; put "
               "quotes around that, or give it a decimal point";
    size_t unit = column_of(&in->sheet, row, aj_scales);
    if (unit != AJ_NOT_FOUND && unit != in->table.name)
        return "has a unit in a cell of its own; write the value as a plain number, or as 5%";
    return NULL;
}

/* Reads the row's values, and says what is wrong with them, if anything. */
static const char *read_values(importer *in, const aj_row *row, size_t from, size_t to) {
    in->values.count = 0;
    if (from >= row->count || !*aj_sheet_cell(&in->sheet, row, from))
        return "has no value: its cell is empty or missing";
    for (size_t column = from; column < to; column++) {
        const char *cell = aj_sheet_cell(&in->sheet, row, column);
        aj_reading reading = aj_sheet_number(&in->sheet, cell);
        if (reading.fault) {
            aj_format(in->fault, sizeof in->fault, "has the value '%s', which %s%s",
                      aj_label_of(cell, AJ_WHOLE).text, reading.fault,
                      column > from ? "; a column of notes needs a header, such as name,value,note"
                                    : "");
            return in->fault;
        }
        in->values.items[in->values.count++] = reading.value;
    }
    return NULL;
}

/* A heading such as "value (%)" would make every number a hundred times too large. */
static bool states_no_unit(const importer *in, const aj_row *row) {
    const char *heading = aj_sheet_cell(&in->sheet, row, in->table.value);
    return !aj_names_a_scale(heading, "") ||
           aj_fail_at(in->error, in->file, row->line,
                      "the heading '%s' gives the values a unit; remove it, and write each "
                      "as a plain number, or as 5%%",
                      aj_label_of(heading, AJ_WHOLE).text);
}

/* The length of the name in a cell such as "spot 101", which must not pass for a title; or 0. */
static size_t unsplit_length(const char *cell) {
    size_t length = strcspn(cell, " \t,;:=|");
    const char *value = cell + length + strspn(cell + length, " \t,;:=|");
    return aj_read_number(value, 0).is_numeric ? length : 0;
}

static bool add_unsplit(importer *in, aj_entry entry) {
    aj_format(in->fault, sizeof in->fault, "%.*s", (int)unsplit_length(entry.name), entry.name);
    entry.name = in->fault;
    entry.fault = "shares a cell with its value; separate them with a comma, or with whatever the "
                  "other rows use";
    return aj_market_add(in->market, entry, in->error);
}

static bool add_row(importer *in, size_t at) {
    const aj_row *row = &in->sheet.rows.items[at];
    bool is_above = at < in->table.first_row;
    bool has_columns = !is_above && in->table.width;
    size_t name = is_above ? first_filled(&in->sheet, row) : in->table.name;
    size_t from = is_above ? name + 1 : in->table.value;
    aj_entry entry = {.name = aj_sheet_cell(&in->sheet, row, name),
                      .file = in->file,
                      .line = row->line,
                      .may_be_title = is_above};
    if (!*entry.name && !has_number(&in->sheet, row))
        return states_no_unit(in, row);
    bool is_lone_number = !is_above && row->count == 1 && is_numeric(&in->sheet, row, 0);
    if (!*entry.name || is_lone_number)
        return aj_fail_at(in->error, in->file, row->line, "this row has a number, but no name");
    if (row->count == name + 1 && unsplit_length(entry.name))
        return add_unsplit(in, entry);
    if (!aj_reserve(&in->values, row->count))
        return aj_fail_memory(in->error);
    entry.fault = read_values(in, row, from, has_columns ? from + 1 : row->count);
    if (!entry.fault && has_columns)
        entry.fault = fault_beside(in, row);
    entry.values = in->values.items;
    entry.count = in->values.count;
    entry.is_array = entry.count > 1;
    return aj_market_add(in->market, entry, in->error);
}

/* The other way round: one row of names over one row of values. */
static bool is_transposed(const aj_sheet *sheet) {
    if (sheet->rows.count < 2)
        return false;
    const aj_row *values = &sheet->rows.items[sheet->rows.count - 1];
    return is_numeric(sheet, values, 0) && !has_number(sheet, values - 1);
}

/* Whether the row is a header such as "name,value", which cannot be meant as an input. There may be
 * several, where files were joined end to end. */
static bool is_plain_header(const importer *in, size_t at) {
    layout header;
    if (!read_header(&in->sheet, at, &header))
        return false;
    bool has_same_columns = header.name == in->table.name && header.value == in->table.value;
    const char *heading = aj_sheet_cell(&in->sheet, &in->sheet.rows.items[at], header.name);
    return has_same_columns && aj_is_one_of(heading, name_words);
}

static bool add_rows(importer *in) {
    aj_sheet *sheet = &in->sheet;
    layout table = in->table = find_layout(sheet);
    if (table.header == AJ_NOT_FOUND && is_transposed(sheet))
        return aj_fail_at(in->error, in->file, sheet->rows.items[sheet->rows.count - 1].line,
                          "expected a name and its value on each row, not a column for each name");
    if (table.first_row && table.value &&
        !states_no_unit(in, &sheet->rows.items[table.first_row - 1]))
        return false;
    size_t titles = table.header == AJ_NOT_FOUND ? table.first_row : table.header;
    if (!aj_sheet_check_titles(sheet, titles, in->file, in->error))
        return false;
    for (size_t i = table.first_row; i < sheet->rows.count; i++)
        aj_sheet_study(sheet, &sheet->rows.items[i], table.value,
                       table.width ? table.value + 1 : SIZE_MAX);
    in->has_notes_next =
        table.width &&
        aj_sheet_has_notes_in(sheet, &sheet->rows.items[table.header], table.value + 1);
    for (size_t i = 0; i < sheet->rows.count; i++)
        if (!is_plain_header(in, i) && !add_row(in, i))
            return false;
    return true;
}

bool aj_market_add_csv(aj_market *market, const char *file, const char *text, aj_error *error) {
    importer in = {.market = market, .file = file, .error = error};
    bool ok = aj_sheet_read(&in.sheet, file, text, error) && add_rows(&in);
    aj_sheet_free(&in.sheet);
    free(in.values.items);
    return ok;
}
