#include "frontends/market/widen.h"

/* One axis, while it is widened. */
typedef struct widener {
    aj_setting *setting;
    aj_widening widening;
    size_t axis;
    AJ_VECTOR(aj_axis_label) labels;
    aj_finder finder;
    aj_arena scratch; /* `failed` once any memory has run out */
} widener;

static bool has_rank(const aj_portion *part, size_t axis_count) {
    return part->count + part->entry->data.axis_count == axis_count;
}

/* The axis of the part's own data that lies along the setting's, or NULL if a subscript does. */
static const aj_axis *axis_of(const aj_portion *part, size_t axis) {
    return axis < part->count ? NULL : &part->entry->data.axes[axis - part->count];
}

static bool is_surely_label(const aj_portion *part, size_t axis) {
    aj_subscript written = part->subscripts[axis];
    return written.is_quoted || (aj_position_of(written) == AJ_NOT_FOUND &&
                                 aj_portion_label(part, axis).datum.kind == AJ_NUMBER_DATUM);
}

/* Whole numbers are positions if they start from 0, or from 1 by mistake. Strikes do neither, and
 * with -5 or 0.5 among them they are no positions at all. */
static bool wants_labels(aj_widening widening, size_t axis_count, size_t axis) {
    bool counts = false;
    for (const aj_portion *part = widening.parts; part < widening.parts + widening.count; part++) {
        if (!has_rank(part, axis_count))
            continue;
        const aj_axis *own = axis_of(part, axis);
        if (own ? own->labels != NULL : is_surely_label(part, axis))
            return true;
        counts |= own || aj_position_of(part->subscripts[axis]) <= 1;
    }
    return !counts;
}

static bool start_empty(aj_setting *setting, aj_widening widening, aj_error *error) {
    static const aj_axis_label none_yet[1];
    const aj_entry *first = widening.parts->entry;
    size_t axis_count = widening.parts->count + first->data.axis_count;
    if (axis_count > AJ_MAX_AXES)
        return aj_fail_at(error, first->file, first->line, "'%s' is past the limit of %d axes",
                          setting->name, AJ_MAX_AXES);
    aj_axis axes[AJ_MAX_AXES];
    for (size_t a = 0; a < axis_count; a++)
        axes[a] = (aj_axis){.labels = wants_labels(widening, axis_count, a) ? none_yet : NULL};
    return aj_setting_reset(setting, axes, axis_count) || aj_fail_memory(error);
}

/* ---- An axis with no labels ---- */

static size_t length_wanted(const widener *w, size_t length) {
    aj_widening widening = w->widening;
    /* A new list has one place to spare, so that counting from 1 is told as a missing element 0. */
    size_t limit = aj_larger(length, 1) + widening.most_positions;
    for (const aj_portion *part = widening.parts; part < widening.parts + widening.count; part++) {
        if (!has_rank(part, w->setting->axes.count))
            continue;
        const aj_axis *own = axis_of(part, w->axis);
        if (own && widening.takes_any_label)
            return own->length;
        size_t position = own ? AJ_NOT_FOUND : aj_position_of(part->subscripts[w->axis]);
        if (position < limit)
            length = aj_larger(length, position + 1);
    }
    return length;
}

/* ---- An axis with labels ---- */

static void add_label(widener *w, aj_axis_label label) {
    aj_finder_add_label(&w->finder, label, w->labels.count);
    w->scratch.failed |= !aj_push(&w->labels, label);
}

static bool may_take(const widener *w, bool is_date) {
    return w->widening.takes_any_label || (w->setting->is_const && is_date);
}

static void offer_subscript(widener *w, const aj_portion *part) {
    if (aj_finder_find_subscript(&w->finder, part, w->axis) != AJ_NOT_FOUND)
        return;
    aj_cell_reading reading = aj_portion_label(part, w->axis);
    if (reading.fault || !may_take(w, reading.datum.kind == AJ_DATE_DATUM))
        return;
    aj_axis_label label = aj_keep_label(reading.datum, &w->setting->arena);
    if (label.text)
        add_label(w, label);
    else
        w->scratch.failed = true;
}

static void offer_labels(widener *w, const aj_axis *own) {
    for (size_t i = 0; own->labels && i < own->length; i++)
        if (aj_finder_find_label(&w->finder, own->labels[i].text) == AJ_NOT_FOUND &&
            may_take(w, own->labels[i].kind == AJ_DATE_LABEL))
            add_label(w, own->labels[i]);
}

static void gather_labels(widener *w, aj_axis old) {
    aj_widening widening = w->widening;
    for (size_t i = 0; i < old.length; i++)
        add_label(w, old.labels[i]);
    for (const aj_portion *part = widening.parts; part < widening.parts + widening.count; part++) {
        if (!has_rank(part, w->setting->axes.count))
            continue;
        if (axis_of(part, w->axis))
            offer_labels(w, axis_of(part, w->axis));
        else
            offer_subscript(w, part);
    }
    w->scratch.failed |= w->finder.key.failed;
}

/* NaN for text, which has no order. */
static double sort_key(aj_axis_label label) {
    aj_datum datum = aj_datum_from_label(label.text);
    switch (datum.kind) {
    case AJ_NUMBER_DATUM: return datum.number;
    case AJ_DATE_DATUM: return datum.day;
    case AJ_TENOR_DATUM: return aj_tenor_years(datum.tenor);
    default: return NAN;
    }
}

/* The order of a file's lines means nothing, and pillars must rise. So dates, tenors or numbers are
 * sorted, unless the labels that were there before have an order of their own. */
static void rank_labels(const widener *w, size_t old_length, aj_rank *ranks) {
    bool has_order = true;
    for (size_t i = 0; i < w->labels.count; i++) {
        ranks[i] = (aj_rank){sort_key(w->labels.items[i]), i};
        bool falls = i && i < old_length && ranks[i].key < ranks[i - 1].key;
        has_order &= w->labels.items[i].kind == w->labels.items[0].kind && !isnan(ranks[i].key);
        has_order &= !falls;
    }
    if (has_order)
        aj_sort_ranks(ranks, w->labels.count);
}

/* ---- Either ---- */

static bool widen_labelled(widener *w, aj_axis old, aj_error *error) {
    gather_labels(w, old);
    size_t length = w->labels.count;
    if (length == old.length && !w->scratch.failed)
        return true;
    aj_rank *ranks = aj_arena_array(&w->scratch, length, aj_rank);
    size_t *sources = aj_arena_array(&w->scratch, length, size_t);
    aj_axis_label *labels = aj_arena_array(&w->setting->arena, length, aj_axis_label);
    if (w->scratch.failed || !labels)
        return aj_fail_memory(error);
    rank_labels(w, old.length, ranks);
    for (size_t i = 0; i < length; i++) {
        labels[i] = w->labels.items[ranks[i].position];
        sources[i] = ranks[i].position < old.length ? ranks[i].position : AJ_NOT_FOUND;
    }
    return aj_setting_rearrange(w->setting, w->axis, (aj_axis){length, labels}, sources, error);
}

static bool widen_unlabelled(widener *w, aj_axis old, aj_error *error) {
    size_t length = length_wanted(w, old.length);
    if (length == old.length)
        return true;
    size_t *sources = aj_arena_array(&w->scratch, length, size_t);
    if (!sources)
        return aj_fail_memory(error);
    for (size_t i = 0; i < length; i++)
        sources[i] = i < old.length ? i : AJ_NOT_FOUND;
    return aj_setting_rearrange(w->setting, w->axis, (aj_axis){.length = length}, sources, error);
}

bool aj_setting_widen(aj_setting *setting, aj_widening widening, aj_error *error) {
    bool ok = setting->has_shape || start_empty(setting, widening, error);
    for (size_t a = 0; ok && a < setting->axes.count; a++) {
        widener w = {setting, widening, .axis = a};
        aj_axis old = setting->axes.items[a];
        ok = (old.labels ? widen_labelled : widen_unlabelled)(&w, old, error);
        free(w.labels.items);
        aj_finder_free(&w.finder);
        aj_arena_free(&w.scratch);
    }
    return ok;
}
