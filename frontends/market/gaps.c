#include "frontends/market/gaps.h"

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
    bool ok = aj_change_forget_labels(c);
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
bool aj_settle_defaults(aj_change *c, size_t default_count, const char *file) {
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
    return count > default_count ? drop_defaults(c)
                                 : aj_refuse_missing(c->market, setting, gap, file, c->error);
}

/* ---- Cells with no value ---- */

static bool is_labelled_table(const aj_setting *setting) {
    for (size_t a = 0; a < setting->axes.count; a++)
        if (!setting->axes.items[a].labels)
            return false;
    return setting->axes.count > 1;
}

/* A gap in a const's labelled table is as an empty cell. Each such cell needs its message. */
bool aj_name_gaps(aj_setting *setting, aj_error *error) {
    bool may_have_gaps = setting->is_const && is_labelled_table(setting);
    const char *message = NULL;
    for (size_t i = 0, gaps = 0; i < setting->elements.count; i++) {
        aj_element *element = &setting->elements.items[i];
        bool is_unexplained = element->datum.kind == AJ_MISSING_DATUM && !element->datum.text;
        if (!is_unexplained && !(may_have_gaps && aj_is_unset(*element)))
            continue;
        aj_sentence said;
        if (++gaps < AJ_MOST_NAMED_GAPS)
            aj_say(&said, "'%s' has no value", aj_setting_element_name(setting, i).text);
        else if (gaps == AJ_MOST_NAMED_GAPS)
            aj_say(&said, "an element of '%s' that is read has no value", setting->name);
        if (gaps <= AJ_MOST_NAMED_GAPS)
            message = aj_arena_string(&setting->arena, said.text);
        element->datum = (aj_datum){AJ_MISSING_DATUM, .text = message};
    }
    return !setting->arena.failed || aj_fail_memory(error);
}
