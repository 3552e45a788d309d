#include "frontends/script/parse/lexer.h"

#include "base/memory.h"
#include "base/unicode.h"

#include <adjoin/script.h>
#include <math.h>

#define DIGITS "0123456789"
#define BLANKS " \t\f\v"

static const char *const keywords[] = {"and",    "const",   "else",   "for", "if",
                                       "in",     "input",   "not",    "op",  "or",
                                       "output", "require", "return", "use"};

static const struct {
    char text[3];
    int kind;
    const char *fault;
} pairs[] = {
    {"..", T_RANGE, NULL},
    {">=", T_AT_LEAST, NULL},
    {"<=", T_AT_MOST, NULL},
    {"==", T_EQUAL, NULL},
    {"!=", T_UNEQUAL, NULL},
    {"+=", T_UPDATE, NULL},
    {"-=", T_UPDATE, NULL},
    {"*=", T_UPDATE, NULL},
    {"/=", T_UPDATE, NULL},
    {"**", T_FAULT, "is not an operator; a power is written '^'"},
    {"//", T_FAULT, "is not an operator; a comment starts with '#'"},
    {"&&", T_FAULT, "is not an operator; write 'and'"},
    {"||", T_FAULT, "is not an operator; write 'or'"},
};

static token of_kind(int kind, size_t length) {
    return (token){.kind = kind, .length = (uint32_t)length};
}

static token fault(size_t length, const char *cause) {
    return (token){.kind = T_FAULT, .length = (uint32_t)length, .fault = cause};
}

static bool is_in_name(char c) { return aj_is_letter(c) || aj_is_digit(c) || c == '_'; }

static size_t name_length(const char *at) {
    size_t length = 0;
    while (is_in_name(at[length]))
        length++;
    return length;
}

static token name(const char *at) {
    size_t length = name_length(at);
    if (length > AJ_MAX_SCRIPT_NAME)
        return fault(length, "is past the limit on the length of a name");
    for (size_t k = 0; k < AJ_COUNT(keywords); k++)
        if (strncmp(at, keywords[k], length) == 0 && !keywords[k][length])
            return of_kind(T_AND + (int)k, length);
    return of_kind(T_NAME, length);
}

static bool is_year(long number) { return number >= 1900 && number < 2200; }

/* The length of a date such as 2025-12-23, 23/12/2025 or 23.12.2025, or 0. */
static size_t date_length(const char *at) {
    long part[3];
    size_t digits[3], length = 0;
    char separator = at[strspn(at, DIGITS)];
    if (!separator || !strchr("-/.", separator))
        return 0;
    for (size_t k = 0; k < 3; k++) {
        if (k > 0 && at[length++] != separator)
            return 0;
        digits[k] = strspn(at + length, DIGITS);
        if (!digits[k] || digits[k] > 4)
            return 0;
        part[k] = strtol(at + length, NULL, 10);
        length += digits[k];
    }
    bool starts_with_year = is_year(part[0]) || (digits[0] == 4 && separator == '-');
    bool year_first = starts_with_year && part[1] <= 12 && part[2] <= 31;
    bool year_last = part[0] <= 31 && part[1] <= 31 && is_year(part[2]);
    return (year_first || year_last) && at[length] != '.' ? length : 0;
}

/* After a number, whether a '%' reads as "per cent" and not as the remainder. A sign or the next
 * statement would otherwise pass for its right operand. */
static bool is_percent(const char *after) {
    const char *sign = after + strspn(after, BLANKS);
    if (*sign != '%')
        return false;
    const char *next = sign + 1 + strspn(sign + 1, BLANKS);
    bool touches_number = sign == after, has_space_after = next > sign + 1;
    if (touches_number && has_space_after)
        return true;
    bool has_operand = is_in_name(*next) || *next == '(' || *next == '.';
    if (has_operand)
        return false;
    bool has_negative_divisor = *next == '-' && next[1] != ' ';
    bool is_continued = *next == '\n' && next[1] == ' ';
    return touches_number || !(has_negative_divisor || is_continued);
}

static size_t number_length(const char *at) {
    size_t length = strspn(at, DIGITS);
    if (at[length] == '.' && at[length + 1] != '.')
        length += 1 + strspn(at + length + 1, DIGITS);
    if (aj_lower(at[length]) != 'e')
        return length;
    size_t exponent = length + 1 + (at[length + 1] == '+' || at[length + 1] == '-');
    return aj_is_digit(at[exponent]) ? exponent + strspn(at + exponent, DIGITS) : length;
}

static token number(const char *at) {
    size_t length = number_length(at);
    if (date_length(at))
        return fault(date_length(at), "looks like a date; give a time as a number of years, or put "
                                      "spaces around the operators if it is arithmetic");
    if (is_in_name(at[length]) || (at[length] == '.' && aj_is_digit(at[length + 1])))
        return fault(length + 1 + name_length(at + length + 1),
                     "is not a number, and a product needs its '*'");
    if (at[0] == '0' && aj_is_digit(at[1]))
        return fault(length, "has a leading zero; write numbers without thousands separators");
    if (is_percent(at + length))
        return fault(strcspn(at, "%") + 1,
                     "looks like a percentage; write a fraction, such as 0.2 for 20%");
    token found = of_kind(T_NUMBER, length);
    found.number = aj_parse_number(at, NULL);
    return isinf(found.number) ? fault(length, "is too large for a number") : found;
}

static token string(const char *at) {
    size_t length = 1 + strcspn(at + 1, "\"\n");
    return at[length] == '"' ? of_kind(T_STRING, length + 1)
                             : fault(1, "opens a string that this line does not close");
}

static token symbol(const char *at) {
    for (size_t k = 0; k < AJ_COUNT(pairs); k++)
        if (at[0] == pairs[k].text[0] && at[1] == pairs[k].text[1])
            return (token){.kind = pairs[k].kind, .length = 2, .fault = pairs[k].fault};
    if (strchr("\n+-*/%^<>=,()[]{}", *at))
        return of_kind(*at, 1);
    if (*at == ';')
        return fault(1, "is not needed, since a statement ends with its line");
    if (*at == '\'')
        return fault(1, "has no meaning here; a string goes in double quotes");
    size_t length = 1;
    while (aj_continues_character(at[length]))
        length++;
    return fault(length, length > 1
                             ? "is not ASCII, which only comments and strings may depart from"
                             : "has no meaning here");
}

token aj_lex(const char *text, token previous) {
    const char *at = text + previous.at.offset + previous.length;
    at += strspn(at, BLANKS);
    if (*at == '#')
        at += strcspn(at, "\n");
    token next;
    if (!*at)
        next = of_kind(T_END, 0);
    else if (aj_is_digit(*at) || (*at == '.' && aj_is_digit(at[1])))
        next = number(at);
    else if (is_in_name(*at))
        next = name(at);
    else
        next = *at == '"' ? string(at) : symbol(at);
    next.at = (place){(uint32_t)(at - text), previous.at.line + (previous.kind == T_NEWLINE)};
    return next;
}
