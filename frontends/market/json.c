/* A market file as JSON: one object, of numbers and lists of numbers. */
#include "frontends/market/market.h"
#include "frontends/market/number.h"
#include "frontends/market/units.h"

#include <jansson.h>

typedef struct importer {
    aj_market *market;
    aj_market_file *file;
    const char *at; /* how far the search for lines has come */
    int line, depth;
    AJ_VECTOR(double) values;
    aj_sentence fault;
    aj_error *error;
} importer;

/* jansson keeps the order of keys but not their lines, so this finds the colon after the next. */
static int next_key_line(importer *in) {
    for (bool quoted = false; *in->at;) {
        char c = *in->at++;
        if (quoted && c == '\\')
            in->at++; /* past the escaped character */
        else if (c == '"')
            quoted = !quoted;
        else if (c == '\n')
            in->line++;
        if (quoted)
            continue;
        if (c == '{' || c == '[')
            in->depth++;
        else if (c == '}' || c == ']')
            in->depth--;
        if (c == ':' && in->depth == 1)
            break;
    }
    return in->line;
}

/* Adds a number, which may be in quotes, or says what is wrong with it. */
static const char *add_number(importer *in, const json_t *item) {
    if (json_is_null(item))
        return "has no value: it is null";
    if (!json_is_number(item) && !json_is_string(item))
        return "must be a number or a flat list of numbers";
    const char *text = json_string_value(item);
    aj_reading reading = {.value = json_number_value(item)};
    if (text)
        reading = aj_read_number(text, strchr(text, ',') ? 0 : AJ_DECIMAL_POINT);
    if (reading.fault)
        return aj_say(&in->fault, "has the value \"%s\", which %s",
                      aj_label_of(text, AJ_WHOLE).text, reading.fault);
    in->values.items[in->values.count++] = reading.value;
    return NULL;
}

static bool add_member(importer *in, const char *key, const json_t *value) {
    aj_entry entry = {
        .file = in->file->name, .line = next_key_line(in), .is_array = json_is_array(value)};
    if (json_is_string(value) && aj_names_unit(json_string_value(value)))
        in->file->unit_line = entry.line;
    size_t count = entry.is_array ? json_array_size(value) : 1;
    char *name = strdup(key);
    in->values.count = 0;
    bool ok = (name && aj_reserve(&in->values, count)) || aj_fail_memory(in->error);
    for (size_t i = 0; ok && !entry.fault && i < count; i++)
        entry.fault = add_number(in, entry.is_array ? json_array_get(value, i) : value);
    entry.name = ok ? aj_trim(name) : NULL;
    entry.values = in->values.items;
    entry.count = in->values.count;
    ok = ok && aj_market_add(in->market, entry, in->error);
    free(name);
    return ok;
}

static bool refuse_syntax(const char *file, const json_error_t *why, aj_error *error) {
    enum json_error_code code = json_error_code(why);
    if (code == json_error_out_of_memory || !*why->text)
        return aj_fail_memory(error);
    const char *fault = "this is not valid JSON";
    if (code == json_error_duplicate_key)
        fault = "a name is given twice";
    else if (code == json_error_stack_overflow)
        fault = "this is nested past the limit";
    return aj_fail_at(error, file, why->line, "%s: %s", fault, why->text);
}

bool aj_market_add_json(aj_market *market, aj_market_file *file, const char *text,
                        aj_error *error) {
    if (!text[strspn(text, " \t\n")])
        return true;
    json_error_t why;
    json_t *root =
        json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL | JSON_DECODE_ANY, &why);
    if (!root)
        return refuse_syntax(file->name, &why, error);
    importer in = {.market = market, .file = file, .at = text, .line = 1, .error = error};
    bool ok = json_is_object(root) ||
              aj_fail_at(error, file->name, 1, "expected one JSON object, such as {\"spot\": 100}");
    for (void *it = json_object_iter(root); ok && it; it = json_object_iter_next(root, it))
        ok = add_member(&in, json_object_iter_key(it), json_object_iter_value(it));
    free(in.values.items);
    json_decref(root);
    return ok;
}
