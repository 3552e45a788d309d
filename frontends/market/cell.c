#include "frontends/market/cell.h"

#include "base/unicode.h"
#include "frontends/market/number.h"

#include <string.h>

enum { EXACT_DIGITS = 15 };

bool aj_is_one_of(const char *cell, const char *const *words) {
    while (*words && !aj_same_folded(cell, *words))
        words++;
    return *words;
}

bool aj_means_no_value(const char *text) {
    static const char *const words[] = {
        "",    "n/a",   "n.a.",    "nan",     "null",   "<na>",  "#n/a",   "#n/a n/a",
        "#na", "#ref!", "#div/0!", "#value!", "#name?", "#num!", "#null!", NULL};
    return aj_is_one_of(text, words);
}

bool aj_means_no_number(const char *text) {
    static const char *const words[] = {"na", "nd", "-", "--", ".", "..", "\u2014", NULL};
    return aj_means_no_value(text) || aj_is_one_of(text, words);
}

bool aj_is_spreadsheet_error(const char *text) {
    return *text == '#' && strchr("!?", text[strlen(text) - 1]);
}

bool aj_tells_of_bad_cell(const char *message) {
    size_t length = strlen(message), ending = strlen(AJ_BAD_CELL_ADVICE);
    return length >= ending && strcmp(message + length - ending, AJ_BAD_CELL_ADVICE) == 0;
}

aj_cell_reading aj_read_cell(const char *text, aj_style style) {
    bool assumes_point = style.assumes_point && !style.decimal_marks && !strchr(text, ',');
    aj_reading number =
        aj_read_number(text, assumes_point ? AJ_DECIMAL_POINT : style.decimal_marks);
    if (number.is_numeric)
        return (aj_cell_reading){
            {.number = number.value}, number.fault, number.is_thousands, false};
    aj_tenor tenor;
    if (aj_read_tenor(text, &tenor))
        return (aj_cell_reading){.datum = {AJ_TENOR_DATUM, .tenor = tenor}};
    aj_date_reading date = aj_read_date(text, style.dates);
    if (date.is_date)
        return (aj_cell_reading){
            {AJ_DATE_DATUM, .day = date.day}, date.fault, false, date.needs_order};
    return (aj_cell_reading){.datum = {AJ_TEXT_DATUM, .text = text}};
}

aj_cell_reading aj_read_label(const char *text, aj_style style) {
    size_t digits = strspn(text, "0123456789");
    bool is_code = !text[digits] && ((digits > 1 && *text == '0') || digits > EXACT_DIGITS);
    return is_code ? (aj_cell_reading){.datum = {AJ_TEXT_DATUM, .text = text}}
                   : aj_read_cell(text, style);
}

static bool is_failed_number(const char *text) {
    static const char *const infinities[] = {"inf", "infinity", NULL};
    aj_day_count day_count;
    bool starts_as_number = aj_is_digit(*text) || strchr("+-.($", *text);
    return aj_means_no_value(text) || aj_is_one_of(text, infinities) ||
           (starts_as_number && !aj_day_count_named(text, &day_count, NULL));
}

aj_cell_reading aj_read_value(const char *text, aj_style style) {
    aj_cell_reading reading = aj_read_cell(text, style);
    if (reading.datum.kind == AJ_TEXT_DATUM && is_failed_number(text))
        reading.fault = "is not a number, a date or a tenor";
    return reading;
}
