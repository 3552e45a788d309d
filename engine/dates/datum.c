/* Showing and comparing values of any kind. */
#include "base/text.h"
#include "engine/dates/arithmetic.h"

#include <adjoin/data.h>
#include <string.h>

const char *aj_datum_format(aj_datum datum, aj_date_text *room) {
    switch (datum.kind) {
    case AJ_NUMBER_DATUM:
        aj_format(room->text, sizeof room->text, "%s", aj_shortest(datum.number).text);
        break;
    case AJ_DATE_DATUM: *room = aj_date_format(aj_fixed_date(datum.day)); break;
    case AJ_TENOR_DATUM: *room = aj_tenor_format(datum.tenor); break;
    case AJ_TEXT_DATUM: return datum.text;
    default: return "N/A";
    }
    return room->text;
}

bool aj_datum_equal(aj_datum a, aj_datum b) {
    if (a.kind != b.kind)
        return false;
    switch (a.kind) {
    case AJ_NUMBER_DATUM: return a.number == b.number;
    case AJ_DATE_DATUM: return a.day == b.day;
    case AJ_TENOR_DATUM:
        return aj_tenor_months(a.tenor) == aj_tenor_months(b.tenor) &&
               aj_tenor_days(a.tenor) == aj_tenor_days(b.tenor);
    case AJ_TEXT_DATUM: return strcmp(a.text, b.text) == 0;
    default: return true;
    }
}
