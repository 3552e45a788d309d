#include "frontends/market/match.h"

#include "base/unicode.h"

#include <math.h>

enum { MOST_TITLES = 100 }; /* each is compared with every name */

struct aj_link {
    bool is_known, is_used;
    size_t next;
    size_t index; /* the entry's, unless its name and index together make the payoff's name */
};

static const char *make_key(aj_text *key, const char *name, size_t index) {
    key->length = 0;
    aj_text_add(key, name);
    if (index != AJ_WHOLE)
        aj_text_printf(key, "[%zu]", index);
    return key->failed ? NULL : key->data;
}

static const char *fold(aj_text *key) {
    for (size_t i = 0; i < key->length; i++)
        key->data[i] = aj_lower(key->data[i]);
    return key->data;
}

bool aj_finder_start(aj_finder *finder, const aj_names *names, aj_error *error) {
    *finder = (aj_finder){.names = names};
    for (size_t i = 0; i < names->count; i++) {
        size_t number = make_key(&finder->key, names->items[i], AJ_WHOLE)
                            ? aj_names_add(&finder->folded, fold(&finder->key))
                            : AJ_NOT_FOUND;
        if (number < finder->numbers.count)
            finder->numbers.items[number] = AJ_NOT_FOUND;
        else if (number == AJ_NOT_FOUND || !aj_push(&finder->numbers, i))
            return aj_fail_memory(error);
    }
    return true;
}

size_t aj_finder_find(aj_finder *finder, const char *name, size_t index) {
    if (!make_key(&finder->key, name, index))
        return AJ_NOT_FOUND;
    size_t number = aj_names_find(finder->names, finder->key.data);
    if (number != AJ_NOT_FOUND)
        return number;
    number = aj_names_find(&finder->folded, fold(&finder->key));
    return number < finder->numbers.count ? finder->numbers.items[number] : AJ_NOT_FOUND;
}

static const char *nearest_to(const aj_finder *finder, const char *name) {
    aj_suggestion nearest = {.wanted = name};
    for (size_t i = 0; i < finder->names->count; i++)
        aj_suggest(&nearest, finder->names->items[i]);
    return nearest.best;
}

bool aj_finder_refuse(const aj_finder *finder, const aj_market *market, const aj_entry *entry,
                      aj_error *error) {
    aj_label label = aj_label_of(entry->name, entry->index);
    const char *nearest = nearest_to(finder, entry->name);
    nearest = nearest ? nearest : nearest_to(finder, label.text);
    if (nearest)
        return aj_fail_at(error, entry->file, entry->line,
                          "unknown name '%s': the payoff has no such input; did you mean '%s'?",
                          label.text, nearest);
    aj_advice to_skip = aj_market_advise(market, AJ_MARKET_IGNORE_UNKNOWN);
    return aj_fail_at(error, entry->file, entry->line,
                      "unknown name '%s': the payoff has no such input%s", label.text,
                      entry->file ? to_skip.text : " or const");
}

void aj_finder_free(aj_finder *finder) {
    aj_names_free(&finder->folded);
    free(finder->numbers.items);
    aj_text_free(&finder->key);
}

static bool may_ignore(const aj_match *match, const aj_entry *entry) {
    return entry->file && match->market->ignore_unknown;
}

/* Backwards, so that each name's list is in the market's order. */
static bool link_entries(aj_match *match, aj_finder *finder, aj_error *error) {
    for (size_t i = match->market->entries.count; i--;) {
        const aj_entry *entry = &match->market->entries.items[i];
        size_t name = aj_finder_find(finder, entry->name, entry->index), index = AJ_WHOLE;
        if (name == AJ_NOT_FOUND && entry->index != AJ_WHOLE) {
            name = aj_finder_find(finder, entry->name, AJ_WHOLE);
            index = entry->index;
        }
        if (name < finder->names->count) {
            match->links[i] = (struct aj_link){true, false, match->firsts[name], index};
            match->firsts[name] = i;
        }
    }
    return !finder->key.failed || aj_fail_memory(error);
}

static bool is_supplied(const aj_match *match, size_t name) {
    return match->firsts[name] != AJ_NOT_FOUND;
}

/* Whether an unknown name above the table may be skipped as a title. Not if it is close to, or
 * starts with, a name that nothing else supplies: then it is more likely that name, mistyped. */
static bool is_title(const aj_match *match, aj_finder *finder, const aj_entry *entry) {
    if (!entry->may_be_title)
        return false;
    const char *nearest = nearest_to(finder, entry->name);
    if (nearest)
        return is_supplied(match, aj_names_find(finder->names, nearest));
    aj_label word = aj_label_of(entry->name, AJ_WHOLE);
    word.text[strcspn(word.text, " ")] = '\0';
    size_t name = aj_finder_find(finder, word.text, AJ_WHOLE);
    return name == AJ_NOT_FOUND || is_supplied(match, name);
}

static bool knows_all(const aj_match *match, aj_finder *finder, aj_error *error) {
    for (size_t i = 0, titles = 0; i < match->market->entries.count; i++) {
        const aj_entry *entry = &match->market->entries.items[i];
        if (match->links[i].is_known || may_ignore(match, entry))
            continue;
        if (++titles > MOST_TITLES || !is_title(match, finder, entry))
            return aj_finder_refuse(finder, match->market, entry, error);
    }
    return !finder->key.failed || aj_fail_memory(error);
}

bool aj_match_start(aj_match *match, const aj_market *market, const aj_names *names,
                    aj_error *error) {
    *match = (aj_match){.market = market};
    if (!market)
        return true;
    match->firsts = calloc(names->count + 1, sizeof *match->firsts);
    match->links = calloc(market->entries.count + 1, sizeof *match->links);
    if (!match->firsts || !match->links)
        return aj_fail_memory(error);
    for (size_t i = 0; i < names->count; i++)
        match->firsts[i] = AJ_NOT_FOUND;
    aj_finder finder;
    bool ok = aj_finder_start(&finder, names, error) && link_entries(match, &finder, error) &&
              knows_all(match, &finder, error);
    aj_finder_free(&finder);
    return ok;
}

void aj_setting_note_const(const aj_setting *setting, aj_tape *tape) {
    size_t count = setting->elements.count;
    aj_datum *data = calloc(count + 1, sizeof *data);
    for (size_t i = 0; data && i < count; i++)
        data[i] = setting->elements.items[i].datum;
    if (data)
        aj_tape_note_const_data(tape, setting->name, setting->axes.items, setting->axes.count,
                                data);
    else
        aj_tape_fail_memory(tape);
    free(data);
}

void aj_setting_free(aj_setting *setting) {
    free(setting->axes.items);
    free(setting->elements.items);
    aj_arena_free(&setting->arena);
}

void aj_match_free(aj_match *match) {
    free(match->firsts);
    free(match->links);
}

/* A setting while entries are applied to it. */
typedef struct change {
    const aj_match *match;
    aj_setting *setting;
    bool may_resize;              /* a const, or an input with no default to fix its length */
    const aj_entry *whole, *part; /* the file's entries so far: one for all of it, and any other */
    aj_error *error;
} change;

static bool resize(change *c, size_t count) {
    aj_setting *setting = c->setting;
    if (!aj_reserve(&setting->elements, count))
        return aj_fail_memory(c->error);
    while (setting->elements.count < count)
        setting->elements.items[setting->elements.count++] = (aj_element){.datum.number = NAN};
    setting->elements.count = count;
    if (setting->axes.count == 1)
        setting->axes.items[0].length = count;
    return true;
}

static bool take_shape(change *c, const aj_entry *entry, bool is_array) {
    aj_setting *setting = c->setting;
    if (setting->has_shape && setting->axes.count && !is_array)
        return aj_fail_at(c->error, entry->file, entry->line,
                          "'%s' is an array, not one number; give a list, or elements such as "
                          "'%s[0]'",
                          setting->name, setting->name);
    if (setting->has_shape && !setting->axes.count && is_array)
        return aj_fail_at(
            c->error, entry->file, entry->line, "'%s' is one number, not an array%s", setting->name,
            entry->file && entry->count == 2 ? "; a number with a comma needs quotes around it"
                                             : "");
    setting->has_shape = true;
    return !is_array || setting->axes.count || aj_push(&setting->axes, (aj_axis){0}) ||
           aj_fail_memory(c->error);
}

static bool apply_whole(change *c, const aj_entry *entry) {
    aj_setting *setting = c->setting;
    if (entry->file && (c->whole || c->part))
        return aj_refuse_repeat(entry, c->whole ? c->whole : c->part, c->error);
    c->whole = entry;
    if (!take_shape(c, entry, entry->is_array))
        return false;
    if (!c->may_resize && entry->count != setting->elements.count)
        return aj_fail_at(c->error, entry->file, entry->line,
                          "the input '%s' has %zu elements, not %zu", setting->name,
                          setting->elements.count, entry->count);
    if (!resize(c, entry->count))
        return false;
    for (size_t i = 0; i < entry->count; i++)
        setting->elements.items[i] = (aj_element){{.number = entry->values[i]}, entry};
    return true;
}

static bool apply_element(change *c, const aj_entry *entry, size_t index) {
    aj_setting *setting = c->setting;
    if (entry->file && c->whole)
        return aj_refuse_repeat(entry, c->whole, c->error);
    c->part = entry;
    if (!take_shape(c, entry, true))
        return false;
    size_t count = setting->elements.count;
    /* Farther out than this, the market has too few entries to fill the gap. */
    size_t limit = count + (c->may_resize ? c->match->market->entries.count : 0);
    if (index >= limit && !c->may_resize && may_ignore(c->match, entry))
        return true;
    if (index >= limit)
        return aj_fail_at(c->error, entry->file, entry->line,
                          "'%s[%zu]' is out of range: the array has %zu element%s, counted from 0",
                          setting->name, index, count, count == 1 ? "" : "s");
    if (index >= count && !resize(c, index + 1))
        return false;
    if (entry->file && setting->elements.items[index].from)
        return aj_refuse_repeat(entry, setting->elements.items[index].from, c->error);
    setting->elements.items[index] = (aj_element){{.number = entry->values[0]}, entry};
    return true;
}

static bool apply_all(change *c, size_t name, bool from_files) {
    const aj_match *match = c->match;
    for (size_t i = match->firsts[name]; i != AJ_NOT_FOUND; i = match->links[i].next) {
        const aj_entry *entry = &match->market->entries.items[i];
        size_t index = match->links[i].index;
        if ((entry->file != NULL) != from_files)
            continue;
        if (entry->fault)
            return aj_refuse_fault(entry, c->error);
        bool applied = index == AJ_WHOLE ? apply_whole(c, entry) : apply_element(c, entry, index);
        if (!applied)
            return false;
        match->links[i].is_used = index == AJ_WHOLE || index < c->setting->elements.count;
    }
    return true;
}

/* A file that lists a const's elements from 0 gives all of it, and so its length. One that leaves
 * gaps may keep the defaults there, but not lengthen the array: it probably counts from 1. */
static void drop_defaults(change *c, size_t default_count) {
    aj_element *elements = c->setting->elements.items;
    size_t count = c->setting->elements.count, given = 0, end = 0;
    for (size_t i = 0; i < count; i++) {
        given += elements[i].from != NULL;
        end = elements[i].from ? i + 1 : end;
    }
    bool has_gaps = given != end, has_same_length = count == default_count;
    if (has_gaps && has_same_length && c->match->market->allow_defaults)
        return;
    c->setting->elements.count = c->setting->axes.items[0].length = end;
    for (size_t i = 0; i < end; i++)
        if (!elements[i].from)
            elements[i].datum.number = NAN;
}

bool aj_match_apply(const aj_match *match, size_t name, aj_setting *setting, aj_error *error) {
    if (!match->market)
        return true;
    change c = {match, setting, setting->is_const || !setting->has_shape, .error = error};
    size_t default_count = setting->elements.count;
    if (!apply_all(&c, name, true))
        return false;
    if (setting->is_const && c.part)
        drop_defaults(&c, default_count);
    return apply_all(&c, name, false);
}

bool aj_match_complete(const aj_match *match, const aj_setting *setting, aj_error *error) {
    const char *what = setting->is_const ? "const" : "input";
    size_t files = match->market ? match->market->files.count : 0;
    const char *file = files ? match->market->files.items[files - 1].name : NULL;
    if (!setting->has_shape)
        return aj_fail(error, AJ_INVALID, "the %s '%s' has no default and is missing%s%s%s", what,
                       setting->name, file ? " from " : "", file ? file : "",
                       aj_market_advise(match->market, AJ_MARKET_VALUES).text);
    bool may_keep_defaults = !file || setting->is_const || match->market->allow_defaults;
    for (size_t i = 0; i < setting->elements.count; i++) {
        aj_element element = setting->elements.items[i];
        bool has_value = element.datum.kind != AJ_NUMBER_DATUM || !isnan(element.datum.number);
        if (has_value && (element.from || may_keep_defaults))
            continue;
        aj_advice advice = {""};
        if (has_value)
            advice = aj_market_advise(match->market, AJ_MARKET_ALLOW_DEFAULTS);
        else if (setting->axes.count && i == 0)
            advice = (aj_advice){"; elements count from 0"};
        return aj_fail(error, AJ_INVALID, "the %s '%s' is missing%s%s%s", what,
                       aj_label_of(setting->name, setting->axes.count ? i : AJ_WHOLE).text,
                       file ? " from " : "", file ? file : "", advice.text);
    }
    return true;
}

static void doubt_file(const aj_match *match, const aj_market_file *file, aj_doubts *doubts) {
    const aj_entry *entries = match->market->entries.items;
    bool is_used = false;
    for (size_t i = file->first; i < file->end; i++)
        if (match->links[i].is_used) {
            is_used = true;
            aj_doubt_entry(doubts, &entries[i]);
        }
    if (is_used)
        aj_doubt_unit(doubts, file->name, file->unit_line);
    else
        aj_doubt_use(doubts, file->name, entries[file->first].line);
}

void aj_match_doubt(const aj_match *match, aj_doubts *doubts) {
    for (size_t i = 0; match->market && i < match->market->files.count; i++)
        doubt_file(match, &match->market->files.items[i], doubts);
}
