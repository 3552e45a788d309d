/* A labelled table: a price history, a curve, a vol surface, correlations or a book. outline.c
 * finds it in the sheet, survey.c says what its columns hold, and this reads its labels and cells.
 */
#include "base/unicode.h"
#include "frontends/market/datum.h"
#include "frontends/market/number.h"
#include "frontends/market/records.h"
#include "frontends/market/survey.h"

typedef struct importer {
    aj_market *market;
    const char *file;
    aj_sheet sheet;
    aj_outline outline;
    aj_survey survey;
    aj_entry entry; /* its data is in the market's arena */
    aj_sentence doubt;
    bool needs_unit; /* some number would mean another thing in another unit */
    size_t gaps;
    const char *row_gaps[2]; /* the messages that this row's empty and bad cells share */
    aj_date_style all_dates; /* what the labels and the columns prove together */
    aj_arena scratch;
    aj_error *error;
} importer;

/* ---- Labels ---- */

/* The cell of a label, and then what it is. */
typedef struct label {
    const char *text;
    int line;
    aj_datum datum;
} label;

typedef struct label_list {
    label *items;
    size_t count;
    bool are_dates; /* as most of them, or their heading, say */
} label_list;

static bool refuse_label(const importer *in, const label *l, aj_cell_reading reading) {
    aj_sentence fault;
    return aj_fail_at(in->error, in->file, l->line, "the table has the label %s",
                      aj_say_fault(&fault, in->market, l->text, reading));
}

/* Where dates belong, 20270315 is a date. */
static aj_cell_reading read_date_label(const char *text, aj_style style) {
    bool is_digits = !text[strspn(text, "0123456789")];
    aj_sentence dashed;
    if (is_digits && strlen(text) == 8)
        text = aj_say(&dashed, "%.4s-%.2s-%s", text, text + 4, text + 6);
    aj_cell_reading reading = aj_read_label(text, style);
    if (reading.datum.kind == AJ_NUMBER_DATUM)
        return (aj_cell_reading){.fault = "is a number where a date belongs; in a spreadsheet, "
                                          "format the column as dates"};
    if (reading.datum.kind == AJ_TEXT_DATUM)
        return (aj_cell_reading){.fault = "is not a date such as 2027-03-15 or 15 March 2027"};
    return reading;
}

/* Among names, "1e5" and "1.10" are names too. */
static bool read_labels(importer *in, label_list labels) {
    aj_style style = in->survey.style;
    size_t numbers = 0, names = 0;
    for (const label *l = labels.items; l < labels.items + labels.count; l++) {
        aj_reading number = aj_read_number(l->text, 0);
        style.decimal_marks |= number.shown;
        numbers += number.is_numeric;
        names += !aj_learn_date_order(&style.dates, l->text) &&
                 aj_read_label(l->text, style).datum.kind == AJ_TEXT_DATUM;
    }
    for (label *l = labels.items; l < labels.items + labels.count; l++) {
        aj_cell_reading reading =
            (labels.are_dates ? read_date_label : aj_read_label)(l->text, style);
        if (!labels.are_dates && names >= numbers && aj_is_numeric(l->text))
            reading = (aj_cell_reading){.datum = aj_datum_from_label(l->text)};
        if (reading.fault)
            return refuse_label(in, l, reading);
        l->datum = reading.datum;
    }
    in->all_dates.ruled_out |= style.dates.ruled_out;
    return true;
}

static bool has_no_repeat(const importer *in, label_list labels) {
    aj_names seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < labels.count; i++) {
        aj_date_text room;
        size_t first = aj_names_add(&seen, aj_label_key(labels.items[i].datum, &room));
        if (first < i)
            ok = aj_fail_at(in->error, in->file, labels.items[i].line,
                            "the label '%s' is a duplicate: it is given twice, first on line %d",
                            aj_excerpt_of(labels.items[i].text).text, labels.items[first].line);
        else
            ok = first != AJ_NOT_FOUND || aj_fail_memory(in->error);
    }
    aj_names_free(&seen);
    return ok;
}

/* `order` is NULL, or has the label for each place. */
static bool make_axis(const importer *in, label_list labels, const aj_rank *order, aj_axis *axis) {
    aj_arena *arena = &in->market->arena;
    aj_axis_label *kept = aj_arena_array(arena, labels.count, aj_axis_label);
    for (size_t i = 0; kept && i < labels.count; i++)
        kept[i] = aj_keep_label(labels.items[order ? order[i].position : i].datum, arena);
    *axis = (aj_axis){labels.count, kept};
    return (kept && !arena->failed) || aj_fail_memory(in->error);
}

static bool read_headings(importer *in, aj_axis *axis) {
    size_t count = in->survey.columns.count;
    label_list labels = {aj_arena_array(&in->scratch, count, label), count, false};
    if (!labels.items)
        return aj_fail_memory(in->error);
    for (size_t i = 0; i < count; i++)
        labels.items[i] = (label){aj_outline_heading(&in->outline, in->survey.columns.items[i].at),
                                  .line = aj_outline_line(&in->outline)};
    return read_labels(in, labels) && has_no_repeat(in, labels) &&
           make_axis(in, labels, NULL, axis);
}

/* Labels that were meant as dates must not pass for text or numbers, which stay out of order. */
static bool are_rows_dated(const aj_outline *outline) {
    static const char *const headings[] = {"date", "dates", "datum", "observation_date", NULL};
    if (!outline->rows.count)
        return false;
    const char *first = aj_cell(outline->rows.items[0], outline->label);
    const char *heading = aj_outline_heading(outline, outline->label);
    switch (outline->kind) {
    case AJ_DATE_DATUM: return true;
    case AJ_TEXT_DATUM: return aj_is_one_of(heading, headings) && strpbrk(first, "0123456789");
    case AJ_NUMBER_DATUM:
        return aj_is_one_of(heading, headings)
                   ? strspn(first, "0123456789") >= 5
                   : !*heading && !read_date_label(first, (aj_style){0}).fault;
    default: return false;
    }
}

/* Labels that are all dates, or all tenors, are sorted. */
static void put_in_order(label_list labels, aj_rank *order) {
    bool has_order = true;
    for (size_t i = 0; i < labels.count; i++) {
        aj_datum datum = labels.items[i].datum;
        bool is_date = datum.kind == AJ_DATE_DATUM, is_tenor = datum.kind == AJ_TENOR_DATUM;
        has_order &= (is_date || is_tenor) && datum.kind == labels.items->datum.kind;
        order[i] = (aj_rank){is_date ? datum.day : is_tenor ? aj_tenor_years(datum.tenor) : 0, i};
    }
    if (has_order)
        aj_sort_ranks(order, labels.count);
}

static bool read_row_labels(importer *in, aj_rank *order, aj_axis *axis) {
    const aj_outline *outline = &in->outline;
    size_t count = outline->rows.count;
    label_list labels = {aj_arena_array(&in->scratch, count, label), count,
                         are_rows_dated(outline)};
    if (!labels.items)
        return aj_fail_memory(in->error);
    for (size_t i = 0; i < count; i++)
        labels.items[i] = (label){aj_cell(outline->rows.items[i], outline->label),
                                  .line = outline->rows.items[i]->line};
    if (!read_labels(in, labels) || !has_no_repeat(in, labels))
        return false;
    put_in_order(labels, order);
    return make_axis(in, labels, order, axis);
}

/* ---- Cells ---- */

typedef struct cell {
    const char *text;
    int line;
    size_t element;
} cell;

static aj_excerpt name_of(const importer *in, cell c) {
    aj_data data = in->entry.data;
    return aj_element_excerpt(in->entry.name.text, data.axes, data.axis_count, c.element);
}

static const char *describe_gap(const importer *in, cell c, bool is_named, bool is_bad) {
    aj_error said;
    if (!is_named)
        aj_refuse_line(&said, in->file, c.line, "a cell of '%s' that is read has no value",
                       in->entry.name.text);
    else if (*c.text)
        aj_refuse_line(&said, in->file, c.line,
                       "'%s' has no value: its cell holds '%s', which is not a number",
                       name_of(in, c).text, aj_excerpt_of(c.text).text);
    else
        aj_refuse_line(&said, in->file, c.line, "'%s' has no value: its cell is empty",
                       name_of(in, c).text);
    char message[sizeof said.message + sizeof AJ_BAD_CELL_ADVICE];
    aj_format(message, sizeof message, "%s%s", said.message, is_bad ? AJ_BAD_CELL_ADVICE : "");
    return aj_arena_string(&in->market->arena, message);
}

static aj_datum gap(importer *in, cell c) {
    bool is_named = ++in->gaps <= AJ_MOST_NAMED_GAPS;
    bool is_bad = *c.text && (aj_is_spreadsheet_error(c.text) || !aj_means_no_number(c.text));
    if (is_named)
        return (aj_datum){AJ_MISSING_DATUM, .text = describe_gap(in, c, true, is_bad)};
    if (!in->row_gaps[is_bad])
        in->row_gaps[is_bad] = describe_gap(in, c, false, is_bad);
    return (aj_datum){AJ_MISSING_DATUM, .text = in->row_gaps[is_bad]};
}

static void heed_number(importer *in, cell c, aj_cell_reading reading) {
    in->needs_unit |= aj_needs_unit(c.text, reading.datum);
    aj_sentence doubt;
    if (!in->entry.doubt && aj_doubt_thousands(&doubt, &in->sheet, c.text, reading))
        in->entry.doubt = aj_say(&in->doubt, "on line %d %s", c.line, doubt.text);
}

static aj_content content_of(aj_datum datum) {
    if (datum.kind == AJ_NUMBER_DATUM)
        return AJ_HOLDS_NUMBERS;
    return datum.kind == AJ_TEXT_DATUM ? AJ_HOLDS_TEXT : AJ_HOLDS_TIMES;
}

/* Among figures, a word such as "ND" or "holiday" is a gap, but other text with a digit is bad. */
static bool read_figure(importer *in, const aj_surveyed *column, cell c, aj_datum *datum) {
    aj_style style = in->survey.style;
    style.dates = column->dates;
    aj_cell_reading reading = aj_read_cell(c.text, style);
    if (content_of(reading.datum) != column->holds)
        reading = (aj_cell_reading){
            .fault = column->holds == AJ_HOLDS_NUMBERS
                         ? "is not a number, as the others in its column are"
                         : "is not a date or a tenor, as the others in its column are"};
    aj_sentence fault;
    if (reading.fault)
        return aj_fail_at(in->error, in->file, c.line, "'%s' has the value %s", name_of(in, c).text,
                          aj_say_fault(&fault, in->market, c.text, reading));
    heed_number(in, c, reading);
    *datum = reading.datum;
    return true;
}

static bool read_cell(importer *in, const aj_surveyed *column, cell c, aj_datum *datum) {
    bool is_text = column->holds == AJ_HOLDS_TEXT;
    bool has_digit = aj_is_digit(*c.text) || strpbrk(c.text, "0123456789");
    if (aj_is_spreadsheet_error(c.text) || (is_text ? aj_means_no_value(c.text) : !has_digit))
        *datum = gap(in, c);
    else if (is_text)
        *datum = (aj_datum){AJ_TEXT_DATUM, .text = aj_arena_string(&in->market->arena, c.text)};
    else
        return read_figure(in, column, c, datum);
    return true;
}

static bool read_cells(importer *in, const aj_rank *order) {
    size_t rows = in->outline.rows.count, columns = in->survey.columns.count;
    aj_datum *elements = aj_arena_array(&in->market->arena, rows * columns, aj_datum);
    int *lines = aj_arena_array(&in->market->arena, rows, int);
    if (!elements || !lines)
        return aj_fail_memory(in->error);
    in->entry.data.elements = elements;
    in->entry.data.count = rows * columns;
    in->entry.row_lines = lines;
    for (size_t i = 0, element = 0; i < rows; i++) {
        const aj_row *row = in->outline.rows.items[order[i].position];
        lines[i] = row->line;
        in->row_gaps[false] = in->row_gaps[true] = NULL;
        for (size_t k = 0; k < columns; k++, element++) {
            const aj_surveyed *column = &in->survey.columns.items[k];
            if (!read_cell(in, column, (cell){aj_cell(row, column->at), row->line, element},
                           &elements[element]))
                return false;
        }
    }
    return true;
}

/* ---- The table ---- */

/* A cell that was left out moves the later ones to the wrong columns. But where most rows are
 * short, as in half of a correlation matrix, they are meant to be. */
static void doubt_short_row(importer *in) {
    const aj_outline *outline = &in->outline;
    const aj_row *first = NULL;
    size_t short_rows = 0;
    for (size_t i = outline->rows.count; i--;) {
        const aj_row *row = outline->rows.items[i];
        bool is_short = row->written < outline->width && row->count > outline->label + 1;
        short_rows += is_short;
        first = is_short ? row : first;
    }
    bool ends_in_notes = aj_is_notes_heading(aj_outline_heading(outline, outline->width - 1));
    if (first && 2 * short_rows < outline->rows.count && !ends_in_notes)
        in->entry.doubt = aj_say(&in->doubt,
                                 "on line %d has fewer cells than its header, so the last were "
                                 "taken to be empty; end the row with separators if they are",
                                 first->line);
}

/* A last row such as "End of report,," looks just like one whose cells are empty. */
static void doubt_last_row(importer *in) {
    const aj_outline *outline = &in->outline;
    if (!outline->rows.count)
        return;
    const aj_row *last = outline->rows.items[outline->rows.count - 1];
    const char *text = last->cells[outline->label];
    if (outline->kind == AJ_TEXT_DATUM && last->count == outline->label + 1 && strchr(text, ' '))
        in->entry.doubt = aj_say(&in->doubt,
                                 "on line %d has the label '%s' and no values; if that is a note, "
                                 "put a blank line above it",
                                 last->line, aj_excerpt_of(text).text);
}

/* "Total EUR" may be a sum, but "Total SA" is a company. */
static void doubt_totals(importer *in) {
    for (size_t i = in->outline.rows.count; in->outline.kind == AJ_TEXT_DATUM && i--;) {
        const aj_row *row = in->outline.rows.items[i];
        aj_excerpt text = aj_excerpt_of(row->cells[in->outline.label]), word = text;
        word.text[strcspn(word.text, " ")] = '\0';
        if (aj_is_total(word.text))
            in->entry.doubt = aj_say(&in->doubt,
                                     "on line %d has the label '%s', which was read as a row; if "
                                     "that is a sum of the others, remove it",
                                     row->line, text.text);
    }
}

/* Each column settles its own order. If two disagree, a spreadsheet has likely misread one. */
static bool has_one_date_order(importer *in) {
    for (size_t k = 0; k < in->survey.columns.count; k++) {
        const aj_surveyed *column = &in->survey.columns.items[k];
        if (column->holds != AJ_HOLDS_TIMES)
            continue;
        in->all_dates.ruled_out |= column->dates.ruled_out;
        if (aj_has_mixed_orders(in->all_dates))
            return aj_fail_at(in->error, in->file, in->entry.line,
                              "the dates under '%s' have their day and month in another order "
                              "than those before them; write them all in one order",
                              aj_excerpt_of(aj_outline_heading(&in->outline, column->at)).text);
    }
    return true;
}

static bool read_data(importer *in) {
    size_t axis_count = in->survey.columns.count > 1 ? 2 : 1;
    aj_axis *axes = aj_arena_array(&in->market->arena, axis_count, aj_axis);
    aj_rank *order = aj_arena_array(&in->scratch, in->outline.rows.count, aj_rank);
    if (!axes || !order)
        return aj_fail_memory(in->error);
    in->entry.line = aj_outline_line(&in->outline);
    in->entry.data = (aj_data){.axes = axes, .axis_count = axis_count};
    return (axis_count == 1 || read_headings(in, &axes[1])) &&
           read_row_labels(in, order, &axes[0]) && read_cells(in, order) && has_one_date_order(in);
}

/* Each date is its own label. */
static bool read_list(importer *in, const char *column) {
    if (column && !aj_same_folded(column, aj_outline_heading(&in->outline, 0)))
        return aj_fail_at(in->error, in->file, aj_outline_line(&in->outline),
                          "no column is headed '%s'; the file is one column of dates",
                          aj_excerpt_of(column).text);
    size_t count = in->outline.rows.count;
    aj_arena *arena = &in->market->arena;
    aj_axis *axis = aj_arena_array(arena, 1, aj_axis);
    aj_datum *dates = aj_arena_array(arena, count, aj_datum);
    int *lines = aj_arena_array(arena, count, int);
    aj_rank *order = aj_arena_array(&in->scratch, count, aj_rank);
    if (!axis || !dates || !lines || !order)
        return aj_fail_memory(in->error);
    if (!read_row_labels(in, order, axis))
        return false;
    for (size_t i = 0; i < count; i++) {
        dates[i] = aj_datum_from_label(axis->labels[i].text);
        lines[i] = in->outline.rows.items[order[i].position]->line;
    }
    in->entry.line = aj_outline_line(&in->outline);
    in->entry.data = (aj_data){axis, 1, dates, count};
    in->entry.row_lines = lines;
    return aj_market_keep(in->market, in->entry, in->error);
}

static bool read_table(importer *in, const char *text, const char *column) {
    if (!aj_sheet_read(&in->sheet, text, in->error) ||
        !aj_outline_find(&in->outline, &in->sheet, in->error))
        return false;
    in->survey = (aj_survey){in->file, &in->outline, aj_sheet_style(&in->sheet, in->market),
                             .error = in->error};
    if (aj_outline_is_list(&in->outline))
        return read_list(in, column);
    if (!aj_survey_columns(&in->survey, column) || !read_data(in))
        return false;
    doubt_short_row(in);
    doubt_last_row(in);
    doubt_totals(in);
    if (in->needs_unit)
        in->entry.unit = in->survey.unit;
    return aj_market_keep(in->market, in->entry, in->error);
}

bool aj_market_add_table(aj_market *market, aj_market_file *file, const char *text,
                         const char *name, const char *column, aj_error *error) {
    importer in = {market,
                   file->name,
                   .sheet.file = file->name,
                   .entry = {.name.text = name, .file = file->name},
                   .all_dates.stated = market->date_order,
                   .error = error};
    bool ok = read_table(&in, text, column);
    if (in.needs_unit)
        file->unit_line = in.entry.unit.text ? in.entry.unit.line : in.sheet.unit_line;
    free(in.survey.columns.items);
    free(in.outline.rows.items);
    aj_sheet_free(&in.sheet);
    aj_arena_free(&in.scratch);
    return ok;
}
