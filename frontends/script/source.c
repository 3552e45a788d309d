#include "frontends/script/source.h"

#include "base/unicode.h"

enum { CONTEXT = 80 }; /* bytes shown on each side of the caret */

int aj_source_column(const source *file, place at) {
    int column = 1;
    for (size_t i = at.offset; i && file->text[i - 1] != '\n'; i--)
        column += !aj_continues_character(file->text[i - 1]);
    return column;
}

void aj_source_refuse(const source *file, place at, aj_error *error, const char *format,
                      va_list arguments) {
    if (error->status)
        return;
    const char *caret = file->text + at.offset, *start = caret, *end = caret;
    while (start > file->text && start[-1] != '\n' &&
           (caret - start < CONTEXT || aj_continues_character(*start)))
        start--;
    while (*end && *end != '\n' && (end - caret < CONTEXT || aj_continues_character(*end)))
        end++;

    char line[2 * CONTEXT + 8] = {0}, margin[CONTEXT + 8] = {0}, cause[sizeof error->message];
    for (size_t i = 0, width = 0; start + i < end; i++) {
        line[i] = (char)(aj_is_control(start[i]) ? '?' : start[i]);
        if (start + i < caret && !aj_continues_character(start[i]))
            margin[width++] = start[i] == '\t' ? '\t' : ' ';
    }
    aj_vformat(cause, sizeof cause, format, arguments);
    aj_error_set(error, AJ_INVALID, "%s:%d:%d: %s\n    %s\n    %s^", file->path, at.line,
                 aj_source_column(file, at), cause, line, margin);
}
