/* Adding a file to a market, whole or not at all. */
#include "base/file.h"
#include "base/unicode.h"
#include "frontends/market/market.h"

bool aj_sheet_decode(aj_text *text, const char *name, const char *bytes, size_t length,
                     aj_error *error) {
    bool is_zip = length >= 4 && memcmp(bytes, "PK\3\4", 4) == 0; /* as .xlsx and .ods are */
    bool is_xls = length >= 4 && memcmp(bytes, "\xD0\xCF\x11\xE0", 4) == 0;
    if (is_zip || is_xls)
        return aj_fail(error, AJ_INVALID, "%s is a workbook or an archive; save the sheet as CSV",
                       name);
    return aj_text_decode(text, name, bytes, length, error);
}

bool aj_market_decode(aj_text *text, const char *name, const char *bytes, size_t length,
                      aj_error *error) {
    if (!name)
        return aj_fail(error, AJ_INVALID, "a file needs a path or a name");
    if (length > AJ_MAX_MARKET_BYTES)
        return aj_fail(error, AJ_INVALID, "%s is larger than the limit of %d bytes", name,
                       AJ_MAX_MARKET_BYTES);
    return aj_sheet_decode(text, name, bytes, length, error);
}

/* A shared file may well repeat its lines of text, which no payoff reads. */
static bool must_be_unique(const aj_entry *entry) {
    bool is_text = entry->data.count && entry->data.elements[0].kind != AJ_NUMBER_DATUM;
    return entry->file && !entry->fault && !entry->may_be_title && !is_text;
}

/* Names that differ in case or overlap are caught later, once the payoff says what they mean. */
static bool has_no_repeat(const aj_market *market, aj_error *error) {
    aj_names seen = {0};
    AJ_VECTOR(const aj_entry *) firsts = {0};
    aj_text key = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < market->entries.count; i++) {
        const aj_entry *entry = &market->entries.items[i];
        if (!must_be_unique(entry))
            continue;
        size_t number = aj_name_key(&entry->name, entry->name.count, &key)
                            ? aj_names_add(&seen, key.data)
                            : AJ_NOT_FOUND;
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

static bool has_a_value(const aj_market *market, size_t first, const char *file, aj_error *error) {
    const aj_entry *faulty = NULL;
    for (size_t i = first; i < market->entries.count; i++) {
        const aj_entry *entry = &market->entries.items[i];
        if (!entry->fault || entry->data.count)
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

/* The names of a file are one column, so a date in any of them can settle the order for all. */
static void settle_subscripts(aj_market *market, size_t first) {
    aj_entry *entries = market->entries.items;
    aj_date_style dates = {.stated = market->date_order};
    for (size_t i = first; i < market->entries.count; i++)
        for (size_t k = 0; k < entries[i].name.count; k++)
            aj_learn_date_order(&dates, entries[i].name.subscripts[k].text);
    for (size_t i = first; i < market->entries.count; i++)
        entries[i].dates = dates;
}

static bool add_values(aj_market *market, aj_market_file *file, const char *text, aj_error *error) {
    bool is_json = text[strspn(text, " \t\n")] == '{' || aj_has_extension(file->name, ".json");
    if (!(is_json ? aj_market_add_json : aj_market_add_csv)(market, file, text, error))
        return false;
    settle_subscripts(market, file->first);
    return has_a_value(market, file->first, file->name, error);
}

/* What a file is read as. With no name, it is a market file. */
typedef struct purpose {
    const char *name, *column;
} purpose;

static bool add_file(aj_market *market, const char *path, const char *text, purpose table,
                     aj_error *error) {
    aj_market_file file = {aj_arena_string(&market->arena, path), .first = market->entries.count,
                           .is_table = table.name};
    if (!file.name)
        return aj_fail_memory(error);
    bool ok = table.name ? aj_market_add_table(market, &file, text, table.name, table.column, error)
                         : add_values(market, &file, text, error);
    file.end = market->entries.count;
    if (ok && has_no_repeat(market, error) &&
        (aj_push(&market->files, file) || aj_fail_memory(error)))
        return true;
    market->entries.count = file.first;
    return false;
}

static bool read_text(aj_market *market, const char *path, const char *text, size_t length,
                      purpose table, aj_error *error) {
    aj_text plain = {0};
    bool ok = aj_market_ready(market, error) &&
              aj_market_decode(&plain, path, text, length, error) &&
              add_file(market, path, plain.data, table, error);
    aj_text_free(&plain);
    return ok;
}

static bool read_path(aj_market *market, const char *path, purpose table, aj_error *error) {
    aj_text bytes = {0};
    bool ok = aj_file_read(path ? path : "", AJ_MAX_MARKET_BYTES, &bytes, error) &&
              read_text(market, path, bytes.data, bytes.length, table, error);
    aj_text_free(&bytes);
    return ok;
}

bool aj_market_read_text(aj_market *market, const char *name, const char *text, size_t length,
                         aj_error *error) {
    return read_text(market, name, text, length, (purpose){0}, error);
}

bool aj_market_read(aj_market *market, const char *path, aj_error *error) {
    return read_path(market, path, (purpose){0}, error);
}

static bool has_name(const char *name, aj_error *error) {
    return (name && *name) || aj_fail(error, AJ_INVALID, "a table needs a name");
}

bool aj_market_read_table_text(aj_market *market, const char *name, const char *file,
                               const char *text, size_t length, const char *column,
                               aj_error *error) {
    return has_name(name, error) &&
           read_text(market, file, text, length, (purpose){name, column}, error);
}

bool aj_market_read_table(aj_market *market, const char *name, const char *path, const char *column,
                          aj_error *error) {
    return has_name(name, error) && read_path(market, path, (purpose){name, column}, error);
}
