#include "frontends/market/number.h"

#include "base/memory.h"
#include "base/unicode.h"

#include <math.h>

enum { LONGEST = 400, LARGEST_EXPONENT = 9999 };

#define DIGITS "0123456789"

static const char *const currencies[] = {"$", "\u20AC", "\u00A3", "\u00A5"};

/* A number taken apart. Its body is digits with marks between them. */
typedef struct parts {
    bool is_negative, has_exponent;
    const char *body;
    size_t length;
    long exponent;
} parts;

static bool skip(const char **at, const char *expected) {
    bool found = **at == *expected && strncmp(*at, expected, strlen(expected)) == 0;
    if (found)
        *at += strlen(expected) + strspn(*at + strlen(expected), " ");
    return found;
}

static bool skip_currency(const char **at) {
    for (size_t i = 0; i < AJ_COUNT(currencies); i++)
        if (skip(at, currencies[i]))
            return true;
    return false;
}

static const char *after_exponent(const char *at, parts *number) {
    if (aj_lower(*at) != 'e')
        return at;
    bool has_sign = at[1] == '-' || at[1] == '+';
    if (!aj_is_digit(at[1 + has_sign]))
        return at;
    char *end;
    double exponent = (double)strtol(at + 1, &end, 10);
    number->has_exponent = true;
    number->exponent = lround(fmax(-LARGEST_EXPONENT, fmin(LARGEST_EXPONENT, exponent)));
    return end;
}

/* [currency] [sign or "("] [currency] body [exponent] ["-", "%" or currency] [")"] */
static bool take_apart(const char *at, parts *number) {
    at += strspn(at, " ");
    bool has_currency = skip_currency(&at);
    bool is_bracketed = skip(&at, "(");
    number->is_negative = is_bracketed || skip(&at, "-");
    if (!number->is_negative)
        skip(&at, "+");
    has_currency = has_currency || skip_currency(&at);
    number->body = at;
    number->length = strspn(at, DIGITS ".,' ");
    while (number->length && at[number->length - 1] == ' ')
        number->length--;
    at = after_exponent(at + number->length, number);
    at += strspn(at, " ");
    if (!number->is_negative && strcmp(at, "-") == 0) /* as ledgers write it */
        number->is_negative = skip(&at, "-");
    if (!has_currency && !skip_currency(&at) && skip(&at, "%"))
        number->exponent -= 2;
    return number->length <= LONGEST && (!is_bracketed || skip(&at, ")")) && !*at;
}

/* Digits, perhaps in groups of three or, as in India, of two and then three. */
static bool is_whole_part(const char *digits, size_t length, char *separator) {
    size_t at = aj_smaller(strspn(digits, DIGITS), length), group = 0;
    *separator = (char)(at < length ? digits[at] : 0);
    if (*separator && (at == 0 || at > 3 || digits[0] == '0'))
        return false;
    for (size_t before = 0; at < length; at += 1 + group, before = group) {
        group = strspn(digits + at + 1, DIGITS);
        bool is_indian_pair = group == 2 && *separator == ',';
        bool has_fit_size = (group == 3 || is_indian_pair) && group >= before;
        if (digits[at] != *separator || !has_fit_size)
            return false;
    }
    return !*separator || group == 3;
}

/* The body's digits times a power of ten. Where both are exact in a double, one operation rounds
 * rightly, and is many times faster than strtod. */
static double magnitude(const parts *number, long exponent) {
    static const double powers[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    char plain[LONGEST + 32];
    size_t count = 0;
    double whole = 0;
    for (size_t i = 0; i < number->length; i++)
        if (aj_is_digit(number->body[i])) {
            plain[count++] = number->body[i];
            whole = 10 * whole + (number->body[i] - '0');
        }
    if (count < AJ_COUNT(powers) && (size_t)labs(exponent) < AJ_COUNT(powers))
        return exponent < 0 ? whole / powers[-exponent] : whole * powers[exponent];
    aj_format(plain + count, 32, "e%ld", exponent);
    return aj_parse_number(plain, NULL);
}

/* Reads the number with the given decimal mark, if it can be. `has_mark` says whether it holds a
 * point or a comma. A percentage moves the exponent, so that 0.1% is exactly 0.001. */
static bool read_with(const parts *number, char decimal, double *value, bool *has_mark) {
    const char *body = number->body, *mark = memchr(body, decimal, number->length);
    size_t whole = mark ? (size_t)(mark - body) : number->length;
    size_t decimals = mark ? number->length - whole - 1 : 0;
    char separator;
    if (!is_whole_part(body, whole, &separator) || whole + decimals == 0)
        return false;
    bool has_plain_decimals = !mark || strspn(mark + 1, DIGITS) == decimals;
    if (!has_plain_decimals || (separator && number->has_exponent))
        return false;
    *has_mark = mark || separator == '.' || separator == ',';
    *value = (number->is_negative ? -1 : 1) * magnitude(number, number->exponent - (long)decimals);
    return true;
}

aj_reading aj_read_number(const char *text, unsigned decimal_marks) {
    parts number = {0};
    double by_point = 0, by_comma = 0;
    bool has_mark = false;
    unsigned fits = 0;
    if (take_apart(text, &number))
        fits = (read_with(&number, '.', &by_point, &has_mark) ? AJ_DECIMAL_POINT : 0) |
               (read_with(&number, ',', &by_comma, &has_mark) ? AJ_DECIMAL_COMMA : 0);
    if (!fits)
        return (aj_reading){.fault = "is not a number"};
    aj_reading reading = {.is_numeric = true};
    if (fits != (AJ_DECIMAL_POINT | AJ_DECIMAL_COMMA))
        reading.shown = fits;
    else if (has_mark)
        fits = decimal_marks;
    else
        fits = AJ_DECIMAL_POINT;
    reading.value = fits == AJ_DECIMAL_COMMA ? by_comma : by_point;
    reading.is_thousands =
        !reading.shown && fabs(reading.value) > fmin(fabs(by_point), fabs(by_comma));
    if (fits != AJ_DECIMAL_POINT && fits != AJ_DECIMAL_COMMA)
        reading.fault = "is ambiguous: its mark could be for decimals or for thousands; add a 0 "
                        "after decimals, or leave a thousands separator out";
    else if (isinf(reading.value))
        reading.fault = "is too large";
    return reading;
}
