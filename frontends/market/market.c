#include "frontends/market/market.h"

#include "frontends/market/datum.h"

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

bool aj_market_ready(aj_market *market, aj_error *error) {
    if (!market)
        return aj_fail(error, AJ_NO_MEMORY, "there is no market; making it ran out of memory");
    market->arena.failed = false;
    return true;
}

bool aj_market_name_option(aj_market *market, aj_market_option option, const char *name,
                           aj_error *error) {
    if (!aj_market_ready(market, error))
        return false;
    if ((size_t)option >= AJ_MARKET_OPTIONS)
        return aj_fail(error, AJ_INVALID, "a market has no option numbered %d", (int)option);
    const char *copy = aj_arena_string(&market->arena, name);
    if (name && !copy)
        return aj_fail_memory(error);
    market->option_names[option] = copy;
    return true;
}

aj_style aj_market_style(const aj_market *market) {
    return (aj_style){.assumes_point = true, .dates.stated = market->date_order};
}

const char *aj_say_fault(aj_sentence *sentence, const aj_market *market, const char *text,
                         aj_cell_reading reading) {
    return aj_say(sentence, "'%s', which %s%s", aj_excerpt_of(text).text, reading.fault,
                  reading.needs_order ? aj_market_advise(market, AJ_MARKET_DATE_ORDER).text : "");
}

/* ---- Entries ---- */

static const aj_axis_label *copy_labels(const aj_axis *axis, aj_arena *arena) {
    aj_axis_label *labels = aj_arena_copy(arena, axis->labels, axis->length, sizeof *labels);
    for (size_t i = 0; labels && i < axis->length; i++)
        labels[i].text = aj_arena_string(arena, labels[i].text);
    return labels;
}

static aj_data copy_data(aj_data data, aj_arena *arena) {
    aj_axis *axes =
        data.axis_count ? aj_arena_copy(arena, data.axes, data.axis_count, sizeof *axes) : NULL;
    for (size_t a = 0; axes && a < data.axis_count; a++)
        if (axes[a].labels)
            axes[a].labels = copy_labels(&axes[a], arena);
    aj_datum *elements = aj_arena_copy(arena, data.elements, data.count, sizeof *elements);
    for (size_t i = 0; elements && i < data.count; i++)
        if (elements[i].kind == AJ_TEXT_DATUM || elements[i].kind == AJ_MISSING_DATUM)
            elements[i].text = aj_arena_string(arena, elements[i].text);
    return (aj_data){axes, data.axis_count, elements, data.count};
}

bool aj_market_keep(aj_market *market, aj_entry entry, aj_error *error) {
    aj_arena *arena = &market->arena;
    entry.name = aj_name_read(entry.name.text, arena);
    entry.dates.stated = market->date_order;
    entry.written = aj_arena_string(arena, entry.written);
    entry.fault = aj_arena_string(arena, entry.fault);
    entry.doubt = aj_arena_string(arena, entry.doubt);
    entry.unit.text = aj_arena_string(arena, entry.unit.text);
    return (!arena->failed && aj_push(&market->entries, entry)) || aj_fail_memory(error);
}

bool aj_market_add(aj_market *market, aj_entry entry, aj_error *error) {
    entry.data = copy_data(entry.data, &market->arena);
    return aj_market_keep(market, entry, error);
}

int aj_entry_line(const aj_entry *entry, size_t element) {
    if (!entry->row_lines)
        return entry->line;
    return entry->row_lines[element / (entry->data.count / entry->data.axes[0].length)];
}

bool aj_refuse_repeat(const aj_entry *entry, const aj_entry *first, aj_error *error) {
    return aj_fail_at(error, entry->file, entry->line,
                      "'%s' is a duplicate: it is given twice, first at %s:%d",
                      aj_excerpt_of(entry->name.text).text, first->file, first->line);
}

bool aj_refuse_fault(const aj_entry *entry, aj_error *error) {
    return aj_fail_at(error, entry->file, entry->line, "'%s' %s",
                      aj_excerpt_of(entry->name.text).text, entry->fault);
}
