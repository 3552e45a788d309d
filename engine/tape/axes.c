#include "engine/tape/axes.h"

#include "base/names.h"
#include "engine/dates/civil.h"

#include <math.h>

static const char DIGITS[] = "0123456789";

static bool is_number(const char *text) {
    char *end;
    double number = aj_parse_number(text, &end);
    return !*end && isfinite(number) && strspn(text, "0123456789+-.e") == strlen(text);
}

static bool is_date(const char *text) {
    aj_civil civil;
    return aj_civil_read(text, &civil) && aj_civil_exists(civil);
}

static bool is_tenor(const char *text) {
    while (*text) {
        size_t digits = strspn(text, DIGITS);
        if (!digits || !text[digits] || !strchr("DWMY", text[digits]))
            return false;
        text += digits + 1;
    }
    return true;
}

static const struct {
    const char *description;
    bool (*is_valid)(const char *text); /* NULL if any text is */
} KINDS[] = {[AJ_TEXT_LABEL] = {"text", NULL},
             [AJ_NUMBER_LABEL] = {"a number", is_number},
             [AJ_DATE_LABEL] = {"a date such as 2027-03-15", is_date},
             [AJ_TENOR_LABEL] = {"a tenor such as 3M", is_tenor}};

static bool check_label(aj_axis_label label, const char *name, aj_names *seen, aj_error *error) {
    if ((size_t)label.kind >= AJ_COUNT(KINDS))
        return aj_fail(error, AJ_INVALID, "the array '%s' has a label of an unknown kind", name);
    if (!label.text || !*label.text)
        return aj_fail(error, AJ_INVALID, "the array '%s' has an empty label", name);
    if (KINDS[label.kind].is_valid && !KINDS[label.kind].is_valid(label.text))
        return aj_fail(error, AJ_INVALID, "the label '%s' of the array '%s' is not %s", label.text,
                       name, KINDS[label.kind].description);
    if (aj_names_find(seen, label.text) != AJ_NOT_FOUND)
        return aj_fail(error, AJ_INVALID, "the array '%s' has the label '%s' twice on one axis",
                       name, label.text);
    return aj_names_add(seen, label.text) != AJ_NOT_FOUND || aj_fail_memory(error);
}

static bool check_labels(const aj_axis *axis, const char *name, aj_error *error) {
    aj_names seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && axis->labels && i < axis->length; i++)
        ok = check_label(axis->labels[i], name, &seen, error);
    aj_names_free(&seen);
    return ok;
}

/* A saved tape holds each length and count in 32 bits. */
static bool is_too_large(aj_axes axes) {
    for (size_t a = 0; a < axes.count; a++)
        if (axes.items[a].length > UINT32_MAX)
            return true;
    return aj_axes_size(axes) > UINT32_MAX;
}

bool aj_axes_check(aj_axes axes, const char *name, aj_error *error) {
    if (!axes.items || axes.count < 1 || axes.count > AJ_MAX_AXES)
        return aj_fail(error, AJ_INVALID, "the array '%s' needs from 1 to %d axes", name,
                       AJ_MAX_AXES);
    if (is_too_large(axes))
        return aj_fail(error, AJ_INVALID, "the array '%s' is too large", name);
    for (size_t a = 0; a < axes.count; a++)
        if (!check_labels(&axes.items[a], name, error))
            return false;
    return true;
}

size_t aj_axes_size(aj_axes axes) {
    size_t size = 1;
    for (size_t a = 0; a < axes.count; a++)
        if (__builtin_mul_overflow(size, axes.items[a].length, &size))
            size = SIZE_MAX;
    return size;
}

bool aj_axes_have_labels(aj_axes axes) {
    for (size_t a = 0; a < axes.count; a++)
        if (axes.items[a].labels)
            return true;
    return false;
}

static const aj_axis_label *copy_labels(const aj_axis *axis, aj_arena *arena) {
    if (!axis->labels)
        return NULL;
    aj_axis_label *labels = aj_arena_copy(arena, axis->labels, axis->length, sizeof *labels);
    for (size_t i = 0; labels && i < axis->length; i++)
        labels[i].text = aj_arena_string(arena, labels[i].text);
    return labels;
}

aj_axes aj_axes_copy(aj_axes axes, aj_arena *arena) {
    aj_axis *items = aj_arena_copy(arena, axes.items, axes.count, sizeof *items);
    for (size_t a = 0; items && a < axes.count; a++)
        items[a].labels = copy_labels(&axes.items[a], arena);
    return (aj_axes){items, axes.count};
}

static void add_subscripts(aj_axes axes, size_t element, aj_text *text) {
    size_t stride = aj_axes_size(axes);
    for (size_t a = 0; a < axes.count; a++) {
        const aj_axis *axis = &axes.items[a];
        stride /= axis->length;
        size_t position = element / stride % axis->length;
        if (axis->labels)
            aj_text_printf(text, "[%s]", axis->labels[position].text);
        else
            aj_text_printf(text, "[%zu]", position);
    }
}

const char *aj_element_name(const char *array, aj_axes axes, size_t element, aj_text *text) {
    text->length = 0;
    aj_text_add(text, array);
    if (aj_axes_have_labels(axes))
        add_subscripts(axes, element, text);
    else
        aj_text_printf(text, "[%zu]", element);
    return text->failed ? NULL : text->data;
}
