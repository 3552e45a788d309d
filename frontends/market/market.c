#include "frontends/market/market.h"

#include "base/file.h"
#include "base/unicode.h"
#include "frontends/market/number.h"

#include <math.h>

#define BLANKS " \t\n"

typedef AJ_VECTOR(double) numbers;

static const struct {
    const char *c_name;
    const char *before, *after; /* the name, in advice */
} options[AJ_MARKET_OPTIONS] = {
    [AJ_MARKET_VALUES] = {"aj_market_set or aj_market_read", "supply it with ", ""},
    [AJ_MARKET_ALLOW_DEFAULTS] = {"aj_market_allow_defaults", "", " keeps the payoff's value"},
    [AJ_MARKET_IGNORE_UNKNOWN] = {"aj_market_ignore_unknown", "", " skips such names"},
    [AJ_MARKET_DATE_ORDER] = {"aj_market_date_order", "say which comes first with ", ""},
};

static const char *option_name(const aj_market *market, aj_market_option option) {
    return market ? market->option_names[option] : options[option].c_name;
}

aj_advice aj_market_advise(const aj_market *market, aj_market_option option) {
    const char *name = option_name(market, option);
    aj_advice advice = {""};
    if (name)
        aj_format(advice.text, sizeof advice.text, "; %s%s%s", options[option].before, name,
                  options[option].after);
    return advice;
}

aj_market aj_market_empty_like(const aj_market *other) {
    aj_market empty = {0};
    for (int option = 0; option < AJ_MARKET_OPTIONS; option++)
        empty.option_names[option] = option_name(other, option);
    return empty;
}

aj_market *aj_market_new(void) {
    aj_market *market = malloc(sizeof *market);
    if (market)
        *market = aj_market_empty_like(NULL);
    return market;
}

void aj_market_free(aj_market *market) {
    if (!market)
        return;
    free(market->entries.items);
    free(market->files.items);
    aj_arena_free(&market->arena);
    free(market);
}

void aj_market_allow_defaults(aj_market *market, bool allow) {
    if (market)
        market->allow_defaults = allow;
}

void aj_market_ignore_unknown(aj_market *market, bool ignore) {
    if (market)
        market->ignore_unknown = ignore;
}

void aj_market_date_order(aj_market *market, aj_date_order order) {
    if (market)
        market->date_order = order;
}

void aj_refuse_line(aj_error *error, const char *file, int line, const char *format, ...) {
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    aj_vformat(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (file)
        aj_error_set(error, AJ_INVALID, "%s:%d: %s", file, line, cause);
    else
        aj_error_set(error, AJ_INVALID, "%s", cause);
}

aj_label aj_label_of(const char *name, size_t index) {
    aj_label label;
    size_t length = strnlen(name, sizeof label.text - 32);
    while (length && aj_continues_character(name[length]))
        length--;
    aj_format(label.text, sizeof label.text, index == AJ_WHOLE ? "%.*s%s" : "%.*s%s[%zu]",
              (int)length, name, name[length] ? "..." : "", index);
    for (char *c = label.text; *c; c++)
        if (aj_is_control(*c))
            *c = '?';
    return label;
}

const char *aj_say(aj_sentence *sentence, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    aj_vformat(sentence->text, sizeof sentence->text, format, arguments);
    va_end(arguments);
    return sentence->text;
}

size_t aj_split_index(const char *name, size_t *index) {
    *index = AJ_WHOLE;
    const char *open = strrchr(name, '[');
    if (!open || open == name)
        return strlen(name);
    const char *digits = open + 1 + strspn(open + 1, " ");
    size_t count = strspn(digits, "0123456789");
    const char *close = digits + count + strspn(digits + count, " ");
    if (!count || count > 9 || strcmp(close, "]") != 0)
        return strlen(name);
    *index = (size_t)strtol(digits, NULL, 10);
    while (open > name + 1 && open[-1] == ' ')
        open--;
    return (size_t)(open - name);
}

bool aj_market_add(aj_market *market, aj_entry entry, aj_error *error) {
    aj_arena *arena = &market->arena;
    arena->failed = false; /* an earlier failure leaves the market usable */
    size_t length = aj_split_index(entry.name, &entry.index);
    if (entry.index != AJ_WHOLE && entry.is_array && !entry.fault)
        entry.fault = "is one element, but is given a list";
    char *name = aj_arena_array(arena, length + 1, char);
    entry.name = name ? memcpy(name, entry.name, length) : NULL;
    entry.values = aj_arena_copy(arena, entry.values, entry.count, sizeof *entry.values);
    entry.fault = aj_arena_string(arena, entry.fault);
    entry.doubt = aj_arena_string(arena, entry.doubt);
    return (!arena->failed && aj_push(&market->entries, entry)) || aj_fail_memory(error);
}

static bool exists(const aj_market *market, aj_error *error) {
    return market ||
           aj_fail(error, AJ_NO_MEMORY, "there is no market; making it ran out of memory");
}

bool aj_market_name_option(aj_market *market, aj_market_option option, const char *name,
                           aj_error *error) {
    if (!exists(market, error))
        return false;
    if ((size_t)option >= AJ_MARKET_OPTIONS)
        return aj_fail(error, AJ_INVALID, "a market has no option numbered %d", (int)option);
    const char *copy = aj_arena_string(&market->arena, name);
    if (name && !copy)
        return aj_fail_memory(error);
    market->option_names[option] = copy;
    return true;
}

static bool set(aj_market *market, aj_entry entry, aj_error *error) {
    if (!entry.name || !*entry.name)
        return aj_fail(error, AJ_INVALID, "a value to set needs a name");
    for (size_t i = 0; i < entry.count; i++)
        if (!isfinite(entry.values[i]))
            return aj_fail(error, AJ_INVALID, "'%s' must be finite, not %g", entry.name,
                           entry.values[i]);
    return exists(market, error) && aj_market_add(market, entry, error);
}

bool aj_market_set_number(aj_market *market, const char *name, double value, aj_error *error) {
    return set(market, (aj_entry){.name = name, .values = &value, .count = 1}, error);
}

bool aj_market_set_array(aj_market *market, const char *name, const double *values, size_t count,
                         aj_error *error) {
    return set(market, (aj_entry){.name = name, .values = values, .count = count, .is_array = true},
               error);
}

char *aj_trim(char *text) {
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length && strchr(BLANKS, text[length - 1]))
        text[--length] = '\0';
    return text;
}

/* A comma or space here is more likely a list without its brackets than part of one number. */
static bool add_typed(numbers *list, const char *name, const char *text, aj_error *error) {
    aj_reading reading = aj_read_number(text, AJ_DECIMAL_POINT);
    bool has_grouping_space = !reading.fault && strchr(text, ' ') && !strchr(text, '%');
    if (strchr(text, ',') || has_grouping_space)
        reading.fault = "is not one number; use a decimal point, and put a list in brackets with "
                        "commas, as in [1.5, 2]";
    if (reading.fault)
        return aj_fail(error, AJ_INVALID, "cannot set '%s' to '%s', which %s", name, text,
                       reading.fault);
    return aj_push(list, reading.value) || aj_fail_memory(error);
}

static bool add_typed_list(numbers *list, const char *name, char *text, aj_error *error) {
    for (char *rest = aj_trim(text); rest && *rest;) {
        char *item = aj_trim(strsep(&rest, ","));
        if (item[0] == '0' && aj_is_digit(item[1]))
            return aj_fail(error, AJ_INVALID,
                           "cannot set '%s': '%s' has a leading zero; write numbers without "
                           "thousands separators",
                           name, item);
        if (!add_typed(list, name, item, error))
            return false;
    }
    return true;
}

static bool set_from(aj_market *market, char *text, aj_error *error) {
    char *equals = strchr(text, '=');
    if (!equals)
        return aj_fail(error, AJ_INVALID, "cannot set '%s': expected NAME=VALUE", text);
    *equals = '\0';
    char *name = aj_trim(text), *value = aj_trim(equals + 1);
    bool is_array = *value == '[' && value[strlen(value) - 1] == ']';
    if (is_array)
        value[strlen(value) - 1] = '\0';
    numbers list = {0};
    bool ok = is_array ? add_typed_list(&list, name, value + 1, error)
                       : add_typed(&list, name, value, error);
    aj_entry entry = {
        .name = name, .values = list.items, .count = list.count, .is_array = is_array};
    ok = ok && set(market, entry, error);
    free(list.items);
    return ok;
}

bool aj_market_set(aj_market *market, const char *assignment, aj_error *error) {
    aj_text text = {0};
    assignment = assignment ? assignment : "";
    bool ok = aj_text_decode(&text, "a value to set", assignment, strlen(assignment), error) &&
              set_from(market, text.data, error);
    aj_text_free(&text);
    return ok;
}

bool aj_market_decode(aj_text *text, const char *name, const char *bytes, size_t length,
                      aj_error *error) {
    if (!name)
        return aj_fail(error, AJ_INVALID, "a file needs a path or a name");
    if (length > AJ_MAX_MARKET_BYTES)
        return aj_fail(error, AJ_INVALID, "%s is larger than the limit of %d bytes", name,
                       AJ_MAX_MARKET_BYTES);
    bool is_zip = length >= 4 && memcmp(bytes, "PK\3\4", 4) == 0; /* as .xlsx and .ods are */
    bool is_xls = length >= 4 && memcmp(bytes, "\xD0\xCF\x11\xE0", 4) == 0;
    if (is_zip || is_xls)
        return aj_fail(error, AJ_INVALID, "%s is a workbook or an archive; save the sheet as CSV",
                       name);
    return aj_text_decode(text, name, bytes, length, error);
}

/* Names that differ in case or overlap are caught later, once the payoff says what they mean. */
static bool has_no_repeat(const aj_market *market, aj_error *error) {
    aj_names seen = {0};
    AJ_VECTOR(const aj_entry *) firsts = {0};
    aj_text key = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < market->entries.count; i++) {
        const aj_entry *entry = &market->entries.items[i];
        if (!entry->file || entry->fault || entry->may_be_title)
            continue;
        key.length = 0;
        aj_text_printf(&key, "%s[%zu]", entry->name, entry->index);
        size_t number = key.failed ? AJ_NOT_FOUND : aj_names_add(&seen, key.data);
        if (number < firsts.count)
            ok = aj_refuse_repeat(entry, firsts.items[number], error);
        else
            ok = (number != AJ_NOT_FOUND && aj_push(&firsts, entry)) || aj_fail_memory(error);
    }
    aj_names_free(&seen);
    aj_text_free(&key);
    free(firsts.items);
    return ok;
}

bool aj_refuse_repeat(const aj_entry *entry, const aj_entry *first, aj_error *error) {
    return aj_fail_at(error, entry->file, entry->line,
                      "'%s' is a duplicate: it is given twice, first at %s:%d",
                      aj_label_of(entry->name, entry->index).text, first->file, first->line);
}

bool aj_refuse_fault(const aj_entry *entry, aj_error *error) {
    return aj_fail_at(error, entry->file, entry->line, "'%s' %s",
                      aj_label_of(entry->name, entry->index).text, entry->fault);
}

static bool has_a_value(const aj_market *market, size_t first, const char *file, aj_error *error) {
    const aj_entry *faulty = NULL;
    for (size_t i = first; i < market->entries.count; i++) {
        const aj_entry *entry = &market->entries.items[i];
        if (!entry->fault || entry->count)
            return true;
        if (!faulty || faulty->may_be_title)
            faulty = entry;
    }
    if (!faulty)
        return aj_fail(error, AJ_INVALID, "%s is empty: it holds no names and values", file);
    aj_refuse_fault(faulty, error);
    bool has_other_lines = market->entries.count > first + 1;
    if (error && has_other_lines)
        aj_error_set(error, AJ_INVALID, "%s; nor does any other line hold a name and a number",
                     error->message);
    return false;
}

static bool add_file(aj_market *market, const char *name, const char *text, aj_error *error) {
    aj_market_file file = {aj_arena_string(&market->arena, name), .first = market->entries.count};
    if (!file.name)
        return aj_fail_memory(error);
    const char *extension = strrchr(name, '.');
    bool is_json =
        text[strspn(text, BLANKS)] == '{' || (extension && aj_same_folded(extension, ".json"));
    bool ok = (is_json ? aj_market_add_json : aj_market_add_csv)(market, &file, text, error) &&
              has_a_value(market, file.first, name, error) && has_no_repeat(market, error);
    file.end = market->entries.count;
    if (ok && (aj_push(&market->files, file) || aj_fail_memory(error)))
        return true;
    market->entries.count = file.first;
    return false;
}

bool aj_market_read_text(aj_market *market, const char *name, const char *text, size_t length,
                         aj_error *error) {
    aj_text plain = {0};
    bool ok = exists(market, error) && aj_market_decode(&plain, name, text, length, error) &&
              add_file(market, name, plain.data, error);
    aj_text_free(&plain);
    return ok;
}

bool aj_market_read(aj_market *market, const char *path, aj_error *error) {
    aj_text bytes = {0};
    bool ok = aj_file_read(path ? path : "", AJ_MAX_MARKET_BYTES, &bytes, error) &&
              aj_market_read_text(market, path, bytes.data, bytes.length, error);
    aj_text_free(&bytes);
    return ok;
}
