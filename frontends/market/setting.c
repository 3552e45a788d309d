#include "frontends/market/setting.h"

bool aj_setting_reset(aj_setting *setting, const aj_axis *axes, size_t axis_count) {
    size_t count = aj_count_elements(axes, axis_count);
    if (!aj_reserve(&setting->axes, axis_count) || !aj_reserve(&setting->elements, count))
        return false;
    for (size_t a = 0; a < axis_count; a++)
        setting->axes.items[a] = axes[a];
    for (size_t i = 0; i < count; i++)
        setting->elements.items[i] = AJ_UNSET_ELEMENT;
    setting->axes.count = axis_count;
    setting->elements.count = count;
    setting->has_shape = true;
    return true;
}

bool aj_setting_rearrange(aj_setting *setting, size_t axis, aj_axis changed, const size_t *sources,
                          aj_error *error) {
    aj_axis *axes = setting->axes.items;
    size_t old_length = axes[axis].length;
    axes[axis] = changed;
    size_t count = aj_count_elements(axes, setting->axes.count);
    if (count > aj_larger(AJ_MAX_TABLE_CELLS, setting->elements.count))
        return aj_fail(error, AJ_INVALID, "'%s' would be past the limit of %d elements",
                       setting->name, AJ_MAX_TABLE_CELLS);
    aj_element *elements = malloc((count + 1) * sizeof *elements);
    if (!elements)
        return aj_fail_memory(error);
    size_t inner = aj_count_elements(axes + axis + 1, setting->axes.count - axis - 1);
    for (size_t i = 0; i < count; i++) {
        size_t outer = i / inner / changed.length, source = sources[i / inner % changed.length];
        elements[i] =
            source == AJ_NOT_FOUND
                ? AJ_UNSET_ELEMENT
                : setting->elements.items[(outer * old_length + source) * inner + i % inner];
    }
    free(setting->elements.items);
    setting->elements.items = elements;
    setting->elements.count = setting->elements.capacity = count;
    return true;
}

aj_excerpt aj_setting_element_name(const aj_setting *setting, size_t element) {
    return aj_element_excerpt(setting->name, setting->axes.items, setting->axes.count, element);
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
