#include "frontends/market/table.h"

#include "base/unicode.h"
#include "frontends/market/number.h"
#include "frontends/market/units.h"

static bool holds_figure(aj_layout layout, size_t column) {
    return column >= layout.from && column < layout.to && (!layout.names || layout.names[column]);
}

static size_t numbers_in_column(const aj_table *t, size_t column) {
    size_t count = 0;
    for (size_t i = t->first; i < t->sheet.rows.count; i++)
        count += aj_is_numeric(aj_cell(&t->sheet.rows.items[i], column));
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
static aj_unit unit_in_header(const aj_table *t) {
    for (size_t column = 0; column < t->header->count; column++)
        if (aj_names_unit(t->header->cells[column]) && !numbers_in_column(t, column))
            return (aj_unit){t->header->cells[column], t->header->line};
    return (aj_unit){0};
}

/* In a title, the header or a footnote. */
static aj_unit unit_around(const aj_table *t) {
    const aj_row *rows = t->sheet.rows.items, *last = &rows[t->sheet.rows.count - 1];
    aj_unit unit = {0};
    for (size_t i = 0; !unit.text && i < t->first; i++)
        unit = &rows[i] == t->header ? unit_in_header(t) : aj_unit_in(&rows[i]);
    return unit.text || aj_count_numbers(last) ? unit : aj_unit_in(last);
}

static aj_unit unit_for(const aj_table *t, const aj_row *row, aj_layout layout) {
    aj_unit own = unit_among_notes(row, layout);
    return own.text ? own : t->section_unit.text ? t->section_unit : t->title_unit;
}

/* ---- The whole table ---- */

bool aj_is_notes_heading(const char *cell) {
    static const char *const words[] = {"note",    "notes",    "remark", "remarks",
                                        "comment", "comments", "source", NULL};
    return aj_is_one_of(cell, words);
}

static bool holds_text(const aj_table *t, size_t column) {
    static const char *const words[] = {"description", "unit", "units", "currency", NULL};
    const char *heading = t->header->cells[column];
    return aj_is_notes_heading(heading) || aj_is_one_of(heading, words) ||
           t->first + numbers_in_column(t, column) < t->sheet.rows.count;
}

static size_t find_notes(const aj_table *t) {
    for (size_t column = 1; t->header && column < t->header->count; column++)
        if (holds_figure(t->layout, column - 1) && !holds_figure(t->layout, column) &&
            holds_text(t, column))
            return column;
    return 0;
}

void aj_table_study(aj_table *t) {
    if (t->first == t->sheet.rows.count)
        return;
    for (size_t i = t->first; i < t->sheet.rows.count; i++) {
        const aj_row *row = &t->sheet.rows.items[i];
        for (size_t column = 0; column < row->count; column++)
            if (holds_figure(t->layout, column))
                t->decimal_marks |= aj_read_number(row->cells[column], 0).shown;
    }
    t->notes = find_notes(t);
    t->title_unit = unit_around(t);
}

/* ---- A row ---- */

/* With no other evidence, a point is for decimals unless a spreadsheet that groups thousands with
 * points could have saved the file; those separate cells with semicolons or tabs. */
static aj_reading read_number(const aj_table *t, const char *cell) {
    bool assumes_point =
        !t->decimal_marks && !strchr(";\t", t->sheet.separator) && !strchr(cell, ',');
    return aj_read_number(cell, assumes_point ? AJ_DECIMAL_POINT : t->decimal_marks);
}

static const char *fault_of(aj_table *t, const char *cell, aj_reading reading, size_t earlier) {
    if (!*cell)
        return "has no value: its cell is empty or missing";
    bool may_be_note = earlier && !t->layout.names && !reading.is_numeric;
    return aj_say(&t->fault, "has the value '%s', which %s%s", aj_label_of(cell, AJ_WHOLE).text,
                  reading.fault,
                  may_be_note ? "; a column of notes needs a header, such as name,value,note" : "");
}

/* Adds the cell's figure to the entry, or gives that a fault. */
static void read_figure(aj_table *t, const char *cell, aj_unit unit, aj_entry *entry) {
    aj_reading reading = read_number(t, cell);
    if (reading.fault) {
        entry->fault = fault_of(t, cell, reading, entry->count);
        return;
    }
    t->values.items[entry->count++] = reading.value;
    /* Zero is the same in any unit, and a percent sign says its own. */
    if (unit.text && reading.value != 0 && !strchr(cell, '%')) {
        entry->line = unit.line;
        entry->fault = aj_say(&t->fault,
                              "is given a unit by '%s'; remove that and write a plain number, or "
                              "write a percentage as 5%%",
                              aj_label_of(unit.text, AJ_WHOLE).text);
    }
    /* Between commas, a number that holds one was quoted by a spreadsheet, which is consistent. */
    bool is_quoted = t->sheet.separator == ',' && strchr(cell, ',');
    if (reading.is_thousands && !is_quoted && !entry->doubt)
        entry->doubt = aj_say(&t->doubt,
                              "has the value '%s', read as %s since other values use the other "
                              "decimal mark; write it with no thousands separator",
                              cell, aj_shortest(reading.value).text);
}

static bool has_whole_number_before_notes(const aj_table *t, const aj_row *row) {
    for (size_t column = 0; column < t->notes; column++)
        if (holds_figure(t->layout, column) && !strchr(row->cells[column], '.'))
            return true;
    return false;
}

/* A separator in a number or a label moves the later cells along, and a number into the notes. */
static void check_columns(aj_table *t, const aj_row *row, aj_entry *entry) {
    bool has_number_in_notes = t->notes && aj_is_numeric(aj_cell(row, t->notes));
    if (row->count > t->header->count)
        entry->fault = aj_say(&t->fault,
                              "is in a row of %zu cells, and the header has %zu; a number or a "
                              "label that holds the separator needs quotes around it",
                              row->count, t->header->count);
    else if (has_number_in_notes && t->sheet.separator == ',' &&
             has_whole_number_before_notes(t, row))
        entry->fault = "is in a row with a number among its notes, so a comma may have split a "
                       "value; put quotes around that, or give it a decimal point";
    else if (has_number_in_notes && aj_is_notes_heading(t->header->cells[t->notes]))
        entry->doubt = "is in a row with a number among its notes, read as a note; a label that "
                       "holds the separator needs quotes around it";
}

bool aj_table_read(aj_table *t, const aj_row *row, aj_layout layout, aj_entry *entry) {
    size_t end = layout.to == AJ_WHOLE ? aj_larger(row->count, layout.from + 1) : layout.to;
    if (!aj_reserve(&t->values, end))
        return false;
    const char *name = layout.names ? layout.names[layout.from] : aj_cell(row, layout.label);
    *entry = (aj_entry){name, AJ_WHOLE, t->values.items, .file = t->sheet.file, .line = row->line};
    if (layout.to != AJ_WHOLE)
        check_columns(t, row, entry);
    aj_unit unit = unit_for(t, row, layout);
    for (size_t column = layout.from; column < end && !entry->fault; column++) {
        if (!holds_figure(layout, column))
            continue;
        const char *doubt = entry->doubt;
        read_figure(t, aj_cell(row, column), unit, entry);
        if (layout.names && (entry->fault || entry->doubt != doubt))
            entry->name = layout.names[column];
    }
    return true;
}

void aj_table_free(aj_table *table) {
    aj_sheet_free(&table->sheet);
    free(table->values.items);
}
