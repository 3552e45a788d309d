#include "frontends/market/records.h"

#include "base/unicode.h"
#include "frontends/market/number.h"
#include "frontends/market/units.h"

static bool holds_figure(aj_layout layout, size_t column) {
    return column >= layout.from && column < layout.to && (!layout.names || layout.names[column]);
}

static size_t numbers_in_column(const aj_records *r, size_t column) {
    size_t count = 0;
    for (size_t i = r->first; i < r->sheet.rows.count; i++)
        count += aj_is_numeric(aj_cell(&r->sheet.rows.items[i], column));
    return count;
}

/* ---- Units ---- */

static aj_unit unit_among_notes(const aj_row *row, aj_layout layout) {
    for (size_t column = 0; column < row->count; column++)
        if (column != layout.label && !holds_figure(layout, column) &&
            aj_names_unit(row->cells[column]))
            return (aj_unit){row->cells[column], row->line};
    return (aj_unit){0};
}

/* As `k` and `fee_bp` are. Another word may be a caption, unless something stands beside it. */
static bool starts_with_name(const aj_row *row) {
    const char *cell = row->cells[0];
    bool is_one_word = aj_is_letter(*cell) && !strpbrk(cell, " ($%'");
    return is_one_word && (row->count > 1 || strchr(cell, '_') || strlen(cell) == 1);
}

aj_unit aj_unit_in(const aj_row *row) {
    return unit_among_notes(row, (aj_layout){.label = starts_with_name(row) ? 0 : AJ_NOT_FOUND});
}

/* A heading over other numbers, such as "change (%)", is about those. */
static aj_unit unit_in_header(const aj_records *r) {
    for (size_t column = 0; column < r->header->count; column++)
        if (aj_names_unit(r->header->cells[column]) && !numbers_in_column(r, column))
            return (aj_unit){r->header->cells[column], r->header->line};
    return (aj_unit){0};
}

/* In a title, the header or a footnote. */
static aj_unit unit_around(const aj_records *r) {
    const aj_row *rows = r->sheet.rows.items, *last = &rows[r->sheet.rows.count - 1];
    aj_unit unit = {0};
    for (size_t i = 0; !unit.text && i < r->first; i++)
        unit = &rows[i] == r->header ? unit_in_header(r) : aj_unit_in(&rows[i]);
    return unit.text || aj_count_numbers(last) ? unit : aj_unit_in(last);
}

static aj_unit unit_for(const aj_records *r, const aj_row *row, aj_layout layout) {
    aj_unit own = unit_among_notes(row, layout);
    return own.text ? own : r->section_unit.text ? r->section_unit : r->title_unit;
}

/* ---- The whole table ---- */

bool aj_is_notes_heading(const char *cell) {
    static const char *const words[] = {"note",    "notes",    "remark", "remarks",
                                        "comment", "comments", "source", NULL};
    return aj_is_one_of(cell, words);
}

bool aj_is_total(const char *label) {
    static const char *const words[] = {"total",    "totals", "total:", "grand total",
                                        "subtotal", "sum",    NULL};
    return aj_is_one_of(label, words);
}

static bool holds_text(const aj_records *r, size_t column) {
    static const char *const words[] = {"description", "unit", "units", "currency", NULL};
    const char *heading = r->header->cells[column];
    return aj_is_notes_heading(heading) || aj_is_one_of(heading, words) ||
           r->first + numbers_in_column(r, column) < r->sheet.rows.count;
}

static size_t find_notes(const aj_records *r) {
    for (size_t column = 1; r->header && column < r->header->count; column++)
        if (holds_figure(r->layout, column - 1) && !holds_figure(r->layout, column) &&
            holds_text(r, column))
            return column;
    return 0;
}

/* Each named column settles its own dates. Elsewhere all values are one column. */
static aj_date_style *dates_in(aj_records *r, size_t column) {
    return r->layout.names ? &r->dates.items[column] : &r->style.dates;
}

static void learn_style(aj_records *r, const aj_row *row, bool is_above) {
    for (size_t column = 0; column < row->count; column++) {
        bool is_figure = !is_above && holds_figure(r->layout, column);
        if (is_figure)
            r->style.decimal_marks |= aj_read_number(row->cells[column], 0).shown;
        if (is_figure || (is_above && !r->header))
            aj_learn_date_order(dates_in(r, column), row->cells[column]);
    }
}

bool aj_records_study(aj_records *r) {
    r->style = aj_sheet_style(&r->sheet, r->options);
    for (size_t column = 0; r->layout.names && column < r->layout.to; column++)
        if (!aj_push(&r->dates, r->style.dates))
            return false;
    for (size_t i = 0; i < r->sheet.rows.count; i++)
        learn_style(r, &r->sheet.rows.items[i], i < r->first);
    if (r->first < r->sheet.rows.count) {
        r->notes = find_notes(r);
        r->title_unit = unit_around(r);
    }
    return true;
}

/* ---- A row ---- */

/* Along a row, a number has only numbers beside it. */
static bool is_out_of_place(const aj_records *r, aj_datum datum, size_t earlier) {
    bool is_number = datum.kind == AJ_NUMBER_DATUM;
    return earlier && !r->layout.names && is_number != (r->values.items->kind == AJ_NUMBER_DATUM);
}

static const char *fault_of(aj_records *r, const char *cell, aj_cell_reading reading,
                            size_t earlier) {
    if (!*cell)
        return "has no value: its cell is empty or missing";
    bool is_number = reading.datum.kind == AJ_NUMBER_DATUM;
    aj_date_text room;
    if (is_out_of_place(r, reading.datum, earlier)) {
        cell = is_number ? aj_datum_format(r->values.items[0], &room) : cell;
        reading = (aj_cell_reading){.fault = "is not a number"};
    }
    bool may_be_note = earlier && !r->layout.names && !is_number;
    aj_sentence fault;
    return aj_say(&r->fault, "has the value %s%s", aj_say_fault(&fault, r->options, cell, reading),
                  may_be_note ? "; a column of notes needs a header, such as name,value,note" : "");
}

/* Adds the cell's figure to the entry, or gives that a fault. */
static void read_figure(aj_records *r, const char *cell, size_t column, aj_unit unit,
                        aj_entry *entry) {
    aj_style style = r->style;
    style.dates = *dates_in(r, column);
    aj_cell_reading reading = aj_read_value(cell, style);
    if (reading.fault || is_out_of_place(r, reading.datum, entry->data.count)) {
        entry->fault = fault_of(r, cell, reading, entry->data.count);
        return;
    }
    r->values.items[entry->data.count++] = reading.datum;
    if (unit.text && aj_needs_unit(cell, reading.datum)) {
        entry->line = unit.line;
        entry->fault = aj_say(&r->fault,
                              "is given a unit by '%s'; remove that and write a plain number, or "
                              "write a percentage as 5%%",
                              aj_excerpt_of(unit.text).text);
    }
    if (!entry->doubt)
        entry->doubt = aj_doubt_thousands(&r->doubt, &r->sheet, cell, reading);
}

static bool has_whole_number_before_notes(const aj_records *r, const aj_row *row) {
    for (size_t column = 0; column < r->notes; column++)
        if (holds_figure(r->layout, column) && aj_is_numeric(row->cells[column]) &&
            !strchr(row->cells[column], '.'))
            return true;
    return false;
}

/* A separator in a number or a label moves the later cells along, and a number into the notes. */
static void check_columns(aj_records *r, const aj_row *row, aj_entry *entry) {
    bool has_number_in_notes = r->notes && aj_is_numeric(aj_cell(row, r->notes));
    if (row->count > r->header->count)
        entry->fault = aj_say(&r->fault,
                              "is in a row of %zu cells, and the header has %zu; a number or a "
                              "label that holds the separator needs quotes around it",
                              row->count, r->header->count);
    else if (has_number_in_notes && r->sheet.separator == ',' &&
             has_whole_number_before_notes(r, row))
        entry->fault = "is in a row with a number among its notes, so a comma may have split a "
                       "value; put quotes around that, or give it a decimal point";
    else if (has_number_in_notes && aj_is_notes_heading(r->header->cells[r->notes]))
        entry->doubt = "is in a row with a number among its notes, read as a note; a label that "
                       "holds the separator needs quotes around it";
}

bool aj_records_read(aj_records *r, const aj_row *row, aj_layout layout, aj_entry *entry) {
    size_t end = layout.to == AJ_ROW_END ? aj_larger(row->count, layout.from + 1) : layout.to;
    if (!aj_reserve(&r->values, end))
        return false;
    const char *name = layout.names ? layout.names[layout.from] : aj_cell(row, layout.label);
    *entry = (aj_entry){.name.text = name, .file = r->sheet.file, .line = row->line};
    if (layout.to != AJ_ROW_END)
        check_columns(r, row, entry);
    bool is_single = !entry->fault && end == layout.from + 1;
    entry->written = is_single ? aj_cell(row, layout.from) : NULL;
    aj_unit unit = unit_for(r, row, layout);
    for (size_t column = layout.from; column < end && !entry->fault; column++) {
        if (!holds_figure(layout, column))
            continue;
        const char *doubt = entry->doubt;
        read_figure(r, aj_cell(row, column), column, unit, entry);
        if (layout.names && (entry->fault || entry->doubt != doubt))
            entry->name.text = layout.names[column];
    }
    r->axis.length = entry->data.count;
    entry->data = (aj_data){&r->axis, r->axis.length > 1, r->values.items, r->axis.length};
    return true;
}

void aj_records_free(aj_records *records) {
    aj_sheet_free(&records->sheet);
    free(records->dates.items);
    free(records->values.items);
}
