#include "frontends/script/values/value.h"

#include "base/unicode.h"
#include "frontends/market/datum.h"
#include "frontends/script/values/array.h"

#include <math.h>

enum { LONGEST_QUOTE = 64 };

value aj_value_share(const value *shared) {
    if (shared->kind == ARRAY)
        aj_array_share(shared->array);
    return *shared;
}

void aj_value_release(struct machine *m, value *released) {
    if (released->kind == ARRAY)
        aj_array_release(m, released->array);
    released->kind = UNSET;
}

static bool is_same_number(aj_value a, aj_value b) {
    if (a.tape || b.tape)
        return a.tape == b.tape && a.node == b.node;
    return a.number == b.number && !signbit(a.number) == !signbit(b.number);
}

static bool is_same_date(aj_date a, aj_date b) {
    return a.day == b.day && a.tape == b.tape && (!a.tape || a.input == b.input);
}

bool aj_value_is_same(const value *a, const value *b) {
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case UNSET: return true;
    case NUMBER: return is_same_number(a->number, b->number);
    case DATE: return is_same_date(a->date, b->date);
    case TENOR: return memcmp(&a->tenor, &b->tenor, sizeof a->tenor) == 0;
    case TEXT:
    case MISSING: return a->text == b->text || strcmp(a->text, b->text) == 0;
    case ARRAY: return a->array == b->array;
    default: return false;
    }
}

value aj_value_from_datum(aj_datum datum) {
    switch (datum.kind) {
    case AJ_NUMBER_DATUM: return number_value(aj_number(datum.number));
    case AJ_DATE_DATUM: return date_value(aj_fixed_date(datum.day));
    case AJ_TENOR_DATUM: return tenor_value(datum.tenor);
    case AJ_TEXT_DATUM: return text_value(datum.text);
    default: return (value){MISSING, .text = datum.text};
    }
}

aj_datum aj_value_datum(const value *known) {
    switch (known->kind) {
    case NUMBER: return (aj_datum){AJ_NUMBER_DATUM, .number = known->number.number};
    case DATE: return (aj_datum){AJ_DATE_DATUM, .day = aj_date_day(known->date)};
    case TENOR: return (aj_datum){AJ_TENOR_DATUM, .tenor = known->tenor};
    case TEXT: return (aj_datum){AJ_TEXT_DATUM, .text = known->text};
    default: return (aj_datum){AJ_MISSING_DATUM, .text = known->text};
    }
}

phrase aj_value_spell(const value *known) {
    value fixed = known->kind == DATE ? date_value(aj_fixed_date(known->date.day)) : *known;
    aj_date_text room;
    const char *text = aj_label_from_datum(aj_value_datum(&fixed), &room).text;
    size_t length = strnlen(text, LONGEST_QUOTE);
    while (aj_continues_character(text[length]))
        length++;
    phrase spelt;
    aj_format(spelt.text, sizeof spelt.text, "%.*s%s", (int)length, text,
              text[length] ? "..." : "");
    return spelt;
}

phrase aj_value_describe(const value *described) {
    phrase said = {"a number"};
    switch (described->kind) {
    case ARRAY: return (phrase){"an array"};
    case CONDITION: return (phrase){"a condition"};
    case MISSING: return (phrase){"an empty cell"};
    case DATE:
    case TENOR:
        aj_format(said.text, sizeof said.text, "the %s %s",
                  described->kind == DATE ? "date" : "tenor", aj_value_spell(described).text);
        return said;
    case TEXT:
        aj_format(said.text, sizeof said.text, "the text \"%s\"", aj_value_spell(described).text);
        return said;
    default: return said;
    }
}
