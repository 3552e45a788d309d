#include "frontends/market/messages.h"

#include "base/unicode.h"
#include "frontends/market/datum.h"

#include <string.h>

aj_excerpt aj_excerpt_of(const char *text) {
    aj_excerpt excerpt;
    size_t length = strnlen(text, sizeof excerpt.text - 32);
    while (length && aj_continues_character(text[length]))
        length--;
    aj_format(excerpt.text, sizeof excerpt.text, "%.*s%s", (int)length, text,
              text[length] ? "..." : "");
    for (char *c = excerpt.text; *c; c++)
        if (aj_is_control(*c))
            *c = '?';
    return excerpt;
}

/* The text is cut where the sentence is full. */
static void append(aj_sentence *sentence, const char *text) {
    size_t length = strlen(sentence->text);
    strncat(sentence->text, text, sizeof sentence->text - 1 - length);
}

static void append_subscript(aj_sentence *name, const aj_axis *axis, size_t position) {
    aj_sentence number;
    append(name, "[");
    append(name, axis->labels ? axis->labels[position].text : aj_say(&number, "%zu", position));
    append(name, "]");
}

aj_excerpt aj_element_excerpt(const char *name, const aj_axis *axes, size_t axis_count,
                              size_t element) {
    aj_sentence whole;
    *whole.text = '\0';
    append(&whole, name);
    if (axis_count && !aj_has_labels(axes, axis_count)) {
        append_subscript(&whole, &(aj_axis){0}, element);
        return aj_excerpt_of(whole.text);
    }
    size_t stride = aj_count_elements(axes, axis_count);
    for (size_t a = 0; a < axis_count; a++) {
        stride /= axes[a].length;
        append_subscript(&whole, &axes[a], element / stride % axes[a].length);
    }
    return aj_excerpt_of(whole.text);
}

const char *aj_say(aj_sentence *sentence, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    aj_vformat(sentence->text, sizeof sentence->text, format, arguments);
    va_end(arguments);
    return sentence->text;
}

void aj_refuse_line(aj_error *error, const char *file, int line, const char *format, ...) {
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    aj_vformat(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (file)
        aj_error_set(error, AJ_INVALID, "%s:%d: %s", file, line, cause);
    else
        aj_error_set(error, AJ_INVALID, "%s", cause);
}
