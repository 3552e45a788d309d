#include "frontends/market/locate.h"

aj_portion aj_portion_after(const aj_entry *entry, size_t taken) {
    size_t count = entry->name.count - taken;
    return (aj_portion){entry, count ? entry->name.subscripts + taken : NULL, count};
}

aj_cell_reading aj_portion_label(const aj_portion *part, size_t subscript) {
    aj_subscript written = part->subscripts[subscript];
    if (written.is_quoted)
        return (aj_cell_reading){.datum = aj_datum_from_label(written.text)};
    return aj_read_label(written.text,
                         (aj_style){.assumes_point = true, .dates = part->entry->dates});
}

/* ---- Labels ---- */

void aj_finder_add_label(aj_finder *finder, aj_axis_label label, size_t position) {
    aj_finder_add(finder, label.text, position);
    aj_tenor tenor;
    aj_date_text room;
    if (aj_tenor_parse(label.text, &tenor, NULL))
        aj_finder_add(finder, aj_label_key((aj_datum){AJ_TENOR_DATUM, .tenor = tenor}, &room),
                      position);
}

static size_t find_datum(aj_finder *finder, aj_datum label) {
    aj_date_text room;
    return aj_finder_find(finder, aj_label_key(label, &room));
}

size_t aj_finder_find_label(aj_finder *finder, const char *text) {
    size_t position = aj_finder_find(finder, text);
    return position != AJ_NOT_FOUND ? position : find_datum(finder, aj_datum_from_label(text));
}

size_t aj_finder_find_subscript(aj_finder *finder, const aj_portion *part, size_t subscript) {
    size_t position = aj_finder_find(finder, part->subscripts[subscript].text);
    if (position != AJ_NOT_FOUND)
        return position;
    aj_cell_reading label = aj_portion_label(part, subscript);
    return label.fault ? AJ_NOT_FOUND : find_datum(finder, label.datum);
}

/* ---- The locator ---- */

bool aj_locator_ready(aj_locator *locator) {
    const aj_setting *setting = locator->setting;
    for (size_t a = locator->finders.count; a < setting->axes.count; a++) {
        if (!aj_push(&locator->finders, (aj_finder){0}))
            return false;
        aj_axis axis = setting->axes.items[a];
        for (size_t i = 0; axis.labels && i < axis.length; i++)
            aj_finder_add_label(&locator->finders.items[a], axis.labels[i], i);
    }
    for (size_t a = 0; a < locator->finders.count; a++)
        if (locator->finders.items[a].key.failed)
            return false;
    return true;
}

void aj_locator_free(aj_locator *locator) {
    for (size_t a = 0; a < locator->finders.count; a++)
        aj_finder_free(&locator->finders.items[a]);
    free(locator->finders.items);
    *locator = (aj_locator){.setting = locator->setting, .market = locator->market};
}

size_t aj_locate_label(aj_locator *locator, size_t axis, const char *text) {
    return aj_finder_find_label(&locator->finders.items[axis], text);
}

bool aj_refuse_label(const aj_locator *locator, size_t axis, const char *text,
                     const aj_entry *entry, int line, aj_error *error) {
    if (locator->finders.items[axis].key.failed)
        return aj_fail_memory(error);
    aj_axis labels = locator->setting->axes.items[axis];
    aj_sentence range = {""};
    if (labels.length)
        aj_say(&range, "; its labels run from '%s' to '%s'",
               aj_excerpt_of(labels.labels[0].text).text,
               aj_excerpt_of(labels.labels[labels.length - 1].text).text);
    aj_advice to_skip = aj_market_advise(locator->market, AJ_MARKET_IGNORE_UNKNOWN);
    return aj_fail_at(error, entry->file, line, "'%s' has no label '%s'%s%s",
                      locator->setting->name, aj_excerpt_of(text).text, range.text,
                      entry->file ? to_skip.text : "");
}

static bool refuse_position(const aj_portion *part, size_t subscript, size_t length,
                            aj_error *error) {
    const aj_entry *entry = part->entry;
    aj_excerpt name = aj_excerpt_of(entry->name.text);
    if (aj_position_of(part->subscripts[subscript]) == AJ_NOT_FOUND)
        return aj_fail_at(error, entry->file, entry->line,
                          "'%s' needs a position, counted from 0, since the array has no labels",
                          name.text);
    return aj_fail_at(error, entry->file, entry->line,
                      "'%s' is out of range: the array has %zu element%s, counted from 0",
                      name.text, length, length == 1 ? "" : "s");
}

static bool refuse_reading(const aj_locator *locator, const aj_portion *part, size_t subscript,
                           aj_error *error) {
    aj_sentence fault;
    aj_say_fault(&fault, locator->market, part->subscripts[subscript].text,
                 aj_portion_label(part, subscript));
    return aj_fail_at(error, part->entry->file, part->entry->line, "'%s' has the label %s",
                      locator->setting->name, fault.text);
}

/* Narrows the block to one place on the axis, or to nothing. */
static bool narrow(aj_locator *locator, const aj_portion *part, size_t subscript, aj_axis axis,
                   bool may_lack, aj_block *block, aj_error *error) {
    size_t position =
        axis.labels ? aj_finder_find_subscript(&locator->finders.items[subscript], part, subscript)
                    : aj_position_of(part->subscripts[subscript]);
    if (position < axis.length) {
        block->count /= axis.length;
        block->first += position * block->count;
        return true;
    }
    block->first = AJ_NOT_FOUND;
    if (!axis.labels)
        return may_lack || refuse_position(part, subscript, axis.length, error);
    if (aj_portion_label(part, subscript).fault)
        return refuse_reading(locator, part, subscript, error);
    return may_lack || aj_refuse_label(locator, subscript, part->subscripts[subscript].text,
                                       part->entry, part->entry->line, error);
}

/* The elements of a table with no labels are named by one count, as "vol[5]". */
static bool is_flat_name(const aj_setting *setting, const aj_portion *part) {
    return part->count == 1 && !part->entry->data.axis_count && setting->axes.count > 1 &&
           !aj_has_labels(setting->axes.items, setting->axes.count);
}

static bool refuse_subscripts(const aj_setting *setting, const aj_portion *part, aj_error *error) {
    const aj_entry *entry = part->entry;
    if (!setting->axes.count)
        return aj_fail_at(error, entry->file, entry->line, "'%s' is one number, not an array",
                          setting->name);
    return aj_fail_at(error, entry->file, entry->line,
                      "'%s' has too many subscripts: '%s' takes %zu",
                      aj_excerpt_of(entry->name.text).text, setting->name, setting->axes.count);
}

bool aj_locate_part(aj_locator *locator, const aj_portion *part, bool may_lack, aj_block *block,
                    aj_error *error) {
    const aj_setting *setting = locator->setting;
    *block = (aj_block){.count = setting->elements.count};
    if (is_flat_name(setting, part))
        return narrow(locator, part, 0, (aj_axis){.length = block->count}, may_lack, block, error);
    if (part->count > setting->axes.count) {
        block->first = AJ_NOT_FOUND;
        return may_lack || refuse_subscripts(setting, part, error);
    }
    block->axis_count = setting->axes.count - part->count;
    for (size_t k = 0; k < part->count && block->first != AJ_NOT_FOUND; k++)
        if (!narrow(locator, part, k, setting->axes.items[k], may_lack, block, error))
            return false;
    return true;
}
