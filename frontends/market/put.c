#include "frontends/market/put.h"

bool aj_change_forget_labels(aj_change *c) {
    bool had_memory = !c->locator.finders.count || aj_locator_ready(&c->locator);
    aj_locator_free(&c->locator);
    return had_memory || aj_fail_memory(c->error);
}

/* ---- Kinds ---- */

static bool is_time(aj_datum_kind kind) { return kind == AJ_DATE_DATUM || kind == AJ_TENOR_DATUM; }

/* NULL if the setting takes this kind, and else what it does take. */
static const char *kind_wanted(const aj_change *c, const aj_entry *entry, aj_datum_kind kind) {
    const aj_setting *setting = c->setting;
    bool is_free = c->kind == AJ_MISSING_DATUM || (setting->is_const && entry->row_lines);
    if (kind == AJ_MISSING_DATUM || kind == c->kind || (is_free && setting->is_const))
        return NULL;
    if (is_free)
        return kind == AJ_NUMBER_DATUM || (kind == AJ_DATE_DATUM && !setting->axes.count)
                   ? NULL
                   : "a number";
    if (is_time(c->kind) && setting->is_const)
        return is_time(kind) ? NULL : "a date or a tenor";
    if (c->kind == AJ_TEXT_DATUM)
        return "text, as the payoff's value is";
    return c->kind == AJ_DATE_DATUM ? "a date" : "a number";
}

/* Where the payoff has text, "007" and "3M" are text too. */
static bool is_taken_as_written(const aj_change *c, const aj_entry *entry) {
    return c->kind == AJ_TEXT_DATUM && entry->written && !aj_means_no_value(entry->written);
}

static bool check_faults(const aj_change *c, const aj_entry *entry) {
    if (entry->fault && !is_taken_as_written(c, entry))
        return aj_refuse_fault(entry, c->error);
    return !entry->unit.text || c->setting->is_const ||
           aj_fail_at(c->error, entry->file, entry->unit.line,
                      "the input '%s' is given a unit by '%s'; remove that and write plain "
                      "numbers, write a percentage as 5%%, or read the table into a const",
                      c->setting->name, aj_excerpt_of(entry->unit.text).text);
}

/* Puts the entry's element `from` at the setting's element `to`. */
static bool put_element(const aj_change *c, aj_link *link, size_t from, size_t to) {
    const aj_entry *entry = link->part.entry;
    aj_element *element = &c->setting->elements.items[to];
    aj_datum datum = is_taken_as_written(c, entry)
                         ? (aj_datum){AJ_TEXT_DATUM, .text = entry->written}
                         : entry->data.elements[from];
    const char *wanted = kind_wanted(c, entry, datum.kind);
    if (wanted) {
        aj_date_text room;
        return aj_fail_at(
            c->error, entry->file, aj_entry_line(entry, from),
            "'%s' has the value '%s', which is not %s",
            aj_setting_element_name(c->setting, to).text,
            aj_excerpt_of(entry->written ? entry->written : aj_datum_format(datum, &room)).text,
            wanted);
    }
    if (element->from && (entry->file || element->from == entry))
        return entry->file ? aj_refuse_repeat(entry, element->from, c->error)
                           : aj_fail(c->error, AJ_INVALID, "'%s' is given twice",
                                     aj_setting_element_name(c->setting, to).text);
    if (!link->is_used)
        link->base = element->datum;
    link->is_used = true;
    *element = (aj_element){datum, entry};
    return true;
}

/* ---- Shapes ---- */

/* A table with no labels and a list of all its elements, or the other way round. */
static bool is_flattened(const aj_setting *setting, aj_data data) {
    bool has_one_list = (setting->axes.count == 1) != (data.axis_count == 1);
    return has_one_list && data.axis_count && setting->axes.count &&
           data.count == setting->elements.count &&
           !aj_has_labels(setting->axes.items, setting->axes.count);
}

bool aj_put_check_rank(const aj_change *c, const aj_link *link, size_t axis_count) {
    const aj_entry *entry = link->part.entry;
    size_t given = entry->data.axis_count;
    if (given == axis_count)
        return true;
    if (entry->fault)
        return aj_refuse_fault(entry, c->error);
    aj_excerpt name = aj_excerpt_of(link->part.count ? entry->name.text : c->setting->name);
    if (!given)
        return aj_fail_at(
            c->error, entry->file, entry->line,
            "'%s' is an array, not one number; give a list, or elements such as '%s'", name.text,
            c->setting->elements.count ? aj_setting_element_name(c->setting, 0).text : "x[0]");
    if (axis_count)
        return aj_fail_at(c->error, entry->file, entry->line,
                          "'%s' takes %zu subscript%s, and what it is given takes %zu%s", name.text,
                          axis_count, axis_count == 1 ? "" : "s", given,
                          entry->row_lines && given == 2 ? "; pick one column of the table" : "");
    bool may_be_split = entry->file && !entry->row_lines && entry->data.count == 2;
    return aj_fail_at(c->error, entry->file, entry->line, "'%s' is one number, not an array%s",
                      name.text,
                      may_be_split ? "; a number with a comma needs quotes around it" : "");
}

static bool goes_by_label(aj_axis own, aj_axis given) {
    return own.labels && given.labels && own.labels != given.labels;
}

bool aj_put_fits(aj_change *c, const aj_entry *entry) {
    const aj_setting *setting = c->setting;
    aj_data data = entry->data;
    if (setting->axes.count != data.axis_count)
        return data.axis_count == 1 && !data.axes->labels && is_flattened(setting, data);
    for (size_t a = 0; a < data.axis_count; a++) {
        aj_axis own = setting->axes.items[a], given = data.axes[a];
        if (own.length != given.length || (given.labels && !own.labels))
            return false;
        for (size_t i = 0; given.labels && i < given.length; i++)
            if (!aj_locator_ready(&c->locator) ||
                aj_locate_label(&c->locator, a, given.labels[i].text) == AJ_NOT_FOUND)
                return false;
    }
    return true;
}

static bool may_lack(const aj_change *c, const aj_entry *entry) {
    return entry->file && c->market->ignore_unknown;
}

static bool refuse_length(const aj_change *c, const aj_link *link, aj_axis own, aj_axis given) {
    const aj_entry *entry = link->part.entry;
    return aj_fail_at(c->error, entry->file, entry->line, "the %s '%s' has %zu %s, not %zu",
                      c->setting->is_const ? "const" : "input",
                      aj_excerpt_of(link->part.count ? entry->name.text : c->setting->name).text,
                      own.length, entry->data.axis_count == 1 ? "elements" : "rows or columns",
                      given.length);
}

/* The setting's position for each on the data's axis; AJ_NOT_FOUND for a label that is skipped. */
static bool map_axis(aj_change *c, const aj_link *link, size_t data_axis, size_t *positions) {
    const aj_entry *entry = link->part.entry;
    size_t axis = link->part.count + data_axis;
    aj_axis own = c->setting->axes.items[axis], given = entry->data.axes[data_axis];
    bool is_by_label = goes_by_label(own, given);
    if (!is_by_label && own.length != given.length)
        return refuse_length(c, link, own, given);
    if (is_by_label && !aj_locator_ready(&c->locator))
        return aj_fail_memory(c->error);
    for (size_t i = 0; i < given.length; i++) {
        positions[i] = is_by_label ? aj_locate_label(&c->locator, axis, given.labels[i].text) : i;
        if (positions[i] == AJ_NOT_FOUND && !may_lack(c, entry))
            return aj_refuse_label(
                &c->locator, axis, given.labels[i].text, entry,
                entry->row_lines && !data_axis ? entry->row_lines[i] : entry->line, c->error);
    }
    return true;
}

/* ---- The data ---- */

typedef struct placement {
    aj_change *change;
    aj_link *link;
    size_t *positions[AJ_MAX_AXES]; /* for each of the data's axes */
} placement;

/* `from` and `to` count rows, at this depth, of the data and of the setting. */
static bool put_rows(const placement *p, size_t depth, size_t from, size_t to) {
    aj_data data = p->link->part.entry->data;
    if (depth == data.axis_count)
        return put_element(p->change, p->link, from, to);
    size_t given = data.axes[depth].length;
    size_t own = p->change->setting->axes.items[p->link->part.count + depth].length;
    for (size_t i = 0; i < given; i++) {
        size_t position = p->positions[depth][i];
        if (position != AJ_NOT_FOUND &&
            !put_rows(p, depth + 1, from * given + i, to * own + position))
            return false;
    }
    return true;
}

static bool put_array(aj_change *c, aj_link *link, aj_block block) {
    aj_data data = link->part.entry->data;
    placement p = {c, link, {0}};
    aj_arena scratch = {0};
    bool ok = true;
    for (size_t a = 0; ok && a < data.axis_count; a++) {
        p.positions[a] = aj_arena_array(&scratch, data.axes[a].length, size_t);
        ok = p.positions[a] ? map_axis(c, link, a, p.positions[a]) : aj_fail_memory(c->error);
    }
    if (ok && link->part.entry->row_lines && !data.count && block.count && !c->may_resize &&
        !c->market->allow_defaults)
        ok =
            aj_refuse_missing(c->market, c->setting, block.first, link->part.entry->file, c->error);
    link->is_used = ok && !data.count;
    ok = ok && (!block.count || put_rows(&p, 0, 0, block.first / block.count));
    aj_arena_free(&scratch);
    return ok;
}

static bool put_in_order(const aj_change *c, aj_link *link) {
    for (size_t i = 0; i < c->setting->elements.count; i++)
        if (!put_element(c, link, i, i))
            return false;
    return true;
}

bool aj_put(aj_change *c, aj_link *link) {
    const aj_entry *entry = link->part.entry;
    if (link->part.count && !aj_locator_ready(&c->locator))
        return aj_fail_memory(c->error);
    aj_block block;
    bool is_fixed = !c->may_resize || aj_has_labels(c->setting->axes.items, c->setting->axes.count);
    if (!aj_locate_part(&c->locator, &link->part, is_fixed && may_lack(c, entry), &block, c->error))
        return false;
    if (block.first == AJ_NOT_FOUND)
        return true;
    if (!check_faults(c, entry))
        return false;
    if (!link->part.count && is_flattened(c->setting, entry->data))
        return put_in_order(c, link);
    if (!aj_put_check_rank(c, link, block.axis_count))
        return false;
    return block.axis_count ? put_array(c, link, block) : put_element(c, link, 0, block.first);
}
