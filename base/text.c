#include "base/text.h"

#include "base/memory.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

/* Switches this thread alone, and returns what leave_c_locale needs. */
static locale_t enter_c_locale(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : (locale_t)0;
}

static void leave_c_locale(locale_t previous) {
    if (previous)
        freelocale(uselocale(previous));
}

int aj_vformat(char *buffer, size_t size, const char *format, va_list arguments) {
    locale_t previous = enter_c_locale();
    int length = vsnprintf(buffer, size, format, arguments);
    leave_c_locale(previous);
    return length;
}

int aj_format(char *buffer, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = aj_vformat(buffer, size, format, arguments);
    va_end(arguments);
    return length;
}

double aj_parse_number(const char *text, char **end) {
    locale_t previous = enter_c_locale();
    double number = strtod(text, end);
    leave_c_locale(previous);
    return number;
}

const char *aj_parse_time(const char *text, const char *format, struct tm *time) {
    locale_t previous = enter_c_locale();
    const char *end = strptime(text, format, time);
    leave_c_locale(previous);
    return end;
}

bool aj_text_reserve(aj_text *text, size_t extra) {
    size_t needed = text->length + extra + 1;
    if (!text->failed && needed > text->capacity)
        text->data = aj_grow(text->data, &text->capacity, needed, 1);
    text->failed |= needed > text->capacity || !text->data;
    return !text->failed;
}

void aj_text_bytes(aj_text *text, const void *bytes, size_t length) {
    if (!aj_text_reserve(text, length))
        return;
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void aj_text_add(aj_text *text, const char *string) { aj_text_bytes(text, string, strlen(string)); }

void aj_text_printf(aj_text *text, const char *format, ...) {
    va_list measured, written;
    va_start(measured, format);
    va_copy(written, measured);
    int length = aj_vformat(NULL, 0, format, measured);
    text->failed |= length < 0;
    if (aj_text_reserve(text, (size_t)length))
        text->length += aj_vformat(text->data + text->length, (size_t)length + 1, format, written);
    va_end(written);
    va_end(measured);
}

char *aj_text_take(aj_text *text, aj_error *error) {
    aj_text_add(text, "");
    char *data = text->failed ? NULL : text->data;
    if (data)
        text->data = NULL;
    else
        aj_fail_memory(error);
    aj_text_free(text);
    return data;
}

void aj_text_free(aj_text *text) {
    free(text->data);
    *text = (aj_text){0};
}
