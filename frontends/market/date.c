#include "frontends/market/date.h"

#include "base/memory.h"
#include "base/unicode.h"

#include <math.h>

enum { SHORTEST = sizeof "1/2/27" - 1, LONGEST = 64 };
enum { DAY_FIRST = 1, MONTH_FIRST = 2, YEAR_FIRST = 4, ANY_ORDER = 7 };

/* A text is tried against each, since several may fit it. */
static const struct format {
    const char *pattern;
    unsigned orders; /* under which it applies */
} formats[] = {
    {"%Y/%m/%d", ANY_ORDER},   {"%d/%b/%Y", ANY_ORDER}, {"%b/%d/%Y", ANY_ORDER},
    {"%Y/%b/%d", ANY_ORDER},   {"%d%b%Y", ANY_ORDER},   {"%d/%b/%y", ANY_ORDER},
    {"%b/%d/%y", ANY_ORDER},   {"%d%b%y", ANY_ORDER},   {"%d/%m/%Y", DAY_FIRST},
    {"%m/%d/%Y", MONTH_FIRST}, {"%d/%m/%y", DAY_FIRST}, {"%m/%d/%y", MONTH_FIRST},
    {"%y/%m/%d", YEAR_FIRST},
};

/* The days that a text could be. */
typedef struct candidates {
    int32_t days[3]; /* for each order, by the number of its bit */
    unsigned orders; /* under which it is a day */
    bool has_form;   /* even if no such day exists */
} candidates;

static bool is_ordinal_ending(const char *at) {
    static const char *const endings[] = {"st", "nd", "rd", "th"};
    for (size_t i = 0; i < AJ_COUNT(endings); i++)
        if (strncmp(at, endings[i], 2) == 0)
            return !aj_is_letter(at[2]);
    return false;
}

/* Makes "March 15th, 2027" into "March/15/2027", so that few formats are needed. */
static void unify_separators(const char *from, char *to) {
    while (*from) {
        size_t gap = strspn(from, " -/.,");
        if (gap) {
            *to++ = '/';
            from += gap;
            continue;
        }
        if (strncmp(from, "Sept", 4) == 0 && !aj_is_letter(from[4])) {
            to = stpcpy(to, "Sep");
            from += 4;
            continue;
        }
        bool is_digit = aj_is_digit(*from);
        *to++ = *from++;
        from += is_digit && is_ordinal_ending(from) ? 2 : 0;
    }
    *to = '\0';
}

static bool is_time_or_nothing(const char *rest) {
    if (!*rest)
        return true;
    bool is_set_apart = *rest == '/' || *rest == 'T';
    const char *after = is_set_apart ? aj_parse_time(rest + 1, "%H:%M", &(struct tm){0}) : NULL;
    return after && !after[strspn(after, "0123456789:/+AaPpMmZUTCG")];
}

/* strptime takes "27" for a full year, and "7" for a short one. */
static bool has_whole_year(const char *pattern, const char *text, const char *end, int year) {
    if (strchr(pattern, 'Y'))
        return year >= 1000;
    const char *digits = pattern[1] == 'y' ? text : end - 2;
    return strspn(digits, "0123456789") >= 2;
}

static void try_format(const struct format *format, const char *text, candidates *found) {
    if (strchr(format->pattern, 'b') && !strpbrk(text, "JFMASONDjfmasond"))
        return; /* no month starts anywhere, and strptime is slow to find that out */
    struct tm time = {0};
    const char *end = aj_parse_time(text, format->pattern, &time);
    int year = time.tm_year + 1900;
    if (!end || !is_time_or_nothing(end) || !has_whole_year(format->pattern, text, end, year))
        return;
    found->has_form = true;
    aj_date date;
    if (!aj_date_make(year, time.tm_mon + 1, time.tm_mday, &date, NULL))
        return;
    found->orders |= format->orders;
    for (size_t bit = 0; bit < AJ_COUNT(found->days); bit++)
        if (format->orders >> bit & 1)
            found->days[bit] = date.day;
}

static candidates find_candidates(const char *text) {
    candidates found = {0};
    size_t length = strnlen(text, LONGEST);
    bool is_digits_alone = strspn(text, "0123456789") == length;
    if (length < SHORTEST || length == LONGEST || is_digits_alone || !strpbrk(text, "0123456789"))
        return found;
    char plain[LONGEST];
    unify_separators(text, plain);
    const char *after_weekday =
        aj_is_letter(*plain) ? aj_parse_time(plain, "%a/", &(struct tm){0}) : NULL;
    for (size_t i = 0; i < AJ_COUNT(formats) && found.orders != ANY_ORDER; i++)
        try_format(&formats[i], after_weekday ? after_weekday : plain, &found);
    return found;
}

bool aj_learn_date_order(aj_date_style *style, const char *text) {
    candidates found = find_candidates(text);
    if (found.orders)
        style->ruled_out |= ANY_ORDER & ~found.orders;
    return found.has_form;
}

static unsigned allowed_orders(aj_date_style style) {
    switch (style.stated) {
    case AJ_DAY_FIRST: return DAY_FIRST;
    case AJ_MONTH_FIRST: return MONTH_FIRST;
    default: return ANY_ORDER & ~style.ruled_out;
    }
}

bool aj_has_mixed_orders(aj_date_style style) { return !allowed_orders(style); }

static const char *why_no_order_fits(aj_date_order stated) {
    switch (stated) {
    case AJ_DAY_FIRST: return "is not a date with the day first";
    case AJ_MONTH_FIRST: return "is not a date with the month first";
    default: return "is among dates that are written in more than one order";
    }
}

aj_date_reading aj_read_date(const char *text, aj_date_style style) {
    candidates found = find_candidates(text);
    aj_date_reading reading = {.is_date = found.has_form};
    if (!found.orders) {
        reading.fault = "is not a day that exists, in the years 1900 to 2199";
        return reading;
    }
    unsigned orders = found.orders == ANY_ORDER && !allowed_orders(style)
                          ? ANY_ORDER
                          : found.orders & allowed_orders(style);
    if (!orders) {
        reading.fault = why_no_order_fits(style.stated);
        return reading;
    }
    reading.day = found.days[__builtin_ctz(orders)];
    for (size_t bit = 0; bit < AJ_COUNT(found.days); bit++)
        reading.needs_order |= orders >> bit & 1 && found.days[bit] != reading.day;
    if (reading.needs_order)
        reading.fault = "is ambiguous: the order of its day, month and year is not known";
    return reading;
}

/* The letter of a tenor's unit, or 0. */
static char unit_named(const char *word) {
    static const char *const words[] = {"d",      "day", "days", "w",   "wk",   "wks",  "week",
                                        "weeks",  "m",   "mo",   "mos", "mth",  "mths", "month",
                                        "months", "y",   "yr",   "yrs", "year", "years"};
    for (size_t i = 0; i < AJ_COUNT(words); i++)
        if (aj_same_folded(word, words[i]))
            return *words[i];
    return 0;
}

static bool read_count_and_unit(const char *text, aj_tenor *tenor) {
    size_t length = strspn(text, "0123456789.");
    char unit = unit_named(text + length + strspn(text + length, " -")), *end;
    if (!unit)
        return false;
    double count = aj_parse_number(text, &end);
    if (unit == 'y' && count != floor(count)) {
        unit = 'm';
        count *= 12;
    } else if (unit == 'm' && count == 1.5 && aj_is_letter(text[strlen(text) - 2])) {
        unit = 'w'; /* but "1.5m" is more likely millions */
        count = 6;
    }
    if (end != text + length || count != floor(count) || count > INT16_MAX)
        return false;
    *tenor = (aj_tenor){0};
    *(unit == 'y'   ? &tenor->years
      : unit == 'm' ? &tenor->months
      : unit == 'w' ? &tenor->weeks
                    : &tenor->days) = (int16_t)count;
    return true;
}

bool aj_read_tenor(const char *text, aj_tenor *tenor) {
    char capitals[32] = "";
    if (!aj_is_digit(*text) || strlen(text) >= sizeof capitals)
        return false;
    for (size_t i = 0; text[i]; i++)
        capitals[i] = (char)(aj_is_letter(text[i]) ? text[i] & ~0x20 : text[i]);
    return aj_tenor_parse(capitals, tenor, NULL) || read_count_and_unit(text, tenor);
}
