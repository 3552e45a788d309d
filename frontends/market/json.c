/* A market file as JSON: one object of values and lists. The keys of an object inside it are
 * subscripts, so {"spot": {"SPX": 6000}} is the same as {"spot[SPX]": 6000}. */
#include "frontends/market/market.h"
#include "frontends/market/units.h"

#include <jansson.h>

enum { LONGEST_NESTED_NAME = 1000 }; /* each value below it repeats it */

typedef struct importer {
    aj_market *market;
    aj_market_file *file;
    const char *at; /* how far the search for lines has come */
    int line;
    aj_text name; /* of the value being read */
    aj_axis axes[AJ_MAX_AXES];
    size_t axis_count;
    AJ_VECTOR(aj_datum) elements;
    aj_arena scratch; /* for the value's text; `failed` once any memory has run out */
    aj_sentence fault;
    aj_error *error;
} importer;

/* jansson keeps the order of keys but not their lines, so this finds the colon after the next. */
static void pass_key(importer *in) {
    for (bool quoted = false; *in->at;) {
        char c = *in->at++;
        if (quoted && c == '\\')
            in->at++; /* past the escaped character */
        else if (c == '"')
            quoted = !quoted;
        else if (c == '\n')
            in->line++;
        else if (c == ':' && !quoted)
            break;
    }
}

static void pass_keys_inside(importer *in, json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++)
        pass_keys_inside(in, json_array_get(value, i));
    for (void *it = json_object_iter(value); it; it = json_object_iter_next(value, it)) {
        pass_key(in);
        pass_keys_inside(in, json_object_iter_value(it));
    }
}

/* ---- A value, or lists of them ---- */

/* NULL for what is no string. */
static const char *text_of(importer *in, const json_t *item) {
    char *text = aj_arena_string(&in->scratch, json_string_value(item));
    return text ? aj_trim(text) : NULL;
}

/* These two add elements, or say what is wrong. A number may be in quotes. */
static const char *add_element(importer *in, const json_t *item) {
    if (json_is_null(item))
        return "has no value: it is null";
    if (json_is_boolean(item))
        return "must be a number, a date, a tenor or text";
    const char *text = text_of(in, item);
    aj_cell_reading reading = {.datum.number = json_number_value(item)};
    if (text)
        reading = aj_read_value(text, aj_market_style(in->market));
    aj_sentence fault;
    if (reading.fault)
        return aj_say(&in->fault, "has the value %s",
                      aj_say_fault(&fault, in->market, text, reading));
    in->scratch.failed |= !aj_push(&in->elements, reading.datum);
    return NULL;
}

static const char *add_elements(importer *in, const json_t *value, size_t depth) {
    bool is_element = depth == in->axis_count;
    if (is_element ? json_is_array(value) || json_is_object(value)
                   : !json_is_array(value) || json_array_size(value) != in->axes[depth].length)
        return "must be a flat list, or a list of rows that have one shape";
    const char *fault = is_element ? add_element(in, value) : NULL;
    for (size_t i = 0; !fault && i < json_array_size(value); i++)
        fault = add_elements(in, json_array_get(value, i), depth + 1);
    return fault;
}

/* The first row at each depth gives the shape. */
static void find_axes(importer *in, const json_t *value) {
    for (in->axis_count = 0; json_is_array(value) && in->axis_count < AJ_MAX_AXES;) {
        in->axes[in->axis_count++] = (aj_axis){.length = json_array_size(value)};
        value = json_array_get(value, 0);
    }
}

static bool add_entry(importer *in, json_t *value, const char *fault) {
    static const aj_axis_label no_labels[1];
    aj_entry entry = {.name.text = in->name.data, .file = in->file->name, .line = in->line};
    entry.written = text_of(in, value);
    if (entry.written && aj_names_unit(entry.written))
        in->file->unit_line = entry.line;
    in->elements.count = 0;
    find_axes(in, value);
    if (json_is_object(value))
        in->axes[in->axis_count++] = (aj_axis){0, no_labels};
    entry.fault = fault || json_is_object(value) ? fault : add_elements(in, value, 0);
    if (!entry.fault)
        entry.data = (aj_data){in->axes, in->axis_count, in->elements.items, in->elements.count};
    pass_keys_inside(in, value);
    bool ok = in->scratch.failed ? aj_fail_memory(in->error)
                                 : aj_market_add(in->market, entry, in->error);
    aj_arena_free(&in->scratch);
    return ok;
}

/* ---- Objects ---- */

static bool add_value(importer *in, json_t *value, size_t depth);

static bool add_under(importer *in, const char *key, const char *quote, json_t *value,
                      size_t depth) {
    size_t length = in->name.length;
    aj_text_printf(&in->name, depth ? "[%s%s%s]" : "%s%s%s", quote, key, quote);
    bool ok = in->name.failed ? aj_fail_memory(in->error) : add_value(in, value, depth + 1);
    in->name.length = length;
    return ok;
}

static bool add_member(importer *in, const char *key, json_t *value, size_t depth) {
    pass_key(in);
    char *copy = strdup(key);
    if (!copy)
        return aj_fail_memory(in->error);
    const char *text = aj_trim(copy);
    /* A key is a label, even where it looks like a position or holds brackets. */
    bool needs_quotes =
        aj_position_of((aj_subscript){.text = text}) != AJ_NOT_FOUND || strchr(text, ']');
    bool ok = add_under(in, text, depth && needs_quotes ? "\"" : "", value, depth);
    free(copy);
    return ok;
}

static bool add_members(importer *in, json_t *object, size_t depth) {
    bool ok = true;
    for (void *it = json_object_iter(object); ok && it; it = json_object_iter_next(object, it))
        ok = add_member(in, json_object_iter_key(it), json_object_iter_value(it), depth);
    return ok;
}

static bool add_records(importer *in, const json_t *list, size_t depth) {
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(list); i++) {
        aj_sentence position;
        ok = add_under(in, aj_say(&position, "%zu", i), "", json_array_get(list, i), depth);
    }
    return ok;
}

static bool add_value(importer *in, json_t *value, size_t depth) {
    bool has_members = json_object_size(value),
         has_records = json_is_object(json_array_get(value, 0));
    if (!has_members && !has_records)
        return add_entry(in, value, NULL);
    if (depth > AJ_MAX_AXES || in->name.length > LONGEST_NESTED_NAME)
        return add_entry(in, value, "is nested past the limit");
    return has_members ? add_members(in, value, depth) : add_records(in, value, depth);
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
    ok = ok && add_members(&in, root, 0);
    free(in.elements.items);
    aj_text_free(&in.name);
    json_decref(root);
    return ok;
}
