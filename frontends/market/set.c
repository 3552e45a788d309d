/* Setting and shifting values that a program hands over as they are. */
#include "frontends/market/datum.h"
#include "frontends/market/market.h"

#include <math.h>

static bool check_datum(const char *name, aj_datum datum, aj_error *error) {
    aj_date date;
    switch (datum.kind) {
    case AJ_NUMBER_DATUM:
        return isfinite(datum.number) ||
               aj_fail(error, AJ_INVALID, "'%s' must be finite, not %g", name, datum.number);
    case AJ_DATE_DATUM: return aj_add_days(aj_fixed_date(0), datum.day, &date, error);
    case AJ_TEXT_DATUM:
        return datum.text || aj_fail(error, AJ_INVALID, "'%s' is given text that is NULL", name);
    case AJ_TENOR_DATUM:
    case AJ_MISSING_DATUM: return true;
    default: return aj_fail(error, AJ_INVALID, "'%s' is given a value of an unknown kind", name);
    }
}

static bool check_label(const char *name, aj_axis_label label, aj_names *seen, aj_error *error) {
    if (!label.text || !*label.text || (unsigned)label.kind > AJ_TENOR_LABEL)
        return aj_fail(error, AJ_INVALID, "'%s' is given a label that is empty or of no known kind",
                       name);
    aj_date_text room;
    size_t count = seen->count;
    size_t number =
        aj_names_add(seen, aj_label_key((aj_datum){AJ_TEXT_DATUM, .text = label.text}, &room));
    if (number < count)
        return aj_fail(error, AJ_INVALID, "'%s' is given the label '%s' twice", name,
                       aj_excerpt_of(label.text).text);
    return number != AJ_NOT_FOUND || aj_fail_memory(error);
}

static bool check_axis(const char *name, const aj_axis *axis, aj_error *error) {
    aj_names seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && axis->labels && i < axis->length; i++)
        ok = check_label(name, axis->labels[i], &seen, error);
    aj_names_free(&seen);
    return ok;
}

bool aj_market_set_entry(aj_market *market, aj_entry entry, aj_error *error) {
    const char *name = entry.name.text;
    if (!name || !*name)
        return aj_fail(error, AJ_INVALID, "a value to set needs a name");
    for (size_t a = 0; a < entry.data.axis_count; a++)
        if (!check_axis(name, &entry.data.axes[a], error))
            return false;
    for (size_t i = 0; i < entry.data.count; i++)
        if (!check_datum(name, entry.data.elements[i], error))
            return false;
    return aj_market_ready(market, error) && aj_market_add(market, entry, error);
}

static bool set_number(aj_market *market, const char *name, char operation, double number,
                       aj_error *error) {
    aj_data data = {.elements = &(aj_datum){.number = number}, .count = 1};
    return aj_market_set_entry(
        market, (aj_entry){.name.text = name, .data = data, .operation = operation}, error);
}

bool aj_market_set_number(aj_market *market, const char *name, double value, aj_error *error) {
    return set_number(market, name, 0, value, error);
}

bool aj_market_scale(aj_market *market, const char *name, double factor, aj_error *error) {
    return set_number(market, name, '*', factor, error);
}

bool aj_market_shift(aj_market *market, const char *name, double amount, aj_error *error) {
    return set_number(market, name, '+', amount, error);
}

/* The caller need not have given a missing element any text. */
static bool set_elements(aj_market *market, const char *name, aj_data data, aj_datum *elements,
                         aj_error *error) {
    for (size_t i = 0; i < data.count; i++)
        if (elements[i].kind == AJ_MISSING_DATUM)
            elements[i].text = NULL;
    data.elements = elements;
    return aj_market_set_entry(market, (aj_entry){.name.text = name, .data = data}, error);
}

bool aj_market_set_data(aj_market *market, const char *name, const aj_axis *axes, size_t axis_count,
                        const aj_datum *elements, aj_error *error) {
    if (axis_count > AJ_MAX_AXES || (axis_count && !axes))
        return aj_fail(error, AJ_INVALID, "a value to set needs from 0 to %d axes", AJ_MAX_AXES);
    aj_data data = {axes, axis_count, NULL, aj_count_elements(axes, axis_count)};
    if (data.count > AJ_MAX_TABLE_CELLS)
        return aj_fail(error, AJ_INVALID, "a value to set is past the limit of %d elements",
                       AJ_MAX_TABLE_CELLS);
    if (data.count && !elements)
        return aj_fail(error, AJ_INVALID, "a value to set needs its elements");
    aj_arena scratch = {0};
    aj_datum *copy = aj_arena_copy(&scratch, elements, data.count, sizeof *copy);
    bool ok = copy ? set_elements(market, name, data, copy, error) : aj_fail_memory(error);
    aj_arena_free(&scratch);
    return ok;
}

bool aj_market_set_array(aj_market *market, const char *name, const double *values, size_t count,
                         aj_error *error) {
    aj_arena scratch = {0};
    aj_datum *elements = aj_arena_array(&scratch, count, aj_datum);
    for (size_t i = 0; elements && i < count; i++)
        elements[i].number = values[i];
    aj_data data = {&(aj_axis){.length = count}, 1, NULL, count};
    bool ok = elements ? set_elements(market, name, data, elements, error) : aj_fail_memory(error);
    aj_arena_free(&scratch);
    return ok;
}
