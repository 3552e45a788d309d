#include "frontends/script/source.h"

#include "base/unicode.h"

enum { CONTEXT = 80 }; /* bytes shown on each side of the caret */

int aj_source_column(const source *file, place at) {
    int column = 1;
    for (size_t i = at.offset; i && file->text[i - 1] != '\n'; i--)
        column += !aj_continues_character(file->text[i - 1]);
    return column;
}

/* The line around a place, and the blanks that bring a caret under that place. */
typedef struct excerpt {
    char line[2 * CONTEXT + 8], margin[CONTEXT + 8];
} excerpt;

static excerpt excerpt_at(const source *file, place at) {
    const char *caret = file->text + at.offset, *start = caret, *end = caret;
    /* Either end goes past CONTEXT only to finish a character. */
    while (start > file->text && start[-1] != '\n' &&
           (caret - start < CONTEXT || aj_continues_character(*start)))
        start--;
    while (*end && *end != '\n' && (end - caret < CONTEXT || aj_continues_character(*end)))
        end++;

    excerpt shown = {0};
    for (size_t i = 0, width = 0; start + i < end; i++) {
        shown.line[i] = (char)(aj_is_control(start[i]) ? '?' : start[i]);
        if (start + i < caret && !aj_continues_character(start[i]))
            shown.margin[width++] = start[i] == '\t' ? '\t' : ' ';
    }
    return shown;
}

void aj_source_refuse(const source *file, place at, aj_error *error, const char *format,
                      va_list arguments) {
    if (error->status)
        return;
    excerpt shown = excerpt_at(file, at);
    char cause[sizeof error->message];
    aj_vformat(cause, sizeof cause, format, arguments);
    aj_error_set(error, AJ_INVALID, "%s:%d:%d: %s\n    %s\n    %s^", file->path, at.line,
                 aj_source_column(file, at), cause, shown.line, shown.margin);
}
