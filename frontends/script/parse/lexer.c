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

/* Three short whole numbers with one separator between them. */
typedef struct triple {
    long part[3];
    size_t digits[3], length;
    char separator;
} triple;

static bool read_triple(const char *at, triple *t) {
    *t = (triple){.separator = at[strspn(at, DIGITS)]};
    if (!t->separator || !strchr("-/.", t->separator))
        return false;
    for (size_t k = 0; k < 3; k++) {
        if (k > 0 && at[t->length++] != t->separator)
            return false;
        t->digits[k] = strspn(at + t->length, DIGITS);
        if (!t->digits[k] || t->digits[k] > 4)
            return false;
        t->part[k] = strtol(at + t->length, NULL, 10);
        t->length += t->digits[k];
    }
    return at[t->length] != '.' || at[t->length + 1] == '.';
}

/* As 2025-12-23, 23/12/2025 or 23.12.2025 has. */
static bool has_full_year(const triple *t) {
    bool is_iso = t->separator == '-' && t->digits[0] == 4;
    if (is_iso && t->digits[1] == 2 && t->digits[2] == 2 && is_year(t->part[0]))
        return true;
    return ((is_year(t->part[0]) || is_iso) && t->part[1] <= 12 && t->part[2] <= 31) ||
           (t->part[0] <= 31 && t->part[1] <= 31 && is_year(t->part[2]));
}

static bool has_short_year(const triple *t) {
    long low = t->part[0] < t->part[1] ? t->part[0] : t->part[1];
    return t->digits[2] == 2 && low >= 1 && low <= 12 && t->part[0] <= 31 && t->part[1] <= 31;
}

static token date(const char *at, const triple *t) {
    aj_date made;
    if (t->separator != '-' || t->digits[0] != 4 || t->digits[1] != 2 || t->digits[2] != 2)
        return fault(t->length, "looks like a date; write one as 2027-03-15, or put spaces around "
                                "the operators if it is arithmetic");
    if (is_in_name(at[t->length]))
        return fault(t->length + name_length(at + t->length), "is not a date such as 2027-03-15");
    if (!aj_date_make((int)t->part[0], (int)t->part[1], (int)t->part[2], &made, NULL))
        return fault(t->length, "is not a date that exists, in the years 1900 to 2199");
    token found = of_kind(T_DATE, t->length);
    found.day = made.day;
    return found;
}

/* Digits with letters after them. */
static token tenor(const char *at, size_t length) {
    char text[32] = "";
    token found = of_kind(T_TENOR, length);
    if (length < sizeof text)
        memcpy(text, at, length);
    if (aj_tenor_parse(text, &found.tenor, NULL))
        return found;
    return fault(length, "is not a number, or a tenor such as 3M or 1Y6M; a product needs its '*'");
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
    triple t;
    bool is_triple = read_triple(at, &t), may_be_date = is_triple && has_short_year(&t);
    if (is_triple && (has_full_year(&t) || (may_be_date && (*at == '0' || t.separator == '.'))))
        return date(at, &t);
    if (is_in_name(at[length]) || (at[length] == '.' && aj_is_digit(at[length + 1])))
        return tenor(at, length + 1 + name_length(at + length + 1));
    if (at[0] == '0' && aj_is_digit(at[1]))
        return fault(length, "has a leading zero; write numbers without thousands separators");
    if (is_percent(at + length))
        return fault(strcspn(at, "%") + 1,
                     "looks like a percentage; write a fraction, such as 0.2 for 20%");
    token found = of_kind(T_NUMBER, length);
    found.may_be_date = may_be_date;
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
    if (strchr("\n+-*/%^<>=,:()[]{}", *at))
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
