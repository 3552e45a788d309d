#include "frontends/market/scan.h"

#include "base/unicode.h"

// clang-format off
static const char *const label_headings[] = {
    "date", "dates", "day", "datum", "time", "timestamp", "period", "tenor", "term", "maturity",
    "expiry", "pillar", "strike", "id", "trade", "name", "label", "ticker", "symbol", "asset",
    "index", "underlying", "currency", "ccy", "ref", "reference", "deal", "code", "no", "number",
    "#", "moneyness", "delta", "year", "years", "parameter", NULL};
static const char *const overnight_tenors[] = {
    "on", "o/n", "tn", "t/n", "sn", "s/n", "sw", "spot", "overnight", NULL};
// clang-format on

static aj_datum_kind kind_of(const char *cell) {
    return aj_read_label(cell, (aj_style){0}).datum.kind;
}

const char *aj_label_cell(const aj_scan *s, const aj_row *row) {
    return aj_cell(row, s->outline->label);
}

aj_datum_kind aj_label_kind_of(const aj_scan *s, const aj_row *row) {
    const char *label = aj_label_cell(s, row);
    return s->has_tenors && aj_is_one_of(label, overnight_tenors) ? AJ_TENOR_DATUM : kind_of(label);
}

size_t aj_filled_cells(const aj_row *row) {
    size_t count = 0;
    for (size_t column = 0; column < row->count; column++)
        count += *row->cells[column] != '\0';
    return count;
}

static bool has_letter_or_digit(const char *text) {
    while (*text && !aj_is_letter(*text) && !aj_is_digit(*text) && !(*text & 0x80))
        text++;
    return *text;
}

bool aj_is_decoration(const aj_row *row) {
    for (size_t column = 0; column < row->count; column++)
        if (has_letter_or_digit(row->cells[column]))
            return false;
    return true;
}

bool aj_has_figures(const aj_scan *s, const aj_row *row) {
    for (size_t column = s->outline->label + 1; column < row->count; column++) {
        const char *cell = row->cells[column];
        aj_datum_kind kind = kind_of(cell);
        if (kind == AJ_NUMBER_DATUM || kind == AJ_DATE_DATUM || (*cell && aj_means_no_number(cell)))
            return true;
    }
    return false;
}

bool aj_is_pair(const aj_scan *s, const aj_row *row) { return row->count == s->outline->label + 2; }

bool aj_is_after_gap(const aj_scan *s, const aj_row *row) {
    return row > s->first && row->line > row[-1].line + 1;
}

bool aj_is_label_heading(const char *cell) { return aj_is_one_of(cell, label_headings); }

bool aj_heads_labels(const char *cell) {
    const char *ending = cell + strlen(cell) - aj_smaller(strlen(cell), 2);
    if (strcmp(ending, "ID") == 0 || strcmp(ending, "Id") == 0)
        return true;
    aj_excerpt copy = aj_excerpt_of(cell);
    char *rest = copy.text;
    for (const char *word; (word = strsep(&rest, " _/\\(:"));)
        if (aj_is_label_heading(word))
            return true;
    return false;
}

bool aj_refuse_long_row(const aj_scan *s, const aj_row *row, size_t width) {
    return aj_fail_at(s->error, s->sheet->file, row->line,
                      "this row has %zu cells, and the header has %zu; a number or a label that "
                      "holds the separator needs quotes around it",
                      row->count, width);
}
