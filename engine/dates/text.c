/* Dates, tenors and the names of conventions, to and from text. */
#include "base/text.h"
#include "base/memory.h"
#include "engine/dates/calendar.h"
#include "engine/dates/civil.h"

#include <math.h>

bool aj_date_make(int year, int month, int day, aj_date *date, aj_error *error) {
    if (!aj_civil_exists((aj_civil){year, month, day}))
        return aj_fail(error, AJ_INVALID, "there is no such date as %04d-%02d-%02d", year, month,
                       day);
    if (year < AJ_FIRST_YEAR || year > AJ_LAST_YEAR)
        return aj_fail(error, AJ_INVALID, "the date %04d-%02d-%02d is outside the years %d to %d",
                       year, month, day, AJ_FIRST_YEAR, AJ_LAST_YEAR);
    *date = aj_fixed_date(aj_day_from_civil(year, month, day));
    return true;
}

bool aj_date_parse(const char *text, aj_date *date, aj_error *error) {
    aj_civil civil;
    if (!aj_civil_read(text, &civil))
        return aj_fail(error, AJ_INVALID, "'%s' is not a date such as 2027-03-15", text);
    return aj_date_make(civil.year, civil.month, civil.day, date, error);
}

aj_date_text aj_date_format(aj_date date) {
    aj_date_text out;
    aj_civil civil = aj_civil_from_day(date.day);
    aj_format(out.text, sizeof out.text, "%04d-%02d-%02d", civil.year, civil.month, civil.day);
    return out;
}

static const char UNITS[] = "YMWD";

bool aj_tenor_parse(const char *text, aj_tenor *tenor, aj_error *error) {
    int16_t counts[4] = {0};
    const char *at = text;
    for (size_t unit = 0; unit < AJ_COUNT(counts); unit++) {
        size_t digits = strspn(at, "0123456789");
        if (!digits || at[digits] != UNITS[unit])
            continue;
        long count = strtol(at, NULL, 10);
        if (count > INT16_MAX)
            return aj_fail(error, AJ_INVALID, "the tenor %s counts past %d", text, INT16_MAX);
        counts[unit] = (int16_t)count;
        at += digits + 1;
    }
    if (at == text || *at)
        return aj_fail(error, AJ_INVALID, "'%s' is not a tenor such as 5D, 2W, 3M, 1Y or 1Y6M",
                       text);
    *tenor = (aj_tenor){counts[0], counts[1], counts[2], counts[3]};
    return true;
}

aj_date_text aj_tenor_format(aj_tenor tenor) {
    const int counts[] = {tenor.years, tenor.months, tenor.weeks, tenor.days};
    aj_date_text out = {"0D"};
    size_t length = 0;
    for (size_t unit = 0; unit < AJ_COUNT(counts); unit++)
        if (counts[unit])
            length += (size_t)aj_format(out.text + length, sizeof out.text - length, "%d%c",
                                        counts[unit], UNITS[unit]);
    return out;
}

/* The name's place in the list, or AJ_NOT_FOUND with an error that lists the choices. */
static size_t choose(const char *what, const char *const *names, size_t count, const char *name,
                     aj_error *error) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    aj_text choices = {0};
    for (size_t i = 0; i < count; i++)
        aj_text_printf(&choices, "%s\"%s\"", i == 0 ? "" : i + 1 < count ? ", " : " or ", names[i]);
    if (choices.failed)
        aj_error_set(error, AJ_NO_MEMORY, "out of memory");
    else
        aj_error_set(error, AJ_INVALID, "there is no %s named \"%s\"; use %s", what, name,
                     choices.data);
    aj_text_free(&choices);
    return AJ_NOT_FOUND;
}

bool aj_day_count_named(const char *name, aj_day_count *day_count, aj_error *error) {
    static const char *const names[] = {[AJ_ACT_365F] = "ACT/365F",
                                        [AJ_ACT_360] = "ACT/360",
                                        [AJ_30_360] = "30/360",
                                        [AJ_30E_360] = "30E/360",
                                        [AJ_ACT_ACT] = "ACT/ACT"};
    size_t found = choose("day count", names, AJ_COUNT(names), name, error);
    if (found == AJ_NOT_FOUND)
        return false;
    *day_count = (aj_day_count)found;
    return true;
}

bool aj_roll_rule_named(const char *name, aj_roll_rule *rule, aj_error *error) {
    static const char *const names[] = {[AJ_MODIFIED_FOLLOWING] = "modified following",
                                        [AJ_FOLLOWING] = "following",
                                        [AJ_PRECEDING] = "preceding",
                                        [AJ_UNADJUSTED] = "none"};
    size_t found = choose("business-day rule", names, AJ_COUNT(names), name, error);
    if (found == AJ_NOT_FOUND)
        return false;
    *rule = (aj_roll_rule)found;
    return true;
}

const aj_calendar *aj_calendar_named(const char *name, aj_error *error) {
    const char *names[AJ_NAMED_CALENDARS];
    for (size_t i = 0; i < AJ_NAMED_CALENDARS; i++)
        names[i] = aj_named_calendars[i].name;
    size_t found = choose("calendar", names, AJ_NAMED_CALENDARS, name, error);
    return found == AJ_NOT_FOUND ? NULL : &aj_named_calendars[found];
}

aj_date_text aj_input_format(const aj_tape *tape, size_t input, double value) {
    bool is_day = value == floor(value) && value >= AJ_FIRST_DAY && value <= AJ_LAST_DAY;
    if (is_day && tape && aj_tape_input_is_date(tape, input))
        return aj_date_format(aj_fixed_date((int32_t)value));
    aj_date_text out;
    aj_format(out.text, sizeof out.text, "%s", aj_shortest(value).text);
    return out;
}
