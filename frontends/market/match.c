#include "frontends/market/match.h"

#include "base/level.h"
#include "frontends/market/shift.h"

enum { MOST_TITLES = 100 }; /* each is compared with every name */

/* ---- Names ---- */

bool aj_refuse_unknown(const aj_finder *finder, const aj_market *market, const aj_entry *entry,
                       aj_error *error) {
    aj_excerpt name = aj_excerpt_of(entry->name.text);
    const char *nearest = aj_finder_nearest(finder, entry->name.stem);
    nearest = nearest ? nearest : aj_finder_nearest(finder, name.text);
    if (nearest)
        return aj_fail_at(error, entry->file, entry->line,
                          "unknown name '%s': the payoff has no such input; did you mean '%s'?",
                          name.text, nearest);
    aj_advice to_skip = aj_market_advise(market, AJ_MARKET_IGNORE_UNKNOWN);
    return aj_fail_at(error, entry->file, entry->line,
                      "unknown name '%s': the payoff has no such input%s", name.text,
                      entry->file ? to_skip.text : " or const");
}

/* Gives the number of the name. In "A+=1" that may be "A+", on a tape that a program recorded. */
static size_t link_entry(aj_finder *finder, const aj_entry *entry, aj_link *link) {
    aj_sentence joined;
    size_t name = AJ_NOT_FOUND, taken = entry->name.count;
    if (entry->operation && entry->written)
        name = aj_finder_find(finder, aj_say(&joined, "%s%c", entry->name.text, entry->operation));
    if (name == AJ_NOT_FOUND) {
        link->operation = entry->operation;
        name = aj_finder_find_start(finder, &entry->name, &taken);
    }
    if (name != AJ_NOT_FOUND)
        link->part = aj_portion_after(entry, taken);
    return name;
}

/* Backwards, so that each name's list is in the market's order. */
static void link_entries(aj_match *match, aj_finder *finder) {
    for (size_t i = match->market->entries.count; i--;) {
        size_t name = link_entry(finder, &match->market->entries.items[i], &match->links[i]);
        if (name != AJ_NOT_FOUND) {
            match->links[i].next = match->firsts[name];
            match->firsts[name] = i;
        }
    }
}

/* Whether an unknown name above the values may be skipped as a title. Not if it is close to, or
 * starts with, a name that nothing else supplies: then it is more likely that name, mistyped. */
static bool is_title(const aj_match *match, aj_finder *finder, const aj_entry *entry) {
    if (!entry->may_be_title)
        return false;
    aj_excerpt word = aj_excerpt_of(entry->name.stem);
    word.text[strcspn(word.text, " ")] = '\0';
    const char *nearest = aj_finder_nearest(finder, entry->name.stem);
    size_t name = aj_finder_find(finder, nearest ? nearest : word.text);
    return name == AJ_NOT_FOUND || match->firsts[name] != AJ_NOT_FOUND;
}

static bool knows_all(const aj_match *match, aj_finder *finder, aj_error *error) {
    const aj_market *market = match->market;
    for (size_t i = 0, titles = 0; i < market->entries.count; i++) {
        const aj_entry *entry = &market->entries.items[i];
        if (match->links[i].part.entry || (entry->file && market->ignore_unknown))
            continue;
        if (++titles > MOST_TITLES || !is_title(match, finder, entry))
            return aj_refuse_unknown(finder, market, entry, error);
    }
    return true;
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
    aj_finder finder = {0};
    for (size_t i = 0; i < names->count; i++) {
        match->firsts[i] = AJ_NOT_FOUND;
        aj_finder_add(&finder, names->items[i], i);
    }
    link_entries(match, &finder);
    bool ok = knows_all(match, &finder, error);
    if (finder.key.failed)
        ok = aj_fail_memory(error);
    aj_finder_free(&finder);
    return ok;
}

void aj_match_free(aj_match *match) {
    free(match->firsts);
    free(match->links);
}

/* ---- What is left out ---- */

static const char *role_of(const aj_setting *setting) {
    return setting->is_const ? "const" : "input";
}

bool aj_refuse_missing(const aj_market *market, const aj_setting *setting, size_t element,
                       const char *file, aj_error *error) {
    aj_advice advice = {""};
    if (!aj_is_unset(setting->elements.items[element]))
        advice = aj_market_advise(market, AJ_MARKET_ALLOW_DEFAULTS);
    else if (element == 0 && setting->axes.count &&
             !setting->axes.items[setting->axes.count - 1].labels)
        advice = (aj_advice){"; elements count from 0, and a label that looks like a position "
                             "needs quotes, as in x[\"1\"]"};
    return aj_fail(error, AJ_INVALID, "the %s '%s' is missing%s%s%s", role_of(setting),
                   aj_setting_element_name(setting, element).text, file ? " from " : "",
                   file ? file : "", advice.text);
}

/* The file that ought to hold all of the setting: its table, or else the last market file. */
static const char *source_of(const aj_market *market, const aj_setting *setting) {
    for (size_t i = 0; i < setting->elements.count; i++) {
        const aj_entry *from = setting->elements.items[i].from;
        if (from && from->row_lines)
            return from->file;
    }
    for (size_t i = market ? market->files.count : 0; i--;)
        if (!market->files.items[i].is_table)
            return market->files.items[i].name;
    return NULL;
}

bool aj_match_complete(const aj_match *match, const aj_setting *setting, aj_error *error) {
    const char *file = source_of(match->market, setting);
    if (!setting->has_shape)
        return aj_fail(error, AJ_INVALID, "the %s '%s' has no default and is missing%s%s%s",
                       role_of(setting), setting->name, file ? " from " : "", file ? file : "",
                       aj_market_advise(match->market, AJ_MARKET_VALUES).text);
    bool may_keep_defaults = !file || setting->is_const || match->market->allow_defaults;
    for (size_t i = 0; i < setting->elements.count; i++) {
        aj_element element = setting->elements.items[i];
        bool is_default = !element.from && element.datum.kind != AJ_MISSING_DATUM;
        if (aj_is_unset(element) || (is_default && !may_keep_defaults))
            return aj_refuse_missing(match->market, setting, i, file, error);
    }
    return true;
}

/* ---- Doubts ---- */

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
        aj_doubt_use(doubts, file, entries[file->first].line);
}

static void doubt_assignment(const aj_link *link, aj_doubts *doubts) {
    const aj_entry *entry = link->part.entry;
    if (!link->is_used || entry->file || !entry->written)
        return;
    aj_datum given = entry->data.elements[0], base = link->base;
    if (given.kind != AJ_NUMBER_DATUM || base.kind != AJ_NUMBER_DATUM || isnan(base.number))
        return;
    const char *name = entry->name.text, *text = entry->written;
    aj_sentence cause;
    if (link->operation)
        aj_doubt_shift(doubts, NULL, 0,
                       aj_doubt_percentage(&cause, name, link->operation, text, given, base));
    else
        aj_doubt_shift(doubts, NULL, 0,
                       aj_doubt_level(name, text, given.number, base.number).cause);
}

void aj_match_doubt(const aj_match *match, aj_doubts *doubts) {
    if (!match->market)
        return;
    for (size_t i = 0; i < match->market->entries.count; i++)
        doubt_assignment(&match->links[i], doubts);
    for (size_t i = 0; i < match->market->files.count; i++)
        doubt_file(match, &match->market->files.items[i], doubts);
}
