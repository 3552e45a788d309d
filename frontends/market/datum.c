#include "frontends/market/datum.h"

#include "base/unicode.h"

#include <math.h>
#include <string.h>

/* "007" and "1e5" may well be the names of trades, so a number must read back the same. */
aj_datum aj_datum_from_label(const char *text) {
    aj_date date;
    aj_tenor tenor;
    if (!aj_is_digit(text[*text == '-']))
        return (aj_datum){AJ_TEXT_DATUM, .text = text};
    if (aj_date_parse(text, &date, NULL))
        return (aj_datum){AJ_DATE_DATUM, .day = date.day};
    if (aj_tenor_parse(text, &tenor, NULL))
        return (aj_datum){AJ_TENOR_DATUM, .tenor = tenor};
    double number = aj_parse_number(text, NULL);
    if (isfinite(number) && strcmp(aj_shortest(number).text, text) == 0)
        return (aj_datum){AJ_NUMBER_DATUM, .number = number};
    return (aj_datum){AJ_TEXT_DATUM, .text = text};
}

aj_axis_label aj_label_from_datum(aj_datum datum, aj_date_text *room) {
    switch (datum.kind) {
    case AJ_NUMBER_DATUM:
        aj_format(room->text, sizeof room->text, "%s", aj_shortest(datum.number + 0.0).text);
        return (aj_axis_label){AJ_NUMBER_LABEL, room->text};
    case AJ_DATE_DATUM:
        *room = aj_date_format(aj_fixed_date(datum.day));
        return (aj_axis_label){AJ_DATE_LABEL, room->text};
    case AJ_TENOR_DATUM:
        *room = aj_tenor_format(datum.tenor);
        return (aj_axis_label){AJ_TENOR_LABEL, room->text};
    default: return (aj_axis_label){AJ_TEXT_LABEL, datum.text};
    }
}

const char *aj_label_key(aj_datum datum, aj_date_text *room) {
    if (datum.kind == AJ_TEXT_DATUM)
        datum = aj_datum_from_label(datum.text);
    if (datum.kind != AJ_TENOR_DATUM)
        return aj_label_from_datum(datum, room).text;
    aj_tenor tenor = datum.tenor;
    aj_format(room->text, sizeof room->text, "%dM%dD", 12 * tenor.years + tenor.months,
              7 * tenor.weeks + tenor.days);
    return room->text;
}

aj_axis_label aj_keep_label(aj_datum datum, aj_arena *arena) {
    aj_date_text room;
    aj_axis_label label = aj_label_from_datum(datum, &room);
    return (aj_axis_label){label.kind, aj_arena_string(arena, label.text)};
}

size_t aj_count_elements(const aj_axis *axes, size_t axis_count) {
    size_t count = 1;
    for (size_t a = 0; a < axis_count; a++)
        if (__builtin_mul_overflow(count, axes[a].length, &count))
            count = SIZE_MAX;
    return count;
}

bool aj_has_labels(const aj_axis *axes, size_t axis_count) {
    for (size_t a = 0; a < axis_count; a++)
        if (axes[a].labels)
            return true;
    return false;
}

static int compare_ranks(const void *first, const void *second) {
    const aj_rank *a = first, *b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

void aj_sort_ranks(aj_rank *ranks, size_t count) {
    if (count)
        qsort(ranks, count, sizeof *ranks, compare_ranks);
}
