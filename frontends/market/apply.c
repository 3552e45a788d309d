/* Changing one setting as a market says: first its files, then what was set, and then its shifts.
 */
#include "frontends/market/put.h"
#include "frontends/market/shift.h"
#include "frontends/market/widen.h"

enum { MOST_NAMED_GAPS = 100000 }; /* past these, gaps share one message */

typedef enum stage { FILES, LEVELS, SHIFTS } stage;

typedef struct applier {
    aj_change change;
    AJ_VECTOR(aj_link *) links;   /* of one stage */
    AJ_VECTOR(aj_portion) parts;  /* of one run of those */
    const aj_entry *whole, *part; /* the files' entries so far: one for all of it, and any other */
    bool has_new_labels;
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

/* The locator's labels go with the old axes. */
static bool forget_labels(aj_change *c) {
    bool had_memory = !c->locator.finders.count || aj_locator_ready(&c->locator);
    aj_locator_free(&c->locator);
    return had_memory || aj_fail_memory(c->error);
}

/* ---- Levels ---- */

static bool take_shape(aj_change *c, const aj_link *link) {
    aj_setting *setting = c->setting;
    aj_data data = link->part.entry->data;
    bool changes_form = setting->has_shape && !setting->axes.count != !data.axis_count;
    if (changes_form)
        return aj_put_check_rank(c, link, setting->axes.count);
    return forget_labels(c) &&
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
    setting->has_shape &= setting->elements.count > 0;
    /* Farther out than it has entries, the market cannot fill the gap. */
    aj_widening widening = {a->parts.items, count, c->market->entries.count,
                            takes_any_label(c, links[0]->part.entry)};
    size_t before = setting->elements.count;
    bool ok = forget_labels(c) && aj_setting_widen(setting, widening, c->error);
    a->has_new_labels = setting->elements.count > before;
    return ok;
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

/* ---- A const that files give element by element ---- */

/* Marks the places on the axis at which the files give anything. */
static void mark_given(const aj_setting *setting, size_t axis, bool *is_given) {
    const aj_axis *axes = setting->axes.items;
    size_t inner = aj_count_elements(axes + axis + 1, setting->axes.count - axis - 1);
    for (size_t i = 0; i < setting->elements.count; i++)
        if (setting->elements.items[i].from)
            is_given[i / inner % axes[axis].length] = true;
}

/* Keeps the labels that are given, or the positions up to the last that is. */
static bool crop_axis(aj_setting *setting, size_t axis, aj_arena *scratch, aj_error *error) {
    aj_axis old = setting->axes.items[axis];
    bool *is_given = aj_arena_array(scratch, old.length, bool);
    size_t *sources = aj_arena_array(scratch, old.length, size_t), length = 0;
    aj_axis_label *labels =
        old.labels ? aj_arena_array(&setting->arena, old.length, aj_axis_label) : NULL;
    if (scratch->failed || setting->arena.failed)
        return aj_fail_memory(error);
    mark_given(setting, axis, is_given);
    for (size_t i = 0; i < old.length; i++) {
        sources[labels ? length : i] = i;
        if (labels && is_given[i])
            labels[length++] = old.labels[i];
        else if (is_given[i])
            length = i + 1;
    }
    return aj_setting_rearrange(setting, axis, (aj_axis){length, labels}, sources, error);
}

static bool drop_defaults(aj_change *c) {
    aj_setting *setting = c->setting;
    aj_arena scratch = {0};
    bool ok = forget_labels(c);
    for (size_t axis = 0; ok && axis < setting->axes.count; axis++)
        ok = crop_axis(setting, axis, &scratch, c->error);
    aj_arena_free(&scratch);
    for (size_t i = 0; ok && i < setting->elements.count; i++)
        if (!setting->elements.items[i].from)
            setting->elements.items[i] = AJ_UNSET_ELEMENT;
    return ok;
}

/* The first element from `start` on that is given, or that is not; or else the count. */
static size_t next_element(const aj_setting *setting, size_t start, bool is_given) {
    while (start < setting->elements.count &&
           (setting->elements.items[start].from != NULL) != is_given)
        start++;
    return start;
}

/* A file that lists a const's elements gives all of it, and so its length or its labels. But one
 * that gives just some of the default's labels has more likely left the others out. One with gaps
 * in its positions may keep the defaults there, but not lengthen the array: it probably counts
 * from 1. */
static bool settle_defaults(applier *a, size_t default_count) {
    aj_change *c = &a->change;
    const aj_setting *setting = c->setting;
    size_t count = setting->elements.count, gap = next_element(setting, 0, false);
    if (gap == count || next_element(setting, 0, true) == count)
        return true;
    if (!aj_has_labels(setting->axes.items, setting->axes.count)) {
        bool has_gaps = next_element(setting, gap, true) < count;
        return (has_gaps && count == default_count && c->market->allow_defaults) ||
               drop_defaults(c);
    }
    if (c->market->allow_defaults)
        return true;
    return a->has_new_labels ? drop_defaults(c)
                             : aj_refuse_missing(c->market, setting, gap, a->part->file, c->error);
}

/* ---- Cells with no value ---- */

static bool is_labelled_table(const aj_setting *setting) {
    for (size_t a = 0; a < setting->axes.count; a++)
        if (!setting->axes.items[a].labels)
            return false;
    return setting->axes.count > 1;
}

/* A gap in a const's labelled table is as an empty cell. Each such cell needs its message. */
static bool explain_gaps(aj_setting *setting, aj_error *error) {
    bool may_have_gaps = setting->is_const && is_labelled_table(setting);
    const char *message = NULL;
    for (size_t i = 0, gaps = 0; i < setting->elements.count; i++) {
        aj_element *element = &setting->elements.items[i];
        bool is_unexplained = element->datum.kind == AJ_MISSING_DATUM && !element->datum.text;
        if (!is_unexplained && !(may_have_gaps && aj_is_unset(*element)))
            continue;
        aj_sentence said;
        if (++gaps < MOST_NAMED_GAPS)
            aj_say(&said, "'%s' has no value", aj_setting_element_name(setting, i).text);
        else if (gaps == MOST_NAMED_GAPS)
            aj_say(&said, "an element of '%s' that is read has no value", setting->name);
        if (gaps <= MOST_NAMED_GAPS)
            message = aj_arena_string(&setting->arena, said.text);
        element->datum = (aj_datum){AJ_MISSING_DATUM, .text = message};
    }
    return !setting->arena.failed || aj_fail_memory(error);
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
    if (!gather(a, match, name, FILES) || !apply_levels(a))
        return false;
    if (setting->is_const && default_count && a->part && !settle_defaults(a, default_count))
        return false;
    return gather(a, match, name, LEVELS) && apply_levels(a) &&
           explain_gaps(setting, a->change.error) && gather(a, match, name, SHIFTS) &&
           apply_shifts(a) && forget_labels(&a->change);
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
