/* An assignment as a person types it: "spot[SPX]=101", "zero={1Y: 3%, 2Y: 4%}" or "vol+=1%". */
#include "base/unicode.h"
#include "frontends/market/datum.h"
#include "frontends/market/market.h"
#include "frontends/market/shift.h"

#define BLANKS " \t\n"

typedef AJ_VECTOR(aj_axis_label) label_list;

typedef struct parser {
    const aj_market *market;
    const char *name, *at;
    aj_axis axes[AJ_MAX_AXES]; /* each as the first row at its depth has it */
    bool has_axis[AJ_MAX_AXES];
    size_t axis_count;
    AJ_VECTOR(aj_datum) elements;
    aj_arena arena;
    aj_error *error;
} parser;

/* A value or a label, without any quotes. */
typedef aj_subscript word;

static bool refuse(const parser *p, const char *cause) {
    return aj_fail(p->error, AJ_INVALID, "cannot set '%s': %s", p->name, cause);
}

static bool refuse_text(const parser *p, const char *text, aj_cell_reading reading) {
    aj_sentence fault;
    return aj_fail(p->error, AJ_INVALID, "cannot set '%s' to %s", p->name,
                   aj_say_fault(&fault, p->market, text, reading));
}

static bool accept(parser *p, char expected) {
    p->at += strspn(p->at, BLANKS);
    bool is_there = *p->at == expected;
    p->at += is_there;
    return is_there;
}

/* word: '"' text '"' | text up to one of `stops` */
static bool read_word(parser *p, const char *stops, word *read) {
    bool is_quoted = accept(p, '"');
    size_t length = strcspn(p->at, is_quoted ? "\"" : stops);
    char *text = aj_arena_array(&p->arena, length + 1, char);
    if (!text)
        return aj_fail_memory(p->error);
    memcpy(text, p->at, length);
    p->at += length;
    *read = (word){is_quoted ? text : aj_trim(text), is_quoted};
    return !is_quoted || accept(p, '"') || refuse(p, "a quote is never closed");
}

/* A comma or space here is more likely a list without its brackets than part of one number. */
static aj_cell_reading read_typed(const parser *p, const char *text, bool is_in_list) {
    aj_cell_reading reading = aj_read_value(text, aj_market_style(p->market));
    bool is_number = reading.datum.kind == AJ_NUMBER_DATUM;
    bool has_grouping_space = is_number && strchr(text, ' ') && !strchr(text, '%');
    if ((strchr(text, ',') && reading.datum.kind != AJ_DATE_DATUM) || has_grouping_space)
        reading.fault = "is not one number; use a decimal point, and put a list in brackets with "
                        "commas, as in [1.5, 2]";
    else if (is_number && is_in_list && text[0] == '0' && aj_is_digit(text[1]))
        reading.fault = "has a leading zero; write numbers without thousands separators";
    else if (reading.fault && reading.datum.kind == AJ_TEXT_DATUM && *text)
        reading.fault = "is not a number, a date or a tenor; text like this needs double quotes";
    return reading;
}

static bool refuse_ragged(const parser *p) {
    return refuse(p, "the rows of a table need one length, and the same labels in the same order");
}

static bool read_element(parser *p, size_t depth) {
    if (depth < p->axis_count)
        return refuse_ragged(p);
    word read;
    if (!read_word(p, depth ? ",]}" : "", &read))
        return false;
    aj_cell_reading reading = {.datum = {AJ_TEXT_DATUM, .text = read.text}};
    if (!read.is_quoted)
        reading = read_typed(p, read.text, depth);
    if (reading.fault)
        return refuse_text(p, read.text, reading);
    return aj_push(&p->elements, reading.datum) || aj_fail_memory(p->error);
}

/* label: word ':' */
static bool read_label(parser *p, label_list *labels) {
    word read;
    if (!read_word(p, ":,}", &read))
        return false;
    if (!accept(p, ':') || !*read.text)
        return refuse(p, "expected a label and a colon before each value, as in {SPX: 6000}");
    aj_cell_reading reading = {.datum = aj_datum_from_label(read.text)};
    if (!read.is_quoted)
        reading = aj_read_label(read.text, aj_market_style(p->market));
    if (reading.fault)
        return refuse_text(p, read.text, reading);
    aj_axis_label label = aj_keep_label(reading.datum, &p->arena);
    return (label.text && aj_push(labels, label)) || aj_fail_memory(p->error);
}

static bool is_same_axis(aj_axis a, aj_axis b) {
    bool is_same = a.length == b.length && !a.labels == !b.labels;
    for (size_t i = 0; is_same && a.labels && i < a.length; i++)
        is_same = strcmp(a.labels[i].text, b.labels[i].text) == 0;
    return is_same;
}

static bool end_row(parser *p, size_t depth, aj_axis axis) {
    if (p->has_axis[depth])
        return is_same_axis(p->axes[depth], axis) || refuse_ragged(p);
    p->has_axis[depth] = true;
    p->axes[depth] = axis;
    return true;
}

static bool read_value(parser *p, size_t depth);

/* The items of a row, up to and including its `close`. The last may have a comma after it. */
static bool read_items(parser *p, size_t depth, char close, label_list *labels, size_t *count) {
    for (bool may_go_on = true; !accept(p, close); ++*count) {
        if (!may_go_on || !*p->at)
            return refuse(p, close == ']' ? "expected a comma or ']'" : "expected a comma or '}'");
        if ((close == '}' && !read_label(p, labels)) || !read_value(p, depth + 1))
            return false;
        may_go_on = accept(p, ',');
    }
    return true;
}

static bool read_row(parser *p, size_t depth, char close) {
    if (depth == AJ_MAX_AXES)
        return refuse(p, "it is nested past the limit");
    if (depth >= p->axis_count && p->elements.count)
        return refuse_ragged(p);
    p->axis_count = aj_larger(p->axis_count, depth + 1);
    label_list labels = {0};
    aj_axis axis = {0};
    bool ok = read_items(p, depth, close, &labels, &axis.length);
    if (ok && close == '}')
        axis.labels = aj_arena_copy(&p->arena, labels.items, labels.count, sizeof *labels.items);
    free(labels.items);
    return ok && (!p->arena.failed || aj_fail_memory(p->error)) && end_row(p, depth, axis);
}

/* value: '[' value, ... ']' | '{' label value, ... '}' | word */
static bool read_value(parser *p, size_t depth) {
    if (accept(p, '['))
        return read_row(p, depth, ']');
    return accept(p, '{') ? read_row(p, depth, '}') : read_element(p, depth);
}

static bool check_shift(const parser *p, const aj_entry *entry) {
    const char *fault =
        p->axis_count ? "is not one amount"
                      : aj_fault_of_shift(entry->operation, entry->written, p->elements.items[0]);
    return !fault || aj_fail(p->error, AJ_INVALID, "cannot shift '%s' by '%s', which %s", p->name,
                             aj_excerpt_of(entry->written).text, fault);
}

/* assignment: name ['*' | '/' | '+' | '-'] '=' value */
static bool set_from(aj_market *market, parser *p, char *text) {
    char *equals = (char *)aj_find_equals(text);
    if (!equals)
        return aj_fail(p->error, AJ_INVALID, "cannot set '%s': expected NAME=VALUE", text);
    *equals = '\0';
    const char *value = p->at = aj_trim(equals + 1);
    aj_entry entry = {.operation = aj_cut_operation(text), .written = value};
    p->name = entry.name.text = aj_trim(text);
    if (!read_value(p, 0))
        return false;
    if (*p->at)
        return refuse(p, "there is more after the end of its value");
    if (entry.operation && !check_shift(p, &entry))
        return false;
    if (p->axis_count || *value == '"')
        entry.written = NULL;
    entry.data = (aj_data){p->axes, p->axis_count, p->elements.items, p->elements.count};
    return aj_market_set_entry(market, entry, p->error);
}

bool aj_market_set(aj_market *market, const char *assignment, aj_error *error) {
    aj_text text = {0};
    parser p = {market, .error = error};
    assignment = assignment ? assignment : "";
    bool ok = aj_market_ready(market, error) &&
              aj_text_decode(&text, "a value to set", assignment, strlen(assignment), error) &&
              set_from(market, &p, text.data);
    free(p.elements.items);
    aj_arena_free(&p.arena);
    aj_text_free(&text);
    return ok;
}
