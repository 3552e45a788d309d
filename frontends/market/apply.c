/* Changing one setting as a market says: first its files, then what was set, and then its shifts.
 */
#include "frontends/market/gaps.h"
#include "frontends/market/shift.h"
#include "frontends/market/widen.h"

typedef enum stage { FILES, LEVELS, SHIFTS } stage;

typedef struct applier {
    aj_change change;
    AJ_VECTOR(aj_link *) links;   /* of one stage */
    AJ_VECTOR(aj_portion) parts;  /* of one run of those */
    const aj_entry *whole, *part; /* the files' entries so far: one for all of it, and any other */
} applier;

static stage stage_of(const aj_link *link) {
    return link->operation ? SHIFTS : link->part.entry->file ? FILES : LEVELS;
}

static bool gather(applier *a, const aj_match *match, size_t name, stage wanted) {
    a->links.count = 0;
    for (size_t i = match->firsts[name]; i != AJ_NOT_FOUND; i = match->links[i].next)
        if (stage_of(&match->links[i]) == wanted && !aj_push(&a->links, &match->links[i]))
            return aj_fail_memory(a->change.error);
    return true;
}

/* ---- Names that are only like the setting's ---- */

static bool is_by_position(const aj_portion *part) {
    return part->count == 1 && !part->entry->data.axis_count && !part->subscripts->is_quoted &&
           aj_position_of(*part->subscripts) != AJ_NOT_FOUND;
}

/* Whether it shows that the setting is a number or a list with no labels. */
static bool is_plain(const aj_portion *part) {
    aj_data data = part->entry->data;
    return part->count ? is_by_position(part) && aj_position_of(*part->subscripts) == 0
                       : !aj_has_labels(data.axes, data.axis_count);
}

/* With no default to go by, "x[0.5]" may show that "x[0]" is a label too. */
static bool is_stranger(const aj_setting *setting, const aj_portion *part) {
    if (part->count != 1)
        return part->count;
    return aj_position_of(*part->subscripts) == AJ_NOT_FOUND &&
           (setting->has_shape || aj_portion_label(part, 0).datum.kind != AJ_NUMBER_DATUM);
}

static bool is_setting_plain(const applier *a) {
    const aj_setting *setting = a->change.setting;
    bool is_shown = setting->has_shape && setting->axes.count <= 1 &&
                    !aj_has_labels(setting->axes.items, setting->axes.count);
    for (size_t i = 0; !setting->elements.count && i < a->links.count; i++)
        is_shown |= is_plain(&a->links.items[i]->part);
    return is_shown;
}

static bool are_strangers_titles(const applier *a) {
    for (size_t i = 0; i < a->links.count; i++) {
        const aj_portion *part = &a->links.items[i]->part;
        if (is_stranger(a->change.setting, part) && !part->entry->may_be_title)
            return false;
    }
    return true;
}

/* A file that trades share may hold "spot[SPX]" beside this payoff's plain "spot", and any file may
 * have it as a title. */
static void ignore_strangers(applier *a) {
    if (!is_setting_plain(a) || !(a->change.market->ignore_unknown || are_strangers_titles(a)))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < a->links.count; i++)
        if (!is_stranger(a->change.setting, &a->links.items[i]->part))
            a->links.items[kept++] = a->links.items[i];
    a->links.count = kept;
}

/* ---- Levels ---- */

static bool take_shape(aj_change *c, const aj_link *link) {
    aj_setting *setting = c->setting;
    aj_data data = link->part.entry->data;
    bool changes_form = setting->has_shape && !setting->axes.count != !data.axis_count;
    if (changes_form)
        return aj_put_check_rank(c, link, setting->axes.count);
    return aj_change_forget_labels(c) &&
           (aj_setting_reset(setting, data.axes, data.axis_count) || aj_fail_memory(c->error));
}

static bool apply_whole(applier *a, aj_link *link) {
    aj_change *c = &a->change;
    const aj_entry *entry = link->part.entry;
    if (entry->file && (a->whole || a->part))
        return aj_refuse_repeat(entry, a->whole ? a->whole : a->part, c->error);
    a->whole = entry;
    bool keeps_shape = !c->may_resize || (c->setting->has_shape && aj_put_fits(c, entry));
    return (keeps_shape || take_shape(c, link)) && aj_put(c, link);
}

/* A label that the payoff does not know is more often mistyped than new. It is taken only where
 * nothing else gives the labels, or where a file gives all of a const. */
static bool takes_any_label(const aj_change *c, const aj_entry *entry) {
    bool is_literal = !c->market->allow_defaults && !c->market->ignore_unknown;
    return !c->setting->has_shape || (entry->file && is_literal);
}

static bool widen(applier *a, aj_link **links, size_t count) {
    aj_change *c = &a->change;
    aj_setting *setting = c->setting;
    a->parts.count = 0;
    for (size_t i = 0; i < count; i++)
        if (!aj_push(&a->parts, links[i]->part))
            return aj_fail_memory(c->error);
    if (!setting->elements.count && !is_by_position(a->parts.items))
        setting->has_shape = false; /* an empty default says nothing of labels or axes */
    /* Farther out than it has entries, the market cannot fill the gap. */
    aj_widening widening = {a->parts.items, count, c->market->entries.count,
                            takes_any_label(c, links[0]->part.entry)};
    return aj_change_forget_labels(c) && aj_setting_widen(setting, widening, c->error);
}

static bool apply_parts(applier *a, aj_link **links, size_t count) {
    const aj_entry *first = links[0]->part.entry;
    if (first->file && a->whole)
        return aj_refuse_repeat(first, a->whole, a->change.error);
    a->part = first;
    bool ok = !a->change.may_resize || widen(a, links, count);
    for (size_t i = 0; ok && i < count; i++)
        ok = aj_put(&a->change, links[i]);
    return ok;
}

static bool apply_levels(applier *a) {
    aj_link **links = a->links.items;
    bool ok = true;
    for (size_t i = 0, end; ok && i < a->links.count; i = end) {
        end = i + 1;
        while (links[i]->part.count && end < a->links.count && links[end]->part.count)
            end++;
        ok = links[i]->part.count ? apply_parts(a, links + i, end - i) : apply_whole(a, links[i]);
    }
    return ok;
}

/* ---- Shifts ---- */

static bool apply_shift(aj_change *c, aj_link *link) {
    aj_block block;
    if (link->part.count && !aj_locator_ready(&c->locator))
        return aj_fail_memory(c->error);
    if (!aj_locate_part(&c->locator, &link->part, false, &block, c->error))
        return false;
    for (size_t i = block.first; i < block.first + block.count; i++) {
        aj_element *element = &c->setting->elements.items[i];
        if (aj_is_unset(*element))
            continue;
        if (!link->is_used)
            link->base = element->datum;
        link->is_used = true;
        const char *fault =
            aj_shift_datum(&element->datum, link->operation, link->part.entry->data.elements[0]);
        if (fault)
            return aj_fail(c->error, AJ_INVALID, "cannot shift '%s', which %s",
                           aj_setting_element_name(c->setting, i).text, fault);
    }
    return true;
}

static bool apply_shifts(applier *a) {
    for (size_t i = 0; a->change.setting->has_shape && i < a->links.count; i++)
        if (!apply_shift(&a->change, a->links.items[i]))
            return false;
    return true;
}

/* ---- All of it ---- */

static aj_datum_kind common_kind(const aj_setting *setting) {
    aj_datum_kind common = AJ_MISSING_DATUM;
    for (size_t i = 0; i < setting->elements.count; i++) {
        aj_datum_kind kind = setting->elements.items[i].datum.kind;
        if (kind != AJ_MISSING_DATUM && common != AJ_MISSING_DATUM && kind != common)
            return AJ_MISSING_DATUM;
        common = kind == AJ_MISSING_DATUM ? common : kind;
    }
    return common;
}

static bool apply_stages(applier *a, const aj_match *match, size_t name) {
    aj_setting *setting = a->change.setting;
    size_t default_count = setting->elements.count;
    if (!gather(a, match, name, FILES))
        return false;
    ignore_strangers(a);
    if (!apply_levels(a))
        return false;
    if (setting->is_const && default_count && a->part &&
        !aj_settle_defaults(&a->change, default_count, a->part->file))
        return false;
    return gather(a, match, name, LEVELS) && apply_levels(a) &&
           aj_name_gaps(setting, a->change.error) && gather(a, match, name, SHIFTS) &&
           apply_shifts(a) && aj_change_forget_labels(&a->change);
}

bool aj_match_apply(const aj_match *match, size_t name, aj_setting *setting, aj_error *error) {
    if (!match->market || match->firsts[name] == AJ_NOT_FOUND)
        return true;
    applier a = {.change = {.market = match->market,
                            .setting = setting,
                            .locator = {.setting = setting, .market = match->market},
                            .kind = common_kind(setting),
                            .may_resize = setting->is_const || !setting->has_shape,
                            .error = error}};
    bool ok = apply_stages(&a, match, name);
    aj_locator_free(&a.change.locator);
    free(a.links.items);
    free(a.parts.items);
    return ok;
}
