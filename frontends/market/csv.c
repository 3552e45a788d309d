/* A market file as CSV: a name and a value on each row, perhaps under a title and a header. */
#include "frontends/market/number.h"
#include "frontends/market/records.h"

static const char *const name_words[] = {"name",      "names",  "input",    "inputs",
                                         "parameter", "param",  "variable", "key",
                                         "field",     "symbol", "ticker",   NULL};
static const char *const value_words[] = {"value", "values", "val", NULL};

/* The first that holds one of the words, or with NULL anything; else the row's count. */
static size_t column_of(const aj_row *row, const char *const *words) {
    size_t column = 0;
    while (column < row->count &&
           !(words ? aj_is_one_of(row->cells[column], words) : *row->cells[column]))
        column++;
    return column;
}

/* A name, and then its values. */
static aj_layout plain_layout(const aj_row *row) {
    return (aj_layout){column_of(row, NULL), column_of(row, NULL) + 1, AJ_ROW_END, NULL};
}

/* Where other columns follow the values, a row has just one. */
static aj_layout layout_under(const aj_row *header) {
    size_t name = column_of(header, name_words), value = column_of(header, value_words);
    name = name < header->count ? name : column_of(header, NULL);
    return (aj_layout){name, value, value + 1 < header->count ? value + 1 : AJ_ROW_END, NULL};
}

/* It has no number, so an input may be called "value". */
static bool is_header(const aj_row *row, __attribute__((unused)) void *data) {
    aj_layout layout = layout_under(row);
    return layout.from < row->count && layout.from != layout.label && !aj_count_numbers(row);
}

static bool is_full_header(const aj_row *row) {
    return is_header(row, NULL) && column_of(row, name_words) < row->count;
}

/* Of a header in two rows, the lower one counts. */
static const aj_row *find_header(const aj_sheet *sheet) {
    const aj_row *rows = sheet->rows.items;
    for (size_t i = 0; i < sheet->rows.count; i++)
        if (is_header(&rows[i], NULL))
            return &rows[i + (i + 1 < sheet->rows.count && is_full_header(&rows[i + 1]))];
    return NULL;
}

/* With no header, the table starts at the first name that has a number beside it. */
static void find_table(aj_records *r) {
    const aj_row *rows = r->sheet.rows.items;
    r->header = find_header(&r->sheet);
    if (r->header) {
        r->first = (size_t)(r->header - rows) + 1;
        r->layout = layout_under(r->header);
        return;
    }
    for (; r->first < r->sheet.rows.count; r->first++) {
        r->layout = plain_layout(&rows[r->first]);
        if (aj_is_numeric(aj_cell(&rows[r->first], r->layout.from)))
            return;
    }
}

/* The other way round: one row of names over one row of values. */
static bool is_transposed(const aj_records *r) {
    if (r->header || r->sheet.rows.count < 2)
        return false;
    const aj_row *values = &r->sheet.rows.items[r->sheet.rows.count - 1];
    return aj_is_numeric(values->cells[0]) && !aj_count_numbers(values - 1);
}

/* A header such as "name,value", which cannot be meant as an input. There may be several, where
 * files were joined end to end. */
static bool is_plain_header(const aj_records *r, const aj_row *row) {
    return aj_is_one_of(aj_cell(row, r->layout.label), name_words) && is_header(row, NULL) &&
           layout_under(row).from == r->layout.from;
}

/* A row of text among the values. A caption, which is not a name with text beside it, gives its
 * unit to the rows below. How far any such text reaches is in doubt. */
static void heed_text(aj_records *r, const aj_row *row) {
    aj_unit unit = aj_unit_in(row);
    bool is_caption = row->count == r->layout.label + 1 || !*aj_cell(row, r->layout.label);
    if (is_caption)
        r->section_unit = unit;
    if (unit.text)
        r->sheet.unit_line = unit.line;
}

/* The length of the name in a cell such as "spot 101", which must not pass for a title; or 0. */
static size_t unsplit_length(const char *cell) {
    static const char gaps[] = " \t,;:=|";
    size_t length = strcspn(cell, gaps);
    return aj_is_numeric(cell + length + strspn(cell + length, gaps)) ? length : 0;
}

static bool add_row(aj_market *market, aj_records *r, const aj_row *row, aj_error *error) {
    bool is_above = row < r->sheet.rows.items + r->first, has_number = aj_count_numbers(row);
    aj_layout layout = is_above ? plain_layout(row) : r->layout;
    aj_entry entry;
    if (!aj_records_read(r, row, layout, &entry))
        return aj_fail_memory(error);
    if (!is_above && !has_number)
        heed_text(r, row);
    if (!*entry.name.text || (!is_above && has_number && row->count == 1))
        return !has_number ||
               aj_fail_at(error, entry.file, row->line, "this row has a number, but no name");
    aj_sentence said;
    if (row->count == layout.label + 1 && unsplit_length(entry.name.text)) {
        entry.name.text =
            aj_say(&said, "%.*s", (int)unsplit_length(entry.name.text), entry.name.text);
        entry.written = NULL;
        entry.fault = "shares a cell with its value; separate them with a comma, or with whatever "
                      "the other rows use";
    }
    entry.may_be_title = is_above;
    return aj_market_add(market, entry, error);
}

static bool add_rows(aj_market *market, aj_records *r, aj_error *error) {
    const aj_row *rows = r->sheet.rows.items;
    find_table(r);
    if (is_transposed(r))
        return aj_fail_at(error, r->sheet.file, rows[r->sheet.rows.count - 1].line,
                          "expected a name and its value on each row, not a column for each name");
    if (!aj_records_study(r))
        return aj_fail_memory(error);
    for (size_t i = 0; i < r->sheet.rows.count; i++)
        if (!is_plain_header(r, &rows[i]) && !add_row(market, r, &rows[i], error))
            return false;
    return true;
}

bool aj_market_add_csv(aj_market *market, aj_market_file *file, const char *text, aj_error *error) {
    aj_records r = {.sheet = {.file = file->name, .is_header = is_header}, .options = market};
    bool ok = aj_sheet_read(&r.sheet, text, error) && add_rows(market, &r, error);
    file->unit_line = r.sheet.unit_line;
    aj_records_free(&r);
    return ok;
}
