#include "frontends/market/survey.h"

#include "base/unicode.h"
#include "frontends/market/number.h"
#include "frontends/market/records.h"
#include "frontends/market/units.h"

static const aj_row *row_at(const aj_survey *s, size_t row) { return s->outline->rows.items[row]; }

static const char *heading_of(const aj_survey *s, const aj_surveyed *c) {
    return aj_outline_heading(s->outline, c->at);
}

/* ---- Which columns are read ---- */

static bool is_headed(const aj_survey *s, size_t at, const char *wanted) {
    const char *heading = aj_outline_heading(s->outline, at);
    aj_cell_reading a = aj_read_label(heading, s->style), b = aj_read_label(wanted, s->style);
    return aj_same_folded(heading, wanted) ||
           (!a.fault && !b.fault && aj_datum_equal(a.datum, b.datum));
}

static bool refuse_column(const aj_survey *s, const char *wanted) {
    const aj_outline *outline = s->outline;
    aj_text headings = {0};
    for (size_t at = outline->label + 1; at < outline->width && headings.length < 200; at++)
        aj_text_printf(&headings, "%s'%s'", headings.length ? ", " : "",
                       aj_excerpt_of(aj_outline_heading(outline, at)).text);
    if (headings.failed)
        aj_fail_memory(s->error);
    else
        aj_fail_at(s->error, s->file, aj_outline_line(s->outline),
                   "no column of values is headed '%s'; the headings are %s%s",
                   aj_excerpt_of(wanted).text, headings.data, headings.length < 200 ? "" : "...");
    aj_text_free(&headings);
    return false;
}

static bool choose_columns(aj_survey *s, const char *wanted) {
    const aj_outline *outline = s->outline;
    if (outline->width - outline->label >
        AJ_MAX_TABLE_CELLS / aj_larger(outline->rows.count, 1) + 1)
        return aj_fail(s->error, AJ_INVALID, "%s is past the limit of %d cells in a table", s->file,
                       AJ_MAX_TABLE_CELLS);
    for (size_t at = outline->label + 1; at < outline->width; at++)
        if ((!wanted || is_headed(s, at, wanted)) &&
            !aj_push(&s->columns, (aj_surveyed){at, .dates = s->style.dates}))
            return aj_fail_memory(s->error);
    if (wanted && s->columns.count > 1)
        return aj_fail_at(s->error, s->file, aj_outline_line(s->outline),
                          "more than one column is headed '%s'", aj_excerpt_of(wanted).text);
    return s->columns.count || refuse_column(s, wanted ? wanted : "");
}

/* As "Date" does, and the "Date.1" that pandas makes of it. */
static bool repeats_heading(const char *heading, const char *of_labels) {
    aj_excerpt stem = aj_excerpt_of(heading);
    size_t length = strlen(of_labels);
    if (strlen(stem.text) < length ||
        stem.text[length + strspn(stem.text + length, " ._123456789")])
        return false;
    stem.text[length] = '\0';
    return aj_same_folded(stem.text, of_labels);
}

static const char WORD_BREAKS[] = " ._-:/()[]";

static bool has_word(const char *text, const char *word) {
    aj_excerpt words = aj_excerpt_of(text);
    char *rest;
    for (char *next = words.text; (next = strtok_r(next, WORD_BREAKS, &rest)); next = NULL)
        if (aj_same_folded(next, word))
            return true;
    return false;
}

/* Its heading, less the words of the next one. For "NKY Date" before "NKY Close", it is "Date". */
static aj_excerpt own_words(const aj_outline *outline, size_t at) {
    aj_excerpt words = aj_excerpt_of(aj_outline_heading(outline, at)), own = {""};
    char *rest;
    size_t length = 0;
    for (char *word = words.text; (word = strtok_r(word, WORD_BREAKS, &rest)); word = NULL)
        if (!has_word(aj_outline_heading(outline, at + 1), word))
            length += (size_t)aj_format(own.text + length, sizeof own.text - length, "%s", word);
    return own;
}

/* Only dates and tenors are judged by their own words, since a book may have a "Trade ID" and a
 * "Client ID". */
static bool is_headed_like_labels(const aj_outline *outline, size_t at) {
    const char *heading = aj_outline_heading(outline, at);
    const char *of_labels = aj_outline_heading(outline, outline->label);
    if (*of_labels ? repeats_heading(heading, of_labels) : !*heading)
        return true;
    if (outline->kind != AJ_DATE_DATUM && outline->kind != AJ_TENOR_DATUM)
        return false;
    aj_excerpt own = own_words(outline, at);
    return *own.text && aj_same_folded(own.text, own_words(outline, outline->label).text);
}

/* The first row in which the column is a label other than the row's own; or NULL. */
static const aj_row *find_other_label(const aj_survey *s, size_t at) {
    const aj_outline *outline = s->outline;
    const char *heading = aj_outline_heading(outline, at);
    if (!is_headed_like_labels(outline, at))
        return NULL;
    for (size_t i = 0; i < outline->rows.count; i++) {
        const char *cell = aj_cell(row_at(s, i), at);
        bool is_label = *heading ? *cell : aj_read_date(cell, (aj_date_style){0}).is_date;
        if (is_label && strcmp(cell, aj_cell(row_at(s, i), outline->label)) != 0)
            return row_at(s, i);
    }
    return NULL;
}

/* Under "Date,SPX,Date,NKY", the values of NKY go with the second dates. */
static bool has_one_set_of_labels(const aj_survey *s) {
    size_t last = s->columns.items[s->columns.count - 1].at;
    for (size_t at = s->outline->label + 2; at < last; at++) {
        const aj_row *row = find_other_label(s, at);
        if (row)
            return aj_fail_at(s->error, s->file, row->line,
                              "column %zu has the label '%s' in the row of '%s', as if two tables "
                              "stood side by side; give each a file of its own",
                              at + 1, aj_excerpt_of(row->cells[at]).text,
                              aj_excerpt_of(row->cells[s->outline->label]).text);
    }
    return true;
}

/* ---- What they hold ---- */

static bool is_code(const char *cell) {
    return aj_is_digit(*cell) && !cell[strspn(cell, "0123456789")] &&
           aj_read_label(cell, (aj_style){0}).datum.kind == AJ_TEXT_DATUM;
}

static void tally(aj_surveyed *c, const char *cell, unsigned *decimal_marks) {
    aj_reading number = aj_read_number(cell, 0);
    aj_tenor tenor;
    *decimal_marks |= number.shown;
    c->has_codes |= is_code(cell);
    if (number.is_numeric)
        c->counts[AJ_HOLDS_NUMBERS]++;
    else if (aj_read_tenor(cell, &tenor) || aj_learn_date_order(&c->dates, cell))
        c->counts[AJ_HOLDS_TIMES]++;
    else if (!aj_means_no_number(cell))
        c->counts[AJ_HOLDS_TEXT]++;
}

/* A column holds what most of its cells do. One with only such words as "NA" holds no text. */
static void find_contents(aj_survey *s) {
    aj_surveyed *first = s->columns.items, *end = first + s->columns.count;
    for (size_t row = 0; row < s->outline->rows.count; row++)
        for (aj_surveyed *c = first; c < end; c++)
            tally(c, aj_cell(row_at(s, row), c->at), &s->style.decimal_marks);
    for (aj_surveyed *c = first; c < end; c++) {
        for (aj_content other = AJ_HOLDS_TIMES; other < AJ_CONTENTS; other++)
            c->holds = c->counts[other] > c->counts[c->holds] ? other : c->holds;
        c->holds = c->has_codes && c->holds == AJ_HOLDS_NUMBERS ? AJ_HOLDS_TEXT : c->holds;
    }
}

/* The columns that were not picked show the file's decimal mark too. */
static void heed_other_columns(aj_survey *s, size_t picked) {
    for (size_t row = 0; row < s->outline->rows.count; row++)
        for (size_t at = s->outline->label + 1; at < row_at(s, row)->count; at++)
            if (at != picked)
                s->style.decimal_marks |= aj_read_number(row_at(s, row)->cells[at], 0).shown;
}

static void heed_unit(aj_survey *s, const char *text, int line) {
    if (!s->unit.text && aj_names_unit(text))
        s->unit = (aj_unit){text, line};
}

static void heed_notes(aj_survey *s) {
    static const char *const unit_headings[] = {"unit", "units", NULL};
    for (size_t at = s->outline->label + 1; at < s->outline->width; at++) {
        const char *heading = aj_outline_heading(s->outline, at);
        bool is_about_values = aj_is_notes_heading(heading) || aj_is_one_of(heading, unit_headings);
        for (size_t row = 0; is_about_values && row < s->outline->rows.count; row++)
            heed_unit(s, aj_cell(row_at(s, row), at), row_at(s, row)->line);
    }
}

/* Leaves out empty columns with no heading, and columns of notes. */
static bool drop_asides(aj_survey *s) {
    size_t kept = 0;
    for (const aj_surveyed *c = s->columns.items; c < s->columns.items + s->columns.count; c++) {
        bool has_figures = c->holds != AJ_HOLDS_TEXT && c->counts[c->holds],
             has_heading = *heading_of(s, c);
        if (has_figures ||
            (has_heading ? !aj_is_notes_heading(heading_of(s, c)) : c->counts[AJ_HOLDS_TEXT]))
            s->columns.items[kept++] = *c;
    }
    s->columns.count = kept ? kept : s->columns.count;
    for (size_t i = 0; s->columns.count > 1 && i < s->columns.count; i++)
        if (!*heading_of(s, &s->columns.items[i]))
            return aj_fail_at(s->error, s->file, aj_outline_line(s->outline),
                              "column %zu has no heading", s->columns.items[i].at + 1);
    return true;
}

bool aj_survey_columns(aj_survey *s, const char *wanted) {
    s->unit = s->outline->unit;
    if (!choose_columns(s, wanted) || !has_one_set_of_labels(s))
        return false;
    find_contents(s);
    if (wanted)
        heed_other_columns(s, s->columns.items->at);
    else if (!drop_asides(s))
        return false;
    heed_notes(s);
    heed_unit(s, aj_outline_heading(s->outline, s->outline->label), aj_outline_line(s->outline));
    if (s->columns.count == 1)
        heed_unit(s, heading_of(s, s->columns.items), aj_outline_line(s->outline));
    return true;
}
